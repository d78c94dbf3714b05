//! Reads, replays, seeks in and explains a recording.
//!
//! A changed byte never gets past a checksum, so the input is also tried as the items of a sound
//! file. The container is built here from its description in `docs/recordings.md`.
#![no_main]

use std::hint::black_box;
use std::io::Cursor;

use foreshock::ledger::HitId;
use foreshock::record::{ReadError, Reader, Replayer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A tick takes one byte, so an input could otherwise be little else.
const TICKS_MAX: u64 = 300;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let items = miniz_oxide::deflate::compress_to_vec(data, 0);
    for file in [data, &with_chunk(data), &with_chunk(&items)] {
        let mut last_hit = HitId(0);
        black_box(read(file, &mut last_hit).map_err(|error| error.to_string())).ok();
        black_box(replay(file, last_hit).map_err(|error| error.to_string())).ok();
    }
});

fn with_chunk(body: &[u8]) -> Vec<u8> {
    let mut file = b"\x89FSREC\r\n\x01\0\0\0".to_vec();
    let (chain, length) = (xxh3_64(&file), (body.len() as u32).to_le_bytes());
    file.extend((chain as u32).to_le_bytes());
    file.extend(length);
    file.extend((xxh3_64_with_seed(&length, chain) as u32).to_le_bytes());
    file.extend(body);
    file.extend(xxh3_64_with_seed(body, chain).to_le_bytes());
    file
}

fn read(file: &[u8], last_hit: &mut HitId) -> Result<(), ReadError> {
    let mut reader = Reader::new(file)?;
    while let Some(tick) = reader.next_tick()? {
        black_box(tick.events());
        for entry in &tick.log {
            assert!(!entry.to_string().contains(char::is_control));
            *last_hit = entry.hit.as_ref().map_or(*last_hit, |hit| hit.id);
        }
    }
    Ok(())
}

fn replay(file: &[u8], hit: HitId) -> Result<(), ReadError> {
    let mut replayer = Replayer::new(Reader::new(Cursor::new(file))?)?;
    replayer.seek(TICKS_MAX, &mut ())?;
    let (end, hash) = (replayer.position(), replayer.world().hash());
    replayer.seek(end / 2, &mut ())?;
    replayer.seek(end, &mut ())?;
    assert_eq!(replayer.world().hash(), hash);
    black_box(replayer.difference().map(ToString::to_string));
    if end < TICKS_MAX {
        replayer.seek(0, &mut ())?;
        black_box(replayer.explain(hit, &mut ())?);
    }
    Ok(())
}

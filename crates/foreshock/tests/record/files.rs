use std::fs;

use foreshock::record::{ReadError, RecordError, Recorder, VERSION};
use xxhash_rust::xxh3::xxh3_64;

use crate::duel::{Duel, empty_world, read, recording};

const HEADER: usize = 16;

/// Where each chunk begins, and then the end.
fn chunk_starts(bytes: &[u8]) -> Vec<usize> {
    let next =
        |at: &usize| Some(at + 16 + u32::from_le_bytes(*bytes[*at..].first_chunk()?) as usize);
    std::iter::successors(Some(HEADER), next).collect()
}

#[test]
fn a_file_cut_at_any_byte_gives_the_ticks_before_the_cut() {
    let (bytes, _) = recording(70);
    let whole = read(&bytes).unwrap();
    let mut lengths = Vec::new();
    for end in HEADER..bytes.len() {
        let part = read(&bytes[..end]).unwrap();
        assert!(part.cut && whole.log.starts_with(&part.log), "cut at {end}");
        lengths.push(part.ticks);
    }
    lengths.dedup();
    assert_eq!(lengths, [0, 1, 31, 61]);
    assert_eq!((whole.ticks, whole.cut), (70, false));
}

#[test]
fn a_change_to_any_byte_is_damage() {
    let (bytes, _) = recording(70);
    for at in 8..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 8);
        let result = read(&changed);
        assert!(
            matches!(result, Err(ReadError::Damaged { offset, .. }) if offset <= at as u64),
            "{at}"
        );
    }
}

#[test]
fn a_missing_repeated_or_added_chunk_is_damage() {
    let (bytes, _) = recording(100);
    let at = chunk_starts(&bytes);
    for changed in [
        [&bytes[..at[1]], &bytes[at[2]..]].concat(),
        [&bytes[..at[2]], &bytes[at[1]..]].concat(),
        [&bytes[..], b"\n"].concat(),
    ] {
        assert!(matches!(read(&changed), Err(ReadError::Damaged { .. })));
    }
}

#[test]
fn other_files_and_newer_versions_each_say_so() {
    for other in [
        &b""[..],
        b"[match]\nduration = \"1s\"\n",
        b"\x89PNG\r\n\x1a\n00000000",
    ] {
        assert!(matches!(read(other), Err(ReadError::NotARecording)));
    }
    let (mut bytes, _) = recording(1);
    bytes[8] = VERSION as u8 + 1;
    let check = xxh3_64(&bytes[..12]) as u32;
    bytes[12..HEADER].copy_from_slice(&check.to_le_bytes());
    assert!(matches!(read(&bytes), Err(ReadError::Newer(version)) if version == VERSION + 1));
}

#[test]
fn a_killed_recorder_loses_under_a_second_and_a_dropped_one_nothing() {
    for killed in [true, false] {
        let mut bytes = Vec::new();
        let mut recorder = Recorder::new(&mut bytes).unwrap();
        Duel::new(1).record(&mut recorder, 90).unwrap();
        if killed {
            std::mem::forget(recorder)
        } else {
            drop(recorder)
        }
        let contents = read(&bytes).unwrap();
        assert_eq!(
            (contents.ticks, contents.cut),
            (if killed { 61 } else { 90 }, true)
        );
    }
}

#[test]
fn a_full_disk_stops_the_recording_and_keeps_what_was_written() {
    let (whole, _) = recording(100);
    let mut disk = vec![0; chunk_starts(&whole)[3] - 5];
    let (mut duel, mut recorder) = (Duel::new(1), Recorder::new(&mut disk[..]).unwrap());
    assert!(matches!(
        duel.record(&mut recorder, 100),
        Err(RecordError::Io(_))
    ));
    assert!(matches!(
        duel.record(&mut recorder, 1),
        Err(RecordError::Stopped)
    ));
    assert!(matches!(recorder.finish(), Err(RecordError::Stopped)));
    let contents = read(&disk).unwrap();
    assert_eq!((contents.ticks, contents.cut), (31, true));
}

#[test]
fn a_recorder_that_is_out_of_step_says_so() {
    for steps in [&[0][..], &[2, 2], &[1, 2], &[1, 1, 0], &[1, 0]] {
        let (mut world, mut recorder) = (empty_world(), Recorder::new(Vec::new()).unwrap());
        let mut results = steps.iter().map(|count| {
            (0..*count).for_each(|_| world.step(&mut ()));
            recorder.record(&world)
        });
        let failure = results.position(|it| matches!(it, Err(RecordError::OutOfStep)));
        assert_eq!(failure, Some(steps.len() - 1), "{steps:?}");
    }
}

#[test]
fn a_file_is_private_and_replaces_only_a_recording() {
    let folder = tempfile::tempdir().unwrap();
    let [new, old, notes] = ["new", "old", "notes"].map(|name| folder.path().join(name));
    fs::write(&old, recording(40).0).unwrap();
    fs::write(&notes, "[match]").unwrap();
    for path in [new, old] {
        Recorder::create(&path).unwrap().finish().unwrap();
        assert_eq!(read(&fs::read(&path).unwrap()).unwrap().ticks, 0);
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777,
            0o600
        );
    }
    assert!(Recorder::create(&notes).is_err());
    assert_eq!(fs::read(&notes).unwrap(), b"[match]");
}

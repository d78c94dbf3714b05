//! The container: a header, then compressed chunks whose checksums form a chain.
//!
//! A chunk's length has a check of its own. Without one, a changed length would look like a file
//! that was cut short.

use std::io::{self, Read, Seek, Write};

use miniz_oxide::{deflate, inflate};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{ReadError, VERSION};
use crate::limits::RECORDED_CHUNK_BYTES_MAX;

/// Chosen so that no text file starts with it, and so that a tool which converts line endings or
/// drops the eighth bit changes it.
pub(super) const MAGIC: [u8; 8] = *b"\x89FSREC\r\n";
/// The fastest level of compression, since a server compresses between two ticks.
const LEVEL: u8 = 1;

fn header(version: u32) -> ([u8; 16], u64) {
    let mut bytes = [0; 16];
    bytes[..8].copy_from_slice(&MAGIC);
    bytes[8..12].copy_from_slice(&version.to_le_bytes());
    let chain = xxh3_64(&bytes[..12]);
    bytes[12..].copy_from_slice(&(chain as u32).to_le_bytes());
    (bytes, chain)
}

fn prefix(length: u32, chain: u64) -> [u8; 8] {
    let check = xxh3_64_with_seed(&length.to_le_bytes(), chain);
    (check << 32 | u64::from(length)).to_le_bytes()
}

pub(super) struct ChunkWriter<W> {
    pub out: W,
    chain: u64,
}

impl<W: Write> ChunkWriter<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        let (bytes, chain) = header(VERSION);
        out.write_all(&bytes)?;
        out.flush()?;
        Ok(Self { out, chain })
    }

    pub fn write(&mut self, items: &[u8]) -> io::Result<()> {
        debug_assert!(
            items.len() <= RECORDED_CHUNK_BYTES_MAX,
            "no reader would accept it"
        );
        let body = deflate::compress_to_vec(items, LEVEL);
        let prefix = prefix(body.len() as u32, self.chain);
        self.chain = xxh3_64_with_seed(&body, self.chain);
        let chunk = [&prefix[..], &body, &self.chain.to_le_bytes()].concat();
        self.out.write_all(&chunk)?;
        self.out.flush()
    }
}

/// A place between two chunks, with the checksum chain up to there.
#[derive(Clone, Copy)]
pub(super) struct ChunkPosition {
    offset: u64,
    chain: u64,
}

pub(super) struct ChunkReader<R> {
    source: R,
    pub version: u32,
    pub position: ChunkPosition,
    /// Where the chunk that was read last begins.
    start: u64,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(source: R) -> Result<Self, ReadError> {
        let mut chunks = Self {
            source,
            version: 0,
            position: ChunkPosition {
                offset: 0,
                chain: 0,
            },
            start: 0,
        };
        if chunks.take(MAGIC.len())?.is_none_or(|magic| magic != MAGIC) {
            return Err(ReadError::NotARecording);
        }
        let (version, check) = split(&chunks.take(8)?.ok_or(ReadError::Empty)?);
        let (expected, chain) = header(version);
        if expected[12..] != check.to_le_bytes() || version == 0 {
            return Err(chunks.damaged("its header does not match its checksum"));
        }
        if version > VERSION {
            return Err(ReadError::Newer(version));
        }
        (chunks.version, chunks.position.chain) = (version, chain);
        Ok(chunks)
    }

    /// The items in the next chunk; `None` if the source ends before that chunk does.
    pub fn next(&mut self) -> Result<Option<Vec<u8>>, ReadError> {
        self.start = self.position.offset;
        let Some(stated) = self.take(8)? else {
            return Ok(None);
        };
        let length = split(&stated).0;
        if stated != prefix(length, self.position.chain) {
            return Err(self.damaged("a chunk's length does not match its checksum"));
        }
        if length as usize > RECORDED_CHUNK_BYTES_MAX {
            return Err(self.damaged("a chunk is too large"));
        }
        let Some(bytes) = self.take(length as usize + 8)? else {
            return Ok(None);
        };
        let (body, checksum) = bytes.split_at(length as usize);
        self.position.chain = xxh3_64_with_seed(body, self.position.chain);
        if checksum != self.position.chain.to_le_bytes() {
            return Err(self.damaged("a chunk does not match its checksum"));
        }
        let items = inflate::decompress_to_vec_with_limit(body, RECORDED_CHUNK_BYTES_MAX);
        let fault = |_| self.damaged("a chunk cannot be decompressed");
        items.map(Some).map_err(fault)
    }

    pub fn expect_end(&mut self) -> Result<(), ReadError> {
        self.start = self.position.offset;
        match self.take(1)? {
            Some(_) => Err(self.damaged("there are bytes after its end")),
            None => Ok(()),
        }
    }

    pub fn damaged(&self, fault: &'static str) -> ReadError {
        let offset = self.start;
        ReadError::Damaged { offset, fault }
    }

    /// Reads `count` bytes, or gives `None` if the source ends first. Memory grows with the bytes that
    /// arrive, so a false length in the file cannot make it allocate much.
    fn take(&mut self, count: usize) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let read = self
            .source
            .by_ref()
            .take(count as u64)
            .read_to_end(&mut bytes);
        self.position.offset += bytes.len() as u64;
        Ok((read? == count).then_some(bytes))
    }
}

impl<R: Seek> ChunkReader<R> {
    pub fn go_to(&mut self, position: ChunkPosition) -> io::Result<()> {
        self.source
            .seek_relative(position.offset as i64 - self.position.offset as i64)?;
        (self.position, self.start) = (position, position.offset);
        Ok(())
    }
}

/// Eight bytes as two little-endian words.
fn split(bytes: &[u8]) -> (u32, u32) {
    let words = bytes.as_chunks().0;
    (u32::from_le_bytes(words[0]), u32::from_le_bytes(words[1]))
}

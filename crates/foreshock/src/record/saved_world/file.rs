//! A saved world's bytes: a header, then one zlib stream, which has a checksum of its own.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::{deflate, inflate};
use serde::{Deserialize, Serialize};

use super::SavedWorldError::{Damaged, Newer, NotASavedWorld, TooLarge};
use super::{SavedWorld, SavedWorldError};
use crate::Mesh;
use crate::limits::SAVED_WORLD_BYTES_MAX;
use crate::record::recorder::create_private;
use crate::record::{decode, encode, format};

const MAGIC: [u8; 8] = *b"\x89FSWLD\r\n";
/// The fastest level of compression.
const LEVEL: u8 = 1;

/// What the stream holds, in postcard's encoding. This is version 1, and never changes.
#[derive(Serialize, Deserialize)]
struct Body<'a> {
    scene: format::Scene,
    policies: format::Policies,
    level: Option<&'a [u8]>,
    game_data: &'a [u8],
    parts: &'a [u8],
}

impl SavedWorld {
    /// Its bytes, which every later release reads.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SavedWorldError> {
        let level = self.settings.level.as_ref().map(|it| it.to_bytes());
        let body = Body {
            scene: encode::scene(&self.settings),
            policies: encode::policies(&self.settings),
            level: level.as_deref(),
            game_data: &self.game_data,
            parts: &self.parts,
        };
        let body = postcard::to_extend(&body, Vec::new()).map_err(io::Error::other)?;
        if body.len().max(self.words) > SAVED_WORLD_BYTES_MAX {
            return Err(TooLarge);
        }
        let stream = deflate::compress_to_vec_zlib(&body, LEVEL);
        Ok([&MAGIC[..], &Self::VERSION.to_le_bytes(), &stream].concat())
    }

    /// The reverse of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SavedWorldError> {
        let rest = bytes.strip_prefix(&MAGIC).ok_or(NotASavedWorld)?;
        let (version, stream) = rest.split_first_chunk().ok_or(Damaged("it is cut short"))?;
        match u32::from_le_bytes(*version) {
            0 => return Err(Damaged("its version is 0")),
            version if version > Self::VERSION => return Err(Newer(version)),
            _ => {}
        }
        let body = inflate::decompress_to_vec_zlib_with_limit(stream, SAVED_WORLD_BYTES_MAX);
        let body = body.map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => TooLarge,
            TINFLStatus::FailedCannotMakeProgress => Damaged("it is cut short"),
            _ => Damaged("it does not match its checksum"),
        })?;
        let body: Body =
            postcard::from_bytes(&body).map_err(|_| Damaged("its settings cannot be decoded"))?;
        let mesh = |bytes| Mesh::from_bytes(bytes).ok_or(Damaged("its level is not a mesh"));
        let level = body.level.map(mesh).transpose()?;
        Ok(Self {
            game_data: body.game_data.to_vec(),
            settings: decode::settings(&body.scene, level.map(Into::into), &body.policies),
            parts: body.parts.to_vec(),
            words: 0,
        })
    }

    /// Reads a file that [`write`](Self::write) made.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SavedWorldError> {
        // What does not compress grows by a little.
        let bytes_max = SAVED_WORLD_BYTES_MAX + SAVED_WORLD_BYTES_MAX / 8;
        Self::from_bytes(&read_start(path.as_ref(), bytes_max)?)
    }

    /// Replaces the file at `path` whole or not at all, even if the process is killed or the power
    /// fails. It writes `path` plus `.tmp` first. On Unix only its owner can read it. A file that is
    /// not a saved world is left alone.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SavedWorldError> {
        let path = path.as_ref();
        let mut draft = path.as_os_str().to_owned();
        draft.push(".tmp");
        let draft = Path::new(&draft);
        for existing in [path, draft].into_iter().filter(|it| it.exists()) {
            if !existing.is_file() || !MAGIC.starts_with(&read_start(existing, MAGIC.len())?) {
                return Err(NotASavedWorld);
            }
        }
        let bytes = self.to_bytes()?;
        let written = replace(path, draft, &bytes);
        if written.is_err() {
            fs::remove_file(draft).ok();
        }
        Ok(written?)
    }
}

fn read_start(path: &Path, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(count as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn replace(path: &Path, draft: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = create_private(draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    drop(file);
    fs::rename(draft, path)?;
    // The new name is on the disk only once its folder is.
    #[cfg(unix)]
    if let Some(folder) = std::path::absolute(path)?.parent() {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}

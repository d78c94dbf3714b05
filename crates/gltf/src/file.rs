//! Opens a model: its JSON, and the buffers that hold its numbers.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use gltf_json::Root;
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result, invalid};
use crate::limits::{FILE_BYTES_MAX, JSON_BYTES_MAX, NUMBERS_MAX};

/// Extensions that move geometry out of the plain buffers. No other changes a shape.
const COMPRESSIONS: [&str; 3] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];

pub(crate) struct Model {
    pub json: Root,
    pub buffers: Vec<Vec<u8>>,
    /// How many more numbers may be read.
    pub numbers_left: Cell<usize>,
}

impl Model {
    pub fn open(path: &Path) -> Result<Self> {
        let mut bytes_left = FILE_BYTES_MAX;
        let bytes = read_file(path, "it", &mut bytes_left)?;
        let (text, mut binary) = split_container(&bytes)?;
        let json = parse(text)?;
        let buffers = json.buffers.iter().map(|buffer| match &buffer.uri {
            None => (binary.take().map(<[u8]>::to_vec))
                .ok_or_else(|| invalid("a buffer has neither a `uri` nor a binary chunk")),
            Some(uri) => read_uri(uri, path, &mut bytes_left),
        });
        Ok(Self {
            buffers: buffers.collect::<Result<_>>()?,
            json,
            numbers_left: Cell::new(NUMBERS_MAX),
        })
    }
}

fn read_file(path: &Path, what: &str, bytes_left: &mut u64) -> Result<Vec<u8>> {
    let failed = |source| Error::Io {
        what: what.to_owned(),
        source,
    };
    // A pipe or a device could keep a read waiting for ever.
    let metadata = path.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err(failed(io::Error::other("that is not a file")));
    }
    *bytes_left = bytes_left.checked_sub(metadata.len()).ok_or_else(|| {
        Error::TooLarge(format!("its files may have {} MiB", FILE_BYTES_MAX >> 20))
    })?;
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(failed)?;
    (file.take(metadata.len()).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

/// The JSON and the binary chunk of a `.glb`. Anything else is taken for JSON alone.
fn split_container(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if bytes.starts_with(b"version https://git-lfs") {
        let why = "this is a Git LFS pointer and not the model: run `git lfs pull`";
        return Err(Error::Unusable(why.into()));
    }
    let Some(rest) = bytes.strip_prefix(b"glTF") else {
        return Ok((bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes), None));
    };
    let cut_short = || invalid("it is cut short");
    let (header, mut rest) = rest.split_first_chunk::<8>().ok_or_else(cut_short)?;
    if header[..4] != 2_u32.to_le_bytes() {
        return Err(invalid("only version 2 is read"));
    }
    let mut chunk = || {
        let (length, after) = rest.split_first_chunk()?;
        let length = u32::from_le_bytes(*length) as usize;
        let (body, after) = after.get(4..)?.split_at_checked(length)?;
        rest = after;
        Some(body)
    };
    let (json, binary) = (chunk().ok_or_else(cut_short)?, chunk());
    match binary.is_none() && !rest.is_empty() {
        true => Err(cut_short()),
        false => Ok((json, binary)),
    }
}

fn parse(text: &[u8]) -> Result<Root> {
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(invalid("it is neither a .glb nor JSON"));
    }
    if text.len() > JSON_BYTES_MAX {
        let most = JSON_BYTES_MAX >> 20;
        return Err(Error::TooLarge(format!(
            "its JSON may have {most} MiB; export it as .glb"
        )));
    }
    let json: Root = serde_json::from_slice(text).map_err(invalid)?;
    let mut required = json.extensions_required.iter();
    match required.find(|name| COMPRESSIONS.contains(&name.as_str())) {
        Some(name) => Err(Error::Unusable(format!(
            "its geometry is compressed with {name}: export it without compression"
        ))),
        None => Ok(json),
    }
}

fn read_uri(uri: &str, model: &Path, bytes_left: &mut u64) -> Result<Vec<u8>> {
    if let Some((_, text)) = uri.strip_prefix("data:").and_then(|it| it.split_once(',')) {
        let bytes = BASE64_STANDARD.decode(text);
        return bytes.map_err(|_| invalid("an embedded buffer is not base64"));
    }
    let name = percent_decode_str(uri).decode_utf8_lossy();
    // A level's numbers are sent to clients, so a model must not be able to name any other file.
    let is_plain = |part| {
        matches!(
            part,
            std::path::Component::Normal(_) | std::path::Component::CurDir
        )
    };
    if !Path::new(&*name).components().all(is_plain) {
        return Err(Error::Unusable(format!(
            "its buffer {name:?} must be in the model's folder or below it"
        )));
    }
    let path = model.with_file_name(&*name);
    read_file(&path, &format!("its buffer {name:?}"), bytes_left)
}

//! The protocol's ways to name a file and a place in it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use foreshock::content::Diagnostic;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::paths::resolve;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b':')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// The file of a `file:` URI, with its links resolved.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?)
        .decode_utf8()
        .ok()?;
    // On Windows a drive follows the slash, as in `/C:/game`.
    let path = if cfg!(windows) {
        path.trim_start_matches('/')
    } else {
        &path
    };
    Some(resolve(Path::new(path)))
}

pub fn to_uri(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = match cfg!(windows) {
        true => format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/")),
        false => path.into_owned(),
    };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

/// A text with the start of each line, to turn bytes into lines and UTF-16 columns and back.
pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Self {
        let starts = text.match_indices('\n').map(|(at, _)| at + 1);
        Self {
            text,
            starts: std::iter::once(0).chain(starts).collect(),
        }
    }

    /// The byte at a column of a line, in a measure that `width` gives for each character. A place
    /// past the end of its line is at that end.
    fn offset(&self, line: usize, column: usize, width: fn(char) -> usize) -> usize {
        let start = self.starts.get(line).copied().unwrap_or(self.text.len());
        let line = self.text[start..].split('\n').next().unwrap_or("");
        let mut passed = 0;
        let mut letters = line.char_indices().filter(|&(_, letter)| {
            passed += width(letter);
            passed > column
        });
        start + letters.next().map_or(line.len(), |(at, _)| at)
    }

    pub fn offset_of(&self, position: &Value) -> Option<usize> {
        let number = |key| Some(position[key].as_u64()? as usize);
        Some(self.offset(number("line")?, number("character")?, char::len_utf16))
    }

    /// The bytes that a diagnostic marks. One about a whole file is at its start.
    pub fn bytes_of(&self, diagnostic: &Diagnostic) -> Range<usize> {
        let (line, column) = (
            diagnostic.line().unwrap_or(1) - 1,
            diagnostic.column().unwrap_or(1) - 1,
        );
        self.offset(line, column, |_| 1)..self.offset(line, column + diagnostic.length(), |_| 1)
    }

    pub fn range(&self, bytes: &Range<usize>) -> Value {
        let position = |offset: usize| {
            let offset = self.text.floor_char_boundary(offset);
            let line = self.starts.partition_point(|&start| start <= offset) - 1;
            let character = self.text[self.starts[line]..offset].encode_utf16().count();
            json!({ "line": line, "character": character })
        };
        json!({ "start": position(bytes.start), "end": position(bytes.end) })
    }
}

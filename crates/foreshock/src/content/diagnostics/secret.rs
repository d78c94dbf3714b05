//! Recognises a server's key or a connect token that was given as content by mistake, so that no
//! diagnostic quotes it.

/// A key is 43 characters of base64 and its padding. A token is longer.
const SECRET_CHARS_MIN: usize = 40;
/// Far more than a token takes in any encoding. Larger files are not searched.
const FILE_BYTES_MAX: usize = 64 << 10;

/// Whether a file seems to hold a key or a token. Valid TOML never does.
pub(in crate::content) fn holds_secret(text: &str) -> bool {
    if text.len() > FILE_BYTES_MAX {
        return false;
    }
    // The text may be a lossy reading of another encoding, with a zero after every letter.
    let is_kept = |it: &char| it.is_ascii_graphic() || *it == '\n';
    let text: String = text.chars().filter(is_kept).collect();
    if text.contains("\"\"\"") || text.contains("'''") {
        return false;
    }
    let lines = (text.lines()).map(|line| line.split('#').next().unwrap_or(line));
    // Joining the lines finds a secret that an editor has wrapped.
    let joined: String = lines.clone().collect();
    is_secret(joined.trim_end_matches('='))
        || (lines.filter(|line| !line.contains(['"', '\''])))
            .filter_map(|line| line.trim_end_matches('=').rsplit(is_not_base64).next())
            .any(is_secret)
}

fn is_secret(word: &str) -> bool {
    word.len() >= SECRET_CHARS_MIN
        && !word.contains(is_not_base64)
        && word.contains(|it: char| it.is_ascii_uppercase())
        && word.contains(|it: char| it.is_ascii_lowercase())
}

fn is_not_base64(it: char) -> bool {
    !(it.is_ascii_alphanumeric() || it == '+' || it == '/')
}

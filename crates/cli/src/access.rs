//! What `serve`, `token` and their clients share: key and token files, and addresses and times as flags.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use foreshock::content;
use foreshock_udp::{Key, ParseError, Token};

use crate::failure::Failure;

/// Where a server listens unless told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7777";

/// The key in the file at `path`.
pub fn read_key(path: &Path) -> Result<Key, Failure> {
    read_secret(path, "key", "foreshock token --new-key FILE")
}

/// The connect token in the file at `path`.
pub fn read_token(path: &Path) -> Result<Token, Failure> {
    read_secret(path, "token", "foreshock token --key KEY_FILE > FILE")
}

/// No error quotes the file, because errors end up in logs.
fn read_secret<T>(path: &Path, kind: &str, command: &str) -> Result<T, Failure>
where
    T: FromStr<Err = ParseError>,
{
    let name = path.display().to_string();
    if name.parse::<Key>().is_ok() || name.parse::<Token>().is_ok() {
        return Err(Failure::Input(format!(
            "--{kind} takes the name of a file, not the secret that is in it"
        )));
    }
    if matches!(path.try_exists(), Ok(false)) {
        return Err(Failure::Input(format!(
            "there is no {kind} file at {name}; `{command}` makes one"
        )));
    }
    let failure = |why: &dyn Display| Failure::Input(format!("{name}: {why}"));
    let text = content::read_text(path).map_err(|problems| match problems[0].help() {
        Some(help) => failure(&format_args!("{}; {help}", problems[0].message())),
        None => failure(&problems[0].message()),
    })?;
    text.parse().map_err(|error| failure(&error))
}

/// Writes a key to a new file that, on Unix, only its owner can read.
pub fn write_key(path: &Path, key: &Key) -> Result<(), Failure> {
    let name = path.display();
    create_private(path, &(key.to_text() + "\n")).map_err(|error| {
        Failure::Input(match error.kind() {
            ErrorKind::AlreadyExists => {
                format!("{name} exists already, and a key never replaces a file")
            }
            _ => format!("cannot write {name}: {error}"),
        })
    })
}

fn create_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    let written = file
        .write_all(text.as_bytes())
        .and_then(|()| file.sync_all());
    written.inspect_err(|_| _ = fs::remove_file(path))
}

/// Parses a flag's `HOST:PORT`. A name with several addresses gives its first of IPv4, so that
/// `localhost` means the same to a server and its clients.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    let expected = "expected HOST:PORT, such as 127.0.0.1:7777";
    let found = (text.trim().to_socket_addrs()).map_err(|error| format!("{expected} ({error})"))?;
    (found.min_by_key(SocketAddr::is_ipv6)).ok_or_else(|| expected.to_owned())
}

/// Parses a flag's duration, written as in a pack.
pub fn duration(text: &str) -> Result<Duration, String> {
    content::parse_duration(text).map_err(|error| error.to_string())
}

/// A player number that nobody else is likely to have, and that a log's JSON holds exactly.
pub fn random_player() -> u64 {
    getrandom::u64().expect("the system has a random source") >> 12
}

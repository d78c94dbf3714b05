//! `foreshock token`: makes a key, or a connect token from one.

use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use foreshock_udp::{Grant, Key, Token};

use crate::access;
use crate::failure::Failure;
use crate::output::{stdout, tell};

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("task").required(true),
    override_usage = "foreshock token --new-key <FILE>\n       foreshock token --key <FILE> [OPTIONS]"
)]
pub struct Args {
    /// Write a new key to this file, which must not exist
    #[arg(long, value_name = "FILE", group = "task", exclusive = true)]
    new_key: Option<PathBuf>,
    /// Print a token, good for one connection, sealed with the key in this file
    #[arg(long, value_name = "FILE", group = "task")]
    key: Option<PathBuf>,
    /// The server, as the player reaches it
    #[arg(long, value_name = "HOST:PORT", default_value = access::DEFAULT_ADDRESS, value_parser = access::address)]
    server: SocketAddr,
    /// The player's number. Joining again under it takes back the same unit [default: random]
    #[arg(long, value_name = "N")]
    player: Option<u64>,
    /// User data for the server. To `serve`, it names the [[spawn]] that the player would like
    #[arg(long, value_name = "TEXT")]
    data: Option<String>,
    /// How long the player has to connect
    #[arg(long, value_name = "TIME", default_value = "5min", value_parser = access::duration)]
    lifetime: Duration,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    if let Some(path) = &args.new_key {
        access::write_key(path, &Key::generate())?;
        tell!("Wrote a key to {}. Keep it from players.", path.display());
    }
    if let Some(path) = &args.key {
        let mut grant = Grant::new(
            args.server,
            args.player.unwrap_or_else(access::random_player),
        );
        grant.user_data = args.data.clone().unwrap_or_default().into_bytes();
        grant.lifetime = args.lifetime;
        let token = Token::issue(&access::read_key(path)?, &grant).map_err(Failure::input)?;
        writeln!(stdout(), "{}", token.to_text())?;
    }
    Ok(())
}

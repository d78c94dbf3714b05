//! Keys and connect tokens for the UDP transport.

use foreshock_udp::{Grant, Key, Token};
use godot::prelude::*;

use crate::convert;
use crate::error::Answer;

/// Makes keys and connect tokens, as `foreshock token` does.
///
/// Whoever holds a server's key can join as anyone, so never ship one in a game.
#[derive(GodotClass)]
#[class(no_init)]
pub struct ForeshockToken;

#[godot_api]
impl ForeshockToken {
    /// A new key, from the system's random source.
    #[func]
    fn generate_key() -> GString {
        GString::from(&Key::generate().to_text())
    }

    /// A token that lets one player into the server at `address` (`HOST:PORT`), once and within a
    /// minute. The server learns `player` and `user_data`, which is at most 224 bytes. On an error
    /// the token is empty.
    #[func]
    fn issue(
        key: GString,
        address: GString,
        player: i64,
        #[opt(default = "")] user_data: GString,
    ) -> Answer<GString> {
        let mut grant = Grant::new(convert::address(&address)?, player.cast_unsigned());
        grant.user_data = user_data.to_string().into_bytes();
        let token = Token::issue(&key.to_string().parse()?, &grant)?;
        Ok(GString::from(&token.to_text()))
    }
}

//! Keys and connect tokens, which cross the interface as text.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::net::SocketAddr;

use foreshock_udp::{Grant, Key, ParseError, Token};

use crate::arguments::{Buffer, array, check_reserved, required, seconds, text};
use crate::context::{FsContext, guard};
use crate::status::{Error, FsStatus, Result};

/// The most user data in a token.
pub const FS_USER_DATA_BYTES_MAX: usize = 224;
const _: () = assert!(foreshock_udp::limits::USER_DATA_BYTES_MAX == FS_USER_DATA_BYTES_MAX);

/// What a login service allows: one player, once, on one server.
#[repr(C)]
pub struct FsGrant {
    /// The server as the player reaches it, such as "203.0.113.5:7777" or "[2001:db8::5]:7777".
    pub server: *const c_char,
    /// The game's own number for the player, such as an account id.
    pub player: u64,
    /// Anything else that the server should know. The player can neither read nor change it.
    pub user_data: *const u8,
    pub user_data_length: usize,
    /// How long the player has to connect, up to an hour. 0 means a minute.
    pub lifetime: f64,
    pub reserved: [u64; 4],
}

impl From<ParseError> for Error {
    fn from(error: ParseError) -> Self {
        Self::invalid(error)
    }
}

/// Names are not looked up, because that would block the game. The error does not quote the text,
/// which may be a key or a token in the wrong place.
pub(crate) fn address_in(text: &str, name: &str) -> Result<SocketAddr> {
    text.trim().parse().map_err(|_| {
        Error::invalid(format_args!(
            "`{name}` must be an IP address and a port, such as 127.0.0.1:7777 or [::1]:7777"
        ))
    })
}

impl FsGrant {
    /// # Safety
    /// Its pointers are null or valid.
    unsafe fn read(&self) -> Result<Grant> {
        check_reserved(&self.reserved, "FsGrant")?;
        // SAFETY: the caller vouches for them.
        let (server, user_data) = unsafe {
            (
                text(self.server, "server")?,
                array(self.user_data, self.user_data_length, "user_data")?,
            )
        };
        let mut grant = Grant::new(address_in(server, "server")?, self.player);
        grant.user_data = user_data.to_vec();
        if self.lifetime != 0.0 {
            grant.lifetime = seconds(self.lifetime, "lifetime")?;
        }
        Ok(grant)
    }
}

/// Writes a new key as text, with its zero byte. Whoever holds it can join as anyone, so it never
/// goes to a player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_key_generate(
    context: Option<&FsContext>,
    items: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |_| {
        // SAFETY: the header's rule for lists.
        unsafe { Buffer::new(items, capacity, count) }?.text(&Key::generate().to_text())
    })
}

/// Seals a grant into a token, dated by the system clock, and writes that as text with its zero
/// byte. It holds a connection's encryption keys, so send it over a private channel such as HTTPS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_token_issue(
    context: Option<&FsContext>,
    key: *const c_char,
    grant: Option<&FsGrant>,
    items: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |_| {
        // SAFETY: the header's rules for lists, text and pointers.
        let (buffer, key, grant) = unsafe {
            (
                Buffer::new(items, capacity, count)?,
                text(key, "key")?,
                required(grant, "grant")?.read()?,
            )
        };
        let token = Token::issue(&key.parse()?, &grant).map_err(Error::invalid)?;
        buffer.text(&token.to_text())
    })
}

/// Writes the address of the server that a token admits to, with its zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_token_server(
    context: Option<&FsContext>,
    token: *const c_char,
    items: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |_| {
        // SAFETY: the header's rules for lists and text.
        let (buffer, token) =
            unsafe { (Buffer::new(items, capacity, count)?, text(token, "token")?) };
        buffer.text(&token.parse::<Token>()?.server().to_string())
    })
}

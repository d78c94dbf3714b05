//! The game's own bytes, between a server and its clients.

use std::mem::MaybeUninit;

use foreshock::{Delivery, PeerId, SendError};

use crate::arguments::array;
use crate::context::{FsContext, answer, guard};
use crate::handles::{HeldClient, HeldServer};
use crate::server::{self, FsPeerId};
use crate::status::{Error, FS_REFUSED, FsStatus, Result};
use crate::values::FsHandle;

/// How a message travels.
pub type FsDelivery = u32;
/// There was no message to take.
pub const FS_DELIVERY_NONE: FsDelivery = 0;
/// Once, and in order with the other reliable messages. Up to 2 MiB.
pub const FS_DELIVERY_RELIABLE: FsDelivery = 1;
/// At most once, in any order. Up to 1,000 bytes.
pub const FS_DELIVERY_UNRELIABLE: FsDelivery = 2;

/// Bytes that the game at the other end sent.
#[repr(C)]
#[derive(Default)]
pub struct FsMessage {
    pub delivery: FsDelivery,
    /// On a server, who sent it.
    pub peer: FsPeerId,
    /// The server's tick that it left with, or that it arrived after.
    pub tick: u64,
    /// They last until the next `fs_poll_message` in this context.
    pub bytes: *const u8,
    pub length: usize,
    pub reserved: [u64; 2],
}

impl From<SendError> for Error {
    fn from(error: SendError) -> Self {
        match error {
            SendError::TooLong => Self::invalid(error),
            _ => Self::new(FS_REFUSED, error),
        }
    }
}

fn delivery_in(delivery: FsDelivery) -> Result<Delivery> {
    match delivery {
        FS_DELIVERY_RELIABLE => Ok(Delivery::Reliable),
        FS_DELIVERY_UNRELIABLE => Ok(Delivery::Unreliable),
        other => Err(Error::unknown_constant("FsDelivery", other)),
    }
}

/// Sends a message to a peer, with the next tick. `FS_REFUSED` if it has left, or too much is waiting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_send(
    context: Option<&FsContext>,
    server: FsHandle,
    peer: FsPeerId,
    bytes: *const u8,
    length: usize,
    delivery: FsDelivery,
) -> FsStatus {
    server::change(context, server, |server| {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { array(bytes, length, "bytes") }?;
        Ok(server.send(PeerId::from_bits(peer), bytes, delivery_in(delivery)?)?)
    })
}

/// Sends a message to the server, also while joining. `FS_REFUSED` if the connection has ended, or too
/// much is waiting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_client_send(
    context: Option<&FsContext>,
    client: FsHandle,
    bytes: *const u8,
    length: usize,
    delivery: FsDelivery,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { array(bytes, length, "bytes") }?;
        context.with(client, |held: &mut HeldClient| {
            Ok(held.client.send(bytes, delivery_in(delivery)?)?)
        })
    })
}

/// Takes the next message that has come to a server or a client.
#[unsafe(no_mangle)]
pub extern "C" fn fs_poll_message(
    context: Option<&FsContext>,
    receiver: FsHandle,
    out: Option<&mut MaybeUninit<FsMessage>>,
) -> FsStatus {
    answer(context, out, |context| {
        let next = context.with_any(receiver, |object| {
            if let Some(HeldServer { server, .. }) = object.downcast_mut() {
                Ok(server.poll_message().map(|it| (it.0.to_bits(), it.1)))
            } else if let Some(HeldClient { client, .. }) = object.downcast_mut() {
                Ok(client.poll_message().map(|it| (0, it)))
            } else {
                Err(Error::wrong_handle("a server or a client"))
            }
        })?;
        let Some((peer, message)) = next else {
            return Ok(FsMessage {
                delivery: FS_DELIVERY_NONE,
                ..FsMessage::default()
            });
        };
        let mut bytes = context.message.borrow_mut();
        *bytes = message.bytes;
        Ok(FsMessage {
            delivery: match message.delivery {
                Delivery::Reliable => FS_DELIVERY_RELIABLE,
                _ => FS_DELIVERY_UNRELIABLE,
            },
            peer,
            tick: message.tick,
            bytes: bytes.as_ptr(),
            length: bytes.len(),
            reserved: [0; _],
        })
    })
}

//! A UDP socket that never blocks.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};

use renetcode2::NETCODE_MAX_PACKET_BYTES;
use socket2::{Domain, Protocol, Type};

use crate::limits::DATAGRAMS_PER_RECEIVE_MAX;

/// Room for a tick of a full server's traffic each way. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;

pub(crate) struct Socket(UdpSocket);

impl Socket {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let domain = Domain::for_address(address);
        let socket = socket2::Socket::new(domain, Type::DGRAM, Some(Protocol::UDP))?;
        if address.is_ipv6() {
            // So that `[::]` serves IPv4 too, which Windows leaves off. OpenBSD cannot, and refuses.
            let _ = socket.set_only_v6(false);
        }
        socket.bind(&address.into())?;
        socket.set_nonblocking(true)?;
        // Some systems refuse a size that others would trim. Their default then serves.
        let _ = socket.set_recv_buffer_size(BUFFER_BYTES);
        let _ = socket.set_send_buffer_size(BUFFER_BYTES);
        Ok(Self(socket.into()))
    }

    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Gives `take` each waiting datagram, up to the limit for one call.
    pub fn receive(&self, mut take: impl FnMut(SocketAddr, &mut [u8])) {
        // One byte more than is valid, so that an oversized datagram is seen to be one.
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES + 1];
        for _ in 0..DATAGRAMS_PER_RECEIVE_MAX {
            match self.0.recv_from(&mut buffer) {
                Ok((length, from)) => take(from, &mut buffer[..length]),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                // Windows reports a bounced or oversized datagram here. Anyone can cause those.
                Err(_) => {}
            }
        }
    }

    /// Returns whether the system took the datagram. One that it did not is lost like any other.
    pub fn send(&self, to: SocketAddr, datagram: &[u8]) -> bool {
        self.0.send_to(datagram, to).is_ok()
    }
}

//! A UDP socket that never blocks.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};

use socket2::{Domain, Protocol, Type};

use crate::batching::{self, Buffer};
use crate::limits::DATAGRAMS_PER_RECEIVE_MAX;

/// Room for a tick of a full server's traffic each way. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;

pub(crate) struct Socket {
    udp: UdpSocket,
    buffers: Vec<Buffer>,
}

impl Socket {
    /// It reads up to `datagrams_per_read` in one system call.
    pub fn bind(address: SocketAddr, datagrams_per_read: usize) -> io::Result<Self> {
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
        Ok(Self {
            udp: socket.into(),
            buffers: vec![[0; size_of::<Buffer>()]; datagrams_per_read],
        })
    }

    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }

    /// Gives `take` each waiting datagram, up to the limit for one call, and a way to answer it.
    pub fn receive(&mut self, mut take: impl FnMut(Sender<'_>, SocketAddr, &mut [u8])) {
        let sender = Sender(&self.udp);
        for _ in 0..DATAGRAMS_PER_RECEIVE_MAX / self.buffers.len() {
            let take = |from, datagram: &mut [u8]| take(sender, from, datagram);
            match batching::receive(&self.udp, &mut self.buffers, take) {
                Ok(false) => return,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                // Windows reports a bounced or oversized datagram here. Anyone can cause those.
                Ok(true) | Err(_) => {}
            }
        }
    }

    pub fn sender(&self) -> Sender<'_> {
        Sender(&self.udp)
    }
}

/// The sending half of a [`Socket`]. A datagram that the system does not take is lost like any other.
#[derive(Clone, Copy)]
pub(crate) struct Sender<'a>(&'a UdpSocket);

impl Sender<'_> {
    /// Returns whether the system took the datagram.
    pub fn send(self, to: SocketAddr, datagram: &[u8]) -> bool {
        self.0.send_to(datagram, to).is_ok()
    }

    /// Sends in as few system calls as it can, and tells `note` whether each datagram was taken.
    pub fn send_all(
        self,
        mut datagrams: &[(SocketAddr, &[u8])],
        mut note: impl FnMut(&[u8], bool),
    ) {
        while !datagrams.is_empty() {
            let (sent, rest) = datagrams.split_at(batching::send(self.0, datagrams));
            sent.iter().for_each(|it| note(it.1, true));
            datagrams = rest;
            if sent.is_empty() {
                datagrams.split_off_first().inspect(|it| note(it.1, false));
            }
        }
    }
}

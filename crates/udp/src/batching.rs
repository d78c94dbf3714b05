//! Many datagrams in one system call, on the systems that offer it.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use renetcode2::NETCODE_MAX_PACKET_BYTES;

/// One byte more than is valid, so that an oversized datagram is seen to be one.
pub(crate) type Buffer = [u8; NETCODE_MAX_PACKET_BYTES + 1];

#[cfg(target_os = "linux")]
pub(crate) use linux::{receive, send};
#[cfg(not(target_os = "linux"))]
pub(crate) use portable::{receive, send};

#[cfg(target_os = "linux")]
mod linux {
    use std::io::{IoSlice, IoSliceMut};
    use std::os::fd::AsRawFd;

    use nix::sys::socket::{MsgFlags, MultiHeaders, SockaddrStorage, recvmmsg, sendmmsg};

    use super::{Buffer, SocketAddr, UdpSocket, io};

    /// Gives `take` up to one waiting datagram for each buffer. True if more may be waiting.
    pub fn receive(
        socket: &UdpSocket,
        buffers: &mut [Buffer],
        mut take: impl FnMut(SocketAddr, &mut [u8]),
    ) -> io::Result<bool> {
        let mut headers = MultiHeaders::<SockaddrStorage>::preallocate(buffers.len(), None);
        let mut slices = Vec::from_iter(buffers.iter_mut().map(|it| [IoSliceMut::new(it)]));
        let (descriptor, flags) = (socket.as_raw_fd(), MsgFlags::empty());
        let messages = recvmmsg(descriptor, &mut headers, &mut slices, flags, None)?;
        let arrivals = Vec::from_iter(messages.map(|it| (it.address.and_then(to_std), it.bytes)));
        for (buffer, &(from, length)) in buffers.iter_mut().zip(&arrivals) {
            from.inspect(|from| take(*from, &mut buffer[..length]));
        }
        Ok(arrivals.len() == buffers.len())
    }

    fn to_std(address: SockaddrStorage) -> Option<SocketAddr> {
        let v4 = address.as_sockaddr_in().map(|it| SocketAddr::from(*it));
        v4.or_else(|| address.as_sockaddr_in6().map(|it| SocketAddr::from(*it)))
    }

    /// Sends datagrams up to the first that the system will not take, and returns their number.
    pub fn send(socket: &UdpSocket, datagrams: &[(SocketAddr, &[u8])]) -> usize {
        let mut headers = MultiHeaders::<SockaddrStorage>::preallocate(datagrams.len(), None);
        let slices = Vec::from_iter(datagrams.iter().map(|it| [IoSlice::new(it.1)]));
        let addresses = Vec::from_iter(datagrams.iter().map(|it| Some(it.0.into())));
        let (descriptor, flags) = (socket.as_raw_fd(), MsgFlags::empty());
        sendmmsg(descriptor, &mut headers, &slices, addresses, [], flags).map_or(0, Iterator::count)
    }
}

/// The same functions, with a call for each datagram.
#[cfg(not(target_os = "linux"))]
mod portable {
    use super::{Buffer, SocketAddr, UdpSocket, io};

    pub fn receive(
        socket: &UdpSocket,
        buffers: &mut [Buffer],
        mut take: impl FnMut(SocketAddr, &mut [u8]),
    ) -> io::Result<bool> {
        for buffer in buffers {
            let (length, from) = socket.recv_from(buffer)?;
            take(from, &mut buffer[..length]);
        }
        Ok(true)
    }

    pub fn send(socket: &UdpSocket, datagrams: &[(SocketAddr, &[u8])]) -> usize {
        let sent = datagrams
            .iter()
            .map(|(to, bytes)| socket.send_to(bytes, to));
        sent.take_while(Result::is_ok).count()
    }
}

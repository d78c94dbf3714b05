//! How datagrams reach the server: by its own UDP socket, or through a script.

use foreshock::DisconnectReason;
use foreshock_udp::ServerTransport;
use godot::prelude::*;

use super::ForeshockServer;
use crate::convert::{self, record};
use crate::error::{Answer, Done};

#[godot_api(secondary)]
impl ForeshockServer {
    /// Admits players over encrypted UDP at `address` (`HOST:PORT`), with tokens made from `key`.
    /// `public_address` is the one in their tokens, if that differs, as it must for `0.0.0.0`. The
    /// server can then use no other transport.
    #[func(gd_self)]
    fn listen_udp(
        this: Gd<Self>,
        address: GString,
        key: GString,
        #[opt(default = "")] public_address: GString,
    ) -> Done {
        let running = Self::running(&this)?;
        if running.side.server()?.peers().next().is_some() || running.udp.borrow().is_some() {
            return Err("the server has a transport already, and UDP cannot share it".into());
        }
        let (address, key) = (convert::address(&address)?, key.to_string().parse()?);
        let public = (!public_address.is_empty()).then(|| convert::address(&public_address));
        let transport = ServerTransport::bind_public(address, public.transpose()?.as_slice(), &key)
            .map_err(|error| format!("cannot listen on {address}: {error}"))?;
        running.udp.replace(Some(transport));
        Ok(())
    }

    /// The address that `listen_udp` took, which tells the port when 0 was asked for.
    #[func(gd_self)]
    fn get_udp_address(this: Gd<Self>) -> Answer<GString> {
        let running = Self::running(&this)?;
        let address = running
            .udp
            .borrow()
            .as_ref()
            .map(ServerTransport::local_addr);
        let address = address.ok_or("the server is not listening on UDP")?;
        Ok(GString::from(&address.to_string()))
    }

    /// The `player`, `user_data` and `address` of a peer that came with a token, or else nothing.
    #[func(gd_self)]
    fn get_peer_identity(this: Gd<Self>, peer: i64) -> Answer<VarDictionary> {
        let running = Self::running(&this)?;
        let udp = running.udp.borrow();
        let identity = udp.as_ref().and_then(|it| it.identity(convert::peer(peer)));
        Ok(identity.map_or_else(VarDictionary::new, |identity| {
            record! {
                player: identity.player.cast_signed(),
                user_data: String::from_utf8_lossy(&identity.user_data).into_owned(),
                address: identity.address.to_string(),
            }
        }))
    }

    /// For a transport of your own: opens a connection and gives its peer, or 0 on an error.
    #[func(gd_self)]
    fn add_peer(this: Gd<Self>) -> Answer<i64> {
        let (running, now) = (Self::running(&this)?, Self::now(&this)?);
        if running.udp.borrow().is_some() {
            return Err("the server is listening on UDP, which cannot share it".into());
        }
        Ok(convert::peer_number(running.side.server()?.connect(now)))
    }

    /// For a transport of your own: ends the connection of a peer that has gone.
    #[func(gd_self)]
    fn remove_peer(this: Gd<Self>, peer: i64) -> Done {
        let side = Self::side(&this)?;
        (side.server()?).disconnect(convert::peer(peer), DisconnectReason::Left);
        Ok(())
    }

    /// For a transport of your own: takes one datagram from a peer.
    #[func(gd_self)]
    fn handle_packet(this: Gd<Self>, peer: i64, bytes: PackedByteArray) -> Done {
        let (side, now) = (Self::side(&this)?, Self::now(&this)?);
        (side.server()?).handle_packet(now, convert::peer(peer), bytes.as_slice());
        Ok(())
    }
}

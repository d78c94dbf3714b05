//! A server, its login service and one player, in one loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foreshock::{Client, ClientSettings, Input, Rules, Server, ServerEvent, ServerSettings};
use foreshock::{Settings, Spawn, Team, Vec3, World};
use foreshock_udp::{ClientTransport, Grant, Key, ServerTransport, Token};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let key = Key::generate();

    // The game server. A real one takes its world's secret from a random source.
    let rules = Arc::new(Rules::from_toml("[unit.mage]\n[unit.knight]")?);
    let world = World::new(rules.clone(), Settings::seeded(1))?;
    let mut server = Server::new(world, ServerSettings::default());
    let mut listener = ServerTransport::bind("127.0.0.1:0".parse()?, &key)?;

    // The login service, which knows that account 42 plays a knight.
    let mut grant = Grant::new(listener.local_addr(), 42);
    grant.user_data = b"knight".to_vec();
    let token = Token::issue(&key, &grant)?.to_text();

    // The player's game. It brings no pack, so it is sent the server's.
    let mut client = Client::new(None, ClientSettings::default());
    let mut link = ClientTransport::connect(token.parse()?)?;

    let start = Instant::now();
    while client.unit().is_none() {
        let now = start.elapsed();

        listener.receive(now, &mut server);
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined { peer } = event {
                let identity = listener.identity(peer).ok_or("an unknown peer")?;
                let class = str::from_utf8(&identity.user_data)?;
                println!("account {} joins as a {class}", identity.player);
                let spawn = Spawn::new(rules.find(class).ok_or(class)?, Team(1), Vec3::ZERO);
                let unit = server.world_mut().spawn(spawn)?;
                server.possess(peer, unit)?;
            }
        }
        server.tick(now, &mut ());
        listener.send(now, &mut server);

        link.receive(now, &mut client)?;
        while client.poll_tick(now).is_some() {
            client.tick(Input::default(), &mut ());
        }
        link.send(&mut client);

        std::thread::sleep(Duration::from_secs(1) / 30);
    }
    Ok(())
}

//! A mage burns a dummy over a 200 ms round trip. `docs/guide.md` walks through this program.
//!
//! Run it with `cargo run -p foreshock --example first_hit`.

use std::collections::{HashMap, VecDeque};
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{Client, ClientEvent, ClientSettings, Controls, Rules, Server, ServerEvent};
use foreshock::{ServerSettings, Settings, Spawn, Team, Vec3, World};

/// Stands in for one direction of a socket.
#[derive(Default)]
struct Wire(VecDeque<(Duration, Vec<u8>)>);

impl Wire {
    fn send(&mut self, now: Duration, bytes: &[u8]) {
        let arrival = now + Duration::from_millis(100);
        self.0.push_back((arrival, bytes.to_vec()));
    }

    fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        Some(self.0.pop_front_if(|(arrival, _)| *arrival <= now)?.1)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = Arc::new(Rules::from_toml(include_str!("combat.toml"))?);
    let mage = rules.find("mage").ok_or("no mage")?;
    let dummy = rules.find("dummy").ok_or("no dummy")?;
    let fireball = rules.find("fireball").ok_or("no fireball")?;

    let mut world = World::new(rules.clone(), Settings::seeded(1))?;
    let dummy = world.spawn(Spawn::new(dummy, Team(2), Vec3::new(10.0, 0.0, 0.0)))?;
    let mut server = Server::new(world, ServerSettings::default());
    let peer = server.connect(Duration::ZERO);

    let mut client = Client::new(Some(rules), ClientSettings::default());
    let mut controls = Controls::default();
    let mut labels = HashMap::new();

    let (mut up, mut down) = (Wire::default(), Wire::default());
    let mut shown = 0;
    for frame in 0..180 {
        let now = Duration::from_secs(frame) / 30;

        // The server's tick.
        while let Some(bytes) = up.receive(now) {
            server.handle_packet(now, peer, &bytes);
        }
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined { peer } = event {
                let spawn = Spawn::new(mage, Team(1), Vec3::ZERO);
                let unit = server.world_mut().spawn(spawn)?;
                server.possess(peer, unit)?;
            }
        }
        server.tick(now, &mut ());
        while let Some((_peer, bytes)) = server.poll_transmit() {
            down.send(now, bytes);
        }

        // The player's hands.
        if frame == 60 {
            let target = client.view().and_then(|view| view.unit(dummy));
            controls.aim = target.map(|unit| unit.centre());
            controls.tap(fireball);
        }

        // The client's frame.
        while let Some(bytes) = down.receive(now) {
            client.handle_packet(now, &bytes);
        }
        while client.poll_tick(now).is_some() {
            client.tick(controls.next_input(), &mut ());
        }
        while let Some(bytes) = client.poll_transmit() {
            up.send(now, bytes);
        }

        // The display.
        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Predicted { handle, number, .. } => {
                    println!("{now:.2?}: draw {}", number.amount);
                    labels.insert(handle, number.amount);
                }
                ClientEvent::Confirmed { handle } => {
                    let amount = labels.remove(&handle).ok_or("no such label")?;
                    println!("{now:.2?}: the {amount} stands");
                    shown += amount;
                }
                ClientEvent::Corrected { handle, number, .. } => {
                    println!("{now:.2?}: rewrite it as {}", number.amount);
                    labels.remove(&handle);
                }
                ClientEvent::Rejected { handle, cause, .. } => {
                    println!("{now:.2?}: grey it out ({})", cause.name());
                    labels.remove(&handle);
                }
                ClientEvent::Reported { number } => println!("{now:.2?}: draw {}", number.amount),
                ClientEvent::Cleared => labels.clear(),
                _ => {}
            }
        }
    }

    let dummy = server.world().view().unit(dummy).ok_or("no dummy")?;
    assert!(shown >= 18 && labels.is_empty());
    assert_eq!(dummy.max_health() - dummy.health(), f64::from(shown));
    Ok(())
}

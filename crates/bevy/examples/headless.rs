//! A server and a client in one app, 150 ms apart. The client draws each hit before the server has
//! heard of it. Run it with `cargo run -p foreshock-bevy --example headless`.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use foreshock_bevy::foreshock::{
    Client, ClientEvent, Rules, Server, ServerEvent, Settings, Spawn, Team, Vec3, World,
};
use foreshock_bevy::*;

const PACK: &str = r#"
[unit.archer]
abilities = ["shoot"]

[ability.shoot]
cooldown = "1s"
repeat = true
on_cast = [{ damage = "roll(25, 32)", to = { ray = 30 } }]
"#;

#[derive(Resource, Default)]
struct Confirmed(u32);

fn main() -> Result {
    let world = World::new(Rules::from_toml(PACK)?.into(), Settings::seeded(1))?;
    let mut app = App::new();
    app.add_plugins((TimePlugin, LoopbackPlugin))
        .add_plugins((ServerPlugin::default(), ClientPlugin::default()))
        .insert_resource(ForeshockServer::new(Server::new(world, Default::default())))
        .insert_resource(ForeshockClient::new(Client::new(None, Default::default())))
        .insert_resource(Loopback::with_round_trip(Duration::from_millis(150)))
        .init_resource::<Confirmed>()
        .add_systems(FixedUpdate, welcome)
        .add_systems(Update, open_fire.in_set(ClientSystems::Input))
        .add_systems(Update, show_numbers.after(ClientSystems::Mirror));

    // Six seconds, without waiting for them. A game would call `app.run()`.
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
        10,
    )));
    (0..600).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Confirmed>().0, 4);
    Ok(())
}

/// On the server: gives whoever joins an archer, and another to shoot at.
fn welcome(mut peers: MessageReader<PeerMessage>, mut server: ResMut<ForeshockServer>) -> Result {
    for PeerMessage(event) in peers.read() {
        if let ServerEvent::Joined { peer } = *event {
            let world = server.world_mut();
            let archer = world.rules().find("archer").ok_or("no archer")?;
            world.spawn(Spawn::new(archer, Team(2), Vec3::X * 10.0))?;
            let unit = world.spawn(Spawn::new(archer, Team(1), Vec3::ZERO))?;
            server.possess(peer, unit)?;
        }
    }
    Ok(())
}

/// On the client: holds the button down from when the player's unit appears.
fn open_fire(
    _player: Single<(), Added<LocalPlayer>>,
    client: Res<ForeshockClient>,
    mut controls: ResMut<PlayerControls>,
) {
    if let Some(shoot) = client.rules().and_then(|rules| rules.find("shoot")) {
        controls.press(shoot);
    }
}

fn show_numbers(
    mut messages: MessageReader<ClientMessage>,
    time: Res<Time>,
    mut confirmed: ResMut<Confirmed>,
) {
    let now = time.elapsed_secs();
    for ClientMessage(event) in messages.read() {
        match event {
            ClientEvent::Predicted { number, .. } => println!("{now:.2} s: draw {}", number.amount),
            ClientEvent::Confirmed { .. } => {
                println!("{now:.2} s: the server agrees");
                confirmed.0 += 1;
            }
            _ => {}
        }
    }
}

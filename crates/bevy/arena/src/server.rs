//! The server's half: the match, its slimes, and a mage for whoever joins.

use bevy::prelude::*;
use foreshock_bevy::foreshock::{Input, Server, ServerEvent, Settings, Spawn, Team, World};
use foreshock_bevy::*;

const MAGES: Team = Team(1);
const SLIMES: Team = Team(2);
const SLIME_HOMES: [[f32; 2]; 6] = [
    [-1.0, -3.0],
    [0.0, 2.5],
    [2.0, -0.5],
    [4.0, 3.5],
    [5.0, -4.0],
    [7.0, 0.5],
];

pub fn plugin(app: &mut App) {
    let running = resource_exists::<ForeshockServer>;
    app.add_systems(Update, start.run_if(resource_added::<LoadedRules>))
        .add_systems(FixedUpdate, (welcome, wander).run_if(running));
}

fn start(rules: Res<LoadedRules>, mut commands: Commands) -> Result {
    let mut settings = Settings::seeded(1);
    settings.size = Some([24.0, 13.5]);
    let mut world = World::new(rules.0.clone(), settings)?;
    let slime = rules.0.find("slime").ok_or("the pack has no slime")?;
    for [x, z] in SLIME_HOMES {
        world.spawn(Spawn::new(slime, SLIMES, [x, 0.0, z].into()))?;
    }
    commands.insert_resource(ForeshockServer::new(Server::new(world, default())));
    Ok(())
}

fn welcome(mut peers: MessageReader<PeerMessage>, mut server: ResMut<ForeshockServer>) -> Result {
    for PeerMessage(event) in peers.read() {
        if let ServerEvent::Joined { peer } = *event {
            let world = server.world_mut();
            let mage = world.rules().find("mage").ok_or("the pack has no mage")?;
            let unit = world.spawn(Spawn::new(mage, MAGES, [-5.0, 0.0, 0.0].into()))?;
            server.possess(peer, unit)?;
        }
    }
    Ok(())
}

fn wander(
    units: Query<&Unit, With<ServerSide>>,
    time: Res<Time>,
    mut server: ResMut<ForeshockServer>,
) {
    for unit in units.iter().filter(|unit| unit.team == SLIMES) {
        let phase = (unit.id.to_bits() % 97) as f32;
        let mut input = Input::default();
        input.movement = Vec2::from_angle(1.5 * time.elapsed_secs() + phase).into();
        server.world_mut().set_input(unit.id, input);
    }
}

//! A mage among slimes, seen from above, with its server 200 ms away.
//!
//! WASD moves, the left button throws fire and the right casts a nova. The world's X and Z are the
//! screen's right and down.

mod numbers;
mod server;
mod sprites;

use std::time::Duration;

use bevy::prelude::*;
use foreshock_bevy::foreshock::Client;
use foreshock_bevy::*;

const ROUND_TRIP: Duration = Duration::from_millis(200);
const PIXELS_PER_METRE: f32 = 40.0;
const BUTTONS: [(MouseButton, &str); 2] = [
    (MouseButton::Left, "fireball"),
    (MouseButton::Right, "nova"),
];

fn main() -> AppExit {
    let window = WindowPlugin {
        primary_window: Some(Window {
            title: "Foreshock".into(),
            resolution: (960, 540).into(),
            ..default()
        }),
        ..default()
    };
    App::new()
        .add_plugins((DefaultPlugins.set(window), PackPlugin::folder("combat")))
        .add_plugins((
            ServerPlugin::default(),
            ClientPlugin::default(),
            LoopbackPlugin,
        ))
        .add_plugins((server::plugin, sprites::plugin, numbers::plugin))
        .add_systems(Update, join.run_if(resource_added::<ForeshockServer>))
        .add_systems(Update, (steer, cast).in_set(ClientSystems::Input))
        .run()
}

fn join(mut commands: Commands) {
    commands.insert_resource(ForeshockClient::new(Client::new(None, default())));
    commands.insert_resource(Loopback::with_round_trip(ROUND_TRIP));
}

fn to_screen(point: Vec3) -> Vec2 {
    Vec2::new(point.x, -point.z) * PIXELS_PER_METRE
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    window: Single<&Window>,
    mut controls: ResMut<PlayerControls>,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    controls.movement = [
        axis(KeyCode::KeyA, KeyCode::KeyD),
        axis(KeyCode::KeyW, KeyCode::KeyS),
    ];
    if let Some(cursor) = window.cursor_position() {
        let point = (cursor - window.size() / 2.0) / PIXELS_PER_METRE;
        controls.aim = Some(to_foreshock(Vec3::new(point.x, 1.0, point.y)));
    }
}

fn cast(
    mouse: Res<ButtonInput<MouseButton>>,
    client: Res<ForeshockClient>,
    mut controls: ResMut<PlayerControls>,
) {
    for (button, name) in BUTTONS {
        let Some(ability) = client.rules().and_then(|rules| rules.find(name)) else {
            continue;
        };
        if mouse.just_pressed(button) {
            controls.press(ability);
        }
        if !mouse.pressed(button) {
            controls.release(ability);
        }
    }
}

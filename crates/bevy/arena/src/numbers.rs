//! Floating numbers: drawn at once, and settled when the server has spoken.

use bevy::prelude::*;
use foreshock_bevy::foreshock::ledger::{Handle, Outcome};
use foreshock_bevy::foreshock::{ClientEvent, Number};
use foreshock_bevy::*;

use crate::to_screen;

const PREDICTED: Color = Color::srgb(1.0, 0.85, 0.25);
const SETTLED: Color = Color::WHITE;
const REJECTED: Color = Color::srgb(0.42, 0.44, 0.48);
const LIFE_SECONDS: f32 = 0.9;

pub fn plugin(app: &mut App) {
    let systems = (show, settle, float).chain();
    let systems = systems.run_if(resource_exists::<ForeshockClient>);
    app.add_systems(Update, systems.after(ClientSystems::Mirror));
}

#[derive(Component)]
struct Floating {
    handle: Option<Handle>,
    velocity: Vec2,
    life: Timer,
}

fn label(number: &Number, client: &ForeshockClient) -> String {
    match (number.outcome, number.cancelled_as.zip(client.rules())) {
        (_, Some((name, rules))) => rules.name(name).to_owned(),
        (Outcome::Crit, _) => format!("{}!", number.amount),
        _ => number.amount.to_string(),
    }
}

fn show(
    mut messages: MessageReader<ClientMessage>,
    client: Res<ForeshockClient>,
    places: Query<&Transform>,
    mut shown: Local<u32>,
    mut commands: Commands,
) {
    for ClientMessage(event) in messages.read() {
        let (number, handle, colour) = match *event {
            ClientEvent::Predicted { number, handle, .. } => (number, Some(handle), PREDICTED),
            ClientEvent::Reported { number } => (number, None, SETTLED),
            _ => continue,
        };
        let target = number.target.and_then(|unit| client.unit_entity(unit));
        let Some(place) = target.and_then(|entity| places.get(entity).ok()) else {
            continue;
        };
        // Fanned out, so that quick hits do not cover each other.
        *shown = (*shown + 1) % 3;
        let velocity = Vec2::new(*shown as f32 * 45.0 - 45.0, 90.0);
        let life = Timer::from_seconds(LIFE_SECONDS, TimerMode::Once);
        let start = to_screen(place.translation) + velocity / 3.0;
        commands.spawn((
            Floating {
                handle,
                velocity,
                life,
            },
            (
                Text2d(label(&number, &client)),
                TextFont::from_font_size(26.0),
                TextColor(colour),
            ),
            Transform::from_translation(start.extend(5.0)),
        ));
    }
}

fn settle(
    mut messages: MessageReader<ClientMessage>,
    client: Res<ForeshockClient>,
    mut numbers: Query<(&Floating, &mut Text2d, &mut TextColor)>,
) {
    for ClientMessage(event) in messages.read() {
        let (handle, colour, correction) = match event {
            ClientEvent::Confirmed { handle } => (handle, SETTLED, None),
            ClientEvent::Corrected { handle, number, .. } => (handle, SETTLED, Some(number)),
            ClientEvent::Rejected { handle, .. } => (handle, REJECTED, None),
            _ => continue,
        };
        let found = numbers.iter_mut().find(|it| it.0.handle == Some(*handle));
        if let Some((_, mut text, mut tint)) = found {
            tint.0 = colour;
            if let Some(number) = correction {
                text.0 = label(number, &client);
            }
        }
    }
}

fn float(
    mut numbers: Query<(Entity, &mut Floating, &mut Transform)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut number, mut transform) in &mut numbers {
        transform.translation += number.velocity.extend(0.0) * time.delta_secs();
        if number.life.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

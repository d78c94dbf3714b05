//! Draws units, objects and cues.
//!
//! In 3D a mesh would go straight onto the mirrored entity. Here a sprite follows it in the plane.

use bevy::prelude::*;
use foreshock_bevy::foreshock::{ClientEvent, Meta};
use foreshock_bevy::*;

use crate::{PIXELS_PER_METRE, ROUND_TRIP, to_screen};

const RING_SECONDS: f32 = 0.6;

pub fn plugin(app: &mut App) {
    let draw = ((dress, play_cues), (follow, fade_rings)).chain();
    let draw = draw.run_if(resource_exists::<ForeshockClient>);
    app.insert_resource(ClearColor(Color::srgb_u8(20, 23, 31)))
        .add_systems(Startup, set_up)
        .add_systems(Update, draw.after(ClientSystems::Mirror));
}

/// On a picture of a mirrored entity, with which it is despawned.
#[derive(Component)]
#[relationship(relationship_target = Pictures)]
struct PictureOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = PictureOf, linked_spawn)]
struct Pictures(Vec<Entity>);

#[derive(Component)]
struct HealthBar;

#[derive(Component)]
struct Ring(Timer);

#[derive(Resource)]
struct Disc(Handle<Mesh>);

fn set_up(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    let caption = format!(
        "{} ms round trip. Yellow is predicted, white confirmed, grey rejected.",
        ROUND_TRIP.as_millis()
    );
    let style = (
        TextFont::from_font_size(16.0),
        TextColor(Color::srgb_u8(150, 158, 175)),
    );
    commands.spawn(Camera2d);
    commands.spawn((
        Text2d(caption),
        style,
        Transform::from_xyz(0.0, -250.0, 9.0),
    ));
    commands.insert_resource(Disc(meshes.add(Circle::new(PIXELS_PER_METRE))));
}

type Undressed = (With<ClientSide>, Without<Pictures>);

fn dress(
    new: Query<(Entity, AnyOf<(&Unit, &Object)>), Undressed>,
    client: Res<ForeshockClient>,
    disc: Res<Disc>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    let Some(view) = client.view() else { return };
    let mut picture = |meta: &Meta, radius: f32, layer: f32| {
        let colour = meta
            .get("colour")
            .text()
            .and_then(|hex| Srgba::hex(hex).ok());
        let material = materials.add(Color::from(colour.unwrap_or(Srgba::WHITE)));
        let transform = Transform::from_xyz(0.0, 0.0, layer).with_scale(Vec3::splat(radius));
        (Mesh2d(disc.0.clone()), MeshMaterial2d(material), transform)
    };
    for (entity, (unit, object)) in &new {
        if let Some(unit) = unit.and_then(|unit| view.unit(unit.id)) {
            let meta = view.rules().meta(unit.unit_type());
            commands.spawn((PictureOf(entity), picture(meta, unit.radius(), 1.0)));
            let bar = Sprite::from_color(Color::srgb_u8(225, 85, 85), Vec2::new(40.0, 4.0));
            commands.spawn((PictureOf(entity), HealthBar, bar));
        }
        if let Some(object) = object {
            let meta = view.rules().meta(object.object_type);
            commands.spawn((PictureOf(entity), picture(meta, object.radius, 2.0)));
        }
    }
}

fn follow(
    mut pictures: Query<(&PictureOf, &mut Transform, &mut Visibility, Has<HealthBar>)>,
    subjects: Query<(&Transform, Option<&Health>), Without<PictureOf>>,
) {
    for (picture, mut transform, mut visibility, is_bar) in &mut pictures {
        let Ok((subject, health)) = subjects.get(picture.0) else {
            continue;
        };
        let left = health.map_or(1.0, |it| (it.current / it.max) as f32);
        *visibility = if left > 0.0 {
            Visibility::Visible
        } else {
            Visibility::Hidden
        };
        transform.translation = to_screen(subject.translation).extend(transform.translation.z);
        if is_bar {
            transform.translation.y -= 28.0;
            transform.scale.x = left;
        }
    }
}

fn play_cues(
    mut messages: MessageReader<ClientMessage>,
    client: Res<ForeshockClient>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    for ClientMessage(event) in messages.read() {
        if let ClientEvent::Cue { cue, .. } = event
            && let Some(radius) = client.rules().and_then(|rules| cue.value(rules, "radius"))
        {
            let radius = radius * PIXELS_PER_METRE;
            commands.spawn((
                Ring(Timer::from_seconds(RING_SECONDS, TimerMode::Once)),
                Mesh2d(meshes.add(Annulus::new(radius - 3.0, radius).mesh().resolution(64))),
                MeshMaterial2d(materials.add(Color::srgb_u8(255, 122, 26))),
                Transform::from_translation(to_screen(to_bevy(cue.point)).extend(0.0)),
            ));
        }
    }
}

fn fade_rings(
    mut rings: Query<(Entity, &mut Ring, &mut Transform)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut ring, mut transform) in &mut rings {
        transform.scale = Vec3::splat((3.0 * ring.0.fraction()).min(1.0));
        if ring.0.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

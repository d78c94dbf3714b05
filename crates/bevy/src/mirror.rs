//! Keeps an entity for each unit and object in a view.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use foreshock::{ObjectId, ObjectTypeId, ObjectView, Team, UnitId, UnitTypeId, UnitView, View};

/// A unit. Its `Transform` is at its feet and looks the way that it faces.
///
/// The entity lasts for as long as the unit is in the view, dead or alive, and you may add what you
/// like to it. New content can change `unit_type`, because it renumbers the definitions.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit {
    /// What the engine calls it.
    pub id: UnitId,
    /// Its definition.
    pub unit_type: UnitTypeId,
    /// Its side.
    pub team: Team,
}

/// A [`Unit`]'s health, which is 0 while it is dead. Ask the view for everything else.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Health {
    /// What it has.
    pub current: f64,
    /// Its `max_health`.
    pub max: f64,
}

/// A projectile, zone or the like. Its `Transform` is at its centre and looks along its heading.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// What the engine calls it.
    pub id: ObjectId,
    /// Its definition.
    pub object_type: ObjectTypeId,
    /// Its source's side.
    pub team: Team,
    /// Its radius, or that of the sphere around its box.
    pub radius: f32,
}

/// On the entities that mirror the server's world. An app that runs both sides has two of each unit.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct ServerSide;

/// On the entities that mirror the client's view: the ones to draw.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct ClientSide;

/// On the [`ClientSide`] entity of the unit that this client plays.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct LocalPlayer;

/// Put it on a [`ServerSide`] unit to move that unit by its `Transform`, as a navigation or physics
/// plugin would. A teleport or respawn still moves the `Transform`.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Posed;

/// The same point as Bevy's type. The two share their axes.
pub fn to_bevy(vector: foreshock::Vec3) -> Vec3 {
    Vec3::from_array(vector.into())
}

/// The same point as Foreshock's type.
pub fn to_foreshock(vector: Vec3) -> foreshock::Vec3 {
    vector.to_array().into()
}

/// Which entity stands for which unit or object.
#[derive(Debug, Default)]
pub(crate) struct Mirror {
    pub units: BTreeMap<UnitId, Entity>,
    pub objects: BTreeMap<ObjectId, Entity>,
    /// The objects in the view, sorted. It is a field only to reuse the allocation.
    present: Vec<ObjectId>,
}

type UnitParts = (
    &'static mut Unit,
    &'static mut Health,
    &'static mut Transform,
    Has<Posed>,
    Has<LocalPlayer>,
);
type ObjectParts = (&'static mut Object, &'static mut Transform);

/// The entities of one side.
#[derive(SystemParam)]
pub(crate) struct MirroredEntities<'w, 's, Side: Component> {
    commands: Commands<'w, 's>,
    units: Query<'w, 's, (Entity, UnitParts), With<Side>>,
    objects: Query<'w, 's, (Entity, ObjectParts), (With<Side>, Without<Unit>)>,
}

impl<Side: Component + Default> MirroredEntities<'_, '_, Side> {
    /// Makes the entities match `view`, in which `player` is this client's unit.
    pub fn update(&mut self, mirror: &mut Mirror, view: View<'_>, player: Option<UnitId>) {
        mirror.units.retain(|id, _| view.unit(*id).is_some());
        for unit in view.units() {
            let entity = self.show_unit(mirror.units.get(&unit.id()).copied(), unit, player);
            mirror.units.insert(unit.id(), entity);
        }
        mirror.present.clear();
        for object in view.objects() {
            let entity = self.show_object(mirror.objects.get(&object.id).copied(), object);
            mirror.objects.insert(object.id, entity);
            mirror.present.push(object.id);
        }
        mirror.present.sort_unstable();
        let present = &mirror.present;
        mirror
            .objects
            .retain(|id, _| present.binary_search(id).is_ok());
    }

    /// Despawns every entity that `mirror` does not list.
    pub fn despawn_stale(&mut self, mirror: &Mirror) {
        for (entity, (unit, ..)) in &self.units {
            if mirror.units.get(&unit.id) != Some(&entity) {
                self.commands.entity(entity).try_despawn();
            }
        }
        for (entity, (object, _)) in &self.objects {
            if mirror.objects.get(&object.id) != Some(&entity) {
                self.commands.entity(entity).try_despawn();
            }
        }
    }

    fn show_unit(
        &mut self,
        known: Option<Entity>,
        view: UnitView<'_>,
        player: Option<UnitId>,
    ) -> Entity {
        let unit = Unit {
            id: view.id(),
            unit_type: view.unit_type(),
            team: view.team(),
        };
        let health = Health {
            current: view.health(),
            max: view.max_health(),
        };
        let mut pose = pose(view.position(), view.facing());
        let Some((entity, mut parts)) = known.and_then(|it| self.units.get_mut(it).ok()) else {
            let mut entity = self.commands.spawn_empty();
            // Inserted first, so that an observer of `Unit` finds it there.
            entity.insert_if(LocalPlayer, || player == Some(unit.id));
            return entity.insert((unit, health, pose, Side::default())).id();
        };
        let (old_unit, old_health, transform, is_posed, was_local) = &mut parts;
        match (*was_local, player == Some(unit.id)) {
            (false, true) => _ = self.commands.entity(entity).try_insert(LocalPlayer),
            (true, false) => _ = self.commands.entity(entity).try_remove::<LocalPlayer>(),
            _ => {}
        }
        if *is_posed {
            pose.rotation = transform.rotation;
        }
        old_unit.set_if_neq(unit);
        old_health.set_if_neq(health);
        transform.set_if_neq(pose.with_scale(transform.scale));
        entity
    }

    fn show_object(&mut self, known: Option<Entity>, view: ObjectView) -> Entity {
        let object = Object {
            id: view.id,
            object_type: view.object_type,
            team: view.team,
            radius: view.radius,
        };
        let pose = pose(view.position, view.heading);
        match known.and_then(|it| self.objects.get_mut(it).ok()) {
            Some((entity, (mut old, mut transform))) => {
                old.set_if_neq(object);
                transform.set_if_neq(pose.with_scale(transform.scale));
                entity
            }
            None => self.commands.spawn((object, pose, Side::default())).id(),
        }
    }
}

fn pose(position: foreshock::Vec3, forward: foreshock::Vec3) -> Transform {
    Transform::from_translation(to_bevy(position)).looking_to(to_bevy(forward), Vec3::Y)
}

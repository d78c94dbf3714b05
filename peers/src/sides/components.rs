//! A unit as quantised Bevy components, for both peers.

use std::f32::consts::TAU;
use std::fmt::Debug;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy_replicon::postcard::fixint;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::plan::Unit;

/// Every side sends positions in this many parts of a metre, and yaw in a byte.
pub const POSE_STEPS: f32 = 64.0;

/// The component that holds a unit's pose. It decides whether a unit is one component or two.
pub trait Body:
    Component<Mutability = Mutable> + Copy + Debug + PartialEq + Serialize + DeserializeOwned
{
    /// Without it, the unit also has a [`Health`].
    const HAS_HEALTH: bool;

    fn of(unit: &Unit) -> Self;
    fn pose(&self) -> Pose;
    fn with_pose(self, pose: Pose) -> Self;
    fn health_mut(&mut self) -> Option<&mut u16>;

    fn spawn<'w>(world: &'w mut World, unit: &Unit) -> EntityWorldMut<'w> {
        let mut entity = world.spawn(Self::of(unit));
        if !Self::HAS_HEALTH {
            entity.insert(Health(unit.health));
        }
        entity
    }

    fn read(entity: EntityRef<'_>) -> Unit {
        let mut body = *entity.get::<Self>().unwrap();
        let Pose { x, y, z, yaw } = body.pose();
        let apart = || entity.get::<Health>().unwrap().0;
        Unit {
            position: [x, y, z].map(|it| f32::from(it) / POSE_STEPS),
            yaw: f32::from(yaw) * (TAU / 256.0),
            health: body.health_mut().map_or_else(apart, |it| *it),
        }
    }
}

/// Six bytes on level ground. As a [`Body`], health goes only when it changes, but there are two
/// components to check for each client.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    #[serde(with = "fixint::le")]
    pub x: i16,
    pub y: i16,
    #[serde(with = "fixint::le")]
    pub z: i16,
    pub yaw: u8,
}

#[derive(Component, PartialEq, Serialize, Deserialize)]
pub struct Health(pub u16);

/// One component to check for each client, but health goes with every pose.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joined(Pose, u16);

impl Pose {
    /// Along x and z, in metres.
    pub fn ground(self) -> Vec2 {
        Vec2::new(self.x.into(), self.z.into()) / POSE_STEPS
    }
}

impl Body for Pose {
    const HAS_HEALTH: bool = false;

    fn of(unit: &Unit) -> Self {
        let [x, y, z] = unit.position.map(|it| nearest(it * POSE_STEPS) as i16);
        let yaw = nearest(unit.yaw * (256.0 / TAU)) as u8;
        Self { x, y, z, yaw }
    }

    fn pose(&self) -> Pose {
        *self
    }

    fn with_pose(self, pose: Pose) -> Self {
        pose
    }

    fn health_mut(&mut self) -> Option<&mut u16> {
        None
    }
}

impl Body for Joined {
    const HAS_HEALTH: bool = true;

    fn of(unit: &Unit) -> Self {
        Self(Pose::of(unit), unit.health)
    }

    fn pose(&self) -> Pose {
        self.0
    }

    fn with_pose(self, pose: Pose) -> Self {
        Self(pose, self.1)
    }

    fn health_mut(&mut self) -> Option<&mut u16> {
        Some(&mut self.1)
    }
}

/// Rounds without a call to the C library.
pub fn nearest(x: f32) -> i32 {
    (x + 0.5_f32.copysign(x)) as i32
}

//! The rules that the server and the clients share: the input, the walk and the ray.

use std::f32::consts::TAU;

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use bevy_replicon::postcard::fixint;
use lightyear::prelude::input::native::{ActionState, NativeStateSequence};
use serde::{Deserialize, Serialize};

use crate::clock::TICK_RATE;
use crate::plan::{COOLDOWN_TICKS, RADIUS, RANGE, SPEED};
use crate::sides::components::{Body, POSE_STEPS, Pose, nearest};

pub type Inputs = NativeStateSequence<Controls>;

/// One tick's input, in five bytes. It has no pitch, because the ground is level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub struct Controls {
    /// Along x and z, in the steps that a pose is counted in, so that no rounding adds up.
    pub movement: [i8; 2],
    /// In 1/65,536 of a turn.
    #[serde(with = "fixint::le")]
    pub yaw: u16,
    pub fire: bool,
}

impl MapEntities for Controls {
    fn map_entities<M: EntityMapper>(&mut self, _: &mut M) {}
}

impl Controls {
    /// The pose one tick later. It is quantised, so a prediction matches the server exactly.
    pub fn step(&self, pose: Pose) -> Pose {
        const STRIDE_MAX: i8 = (SPEED * POSE_STEPS / TICK_RATE as f32).ceil() as i8;
        let [x, z] = self
            .movement
            .map(|it| i16::from(it.clamp(-STRIDE_MAX, STRIDE_MAX)));
        Pose {
            x: pose.x + x,
            y: pose.y,
            z: pose.z + z,
            yaw: (self.yaw >> 8) as u8,
        }
    }

    pub fn face(&mut self, direction: Vec2) {
        self.yaw = nearest(direction.to_angle() * (65_536.0 / TAU)) as u16;
    }

    /// The nearest unit that a level ray from `origin` meets. At that height a capsule is a circle.
    pub fn cast(&self, origin: Vec2, units: impl Iterator<Item = (usize, Vec2)>) -> Option<usize> {
        let direction = Vec2::from_angle(f32::from(self.yaw) * (TAU / 65_536.0));
        let entry = |(unit, centre): (usize, Vec2)| {
            let along = direction.dot(centre - origin);
            let aside = direction.perp_dot(centre - origin);
            let half_chord =
                (aside.abs() <= RADIUS).then(|| (RADIUS * RADIUS - aside * aside).sqrt())?;
            let meets = along + half_chord >= 0.0 && along - half_chord <= RANGE;
            meets.then_some((unit, along - half_chord))
        };
        let nearest = units.filter_map(entry).min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.map(|(unit, _)| unit)
    }
}

/// The tick on which a player may next fire. Each side keeps its own, and it is not replicated.
#[derive(Default)]
pub struct Cooldown(u32);

impl Cooldown {
    /// Starts it again, if it has ended.
    pub fn try_start(&mut self, tick: u32) -> bool {
        let ready = tick >= self.0;
        if ready {
            self.0 = tick + COOLDOWN_TICKS;
        }
        ready
    }
}

/// Moves every unit that has an input. A unit at rest is not marked as changed.
pub fn walk<B: Body>(mut units: Query<(&mut B, &ActionState<Controls>)>) {
    for (mut body, controls) in &mut units {
        let moved = body.with_pose(controls.0.step(body.pose()));
        body.set_if_neq(moved);
    }
}

/// Interpolates the pose, and takes the rest from `to`.
pub fn between<B: Body>(from: B, to: B, fraction: f32) -> B {
    let (a, b) = (from.pose(), to.pose());
    let part = |change: i16| nearest(f32::from(change) * fraction) as i16;
    let turn = b.yaw.wrapping_sub(a.yaw) as i8;
    to.with_pose(Pose {
        x: a.x + part(b.x - a.x),
        y: a.y + part(b.y - a.y),
        z: a.z + part(b.z - a.z),
        yaw: a.yaw.wrapping_add(part(turn.into()) as u8),
    })
}

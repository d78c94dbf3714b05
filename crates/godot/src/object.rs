//! The node of a projectile, zone or the like.

use foreshock::ObjectView;
use godot::prelude::*;

use crate::convert::{self, Weak};
use crate::unit::ForeshockUnit;

/// A projectile, zone or other object of the match.
///
/// A server or client makes one from its `object_scenes`, moves it and frees it. Its origin is the
/// object's centre, and its -Z the object's heading.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct ForeshockObject {
    /// The name of its `object` in the pack.
    #[var(no_set)]
    object_type: StringName,
    /// Its source's team.
    #[var(no_set)]
    team: i64,
    /// In metres a second.
    #[var(no_set)]
    velocity: Vector3,
    /// Its radius, or that of the sphere around its box.
    #[var(no_set)]
    radius: f32,
    /// Its `box`, or zero for a sphere.
    #[var(no_set)]
    size: Vector3,
    /// The unit that made it, or null if that is out of sight.
    #[var(get, no_set)]
    source: PhantomVar<Option<Gd<ForeshockUnit>>>,
    source_node: Weak<ForeshockUnit>,
}

#[godot_api]
impl ForeshockObject {
    #[func]
    fn get_source(&self) -> Option<Gd<ForeshockUnit>> {
        self.source_node.get()
    }

    pub fn update(&mut self, name: StringName, view: &ObjectView, by: Option<&Gd<ForeshockUnit>>) {
        self.object_type = name;
        self.team = view.team.0.into();
        self.velocity = convert::vector(view.velocity);
        self.radius = view.radius;
        self.size = view.size.map_or(Vector3::ZERO, convert::vector);
        self.source_node = Weak::new(by);
    }
}

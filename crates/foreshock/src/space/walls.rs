//! The built-in scenery: boxes in a bounding-volume tree, inside an optional arena.

use super::scenery::spine;
use super::tree::Tree;
use super::{Capsule, Contact, Scenery, Vec3, Wall, greater, within};

/// Metres added to the tree's boxes in a query, so that rounding cannot hide a wall.
const SLACK: f32 = 0.02;

/// A world's own scenery.
#[derive(Clone, Debug, Default)]
pub(crate) struct Walls {
    given: Vec<Wall>,
    tree: Tree<Wall>,
    /// Half the arena's width and depth.
    half: Option<[f32; 2]>,
}

impl Walls {
    /// `size` is the width and depth of an arena about the origin, which nothing leaves at any
    /// height.
    pub(crate) fn new(walls: Vec<Wall>, size: Option<[f32; 2]>) -> Self {
        let ordered = |wall: &Wall| Wall::new(wall.min.bounded(), wall.max.bounded());
        Self {
            tree: Tree::new(walls.iter().map(ordered).map(|wall| (wall, wall))),
            given: walls,
            half: size.map(|size| size.map(|side| side * 0.5)),
        }
    }

    /// The walls as they were given, without the arena's.
    pub(crate) fn list(&self) -> &[Wall] {
        &self.given
    }

    /// Whether a body is partly in a wall or out of the arena. Standing on a wall is neither.
    pub(crate) fn overlaps(&self, body: &Capsule) -> bool {
        let (up, half) = upright(body.feet, body.feet, body.radius, body.height);
        let centre = body.feet + up;
        let touches = |wall: &Wall| {
            let distance = wall.grown(half).offset(centre).length();
            distance < body.radius || distance == 0.0
        };
        let mut found = self.confine(body.feet, body.radius) != body.feet;
        let mut at = 0;
        while !found && let Some(walls) = self.tree.next_leaf(&mut at, touches) {
            found = walls.iter().any(touches);
        }
        found
    }

    /// The nearest place at which a body of this radius is inside the arena.
    pub(crate) fn confine(&self, feet: Vec3, radius: f32) -> Vec3 {
        let Some(half) = self.half else { return feet };
        let [x, z] = half.map(|half| greater(0.0, half - radius));
        Vec3::new(within(feet.x, -x, x), feet.y, within(feet.z, -z, z))
    }

    /// Whether there is no wall, and a segment stays well inside the arena.
    #[inline]
    fn is_open(&self, [from, to]: [Vec3; 2], radius: f32) -> bool {
        let is_inside =
            |half: f32, from: f32, to: f32| greater(from.abs(), to.abs()) + radius < 0.99 * half;
        self.given.is_empty()
            && (self.half)
                .is_none_or(|[x, z]| is_inside(x, from.x, to.x) && is_inside(z, from.z, to.z))
    }

    /// Sweeps a sphere against the walls, each grown by `half`.
    fn sweep(&self, from: Vec3, travel: Vec3, radius: f32, half: Vec3) -> Option<Contact> {
        let margin = half + Vec3::splat(radius + SLACK);
        let mut first = self.leave_arena(from, travel, radius);
        let mut at = 0;
        loop {
            let limit = first.map_or(1.0, |contact| contact.fraction);
            let crossed = |bounds: &Wall| bounds.grown(margin).is_crossed(from, travel, limit);
            let Some(walls) = self.tree.next_leaf(&mut at, crossed) else {
                return first;
            };
            for wall in walls {
                first = Contact::earlier(first, wall.grown(half).cast(from, travel, radius));
            }
        }
    }

    fn leave_arena(&self, from: Vec3, travel: Vec3, radius: f32) -> Option<Contact> {
        let [x, z] = self.half?;
        let side = |half: f32, from: f32, travel: f32, axis: Vec3| {
            let outward = 1.0_f32.copysign(travel);
            let room = greater(0.0, half - radius - from * outward);
            (travel != 0.0 && room <= travel.abs())
                .then(|| Contact::new(room / travel.abs(), axis * -outward))
        };
        Contact::earlier(
            side(x, from.x, travel.x, Vec3::X),
            side(z, from.z, travel.z, Vec3::new(0.0, 0.0, 1.0)),
        )
    }
}

impl Scenery for Walls {
    #[inline]
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        if self.is_open([from, to], radius) {
            return None;
        }
        self.sweep(from, to - from, radius, Vec3::ZERO)
    }

    /// A capsule meets a box exactly where a sphere meets a box that is taller by the spine.
    #[inline]
    fn cast_capsule(
        &self,
        from_feet: Vec3,
        to_feet: Vec3,
        radius: f32,
        height: f32,
    ) -> Option<Contact> {
        if self.is_open([from_feet, to_feet], radius) {
            return None;
        }
        let (up, half) = upright(from_feet, to_feet, radius, height);
        self.sweep(from_feet + up, to_feet - from_feet, radius, half)
    }

    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        self.overlaps(&Capsule {
            feet,
            radius,
            height,
        })
    }
}

/// From a body's feet to the middle of its spine, and from there to the spine's top.
fn upright(from_feet: Vec3, to_feet: Vec3, radius: f32, height: f32) -> (Vec3, Vec3) {
    let (low, high) = spine(from_feet, to_feet, radius, height);
    let half = (high - low) * 0.5;
    (Vec3::Y * (low + half), Vec3::Y * half)
}

//! Finds a way over the ground, one wall at a time. It is no path finder: a bot that it leaves
//! stuck wanders off and tries again.

use foreshock::{UnitView, Vec3, View, Wall};

/// A point or direction on the ground: x and z.
pub type Flat = [f32; 2];

/// How far outside a wall's reach a walker passes its corners.
const CLEARANCE: f32 = 0.6;

pub fn flat(point: Vec3) -> Flat {
    [point.x, point.z]
}

pub fn distance(a: Flat, b: Flat) -> f32 {
    let (x, z) = (b[0] - a[0], b[1] - a[1]);
    (x * x + z * z).sqrt()
}

/// The unit direction from one point to another, or nothing if they are the same.
pub fn toward(from: Flat, to: Flat) -> Flat {
    let length = distance(from, to).max(1e-6);
    [0, 1].map(|axis| (to[axis] - from[axis]) / length)
}

/// Whether a unit has a metre of room in a direction.
pub fn is_open(view: &View, me: &UnitView, direction: Flat) -> bool {
    let here = flat(me.position());
    let ahead = [0, 1].map(|axis| here[axis] + direction[axis] * (1.0 + me.radius()));
    let is_in_sight =
        || view.line_of_sight(me.centre(), Vec3::new(ahead[0], me.centre().y, ahead[1]));
    in_arena(view, ahead)
        && !obstacles(view, me).any(|block| block.crosses(here, ahead))
        && (view.level().is_none() || is_in_sight())
        && has_floor(view, me, direction)
}

/// The same way to walk, or none if it leads off the level.
pub fn on_the_level(view: &View, me: &UnitView, way: Flat) -> Flat {
    if has_floor(view, me, way) {
        way
    } else {
        [0.0; 2]
    }
}

/// Whether there is something to land on a little way ahead. Only a level can lack that.
fn has_floor(view: &View, me: &UnitView, [x, z]: Flat) -> bool {
    let bounds = view.level().and_then(|level| level.bounds());
    bounds.is_none_or(|bounds| {
        let ahead = me.centre() + Vec3::new(x, 0.0, z) * (me.radius() + CLEARANCE);
        let has_ground = |above: Vec3| {
            !view.line_of_sight(above, Vec3::new(above.x, bounds.min.y - 1.0, above.z))
        };
        // One that is over nothing already may as well go on.
        has_ground(ahead) || !has_ground(me.centre())
    })
}

/// The direction in which to walk round the first wall on the way to `goal`, if there is one.
pub fn detour(view: &View, me: &UnitView, goal: Flat) -> Option<Flat> {
    let here = flat(me.position());
    let in_the_way = obstacles(view, me).filter(|block| block.crosses(here, goal));
    let block = in_the_way.min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)))?;
    let corners = block.grown(me.radius() / 2.0 + CLEARANCE).corners();
    let free = corners.map(|corner| {
        in_arena(view, corner) && !obstacles(view, me).any(|other| other.distance(corner) == 0.0)
    });
    // The length of the way on from a corner: straight, or by one of the two next to it.
    let straight = |index: usize| {
        let open = free[index] && !block.crosses(corners[index], goal);
        if open {
            distance(corners[index], goal)
        } else {
            f32::INFINITY
        }
    };
    let onward = |index: usize| {
        let by = |next: usize| distance(corners[index], corners[next]) + straight(next);
        straight(index)
            .min(by((index + 1) % 4))
            .min(by((index + 3) % 4))
    };
    let ways = (0..4)
        .filter(|&i| free[i] && !block.crosses(here, corners[i]))
        .filter(|&i| distance(here, corners[i]) > CLEARANCE / 2.0)
        .map(|i| (distance(here, corners[i]) + onward(i), corners[i]));
    let (_, corner) = ways.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(toward(here, corner))
}

fn in_arena(view: &View, point: Flat) -> bool {
    (view.size()).is_none_or(|size| (0..2).all(|axis| point[axis].abs() < size[axis] / 2.0))
}

/// The walls at a unit's height, grown by part of its radius so that one it touches is not yet
/// around it.
fn obstacles(view: &View, me: &UnitView) -> impl Iterator<Item = Block> {
    let (feet, height, margin) = (me.position().y, me.height(), me.radius() / 2.0);
    let level = move |wall: &&Wall| wall.max.y > feet && wall.min.y < feet + height;
    view.walls().iter().filter(level).map(move |wall| {
        let (min, max) = (flat(wall.min), flat(wall.max));
        Block { min, max }.grown(margin)
    })
}

/// A wall seen from above.
#[derive(Clone, Copy)]
struct Block {
    min: Flat,
    max: Flat,
}

impl Block {
    fn grown(self, margin: f32) -> Self {
        Self {
            min: self.min.map(|side| side - margin),
            max: self.max.map(|side| side + margin),
        }
    }

    /// In order around the block.
    fn corners(self) -> [Flat; 4] {
        let Self { min, max } = self;
        [min, [max[0], min[1]], max, [min[0], max[1]]]
    }

    fn distance(self, point: Flat) -> f32 {
        distance(
            point,
            [0, 1].map(|i| point[i].clamp(self.min[i], self.max[i])),
        )
    }

    fn crosses(self, from: Flat, to: Flat) -> bool {
        let (mut enter, mut leave) = (0.0_f32, 1.0_f32);
        for axis in 0..2 {
            let step = to[axis] - from[axis];
            let [a, b] = [self.min, self.max].map(|side| (side[axis] - from[axis]) / step);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        enter < leave
    }
}

//! A bot's way round the few walls nearest to it. This is no path finder: it knows nothing of the
//! host's scenery but where that blocks it, and with no way in view it walks straight on.

use smallvec::SmallVec;

use super::Bot;
use crate::space::{Scenery, Vec3, Wall};

/// How many walls it tries the corners of.
const WALLS_MAX: usize = 8;
/// Metres between its body and a corner that it passes.
const CLEARANCE: f32 = 0.3;
/// How often it looks for a way again.
const REROUTE_SECONDS: f64 = 0.1;

/// A corner in the search.
#[derive(Clone, Copy)]
struct Waypoint {
    at: Vec3,
    /// The length of the shortest known way to it, and the first corner on that way.
    reached: Option<(f32, Vec3)>,
}

impl Bot<'_> {
    /// The level direction in which to set off for a place.
    pub(super) fn route(&self, goal: Vec3) -> Vec3 {
        let here = self.unit.position;
        let goal = Vec3::new(goal.x, here.y, goal.z);
        let toward = |place: Vec3| (place - here).normalized().unwrap_or_default();
        if self.can_walk(here, goal) {
            return toward(goal);
        }
        let [x, z] = self.unit.control.input.movement;
        let last = Vec3::new(x, 0.0, z).normalized();
        (last.filter(|_| !self.period(REROUTE_SECONDS).1))
            .unwrap_or_else(|| toward(self.first_corner(goal).unwrap_or(goal)))
    }

    /// It tests a thinner body, because it can slide past a corner that it only brushes.
    pub(super) fn can_walk(&self, from: Vec3, to: Vec3) -> bool {
        let def = &self.read.rules.units[self.unit.unit_type];
        let contact = (self.read).cast_capsule(from, to, 0.8 * def.radius, def.height);
        contact.is_none()
    }

    /// An A* search over the corners.
    fn first_corner(&self, goal: Vec3) -> Option<Vec3> {
        let here = self.unit.position;
        let mut open: SmallVec<[_; 4 * WALLS_MAX]> = (self.corners(goal))
            .map(|at| {
                let reached = self.can_walk(here, at).then(|| (here.distance(at), at));
                Waypoint { at, reached }
            })
            .collect();
        loop {
            let reached = open.iter().enumerate();
            let reached = reached.filter_map(|(index, it)| Some((index, it.at, it.reached?)));
            let estimate =
                |(_, at, (length, _)): &(usize, Vec3, (f32, Vec3))| length + at.distance(goal);
            let (index, at, (length, first)) =
                reached.min_by(|a, b| estimate(a).total_cmp(&estimate(b)))?;
            if self.can_walk(at, goal) {
                return Some(first);
            }
            open.swap_remove(index);
            for next in &mut open {
                let length = length + at.distance(next.at);
                if next.reached.is_none_or(|it| length < it.0) && self.can_walk(at, next.at) {
                    next.reached = Some((length, first));
                }
            }
        }
    }

    /// The places just outside the corners of the walls that lie most nearly on its way.
    fn corners(&self, goal: Vec3) -> impl Iterator<Item = Vec3> + use<> {
        let (here, def) = (
            self.unit.position,
            &self.read.rules.units[self.unit.unit_type],
        );
        let mut nearest: SmallVec<[(f32, Wall); WALLS_MAX + 1]> = SmallVec::new();
        let walls = self.read.config.walls.list().iter();
        let walls = walls.map(|wall| Wall::new(wall.min.bounded(), wall.max.bounded()));
        for wall in walls.filter(|wall| wall.max.y > here.y && wall.min.y < here.y + def.height) {
            let detour = wall.offset(here).length() + wall.offset(goal).length();
            nearest.insert(nearest.partition_point(|it| it.0 <= detour), (detour, wall));
            nearest.truncate(WALLS_MAX);
        }
        let margin = def.radius + CLEARANCE;
        let corners = nearest.into_iter().flat_map(move |(_, wall)| {
            let xs = [wall.min.x - margin, wall.max.x + margin];
            let zs = [wall.min.z - margin, wall.max.z + margin];
            xs.into_iter()
                .flat_map(move |x| zs.map(|z| Vec3::new(x, here.y, z)))
        });
        corners.filter(move |corner| corner.distance(here) > CLEARANCE / 2.0)
    }
}

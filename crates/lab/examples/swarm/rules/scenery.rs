//! No shot passes a wall, and no unit ends up in one.

use std::collections::BTreeMap;

use foreshock::{Event, UnitId, UnitView, Vec3, Wall};

use super::Tick;
use crate::plan::DIVIDER_REACH;
use crate::probes::BOULDER_LIFETIME_MS;

/// How deep a body may sink in: a mover lifts its underside by 5 cm.
const TOLERANCE: f32 = 0.06;

pub struct Scenery {
    host_walls: Vec<Wall>,
    rewind_ms: i32,
    units: BTreeMap<UnitId, Standing>,
}

#[derive(Clone, Copy)]
struct Standing {
    /// Whether it is east of the divider; `None` if there is none, or it could go round.
    east: Option<bool>,
    /// The last tick on which it may have been on the other side.
    since: u64,
    /// Radius and height, which a reload may change under it.
    size: [f32; 2],
    in_a_wall: bool,
}

impl Scenery {
    pub fn new(host_walls: Vec<Wall>, rewind_ms: i32) -> Self {
        Self {
            host_walls,
            rewind_ms,
            units: BTreeMap::new(),
        }
    }

    pub fn check(&mut self, tick: &mut Tick) {
        let walls = [tick.view.walls(), &self.host_walls].concat();
        for unit in tick.view.units() {
            self.follow(tick, &unit, &walls);
        }
        for event in tick.events {
            let (Event::Hit(hit), name @ ("beam" | "swipe" | "boulder")) =
                (event, tick.name(event))
            else {
                continue;
            };
            let flight = if name == "boulder" {
                BOULDER_LIFETIME_MS
            } else {
                0
            };
            let window = tick.ticks(self.rewind_ms + flight) + 2;
            let side = |unit| {
                let standing = self.units.get(unit)?;
                standing
                    .east
                    .filter(|_| standing.since + window < tick.number())
            };
            if let Some((source, target)) = side(&hit.source).zip(side(&hit.target)) {
                tick.require("no shot passes a wall", source == target, (name, hit));
            }
        }
        self.units.retain(|unit, _| tick.view.unit(*unit).is_some());
    }

    fn follow(&mut self, tick: &mut Tick, unit: &UnitView, walls: &[Wall]) {
        let feet = unit.position();
        let divider = walls
            .iter()
            .find(|it| it.max.z == DIVIDER_REACH && it.max.x - it.min.x < 1.0);
        let divider = divider.filter(|_| feet.length() < DIVIDER_REACH / 2.0);
        let mut now = Standing {
            east: divider.map(|wall| feet.x > wall.min.x),
            since: tick.number(),
            size: [unit.radius(), unit.height()],
            in_a_wall: walls.iter().any(|wall| overlaps(unit, wall)),
        };
        let (mut summoned, mut revived) = (false, false);
        for event in tick.events {
            summoned |= matches!(event, Event::Summoned { unit: id, .. } if *id == unit.id());
            revived |= matches!(event, Event::Revived { unit: id, .. } if *id == unit.id());
        }
        let before = self.units.get(&unit.id());
        // It may be inside a wall on its way, and is judged when the shove has ended.
        if tick.probes.passes_scenery && unit.shove().is_some() {
            now.in_a_wall = before.is_some_and(|it| it.in_a_wall || it.size != now.size);
            now.east = None;
            self.units.insert(unit.id(), now);
            return;
        }
        if let Some(before) = before.filter(|it| it.east == now.east && !revived) {
            now.since = before.since;
        }
        let was_clear = before.is_some_and(|it| !it.in_a_wall && it.size == now.size);
        if (was_clear || summoned) && !walls.is_empty() {
            tick.require("no unit enters scenery", !now.in_a_wall, unit);
        }
        self.units.insert(unit.id(), now);
    }
}

fn overlaps(unit: &UnitView, wall: &Wall) -> bool {
    let (feet, radius) = (unit.position(), unit.radius());
    let gap = |low: f32, high: f32, min: f32, max: f32| (min - high).max(low - max).max(0.0);
    let spine = [feet.y + radius, feet.y + unit.height() - radius];
    let offset = Vec3::new(
        gap(feet.x, feet.x, wall.min.x, wall.max.x),
        gap(spine[0], spine[1], wall.min.y, wall.max.y),
        gap(feet.z, feet.z, wall.min.z, wall.max.z),
    );
    offset.length() < radius - TOLERANCE
}

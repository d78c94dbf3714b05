//! Which units each unit can see past the scenery, or soon could.
//!
//! A pair is tested between the spots that each of the two could walk to, every few ticks. The
//! straight line between them is tested on every tick, so a dash or a door is never noticed late.

use std::f32::consts::TAU;
use std::time::Duration;

use super::bitset::BitSet;
use super::cache::SnapshotCache;
use crate::net::game_data::PerUnit;
use crate::query::context::ReadCx;
use crate::rules::step::Who;
use crate::rules::table::{Definition, StatId};
use crate::space::{Scenery, Vec3};
use crate::state::ids::UnitId;
use crate::state::unit::Unit;

/// How long a verdict stands, as a share of the look-ahead. The rest is how far units are walked.
const RETEST_SHARE: f32 = 0.2;
const DIRECTIONS: usize = 8;
/// Metres that a spot keeps from the scenery that stopped it.
const CLEARANCE: f32 = 0.05;
/// Metres that a unit with gravity may rise.
const JUMP: f32 = 1.5;

/// What one unit sees, by slot.
#[derive(Debug, Default)]
struct Eyes {
    tick: u64,
    /// The enemies that were in range.
    tested: BitSet,
    seen: BitSet,
}

/// Where one unit's head could be within the look-ahead.
#[derive(Clone, Copy, Debug, Default)]
struct Spots {
    tick: u64,
    around: [Vec3; DIRECTIONS],
    above: Option<Vec3>,
}

#[derive(Debug, Default)]
pub(super) struct Lookout {
    eyes: PerUnit<Eyes>,
    /// By slot.
    spots: Vec<Spots>,
    /// By slot: the unit and its count of teleports and deaths, on the last tick.
    tracked: Vec<Option<(UnitId, u8)>>,
    /// The slots whose verdicts no longer hold.
    jumped: BitSet,
    near: BitSet,
    retest_ticks: u64,
    walk_seconds: f32,
}

impl Lookout {
    pub fn prepare(&mut self, read: &ReadCx<'_>, slots: usize, look_ahead: Duration) {
        let (seconds, rate) = (
            look_ahead.as_secs_f32().min(10.0),
            read.config.rate.0 as f32,
        );
        self.retest_ticks = ((seconds * RETEST_SHARE * rate) as u64).max(1);
        self.walk_seconds = seconds * (1.0 - RETEST_SHARE);
        self.spots.resize(slots, Spots::default());
        self.tracked.resize(slots, None);
        self.jumped.reset(slots);
        for unit in read.state.units.iter() {
            let now = (unit.id, unit.discontinuities);
            if self.tracked[unit.id.slot()].replace(now) != Some(now) {
                self.jumped.insert(unit.id.slot());
            }
        }
    }

    /// The slots of the units, other than its allies, that `viewer` sees or soon could.
    pub fn seen_by(&mut self, viewer: &Unit, read: &ReadCx<'_>, cache: &SnapshotCache) -> &BitSet {
        let mut eyes = std::mem::take(self.eyes.get_or_default(viewer.id));
        if eyes.tick != read.state.tick {
            self.look(&mut eyes, viewer, read, cache);
        }
        let place = self.eyes.get_or_default(viewer.id);
        *place = eyes;
        &place.seen
    }

    fn look(&mut self, eyes: &mut Eyes, viewer: &Unit, read: &ReadCx<'_>, cache: &SnapshotCache) {
        let (tick, mut near) = (read.state.tick, std::mem::take(&mut self.near));
        let is_current = eyes.tick + 1 == tick && !self.jumped.contains(viewer.id.slot());
        cache.find_near(viewer.position, &mut near);
        eyes.seen.keep_only(&near);
        for slot in near.iter() {
            let Some(other) = unit_in(slot, read) else {
                continue;
            };
            if read.is_among(other, Who::Allies, viewer.side()) {
                continue;
            }
            let is_due = !is_current
                || !eyes.tested.contains(slot)
                || self.jumped.contains(slot)
                || (tick + slot as u64).is_multiple_of(self.retest_ticks);
            let sees = (!is_due && eyes.seen.contains(slot))
                || sees_now(viewer, other, read)
                || (is_due && self.could_see(viewer, other, read));
            eyes.seen.set(slot, sees);
        }
        eyes.tick = tick;
        self.near = std::mem::replace(&mut eyes.tested, near);
    }

    fn could_see(&mut self, viewer: &Unit, other: &Unit, read: &ReadCx<'_>) -> bool {
        let toward = ((other.position - viewer.position).yaw() / TAU * DIRECTIONS as f32).round();
        let toward = (toward as i32).rem_euclid(DIRECTIONS as i32) as usize;
        let from = self.spots_facing(viewer, toward, read);
        let to = self.spots_facing(other, toward + DIRECTIONS / 2, read);
        let is_clear = |from, to| read.cast(from, to, 0.0).is_none();
        (from.iter().flatten()).any(|from| to.iter().flatten().any(|to| is_clear(*from, *to)))
    }

    /// A unit's spots to the sides of a direction, ahead and above. Stepping back shows little more.
    fn spots_facing(&mut self, unit: &Unit, toward: usize, read: &ReadCx<'_>) -> [Option<Vec3>; 6] {
        let spots = &mut self.spots[unit.id.slot()];
        if spots.tick != read.state.tick {
            *spots = Spots::of(unit, self.walk_seconds, read);
        }
        let turned = |by: usize| Some(spots.around[(toward + by) % DIRECTIONS]);
        [
            turned(2),
            turned(6),
            turned(1),
            turned(7),
            turned(0),
            spots.above,
        ]
    }
}

impl Spots {
    fn of(unit: &Unit, seconds: f32, read: &ReadCx<'_>) -> Self {
        let (def, head) = (&read.rules.units[unit.unit_type], head(unit, read));
        let speed = unit.stats[StatId::MOVE_SPEED.index()].max(0.0) as f32;
        let reach = (speed * seconds).min(read.config.settings.interest) + def.radius;
        let go = |direction: Vec3, metres: f32| {
            let contact = read.cast(head, head + direction * metres, 0.0);
            let free = contact.map_or(metres, |it| (it.fraction * metres - CLEARANCE).max(0.0));
            head + direction * free
        };
        let direction = |index: usize| Vec3::from_yaw(index as f32 * TAU / DIRECTIONS as f32);
        Self {
            tick: read.state.tick,
            around: std::array::from_fn(|index| go(direction(index), reach)),
            above: def.body.gravity.as_ref().map(|_| go(Vec3::Y, JUMP)),
        }
    }
}

pub(super) fn unit_in<'a>(slot: usize, read: &ReadCx<'a>) -> Option<&'a Unit> {
    let units = &read.state.units;
    Some(&units[units.in_slot(slot)?.1])
}

/// The top of a unit as it stands. One that crouches can rise at once.
pub(super) fn head(unit: &Unit, read: &ReadCx<'_>) -> Vec3 {
    unit.present_feet() + Vec3::Y * (read.rules.units[unit.unit_type].height - CLEARANCE)
}

fn sees_now(viewer: &Unit, other: &Unit, read: &ReadCx<'_>) -> bool {
    let centre = |unit: &Unit| unit.capsule_at(read.rules, unit.present_feet()).centre();
    let eye = head(viewer, read);
    read.cast(eye, head(other, read), 0.0).is_none()
        || read.cast(centre(viewer), centre(other), 0.0).is_none()
        || read.has_sight(eye, other.present_feet())
}

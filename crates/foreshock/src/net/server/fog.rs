//! Which units each unit can see past the scenery, or soon could.
//!
//! A pair is seen when there is a **sightline**: a clear line between places that the two could walk
//! to. The furthest such places are tried every few ticks, and nearer ones at random on every tick,
//! which finds narrow gaps. A sightline is kept for as long as both can reach it. The straight line
//! between the two is tested on every tick too, so a dash or a door is never noticed late.

use std::f32::consts::TAU;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::bitset::BitSet;
use super::cache::SnapshotCache;
use crate::net::game_data::PerUnit;
use crate::query::context::ReadCx;
use crate::rules::step::Who;
use crate::rules::table::{Definition, StatId};
use crate::space::{Limb, Scenery, Vec3};
use crate::state::history::SUBTICKS;
use crate::state::ids::{UnitId, mix};
use crate::state::unit::Unit;

/// How long a verdict stands, as a share of the look-ahead. The rest is how far units are walked.
const RETEST_SHARE: f32 = 0.2;
const DIRECTIONS: usize = 8;
/// Lines of each of two kinds that are tried at random on each tick, for each pair that is not seen.
const PROBES: u64 = 4;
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
    /// The last that was found to each slot that is seen.
    sightlines: FxHashMap<usize, Line>,
}

type Line = [Vec3; 2];

/// Where one unit's head could be within the look-ahead.
#[derive(Clone, Copy, Debug, Default)]
struct Spots {
    tick: u64,
    head: Vec3,
    /// How far it could go in the open.
    reach: f32,
    /// How far it would go in that time if it went on as in the last tick.
    course: Vec3,
    around: [Vec3; DIRECTIONS],
    above: Option<Vec3>,
}

/// One unit as of the last tick.
#[derive(Clone, Copy, Debug, Default)]
struct Tracked {
    /// The unit, and its count of teleports and deaths.
    run: Option<(UnitId, u8)>,
    feet: Vec3,
    /// `Body::velocity` will not do: a posed unit keeps that of its last pose while it stands still.
    moved: Vec3,
}

#[derive(Debug, Default)]
pub(super) struct Lookout {
    eyes: PerUnit<Eyes>,
    /// By slot.
    spots: Vec<Spots>,
    /// By slot.
    tracked: Vec<Tracked>,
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
        self.tracked.resize(slots, Tracked::default());
        self.jumped.reset(slots);
        for unit in read.state.units.iter() {
            let (run, feet) = (Some((unit.id, unit.discontinuities)), unit.present_feet());
            let tracked = &mut self.tracked[unit.id.slot()];
            let mut moved = feet - tracked.feet;
            if tracked.run != run {
                self.jumped.insert(unit.id.slot());
                moved = Vec3::ZERO;
            }
            *tracked = Tracked { run, feet, moved };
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
        for gone in eyes.seen.iter().filter(|slot| !near.contains(*slot)) {
            eyes.sightlines.remove(&gone);
        }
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
            if is_due || !eyes.seen.contains(slot) {
                let kept = eyes.sightlines.remove(&slot);
                let found = sightline_now(viewer, other, read)
                    .or_else(|| self.sightline_soon([viewer, other], is_due, kept, read));
                eyes.sightlines.extend(found.map(|line| (slot, line)));
                eyes.seen.set(slot, found.is_some());
            }
        }
        eyes.tick = tick;
        self.near = std::mem::replace(&mut eyes.tested, near);
    }

    /// Looks for a line that the two could walk to. Unless a full test is due, it only probes.
    fn sightline_soon(
        &mut self,
        [viewer, other]: [&Unit; 2],
        is_due: bool,
        kept: Option<Line>,
        read: &ReadCx<'_>,
    ) -> Option<Line> {
        let spots = [viewer, other].map(|unit| self.spots(unit, read));
        let tested = || {
            let kept = kept.filter(|line| is_in_reach(*line, &spots, read));
            kept.or_else(|| furthest_sightline(&spots, read))
        };
        let key = mix(
            mix(read.state.tick, viewer.id.slot() as u64),
            other.id.slot() as u64,
        );
        let walk_ticks = (self.walk_seconds * read.config.rate.0 as f32).max(1.0);
        let lag = f32::from(viewer.control.lag) / SUBTICKS as f32 / walk_ticks;
        (is_due.then(tested).flatten())
            .or_else(|| probe_courses(&spots, lag, key, read))
            .or_else(|| probe_sides(&spots, key, read))
    }

    fn spots(&mut self, unit: &Unit, read: &ReadCx<'_>) -> Spots {
        let spots = &mut self.spots[unit.id.slot()];
        if spots.tick != read.state.tick {
            *spots = Spots::of(
                unit,
                self.tracked[unit.id.slot()].moved,
                self.walk_seconds,
                read,
            );
        }
        *spots
    }
}

fn is_clear([from, to]: Line, read: &ReadCx<'_>) -> bool {
    read.cast(from, to, 0.0).is_none()
}

/// For each of the two, the direction of the other.
fn facing([viewer, other]: &[Spots; 2]) -> [usize; 2] {
    let toward = ((other.head - viewer.head).yaw() / TAU * DIRECTIONS as f32).round();
    let toward = (toward as i32).rem_euclid(DIRECTIONS as i32) as usize;
    [toward, toward + DIRECTIONS / 2]
}

/// Whether a line is clear, and each of the two could walk straight to it.
fn is_in_reach(line: Line, spots: &[Spots; 2], read: &ReadCx<'_>) -> bool {
    let segment = Limb {
        ends: line,
        radius: 0.0,
    };
    let can_reach = |it: &Spots| {
        let nearest = segment.nearest(it.head);
        nearest.distance(it.head) <= it.reach && is_clear([it.head, nearest], read)
    };
    is_clear(line, read) && spots.iter().all(can_reach)
}

/// Tries the spots to the sides, ahead and above. Stepping back shows little more.
fn furthest_sightline(spots: &[Spots; 2], read: &ReadCx<'_>) -> Option<Line> {
    let facing = facing(spots);
    let [from, to] = [0, 1].map(|end| {
        let turned = [2, 6, 1, 7, 0].map(|by| spots[end].around[(facing[end] + by) % DIRECTIONS]);
        turned.into_iter().chain(spots[end].above)
    });
    let mut lines = from.flat_map(|from| to.clone().map(move |to| [from, to]));
    lines.find(|line| is_clear(*line, read))
}

/// Sets of four numbers from 0 to 1, which depend only on the key.
fn draws(key: u64) -> impl Iterator<Item = [f32; 4]> {
    let share = |dice: u64| f32::from(dice as u16) / 65_536.0;
    let dice = (0..PROBES).map(move |index| mix(key, index));
    dice.map(move |dice| [0, 16, 32, 48].map(|shift| share(dice >> shift)))
}

/// Tries the lines that the viewer's screen will show if both go on as they are. It shows the other
/// unit `lag` behind the viewer, as a share of their courses.
fn probe_courses(spots: &[Spots; 2], lag: f32, key: u64, read: &ReadCx<'_>) -> Option<Line> {
    let place = |it: &Spots, share: f32| it.head + it.course * share.clamp(-1.0, 1.0);
    let mut lines = draws(key).map(|[soon, error, ..]| {
        let (soon, lag) = (0.5 + soon / 2.0, lag * (0.7 + 0.5 * error));
        [place(&spots[0], soon), place(&spots[1], soon - lag)]
    });
    lines.find(|line| is_in_reach(*line, spots, read))
}

/// Tries lines between places to either side, in case one turns. The other unit's are nearer to
/// it, because it is shown in the past.
fn probe_sides(spots: &[Spots; 2], key: u64, read: &ReadCx<'_>) -> Option<Line> {
    let facing = facing(spots);
    let place = |end: usize, way: f32, share: f32| {
        let aside = facing[end] + [2, 6, 1, 7][(4.0 * way) as usize];
        (spots[end].head).lerp(spots[end].around[aside % DIRECTIONS], share)
    };
    let mut lines = draws(!key).map(|[a, b, c, d]| [place(0, a, b), place(1, c, d / 2.0)]);
    lines.find(|line| is_clear(*line, read))
}

impl Spots {
    fn of(unit: &Unit, moved: Vec3, seconds: f32, read: &ReadCx<'_>) -> Self {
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
            head,
            reach,
            course: moved * (seconds * read.config.rate.0 as f32),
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

fn sightline_now(viewer: &Unit, other: &Unit, read: &ReadCx<'_>) -> Option<Line> {
    let centre = |unit: &Unit| unit.capsule_at(read.rules, unit.present_feet()).centre();
    let (eye, feet) = (head(viewer, read), other.present_feet());
    let mut lines = [[eye, head(other, read)], [centre(viewer), centre(other)]].into_iter();
    let line = lines.find(|line| is_clear(*line, read));
    line.or_else(|| read.has_sight(eye, feet).then_some([eye, feet]))
}

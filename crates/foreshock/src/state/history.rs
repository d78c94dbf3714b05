//! Pose history, for lag compensation and interpolation. Server and client keep
//! the same quantised poses and sample them with the same code, which is why their hit tests agree.

use std::f32::consts::TAU;

use super::figure::Figure;
use super::ids::UnitId;
use super::solid::SolidHistory;
use super::unit::Unit;
use crate::prefetch::prefetch;
use crate::space::Vec3;

/// View times are counted in this many parts of a tick.
pub(crate) const SUBTICKS: i64 = 16;

/// Steps of a quantised position in a metre.
pub(crate) const POSE_STEPS: f32 = 64.0;

/// The most ticks between two poses of a distant unit in a crowd.
pub(crate) const PERIOD_TICKS_MAX: u32 = 16;

/// How many ticks a unit is extrapolated past its last pose, or as many as lay between its last two
/// if it is sent less often. After that it stands still.
const EXTRAPOLATION_TICKS: i64 = 4;

/// The moment at which one player sees all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Viewpoint {
    pub viewer: UnitId,
    /// In [`SUBTICKS`].
    pub time: i64,
}

/// A unit's place and facing as they are sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pose {
    pub position: [i32; 3],
    pub yaw: u8,
    /// See `Body::discontinuities`.
    pub discontinuities: u8,
    /// See `Body::life`. It changes only together with `discontinuities`.
    pub life: u8,
    pub figure: Figure,
}

impl Pose {
    pub fn of(unit: &Unit) -> Self {
        Self {
            position: quantise(unit.present_feet(), POSE_STEPS),
            yaw: nearest(unit.facing.yaw() * (256.0 / TAU)) as u8,
            discontinuities: unit.discontinuities,
            life: unit.life,
            figure: unit.figure,
        }
    }

    pub fn feet(&self) -> Vec3 {
        dequantise(self.position, POSE_STEPS)
    }

    pub fn facing(&self) -> Vec3 {
        Vec3::from_yaw(f32::from(self.yaw) * (TAU / 256.0))
    }
}

pub(crate) fn quantise(vector: Vec3, steps: f32) -> [i32; 3] {
    <[f32; 3]>::from(vector).map(|axis| nearest(axis * steps))
}

pub(crate) fn dequantise(vector: [i32; 3], steps: f32) -> Vec3 {
    vector.map(|axis| axis as f32 / steps).into()
}

/// Rounds without `round`, which is a library call on baseline x86-64.
fn nearest(x: f32) -> i32 {
    (x + 0.5f32.copysign(x)) as i32
}

/// A pose between two ticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub feet: Vec3,
    /// The earlier of the two poses, which gives everything but the position.
    pub pose: Pose,
    /// Whether both neighbouring ticks were there, so that the other side has the same sample.
    pub exact: bool,
}

/// The recent poses of one unit, in a ring. A client's has gaps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Track {
    unit: Option<UnitId>,
    ring: Vec<(u64, Pose)>,
    first: u64,
    newest: u64,
}

impl Track {
    #[inline]
    pub fn get(&self, tick: u64) -> Option<Pose> {
        self.entry(tick).map(|it| it.1)
    }

    #[inline]
    fn entry(&self, tick: u64) -> Option<&(u64, Pose)> {
        Some(&self.ring[tick as usize & (self.ring.len() - 1)]).filter(|it| it.0 == tick)
    }

    #[inline]
    pub fn prefetch(&self, tick: u64) {
        let place = tick as usize & self.ring.len().wrapping_sub(1);
        self.ring.get(place).inspect(|entry| prefetch(*entry));
    }

    pub fn newest(&self) -> (u64, Pose) {
        self.ring[self.newest as usize & (self.ring.len() - 1)]
    }

    /// The tick on which the unit was first seen.
    pub fn first(&self) -> u64 {
        self.first
    }

    /// The poses that can still be sampled, oldest first.
    pub fn poses(&self) -> impl Iterator<Item = (u64, Pose)> {
        (self.oldest()..=self.newest).filter_map(|tick| Some((tick, self.get(tick)?)))
    }

    fn insert(&mut self, tick: u64, pose: Pose) {
        let length = self.ring.len();
        if tick + length as u64 > self.newest {
            self.ring[tick as usize & (length - 1)] = (tick, pose);
            self.newest = self.newest.max(tick);
        }
    }

    /// `None` before the unit was first seen.
    #[inline]
    pub fn sample(&self, time: i64) -> Option<Sample> {
        let tick = u64::try_from(time.div_euclid(SUBTICKS)).ok()?;
        let since = time.rem_euclid(SUBTICKS);
        match (self.entry(tick), self.entry(tick + 1)) {
            (Some(before), Some(after)) if tick >= self.oldest() && since > 0 => {
                Some(between(*before, *after, since))
            }
            _ => self.search(tick, time),
        }
    }

    /// Samples in any case, such as in a gap.
    #[inline(never)]
    fn search(&self, tick: u64, time: i64) -> Option<Sample> {
        let Some(before) = self.at_or_before(tick.min(self.newest)) else {
            return self.after(tick).filter(|_| tick >= self.first).map(still);
        };
        let since = time - before.0 as i64 * SUBTICKS;
        if since == 0 {
            return Some(between(before, before, 0));
        }
        Some(match self.after(before.0) {
            Some(after) => between(before, after, since),
            None => self.extrapolate(before, since),
        })
    }

    fn extrapolate(&self, last: (u64, Pose), since: i64) -> Sample {
        let earlier = last
            .0
            .checked_sub(1)
            .and_then(|tick| self.at_or_before(tick));
        let Some(earlier) =
            earlier.filter(|earlier| earlier.1.discontinuities == last.1.discontinuities)
        else {
            return still(last);
        };
        let ticks = (last.0 - earlier.0) as i64;
        let reach = ticks.clamp(EXTRAPOLATION_TICKS, PERIOD_TICKS_MAX.into());
        let (span, ahead) = (ticks * SUBTICKS, since.min(reach * SUBTICKS));
        Sample {
            feet: between(earlier, last, span + ahead).feet,
            ..still(last)
        }
    }

    fn oldest(&self) -> u64 {
        let reach = self.ring.len() as u64 - 1;
        self.first.max(self.newest.saturating_sub(reach))
    }

    fn at_or_before(&self, tick: u64) -> Option<(u64, Pose)> {
        let mut ticks = (self.oldest()..tick + 1).rev();
        ticks.find_map(|tick| Some((tick, self.get(tick)?)))
    }

    fn after(&self, tick: u64) -> Option<(u64, Pose)> {
        let mut ticks = self.oldest().max(tick + 1)..self.newest + 1;
        ticks.find_map(|tick| Some((tick, self.get(tick)?)))
    }
}

fn still((_, pose): (u64, Pose)) -> Sample {
    Sample {
        feet: pose.feet(),
        pose,
        exact: false,
    }
}

#[inline(always)]
fn between(before: (u64, Pose), after: (u64, Pose), since: i64) -> Sample {
    let ticks = after.0 - before.0;
    let mut feet = before.1.feet();
    if ticks > 0 && before.1.discontinuities == after.1.discontinuities {
        let fraction = since as f32 / (ticks as i64 * SUBTICKS) as f32;
        feet = feet.lerp(after.1.feet(), fraction);
    }
    Sample {
        feet,
        pose: before.1,
        exact: ticks <= 1,
    }
}

/// Every unit's track, by slot.
#[derive(Debug, Default)]
pub(crate) struct History {
    tracks: Vec<Track>,
    /// The length of each ring, which is a power of two.
    ticks: usize,
    /// For each recent tick, the furthest that any unit moved in it.
    largest_moves: Vec<f32>,
    pub solids: SolidHistory,
}

impl Clone for History {
    fn clone(&self) -> Self {
        let mut history = Self::default();
        history.clone_from(self);
        history
    }

    /// Keeps the rings' memory, so that restoring allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        self.tracks.resize_with(other.tracks.len(), Track::default);
        for (own, other) in self.tracks.iter_mut().zip(&other.tracks) {
            own.ring.clone_from(&other.ring);
            (own.unit, own.first, own.newest) = (other.unit, other.first, other.newest);
        }
        self.ticks = other.ticks;
        self.solids.clone_from(&other.solids);
        self.largest_moves.clone_from(&other.largest_moves);
    }
}

impl History {
    pub fn new(rewind_ticks: u64) -> Self {
        let ticks = (rewind_ticks as usize + 3).next_power_of_two();
        Self {
            tracks: Vec::new(),
            ticks,
            largest_moves: vec![0.0; ticks],
            solids: SolidHistory::default(),
        }
    }

    /// How many ticks a track holds.
    pub fn ticks(&self) -> u64 {
        self.ticks as u64
    }

    pub fn track(&self, unit: UnitId) -> Option<&Track> {
        let track = self.tracks.get(unit.slot())?;
        (track.unit == Some(unit)).then_some(track)
    }

    /// The track in a slot, whichever unit it is of. It is for prefetching.
    #[inline]
    pub fn in_slot(&self, slot: usize) -> Option<&Track> {
        self.tracks.get(slot)
    }

    #[inline]
    pub fn insert(&mut self, unit: UnitId, tick: u64, pose: Pose) {
        if self.tracks.len() <= unit.slot() {
            self.tracks.resize_with(unit.slot() + 1, Track::default);
        }
        let track = &mut self.tracks[unit.slot()];
        if track.unit != Some(unit) {
            track.ring.clear();
            track.ring.resize(self.ticks, (u64::MAX, pose));
            (track.unit, track.first, track.newest) = (Some(unit), tick, tick);
        }
        track.insert(tick, pose);
    }

    pub fn forget(&mut self, unit: UnitId) {
        if let Some(track) = self.tracks.get_mut(unit.slot()) {
            track.unit.take_if(|held| *held == unit);
        }
    }

    /// Says that a unit was seen before the poses that its track holds.
    pub fn backdate(&mut self, unit: UnitId, first: u64) {
        let track = self.tracks.get_mut(unit.slot());
        if let Some(track) = track.filter(|it| it.unit == Some(unit)) {
            track.first = track.first.min(first);
        }
    }

    pub fn largest_move(&self, tick: u64) -> f32 {
        self.largest_moves[tick as usize & (self.ticks - 1)]
    }

    pub fn set_largest_move(&mut self, tick: u64, metres: f32) {
        self.largest_moves[tick as usize & (self.ticks - 1)] = metres;
    }

    /// How far any unit can have moved between `time` and the end of the tick before `now`.
    pub fn drift(&self, time: i64, now: u64) -> f32 {
        let first = (time / SUBTICKS).max(now as i64 - self.ticks as i64).max(0) as u64 + 1;
        (first..now)
            .map(|tick| self.largest_move(tick))
            .sum::<f32>()
            + 2.0 / POSE_STEPS
    }
}

//! Objects: projectiles, zones, traps, auras and barriers.

use std::ops::{Index, IndexMut};

use super::captures::Captures;
use super::credit::Credit;
use super::ids::{Path, UnitId};
use super::time::{Rate, Time};
use super::units::push_sparingly;
use crate::rules::defs::OnScenery;
use crate::rules::table::ObjectTypeId;
use crate::space::{Capsule, Vec3, Volume};

/// Metres that an object is left off a surface, so that its next cast does not start inside it.
pub(crate) const CLEARANCE: f32 = 1e-3;

/// Motion from one moment on. A straight flight never changes it, so there is nothing to send or
/// to accumulate error in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Trajectory {
    pub since: Time,
    pub from: Vec3,
    pub velocity: Vec3,
    pub gravity: f32,
}

impl Trajectory {
    fn elapsed(&self, time: Time, rate: Rate) -> f32 {
        (time - self.since).0 as f32 / rate.per_second() as f32
    }

    pub fn position(&self, time: Time, rate: Rate) -> Vec3 {
        let seconds = self.elapsed(time, rate);
        let mean_velocity = self.velocity - Vec3::Y * (0.5 * self.gravity * seconds);
        (self.from + mean_velocity * seconds).bounded()
    }

    pub fn velocity(&self, time: Time, rate: Rate) -> Vec3 {
        (self.velocity - Vec3::Y * (self.gravity * self.elapsed(time, rate))).bounded()
    }

    /// The trajectory after meeting scenery at `time`, from just off its surface.
    pub fn rebound(&self, time: Time, normal: Vec3, response: OnScenery, rate: Rate) -> Self {
        let velocity = self.velocity(time, rate);
        let (velocity, gravity) = match response {
            OnScenery::Bounce if velocity.dot(normal) < 0.0 => {
                (velocity.reflected(normal), self.gravity)
            }
            // The bounce is too low to leave the surface within a tick, so the object rolls.
            OnScenery::Bounce => (velocity - normal * velocity.dot(normal), 0.0),
            OnScenery::Stop => (Vec3::ZERO, 0.0),
            OnScenery::Destroy | OnScenery::Ignore => (velocity, self.gravity),
        };
        Self {
            since: time,
            from: self.position(time, rate) + normal * CLEARANCE,
            velocity,
            gravity,
        }
    }

    pub fn is_still(&self) -> bool {
        self.velocity == Vec3::ZERO && self.gravity == 0.0
    }
}

/// Where an attached object is. The simulation, views and a client's copy of a barrier each ask
/// with their own idea of the bearer's pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount {
    pub position: Vec3,
    pub heading: Vec3,
}

impl Mount {
    pub fn on(bearer: Capsule, facing: Vec3) -> Self {
        Self {
            position: bearer.centre(),
            heading: facing,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Object {
    pub object_type: ObjectTypeId,
    /// Counts up through a server's objects. A client's own are all 0.
    pub serial: u64,
    pub credit: Credit,
    pub path: Path,
    pub trajectory: Trajectory,
    /// The last tick on which its course changed in a way that a spectator could not work out.
    pub turned: u64,
    pub heading: Vec3,
    pub speed: f32,
    pub volume: Volume,
    /// In radians a second, toward `homing_target`.
    pub homing: f32,
    pub homing_target: Option<UnitId>,
    pub attached: Option<UnitId>,
    /// The [`leap`](crate::state::unit::Body::leap) of the unit that it is attached to.
    pub discontinuities: u8,
    /// The [`life`](crate::state::unit::Body::life) of the unit that it is attached to, or else of its
    /// homing_target.
    pub life: u8,
    pub born: Time,
    /// It has met all that lay in its way up to here.
    pub swept: Time,
    pub expires: Time,
    pub range: f32,
    /// By `course.since`.
    pub travelled: f32,
    pub next_pulse: Time,
    pub every: Time,
    pub pulses: u32,
    pub hits: u32,
    pub max_hits: u32,
    pub rehit: Time,
    /// `f32::MAX` for one that cannot be hurt.
    pub health: f32,
    /// What `set = "power"` has multiplied its damage and healing by.
    pub power: f32,
    pub captures: Captures,
    /// It leaves the list at the end of the tick.
    pub ended: bool,
    /// On a client, another's barrier: it stops shots and does nothing else.
    pub inert: bool,
}

/// Something that an object has met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HitRecord {
    /// A unit's id, or a key above that range for another object.
    pub with: u64,
    pub times: u32,
    pub again_at: Time,
}

impl HitRecord {
    /// The key of an object that was hurt. It comes from the path, which a client also knows for its
    /// own objects, and it sorts before the key of any barrier.
    pub fn key_of_hittable(object: &Object) -> u64 {
        1 << 62 | object.path.id >> 2
    }

    pub fn key_of_barrier(object: &Object) -> u64 {
        1 << 63 | object.path.id >> 2
    }
}

impl Object {
    /// A still and endless object with nothing else known.
    pub fn new(object_type: ObjectTypeId, credit: Credit, trajectory: Trajectory) -> Self {
        Self {
            object_type,
            serial: 0,
            credit,
            path: Path::default(),
            trajectory,
            turned: 0,
            heading: Vec3::X,
            speed: 0.0,
            volume: Volume::Sphere(0.0),
            homing: 0.0,
            homing_target: None,
            attached: None,
            discontinuities: 0,
            life: 0,
            born: trajectory.since,
            swept: trajectory.since,
            expires: Time::NEVER,
            range: f32::MAX,
            travelled: 0.0,
            next_pulse: Time::NEVER,
            every: Time::NEVER,
            pulses: 0,
            hits: 0,
            max_hits: u32::MAX,
            rehit: Time::NEVER,
            health: f32::MAX,
            power: 1.0,
            captures: Captures::default(),
            ended: false,
            inert: false,
        }
    }

    /// Where it is at `time`, or where its trajectory starts if that is later.
    pub fn position(&self, time: Time, rate: Rate) -> Vec3 {
        (self.trajectory).position(time.max(self.trajectory.since), rate)
    }

    pub fn travelled_by(&self, position: Vec3) -> f32 {
        self.travelled + position.distance(self.trajectory.from)
    }

    /// Starts a new course at `from`.
    pub fn steer(&mut self, time: Time, from: Vec3, velocity: Vec3) {
        self.travelled = self.travelled_by(from);
        (self.trajectory.since, self.trajectory.from) = (time, from.bounded());
        self.trajectory.velocity = velocity.bounded();
        self.heading = velocity.normalized().unwrap_or(self.heading);
    }
}

/// The objects, oldest first.
#[derive(Debug, Default)]
pub(crate) struct Objects {
    list: Vec<Object>,
    /// By index, each sorted by [`HitRecord::with`]. Spare lists follow, to keep their memory.
    hit_records: Vec<Vec<HitRecord>>,
    pub serials: u64,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Object> {
        self.list.iter()
    }

    pub fn hit_records(&self, index: usize) -> &[HitRecord] {
        &self.hit_records[index]
    }

    pub fn hit_records_mut(&mut self, index: usize) -> &mut Vec<HitRecord> {
        &mut self.hit_records[index]
    }

    pub fn find(&self, id: u64) -> Option<u32> {
        let index = self
            .list
            .iter()
            .position(|it| it.path.id == id && !it.ended);
        index.map(|index| index as u32)
    }

    pub fn push(&mut self, object: Object) -> usize {
        let index = self.list.len();
        push_sparingly(&mut self.list, object);
        match self.hit_records.get_mut(index) {
            Some(spare) => spare.clear(),
            None => self.hit_records.push(Vec::with_capacity(4)),
        }
        index
    }

    pub fn drop_ended(&mut self) {
        let (mut kept, mut from) = (0, 0);
        while from < self.list.len() {
            let live = self.list[from..].iter().take_while(|it| !it.ended).count();
            if kept < from {
                self.list.copy_within(from..from + live, kept);
                (0..live).for_each(|place| self.hit_records.swap(kept + place, from + place));
            }
            (kept, from) = (kept + live, from + live + 1);
        }
        self.list.truncate(kept);
    }

    pub fn clear(&mut self) {
        self.list.clear();
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.clear();
        for (object, hit_records) in other.list.iter().zip(&other.hit_records) {
            let index = self.push(*object);
            self.hit_records[index].extend(hit_records);
        }
        self.serials = other.serials;
    }
}

impl Index<usize> for Objects {
    type Output = Object;

    fn index(&self, index: usize) -> &Object {
        &self.list[index]
    }
}

impl IndexMut<usize> for Objects {
    fn index_mut(&mut self, index: usize) -> &mut Object {
        &mut self.list[index]
    }
}

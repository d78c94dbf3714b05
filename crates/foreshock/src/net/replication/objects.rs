//! Others' objects. The server sends a launch, each change of trajectory and an end, and the client
//! works out the flight between them.

use super::Codec;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::values::{
    Quantiser, SlotBits, read_definition, read_direction, write_definition, write_direction,
};
use crate::net::wire::{Decoded, Malformed, narrow};
use crate::rules::defs::Extent;
use crate::rules::formula::Formula;
use crate::space::{Vec3, Volume};
use crate::state::credit::Credit;
use crate::state::ids::{ObjectId, Team, UnitId, mix};
use crate::state::object::{Object, Trajectory};
use crate::state::time::Time;
use crate::world::display::RemoteObject;

const POSITION: Quantiser = Quantiser {
    steps: 32.0,
    order: 10,
};
const VELOCITY: Quantiser = Quantiser {
    steps: 32.0,
    order: 9,
};
/// A client draws no further back than this, so older times are not told apart.
const AGE_TICKS_MAX: u64 = 1_023;

/// An object's rewind travels in these steps.
const REWIND_STEP: Time = Time(Time::TICK.0 / 4);

/// The most that a record takes besides its trajectory.
pub(crate) const PREFIX_BITS_MAX: usize = 256;

/// What a client is told of one object.
#[allow(
    clippy::large_enum_variant,
    reason = "a box would allocate for each record"
)]
pub(crate) enum ObjectUpdate {
    /// It ended, or left the client's range, on this tick.
    Ended(u64),
    /// It was launched, came into range or changed its trajectory.
    Flies(RemoteObject),
}

/// What clients call an object that they do not predict.
pub(crate) fn remote_id(serial: u64) -> ObjectId {
    ObjectId(mix(u64::MAX - 1, serial))
}

/// Writes the serial of a record, relative to the record before.
pub(crate) fn write_serial(serial: u64, before: Option<u64>, w: &mut BitWriter) {
    match before {
        Some(before) => w.code(serial - before - 1, 1),
        None => w.wide(serial),
    }
}

pub(crate) fn read_serial(before: Option<u64>, r: &mut BitReader<'_>) -> Decoded<u64> {
    match before {
        Some(before) => before
            .checked_add(r.code(1)? + 1)
            .ok_or(Malformed::OutOfRange),
        None => r.wide(),
    }
}

impl Codec<'_> {
    fn write_age(&self, tick: u64, w: &mut BitWriter) {
        w.small(self.tick.saturating_sub(tick).min(AGE_TICKS_MAX));
    }

    fn read_age(&self, r: &mut BitReader<'_>) -> Decoded<u64> {
        Ok(self.tick.saturating_sub(r.small()?))
    }

    pub fn write_end(&self, tick: u64, w: &mut BitWriter) {
        w.flag(false);
        self.write_age(tick, w);
    }

    /// Writes the part that differs between clients. The trajectory follows it. `homing` is how
    /// fast the object turns, if it homes on this client's unit.
    pub fn write_source(
        &self,
        source: Option<UnitId>,
        homing: Option<f32>,
        slot_bits: SlotBits,
        w: &mut BitWriter,
    ) {
        w.flag(true);
        slot_bits.write(w, source);
        w.maybe(homing, BitWriter::float);
    }

    /// Writes what a client needs to draw a flight ahead of its news. `rewind` is how far in the
    /// past the object is tested against units.
    fn write_outlook(&self, object: &Object, rewind: Time, w: &mut BitWriter) {
        let now = Time::of_tick(self.tick);
        w.code((rewind.0 / REWIND_STEP.0) as u64, 4);
        let mut left = object.expires - now;
        // An arc's speed changes, so its range is left to the news of its end.
        if object.trajectory.gravity == 0.0 {
            let metres =
                object.range - object.travelled_by(object.trajectory.position(now, self.rate));
            let seconds = metres / object.trajectory.velocity.length();
            left = left.min(self.rate.span(seconds.clamp(0.0, 1e6).into()));
        }
        let ticks = Some(left.max(Time::ZERO).tick()).filter(|it| *it <= AGE_TICKS_MAX);
        w.maybe(ticks, |w, ticks| w.code(ticks, 4));
        w.flag(object.hits.saturating_add(1) >= object.max_hits);
    }

    fn read_outlook(&self, remote: &mut RemoteObject, r: &mut BitReader<'_>) -> Decoded<()> {
        remote.rewind = Time(REWIND_STEP.0 * i64::from(narrow::<u16, _>(r.code(4)?)?));
        if let Some(ticks) = r.maybe(|r| r.code(4))? {
            remote.flight_ends = Time::of_tick(self.tick + ticks.min(AGE_TICKS_MAX));
        }
        if r.flag()? {
            remote.object.max_hits = 1;
        }
        Ok(())
    }

    /// Writes the trajectory from where the object is now, since its start could give away a hidden
    /// unit.
    pub fn write_trajectory(
        &self,
        object: &Object,
        rewind: Time,
        slot_bits: SlotBits,
        w: &mut BitWriter,
    ) {
        let now = Time::of_tick(self.tick);
        write_definition(w, object.object_type);
        w.code(object.credit.team.0.into(), 2);
        self.write_age(object.born.tick(), w);
        self.write_age(object.turned, w);
        slot_bits.write(w, object.attached);
        POSITION.write(w, object.trajectory.position(now, self.rate));
        if w.flag(object.attached.is_none() && !object.trajectory.is_still()) {
            VELOCITY.write(w, object.trajectory.velocity(now, self.rate));
            if w.flag(object.trajectory.gravity != 0.0) {
                w.float(object.trajectory.gravity);
            }
            self.write_outlook(object, rewind, w);
        } else {
            write_direction(w, object.heading);
        }
        let written = constant_volume(&self.rules.objects[object.object_type].extent);
        if w.flag(written != Some(object.volume)) {
            match object.volume {
                Volume::Sphere(radius) => w.float(radius),
                Volume::Box(half) => <[f32; 3]>::from(half)
                    .into_iter()
                    .for_each(|it| w.float(it)),
            }
        }
    }

    pub fn read_object(
        &self,
        serial: u64,
        slot_bits: SlotBits,
        r: &mut BitReader<'_>,
    ) -> Decoded<ObjectUpdate> {
        if !r.flag()? {
            return self.read_age(r).map(ObjectUpdate::Ended);
        }
        let source = slot_bits.read(r)?.unwrap_or(UnitId::UNKNOWN);
        let homing = r.maybe(BitReader::float)?.unwrap_or(0.0).clamp(0.0, 1e6);
        let object_type = read_definition(r, self.rules)?;
        let credit = Credit::new(source, Team(narrow(r.code(2)?)?));
        let (born, turned, attached) = (self.read_age(r)?, self.read_age(r)?, slot_bits.read(r)?);
        let trajectory = Trajectory {
            since: Time::of_tick(self.tick),
            from: POSITION.read(r)?,
            ..Trajectory::default()
        };
        let object = Object {
            serial,
            born: Time::of_tick(born),
            turned,
            attached,
            homing,
            inert: true,
            ..Object::new(object_type, credit, trajectory)
        };
        let mut remote = RemoteObject {
            object,
            rewind: Time::ZERO,
            flight_ends: Time::NEVER,
            stopped: Time::NEVER,
            has_touched: false,
            lead: None,
        };
        let object = &mut remote.object;
        object.path.id = remote_id(serial).0;
        if r.flag()? {
            object.trajectory.velocity = VELOCITY.read(r)?;
            object.trajectory.gravity = r.maybe(BitReader::float)?.unwrap_or(0.0).clamp(-1e6, 1e6);
            object.heading = object.trajectory.velocity.normalized().unwrap_or(Vec3::X);
            self.read_outlook(&mut remote, r)?;
        } else {
            object.heading = read_direction(r)?;
        }
        let extent = &self.rules.objects[object_type].extent;
        let sent = r.flag()?;
        let mut size = || Decoded::Ok(r.float()?.clamp(0.0, 1e6));
        remote.object.volume = match extent {
            _ if !sent => constant_volume(extent).ok_or(Malformed::OutOfRange)?,
            Extent::Radius(_) => Volume::Sphere(size()?),
            Extent::Box(_) => Volume::Box(Vec3::new(size()?, size()?, size()?)),
        };
        Ok(ObjectUpdate::Flies(remote))
    }
}

/// The volume of every object of a definition, unless a formula gives it.
fn constant_volume(extent: &Extent) -> Option<Volume> {
    let size = |formula: &Formula| match formula {
        Formula::Const(size) => Ok(size.clamp(0.0, 1e6) as f32),
        _ => Err(()),
    };
    extent.volume(size).ok()
}

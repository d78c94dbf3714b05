//! What others may know of a unit, in facets. A record holds each facet that has changed since
//! the last tick on which the client acknowledged that unit.

use super::bits::{Reader, Span, Writer, expand, golomb};
use super::fragments::{FRAGMENT_BITS, write_fragments};
use super::snapshot::{Packer, Section};
use super::{Lattice, difference, read_definition, sum, write_definition};
use crate::rules::Rules;
use crate::rules::defs::Visible;
use crate::rules::disclosure::Shown;
use crate::rules::formula::finite;
use crate::rules::table::Definition;
use crate::state::cast::Cast;
use crate::state::credit::Credit;
use crate::state::effect::Effect;
use crate::state::history::{POSE_STEPS, Pose};
use crate::state::ids::{Path, Team, UnitId};
use crate::state::time::{Quantity, Rate, Time};
use crate::state::unit::{Body, Unit};

/// A time less than a quarter of this range from now travels as its low bits.
const NEAR_BITS: u32 = 11;
const POSITION: Lattice = Lattice {
    steps: POSE_STEPS,
    order: 10,
};

/// Everything but the pose. A facet's bits stay the same while the unit does, except once when a
/// deadline comes near, so the server finds changes by comparing them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Facet {
    Resources,
    Cast,
    Effects,
    Stats,
    /// The resources and stats that only allies are told of.
    Allied,
}

impl Facet {
    pub const COUNT: usize = Self::ALL.len();
    pub const ALL: [Self; 5] = [
        Self::Resources,
        Self::Cast,
        Self::Effects,
        Self::Stats,
        Self::Allied,
    ];

    pub fn is_for(self, ally: bool) -> bool {
        ally || self != Self::Allied
    }

    pub fn write(self, unit: &Unit, codec: &Codec<'_>, w: &mut Writer) {
        let disclosure = &codec.rules.disclosure;
        match self {
            Self::Resources => codec.write_resources(unit, &disclosure.public, w),
            Self::Cast => codec.write_cast(unit, w),
            Self::Effects => codec.write_effects(unit, w),
            Self::Stats => {
                let bases = unit.bases.iter();
                for (stat, value) in bases.filter(|it| disclosure.stat(it.0).predicted) {
                    w.flag(true);
                    write_definition(w, *stat);
                    write_number(*value, w);
                }
                w.flag(false);
                write_stats(unit, &disclosure.public, w);
            }
            Self::Allied => {
                codec.write_resources(unit, &disclosure.allied, w);
                write_stats(unit, &disclosure.allied, w);
            }
        }
    }

    pub fn read(self, unit: &mut Unit, codec: &Codec<'_>, r: &mut Reader<'_>) -> Option<()> {
        let disclosure = &codec.rules.disclosure;
        match self {
            Self::Resources => codec.read_resources(unit, &disclosure.public, r)?,
            Self::Cast => unit.cast = r.maybe(|r| codec.read_cast(r))?,
            Self::Effects => codec.read_effects(unit, r)?,
            Self::Stats => {
                unit.bases.clear();
                while r.flag()? {
                    unit.bases
                        .push((read_definition(r, codec.rules)?, read_number(r)?));
                }
                read_stats(unit, &disclosure.public, r)?;
            }
            Self::Allied => {
                unit.access = Visible::Allies;
                codec.read_resources(unit, &disclosure.allied, r)?;
                read_stats(unit, &disclosure.allied, r)?;
            }
        }
        Some(())
    }
}

/// What a record is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The unit is no longer to be known of. Nothing follows.
    Gone,
    /// The unit is new to the client. Its identity and every facet follow.
    Nothing,
    /// The tick this many before. An age past the history stands for any older.
    Age(u16),
}

/// The slot and basis of each record, relative to the record before.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    next_slot: usize,
    basis: Basis,
}

impl Cursor {
    pub const START: Self = Self {
        next_slot: 0,
        basis: Basis::Nothing,
    };
    const BITS_MAX: usize = 64;

    /// Writes a record as an item of its section. `bits` lies in `records`.
    #[inline]
    pub fn write_record(
        &mut self,
        (slot, basis): (u16, Basis),
        (records, bits): (&Writer, Span),
        packer: &mut Packer<'_, impl FnMut(&Writer)>,
    ) {
        let (slot, most) = (usize::from(slot), bits.bits as usize + Self::BITS_MAX);
        let (gap, count) = golomb((slot - self.next_slot) as u64, 0);
        // Most records go on from the last and fit a word, together with all that announces them.
        let total = 1 + count + 1 + bits.bits;
        if bits.bits > 0
            && total <= 64
            && basis == self.basis
            && packer.goes_on(Section::Units, most)
        {
            let word = 1 | gap << 1 | records.head(bits) << (count + 2);
            self.next_slot = slot + 1;
            return packer.w.exact(word, total);
        }
        if bits.bits > FRAGMENT_BITS {
            let prefix = |w: &mut Writer| { Self::START }.write(slot, basis, w);
            return write_fragments(packer, Section::UnitFragments, (records, bits), prefix);
        }
        if packer.item(Section::Units, most) {
            *self = Self::START;
        }
        self.write(slot, basis, packer.w);
        packer.w.append_span(records, bits);
    }

    fn write(&mut self, slot: usize, basis: Basis, w: &mut Writer) {
        w.small((slot - self.next_slot) as u64);
        if w.flag(basis != self.basis) {
            let number = match basis {
                Basis::Gone => 0,
                Basis::Nothing => 1,
                Basis::Age(age) => 1 + u64::from(age),
            };
            w.code(number, 3);
        }
        *self = Self {
            next_slot: slot + 1,
            basis,
        };
    }

    pub fn read(&mut self, r: &mut Reader<'_>) -> Option<(u16, Basis)> {
        let slot = u16::try_from(self.next_slot + usize::from(r.small::<u16>()?)).ok()?;
        if r.flag()? {
            self.basis = match r.code(3)? {
                0 => Basis::Gone,
                1 => Basis::Nothing,
                number => Basis::Age((number - 1).try_into().ok()?),
            };
        }
        self.next_slot = usize::from(slot) + 1;
        Some((slot, self.basis))
    }
}

pub(crate) fn write_identity(unit: &Unit, w: &mut Writer) {
    w.small(unit.id.generation() - 1);
    write_definition(w, unit.unit_type);
    w.code(unit.team.0.into(), 2);
}

/// Which facets follow: one bit for the commonest, and one for whether any other does.
pub(crate) fn write_changes(changed: [bool; Facet::COUNT], w: &mut Writer) {
    w.flag(changed[0]);
    if w.flag(changed[1..].contains(&true)) {
        changed[1..].iter().for_each(|it| w.bits((*it).into(), 1));
    }
}

pub(crate) fn read_changes(r: &mut Reader<'_>) -> Option<[bool; Facet::COUNT]> {
    let bits = r.bits(1)? | r.maybe(|r| r.bits(Facet::COUNT as u32 - 1))?.unwrap_or(0) << 1;
    Some(std::array::from_fn(|facet| bits >> facet & 1 != 0))
}

/// A pose as it arrives.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PoseUpdate {
    Unchanged,
    Absolute(Pose),
    /// From the pose at the basis. Its fields are differences.
    Relative(Pose),
}

impl PoseUpdate {
    pub fn between(old: Pose, new: Pose) -> Self {
        Self::Relative(Pose {
            position: difference(new.position, old.position),
            yaw: new.yaw.wrapping_sub(old.yaw),
            discontinuities: new.discontinuities.wrapping_sub(old.discontinuities),
            life: new.life.wrapping_sub(old.life),
        })
    }

    pub fn apply(change: Pose, old: Pose) -> Pose {
        Pose {
            position: sum(old.position, change.position),
            yaw: old.yaw.wrapping_add(change.yaw),
            discontinuities: old.discontinuities.wrapping_add(change.discontinuities),
            life: old.life.wrapping_add(change.life),
        }
    }
}

/// What both sides must agree on to read a record.
pub(crate) struct Codec<'a> {
    pub rules: &'a Rules,
    pub rate: Rate,
    pub tick: u64,
}

impl Codec<'_> {
    /// Sized for a walk at 5 m/s.
    fn stride(&self, age: u16) -> Lattice {
        let steps = u32::from(age) * 5 * POSE_STEPS as u32 / self.rate.0;
        Lattice {
            steps: POSE_STEPS,
            order: (steps | 1).ilog2() + 1,
        }
    }

    pub fn write_pose(&self, update: PoseUpdate, age: u16, w: &mut Writer) {
        match update {
            PoseUpdate::Relative(change) => {
                w.flag(true);
                self.stride(age).write_steps(w, change.position);
                w.signed(change.yaw as i8, 1);
            }
            PoseUpdate::Unchanged => w.bits(0b00, 2),
            PoseUpdate::Absolute(pose) => {
                w.bits(0b10, 2);
                POSITION.write_steps(w, pose.position);
                w.bits(
                    u16::from_le_bytes([pose.yaw, pose.discontinuities]).into(),
                    16,
                );
                w.small(pose.life);
            }
        }
    }

    pub fn read_pose(&self, age: u16, r: &mut Reader<'_>) -> Option<PoseUpdate> {
        if r.flag()? {
            let (position, yaw) = (self.stride(age).read_steps(r)?, r.signed(1)? as u8);
            return Some(PoseUpdate::Relative(Pose {
                position,
                yaw,
                discontinuities: 0,
                life: 0,
            }));
        }
        let pose = r.maybe(|r| {
            let position = POSITION.read_steps(r)?;
            let [yaw, discontinuities] = (r.bits(16)? as u16).to_le_bytes();
            Some(Pose {
                position,
                yaw,
                discontinuities,
                life: r.small()?,
            })
        })?;
        Some(pose.map_or(PoseUpdate::Unchanged, PoseUpdate::Absolute))
    }

    pub fn read_identity(&self, slot: u16, r: &mut Reader<'_>) -> Option<Body> {
        let id = UnitId::new(slot, r.small::<u16>()?.checked_add(1)?);
        let unit_type = read_definition(r, self.rules)?;
        let body = Body::new(id, unit_type, Team(r.code(2)?.try_into().ok()?));
        (slot < u16::MAX).then_some(body)
    }

    /// One that no prediction reads is rounded up. For health, that keeps both life and the hit
    /// that ends it.
    fn write_resources(&self, unit: &Unit, shown: &Shown, w: &mut Writer) {
        let one = self.rate.per_second() as u64;
        for resource in &shown.resources {
            let exact = self.rules.disclosure.resource(*resource).predicted;
            let value = unit.pool(*resource).0 as u64;
            if exact && w.flag(!value.is_multiple_of(one)) {
                w.wide(value);
            } else {
                w.code(value.div_ceil(one), 8);
            }
        }
    }

    fn read_resources(&self, unit: &mut Unit, shown: &Shown, r: &mut Reader<'_>) -> Option<()> {
        for resource in &shown.resources {
            let exact = self.rules.disclosure.resource(*resource).predicted;
            let value = match exact && r.flag()? {
                true => r.wide()?,
                false => r.code(8)?.checked_mul(self.rate.per_second() as u64)?,
            };
            unit.pools[resource.index()].value = Quantity(value.try_into().ok()?);
        }
        Some(())
    }

    fn write_cast(&self, unit: &Unit, w: &mut Writer) {
        w.flag(unit.cast.is_some());
        if let Some(cast) = &unit.cast {
            let charging = if cast.channelling {
                Time::ZERO
            } else {
                cast.charge_up
            };
            write_definition(w, cast.ability);
            w.flag(cast.channelling);
            self.write_deadline(cast.started, w);
            let length = (cast.ends - cast.started).max(charging);
            if w.flag(cast.ends < Time::NEVER) {
                w.code(length.tick(), 3);
            }
        }
    }

    /// Enough for a cast bar.
    fn read_cast(&self, r: &mut Reader<'_>) -> Option<Cast> {
        let (ability, channelling) = (read_definition(r, self.rules)?, r.flag()?);
        let started = self.read_deadline(r)?.unwrap_or_default();
        let length = r.maybe(|r| r.code(3))?.map_or(Time::NEVER, Time::of_tick);
        Some(Cast {
            ability,
            path: Path::default(),
            target: None,
            target_life: 0,
            channelling,
            started,
            ends: started + length,
            lateness: Time::ZERO,
            charge_up: Time::ZERO,
            released: Time::NEVER,
            release_view: None,
            next_pulse: Time::NEVER,
            every: Time::NEVER,
            pulses: 0,
            charge: 0.0,
        })
    }

    fn write_deadline(&self, time: Time, w: &mut Writer) {
        let tick = time.tick();
        if w.flag(Time::ZERO < time && time < Time::NEVER) {
            match w.flag(tick.abs_diff(self.tick) < 1 << (NEAR_BITS - 2)) {
                true => w.bits(tick, NEAR_BITS),
                false => w.wide(tick),
            }
        }
    }

    /// The inner `None` is never, or the start of time: the caller knows which it can be.
    fn read_deadline(&self, r: &mut Reader<'_>) -> Option<Option<Time>> {
        r.maybe(|r| {
            Some(Time::of_tick(match r.flag()? {
                true => expand(r.bits(NEAR_BITS)?, NEAR_BITS, self.tick),
                false => r.wide().filter(|tick| *tick < 1 << 60)?,
            }))
        })
    }

    /// No effect names its applier, which may be hidden from some who read this.
    fn write_effects(&self, unit: &Unit, w: &mut Writer) {
        let mut next_serial = 0;
        for effect in &unit.effects {
            w.flag(true);
            let sharing = self.rules.disclosure.effect(effect.effect_type);
            let def = &self.rules.effects[effect.effect_type];
            w.code((effect.serial - next_serial).into(), 1);
            next_serial = effect.serial + 1;
            write_definition(w, effect.effect_type);
            w.small(effect.stacks - 1);
            self.write_deadline(effect.expires, w);
            if def.expire_one {
                w.wide(effect.span.0 as u64);
            }
            if def.absorb.is_some() {
                write_number(effect.absorb, w);
            }
            if sharing.judges_attacks {
                w.flag(effect.credit.source == unit.id);
                self.write_deadline(effect.proc_ready, w);
                self.write_deadline(effect.applied, w);
            }
            for place in places(sharing.public_captures) {
                write_number(effect.captures.values[place], w);
            }
        }
        w.flag(false);
    }

    fn read_effects(&self, unit: &mut Unit, r: &mut Reader<'_>) -> Option<()> {
        unit.effects.clear();
        unit.next_serial = 0;
        while r.flag()? {
            let serial = unit.next_serial.checked_add(r.code(1)?.try_into().ok()?)?;
            unit.next_serial = serial.checked_add(1)?;
            let credit = Credit::new(UnitId::UNKNOWN, unit.team);
            let mut effect = Effect::new(read_definition(r, self.rules)?, serial, credit);
            let def = &self.rules.effects[effect.effect_type];
            (effect.inert, effect.stacks) = (true, r.small::<u16>()?.checked_add(1)?);
            effect.expires = self.read_deadline(r)?.unwrap_or(Time::NEVER);
            if def.expire_one {
                effect.span = Time::bounded(r.wide()? as i64);
            }
            if def.absorb.is_some() {
                effect.absorb = read_number(r)?;
            }
            let sharing = self.rules.disclosure.effect(effect.effect_type);
            if sharing.judges_attacks {
                if r.flag()? {
                    effect.credit.source = unit.id;
                }
                effect.proc_ready = self.read_deadline(r)?.unwrap_or_default();
                effect.applied = self.read_deadline(r)?.unwrap_or_default();
            }
            effect.captures.unknown = !sharing.public_captures;
            for place in places(sharing.public_captures) {
                effect.captures.values[place] = read_number(r)?;
            }
            unit.effects.push(effect);
        }
        Some(())
    }
}

/// The places of the bits that are set.
fn places(mask: u8) -> impl Iterator<Item = usize> {
    let width = (u8::BITS - mask.leading_zeros()) as usize;
    (0..width).filter(move |place| mask >> place & 1 != 0)
}

fn write_stats(unit: &Unit, shown: &Shown, w: &mut Writer) {
    for stat in &shown.stats {
        write_number(unit.stat(*stat), w);
    }
}

fn read_stats(unit: &mut Unit, shown: &Shown, r: &mut Reader<'_>) -> Option<()> {
    for stat in &shown.stats {
        unit.stats[stat.index()] = read_number(r)?;
    }
    Some(())
}

/// Exact, and short for a whole number.
fn write_number(value: f64, w: &mut Writer) {
    if w.flag(f64::from(value as i32) == value) {
        w.signed(value as i32, 5);
    } else {
        w.bits(value.to_bits(), 64);
    }
}

fn read_number(r: &mut Reader<'_>) -> Option<f64> {
    match r.flag()? {
        true => r.signed(5).map(f64::from),
        false => r.bits(64).map(|bits| finite(f64::from_bits(bits))),
    }
}

//! State as a sequence of 64-bit words. Hashing, a player's owner state, a change of content and a
//! saved world all go through it, so each field is listed once.
//!
//! A saved world finds fields by the names listed here, and reads one that it lacks as zero words.
//! So after a release no field may be renamed, and zero must be right for a new one.

use super::captures::{Captures, Lives};
use super::cast::{Cast, Lane, Press};
use super::cooldown::AbilitySlot;
use super::credit::{Credit, EventCause, KillingBlow, ProcChain};
use super::delay::Delay;
use super::effect::{Effect, Lifetime};
use super::figure::{Character, Figure, Locomotion, Ride, Stance, Support, Taps};
use super::frame::{Aiming, Facts, Frame};
use super::history::Pose;
use super::ids::{Path, Team, UnitId, mix};
use super::input::{Held, Input, StampedInput};
use super::object::{HitRecord, Object, Trajectory};
use super::relation::Relation;
use super::rounding::Remainder;
use super::shape::{Catalogue, Shape, Word};
use super::shove::{Parabola, Shove};
use super::solid::{Leg, Solid};
use super::status::Status;
use super::time::{Quantity, Time};
use super::unit::{Body, Controller, Pool, Summoned, Unit};
use crate::rules::Rules;
use crate::rules::formula::{Fact, Type, finite};
use crate::rules::step::{DelayId, TagList};
use crate::rules::table::{
    AbilityId, DamageTypeId, Definition, EffectTypeId, GroupId, ObjectTypeId, StatId, UnitTypeId,
};
use crate::rules::table::{LaneId, LetId, ResourceId};
use crate::space::{Vec3, Volume};

pub(crate) trait StateWriter {
    fn word(&mut self, word: u64);

    fn unit(&mut self, id: UnitId) {
        self.word(id.to_bits().into());
    }

    /// Takes a whole value, which lets a writer make room for it at once.
    fn value<T: StateCodec>(&mut self, value: &T)
    where
        Self: Sized,
    {
        value.put(self);
    }

    fn definition<I: Definition>(&mut self, id: I) {
        self.word(id.index() as u64);
    }

    fn proc_chain(&mut self, proc_chain: ProcChain) {
        proc_chain.0.into_iter().for_each(|word| self.word(word));
    }
}

/// Why words do not hold a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StateError {
    Truncated,
    /// They name a definition that the rules lack, as after a reload that removed it.
    UnknownDefinition,
    InvalidValue,
}

pub(crate) type Taken<T> = Result<T, StateError>;

/// Reads words that may come from a peer. Whatever they hold, what is taken from them is safe to
/// step.
pub(crate) struct StateReader<'a> {
    pub words: &'a [u64],
    pub rules: &'a Rules,
}

impl StateReader<'_> {
    fn word(&mut self) -> Taken<u64> {
        self.words
            .split_off_first()
            .copied()
            .ok_or(StateError::Truncated)
    }

    pub fn take<T: StateCodec>(&mut self) -> Taken<T> {
        T::take(self)
    }

    /// Takes what [`put_list`] wrote. Items that name a missing definition are left out.
    pub fn take_list<T: StateCodec>(&mut self, list: &mut impl Extend<T>) -> Taken<()> {
        for _ in 0..self.word()? {
            list.extend(self.take_apart()?);
        }
        Ok(())
    }

    /// Moves past a value, and gives `None` if it is not valid.
    fn take_apart<T: StateCodec>(&mut self) -> Taken<Option<T>> {
        let words = self
            .words
            .split_off(..T::WORDS)
            .ok_or(StateError::Truncated)?;
        Ok(StateReader { words, ..*self }.take().ok())
    }
}

/// Every value of a type takes the same number of words, so that a field keeps its place from tick to tick.
pub(crate) trait StateCodec: Sized {
    const WORDS: usize;
    const SHAPE: Shape;

    fn put(&self, writer: &mut impl StateWriter);
    fn take(reader: &mut StateReader<'_>) -> Taken<Self>;
}

pub(crate) fn put_list<T: StateCodec>(list: &[T], writer: &mut impl StateWriter) {
    writer.word(list.len() as u64);
    list.iter().for_each(|item| writer.value(item));
}

const TYPES: [(Type, &str); 6] = [
    (Type::Number, "number"),
    (Type::Duration, "duration"),
    (Type::Condition, "condition"),
    (Type::Unit, "unit"),
    (Type::Place, "place"),
    (Type::Ability, "ability"),
];

const TYPE_NAMES: Catalogue = Catalogue {
    kind: "type",
    names: |_| TYPES.iter().map(|it| it.1.into()).collect(),
};

const DELAYS: Catalogue = Catalogue {
    kind: "delay",
    names: |rules| rules.delays.iter().map(|it| it.name.to_string()).collect(),
};

const TAG_LISTS: Catalogue = Catalogue {
    kind: "tags",
    names: |rules| {
        let lists = rules.tag_lists.iter();
        lists
            .map(|tags| Vec::from_iter(tags.iter().map(|tag| rules.name(*tag))).join(" "))
            .collect()
    },
};

const fn catalogue<I: Definition>(kind: &'static str) -> Catalogue {
    Catalogue {
        kind,
        names: |rules| rules.all::<I>().map(|id| rules.name(id).into()).collect(),
    }
}

pub(crate) const ABILITIES: Catalogue = catalogue::<AbilityId>("ability");
pub(crate) const UNIT_TYPES: Catalogue = catalogue::<UnitTypeId>("unit");
const EFFECTS: Catalogue = catalogue::<EffectTypeId>("effect");

macro_rules! scalars {
    ($($type:ty $([$catalogue:expr])?: |$value:ident| $put:expr, |$word:ident, $rules:pat_param| $take:expr;)*) => {$(
        impl StateCodec for $type {
            const WORDS: usize = 1;
            const SHAPE: Shape = Shape::Word([$(Word::Id($catalogue),)? Word::Number][0]);

            #[inline(always)]
            fn put(&self, writer: &mut impl StateWriter) {
                let $value = *self;
                writer.word($put);
            }

            #[inline]
            fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
                let ($word, $rules) = (reader.word()?, reader.rules);
                $take
            }
        }
    )*};
}

scalars! {
    bool: |it| it.into(), |word, _| Ok(word != 0);
    u8: |it| it.into(), |word, _| Ok(word as u8);
    u16: |it| it.into(), |word, _| Ok(word as u16);
    u32: |it| it.into(), |word, _| Ok(word as u32);
    i32: |it| i64::from(it) as u64, |word, _| Ok(word as i32);
    i8: |it| i64::from(it) as u64, |word, _| Ok(word as i8);
    Stance: |it| it as u64, |word, _| Stance::ALL.get(word as usize).copied().ok_or(StateError::InvalidValue);
    Lives: |it| u64::from_le_bytes(it.0), |word, _| Ok(Lives(word.to_le_bytes()));
    u64: |it| it, |word, _| Ok(word);
    f32: |it| it.to_bits().into(), |word, _| Some(f32::from_bits(word as u32)).filter(|it| it.is_finite()).ok_or(StateError::InvalidValue);
    f64: |it| it.to_bits(), |word, _| Ok(finite(f64::from_bits(word)));
    Time: |it| it.0 as u64, |word, _| Ok(Time::bounded(word as i64));
    Quantity: |it| it.0 as u64, |word, _| Ok(Quantity((word as i64).max(0)));
    Team: |it| it.0.into(), |word, _| Ok(Team(word as u32));
    TagList[TAG_LISTS]: |it| it.0.into(), |word, _| Ok(TagList(word as u32));
    Type[TYPE_NAMES]: |it| TYPES.iter().take_while(|other| other.0 != it).count() as u64, |word, _| TYPES.get(word as usize).map(|it| it.0).ok_or(StateError::InvalidValue);
    DelayId[DELAYS]: |it| it.0.into(), |word, rules| (word < rules.delays.len() as u64).then_some(DelayId(word as u32)).ok_or(StateError::UnknownDefinition);
    Relation: |it| it as u64, |word, _| Relation::ALL.get(word as usize).copied().ok_or(StateError::InvalidValue);
    Controller: |it| it as u64, |word, _| [Controller::Host, Controller::Player].get(word as usize).copied().ok_or(StateError::InvalidValue);
    Lifetime: |it| it as u64, |word, _| [Lifetime::Ordinary, Lifetime::Passive, Lifetime::InZone, Lifetime::Renewed, Lifetime::Spawned].get(word as usize).copied().ok_or(StateError::InvalidValue);
}

macro_rules! definitions {
    ($($type:ty: $catalogue:expr,)*) => {$(
        impl StateCodec for $type {
            const WORDS: usize = 1;
            const SHAPE: Shape = Shape::Word(Word::Id($catalogue));

            #[inline(always)]
            fn put(&self, writer: &mut impl StateWriter) {
                writer.definition(*self);
            }

            fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
                let word = reader.word()?;
                let exists = word < reader.rules.all::<Self>().len() as u64;
                exists.then(|| Self::from_index(word as u16)).ok_or(StateError::UnknownDefinition)
            }
        }
    )*};
}

definitions! {
    AbilityId: ABILITIES,
    DamageTypeId: catalogue::<Self>("damage"),
    EffectTypeId: EFFECTS,
    GroupId: catalogue::<Self>("group"),
    LaneId: catalogue::<Self>("lane"),
    LetId: catalogue::<Self>("let"),
    ObjectTypeId: catalogue::<Self>("object"),
    ResourceId: catalogue::<Self>("resource"),
    StatId: catalogue::<Self>("stat"),
    UnitTypeId: UNIT_TYPES,
}

impl StateCodec for UnitId {
    const SHAPE: Shape = Shape::NUMBER;
    const WORDS: usize = 1;

    #[inline(always)]
    fn put(&self, writer: &mut impl StateWriter) {
        writer.unit(*self);
    }

    fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
        Self::from_bits(reader.word()? as u32).ok_or(StateError::InvalidValue)
    }
}

impl StateCodec for ProcChain {
    const SHAPE: Shape = Shape::Array(&Shape::Word(Word::PackedIds(EFFECTS)), 2);
    const WORDS: usize = 2;

    #[inline(always)]
    fn put(&self, writer: &mut impl StateWriter) {
        writer.proc_chain(*self);
    }

    fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
        reader.take().map(Self)
    }
}

impl StateCodec for Vec3 {
    const SHAPE: Shape = Shape::Numbers(&["x", "y", "z"]);
    const WORDS: usize = 3;

    #[inline(always)]
    fn put(&self, writer: &mut impl StateWriter) {
        // Adding zero makes -0 and 0 the same word.
        <[f32; 3]>::from(*self).map(|axis| axis + 0.0).put(writer);
    }

    fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
        Ok(Self::from(reader.take::<[f32; 3]>()?).bounded())
    }
}

impl StateCodec for Facts {
    const WORDS: usize = Fact::COUNT;
    const SHAPE: Shape = Shape::Numbers(&Fact::NAMES);

    #[inline(always)]
    fn put(&self, writer: &mut impl StateWriter) {
        self.0.put(writer);
    }

    fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
        reader.take().map(Self)
    }
}

impl StateCodec for Volume {
    const SHAPE: Shape = Shape::Numbers(&["is_box", "x", "y", "z"]);
    const WORDS: usize = 4;

    #[inline(always)]
    fn put(&self, writer: &mut impl StateWriter) {
        match *self {
            Self::Sphere(radius) => (false, [radius, 0.0, 0.0]).put(writer),
            Self::Box(half) => (true, <[f32; 3]>::from(half)).put(writer),
        }
    }

    fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
        let (is_box, size): (bool, [f32; 3]) = reader.take()?;
        let size = size.map(|side| side.clamp(0.0, 1e6));
        Ok(if is_box {
            Self::Box(size.into())
        } else {
            Self::Sphere(size[0])
        })
    }
}

/// A value that is not valid, such as a definition that has gone, is taken as `None`.
impl<T: StateCodec> StateCodec for Option<T> {
    const WORDS: usize = 1 + T::WORDS;
    const SHAPE: Shape = Shape::Option(&T::SHAPE);

    #[inline(always)]
    fn put(&self, writer: &mut impl StateWriter) {
        self.is_some().put(writer);
        match self {
            Some(value) => value.put(writer),
            None => (0..T::WORDS).for_each(|_| writer.word(0)),
        }
    }

    fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
        let is_some: bool = reader.take()?;
        Ok(reader.take_apart()?.filter(|_| is_some))
    }
}

impl<T: StateCodec + Default + Copy, const N: usize> StateCodec for [T; N] {
    const WORDS: usize = N * T::WORDS;
    const SHAPE: Shape = Shape::Array(&T::SHAPE, N);

    #[inline(always)]
    fn put(&self, writer: &mut impl StateWriter) {
        self.iter().for_each(|item| item.put(writer));
    }

    fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = reader.take()?;
        }
        Ok(items)
    }
}

impl<A: StateCodec, B: StateCodec> StateCodec for (A, B) {
    const WORDS: usize = A::WORDS + B::WORDS;
    const SHAPE: Shape = Shape::Record(&[("0", A::SHAPE), ("1", B::SHAPE)]);

    #[inline(always)]
    fn put(&self, writer: &mut impl StateWriter) {
        self.0.put(writer);
        self.1.put(writer);
    }

    fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
        Ok((reader.take()?, reader.take()?))
    }
}

const fn words_of<S, T: StateCodec>(_: fn(&S) -> &T) -> usize {
    T::WORDS
}

const fn shape_of<S, T: StateCodec>(_: fn(&S) -> &T) -> Shape {
    T::SHAPE
}

/// Lists a struct's fields. Those after `;` are not state between ticks, and come back as given.
macro_rules! records {
    ($($type:ident { $($field:tt),* $(; $($rest:ident: $value:expr),*)? })*) => {$(
        impl StateCodec for $type {
            const WORDS: usize = 0 $(+ words_of(|it: &$type| &it.$field))*;
            const SHAPE: Shape =
                Shape::Record(&[$((stringify!($field), shape_of(|it: &$type| &it.$field))),*]);

            #[inline(always)]
            fn put(&self, writer: &mut impl StateWriter) {
                $(self.$field.put(writer);)*
            }

            fn take(reader: &mut StateReader<'_>) -> Taken<Self> {
                Ok(Self { $($field: reader.take()?,)* $($($rest: $value,)*)? })
            }
        }
    )*};
}

records! {
    Path { id, key }
    Credit { source, team, ability, proc_chain }
    Captures { values, lives, source_life; unknown: 0 }
    Pose { position, yaw, discontinuities, life, figure }
    Solid { id, serial, source, heading, volume, trajectory }
    Leg { serial, solid, first_tick, end_tick }
    EventCause { damage_type, ability, effect, object, tags, through_effect }
    KillingBlow { source, proc_chain, path, cause }
    Aiming { point, direction }
    Frame {
        credit, path, time, effect, object_type, target, recipient, bearer, applier, point, aiming,
        facts, cause, restoring, server_time, power;
        object: None, struck: None, overkill: false, pending: None, viewpoint: None, foreign: false, source_outlived: false,
        applier_outlived: false, pulse: None, impact: None
    }
    Delay { body, frame, captures, object, made, lives }
    Summoned { owner, root_owner, at, credits_owner }
    Remainder { key, value, expires }
    Held { 0 }
    Input { movement, aim, target, held, host, crouch; press: None, jump: false }
    StampedInput { stamp, lag, input }
    Parabola { since, start, ground, height }
    Shove { velocity, until, arc, through }
    Lane { cast, free_at }
    Figure { stance, pitch, centimetres, public, clip, clip_started }
    Character { momentum, touch, edge_grace, jump_grace }
    Support { solid, centre }
    Ride { carrier, seat }
    Locomotion { character, teleported, support, lag, ride }
    Pool { value, regen_from }
    AbilitySlot { ability, learnt, casts, charges, spent, refill_at, period }
    Press { ability, stamp, shot, waiting, since, released, target, target_life; view: None }
    Cast {
        ability, path, target, target_life, channelling, started, ends, lateness, charge_up, released,
        next_pulse, every, pulses, charge;
        release_view: None
    }
    Body {
        position, facing, last_input_tick, control, free_at, last_cast, shove, id, unit_type, team, own_team, discontinuities, life,
        controller, posed, has_moved, key, mover_state, next_serial, home, respawn_at, fell_at, fell_unblocked, summoned, leaves_at;
        status: Status::default(), killing_blow: None, as_of: 0, lead: Vec3::ZERO, figure: Figure::default(),
        locomotion: Locomotion::default(), taps: Taps::default(), velocity: Vec3::ZERO
    }
    Effect {
        effect_type, stacks, serial, next_pulse, expires, every, pulses, lifetime, inert, credit,
        path, applied, span, absorb, proc_ready, captures, zone;
        suppressed: false
    }
    Trajectory { since, from, velocity, gravity }
    HitRecord { with, times, again_at }
    Object {
        object_type, serial, credit, path, trajectory, turned, heading, speed, volume, homing, homing_target,
        attached, discontinuities, life, born, swept, expires, range, travelled, next_pulse, every, pulses, hits,
        max_hits, rehit, health, power, captures;
        ended: false, inert: false
    }
}

impl Unit {
    /// All but its effects, and what is derived.
    pub fn put(&self, writer: &mut impl StateWriter) {
        self.put_with(&self.body, &self.pools, writer);
    }

    /// As [`put`](Self::put), with these in place of its own body and resources.
    pub fn put_with(&self, body: &Body, pools: &[Pool], writer: &mut impl StateWriter) {
        writer.value(body);
        put_list(&self.lanes, writer);
        put_list(pools, writer);
        // Most games use none of this, so it is a list of one or none.
        let motion = ((self.figure, self.lead), self.locomotion);
        put_list(
            (motion != Default::default()).then_some(motion).as_slice(),
            writer,
        );
        put_list(&self.bases, writer);
        put_list(&self.groups, writer);
        put_list(&self.slots, writer);
        put_list(&self.remainders, writer);
        put_list(&self.pairs, writer);
        put_list(&self.presses, writer);
    }

    /// Reads the lists that follow the body into a unit that has just been reset.
    pub fn take_lists(&mut self, reader: &mut StateReader<'_>) -> Taken<()> {
        for index in 0..reader.take::<u64>()? {
            let Lane { cast, free_at } = reader.take()?;
            if let Some(lane) = self.lanes.get_mut(index as usize) {
                lane.free_at = free_at;
            }
            // New content may have moved the ability to another lane.
            if let Some(cast) = cast {
                self.lane_mut(reader.rules.abilities[cast.ability].lane)
                    .cast = Some(cast);
            }
        }
        self.pools.clear();
        let pools = reader.take_list(&mut self.pools);
        self.pools
            .resize(reader.rules.resources.len(), Pool::default());
        pools?;
        for _ in 0..reader.word()?.min(1) {
            ((self.body.figure, self.body.lead), self.body.locomotion) = reader.take()?;
        }
        reader.take_list::<(StatId, f64)>(&mut self.bases)?;
        reader.take_list::<(GroupId, Time)>(&mut self.groups)?;
        reader.take_list::<AbilitySlot>(&mut self.slots)?;
        reader.take_list::<Remainder>(&mut self.remainders)?;
        reader.take_list::<(UnitId, Relation)>(&mut self.pairs)?;
        reader.take_list::<Press>(&mut self.presses)
    }
}

pub(crate) struct Hash(pub u64);

impl StateWriter for Hash {
    fn word(&mut self, word: u64) {
        self.0 = mix(self.0, word);
    }
}

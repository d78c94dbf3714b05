//! State as a sequence of 64-bit words. Hashing, a player's own snapshot and a change of content
//! all go through it, so each field is listed once.

use super::cast::Cast;
use super::cooldown::Slot;
use super::delay::Delay;
use super::effect::{Effect, Tenure};
use super::frame::{Aiming, Captures, Credit, Facts, Frame, Lineage, Lives, Marks};
use super::ids::{Path, Team, UnitId};
use super::input::{Held, Input, Stamped};
use super::movement::Shove;
use super::object::{Course, Object, Touch};
use super::press::Press;
use super::rounding::Remainder;
use super::stats::Status;
use super::time::{Quantity, Time};
use super::unit::{Body, Driver, Pool, Summoned, Unit};
use crate::rules::Rules;
use crate::rules::formula::finite;
use crate::rules::step::{DelayId, TagList};
use crate::rules::table::{
    AbilityId, DamageTypeId, Definition, EffectTypeId, GroupId, ObjectTypeId, StatId, UnitTypeId,
};
use crate::space::{Vec3, Volume};

pub(crate) trait Sink {
    fn word(&mut self, word: u64);

    fn unit(&mut self, id: UnitId) {
        self.word(id.to_bits().into());
    }

    /// Takes a whole value, which lets a sink make room for it at once.
    fn value<T: Words>(&mut self, value: &T)
    where
        Self: Sized,
    {
        value.put(self);
    }

    fn definition<I: Definition>(&mut self, id: I) {
        self.word(id.index() as u64);
    }

    fn lineage(&mut self, lineage: Lineage) {
        lineage.0.into_iter().for_each(|word| self.word(word));
    }
}

/// Words that may come from a peer. Whatever they hold, what is taken from them is safe to step.
pub(crate) struct Source<'a> {
    pub words: &'a [u64],
    pub rules: &'a Rules,
}

impl Source<'_> {
    fn word(&mut self) -> Option<u64> {
        self.words.split_off_first().copied()
    }

    pub fn take<T: Words>(&mut self) -> Option<T> {
        T::take(self)
    }

    /// Takes what [`put_list`] wrote. Items that name a missing definition are left out.
    pub fn take_list<T: Words>(&mut self, list: &mut impl Extend<T>) -> Option<()> {
        for _ in 0..self.word()? {
            list.extend(self.take_apart()?);
        }
        Some(())
    }

    /// Moves past a value even if it is not valid.
    fn take_apart<T: Words>(&mut self) -> Option<Option<T>> {
        let words = self.words.split_off(..T::WORDS)?;
        Some(Source { words, ..*self }.take())
    }
}

/// Every value of a type takes as many words, so that a field keeps its place from tick to tick.
pub(crate) trait Words: Sized {
    const WORDS: usize;

    fn put(&self, sink: &mut impl Sink);
    fn take(source: &mut Source<'_>) -> Option<Self>;
}

pub(crate) fn put_list<T: Words>(list: &[T], sink: &mut impl Sink) {
    sink.word(list.len() as u64);
    list.iter().for_each(|item| sink.value(item));
}

macro_rules! scalars {
    ($($type:ty: |$value:ident| $put:expr, |$word:ident, $rules:pat_param| $take:expr;)*) => {$(
        impl Words for $type {
            const WORDS: usize = 1;

            #[inline(always)]
            fn put(&self, sink: &mut impl Sink) {
                let $value = *self;
                sink.word($put);
            }

            #[inline]
            fn take(source: &mut Source<'_>) -> Option<Self> {
                let ($word, $rules) = (source.word()?, source.rules);
                $take
            }
        }
    )*};
}

scalars! {
    bool: |it| it.into(), |word, _| Some(word != 0);
    u8: |it| it.into(), |word, _| Some(word as u8);
    u16: |it| it.into(), |word, _| Some(word as u16);
    u32: |it| it.into(), |word, _| Some(word as u32);
    i32: |it| i64::from(it) as u64, |word, _| Some(word as i32);
    Lives: |it| u64::from_le_bytes(it.0), |word, _| Some(Lives(word.to_le_bytes()));
    u64: |it| it, |word, _| Some(word);
    f32: |it| it.to_bits().into(), |word, _| Some(f32::from_bits(word as u32)).filter(|it| it.is_finite());
    f64: |it| it.to_bits(), |word, _| Some(finite(f64::from_bits(word)));
    Time: |it| it.0 as u64, |word, _| Some(Time::bounded(word as i64));
    Quantity: |it| it.0 as u64, |word, _| Some(Quantity((word as i64).max(0)));
    Team: |it| it.0.into(), |word, _| Some(Team(word as u32));
    TagList: |it| it.0.into(), |word, _| Some(TagList(word as u32));
    DelayId: |it| it.0.into(), |word, rules| (word < rules.delays.len() as u64).then_some(DelayId(word as u32));
    Driver: |it| it as u64, |word, _| [Driver::Host, Driver::Player].get(word as usize).copied();
    Tenure: |it| it as u64, |word, _| [Tenure::Ordinary, Tenure::Passive, Tenure::Held, Tenure::Renewed, Tenure::Spawned].get(word as usize).copied();
}

macro_rules! definitions {
    ($($type:ty),*) => {$(
        impl Words for $type {
            const WORDS: usize = 1;

            #[inline(always)]
            fn put(&self, sink: &mut impl Sink) {
                sink.definition(*self);
            }

            fn take(source: &mut Source<'_>) -> Option<Self> {
                let word = source.word()?;
                let exists = word < source.rules.all::<Self>().len() as u64;
                exists.then(|| Self::from_index(word as u16))
            }
        }
    )*};
}

definitions!(
    AbilityId,
    DamageTypeId,
    EffectTypeId,
    GroupId,
    ObjectTypeId,
    StatId,
    UnitTypeId
);

impl Words for UnitId {
    const WORDS: usize = 1;

    #[inline(always)]
    fn put(&self, sink: &mut impl Sink) {
        sink.unit(*self);
    }

    fn take(source: &mut Source<'_>) -> Option<Self> {
        Self::from_bits(source.word()? as u32)
    }
}

impl Words for Lineage {
    const WORDS: usize = 2;

    #[inline(always)]
    fn put(&self, sink: &mut impl Sink) {
        sink.lineage(*self);
    }

    fn take(source: &mut Source<'_>) -> Option<Self> {
        source.take().map(Self)
    }
}

impl Words for Vec3 {
    const WORDS: usize = 3;

    #[inline(always)]
    fn put(&self, sink: &mut impl Sink) {
        // Adding zero makes -0 and 0 the same word.
        <[f32; 3]>::from(*self).map(|axis| axis + 0.0).put(sink);
    }

    fn take(source: &mut Source<'_>) -> Option<Self> {
        Some(Self::from(source.take::<[f32; 3]>()?).bounded())
    }
}

impl Words for Volume {
    const WORDS: usize = 4;

    #[inline(always)]
    fn put(&self, sink: &mut impl Sink) {
        match *self {
            Self::Sphere(radius) => (false, [radius, 0.0, 0.0]).put(sink),
            Self::Box(half) => (true, <[f32; 3]>::from(half)).put(sink),
        }
    }

    fn take(source: &mut Source<'_>) -> Option<Self> {
        let (is_box, size): (bool, [f32; 3]) = source.take()?;
        let size = size.map(|side| side.clamp(0.0, 1e6));
        Some(if is_box {
            Self::Box(size.into())
        } else {
            Self::Sphere(size[0])
        })
    }
}

/// A value that is not valid, such as a definition that has gone, is taken as `None`.
impl<T: Words> Words for Option<T> {
    const WORDS: usize = 1 + T::WORDS;

    #[inline(always)]
    fn put(&self, sink: &mut impl Sink) {
        self.is_some().put(sink);
        match self {
            Some(value) => value.put(sink),
            None => (0..T::WORDS).for_each(|_| sink.word(0)),
        }
    }

    fn take(source: &mut Source<'_>) -> Option<Self> {
        let is_some: bool = source.take()?;
        Some(source.take_apart()?.filter(|_| is_some))
    }
}

impl<T: Words + Default + Copy, const N: usize> Words for [T; N] {
    const WORDS: usize = N * T::WORDS;

    #[inline(always)]
    fn put(&self, sink: &mut impl Sink) {
        self.iter().for_each(|item| item.put(sink));
    }

    fn take(source: &mut Source<'_>) -> Option<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = source.take()?;
        }
        Some(items)
    }
}

impl<A: Words, B: Words> Words for (A, B) {
    const WORDS: usize = A::WORDS + B::WORDS;

    #[inline(always)]
    fn put(&self, sink: &mut impl Sink) {
        self.0.put(sink);
        self.1.put(sink);
    }

    fn take(source: &mut Source<'_>) -> Option<Self> {
        Some((source.take()?, source.take()?))
    }
}

const fn words_of<S, T: Words>(_: fn(&S) -> &T) -> usize {
    T::WORDS
}

/// Lists a struct's fields. Those after `;` are not state between ticks, and come back as given.
macro_rules! records {
    ($($type:ident { $($field:tt),* $(; $($rest:ident: $value:expr),*)? })*) => {$(
        impl Words for $type {
            const WORDS: usize = 0 $(+ words_of(|it: &$type| &it.$field))*;

            #[inline(always)]
            fn put(&self, sink: &mut impl Sink) {
                $(self.$field.put(sink);)*
            }

            fn take(source: &mut Source<'_>) -> Option<Self> {
                Some(Self { $($field: source.take()?,)* $($($rest: $value,)*)? })
            }
        }
    )*};
}

records! {
    Path { id, key }
    Credit { source, team, ability, lineage }
    Captures { values, lives, source_life; unknown: 0 }
    Facts { 0 }
    Marks { damage_type, ability, effect, object, tags, through_effect }
    Aiming { point, direction }
    Frame {
        credit, path, time, effect, object_type, target, recipient, bearer, applier, point, aiming,
        facts, cause, restoring;
        object: None, pending: None, viewpoint: None, foreign: false, source_outlived: false,
        applier_outlived: false, pulse: None
    }
    Delay { body, frame, captures, object, made, lives }
    Summoned { owner, root_owner, at }
    Remainder { key, value, expires }
    Held { 0 }
    Input { movement, aim, target, held, host; press: None }
    Stamped { stamp, lag, input }
    Shove { velocity, until }
    Pool { value, regen_from }
    Slot { ability, learnt, casts, charges, spent, refill_at, period }
    Press { ability, stamp, shot, waiting, since, released, target, target_life; sight: None }
    Cast {
        ability, path, target, target_life, channelling, started, ends, lateness, charge_up, released,
        next_pulse, every, pulses, charge;
        release_sight: None
    }
    Body {
        position, facing, heard, control, free_at, cast, shove, id, unit_type, team, leap, life,
        driver, posed, stirred, key, mover_state, next_serial, home, respawn_at, summoned, leaves_at;
        status: Status::default(), blow: None, as_of: 0
    }
    Effect {
        effect_type, stacks, serial, next_pulse, expires, every, pulses, tenure, inert, credit,
        path, applied, span, absorb, proc_ready, captures, zone
    }
    Course { since, from, velocity, gravity }
    Touch { with, times, again_at }
    Object {
        object_type, serial, credit, path, course, turned, heading, speed, volume, homing, quarry,
        attached, leap, life, born, swept, expires, range, travelled, next_pulse, every, pulses, hits,
        max_hits, rehit, captures;
        ended: false, inert: false
    }
}

impl Unit {
    /// All but its effects, and what is derived.
    pub fn put(&self, sink: &mut impl Sink) {
        sink.value(&self.body);
        put_list(&self.pools, sink);
        put_list(&self.bases, sink);
        put_list(&self.groups, sink);
        put_list(&self.slots, sink);
        put_list(&self.remainders, sink);
        put_list(&self.presses, sink);
    }

    /// Reads the lists that follow the body into a unit that has just been reset.
    pub fn take_lists(&mut self, source: &mut Source<'_>) -> Option<()> {
        self.pools.clear();
        let pools = source.take_list(&mut self.pools);
        self.pools
            .resize(source.rules.resources.len(), Pool::default());
        pools?;
        source.take_list::<(StatId, f64)>(&mut self.bases)?;
        source.take_list::<(GroupId, Time)>(&mut self.groups)?;
        source.take_list::<Slot>(&mut self.slots)?;
        source.take_list::<Remainder>(&mut self.remainders)?;
        source.take_list::<Press>(&mut self.presses)
    }
}

//! Ids that client and server each work out for themselves, and that come out the same.

use std::num::NonZeroU32;

use crate::ledger::HitId;
use crate::rng::DeterministicRng;

/// A unit. The id carries a generation, so it never reaches the next occupant of its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(NonZeroU32);

impl UnitId {
    /// An id that no unit has. It stands in for one that is gone, or that a client may not know of.
    pub(crate) const UNKNOWN: Self = Self(NonZeroU32::MAX);

    /// Stands in for the unit of a peer that only watches. No unit has generation 0.
    pub(crate) const OBSERVER: Self = Self(NonZeroU32::new(0xffff_0000).unwrap());

    /// Generations start at 1.
    pub(crate) fn new(slot: u16, generation: u16) -> Self {
        let bits = u32::from(slot) << 16 | u32::from(generation);
        Self::from_bits(bits).unwrap_or(Self::UNKNOWN)
    }

    /// The id as a number that is never 0.
    pub const fn to_bits(self) -> u32 {
        self.0.get()
    }

    /// The reverse of [`to_bits`](Self::to_bits); `None` for 0.
    pub fn from_bits(bits: u32) -> Option<Self> {
        NonZeroU32::new(bits).map(Self)
    }

    pub(crate) fn slot(self) -> usize {
        (self.to_bits() >> 16) as usize
    }

    pub(crate) fn generation(self) -> u16 {
        self.to_bits() as u16
    }
}

/// A side. Units of different teams are enemies, unless a [`Relation`](crate::Relation) is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Team(pub u32);

/// One object, under a name that survives replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u64);

/// One effect on one unit, under a name that survives replay and refreshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(pub u64);

/// One playing of a cue, under a name that survives replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CueId(pub u64);

/// Bits in the id of a hit or cue. Among 4,096 pending at once, two collide once in 30 million.
pub(crate) const REPORT_ID_BITS: u32 = 48;

/// The route from a press or event to one of its consequences: step, target, ray, spawn, pulse.
///
/// The route is hashed twice: once for the consequence's id, and once to seed its rolls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Path {
    /// Starts from the press, so it is the same even if the cast runs late or rolls differently.
    pub id: u64,
    /// Starts from the count of casts, so a player cannot pick a roll by waiting or pressing more.
    pub key: u64,
}

/// The ways in which a path branches. The same number under two kinds gives two paths.
#[derive(Clone, Copy)]
pub(crate) enum Branch {
    Step,
    Nested,
    Target,
    Ray,
    Spawn,
    Pulse,
    Rehit,
    Hook,
    Proc,
    Take,
}

impl Path {
    pub fn branch(self, kind: Branch, number: impl Into<u64>) -> Self {
        let word = number.into() ^ (kind as u64) << 56;
        Self {
            id: mix(self.id, word),
            key: mix(self.key, word),
        }
    }

    /// The branch for one target.
    pub fn to(self, unit: UnitId) -> Self {
        self.branch(Branch::Target, unit.to_bits())
    }

    /// The path for steps that act for another unit, whose player may be told its key. The hash
    /// can be inverted, so half of the key is dropped to keep the first unit's key secret.
    pub fn for_other_unit(self) -> Self {
        Self {
            key: self.key >> 32,
            ..self
        }
    }

    pub fn rng(self) -> DeterministicRng {
        DeterministicRng::from_key(self.key)
    }

    /// The id includes the source, because one path can end in a hit by either of two units, as
    /// when a shared effect is refreshed. A client that guessed wrong must not claim the report.
    pub fn hit_id(self, source: UnitId) -> HitId {
        HitId(self.to(source).id >> (64 - REPORT_ID_BITS))
    }

    pub fn cue_id(self) -> CueId {
        CueId(self.id >> (64 - REPORT_ID_BITS))
    }
}

/// Mixes `word` into `hash`. The result is the same on every platform.
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let mut x = hash.rotate_left(23) ^ word.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    x = (x ^ x >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    x ^ x >> 29
}

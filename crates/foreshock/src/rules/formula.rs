//! Formulas after type checking.
//!
//! Every value is an `f64`: a duration is seconds, a condition 0 or 1, and a unit the bits of its
//! id, with 0 for none.

use std::sync::Arc;

use super::data::Curve;
use super::table::{
    AbilityId, DamageTypeId, EffectTypeId, HostId, LetId, ResourceId, StatId, TagId,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Const(f64),
    Fact(Fact),
    Let(LetId),
    Unit(Role),
    Stat(Role, StatId),
    Resource(Role, ResourceId),
    Unary(Unary, Box<Formula>),
    Binary(Binary, Box<[Formula; 2]>),
    /// Condition, then, else. Only one branch is evaluated, so `and` and `or` compile to this too.
    If(Box<[Formula; 3]>),
    /// The index, then at least one choice. Only the chosen one is evaluated.
    Select(Box<[Formula]>),
    /// A table's column at a key.
    Lookup(Arc<Curve>, Box<Formula>),
    /// An argument of a named formula, then the body that reads it as this `let`. The argument is
    /// evaluated once, so its dice are rolled once.
    Bind(LetId, Box<[Formula; 2]>),
    Roll(Dice, Box<[Formula; 2]>),
    Chance(Dice, Box<Formula>),
    HasEffect(Role, EffectTypeId),
    HasTag(Role, TagId),
    Stacks(Role, EffectTypeId),
    Shield(Role),
    Alive(Role),
    Enemy(Role),
    Ready(Role, AbilityId),
    Distance(Place, Place),
    OffFacing(Role, Place),
    /// `x`, `y` or `z` of a unit's feet, as axis 0, 1 or 2.
    Coordinate(Role, u8),
    Is(Mark),
    /// A host's condition with its arguments, which are named by the host's `with` list.
    Host(HostId, Box<[Formula]>),
}

impl Default for Formula {
    fn default() -> Self {
        Self::Const(0.0)
    }
}

/// What a formula's `f64` stands for. Types are checked at load, and do not exist at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Duration,
    Condition,
    Unit,
}

/// A unit that a formula or step names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Also `self`, in a stat, resource or modifier.
    Source,
    Target,
    Bearer,
    Applier,
    /// A unit that a `let` holds.
    Let(LetId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Unit(Role),
    Point,
    Aim,
}

/// A value that a hook provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    Amount,
    Crit,
    Dealt,
    Duration,
    Stacks,
    Charge,
    Age,
    Travelled,
    Hits,
    Index,
    HitHeight,
}

impl Fact {
    pub const COUNT: usize = Self::HitHeight as usize + 1;
}

/// What `is(name)` asks of a cause. A name that means several things compiles to an `or`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    DamageType(DamageTypeId),
    Ability(AbilityId),
    Effect(EffectTypeId),
    Tag(TagId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dice {
    /// From the roll key, which the owner's client knows.
    Open,
    /// From the stream that never leaves the server.
    Secret,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
}

/// `clamp`, and `min` or `max` of more than two, compile to nested pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Mod,
    Pow,
    Min,
    Max,
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

impl Unary {
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Negate => 0.0 - x,
            Self::Not => f64::from(x == 0.0),
            Self::Abs => x.abs(),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Round => x.round(),
            Self::Sqrt => finite(x.sqrt()),
        }
    }
}

impl Binary {
    pub fn apply(self, a: f64, b: f64) -> f64 {
        finite(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Mod => a - b * (a / b).floor(),
            Self::Pow => libm::pow(a, b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Less => f64::from(a < b),
            Self::LessOrEqual => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
            Self::NotEqual => f64::from(a != b),
            Self::GreaterOrEqual => f64::from(a >= b),
            Self::Greater => f64::from(a > b),
        })
    }
}

/// Turns infinities and NaN into 0. It also turns -0 into 0, because platforms disagree on that
/// sign after `min`.
pub(crate) fn finite(x: f64) -> f64 {
    if x.is_finite() { x + 0.0 } else { 0.0 }
}

//! Formulas after type checking.
//!
//! Every value is an `f64`: a duration is seconds, a condition 0 or 1, a unit the bits of its id, an
//! ability its id plus one, and a place as [`pack`](super::place::pack) makes it. For the last
//! three, 0 is none.

use std::sync::Arc;

use super::Rules;
use super::data::Curve;
use super::place::Place;
use super::table::{
    AbilityId, DamageTypeId, EffectTypeId, HostId, LetId, PartId, ResourceId, StatId, TagId,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Const(f64),
    Fact(Fact),
    /// A `let` of any type but a unit, which is a [`Role`].
    Let(LetId, Type),
    Unit(Role),
    Place(Place),
    Ability(AbilityId),
    /// `ability`: the one behind the hook's cause.
    CauseAbility,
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
    Lerp(Box<[Formula; 3]>),
    Roll(Dice, Box<[Formula; 2]>),
    Chance(Dice, Box<Formula>),
    HasEffect(Role, EffectTypeId),
    HasTag(Role, TagId),
    Stacks(Instances),
    Remaining(Instances),
    Shield(Role),
    Alive(Role),
    Enemy(Role),
    Ready(Role, Box<Formula>),
    LastCast(Role),
    /// The ability at an index in the list of the unit's type.
    AbilityOf(Role, Box<Formula>),
    /// Whether an ability has a tag.
    Tagged(Box<Formula>, TagId),
    Distance(Box<[Formula; 2]>),
    Sees(Box<[Formula; 2]>),
    OffFacing(Role, Box<Formula>),
    /// `x`, `y` or `z` of a place, as axis 0, 1 or 2. For a unit it is that of its feet.
    Coordinate(Box<Formula>, u8),
    /// Where a unit is now, as a place that does not follow it.
    At(Role),
    /// From, toward, metres.
    Offset(Box<[Formula; 3]>),
    /// So many metres along a unit's facing.
    Ahead(Role, Box<Formula>),
    /// `place(x, y, z)`.
    Coordinates(Box<[Formula; 3]>),
    Is(Mark),
    /// Whether [`Fact::Part`] is this one.
    Part(PartId),
    /// A host's condition with its arguments, which are named by the host's `with` list.
    Host(HostId, Box<[Formula]>),
}

impl Formula {
    /// What reads a `let` of this type.
    pub fn of_let(name: LetId, value_type: Type) -> Self {
        match value_type {
            Type::Unit => Self::Unit(Role::Let(name)),
            _ => Self::Let(name, value_type),
        }
    }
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
    Place,
    Ability,
}

impl AbilityId {
    /// An ability as a formula's value.
    pub(crate) fn to_value(id: Option<Self>) -> f64 {
        id.map_or(0.0, |id| f64::from(id.0) + 1.0)
    }

    /// The ability that a formula's value stands for. The value may come from a peer.
    pub(crate) fn from_value(value: f64, rules: &Rules) -> Option<Self> {
        let id = Self((value as u16).checked_sub(1)?);
        rules.abilities.get(id).map(|_| id)
    }
}

/// A unit's instances of one effect: all of them, or those of one applier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Instances {
    pub bearer: Role,
    pub effect: EffectTypeId,
    pub applier: Option<Role>,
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
    /// The unit that summoned the one in a role, or else that unit itself.
    Owner(PlainRole),
}

/// A [`Role`] other than `Owner`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlainRole {
    Source,
    Target,
    Bearer,
    Applier,
    Let(LetId),
}

impl Role {
    /// The role of this one's owner, unless it is an owner itself.
    pub fn owner(self) -> Option<Self> {
        Some(Self::Owner(match self {
            Self::Source => PlainRole::Source,
            Self::Target => PlainRole::Target,
            Self::Bearer => PlainRole::Bearer,
            Self::Applier => PlainRole::Applier,
            Self::Let(name) => PlainRole::Let(name),
            Self::Owner(_) => return None,
        }))
    }
}

impl From<PlainRole> for Role {
    fn from(role: PlainRole) -> Self {
        match role {
            PlainRole::Source => Self::Source,
            PlainRole::Target => Self::Target,
            PlainRole::Bearer => Self::Bearer,
            PlainRole::Applier => Self::Applier,
            PlainRole::Let(name) => Self::Let(name),
        }
    }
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
    /// The index of the part that was hit, plus 1, or 0 for none.
    Part,
    HitHeight,
    Found,
    /// The metres of a push, in `before_pushed`.
    Distance,
    Landed,
    /// `crit` after a `damage` step. A frame keeps it in the place of `Landed`.
    LandedCrit,
}

impl Fact {
    /// How many a frame stores.
    pub const COUNT: usize = Self::Landed as usize + 1;

    /// What a saved world calls each of those.
    pub const NAMES: [&str; Self::COUNT] = [
        "amount",
        "crit",
        "dealt",
        "duration",
        "stacks",
        "charge",
        "age",
        "travelled",
        "hits",
        "index",
        "part",
        "hit_height",
        "found",
        "distance",
        "landed",
    ];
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
    Sin,
    Cos,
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
            Self::Sin => sine(x),
            Self::Cos => sine(90.0 - x),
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

pub(crate) fn lerp(a: f64, b: f64, share: f64) -> f64 {
    finite(a + (b - a) * share)
}

/// The sine of an angle in degrees, which is exact at every right angle.
fn sine(degrees: f64) -> f64 {
    let turned = degrees - 360.0 * (degrees / 360.0).round();
    let acute = turned.abs().min(180.0 - turned.abs());
    finite(libm::sin(acute.copysign(turned).to_radians()))
}

/// Turns infinities and NaN into 0. It also turns -0 into 0, because platforms disagree on that
/// sign after `min`.
pub(crate) fn finite(x: f64) -> f64 {
    if x.is_finite() { x + 0.0 } else { 0.0 }
}

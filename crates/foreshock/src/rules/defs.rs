//! The definitions in a pack, with `extends` resolved and every default filled in.

use super::Rules;
use super::body::{BodyDef, ObjectPath};
use super::formula::{Formula, Role, Type};
use super::step::{SignalHooks, Site, Steps, Verb, Who};
use super::table::{
    AbilityId, BotId, DamageTypeId, EffectTypeId, GroupId, HostId, LaneId, LetId, ResourceId,
    StatId, TagId,
};
use crate::space::{Vec3, Volume};

/// Which clients are told of one of a unit's values, from the fewest to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visible {
    /// Only the unit's own player.
    #[default]
    Owner,
    /// Its allies too.
    Allies,
    /// Everyone who sees the unit.
    All,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StatDef {
    pub default: Formula,
    pub bonus: Option<Formula>,
    pub min: Option<Formula>,
    pub max: Option<Formula>,
    /// The resource whose maximum this is.
    pub caps: Option<ResourceId>,
    /// As written. [`Disclosure`](super::disclosure::Disclosure) adds what prediction needs.
    pub visible: Visible,
}

#[derive(Clone, Debug)]
pub(crate) struct ResourceDef {
    /// The stat `max_NAME`, whose default is the resource's `max`.
    pub max: StatId,
    /// `None` starts full.
    pub start: Option<Formula>,
    pub regen: Option<Formula>,
    pub regen_delay: Option<Formula>,
    /// Whether a stat or modifier formula reads it, so that a change recomputes stats.
    pub feeds_stats: bool,
    /// As written, like [`StatDef::visible`].
    pub visible: Visible,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TagDef {
    /// Whatever has this tag has its parent too. The loader adds it to every list of tags.
    pub parent: Option<TagId>,
    pub blocks_move: bool,
    pub blocks_cast: bool,
    /// Abilities with any of these tags cannot be cast.
    pub blocks_tags: Box<[TagId]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DamageDef {
    pub crit: Option<Formula>,
    pub formula: Option<Formula>,
    pub site: Site,
}

/// A unit type. Its sizes are constants, because a client needs them before it knows anything else
/// of a unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct UnitDef {
    /// Base values, which replace a stat's default.
    pub stats: Box<[(StatId, Formula)]>,
    pub abilities: Box<[AbilityId]>,
    pub effects: Box<[EffectTypeId]>,
    pub tags: Box<[TagId]>,
    pub radius: f32,
    pub height: f32,
    pub muzzle: f32,
    pub body: BodyDef,
    pub respawn: Option<Formula>,
    pub bot: Option<BotId>,
}

/// How an ability is aimed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// Along the line from the muzzle through the aimed point.
    #[default]
    Direction,
    /// At the input's target, which is locked when the cast starts.
    Unit,
    /// At the aimed point.
    Point,
    /// At the caster: `aim = "self"`.
    Caster,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Moving {
    #[default]
    Free,
    Stop,
    Cancel,
}

/// An ability. The formulas outside its hooks see `source` and, if its aim gives one, `target`.
#[derive(Clone, Debug, Default)]
pub(crate) struct AbilityDef {
    pub aim: Aim,
    pub range: Option<Formula>,
    /// Whether a point beyond `range` is moved to its edge, and not refused.
    pub clamps_range: bool,
    /// Whether the aimed unit or point must be in line of sight.
    pub sight: bool,
    pub who: Who,
    pub lane: LaneId,
    /// The tags that do not block it.
    pub despite: Box<[TagId]>,
    pub cast_time: Formula,
    pub cooldown: Formula,
    pub charges: Formula,
    /// The group, and this ability's `group_cooldown`.
    pub group: Option<(GroupId, Formula)>,
    pub cost: Box<[(ResourceId, Formula)]>,
    pub requires: Option<Formula>,
    pub tags: Box<[TagId]>,
    pub repeat: bool,
    pub channel: Option<Channel>,
    pub charge_up: Option<Formula>,
    pub moving: Moving,
    pub on_start: Steps,
    pub on_cast: Steps,
    pub on_pulse: Steps,
    pub on_interrupt: Steps,
    pub on_end: Steps,
    /// The longest shape or flight that it aims at enemies, of those given as plain numbers.
    pub reach: Option<f32>,
    /// Whether it can be aimed at the dead: it revives, or leaves the question to its `requires`.
    pub takes_the_dead: bool,
}

impl AbilityDef {
    /// Whether this movement input breaks it, if it takes any time.
    pub fn is_cancelled_by(&self, movement: [f32; 2]) -> bool {
        self.moving == Moving::Cancel && movement != [0.0; 2]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Channel {
    /// `None` lasts for as long as it is held.
    pub duration: Option<Formula>,
    pub every: Option<Formula>,
    /// Whether releasing the button ends it.
    pub hold: bool,
}

/// A unit casts one thing at a time in each lane.
#[derive(Clone, Debug, Default)]
pub(crate) struct LaneDef {
    /// The stat that stands in for both `cast_speed` and `cooldown_speed`.
    pub rate: Option<StatId>,
}

impl LaneDef {
    pub fn cast_speed(&self) -> StatId {
        self.rate.unwrap_or(StatId::CAST_SPEED)
    }

    pub fn cooldown_speed(&self) -> StatId {
        self.rate.unwrap_or(StatId::COOLDOWN_SPEED)
    }
}

/// The abilities that one name means: the one that is so called, and those with that tag.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AbilityFilter {
    pub id: Option<AbilityId>,
    pub tag: Option<TagId>,
}

impl AbilityFilter {
    pub fn matches(self, rules: &Rules, ability: AbilityId) -> bool {
        let has_tag = |tag| rules.abilities[ability].tags.contains(&tag);
        self.id == Some(ability) || self.tag.is_some_and(has_tag)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OnScenery {
    #[default]
    Destroy,
    Bounce,
    Stop,
    Ignore,
}

#[derive(Clone, Debug)]
pub(crate) enum Extent {
    Radius(Formula),
    /// Across the heading, up, and along it.
    Box([Formula; 3]),
}

impl Extent {
    /// The object's shape, with each length worked out by `size`.
    pub fn volume<'a, E>(
        &'a self,
        size: impl Fn(&'a Formula) -> Result<f32, E>,
    ) -> Result<Volume, E> {
        Ok(match self {
            Self::Radius(radius) => Volume::Sphere(size(radius)?),
            Self::Box([x, y, z]) => Volume::Box(Vec3::new(size(x)?, size(y)?, size(z)?) * 0.5),
        })
    }
}

impl Default for Extent {
    fn default() -> Self {
        Self::Radius(Formula::Const(0.1))
    }
}

/// An object type. The formulas outside its hooks are evaluated once, with the roles of the step
/// that spawns it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ObjectDef {
    pub speed: Formula,
    /// Metres a second squared, downwards.
    pub gravity: Formula,
    pub homing: Formula,
    pub attach: Option<Role>,
    pub extent: Extent,
    pub range: Option<Formula>,
    pub lifetime: Option<Formula>,
    pub every: Option<Formula>,
    pub tags: Box<[TagId]>,
    pub who: Who,
    /// `None` is unlimited.
    pub max_hits: Option<Formula>,
    pub rehit: Option<Formula>,
    pub while_inside: Option<EffectTypeId>,
    pub scenery: OnScenery,
    pub is_solid: bool,
    pub path: Option<ObjectPath>,
    pub intercepts: Option<TagId>,
    pub intercepts_from: Who,
    /// `who = "target"`: it touches only the unit that it was sent at.
    pub only_target: bool,
    /// `where`: it touches only the units for which this holds.
    pub filter: Option<Formula>,
    /// Only an object that has this can be hurt.
    pub health: Option<Formula>,
    pub hurt_by: Who,
    pub on_signal: SignalHooks,
    pub rewind: bool,
    /// The `let` names that its hooks, and what they create, read from the step that spawned it.
    pub captures: Box<[LetId]>,
    /// The type of each of `captures`.
    pub capture_types: Box<[Type]>,
    pub on_spawn: Steps,
    pub on_pulse: Steps,
    pub on_hit: Steps,
    /// `target` is the source of the object met.
    pub on_intercept: Steps,
    pub on_destroy: Steps,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Refresh {
    #[default]
    Duration,
    Restart,
    Extend,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Add,
    Increase,
    Multiply,
    Set,
}

/// One change to a stat. Its formula sees `self`, `stacks` and the effect's captures, and rolls no
/// dice.
#[derive(Clone, Debug)]
pub(crate) struct Modifier {
    pub stat: StatId,
    pub operation: Operation,
    pub value: Formula,
}

/// One change to a key of some abilities. Its formula is as a [`Modifier`]'s.
#[derive(Clone, Debug)]
pub(crate) struct AbilityModifier {
    pub abilities: AbilityFilter,
    pub key: AbilityKey,
    pub operation: Operation,
    pub value: Formula,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AbilityKey {
    Cooldown,
    CastTime,
    Range,
    Charges,
    /// In a modifier, `None` stands for every resource.
    Cost(Option<ResourceId>),
}

/// Which applications of an effect share an instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Per {
    #[default]
    Source,
    Target,
    Application,
}

/// What an effect makes its bearer do, in place of its input.
#[derive(Clone, Debug)]
pub(crate) struct Compel {
    pub walk: Option<Walk>,
    pub cast: Option<AbilityFilter>,
    /// The stored place that stands in for the applier.
    pub place: Option<LetId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walk {
    Toward,
    Away,
}

/// The value of one of an effect's keys, which each instance keeps among its captures. Its name
/// is one that no `let` can have.
#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub name: LetId,
    pub value: Formula,
    pub value_type: Type,
}

/// What an effect can react to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Proc {
    BeforeDealt,
    BeforeTaken,
    BeforeHealed,
    BeforeEffect,
    BeforeTargeted,
    BeforePushed,
    Dealt,
    Taken,
    Healed,
    Kill,
    Death,
    Ability,
    /// `on_event.NAME`, for an event that the host fires. Its values are bound as `let` names.
    Host(HostId),
}

/// An effect type. `duration`, `every`, `max_stacks`, `absorb` and `stored` are evaluated when it is
/// applied or refreshed, with the applier as `source` and the bearer as `target`.
#[derive(Clone, Debug, Default)]
pub(crate) struct EffectDef {
    pub duration: Option<Formula>,
    pub every: Option<Formula>,
    pub per: Per,
    /// Of one group on one bearer, only the strongest acts.
    pub group: Option<GroupId>,
    /// The stored `strength`.
    pub strength: Option<LetId>,
    pub max_stacks: Formula,
    pub expire_one: bool,
    pub refresh: Refresh,
    pub tags: Box<[TagId]>,
    pub immune_to_types: Box<[DamageTypeId]>,
    pub immune_to_tags: Box<[TagId]>,
    pub grants: Box<[AbilityId]>,
    /// The stored abilities that it grants too.
    pub stored_grants: Box<[LetId]>,
    pub modifiers: Box<[Modifier]>,
    pub ability_modifiers: Box<[AbilityModifier]>,
    pub compel: Option<Compel>,
    /// Whether it puts its bearer on its applier's team.
    pub charms: bool,
    pub stored: Box<[Stored]>,
    pub absorb: Option<Formula>,
    /// The `let` names that its hooks, modifiers and `proc_cooldown`, and what they create, read
    /// from the step that applied it, and the names of `stored`.
    pub captures: Box<[LetId]>,
    /// The type of each of `captures`.
    pub capture_types: Box<[Type]>,
    /// Whether its hooks find units where their player saw them.
    pub rewind: bool,
    pub on_apply: Steps,
    pub on_pulse: Steps,
    pub on_expire: Steps,
    pub on_remove: Steps,
    pub on_signal: SignalHooks,
    /// Only the hooks that have steps.
    pub procs: Box<[(Proc, Steps)]>,
    pub proc_cooldown: Option<Formula>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CueDef {
    /// Every name in the `with` of any step that plays it, sorted.
    pub keys: Box<[Box<str>]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostKind {
    Action,
    Condition,
    Selector,
    Event,
}

/// One entry of `[host]`. The four kinds share one set of names.
#[derive(Clone, Debug)]
pub(crate) struct HostDef {
    pub kind: HostKind,
    pub predictable: bool,
    /// The names of its values: its declared `with` list or, for an action or selector without
    /// one, every key that any step passes, sorted. A key that a step leaves out is 0.
    pub keys: Box<[LetId]>,
}

impl Proc {
    pub fn number(self) -> u16 {
        match self {
            Self::BeforeDealt => 0,
            Self::BeforeTaken => 1,
            Self::BeforeHealed => 2,
            Self::BeforeEffect => 3,
            Self::Dealt => 4,
            Self::Taken => 5,
            Self::Healed => 6,
            Self::Kill => 7,
            Self::Death => 8,
            Self::Ability => 9,
            Self::Host(_) => 10,
            Self::BeforeTargeted => 11,
            Self::BeforePushed => 12,
        }
    }

    pub fn bit(self) -> u16 {
        1 << self.number()
    }
}

impl ObjectDef {
    /// Whether another unit's shots can run into it, so that their clients must know of it.
    pub fn is_obstacle(&self) -> bool {
        self.intercepts.is_some() || self.health.is_some()
    }

    /// Whether its `on_intercept` only sets the power, from nothing that the object keeps. Any client
    /// can then run it.
    pub fn only_amplifies(&self) -> bool {
        let mut verbs = self.on_intercept.iter().flat_map(|step| step.verbs());
        self.captures.is_empty() && verbs.all(|verb| matches!(verb, Verb::Amplify(_)))
    }
}

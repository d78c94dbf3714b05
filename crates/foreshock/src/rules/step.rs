//! Steps: one verb each, compiled to a [`Trigger`].

use super::formula::{Formula, Role};
use super::table::{
    CueTypeId, DamageTypeId, EffectTypeId, HostId, LetId, ObjectTypeId, OutcomeId, ResourceId,
    StatId, TagId, UnitTypeId,
};
use crate::trigger::Trigger;

pub(crate) type Steps = Box<[Step]>;

/// `to` as a table is the trigger's selector, `if` its condition, the verb its met action and
/// `else` its not-met action.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub trigger: Trigger<Selection, Formula, Instruction>,
    pub site: Site,
}

/// A verb, and the role that its step sends it to with `to`. A step's `else` is a `do` with no role.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Instruction {
    pub verb: Verb,
    pub to: Option<Role>,
}

impl Instruction {
    pub fn new(verb: Verb, to: Option<Role>) -> Self {
        Self { verb, to }
    }
}

/// Where something was written: an index into [`Rules::files`](super::Rules::files), and a line
/// from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Site {
    pub file: u16,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verb {
    Damage(Strike),
    Heal(Strike),
    Apply {
        effect: EffectTypeId,
        stacks: Formula,
        duration: Option<Formula>,
    },
    Remove {
        effect: EffectTypeId,
        stacks: Option<Formula>,
        /// Whether it takes only from the source's own instances.
        mine: bool,
    },
    Dispel {
        tag: TagId,
        count: Option<Formula>,
    },
    Gain {
        resource: ResourceId,
        amount: Formula,
    },
    Spend {
        resource: ResourceId,
        amount: Formula,
        /// The step's `else`, which also runs when the amount cannot be paid.
        otherwise: Steps,
    },
    Spawn {
        object: ObjectTypeId,
        at: Formula,
        toward: Option<Formula>,
        fan: Fan,
    },
    Redirect {
        toward: Option<Formula>,
        yaw: Formula,
        scatter: Formula,
        take: bool,
    },
    Destroy,
    /// `set = "power"`: multiplies what the object or ray that a barrier has met will deal.
    Amplify(Formula),
    Signal(Box<str>),
    Summon(Summon),
    Dismiss,
    Push {
        travel: Travel,
        /// The place that it moves away from or, with `toward`, heads for.
        place: Formula,
        toward: bool,
    },
    Dash {
        travel: Travel,
        /// `None` follows the movement input.
        toward: Option<Formula>,
    },
    Teleport(Formula),
    Interrupt,
    Revive(Formula),
    Cast {
        ability: Formula,
        /// `Some` with `pay`: the step's `else`, which also runs when the cast is refused.
        refused: Option<Steps>,
    },
    ReduceCooldown {
        ability: Formula,
        by: Option<Formula>,
    },
    Cue {
        cue: CueTypeId,
        /// Each with its place in [`CueDef::keys`](super::defs::CueDef::keys).
        with: Box<[(u8, Formula)]>,
    },
    Let(LetId, Formula),
    /// Sets whichever of `amount`, `duration` and `distance` the before-hook has.
    Set(Formula),
    /// With the name that the number's outcome gets, if any.
    Cancel(Option<OutcomeId>),
    /// `do` without `after`, and the body of every `else`.
    Do(Steps),
    Delay {
        after: Formula,
        body: DelayId,
    },
    /// The arguments follow [`HostDef::keys`](super::defs::HostDef::keys).
    Call(HostId, Box<[Formula]>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Summon {
    pub unit: UnitTypeId,
    pub at: Formula,
    pub lifetime: Option<Formula>,
    /// Base values, worked out by the step.
    pub stats: Box<[(StatId, Formula)]>,
    /// Whether it starts as a copy of the source.
    pub copy: bool,
    pub credits_owner: bool,
}

/// The keys that `push` and `dash` share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Travel {
    pub metres: Formula,
    pub over: Formula,
    pub height: Formula,
    pub through: bool,
}

/// An index into [`Rules::delays`](super::Rules::delays).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DelayId(pub u32);

/// The body of a `do` with `after`. Bodies are kept in a table, so that a waiting delay holds only
/// an index.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DelayDef {
    /// Its definition and its place among that one's delays, as in `ability.meteor 1/2`. A saved
    /// world finds it by this.
    pub name: Box<str>,
    pub steps: Steps,
    /// The `let` names that the steps, and what they create, read from outside.
    pub captures: Box<[LetId]>,
    pub capture_types: Box<[super::formula::Type]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Strike {
    pub amount: Formula,
    pub damage_type: Option<DamageTypeId>,
    pub tags: TagList,
}

/// An index into [`Rules::tag_lists`](super::Rules::tag_lists); 0 is the empty list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TagList(pub u32);

/// `count`, `spread` and `scatter`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fan {
    pub count: Formula,
    pub spread: Formula,
    pub scatter: Formula,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Selection {
    pub shape: Shape,
    pub who: Who,
    pub filter: Option<Formula>,
    /// `None` is no limit; the loader gives a ray its default of 1.
    pub max: Option<Formula>,
    pub pick: Pick,
    pub sight: bool,
    /// Whether it finds units where its player saw them.
    pub rewind: bool,
    /// With the shape's default filled in. A chain ignores it.
    pub from: Formula,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Area {
        radius: Formula,
    },
    Cone {
        degrees: Formula,
        range: Formula,
    },
    Ray {
        length: Formula,
        width: Formula,
        fan: Fan,
        cue: Option<CueTypeId>,
        /// Barriers that intercept one of these meet it.
        tags: Box<[TagId]>,
    },
    Chain {
        targets: Formula,
        range: Formula,
    },
    /// `{ host = NAME, with = {..} }`. The arguments follow the host's `with` list.
    Host(HostId, Box<[Formula]>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Who {
    #[default]
    Enemies,
    Allies,
    All,
    None,
}

/// The `on_signal.NAME` hooks of an object or effect.
pub(crate) type SignalHooks = Box<[(Box<str>, Steps)]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Pick {
    #[default]
    Nearest,
    Furthest,
    Random,
    Lowest(Formula),
}

impl Step {
    /// The step's own verb.
    pub fn verb(&self) -> Option<&Verb> {
        self.trigger.met().first().map(|node| &node.action.verb)
    }

    /// Whether it deals damage to its target, by its own verb or in a `do`.
    pub fn damages_target(&self) -> bool {
        let is_direct = |step: &&Step| {
            step.trigger.selector().is_none()
                && step.recipient().is_none_or(|it| it == Role::Target)
        };
        match self.verb() {
            Some(Verb::Damage(_)) => true,
            Some(Verb::Do(steps)) => steps.iter().filter(is_direct).any(Self::damages_target),
            _ => false,
        }
    }

    /// The role in its `to`.
    pub fn recipient(&self) -> Option<Role> {
        self.trigger.met().first()?.action.to
    }

    /// Its own verb, and then the `do` that holds its `else`.
    pub fn verbs(&self) -> impl Iterator<Item = &Verb> {
        let nodes = self.trigger.met().iter().chain(self.trigger.not_met());
        nodes.map(|node| &node.action.verb)
    }
}

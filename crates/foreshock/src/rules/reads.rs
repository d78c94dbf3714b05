//! What compiled formulas and steps read and create, for the analyses that run once at load.
//!
//! Every match and pattern here is exhaustive, so that a new verb, function or key cannot be left
//! out of those analyses by accident.

use super::defs::{AbilityDef, Channel, EffectDef, Extent, ObjectDef, Proc};
use super::formula::{Formula, Place, Role};
use super::step::{Fan, Pick, Selection, Shape, Step, Steps, Verb};
use super::table::{LetId, ResourceId, StatId};
use crate::trigger::ConditionNode;

/// One value that a formula or step depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Read {
    Stat(Role, StatId),
    Resource(Role, ResourceId),
    Let(LetId),
}

type Visit<'a> = &'a mut dyn FnMut(Read);

impl Role {
    fn reads(self, visit: Visit<'_>) {
        if let Self::Let(name) = self {
            visit(Read::Let(name));
        }
    }
}

impl Place {
    fn reads(self, visit: Visit<'_>) {
        if let Self::Unit(role) = self {
            role.reads(visit);
        }
    }
}

fn all_read<'a>(formulas: impl IntoIterator<Item = &'a Formula>, visit: Visit<'_>) {
    formulas.into_iter().for_each(|it| it.reads(visit));
}

impl Formula {
    /// Visits all that any branch reads.
    pub fn reads(&self, visit: Visit<'_>) {
        match self {
            Self::Const(_) | Self::Fact(_) | Self::Is(_) => {}
            Self::Let(name) => visit(Read::Let(*name)),
            Self::Stat(role, stat) => {
                role.reads(visit);
                visit(Read::Stat(*role, *stat));
            }
            Self::Resource(role, resource) => {
                role.reads(visit);
                visit(Read::Resource(*role, *resource));
            }
            Self::Unit(role)
            | Self::HasEffect(role, _)
            | Self::HasTag(role, _)
            | Self::Stacks(role, _)
            | Self::Shield(role)
            | Self::Alive(role)
            | Self::Enemy(role)
            | Self::Ready(role, _)
            | Self::Coordinate(role, _) => role.reads(visit),
            Self::Distance(from, to) => {
                from.reads(visit);
                to.reads(visit);
            }
            Self::OffFacing(role, place) => {
                role.reads(visit);
                place.reads(visit);
            }
            Self::Unary(_, operand) | Self::Chance(_, operand) => operand.reads(visit),
            Self::Binary(_, operands) | Self::Roll(_, operands) => all_read(&**operands, visit),
            Self::Lookup(_, key) => key.reads(visit),
            Self::Bind(_, operands) => all_read(&**operands, visit),
            Self::If(operands) => all_read(&**operands, visit),
            Self::Select(operands) | Self::Host(_, operands) => all_read(operands, visit),
        }
    }
}

impl Fan {
    fn formulas(&self) -> [&Formula; 3] {
        let Self {
            count,
            spread,
            scatter,
        } = self;
        [count, spread, scatter]
    }
}

impl Selection {
    fn reads(&self, visit: Visit<'_>) {
        let Self {
            shape,
            filter,
            max,
            pick,
            from,
            who: _,
            sight: _,
            rewind: _,
        } = self;
        match shape {
            Shape::Area { radius } => radius.reads(visit),
            Shape::Cone { degrees, range } => all_read([degrees, range], visit),
            Shape::Ray {
                length,
                width,
                fan,
                cue: _,
            } => all_read([length, width].into_iter().chain(fan.formulas()), visit),
            Shape::Chain { targets, range } => all_read([targets, range], visit),
            Shape::Host(_, with) => all_read(with, visit),
        }
        match pick {
            Pick::Lowest(key) => key.reads(visit),
            Pick::Nearest | Pick::Furthest | Pick::Random => {}
        }
        all_read(filter.iter().chain(max), visit);
        from.reads(visit);
    }
}

impl Verb {
    /// Visits what the verb's own keys read, and nothing of the steps inside it.
    pub fn reads(&self, visit: Visit<'_>) {
        match self {
            Self::Damage(strike) | Self::Heal(strike) => strike.amount.reads(visit),
            Self::Apply {
                effect: _,
                stacks,
                duration,
            } => all_read(duration.iter().chain([stacks]), visit),
            Self::Remove { stacks: value, .. }
            | Self::Dispel { count: value, .. }
            | Self::ReduceCooldown { by: value, .. } => all_read(value, visit),
            Self::Gain { amount: value, .. }
            | Self::Spend { amount: value, .. }
            | Self::Delay { after: value, .. }
            | Self::Revive(value)
            | Self::Let(_, value)
            | Self::Set(value) => value.reads(visit),
            Self::Spawn {
                object: _,
                at,
                toward,
                fan,
            } => {
                toward.iter().chain([at]).for_each(|it| it.reads(visit));
                all_read(fan.formulas(), visit);
            }
            Self::Redirect {
                toward,
                yaw,
                scatter,
                take: _,
            } => {
                toward.iter().for_each(|it| it.reads(visit));
                all_read([yaw, scatter], visit);
            }
            Self::Summon {
                unit: _,
                at,
                lifetime,
            } => {
                at.reads(visit);
                all_read(lifetime, visit);
            }
            Self::Push { metres, from, over } => {
                from.reads(visit);
                all_read([metres, over], visit);
            }
            Self::Dash {
                metres,
                toward,
                over,
            } => {
                toward.iter().for_each(|it| it.reads(visit));
                all_read([metres, over], visit);
            }
            Self::Teleport(place) => place.reads(visit),
            Self::Cue { cue: _, with } => all_read(with.iter().map(|it| &it.1), visit),
            Self::Call(_, with) => all_read(with, visit),
            Self::Destroy | Self::Interrupt | Self::Cast(_) | Self::Cancel | Self::Do(_) => {}
        }
    }
}

impl Step {
    /// Visits what its `to` and its `if` read.
    pub fn guard_reads(&self, visit: Visit<'_>) {
        self.recipient().iter().for_each(|it| it.reads(visit));
        self.trigger.selector().inspect(|it| it.reads(visit));
        for node in self.trigger.conditions() {
            // The loader folds `and`, `or` and `not` into the formula, and makes no other node.
            debug_assert!(matches!(node, ConditionNode::Is(_)));
            if let ConditionNode::Is(condition) = node {
                condition.reads(visit);
            }
        }
    }
}

/// The formulas of a definition that lie outside its hooks.
pub(crate) type Keys<'a> = Vec<&'a Formula>;

impl AbilityDef {
    pub fn keys_and_hooks(&self) -> (Keys<'_>, [&Steps; 5]) {
        let Self {
            range,
            cast_time,
            cooldown,
            charges,
            group,
            cost,
            requires,
            channel,
            charge_up,
            on_start,
            on_cast,
            on_pulse,
            on_interrupt,
            on_end,
            reach: _,
            takes_the_dead: _,
            aim: _,
            who: _,
            tags: _,
            repeat: _,
            moving: _,
        } = self;
        let mut keys = vec![cast_time, cooldown, charges];
        keys.extend([range, requires, charge_up].into_iter().flatten());
        keys.extend(group.iter().map(|it| &it.1));
        keys.extend(cost.iter().map(|it| &it.1));
        if let Some(Channel { duration, every }) = channel {
            keys.extend(duration.iter().chain(every));
        }
        (keys, [on_start, on_cast, on_pulse, on_interrupt, on_end])
    }
}

impl ObjectDef {
    /// Each hook comes with whether its source's client runs it.
    pub fn keys_and_hooks(&self) -> (Keys<'_>, [(&Steps, bool); 5]) {
        let Self {
            speed,
            gravity,
            homing,
            extent,
            range,
            lifetime,
            every,
            max_hits,
            rehit,
            rewind,
            on_spawn,
            on_pulse,
            on_hit,
            on_intercept,
            on_destroy,
            attach: _,
            tags: _,
            who: _,
            while_inside: _,
            scenery: _,
            intercepts: _,
            captures: _,
        } = self;
        let mut keys = vec![speed, gravity, homing];
        keys.extend(
            [range, lifetime, every, max_hits, rehit]
                .into_iter()
                .flatten(),
        );
        match extent {
            Extent::Radius(radius) => keys.push(radius),
            Extent::Box(sides) => keys.extend(sides),
        }
        let hooks = [
            (on_spawn, true),
            (on_pulse, true),
            (on_hit, *rewind),
            (on_intercept, false),
            (on_destroy, true),
        ];
        (keys, hooks)
    }
}

impl EffectDef {
    /// The keys and hooks that act for the applier. Modifiers and procs act for the bearer.
    pub fn keys_and_hooks(&self) -> (Keys<'_>, [&Steps; 4]) {
        let Self {
            duration,
            every,
            max_stacks,
            absorb,
            on_apply,
            on_pulse,
            on_expire,
            on_remove,
            modifiers: _,
            procs: _,
            proc_cooldown: _,
            per_target: _,
            expire_one: _,
            refresh: _,
            tags: _,
            immune_to_types: _,
            immune_to_tags: _,
            grants: _,
            captures: _,
            unit_captures: _,
            rewind: _,
        } = self;
        let mut keys = vec![max_stacks];
        keys.extend([duration, every, absorb].into_iter().flatten());
        (keys, [on_apply, on_pulse, on_expire, on_remove])
    }
}

/// Whose client runs a list of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Predictor {
    /// That of the unit that the steps act for.
    Source,
    /// That of the unit that hits, heals or affects the bearer, for `set` and `cancel` alone.
    Attacker,
    Nobody,
}

impl Proc {
    /// Leaves aside a unit that hits itself, whose client has no other unit to read.
    pub fn predictor(self) -> Predictor {
        match self {
            Self::BeforeDealt | Self::Dealt | Self::Ability => Predictor::Source,
            Self::BeforeTaken | Self::BeforeHealed | Self::BeforeEffect => Predictor::Attacker,
            Self::Taken | Self::Healed | Self::Kill | Self::Death | Self::Host(_) => {
                Predictor::Nobody
            }
        }
    }
}

//! What compiled formulas and steps read and create, for the analyses that run once at load.
//!
//! Every match and pattern here is exhaustive, so that a new verb, function or key cannot be left
//! out of those analyses by accident.

use super::defs::{AbilityDef, Channel, EffectDef, Extent, ObjectDef, Proc};
use super::formula::{Formula, Instances, Role};
use super::place::Place;
use super::step::{Fan, Pick, Selection, Shape, Step, Steps, Summon, Travel, Verb};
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
        match self {
            Self::Let(name) => visit(Read::Let(name)),
            Self::Owner(of) => Self::from(of).reads(visit),
            Self::Source | Self::Target | Self::Bearer | Self::Applier => {}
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
            Self::Const(_)
            | Self::Fact(_)
            | Self::Is(_)
            | Self::Part(_)
            | Self::Ability(_)
            | Self::CauseAbility
            | Self::Place(Place::Point | Place::Aim | Place::Fixed(_)) => {}
            Self::Let(name, _) => visit(Read::Let(*name)),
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
            | Self::Place(Place::Unit(role))
            | Self::Shield(role)
            | Self::Alive(role)
            | Self::Enemy(role)
            | Self::LastCast(role)
            | Self::At(role) => role.reads(visit),
            Self::Stacks(instances) | Self::Remaining(instances) => {
                let Instances {
                    bearer,
                    applier,
                    effect: _,
                } = instances;
                applier
                    .iter()
                    .chain([bearer])
                    .for_each(|it| it.reads(visit));
            }
            Self::Ready(role, operand)
            | Self::AbilityOf(role, operand)
            | Self::OffFacing(role, operand)
            | Self::Ahead(role, operand) => {
                role.reads(visit);
                operand.reads(visit);
            }
            Self::Unary(_, operand)
            | Self::Lookup(_, operand)
            | Self::Chance(_, operand)
            | Self::Tagged(operand, _)
            | Self::Coordinate(operand, _) => operand.reads(visit),
            Self::Binary(_, operands)
            | Self::Bind(_, operands)
            | Self::Roll(_, operands)
            | Self::Distance(operands)
            | Self::Sees(operands) => all_read(&**operands, visit),
            Self::If(operands)
            | Self::Lerp(operands)
            | Self::Offset(operands)
            | Self::Coordinates(operands) => all_read(&**operands, visit),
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
                tags: _,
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

impl Travel {
    fn formulas(&self) -> [&Formula; 3] {
        let Self {
            metres,
            over,
            height,
            through: _,
        } = self;
        [metres, over, height]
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
            Self::Remove { stacks: value, .. } | Self::Dispel { count: value, .. } => {
                all_read(value, visit)
            }
            Self::ReduceCooldown { ability, by } => all_read(by.iter().chain([ability]), visit),
            Self::Gain { amount: value, .. }
            | Self::Spend { amount: value, .. }
            | Self::Delay { after: value, .. }
            | Self::Cast { ability: value, .. }
            | Self::Teleport(value)
            | Self::Revive(value)
            | Self::Amplify(value)
            | Self::Let(_, value)
            | Self::Set(value) => value.reads(visit),
            Self::Spawn {
                object: _,
                at,
                toward,
                fan,
            } => {
                all_read(toward.iter().chain([at]), visit);
                all_read(fan.formulas(), visit);
            }
            Self::Redirect {
                toward,
                yaw,
                scatter,
                take: _,
            } => all_read(toward.iter().chain([yaw, scatter]), visit),
            Self::Summon(Summon {
                at,
                lifetime,
                stats,
                unit: _,
                copy: _,
                credits_owner: _,
            }) => {
                all_read(lifetime.iter().chain([at]), visit);
                all_read(stats.iter().map(|it| &it.1), visit);
            }
            Self::Push {
                travel,
                place,
                toward: _,
            } => all_read(travel.formulas().into_iter().chain([place]), visit),
            Self::Dash { travel, toward } => {
                all_read(toward.iter().chain(travel.formulas()), visit)
            }
            Self::Cue { cue: _, with } => all_read(with.iter().map(|it| &it.1), visit),
            Self::Call(_, with) => all_read(with, visit),
            Self::Signal(_)
            | Self::Destroy
            | Self::Interrupt
            | Self::Dismiss
            | Self::Cancel(_)
            | Self::Do(_) => {}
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
            clamps_range: _,
            sight: _,
            lane: _,
            despite: _,
            who: _,
            tags: _,
            repeat: _,
            moving: _,
        } = self;
        let mut keys = vec![cast_time, cooldown, charges];
        keys.extend([range, requires, charge_up].into_iter().flatten());
        keys.extend(group.iter().map(|it| &it.1));
        keys.extend(cost.iter().map(|it| &it.1));
        if let Some(Channel {
            duration,
            every,
            hold: _,
        }) = channel
        {
            keys.extend(duration.iter().chain(every));
        }
        (keys, [on_start, on_cast, on_pulse, on_interrupt, on_end])
    }
}

impl ObjectDef {
    /// Each hook comes with whether its source's client runs it.
    pub fn keys_and_hooks(&self) -> (Keys<'_>, Vec<(&Steps, bool)>) {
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
            is_solid: _,
            path: _,
            intercepts: _,
            intercepts_from,
            only_target: _,
            filter,
            health,
            hurt_by: _,
            on_signal,
            captures: _,
            capture_types: _,
        } = self;
        let mut keys = vec![speed, gravity, homing];
        keys.extend(
            [range, lifetime, every, max_hits, rehit, filter, health]
                .into_iter()
                .flatten(),
        );
        match extent {
            Extent::Radius(radius) => keys.push(radius),
            Extent::Box(sides) => keys.extend(sides),
        }
        let mut hooks = vec![
            (on_spawn, true),
            (on_pulse, true),
            (on_hit, *rewind),
            (
                on_intercept,
                *intercepts_from != super::step::Who::Enemies || self.only_amplifies(),
            ),
            (on_destroy, true),
        ];
        hooks.extend(on_signal.iter().map(|it| (&it.1, true)));
        (keys, hooks)
    }
}

impl EffectDef {
    /// The keys and hooks that act for the applier. Modifiers and procs act for the bearer.
    pub fn keys_and_hooks(&self) -> (Keys<'_>, Vec<&Steps>) {
        let Self {
            duration,
            every,
            max_stacks,
            absorb,
            on_apply,
            on_pulse,
            on_expire,
            on_remove,
            on_signal,
            modifiers: _,
            procs: _,
            proc_cooldown: _,
            stored,
            per: _,
            group: _,
            strength: _,
            stored_grants: _,
            ability_modifiers: _,
            compel: _,
            charms: _,
            expire_one: _,
            refresh: _,
            tags: _,
            immune_to_types: _,
            immune_to_tags: _,
            grants: _,
            captures: _,
            capture_types: _,
            rewind: _,
        } = self;
        let mut keys = vec![max_stacks];
        keys.extend([duration, every, absorb].into_iter().flatten());
        keys.extend(stored.iter().map(|it| &it.value));
        let mut hooks = vec![on_apply, on_pulse, on_expire, on_remove];
        hooks.extend(on_signal.iter().map(|it| &it.1));
        (keys, hooks)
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
            Self::BeforeTaken
            | Self::BeforeHealed
            | Self::BeforeEffect
            | Self::BeforeTargeted
            | Self::BeforePushed => Predictor::Attacker,
            Self::Taken | Self::Healed | Self::Kill | Self::Death | Self::Host(_) => {
                Predictor::Nobody
            }
        }
    }
}

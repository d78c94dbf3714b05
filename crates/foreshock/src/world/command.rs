//! What the host can do to a world between steps.

use super::cx::Cx;
use super::effect::Tenure;
use super::frame::{Binding, Credit, Frame, Scope};
use super::ids::{Team, UnitId};
use super::saved::SavedUnit;
use super::state::Seat;
use super::time::Quantity;
use super::unit::{Driver, Unit};
use crate::event::Stream;
use crate::rules::Rules;
use crate::rules::defs::{HostKind, Proc};
use crate::rules::formula::finite;
use crate::rules::table::{
    AbilityId, Definition, EffectTypeId, HostId, LetId, ResourceId, StatId, UnitTypeId,
};
use crate::space::Vec3;

/// A unit to be made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spawn {
    /// Its definition.
    pub unit_type: UnitTypeId,
    /// Its side.
    pub team: Team,
    /// Where its feet are, now and on each respawn.
    pub position: Vec3,
    /// Its yaw, from +X toward +Z.
    pub facing_degrees: f32,
    /// Base values in place of the definition's.
    pub stats: Vec<(StatId, f64)>,
    /// Amounts in place of each resource's `start`.
    pub resources: Vec<(ResourceId, f64)>,
    /// Effects besides its passives. It is their applier.
    pub effects: Vec<EffectTypeId>,
    /// For a countdown before a round: the tick at which it starts to regenerate. Its effects wait
    /// for that too, if any of them expires, pulses or has `on_apply`; its resources are then set
    /// when they come. A [`Command::Import`] ends that wait.
    pub starts_at: u64,
}

impl Spawn {
    /// A unit as its definition has it, facing +X.
    pub fn new(unit_type: UnitTypeId, team: Team, position: Vec3) -> Self {
        Self {
            unit_type,
            team,
            position,
            facing_degrees: 0.0,
            stats: Vec::new(),
            resources: Vec::new(),
            effects: Vec::new(),
            starts_at: 0,
        }
    }

    pub(crate) fn check(&self, rules: &Rules) -> Result<(), CommandError> {
        known(rules, self.unit_type)?;
        finite_point(self.position)?;
        finite_number(self.facing_degrees.into())?;
        for (stat, value) in &self.stats {
            known(rules, *stat).and(finite_number(*value))?;
        }
        for (resource, amount) in &self.resources {
            known(rules, *resource).and(finite_number(*amount))?;
        }
        self.effects.iter().try_for_each(|it| known(rules, *it))
    }
}

/// A change to one unit. Commands take effect in order at the start of the next step, where their
/// steps run like any others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Takes the unit out of the world. Its objects, and its effects on others, go on.
    Remove,
    /// Sets a stat's base, or with `None` returns it to the definition's.
    SetStat(StatId, Option<f64>),
    /// Sets a resource. Zero health kills, and more revives.
    SetResource(ResourceId, f64),
    /// Adds an ability.
    Learn(AbilityId),
    /// Takes an ability away, unless an effect lends it.
    Forget(AbilityId),
    /// Applies an effect.
    Apply {
        /// Its definition.
        effect: EffectTypeId,
        /// How many stacks to add.
        stacks: u32,
        /// In place of the definition's duration.
        duration: Option<std::time::Duration>,
        /// Who gets the credit; by default the unit itself.
        applier: Option<UnitId>,
    },
    /// Removes an effect, from every source.
    RemoveEffect(EffectTypeId),
    /// Puts the unit here and takes it out of the mover's hands, until [`Command::Unpose`]. Send
    /// one each tick; lag compensation follows it.
    Pose {
        /// Where its feet are.
        position: Vec3,
        /// Its yaw, from +X toward +Z.
        facing_degrees: f32,
    },
    /// Gives a posed unit back to the mover.
    Unpose,
    /// Moves the unit at once, out of reach of shots at where it was.
    Teleport(Vec3),
    /// Sets where it respawns.
    SetHome(Vec3),
    /// Replaces its cooldowns, resources and effects with those that
    /// [`World::export`](crate::World::export) saved, and interrupts its cast. No effect's steps run.
    /// [`Spawn::effects`] stay, and whatever the present rules have no name for is left out. A unit
    /// that was saved dead stays dead for the rest of its wait, without dying again.
    Import(SavedUnit),
    /// Runs the `on_event` hooks of its effects.
    Fire {
        /// One of the `events` in `[host]`.
        event: String,
        /// The hooks' `target`; by default the unit itself.
        target: Option<UnitId>,
        /// By the names in the event's `with`. Those left out are 0.
        values: Vec<(String, f64)>,
    },
}

/// Why a spawn or a command was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// The unit is not in this world.
    #[error("no such unit")]
    UnknownUnit,
    /// An id is not from this world's rules.
    #[error("no such definition in these rules")]
    UnknownDefinition,
    /// `[host]` has no such event, or the event no such value.
    #[error("`{0}` is not declared in the pack's [host] table")]
    UnknownName(String),
    /// A number is NaN or infinite.
    #[error("a number is not finite")]
    NotFinite,
    /// The world has [`UNITS_MAX`](crate::limits::UNITS_MAX) units.
    #[error("the world is full")]
    TooManyUnits,
}

/// What waits for the next step.
#[derive(Clone, Debug)]
pub(crate) enum Order {
    Arrive(Spawn),
    Command(Command),
    Drive(Driver),
    /// The content has changed under the unit, and its type has gained these passives.
    Adapt(Vec<EffectTypeId>),
}

impl Order {
    pub fn is_due(&self, rules: &Rules, tick: u64) -> bool {
        let Self::Arrive(spawn) = self else {
            return true;
        };
        let passives = &rules.units[spawn.unit_type].effects;
        let mut effects = passives.iter().chain(&spawn.effects);
        tick >= spawn.starts_at
            || effects.all(|effect| {
                let def = &rules.effects[*effect];
                def.duration.is_none() && def.every.is_none() && def.on_apply.is_empty()
            })
    }
}

fn known<I: Definition>(rules: &Rules, id: I) -> Result<(), CommandError> {
    let exists = id.index() < rules.all::<I>().len();
    exists.then_some(()).ok_or(CommandError::UnknownDefinition)
}

fn finite_number(number: f64) -> Result<(), CommandError> {
    number
        .is_finite()
        .then_some(())
        .ok_or(CommandError::NotFinite)
}

fn finite_point(point: Vec3) -> Result<(), CommandError> {
    let axes = <[f32; 3]>::from(point);
    axes.into_iter()
        .try_for_each(|axis| finite_number(axis.into()))
}

fn host_event(rules: &Rules, name: &str) -> Result<HostId, CommandError> {
    let id = rules.find::<HostId>(name);
    let id = id.filter(|id| rules.host[*id].kind == HostKind::Event);
    id.ok_or_else(|| CommandError::UnknownName(name.into()))
}

impl Command {
    pub(crate) fn check(&self, rules: &Rules) -> Result<(), CommandError> {
        match self {
            Self::Remove | Self::Unpose | Self::Import(_) => Ok(()),
            Self::SetStat(stat, value) => {
                known(rules, *stat).and(finite_number(value.unwrap_or(0.0)))
            }
            Self::SetResource(id, amount) => known(rules, *id).and(finite_number(*amount)),
            Self::Learn(ability) | Self::Forget(ability) => known(rules, *ability),
            Self::Apply { effect, .. } | Self::RemoveEffect(effect) => known(rules, *effect),
            Self::Pose {
                position,
                facing_degrees,
            } => finite_point(*position).and(finite_number((*facing_degrees).into())),
            Self::Teleport(point) | Self::SetHome(point) => finite_point(*point),
            Self::Fire { event, values, .. } => {
                let keys = &rules.host[host_event(rules, event)?].keys;
                values.iter().try_for_each(|(name, value)| {
                    let key = rules.find::<LetId>(name).filter(|key| keys.contains(key));
                    key.ok_or_else(|| CommandError::UnknownName(name.clone()))?;
                    finite_number(*value)
                })
            }
        }
    }
}

impl Unit {
    pub fn set_base(&mut self, stat: StatId, value: Option<f64>) {
        self.bases.retain(|base| base.0 != stat);
        let place = self.bases.partition_point(|base| base.0 < stat);
        if let Some(value) = value {
            self.bases.insert(place, (stat, value));
        }
    }
}

impl Cx<'_> {
    pub fn obey(&mut self, unit: UnitId, order: &Order) {
        let Some(seat) = self.state.units.seat(unit) else {
            return;
        };
        self.wake(seat);
        match order {
            Order::Arrive(spawn) => {
                let event = self.begin_event(seat);
                self.arrive(seat, spawn, &event);
            }
            Order::Adapt(gained) => {
                let event = self.begin_event(seat);
                self.apply_to_self(seat, gained.iter().copied(), Tenure::Passive, &event);
            }
            Order::Drive(driver) => {
                self.let_go(seat);
                let tick = self.state.tick;
                let unit = self.unit_mut(seat);
                (unit.driver, unit.heard) = (*driver, tick);
                (unit.control.stamp, unit.control.lag) = (tick - 1, 0);
            }
            Order::Command(command) => self.carry_out(seat, command),
        }
    }

    fn carry_out(&mut self, seat: Seat, command: &Command) {
        let id = self.unit(seat).id;
        match command {
            Command::Remove => self.remove(id),
            Command::SetStat(stat, value) => {
                self.unit_mut(seat).set_base(*stat, value.map(finite));
                self.restat(seat);
            }
            Command::SetResource(resource, amount) => self.set_resource(seat, *resource, *amount),
            Command::Learn(ability) => self.unit_mut(seat).slot_mut(*ability).learnt = Some(true),
            Command::Forget(ability) => self.unit_mut(seat).slot_mut(*ability).learnt = Some(false),
            Command::Apply {
                effect,
                stacks,
                duration,
                applier,
            } => {
                let mut event = self.begin_event(seat);
                if let Some(applier) = applier.and_then(|id| self.state.units.get(id)) {
                    event.credit = Credit::new(applier.id, applier.team);
                    event.path = event.path.handed_over();
                }
                let application = (*effect, *stacks, duration.map(|it| it.as_secs_f64())).into();
                self.in_scope(&event, |cx, scope| cx.apply(seat, application, scope));
            }
            Command::RemoveEffect(effect) => {
                let event = self.begin_event(seat);
                self.remove_stacks(seat, *effect, u32::MAX, &event);
            }
            Command::Pose {
                position,
                facing_degrees,
            } => {
                let (position, unit) = (position.bounded(), &mut self.state.units[seat]);
                self.scratch.stride = self.scratch.stride.max(unit.position.distance(position));
                self.scratch.nearby.invalidate();
                (unit.position, unit.posed) = (position, true);
                unit.facing = Vec3::from_yaw(facing_degrees.to_radians());
            }
            Command::Import(saved) => self.import(seat, saved),
            Command::Unpose => self.unit_mut(seat).posed = false,
            Command::Teleport(feet) => self.leap(seat, *feet),
            Command::SetHome(feet) => self.unit_mut(seat).home = feet.bounded(),
            Command::Fire {
                event,
                target,
                values,
            } => self.fire_event(seat, event, target.unwrap_or(id), values),
        }
    }

    /// Calls `body` as a step with no `let` names would be called.
    pub fn in_scope<T>(&mut self, frame: &Frame, body: impl FnOnce(&mut Self, &Scope<'_>) -> T) {
        let rng = Stream::new(frame.path.rng());
        self.within_hook(frame, [], |cx| body(cx, &Scope::of(frame, &rng)));
    }

    pub fn set_resource(&mut self, seat: Seat, resource: ResourceId, amount: f64) {
        let value = self.stage.rate.quantity(amount);
        if resource != ResourceId::HEALTH || self.unit(seat).is_alive() {
            self.set_pool(seat, resource, value, self.now());
        } else if value > Quantity(0) {
            let event = self.begin_event(seat);
            self.in_scope(&event, |cx, scope| cx.revive(seat, amount, scope));
        }
    }

    fn fire_event(&mut self, seat: Seat, name: &str, target: UnitId, values: &[(String, f64)]) {
        let Ok(id) = host_event(self.rules, name) else {
            return;
        };
        let value = |(name, value): &(String, f64)| {
            Some(Binding::new(self.rules.find(name)?, Some(finite(*value))))
        };
        let values: smallvec::SmallVec<[_; 8]> = values.iter().filter_map(value).collect();
        let event = self.begin_event(seat);
        let audience = self.audience(event.credit.source);
        self.procs_with(audience, Proc::Host(id), target, &event, &values);
    }
}

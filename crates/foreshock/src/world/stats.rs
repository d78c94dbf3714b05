//! What is derived from a unit's bases and effects. It is recomputed, never adjusted, so it cannot
//! drift.

use super::cx::Cx;
use super::effect::Tenure;
use super::frame::{Credit, Frame, Scope};
use super::history::History;
use super::ids::Path;
use super::reader::{Locals, Reader};
use super::settings::Stage;
use super::state::{Seat, State, Units};
use super::time::Time;
use super::unit::Unit;
use crate::event::Stream;
use crate::limits::{Limit, RESOURCE_MAX};
use crate::rules::Rules;
use crate::rules::defs::{EffectDef, Operation, Visible};
use crate::rules::formula::{Formula, finite};
use crate::rules::table::{Definition, StatId, TagId};

/// A summary of a unit's tags and effects, so that the usual hit or move scans neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Status {
    pub cannot_move: bool,
    pub cannot_cast: bool,
    /// Whether a tag blocks abilities by their tags.
    pub cannot_cast_some: bool,
    pub invulnerable: bool,
    pub hidden: bool,
    pub shielded: bool,
    pub has_immunities: bool,
    /// Whether a zone holds one of its effects.
    pub in_zone: bool,
    /// The [`Proc::bit`](crate::rules::defs::Proc::bit) of each hook that an effect has.
    pub procs: u16,
}

impl Status {
    fn of(rules: &Rules, unit: &Unit) -> Self {
        let mut status = Self::default();
        for tag in unit.tags(rules) {
            let def = &rules.tags[tag];
            status.cannot_move |= def.blocks_move;
            status.cannot_cast |= def.blocks_cast;
            status.cannot_cast_some |= !def.blocks_tags.is_empty();
            status.invulnerable |= tag == TagId::INVULNERABLE;
            status.hidden |= tag == TagId::HIDDEN;
        }
        for effect in &unit.effects {
            let def = &rules.effects[effect.effect_type];
            status.shielded |= def.absorb.is_some();
            status.has_immunities |= def.immune_to_types.len() + def.immune_to_tags.len() > 0;
            status.in_zone |= matches!(effect.tenure, Tenure::Held | Tenure::Renewed);
            status.procs |= def.procs.iter().fold(0, |bits, hook| bits | hook.0.bit());
        }
        status
    }
}

impl Units {
    /// Notes, and returns, the first tick on which one of the unit's effects pulses or expires.
    pub fn reschedule(&mut self, seat: Seat) -> u64 {
        let times = self[seat].effects.iter();
        let first = times.map(|it| it.next_pulse.min(it.expires)).min();
        let tick = first.map_or(u64::MAX, |time| time.tick());
        self.due[usize::from(seat.0)] = tick;
        tick
    }

    fn summarise(&mut self, rules: &Rules, seat: Seat) {
        self[seat].status = Status::of(rules, &self[seat]);
        self.reschedule(seat);
    }
}

impl State {
    /// Works out all that is derived for a unit that was made or written from outside a step.
    pub fn derive(&mut self, rules: &Rules, stage: &Stage, seat: Seat) {
        self.units.summarise(rules, seat);
        self.recompute_stats(rules, stage, seat);
    }

    fn recompute_stats(&mut self, rules: &Rules, stage: &Stage, seat: Seat) {
        let is_copy = self.units[seat].access != Visible::Owner;
        for stat in &rules.stat_order {
            // A client lacks the inputs of the rest, which it is sent as final values or not at all.
            if is_copy && !rules.disclosure.stat(*stat).predicted {
                continue;
            }
            let value = self.of_self(rules, stage, seat, |read, scope| {
                stat_value(read, &self.units[seat], *stat, scope)
            });
            let unit = &mut self.units[seat];
            unit.stats[stat.index()] = value;
            if let Some(resource) = rules.stats[*stat].caps {
                let pool = &mut unit.pools[resource.index()];
                pool.value = pool.value.min(stage.rate.quantity(value.max(0.0)));
            }
        }
    }

    /// Evaluates a formula whose only unit is `self`.
    #[inline]
    pub fn eval_on(&self, rules: &Rules, stage: &Stage, seat: Seat, formula: &Formula) -> f64 {
        match formula {
            Formula::Const(value) => *value,
            _ => self.of_self(rules, stage, seat, |read, scope| {
                read.eval(formula, scope).unwrap_or(0.0)
            }),
        }
    }

    fn of_self(
        &self,
        rules: &Rules,
        stage: &Stage,
        seat: Seat,
        with: impl FnOnce(Reader<'_>, &Scope<'_>) -> f64,
    ) -> f64 {
        let unit = &self.units[seat];
        let frame = Frame::new(Credit::new(unit.id, unit.team), Path::default(), self.now());
        let read = Reader {
            rules,
            stage,
            state: self,
            history: &History::default(),
            hooks: &(),
            predicting: None,
            locals: Locals::default(),
        };
        with(read, &Scope::of(&frame, &Stream::new(frame.path.rng())))
    }
}

fn stat_value(read: Reader<'_>, unit: &Unit, stat: StatId, scope: &Scope<'_>) -> f64 {
    let rules = read.rules;
    let def = &rules.stats[stat];
    let eval = |formula| read.eval(formula, scope).unwrap_or(0.0);
    let written = || {
        let mut bases = rules.units[unit.unit_type].stats.iter();
        eval(
            bases
                .find(|it| it.0 == stat)
                .map_or(&def.default, |it| &it.1),
        )
    };
    let base = unit.bases.iter().find(|it| it.0 == stat);
    let mut sum = base.map_or_else(written, |it| it.1) + def.bonus.as_ref().map_or(0.0, eval);
    let (mut increase, mut product, mut set) = (1.0, 1.0, None);
    for effect in &unit.effects {
        let effect_def = &rules.effects[effect.effect_type];
        for modifier in effect_def.modifiers.iter().filter(|it| it.stat == stat) {
            let lets = (effect.captures).bindings(&effect_def.captures, &read.state.units);
            let mut read = read;
            read.locals.lets = &lets;
            let mut frame = *scope.frame;
            effect.describe(&mut frame, unit.id, read.stage.rate);
            let Some(value) = read.eval(&modifier.value, &Scope::of(&frame, scope.rng)) else {
                continue;
            };
            let stacks = f64::from(effect.stacks);
            match modifier.operation {
                Operation::Add => sum += value * stacks,
                Operation::Increase => increase += value * stacks,
                Operation::Multiply => product *= libm::pow(value, stacks),
                Operation::Set => set = Some(value),
            }
        }
    }
    let value = finite(set.unwrap_or(sum * f64::max(increase, 0.0) * product));
    let value = def.min.as_ref().map_or(value, |min| value.max(eval(min)));
    finite(def.max.as_ref().map_or(value, |max| value.min(eval(max))))
}

impl Unit {
    /// `cast_speed` or `cooldown_speed`, kept where a span divided by it stays in range.
    pub fn speed(&self, stat: StatId) -> f64 {
        self.stat(stat).clamp(1e-3, 1e6)
    }
}

impl Cx<'_> {
    pub fn eval_on(&self, seat: Seat, formula: &Formula) -> f64 {
        self.state.eval_on(self.rules, self.stage, seat, formula)
    }

    /// Brings a unit up to date after an effect of this definition came, went or changed.
    pub fn effects_changed(&mut self, seat: Seat, def: &EffectDef, parent: &Frame) {
        let was = self.unit(seat).status;
        self.state.units.summarise(self.rules, seat);
        if !def.modifiers.is_empty() || self.rules.stats_read_effects {
            self.restat(seat);
        }
        let status = self.unit(seat).status;
        if was.cannot_cast && !status.cannot_cast {
            // Or a press stamped inside the block would count from there.
            let unit = self.unit_mut(seat);
            unit.free_at = unit.free_at.max(parent.time);
        }
        if was.cannot_cast_some
            && def
                .tags
                .iter()
                .any(|it| !self.rules.tags[*it].blocks_tags.is_empty())
        {
            // Likewise, but from a tick earlier, so that abilities it did not block keep their rhythm.
            let unit = self.unit_mut(seat);
            unit.free_at = unit.free_at.max(parent.time - Time::TICK);
        }
        if status != was || self.rules.regen_varies() {
            self.wake(seat);
        }
        let cast = self.unit(seat).cast;
        if cast.is_some_and(|cast| self.unit(seat).is_blocked(self.rules, cast.ability)) {
            self.interrupt(seat, parent);
        }
    }

    /// Reports a resource whose maximum is more than can be stored.
    pub fn check_maximums(&mut self, seat: Seat) {
        let (unit, mut resources) = (self.unit(seat), self.rules.resources.defs.iter());
        if resources.any(|def| unit.stat(def.max) > RESOURCE_MAX) {
            self.report_limit(Limit::Resource, unit.id);
        }
    }

    /// Recomputes stats, and carries a change of either rate into the timers that run at it.
    pub fn restat(&mut self, seat: Seat) {
        let speeds =
            |unit: &Unit| [StatId::CAST_SPEED, StatId::COOLDOWN_SPEED].map(|it| unit.speed(it));
        let (was, now) = (speeds(self.unit(seat)), self.now());
        self.state.recompute_stats(self.rules, self.stage, seat);
        self.check_maximums(seat);
        let unit = self.unit_mut(seat);
        let [cast, cooldown] = speeds(unit);
        if let Some(under_way) = unit.cast.as_mut().filter(|_| cast != was[0]) {
            under_way.rescale(now, was[0] / cast);
        }
        if cooldown != was[1] {
            unit.rescale_cooldowns(now, was[1] / cooldown);
        }
        self.wake(seat);
    }
}

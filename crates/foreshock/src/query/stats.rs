//! Works out modifiers and a unit's stats, and the other formulas whose only unit is `self`.

use super::context::{Locals, ReadCx};
use super::scope::Scope;
use crate::event::Stream;
use crate::rules::Rules;
use crate::rules::defs::Operation;
use crate::rules::formula::{Formula, finite};
use crate::rules::table::StatId;
use crate::state::State;
use crate::state::credit::Credit;
use crate::state::effect::Effect;
use crate::state::frame::Frame;
use crate::state::history::History;
use crate::state::ids::Path;
use crate::state::mode::Mode;
use crate::state::settings::Config;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

impl State {
    /// Evaluates a formula whose only unit is `self`.
    #[inline]
    pub fn eval_on(
        &self,
        rules: &Rules,
        config: &Config,
        unit_index: UnitIndex,
        formula: &Formula,
    ) -> f64 {
        match formula {
            Formula::Const(value) => *value,
            _ => self.with_self(rules, config, unit_index, |read, scope| {
                read.eval(formula, scope).unwrap_or(0.0)
            }),
        }
    }

    /// What a stat comes to, from the unit's base value and modifiers. The stats that it reads
    /// must be up to date.
    pub fn stat_value(
        &self,
        rules: &Rules,
        config: &Config,
        unit_index: UnitIndex,
        stat: StatId,
    ) -> f64 {
        self.with_self(rules, config, unit_index, |read, scope| {
            stat_value(read, &self.units[unit_index], stat, scope)
        })
    }

    /// The loader allows such formulas no positions, dice or host calls, so they need no history
    /// or hooks.
    fn with_self(
        &self,
        rules: &Rules,
        config: &Config,
        unit_index: UnitIndex,
        body: impl FnOnce(ReadCx<'_>, &Scope<'_>) -> f64,
    ) -> f64 {
        let unit = &self.units[unit_index];
        let frame = Frame::new(Credit::new(unit.id, unit.team), Path::default(), self.now());
        let read = ReadCx {
            rules,
            config,
            state: self,
            history: &History::default(),
            hooks: &(),
            mode: Mode::Authoritative,
            viewpoint: None,
            locals: Locals::default(),
        };
        body(read, &Scope::of(&frame, &Stream::new(frame.path.rng())))
    }
}

fn stat_value(read: ReadCx<'_>, unit: &Unit, stat: StatId, scope: &Scope<'_>) -> f64 {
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
    let base = base.map_or_else(written, |it| it.1);
    let mut value = Modified::new(base + def.bonus.as_ref().map_or(0.0, eval));
    for effect in unit.acting_effects() {
        let modifiers = rules.effects[effect.effect_type].modifiers.iter();
        for modifier in modifiers.filter(|it| it.stat == stat) {
            value.apply(read, effect, modifier.operation, &modifier.value, scope);
        }
    }
    let value = value.total();
    let value = def.min.as_ref().map_or(value, |min| value.max(eval(min)));
    finite(def.max.as_ref().map_or(value, |max| value.min(eval(max))))
}

/// A value while modifiers are applied to it.
pub(super) struct Modified {
    sum: f64,
    increase: f64,
    product: f64,
    set: Option<f64>,
}

impl Modified {
    pub fn new(base: f64) -> Self {
        Self {
            sum: base,
            increase: 1.0,
            product: 1.0,
            set: None,
        }
    }

    /// Applies one of an effect's modifiers. The source of `scope` is the effect's bearer.
    pub fn apply(
        &mut self,
        read: ReadCx<'_>,
        effect: &Effect,
        operation: Operation,
        value: &Formula,
        scope: &Scope<'_>,
    ) {
        let names = &read.rules.effects[effect.effect_type].captures;
        let lets = effect.captures.bindings(names, &read.state.units);
        let mut read = read;
        read.locals.lets = &lets;
        let mut frame = *scope.frame;
        effect.describe(&mut frame, scope.source(), read.config.rate);
        let Ok(value) = read.eval(value, &Scope::of(&frame, scope.rng)) else {
            return;
        };
        let stacks = f64::from(effect.stacks);
        match operation {
            Operation::Add => self.sum += value * stacks,
            Operation::Increase => self.increase += value * stacks,
            Operation::Multiply => self.product *= libm::pow(value, stacks),
            Operation::Set => self.set = Some(value),
        }
    }

    pub fn total(&self) -> f64 {
        finite(
            self.set
                .unwrap_or(self.sum * self.increase.max(0.0) * self.product),
        )
    }
}

//! Applying an effect, which either adds an instance or refreshes one.

use std::cmp::Reverse;

use super::end::Ending;
use super::hooks::EffectHook;
use crate::event::Stream;
use crate::limits::{EFFECTS_PER_UNIT_MAX, Limit, STACKS_MAX};
use crate::query::scope::Scope;
use crate::query::trace::TraceEvent;
use crate::rules::defs::{EffectDef, Proc};
use crate::rules::formula::Fact;
use crate::rules::table::EffectTypeId;
use crate::sim::cx::Cx;
use crate::state::credit::EventCause;
use crate::state::effect::{Effect, Lifetime};
use crate::state::frame::Frame;
use crate::state::ids::UnitId;
use crate::state::mode::Known;
use crate::state::time::{Rate, Time};
use crate::state::units::UnitIndex;

/// A request to apply an effect.
#[derive(Clone, Copy, Debug)]
pub(in crate::sim) struct Application {
    pub effect_type: EffectTypeId,
    pub stacks: u32,
    /// Replaces the definition's duration.
    pub seconds: Option<f64>,
    pub lifetime: Lifetime,
    /// See [`Effect::zone`].
    pub zone: u64,
}

impl Application {
    /// An ordinary application, for the definition's own duration.
    pub fn new(effect_type: EffectTypeId, stacks: u32) -> Self {
        Self {
            effect_type,
            stacks,
            seconds: None,
            lifetime: Lifetime::Ordinary,
            zone: 0,
        }
    }
}

/// The frame in which a step works out an effect's values, and which `before_effect` is asked about.
fn application_frame(effect_type: EffectTypeId, bearer: UnitId, scope: &Scope<'_>) -> Frame {
    let mut frame = scope.nested(scope.path.to(bearer));
    (frame.target, frame.bearer) = (Some(bearer), Some(bearer));
    (frame.applier, frame.applier_outlived) = (Some(scope.source()), frame.source_outlived);
    frame.cause = EventCause {
        effect: Some(effect_type),
        ..frame.as_cause()
    };
    frame
}

impl Cx<'_> {
    /// Applies an effect for the step's source, unless immunity or `before_effect` refuses it.
    pub(in crate::sim) fn apply(
        &mut self,
        unit_index: UnitIndex,
        application: Application,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let effect_type = application.effect_type;
        let def = &self.rules.effects[effect_type];
        let (bearer, source) = (self.unit(unit_index).id, scope.source());
        if application.stacks == 0 || !self.accepts(unit_index, def) {
            return Ok(());
        }
        self.trace(TraceEvent::Apply(unit_index, effect_type, scope.frame));
        let mut frame = application_frame(effect_type, bearer, scope);
        let asked = match application.seconds {
            Some(seconds) => seconds,
            None => {
                (self.read()).seconds_or_endless(&def.duration, &Scope::of(&frame, scope.rng))?
            }
        };
        let (listeners, proc) = (self.listeners(bearer), Proc::BeforeEffect);
        let granted = self.run_before_hooks(listeners, proc, source, &frame, Fact::Duration, asked);
        let granted = granted.inspect_err(|&why| self.announce_cancel(unit_index, why, &frame));
        let granted = granted
            .ok()
            .filter(|seconds| *seconds > 0.0 || *seconds == asked);
        let Some(seconds) = granted.filter(|_| self.unit(unit_index).is_alive()) else {
            return Ok(());
        };
        // A hook that scales an endless duration leaves it endless.
        let span = match seconds >= Rate::ENDLESS_SECONDS / 100.0 {
            true => Time::NEVER,
            false => self.config.rate.span(seconds),
        };
        self.make_room(unit_index, application, &frame);
        if let Some(index) =
            self.add_or_refresh(unit_index, application, span, &mut frame, scope.rng)?
        {
            let effect = self.unit(unit_index).effects[index];
            self.effects_changed(unit_index, def, &frame);
            self.run_effect_hook(EffectHook::Apply, &effect, bearer, frame.path, &frame);
        }
        Ok(())
    }

    /// Makes one of the bearer's instances the step's own, with the step's values. No hook runs.
    pub(in crate::sim) fn transfer_effect(
        &mut self,
        unit_index: UnitIndex,
        index: usize,
        to: Application,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let mut frame = application_frame(to.effect_type, self.unit(unit_index).id, scope);
        let effect = &mut self.unit_mut(unit_index).effects[index];
        // The id stays for the display's sake. The key is told to the source, so it must change.
        (effect.credit, effect.path.key) = (frame.credit, frame.path.key);
        let application = Application { stacks: 0, ..to };
        let refreshed =
            self.add_or_refresh(unit_index, application, Time::NEVER, &mut frame, scope.rng);
        self.effects_changed(unit_index, &self.rules.effects[to.effect_type], &frame);
        refreshed.map(drop)
    }

    /// Whether the unit is alive, and not immune to any of the effect's tags.
    fn accepts(&self, unit_index: UnitIndex, def: &EffectDef) -> bool {
        let unit = self.unit(unit_index);
        let effects = unit.acting_effects().filter(|_| unit.status.has_immunities);
        let mut refused = effects.flat_map(|it| &self.rules.effects[it.effect_type].immune_to_tags);
        unit.is_alive() && !refused.any(|tag| def.tags.contains(tag))
    }

    /// If a new instance would not fit on the unit, ends the oldest effect of the applier that has
    /// the most there. Passives stay.
    fn make_room(&mut self, unit_index: UnitIndex, application: Application, frame: &Frame) {
        let effect_type = application.effect_type;
        let (unit, def) = (self.unit(unit_index), &self.rules.effects[effect_type]);
        let is_new = || {
            unit.instance(def, effect_type, frame.credit.source, application.zone)
                .is_none()
        };
        if unit.effects.len() < EFFECTS_PER_UNIT_MAX || !is_new() {
            return;
        }
        let effects = unit.effects.iter().enumerate();
        let ordinary = effects.filter(|(_, it)| it.lifetime != Lifetime::Passive);
        let mut by_applier: Vec<_> = ordinary.map(|(at, it)| (it.credit.source, at)).collect();
        by_applier.sort_unstable();
        let appliers = by_applier.chunk_by(|a, b| a.0 == b.0);
        let oldest = appliers.map(|all| (Reverse(all.len()), all[0].1)).min();
        self.report_limit(Limit::Effects, unit.id);
        if let Some((_, index)) = oldest.filter(|_| self.spend_steps(64)) {
            self.end_effect(unit_index, index, Ending::Removed, frame);
        }
    }

    /// Returns the instance's index, or `None` if the bearer is full.
    fn add_or_refresh(
        &mut self,
        unit_index: UnitIndex,
        application: Application,
        span: Time,
        frame: &mut Frame,
        rng: &Stream,
    ) -> Known<Option<usize>> {
        let (read, unit) = (self.read(), self.unit(unit_index));
        let def = &self.rules.effects[application.effect_type];
        let existing = unit.instance(
            def,
            application.effect_type,
            frame.credit.source,
            application.zone,
        );
        let most = read.count(&def.max_stacks, &Scope::of(frame, rng))?;
        let had = existing.map_or(0, |index| unit.effects[index].stacks.into());
        let wanted = application.stacks.saturating_add(had).min(most);
        let stacks = wanted.clamp(1, STACKS_MAX) as u16;
        frame.facts[Fact::Stacks] = stacks.into();

        let scope = Scope::of(frame, rng);
        let every = self
            .config
            .rate
            .period(read.seconds_or_endless(&def.every, &scope)?);
        let mut captures = read.capture(&def.captures, frame);
        for stored in &def.stored {
            let places = def.captures.iter().zip(&mut captures.values);
            for (_, value) in places.filter(|it| *it.0 == stored.name) {
                *value = read.eval(&stored.value, &scope)?;
            }
        }
        let new = Effect {
            stacks,
            next_pulse: frame.time + every,
            expires: frame.time + span,
            every,
            lifetime: application.lifetime,
            path: frame.path,
            applied: frame.time,
            span,
            absorb: read.eval_or(&def.absorb, 0.0, &scope)?.max(0.0),
            captures,
            zone: application.zone,
            ..Effect::new(application.effect_type, unit.next_serial, frame.credit)
        };
        let bearer = unit.id;
        if wanted > STACKS_MAX {
            self.report_limit(Limit::Stacks, bearer);
        }
        let unit = self.unit_mut(unit_index);
        if let Some(index) = existing {
            let effect = &mut unit.effects[index];
            let source_life = effect.captures.source_life;
            effect.refresh(def.refresh, &new);
            (effect.stacks, effect.absorb, effect.captures) = (stacks, new.absorb, new.captures);
            // A shared instance stays its first applier's.
            if effect.credit.source != new.credit.source {
                effect.captures.source_life = source_life;
            }
            return Ok(existing);
        }
        if unit.effects.len() >= EFFECTS_PER_UNIT_MAX || new.serial == u32::MAX {
            self.report_limit(Limit::Effects, bearer);
            return Ok(None);
        }
        unit.next_serial += 1;
        unit.effects.push(new);
        Ok(Some(unit.effects.len() - 1))
    }
}

//! Effects: applying, refreshing, pulsing and ending.

use std::cmp::Reverse;

use super::cx::Cx;
use super::frame::{Captures, Credit, Frame, Marks, Scope};
use super::ids::{Path, Turn, UnitId};
use super::probe::Note;
use super::rounding::Pulse;
use super::state::Seat;
use super::time::{Rate, Time};
use super::unit::Unit;
use crate::event::Stream;
use crate::limits::{EFFECTS_PER_UNIT_MAX, Limit, STACKS_MAX};
use crate::prefetch::prefetch;
use crate::rules::defs::{EffectDef, Proc, Refresh};
use crate::rules::formula::Fact;
use crate::rules::step::Step;
use crate::rules::table::{EffectTypeId, TagId};

/// Laid out as written, so that a scan of the timers reads only the start of each.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Effect {
    pub effect_type: EffectTypeId,
    pub stacks: u16,
    /// Counts up on each bearer.
    pub serial: u32,
    pub next_pulse: Time,
    pub expires: Time,
    pub every: Time,
    pub pulses: u32,
    pub tenure: Tenure,
    /// On a client, an effect whose steps are the server's to run.
    pub inert: bool,
    pub credit: Credit,
    pub path: Path,
    pub applied: Time,
    /// Its duration when it was last applied.
    pub span: Time,
    pub absorb: f64,
    pub proc_ready: Time,
    pub captures: Captures,
    /// The path id of the object whose `while_inside` holds it, if one does.
    pub zone: u64,
}

/// What else, besides its duration, keeps or ends an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tenure {
    #[default]
    Ordinary,
    /// Survives death.
    Passive,
    /// Kept by an object's `while_inside`, which has not touched it yet in this tick.
    Held,
    /// As `Held`, and touched in this tick.
    Renewed,
    /// As `Ordinary`, but from [`Spawn::effects`](crate::Spawn::effects), so an import keeps it.
    Spawned,
}

/// A request to apply an effect.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Application {
    pub effect_type: EffectTypeId,
    pub stacks: u32,
    /// In place of the definition's duration.
    pub seconds: Option<f64>,
    pub tenure: Tenure,
    /// See [`Effect::zone`].
    pub zone: u64,
}

impl From<(EffectTypeId, u32, Option<f64>)> for Application {
    fn from((effect_type, stacks, seconds): (EffectTypeId, u32, Option<f64>)) -> Self {
        Self {
            effect_type,
            stacks,
            seconds,
            tenure: Tenure::Ordinary,
            zone: 0,
        }
    }
}

#[derive(Clone, Copy)]
enum Hook {
    Apply,
    Expire,
    Remove,
}

impl Effect {
    /// An endless effect of one stack, with nothing else known.
    pub fn new(effect_type: EffectTypeId, serial: u32, credit: Credit) -> Self {
        Self {
            effect_type,
            stacks: 1,
            serial,
            next_pulse: Time::NEVER,
            expires: Time::NEVER,
            every: Time::NEVER,
            pulses: 0,
            tenure: Tenure::Ordinary,
            inert: false,
            credit,
            path: Path::default(),
            applied: Time::ZERO,
            span: Time::NEVER,
            absorb: 0.0,
            proc_ready: Time::ZERO,
            captures: Captures::default(),
            zone: 0,
        }
    }

    /// Whether its next pulse has come.
    fn is_due(&self, now: Time) -> bool {
        self.next_pulse <= now.min(self.expires)
    }

    /// Gives a frame the roles and facts of this effect's hooks.
    #[inline]
    pub fn describe(&self, frame: &mut Frame, bearer: UnitId, rate: Rate) {
        frame.effect = Some(self.effect_type);
        (frame.target, frame.bearer) = (Some(bearer), Some(bearer));
        frame.applier = Some(self.credit.source);
        frame.facts[Fact::Stacks] = self.stacks.into();
        frame.facts[Fact::Age] = rate.seconds(frame.time - self.applied);
        frame.facts[Fact::Duration] = rate.seconds(self.span);
    }

    /// Takes the timers of a new application, as far as the definition says.
    fn refresh(&mut self, policy: Refresh, new: &Self) {
        // A zone's hold gives way to a real duration.
        let held = matches!(self.tenure, Tenure::Held | Tenure::Renewed);
        if held {
            (self.tenure, self.expires) = (new.tenure, new.applied);
        }
        // The pulse that is on its way keeps its time, and the new period follows it.
        if self.every == Time::NEVER {
            self.next_pulse = new.next_pulse;
        }
        (self.every, self.zone) = (new.every, new.zone);
        match policy {
            Refresh::None if !held => return,
            Refresh::Duration | Refresh::None => self.expires = self.expires.max(new.expires),
            Refresh::Extend => self.expires += new.span,
            Refresh::Restart => (self.expires, self.next_pulse) = (new.expires, new.next_pulse),
        }
        self.span = new.span;
    }
}

impl Unit {
    /// The index of the oldest effect with at least this serial.
    pub fn effect_from(&self, serial: u32) -> Option<usize> {
        let index = self.effects.partition_point(|it| it.serial < serial);
        (index < self.effects.len()).then_some(index)
    }

    /// The instance that an application by `source` would refresh.
    pub fn instance(&self, def: &EffectDef, id: EffectTypeId, source: UnitId) -> Option<usize> {
        let is_it =
            |it: &Effect| it.effect_type == id && (def.per_target || it.credit.source == source);
        self.effects.iter().position(is_it)
    }
}

/// The frame in which a step works out an effect's values, and which `before_effect` is asked about.
fn application_frame(effect_type: EffectTypeId, bearer: UnitId, scope: &Scope<'_>) -> Frame {
    let mut frame = scope.nested(scope.path.to(bearer));
    (frame.target, frame.bearer) = (Some(bearer), Some(bearer));
    (frame.applier, frame.applier_outlived) = (Some(scope.source()), frame.source_outlived);
    frame.cause = Marks {
        effect: Some(effect_type),
        ..frame.marks()
    };
    frame
}

impl Cx<'_> {
    /// `None` on a client that cannot predict the effect's numbers.
    pub fn apply(&mut self, seat: Seat, application: Application, scope: &Scope<'_>) -> Option<()> {
        let effect_type = application.effect_type;
        let def = &self.rules.effects[effect_type];
        let (bearer, source) = (self.unit(seat).id, scope.source());
        if application.stacks == 0 || !self.accepts(seat, def) {
            return Some(());
        }
        self.note(Note::Apply(seat, effect_type, scope.frame));
        let mut frame = application_frame(effect_type, bearer, scope);
        let written = || {
            self.read().eval_or(
                &def.duration,
                Rate::ENDLESS_SECONDS,
                &Scope::of(&frame, scope.rng),
            )
        };
        let asked = application.seconds.or_else(written)?;
        let (audience, proc) = (self.audience(bearer), Proc::BeforeEffect);
        let granted = self.before(audience, proc, source, &frame, Fact::Duration, Some(asked));
        let granted = granted.filter(|seconds| *seconds > 0.0 || *seconds == asked);
        let Some(seconds) = granted.filter(|_| self.unit(seat).is_alive()) else {
            return Some(());
        };
        // A hook that scales an endless duration leaves it endless.
        let endless = seconds >= Rate::ENDLESS_SECONDS / 100.0;
        let span = if endless {
            Time::NEVER
        } else {
            self.stage.rate.span(seconds)
        };
        self.make_room(seat, effect_type, &frame);
        if let Some(index) = self.attach(seat, application, span, &mut frame, scope.rng)? {
            let effect = self.unit(seat).effects[index];
            self.effects_changed(seat, def, &frame);
            let path = frame.path.turn(Turn::Hook, Hook::Apply as u32);
            self.run_effect_hook(&def.on_apply, &effect, bearer, path, &frame);
        }
        Some(())
    }

    /// Makes an instance that the bearer has the step's own, with the step's values. It runs no hook.
    pub fn transfer(&mut self, seat: Seat, index: usize, to: Application, scope: &Scope<'_>) {
        let mut frame = application_frame(to.effect_type, self.unit(seat).id, scope);
        let effect = &mut self.unit_mut(seat).effects[index];
        // The id stays for the display's sake. The key is told to the source, so it must change.
        (effect.credit, effect.path.key) = (frame.credit, frame.path.key);
        let application = Application { stacks: 0, ..to };
        self.attach(seat, application, Time::NEVER, &mut frame, scope.rng);
        self.effects_changed(seat, &self.rules.effects[to.effect_type], &frame);
    }

    /// If a new instance would not fit on the unit, ends the oldest effect of the applier that has
    /// the most there. Passives stay.
    fn make_room(&mut self, seat: Seat, effect_type: EffectTypeId, frame: &Frame) {
        let (unit, def) = (self.unit(seat), &self.rules.effects[effect_type]);
        let is_new = || {
            unit.instance(def, effect_type, frame.credit.source)
                .is_none()
        };
        if unit.effects.len() < EFFECTS_PER_UNIT_MAX || !is_new() {
            return;
        }
        let effects = unit.effects.iter().enumerate();
        let ordinary = effects.filter(|(_, it)| it.tenure != Tenure::Passive);
        let mut by_applier: Vec<_> = ordinary.map(|(at, it)| (it.credit.source, at)).collect();
        by_applier.sort_unstable();
        let appliers = by_applier.chunk_by(|a, b| a.0 == b.0);
        let oldest = appliers.map(|all| (Reverse(all.len()), all[0].1)).min();
        self.report_limit(Limit::Effects, unit.id);
        if let Some((_, index)) = oldest.filter(|_| self.spend(64)) {
            self.end_effect(seat, index, false, frame);
        }
    }

    /// Runs a passive's `on_apply` again, for what death took from its bearer.
    pub fn restore_passives(&mut self, seat: Seat, event: &Frame) {
        self.each_effect(seat, |cx, index| {
            let (bearer, life) = (cx.unit(seat).id, cx.unit(seat).life);
            let effect = &mut cx.unit_mut(seat).effects[index];
            if effect.tenure != Tenure::Passive || effect.captures.source_life == life {
                return;
            }
            effect.captures.source_life = life;
            let (effect, path) = (*effect, event.path.turn(Turn::Step, effect.serial));
            let def = &cx.rules.effects[effect.effect_type];
            let mut frame = event.sets_off(effect.credit, path);
            cx.describe(&effect, &mut frame, bearer);
            frame.restoring = true;
            let bindings = effect.captures.bindings(&def.captures, &cx.state.units);
            cx.run_hook(&def.on_apply, &frame, bindings);
        });
    }

    /// Gives a frame the roles and facts of an effect's hooks, and says which roles are outlived.
    #[inline]
    pub fn describe(&self, effect: &Effect, frame: &mut Frame, bearer: UnitId) {
        effect.describe(frame, bearer, self.stage.rate);
        let applier = effect.credit.source;
        frame.applier_outlived =
            applier != bearer && self.has_outlived(&effect.credit, &effect.captures);
        frame.source_outlived = frame.applier_outlived && frame.credit.source == applier;
    }

    fn accepts(&self, seat: Seat, def: &EffectDef) -> bool {
        let unit = self.unit(seat);
        let refused = unit.effects.iter().filter(|_| unit.status.has_immunities);
        let mut refused = refused.flat_map(|it| &self.rules.effects[it.effect_type].immune_to_tags);
        unit.is_alive() && !refused.any(|tag| def.tags.contains(tag))
    }

    /// Adds or refreshes the instance and gives its index, unless the bearer is full.
    fn attach(
        &mut self,
        seat: Seat,
        application: Application,
        span: Time,
        frame: &mut Frame,
        rng: &Stream,
    ) -> Option<Option<usize>> {
        let (read, unit) = (self.read(), self.unit(seat));
        let def = &self.rules.effects[application.effect_type];
        let existing = unit.instance(def, application.effect_type, frame.credit.source);
        let most = read.count(&def.max_stacks, &Scope::of(frame, rng))?;
        let had = existing.map_or(0, |index| unit.effects[index].stacks.into());
        let stacks = application.stacks.saturating_add(had).min(most);
        let is_cut = stacks > STACKS_MAX;
        let stacks = stacks.clamp(1, STACKS_MAX) as u16;
        frame.facts[Fact::Stacks] = stacks.into();

        let scope = Scope::of(frame, rng);
        let every = read.eval_or(&def.every, Rate::ENDLESS_SECONDS, &scope)?;
        let every = self.stage.rate.period(every);
        let new = Effect {
            stacks,
            next_pulse: frame.time + every,
            expires: frame.time + span,
            every,
            tenure: application.tenure,
            path: frame.path,
            applied: frame.time,
            span,
            absorb: read.eval_or(&def.absorb, 0.0, &scope)?.max(0.0),
            captures: self.capture(&def.captures, frame),
            zone: application.zone,
            ..Effect::new(application.effect_type, unit.next_serial, frame.credit)
        };
        let bearer = unit.id;
        if is_cut {
            self.report_limit(Limit::Stacks, bearer);
        }
        let unit = self.unit_mut(seat);
        if let Some(index) = existing {
            let effect = &mut unit.effects[index];
            let source_life = effect.captures.source_life;
            effect.refresh(def.refresh, &new);
            (effect.stacks, effect.absorb, effect.captures) = (stacks, new.absorb, new.captures);
            // A shared instance stays its first applier's.
            if effect.credit.source != new.credit.source {
                effect.captures.source_life = source_life;
            }
            return Some(existing);
        }
        if unit.effects.len() >= EFFECTS_PER_UNIT_MAX || new.serial == u32::MAX {
            self.report_limit(Limit::Effects, bearer);
            return Some(None);
        }
        unit.next_serial += 1;
        unit.effects.push(new);
        Some(Some(unit.effects.len() - 1))
    }

    fn run_effect_hook(
        &mut self,
        steps: &[Step],
        effect: &Effect,
        bearer: UnitId,
        path: Path,
        parent: &Frame,
    ) {
        if steps.is_empty() || effect.inert {
            return;
        }
        let mut frame = parent.sets_off(effect.credit, path);
        self.describe(effect, &mut frame, bearer);
        let names = &self.rules.effects[effect.effect_type].captures;
        let bindings = effect.captures.bindings(names, &self.state.units);
        self.run_hook(steps, &frame, bindings);
    }

    fn end_effect(&mut self, seat: Seat, index: usize, expired: bool, parent: &Frame) {
        let bearer = self.unit(seat).id;
        let effect = self.unit_mut(seat).effects.remove(index);
        let def = &self.rules.effects[effect.effect_type];
        self.effects_changed(seat, def, parent);
        let path = |hook: Hook| effect.path.turn(Turn::Hook, hook as u32);
        if expired {
            self.run_effect_hook(&def.on_expire, &effect, bearer, path(Hook::Expire), parent);
        }
        self.run_effect_hook(&def.on_remove, &effect, bearer, path(Hook::Remove), parent);
    }

    /// Ends each effect that the unit has now and that `ends` picks, oldest first.
    pub fn end_effects(
        &mut self,
        seat: Seat,
        parent: &Frame,
        mut ends: impl FnMut(&EffectDef, &Effect) -> bool,
    ) {
        self.each_effect(seat, |cx, index| {
            let effect = &cx.unit(seat).effects[index];
            if ends(&cx.rules.effects[effect.effect_type], effect) {
                cx.end_effect(seat, index, false, parent);
            }
        });
    }

    /// Visits the effects that the unit has now, oldest first, however `visit` changes the list.
    fn each_effect(&mut self, seat: Seat, mut visit: impl FnMut(&mut Self, usize)) {
        let (mut from, below) = (0, self.unit(seat).next_serial);
        while let Some(index) = self.unit(seat).effect_from(from) {
            let serial = self.unit(seat).effects[index].serial;
            if serial >= below {
                break;
            }
            from = serial + 1;
            visit(self, index);
        }
    }

    /// Takes stacks from the instances of every source, oldest first.
    pub fn remove_stacks(&mut self, seat: Seat, id: EffectTypeId, mut stacks: u32, parent: &Frame) {
        self.each_effect(seat, |cx, index| {
            let effect = &mut cx.unit_mut(seat).effects[index];
            if effect.effect_type != id || stacks == 0 {
                return;
            }
            let taken = stacks.min(effect.stacks.into());
            stacks -= taken;
            if taken == u32::from(effect.stacks) {
                cx.end_effect(seat, index, false, parent);
            } else {
                effect.stacks -= taken as u16;
                cx.effects_changed(seat, &cx.rules.effects[id], parent);
            }
        });
    }

    /// Ends up to `count` effects with the tag, each as likely as any other.
    pub fn dispel(&mut self, seat: Seat, tag: TagId, mut count: u32, scope: &Scope<'_>) {
        // Each unit has its own stream, so that one more target changes nothing for the others.
        let (parent, mut rng) = (scope.frame, scope.path.to(self.unit(seat).id).rng());
        let tagged = |effect: &&Effect| self.rules.effects[effect.effect_type].tags.contains(&tag);
        let mut left = self.unit(seat).effects.iter().filter(tagged).count() as i32;
        self.end_effects(seat, parent, |def, _| {
            if !def.tags.contains(&tag) {
                return false;
            }
            let picked = (rng.next_below(left) as u32) < count;
            left -= 1;
            count -= u32::from(picked);
            picked
        });
    }

    /// Every pulse of the tick, then every expiry.
    pub fn run_effects(&mut self) {
        let mut due = std::mem::take(&mut self.scratch.due);
        let (units, tick) = (&self.state.units, self.state.tick);
        let seats = units
            .seats()
            .zip(&units.due)
            .filter(|(_, due)| **due <= tick);
        due.extend(seats.map(|(seat, _)| (units.ids[usize::from(seat.0)], seat)));
        // A client seats units in another order than the server.
        due.sort_unstable();
        for (index, &(_, seat)) in due.iter().enumerate() {
            let ahead = |places: usize| due.get(index + places).map(|it| &self.state.units[it.1]);
            // Each of these reads what the one before asked for.
            ahead(9).inspect(|unit| unit.prefetch_head());
            let effects = |places| ahead(places).map_or(&[][..], |unit| &unit.effects);
            effects(6).iter().for_each(|it| prefetch(&it.next_pulse));
            let pulsing = effects(3).iter().filter(|it| it.is_due(self.now()));
            pulsing.for_each(prefetch);
            self.pulse_all(seat);
        }
        for (_, seat) in due.drain(..) {
            if self.state.units.due[usize::from(seat.0)] <= tick {
                self.each_effect(seat, |cx, index| cx.expire(seat, index));
                self.state.units.reschedule(seat);
            }
        }
        self.scratch.due = due;
    }

    /// Runs the due pulses of the effects that the unit has now, oldest effect first.
    fn pulse_all(&mut self, seat: Seat) {
        let (now, below) = (self.now(), self.unit(seat).next_serial);
        let mut from = 0;
        let next = |unit: &Unit, from: u32| {
            let is_due = |it: &Effect| it.is_due(now) && (from..below).contains(&it.serial);
            unit.effects.iter().position(is_due)
        };
        while let Some(index) = next(self.unit(seat), from) {
            from = self.unit(seat).effects[index].serial;
            self.pulse(seat, index);
        }
        self.state.units.reschedule(seat);
    }

    /// Runs one pulse, which is due.
    fn pulse(&mut self, seat: Seat, index: usize) {
        let now = self.now();
        let effect = &mut self.unit_mut(seat).effects[index];
        let time = effect.next_pulse;
        // Pulses further behind than a tick could only come from a forged state.
        effect.next_pulse = time.max(now - Time::TICK - Time::TICK) + effect.every.max(Time(1));
        effect.pulses = effect.pulses.wrapping_add(1);
        let unit = self.unit(seat);
        let effect = &unit.effects[index];
        if unit.is_alive() && !effect.inert {
            let def = &self.rules.effects[effect.effect_type];
            let bindings = effect.captures.bindings(&def.captures, &self.state.units);
            let path = effect.path.turn(Turn::Pulse, effect.pulses);
            let mut frame = self.root(effect.credit, path, time);
            self.describe(effect, &mut frame, unit.id);
            frame.pulse = Some(Pulse::new(effect.path, effect.pulses, effect.every));
            self.begin_chain();
            self.run_hook(&def.on_pulse, &frame, bindings);
        }
    }

    fn expire(&mut self, seat: Seat, index: usize) {
        let serial = self.unit(seat).effects[index].serial;
        while let Some(index) = self.unit(seat).effect_index(serial) {
            let effect = &self.unit(seat).effects[index];
            if effect.expires > self.now() {
                break;
            }
            // After one stack has gone, a pulse may fall between its expiry and the next.
            if effect.is_due(self.now()) {
                self.pulse(seat, index);
                continue;
            }
            let def = &self.rules.effects[effect.effect_type];
            let frame = self.root(effect.credit, effect.path, effect.expires);
            self.begin_chain();
            let effect = &mut self.unit_mut(seat).effects[index];
            if def.expire_one && effect.stacks > 1 {
                effect.stacks -= 1;
                effect.expires += effect.span;
                self.effects_changed(seat, def, &frame);
            } else {
                self.end_effect(seat, index, true, &frame);
            }
        }
    }

    /// Ends the effects that a zone held until this tick and has not renewed.
    pub fn release_held(&mut self, seat: Seat) {
        self.each_effect(seat, |cx, index| {
            let effect = &mut cx.state.units[seat].effects[index];
            match effect.tenure {
                Tenure::Renewed => effect.tenure = Tenure::Held,
                Tenure::Held if !effect.inert => {
                    let (credit, path) = (effect.credit, effect.path);
                    cx.begin_chain();
                    cx.end_effect(seat, index, false, &cx.root(credit, path, cx.now()));
                }
                _ => {}
            }
        });
    }
}

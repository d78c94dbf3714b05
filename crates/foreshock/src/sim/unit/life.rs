//! Death, revival and respawning, and the sleep of units that have nothing to do.

use std::mem;

use crate::limits::{Limit, ROUNDS_PER_TICK_MAX};
use crate::query::scope::Scope;
use crate::rules::defs::Proc;
use crate::rules::table::ResourceId;
use crate::sim::cx::Cx;
use crate::space::Vec3;
use crate::state::effect::Lifetime;
use crate::state::events::Event;
use crate::state::ids::UnitId;
use crate::state::time::{Quantity, Time};
use crate::state::unit::Controller;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Brings back a unit at zero health, where it lies.
    pub(in crate::sim) fn revive(&mut self, unit_index: UnitIndex, health: f64, scope: &Scope<'_>) {
        if self.unit(unit_index).is_alive() {
            return;
        }
        let health = self.config.rate.quantity(health).max(Quantity(1));
        self.set_pool(unit_index, ResourceId::HEALTH, health, scope.frame.time);
        if self.unit(unit_index).is_alive() {
            self.rise(unit_index, self.unit(unit_index).position);
            let event = self.own_event(
                unit_index,
                scope.frame,
                scope.path.to(self.unit(unit_index).id),
            );
            self.apply_passives(unit_index, &event);
        }
    }

    /// Begins a new life, unless the unit was saved in the same tick that it fell.
    fn rise(&mut self, unit_index: UnitIndex, feet: Vec3) {
        let now = self.now();
        let unit = self.unit_mut(unit_index);
        (unit.killing_blow, unit.free_at) = (None, now);
        if unit.respawn_at.take().is_some() {
            unit.life = unit.life.wrapping_add(1);
            let unit = unit.id;
            self.scratch.unit.risen.push(unit);
            self.relocate(unit_index, feet);
            self.update_stats(unit_index);
            self.emit(Event::Revived { unit });
        } else {
            self.renew_auras(unit_index);
        }
    }

    /// A unit that is revived in the tick of its fatal hit stays in the same life, but what it
    /// carries may have ended meanwhile. Then the rest ends too, and its passives restore theirs.
    fn renew_auras(&mut self, unit_index: UnitIndex) {
        let (id, past_life) = (
            self.unit(unit_index).id,
            self.unit(unit_index).life.wrapping_sub(1),
        );
        let objects = &mut self.state.objects;
        if !objects.iter().any(|it| it.ended && it.attached == Some(id)) {
            return;
        }
        for index in 0..objects.len() {
            if objects[index].attached == Some(id) {
                objects[index].life = past_life;
            }
        }
        let effects = self.unit_mut(unit_index).effects.iter_mut();
        for passive in effects.filter(|it| it.lifetime == Lifetime::Passive) {
            passive.captures.source_life = past_life;
        }
        self.scratch.unit.risen.push(id);
    }

    /// Runs deaths, and then respawns. A death may cause another, which runs in the same tick.
    pub(in crate::sim) fn run_lives(&mut self) {
        // Each pass is for deaths that the last one caused. Hooks that revive could go on for ever.
        for round in 1..=ROUNDS_PER_TICK_MAX {
            let mut any = false;
            for index in 0..self.scratch.awake.len() {
                let unit_index = self.scratch.awake[index];
                if !self.unit(unit_index).is_alive() && self.unit(unit_index).respawn_at.is_none() {
                    if round == ROUNDS_PER_TICK_MAX {
                        self.report_limit(Limit::Rounds, self.unit(unit_index).id);
                    }
                    self.die(unit_index);
                    any = true;
                }
            }
            if !any {
                break;
            }
        }
        for index in 0..self.scratch.awake.len() {
            let unit_index = self.scratch.awake[index];
            if self.unit(unit_index).respawn_at.is_none() {
                continue;
            }
            self.end_trade(unit_index);
            if self
                .unit(unit_index)
                .respawn_at
                .is_some_and(|at| at <= self.now())
            {
                self.respawn(unit_index);
            }
        }
        // Last, because a unit that `on_death` revives loses its old effects only after that.
        while let Some(unit) = self.scratch.unit.risen.pop() {
            if let Some(unit_index) = self.living(unit) {
                let event = self.begin_event(unit_index);
                self.restore_passives(unit_index, &event);
            }
        }
    }

    /// Interrupts what a dead player is still casting, once its trade window has closed.
    fn end_trade(&mut self, unit_index: UnitIndex) {
        let unit = self.unit(unit_index);
        let respawns = unit.respawn_at.is_some_and(|at| at <= self.now());
        if unit.respawn_at.is_some()
            && unit.is_casting()
            && (respawns || !self.read().is_trading(unit))
        {
            let event = self.begin_event(unit_index);
            self.interrupt(unit_index, &event);
        }
    }

    /// How long the unit would stay dead; `None` if its type does not respawn.
    pub(super) fn respawn_wait(&self, unit_index: UnitIndex) -> Option<Time> {
        let respawn = self.rules.units[self.unit(unit_index).unit_type]
            .respawn
            .as_ref();
        respawn.map(|wait| self.config.rate.span(self.eval_on(unit_index, wait)))
    }

    /// The part of a death that runs no steps and gives no event. An import of a dead unit does
    /// only this.
    pub(super) fn end_life(&mut self, unit_index: UnitIndex, respawn_at: Time) {
        self.cut_shove_short(unit_index);
        let unit = self.unit_mut(unit_index);
        (unit.respawn_at, unit.killing_blow) = (Some(respawn_at), None);
        unit.discontinuities = unit.discontinuities.wrapping_add(1);
    }

    fn die(&mut self, unit_index: UnitIndex) {
        let mut event = self.begin_event(unit_index);
        let unit = self.unit(unit_index);
        let (id, killing_blow, below_serial) = (unit.id, unit.killing_blow, unit.next_serial);
        let wait = self.respawn_wait(unit_index).unwrap_or(Time::NEVER);
        self.end_life(unit_index, self.now() + wait);
        if let Some(killing_blow) = killing_blow {
            (event.cause, event.credit.proc_chain) = (killing_blow.cause, killing_blow.proc_chain);
            event.path.key = killing_blow.path.for_other_unit().key;
        }
        let killer = killing_blow.map(|killing_blow| killing_blow.source);
        let killer = killer.filter(|id| *id != UnitId::UNKNOWN);
        self.emit(Event::Died { unit: id, killer });
        if !self.read().is_trading(self.unit(unit_index)) {
            self.interrupt(unit_index, &event);
        }
        self.run_procs(
            self.listeners(id),
            Proc::Death,
            killer.unwrap_or(id),
            &event,
        );
        let mut credited = killer;
        while let Some(killer) = credited.filter(|killer| *killer != id) {
            self.run_procs(self.listeners(killer), Proc::Kill, id, &event);
            credited = self.credited_owner(killer).filter(|_| self.spend_steps(1));
        }
        self.keep_last_pulses(unit_index);
        // What `on_death` applied after a revive belongs to the new life.
        self.end_effects(unit_index, &event, |_, effect| {
            effect.lifetime != Lifetime::Passive && effect.serial < below_serial
        });
        self.update_stats(unit_index);
    }

    fn respawn(&mut self, unit_index: UnitIndex) {
        let event = self.begin_event(unit_index);
        self.state
            .fill_resources(self.rules, self.config, unit_index);
        if !self.unit(unit_index).is_alive() {
            // It can hold no health for now, so it tries again.
            self.unit_mut(unit_index).respawn_at = Some(self.now() + Time::TICK);
            return;
        }
        self.rise(unit_index, self.unit(unit_index).home);
        self.apply_passives(unit_index, &event);
        if self.unit(unit_index).is_alive() {
            self.state
                .fill_resources(self.rules, self.config, unit_index);
        }
    }

    /// Lets each unit with nothing left to do sleep, and removes summons whose time is up.
    pub(in crate::sim) fn sleep_idle_units(&mut self) {
        let mut awake = mem::take(&mut self.scratch.awake);
        let mut leaving = mem::take(&mut self.scratch.unit.leaving);
        for unit_index in awake.drain(..) {
            self.state.units.awake[usize::from(unit_index.0)] = self.stays_awake(unit_index);
            if self.unit(unit_index).leaves_at <= self.now() {
                leaving.push(self.unit(unit_index).id);
            }
        }
        leaving.drain(..).for_each(|unit| self.remove_unit(unit));
        (self.scratch.awake, self.scratch.unit.leaving) = (awake, leaving);
    }

    fn stays_awake(&self, unit_index: UnitIndex) -> bool {
        let unit = self.unit(unit_index);
        let input = &unit.control.input;
        let regenerates = |id| self.regen_rate(unit_index, id).is_some();
        // A client never lets its own unit sleep, so neither may the server.
        unit.controller == Controller::Player
            || unit.has_moved
            || unit.locomotion.support.is_some()
            || unit.locomotion.ride.is_some()
            || (unit.figure.clip != 0 && self.is_finishing_a_clip(unit))
            || self.hooks.moving_scenery().is_some()
            || input.movement != [0.0; 2]
            || input.host != [0; 4]
            || unit.is_casting()
            || unit.status.compelled
            || !unit.presses.is_empty()
            || unit.shove.is_some()
            || unit.status.in_zone
            || unit.leaves_at < Time::NEVER
            || match unit.respawn_at {
                Some(at) => at < Time::NEVER,
                None => !unit.is_alive() || self.rules.all::<ResourceId>().any(regenerates),
            }
    }
}

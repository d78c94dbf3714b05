//! Arriving, dying, coming back and leaving.

use super::command::{CommandError, Spawn};
use super::cx::Cx;
use super::effect::{Application, Tenure};
use super::events::Event;
use super::frame::{Credit, Frame, Scope};
use super::ids::{Path, Turn, UnitId};
use super::settings::Stage;
use super::state::{Seat, State};
use super::time::{Quantity, Time};
use super::unit::{Body, Driver, Summoned};
use crate::limits::{Limit, ROUNDS_PER_TICK_MAX};
use crate::rules::Rules;
use crate::rules::defs::Proc;
use crate::rules::formula::{Place, Role, finite};
use crate::rules::table::{EffectTypeId, ResourceId, UnitTypeId};
use crate::space::{Capsule, Vec3};

impl State {
    /// Seats a new unit. Its effects run steps, so they wait for [`Cx::arrive`].
    pub fn spawn(
        &mut self,
        rules: &Rules,
        stage: &Stage,
        spawn: &Spawn,
    ) -> Result<Seat, CommandError> {
        let id = self.roster.take().ok_or(CommandError::TooManyUnits)?;
        let position = spawn.position.bounded();
        let body = Body {
            position,
            home: position,
            facing: Vec3::from_yaw(spawn.facing_degrees.to_radians()),
            key: stage.unit_key(id.to_bits()),
            free_at: self.now(),
            // The mover must see it once, in case it stands on nothing.
            stirred: true,
            ..Body::new(id, spawn.unit_type, spawn.team)
        };
        let seat = self.units.insert(rules, body);
        for (stat, value) in &spawn.stats {
            self.units[seat].set_base(*stat, Some(finite(*value)));
        }
        self.derive(rules, stage, seat);
        self.fill(rules, stage, seat);
        Ok(seat)
    }
}

impl Cx<'_> {
    /// Gives a new unit its effects, and then the resources that they may have changed the size of.
    pub fn arrive(&mut self, seat: Seat, spawn: &Spawn, event: &Frame) {
        self.apply_passives(seat, event);
        let effects = spawn.effects.iter().copied();
        self.apply_to_self(seat, effects, Tenure::Spawned, event);
        if self.unit(seat).is_alive() {
            self.state.fill(self.rules, self.stage, seat);
        }
        self.check_maximums(seat);
        for (resource, amount) in &spawn.resources {
            self.set_pool(
                seat,
                *resource,
                self.stage.rate.quantity(*amount),
                self.now(),
            );
        }
        let wait = (Time::of_tick(spawn.starts_at) - self.now()).max(Time::ZERO);
        for pool in &mut self.unit_mut(seat).pools {
            pool.regen_from += wait;
        }
    }

    /// Applies those that it lacks.
    pub fn apply_passives(&mut self, seat: Seat, event: &Frame) {
        let passives = &self.rules.units[self.unit(seat).unit_type].effects;
        self.apply_to_self(seat, passives.iter().copied(), Tenure::Passive, event);
    }

    pub fn apply_to_self(
        &mut self,
        seat: Seat,
        effects: impl Iterator<Item = EffectTypeId>,
        tenure: Tenure,
        event: &Frame,
    ) {
        for (effect, index) in effects.zip(0u64..) {
            let mut held = self.unit(seat).effects.iter();
            if tenure == Tenure::Passive
                && held.any(|it| it.effect_type == effect && it.tenure == tenure)
            {
                continue;
            }
            let list = u64::from(tenure == Tenure::Passive);
            let path = event.path.turn(Turn::Step, list << 32 | index);
            let frame = Frame { path, ..*event };
            let application = Application {
                tenure,
                ..(effect, 1, None).into()
            };
            self.in_scope(&frame, |cx, scope| cx.apply(seat, application, scope));
        }
    }

    pub fn summon(&mut self, unit_type: UnitTypeId, at: Place, lifetime: Time, scope: &Scope<'_>) {
        let (frame, def) = (scope.frame, &self.rules.units[unit_type]);
        let source = self.state.units.get(scope.source());
        let ground = || frame.point.unwrap_or_default().flat();
        let body = Capsule {
            feet: source.map_or_else(ground, |unit| unit.position),
            radius: def.radius,
            height: def.height,
        };
        let Some(feet) = self.footing(body, at, scope) else {
            return;
        };
        let mut spawn = Spawn::new(unit_type, frame.credit.team, feet);
        spawn.facing_degrees = self.read().direction(frame).yaw().to_degrees();
        // A unit costs far more than a step, and its passives may summon in turn.
        if !self.spend(64) {
            return;
        }
        let Ok(seat) = self.state.spawn(self.rules, self.stage, &spawn) else {
            return self.report_limit(Limit::Units, scope.source());
        };
        let owner = self.read().unit_of(Role::Source, scope);
        let elder = owner.and_then(|owner| owner.summoned);
        self.unit_mut(seat).summoned = Some(Summoned {
            owner: scope.source(),
            root_owner: elder.map_or(scope.source(), |it| it.root_owner),
            at: frame.time,
        });
        self.scratch.has_summoned = true;
        self.scratch.awake.push(seat);
        self.scratch.nearby.note_jump(seat);
        self.unit_mut(seat).leaves_at = frame.time + lifetime;
        let (unit, by) = (self.unit(seat).id, scope.source());
        let ability = frame.credit.ability;
        self.emit(Event::Summoned { unit, by, ability });
        let event = self.own_event(seat, frame, scope.path.to(unit));
        self.arrive(seat, &spawn, &event);
    }

    /// A frame in the running chain that acts for the unit in this seat.
    fn own_event(&self, seat: Seat, parent: &Frame, path: Path) -> Frame {
        let credit = Credit::new(self.unit(seat).id, self.unit(seat).team);
        Frame {
            foreign: true,
            viewpoint: None,
            ..parent.sets_off(credit, path.handed_over())
        }
    }

    /// Brings back a unit at zero health, where it lies.
    pub fn revive(&mut self, seat: Seat, health: f64, scope: &Scope<'_>) {
        if self.unit(seat).is_alive() {
            return;
        }
        let health = self.stage.rate.quantity(health).max(Quantity(1));
        self.set_pool(seat, ResourceId::HEALTH, health, scope.frame.time);
        if self.unit(seat).is_alive() {
            self.rise(seat, self.unit(seat).position);
            let event = self.own_event(seat, scope.frame, scope.path.to(self.unit(seat).id));
            self.apply_passives(seat, &event);
        }
    }

    fn rise(&mut self, seat: Seat, feet: Vec3) {
        let now = self.now();
        let unit = self.unit_mut(seat);
        (unit.blow, unit.free_at) = (None, now);
        if unit.respawn_at.take().is_some() {
            unit.life = unit.life.wrapping_add(1);
            let unit = unit.id;
            self.scratch.risen.push(unit);
            self.leap(seat, feet);
            self.restat(seat);
            self.emit(Event::Revived { unit });
        } else {
            self.renew_auras(seat);
        }
    }

    /// A unit that is revived in the tick of its fatal hit stays in the same life, but what it
    /// carries may have ended meanwhile. Then the rest ends too, and its passives restore theirs.
    fn renew_auras(&mut self, seat: Seat) {
        let (id, past_life) = (self.unit(seat).id, self.unit(seat).life.wrapping_sub(1));
        let objects = &mut self.state.objects;
        if !objects.iter().any(|it| it.ended && it.attached == Some(id)) {
            return;
        }
        for index in 0..objects.len() {
            if objects[index].attached == Some(id) {
                objects[index].life = past_life;
            }
        }
        let effects = self.unit_mut(seat).effects.iter_mut();
        for passive in effects.filter(|it| it.tenure == Tenure::Passive) {
            passive.captures.source_life = past_life;
        }
        self.scratch.risen.push(id);
    }

    /// Deaths, then respawns. A death may cause another, which is dealt with in the same tick.
    pub fn run_lives(&mut self) {
        // Each pass is for deaths that the last one caused. Hooks that revive could go on for ever.
        for round in 1..=ROUNDS_PER_TICK_MAX {
            let mut any = false;
            for index in 0..self.scratch.awake.len() {
                let seat = self.scratch.awake[index];
                if !self.unit(seat).is_alive() && self.unit(seat).respawn_at.is_none() {
                    if round == ROUNDS_PER_TICK_MAX {
                        self.report_limit(Limit::Rounds, self.unit(seat).id);
                    }
                    self.die(seat);
                    any = true;
                }
            }
            if !any {
                break;
            }
        }
        for index in 0..self.scratch.awake.len() {
            let seat = self.scratch.awake[index];
            if self
                .unit(seat)
                .respawn_at
                .is_some_and(|at| at <= self.now())
            {
                self.respawn(seat);
            }
        }
        // Last, because a unit that `on_death` revives loses its old effects only after that.
        while let Some(unit) = self.scratch.risen.pop() {
            if let Some(seat) = self.living(unit) {
                let event = self.begin_event(seat);
                self.restore_passives(seat, &event);
            }
        }
    }

    /// How long the unit would stay dead; `None` if its type does not respawn.
    pub fn respawn_wait(&self, seat: Seat) -> Option<Time> {
        let respawn = self.rules.units[self.unit(seat).unit_type].respawn.as_ref();
        respawn.map(|wait| self.stage.rate.span(self.eval_on(seat, wait)))
    }

    /// The part of a death that runs no steps and gives no event. An import of a dead unit does
    /// only this.
    pub fn end_life(&mut self, seat: Seat, respawn_at: Time) {
        let unit = self.unit_mut(seat);
        (unit.respawn_at, unit.shove, unit.blow) = (Some(respawn_at), None, None);
        unit.leap = unit.leap.wrapping_add(1);
    }

    fn die(&mut self, seat: Seat) {
        let mut event = self.begin_event(seat);
        let unit = self.unit(seat);
        let (id, blow, below_serial) = (unit.id, unit.blow, unit.next_serial);
        let wait = self.respawn_wait(seat).unwrap_or(Time::NEVER);
        self.end_life(seat, self.now() + wait);
        if let Some(blow) = blow {
            (event.cause, event.credit.lineage) = (blow.marks, blow.lineage);
            event.path.key = blow.path.handed_over().key;
        }
        let killer = blow.map(|blow| blow.source);
        let killer = killer.filter(|id| *id != UnitId::UNKNOWN);
        self.emit(Event::Died { unit: id, killer });
        self.interrupt(seat, &event);
        self.procs(self.audience(id), Proc::Death, killer.unwrap_or(id), &event);
        if let Some(killer) = killer.filter(|killer| *killer != id) {
            self.procs(self.audience(killer), Proc::Kill, id, &event);
        }
        // What `on_death` applied after a revive belongs to the new life.
        self.end_effects(seat, &event, |_, effect| {
            effect.tenure != Tenure::Passive && effect.serial < below_serial
        });
        self.restat(seat);
    }

    fn respawn(&mut self, seat: Seat) {
        let event = self.begin_event(seat);
        self.state.fill(self.rules, self.stage, seat);
        if !self.unit(seat).is_alive() {
            self.unit_mut(seat).respawn_at = Some(Time::NEVER);
            return;
        }
        self.rise(seat, self.unit(seat).home);
        self.apply_passives(seat, &event);
        if self.unit(seat).is_alive() {
            self.state.fill(self.rules, self.stage, seat);
        }
    }

    /// Takes a unit out of the world, with no hooks. Every [`Seat`] held so far is void after it.
    pub fn remove(&mut self, unit: UnitId) {
        if let Some(last) = self.state.units.get(unit) {
            self.state.departed.insert(last);
            self.state.units.remove(unit);
            self.state.roster.give_back(unit);
            self.scratch.nearby.invalidate();
            self.emit(Event::Removed { unit });
        }
    }

    /// Lets each unit with nothing left to do sleep, and removes summons whose time is up.
    pub fn retire(&mut self) {
        let mut awake = std::mem::take(&mut self.scratch.awake);
        let mut leaving = std::mem::take(&mut self.scratch.leaving);
        for seat in awake.drain(..) {
            self.state.units.awake[usize::from(seat.0)] = self.is_restless(seat);
            if self.unit(seat).leaves_at <= self.now() {
                leaving.push(self.unit(seat).id);
            }
        }
        leaving.drain(..).for_each(|unit| self.remove(unit));
        (self.scratch.awake, self.scratch.leaving) = (awake, leaving);
    }

    fn is_restless(&self, seat: Seat) -> bool {
        let unit = self.unit(seat);
        let input = &unit.control.input;
        let regenerates = |id| self.regenerating(seat, id).is_some();
        // A client never lets its own unit sleep, so neither may the server.
        unit.driver == Driver::Player
            || unit.stirred
            || input.movement != [0.0; 2]
            || input.host != [0; 4]
            || unit.cast.is_some()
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

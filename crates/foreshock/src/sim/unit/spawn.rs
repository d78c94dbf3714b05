//! Units entering and leaving the world.

use crate::limits::Limit;
use crate::query::scope::Scope;
use crate::rules::Rules;
use crate::rules::formula::{Place, Role, finite};
use crate::rules::table::{EffectTypeId, UnitTypeId};
use crate::sim::cx::Cx;
use crate::sim::effect::apply::Application;
use crate::space::{Capsule, Vec3};
use crate::state::State;
use crate::state::command::{CommandError, Spawn};
use crate::state::credit::Credit;
use crate::state::effect::Lifetime;
use crate::state::events::Event;
use crate::state::frame::Frame;
use crate::state::ids::{Branch, Path, UnitId};
use crate::state::settings::Config;
use crate::state::time::Time;
use crate::state::unit::{Body, Summoned};
use crate::state::units::UnitIndex;

impl State {
    /// Adds a new unit. Its effects run steps, so they wait for its arrival in the next step.
    pub fn spawn(
        &mut self,
        rules: &Rules,
        config: &Config,
        spawn: &Spawn,
    ) -> Result<UnitIndex, CommandError> {
        let id = self.id_allocator.take().ok_or(CommandError::TooManyUnits)?;
        let position = spawn.position.bounded();
        // A bot plays only the ticks after the last input, so that holds it until its start.
        let bot = rules.units[spawn.unit_type].bot;
        let body = Body {
            position,
            home: position,
            facing: Vec3::from_yaw(spawn.facing_degrees.to_radians()),
            key: config.unit_key(id.to_bits()),
            free_at: self.now(),
            // The mover must see it once, in case it stands on nothing.
            has_moved: true,
            last_input_tick: bot.map_or(0, |_| spawn.starts_at.saturating_sub(1)),
            ..Body::new(id, spawn.unit_type, spawn.team)
        };
        let unit_index = self.units.insert(rules, body);
        for (stat, value) in &spawn.stats {
            self.units[unit_index].set_base(*stat, Some(finite(*value)));
        }
        self.derive(rules, config, unit_index);
        self.fill_resources(rules, config, unit_index);
        Ok(unit_index)
    }
}

impl Cx<'_> {
    /// Gives a new unit its effects, and then the resources that they may have changed the size of.
    pub(in crate::sim) fn arrive(&mut self, unit_index: UnitIndex, spawn: &Spawn, event: &Frame) {
        self.apply_passives(unit_index, event);
        let effects = spawn.effects.iter().copied();
        self.apply_to_self(unit_index, effects, Lifetime::Spawned, event);
        if self.unit(unit_index).is_alive() {
            self.state
                .fill_resources(self.rules, self.config, unit_index);
        }
        self.check_maximums(unit_index);
        for (resource, amount) in &spawn.resources {
            self.set_pool(
                unit_index,
                *resource,
                self.config.rate.quantity(*amount),
                self.now(),
            );
        }
        let wait = (Time::of_tick(spawn.starts_at) - self.now()).max(Time::ZERO);
        for pool in &mut self.unit_mut(unit_index).pools {
            pool.regen_from += wait;
        }
    }

    /// Applies the passives that the unit lacks.
    pub(super) fn apply_passives(&mut self, unit_index: UnitIndex, event: &Frame) {
        let passives = &self.rules.units[self.unit(unit_index).unit_type].effects;
        self.apply_to_self(
            unit_index,
            passives.iter().copied(),
            Lifetime::Passive,
            event,
        );
    }

    /// Applies effects with the unit as its own applier.
    pub(in crate::sim) fn apply_to_self(
        &mut self,
        unit_index: UnitIndex,
        effects: impl Iterator<Item = EffectTypeId>,
        lifetime: Lifetime,
        event: &Frame,
    ) {
        for (effect, index) in effects.zip(0u64..) {
            let mut held = self.unit(unit_index).effects.iter();
            if lifetime == Lifetime::Passive
                && held.any(|it| it.effect_type == effect && it.lifetime == lifetime)
            {
                continue;
            }
            let list = u64::from(lifetime == Lifetime::Passive);
            let path = event.path.branch(Branch::Step, list << 32 | index);
            let frame = Frame { path, ..*event };
            let application = Application {
                lifetime,
                ..Application::new(effect, 1)
            };
            self.in_scope(&frame, |cx, scope| cx.apply(unit_index, application, scope));
        }
    }

    /// The `summon` verb.
    pub(in crate::sim) fn summon(
        &mut self,
        unit_type: UnitTypeId,
        at: Place,
        lifetime: Time,
        scope: &Scope<'_>,
    ) {
        let (frame, def) = (scope.frame, &self.rules.units[unit_type]);
        let source = self.state.units.get(scope.source());
        let ground = || frame.point.unwrap_or_default().flat();
        let body = Capsule {
            feet: source.map_or_else(ground, |unit| unit.position),
            radius: def.radius,
            height: def.height,
        };
        let Some(feet) = self.read().landing_spot(body, at, scope) else {
            return;
        };
        let mut spawn = Spawn::new(unit_type, frame.credit.team, feet);
        spawn.facing_degrees = self.read().direction(frame).yaw().to_degrees();
        if !self.mode.makes_summons() {
            return;
        }
        // A unit costs far more than a step, and its passives may summon in turn.
        if !self.spend_steps(64) {
            return;
        }
        let Ok(unit_index) = self.state.spawn(self.rules, self.config, &spawn) else {
            return self.report_limit(Limit::Units, scope.source());
        };
        let owner = self.read().unit_of(Role::Source, scope);
        let elder = owner.and_then(|owner| owner.summoned);
        self.unit_mut(unit_index).summoned = Some(Summoned {
            owner: scope.source(),
            root_owner: elder.map_or(scope.source(), |it| it.root_owner),
            at: frame.time,
        });
        self.scratch.unit.has_summoned = true;
        self.scratch.awake.push(unit_index);
        self.scratch.broad_phase.note_moved(unit_index);
        self.unit_mut(unit_index).leaves_at = frame.time + lifetime;
        let (unit, by) = (self.unit(unit_index).id, scope.source());
        let ability = frame.credit.ability;
        self.emit(Event::Summoned { unit, by, ability });
        let event = self.own_event(unit_index, frame, scope.path.to(unit));
        self.arrive(unit_index, &spawn, &event);
    }

    /// A frame in the running chain that acts for this unit.
    pub(super) fn own_event(&self, unit_index: UnitIndex, parent: &Frame, path: Path) -> Frame {
        let credit = Credit::new(self.unit(unit_index).id, self.unit(unit_index).team);
        Frame {
            foreign: true,
            viewpoint: None,
            ..parent.sets_off(credit, path.for_other_unit())
        }
    }

    /// Takes a unit out of the world, with no hooks. That changes other units' indices.
    pub(in crate::sim) fn remove_unit(&mut self, unit: UnitId) {
        if let Some(last) = self.state.units.get(unit) {
            self.state.departed.insert(last);
            self.state.units.remove(unit);
            self.state.id_allocator.give_back(unit);
            self.scratch.broad_phase.invalidate();
            self.emit(Event::Removed { unit });
        }
    }
}

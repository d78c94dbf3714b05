//! Units entering and leaving the world.

use crate::rules::Rules;
use crate::rules::formula::finite;
use crate::rules::table::EffectTypeId;
use crate::sim::cx::Cx;
use crate::sim::effect::apply::Application;
use crate::space::Vec3;
use crate::state::State;
use crate::state::command::{CommandError, Spawn};
use crate::state::credit::Credit;
use crate::state::effect::Lifetime;
use crate::state::events::Event;
use crate::state::frame::Frame;
use crate::state::ids::{Branch, Path, UnitId};
use crate::state::settings::Config;
use crate::state::time::Time;
use crate::state::unit::Body;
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
            for (other, _) in last.pairs.clone() {
                self.unpair(other, unit);
            }
            self.state.units.remove(unit);
            self.state.id_allocator.give_back(unit);
            self.scratch.broad_phase.invalidate();
            self.emit(Event::Removed { unit });
        }
    }
}

//! The effects on bevy_gauge's attributes.
//!
//! It has no timers, so it is given the cheapest: a list of pulses for each tick of the second. A
//! pulse reads health by its interned id and writes it with `set_base`, which is what an instant
//! comes down to after its parsing and allocating. No schedule runs.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_gauge::attribute_id::{AttributeId, Interner};
use bevy_gauge::prelude::*;

use super::{ARMOUR, ARMOUR_ADDED, Crowd, DAMAGE, HEALTH, POWER, POWER_FACTOR, UNITS, Unit};
use crate::clock::TICK_RATE;

pub struct Gauge {
    app: App,
    attributes: SystemState<AttributesMut<'static, 'static>>,
    health: AttributeId,
    units: Vec<Entity>,
    /// The bearer and damage of each pulse, by tick of the second.
    wheel: [Vec<(Entity, f32)>; TICK_RATE],
    /// Joins the wheel once the next tick has pulsed.
    applied: Vec<(Entity, f32)>,
    tick: usize,
    pulses: usize,
}

impl Crowd for Gauge {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(AttributesPlugin);
        let world = app.world_mut();
        let units = world.spawn_batch((0..UNITS).map(|_| Attributes::new()));
        let units: Vec<Entity> = units.collect();
        let mut state = SystemState::<AttributesMut>::new(world);
        let mut attributes = state.get_mut(world).unwrap();
        for &unit in &units {
            attributes.flat_attribute(unit, "health", HEALTH);
            attributes.flat_attribute(unit, "armour", ARMOUR);
            // A product multiplies by one more than each modifier.
            attributes.add_modifier_with_reduce(unit, "power", POWER - 1.0, ReduceFn::Product);
        }
        Self {
            app,
            attributes: state,
            health: Interner::global().get_or_intern("health"),
            units,
            wheel: Default::default(),
            applied: Vec::new(),
            tick: 0,
            pulses: 0,
        }
    }

    fn apply(&mut self, unit: usize, effect: usize) {
        let mut attributes = self.attributes.get_mut(self.app.world_mut()).unwrap();
        let unit = self.units[unit];
        match effect {
            0 => attributes.add_modifier(unit, "armour", ARMOUR_ADDED),
            1 => attributes.add_modifier(unit, "power", POWER_FACTOR - 1.0),
            _ => {}
        }
        self.applied.push((unit, DAMAGE[effect].into()));
    }

    fn tick(&mut self) {
        let mut attributes = self.attributes.get_mut(self.app.world_mut()).unwrap();
        let due = &mut self.wheel[self.tick % TICK_RATE];
        for &(unit, damage) in &*due {
            let health = attributes.get_attributes(unit).unwrap().get(self.health);
            attributes.set_base(unit, "health", health - damage);
        }
        self.pulses = due.len();
        due.append(&mut self.applied);
        self.tick += 1;
    }

    fn pulses(&self) -> usize {
        self.pulses
    }

    fn unit(&self, unit: usize) -> Unit {
        let attributes: &Attributes = self.app.world().get(self.units[unit]).unwrap();
        Unit {
            health: attributes.value("health").into(),
            armour: attributes.value("armour").into(),
            power: attributes.value("power").into(),
        }
    }
}

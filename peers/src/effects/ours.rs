//! The effects as content for a [`World`].

use std::sync::Arc;

use foreshock::{Command, EffectTypeId, Event, Rules, Settings, Spawn, Team, UnitId, Vec3, World};

use super::{ARMOUR, ARMOUR_ADDED, Crowd, DAMAGE, HEALTH, POWER, POWER_FACTOR, UNITS, Unit};

pub struct Foreshock {
    world: World,
    units: Vec<UnitId>,
    effects: [EffectTypeId; 3],
}

impl Crowd for Foreshock {
    fn new() -> Self {
        let [first, second, third] = DAMAGE;
        let pack = format!(
            r#"
            [stat.armour]
            [stat.power]

            [unit.mob]
            stats = {{ max_health = {HEALTH}, armour = {ARMOUR}, power = {POWER} }}

            [effect.first]
            every = "1s"
            on_pulse = [{{ damage = {first} }}]
            modifiers = [{{ stat = "armour", add = {ARMOUR_ADDED} }}]

            [effect.second]
            every = "1s"
            on_pulse = [{{ damage = {second} }}]
            modifiers = [{{ stat = "power", multiply = {POWER_FACTOR} }}]

            [effect.third]
            every = "1s"
            on_pulse = [{{ damage = {third} }}]
            "#
        );
        let rules = Arc::new(Rules::from_toml(&pack).unwrap_or_else(|errors| panic!("{errors}")));
        let mut world = World::new(rules.clone(), Settings::seeded(1)).unwrap();
        let mob = rules.find("mob").unwrap();
        let units = (0..UNITS).map(|unit| {
            let position = Vec3::new((unit % 100) as f32, 0.0, (unit / 100) as f32) * 4.0;
            world.spawn(Spawn::new(mob, Team(1), position)).unwrap()
        });
        Self {
            units: units.collect(),
            effects: ["first", "second", "third"].map(|name| rules.find(name).unwrap()),
            world,
        }
    }

    fn apply(&mut self, unit: usize, effect: usize) {
        let command = Command::Apply {
            effect: self.effects[effect],
            stacks: 1,
            duration: None,
            applier: None,
        };
        self.world.command(self.units[unit], command).unwrap();
    }

    fn tick(&mut self) {
        self.world.step(&mut ());
    }

    fn pulses(&self) -> usize {
        let events = self.world.events().iter();
        events.filter(|it| matches!(it, Event::Hit(_))).count()
    }

    fn unit(&self, unit: usize) -> Unit {
        let unit = self.world.view().unit(self.units[unit]).unwrap();
        let stat = |name| unit.stat(self.world.rules().find(name).unwrap());
        Unit {
            health: unit.health(),
            armour: stat("armour"),
            power: stat("power"),
        }
    }
}

//! A world that is driven by name.

use std::sync::Arc;

use foreshock::content::Pack;
use foreshock::{
    Definition, Event, Hit, Hooks, Input, Settings, Spawn, Team, UnitId, UnitView, Vec3, World,
};

pub struct Rig {
    pub world: World,
    /// Every event so far.
    pub events: Vec<Event>,
}

impl Rig {
    pub fn new(content: &str) -> Self {
        let mut pack = Pack::new();
        pack.add_file("test.toml", content);
        let rules = pack.compile().unwrap_or_else(|errors| panic!("{errors}"));
        Self {
            world: World::new(Arc::new(rules), Settings::seeded(1)).unwrap(),
            events: Vec::new(),
        }
    }

    pub fn id<I: Definition>(&self, name: &str) -> I {
        self.world.rules().find(name).expect(name)
    }

    /// A unit on the X axis.
    pub fn spawn(&mut self, unit: &str, team: u32, x: f32) -> UnitId {
        let spawn = Spawn::new(self.id(unit), Team(team), Vec3::X * x);
        self.world.spawn(spawn).unwrap()
    }

    pub fn unit(&self, unit: UnitId) -> UnitView<'_> {
        self.world.view().unit(unit).unwrap()
    }

    /// Taps an ability on the next tick, aimed at a unit.
    pub fn press(&mut self, unit: UnitId, ability: &str, target: UnitId) {
        let mut input = Input::default();
        input.press = Some(self.id(ability));
        input.target = Some(target);
        input.aim = Some(self.unit(target).centre());
        self.world.set_input(unit, input);
    }

    /// Presses, and runs that tick.
    pub fn cast(&mut self, unit: UnitId, ability: &str, target: UnitId) {
        self.press(unit, ability, target);
        self.run(1);
    }

    /// Runs ticks, 30 to the second.
    pub fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.step(&mut ()));
    }

    pub fn step(&mut self, hooks: &mut impl Hooks) {
        self.world.step(hooks);
        self.events.extend_from_slice(self.world.events());
    }

    pub fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.events.iter().filter_map(|event| match event {
            Event::Hit(hit) => Some(hit),
            _ => None,
        })
    }

    pub fn has_died(&self, victim: UnitId, by: Option<UnitId>) -> bool {
        self.events.iter().any(|event| {
            matches!(*event, Event::Died { unit, killer, .. } if (unit, killer) == (victim, by))
        })
    }

    /// The numbers that a unit has taken, in order.
    pub fn taken(&self, unit: UnitId) -> Vec<u32> {
        let hits = self.hits().filter(|hit| hit.target == unit);
        hits.map(|hit| hit.amount).collect()
    }
}

//! A game with its own level, character controller and special cases, around one `World`.
//!
//! Run it with `cargo run -p foreshock --example host_game`.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use foreshock::{
    Command, Contact, Definition, Handlers, Hooks, Input, Refusal, Rules, SavedUnit, Scenery,
    Settings, Spawn, StatId, Team, UnitId, UnitView, Vec3, World,
};

const PACK: &str = r#"
[host]
actions = [{ name = "loot", with = ["gold"] }]
conditions = ["is_night"]
selectors = [{ name = "pack_of", with = ["leader"] }]
events = [{ name = "entered_lava", with = ["heat"] }]

[stat.power]
default = 10

[unit.hunter]
abilities = ["bolt"]
effects = ["mortal"]

[unit.wolf]

[ability.bolt]
cooldown = "2s"
on_cast = [{ to = { ray = 30 }, do = [
  { damage = "source.power + roll(1, 6)" },
  { call = "loot", with = { gold = 5 } },
] }]

[ability.howl]
aim = "unit"
requires = "is_night()"
on_cast = [{ apply = "cowed", to = { host = "pack_of", with = { leader = "target" } } }]

[effect.cowed]
duration = "5s"
modifiers = [{ stat = "move_speed", multiply = 0.5 }]

[effect.mortal]
on_event.entered_lava = [{ damage = "heat" }]
"#;

/// The game's level: an endless gate across the X axis. `foreshock::Mesh` would do for a real one.
struct Gate {
    x: f32,
}

impl Scenery for Gate {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        let normal = Vec3::X * (from.x - self.x).signum();
        let gap = ((from.x - self.x).abs() - radius).max(0.0);
        let closing = (from - to).dot(normal);
        (closing > gap).then(|| Contact::new(gap / closing, normal))
    }
}

/// What the game keeps, and the engine knows nothing of.
#[derive(Default)]
struct Game {
    gate: Option<Gate>,
    night: bool,
    gold: BTreeMap<UnitId, u32>,
    packs: Vec<Vec<UnitId>>,
}

impl Hooks for Game {
    fn scenery(&self) -> Option<&dyn Scenery> {
        Some(self.gate.as_ref()?)
    }
}

fn handlers() -> Handlers<Game> {
    Handlers::<Game>::new()
        .action("loot", ["gold"], |game, (gold,): (u32,), call, _| {
            *game.gold.entry(call.source()).or_default() += gold;
        })
        .condition("is_night", [], |game, (), _| game.night)
        .selector("pack_of", ["leader"], |game, (leader,), _, found| {
            let is_theirs = |pack: &&Vec<_>| pack.first().copied() == leader;
            found.extend(game.packs.iter().filter(is_theirs).flatten());
        })
}

struct Zone {
    world: World,
    game: Game,
    handlers: Handlers<Game>,
}

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

impl Zone {
    fn new(tick_rate: u32) -> Outcome<Self> {
        let (rules, handlers) = (Rules::from_toml(PACK)?, handlers());
        handlers.check(&rules)?;
        let mut settings = Settings::seeded(1);
        settings.tick_rate = tick_rate;
        Ok(Self {
            world: World::new(rules.into(), settings)?,
            game: Game::default(),
            handlers,
        })
    }

    fn id<I: Definition>(&self, name: &str) -> I {
        self.world.rules().find(name).expect("it is in the pack")
    }

    fn unit(&self, unit: UnitId) -> UnitView<'_> {
        self.world.view().unit(unit).expect("it was spawned")
    }

    fn spawn(&mut self, name: &str, team: u32, x: f32) -> Outcome<UnitId> {
        let spawn = Spawn::new(self.id(name), Team(team), Vec3::X * x);
        Ok(self.world.spawn(spawn)?)
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.world.step(&mut self.handlers.with(&mut self.game));
        }
    }

    fn pressing(&self, ability: &str, target: UnitId) -> Input {
        let mut input = Input::default();
        input.press = Some(self.id(ability));
        input.target = Some(target);
        input.aim = Some(self.unit(target).centre());
        input
    }

    fn cast(&mut self, unit: UnitId, ability: &str, target: UnitId) {
        self.world.set_input(unit, self.pressing(ability, target));
        self.run(1);
    }
}

fn main() -> Outcome {
    let mut zone = Zone::new(30)?;
    let hunter = zone.spawn("hunter", 1, 0.0)?;
    let wolves = [zone.spawn("wolf", 2, 10.0)?, zone.spawn("wolf", 2, 25.0)?];
    zone.game.packs.push(wolves.to_vec());

    shoot_through_the_gate(&mut zone, hunter, wolves[0])?;
    howl_at_night(&mut zone, hunter, wolves)?;
    move_a_wolf_by_hand(&mut zone, wolves[1])?;
    cross_the_lava_to_another_zone(&mut zone, hunter)
}

/// Scenery, a change of stats, a tooltip and an action.
fn shoot_through_the_gate(zone: &mut Zone, hunter: UnitId, wolf: UnitId) -> Outcome {
    zone.game.gate = Some(Gate { x: 5.0 });
    zone.cast(hunter, "bolt", wolf);
    assert_eq!(zone.unit(wolf).health(), 100.0, "the gate is shut");

    zone.game.gate = None;
    let new_bow = Command::SetStat(zone.id("power"), Some(20.0));
    zone.world.command(hunter, new_bow)?;
    zone.run(60);
    let preview = zone.unit(hunter).preview(zone.id("bolt"), Some(wolf));
    let promised = preview.ok_or("no preview")?.damage;
    assert_eq!(promised, 21..=26);

    zone.cast(hunter, "bolt", wolf);
    let dealt = 100 - zone.unit(wolf).health() as u32;
    println!("the tooltip said {promised:?}, and the bolt dealt {dealt}");
    assert!(promised.contains(&dealt));
    assert_eq!(zone.game.gold[&hunter], 5);
    Ok(())
}

/// A new ability, a greyed button, a condition and a selector.
fn howl_at_night(zone: &mut Zone, hunter: UnitId, wolves: [UnitId; 2]) -> Outcome {
    let howl = zone.id("howl");
    zone.world.command(hunter, Command::Learn(howl))?;
    zone.run(1);
    let input = zone.pressing("howl", wolves[0]);
    for (night, expected) in [(false, Err(Refusal::Requirement)), (true, Ok(()))] {
        zone.game.night = night;
        let hooks = zone.handlers.with(&mut zone.game);
        let view = zone.world.view().with_hooks(&hooks);
        let answer = view.unit(hunter).ok_or("gone")?.can_cast(howl, &input);
        println!("night is {night}; can the hunter howl? {answer:?}");
        assert_eq!(answer, expected);
    }
    zone.cast(hunter, "howl", wolves[0]);
    let speeds = wolves.map(|wolf| zone.unit(wolf).stat(StatId::MOVE_SPEED));
    assert_eq!(speeds, [2.5; 2]);
    Ok(())
}

/// The game's own controller poses a unit, and reads slows, roots and pushes from the engine.
fn move_a_wolf_by_hand(zone: &mut Zone, wolf: UnitId) -> Outcome {
    for _ in 0..30 {
        let unit = zone.unit(wolf);
        let speed = unit.stat(StatId::MOVE_SPEED) as f32 * f32::from(unit.can_move());
        let velocity = unit.shove().unwrap_or(Vec3::X * speed);
        let pose = Command::Pose {
            position: unit.position() + velocity * (1.0 / 30.0),
            facing_degrees: 0.0,
        };
        zone.world.command(wolf, pose)?;
        zone.run(1);
    }
    let fled = zone.unit(wolf).position().x - 25.0;
    println!("the cowed wolf fled {fled:.1} m in a second");
    assert!((fled - 2.5).abs() < 0.01);
    Ok(())
}

/// An event of the game's own, then a move to a world with another tick rate.
fn cross_the_lava_to_another_zone(zone: &mut Zone, hunter: UnitId) -> Outcome {
    let lava = Command::Fire {
        event: "entered_lava".into(),
        target: None,
        values: vec![("heat".into(), 35.0)],
    };
    zone.world.command(hunter, lava)?;
    zone.run(1);
    let stored = zone.world.export(hunter).ok_or("gone")?.to_json();

    let mut cave = Zone::new(50)?;
    let hunter = cave.spawn("hunter", 1, 0.0)?;
    let import = Command::Import(SavedUnit::from_json(&stored)?);
    cave.world.command(hunter, import)?;
    cave.run(5);
    let hunter = cave.unit(hunter);
    let bolt = hunter.ability(cave.id("bolt")).ok_or("no bolt")?;
    let (health, wait) = (hunter.health(), bolt.cooldown_left);
    println!("in the cave with {health} health, and a bolt in {wait:.1?}");
    assert_eq!((health, wait), (65.0, Duration::from_millis(800)));
    Ok(())
}

//! A small match that uses every kind of input.

use std::io::{Cursor, Write};
use std::sync::Arc;
use std::time::Duration;

use foreshock::content::Pack;
use foreshock::record::{Entry, ReadError, Reader, RecordError, Recorder, Replayer};
use foreshock::{
    Call, Command, Deeds, Definition, Hooks, Input, Rules, Settings, Spawn, Team, UnitId, Vec3,
    Wall, World,
};

pub const CONTENT: &str = r#"[host]
actions = ["smite"]
events = [{ name = "drank", with = ["potency"] }]
[stat.power]
default = 10
[stat.armour]
[resource.mana]
[damage.steel]
crit = "chance(50%)"
formula = "amount * if(crit, 2, 1) - target.armour"
[unit.archer]
abilities = ["shoot", "whistle", "pray"]
effects = ["rage"]
[unit.ogre]
stats = { max_health = 200, armour = 3 }
effects = ["hide", "ward"]
respawn = "1s"
[unit.wolf]
[ability.shoot]
on_cast = [
  { let = "aim_bonus", value = "roll(4, 9)" },
  { spawn = "arrow" },
]
[ability.whistle]
on_cast = [{ summon = "wolf", lifetime = "1s" }]
[ability.pray]
aim = "unit"
on_cast = [{ call = "smite" }]
[object.arrow]
speed = 30
range = 20
on_hit = [
  { damage = "aim_bonus + source.power", type = "steel" },
  { do = [{ apply = "bleed" }], after = "100ms" },
]
[effect.bleed]
duration = "1s"
every = "500ms"
on_pulse = [{ damage = 6 }]
[effect.rage]
modifiers = [{ stat = "power", add = 5 }]
on_event.drank = [{ heal = "potency" }]
[effect.hide]
before_taken = [{ set = "amount", value = "amount - 1" }]
on_taken = [{ damage = 2, if = "is(steel)" }]
[effect.ward]
absorb = 7
"#;

/// The game's own action, which deals this much.
pub struct Smite(pub f64);

impl Hooks for Smite {
    fn action(&mut self, call: &Call<'_>, deeds: &mut Deeds<'_>) {
        deeds.damage(call.target().unwrap(), self.0, None);
    }
}

pub const SMITE: f64 = 9.0;
pub const PRAYER_TICK: u64 = 40;

pub fn pack() -> Pack {
    let mut pack = Pack::new();
    pack.add_file("duel.toml", CONTENT);
    pack
}

pub struct Duel {
    pub world: World,
    pub archer: UnitId,
    pub ogre: UnitId,
}

impl Duel {
    pub fn new(seed: u64) -> Self {
        let rules = Arc::new(pack().compile().unwrap());
        let mut settings = Settings::seeded(seed);
        settings.walls.push(Wall::new(
            Vec3::new(-3.0, 0.0, 4.0),
            Vec3::new(3.0, 2.0, 5.0),
        ));
        settings.size = Some([40.0, 40.0]);
        let mut world = World::new(rules.clone(), settings).unwrap();
        let spawn = |name, team, x| {
            Spawn::new(
                rules.find(name).unwrap(),
                Team(team),
                Vec3::new(x, 0.0, 0.0),
            )
        };
        let mut archer = spawn("archer", 1, 0.0);
        archer.stats.push((rules.find("armour").unwrap(), 1.0));
        archer.resources.push((rules.find("mana").unwrap(), 40.0));
        let archer = world.spawn(archer).unwrap();
        let ogre = world.spawn(spawn("ogre", 2, 6.0)).unwrap();
        Self {
            world,
            archer,
            ogre,
        }
    }

    fn find<I: Definition>(&self, name: &str) -> I {
        self.world.rules().find(name).unwrap()
    }

    fn command(&self, tick: u64) -> Option<Command> {
        Some(match tick {
            50 => Command::SetStat(self.find("power"), Some(30.0)),
            52 => Command::SetResource(self.find("mana"), 5.5),
            54 => Command::Forget(self.find("pray")),
            56 => Command::Learn(self.find("pray")),
            58 => Command::Apply {
                effect: self.find("ward"),
                stacks: 1,
                duration: Some(Duration::from_millis(1_500)),
                applier: Some(self.ogre),
            },
            60 => Command::Import(self.world.export(self.archer).unwrap()),
            62 => Command::RemoveEffect(self.find("ward")),
            64 => Command::Pose {
                position: Vec3::new(1.0, 0.0, 1.0),
                facing_degrees: 20.0,
            },
            66 => Command::Unpose,
            68 => Command::Teleport(Vec3::new(-1.0, 0.0, 0.5)),
            70 => Command::SetHome(Vec3::new(-2.0, 0.0, 0.0)),
            72 => Command::Fire {
                event: "drank".into(),
                target: None,
                values: vec![("potency".into(), 4.0)],
            },
            _ => return None,
        })
    }

    /// Two reloads in a row, the first of which drops an effect and renumbers the abilities.
    fn reload(&mut self) {
        let mut changed = Pack::new();
        changed.add_file("duel.toml", CONTENT.replace("bleed", "wound"));
        changed.add_overlay("more.toml", "[ability.aardvark]");
        self.world
            .reload(Arc::new(changed.compile().unwrap()))
            .unwrap();
        let mut stronger = pack();
        stronger.set("effect.bleed.on_pulse.0.damage", "8");
        self.world
            .reload(Arc::new(stronger.compile().unwrap()))
            .unwrap();
    }

    pub fn step(&mut self) {
        let tick = self.world.tick() + 1;
        let mut input = Input::default();
        input.aim = Some(Vec3::new(6.0, 1.0, 0.0));
        input.target = Some(self.ogre);
        if tick > 20 {
            input.movement = [0.3, if tick % 20 < 10 { 1.7 } else { -1.7 }];
        }
        input.press = match tick {
            PRAYER_TICK => Some(self.find("pray")),
            45 => Some(self.find("whistle")),
            _ => (tick % 25 == 2).then(|| self.find("shoot")),
        };
        self.world.set_input(self.archer, input);
        if tick == 95 {
            self.reload();
        }
        if let Some(command) = self.command(tick) {
            self.world.command(self.archer, command).unwrap();
        }
        self.world.step(&mut Smite(SMITE));
    }

    /// Returns the world's hash after each tick.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<impl Write>,
        ticks: u64,
    ) -> Result<Vec<u64>, RecordError> {
        recorder.label(self.archer, "Ada");
        let tick = |_| {
            self.step();
            recorder.record(&self.world).map(|()| self.world.hash())
        };
        (0..ticks).map(tick).collect()
    }
}

/// A finished recording, and the hash after each of its ticks.
pub fn recording(ticks: u64) -> (Vec<u8>, Vec<u64>) {
    let mut recorder = Recorder::new(Vec::new()).unwrap();
    let hashes = Duel::new(1).record(&mut recorder, ticks).unwrap();
    (recorder.finish().unwrap(), hashes)
}

pub fn replayer(bytes: &[u8]) -> Replayer<Cursor<&[u8]>> {
    Replayer::new(Reader::new(Cursor::new(bytes)).unwrap()).unwrap()
}

#[derive(Debug, Default)]
pub struct Contents {
    pub ticks: u64,
    pub log: Vec<Entry>,
    pub cut: bool,
}

pub fn read(bytes: &[u8]) -> Result<Contents, ReadError> {
    let (mut reader, mut contents) = (Reader::new(bytes)?, Contents::default());
    while let Some(tick) = reader.next_tick()? {
        contents.ticks += 1;
        contents.log.extend_from_slice(&tick.log);
    }
    contents.cut = reader.is_cut();
    Ok(contents)
}

pub fn empty_world() -> World {
    World::new(Arc::new(Rules::from_toml("").unwrap()), Settings::seeded(1)).unwrap()
}

//! Builds a scenario's world, and runs it with no network.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use foreshock::rng::DeterministicRng;
use foreshock::{
    Command, CommandError, Definition, Mesh, Rules, Scenery, Settings, SettingsError, Spawn, Team,
    UnitId, Vec3, Wall, World,
};

use crate::drive::Script;
use crate::{Crew, Driver, Group, Scenario, Timeline};

/// Where there is no arena, scattered units get a square of this side each.
const ROOM: f32 = 8.0;
/// Tries at a spot outside every wall, before a unit is left inside one.
const SCATTER_TRIES: usize = 64;
/// The same on a level, most of whose box may be air or rock.
const LEVEL_TRIES: usize = 1_024;
/// The radius and height of the room that a unit is given on a level.
const ELBOW_ROOM: f32 = 0.6;
const HEADROOM: f32 = 2.0;

/// Why a scenario's world could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The engine refused the settings.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The engine refused a unit.
    #[error(transparent)]
    Spawn(#[from] CommandError),
    /// A group names something that the rules in force do not define.
    #[error("the rules do not define `{0}`")]
    Unknown(String),
    /// Scenarios to be compared do not have the same sides.
    #[error("the variants must have the same spawns")]
    SpawnsDiffer,
}

/// Which units of a world came from which `[[spawn]]`.
#[derive(Clone, Debug)]
pub struct Roster {
    groups: Vec<Vec<UnitId>>,
    seed: u64,
    timeline: Timeline,
    rng: DeterministicRng,
    area: [f32; 2],
    /// The highest team so far.
    last_team: u32,
    /// The last tick of the world that it took over, or 0.
    resumed_after: u64,
}

impl Roster {
    /// Where the match lies among the world's ticks.
    pub fn timeline(&self) -> Timeline {
        self.timeline
    }

    /// The units of the scenario's group with this index.
    pub fn units(&self, group: usize) -> &[UnitId] {
        self.groups.get(group).map_or(&[], Vec::as_slice)
    }

    /// Every unit with its group, in the order of the file.
    pub fn members<'a>(
        &'a self,
        scenario: &'a Scenario,
    ) -> impl Iterator<Item = (UnitId, &'a Group)> {
        let groups = self.groups.iter().zip(&scenario.groups);
        groups.flat_map(|(units, group)| units.iter().map(move |&unit| (unit, group)))
    }

    /// Adds one unit like those of `group`, as for a player who joins late.
    pub fn spawn(&mut self, world: &mut World, group: &Group) -> Result<UnitId, SetupError> {
        let team = group.team.unwrap_or(self.last_team + 1);
        self.last_team = self.last_team.max(team);
        let at = group.at.unwrap_or_else(|| match &world.settings().level {
            Some(level) => self.scatter_on(level, world.settings().size),
            None => self.scatter(world),
        });
        let rules = world.rules();
        let mut spawn = Spawn::new(find(rules, &group.unit)?, Team(team), at);
        spawn.starts_at = self.timeline.start;
        spawn.stats = find_values(rules, &group.stats)?;
        spawn.resources = find_values(rules, &group.resources)?;
        for effect in &group.effects {
            spawn.effects.push(find(rules, effect)?);
        }
        let carrier = group
            .rides
            .and_then(|group| world.view().unit(*self.units(group).first()?));
        let Some((carrier, feet)) = carrier.map(|it| (it.id(), it.position())) else {
            return Ok(world.spawn(spawn)?);
        };
        let seat = group.at.unwrap_or_default();
        spawn.position = feet + seat;
        let unit = world.spawn(spawn)?;
        world.command(unit, Command::Ride { carrier, seat })?;
        Ok(unit)
    }

    /// The bot and script of a unit in `group`.
    pub fn driver(&self, unit: UnitId, group: &Group) -> Driver {
        let seed = crate::subseed(self.seed, "unit", unit.to_bits().into());
        let script = (!group.script.is_empty())
            .then(|| Script::new(&group.script, self.timeline, |group| self.groups[group][0]))
            .map(|script| script.after(self.resumed_after));
        Driver::new(group.bot.clone(), seed, self.timeline).with_script(script)
    }

    /// The drivers of all but the players.
    fn crew(&self, scenario: &Scenario) -> Crew {
        let mut crew = Crew::new(scenario.seed, self.timeline);
        for (unit, group) in self.members(scenario).filter(|m| !m.1.player) {
            crew.add(unit, self.driver(unit, group));
        }
        crew
    }

    /// A spot on a floor of the level, with room to stand if one can be found.
    fn scatter_on(&mut self, level: &Mesh, size: Option<[f32; 2]>) -> Vec3 {
        let Some(Wall { min, max, .. }) = level.bounds() else {
            return Vec3::ZERO;
        };
        let [half_x, half_z] = size.map_or([f32::MAX; 2], |size| size.map(|side| side / 2.0));
        let mut spot = Vec3::ZERO;
        for _ in 0..LEVEL_TRIES {
            let mut between = |low: f32, high: f32| low + (high - low) * self.rng.float();
            let from = Vec3::new(
                between(
                    min.x.max(-half_x) + ELBOW_ROOM,
                    max.x.min(half_x) - ELBOW_ROOM,
                ),
                // A level with no height is a floor. Any other has a top, which may be its roof.
                between(min.y, max.y).max(min.y + 0.1),
                between(
                    min.z.max(-half_z) + ELBOW_ROOM,
                    max.z.min(half_z) - ELBOW_ROOM,
                ),
            );
            let to = Vec3::new(from.x, min.y - 1.0, from.z);
            let Some(floor) = level.cast(from, to, 0.0) else {
                continue;
            };
            spot = from.lerp(to, floor.fraction) + Vec3::Y * 0.002;
            if floor.normal.y > 0.95 && !level.overlaps_capsule(spot, ELBOW_ROOM, HEADROOM) {
                break;
            }
        }
        spot
    }

    fn scatter(&mut self, world: &World) -> Vec3 {
        let mut spot = [0.0; 2];
        for _ in 0..SCATTER_TRIES {
            spot = self
                .area
                .map(|side| (side - 2.0).max(0.0) * (self.rng.float() - 0.5));
            let [x, z] = spot;
            let mut walls = world.settings().walls.iter();
            if !walls.any(|wall| {
                (wall.min.x - 1.0..wall.max.x + 1.0).contains(&x)
                    && (wall.min.z - 1.0..wall.max.z + 1.0).contains(&z)
            }) {
                break;
            }
        }
        Vec3::new(spot[0], 0.0, spot[1])
    }
}

fn find<I: Definition>(rules: &Rules, name: &str) -> Result<I, SetupError> {
    (rules.find(name)).ok_or_else(|| SetupError::Unknown(name.to_owned()))
}

fn find_values<I: Definition>(
    rules: &Rules,
    values: &[(String, f64)],
) -> Result<Vec<(I, f64)>, SetupError> {
    let values = values.iter();
    values
        .map(|(name, value)| Ok((find(rules, name)?, *value)))
        .collect()
}

/// A scenario's world, with its units in place and no tick run.
#[derive(Clone)]
#[non_exhaustive]
pub struct Stage {
    /// The world.
    pub world: World,
    /// Which of its units came from which spawn.
    pub roster: Roster,
    /// The drivers of its units.
    pub crew: Crew,
}

impl Stage {
    /// A stage with no network, where players' bots and scripts run on the server too.
    pub fn offline(scenario: &Scenario) -> Result<Self, SetupError> {
        let mut stage = Self::hosted(scenario, Duration::ZERO)?;
        for (unit, group) in stage.roster.members(scenario).filter(|m| m.1.player) {
            stage.crew.add(unit, stage.roster.driver(unit, group));
        }
        Ok(stage)
    }

    /// A stage whose players are left to clients, and whose time 0 comes after `warm_up`.
    pub fn hosted(scenario: &Scenario, warm_up: Duration) -> Result<Self, SetupError> {
        Self::with_secret(scenario, warm_up, Settings::seeded(scenario.seed).secret)
    }

    /// Like [`hosted`](Self::hosted), for real players: the rolls do not follow from the seed.
    pub fn with_secret(
        scenario: &Scenario,
        warm_up: Duration,
        secret: [u8; 32],
    ) -> Result<Self, SetupError> {
        let mut settings = scenario.settings.clone();
        settings.secret = secret;
        let (rate, size) = (settings.tick_rate, settings.size);
        let mut world = World::new(Arc::clone(&scenario.rules), settings)?;
        let start = world.tick() + 1 + crate::time::ticks(warm_up, rate);
        let count: usize = scenario.groups.iter().map(|group| group.count).sum();
        let teams = scenario.groups.iter().filter_map(|group| group.team);
        let mut roster = Roster {
            groups: Vec::new(),
            seed: scenario.seed,
            timeline: Timeline::new(rate, start, scenario.duration),
            rng: crate::stream(scenario.seed, "scatter", 0),
            area: size.unwrap_or([ROOM * (count as f32).sqrt(); 2]),
            resumed_after: 0,
            last_team: teams.max().unwrap_or(0),
        };
        for group in &scenario.groups {
            let units = (0..group.count).map(|_| roster.spawn(&mut world, group));
            let units = units.collect::<Result<_, _>>()?;
            roster.groups.push(units);
        }
        let crew = roster.crew(scenario);
        Ok(Self {
            world,
            roster,
            crew,
        })
    }

    /// Goes on with a world that was saved from a hosted stage of the same spawns. Scripts do not
    /// press again what they have pressed.
    pub fn resume(&mut self, scenario: &Scenario, world: World) {
        self.roster.resumed_after = world.tick();
        self.crew = self.roster.crew(scenario);
        let spawned = BTreeSet::from_iter(self.roster.groups.iter().flatten());
        for unit in world
            .view()
            .units()
            .filter(|it| it.bot().is_none() && !spawned.contains(&it.id()))
        {
            self.crew.add_summon(unit.id());
        }
        self.world = world;
    }

    pub(crate) fn is_over(&self) -> bool {
        self.world.tick() >= self.roster.timeline.end
    }

    /// Runs one tick, or returns false if the match is over. Read `world.events()` afterwards.
    pub fn step(&mut self) -> bool {
        let running = !self.is_over();
        if running {
            self.crew.drive(&mut self.world);
            self.world.step(&mut ());
        }
        running
    }
}

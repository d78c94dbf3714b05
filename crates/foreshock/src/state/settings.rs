//! What a world is made with, and keeps unchanged.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::ids::Team;
use super::relation::Relation;
use super::time::{Rate, Time};
use crate::limits::{
    EXTENT_MAX, LEVEL_TRIANGLES_MAX, TEAM_RELATIONS_MAX, TICK_RATE_MAX, WALLS_MAX,
};
use crate::space::{Mesh, Wall, Walls};

/// The settings of one match. A server sends them to its clients, all but the secret.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Ticks a second, from 1 to 240. 30 by default.
    pub tick_rate: u32,
    /// The root of every roll. Whoever knows it can foresee them all.
    pub secret: [u8; 32],
    /// The width and depth of an arena around the origin that nothing leaves.
    pub size: Option<[f32; 2]>,
    /// Boxes that stop units, rays and moving objects.
    pub walls: Vec<Wall>,
    /// Triangles that do the same. The `foreshock-gltf` crate reads them from a model.
    pub level: Option<Arc<Mesh>>,
    /// How far a player hears of other units, in metres over the ground. 100 by default.
    pub interest: f32,
    /// How far into the past a player's hits may be tested: 700 ms by default, 2 s at most. A
    /// player needs about the round trip plus five ticks.
    pub max_rewind: Duration,
    /// How long a press that cannot start yet is kept. 150 ms by default, 10 s at most.
    pub input_buffer: Duration,
    /// Whether damage to a unit that was alive on the shooter's screen, and has died since, stands
    /// as a number. It changes and triggers nothing: see [`Event::Overkill`](crate::Event::Overkill).
    /// Off by default.
    pub overkill: bool,
    /// How long a player's casts go on after its death, while it cannot yet know of it. Zero by
    /// default, 2 s at most.
    pub trade_window: Duration,
    /// Teams that are not simply enemies of each other. Of two
    /// entries for the same teams, the later counts.
    pub relations: Vec<(Team, Team, Relation)>,
    /// The tick that the world is at before its first step.
    pub first_tick: u64,
}

impl Settings {
    /// Default settings with this secret. A real server takes it from the system's random source.
    pub fn new(secret: [u8; 32]) -> Self {
        Self {
            tick_rate: 30,
            secret,
            size: None,
            walls: Vec::new(),
            level: None,
            interest: 100.0,
            max_rewind: Duration::from_millis(700),
            input_buffer: Duration::from_millis(150),
            overkill: false,
            trade_window: Duration::ZERO,
            relations: Vec::new(),
            first_tick: 0,
        }
    }

    /// Default settings with a secret that anyone can work out from `seed`: for tests, tools and
    /// offline games.
    pub fn seeded(seed: u64) -> Self {
        let mut secret = [0; 32];
        secret[..8].copy_from_slice(&seed.to_le_bytes());
        Self::new(secret)
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("tick_rate", &self.tick_rate)
            .field("size", &self.size)
            .field("walls", &self.walls.len())
            .field("level", &self.level)
            .field("interest", &self.interest)
            .field("max_rewind", &self.max_rewind)
            .field("input_buffer", &self.input_buffer)
            .field("overkill", &self.overkill)
            .field("trade_window", &self.trade_window)
            .finish_non_exhaustive()
    }
}

/// A setting that is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("`{setting}` must be {expected}")]
pub struct SettingsError {
    /// The field of [`Settings`].
    pub setting: &'static str,
    /// Its range, in words.
    pub expected: &'static str,
}

/// Checked settings, in the forms that a tick reads.
#[derive(Debug)]
pub(crate) struct Config {
    pub settings: Settings,
    pub rate: Rate,
    pub walls: Walls,
    /// The height of the lowest wall or triangle, or 0 if that is lower.
    pub lowest_scenery: f32,
    /// By the lower team, and then the higher.
    relations: BTreeMap<(Team, Team), Relation>,
    pub rewind_ticks: u64,
    pub input_buffer: Time,
    pub trade_window: Time,
}

impl Config {
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        check(&settings)?;
        let rate = Rate(settings.tick_rate);
        let level = settings.level.as_ref().and_then(|level| level.bounds());
        let bottoms = settings.walls.iter().chain(&level).map(|it| it.min.y);
        Ok(Self {
            rate,
            walls: Walls::new(settings.walls.clone(), settings.size),
            lowest_scenery: bottoms.fold(0.0, f32::min),
            relations: settings
                .relations
                .iter()
                .map(|&(a, b, it)| ((a.min(b), a.max(b)), it))
                .collect(),
            rewind_ticks: rate.ticks(settings.max_rewind),
            input_buffer: rate.span(settings.input_buffer.as_secs_f64()),
            trade_window: rate.span(settings.trade_window.as_secs_f64()),
            settings,
        })
    }

    #[inline]
    pub fn relation(&self, a: Team, b: Team) -> Relation {
        let usual = if a == b {
            Relation::Allies
        } else {
            Relation::Enemies
        };
        let listed = (a != b).then(|| self.relations.get(&(a.min(b), a.max(b))));
        *listed.flatten().unwrap_or(&usual)
    }

    /// The key that seeds a unit's ordinary rolls.
    pub fn unit_key(&self, unit: u32) -> u64 {
        self.secret_word(unit.into(), 0)
    }

    /// The key of one secret roll. It lies in another part of the stream than any unit's key.
    pub fn secret_key(&self, roll: u64) -> u64 {
        self.secret_word(roll, 1 << 32)
    }

    fn secret_word(&self, stream: u64, position: u128) -> u64 {
        let mut rng = ChaCha20Rng::from_seed(self.settings.secret);
        rng.set_stream(stream);
        rng.set_word_pos(position);
        rng.next_u64()
    }
}

fn check(settings: &Settings) -> Result<(), SettingsError> {
    let require = |holds: bool, setting, expected| {
        holds
            .then_some(())
            .ok_or(SettingsError { setting, expected })
    };
    let rate = (1..=TICK_RATE_MAX).contains(&settings.tick_rate);
    require(rate, "tick_rate", "from 1 to 240")?;
    let mut sides = settings.size.iter().flatten();
    let size = sides.all(|side| *side > 0.0 && *side <= 2.0 * EXTENT_MAX);
    require(size, "size", "above 0 and at most 130,000 metres")?;
    require(settings.walls.len() <= WALLS_MAX, "walls", "65,536 at most")?;
    let mut corners = settings.walls.iter().flat_map(|wall| [wall.min, wall.max]);
    let walls = corners.all(|corner| corner == corner.bounded());
    require(walls, "walls", "within 65,000 metres of the origin")?;
    let mut sizes =
        (settings.level.iter()).flat_map(|it| [it.vertices().len(), it.triangles().len()]);
    let level = sizes.all(|size| size <= LEVEL_TRIANGLES_MAX);
    require(level, "level", "500,000 triangles and vertices at most")?;
    let are_two = settings.relations.iter().all(|it| it.0 != it.1);
    require(are_two, "relations", "between different teams")?;
    require(
        settings.relations.len() <= TEAM_RELATIONS_MAX,
        "relations",
        "4,096 at most",
    )?;
    require(settings.interest > 0.0, "interest", "above 0")?;
    let rewind = settings.max_rewind <= Duration::from_secs(2);
    require(rewind, "max_rewind", "2 s at most")?;
    let buffer = settings.input_buffer <= Duration::from_secs(10);
    require(buffer, "input_buffer", "10 s at most")?;
    let trade = settings.trade_window <= Duration::from_secs(2);
    require(trade, "trade_window", "2 s at most")?;
    require(settings.first_tick < 1 << 40, "first_tick", "below 2^40")
}

//! What a world is made with.

use std::mem::MaybeUninit;
use std::ptr;

use foreshock::{Settings, Team, Wall, World};

use crate::arguments::{array, check_reserved, required, seconds};
use crate::context::{FsContext, answer};
use crate::relation::{FsTeamRelation, relation_in, relation_out};
use crate::status::{Error, FsStatus, Result};
use crate::values::{FsHandle, FsVec3};

/// A box that stops units, rays and moving objects.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FsWall {
    pub min: FsVec3,
    pub max: FsVec3,
}

impl From<&Wall> for FsWall {
    fn from(wall: &Wall) -> Self {
        let (min, max) = (wall.min.into(), wall.max.into());
        Self { min, max }
    }
}

/// The settings of one match. Start from `fs_settings_seeded`.
#[repr(C)]
pub struct FsSettings {
    /// The root of every roll. A real server fills it from the system's random source.
    pub secret: [u8; 32],
    /// Ticks a second, from 1 to 240.
    pub tick_rate: u32,
    /// How far a player hears of other units, in metres.
    pub interest: f32,
    /// The arena's size along X, around the origin. With this and `depth` 0, it has no edge.
    pub width: f32,
    pub depth: f32,
    /// How far into the past a player's hits may be tested.
    pub max_rewind: f64,
    /// How long a press that cannot start yet is kept.
    pub input_buffer: f64,
    /// The tick that the world is at before its first step.
    pub first_tick: u64,
    pub walls: *const FsWall,
    pub wall_count: usize,
    /// A level whose triangles do what walls do, or 0.
    pub level: FsHandle,
    /// Teams that are not simply enemies. Of two entries for the same teams, the later counts.
    pub relations: *const FsTeamRelation,
    pub relation_count: usize,
    /// How long a player's casts go on after its death, while it cannot yet know of it.
    pub trade_window: f64,
    /// Whether damage to a unit that was alive on the shooter's screen, and has died since, stands as a
    /// number.
    pub overkill: bool,
    pub reserved: [u64; 3],
}

/// What the pointers lead to in settings that the library gave out.
#[derive(Default)]
pub(crate) struct SettingsLists {
    walls: Vec<FsWall>,
    relations: Vec<FsTeamRelation>,
}

/// All but the lists and the level, which need a context to own them.
fn numbers_out(settings: &Settings) -> FsSettings {
    let [width, depth] = settings.size.unwrap_or_default();
    FsSettings {
        secret: settings.secret,
        tick_rate: settings.tick_rate,
        interest: settings.interest,
        width,
        depth,
        max_rewind: settings.max_rewind.as_secs_f64(),
        input_buffer: settings.input_buffer.as_secs_f64(),
        first_tick: settings.first_tick,
        walls: ptr::null(),
        wall_count: 0,
        level: 0,
        relations: ptr::null(),
        relation_count: 0,
        trade_window: settings.trade_window.as_secs_f64(),
        overkill: settings.overkill,
        reserved: [0; _],
    }
}

pub(crate) fn settings_out(context: &FsContext, settings: &Settings) -> FsSettings {
    let relation = |&(Team(team), Team(other), relation)| FsTeamRelation {
        team,
        other,
        relation: relation_out(relation),
    };
    let mut lists = context.settings_lists.borrow_mut();
    lists.walls = settings.walls.iter().map(FsWall::from).collect();
    lists.relations = settings.relations.iter().map(relation).collect();
    FsSettings {
        walls: lists.walls.as_ptr(),
        wall_count: lists.walls.len(),
        relations: lists.relations.as_ptr(),
        relation_count: lists.relations.len(),
        level: settings.level.clone().map_or(0, |it| context.insert(it)),
        ..numbers_out(settings)
    }
}

/// The default settings, with a secret that anyone can work out from `seed`.
#[unsafe(no_mangle)]
pub extern "C" fn fs_settings_seeded(seed: u64) -> FsSettings {
    numbers_out(&Settings::seeded(seed))
}

/// What a world, a server or a replayer was made with. The lists last until settings are next read in
/// this context. A `level` is a new handle, which is yours to destroy.
#[unsafe(no_mangle)]
pub extern "C" fn fs_world_settings(
    context: Option<&FsContext>,
    world: FsHandle,
    out: Option<&mut MaybeUninit<FsSettings>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.read_world(world, |world| Ok(settings_out(context, world.settings())))
    })
}

/// # Safety
/// The pointers in the settings are null or valid.
pub(crate) unsafe fn new_world(
    context: &FsContext,
    rules: FsHandle,
    given: Option<&FsSettings>,
) -> Result<World> {
    // SAFETY: the caller guarantees it.
    let settings = unsafe { settings_in(context, required(given, "settings")?) }?;
    World::new(context.shared_rules(rules)?, settings).map_err(Error::invalid)
}

/// # Safety
/// The pointers in the settings are null or valid.
pub(crate) unsafe fn settings_in(context: &FsContext, given: &FsSettings) -> Result<Settings> {
    check_reserved(&given.reserved, "FsSettings")?;
    // SAFETY: the caller guarantees it.
    let (walls, relations) = unsafe {
        (
            array(given.walls, given.wall_count, "walls")?,
            array(given.relations, given.relation_count, "relations")?,
        )
    };
    let relation =
        |it: &FsTeamRelation| Ok((Team(it.team), Team(it.other), relation_in(it.relation)?));
    let wall = |wall: &FsWall| Wall::new(wall.min.into(), wall.max.into());
    let mut settings = Settings::new(given.secret);
    settings.tick_rate = given.tick_rate;
    settings.interest = given.interest;
    settings.size = Some([given.width, given.depth]).filter(|size| *size != [0.0; 2]);
    settings.max_rewind = seconds(given.max_rewind, "max_rewind")?;
    settings.input_buffer = seconds(given.input_buffer, "input_buffer")?;
    settings.first_tick = given.first_tick;
    settings.walls = walls.iter().map(wall).collect();
    settings.level = context.optional_level(given.level)?;
    settings.relations = relations.iter().map(relation).collect::<Result<_>>()?;
    settings.trade_window = seconds(given.trade_window, "trade_window")?;
    settings.overkill = given.overkill;
    Ok(settings)
}

//! A whole world, saved by name and under a version.
//!
//! The state is stored as tables of words (`tables.rs`), with the names of their columns and of
//! every id. `save.rs` and `load.rs` say which tables there are, and `file.rs` packs them.

mod file;
mod load;
mod save;
mod tables;
mod validate;

use std::sync::Arc;
use std::{fmt, io};

use crate::limits::SAVED_WORLD_BYTES_MAX;
use crate::{Rules, Settings, SettingsError, World};

/// A world between two steps: its settings, units, effects, casts, objects and delays with their
/// ids, and the commands and inputs that wait. It holds no content, only names.
///
/// It holds [`Settings::secret`], so keep it from players.
///
/// ```
/// use std::sync::Arc;
///
/// use foreshock::{Rules, SavedWorld, Settings, Spawn, Team, Vec3, World};
///
/// let rules = Arc::new(Rules::from_toml("[unit.monk]")?);
/// let mut world = World::new(rules.clone(), Settings::seeded(1))?;
/// let monk = world.spawn(Spawn::new(rules.find("monk").unwrap(), Team(1), Vec3::ZERO))?;
/// world.step(&mut ());
///
/// // A game calls `write` and `read` with a path.
/// let bytes = world.save().to_bytes()?;
/// let loaded = World::load(rules, &SavedWorld::from_bytes(&bytes)?)?;
/// assert_eq!(loaded.hash(), world.hash());
/// assert!(loaded.view().unit(monk).is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SavedWorld {
    /// The game's own bytes, such as which player has which unit. They are kept as they are.
    pub game_data: Vec<u8>,
    settings: Settings,
    /// A sequence of [`tables::Part`].
    parts: Vec<u8>,
    /// What the tables' rows take in memory, in words.
    words: usize,
}

/// Why a world cannot be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SavedWorldError {
    /// The file cannot be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The bytes, or the file that a write would replace, are something else.
    #[error("this is not a saved world")]
    NotASavedWorld,
    /// A later release wrote it, in this version of the format.
    #[error("this saved world is from a newer Foreshock: its format is version {0}, and this release reads up to version {known}", known = SavedWorld::VERSION)]
    Newer(u32),
    /// It was cut short or changed. The text says what is wrong.
    #[error("this saved world is damaged: {0}")]
    Damaged(&'static str),
    /// It is past [`SAVED_WORLD_BYTES_MAX`].
    #[error("a saved world can take at most {} MiB before compression", SAVED_WORLD_BYTES_MAX >> 20)]
    TooLarge,
    /// A unit in it is of a type that the content lacks.
    #[error("`unit.{0}` is in the saved world, but not in the content")]
    UnitTypeGone(String),
    /// A setting is out of range, or cannot be changed.
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

impl SavedWorld {
    /// The version of the format that this release writes. It reads every version up to this.
    pub const VERSION: u32 = 1;

    /// What the loaded world will be made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Has the world go on under other settings, such as a changed level. The secret and the first
    /// tick stay as saved. The tick rate must be the same, since every timer counts in ticks.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), SavedWorldError> {
        let Settings {
            tick_rate,
            secret,
            first_tick,
            ..
        } = self.settings;
        if settings.tick_rate != tick_rate {
            let (setting, expected) = ("tick_rate", "the same as when the world was saved");
            return Err(SettingsError { setting, expected }.into());
        }
        self.settings = Settings {
            secret,
            first_tick,
            ..settings
        };
        Ok(())
    }
}

impl fmt::Debug for SavedWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedWorld")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl World {
    /// Copies all that [`load`](Self::load) needs to play on the same. Its peers are not part of it.
    pub fn save(&self) -> SavedWorld {
        save::save(self, self.queues())
    }

    /// A world that goes on from a save. Under the same content it has the same [`hash`](Self::hash).
    ///
    /// Changed content is matched by name, as in [`reload`](Self::reload). A waiting delay is kept if
    /// its definition still has as many delays. The save is checked, and may come from anywhere.
    pub fn load(rules: Arc<Rules>, saved: &SavedWorld) -> Result<Self, SavedWorldError> {
        load::load(rules, saved)
    }

    /// The world as its last step left it, without what has been queued for the next.
    pub(super) fn save_after_step(&self) -> SavedWorld {
        let mut queues = self.queues();
        (queues.commands, queues.inputs) = (&[], &[]);
        save::save(self, queues)
    }
}

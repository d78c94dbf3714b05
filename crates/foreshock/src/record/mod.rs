//! Records a match as it is played, reads its combat log back, and plays it again.
//!
//! | to | use |
//! |---|---|
//! | write a recording | [`Recorder`] |
//! | read its log, with no rules compiled or run | [`Reader`] |
//! | run it again: verify, seek, draw, explain a number, try other rules | [`Replayer`] |
//!
//! ```
//! use std::io::Cursor;
//! use std::sync::Arc;
//!
//! use foreshock::record::{Reader, Recorder, Replayer};
//! use foreshock::{Controls, Rules, Settings, Spawn, Team, Vec3, World};
//!
//! let rules = Arc::new(Rules::from_toml(
//!     r#"
//!     unit.monk.abilities = ["pray"]
//!     ability.pray = { aim = "self", on_cast = [{ heal = "roll(1, 6)" }] }
//!     "#,
//! )?);
//! let mut world = World::new(rules.clone(), Settings::seeded(1))?;
//! let monk = world.spawn(Spawn::new(rules.find("monk").unwrap(), Team(1), Vec3::ZERO))?;
//!
//! // A game passes a path to `Recorder::create`.
//! let mut recorder = Recorder::new(Vec::new())?;
//! recorder.label(monk, "Ada");
//! let mut controls = Controls::default();
//! controls.tap(rules.find("pray").unwrap());
//! for _ in 0..60 {
//!     world.set_input(monk, controls.next_input());
//!     world.step(&mut ()); // or `server.tick(now, hooks)`
//!     recorder.record(&world)?; // or `recorder.record(server.world())`
//! }
//! let bytes = recorder.finish()?;
//!
//! let mut reader = Reader::new(&bytes[..])?;
//! let mut length = 0;
//! while let Some(tick) = reader.next_tick()? {
//!     tick.log.iter().for_each(|entry| println!("{:.3} {entry}", tick.seconds));
//!     length += 1;
//! }
//!
//! let mut replayer = Replayer::new(Reader::new(Cursor::new(bytes))?)?;
//! replayer.seek(length, &mut ())?;
//! assert!(replayer.difference().is_none());
//! assert_eq!(replayer.world().hash(), world.hash());
//!
//! replayer.seek(1, &mut ())?;
//! assert_eq!(replayer.world().view().units().count(), 1);
//! assert_eq!(&*replayer.label(monk), "Ada");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A recording holds [`Settings::secret`](crate::Settings::secret), from which every roll of its
//! match can be foreseen. Keep it from players for as long as that secret is in use.

mod chunk;
mod compare;
mod decode;
mod encode;
mod error;
mod explain;
mod format;
mod log;
mod names;
mod reader;
mod recorder;
mod replayer;
pub(crate) mod saved_world;

pub use compare::Difference;
pub use error::{ReadError, RecordError};
pub use explain::Explanation;
pub use log::{Entry, EntryKind, LoggedHit};
pub use reader::{Reader, Tick};
pub use recorder::Recorder;
pub use replayer::Replayer;

/// The version of the file format that this release writes. It reads every version up to this.
pub const VERSION: u32 = 2;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

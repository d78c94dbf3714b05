//! Writes a recording as its match goes.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use super::chunk::{ChunkWriter, MAGIC};
use super::encode::{self, Encoder};
use super::format::{Item, Role, Scene};
use super::names::{Names, shortened};
use super::{RecordError, compare};
use crate::limits::{
    NAME_BYTES_MAX, RECORDED_LIST_MAX, RECORDED_TICK_BYTES_MAX, RECORDED_TICK_ITEMS_MAX,
};
use crate::state::command::QueuedCommand;
use crate::world::recording::WorldIdentity;
use crate::{Command, Rules, UnitId, UnitTypeId, World};

/// A chunk that has this much is written without waiting for its second to end.
const CHUNK_BYTES: usize = 1 << 20;
/// The most that a saved world may take, compressed, to fit in one chunk.
const RECORDED_WORLD_BYTES_MAX: usize = 16 << 20;
/// A world is hashed on one tick in so many units, effects and objects, and at least once a second.
const HASHED_PER_TICK: usize = 512;

/// Writes everything that enters a world, with its log and hashes of its state.
///
/// Call [`record`](Self::record) right after every step. Spawns, commands, inputs and reloads are
/// picked up from the world, and so is a new world after a change of scene. If a world has run before,
/// the first call saves it whole, and the recording goes on from its next step.
/// The output is written and flushed once a second, so it needs no buffer, and memory does not grow
/// with the length of the match.
///
/// Without [`finish`](Self::finish), a recording reads as one that was cut short.
pub struct Recorder<W: Write> {
    /// `None` once it has failed or finished.
    chunks: Option<ChunkWriter<W>>,
    buffer: Vec<u8>,
    names: Names,
    names_written: usize,
    /// Labels and a time zero. They wait for the next tick, which may begin a new scene.
    waiting: Vec<Item>,
    /// The world being recorded, and its last tick.
    last: Option<(WorldIdentity, u64)>,
    start: Option<Start>,
    /// The items and bytes of the tick being written.
    size: (usize, usize),
}

/// The world that a scene begins from, in the middle of a match.
struct Start {
    scene: Scene,
    saved_world: Vec<u8>,
    rules: Arc<Rules>,
    units: Vec<(UnitId, UnitTypeId)>,
}

impl Recorder<File> {
    /// Starts a recording in a file that, on Unix, only its owner can read: it will hold the
    /// match's secret. An older recording is replaced, and any other file is left alone.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        if path.is_file() {
            let mut start = Vec::new();
            File::open(path)?
                .take(MAGIC.len() as u64)
                .read_to_end(&mut start)?;
            if !MAGIC.starts_with(&start) {
                let message = "it exists and is not a recording, so it was left as it is";
                return Err(io::Error::new(io::ErrorKind::AlreadyExists, message));
            }
        }
        Self::new(create_private(path)?)
    }
}

pub(super) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(true).open(path)?;
    // The mode above applies only to a new file.
    #[cfg(unix)]
    if file.metadata()?.is_file() {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    Ok(file)
}

impl<W: Write> Recorder<W> {
    /// Starts a recording by writing its header.
    pub fn new(out: W) -> io::Result<Self> {
        Ok(Self {
            chunks: Some(ChunkWriter::new(out)?),
            buffer: Vec::new(),
            names: Names::default(),
            names_written: 0,
            waiting: Vec::new(),
            last: None,
            start: None,
            size: (0, 0),
        })
    }

    /// Names a unit in the log, from the next tick recorded to the end of that tick's scene. A
    /// label is cut to [`NAME_BYTES_MAX`].
    pub fn label(&mut self, unit: UnitId, label: &str) {
        self.hold(Item::Label(
            unit.to_bits(),
            shortened(label, NAME_BYTES_MAX).into(),
        ));
    }

    /// Counts the log's times from this tick, as for a match that has a warm-up. It lasts as a
    /// label does. By default they count from a world's first step.
    pub fn set_time_zero(&mut self, tick: u64) {
        self.hold(Item::TimeZero(tick));
    }

    fn hold(&mut self, item: Item) {
        if self.chunks.is_some() {
            self.waiting.push(item);
        }
    }

    /// Adds the step that `world` has just run. After an error it writes nothing more.
    pub fn record(&mut self, world: &World) -> Result<(), RecordError> {
        self.chunks.as_ref().ok_or(RecordError::Stopped)?;
        let result = self.write_tick(world);
        if let Err(error) = &result {
            // A reader ignores an unfinished tick, so the ticks before it can be saved. After a
            // failed write the file may end in half a chunk, which nothing can follow.
            if !matches!(error, RecordError::Io(_)) {
                self.flush().ok();
            }
            self.chunks = None;
        }
        result
    }

    /// Marks the recording as whole, and returns its output.
    pub fn finish(mut self) -> Result<W, RecordError> {
        self.size = (0, 0);
        let written = self.put(&Item::End).and_then(|()| self.flush());
        let chunks = self.chunks.take().ok_or(RecordError::Stopped)?;
        written.map(|()| chunks.out)
    }

    fn write_tick(&mut self, world: &World) -> Result<(), RecordError> {
        if self.is_mid_match(world) {
            return self.keep_start(world);
        }
        self.write_content(world)?;
        for item in mem::take(&mut self.waiting) {
            self.put(&item)?;
        }
        self.write_step(world)?;
        let age = world.tick() - world.settings().first_tick - 1;
        let second_ends = age.is_multiple_of(world.settings().tick_rate.into());
        self.write_state(world, second_ends)?;
        self.put(&Item::Tick)?;
        self.size = (0, 0);
        if second_ends { self.flush() } else { Ok(()) }
    }

    /// Whether this is the first that the recorder sees of a world which is past its first step.
    fn is_mid_match(&self, world: &World) -> bool {
        let is_new = self.last.as_ref().is_none_or(|it| it.0 != world.identity());
        is_new && world.journal().tick > Some(world.settings().first_tick + 1)
    }

    /// Keeps the world as its step left it. The scene that it begins is written with its next step,
    /// since a scene has at least one.
    fn keep_start(&mut self, world: &World) -> Result<(), RecordError> {
        let bytes = world.save_after_step().to_bytes().ok();
        let bytes = bytes
            .filter(|it| it.len() <= RECORDED_WORLD_BYTES_MAX)
            .ok_or(RecordError::TooLarge)?;
        let scene = Scene {
            first_tick: world.tick(),
            ..encode::scene(world.settings())
        };
        let units = world.view().units().map(|it| (it.id(), it.unit_type()));
        self.start = Some(Start {
            scene,
            saved_world: bytes,
            rules: world.rules().clone(),
            units: units.collect(),
        });
        self.last = Some((world.identity(), world.tick()));
        Ok(())
    }

    fn write_start(&mut self, start: Start) -> Result<(), RecordError> {
        self.put(&Item::Scene(start.scene))?;
        self.flush()?;
        self.put(&Item::SavedWorld(start.saved_world))?;
        self.write_pack(&start.rules)?;
        for (unit, unit_type) in start.units {
            let name = self.names.intern(start.rules.name(unit_type));
            self.put(&Item::Present(unit.to_bits(), name))?;
        }
        Ok(())
    }

    fn write_content(&mut self, world: &World) -> Result<(), RecordError> {
        let tick = world.journal().tick.ok_or(RecordError::OutOfStep)?;
        let last = self.last.replace((world.identity(), tick));
        let start = self.start.take();
        match last.filter(|it| it.0 == world.identity()) {
            Some((_, last)) if tick == last + 1 => {
                start.map_or(Ok(()), |start| self.write_start(start))?;
                let mut reloads = world.journal().reloads.iter();
                reloads.try_for_each(|rules| self.write_pack(rules))
            }
            // A new world begins a scene, and so does one that was restored to its start. The same
            // first tick given twice does not.
            last if tick == world.settings().first_tick + 1
                && last.as_ref().is_none_or(|it| it.1 > tick) =>
            {
                self.put(&Item::Scene(encode::scene(world.settings())))?;
                self.put(&Item::Policies(encode::policies(world.settings())))?;
                if let Some(level) = &world.settings().level {
                    self.put(&Item::Level(level.to_bytes()))?;
                }
                self.write_pack(world.rules())
            }
            _ => Err(RecordError::OutOfStep),
        }
    }

    fn write_pack(&mut self, rules: &Rules) -> Result<(), RecordError> {
        let pack = &rules.source;
        for (role, parts) in [
            (Role::File, &pack.files),
            (Role::Overlay, &pack.overlays),
            (Role::Setting, &pack.settings),
        ] {
            for (name, text) in parts {
                self.put(&Item::Part(role, name.clone(), text.clone()))?;
            }
        }
        (self.names, self.names_written) = (Names::default(), 0);
        self.put(&Item::Content)
    }

    fn write_step(&mut self, world: &World) -> Result<(), RecordError> {
        for (unit, command) in &world.journal().commands {
            if longest_list(command) > RECORDED_LIST_MAX {
                return Err(RecordError::TooLarge);
            }
            let command = self.encoder(world).command(command);
            self.put(&Item::Command(unit.to_bits(), command))?;
        }
        for (unit, stamped) in &world.journal().inputs {
            let input = self.encoder(world).input(stamped, world.tick());
            self.put(&Item::Input(unit.to_bits(), input))?;
            if input.jump || input.crouch {
                let (jump, crouch) = (input.jump, input.crouch);
                self.put(&Item::Buttons { jump, crouch })?;
            }
        }
        for event in world.events() {
            if let Some(event) = self.encoder(world).event(event, world) {
                self.put(&Item::Event(event))?;
            }
        }
        Ok(())
    }

    fn write_state(&mut self, world: &World, second_ends: bool) -> Result<(), RecordError> {
        // A unit that was spawned since the step is in the state already. A replay would not have it
        // yet, so the hashes would differ.
        if world.has_new_spawns() {
            return Ok(());
        }
        let stride = 1 + world.entity_count() / HASHED_PER_TICK;
        if second_ends || world.tick().is_multiple_of(stride as u64) {
            self.put(&Item::Hashes(compare::hashes(world)))?;
        }
        if second_ends {
            for unit in world.view().units() {
                self.put(&Item::UnitSummary(
                    unit.id().to_bits(),
                    compare::summarise(&unit),
                ))?;
            }
        }
        Ok(())
    }

    fn encoder<'a>(&'a mut self, world: &'a World) -> Encoder<'a> {
        Encoder {
            rules: world.rules(),
            names: &mut self.names,
        }
    }

    /// Writes an item, after any names that it is the first to use.
    fn put(&mut self, item: &Item) -> Result<(), RecordError> {
        while let Some(name) = self.names.list.get(self.names_written) {
            self.names_written += 1;
            self.append(&Item::Name(name.to_string()))?;
        }
        self.append(item)
    }

    fn append(&mut self, item: &Item) -> Result<(), RecordError> {
        let start = self.buffer.len();
        postcard::to_io(item, &mut self.buffer).map_err(io::Error::other)?;
        self.size = (self.size.0 + 1, self.size.1 + self.buffer.len() - start);
        if self.size.0 > RECORDED_TICK_ITEMS_MAX || self.size.1 > RECORDED_TICK_BYTES_MAX {
            self.buffer.truncate(start);
            return Err(RecordError::TooLarge);
        }
        if self.buffer.len() >= CHUNK_BYTES {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<(), RecordError> {
        let chunks = self.chunks.as_mut().ok_or(RecordError::Stopped)?;
        if !self.buffer.is_empty() {
            chunks.write(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }
}

/// Saves the last ticks before a panic or an early return, which are the ones that will be wanted.
impl<W: Write> Drop for Recorder<W> {
    fn drop(&mut self) {
        self.flush().ok();
    }
}

fn longest_list(command: &QueuedCommand) -> usize {
    match command {
        QueuedCommand::Arrive(it) => it.stats.len().max(it.resources.len()).max(it.effects.len()),
        QueuedCommand::Command(Command::Fire { values, .. }) => values.len(),
        _ => 0,
    }
}

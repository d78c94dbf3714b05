//! Reads a recording one tick at a time.

use std::io::{Read, Seek};
use std::mem;
use std::sync::Arc;

use super::chunk::{ChunkPosition, ChunkReader};
use super::format::{self, Command, Event, Item, Role, Unit};
use super::log::{self, Entry, EntryKind};
use super::names::{Labels, Names, printable, shortened};
use super::{RELEASE, ReadError, VERSION};
use crate::content::Pack;
use crate::limits::{NAME_BYTES_MAX, RECORDED_TICK_BYTES_MAX, RECORDED_TICK_ITEMS_MAX};
use crate::space::Mesh;

/// One recorded step.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tick {
    /// Counts the recording's worlds from 1. Each may begin its ticks and times anew.
    pub scene: u64,
    /// The world's tick.
    pub number: u64,
    /// Its time in its scene, which is negative in a warm-up.
    pub seconds: f64,
    /// Ticks a second in its scene.
    pub rate: u32,
    /// What entered the world, and then what happened, in order.
    pub log: Vec<Entry>,
    pub(super) items: Items,
}

/// What a replay needs of a tick.
#[derive(Clone, Debug, Default)]
pub(super) struct Items {
    pub scene: Option<format::Scene>,
    pub level: Option<Arc<Mesh>>,
    pub policies: format::Policies,
    pub saved_world: Option<Arc<[u8]>>,
    pub packs: Vec<Pack>,
    pub commands: Vec<(Unit, Command)>,
    pub inputs: Vec<(Unit, format::Input)>,
    /// Each summon, and its summoner.
    pub summons: Vec<(Unit, Unit)>,
    /// How many of the log's entries are events. They come last.
    pub events: usize,
    pub hashes: Option<format::Hashes>,
    pub summaries: Vec<(Unit, format::UnitSummary)>,
}

impl Tick {
    /// The part of the log that the rules brought about.
    pub fn events(&self) -> &[Entry] {
        &self.log[self.log.len().saturating_sub(self.items.events)..]
    }

    /// Whether this tick begins a scene whose secret came from
    /// [`Settings::seeded`](crate::Settings::seeded), as no real server's does.
    #[cfg(feature = "unstable")]
    pub fn is_seeded(&self) -> bool {
        (self.items.scene.as_ref()).is_some_and(|scene| scene.secret[8..] == [0; 24])
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    Reading,
    Whole,
    Cut,
    Failed,
}

/// A reader's state at one place in the file: the last tick, and the names and labels so far.
#[derive(Clone, Default)]
pub(super) struct Cursor {
    pub tick: Tick,
    pub names: Names,
    pub labels: Labels,
    pub release: String,
    chunk: Arc<[u8]>,
    used: usize,
    time_zero: u64,
    progress: Progress,
}

/// Streams the ticks of a recording. It neither compiles nor runs the rules, so it shows the log
/// as it was, whichever release wrote it. Memory does not grow with the length of the file.
pub struct Reader<R> {
    chunks: ChunkReader<R>,
    pub(super) cursor: Cursor,
}

impl<R: Read> Reader<R> {
    /// Checks the header. The source is read a chunk at a time, and needs no buffer.
    pub fn new(source: R) -> Result<Self, ReadError> {
        Ok(Self {
            chunks: ChunkReader::new(source)?,
            cursor: Cursor::default(),
        })
    }

    /// The next tick. `None` at the end, at a cut and after an error.
    pub fn next_tick(&mut self) -> Result<Option<&Tick>, ReadError> {
        if self.cursor.progress != Progress::Reading {
            return Ok(None);
        }
        self.cursor.progress = Progress::Failed;
        self.cursor.progress = self.read_tick()?;
        Ok((self.cursor.progress == Progress::Reading).then_some(&self.cursor.tick))
    }

    /// Whether the file has ended before its recording did, as after a crash or a full disk. It is
    /// known once [`next_tick`](Self::next_tick) has given `None`.
    pub fn is_cut(&self) -> bool {
        self.cursor.progress == Progress::Cut
    }

    /// The release of Foreshock that recorded the last tick read.
    pub fn release(&self) -> &str {
        &self.cursor.release
    }

    /// Whether this release of Foreshock recorded the last tick read. If another did, a replay
    /// runs rules that may have been fixed since, and compares only what a player could observe.
    pub fn is_from_this_release(&self) -> bool {
        self.version() == VERSION && self.cursor.release == RELEASE
    }

    /// The version of the format that the file is in.
    pub fn version(&self) -> u32 {
        self.chunks.version
    }

    fn read_tick(&mut self) -> Result<Progress, ReadError> {
        let last = &self.cursor.tick;
        let mut tick = Tick {
            scene: last.scene,
            number: last.number,
            rate: last.rate,
            ..Tick::default()
        };
        let (mut pack, mut bytes) = (Pack::new(), 0);
        for _ in 0..RECORDED_TICK_ITEMS_MAX {
            let Some((item, length)) = self.next_item()? else {
                return Ok(Progress::Cut);
            };
            bytes += length;
            match item {
                _ if bytes > RECORDED_TICK_BYTES_MAX => break,
                Item::End if self.cursor.used == self.cursor.chunk.len() => {
                    return self.chunks.expect_end().map(|()| Progress::Whole);
                }
                Item::Tick if tick.scene > 0 => {
                    tick.number += 1;
                    tick.seconds =
                        (tick.number as f64 - self.cursor.time_zero as f64) / f64::from(tick.rate);
                    self.cursor.tick = tick;
                    return Ok(Progress::Reading);
                }
                item => {
                    let taken = self.cursor.take(item, &mut tick, &mut pack);
                    taken.map_err(|BadItem(fault)| self.chunks.damaged(fault))?;
                }
            }
        }
        Err(self.chunks.damaged("a tick is too large"))
    }

    /// An item and its length in bytes.
    fn next_item(&mut self) -> Result<Option<(Item, usize)>, ReadError> {
        let cursor = &mut self.cursor;
        if cursor.used == cursor.chunk.len() {
            let Some(chunk) = self.chunks.next()? else {
                return Ok(None);
            };
            (cursor.chunk, cursor.used) = (chunk.into(), 0);
        }
        let bytes = &cursor.chunk[cursor.used..];
        let decoded = postcard::take_from_bytes(bytes);
        let (item, rest) = decoded.map_err(|_| self.chunks.damaged("an item cannot be decoded"))?;
        let length = bytes.len() - rest.len();
        cursor.used += length;
        Ok(Some((item, length)))
    }

    pub(super) fn bookmark(&self) -> Bookmark {
        Bookmark(self.chunks.position, self.cursor.clone())
    }
}

pub(super) struct Bookmark(ChunkPosition, Cursor);

impl<R: Seek> Reader<R> {
    pub(super) fn go_to(&mut self, bookmark: &Bookmark) -> Result<(), ReadError> {
        self.chunks.go_to(bookmark.0)?;
        self.cursor.clone_from(&bookmark.1);
        Ok(())
    }
}

/// An item that no recorder would have written at its place, and what is wrong with it.
struct BadItem(&'static str);

impl Cursor {
    fn take(&mut self, item: Item, tick: &mut Tick, pack: &mut Pack) -> Result<(), BadItem> {
        match item {
            Item::Tick => return Err(BadItem("a tick comes before the first scene")),
            Item::End => return Err(BadItem("there are items after its end")),
            Item::Name(_) if self.names.is_full() => return Err(BadItem("it has too many names")),
            Item::Name(name) => self.names.push(&name),
            Item::Scene(scene) => self.begin_scene(scene, tick)?,
            Item::Policies(rules) => tick.items.policies = rules,
            Item::SavedWorld(bytes) => tick.items.saved_world = Some(bytes.into()),
            Item::Present(unit, unit_type) => self.labels.arrive(unit, self.names.get(unit_type)),
            Item::Level(bytes) => {
                let level = Mesh::from_bytes(&bytes).ok_or(BadItem("its level is not a mesh"))?;
                tick.items.level = Some(level.into());
            }
            Item::Part(Role::File, name, text) => pack.texts.files.push((name, text)),
            Item::Part(Role::Overlay, name, text) => pack.texts.overlays.push((name, text)),
            Item::Part(Role::Setting, key, value) => pack.texts.settings.push((key, value)),
            Item::Content => {
                if tick.items.scene.is_none() {
                    tick.log.push(Entry::new(EntryKind::Reload));
                }
                tick.items.packs.push(mem::take(pack));
                self.names = Names::default();
            }
            Item::TimeZero(zero) => self.time_zero = zero,
            Item::Label(unit, label) => self.labels.set(unit, &label),
            Item::Command(unit, command) => {
                if let Command::Spawn(spawn) = &command {
                    self.labels.arrive(unit, self.names.get(spawn.unit_type));
                }
                tick.log
                    .extend(log::command(unit, &command, &self.names, &self.labels));
                tick.items.commands.push((unit, command));
            }
            Item::Input(unit, input) => {
                tick.log
                    .extend(log::press(unit, &input, &self.names, &self.labels));
                tick.items.inputs.push((unit, input));
            }
            Item::Buttons { jump, crouch } => {
                let last = tick.items.inputs.last_mut();
                let (_, input) = last.ok_or(BadItem("buttons come before any input"))?;
                (input.jump, input.crouch) = (jump, crouch);
            }
            Item::Event(event) => self.take_event(&event, tick),
            Item::Hashes(hashes) => tick.items.hashes = Some(hashes),
            Item::UnitSummary(unit, summary) => tick.items.summaries.push((unit, summary)),
        }
        Ok(())
    }

    fn begin_scene(&mut self, scene: format::Scene, tick: &mut Tick) -> Result<(), BadItem> {
        if scene.tick_rate == 0 || scene.first_tick >= 1 << 40 {
            return Err(BadItem("a scene's tick rate or first tick is out of range"));
        }
        if !tick.log.is_empty() {
            return Err(BadItem("a scene begins in the middle of a tick"));
        }
        (tick.scene, tick.number, tick.rate) = (tick.scene + 1, scene.first_tick, scene.tick_rate);
        (self.labels, self.time_zero) = (Labels::default(), scene.first_tick + 1);
        self.release = printable(shortened(&scene.release, NAME_BYTES_MAX));
        let detail = format!(
            "{} a second, Foreshock {}",
            log::ticks(tick.rate.into()),
            self.release
        );
        tick.log
            .push(Entry::new(EntryKind::Scene).with_detail(detail));
        tick.items.scene = Some(scene);
        Ok(())
    }

    fn take_event(&mut self, event: &Event, tick: &mut Tick) {
        match *event {
            Event::Summoned {
                unit,
                unit_type,
                by,
            } => {
                self.labels.arrive(unit, self.names.get(unit_type));
                tick.items.summons.push((unit, by));
            }
            Event::Removed(unit) => self.labels.depart(unit),
            _ => {}
        }
        tick.log
            .push(log::event(event, &self.names, |unit| self.labels.get(unit)));
        tick.items.events += 1;
    }
}

//! Plays a recording again.

use std::collections::{BTreeMap, VecDeque};
use std::io::{Read, Seek};
use std::mem;
use std::sync::Arc;

use super::compare::{self, FINDINGS_MAX};
use super::decode::{self, Decoder, UnitIds};
use super::encode::Encoder;
use super::explain::Explainer;
use super::log::{self, Entry};
use super::names::{Labels, Names};
use super::reader::{Bookmark, Cursor};
use super::{Difference, Explanation, ReadError, Reader, Tick};
use crate::content::Pack;
use crate::ledger::HitId;
use crate::{Event, Hooks, Rules, SavedWorld, UnitId, World};

/// Copies of the world that a seeking replayer keeps. At this count, every other one is dropped.
const CHECKPOINTS_MAX: usize = 32;
/// Ticks between two checkpoints. It doubles each time that they are thinned out.
const FIRST_SPACING: u64 = 128;

/// Runs a recording's inputs through a world of its own, and compares what happens with what was
/// recorded. A game that has [`Hooks`] passes the same ones, and they must answer as they did.
///
/// To show a recording, [`seek`](Self::seek) to the position for each frame and draw
/// `world().view()`. Its length is the number of ticks that a [`Reader`] gives.
pub struct Replayer<R> {
    reader: Reader<R>,
    changes: Option<Pack>,
    now: Playback,
    log: Vec<Entry>,
    /// The names that `log` uses.
    names: Names,
    difference: Option<Difference>,
    /// Whether `difference` is yet to get the units that differ, which are recorded once a second.
    awaits_summaries: bool,
    /// The first checkpoint is the start. Others are kept only once there has been a seek.
    checkpoints: Vec<(Playback, Bookmark)>,
    spacing: Option<u64>,
}

/// The replayed world at one position.
#[derive(Clone)]
struct Playback {
    world: World,
    ids: UnitIds,
    position: u64,
    /// Whether the world has been given the reader's tick, and is yet to run it.
    is_queued: bool,
}

impl<R: Read> Replayer<R> {
    /// A replayer at position 0, under the recorded content. The reader must be new.
    pub fn new(reader: Reader<R>) -> Result<Self, ReadError> {
        Self::start(reader, None)
    }

    /// Like [`new`](Self::new), under changed content.
    ///
    /// The files of `changes`, if it has any, replace the recorded files, and its
    /// [`set`](Pack::set) values come last. A recorded scenario still overrides the files, unless
    /// it was all the content there was or `changes` has an overlay of its own.
    ///
    /// Definitions are matched by name, and a press or command of one that has gone is dropped.
    /// Nobody reacts to what goes differently: the inputs stay as they were.
    pub fn with_changes(reader: Reader<R>, changes: Pack) -> Result<Self, ReadError> {
        Self::start(reader, Some(changes))
    }

    fn start(mut reader: Reader<R>, changes: Option<Pack>) -> Result<Self, ReadError> {
        let tick = reader.next_tick()?.ok_or(ReadError::Empty)?;
        let world = new_world(tick, changes.as_ref())?;
        let mut now = Playback {
            ids: ids_of(&world),
            world,
            position: 0,
            is_queued: false,
        };
        now.queue_tick(&reader.cursor)?;
        Ok(Self {
            checkpoints: vec![(now.clone(), reader.bookmark())],
            reader,
            changes,
            now,
            log: Vec::new(),
            names: Names::default(),
            difference: None,
            awaits_summaries: false,
            spacing: None,
        })
    }

    /// The replayed world. A change of scene replaces it.
    pub fn world(&self) -> &World {
        &self.now.world
    }

    /// How many ticks have been played, through all scenes.
    pub fn position(&self) -> u64 {
        self.now.position
    }

    /// The last tick played, as it was recorded. At position 0 it is the first.
    pub fn recorded(&self) -> &Tick {
        &self.reader.cursor.tick
    }

    /// What happened in the replay of that tick, to set against [`Tick::events`].
    pub fn events(&self) -> &[Entry] {
        &self.log
    }

    /// What the log calls a unit of the replayed world.
    pub fn label(&self, unit: UnitId) -> Arc<str> {
        label(&self.reader.cursor.labels, &self.now.ids, unit)
    }

    /// The first departure from the recording in the ticks played so far.
    pub fn difference(&self) -> Option<&Difference> {
        self.difference.as_ref()
    }

    /// The reader, to ask whether the file was cut.
    pub fn reader(&self) -> &Reader<R> {
        &self.reader
    }

    /// Plays one tick, or returns false at the end.
    pub fn step(&mut self, hooks: &mut impl Hooks) -> Result<bool, ReadError> {
        let more = self.prepare()?;
        if more {
            self.run(hooks);
        }
        Ok(more)
    }

    /// Plays on until a hit with this id lands, and breaks it down; `None` if none does. The press
    /// and whatever else led to the hit are known only if they come after the present position.
    ///
    /// Another release or changed content may give the same hit another id. Its recorded id still
    /// finds it, as long as its tick plays as recorded up to that hit.
    pub fn explain(
        &mut self,
        hit: HitId,
        hooks: &mut impl Hooks,
    ) -> Result<Option<Explanation>, ReadError> {
        let explainer = Arc::new(Explainer::new(hit));
        while self.prepare()? {
            let hit = self.replayed_id(hit).unwrap_or(hit);
            explainer.want(hit);
            explainer.begin_tick(&self.now.world, self.recorded());
            self.now.world.set_tracer(Some(explainer.clone()));
            self.run(hooks);
            self.now.world.set_tracer(None);
            let mut entries = self.log.iter();
            if let Some(entry) = entries.find(|it| it.hit.as_ref().is_some_and(|it| it.id == hit)) {
                return Ok(Some(
                    explainer.finish(entry.clone(), &|unit| self.label(unit)),
                ));
            }
        }
        Ok(None)
    }

    /// Whether the replay runs the very rules that were recorded, so that ids must match too.
    fn is_exact(&self) -> bool {
        self.changes.is_none() && self.reader.is_from_this_release()
    }

    /// The id that the prepared tick will give to a recorded hit. It tries the tick on a copy of the
    /// world, without the hooks, which must see each tick only once.
    fn replayed_id(&self, recorded: HitId) -> Option<HitId> {
        if self.is_exact() {
            return None;
        }
        let hits =
            |log: &[Entry]| Vec::from_iter(log.iter().filter(|it| it.hit.is_some()).cloned());
        let id = |entry: &Entry| entry.hit.as_ref().map(|hit| hit.id);
        let theirs = hits(self.recorded().events());
        let place = theirs.iter().position(|it| id(it) == Some(recorded))?;
        let mut trial = self.now.clone();
        let ours = hits(&trial.run(&self.reader.cursor, &mut Names::default(), &mut ()));
        let parties =
            |it: &Entry| [&it.source, &it.target, &it.ability, &it.effect].map(Clone::clone);
        let alike = ours.get(..=place)?.iter().map(parties);
        alike
            .eq(theirs[..=place].iter().map(parties))
            .then(|| id(&ours[place]))?
    }

    /// Gives the world its next tick's content, commands and inputs.
    fn prepare(&mut self) -> Result<bool, ReadError> {
        if self.now.is_queued {
            return Ok(true);
        }
        let Some(tick) = self.reader.next_tick()? else {
            return Ok(false);
        };
        let world = &mut self.now.world;
        if tick.items.scene.is_some() {
            *world = new_world(tick, self.changes.as_ref())?;
            self.now.ids = ids_of(world);
        } else {
            for pack in &tick.items.packs {
                world
                    .reload(compile(pack, self.changes.as_ref())?)
                    .map_err(refused)?;
                self.names = Names::default();
            }
        }
        self.now.queue_tick(&self.reader.cursor).map(|()| true)
    }

    fn run(&mut self, hooks: &mut dyn Hooks) {
        self.log = self.now.run(&self.reader.cursor, &mut self.names, hooks);
        self.verify();
        self.keep_checkpoint();
    }

    fn verify(&mut self) {
        let (now, cursor) = (&self.now, &self.reader.cursor);
        let tick = &cursor.tick;
        if self.difference.is_none() {
            let mut findings = if self.is_exact() {
                compare::compare_logs(tick.events(), &self.log)
            } else {
                let portable = |log| compare::portable(log, self.reader.version());
                compare::compare_logs(&portable(tick.events()), &portable(&self.log))
            };
            if let Some(hashes) = tick
                .items
                .hashes
                .as_ref()
                .filter(|_| self.changes.is_none())
            {
                findings.extend(compare::compare_hashes(hashes, &now.world, self.is_exact()));
            }
            if findings.is_empty() && now.unit_findings(cursor).next().is_none() {
                return;
            }
            self.awaits_summaries = true;
            self.difference = Some(Difference {
                scene: tick.scene,
                tick: tick.number,
                seconds: tick.seconds,
                findings,
            });
        }
        if let Some(difference) = &mut self.difference
            && (difference.scene, difference.tick) <= (tick.scene, tick.number)
            && !tick.items.summaries.is_empty()
            && mem::take(&mut self.awaits_summaries)
        {
            difference
                .findings
                .extend(now.unit_findings(cursor).take(FINDINGS_MAX));
        }
    }

    fn keep_checkpoint(&mut self) {
        let newest = self.checkpoints.last().map_or(0, |it| it.0.position);
        let Some(spacing) = self.spacing.filter(|it| self.now.position >= newest + it) else {
            return;
        };
        if self.checkpoints.len() == CHECKPOINTS_MAX {
            self.checkpoints = mem::take(&mut self.checkpoints)
                .into_iter()
                .step_by(2)
                .collect();
            self.spacing = Some(2 * spacing);
        }
        debug_assert!(self.checkpoints.is_sorted_by_key(|it| it.0.position));
        self.checkpoints
            .push((self.now.clone(), self.reader.bookmark()));
    }
}

impl<R: Read + Seek> Replayer<R> {
    /// Goes to where `position` ticks have been played, or to the end if that comes first.
    ///
    /// From the first call on, the replayer keeps up to 32 copies of the world, so going back costs
    /// at most about a sixteenth of playing the whole. Hooks are not rewound.
    pub fn seek(&mut self, position: u64, hooks: &mut impl Hooks) -> Result<(), ReadError> {
        self.spacing.get_or_insert(FIRST_SPACING);
        // Start before the position, so that the tick at the position runs and has its events.
        let earlier = self
            .checkpoints
            .partition_point(|it| it.0.position < position);
        let (playback, bookmark) = &self.checkpoints[earlier.saturating_sub(1)];
        if !(playback.position..=position).contains(&self.now.position) {
            self.reader.go_to(bookmark)?;
            self.now = playback.clone();
            self.log.clear();
        }
        while self.now.position < position && self.step(hooks)? {}
        Ok(())
    }
}

impl Playback {
    fn queue_tick(&mut self, cursor: &Cursor) -> Result<(), ReadError> {
        let rules = self.world.rules().clone();
        let mut decoder = Decoder {
            rules: &rules,
            names: &cursor.names,
            labels: &cursor.labels,
            ids: &mut self.ids,
        };
        for (unit, command) in &cursor.tick.items.commands {
            decoder.command(*unit, command, &mut self.world)?;
        }
        for (unit, input) in &cursor.tick.items.inputs {
            decoder.input(*unit, input, &mut self.world);
        }
        self.is_queued = true;
        Ok(())
    }

    /// Runs the tick that has been queued, and gives the log of its events.
    fn run(&mut self, cursor: &Cursor, names: &mut Names, hooks: &mut dyn Hooks) -> Vec<Entry> {
        debug_assert!(self.is_queued, "a tick must be queued before it runs");
        self.world.step_with(hooks);
        (self.position, self.is_queued) = (self.position + 1, false);
        self.pair_summons(cursor);
        let label = |bits| {
            let unit = UnitId::from_bits(bits).unwrap_or(UnitId::UNKNOWN);
            label(&cursor.labels, &self.ids, unit)
        };
        let rules = self.world.rules();
        let entry = |event| {
            let stored = Encoder { rules, names }.event(event, &self.world)?;
            Some(log::event(&stored, names, label))
        };
        self.world.events().iter().filter_map(entry).collect()
    }

    /// Maps this tick's summons to the recorded ones: those of each summoner, in order.
    fn pair_summons(&mut self, cursor: &Cursor) {
        let mut recorded = BTreeMap::<_, VecDeque<_>>::new();
        for (unit, by) in &cursor.tick.items.summons {
            recorded.entry(*by).or_default().push_back(*unit);
        }
        for event in self.world.events() {
            if let Event::Summoned { unit, by, .. } = *event
                && let Some(by) = self.ids.recorded(by)
                && let Some(counterpart) = recorded.get_mut(&by).and_then(VecDeque::pop_front)
            {
                self.ids.pair(counterpart, unit, &cursor.labels);
            }
        }
    }

    fn unit_findings(&self, cursor: &Cursor) -> impl Iterator<Item = String> {
        let tick = &cursor.tick;
        tick.items.summaries.iter().filter_map(|(unit, recorded)| {
            let counterpart = self
                .ids
                .replayed(*unit)
                .and_then(|it| self.world.view().unit(it));
            let finding =
                compare::compare_summaries(recorded, counterpart.as_ref().map(compare::summarise))?;
            Some(format!(
                "at tick {}, {} {finding}",
                tick.number,
                cursor.labels.get(*unit)
            ))
        })
    }
}

fn label(labels: &Labels, ids: &UnitIds, unit: UnitId) -> Arc<str> {
    let unrecorded = || format!("unit#{:x}", unit.to_bits()).into();
    ids.recorded(unit)
        .map_or_else(unrecorded, |it| labels.get(it))
}

fn ids_of(world: &World) -> UnitIds {
    UnitIds::unchanged(world.view().units().map(|it| it.id()))
}

fn new_world(tick: &Tick, changes: Option<&Pack>) -> Result<World, ReadError> {
    let (Some(scene), [pack, reloads @ ..]) = (&tick.items.scene, &tick.items.packs[..]) else {
        return Err(refused(
            "the first tick given to the replayer begins no scene",
        ));
    };
    if let Some(bytes) = &tick.items.saved_world {
        let saved = SavedWorld::from_bytes(bytes).map_err(refused)?;
        let mut world = World::load(compile(pack, changes)?, &saved).map_err(refused)?;
        for pack in reloads {
            world.reload(compile(pack, changes)?).map_err(refused)?;
        }
        return Ok(world);
    }
    let settings = decode::settings(scene, tick.items.level.clone(), &tick.items.policies);
    World::new(compile(pack, changes)?, settings).map_err(refused)
}

fn compile(recorded: &Pack, changes: Option<&Pack>) -> Result<Arc<Rules>, ReadError> {
    let mut pack = recorded.clone();
    if let Some(changes) = changes {
        if changes.files().next().is_some() {
            if pack.texts.files.is_empty() || !changes.texts.overlays.is_empty() {
                pack.texts.overlays.clone_from(&changes.texts.overlays);
            }
            pack.texts.files.clone_from(&changes.texts.files);
        }
        pack.texts
            .settings
            .extend_from_slice(&changes.texts.settings);
    }
    pack.compile().map(Arc::new).map_err(ReadError::Content)
}

fn refused(reason: impl ToString) -> ReadError {
    ReadError::Refused(reason.to_string())
}

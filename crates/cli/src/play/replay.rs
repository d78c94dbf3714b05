//! A recording, played again under the page's pause, seek and speed.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use foreshock::Rules;
use foreshock::record::{Entry, EntryKind, ReadError, Reader, Replayer, Tick};

use super::feed::{Feed, FeedEvent};
use super::frame::WorldFrame;
use super::message::{Frame, Playback, Problem};
use super::request::Request;
use super::scene::Scene;
use super::session::{Notices, Source};
use crate::failure::Failure;
use crate::output::tell;
use crate::style::NOTABLE;

/// The most real time that one step plays. On a machine that cannot keep up, the replay slows.
const STEP_MAX: Duration = Duration::from_millis(100);
const SPEED_MAX: f64 = 16.0;
/// The lines of the combat log that the page keeps.
const LOG_LINES: usize = 100;

/// Maps the recording's time to its ticks. Warm-ups take no time.
#[derive(Default)]
struct Timeline {
    segments: Vec<Segment>,
    /// In seconds.
    length: f64,
    /// Set if the file is cut short or damaged.
    warning: Option<String>,
    /// Each position whose tick logs anything, with the count of lines before it.
    logged: Vec<(u64, usize)>,
}

/// The ticks of one scene, from its time 0.
struct Segment {
    scene: u64,
    /// When it begins, and the replayer's position then.
    time: f64,
    first: u64,
    last: u64,
    rate: f64,
}

impl Timeline {
    fn scan(mut reader: Reader<File>) -> Result<Self, ReadError> {
        let (mut timeline, mut lines) = (Self::default(), 0);
        for position in 1.. {
            let tick = match reader.next_tick() {
                Ok(Some(tick)) => tick,
                Ok(None) => break,
                Err(error) if timeline.segments.is_empty() => return Err(error),
                Err(error) => {
                    timeline.warning = Some(format!("Only the start can be shown: {error}."));
                    break;
                }
            };
            if let count @ 1.. = log_of(tick).count() {
                timeline.logged.push((position, lines));
                lines += count;
            }
            match timeline
                .segments
                .last_mut()
                .filter(|it| it.scene == tick.scene)
            {
                Some(segment) => {
                    segment.last = position;
                    timeline.length =
                        segment.time + (position - segment.first) as f64 / segment.rate;
                }
                None if tick.seconds >= 0.0 => timeline.segments.push(Segment {
                    scene: tick.scene,
                    time: timeline.length,
                    first: position,
                    last: position,
                    rate: tick.rate.into(),
                }),
                None => {}
            }
        }
        if reader.is_cut() {
            timeline
                .warning
                .get_or_insert_with(|| "This recording is cut short.".to_owned());
        }
        (!timeline.segments.is_empty())
            .then_some(timeline)
            .ok_or(ReadError::Empty)
    }

    /// The position from which to play in order to fill the log up to `position`.
    fn log_start(&self, position: u64) -> u64 {
        let before = &self.logged[..self.logged.partition_point(|it| it.0 <= position)];
        let wanted = before.last().map_or(0, |it| it.1.saturating_sub(LOG_LINES));
        let first = before
            .partition_point(|it| it.1 <= wanted)
            .saturating_sub(1);
        before.get(first).map_or(position, |it| it.0)
    }

    /// The position whose tick is under way at a time, and how much of that tick has passed.
    fn locate(&self, time: f64) -> (u64, f32) {
        let begun = self.segments.partition_point(|it| it.time <= time);
        let segment = &self.segments[begun.saturating_sub(1)];
        let ticks = (time - segment.time) * segment.rate;
        let position = (segment.first + ticks.ceil() as u64).min(segment.last);
        (position, (1.0 - (ticks.ceil() - ticks)) as f32)
    }
}

fn log_of(tick: &Tick) -> impl Iterator<Item = &Entry> {
    tick.events().iter().filter(|it| it.kind != EntryKind::Cast)
}

pub struct Replay {
    title: String,
    timeline: Timeline,
    replayer: Replayer<File>,
    /// The world before its latest tick, to draw the moments in between.
    before: WorldFrame,
    /// The scene's number and rules, as the page has them.
    sent_scene: Option<(u64, Arc<Rules>)>,
    feed: Feed,
    time: f64,
    speed: f64,
    paused: bool,
}

impl Replay {
    /// `None` for a file that is no recording, and so may be a scenario.
    pub fn open(path: &Path) -> Result<Option<Self>, Failure> {
        let is_toml = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        if is_toml || !path.is_file() {
            return Ok(None);
        }
        match Self::read(path) {
            Ok(replay) => Ok(Some(replay)),
            Err(ReadError::NotARecording) => Ok(None),
            Err(error) => Err(Failure::Input(format!("{}: {error}", path.display()))),
        }
    }

    fn read(path: &Path) -> Result<Self, ReadError> {
        let reader = || Reader::new(File::open(path)?);
        let mut replay = Self {
            title: path.display().to_string(),
            timeline: Timeline::scan(reader()?)?,
            replayer: Replayer::new(reader()?)?,
            before: WorldFrame::default(),
            sent_scene: None,
            feed: Feed::default(),
            time: 0.0,
            speed: 1.0,
            paused: false,
        };
        if let Some(warning) = &replay.timeline.warning {
            tell!("{NOTABLE}warning{NOTABLE:#}: {warning}");
        }
        replay.jump(0.0)?;
        Ok(replay)
    }

    fn jump(&mut self, time: f64) -> Result<(), ReadError> {
        self.time = time.clamp(0.0, self.timeline.length);
        self.feed.drop_news();
        let position = self.timeline.locate(self.time).0;
        let start = self.timeline.log_start(position);
        self.replayer.seek(start - 1, &mut ())?;
        for _ in start..position {
            self.step()?;
        }
        self.catch_up()
    }

    /// Plays a tick, and sends only its lines of the log.
    fn step(&mut self) -> Result<(), ReadError> {
        self.replayer.step(&mut ())?;
        let tick = self.replayer.recorded();
        for entry in log_of(tick) {
            let text = format!("{:.2} s: {entry}", tick.seconds);
            self.feed.push(FeedEvent::Logged { text });
        }
        Ok(())
    }

    /// Plays the ticks up to the present time.
    fn catch_up(&mut self) -> Result<(), ReadError> {
        for _ in self.replayer.position()..self.timeline.locate(self.time).0 {
            self.before = WorldFrame::new(&self.replayer.world().view(), None);
            self.step()?;
            self.feed.on_world_tick(self.replayer.world());
        }
        Ok(())
    }

    fn check(&mut self, played: Result<(), ReadError>, notices: &mut Notices) {
        if let Err(error) = played {
            notices.tell(format!("Stopped: {error}"));
            self.paused = true;
        }
        if let Some(difference) = self.replayer.difference() {
            let text = format!(
                "It departs from the recording at {:.2} s. `foreshock replay` says how, and its --log has what really happened.",
                difference.seconds
            );
            notices.set_problem(Some(Problem::new(
                "This replay is not what was recorded.",
                text,
            )));
        }
    }
}

impl Source for Replay {
    fn advance(&mut self, elapsed: Duration, watched: bool, notices: &mut Notices) {
        if watched && !self.paused {
            let time = self.time + elapsed.min(STEP_MAX).as_secs_f64() * self.speed;
            self.time = time.min(self.timeline.length);
            self.paused = time >= self.timeline.length;
            let played = self.catch_up();
            self.check(played, notices);
        }
    }

    fn handle(&mut self, request: &Request, notices: &mut Notices) {
        let time = match *request {
            Request::Seek { time } => time,
            Request::Pause { on: false } if self.time >= self.timeline.length => {
                self.paused = false;
                0.0
            }
            Request::Pause { on } => return self.paused = on,
            Request::Speed { factor } => return self.speed = factor.clamp(0.0, SPEED_MAX),
            _ => return,
        };
        let played = self.jump(time);
        self.check(played, notices);
    }

    fn scene(&mut self, again: bool) -> Option<Scene> {
        if again {
            // A new page has no log yet. These ticks have played before, so they cannot fail.
            _ = self.jump(self.time);
        }
        let (number, world) = (self.replayer.recorded().scene, self.replayer.world());
        let sent_scene = self.sent_scene.replace((number, Arc::clone(world.rules())));
        let same = sent_scene.is_some_and(|it| it.0 == number && Arc::ptr_eq(&it.1, world.rules()));
        (again || !same).then(|| {
            let mut scene = Scene::new(&self.title, &world.view());
            let whole = "A recording, as the server saw it: nothing here is predicted.";
            scene.hint = self.timeline.warning.as_deref().unwrap_or(whole).to_owned();
            scene
        })
    }

    fn frame(&mut self) -> Frame {
        let world = WorldFrame::new(&self.replayer.world().view(), None);
        let world = world.interpolate_from(&self.before, self.timeline.locate(self.time).1);
        Frame {
            time: self.time,
            world: world.named(|unit| Some(self.replayer.label(unit).to_string())),
            playback: Some(Playback {
                length: self.timeline.length,
                paused: self.paused,
                speed: self.speed,
            }),
            news: self.feed.take_news(),
            ..Frame::default()
        }
    }
}

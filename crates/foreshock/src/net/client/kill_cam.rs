//! The last seconds before the player's death, kept to be shown again through its killer's eyes.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use crate::query::context::ReadCx;
use crate::state::State;
use crate::state::history::{History, Pose, SUBTICKS, Viewpoint};
use crate::state::ids::UnitId;
use crate::state::time::Time;
use crate::world::World;
use crate::world::display::{Display, RemoteObject};
use crate::world::view::View;

const LENGTH_MAX: Duration = Duration::from_secs(10);

/// What the server has told of one tick.
#[derive(Clone, Debug, Default)]
struct Frame {
    state: State,
    objects: Vec<RemoteObject>,
}

#[derive(Debug)]
pub(super) struct Tape {
    ticks: u64,
    /// Oldest first.
    frames: VecDeque<Frame>,
    history: History,
}

impl Tape {
    /// `None` for no length.
    pub fn new(length: Duration, world: &World) -> Option<Self> {
        let seconds = length.min(LENGTH_MAX).as_secs_f64();
        let ticks = world.config().rate.span(seconds).tick();
        (ticks > 0).then(|| Self {
            ticks,
            frames: VecDeque::new(),
            history: History::new(ticks + world.config().rewind_ticks),
        })
    }

    /// `state` must have just been restored, so that none of it is a prediction.
    pub fn record(&mut self, state: &State, objects: &[RemoteObject]) {
        let mut frame = Frame::default();
        let is_old = |it: &mut Frame| it.state.tick + self.ticks < state.tick;
        while let Some(old) = self.frames.pop_front_if(is_old) {
            frame = old;
        }
        frame.state.clone_from(state);
        frame.objects.clear();
        (frame.objects).extend(objects.iter().map(|it| RemoteObject { lead: None, ..*it }));
        self.frames.push_back(frame);
        for unit in state.units.iter() {
            self.history.insert(unit.id, state.tick, Pose::of(unit));
        }
    }

    /// `lag` is how far in the past the killer saw others, in [`SUBTICKS`].
    pub fn cut(&self, killer: UnitId, lag: u16, world: &World) -> Option<KillCam> {
        let shift = Time(i64::from(lag) * Time::TICK.0 / SUBTICKS);
        let is_killers = |it: &&RemoteObject| it.object.credit.source == killer;
        let frames = self.frames.iter().map(|frame| {
            // A view draws all remote objects in the past, and the killer saw its own in the present.
            let own = frame
                .objects
                .iter()
                .filter(is_killers)
                .map(|it| earlier(*it, shift));
            let seen =
                (self.frames).partition_point(|it| it.state.now() + shift <= frame.state.now());
            let others = self.frames[seen.saturating_sub(1)].objects.iter();
            Frame {
                state: frame.state.clone(),
                objects: own
                    .chain(others.filter(|it| !is_killers(it)).copied())
                    .collect(),
            }
        });
        let mut history = self.history.clone();
        history.solids.clone_from(&world.history().solids);
        (!self.frames.is_empty()).then(|| KillCam {
            killer,
            lag,
            frames: frames.collect(),
            history,
            world: world.clone(),
        })
    }
}

fn earlier(mut remote: RemoteObject, by: Time) -> RemoteObject {
    let object = &mut remote.object;
    (object.born, object.trajectory.since) = (object.born - by, object.trajectory.since - by);
    object.expires = object.expires.min(remote.flight_ends) - by;
    remote
}

/// The last seconds before the player's death, as its killer saw them: the killer in the present,
/// and everyone else as far in the past as the killer's link showed them.
///
/// It holds only what this client was told, so the killer is missing while it was out of sight.
#[derive(Clone)]
pub struct KillCam {
    killer: UnitId,
    lag: u16,
    /// Oldest first, and never empty.
    frames: Vec<Frame>,
    history: History,
    /// For its rules and settings.
    world: World,
}

impl fmt::Debug for KillCam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KillCam")
            .field("killer", &self.killer)
            .field("length", &self.length())
            .finish_non_exhaustive()
    }
}

impl KillCam {
    /// The unit to put the camera on.
    pub fn killer(&self) -> UnitId {
        self.killer
    }

    /// How long it plays. The death is at its end.
    pub fn length(&self) -> Duration {
        let [first, last] = self.ends().map(Time::of_tick);
        self.world.config().rate.duration(last - first)
    }

    fn ends(&self) -> [u64; 2] {
        [0, self.frames.len() - 1].map(|index| self.frames[index].state.tick)
    }

    /// What to draw this long after its start. Past its length, that is the end.
    pub fn view_at(&self, elapsed: Duration) -> View<'_> {
        let [first, last] = self.ends().map(|tick| tick as i64 * SUBTICKS);
        let ticks = elapsed.as_secs_f64() * f64::from(self.world.config().rate.0);
        let time = first + ((ticks * SUBTICKS as f64).round() as i64).min(last - first);
        let after = (self.frames).partition_point(|it| it.state.tick as i64 * SUBTICKS <= time);
        let frame = &self.frames[after - 1];
        let pose = self
            .history
            .track(self.killer)
            .and_then(|it| it.sample(time));
        View {
            read: ReadCx {
                state: &frame.state,
                history: &self.history,
                ..self.world.read()
            },
            viewpoint: Some(Viewpoint {
                viewer: self.killer,
                time: time - i64::from(self.lag),
            }),
            display: Some(Display {
                fraction: 1.0,
                own_position: pose.map(|it| it.feet).unwrap_or_default(),
                time: Time(time * Time::TICK.0 / SUBTICKS),
                objects: &frame.objects,
            }),
        }
    }
}

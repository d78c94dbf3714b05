//! The main loop: keeps a source running, and answers the page from it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::Sender;

use super::message::{Frame, Message, Order, Problem};
use super::scene::Scene;
use crate::failure::Failure;
use crate::output::tell;

/// The longest wait between two steps of a source.
const STEP: Duration = Duration::from_millis(4);
/// A page that has been silent for this long is hidden or gone.
const ABSENCE: Duration = Duration::from_secs(1);

/// Where frames come from: a match on this machine, a server elsewhere, or a recording.
pub trait Source {
    /// Lets real time pass. `watched` says whether a page is asking for frames.
    fn advance(&mut self, elapsed: Duration, watched: bool, notes: &mut Notes);
    /// Carries out an order, or ignores one that makes no sense here.
    fn obey(&mut self, order: &Order, notes: &mut Notes);
    /// The scene, if the page lacks it: when it has changed since the last call, or with `again`.
    fn scene(&mut self, again: bool) -> Option<Scene>;
    /// This moment, with the news since the last frame.
    fn frame(&mut self) -> Frame;
    /// Ends in good order.
    fn close(self: Box<Self>) -> Result<(), Failure> {
        Ok(())
    }
}

/// What a source has to tell the user. Each is printed on the terminal too.
#[derive(Default)]
pub struct Notes {
    problem: Option<Problem>,
    unsent: Vec<Message>,
}

impl Notes {
    /// Shows a line for a moment.
    pub fn tell(&mut self, text: String) {
        tell!("{text}");
        self.unsent.push(Message::Notice { text });
    }

    /// Shows what is wrong until `None` takes it down.
    pub fn set_problem(&mut self, problem: Option<Problem>) {
        if problem != self.problem {
            if let Some(problem) = &problem {
                tell!("{}", problem.details);
            }
            self.problem.clone_from(&problem);
            self.unsent.push(Message::Problem { problem });
        }
    }
}

/// From the web server. Pages are numbered as they open.
pub enum Call {
    Opened { page: u64, outbox: Sender<String> },
    Ordered { page: u64, order: Order },
    Quit,
}

/// The one page that is being served. A newer one takes its place.
struct Viewer {
    page: u64,
    outbox: Sender<String>,
    heard_at: Instant,
    has_scene: bool,
}

pub struct Session {
    source: Box<dyn Source>,
    notes: Notes,
    viewer: Option<Viewer>,
}

impl Session {
    pub fn new(source: Box<dyn Source>) -> Self {
        Self {
            source,
            notes: Notes::default(),
            viewer: None,
        }
    }

    /// Runs until it is told to quit.
    pub fn run(mut self, calls: &Receiver<Call>) -> Result<(), Failure> {
        let mut stepped_at = Instant::now();
        loop {
            let call = calls.recv_timeout(STEP);
            let elapsed = stepped_at.elapsed();
            stepped_at += elapsed;
            let watched = (self.viewer.as_ref()).is_some_and(|it| it.heard_at.elapsed() < ABSENCE);
            self.source.advance(elapsed, watched, &mut self.notes);
            // All that has queued up is answered in one step, or a slow match would fall further behind.
            let first = match call {
                Ok(call) => Some(call),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => Some(Call::Quit),
            };
            for call in first
                .into_iter()
                .chain(calls.try_iter())
                .collect::<Vec<_>>()
            {
                match call {
                    Call::Opened { page, outbox } => self.greet(page, outbox),
                    Call::Ordered { page, order } => self.answer(page, &order),
                    Call::Quit => return self.source.close(),
                }
            }
            for message in std::mem::take(&mut self.notes.unsent) {
                self.send(&message);
            }
        }
    }

    fn greet(&mut self, page: u64, outbox: Sender<String>) {
        self.send(&Message::Replaced);
        self.viewer = Some(Viewer {
            page,
            outbox,
            heard_at: Instant::now(),
            has_scene: false,
        });
        let problem = self.notes.problem.clone();
        self.send(&Message::Problem { problem });
    }

    fn answer(&mut self, page: u64, order: &Order) {
        let Some(viewer) = self.viewer.as_mut().filter(|it| it.page == page) else {
            return;
        };
        viewer.heard_at = Instant::now();
        if !matches!(order, Order::Frame) {
            return self.source.obey(order, &mut self.notes);
        }
        if let Some(scene) = self.source.scene(!viewer.has_scene) {
            viewer.has_scene = true;
            self.send(&Message::Scene(scene));
        }
        let frame = Box::new(self.source.frame());
        self.send(&Message::Frame(frame));
    }

    /// Drops a page that has closed, or that asks for frames faster than it reads them.
    fn send(&mut self, message: &Message) {
        self.viewer.take_if(|viewer| {
            let text = serde_json::to_string(message).expect("every map has text for keys");
            viewer.outbox.try_send(text).is_err()
        });
    }
}

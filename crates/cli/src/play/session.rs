//! The main loop: keeps a source running, and answers the page from it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::Sender;

use super::message::{Frame, Message, Problem};
use super::request::Request;
use super::scene::Scene;
use crate::failure::Failure;
use crate::output::tell;

/// The longest wait between two steps of a source.
const STEP: Duration = Duration::from_millis(4);
/// A page that has been silent for this long is hidden or gone.
const PAGE_TIMEOUT: Duration = Duration::from_secs(1);

/// Where frames come from: a match on this machine, a server elsewhere, or a recording.
pub trait Source {
    /// Lets real time pass. `watched` says whether a page is asking for frames.
    fn advance(&mut self, elapsed: Duration, watched: bool, notices: &mut Notices);
    /// Handles a request, or ignores one that does not apply to this source.
    fn handle(&mut self, request: &Request, notices: &mut Notices);
    /// The scene, if the page lacks it: when it has changed since the last call, or with `again`.
    fn scene(&mut self, again: bool) -> Option<Scene>;
    /// The current frame, with the events since the last one.
    fn frame(&mut self) -> Frame;
    /// Finishes any file that the source is writing.
    fn close(self: Box<Self>) -> Result<(), Failure> {
        Ok(())
    }
}

/// What a source has to tell the user. Each is printed on the terminal too.
#[derive(Default)]
pub struct Notices {
    problem: Option<Problem>,
    unsent: Vec<Message>,
}

impl Notices {
    /// Shows a line for a moment.
    pub fn tell(&mut self, text: String) {
        tell!("{text}");
        self.unsent.push(Message::Notice { text });
    }

    /// Shows a problem until it is called with `None`.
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
pub enum WebEvent {
    Opened { page: u64, outbox: Sender<String> },
    Requested { page: u64, request: Request },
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
    notices: Notices,
    viewer: Option<Viewer>,
}

impl Session {
    pub fn new(source: Box<dyn Source>) -> Self {
        Self {
            source,
            notices: Notices::default(),
            viewer: None,
        }
    }

    /// Runs until it is told to quit.
    pub fn run(mut self, events: &Receiver<WebEvent>) -> Result<(), Failure> {
        let mut stepped_at = Instant::now();
        loop {
            let event = events.recv_timeout(STEP);
            let elapsed = stepped_at.elapsed();
            stepped_at += elapsed;
            let watched =
                (self.viewer.as_ref()).is_some_and(|it| it.heard_at.elapsed() < PAGE_TIMEOUT);
            self.source.advance(elapsed, watched, &mut self.notices);
            // All that has queued up is answered in one step, or a slow match would fall further behind.
            let first = match event {
                Ok(event) => Some(event),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => Some(WebEvent::Quit),
            };
            for event in first
                .into_iter()
                .chain(events.try_iter())
                .collect::<Vec<_>>()
            {
                match event {
                    WebEvent::Opened { page, outbox } => self.attach_page(page, outbox),
                    WebEvent::Requested { page, request } => self.answer(page, &request),
                    WebEvent::Quit => return self.source.close(),
                }
            }
            for message in std::mem::take(&mut self.notices.unsent) {
                self.send(&message);
            }
        }
    }

    fn attach_page(&mut self, page: u64, outbox: Sender<String>) {
        self.send(&Message::Replaced);
        self.viewer = Some(Viewer {
            page,
            outbox,
            heard_at: Instant::now(),
            has_scene: false,
        });
        let problem = self.notices.problem.clone();
        self.send(&Message::Problem { problem });
    }

    fn answer(&mut self, page: u64, request: &Request) {
        let Some(viewer) = self.viewer.as_mut().filter(|it| it.page == page) else {
            return;
        };
        viewer.heard_at = Instant::now();
        if !matches!(request, Request::Frame) {
            return self.source.handle(request, &mut self.notices);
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

//! The player's side of the arena, over a simulated link or a real one.

use std::time::Duration;

use foreshock::{Client, Controls, View};

use super::feed::Feed;
use super::frame::WorldFrame;
use super::input::InputMapper;
use super::message::{Frame, NetStatus};
use super::request::{LinkControls, Request};
use crate::board;

pub struct PlayerClient {
    pub mapper: InputMapper,
    pub feed: Feed,
    pub predict: bool,
}

/// The parts of a frame that exist only when the server runs in this process.
pub struct Simulation<'a> {
    /// The server's own view.
    pub server_view: View<'a>,
    pub link: LinkControls,
    /// See [`NetStatus::dodging`].
    pub dodging: [u64; 2],
}

impl PlayerClient {
    pub fn new() -> Self {
        Self {
            mapper: InputMapper::default(),
            feed: Feed::default(),
            predict: true,
        }
    }

    pub fn handle(&mut self, request: &Request, client: &mut Client, controls: &mut Controls) {
        match *request {
            Request::Predict { on } => {
                self.predict = on;
                client.set_predict(on);
            }
            Request::Reset => self.feed.reset_totals(),
            _ => self.mapper.handle(request, client, controls),
        }
    }

    /// Whether the scene must be sent. Ability ids may have changed with it, so all buttons are
    /// released.
    pub fn take_scene_request(&mut self, again: bool, controls: &mut Controls) -> bool {
        let due = std::mem::take(&mut self.feed.scene_changed) || again;
        if due {
            self.mapper.release_all(controls);
        }
        due
    }

    /// `view` is the client's at `time`, and `silence` is how long it has waited for the server.
    pub fn frame(
        &mut self,
        time: Duration,
        silence: Duration,
        client: &Client,
        view: Option<View>,
        simulation: Option<Simulation>,
    ) -> Frame {
        let server_view = simulation.as_ref().map(|it| &it.server_view);
        let world = view.map(|it| {
            let name = |unit| Some(client.unit_data(unit)?.text(board::NAME)?.to_owned());
            let frame = WorldFrame::new(&it, server_view).named(name);
            frame.with_player(&it, client.unit(), &self.mapper)
        });
        let score = client.match_data().get(board::SCORE).unwrap_or_default();
        Frame {
            time: time.as_secs_f64(),
            status: world
                .is_none()
                .then(|| "Catching up with the server…".to_owned()),
            world: world.unwrap_or_default(),
            net: Some(NetStatus {
                score: serde_json::from_slice(score).unwrap_or_default(),
                dodging: simulation.as_ref().map(|it| it.dodging),
                link: simulation.map(|it| it.link),
                predict: self.predict,
                round_trip: client.stats().map(|stats| stats.round_trip.as_secs_f64()),
                silence: silence.as_secs_f64(),
                totals: self.feed.totals(),
            }),
            playback: None,
            news: self.feed.take_news(),
        }
    }
}

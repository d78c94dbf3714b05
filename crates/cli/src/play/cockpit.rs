//! The player's end of a client, whichever network it is on.

use std::time::Duration;

use foreshock::{Client, Controls, View};

use super::feed::Feed;
use super::message::{Dials, Frame, Net, Order};
use super::picture::Picture;
use super::pilot::Pilot;

pub struct Cockpit {
    pub pilot: Pilot,
    pub feed: Feed,
    pub predict: bool,
}

/// What only a match on this machine can show.
pub struct Simulation<'a> {
    /// The server's own view.
    pub truth: View<'a>,
    pub link: Dials,
}

impl Cockpit {
    pub fn new() -> Self {
        Self {
            pilot: Pilot::default(),
            feed: Feed::default(),
            predict: true,
        }
    }

    pub fn obey(&mut self, order: &Order, client: &mut Client, controls: &mut Controls) {
        match *order {
            Order::Predict { on } => {
                self.predict = on;
                client.set_predict(on);
            }
            Order::Reset => self.feed.reset_totals(),
            _ => self.pilot.obey(order, client, controls),
        }
    }

    /// Whether the page needs the scene. Ability ids may have changed with it, so buttons go up.
    pub fn restage(&mut self, again: bool, controls: &mut Controls) -> bool {
        let due = std::mem::take(&mut self.feed.restaged) || again;
        if due {
            self.pilot.let_go(controls);
        }
        due
    }

    /// `view` is the client's at `time`.
    pub fn frame(
        &mut self,
        time: Duration,
        client: &Client,
        view: Option<View>,
        simulation: Option<Simulation>,
    ) -> Frame {
        let truth = simulation.as_ref().map(|it| &it.truth);
        let picture =
            view.map(|it| Picture::new(&it, truth).played_by(&it, client.unit(), &self.pilot));
        Frame {
            time: time.as_secs_f64(),
            status: picture
                .is_none()
                .then(|| "Catching up with the server…".to_owned()),
            picture: picture.unwrap_or_default(),
            net: Some(Net {
                link: simulation.map(|it| it.link),
                predict: self.predict,
                round_trip: client.stats().map(|stats| stats.round_trip.as_secs_f64()),
                totals: self.feed.totals(),
            }),
            playback: None,
            news: self.feed.take_news(),
        }
    }
}

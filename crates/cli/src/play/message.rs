//! What this process sends to the page, as JSON. The page's side is `protocol.js`.
//!
//! Both sides ship in one binary, so this is no public format.

use serde::Serialize;

use super::feed::{FeedEvent, Totals};
use super::frame::WorldFrame;
use super::request::LinkControls;
use super::scene::Scene;

/// One message to the page.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Message {
    Scene(Scene),
    Frame(Box<Frame>),
    /// A line to show for a moment.
    Notice {
        text: String,
    },
    /// What is wrong, until `None` says that it is mended.
    Problem {
        problem: Option<Problem>,
    },
    /// Another page has taken over.
    Replaced,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Problem {
    heading: &'static str,
    pub details: String,
}

impl Problem {
    pub fn new(heading: &'static str, details: String) -> Self {
        Self { heading, details }
    }
}

/// Everything that the page draws for one moment.
#[derive(Default, Serialize)]
pub struct Frame {
    /// In seconds, on a clock that stops when the match does.
    pub time: f64,
    /// Why there is nothing to play, when that is so.
    pub status: Option<String>,
    #[serde(flatten)]
    pub world: WorldFrame,
    pub net: Option<NetStatus>,
    pub playback: Option<Playback>,
    pub news: Vec<FeedEvent>,
}

/// The state of the player's connection.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NetStatus {
    /// `None` over a real network.
    pub link: Option<LinkControls>,
    pub predict: bool,
    /// As the client measures it, in seconds.
    pub round_trip: Option<f64>,
    /// The seconds since the server was last heard from.
    pub silence: f64,
    pub totals: Totals,
    /// Each team's kills, as the server counts them.
    pub score: std::collections::BTreeMap<u32, u64>,
    /// How many of others' projectiles have hit the player, and how many of those touched it on its
    /// own screen. `None` over a real network.
    pub dodging: Option<[u64; 2]>,
}

/// Where a recording stands.
#[derive(Serialize)]
pub struct Playback {
    /// In seconds.
    pub length: f64,
    pub paused: bool,
    pub speed: f64,
}

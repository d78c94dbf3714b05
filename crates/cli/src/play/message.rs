//! What the page and this process say to each other, as JSON. The page's side is `protocol.js`.
//!
//! Both sides ship in one binary, so this is no public format.

use foreshock::Vec3;
use serde::{Deserialize, Serialize};

use super::feed::{News, Totals};
use super::picture::Picture;
use super::scene::Scene;

/// A place or direction as seen from above: x and z.
pub type Point = [f32; 2];

pub fn flat(vector: Vec3) -> Point {
    [vector.x, vector.z]
}

/// From the page.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Order {
    /// Asks for one [`Frame`].
    Frame,
    Steer {
        movement: Point,
        cursor: Option<Point>,
    },
    /// The button at this place on the ability bar went down.
    Press {
        slot: usize,
    },
    Release {
        slot: usize,
    },
    Class {
        name: String,
    },
    Link(Dials),
    Predict {
        on: bool,
    },
    /// Starts the totals afresh.
    Reset,
    Pause {
        on: bool,
    },
    Seek {
        time: f64,
    },
    Speed {
        factor: f64,
    },
}

/// To the page.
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
    pub picture: Picture,
    pub net: Option<Net>,
    pub playback: Option<Playback>,
    pub news: Vec<News>,
}

/// The state of the player's connection.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Net {
    /// `None` over a real network.
    pub link: Option<Dials>,
    pub predict: bool,
    /// As the client measures it, in seconds.
    pub round_trip: Option<f64>,
    pub totals: Totals,
}

/// The settings of a simulated link, in milliseconds and per cent.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Dials {
    pub rtt: f64,
    pub jitter: f64,
    pub loss: f64,
}

/// Where a recording stands.
#[derive(Serialize)]
pub struct Playback {
    /// In seconds.
    pub length: f64,
    pub paused: bool,
    pub speed: f64,
}

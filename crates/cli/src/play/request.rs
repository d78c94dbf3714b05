//! What the page asks of this process, as JSON. The page's side is `protocol.js`.

use serde::{Deserialize, Serialize};

use super::point::Point;

/// One message from the page.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    /// Asks for one frame.
    Frame,
    Steer {
        movement: Point,
        cursor: Option<Point>,
        crouch: bool,
        /// The slots whose buttons are down.
        held: Vec<usize>,
    },
    /// The button at this place on the ability bar went down.
    Press {
        slot: usize,
    },
    Release {
        slot: usize,
    },
    Jump,
    Class {
        name: String,
    },
    Link(LinkControls),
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

/// The settings of a simulated link, in milliseconds and per cent.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct LinkControls {
    pub rtt: f64,
    pub jitter: f64,
    pub loss: f64,
}

//! The settings, status and figures of a [`Client`]'s public interface.

use std::time::Duration;

#[cfg(doc)]
use super::Client;
use crate::net::DisconnectReason;

/// How a [`Client`] behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientSettings {
    /// True by default. Without it the player's unit moves, and its hits show, only when the server
    /// says so.
    pub predict: bool,
    /// How early inputs are to reach the server on average, up to a second. By default it adapts to
    /// jitter and loss. Less makes more presses late; more greys more hits on the dead.
    pub margin: Option<Duration>,
    /// How much to keep for [`Client::take_kill_cam`], up to 10 s. By default nothing is kept.
    pub kill_cam: Duration,
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self {
            predict: true,
            margin: None,
            kill_cam: Duration::ZERO,
        }
    }
}

/// Where a [`Client`] stands with its server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Shaking hands, downloading, or waiting to be given a unit. A change of content or scene
    /// comes back through here.
    Joining,
    /// It has a view and ticks, and a unit or a camera.
    Playing,
    /// For good. To come back, make a new client and a new connection.
    Disconnected(DisconnectReason),
}

/// A [`Client`]'s reading of its link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// The mean time there and back.
    pub round_trip: Duration,
    /// How early its inputs reach the server, on average.
    pub margin: Duration,
    /// How far behind its own unit it shows the others, and so how far the server rewinds for it.
    pub view_lag: Duration,
}

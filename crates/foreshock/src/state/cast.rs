//! Presses, and the casts that they start.

use super::history::Viewpoint;
use super::ids::{Path, UnitId};
use super::time::Time;
use crate::rules::table::AbilityId;
use crate::space::Vec3;

/// One of a unit's lanes, in each of which it casts one thing at a time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lane {
    pub cast: Option<Cast>,
    /// When its last cast ended. The next cannot count from before that.
    pub free_at: Time,
}

/// A cast or channel under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cast {
    pub ability: AbilityId,
    pub path: Path,
    pub target: Option<UnitId>,
    /// The life that the target was in. The cast does not follow it into another.
    pub target_life: u8,
    pub channelling: bool,
    pub started: Time,
    /// The end of the cast time, or of the channel.
    pub ends: Time,
    /// The whole ticks by which its press came late. Its cooldown counts from that much earlier.
    pub lateness: Time,
    /// The time to full charge; zero for an ability that is not charged.
    pub charge_up: Time,
    /// When its button was released, or [`Time::NEVER`] while that is down.
    pub released: Time,
    /// What its player saw on releasing. It is kept only for the tick that the release arrives on.
    pub release_view: Option<PlayerView>,
    pub next_pulse: Time,
    pub every: Time,
    pub pulses: u32,
    /// The value of `charge`, which is fixed at completion.
    pub charge: f64,
}

impl Cast {
    /// Stretches what is left of the cast time, after a change of speed.
    pub fn rescale(&mut self, now: Time, factor: f64) {
        if !self.channelling && self.ends > now {
            self.ends = now + (self.ends - now).scaled(factor);
        }
    }

    /// The length of its cast bar: the cast time, the time to full charge, or the channel.
    pub fn bar_length(&self) -> Time {
        let charging = if self.channelling {
            Time::ZERO
        } else {
            self.charge_up
        };
        (self.ends - self.started).max(charging)
    }

    pub fn charge_at(&self, time: Time) -> f64 {
        if self.channelling || self.charge_up == Time::ZERO {
            return self.charge;
        }
        let held = time.min(self.released) - self.started;
        (held.0 as f64 / self.charge_up.0 as f64).clamp(0.0, 1.0)
    }
}

/// One press of a button, from its arrival until it can start no more casts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Press {
    pub ability: AbilityId,
    /// The tick that its input was made for. Client and server both identify the press by it.
    pub stamp: u64,
    /// Numbers the casts that it starts. A held button starts several.
    pub shot: u32,
    /// Whether it is in the input buffer, yet to start its first cast.
    pub waiting: bool,
    /// It starts no cast before this time.
    pub since: Time,
    pub released: Time,
    pub target: Option<UnitId>,
    /// The life that its player saw the target in.
    pub target_life: u8,
    /// What its player saw on pressing or releasing. It is kept only for the tick of arrival.
    pub view: Option<PlayerView>,
}

/// What a player was aiming at, and which moment it saw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlayerView {
    pub aim: Option<Vec3>,
    pub viewpoint: Option<Viewpoint>,
}

impl Press {
    /// Counts a shot. Even with no cast time and no cooldown, the next is later than `time`.
    pub fn fired(&mut self, time: Time) {
        (self.shot, self.waiting) = (self.shot.wrapping_add(1), false);
        self.since = time + Time(1);
    }

    /// Holds the press back until `until`, and numbers its later shots from a new block. A client
    /// that did not foresee the refusal has used up the next few numbers, and had them rejected.
    pub fn refused(&mut self, until: Time) {
        const BLOCK: u32 = 1 << 12;
        self.since = until;
        self.shot = self.shot.checked_next_multiple_of(BLOCK).unwrap_or(0);
    }
}

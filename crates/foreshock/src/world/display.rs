//! What a client draws in place of its state.

use crate::space::Vec3;
use crate::state::object::Object;
use crate::state::time::Time;

#[derive(Clone, Copy)]
pub(crate) struct Display<'a> {
    /// How far between the last two ticks it is, from 0 to 1.
    pub fraction: f32,
    /// Where its own unit is drawn.
    pub own_position: Vec3,
    /// When its own objects are drawn at.
    pub time: Time,
    pub objects: &'a [RemoteObject],
}

/// Another's object, as a client knows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RemoteObject {
    /// With the trajectory that it had at the time that it is drawn at.
    pub object: Object,
    /// How far in the past the server takes the poses that it tests this against.
    pub rewind: Time,
    /// When its range or lifetime will end it.
    pub flight_ends: Time,
    /// When it met the player or a barrier on this screen, which the server has yet to confirm.
    pub stopped: Time,
    /// Whether it has touched the player on this screen.
    pub has_touched: bool,
    /// `None` while it is simply drawn at the view time.
    pub lead: Option<Lead>,
}

/// One tick of an object that is drawn ahead of the view time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    /// The object's own time at the start and the end of the tick.
    pub times: [Time; 2],
    /// Where it is drawn then.
    pub points: [Vec3; 2],
    pub velocity: Vec3,
    /// The object's time from which it is no longer drawn.
    pub until: Time,
}

impl Lead {
    pub fn time(&self, fraction: f32) -> Time {
        self.times[0] + (self.times[1] - self.times[0]).scaled(fraction.into())
    }
}

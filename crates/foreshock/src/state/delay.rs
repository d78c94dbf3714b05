//! Steps that wait for their time.

use super::captures::{Captures, Lives};
use super::frame::Frame;
use super::time::Time;
use crate::rules::step::DelayId;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Delay {
    pub body: DelayId,
    /// Its `time` is when it is due.
    pub frame: Frame,
    pub captures: Captures,
    /// The path id of the hook's object, whose index will have changed by then.
    pub object: Option<u64>,
    pub made: Time,
    /// The lives that the frame's target, recipient, bearer and applier were in.
    pub lives: Lives,
}

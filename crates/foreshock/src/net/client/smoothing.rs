//! Where the player's own unit is drawn. A correction fades here, and never reaches state.

use super::diagnosis::Digest;
use crate::space::Vec3;
use crate::state::time::Rate;

/// In this time an error fades to about a third.
const FADE_SECONDS: f32 = 0.1;
/// A larger error is shown at once: gliding that far looks worse than a jump.
const ERROR_METRES_MAX: f32 = 4.0;

#[derive(Debug, Default)]
pub(super) struct Smoothing {
    /// Where it was drawn at the last two ticks.
    previous: Vec3,
    current: Vec3,
    /// What is drawn, less what is predicted.
    error: Vec3,
    discontinuities: Option<u8>,
}

impl Smoothing {
    /// A replay has changed the unit on a tick that was already shown.
    pub fn correct(&mut self, before: Digest, after: Digest) {
        self.error += before.position - after.position;
    }

    /// The unit is drawn `ahead` of its position.
    pub fn step(&mut self, unit: Digest, ahead: Vec3, rate: Rate) {
        self.error = self.error * (1.0 - 1.0 / (FADE_SECONDS * rate.0 as f32)).max(0.0);
        let jumps = self.discontinuities.replace(unit.discontinuities)
            != Some(unit.discontinuities)
            || self.error.length() > ERROR_METRES_MAX;
        if jumps || self.error.length() < 1e-4 {
            self.error = Vec3::ZERO;
        }
        let position = unit.position + ahead + self.error;
        self.previous = if jumps { position } else { self.current };
        self.current = position;
    }

    pub fn position(&self, fraction: f32) -> Vec3 {
        self.previous.lerp(self.current, fraction)
    }
}

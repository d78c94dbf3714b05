//! The last round trip of a life: a death reaches the players' screens some time after it happens.
//!
//! With `overkill`, others' damage in that time still counts as a number. With `trade_window`, the
//! dead player's own casts still happen. Server and client both decide by the player's view time, so
//! they agree whether or not the news has arrived.

use super::context::ReadCx;
use crate::space::Capsule;
use crate::state::history::{SUBTICKS, Viewpoint};
use crate::state::time::Time;
use crate::state::unit::Unit;

fn is_before_the_fall(viewpoint: Viewpoint, unit: &Unit) -> bool {
    viewpoint.time < unit.fell_at as i64 * SUBTICKS
}

impl ReadCx<'_> {
    /// Where a dead unit can take overkill: where it stands, alive, on the viewer's screen.
    pub fn overkill_capsule(&self, unit: &Unit, viewpoint: Option<Viewpoint>) -> Option<Capsule> {
        let seen = viewpoint.filter(|_| self.config.settings.overkill && !unit.is_alive())?;
        if seen.viewer == unit.id || !is_before_the_fall(seen, unit) {
            return None;
        }
        let sample = self.history.track(unit.id)?.sample(seen.time)?;
        // The death itself is a discontinuity, once it has run.
        let since = unit
            .discontinuities
            .wrapping_sub(sample.pose.discontinuities);
        (sample.pose.life == unit.life && since <= 1)
            .then(|| unit.capsule_at(self.rules, sample.feet))
    }

    /// Where a shape can touch a unit, be it for a hit or for overkill.
    #[inline]
    pub fn hit_or_overkill_capsule(
        &self,
        unit: &Unit,
        viewpoint: Option<Viewpoint>,
    ) -> Option<Capsule> {
        match unit.is_alive() {
            true => self.hit_capsule(unit, viewpoint),
            false => self.overkill_capsule(unit, viewpoint),
        }
    }

    /// Whether a unit can cast: it is alive, or a player's whose screen does not show its death yet.
    #[inline]
    pub fn can_act(&self, unit: &Unit) -> bool {
        unit.is_alive() || self.is_trading(unit)
    }

    pub fn is_trading(&self, unit: &Unit) -> bool {
        let window = self.config.trade_window;
        window > Time::ZERO
            && !unit.is_alive()
            && unit.fell_unblocked
            && self.state.now() <= Time::of_tick(unit.fell_at) + window
            && unit
                .viewpoint(self.state.tick)
                .is_some_and(|seen| is_before_the_fall(seen, unit))
    }
}

//! When each tick is due, and what happens when the server falls behind.

use std::time::Duration;

/// Ticks that are this late or less run back to back, and clients see no more than a slow link.
/// Beyond it, a burst would only add to the overload.
const CATCH_UP_MAX: Duration = Duration::from_millis(250);

/// Schedules ticks from one origin, so that neither rounding nor oversleeping adds up.
pub struct TickTimer {
    rate: u32,
    /// Periods that have been run or given up.
    periods: u64,
}

impl TickTimer {
    /// The first tick is due at time zero.
    pub fn new(rate: u32) -> Self {
        Self { rate, periods: 0 }
    }

    pub fn due(&self) -> Duration {
        Duration::from_secs(self.periods) / self.rate
    }

    /// Takes the tick that is due, and returns how many periods were given up to be on time again.
    /// The world skips no tick: its time stands still for those periods.
    pub fn take(&mut self, now: Duration) -> u64 {
        let late = now.saturating_sub(self.due());
        let lost = if late > CATCH_UP_MAX {
            (late * self.rate).as_secs()
        } else {
            0
        };
        self.periods += 1 + lost;
        lost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many ticks run at once at this time, and how many periods are lost.
    fn burst(timer: &mut TickTimer, milliseconds: u64) -> (u64, u64) {
        let (now, mut ticks, mut lost) = (Duration::from_millis(milliseconds), 0, 0);
        while timer.due() <= now {
            lost += timer.take(now);
            ticks += 1;
        }
        (ticks, lost)
    }

    #[test]
    fn waking_late_costs_no_ticks_in_an_hour() {
        let mut timer = TickTimer::new(30);
        let ticks = (0..3_600_000)
            .step_by(7)
            .map(|now| burst(&mut timer, now).0);
        assert_eq!(ticks.sum::<u64>(), 30 * 3600);
    }

    #[test]
    fn a_short_stall_is_caught_up_and_a_long_one_given_up() {
        let mut timer = TickTimer::new(20);
        assert_eq!(burst(&mut timer, 200), (5, 0));
        assert_eq!(burst(&mut timer, 5_250), (1, 100));
        assert_eq!(burst(&mut timer, 5_300), (1, 0));
    }
}

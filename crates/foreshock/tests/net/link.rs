//! One direction of a connection.

use std::collections::VecDeque;
use std::time::Duration;

use foreshock::limits::DATAGRAM_BYTES_MAX;
use foreshock::rng::DeterministicRng;

#[derive(Clone, Debug, Default)]
pub struct Link {
    pub delay: Duration,
    /// Plus or minus.
    pub jitter: Duration,
    pub loss: f64,
    /// Bytes a second, with the longest wait for them past which a datagram is dropped.
    pub bottleneck: Option<(f64, Duration)>,
    pub busy_until: Duration,
    /// Bytes that were not lost.
    pub carried: usize,
    /// Drops all that is sent.
    pub cut: bool,
    /// In order of arrival.
    pub flying: VecDeque<(Duration, Vec<u8>)>,
    /// While it is `Some`, keeps all that is sent, delivered or not.
    pub tape: Option<Vec<Vec<u8>>>,
}

impl Link {
    /// Half of a round trip of so many milliseconds.
    pub fn rtt(milliseconds: u64) -> Self {
        Self {
            delay: Duration::from_millis(milliseconds) / 2,
            ..Self::default()
        }
    }

    /// 150 ms there and back, with 20 ms of jitter and 2% loss.
    pub fn ordinary() -> Self {
        Self {
            jitter: Duration::from_millis(20),
            loss: 0.02,
            ..Self::rtt(150)
        }
    }

    pub fn send(&mut self, now: Duration, bytes: &[u8], dice: &mut DeterministicRng) {
        assert!(bytes.len() <= DATAGRAM_BYTES_MAX);
        if let Some(tape) = &mut self.tape {
            tape.push(bytes.to_vec());
        }
        let (lost, jitter) = (dice.double() < self.loss, 2.0 * dice.double());
        if !self.cut && !lost {
            let mut now = now;
            if let Some((bandwidth, queue)) = self.bottleneck {
                if self.busy_until > now + queue {
                    return;
                }
                now = self.busy_until.max(now)
                    + Duration::from_secs_f64(bytes.len() as f64 / bandwidth);
                self.busy_until = now;
            }
            self.carried += bytes.len();
            let at = now + self.delay + self.jitter.mul_f64(jitter) - self.jitter;
            self.deliver_at(at, bytes.to_vec());
        }
    }

    /// Gets any bytes through, even a cut link.
    pub fn deliver_at(&mut self, at: Duration, bytes: Vec<u8>) {
        let place = self.flying.partition_point(|it| it.0 <= at);
        self.flying.insert(place, (at, bytes));
    }

    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        Some(self.flying.pop_front_if(|it| it.0 <= now)?.1)
    }
}

//! A simulated network between one client and the server.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::time::Duration;

use foreshock::rng::DeterministicRng;

/// How bad a link is. The default is perfect.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkSettings {
    /// The round trip, half of it each way.
    pub rtt: Duration,
    /// Each packet is early or late by up to this, so packets can overtake one another.
    pub jitter: Duration,
    /// The share of packets lost in each direction, from 0 to 1.
    pub loss: f64,
    /// The share of packets that arrive twice.
    pub duplicate: f64,
    /// Packets lost in a row by each loss; 0 counts as 1. The share lost stays `loss`.
    pub burst: u32,
    /// The fraction by which the client's clock runs fast.
    pub drift: f64,
    /// The most bytes a second that reach the client. `None` is no limit.
    pub bandwidth: Option<u64>,
    /// The longest that a packet waits for that bandwidth; one that would wait longer is lost.
    /// `None` is [`USUAL_QUEUE`](Self::USUAL_QUEUE).
    pub queue: Option<Duration>,
    /// Spans of match time in which everything sent is lost.
    pub outages: Vec<Range<Duration>>,
}

impl LinkSettings {
    /// The queue of a link that does not give one.
    pub const USUAL_QUEUE: Duration = Duration::from_millis(250);
}

/// Both directions of one link. The same seed and traffic give the same deliveries.
#[derive(Debug)]
pub struct Link {
    /// May change at any time. Packets in flight keep their arrival times.
    pub settings: LinkSettings,
    /// While set, packets are still delayed but none is lost or duplicated, except by a full
    /// queue.
    pub healed: bool,
    /// When match time is 0, on the clock given to `send`.
    start: Duration,
    /// When the downstream bottleneck has passed on all that it holds.
    busy_until: Duration,
    lanes: [Lane; 2],
}

/// Which way a packet travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// From the client to the server.
    Up,
    /// From the server to the client.
    Down,
}

#[derive(Debug)]
struct Lane {
    rng: DeterministicRng,
    /// Ordered by arrival, then by when they were sent.
    in_flight: BinaryHeap<Reverse<(Duration, u64, Vec<u8>)>>,
    sent: u64,
    burst_left: u32,
}

impl Link {
    /// A link whose outages count from `start`.
    pub fn new(settings: LinkSettings, seed: u64, start: Duration) -> Self {
        let lane = |way: Way| Lane {
            rng: crate::stream(seed, "lane", way as u64),
            in_flight: BinaryHeap::new(),
            sent: 0,
            burst_left: 0,
        };
        Self {
            settings,
            healed: false,
            start,
            busy_until: Duration::ZERO,
            lanes: [lane(Way::Up), lane(Way::Down)],
        }
    }

    /// Sends a packet, which will arrive once, twice or never.
    pub fn send(&mut self, way: Way, now: Duration, packet: &[u8]) {
        let (settings, lane) = (&self.settings, &mut self.lanes[way as usize]);
        let mut copies = 1;
        if !self.healed {
            let time = now.checked_sub(self.start);
            let out = time.is_some_and(|time| settings.outages.iter().any(|o| o.contains(&time)));
            if out || lane.loses(settings) {
                return;
            }
            copies += usize::from(lane.rng.double() < settings.duplicate);
        }
        let mut leaves = now;
        if let Some(bandwidth) = settings.bandwidth.filter(|_| way == Way::Down) {
            let wait = self.busy_until.saturating_sub(now);
            if wait > settings.queue.unwrap_or(LinkSettings::USUAL_QUEUE) {
                return;
            }
            leaves += wait + Duration::from_secs_f64(packet.len() as f64 / bandwidth.max(1) as f64);
            self.busy_until = leaves;
        }
        for _ in 0..copies {
            lane.launch(settings, leaves, packet);
        }
    }

    /// When the next packet arrives.
    pub fn next_arrival(&self, way: Way) -> Option<Duration> {
        let Reverse((arrival, ..)) = self.lanes[way as usize].in_flight.peek()?;
        Some(*arrival)
    }

    /// Takes the next packet that has arrived by `now`, with the time at which it did.
    pub fn receive(&mut self, way: Way, now: Duration) -> Option<(Duration, Vec<u8>)> {
        self.next_arrival(way).filter(|&arrival| arrival <= now)?;
        let Reverse((arrival, _, packet)) = self.lanes[way as usize].in_flight.pop()?;
        Some((arrival, packet))
    }

    /// Loses every packet in flight.
    pub fn clear(&mut self) {
        for lane in &mut self.lanes {
            lane.in_flight.clear();
        }
    }

    /// Moves match time 0, for a new scene.
    pub(crate) fn restart(&mut self, start: Duration) {
        self.start = start;
    }
}

impl Lane {
    fn loses(&mut self, settings: &LinkSettings) -> bool {
        if self.burst_left == 0 {
            // Longer bursts start less often, so that the share lost is the same.
            let burst = settings.burst.max(1);
            let chance = settings.loss / (f64::from(burst) * (1.0 - settings.loss) + settings.loss);
            if self.rng.double() >= chance {
                return false;
            }
            self.burst_left = burst;
        }
        self.burst_left -= 1;
        true
    }

    fn launch(&mut self, settings: &LinkSettings, now: Duration, packet: &[u8]) {
        let spread = settings.jitter.mul_f64(2.0 * self.rng.double());
        let delay = (settings.rtt / 2 + spread).saturating_sub(settings.jitter);
        self.sent += 1;
        self.in_flight
            .push(Reverse((now + delay, self.sent, packet.to_vec())));
    }
}

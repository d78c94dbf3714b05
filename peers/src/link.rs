//! The simulated network between a server and its clients.
//!
//! A packet's fate depends only on its client, its direction, its tick and its place among that
//! tick's packets. So every library meets the same delays and loses the same ticks, however many
//! packets it sends.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy_replicon::bytes::Bytes;
use foreshock::rng::DeterministicRng;
use xxhash_rust::xxh3::xxh3_64;

/// The round trips of the first and the last client, in seconds. The others' are spread evenly.
const ROUND_TRIPS: [f64; 2] = [0.02, 0.2];
/// A tick's packets are early or late by up to this many seconds.
const JITTER: f64 = 0.01;
/// The share of packets lost in each direction.
const LOSS: f64 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub enum Network {
    /// No delay and no loss, so every client acknowledges the same tick.
    Perfect,
    /// Round trips that differ, with jitter and loss.
    Mixed,
}

#[derive(Clone, Copy)]
pub enum Way {
    Up,
    Down,
}

#[derive(Clone)]
pub struct Packet {
    /// The index of the client that it is from or for, which is also that of its unit.
    pub client: usize,
    pub channel: usize,
    pub bytes: Bytes,
}

/// One direction of one client's link.
pub struct Lane {
    network: Network,
    way: Way,
    round_trip: f64,
    /// By arrival, and then by the order of sending.
    in_flight: BTreeMap<(Duration, usize), Packet>,
    sent: usize,
    /// The time of the last send, and how many packets were sent at that time.
    burst: (Duration, u64),
    last_reliable_arrival: Duration,
}

impl Lane {
    pub fn new(network: Network, way: Way, client: usize, clients: usize) -> Self {
        let [least, most] = ROUND_TRIPS;
        Self {
            network,
            way,
            round_trip: least + (most - least) * client as f64 / (clients - 1) as f64,
            in_flight: BTreeMap::new(),
            sent: 0,
            burst: (Duration::ZERO, 0),
            last_reliable_arrival: Duration::ZERO,
        }
    }

    /// A `reliable` packet stands for a transport's ordered channel. When lost, it comes a round
    /// trip late and holds up the reliable ones behind it, at no cost in bytes or time.
    pub fn send(&mut self, now: Duration, packet: Packet, reliable: bool) {
        let place = if self.burst.0 == now { self.burst.1 } else { 0 };
        self.burst = (now, place + 1);
        let mut arrival = now;
        if self.network == Network::Mixed {
            let draw = |salt: u64| {
                let (client, way) = (packet.client as u64, self.way as u64);
                let key = [client, way, now.as_nanos() as u64, salt].map(u64::to_le_bytes);
                DeterministicRng::from_key(xxh3_64(key.as_flattened())).double()
            };
            let mut delay = self.round_trip / 2.0 + JITTER * (2.0 * draw(0) - 1.0);
            if draw(1 + place) < LOSS {
                if !reliable {
                    return;
                }
                delay += self.round_trip;
            }
            arrival += Duration::from_secs_f64(delay);
        }
        if reliable {
            arrival = arrival.max(self.last_reliable_arrival);
            self.last_reliable_arrival = arrival;
        }
        self.sent += 1;
        self.in_flight.insert((arrival, self.sent), packet);
    }

    /// Takes the packets that have arrived by `now`.
    pub fn receive(&mut self, now: Duration) -> impl Iterator<Item = Packet> + use<> {
        let later = self.in_flight.split_off(&(now, usize::MAX));
        std::mem::replace(&mut self.in_flight, later).into_values()
    }
}

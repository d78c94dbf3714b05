//! Moving units, each replicated on every tick to as many clients, over a link that loses nothing.
//!
//! The match is played once with real clients, and checked. Each timed run gives a new server the
//! packets that those clients sent, and must get the same bytes back. So the clients take neither
//! time nor cache from the server. A tick's time covers reading every packet, moving the units,
//! and copying every packet out. Bytes are payloads, without any transport's headers.

mod ours;
mod plan;
mod replicon;

use std::rc::Rc;
use std::time::Duration;

use bevy_replicon::bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use crate::clock::{self, TICK_RATE, TIMED_TICKS};
use crate::{Entrant, Side};
use plan::{Plan, TICKS, TIMED, Unit};

/// Both sides send positions in this many parts of a metre, and yaw in a byte.
const POSE_STEPS: f32 = 64.0;
/// How far quantised inputs may take a unit from the plan over the whole walk, in metres.
const DRIFT_MAX: f32 = 0.25;

struct Packet {
    /// The index of the client that it is from or for, which is also that of its unit.
    client: usize,
    channel: usize,
    bytes: Bytes,
}

/// One library's server.
trait Host {
    type Client;

    /// A server with every unit spawned and every client connecting.
    fn new(plan: Rc<Plan>) -> Self;
    /// Reads `inbox`, runs one tick, and calls `send` with each packet's client, channel and bytes.
    fn tick(&mut self, tick: usize, inbox: &[Packet], send: impl FnMut(usize, usize, &[u8]));
    fn unit(&self, unit: usize) -> Unit;

    fn client(&self, index: usize) -> Self::Client;
    /// Gives a client what the server sent it on this tick, and takes its answer.
    fn play(client: &mut Self::Client, tick: usize, inbox: &[Packet], outbox: &mut Vec<Packet>);
    /// Whether the client holds every other unit's pose of the last tick.
    fn is_current(&self, client: &Self::Client) -> bool;
    /// A unit as the client shows it.
    fn shown(&self, client: &Self::Client, unit: usize) -> Unit;
}

/// One tick of the match, as the server met it.
struct Exchange {
    inbox: Vec<Packet>,
    bytes_sent: usize,
    sent_hash: u64,
}

pub fn entrants(side: Side, units: usize) -> Vec<Entrant> {
    use replicon::{Joined, Replicon, Split};

    let plan = Rc::new(Plan::new(units));
    match side {
        Side::Foreshock => vec![entrant::<ours::Foreshock>(side, "Foreshock", plan)],
        Side::Peer => vec![
            entrant::<Replicon<Joined>>(side, "bevy_replicon, one component", plan.clone()),
            entrant::<Replicon<Split>>(side, "bevy_replicon, two components", plan),
        ],
    }
}

fn entrant<H: Host>(side: Side, name: &'static str, plan: Rc<Plan>) -> Entrant {
    let exchanges = record::<H>(&plan);
    let bytes: usize = exchanges[TIMED].iter().map(|it| it.bytes_sent).sum();
    let client_seconds = plan.at(0).len() * TIMED_TICKS / TICK_RATE;
    Entrant {
        side,
        name,
        bytes: Some(bytes as f64 / client_seconds as f64),
        run: Box::new(move || replay(H::new(plan.clone()), &exchanges)),
    }
}

/// Plays the match with real clients, and checks what the server and each of them end up with.
fn record<H: Host>(plan: &Rc<Plan>) -> Vec<Exchange> {
    let units = plan.at(0).len();
    let mut host = H::new(plan.clone());
    let mut clients: Vec<H::Client> = (0..units).map(|index| host.client(index)).collect();
    let (mut exchanges, mut inbox) = (Vec::new(), Vec::new());
    for tick in 0..TICKS {
        let mut sent = Vec::new();
        let mut deliveries: Vec<Vec<Packet>> = clients.iter().map(|_| Vec::new()).collect();
        host.tick(tick, &inbox, |client, channel, bytes| {
            sent.extend_from_slice(bytes);
            deliveries[client].push(Packet {
                client,
                channel,
                bytes: Bytes::copy_from_slice(bytes),
            });
        });
        exchanges.push(Exchange {
            inbox: std::mem::take(&mut inbox),
            bytes_sent: sent.len(),
            sent_hash: xxh3_64(&sent),
        });
        for (index, client) in clients.iter_mut().enumerate() {
            H::play(client, tick, &deliveries[index], &mut inbox);
            assert!(
                !TIMED.contains(&tick) || host.is_current(client),
                "client {index} is behind on tick {tick}"
            );
        }
        for (index, planned) in plan.at(tick).iter().enumerate() {
            let unit = host.unit(index);
            assert!(
                unit.is_near(planned, DRIFT_MAX),
                "on tick {tick}, unit {index} is {unit:?}, not {planned:?}"
            );
        }
    }
    for (index, client) in clients.iter().enumerate() {
        for unit in 0..units {
            let (shown, truth) = (host.shown(client, unit), host.unit(unit));
            assert!(
                shown.is_near(&truth, 0.51 / POSE_STEPS),
                "client {index} shows unit {unit} as {shown:?}, not {truth:?}"
            );
        }
    }
    exchanges
}

/// The mean seconds of a timed tick.
fn replay(mut host: impl Host, exchanges: &[Exchange]) -> f64 {
    let (mut sent, mut spent) = (Vec::new(), Duration::ZERO);
    for (tick, exchange) in exchanges.iter().enumerate() {
        sent.clear();
        let send = |_, _, bytes: &[u8]| sent.extend_from_slice(bytes);
        let time = clock::time(|| host.tick(tick, &exchange.inbox, send));
        if TIMED.contains(&tick) {
            spent += time;
        }
        assert_eq!(xxh3_64(&sent), exchange.sent_hash, "tick {tick} differs");
    }
    spent.as_secs_f64() / TIMED_TICKS as f64
}

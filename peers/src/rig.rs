//! Plays a match once over the simulated network, and then times its parts one at a time.
//!
//! A timed run gives a new server or client the packets that the first one received, and must get
//! the same bytes back. So no part takes time or cache from another. A tick's time covers reading
//! every packet, the game's work, and copying every packet out. Bytes are payloads, without any
//! transport's headers.

use std::sync::Arc;
use std::time::Duration;

use bevy_replicon::bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use crate::check::{self, Score};
use crate::clock::{self, TICK_RATE, TIMED_TICKS};
use crate::link::{Lane, Network, Packet, Way};
use crate::plan::{Plan, TICKS, TIMED, Unit, Work};

/// How many of a fight's clients are timed. They are spread evenly over the round trips.
const TIMED_CLIENTS: usize = 8;

/// A server or a client.
pub trait Node {
    /// Reads `inbox`, runs one tick or frame, and calls `send` with each packet's client, channel
    /// and bytes.
    fn tick(&mut self, tick: usize, inbox: &[Packet], send: impl FnMut(usize, usize, &[u8]));
    /// A unit as this node shows it.
    fn unit(&self, unit: usize) -> Unit;
}

/// One library's server, which starts with every unit spawned and every client connecting.
pub trait Host: Node {
    type Client: Node;

    fn client(&self, index: usize) -> Self::Client;
    /// Whether the library leaves it to the transport to deliver this channel's packets.
    fn is_reliable(&self, _: Way, _channel: usize) -> bool {
        false
    }
    /// The mean number of ticks by which the client's newest poses are behind the server.
    fn pose_age(&self, client: &Self::Client) -> f64;
    /// What the fight has come to, on the server and on these clients.
    fn score(&self, _: &[Self::Client]) -> Score {
        Score::default()
    }
}

/// What a match gives that does not depend on the machine.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// Bytes a second for each client.
    pub down: f64,
    pub up: f64,
    /// The mean of [`Host::pose_age`].
    pub pose_age: f64,
    /// Only in a fight.
    pub score: Option<Score>,
}

/// The mean seconds of a timed tick.
#[derive(Clone, Copy)]
pub struct Times {
    pub server: f64,
    /// Only in a fight. Otherwise the libraries' clients do unlike work.
    pub client: Option<f64>,
}

/// A match that has been played and checked.
pub struct Match {
    pub outcome: Outcome,
    /// Runs the server and some of the clients afresh.
    pub time: Box<dyn Fn() -> Times>,
}

/// One tick of the match, as one node met it.
struct Exchange {
    inbox: Vec<Packet>,
    bytes_sent: usize,
    sent_hash: u64,
}

/// Panics if the match does not go as planned.
pub fn play<H: Host>(
    plan: Arc<Plan>,
    network: Network,
    new_host: impl Fn(Arc<Plan>) -> H + 'static,
) -> Match {
    let units = plan.units();
    let mut host = new_host(plan.clone());
    let mut clients: Vec<H::Client> = (0..units).map(|index| host.client(index)).collect();
    let lanes = |way| Vec::from_iter((0..units).map(|it| Lane::new(network, way, it, units)));
    let (mut up, mut down) = (lanes(Way::Up), lanes(Way::Down));
    let mut server_log = Vec::new();
    let mut client_logs: Vec<Vec<Exchange>> = clients.iter().map(|_| Vec::new()).collect();
    let mut ages = 0.0;
    for tick in 0..TICKS {
        let now = clock::tick_time(tick);
        let inbox = up.iter_mut().flat_map(|lane| lane.receive(now)).collect();
        for packet in record(&mut host, tick, inbox, &mut server_log) {
            let reliable = host.is_reliable(Way::Down, packet.channel);
            down[packet.client].send(now, packet, reliable);
        }
        check::on_course(&host, &plan, tick);
        let now = clock::frame_time(tick);
        for (index, client) in clients.iter_mut().enumerate() {
            let inbox = down[index].receive(now).collect();
            for packet in record(client, tick, inbox, &mut client_logs[index]) {
                let reliable = host.is_reliable(Way::Up, packet.channel);
                up[index].send(now, packet, reliable);
            }
            if TIMED.contains(&tick) {
                ages += host.pose_age(client);
            }
        }
    }
    check::converged(&host, &clients);
    let score = (plan.work == Work::Fight).then(|| host.score(&clients));
    if let Some(score) = &score {
        check::fought(&host, &plan, score);
    }
    let rate = |log: &Vec<Exchange>| {
        let bytes: usize = log[TIMED].iter().map(|it| it.bytes_sent).sum();
        (bytes * TICK_RATE) as f64 / (units * TIMED_TICKS) as f64
    };
    let outcome = Outcome {
        down: rate(&server_log),
        up: client_logs.iter().map(rate).sum(),
        pose_age: ages / (units * TIMED_TICKS) as f64,
        score,
    };
    let stride = units / TIMED_CLIENTS;
    let logs = client_logs.into_iter().enumerate();
    let logs: Vec<_> = logs.skip(stride / 2).step_by(stride).collect();
    let time = Box::new(move || {
        let mut host = new_host(plan.clone());
        let server = replay(&mut host, &server_log);
        let client = |(index, log): &(usize, Vec<_>)| replay(&mut host.client(*index), log);
        let mean = || logs.iter().map(client).sum::<f64>() / logs.len() as f64;
        let client = (plan.work == Work::Fight).then(mean);
        Times { server, client }
    });
    Match { outcome, time }
}

/// Runs one tick, adds it to `log`, and gives what the node sent.
fn record(
    node: &mut impl Node,
    tick: usize,
    inbox: Vec<Packet>,
    log: &mut Vec<Exchange>,
) -> Vec<Packet> {
    let (mut sent, mut packets) = (Vec::new(), Vec::new());
    node.tick(tick, &inbox, |client, channel, bytes| {
        sent.extend_from_slice(bytes);
        packets.push(Packet {
            client,
            channel,
            bytes: Bytes::copy_from_slice(bytes),
        });
    });
    log.push(Exchange {
        inbox,
        bytes_sent: sent.len(),
        sent_hash: xxh3_64(&sent),
    });
    packets
}

/// The mean seconds of a timed tick.
fn replay(node: &mut impl Node, log: &[Exchange]) -> f64 {
    let (mut sent, mut spent) = (Vec::new(), Duration::ZERO);
    for (tick, exchange) in log[..TIMED.end].iter().enumerate() {
        sent.clear();
        let send = |_, _, bytes: &[u8]| sent.extend_from_slice(bytes);
        let time = clock::time(|| node.tick(tick, &exchange.inbox, send));
        if TIMED.contains(&tick) {
            spent += time;
        }
        assert_eq!(xxh3_64(&sent), exchange.sent_hash, "tick {tick} differs");
    }
    spent.as_secs_f64() / TIMED_TICKS as f64
}

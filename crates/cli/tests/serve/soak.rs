//! 256 bots for five minutes, while some crash and rejoin and garbage arrives.

use std::collections::HashMap;
use std::net::UdpSocket;
use std::time::{Duration, Instant};
use std::{fs, thread};

use foreshock::rng::DeterministicRng;

use crate::rig::{Server, Site};

const SECONDS: u32 = 300;
const STEADY: u32 = 224;
const CRASHING: u32 = 32;
const CRASH_PERIOD_SECONDS: u32 = 20;
const ROW_PERIOD_SECONDS: u32 = 30;
/// Garbage comes in bursts, so many a second and of so many datagrams.
const BURSTS: u32 = 10;
const BURST_DATAGRAMS: u32 = 100;

/// The server's metrics, and what the system says of its process.
struct Sample {
    at: Instant,
    metrics: HashMap<String, f64>,
    cpu_seconds: f64,
    /// Time spent ready to run with no core, which tells a busy machine from a slow server.
    starved_seconds: f64,
    resident_mib: f64,
}

impl Sample {
    fn take(server: &Server) -> Self {
        let response = server.get("/metrics");
        let lines = response.lines();
        let pairs = lines.filter_map(|line| line.strip_prefix("foreshock_")?.split_once(' '));
        let process = format!("/proc/{}", server.process.id());
        // The main thread's, which does all of a tick's work.
        let schedule = numbers_after(&format!("{process}/schedstat"), "");
        Self {
            at: Instant::now(),
            metrics: pairs
                .map(|(name, value)| (name.to_owned(), value.parse().unwrap()))
                .collect(),
            cpu_seconds: schedule[0] / 1e9,
            starved_seconds: schedule[1] / 1e9,
            resident_mib: numbers_after(&format!("{process}/status"), "VmRSS:")[0] / 1024.0,
        }
    }

    fn gain(&self, earlier: &Self, metric: &str) -> f64 {
        self.metrics[metric] - earlier.metrics[metric]
    }

    fn tick_rate(&self, earlier: &Self) -> f64 {
        self.gain(earlier, "ticks_total") / (self.at - earlier.at).as_secs_f64()
    }

    fn describe(&self, earlier: &Self) -> String {
        let gain = |metric| self.gain(earlier, metric);
        format!(
            "{:.2} Hz, {} lost, {:.2} ms of CPU a tick, {:.1} MiB, {} players, {} joins, {} hits, \
             {} dropped, {:.0} B sent a tick, {:.1} s without a core, load {}",
            self.tick_rate(earlier),
            gain("ticks_lost_total"),
            1e3 * (self.cpu_seconds - earlier.cpu_seconds) / gain("ticks_total"),
            self.resident_mib,
            self.metrics["players"],
            gain("joins_total"),
            gain("hits_total"),
            gain("datagrams_total{event=\"dropped\"}"),
            gain("udp_bytes_total{direction=\"sent\"}") / gain("ticks_total"),
            self.starved_seconds - earlier.starved_seconds,
            numbers_after("/proc/loadavg", "")[0],
        )
    }
}

fn numbers_after(path: &str, label: &str) -> Vec<f64> {
    let text = fs::read_to_string(path).unwrap();
    let words = text.split_once(label).unwrap().1.split_whitespace();
    words.map_while(|word| word.parse().ok()).collect()
}

/// Noise of any length, a short header, or the shape of a connection request.
fn garbage(rng: &mut DeterministicRng) -> Vec<u8> {
    let (mut datagram, noise) = match rng.next_below(3) {
        0 => (vec![], rng.next_below(1500)),
        1 => (vec![], rng.next_below(30)),
        _ => (vec![0], 1077),
    };
    datagram.extend((0..noise).map(|_| rng.next_u32() as u8));
    datagram
}

#[test]
#[ignore = "takes five minutes, and needs a release build"]
fn the_tick_rate_holds_and_memory_stays_flat() {
    let site = Site::new();
    site.write("match.toml", include_str!("brawl-256.toml"));
    let server = site.serve("");
    let bots = |first: u32, count: u32, seconds: u32| {
        let flags = format!("--first-player {first} --count {count} --duration {seconds}s");
        site.bots(&server, &flags)
    };
    let steady = bots(0, STEADY, SECONDS);
    let mut crashing = bots(STEADY, CRASHING, SECONDS);
    let noise = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut rng = DeterministicRng::from_seed(1);
    let mut samples = vec![Sample::take(&server)];

    for second in 1..=SECONDS {
        for burst in 1..=BURSTS {
            let due = Duration::from_secs(1) * ((second - 1) * BURSTS + burst) / BURSTS;
            thread::sleep(due.saturating_sub(samples[0].at.elapsed()));
            for _ in 0..BURST_DATAGRAMS {
                noise.send_to(&garbage(&mut rng), &server.address).unwrap();
            }
        }
        if second % ROW_PERIOD_SECONDS == 0 {
            let sample = Sample::take(&server);
            println!("{second:3} s: {}", sample.describe(samples.last().unwrap()));
            samples.push(sample);
        }
        if second % CRASH_PERIOD_SECONDS == 5 {
            drop(crashing);
            crashing = bots(STEADY, CRASHING, SECONDS - second);
        }
    }

    let (first, last) = (&samples[0], samples.last().unwrap());
    println!("in all: {}", last.describe(first));
    let groups = [steady.wait(), crashing.wait()];
    groups.iter().for_each(|it| println!("{}", it.json()));
    groups.iter().for_each(|it| it.assert(0, ""));
    server.terminate();
    server.process.wait().assert(0, "stopped");
    assert!(last.tick_rate(first) > 29.9);
    assert!(last.resident_mib < 1.1 * samples[samples.len() / 2].resident_mib);
}

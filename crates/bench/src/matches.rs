//! The rows that time whole matches.

use std::path::Path;

use anyhow::{Result, ensure};
use foreshock::{Server, ServerSettings};
use foreshock_lab::{Loader, Match, Report, Scenario, Stage};

use crate::packet_replay::PacketReplay;
use crate::table::{Table, figure};

/// The least of each figure over some runs of a scenario, in nanoseconds.
fn best<const N: usize>(
    scenario: &Scenario,
    runs: u32,
    micros: impl Fn(&Report) -> [f64; N],
) -> Result<[f64; N]> {
    (0..runs).try_fold([f64::INFINITY; N], |best, _| {
        let report = Match::run(scenario)?;
        ensure!(report.passed(), "{:?}", report.violations);
        let micros = micros(&report);
        Ok(std::array::from_fn(|it| best[it].min(1e3 * micros[it])))
    })
}

/// One of the lab's measured scenarios.
pub fn scenario(name: &str, loader: Loader) -> Result<Scenario> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lab/cases/measured");
    Ok(loader.read(&folder.join(name).with_extension("toml"))?)
}

pub fn field(table: &Table, runs: u32) -> Result<()> {
    let ticks = |it: &Report| [it.server_tick_us.p50, it.server_tick_us.p99];
    let [small, p99] = best(&scenario("field-1000", Loader::new())?, runs, ticks)?;
    table.time("field-1000 server tick, median", small);
    table.time("  99th percentile", p99);
    let large = scenario("field-10000", Loader::new())?;
    let [median, p99] = best(&large, runs, ticks)?;
    let work = "field-10000 server tick, median";
    table.amount(work, median / small, "times field-1000's");
    table.time("  99th percentile", p99);
    table.amount("  memory", bytes_per_unit(&large)?, "B a unit");
    Ok(())
}

/// The heap that a server holds at the end of the match, without its bots.
fn bytes_per_unit(scenario: &Scenario) -> Result<f64> {
    let mut outcome = None;
    let memory = allocation_counter::measure(|| {
        outcome = Some(Stage::offline(scenario).map(|mut stage| {
            while stage.step() {}
            Server::new(stage.world, ServerSettings::default())
        }));
    });
    let server = outcome.expect("`measure` runs its closure")?;
    Ok(memory.bytes_current as f64 / server.world().view().units().count() as f64)
}

/// A server's tick on each number of threads, and what its clients got. Returns the medians.
pub fn server(
    table: &Table,
    runs: u32,
    (name, replay): (&str, &PacketReplay),
    thread_counts: &[usize],
) -> Result<Vec<f64>> {
    let mut medians = Vec::new();
    for &threads in thread_counts {
        let times = replay.time(threads, runs)?;
        let work = format!("{name} server tick, {threads} thread(s), median");
        table.time(&work, times.median);
        table.time("  99th percentile", times.p99);
        medians.push(times.median);
    }
    let (bytes, numbers) = (replay.report.bytes_per_client_s, &replay.report.numbers);
    table.amount("  up, for each client", bytes.up as f64, "B/s");
    table.amount("  down, for each client", bytes.down as f64, "B/s");
    for (content, share) in replay.shares {
        table.amount(&format!("    {content}"), 100.0 * share, "%");
    }
    let confirmed = 100.0 * numbers.confirmed as f64 / numbers.predicted as f64;
    let accuracy = format!("{confirmed:.2}% of {}", figure(numbers.predicted as f64));
    table.remark("  numbers confirmed exactly", &accuracy);
    replay.staleness.print(table);
    Ok(medians)
}

pub fn client(table: &Table, runs: u32) -> Result<()> {
    let far = scenario("brawl-32", Loader::new().set("link.rtt", "300ms"))?;
    let [nanos] = best(&far, runs, |it| [it.client_tick_us.p99])?;
    table.time("brawl-32 client tick at 300 ms, 99th percentile", nanos);
    Ok(())
}

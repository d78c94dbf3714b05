//! Whole matches, timed by the lab as `foreshock sim` times them.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use foreshock::{Server, ServerSettings};
use foreshock_lab::{Loader, Match, Options, Report, Scenario, Stage};

use crate::packet_replay::PacketReplay;
use crate::table::{Table, figure};

/// The best of some runs of one scenario, which differ in nothing but their times.
pub struct Best {
    pub report: Report,
    /// By how many ticks clients' poses of others were behind their newest snapshot: mean and most.
    staleness: (f64, u64),
}

impl Best {
    pub fn of(scenario: &Scenario, runs: u32) -> Result<Self> {
        let mut best = Self::play(scenario)?;
        for _ in 1..runs {
            let (report, next) = (&mut best.report, Self::play(scenario)?.report);
            report.server_tick_us.p50 = report.server_tick_us.p50.min(next.server_tick_us.p50);
            report.client_tick_us.p99 = report.client_tick_us.p99.min(next.client_tick_us.p99);
        }
        Ok(best)
    }

    fn play(scenario: &Scenario) -> Result<Self> {
        let mut game = Match::new(scenario, Options::default())?;
        let (mut sum, mut count, mut most) = (0, 0u64, 0);
        for tenth in 1..=scenario.duration.as_millis() as u64 / 100 {
            game.advance_to(Duration::from_millis(100 * tenth), &mut ());
            for ticks in game.players().iter().flat_map(|it| it.client.staleness()) {
                (sum, count, most) = (sum + ticks, count + 1, most.max(ticks));
            }
        }
        let report = game.finish(&mut ());
        ensure!(report.passed(), "{:?}", report.violations);
        ensure!(report.disconnects.is_empty(), "{:?}", report.disconnects);
        let staleness = (sum as f64 / count.max(1) as f64, most);
        Ok(Self { report, staleness })
    }

    pub fn server_nanos(&self) -> f64 {
        1e3 * self.report.server_tick_us.p50
    }

    fn remark_on_fight(&self, table: &Table) {
        let (report, (mean, most)) = (&self.report, self.staleness);
        let confirmed = 100.0 * report.numbers.confirmed as f64 / report.numbers.predicted as f64;
        let predicted = figure(report.numbers.predicted as f64);
        let accuracy = format!("{confirmed:.1}% of {predicted}");
        table.remark("  numbers confirmed exactly", &accuracy);
        let staleness = format!("{mean:.2} ticks; at most {most}");
        table.remark(
            "  age of others' poses in a client's newest snapshot",
            &staleness,
        );
    }
}

/// One of the lab's measured scenarios.
pub fn scenario(name: &str, loader: Loader) -> Result<Scenario> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lab/cases/measured");
    Ok(loader.read(&folder.join(name).with_extension("toml"))?)
}

/// Five seconds with another number of units. The arena grows with it, so the density stays.
pub fn resized(base: &Scenario, count: usize) -> Scenario {
    let mut scenario = base.clone();
    let scale = (count as f32 / base.groups[0].count as f32).sqrt();
    scenario.groups[0].count = count;
    scenario.settings.size = base.settings.size.map(|it| it.map(|side| side * scale));
    scenario.duration = Duration::from_secs(5);
    scenario
}

pub fn field(table: &Table, runs: u32) -> Result<()> {
    let small = Best::of(&scenario("field-1000", Loader::new())?, runs)?.server_nanos();
    table.time("field-1000 server tick, median", small);
    let large = scenario("field-10000", Loader::new())?;
    let ratio = Best::of(&large, runs)?.server_nanos() / small;
    table.amount("field-10000 server tick, median", ratio, "times that");
    let bytes = bytes_per_unit(&large)?;
    table.amount("field-10000 memory", bytes, "B a unit");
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

pub fn brawl_128(table: &Table, runs: u32) -> Result<()> {
    let work = "brawl-128 server tick at 128 Hz, median";
    server_tick(table, runs, "brawl-128", work)
}

pub fn battle_1000(table: &Table, runs: u32) -> Result<()> {
    let work = "battle-1000 server tick, all packets included, median";
    server_tick(table, runs, "battle-1000", work)
}

fn server_tick(table: &Table, runs: u32, name: &str, work: &str) -> Result<()> {
    let scenario = scenario(name, Loader::new())?;
    let best = Best::of(&scenario, runs)?;
    table.time(work, best.server_nanos());
    let alone = PacketReplay::record(&scenario)?.server_nanos(runs)?;
    table.time("  with the core and its cache to itself", alone);
    let down = figure(best.report.bytes_per_client_s.down as f64);
    table.remark("  down, for each client", &format!("{down} B/s"));
    best.remark_on_fight(table);
    Ok(())
}

/// A crowd that does not fit in the byte budget.
pub fn budget(table: &Table, _runs: u32) -> Result<()> {
    let best = Best::of(&resized(&scenario("brawl-128", Loader::new())?, 256), 1)?;
    let down = best.report.bytes_per_client_s.down as f64;
    let budget = ServerSettings::default().bytes_per_second.into();
    ensure!(down <= budget, "{down} B/s is over the budget of {budget}");
    table.amount("brawl-128 with 256 players, down", down, "B/s");
    best.remark_on_fight(table);
    Ok(())
}

pub fn brawl_32(table: &Table, runs: u32) -> Result<()> {
    let far = scenario("brawl-32", Loader::new().set("link.rtt", "300ms"))?;
    let nanos = 1e3 * Best::of(&far, runs)?.report.client_tick_us.p99;
    let work = "brawl-32 client tick at 300 ms, 99th percentile";
    table.time(work, nanos);
    let best = Best::of(&scenario("brawl-32", Loader::new())?, 1)?;
    let bytes = best.report.bytes_per_client_s;
    table.amount("brawl-32 down", bytes.down as f64, "B/s");
    table.amount("brawl-32 up", bytes.up as f64, "B/s");
    best.remark_on_fight(table);
    Ok(())
}

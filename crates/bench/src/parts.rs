//! `event`, `trigger` and `ledger`, over the smallest world that can host them.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use foreshock::event::{Chain, EventData, Payload};
use foreshock::ledger::{Kind, Ledger, Number, Outcome};
use foreshock::trigger::{Action, Condition, EventOf, Flow, Host, Selector, Trigger};

use crate::table::Table;
use crate::yardstick::best_nanos;

const CALLS: u32 = 100_000;
/// A batch lasts milliseconds, so a run needs many for one to fall where the machine is quiet.
const BATCHES_PER_RUN: u32 = 40;
const TARGETS: usize = 8;

struct Dummies {
    health: [i64; TARGETS],
    targets: Vec<usize>,
}

impl Host for Dummies {
    type Unit = usize;
    type Target = usize;

    fn target_stack(&mut self) -> &mut Vec<usize> {
        &mut self.targets
    }
}

struct Everyone;

impl Selector<Dummies> for Everyone {
    fn select(&self, world: &mut Dummies, _: &EventOf<Dummies>) {
        world.targets.extend(0..world.health.len());
    }
}

struct Alive;

impl Condition<Dummies> for Alive {
    fn test(&self, world: &mut Dummies, event: &EventOf<Dummies>) -> bool {
        event.target().is_some_and(|it| world.health[it] > 0)
    }
}

struct Strike(i32, i32);

impl Action<Dummies> for Strike {
    fn run(&self, world: &mut Dummies, event: &mut EventOf<Dummies>) -> Flow {
        if let Some(target) = event.target() {
            world.health[target] -= i64::from(event.rng().range(self.0, self.1));
        }
        Flow::Continue
    }
}

struct Tick(u32);

impl Payload for Tick {}

pub fn measure(table: &Table, runs: u32) -> Result<()> {
    let (batches, mut allocations) = (runs.saturating_mul(BATCHES_PER_RUN), 0);
    let mut row = |work: &str, (nanos, allocated): (f64, u64)| {
        table.time(work, nanos);
        allocations += allocated;
        nanos
    };
    row("a trigger on 8 targets", trigger(batches)?);
    row("new event and a draw", new_event(batches));
    row("fork, payload and a draw", fork(batches));
    let few = ledger(batches, 1_000)?;
    let few = row("predict and confirm, 1,000 pending", few);
    let (many, allocated) = ledger(batches, 100_000)?;
    table.amount("the same, 100,000 pending", many / few, "times that");
    let allocations = allocations + allocated;
    ensure!(allocations == 0, "{allocations} allocations once warm");
    Ok(())
}

/// The time of one call, and the allocations of all but the first batch.
fn time(batches: u32, mut work: impl FnMut(u32)) -> (f64, u64) {
    (0..CALLS).for_each(&mut work);
    let mut nanos = 0.0;
    let memory = allocation_counter::measure(|| nanos = best_nanos(batches, CALLS, work));
    (nanos, memory.count_total)
}

fn trigger(batches: u32) -> Result<(f64, u64)> {
    let trigger: Trigger<Everyone, Alive, Strike> = Trigger::new()
        .select(Everyone)
        .when(Alive)
        .then(Strike(10, 21));
    let mut world = Dummies {
        health: [i64::MAX; TARGETS],
        targets: Vec::new(),
    };
    let cost = time(batches, |tick| {
        let chain = Chain::new(7, Some(tick));
        let event = &mut EventData::new(&chain, 0);
        black_box(&trigger).execute(black_box(&mut world), event);
    });
    let strikes = i64::from(CALLS) * (i64::from(batches) + 1);
    let struck = |health: &i64| (10 * strikes..=20 * strikes).contains(&(i64::MAX - health));
    ensure!(world.health.iter().all(struck), "a target was not struck");
    Ok(cost)
}

fn new_event(batches: u32) -> (f64, u64) {
    time(batches, |tick| {
        let (chain, payload) = (Chain::new(black_box(7), Some(tick)), Tick(tick));
        let mut event = EventData::<usize, usize>::new(&chain, 0).with_target(1);
        event.add(&payload);
        black_box(black_box(&event).rng().next());
    })
}

fn fork(batches: u32) -> (f64, u64) {
    let (chain, payload) = (Chain::new(7, Some(300)), Tick(300));
    let event = EventData::<usize, usize>::new(&chain, 0).with(&payload);
    time(batches, |target| {
        let fork = black_box(&event).fork(Some(target as usize));
        black_box((fork.get::<Tick>().map(|it| it.0), fork.rng().next()));
    })
}

/// Each call confirms the number that it predicted, which the others wait in front of.
fn ledger(batches: u32, pending: u32) -> Result<(f64, u64)> {
    let number = |target| Number {
        source: Some(0),
        target,
        kind: Kind::Damage,
        damage_type: Some(0u16),
        amount: 15,
        outcome: Outcome::Normal,
    };
    let mut ledger = Ledger::new();
    for target in 0..pending {
        ledger.predict(number(target), Duration::ZERO);
    }
    let cost = time(batches, |call| {
        let target = pending + call % 64;
        ledger.predict(number(target), Duration::ZERO);
        ledger.confirm(Some(0), target, Kind::Damage, 1);
        while black_box(ledger.poll()).is_some() {}
    });
    let left = ledger.pending_count();
    ensure!(left == pending as usize, "{left} numbers are pending");
    Ok(cost)
}

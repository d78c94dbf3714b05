//! A server's datagrams do not depend on the threads that write them.

use std::sync::Arc;

use foreshock::{Command, Executor};

use crate::link::Link;
use crate::rig::Rig;

/// Starts a thread for each job but the first `skipped`, the last job first.
struct Threads {
    count: usize,
    skipped: usize,
}

impl Executor for Threads {
    fn threads(&self) -> usize {
        self.count
    }

    fn run(&self, job: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| {
            for index in (self.skipped..self.count).rev() {
                scope.spawn(move || job(index));
            }
        });
    }
}

/// Every datagram of a lossy fight in which one player loses its unit and another falls silent.
fn datagrams(executor: Arc<dyn Executor>) -> (Vec<Vec<u8>>, usize) {
    let mut rig = Rig::melee(10);
    rig.server.set_executor(executor);
    rig.sent = Some(Vec::new());
    let units = [0; 5].map(|_| rig.spawn_fighter());
    for (unit, rtt) in units.into_iter().zip([40, 100, 150, 220, 300]) {
        rig.join(
            unit,
            Link {
                loss: 0.05,
                ..Link::rtt(rtt)
            },
        );
    }
    (0..30).for_each(|_| rig.brawl());
    rig.players[1].cut(true);
    (0..150).for_each(|_| rig.brawl());
    rig.command(units[3], Command::Remove);
    rig.run(10);
    (rig.sent.unwrap(), rig.departures.len())
}

#[test]
fn any_number_of_threads_writes_the_same_bytes_in_the_same_order() {
    let alone = datagrams(Arc::new(()));
    assert!(alone.0.len() > 700 && alone.1 == 1);
    for (count, skipped) in [(2, 0), (8, 0), (3, 2)] {
        assert!(
            datagrams(Arc::new(Threads { count, skipped })) == alone,
            "{count} threads"
        );
    }
}

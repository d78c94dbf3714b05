//! Nothing piles up on either side.

use allocation_counter::measure;
use foreshock::Command;

use crate::link::Link;
use crate::rig::Rig;

const RATE: u32 = 5;

/// Player 0 stays. Another comes for each half minute, and leaves or just falls silent.
fn fight(rig: &mut Rig, minutes: u32) -> usize {
    let mut numbers = 0;
    for visit in 0..2 * minutes {
        let unit = rig.spawn_fighter();
        rig.connect(unit, Link::ordinary(), rig.client());
        (0..30 * RATE).for_each(|_| rig.brawl());
        if visit % 2 == 0 {
            rig.players[1].client.leave();
            rig.run(2);
        }
        rig.players.truncate(1);
        rig.command(unit, Command::Remove);
        numbers += rig.players[0].tally().predicted;
        (rig.players[0].events, rig.events, rig.departures) = Default::default();
    }
    numbers
}

#[test]
fn memory_is_flat_through_an_hour_of_fighting_joining_and_leaving() {
    let mut rig = Rig::melee(RATE);
    rig.frames = 1;
    let [resident, _] = [0; 2].map(|_| rig.spawn_fighter());
    rig.join(resident, Link::ordinary());
    fight(&mut rig, 15);
    let mut numbers = 0;
    let grown = measure(|| numbers = fight(&mut rig, 45)).bytes_current;
    assert!(rig.players[0].is_playing() && numbers > 5_000, "{numbers}");
    // Buffers still find a new peak now and then. One word kept for each number, or a kilobyte for
    // each visitor, would be more.
    assert!(grown < 40_000, "{grown} bytes for {numbers} numbers");
}

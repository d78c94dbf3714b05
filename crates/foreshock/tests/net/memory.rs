//! Nothing piles up on either side, and a tick that has found its memory asks for no more.

use allocation_counter::measure;
use foreshock::{AbilityId, Command, Event, Input};

use crate::link::Link;
use crate::rig::{Rig, counted};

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
    assert!(grown < 70_000, "{grown} bytes for {numbers} numbers");
}

/// Buffers grow to the busiest tick so far, so the warm-up is a larger and faster fight on a worse
/// link.
#[test]
fn a_warmed_up_server_and_client_allocate_nothing() {
    let mut rig = Rig::melee(30);
    let units = [0; 10].map(|_| rig.spawn_fighter());
    let bad = Link {
        loss: 0.2,
        ..Link::rtt(250)
    };
    rig.join(units[0], bad.clone());
    rig.join(units[1], bad);
    (0..1_500).for_each(|_| rig.brawl());
    for unit in &units[4..] {
        rig.command(*unit, Command::Remove);
    }
    for player in &mut rig.players {
        (player.up, player.down) = (Link::ordinary(), Link::ordinary());
    }
    (0..1_500).for_each(|_| rig.brawl());

    let counts = |rig: &Rig| {
        [
            rig.allocations,
            rig.players[0].allocations,
            rig.players[1].allocations,
        ]
    };
    let (warm, numbers) = (counts(&rig), rig.players[0].tally().predicted);
    for _ in 0..600 {
        rig.brawl();
        rig.run(1);
    }
    assert!(rig.players[0].tally().predicted > numbers + 200);
    assert!(warm.iter().all(|count| *count > 0));
    assert_eq!(counts(&rig), warm);
}

#[test]
fn a_warmed_up_world_is_restored_and_stepped_without_allocating() {
    let mut rig = Rig::melee(30);
    let units = [0; 8].map(|_| rig.spawn_fighter());
    (0..100).for_each(|_| rig.brawl());
    let saved = rig.server.world().clone();
    let abilities: Vec<AbilityId> = saved.rules().all().collect();
    let (mut world, mut hits) = (saved.clone(), 0);
    let mut roll_back = || {
        world.clone_from(&saved);
        for tick in 0..60 {
            for (index, unit) in units.iter().enumerate() {
                let mut input = Input::default();
                input.press = Some(abilities[(tick + index) % abilities.len()]);
                (input.movement, input.target) = ([1.0, 0.0], Some(units[7 - index]));
                world.set_input(*unit, input);
            }
            world.step(&mut ());
            hits += world
                .events()
                .iter()
                .filter(|it| matches!(it, Event::Hit(_)))
                .count();
        }
    };
    let (mut cold, mut warm) = (0, 0);
    counted(&mut cold, || (0..30).for_each(|_| roll_back()));
    counted(&mut warm, roll_back);
    assert!(cold > 0 && hits > 1_000, "{cold} allocations, {hits} hits");
    assert_eq!(warm, 0);
}

//! A client knows each unit by a handle, which passes to another unit once that one has left.

use std::time::Duration;

use foreshock::{Command, DisconnectReason, Input, UnitId, Vec3};

use crate::duel::{CONTENT, open};
use crate::link::Link;
use crate::rig::Rig;

/// Each unit keeps to a lane of its own and has a health of its own, so a record that reached the
/// wrong unit would show.
struct Walker {
    unit: UnitId,
    lane: f32,
    health: f64,
}

fn add_walker(rig: &mut Rig, number: u32) -> Walker {
    let (lane, health) = ((number % 97) as f32 / 4.0 - 12.0, f64::from(10 + number));
    let unit = rig.spawn("hero", 2, [(number % 13) as f32 * 3.0 - 18.0, lane]);
    rig.command(unit, Command::SetResource(rig.id("health"), health));
    Walker { unit, lane, health }
}

#[test]
fn no_record_reaches_another_unit_while_units_come_and_go_on_a_link_that_reorders() {
    // The last link holds a datagram back for longer than a handle takes to be freed and given out.
    for (jitter, loss, held_back_ticks) in [(0, 0.0, 0), (45, 0.2, 0), (0, 0.0, 12)] {
        let mut rig = Rig::with(CONTENT, |it| it.interest = 16.0);
        let hero = rig.spawn("hero", 1, [0.0, 0.0]);
        let link = Link {
            jitter: Duration::from_millis(jitter),
            loss,
            ..Link::rtt(100)
        };
        rig.join(hero, link);
        let mut walkers = Vec::from_iter((0..150).map(|number| add_walker(&mut rig, number)));
        let mut sightings = 0;
        for tick in 0..300 {
            let gone = walkers.remove(rig.dice.next_below(150) as usize);
            rig.command(gone.unit, Command::Remove);
            walkers.push(add_walker(&mut rig, 150 + tick));
            for (walker, phase) in walkers.iter().zip(0..) {
                let mut input = Input::default();
                input.movement[0] = [1.0, -1.0][(tick + phase) as usize / 20 % 2];
                rig.server.world_mut().set_input(walker.unit, input);
            }
            rig.run(1);
            let down = &mut rig.players[0].down;
            if let Some((at, bytes)) = down.flying.pop_back_if(|_| tick % 3 == 0) {
                down.deliver_at(at + Duration::from_secs(held_back_ticks) / 30, bytes);
            }
            for walker in &walkers {
                let Some(seen) = rig.players[0].sees(walker.unit) else {
                    continue;
                };
                assert_eq!(
                    (seen.position().z, seen.health()),
                    (walker.lane, walker.health)
                );
                sightings += 1;
            }
        }
        assert!(sightings > 10_000, "{sightings}");

        for walker in &walkers {
            (rig.server.world_mut()).set_input(walker.unit, Input::default());
        }
        rig.run(45);
        let mut others = 0;
        for walker in &walkers {
            let (place, seen) = (
                rig.unit(walker.unit).position(),
                rig.players[0].sees(walker.unit),
            );
            assert_eq!(seen.is_some(), place.distance(Vec3::ZERO) <= 16.0);
            others += usize::from(seen.is_some());
            assert!(seen.is_none_or(|it| it.position().distance(place) < 0.02));
        }
        let view = rig.players[0].client.view().unwrap();
        assert_eq!(view.units().count(), 1 + others);
    }
}

#[test]
fn a_peer_that_acknowledges_nothing_cannot_make_the_server_remember_units_without_end() {
    let (mut rig, ..) = open(Rig::new(CONTENT), Link::rtt(100));
    rig.players[0].cut(true);
    let mut spawned = 0;
    while rig.departures.is_empty() {
        let units = [0; 20_000].map(|_| rig.spawn("dummy", 2, [5.0, 5.0]));
        rig.run(1);
        units
            .iter()
            .for_each(|it| rig.command(*it, Command::Remove));
        spawned += units.len();
        assert!(spawned < 300_000);
    }
    assert!(spawned > 2 * foreshock::limits::UNITS_MAX);
    assert_eq!(rig.departures[0].1, DisconnectReason::Backlog);
}

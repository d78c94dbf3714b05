//! What a player in a crowd is sent, and how often, when its budget cannot hold everything.

use foreshock::{Command, Input, ServerSettings, Settings, UnitId, Vec3, World};

use crate::duel::CONTENT;
use crate::link::Link;
use crate::rig::{Rig, rules};

const BUDGET: u32 = 12_000;

/// A player at the origin, and 400 units that walk in rings from 4 m to 84 m around it.
fn crowd(link: Link) -> (Rig, UnitId, Vec<UnitId>) {
    let (mut settings, mut rules_of_match) = (ServerSettings::default(), Settings::seeded(1));
    (settings.bytes_per_second, rules_of_match.interest) = (BUDGET, 200.0);
    let world = World::new(rules(CONTENT), rules_of_match).unwrap();
    let mut rig = Rig::serving(world, settings);
    let hero = rig.spawn("hero", 1, [0.0, 0.0]);
    let walkers = Vec::from_iter((0..400).map(|index| {
        let (distance, angle) = (4.0 + index as f32 / 5.0, index as f32 * 2.4);
        let place = Vec3::new(angle.cos(), 0.0, angle.sin()) * distance;
        let unit = rig.spawn("hero", 2, [place.x, place.z]);
        let mut input = Input::default();
        input.movement = [0.002 * place.z, -0.002 * place.x].map(|it| it * 50.0 / distance);
        rig.server.world_mut().set_input(unit, input);
        unit
    }));
    rig.join(hero, link);
    rig.run(90);
    (rig, hero, walkers)
}

/// The furthest that the player's screen puts each unit from its path on the server, in metres.
fn errors(rig: &mut Rig, units: &[UnitId], ticks: u32) -> Vec<f32> {
    let place = |rig: &Rig, unit: &UnitId| rig.unit(*unit).position();
    let starts = Vec::from_iter(units.iter().map(|it| place(rig, it)));
    let mut worst = vec![0f32; units.len()];
    for _ in 0..ticks {
        rig.run(1);
        let lag = rig.players[0]
            .client
            .stats()
            .unwrap()
            .view_lag
            .as_secs_f32();
        let ahead = (rig.players[0].stamp as f32 - rig.tick() as f32) / 30.0;
        for ((unit, start), worst) in units.iter().zip(&starts).zip(&mut worst) {
            let heading = (place(rig, unit) - *start).normalized().unwrap();
            let then = place(rig, unit) + heading * (0.5 * (ahead - lag));
            let seen = rig.players[0].sees(*unit).unwrap().position();
            *worst = worst.max(seen.distance(then));
        }
    }
    worst
}

/// For how many of the next ticks the player's copy of a unit lacks a change made on one.
fn delay(rig: &mut Rig, unit: UnitId) -> u32 {
    let health = rig.unit(unit).health() - 1.0;
    rig.command(unit, Command::SetResource(rig.id("health"), health));
    rig.run_until(|rig| rig.players[0].sees(unit).unwrap().health() == health)
}

/// The longest [`delay`] over every phase of the schedule.
fn longest_delay(rig: &mut Rig, unit: UnitId) -> u32 {
    let delays = (0..16).map(|phase| {
        rig.run_until(|rig| rig.tick() % 16 == phase);
        delay(rig, unit)
    });
    delays.max().unwrap()
}

#[test]
fn distant_units_come_less_often_unless_the_player_fights_or_aims_at_them() {
    let (mut rig, hero, walkers) = crowd(Link::rtt(100));
    let (near, far) = (walkers[0], walkers[399]);
    // Away from both.
    let aside = rig.unit(far).position() * -1.0;
    rig.players[0].controls.aim = Some(aside);
    let prompt = longest_delay(&mut rig, near);
    assert!(longest_delay(&mut rig, far) >= prompt + 3);

    rig.players[0].quarry = Some(far);
    rig.run(10);
    assert_eq!(longest_delay(&mut rig, far), prompt);

    let controls = &mut rig.players[0].controls;
    (controls.aim, controls.target) = (Some(aside), None);
    rig.players[0].quarry = None;
    for phase in 0..16 {
        rig.press(far, "leech", hero);
        rig.run_until(|rig| rig.tick() % 16 == phase);
        rig.run(16);
        assert!(delay(&mut rig, far) <= prompt);
    }
}

#[test]
fn a_scheduled_crowd_is_drawn_on_its_paths_within_the_budget_on_a_lossy_link() {
    let (mut rig, _, walkers) = crowd(Link::ordinary());
    let sent = |rig: &Rig| rig.server.peer_stats(rig.players[0].peer).unwrap();
    let before = sent(&rig).bytes_sent;
    let mut errors = errors(&mut rig, &walkers, 90);
    assert!(sent(&rig).bytes_sent - before <= 3 * u64::from(BUDGET));
    errors.sort_by(f32::total_cmp);
    // Left standing between its poses, a distant unit would be 0.13 m or 0.27 m behind, and twice
    // that after a loss.
    let (median, worst) = (errors[200], errors[399]);
    assert!(median < 0.12 && worst < 0.6, "{median} and {worst} m");
}

#[test]
fn every_unit_comes_on_every_tick_again_once_the_crowd_has_thinned() {
    let (mut rig, _, walkers) = crowd(Link::rtt(100));
    for walker in &walkers[1..399] {
        rig.command(*walker, Command::Remove);
    }
    rig.run(60);
    rig.limits.clear();
    let prompt = longest_delay(&mut rig, walkers[0]);
    assert_eq!(longest_delay(&mut rig, walkers[399]), prompt);
    assert_eq!(rig.limits, []);
}

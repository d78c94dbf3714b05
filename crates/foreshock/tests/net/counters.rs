//! Nothing goes wrong when a counter comes round, or a slot is filled again.

use foreshock::{ClientEvent, Command, Vec3};

use crate::duel::{CONTENT, Tally, duel, open};
use crate::link::Link;
use crate::rig::Rig;

/// All that two players are shown, with ticks counted from the start. Ids hold a tick, and are left
/// out.
fn transcript(first_tick: u64) -> Vec<String> {
    let mut rig = Rig::with(CONTENT, |it| it.first_tick = first_tick);
    let heroes = [(1, 0.0), (2, 25.0)].map(|(team, x)| rig.spawn("hero", team, [x, 0.0]));
    for index in 0..12 {
        rig.spawn("dummy", 2, [index as f32, 5.0]);
    }
    // A late tick takes a few more bytes. With less loss, those could tip the server's measure of it
    // past the point at which it repeats reports.
    let link = Link {
        loss: 0.1,
        ..Link::ordinary()
    };
    for hero in heroes {
        rig.connect(hero, link.clone(), rig.client());
    }
    rig.players[0].quarry = Some(heroes[1]);
    let mut lines = Vec::new();
    for tick in 0..200 {
        match tick {
            30 => rig.players[0].tap("bolt"),
            32 => rig.players[0].tap("ignite"),
            34..70 if tick % 5 == 0 => rig.players[0].tap("nova"),
            _ => {}
        }
        if tick == 40 {
            rig.players[1].controls.target = Some(heroes[0]);
            rig.players[1].tap("chant");
        }
        rig.run(1);
        for player in &mut rig.players {
            lines.extend(player.events.drain(..).map(|event| match event {
                ClientEvent::Predicted { number, .. } | ClientEvent::Reported { number } => {
                    let (when, target) = (number.tick - first_tick, number.target);
                    format!("{tick}: {} to {target:?} at {when}", number.amount)
                }
                ClientEvent::Cue { cue, .. } => format!("{tick}: cue at {:?}", cue.point),
                ClientEvent::CueConfirmed { .. } => format!("{tick}: cue confirmed"),
                other => format!("{tick}: {other:?}"),
            }));
            let Some(view) = player.client.view() else {
                continue;
            };
            lines.extend(
                view.objects()
                    .map(|it| format!("{tick}: {:?}", it.position)),
            );
            for unit in heroes.iter().filter_map(|id| view.unit(*id)) {
                let bolt = unit.ability(view.rules().find("bolt").unwrap()).unwrap();
                let burn = unit.effects().next().map(|it| it.time_left);
                let shown = (unit.health(), bolt.cooldown_left, burn, unit.cast());
                lines.push(format!("{tick}: {shown:?}"));
            }
        }
    }
    lines
}

/// A multiple of 2^24 ticks wraps the tick, every deadline and the stream, which starts at the tick.
#[test]
fn a_match_across_every_wrap_equals_one_from_zero() {
    let from_zero = transcript(0);
    assert!(
        from_zero
            .iter()
            .filter(|it| it.contains("Confirmed"))
            .count()
            > 90
    );
    for wrap in [1 << 24, 1 << 32] {
        let lines = transcript(wrap - 50);
        let difference = lines.iter().zip(&from_zero).find(|it| it.0 != it.1);
        assert_eq!((difference, lines.len()), (None, from_zero.len()));
    }
}

#[test]
fn a_unit_that_was_idle_past_a_wrap_still_takes_an_update() {
    let (mut rig, _, rival) = duel(Link::rtt(100));
    rig.frames = 1;
    rig.run(66_000);
    rig.pose(rival, [12.0, 0.0]);
    rig.run(10);
    rig.players[0].tap("smite");
    rig.run(20);
    let seen = rig.players[0].sees(rival).unwrap();
    assert_eq!(
        (seen.position(), seen.health()),
        (Vec3::X * 12.0, 1e6 - 7.0)
    );
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1));
}

#[test]
fn hits_land_after_hundreds_of_teleports_and_reloads() {
    let (mut rig, _, rival) = open(Rig::new(CONTENT), Link::rtt(0));
    let rules = rig.server.world().rules().clone();
    for _ in 0..300 {
        rig.server.reload(rules.clone()).unwrap();
        rig.command(rival, Command::Teleport(Vec3::X * 10.0));
        rig.run(2);
        rig.await_playing(0);
        rig.run(10);
        rig.players[0].tap("jab");
        rig.run(5);
    }
    assert_eq!(rig.players[0].tally(), Tally::confirmed(300).with_cues(300));
}

#[test]
fn nothing_meant_for_a_removed_unit_reaches_its_slots_next_occupant() {
    let (mut rig, _, rival) = duel(Link::rtt(300));
    rig.players[0].tap("seeker");
    rig.run_until(|rig| rig.server.world().view().objects().count() == 1);
    rig.players[0].tap("smite");
    rig.players[0].tap("ignite");
    rig.command(rival, Command::Remove);
    rig.run(1);
    // Off the shot's line, and well within its turning circle.
    let newcomer = rig.spawn("hero", 2, [10.0, 4.0]);
    assert_eq!(newcomer.to_bits() >> 16, rival.to_bits() >> 16);
    rig.run(120);
    assert_eq!(rig.hits().count(), 0);
    let tally = rig.players[0].tally();
    assert!(tally.predicted > 0 && tally.rejected == tally.predicted);
    for unit in [rig.unit(newcomer), rig.players[0].sees(newcomer).unwrap()] {
        assert_eq!((unit.health(), unit.effects().count()), (1e6, 0));
    }
}

//! Many hits at once, and more to tell than a link can carry.

use std::collections::BTreeMap;

use foreshock::ledger::Kind;
use foreshock::limits::BACKLOG_MAX;
use foreshock::{DisconnectReason, Input, Limit, ServerSettings, Settings, Status, UnitId, World};

use crate::duel::{CONTENT, Tally, duel, open};
use crate::link::Link;
use crate::rig::{Rig, rules};

/// On a grid, 32 to the row, from 3 m off the X axis.
fn crowd(rig: &mut Rig, unit: &str, count: u32) -> Vec<UnitId> {
    let place = |index: u32| [(index % 32) as f32, 3.0 + (index / 32) as f32 / 4.0];
    (0..count)
        .map(|index| rig.spawn(unit, 2, place(index)))
        .collect()
}

#[test]
fn fifty_attackers_in_one_tick_are_each_credited_and_heals_stay_apart() {
    let (mut rig, victim, _) = duel(Link::rtt(100));
    let bystander = rig.spawn("hero", 3, [0.0, -5.0]);
    let attackers = crowd(&mut rig, "hero", 50);
    rig.join(bystander, Link::rtt(100));
    for attacker in attackers {
        rig.press(attacker, "leech", victim);
    }
    rig.run(20);
    type Totals = BTreeMap<(Option<UnitId>, bool), (u32, u32)>;
    let add = |mut totals: Totals, (source, kind, amount, occurrences)| {
        let total = totals.entry((source, kind == Kind::Heal)).or_default();
        *total = (total.0 + amount, total.1 + occurrences);
        totals
    };
    let hits = rig
        .hits()
        .map(|(_, it)| (Some(it.source), it.kind, it.amount, 1));
    let truth = hits.fold(Totals::new(), add);
    assert_eq!(truth.len(), 100);
    for (player, numbers) in rig.players.iter().zip([150, 100]) {
        let shown = player
            .numbers()
            .map(|it| (it.source, it.kind, it.amount, it.occurrences));
        assert_eq!(shown.fold(Totals::new(), add), truth);
        assert_eq!(player.numbers().count(), numbers);
    }
}

#[test]
fn one_cast_hits_and_reports_4096_units() {
    let mut rig = Rig::new(CONTENT);
    crowd(&mut rig, "dummy", 4_095);
    let (mut rig, ..) = open(rig, Link::ordinary());
    rig.run_until(|rig| rig.players[0].client.view().unwrap().units().count() == 4_097);
    rig.run(10);
    rig.players[0].tap("nova");
    rig.run(1);
    let ticks = rig.run_until(|rig| rig.players[0].client.pending_count() == 0);
    assert_eq!(rig.hits().count(), 4_096);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(4_096));
    assert!(ticks < 90, "{ticks}");
}

#[test]
fn a_byte_budget_holds_and_starves_no_unit() {
    let mut settings = ServerSettings::default();
    settings.bytes_per_second = 6_000;
    let world = World::new(rules(CONTENT), Settings::seeded(1)).unwrap();
    let (mut rig, ..) = open(Rig::serving(world, settings), Link::rtt(100));
    let walkers = crowd(&mut rig, "dummy", 300);
    let mut input = Input::default();
    input.movement = [0.2, 0.2];
    for walker in &walkers {
        rig.server.world_mut().set_input(*walker, input);
    }
    rig.players[0].hold("rifle");
    rig.run(60);
    let sent = |rig: &Rig| {
        rig.server
            .peer_stats(rig.players[0].peer)
            .unwrap()
            .bytes_sent
    };
    for _ in 0..5 {
        let before = sent(&rig);
        rig.run(30);
        assert!(
            (5_000..6_050).contains(&(sent(&rig) - before)),
            "{}",
            sent(&rig) - before
        );
    }
    for walker in walkers {
        let seen = rig.players[0].sees(walker).unwrap().position();
        assert!(seen.distance(rig.unit(walker).position()) < 1.5);
    }
    let tally = rig.players[0].tally();
    assert!(tally.confirmed > 30 && tally.corrected + tally.rejected == 0);
    assert_eq!(rig.limits, [(rig.players[0].peer, Limit::Bandwidth); 7]);
}

#[test]
fn a_backlog_is_delivered_whole_or_ends_the_connection() {
    for (volleys, survives) in [(BACKLOG_MAX / 512, true), (BACKLOG_MAX / 512 + 1, false)] {
        let storm = "[ability.storm]\naim = 'unit'\n\
            on_cast = [{ to = { ray = 40, count = 256 }, do = [{ damage = 1 }, { damage = 1 }] }]";
        let (mut rig, hero, rival) = open(Rig::new(&format!("{CONTENT}{storm}")), Link::rtt(100));
        rig.command(rival, foreshock::Command::Learn(rig.id("storm")));
        rig.players[0].up.cut = true;
        rig.run(3);
        for _ in 0..volleys {
            rig.press(rival, "storm", hero);
            rig.run(1);
        }
        rig.players[0].up.cut = false;
        rig.run(3);
        if survives {
            let peer = rig.players[0].peer;
            rig.run_until(|rig| rig.server.peer_stats(peer).unwrap().backlog == 0);
            assert_eq!(rig.players[0].tally().reported, BACKLOG_MAX);
        } else {
            let status = Status::Disconnected(DisconnectReason::Backlog);
            assert_eq!(rig.players[0].client.status(), status);
        }
    }
}

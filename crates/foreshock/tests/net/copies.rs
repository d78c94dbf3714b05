//! A client's copy of other units is true to the server's, however much there is of them.

use foreshock::{ClientEvent, Command, Input, Limit, UnitId, Vec3};

use crate::duel::{CONTENT, Tally, duel, open};
use crate::link::Link;
use crate::rig::Rig;

fn duel_with(more: &str, link: Link) -> (Rig, UnitId, UnitId) {
    open(Rig::new(&format!("{CONTENT}{more}")), link)
}

fn face(rig: &mut Rig, unit: UnitId, point: Vec3) {
    let mut input = Input::default();
    input.aim = Some(point);
    rig.server.world_mut().set_input(unit, input);
}

#[test]
fn a_unit_keeps_its_facing_through_a_teleport() {
    let (mut rig, _, rival) = duel(Link::rtt(100));
    face(&mut rig, rival, Vec3::new(10.0, 1.0, 9_000.0));
    rig.run(20);
    rig.command(rival, Command::Teleport(Vec3::new(10.0, 0.0, 5.0)));
    for _ in 0..20 {
        rig.run(1);
        let facing = rig.players[0].sees(rival).unwrap().facing();
        assert!(facing.z > 0.99, "{facing:?}");
    }
}

#[test]
fn every_effect_of_a_full_unit_arrives_within_the_budget_and_is_predicted_with() {
    let effects = (0..1_000).map(|index| {
        format!(
            "[effect.e{index}]\nduration = '60s'\nabsorb = 0.1\n\
             modifiers = [{{ stat = 'exposure', add = 1 }}]\n"
        )
    });
    let more = "[stat.exposure]\n[ability.probe]\naim = 'unit'\n\
        on_cast = [{ damage = 'target.exposure' }]\n";
    let more: String = effects.chain([more.into()]).collect();
    let (mut rig, hero, rival) = duel_with(&more, Link::ordinary());
    rig.command(hero, Command::Learn(rig.id("probe")));
    (0..1_000).for_each(|index| rig.apply(rival, &format!("e{index}")));

    // The record is over twice a tick's budget, and changes on every tick.
    let sent = |rig: &Rig| {
        let stats = rig.server.peer_stats(rig.players[0].peer);
        stats.unwrap().bytes_sent
    };
    let before = sent(&rig);
    for _ in 0..60 {
        rig.apply(rival, "e0");
        rig.run(1);
    }
    assert!(sent(&rig) - before < 2 * 128_000, "{}", sent(&rig) - before);
    rig.run(30);
    assert_eq!(rig.players[0].sees(rival).unwrap().effects().count(), 1_000);
    rig.players[0].tap("probe");
    rig.run(30);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1));
    assert_eq!(rig.players[0].numbers().next().unwrap().amount, 1_000);
}

#[test]
fn every_resource_and_base_stat_that_a_formula_reads_is_known() {
    let (mut more, mut sum) = (String::new(), String::from("0"));
    for index in 0..40 {
        more += &format!("[resource.r{index}]\n[stat.s{index}]\n");
        sum += &format!(" + target.r{index} + target.s{index}");
    }
    more += &format!("[ability.probe]\naim = 'unit'\non_cast = [{{ damage = '{sum}' }}]");
    let (mut rig, hero, rival) = duel_with(&more, Link::rtt(100));
    rig.command(hero, Command::Learn(rig.id("probe")));
    for index in 0..40 {
        let stat = rig.id(&format!("s{index}"));
        rig.command(rival, Command::SetStat(stat, Some(10.1)));
    }
    rig.run(20);
    rig.players[0].tap("probe");
    rig.run(20);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1));
    assert_eq!(rig.players[0].numbers().next().unwrap().amount, 4_404);
}

#[test]
fn an_effect_that_lasts_for_days_has_its_time_left() {
    let (mut rig, _, rival) = duel_with("[effect.rested]\nduration = '6000min'", Link::rtt(100));
    rig.apply(rival, "rested");
    rig.run(30);
    let effect = rig.players[0].sees(rival).unwrap().effects().next();
    let minutes = effect.unwrap().time_left.map(|it| it.as_secs() / 60);
    assert_eq!(minutes, Some(5_999));
}

fn deaths(rig: &Rig) -> Vec<(UnitId, Option<UnitId>)> {
    let death = |event: &ClientEvent| match *event {
        ClientEvent::Died { unit, killer, .. } => Some((unit, killer)),
        _ => None,
    };
    rig.players[0].events.iter().filter_map(death).collect()
}

const DEATHS: &str = r#"
[ability.drain]
aim = "unit"
on_cast = [{ gain = "health", amount = -2e6, to = "target" }]

[ability.slay]
aim = "unit"
on_cast = [{ damage = 2e6 }]

[effect.stubborn]
on_taken = [{ revive = 1, to = "source" }]
"#;

#[test]
fn each_death_in_sight_is_told_once_whatever_caused_it_and_whatever_is_lost() {
    let mut link = Link::rtt(100);
    link.loss = 0.3;
    let (mut rig, hero, rival) = duel_with(DEATHS, link);
    for unit in [hero, rival] {
        rig.command(unit, Command::Learn(rig.id("drain")));
        rig.command(unit, Command::Learn(rig.id("slay")));
    }
    let mut expected = Vec::new();
    for round in 0..12 {
        let victim = rig.spawn("dummy", 3, [5.0, 5.0]);
        rig.run(2);
        match round % 3 {
            0 => rig.press(rival, "drain", victim),
            1 => rig.press(rival, "slay", victim),
            _ => rig.command(victim, Command::SetResource(rig.id("health"), 0.0)),
        }
        expected.push((victim, Some(rival).filter(|_| round % 3 < 2)));
        rig.run(2);
    }
    rig.press(rival, "drain", hero);
    expected.push((hero, Some(rival)));
    rig.run(60);
    assert_eq!(deaths(&rig), expected);
}

#[test]
fn a_fatal_hit_that_a_proc_undoes_is_no_death() {
    let (mut rig, hero, rival) = duel_with(DEATHS, Link::rtt(100));
    rig.command(hero, Command::Learn(rig.id("slay")));
    rig.apply(rival, "stubborn");
    rig.run(10);
    rig.players[0].tap("slay");
    rig.run(20);
    assert!(rig.hits().all(|(_, hit)| hit.fatal) && rig.hits().count() == 1);
    assert!(rig.unit(rival).is_alive());
    assert_eq!(deaths(&rig), []);
}

#[test]
fn a_player_with_too_much_in_the_world_predicts_its_newest_shots_and_sees_the_rest() {
    let more = "[ability.litter]\non_cast = [{ spawn = 'peg', count = 200 }]\n[object.peg]";
    let (mut rig, hero, rival) = duel_with(more, Link::rtt(100));
    rig.command(hero, Command::Learn(rig.id("litter")));
    rig.players[0].quarry = Some(rival);
    rig.run(10);
    // The bolt is older than the second heap, and is kept because it moves.
    for ability in ["litter", "bolt", "litter"] {
        rig.players[0].tap(ability);
        rig.run(8);
    }
    rig.run(40);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1).with_cues(1));
    let view = rig.players[0].client.view().unwrap();
    assert_eq!(view.objects().count(), 400);
    // One report for each second.
    assert_eq!(rig.limits, [(rig.players[0].peer, Limit::OwnState); 2]);
}

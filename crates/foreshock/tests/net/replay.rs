//! What the player sees while the past is rerun, and when it turns out otherwise.

use foreshock::{Cause, ClientEvent, Command, Vec3};

use crate::duel::{Tally, duel};
use crate::link::Link;
use crate::rig::Rig;

#[test]
fn a_cue_plays_once_through_a_dozen_rollbacks() {
    let (mut rig, hero, _) = duel(Link::rtt(400));
    let (mana, mut rollbacks) = (rig.id("mana"), 0);
    let seen_mana = |rig: &Rig| rig.players[0].sees(hero).unwrap().resource(mana);
    // Each new amount that the client shows is a snapshot that it went back to and replayed from.
    for tick in 0..60 {
        if tick == 20 {
            rig.players[0].tap("jab");
        }
        let before = seen_mana(&rig);
        rig.command(hero, Command::SetResource(mana, tick.into()));
        rig.run(1);
        let pending = rig.players[0].client.pending_count() > 0;
        rollbacks += u32::from(pending && seen_mana(&rig) != before);
    }
    assert!(rollbacks >= 12, "{rollbacks}");
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1).with_cues(1));
}

#[test]
fn a_hit_that_appears_only_in_a_replay_is_shown_once_and_marked_late() {
    let (mut rig, _, rival) = duel(Link::rtt(300));
    rig.apply(rival, "veiled");
    rig.run(20);
    // The client takes the target for hidden and refuses the cast, and then learns better.
    rig.command(rival, Command::RemoveEffect(rig.id("veiled")));
    rig.run(1);
    rig.players[0].tap("smite");
    rig.run(2);
    assert_eq!(rig.players[0].tally(), Tally::default());
    rig.run(40);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1));
    let events = &rig.players[0].events;
    assert!(matches!(
        events[0],
        ClientEvent::Predicted { late: true, .. }
    ));
}

#[test]
fn a_predicted_projectile_keeps_one_id_and_one_path() {
    let (mut rig, ..) = duel(Link::rtt(300));
    rig.players[0].tap("bolt");
    let (mut path, mut on_server) = (Vec::new(), Vec::new());
    for _ in 0..60 {
        rig.run(1);
        let view = rig.players[0].client.view().unwrap();
        assert!(view.objects().count() <= 1);
        path.extend(view.objects().map(|it| (view.tick(), it.id, it.position)));
        let view = rig.server.world().view();
        on_server.extend(view.objects().map(|it| (view.tick(), it.id, it.position)));
    }
    // The flight outlasts the round trip, so snapshots from before and after the launch came in it.
    path.dedup();
    assert!(path.len() > 25 && path.is_sorted_by(|a, b| a.0 < b.0));
    for point in path {
        assert!(on_server.contains(&point), "{point:?} {on_server:?}");
    }
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1).with_cues(1));
}

#[test]
fn a_denied_cast_leaves_no_ghost() {
    let (mut rig, hero, _) = duel(Link::rtt(300));
    let (mana, bolt) = (rig.id("mana"), rig.id("bolt"));
    let shown = |rig: &Rig| {
        let view = rig.players[0].client.view().unwrap();
        let own = view.unit(hero).unwrap();
        let ready = own.ability(bolt).unwrap().cooldown_left.is_zero();
        (view.objects().count(), own.resource(mana), ready)
    };
    rig.apply(hero, "dazed");
    rig.players[0].tap("bolt");
    rig.run(2);
    assert_eq!(shown(&rig), (1, 70.0, false));
    rig.run(60);
    assert_eq!(shown(&rig), (0, 100.0, true));
    let cancelled = Tally {
        cues: 1,
        cues_cancelled: 1,
        ..Tally::default()
    };
    assert_eq!(rig.players[0].tally(), cancelled);
}

#[test]
fn a_shot_while_stunned_unawares_is_greyed_with_that_cause() {
    let (mut rig, hero, rival) = duel(Link::rtt(300));
    rig.press(rival, "stun", hero);
    rig.players[0].tap("pistol");
    rig.run(60);
    let [_, ClientEvent::Rejected { cause, .. }] = rig.players[0].events[..] else {
        panic!("{:?}", rig.players[0].events);
    };
    assert_eq!((cause, rig.hits().count()), (Cause::SourceStunned, 0));
}

#[test]
fn a_dash_is_where_the_server_has_it_on_every_tick() {
    let (mut rig, hero, _) = duel(Link::rtt(300));
    rig.players[0].controls.movement = [0.0, 1.0];
    rig.players[0].tap("dash");
    assert_eq!(wrong_ticks(&mut rig), [0; 0]);
    assert!(rig.unit(hero).position().x > 2.9);
}

/// The ticks, from now, on which player 0 first drew its unit where the server did not put it.
fn wrong_ticks(rig: &mut Rig) -> Vec<u64> {
    let (start, mut drawn, mut wrong) = (rig.tick(), Vec::new(), Vec::new());
    for _ in 0..90 {
        rig.run(1);
        let player = &rig.players[0];
        drawn.push((player.stamp, player.position()));
        let then = drawn.iter().find(|it| it.0 == rig.tick());
        if then.is_some_and(|it| it.1.distance(rig.unit(player.unit).position()) > 0.01) {
            wrong.push(rig.tick() - start);
        }
    }
    wrong
}

#[test]
fn the_end_of_a_push_slow_or_stun_is_predicted_once_its_start_is_known() {
    for ability in ["shove", "slow", "stun"] {
        let (mut rig, hero, rival) = duel(Link::rtt(100));
        rig.players[0].controls.movement = [0.0, 1.0];
        rig.run(10);
        rig.press(rival, ability, hero);
        // It lasts 30 ticks. The news takes a round trip, and the correction fades in some more.
        let wrong = wrong_ticks(&mut rig);
        assert!(
            (1..25).contains(wrong.last().unwrap()),
            "{ability} {wrong:?}"
        );
    }
}

#[test]
fn a_correction_glides_on_screen_and_never_reaches_state() {
    let (mut rig, hero, _) = duel(Link::rtt(150));
    rig.pose(hero, [0.0, 3.0]);
    rig.command(hero, Command::Unpose);
    rig.run_until(|rig| rig.players[0].position().z > 0.0);
    assert!(rig.players[0].position().z < 1.5);
    rig.players[0].tap("bolt");
    let mut drawn = rig.players[0].position().z;
    rig.run(1);
    let view = rig.players[0].client.view().unwrap();
    assert!(rig.players[0].position().z < 2.5);
    assert_eq!(view.objects().next().unwrap().position.z, 3.0);
    for _ in 0..40 {
        let next = rig.players[0].position().z;
        assert!((0.0..1.0).contains(&(next - drawn)), "{drawn} to {next}");
        drawn = next;
        rig.run(1);
    }
    assert_eq!(rig.players[0].position(), Vec3::new(0.0, 0.0, 3.0));
    assert_eq!(rig.unit(hero).position(), Vec3::new(0.0, 0.0, 3.0));
}

#[test]
fn a_teleport_is_not_smoothed() {
    let (mut rig, hero, _) = duel(Link::rtt(150));
    rig.command(hero, Command::Teleport(Vec3::new(0.0, 0.0, 2.0)));
    rig.run_until(|rig| rig.players[0].position().z > 0.0);
    assert_eq!(rig.players[0].position(), Vec3::new(0.0, 0.0, 2.0));
}

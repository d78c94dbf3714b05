//! Joining, leaving and coming back; changes of scene and of content.

use foreshock::limits::SILENCE_SECONDS_MAX;
use foreshock::{
    Client, ClientEvent, ClientSettings, Command, DisconnectReason, Input, Settings, Status, World,
};

use crate::duel::{CONTENT, Tally, duel};
use crate::link::Link;
use crate::rig::{Rig, rules};

fn empty_handed() -> Client {
    Client::new(None, ClientSettings::default())
}

#[test]
fn a_player_who_joins_mid_match_downloads_it_and_sees_what_is_live() {
    let (mut rig, hero, rival) = duel(Link::rtt(100));
    rig.pose(rival, [39.0, 0.0]);
    for ability in ["jab", "ignite", "bolt"] {
        rig.players[0].tap(ability);
        rig.run(4);
    }
    let late = rig.spawn("hero", 3, [0.0, 9.0]);
    let lossy = Link {
        loss: 0.2,
        ..Link::ordinary()
    };
    rig.connect(late, lossy, empty_handed());
    rig.await_playing(1);
    rig.run(10);
    let (player, server) = (&rig.players[1], rig.server.world());
    assert_eq!(player.client.rules().unwrap().hash(), server.rules().hash());
    let objects = player.client.view().unwrap().objects();
    assert!(objects.map(|it| it.source).eq([Some(hero)]));
    assert_eq!(player.sees(rival).unwrap().effects().count(), 1);
    assert!(player.sees(rival).unwrap().health() < 1e6);
    assert_eq!(player.tally().cues, 0, "what is past is not played");
}

#[test]
fn a_client_with_another_pack_is_turned_away_with_the_reason() {
    let (mut rig, _, rival) = duel(Link::rtt(100));
    let other = rules(&CONTENT.replace("damage = 7", "damage = 70"));
    let client = Client::new(Some(other), ClientSettings::default());
    rig.connect(rival, Link::rtt(100), client);
    rig.run(10);
    let status = Status::Disconnected(DisconnectReason::ContentMismatch);
    assert_eq!(rig.players[1].client.status(), status);
}

#[test]
fn leaving_clears_the_display_and_hands_the_unit_back() {
    let (mut rig, hero, rival) = duel(Link::rtt(100));
    rig.players[0].controls.movement = [-1.0, 0.0];
    rig.players[0].tap("jab");
    rig.run(1);
    rig.players[0].client.leave();
    rig.run(5);
    let player = &rig.players[0];
    assert_eq!(rig.departures, [(player.peer, DisconnectReason::Left)]);
    assert_eq!(player.events.last(), Some(&ClientEvent::Cleared));
    assert_eq!(player.client.pending_count(), 0);
    let position = rig.unit(hero).position();
    rig.events.clear();
    rig.run(5);
    assert_eq!(rig.unit(hero).position(), position);
    rig.press(hero, "smite", rival);
    rig.run(1);
    assert_eq!(rig.hits().count(), 1);
}

#[test]
fn both_sides_give_up_after_ten_seconds_of_silence_and_not_before() {
    let (mut rig, ..) = duel(Link::rtt(100));
    let silence = SILENCE_SECONDS_MAX as u32 * 30;
    rig.players[0].cut(true);
    rig.run(silence - 5);
    rig.players[0].cut(false);
    rig.run(30);
    assert!(rig.players[0].is_playing() && rig.departures.is_empty());
    rig.players[0].cut(true);
    rig.run(silence + 5);
    let (player, reason) = (&rig.players[0], DisconnectReason::TimedOut);
    assert_eq!(player.client.status(), Status::Disconnected(reason));
    assert_eq!(rig.departures, [(player.peer, reason)]);
}

#[test]
fn a_player_who_reconnects_has_its_cooldowns_and_its_burn() {
    let (mut rig, hero, rival) = duel(Link::rtt(100));
    rig.players[0].tap("bolt");
    rig.run(60);
    rig.players[0].tap("ignite");
    rig.run(10);
    rig.server
        .disconnect(rig.players[0].peer, DisconnectReason::Kicked);
    rig.connect(hero, Link::rtt(100), empty_handed());
    rig.await_playing(1);
    let bolt = rig.players[1].sees(hero).unwrap().ability(rig.id("bolt"));
    assert!((6..8).contains(&bolt.unwrap().cooldown_left.as_secs()));
    rig.players[1].controls.target = Some(rival);
    rig.players[1].tap("smite");
    rig.run(150);
    let tally = rig.players[1].tally();
    assert_eq!(tally.confirmed + tally.reported, 8 + 1);
    assert!(tally.confirmed >= 8 && tally.confirmed == tally.predicted);
}

fn other_scene(rig: &Rig) -> World {
    let mut settings = Settings::seeded(2);
    settings.tick_rate = 60;
    World::new(rig.server.world().rules().clone(), settings).unwrap()
}

#[test]
fn a_change_of_scene_clears_in_silence() {
    let (mut rig, ..) = duel(Link::rtt(300));
    for ability in ["jab", "bolt", "ignite"] {
        rig.players[0].tap(ability);
    }
    rig.run(3);
    assert_eq!(rig.players[0].client.pending_count(), 1);
    rig.server.change_scene(other_scene(&rig));
    let hero = rig.spawn("hero", 1, [0.0, 5.0]);
    rig.spawn("dummy", 2, [10.0, 5.0]);
    rig.server.possess(rig.players[0].peer, hero).unwrap();
    rig.run(300);
    let player = &mut rig.players[0];
    assert_eq!(player.events.last(), Some(&ClientEvent::Cleared));
    assert_eq!(
        (player.tally().rejected, player.tally().cues_cancelled),
        (0, 0)
    );
    let view = player.client.view().unwrap();
    assert_eq!((view.tick_rate(), view.objects().count()), (60, 0));
    player.events.clear();
    player.tap("jab");
    rig.run(60);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1).with_cues(1));
}

#[test]
fn the_scene_that_was_left_is_the_hosts_to_drive() {
    let (mut rig, hero, _) = duel(Link::rtt(100));
    let mut left = rig.server.change_scene(other_scene(&rig));
    left.step(&mut ());
    let mut input = Input::default();
    input.movement = [1.0, 0.0];
    left.set_input(hero, input);
    left.step(&mut ());
    assert!(left.view().unit(hero).unwrap().position().x > 0.0);
}

#[test]
fn taking_over_another_unit_never_blanks_the_view() {
    let (mut rig, hero, rival) = duel(Link::ordinary());
    let heir = rig.spawn("hero", 1, [0.0, 1.0]);
    rig.run(20);
    for (next, former) in [(heir, hero), (hero, heir), (heir, hero)] {
        rig.players[0].events.clear();
        rig.server.possess(rig.players[0].peer, next).unwrap();
        for _ in 0..20 {
            rig.run(1);
            let player = &rig.players[0];
            assert!(
                [next, former, rival]
                    .iter()
                    .all(|unit| player.sees(*unit).is_some())
            );
        }
        assert_eq!(rig.players[0].client.unit(), Some(next));
        assert_eq!(rig.players[0].events, [ClientEvent::Cleared]);
        rig.players[0].tap("smite");
        rig.run(40);
        let is_confirmed = |it: &ClientEvent| matches!(it, ClientEvent::Confirmed { .. });
        assert!(rig.players[0].events.iter().any(is_confirmed));
        assert_eq!(rig.hits().last().unwrap().1.source, next);
    }
}

#[test]
fn what_a_removed_unit_left_flying_is_not_its_players_next_units() {
    let (mut rig, hero, rival) = duel(Link::rtt(100));
    let heir = rig.spawn("hero", 1, [0.0, 5.0]);
    rig.pose(rival, [39.0, 0.0]);
    rig.players[0].tap("bolt");
    rig.run(10);
    rig.command(hero, Command::Remove);
    rig.run(10);
    assert_eq!(rig.players[0].client.status(), Status::Joining);
    rig.server.possess(rig.players[0].peer, heir).unwrap();
    rig.await_playing(0);
    rig.run(10);
    assert_eq!(rig.players[0].client.view().unwrap().objects().count(), 1);
}

#[test]
fn new_content_reaches_a_connected_client_and_its_live_effects() {
    let (mut rig, ..) = duel(Link::ordinary());
    rig.players[0].tap("ignite");
    rig.run(20);
    let pulse = "on_pulse = [{ damage = \"roll(1, 1000)\" }]";
    let content = CONTENT.replace(pulse, "on_pulse = [{ damage = 5000 }]");
    let content = content.replace("damage = 7", "damage = 7000");
    let new = rules(&format!("[ability.a]\n[effect.a]\n{content}"));
    let before = rig.hits().count();
    rig.server.reload(new.clone()).unwrap();
    rig.run_until(|rig| rig.players[0].events.contains(&ClientEvent::RulesChanged));
    rig.await_playing(0);
    assert_eq!(rig.players[0].client.rules().unwrap().hash(), new.hash());
    rig.players[0].tap("smite");
    rig.run(150);

    let mut amounts: Vec<_> = rig.hits().skip(before).map(|it| it.1.amount).collect();
    assert_eq!(amounts.len() + before, 8 + 1, "the burn keeps its timer");
    amounts.sort_unstable();
    amounts.dedup();
    assert_eq!(amounts, [5_000, 7_000]);
    let tally = rig.players[0].tally();
    assert_eq!(tally.confirmed + tally.corrected + tally.reported, 9);
    assert_eq!((tally.rejected, tally.cleared), (0, 0));
    assert_eq!(rig.players[0].client.pending_count(), 0);
}

#[test]
fn a_client_that_misses_many_reloads_is_never_left_in_the_past() {
    for reloads in [100, 128, 256] {
        let (mut rig, ..) = duel(Link::rtt(100));
        let new = rules(&CONTENT.replace("damage = 7", "damage = 70"));
        rig.players[0].down.cut = true;
        for _ in 0..reloads {
            rig.server.reload(new.clone()).unwrap();
            rig.run(1);
        }
        rig.players[0].down.cut = false;
        rig.run(60);
        let caught_up = rig.players[0].client.rules().unwrap().hash() == new.hash();
        let dropped = rig.departures == [(rig.players[0].peer, DisconnectReason::Backlog)];
        assert!(caught_up || (dropped && reloads > 100), "{reloads}");
    }
}

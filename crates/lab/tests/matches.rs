//! Stepping a match, and changing it as it runs.

use std::time::Duration;

use foreshock::{ClientEvent, Controls, Status};
use foreshock_lab::{Loader, Match, Observer, Options, Player, Report, Scenario, Stage};

const SECOND: Duration = Duration::from_secs(1);

/// Two brawling players, and what `more` adds.
fn duel(loader: Loader, more: &str) -> Scenario {
    let text = format!(
        r#"
        match = {{ pack = "cases/pack", duration = "6s", size = [20, 20] }}
        link = {{ rtt = "120ms", jitter = "20ms", loss = "5%" }}
        [[spawn]]
        unit = "fighter"
        team = "own"
        count = 2
        player = true
        bot = "brawler"
        {more}"#
    );
    let scenario = loader.parse("duel.toml".as_ref(), &text);
    scenario.unwrap_or_else(|problems| panic!("{problems}"))
}

fn start() -> Match {
    Match::new(&duel(Loader::new(), ""), Options::default()).unwrap()
}

fn finish(mut game: Match) -> Report {
    let report = game.finish(&mut ());
    assert!(
        report.passed() && report.disconnects.is_empty(),
        "{report:?}"
    );
    report
}

#[test]
fn a_match_is_the_same_however_it_is_stepped_and_differs_by_seed() {
    let whole = finish(start());
    let mut game = start();
    for step in 0..800 {
        game.advance_to(Duration::from_millis(7) * step, &mut ());
    }
    let stepped = finish(game);
    assert_eq!(
        (&stepped.state_hash, stepped.numbers),
        (&whole.state_hash, whole.numbers)
    );
    assert!(whole.numbers.confirmed > 40, "{whole:?}");
    assert_eq!(whole.numbers.shown_total, whole.numbers.server_total);

    let other = Match::run(&duel(Loader::new().set("match.seed", "2"), "")).unwrap();
    assert_ne!(other.state_hash, whole.state_hash);
}

#[test]
fn a_stage_alone_plays_a_scenario_without_players_as_a_match_does() {
    let loader = Loader::new().set("match.duration", "1s");
    let scenario = loader
        .read("cases/measured/field-1000.toml".as_ref())
        .unwrap();
    let mut stage = Stage::offline(&scenario).unwrap();
    while stage.step() {}
    let report = Match::run(&scenario).unwrap();
    assert_eq!(report.state_hash, format!("{:016x}", stage.world.hash()));
    assert!(report.fight.hits > 2_000, "{report:?}");
}

#[test]
fn every_client_is_playing_at_time_0_even_on_a_dreadful_link() {
    let loader = Loader::new()
        .set("link.rtt", "900ms")
        .set("link.loss", "60%");
    let mut game = Match::new(&duel(loader, ""), Options::default()).unwrap();
    game.advance_to(Duration::ZERO, &mut ());
    assert_eq!(game.server().world().tick(), game.roster().timeline().start);
    assert!(
        game.players()
            .iter()
            .all(|player| player.client.status() == Status::Playing)
    );
}

#[test]
fn passives_and_regeneration_start_at_time_0_and_not_with_the_warm_up() {
    let more = r#"
        [[spawn]]
        name = "monk"
        unit = "dummy"
        at = [0, 50, 0]
        resources = { mana = 0 }
        effects = ["fasting"]
        [effect.fasting]
        duration = "1s"
        every = "700ms"
        on_pulse = [{ gain = "mana", amount = 50, to = "bearer" }]
        [[expect]]
        time = "650ms"
        that = "monk.mana < 8 and has(monk, fasting)"
        [[expect]]
        time = "1s"
        that = "monk.mana == 60 and not has(monk, fasting)""#;
    finish(Match::new(&duel(Loader::new(), more), Options::default()).unwrap());
}

#[test]
fn a_hit_shows_at_once_and_its_report_a_round_trip_later() {
    let report = finish(start());
    assert_eq!(report.shown_after_ms.p50, 0.0);
    assert!(
        (120.0..300.0).contains(&report.reported_after_ms.p50),
        "{report:?}"
    );
}

#[test]
fn a_stall_greys_a_good_hit_only_under_the_window_policy() {
    let scenario = Loader::new()
        .read("cases/net/stall-greys-nothing.toml".as_ref())
        .unwrap();
    let Report {
        numbers,
        window_policy,
        ..
    } = Match::run(&scenario).unwrap();
    assert_eq!((numbers.confirmed, numbers.rejected), (1, 0));
    assert_eq!(
        (window_policy.confirmed, window_policy.false_rejections),
        (0, 1)
    );
}

#[test]
fn the_window_policy_leaves_a_wrong_amount_that_hit_ids_correct() {
    let scenario = Loader::new()
        .read("cases/net/corrected.toml".as_ref())
        .unwrap();
    let report = Match::run(&scenario).unwrap();
    assert_eq!(
        (report.numbers.corrected, report.window_policy.wrong_amount),
        (1, 1)
    );
    assert_eq!(report.causes.values().sum::<u64>(), 1);
}

#[test]
fn a_caller_can_take_a_players_controls() {
    let mut game = start();
    let mut controls = Controls::default();
    controls.movement = [1.0, 0.0];
    game.players_mut()[0].controls = Some(controls);
    game.advance_to(5 * SECOND, &mut ());
    let player = &game.players()[0];
    let position = game
        .server()
        .world()
        .view()
        .unit(player.unit())
        .unwrap()
        .position();
    assert!(position.x > 9.0, "{position:?}");
    assert_eq!(player.numbers().predicted, 0);
}

#[test]
fn players_join_leave_and_come_back() {
    let mut game = start();
    game.advance_to(SECOND, &mut ());
    let late = game.join(&game.scenario().groups[0].clone()).unwrap();
    game.leave(0);
    game.advance_to(3 * SECOND, &mut ());
    assert!(!game.players()[0].is_connected());
    let before = game.players()[0].numbers().confirmed;
    game.reconnect(0);
    game.advance_to(6 * SECOND, &mut ());
    assert!(game.players()[0].numbers().confirmed > before + 5);
    assert!(game.players()[late].numbers().confirmed > 5);
    finish(game);
}

#[derive(Default)]
struct Changes {
    rules: u32,
    scenes: u32,
}

impl Observer for Changes {
    fn client_event(&mut self, _: Duration, _: &Player, event: &ClientEvent) {
        self.rules += u32::from(matches!(event, ClientEvent::RulesChanged));
        self.scenes += u32::from(matches!(event, ClientEvent::Cleared));
    }
}

#[test]
fn new_rules_and_a_new_scene_reach_every_client() {
    let (mut game, mut changes) = (start(), Changes::default());
    game.advance_to(SECOND, &mut changes);
    let slower = duel(Loader::new().set("ability.rifle.cooldown", "1s"), "");
    game.reload(slower.rules.clone()).unwrap();
    game.advance_to(3 * SECOND, &mut changes);
    assert_eq!(changes.rules, 2);

    let before = game.report().numbers.confirmed;
    game.change_scene(&slower).unwrap();
    game.advance_to(SECOND, &mut changes);
    assert!(changes.scenes >= 2);
    assert!(finish(game).numbers.confirmed > before + 10);
}

//! Ping changes nothing but what a player aims at: one script, played offline and under lag, must
//! end the same.
//!
//! There are two ways to make the aim certain. Either nobody moves, under a random pack; or the victim
//! walks, and is struck by an ability that cannot miss, whose effects push it and measure it.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use foreshock::{DisconnectReason, Server, ServerEvent, UnitId, Vec3, World};
use foreshock_lab::{Loader, Match, Observer, Options, Stage};

use crate::dice::{Dice, Table, list, quote};
use crate::pack::{ABILITIES, FIGHTERS, PREDICTABLE_HEALTH, pack};
use crate::rules::Verdicts;

pub fn play(seed: u64, verbose: bool) -> Result<Verdicts, Box<dyn Error>> {
    let dice = &mut Dice::still(seed);
    let (statement, fight) = match dice.chance(50) {
        true => ("ping does not change a standing fight", standing(dice)),
        false => ("ping does not change a push or a tether", walking(dice)),
    };
    let (rate, rtt) = (dice.pick(&[20, 30, 60]), dice.time(40, 300));
    let text =
        format!("[match]\nduration = \"3s\"\ntick_rate = {rate}\n\n[link]\nrtt = {rtt}\n\n{fight}");
    if verbose {
        println!("{text}");
    }
    let scenario = Loader::new().parse(Path::new("swarm.toml"), &text)?;

    let (mut stage, mut offline) = (Stage::offline(&scenario)?, Vec::new());
    while stage.step() {
        offline.push(outcome(&stage.world));
        print_events("unlagged", &stage.world, verbose);
    }
    let mut game = Match::new(&scenario, Options::default())?;
    let mut lagged = Lagged {
        outcomes: Vec::new(),
        has_overflowed: false,
        verbose,
    };
    let start = game.roster().timeline().start;
    game.finish(&mut lagged);
    let lagged = lagged.outcomes.iter().filter(|it| it.0 >= start);

    let mut verdicts = Verdicts::default();
    for (expected, (tick, seen)) in offline.iter().zip(lagged) {
        verdicts.require(statement, seen == expected, || {
            format!(
                "tick {} at {rtt}\n    offline {expected:?}\n    lagged  {seen:?}",
                tick - start
            )
        });
    }
    Ok(verdicts)
}

/// Each unit's place, health and number of effects.
type Outcome = Vec<(UnitId, Vec3, f64, usize)>;

fn outcome(world: &World) -> Outcome {
    let units = world.view().units();
    units
        .map(|it| (it.id(), it.position(), it.health(), it.effects().count()))
        .collect()
}

fn print_events(run: &str, world: &World, verbose: bool) {
    for event in world.events().iter().filter(|_| verbose) {
        println!("{run}, tick {}: {event:?}", world.tick());
    }
}

struct Lagged {
    /// Each with its tick.
    outcomes: Vec<(u64, Outcome)>,
    /// Whether the player has been dropped for landing too many hits, and so presses nothing more.
    has_overflowed: bool,
    verbose: bool,
}

impl Observer for Lagged {
    fn server_tick(&mut self, _: Duration, server: &Server) {
        let world = server.world();
        if !self.has_overflowed {
            self.outcomes.push((world.tick(), outcome(world)));
        }
        print_events("lagged", world, self.verbose);
    }

    fn server_event(&mut self, _: Duration, event: &ServerEvent) {
        if let ServerEvent::Left { reason, .. } = event {
            self.has_overflowed |= *reason == DisconnectReason::Backlog;
        }
    }
}

/// Units stand on whole metres, which a snapshot carries exactly. Number 0 is the player.
fn spawn(dice: &mut Dice, index: i32, unit: &str) -> String {
    Table::default()
        .set("name", quote(format!("u{index}")))
        .set("unit", quote(unit))
        .set("team", index % 2)
        .set("player", index == 0)
        .set("at", format!("[{}, 0, {}]", 2 * index, dice.roll(-3, 3)))
        .under("[spawn]")
}

fn press(dice: &mut Dice, ability: &str, target: i32) -> Table {
    let mut input = Table::default();
    input
        .set("time", dice.time(500, 1_500))
        .set("unit", quote("u0"))
        .set("press", quote(ability))
        .set("aim", quote(format!("u{target}")))
        .set("every", dice.time(200, 900))
        .set("times", dice.roll(1, 4));
    input
}

fn standing(dice: &mut Dice) -> String {
    let fighter = dice.pick(&FIGHTERS);
    // Offline there is no warm-up, and a passive's `on_apply` finds only the units spawned before.
    let mut text = String::from_iter((1..4).map(|index| spawn(dice, index, "dummy")));
    text += &spawn(dice, 0, fighter);
    for ability in ABILITIES {
        let target = dice.roll(1, 3);
        text += &press(dice, ability, target)
            .maybe(dice, 40, "hold", |d| d.time(1, 900))
            .under("[input]");
    }
    text + &format!("[unit.dummy]\nstats.max_health = {PREDICTABLE_HEALTH}\n\n") + &pack(dice, None)
}

fn walking(dice: &mut Dice) -> String {
    let mut text = spawn(dice, 0, "binder") + &spawn(dice, 1, "binder");
    text += &press(dice, "bind", 1).under("[input]");
    for turn in 0..3 {
        text += &Table::default()
            .set("time", dice.time(turn * 800, turn * 800 + 700))
            .set("unit", quote("u1"))
            .set(
                "move",
                format!("[{}, {}]", dice.roll(-1, 1), dice.roll(-1, 1)),
            )
            .under("[input]");
    }
    let on_cast = [push(dice, "3"), "{ apply = \"tether\" }".to_owned()];
    let gap = "distance(applier, bearer)";
    let lasting = |dice: &mut Dice| match dice.roll(0, 2) {
        0 => push(dice, &format!("\"2 - {gap}\"")),
        1 => format!("{{ damage = \"10 * {gap}\" }}"),
        _ => format!(
            "{{ remove = \"tether\", if = \"{gap} > {}\" }}",
            dice.roll(3, 9)
        ),
    };
    text += &format!(
        "[unit.binder]\nabilities = [\"bind\"]\nstats.max_health = {PREDICTABLE_HEALTH}\n\n\
         [ability.bind]\naim = \"unit\"\nrange = 90\non_cast = {}\n\n",
        list(on_cast)
    );
    text + &Table::default()
        .set("duration", dice.time(300, 1_500))
        .set("every", dice.time(50, 300))
        .set("on_pulse", list([lasting(dice), lasting(dice)]))
        .set("on_expire", list([lasting(dice)]))
        .under("effect.tether")
}

fn push(dice: &mut Dice, metres: &str) -> String {
    Table::default()
        .set("push", metres)
        // From straight above or below, a push takes its direction from the aim.
        .set(
            "if",
            quote("abs(x(target) - x(source)) + abs(z(target) - z(source)) > 0.001"),
        )
        .maybe(dice, 70, "over", |d| d.time(0, 300))
        .maybe(dice, 20, "height", |_| 1)
        .inline()
}

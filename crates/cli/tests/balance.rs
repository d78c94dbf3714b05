//! `balance`, and the pages of `--html`, run as a user runs them.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder's name that would break out of a cell, in letters that every system allows.
const FORMULA: &str = "=1+1;@cmd, 'x'";
/// Text for a value of `--sweep`, which ends up in a variant's name.
const MARKUP: &str = "</style><script>alert(1)</script>&amp;";

const FIGHTERS: &str = r#"
[unit.fighter]
stats = { max_health = 100 }
abilities = ["jab"]

[ability.jab]
aim = "unit"
range = 50
cooldown = "1s"
on_cast = [{ damage = "roll(10, 30)" }]
"#;

struct Desk(TempDir);

impl Desk {
    /// A folder with `match.toml`: ten seconds of fighters, and whatever `rest` adds.
    fn new(rest: &str) -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("pack/fighters.toml", FIGHTERS);
        let header = "[match]\npack = \"pack\"\nduration = \"10s\"\nsize = [20, 20]\n";
        desk.write("match.toml", &format!("{header}{rest}"));
        desk
    }

    fn duel() -> Self {
        Self::new(&(bot("left", "1") + &bot("right", "2")))
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Standard output, or standard error if the status is not 0. Arguments are split at `|`.
    #[track_caller]
    fn run(&self, status: i32, args: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_foreshock"));
        let output = command.args(args.split('|')).current_dir(&self.0);
        let output = output.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(status), "{args}: {err}");
        if status == 0 { out } else { err }
    }

    #[track_caller]
    fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.run(0, &format!("balance|match.toml|--json|{args}"))).unwrap()
    }
}

fn spawn(name: &str, team: &str, more: &str) -> String {
    format!("[[spawn]]\nname = \"{name}\"\nunit = \"fighter\"\nteam = {team}\n{more}\n")
}

fn bot(name: &str, team: &str) -> String {
    spawn(name, team, "bot = \"brawler\"")
}

fn presses(unit: &str, ability: &str, aim: &str, times: u32) -> String {
    format!(
        "[[input]]\ntime = \"1s\"\nunit = \"{unit}\"\npress = \"{ability}\"\naim = \"{aim}\"\n\
         every = \"1s\"\ntimes = {times}\n"
    )
}

fn side(results: &Value, variant: usize, side: usize) -> &Value {
    &results["variants"][variant]["sides"][side]
}

fn ability<'a>(side: &'a Value, name: &str) -> &'a Value {
    let mut abilities = side["abilities"].as_array().unwrap().iter();
    (abilities.find(|it| it["name"] == name)).unwrap_or_else(|| panic!("no {name} in {side}"))
}

#[track_caller]
fn assert_covers(figure: &Value, truth: f64, widest: f64) {
    let [low, high] = ["low", "high"].map(|end| figure[end].as_f64().unwrap());
    assert!((low..=high).contains(&truth), "{truth}: {figure}");
    assert!(high - low <= widest, "{figure}");
}

fn real_changes(results: &Value) -> usize {
    results.to_string().matches("\"real\":true").count()
}

#[test]
fn a_mirror_match_is_even_for_every_starter_class() {
    // One interval in twenty misses by chance, so the classes are judged together.
    let (mut wins, runs) = (0.0, 60.0);
    let desk = Desk::new("");
    for class in ["knight", "mage", "ranger", "soldier", "cleric"] {
        let duel = include_str!("../starter/duel.toml").replace("\".\"", "\"starter\"");
        let mirror = ["knight", "mage"].iter().fold(duel, |duel, unit| {
            ["unit", "bot"].iter().fold(duel, |duel, key| {
                duel.replace(
                    &format!("{key} = \"{unit}\""),
                    &format!("{key} = '{class}'"),
                )
            })
        });
        desk.write("match.toml", &mirror);
        let results = desk.json(&format!("--runs|{runs}|--duration|20s"));
        wins += side(&results, 0, 0)["win_rate"]["mean"].as_f64().unwrap() / 5.0;
    }
    assert!(
        (wins - 0.5).abs() < 0.98 / (5.0_f64 * runs).sqrt(),
        "{wins}"
    );
}

#[test]
fn a_mirror_matchs_interval_covers_a_half() {
    let results = Desk::duel().json("--runs|400");
    for index in 0..2 {
        assert_covers(&side(&results, 0, index)["win_rate"], 0.5, 0.1);
    }
}

#[test]
fn a_duel_worked_out_by_hand_matches() {
    // Five jabs of 10 to 30 are 100 on average, with a variance of 5 * (21 * 21 - 1) / 12.
    let spawns =
        spawn("boxer", "1", "player = true") + &spawn("bag", "2", "stats.max_health = 999");
    let desk = Desk::new(&(spawns + &presses("boxer", "jab", "bag", 5)));
    let results = desk.json("--runs|400");
    let boxer = side(&results, 0, 0);
    let width = 2.0 * 1.966 * (5.0 * 440.0 / 12.0 / 400.0_f64).sqrt();
    assert_covers(&boxer["damage"], 100.0, 1.1 * width);
    assert_covers(&ability(boxer, "jab")["casts"], 5.0, 0.0);
    assert_eq!(boxer["time_to_kill_s"]["mean"], Value::Null);
    assert_covers(&boxer["dps"], 10.0, 0.11 * width);

    // At 250 a jab the fourth kills, three seconds after the first.
    let results = desk.json("--runs|10|--set|ability.jab.on_cast.0.damage=250");
    let boxer = side(&results, 0, 0);
    assert_covers(&boxer["time_to_kill_s"], 3.0, 0.0);
    assert_covers(&boxer["damage"], 1000.0, 0.0);
    // The fight lasts until the tick of the kill: four seconds and a thirtieth.
    assert_eq!(boxer["dps"]["mean"].as_f64().unwrap().round(), 248.0);
    assert_eq!(side(&results, 0, 1)["deaths"]["mean"], 1.0);
}

#[test]
fn a_training_dummy_takes_no_share_of_the_wins() {
    let bag = spawn("bag", "3", "stats.max_health = 9999");
    let alone = Desk::new(&(bot("boxer", "1") + &bag));
    let results = alone.json("--runs|5");
    for (index, dummy) in [false, true].into_iter().enumerate() {
        assert_eq!(side(&results, 0, index)["dummy"], dummy);
        assert_eq!(side(&results, 0, index)["win_rate"]["mean"], Value::Null);
    }
    let table = alone.run(0, "balance|match.toml|--runs|5|--html|page.html");
    for text in [table, alone.read("page.html")] {
        assert!(text.contains("damage a second to a training dummy"));
        assert!(!text.contains("Who wins") && !text.contains("NaN"));
    }

    let results = Desk::new(&(bot("left", "1") + &bot("right", "2") + &bag)).json("--runs|20");
    let rate = |index| side(&results, 0, index)["win_rate"]["mean"].as_f64();
    assert_eq!((rate(0).unwrap() + rate(1).unwrap(), rate(2)), (1.0, None));
    assert_covers(&side(&results, 0, 2)["dps"], 0.0, 0.0);
    assert!((side(&results, 0, 0)["even_rate"].as_f64().unwrap() - 0.5).abs() < 1e-9);

    // A unit that hits back by a passive is an opponent.
    let thorns = "effects = ['thorns']\n[effect.thorns]\non_taken = [{ damage = 1 }]\n[ability";
    alone.write("pack/fighters.toml", &FIGHTERS.replace("[ability", thorns));
    assert_eq!(side(&alone.json("--runs|2"), 0, 1)["dummy"], false);
}

#[test]
fn uptime_and_waste_match_a_rotation_worked_out_by_hand() {
    // A rend every two seconds bleeds for one. It costs 10 of the 20 energy that come meanwhile,
    // and its 2 points stop fitting after the second.
    let content = r#"
        [resource.energy]
        regen = 10
        [resource.mana]
        regen = 10
        [resource.points]
        max = 4
        start = 0
        [unit.fighter]
        abilities = ["rend"]
        [ability.rend]
        aim = "unit"
        cooldown = "2s"
        cost = { energy = 10 }
        on_cast = [{ apply = "bleeding" }, { gain = "points", amount = 2 }]
        [effect.bleeding]
        duration = "1s"
        [bot.rogue]
        priority = [{ press = "rend" }]
    "#;
    let spawns = spawn("rogue", "1", "bot = \"rogue\"") + &spawn("bag", "2", "");
    let desk = Desk::new(&format!("{content}\n{spawns}"));
    let results = desk.json("--runs|2|--duration|9900ms");
    let near = |figure: &Value, truth: f64| {
        assert!(
            (figure["mean"].as_f64().unwrap() / truth - 1.0).abs() < 0.01,
            "{figure}"
        );
    };
    near(&side(&results, 0, 1)["effects"][0]["uptime"], 5.0 / 9.9);
    let resources = side(&results, 0, 0)["resources"].as_array().unwrap();
    let [energy, points] = &resources[..] else {
        panic!("mana is not used: {resources:?}");
    };
    near(&energy["spent"], 50.0);
    near(&energy["wasted"], 49.0);
    near(&points["wasted"], 6.0);
    let sheet = desk.run(0, "balance|match.toml|--runs|2|--csv");
    assert!(sheet.contains(r#""bag","bleeding","effect","uptime""#));
    assert!(sheet.contains(r#""rogue","energy","resource","wasted""#));
}

#[test]
fn effects_objects_procs_and_summons_are_credited_to_their_ability() {
    let content = r#"
        [unit.fighter]
        abilities = ["jab", "hex"]
        [ability.hex]
        aim = "unit"
        range = 50
        on_cast = [
          { apply = "rot" }, { spawn = "dart" }, { apply = "spite", to = "source" },
          { summon = "imp", lifetime = "1500ms" }, { damage = 7, to = "source" },
        ]
        [effect.rot]
        duration = "2s"
        every = "1s"
        on_pulse = [{ damage = 1 }]
        [object.dart]
        speed = 30
        range = 40
        on_hit = [{ damage = 10 }]
        [effect.spite]
        on_dealt = [{ damage = 100, if = "amount == 10" }]
        [unit.imp]
        effects = ["glare"]
        [effect.glare]
        every = "1s"
        on_pulse = [{ damage = 1000, to = { area = 50 } }]
        [effect.mending]
        every = "4s"
        on_pulse = [{ heal = 3 }]
    "#;
    let spawns = spawn("witch", "1", "effects = [\"mending\"]")
        + &spawn("bag", "2", "stats.max_health = 9999");
    let desk = Desk::new(&format!(
        "{content}\n{spawns}{}",
        presses("witch", "hex", "bag", 1)
    ));
    let results = desk.json("--runs|3");
    let witch = side(&results, 0, 0);
    assert_eq!(ability(witch, "hex")["damage"]["mean"], 1112.0);
    assert_eq!(ability(witch, "hex")["friendly_fire"]["mean"], 7.0);
    assert_eq!(ability(witch, "mending")["kind"], "effect");
    assert_eq!(ability(witch, "mending")["healing"]["mean"], 6.0);
    assert!(
        desk.run(0, "balance|match.toml|--runs|3")
            .contains("never cast")
    );
}

#[test]
fn the_last_team_standing_wins_and_then_the_most_kills() {
    let win_rates = |rest: String, args: &str| {
        let args = format!("--runs|2|--set|ability.jab.on_cast.0.damage=100{args}");
        let results = Desk::new(&rest).json(&args);
        let sides = results["variants"][0]["sides"].as_array().unwrap().iter();
        Vec::from_iter(sides.map(|it| it["win_rate"]["mean"].as_f64().unwrap()))
    };
    let pair = spawn("a", "1", "") + &spawn("b", "2", "");
    let trade = presses("a", "jab", "b", 1) + &presses("b", "jab", "a", 1);
    assert_eq!(win_rates(pair.clone() + &trade, ""), [0.5, 0.5]);

    // `a` kills two, and then falls to the third.
    let late = |unit, aim, time| presses(unit, "jab", aim, 1).replacen("1s", time, 1);
    let team = pair + &spawn("c", "2", "") + &spawn("d", "2", "");
    let story = team + &late("a", "b", "1s") + &late("a", "c", "3s") + &late("d", "a", "5s");
    assert_eq!(win_rates(story.clone(), ""), [0.0, 1.0]);
    assert_eq!(
        win_rates(story, "|--set|unit.fighter.respawn=1min"),
        [1.0, 0.0]
    );
}

#[test]
fn in_a_free_for_all_a_spawn_wins_by_its_share_of_the_units() {
    let many = spawn("many", "\"own\"", "bot = \"brawler\"\ncount = 3");
    let results = Desk::new(&(many + &bot("one", "\"own\""))).json("--runs|300");
    assert_eq!(side(&results, 0, 0)["even_rate"], 0.75);
    assert_covers(&side(&results, 0, 0)["win_rate"], 0.75, 0.11);
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let desk = Desk::duel();
    let args = "balance|match.toml|--json|--runs|100|--sweep|ability.jab.cooldown=1s,900ms";
    let [one, two, seven] =
        [1, 2, 7].map(|threads| desk.run(0, &format!("{args}|--threads|{threads}")));
    assert!(one == two && one == seven);
    assert_ne!(one, desk.run(0, &format!("{args}|--seed|500")));
}

#[test]
fn a_variant_that_changes_nothing_has_no_real_difference() {
    let desk = Desk::duel();
    let same = desk.json("--runs|50|--against|pack");
    assert_eq!((real_changes(&same), &same["comparisons"]), (0, &0.into()));
    // The same odds from other dice: nearly every match differs, and no figure should.
    let dice = "ability.jab.on_cast.0.damage=roll(10, 30),40 - roll(10, 30),secret_roll(10, 30)";
    let noisy = desk.json(&format!("--runs|200|--sweep|{dice}"));
    assert!(noisy["comparisons"].as_u64().unwrap() > 20);
    assert_eq!(real_changes(&noisy), 0);
}

#[test]
fn a_real_change_is_found_even_where_the_packs_number_things_differently() {
    let spawns = spawn("boxer", "1", "") + &spawn("bag", "2", "stats.max_health = 999");
    let desk = Desk::new(&(spawns + &presses("boxer", "jab", "bag", 5)));
    let stronger = FIGHTERS.replace("30)\"", "30) + roll(2, 6)\"") + "[ability.aaa]\n";
    desk.write("new/fighters.toml", &stronger);
    let results = desk.json("--runs|100|--against|new");
    let change = &ability(side(&results, 1, 0), "jab")["damage"]["change"];
    assert_eq!(change["real"], true);
    assert_covers(change, 20.0, 9.0);
    assert_eq!(
        real_changes(&results),
        3,
        "the ability's damage, the side's, and that a second"
    );
    let table = desk.run(0, "balance|match.toml|--runs|100|--against|new");
    let says = |words: [&str; 2]| {
        table
            .lines()
            .any(|it| words.iter().all(|word| it.contains(word)))
    };
    assert!(says(["boxer: jab damage", "real"]), "{table}");
    assert!(says(["boxer: damage a second", "real"]), "{table}");
}

#[test]
fn names_stay_text_in_a_page_and_a_spreadsheet() {
    let desk = Desk::new(&(bot("1e5", "1") + &bot("TRUE", "2")));
    desk.write(&format!("{FORMULA}/fighters.toml"), FIGHTERS);
    let sweep = format!("unit.fighter.meta.text='{MARKUP}',plain");
    let args = format!("--runs|4|--csv|--html|page.html|--against|{FORMULA}|--sweep|{sweep}");
    let sheet = desk.run(0, &format!("balance|match.toml|{args}"));
    let mut reader = csv::Reader::from_reader(sheet.as_bytes());
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let last = rows.last().unwrap();
    assert_eq!(last[0], format!("'{FORMULA}, unit.fighter.meta.text=plain"));
    assert_eq!((&rows[0][1], &last[1]), ("'1e5", "'TRUE"));
    let page = desk.read("page.html");
    assert!(page.contains("&lt;/style&gt;&lt;script&gt;alert(1)&lt;/script&gt;&amp;amp;"));
    assert!(!page.contains("<script") && !page.contains("NaN"));
}

#[test]
fn bad_input_gets_a_message_and_loses_nothing() {
    let desk = Desk::duel();
    desk.write("old.html", "kept");
    desk.write("empty.toml", "[match]\n");
    assert!(desk.run(2, "balance|empty.toml").contains("no [[spawn]]"));
    for (args, words) in [
        ("--runs|0", "--runs"),
        ("--runs|-3", "--runs"),
        ("--threads|0", "--threads"),
        ("--json|--csv", "cannot be used with"),
        ("--duration|10", "--duration 10"),
        ("--sweep|ability.jab.cooldown", "KEY=A,B,C"),
        ("--sweep|ability.jab.cooldown=1s", "two or more"),
        ("--sweep|ability.jab.cooldown=1s,,2s", "empty"),
        ("--sweep|ability.jba.cooldown=1s,2s", "jab"),
        (
            "--sweep|ability.jab.cooldown=1s,soon|--html|old.html",
            "soon",
        ),
        ("--sweep|match.seed=1,2", "same seeds"),
        ("--sweep|link.rtt=1s,2s", "no network"),
        ("--sweep|const.a=1,2|--sweep|const.a=3,4", "twice"),
        (
            "--sweep|const.a=1,2,3,4,5,6|--sweep|const.b=1,2,3,4,5",
            "30 variants",
        ),
        ("--against|nowhere", "nowhere"),
        ("--against|empty.toml", "In the variant empty.toml"),
        ("--html|nowhere/page.html", "cannot write a page"),
        ("--html|pack", "a folder"),
        ("--html|match.toml", "report.html"),
    ] {
        let message = desk.run(2, &format!("balance|match.toml|{args}"));
        assert!(message.contains(words), "{args}: {message}");
    }
    assert_eq!(desk.read("old.html"), "kept");
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 4);
}

#[test]
fn the_page_of_sim_draws_each_number_with_its_ending() {
    let desk = Desk::new("");
    desk.write(
        "a&b.toml",
        include_str!("../../lab/cases/net/corrected.toml"),
    );
    let report = desk.run(0, "sim|a&b.toml|--json|--html|page.html");
    let report: Value = serde_json::from_str(&report).unwrap();
    let page = desk.read("page.html");
    assert!(report["numbers"]["corrected"].as_u64() > Some(0));
    for ending in ["confirmed", "corrected", "rejected", "reported"] {
        let drawn = page
            .matches(&format!("<g class=\"number {ending}\""))
            .count();
        assert_eq!(report["numbers"][ending], drawn, "{ending}");
    }
    for words in ["<h1>a&amp;b.toml", "stat changed", "own state", "kB/s"] {
        assert!(page.contains(words), "{words}");
    }
    assert!(
        desk.run(2, "sim|a&b.toml|--html|x.html|--player|nobody")
            .contains("players are")
    );
}

#[test]
fn the_page_of_sim_names_a_failed_expectation_and_gives_one_share_confirmed() {
    // The jab's second hit is secret, so one number of the two is not predicted.
    let spawns = spawn("boxer", "1", "player = true") + &spawn("bag", "2", "");
    let expect = "[[expect]]\nthat = \"bag.health > 100\"";
    let desk = Desk::new(&(spawns + &presses("boxer", "jab", "bag", 1) + expect));
    let jab = "ability.jab.on_cast=[{ damage = 1 }, { damage = 'secret_roll(2, 2)' }]";
    desk.run(1, &format!("sim|match.toml|--set|{jab}|--html|page.html"));
    let page = desk.read("page.html");
    assert!(page.contains("bag.health &gt; 100") && page.contains("97"));
    assert!(page.contains("100.0%") && !page.contains("50.0%)"));
}

#[test]
fn the_page_of_sim_stops_growing() {
    let crowd = spawn(
        "boxer",
        "\"own\"",
        "bot = \"brawler\"\nplayer = true\ncount = 40",
    );
    let desk = Desk::new(&crowd);
    let storm = "ability.jab.on_cast=[{ damage = 1, to = { area = 50 } }]";
    let args = format!(
        "sim|match.toml|--tick-rate|10|--set|unit.fighter.stats.max_health=9999|--set|{storm}"
    );
    desk.run(0, &format!("{args}|--html|page.html"));
    let page = desk.read("page.html");
    assert!(page.contains("32 of 40 players") && page.contains("to keep the page small"));
    assert!(page.len() < 3_000_000);
}

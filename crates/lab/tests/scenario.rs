//! Scenario files: what they mean, and what is said about bad ones.

use std::time::Duration;

use foreshock::content::{Pack, Severity};
use foreshock::limits::WALLS_MAX;
use foreshock_lab::{Loader, Match, Report, Scenario};

/// Thirteen lines, so that a test's own text starts on line 14.
const BASE: &str = r#"[unit.archer]
abilities = ["shoot"]
[ability.shoot]
on_cast = [{ damage = 10, to = { ray = 20 } }]
[[spawn]]
name = "a"
unit = "archer"
at = [0, 0, 0]
[[spawn]]
name = "b"
unit = "archer"
at = [5, 0, 0]
[match]
"#;

fn load(loader: Loader, text: &str) -> Result<Scenario, String> {
    let scenario = loader.parse("test.toml".as_ref(), &format!("{BASE}{text}"));
    scenario.map_err(|problems| problems.to_string())
}

fn play(text: &str) -> Report {
    Match::run(&load(Loader::new(), text).unwrap()).unwrap()
}

#[test]
fn each_mistake_is_named_with_its_line() {
    let input = "[[input]]\ntime = '1s'\nunit = 'a'\n";
    let spawn = "[[spawn]]\nunit = 'archer'\n";
    for (text, line, words) in [
        ("durration = '1s'".to_owned(), 14, "did you mean `duration`"),
        ("duration = 10".to_owned(), 14, "with its unit"),
        ("duration = '0s'".to_owned(), 14, "longer than 0"),
        ("duration = '9999min'".to_owned(), 14, "at most"),
        ("tick_rate = 0".to_owned(), 14, "from 1 to 240"),
        ("size = [10, nan]".to_owned(), 14, "`size` must be a number"),
        ("pack = 'nowhere'".to_owned(), 14, "no pack at"),
        ("seed = = 1".to_owned(), 14, "error"),
        ("[link]\nloss = '200%'".to_owned(), 15, "from 0% to 100%"),
        ("[link]\nloss = 2".to_owned(), 15, "write \"2%\""),
        (
            "[link]\noutages = [{ from = '2s', to = '1s' }]".to_owned(),
            15,
            "later than",
        ),
        ("[wall]\nmin = [0, 0, 0]".to_owned(), 14, "[[wall]]"),
        (
            "[[wall]]\nmin = [1, 1, 1]\nmax = [0, 2, 2]".to_owned(),
            16,
            "every axis",
        ),
        (
            "[[spawn]]\nunit = 'archre'".to_owned(),
            15,
            "did you mean `archer`",
        ),
        ("[[spawn]]\nteam = 1".to_owned(), 14, "needs `unit`"),
        (format!("{spawn}name = 'a'"), 16, "two spawns"),
        (
            format!("{spawn}bot = 'brawller'"),
            16,
            "did you mean `brawler`",
        ),
        (
            format!("{spawn}stats = {{ max_helth = 1 }}"),
            16,
            "`max_health`",
        ),
        (format!("{spawn}count = 65535"), 16, "at most 65535 units"),
        (
            format!("{spawn}count = 9000\nplayer = true"),
            16,
            "at most 8192 players",
        ),
        (format!("{input}press = 'shot'"), 17, "did you mean `shoot`"),
        (format!("{input}aim = 'c'"), 17, "no spawn is named `c`"),
        (
            format!("{input}press = 'shoot'\ntimes = 3"),
            18,
            "needs `every`",
        ),
        (input.to_owned(), 14, "needs `press`, `move`, `aim`, `jump`"),
        ("[[expect]]\nthat = 'a.helth == 1'".to_owned(), 15, "health"),
        (
            "[[expect]]\nthat = 'alive(a)'\ntime = '1min'".to_owned(),
            16,
            "within the match",
        ),
        ("[[expect]]\nseen_by = 'a'".to_owned(), 15, "player = true"),
    ] {
        let message = load(Loader::new(), &text).expect_err(&text);
        assert!(message.contains(&format!("test.toml:{line}:")), "{message}");
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn problems_in_the_content_and_the_scenario_come_in_one_run() {
    let text = "sede = 1\n[link]\nloss = '200%'\n[effect.burn]\nevery = 3";
    let message = load(Loader::new(), text).unwrap_err();
    for line in [14, 16, 18] {
        assert!(message.contains(&format!("test.toml:{line}:")), "{message}");
    }
}

#[test]
fn an_override_beats_the_file_and_a_players_own_link() {
    let text = "seed = 3\n[link]\nloss = '5%'\n[[spawn]]\nunit = 'archer'\nplayer = true\n\
        link = { rtt = '9ms', jitter = '1ms' }";
    let loader = Loader::new()
        .set("match.seed", "4")
        .set("link.rtt", "1.5 s");
    let scenario = load(loader.set("match.size", "[30, 20]"), text).unwrap();
    assert_eq!(
        (scenario.seed, scenario.settings.size),
        (4, Some([30.0, 20.0]))
    );
    let link = &scenario.groups[2].link;
    let expected = (Duration::from_millis(1500), Duration::from_millis(1), 0.05);
    assert_eq!((link.rtt, link.jitter, link.loss), expected);
}

#[test]
fn a_failed_expectation_gives_its_line_and_operands() {
    let report = play("[[expect]]\nthat = 'alive(a)'\n[[expect]]\nthat = 'b.health == 7'");
    let [kept, broken] = &report.expectations[..] else {
        panic!("{:?}", report.expectations);
    };
    assert!(kept.passed && !broken.passed && !report.passed());
    assert_eq!(
        (broken.line, &broken.found[..]),
        (16, &["b.health = 100".to_owned()][..])
    );
}

#[test]
fn presses_at_one_time_all_run_with_their_own_aims() {
    let press =
        |aim| format!("[[input]]\ntime = '0s'\nunit = 'a'\npress = 'shoot'\naim = '{aim}'\n");
    let report = play(&format!(
        "[[spawn]]\nname = 'c'\nunit = 'archer'\nat = [0, 0, 5]\n{}{}{}\
        [[expect]]\ntime = '0s'\nthat = 'b.health == 90 and c.health == 100'\n\
        [[expect]]\nthat = 'b.health == 80 and c.health == 90'",
        press("b"),
        press("c"),
        press("b"),
    ));
    assert!(report.passed(), "{:?}", report.expectations);
}

#[test]
fn an_expectation_that_an_override_cuts_off_fails() {
    let loader = Loader::new().set("match.duration", "1s");
    let scenario = load(loader, "[[expect]]\ntime = '5s'\nthat = 'alive(a)'").unwrap();
    let report = Match::run(&scenario).unwrap();
    assert_eq!(report.expectations[0].found, ["the match ended at 1s"]);
}

#[test]
fn each_bad_case_is_refused_at_the_line_and_with_the_word_that_it_names() {
    let cases: Vec<_> = std::fs::read_dir("cases/bad").unwrap().collect();
    assert!(cases.len() >= 5);
    for case in cases {
        let path = case.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let claim = text.lines().next().unwrap().strip_prefix("# error: line ");
        let (line, word) = claim.unwrap().split_once(", ").unwrap();
        let errors = Pack::read(&path).unwrap().compile().unwrap_err();
        let said = format!("{} {:?}", errors[0].message(), errors[0].help());
        let place = format!("{}:{line}:", path.display());
        assert!(errors.to_string().contains(&place), "{errors}");
        assert!(said.contains(word.trim_matches('"')), "{errors}");
    }
}

#[test]
fn each_doubtful_case_gets_one_warning_at_the_line_that_it_names() {
    let cases: Vec<_> = std::fs::read_dir("cases/doubtful").unwrap().collect();
    assert!(cases.len() >= 6);
    for case in cases {
        let path = case.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let claim = text.strip_prefix("# warning: line ").unwrap();
        let line = claim.split_once('.').unwrap().0.parse().unwrap();
        let found = Pack::read(&path).unwrap().check();
        let places: Vec<_> = found.iter().map(|it| (it.severity(), it.line())).collect();
        assert_eq!(
            places,
            [(Severity::Warning, Some(line))],
            "{path:?}\n{found}"
        );
    }
}

#[test]
fn what_cannot_work_in_this_match_gets_a_warning() {
    let late = "[[input]]\ntime = '11s'\nunit = 'a'\npress = 'shoot'";
    let vacuous =
        "[[spawn]]\nname = 'p'\nunit = 'archer'\nplayer = true\n[[expect]]\nseen_by = 'p'";
    for (text, line, words) in [
        ("interest = 19", 4, "beyond the match's `interest`"),
        (
            "[ability.snipe]\nextends = 'shoot'\nrange = 150\n[unit.x]\nabilities = ['snipe']",
            16,
            "of 100",
        ),
        (late, 15, "never runs"),
        (vacuous, 19, "cannot fail"),
    ] {
        let found = load(Loader::new(), text).unwrap().check();
        assert_eq!((found.len(), found[0].line()), (1, Some(line)), "{found}");
        assert!(found[0].message().contains(words), "{found}");
    }
    assert!(
        load(Loader::new(), "interest = 20")
            .unwrap()
            .check()
            .is_empty()
    );
}

#[test]
fn a_scenario_takes_as_many_walls_as_the_engine() {
    let walls = |count| "[[wall]]\nmin=[9,0,9]\nmax=[9,1,9]\n".repeat(count);
    let scenario = load(Loader::new(), &walls(WALLS_MAX)).unwrap();
    assert_eq!(scenario.settings.walls.len(), WALLS_MAX);
    let refusal = load(Loader::new(), &walls(WALLS_MAX + 1)).unwrap_err();
    assert!(refusal.contains("at most 65536"), "{refusal}");
}

#[test]
fn thousands_of_named_spawns_each_have_their_own_expectation() {
    let unit = |n| {
        format!(
            "[[spawn]]\nname = 'u{n}'\nunit = 'archer'\nstats.max_health = {n}\n\
            [[expect]]\nthat = 'u{n}.health == {n} and alive(a)'\n"
        )
    };
    let report = play(&format!(
        "duration = '100ms'\n{}",
        (1..=4_000).map(unit).collect::<String>()
    ));
    assert!(report.passed() && report.expectations.len() == 4_000);
}

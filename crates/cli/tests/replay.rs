//! `sim --record` and `replay`, run as a user runs them.

mod command;

use std::fs;

use command::{Run, foreshock};
use serde_json::Value;
use tempfile::TempDir;

const BRAWL: &str = "../lab/cases/measured/brawl-32.toml";
const COMPLAINT: &str = "../../docs/recordings/complaint.toml";
const FIXTURE: &str = "../foreshock/tests/record/version-1.rec";

impl Run {
    #[track_caller]
    fn ended(self, status: i32, words: &str) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        assert!(
            self.out.contains(words) || self.err.contains(words),
            "{}{}",
            self.out,
            self.err
        );
        self
    }

    fn json_lines(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

struct Recorded {
    folder: TempDir,
    path: String,
}

impl Recorded {
    fn sim(args: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("match.rec").to_str().unwrap().to_owned();
        foreshock(&[&["sim", "--record", &path], args].concat()).ended(0, "secret");
        Self { folder, path }
    }

    fn replay(&self, args: &[&str]) -> Run {
        foreshock(&[&["replay", &self.path], args].concat())
    }

    fn log(&self, filters: &[&str]) -> Vec<Value> {
        self.replay(&[&["--log", "--json"], filters].concat())
            .ended(0, "")
            .json_lines()
    }
}

#[test]
fn a_networked_brawl_verifies_and_survives_a_cut_but_not_a_change() {
    let recorded = Recorded::sim(&[BRAWL, "--duration", "15s"]);
    recorded.replay(&[]).ended(0, "Every hash");
    let whole = recorded.replay(&["--log"]).ended(0, "killed by");
    assert_eq!(whole.err, "");

    let mut bytes = fs::read(&recorded.path).unwrap();
    fs::write(&recorded.path, &bytes[..bytes.len() * 2 / 3]).unwrap();
    let cut = recorded.replay(&["--log"]).ended(0, "is cut short");
    assert!(whole.out.starts_with(&cut.out) && cut.out.len() > whole.out.len() / 2);
    recorded.replay(&[]).ended(0, "is cut short");

    let middle = bytes.len() / 2;
    bytes[middle] ^= 0x55;
    fs::write(&recorded.path, bytes).unwrap();
    recorded.replay(&[]).ended(2, "is damaged");
    let damaged = recorded.replay(&["--log"]).ended(2, "is damaged");
    assert!(whole.out.starts_with(&damaged.out) && damaged.out.contains(" hits "));
}

#[test]
fn the_starter_brawl_verifies_on_a_bad_link() {
    let recorded = Recorded::sim(&["--duration", "20s", "--jitter", "80ms", "--loss", "20%"]);
    recorded.replay(&["--log"]).ended(0, " late");
    let report = recorded.replay(&["--json"]).ended(0, "");
    let report: Value = serde_json::from_str(&report.out).unwrap();
    assert!(
        report["difference"].is_null() && report["hits"].as_u64() > Some(50),
        "{report}"
    );
}

#[test]
fn the_log_is_filtered_by_unit_ability_and_time() {
    let recorded = Recorded::sim(&[COMPLAINT]);
    let kinds = |filters: &[&str]| {
        let lines = recorded.log(filters);
        lines
            .iter()
            .map(|line| line["kind"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(kinds(&["--unit", "BO", "--from", "0s"]), "damage death");
    assert_eq!(kinds(&["--ability", "snipe"]), "press cast damage");
    assert_eq!(kinds(&["--ability", "focus"]), "heal");
    assert_eq!(
        kinds(&["--from", "1.8s", "--to", "1800 ms"]),
        "press cast damage heal death"
    );
    assert_eq!(kinds(&["--from", "0s", "--to", "1.7s"]), "");
    recorded
        .replay(&["--log", "--unit", "adda"])
        .ended(0, "did you mean `ada`");
    recorded.replay(&["--log", "--from", "3"]).ended(2, "unit");
}

#[test]
fn a_hit_behind_cover_is_explained_by_its_rewind() {
    let recorded = Recorded::sim(&[COMPLAINT]);
    let log = recorded.log(&["--ability", "snipe"]);
    let id = log.last().unwrap()["hit"].as_str().unwrap();
    let run = recorded
        .replay(&["--explain", id])
        .ended(0, "ada presses snipe");
    for words in [
        "complaint.toml:12",
        "ada saw bo at (20.00, 0.00, -0.",
        "shield ward absorbs 20",
    ] {
        assert!(run.out.contains(words), "{}", run.out);
    }
    recorded.replay(&["--explain", "abc"]).ended(2, "no hit");
}

#[test]
fn another_pack_shows_what_would_have_changed() {
    let recorded = Recorded::sim(&[COMPLAINT]);
    recorded
        .replay(&["--pack", COMPLAINT])
        .ended(0, "Nothing changes");

    let scenario = fs::read_to_string(COMPLAINT).unwrap();
    let content = scenario.split_once("[match]").unwrap().0;
    fs::write(
        recorded.folder.path().join("rules.toml"),
        content.replace("absorb = 20", "absorb = 200"),
    )
    .unwrap();
    let folder = recorded.folder.path().to_str().unwrap();
    let run = recorded.replay(&["--pack", folder, "--json"]).ended(0, "");
    let deaths = &serde_json::from_str::<Value>(&run.out).unwrap()["totals"]["deaths"]["bo"];
    assert_eq!(*deaths, serde_json::json!({ "recorded": 1, "replayed": 0 }));
    assert_eq!(run.err, "");

    let changes = recorded.log(&["--set", "effect.ward.absorb=200", "--unit", "bo"]);
    let sides: Vec<_> = changes
        .iter()
        .map(|line| line["side"].as_str().unwrap())
        .collect();
    assert_eq!(sides, ["recorded", "recorded", "replayed"]);
    recorded
        .replay(&["--set", "effect.ward.absorb=lots"])
        .ended(2, "lots");
}

#[test]
fn a_replay_that_departs_from_its_recording_exits_1_and_names_the_tick() {
    use foreshock::{Hooks, Motion, Rules, Settings, Spawn, Team, Vec3, World};

    struct Wind;
    impl Hooks for Wind {
        fn move_unit(&self, motion: &mut Motion<'_>) {
            motion.position.x += 1.0;
        }
    }
    let rules = std::sync::Arc::new(Rules::from_toml("[unit.leaf]").unwrap());
    let mut world = World::new(rules.clone(), Settings::seeded(1)).unwrap();
    world
        .spawn(Spawn::new(rules.find("leaf").unwrap(), Team(1), Vec3::ZERO))
        .unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut recorder = foreshock::record::Recorder::new(&file).unwrap();
    world.step(&mut Wind);
    recorder.record(&world).unwrap();
    recorder.finish().unwrap();

    let path = file.path().to_str().unwrap();
    foreshock(&["replay", path])
        .ended(1, "at tick 1 (")
        .ended(1, "leaf#1 is at (0.00");
    foreshock(&["replay", path, "--set", "unit.leaf.radius=1"]).ended(0, "under its own rules too");
}

#[test]
fn the_version_1_fixture_prints_its_whole_log() {
    let run = foreshock(&["replay", FIXTURE, "--log"]).ended(0, "bo dies, killed by ada");
    assert_eq!(run.err, "");
}

#[test]
fn a_replay_of_an_earlier_release_says_what_it_could_not_check() {
    let complaint = "../foreshock/tests/record/release-0.1.0.rec";
    foreshock(&["replay", complaint])
        .ended(0, "Foreshock 0.1.0 recorded it in format 1")
        .ended(0, "were not compared");
}

#[test]
fn a_match_that_ran_into_a_fault_of_its_release_keeps_its_log_and_says_where_the_replay_departs() {
    let file = "../foreshock/tests/record/release-0.1.0-delay-next-life.rec";
    foreshock(&["replay", file, "--log"]).ended(0, "witch hits victim for 40");
    foreshock(&["replay", file])
        .ended(1, "recorded: witch hits victim for 40")
        .ended(1, "Only the release that recorded it can re-simulate it");
}

#[test]
fn files_that_are_not_recordings_are_neither_read_nor_replaced() {
    foreshock(&["replay", COMPLAINT]).ended(2, "not a Foreshock recording");
    foreshock(&["replay", "absent.rec"]).ended(2, "absent.rec");
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "notes").unwrap();
    foreshock(&["sim", COMPLAINT, "--record", file.path().to_str().unwrap()])
        .ended(2, "left as it is");
    assert_eq!(fs::read(&file).unwrap(), b"notes");
}

//! The docs quote their files as they are, and the starter pack does what its scenarios say.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn read(relative: &str) -> String {
    let text = fs::read_to_string(path(relative)).expect(relative);
    text.replace("\r\n", "\n")
}

/// A file's tables, each with the comment above it and without its `meta`.
fn tables(text: &str) -> Vec<String> {
    let without_meta = |table: &str| {
        let lines = table.lines().filter(|line| !line.starts_with("meta = "));
        lines.collect::<Vec<_>>().join("\n")
    };
    text.split("\n\n").map(without_meta).collect()
}

#[test]
fn every_excerpt_is_identical_to_its_file() {
    let cookbook = read("../../docs/cookbook.md");
    let recipes: Vec<_> = cookbook.split("```toml\n").skip(1).collect();
    assert!(!recipes.is_empty());
    for recipe in recipes {
        let (excerpt, credit) = recipe.split_once("\n```\n\nFrom [").expect(recipe);
        let (file, _) = credit.split_once(']').expect(credit);
        let originals = tables(&read(&format!("starter/{file}")));
        for table in tables(excerpt) {
            assert!(originals.contains(&table), "not in {file}:\n{table}");
        }
    }
}

#[test]
fn every_scenario_has_a_recipe() {
    let cookbook = read("../../docs/cookbook.md");
    let scenarios: Vec<_> = fs::read_dir(path("starter/tests")).unwrap().collect();
    assert_eq!(scenarios.len(), cookbook.matches("```toml\n").count());
    for scenario in scenarios {
        let link = format!("starter/tests/{})", scenario.unwrap().file_name().display());
        assert!(cookbook.contains(&link), "nothing links to {link}");
    }
}

#[test]
fn the_scenarios_pass_at_30_and_60_ticks_a_second() {
    for rate in ["30", "60"] {
        let output = Command::new(env!("CARGO_BIN_EXE_foreshock"))
            .args(["test", "--tick-rate", rate])
            .arg(path("starter/tests"))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "at {rate} ticks a second:\n{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr),
        );
    }
}

#[test]
fn the_guide_quotes_its_example() {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let guide = read("../../docs/guide.md");
    for (language, file) in [("rust", "main.rs"), ("toml", "combat.toml")] {
        let original = unindented(&read(&format!("../foreshock/examples/first_hit/{file}")));
        let fence = format!("```{language}\n");
        assert!(guide.contains(&fence));
        for block in guide.split(&fence).skip(1) {
            let excerpt = unindented(block.split_once("```").unwrap().0);
            assert!(original.contains(&excerpt), "not in {file}:\n{excerpt}");
        }
    }
}

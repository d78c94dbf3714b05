use foreshock::ledger::{HitId, Outcome};
use foreshock::record::Entry;

use crate::duel::{SMITE, Smite, read, recording, replayer};

fn explain(bytes: &[u8], entry: &Entry) -> String {
    let mut replayer = replayer(bytes);
    let explanation = replayer.explain(entry.hit.as_ref().unwrap().id, &mut Smite(SMITE));
    let explanation = explanation.unwrap().unwrap();
    assert_eq!(explanation.entry, *entry);
    assert!(replayer.difference().is_none());
    explanation.to_string()
}

fn first(bytes: &[u8], effect: Option<&str>) -> Entry {
    let mut log = read(bytes).unwrap().log.into_iter();
    log.find(|it| it.hit.is_some() && it.effect.as_deref() == effect)
        .unwrap()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("no `{part}` in its place in\n{text}"))
            .1;
    }
}

#[test]
fn a_hit_is_explained_from_its_press_to_its_procs() {
    let (bytes, _) = recording(30);
    let entry = first(&bytes, None);
    let hit = entry.hit.clone().unwrap();
    let crit = hit.outcome == Outcome::Crit;
    // Backwards through hide, armour and crit, and then power.
    let base = (hit.amount + 1 + 3) / if crit { 2 } else { 1 };
    let roll = base - 15;
    assert_in_order(
        &explain(&bytes, &entry),
        &[
            "tick 2: Ada presses shoot",
            "duel.toml:21  { let = \"aim_bonus\"",
            &format!("roll(4, 9) = {roll}"),
            "duel.toml:22  { spawn = \"arrow\" }",
            "Ada's object arrow",
            &format!("aim_bonus + source.power = {base}"),
            "source.power = 15, modified by rage",
            &format!("crit: chance(0.5) = {crit}"),
            &format!(
                "formula: amount * if(crit, 2, 1) - target.armour = {}",
                hit.amount + 1
            ),
            "target.armour = 3",
            "before_taken of hide on ogre#1",
            &format!("changes it from {} to {}", hit.amount + 1, hit.amount),
            "shield ward absorbs 7, and has 0 left",
            &format!("health 200 -> {}", 207 - hit.amount),
            "on_taken of hide on ogre#1",
            "is(steel) = true",
            "Ada takes 2 damage",
        ],
    );
}

#[test]
fn a_pulse_goes_back_through_its_delay_and_its_object_to_the_press() {
    let (bytes, _) = recording(60);
    let text = explain(&bytes, &first(&bytes, Some("bleed")));
    let parts = [
        "Ada presses shoot",
        "spawn = ",
        "after = ",
        "apply = ",
        "effect bleed on ogre#1",
        "damage = 6",
        "is(steel) = false",
    ];
    assert_in_order(&text, &parts);
}

#[test]
fn a_proc_goes_back_to_the_hit_that_set_it_off() {
    let (bytes, _) = recording(30);
    let text = explain(&bytes, &first(&bytes, Some("hide")));
    assert_in_order(
        &text,
        &[
            "Ada presses shoot",
            "on_taken of hide",
            "The hit on Ada",
            "health 100 -> 98",
        ],
    );
}

#[test]
fn every_hit_of_a_match_has_an_explanation_that_ends_in_its_number() {
    let (bytes, _) = recording(150);
    let log = read(&bytes).unwrap().log;
    let hits: Vec<_> = log.iter().filter(|it| it.hit.is_some()).collect();
    assert!(hits.len() > 10);
    for entry in hits {
        let (target, amount) = (
            entry.target.as_ref().unwrap(),
            entry.hit.as_ref().unwrap().amount,
        );
        assert_in_order(
            &explain(&bytes, entry),
            &["The hit on", &format!("{target} takes {amount} ")],
        );
    }
    assert!(
        replayer(&bytes)
            .explain(HitId(1), &mut Smite(SMITE))
            .unwrap()
            .is_none()
    );
}

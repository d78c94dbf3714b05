//! A recording from version 1 of the format, which every release must open. Never record it again.
//!
//! Its three scenes hold every kind of item: a networked match, a world with commands and reloads,
//! and a chain that overruns. Nothing here asks that it plays as it did, since a rule may be fixed.

use std::fmt::Write;

use foreshock::record::Reader;

use crate::duel::{read, replayer};

const RECORDING: &[u8] = include_bytes!("version-1.rec");
/// Scene, tick, time, sentence and hit id. Only the wording of a sentence may ever change.
const LOG: &str = include_str!("version-1.txt");

#[test]
fn its_whole_log_is_shown() {
    let (mut reader, mut log) = (Reader::new(RECORDING).unwrap(), String::new());
    while let Some(tick) = reader.next_tick().unwrap() {
        for entry in &tick.log {
            let (scene, number, seconds) = (tick.scene, tick.number, tick.seconds);
            let id = entry.hit.as_ref().map(|it| format!(" [{:012x}]", it.id.0));
            let id = id.unwrap_or_default();
            writeln!(log, "{scene} {number} {seconds:.3} {entry}{id}").unwrap();
        }
    }
    assert!(!reader.is_cut());
    assert_eq!(Vec::from_iter(log.lines()), Vec::from_iter(LOG.lines()));
}

#[test]
fn its_content_compiles_and_its_inputs_run_to_the_end() {
    let (mut replayer, mut labels) = (replayer(RECORDING), Vec::new());
    while replayer.step(&mut ()).unwrap() {
        let units = replayer.world().view().units();
        labels.extend(units.map(|unit| replayer.label(unit.id())));
    }
    assert_eq!(replayer.position(), read(RECORDING).unwrap().ticks);
    for label in ["ada", "bo", "Ada", "ogre#1", "ghost#1"] {
        assert!(labels.contains(&label.into()), "{label}");
    }
}

/// The complaint of the documentation, as release 0.1.0 recorded it. Never record it again either.
const COMPLAINT: &[u8] = include_bytes!("release-0.1.0.rec");

#[test]
fn a_match_that_still_plays_alike_verifies_whatever_has_changed_inside_the_engine() {
    let mut replayer = replayer(COMPLAINT);
    replayer.seek(u64::MAX, &mut ()).unwrap();
    assert_eq!(replayer.position(), 185);
    assert!(!replayer.reader().is_from_this_release());
    assert!(
        replayer.difference().is_none(),
        "{:?}",
        replayer.difference()
    );
}

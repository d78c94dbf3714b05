use std::sync::Arc;

use foreshock::content::Pack;
use foreshock::record::{EntryKind, ReadError, Reader, Recorder, Replayer};
use foreshock::{Hooks, Input, Motion, Rules, Settings, Spawn, Team, Vec3, World};

use crate::duel::{CONTENT, Duel, PRAYER_TICK, SMITE, Smite, read, recording, replayer};

#[test]
fn commands_reloads_and_hooks_replay_to_the_same_state_on_every_tick() {
    let (bytes, hashes) = recording(300);
    let mut replayer = replayer(&bytes);
    for hash in hashes {
        assert!(replayer.step(&mut Smite(SMITE)).unwrap());
        assert_eq!(replayer.world().hash(), hash);
        assert_eq!(replayer.events(), replayer.recorded().events());
    }
    assert!(!replayer.step(&mut Smite(SMITE)).unwrap());
    assert!(replayer.difference().is_none());
    assert!(!replayer.reader().is_cut());
}

#[test]
fn the_log_names_units_by_their_labels_or_their_types() {
    let log = read(&recording(300).0).unwrap().log;
    let lines: Vec<_> = log.iter().map(ToString::to_string).collect();
    for line in [
        "Ada presses shoot",
        "Ada hits ogre#1 for 8 with pray",
        "Ada hits ogre#1 for 5 with bleed from shoot",
        "Ada summons wolf#1",
        "wolf#1 leaves",
        "the host, on Ada: sets power to 30",
        "the content is reloaded",
        "ogre#1 dies, killed by Ada",
        "ogre#1 lives again",
    ] {
        assert!(lines.iter().any(|it| it == line), "{line}: {lines:#?}");
    }
}

#[test]
fn a_label_cannot_steer_a_terminal_or_forge_a_line() {
    let (mut duel, mut recorder) = (Duel::new(1), Recorder::new(Vec::new()).unwrap());
    recorder.label(duel.ogre, &format!("a\x1b[2J\nb{}", "é".repeat(200)));
    duel.record(&mut recorder, 1).unwrap();
    let log = read(&recorder.finish().unwrap()).unwrap().log;
    let label = log.last().unwrap().target.clone().unwrap();
    assert!(
        label.starts_with("a [2J bé") && label.len() <= 128,
        "{label}"
    );
}

#[test]
fn a_new_world_begins_a_new_scene() {
    let mut recorder = Recorder::new(Vec::new()).unwrap();
    let mut hashes = Duel::new(1).record(&mut recorder, 50).unwrap();
    recorder.set_time_zero(31);
    hashes.extend(Duel::new(2).record(&mut recorder, 46).unwrap());
    let bytes = recorder.finish().unwrap();

    let mut replayer = replayer(&bytes);
    replayer.seek(u64::MAX, &mut Smite(SMITE)).unwrap();
    let last = replayer.recorded();
    assert_eq!((last.scene, last.number, last.seconds), (2, 46, 0.5));
    assert_eq!(replayer.world().hash(), hashes[95]);
    replayer.seek(50, &mut Smite(SMITE)).unwrap();
    assert_eq!(replayer.world().hash(), hashes[49]);
    assert!(replayer.difference().is_none());
}

#[test]
fn seeking_in_any_order_reaches_the_state_that_was_played() {
    // Long enough for the checkpoints to be thinned out.
    let (bytes, hashes) = recording(5_000);
    let mut replayer = replayer(&bytes);
    for position in [
        200, 1, 128, 129, 5_000, 96, 94, 4_096, 4_097, 257, 256, 4_999,
    ] {
        replayer.seek(position, &mut Smite(SMITE)).unwrap();
        assert_eq!(replayer.position(), position);
        assert_eq!(replayer.world().hash(), hashes[position as usize - 1]);
        assert_eq!(replayer.events(), replayer.recorded().events());
    }
    replayer.seek(0, &mut ()).unwrap();
    assert_eq!(replayer.world().tick(), 0);
    assert!(replayer.difference().is_none());
}

#[test]
fn a_spawn_between_the_step_and_the_recorder_is_no_difference() {
    let (mut duel, mut recorder) = (Duel::new(1), Recorder::new(Vec::new()).unwrap());
    let wolf = duel.world.rules().find("wolf").unwrap();
    for _ in 0..3 {
        duel.step();
        duel.world
            .spawn(Spawn::new(wolf, Team(3), Vec3::ZERO))
            .unwrap();
        recorder.record(&duel.world).unwrap();
    }
    duel.record(&mut recorder, 1).unwrap();
    let bytes = recorder.finish().unwrap();
    let mut replayer = replayer(&bytes);
    replayer.seek(4, &mut ()).unwrap();
    assert!(replayer.difference().is_none());
    assert_eq!(replayer.world().hash(), duel.world.hash());
}

#[test]
fn another_number_is_named_with_its_tick_its_line_and_its_unit() {
    let (bytes, _) = recording(90);
    let mut replayer = replayer(&bytes);
    replayer.seek(90, &mut Smite(SMITE + 1.0)).unwrap();
    let difference = replayer.difference().unwrap();
    assert_eq!(difference.tick, PRAYER_TICK);
    let text = difference.to_string();
    for words in [
        "recorded: Ada hits ogre#1 for 8",
        "replayed: Ada hits ogre#1 for 9",
        "units' resources differ",
        "at tick 61, ogre#1 has",
    ] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_difference_that_the_log_does_not_show_is_found_on_its_first_tick() {
    struct Stuck;
    impl Hooks for Stuck {
        fn move_unit(&self, _: &mut Motion<'_>) {}
    }
    let (bytes, _) = recording(35);
    let mut replayer = replayer(&bytes);
    replayer.seek(35, &mut Stuck).unwrap();
    let difference = replayer.difference().unwrap();
    assert_eq!(difference.tick, 21);
    assert!(difference.findings[0].contains("poses"), "{difference}");
    assert!(
        difference.findings[1].contains("Ada is at (0.00, 0.00, 0.00), not"),
        "{difference}"
    );
}

fn changed<'a>(bytes: &'a [u8], text: &str) -> Result<Replayer<&'a [u8]>, ReadError> {
    let mut changes = Pack::new();
    changes.add_file("changed.toml", text);
    Replayer::with_changes(Reader::new(bytes)?, changes)
}

#[test]
fn changed_rules_get_the_same_inputs_by_name() {
    let (bytes, _) = recording(40);
    let text = format!(
        "[ability.aardvark]\n{}",
        CONTENT.replace("damage = 6", "damage = 11")
    );
    let mut replayer = changed(&bytes, &text).unwrap();
    let (mut casts, mut bleeds) = (Vec::new(), Vec::new());
    while replayer.step(&mut Smite(SMITE)).unwrap() {
        for entry in replayer.events() {
            casts.extend(
                entry
                    .ability
                    .clone()
                    .filter(|_| entry.kind == EntryKind::Cast),
            );
            let bleed = entry.effect.as_deref() == Some("bleed");
            bleeds.extend(entry.hit.as_ref().filter(|_| bleed).map(|hit| hit.amount));
        }
    }
    assert_eq!(casts, ["shoot", "shoot", "pray"].map(Into::into));
    assert!(
        !bleeds.is_empty() && bleeds.iter().all(|it| *it == 10),
        "{bleeds:?}"
    );
    assert!(replayer.difference().is_some());
}

#[test]
fn changed_rules_that_lack_a_spawned_unit_say_which() {
    let (bytes, _) = recording(1);
    let error = changed(&bytes, "[unit.archer]").err().unwrap();
    assert!(error.to_string().contains("`unit.ogre`"), "{error}");
}

#[test]
fn a_recorded_id_finds_its_hit_when_the_replay_gives_it_another() {
    let (bytes, _) = recording(40);
    let log = read(&bytes).unwrap().log;
    let recorded = log.iter().find_map(|it| it.hit.as_ref()).unwrap().id;
    // It sorts first, and so moves the id of every other ability.
    let mut replayer = changed(&bytes, &format!("[ability.aardvark]\n{CONTENT}")).unwrap();
    let explanation = replayer.explain(recorded, &mut ()).unwrap().unwrap();
    assert_ne!(explanation.entry.hit.as_ref().unwrap().id, recorded);
    assert!(explanation.to_string().contains("Ada presses shoot"));
}

#[test]
fn a_limit_that_is_reached_is_logged_and_replayed() {
    let content = "unit.it.abilities = ['go']
        ability.go.on_cast = [{ damage = 1, to = { ray = 1, count = 'source.health * 3' } }]";
    let rules = Arc::new(Rules::from_toml(content).unwrap());
    let mut world = World::new(rules.clone(), Settings::seeded(1)).unwrap();
    let spawn = Spawn::new(rules.find("it").unwrap(), Team(1), Vec3::ZERO);
    let (unit, mut input) = (world.spawn(spawn).unwrap(), Input::default());
    input.press = rules.find("go");
    world.set_input(unit, input);
    world.step(&mut ());
    let mut recorder = Recorder::new(Vec::new()).unwrap();
    recorder.record(&world).unwrap();

    let bytes = recorder.finish().unwrap();
    let mut replayer = replayer(&bytes);
    replayer.seek(1, &mut ()).unwrap();
    let last = replayer.recorded().log.last().unwrap();
    assert_eq!(last.to_string(), "it#1 reaches the limit `fan`");
    assert!(replayer.difference().is_none());
}

//! Saving a whole world, and recordings that begin from one.

use std::fs;
use std::sync::Arc;

use foreshock::record::Recorder;
use foreshock::rng::DeterministicRng;
use foreshock::{
    Command, Event, Input, ResourceId, Rules, SavedWorld, SavedWorldError, Settings, Spawn, Team,
    Vec3, World,
};
use miniz_oxide::{deflate, inflate};

use crate::duel::{CONTENT, Duel, SMITE, Smite, read, replayer};

/// The tick after which the duel has a summon, a bleed and an arrow in flight.
const BUSY_TICK: u64 = 54;
/// The tick after which the first arrow's delay waits.
const DELAY_TICK: u64 = 8;
const HEADER_BYTES: usize = 12;

fn duel_at(tick: u64) -> Duel {
    let mut duel = Duel::new(1);
    (0..tick).for_each(|_| duel.step());
    duel
}

fn reopened(world: &World, rules: Arc<Rules>) -> Result<World, SavedWorldError> {
    World::load(rules, &SavedWorld::from_bytes(&world.save().to_bytes()?)?)
}

fn rules(content: &str) -> Arc<Rules> {
    Arc::new(Rules::from_toml(content).unwrap())
}

/// The hits of the next two seconds, by name.
fn hits_to_come(mut world: World) -> Vec<String> {
    let mut hits = Vec::new();
    for _ in 0..60 {
        world.step(&mut Smite(SMITE));
        for event in world.events() {
            if let Event::Hit(hit) = event {
                let effect = hit.effect.map_or("-", |it| world.rules().name(it));
                hits.push(format!("{} {effect} {}", world.tick(), hit.amount));
            }
        }
    }
    hits
}

#[test]
fn a_world_that_is_saved_and_loaded_after_every_tick_plays_on_the_same() {
    let (mut original, mut copy) = (Duel::new(1), Duel::new(1));
    for _ in 0..130 {
        copy.world = reopened(&copy.world, copy.world.rules().clone()).unwrap();
        assert_eq!(copy.world.hash(), original.world.hash());
        original.step();
        copy.step();
        assert_eq!(copy.world.events(), original.world.events());
    }
}

#[test]
fn commands_inputs_and_arrivals_that_wait_are_saved() {
    let Duel {
        mut world,
        archer,
        ogre,
    } = duel_at(20);
    let rules = world.rules().clone();
    let mut late = Spawn::new(
        rules.find("wolf").unwrap(),
        Team(2),
        Vec3::new(0.0, 0.0, 1.0),
    );
    (late.starts_at, late.effects) = (30, vec![rules.find("bleed").unwrap()]);
    world.spawn(late.clone()).unwrap();
    world.step(&mut ());
    world.spawn(late).unwrap();
    world
        .command(ogre, Command::Teleport(Vec3::X * 3.0))
        .unwrap();
    let mut input = Input::default();
    (input.press, input.aim) = (rules.find("shoot"), Some(Vec3::new(3.0, 1.0, 0.0)));
    world.set_input(archer, input);
    let mut loaded = reopened(&world, rules).unwrap();
    for _ in 0..60 {
        assert_eq!(loaded.hash(), world.hash());
        loaded.step(&mut ());
        world.step(&mut ());
    }
}

#[test]
fn changed_content_is_matched_by_name() {
    // These move the id of every effect, ability, object, stat, resource, let and delay.
    let more = r#"
        [stat.a]
        [resource.b]
        [tag.c]
        [effect.a]
        [object.a]
        on_hit = [{ damage = "a" }]
        [ability.a]
        on_cast = [{ let = "a", value = 1 }, { spawn = "a" }, { do = [{ heal = 1, tags = ["c"], to = "source" }], after = "1s" }]
    "#;
    let shifted = rules(&format!("{CONTENT}{more}"));
    for tick in [3, DELAY_TICK, BUSY_TICK] {
        let world = duel_at(tick).world;
        let expected = hits_to_come(world.clone());
        assert!(expected.iter().any(|it| it.contains("bleed")));
        assert_eq!(
            hits_to_come(reopened(&world, shifted.clone()).unwrap()),
            expected
        );
    }
}

#[test]
fn what_the_content_has_lost_is_left_out_and_new_passives_are_given() {
    let Duel { world, archer, .. } = duel_at(DELAY_TICK);
    let two_delays = CONTENT.replace(
        "on_hit = [",
        "on_hit = [{ do = [{ damage = 99 }], after = \"1s\" },",
    );
    assert_eq!(
        hits_to_come(reopened(&world, rules(&two_delays)).unwrap()),
        [""; 0]
    );

    let changed = rules(&CONTENT.replace("effects = [\"rage\"]", "effects = [\"ward\"]"));
    let mut loaded = reopened(&world, changed.clone()).unwrap();
    loaded.step(&mut ());
    let effects = loaded.view().unit(archer).unwrap().effects();
    assert_eq!(
        Vec::from_iter(effects.map(|it| changed.name(it.effect_type))),
        ["ward"]
    );

    let error = reopened(&world, rules(&CONTENT.replace("unit.ogre", "unit.troll"))).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`unit.ogre` is in the saved world, but not in the content"
    );
}

#[test]
fn a_summoned_copy_keeps_its_passives_through_a_load_and_a_reload() {
    let content =
        rules(&CONTENT.replace("lifetime = \"1s\" }", "lifetime = \"1s\", copy = true }"));
    let mut duel = duel_at(1);
    duel.world.reload(content.clone()).unwrap();
    (1..BUSY_TICK).for_each(|_| duel.step());
    let loaded = reopened(&duel.world, content.clone()).unwrap();
    duel.world.reload(content).unwrap();
    for world in [loaded, duel.world] {
        assert_eq!(world.view().units().last().unwrap().effects().count(), 1);
    }
}

#[test]
fn a_recording_can_begin_at_any_tick() {
    for start in [2, DELAY_TICK, BUSY_TICK, 94] {
        let (mut duel, mut recorder) = (duel_at(start - 1), Recorder::new(Vec::new()).unwrap());
        duel.step();
        let wolf = duel.world.rules().find("wolf").unwrap();
        if start == BUSY_TICK {
            duel.world
                .spawn(Spawn::new(wolf, Team(1), Vec3::new(0.0, 0.0, 1.0)))
                .unwrap();
        }
        recorder.record(&duel.world).unwrap();
        duel.record(&mut recorder, 130 - start).unwrap();
        let bytes = recorder.finish().unwrap();
        let log = Vec::from_iter(read(&bytes).unwrap().log.iter().map(ToString::to_string));
        assert!(log.iter().any(|it| it.contains("ogre#1")), "{log:#?}");
        let mut replayer = replayer(&bytes);
        replayer.seek(u64::MAX, &mut Smite(SMITE)).unwrap();
        assert!(
            replayer.difference().is_none(),
            "{:?}",
            replayer.difference()
        );
        assert_eq!(replayer.world().hash(), duel.world.hash());
    }
}

#[test]
fn a_file_is_private_and_replaces_only_a_saved_world() {
    let folder = tempfile::tempdir().unwrap();
    let [path, notes] = ["world", "notes"].map(|name| folder.path().join(name));
    let mut saved = duel_at(5).world.save();
    for score in [b"1:0", b"2:0"] {
        saved.game_data = score.to_vec();
        saved.write(&path).unwrap();
        assert_eq!(SavedWorld::read(&path).unwrap().game_data, score);
    }
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777,
        0o600
    );
    fs::write(&notes, "[match]").unwrap();
    assert!(matches!(
        saved.write(&notes),
        Err(SavedWorldError::NotASavedWorld)
    ));
    assert_eq!(fs::read_to_string(&notes).unwrap(), "[match]");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_cut_or_a_later_version_is_refused() {
    let mut bytes = duel_at(BUSY_TICK).world.save().to_bytes().unwrap();
    for length in (0..bytes.len()).step_by(7) {
        assert!(
            SavedWorld::from_bytes(&bytes[..length]).is_err(),
            "{length}"
        );
    }
    bytes[8] += 1;
    assert!(matches!(
        SavedWorld::from_bytes(&bytes),
        Err(SavedWorldError::Newer(_))
    ));
}

/// `fuzz/` does the same with coverage to guide it.
#[test]
fn a_forged_save_is_refused_or_safe_to_step() {
    let rules = rules(CONTENT);
    let saves = [DELAY_TICK, BUSY_TICK].map(|tick| duel_at(tick).world.save().to_bytes().unwrap());
    let bodies = saves
        .each_ref()
        .map(|it| inflate::decompress_to_vec_zlib(&it[HEADER_BYTES..]).unwrap());
    let mut loaded = 0;
    for seed in 0..1_000 {
        let (mut rng, mut body) = (
            DeterministicRng::from_key(seed),
            bodies[seed as usize % 2].clone(),
        );
        let place = (rng.float() * body.len() as f32) as usize % body.len();
        body[place] = (rng.float() * 128.0) as u8;
        let forged = [
            &saves[0][..HEADER_BYTES],
            &deflate::compress_to_vec_zlib(&body, 0),
        ]
        .concat();
        if let Ok(world) =
            SavedWorld::from_bytes(&forged).and_then(|it| World::load(rules.clone(), &it))
        {
            hits_to_come(world);
            loaded += 1;
        }
    }
    assert!((100..900).contains(&loaded), "{loaded}");
}

/// The file is the duel after `BUSY_TICK`. Once released, it is never made again.
#[test]
fn a_save_of_version_1_opens() {
    let saved = SavedWorld::from_bytes(include_bytes!("saved-world-1.bin")).unwrap();
    let world = World::load(rules(CONTENT), &saved).unwrap();
    let view = world.view();
    let units = Vec::from_iter(view.units().map(|it| {
        (
            world.rules().name(it.unit_type()),
            it.health(),
            it.effects().count(),
        )
    }));
    assert_eq!(
        units,
        [("archer", 96.0, 1), ("ogre", 113.0, 2), ("wolf", 100.0, 0)]
    );
    assert_eq!(
        (
            world.tick(),
            view.objects().count(),
            world.settings().walls.len()
        ),
        (BUSY_TICK, 1, 1)
    );
    assert_eq!(
        hits_to_come(world),
        [
            "56 bleed 5",
            "57 - 82",
            "57 hide 2",
            "71 bleed 5",
            "86 bleed 5"
        ]
    );
}

/// A saved and loaded copy of a world, a reloaded one, and the world itself.
fn copies(world: World) -> [World; 3] {
    let (rules, mut reloaded) = (world.rules().clone(), world.clone());
    reloaded.reload(rules.clone()).unwrap();
    [reopened(&world, rules).unwrap(), reloaded, world]
}

#[test]
fn a_killer_is_remembered_until_the_death_has_run() {
    // A respawn comes after the tick's deaths, so the death that it causes waits for the next.
    let rules = rules(
        r#"
        unit.phoenix = { respawn = "100ms", effects = ["rebirth"] }
        unit.victim = {}
        effect.rebirth.on_apply = [{ spawn = "flare" }]
        object.flare.attach = "source"
        object.flare.on_spawn = [{ damage = 50, to = { area = 5 } }]
        "#,
    );
    let mut world = World::new(rules.clone(), Settings::seeded(1)).unwrap();
    let [victim, phoenix] = [("victim", 1), ("phoenix", 2)].map(|(name, team)| {
        let spawn = Spawn::new(rules.find(name).unwrap(), Team(team), Vec3::ZERO);
        world.spawn(spawn).unwrap()
    });
    world.step(&mut ());
    let kill = Command::SetResource(ResourceId::HEALTH, 0.0);
    world.command(phoenix, kill).unwrap();
    let fell = (0..10).any(|_| {
        world.step(&mut ());
        !world.view().unit(victim).unwrap().is_alive()
    });
    assert!(fell);
    for mut world in copies(world) {
        world.step(&mut ());
        let deaths = world.events().iter().filter_map(|event| match event {
            Event::Died { unit, killer, .. } => Some((*unit, *killer)),
            _ => None,
        });
        assert_eq!(Vec::from_iter(deaths), [(victim, Some(phoenix))]);
    }
}

#[test]
fn units_keep_the_velocity_that_a_bot_leads_its_aim_by() {
    let Duel {
        mut world, archer, ..
    } = duel_at(3);
    let mut input = Input::default();
    input.movement = [0.0, 1.0];
    world.set_input(archer, input);
    world.step(&mut ());
    let velocities = copies(world).map(|it| it.view().unit(archer).unwrap().velocity());
    assert!(velocities[0].z > 1.0);
    assert_eq!(velocities, [velocities[0]; 3]);
}

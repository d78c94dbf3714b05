//! Loads a saved world and steps it.
//!
//! A changed byte never gets past the checksum, so the input is also laid over the body of a sound
//! save: its first two bytes give the place, and the third how many bytes the rest replaces.
#![no_main]

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use foreshock::{Input, Rules, SavedWorld, Settings, Spawn, Team, Vec3, World};
use miniz_oxide::{deflate, inflate};

const HEADER_BYTES: usize = 12;
const CONTENT: &str = r#"
    [unit.mage]
    abilities = ["storm"]
    respawn = "200ms"
    [unit.imp]
    [ability.storm]
    cooldown = "100ms"
    channel = { duration = "1s", every = "100ms" }
    on_pulse = [
      { let = "power", value = "roll(1, 9)" },
      { spawn = "bolt" },
      { summon = "imp", lifetime = "150ms" },
      { do = [{ heal = "power", to = "source" }], after = "300ms" },
    ]
    [object.bolt]
    speed = 10
    range = 9
    max_hits = 3
    on_hit = [{ damage = "power" }, { apply = "burn" }, { push = 1, over = "200ms" }]
    [effect.burn]
    duration = "1s"
    every = "70ms"
    on_pulse = [{ damage = "power / 7" }]
"#;

static SOUND: LazyLock<(Arc<Rules>, Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let rules = Arc::new(Rules::from_toml(CONTENT).unwrap());
    let mut world = World::new(rules.clone(), Settings::seeded(1)).unwrap();
    for (team, x) in [(1, -1.5), (2, 1.5)] {
        let spawn = Spawn::new(rules.find("mage").unwrap(), Team(team), Vec3::X * x);
        let (unit, mut input) = (world.spawn(spawn).unwrap(), Input::default());
        (input.press, input.aim) = (rules.find("storm"), Some(Vec3::new(-x, 1.0, 0.0)));
        input.held = input.press.into_iter().collect();
        world.set_input(unit, input);
    }
    (0..15).for_each(|_| world.step(&mut ()));
    let mut header = world.save().to_bytes().unwrap();
    let body = inflate::decompress_to_vec_zlib(&header.split_off(HEADER_BYTES)).unwrap();
    (rules, header, body)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (rules, header, sound) = &*SOUND;
    let mut spliced = sound.clone();
    if let [low, high, count, rest @ ..] = data {
        let start = usize::from(u16::from_le_bytes([*low, *high])) % sound.len();
        let end = sound.len().min(start + usize::from(*count % 16));
        spliced.splice(start..end, rest.iter().copied());
    }
    let wrapped = |body| [&header[..], &deflate::compress_to_vec_zlib(body, 0)].concat();
    for file in [data, &wrapped(data), &wrapped(&spliced)] {
        match SavedWorld::from_bytes(file).and_then(|saved| World::load(rules.clone(), &saved)) {
            Ok(mut world) => {
                (0..12).for_each(|_| world.step(&mut ()));
                black_box((world.hash(), world.save()));
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control)),
        }
    }
});

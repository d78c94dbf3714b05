//! `World` under another rollback library, with none of Foreshock's netcode.
//!
//! ggrs's sync test rewinds seven frames on every frame, plays them again, and fails if a hash
//! differs. Run it with `cargo run -p foreshock --example ggrs`.

use std::error::Error;

use foreshock::rng::DeterministicRng;
use foreshock::{AbilityId, Event, Input, Rules, Settings, Spawn, Team, UnitId, Vec3, World};
use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use serde::{Deserialize, Serialize};

const PACK: &str = r#"
[unit.duellist]
abilities = ["fireball", "shove"]
respawn = "1s"

[ability.fireball]
cast_time = "200ms"
on_cast = [{ spawn = "fireball", scatter = 10 }]

[object.fireball]
speed = 15
homing = 90
range = 30
on_hit = [{ damage = "roll(10, 20)" }, { apply = "burning", if = "secret_chance(50%)" }]

[effect.burning]
duration = "2s"
every = "300ms"
on_pulse = [{ damage = 3 }]

[ability.shove]
cooldown = "1s"
on_cast = [{ after = "150ms", do = [{ push = 3, over = "200ms", to = { area = 6 } }] }]
"#;

const FRAMES: u32 = 1_800;

/// What a player sends for one frame.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Pad {
    stick: [i8; 2],
    button: Option<u8>,
}

struct Duel;

impl Config for Duel {
    type Input = Pad;
    type InputPredictor = PredictRepeatLast;
    type State = World;
    type Address = ();
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = Rules::from_toml(PACK)?;
    let duellist = rules.find("duellist").ok_or("no duellist")?;
    let mut settings = Settings::seeded(1);
    settings.size = Some([20.0, 20.0]);
    let mut world = World::new(rules.into(), settings)?;
    let mut spawn = |team, x| world.spawn(Spawn::new(duellist, Team(team), Vec3::X * x));
    let units = [spawn(1, -4.0)?, spawn(2, 4.0)?];

    let builder = SessionBuilder::<Duel>::new().with_check_distance(7);
    let mut session = builder.start_synctest_session()?;
    let (mut thumbs, mut deaths) = (DeterministicRng::from_seed(1), 0);
    let mut unrewound = world.clone();
    for _ in 0..FRAMES {
        let pads = [(); 2].map(|()| mash(&mut thumbs));
        session.add_local_input(0, pads[0])?;
        session.add_local_input(1, pads[1])?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(world.clone()), Some(world.hash().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    world.clone_from(&*cell.data().ok_or("nothing was saved")?);
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    advance(&mut world, units, [inputs[0].0, inputs[1].0]);
                }
            }
        }
        advance(&mut unrewound, units, pads);
        assert_eq!(world.hash(), unrewound.hash());
        let events = world.events().iter();
        deaths += events.filter(|it| matches!(it, Event::Died { .. })).count();
    }
    println!("{FRAMES} frames in sync, with {deaths} deaths");
    assert!(deaths > 5, "the duel should be a real one");
    Ok(())
}

fn mash(thumbs: &mut DeterministicRng) -> Pad {
    Pad {
        stick: [(); 2].map(|()| thumbs.range(-1, 2) as i8),
        button: Some(thumbs.next_below(12) as u8).filter(|button| *button < 2),
    }
}

fn advance(world: &mut World, units: [UnitId; 2], pads: [Pad; 2]) {
    for (player, pad) in pads.into_iter().enumerate() {
        let ability = |button: u8| world.rules().all::<AbilityId>().nth(button.into());
        let mut input = Input::default();
        input.movement = pad.stick.map(f32::from);
        input.aim = world.view().unit(units[1 - player]).map(|it| it.centre());
        input.press = pad.button.and_then(ability);
        world.set_input(units[player], input);
    }
    world.step(&mut ());
}

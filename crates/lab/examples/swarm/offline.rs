//! A match with no network, staged to try the rules: a few units crowd a thin wall, press every
//! probe with no regard for sense, and are killed often.

use std::error::Error;
use std::sync::Arc;

use foreshock::{
    Command, Contact, Controls, Hooks, ResourceId, Rules, Scenery, Settings, Spawn, Team, UnitId,
    Vec3, Wall, World,
};

use crate::dice::Dice;
use crate::pack::{ABILITIES, FIGHTERS, pack};
use crate::plan::{DIVIDER_REACH, divider};
use crate::probes::{PROBES, Probes};
use crate::resumed::Resumed;
use crate::rules::{Checker, Verdicts};

const SECONDS: u32 = 6;

pub fn play(seed: u64, verbose: bool) -> Result<Verdicts, Box<dyn Error>> {
    let dice = &mut Dice::new(!seed, false);
    let probes = Probes::draw(dice);
    let content = pack(dice, Some((&probes, 100)));
    let mut settings = Settings::seeded(seed);
    (settings.tick_rate, settings.size) = (dice.pick(&[10, 20, 30, 60]), Some([24.0, 12.0]));
    let (rate, wall) = (settings.tick_rate, divider(dice, 0.0));
    let mut level = Level(dice.chance(50).then_some(wall));
    settings.walls.extend(level.0.is_none().then_some(wall));
    if verbose {
        println!("{content}\n{settings:?}\nthe host's scenery: {:?}", level.0);
    }
    let mut world = World::new(Arc::new(Rules::from_toml(&content)?), settings)?;
    let mut units = Vec::new();
    for index in 0..dice.roll(4, 6) as u32 {
        let unit_type = world
            .rules()
            .find(dice.pick(&FIGHTERS))
            .ok_or("no fighter")?;
        let x = dice.roll(14, 40) as f32 / dice.pick(&[10.0, -10.0]);
        let at = Vec3::new(x, 0.0, dice.roll(-3, 3) as f32);
        let unit = world.spawn(Spawn::new(unit_type, Team(index % 2), at))?;
        units.push((unit, Controls::default()));
    }

    let mut checker = Checker::new(&probes, level.walls(), 0);
    let mut verdicts = Verdicts::default();
    let mut resumed = Resumed::new(seed, (SECONDS * rate).into())?;
    for _ in 0..SECONDS * rate {
        let ids: Vec<_> = units.iter().map(|it| it.0).collect();
        for (unit, controls) in &mut units {
            // About six decisions a second, and a death in three seconds.
            if dice.roll(1, rate as i32) <= 6 {
                let target = dice.pick(&ids);
                decide(dice, &world, target, controls);
            }
            if dice.roll(1, 3 * rate as i32) == 1 {
                world.command(*unit, Command::SetResource(ResourceId::HEALTH, 0.0))?;
            }
            let input = controls.next_input();
            if let Some(target) = input
                .target
                .filter(|_| input.press == world.rules().find("hex"))
            {
                checker.pressed_hex(*unit, target);
            }
            world.set_input(*unit, input);
        }
        world.step(&mut level);
        checker.after_tick(&world, &mut verdicts);
        resumed.after_tick(&world);
        for event in world.events().iter().filter(|_| verbose) {
            println!("offline, tick {}: {event:?}", world.tick());
        }
    }
    resumed.judge(&mut level, &mut verdicts)?;
    Ok(verdicts)
}

fn decide(dice: &mut Dice, world: &World, target: UnitId, controls: &mut Controls) {
    let centre = world.view().unit(target).map(|it| it.centre());
    let anywhere = [12, 2, 6].map(|reach| dice.roll(-10 * reach, 10 * reach) as f32 / 10.0);
    let in_the_wall = Vec3::new(0.02, 1.0, anywhere[2]);
    controls.aim = dice.pick(&[centre, centre, Some(anywhere.into()), Some(in_the_wall)]);
    controls.target = Some(target);
    // Toward the wall, if the target is beyond it.
    let toward = centre.map_or(0.0, |it| -it.x.signum());
    controls.movement = dice.pick(&[[0.0, 0.0], [toward, 0.0], [-toward, 0.0], [0.0, toward]]);
    if dice.has_bodies {
        controls.crouch = dice.chance(20);
        if dice.chance(25) {
            controls.jump();
        }
    }
    if dice.chance(60) {
        controls.release_all();
        let name = dice.pick(&[&PROBES[..], &ABILITIES].concat());
        controls.press(
            world
                .rules()
                .find(name)
                .expect("every pack has every ability"),
        );
    }
}

/// The host's own scenery, if any: a floor, and a dividing wall. Both are endless planes.
struct Level(Option<Wall>);

impl Level {
    fn walls(&self) -> Vec<Wall> {
        let floor = Wall::new(
            Vec3::new(-DIVIDER_REACH, -DIVIDER_REACH, -DIVIDER_REACH),
            Vec3::new(DIVIDER_REACH, 0.0, DIVIDER_REACH),
        );
        self.0.map_or(Vec::new(), |wall| vec![wall, floor])
    }
}

impl Hooks for Level {
    fn scenery(&self) -> Option<&dyn Scenery> {
        self.0.map(|_| self as &dyn Scenery)
    }
}

impl Scenery for Level {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        let wall = self.0?;
        let face = match from.x < (wall.min.x + wall.max.x) / 2.0 {
            true => (Vec3::X * -1.0, -wall.min.x),
            false => (Vec3::X, wall.max.x),
        };
        let contact = |(normal, offset): (Vec3, f32)| {
            let gap = (from.dot(normal) - offset - radius).max(0.0);
            let approach = (from - to).dot(normal);
            (approach > 0.0 && approach >= gap).then(|| Contact::new(gap / approach, normal))
        };
        let contacts = [face, (Vec3::Y, 0.0)].into_iter().filter_map(contact);
        contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }
}

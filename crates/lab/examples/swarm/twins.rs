//! A unit that is saved and restored, or whose content is reloaded, plays on the same.
//!
//! One unit fights itself, under a pack with nothing that the documentation says a save leaves
//! behind. At a moment when it is not casting it gets two twins. All three are then given the same
//! inputs, and must look the same after every tick.

use std::error::Error;
use std::sync::Arc;

use foreshock::{
    Command, Event, Input, ResourceId, Rules, SavedUnit, Settings, Spawn, StatId, Team, UnitId,
    Vec3, World,
};

use crate::dice::Dice;
use crate::pack::{ABILITIES, EFFECTS, FIGHTERS, pack};
use crate::rules::Verdicts;

/// An effect that does nothing, which the game gives to the restored twin.
const BADGE: &str = "badge";

struct Twin {
    world: World,
    unit: UnitId,
}

/// What the host does to the unit before one tick.
#[derive(Clone, Copy, Debug)]
enum Action {
    Wait,
    Press(&'static str),
    Apply(&'static str),
    Kill,
}

pub fn play(seed: u64, verbose: bool) -> Result<Verdicts, Box<dyn Error>> {
    let dice = &mut Dice::solo(seed);
    let (fighter, lifetime) = (dice.pick(&FIGHTERS), dice.time(2_000, 5_000));
    let content = pack(dice, None)
        + &format!(
            "[effect.{BADGE}]\n[unit.caller]\nabilities = [\"call\"]\n\
             [ability.call]\non_cast = [{{ summon = \"{fighter}\", lifetime = {lifetime} }}]\n"
        );
    let rules = Arc::new(Rules::from_toml(&content)?);
    let mut settings = Settings::seeded(seed);
    settings.tick_rate = dice.pick(&[10, 20, 30]);
    let rate = settings.tick_rate as i32;
    if verbose {
        println!("{content}");
    }

    let world = World::new(rules.clone(), settings.clone())?;
    let mut original = match dice.chance(25) {
        true => Twin::summoned(world)?,
        false => Twin::spawned(world, fighter, &[])?,
    };
    for _ in 0..dice.roll(1, 2 * rate) {
        original.step(Action::draw(dice, rate));
    }
    // Until its last press has left the input buffer, and any cast has ended.
    for tick in 0.. {
        let casts = original
            .world
            .view()
            .unit(original.unit)
            .is_some_and(|it| it.casts().next().is_some());
        if tick > rate / 5 && !casts {
            break;
        }
        original.step(Action::Wait);
    }

    let mut verdicts = Verdicts::default();
    let Some(saved) = original.world.export(original.unit) else {
        return Ok(verdicts);
    };
    let json = saved.to_json();
    settings.first_tick = 1_000;
    let mut restored = Twin::spawned(World::new(rules, settings)?, fighter, &[BADGE])?;
    // Its passives' `on_apply` belongs to the spawn, and may even kill it.
    restored.step(Action::Wait);
    let arrival = restored.world.events().iter();
    if arrival
        .into_iter()
        .any(|it| matches!(it, Event::Died { .. }))
    {
        return Ok(verdicts);
    }
    let keeps_badge = restored.has_badge() && original.is_alive();
    let import = Command::Import(SavedUnit::from_json(&json)?);
    restored.world.command(restored.unit, import)?;

    let mut reloaded = Twin {
        world: original.world.clone(),
        unit: original.unit,
    };
    // These sort first, and so move the id of every other ability and effect.
    let shifted = Rules::from_toml(&format!("{content}[ability.a]\n[effect.a]\n"))?;
    reloaded.world.reload(Arc::new(shifted))?;

    for tick in 0..3 * rate {
        let action = Action::draw(dice, rate);
        let expected = original.step(action);
        if verbose {
            println!("twins, tick {tick}: {action:?} {expected}");
        }
        for (statement, twin) in [
            ("a restored unit plays on the same", &mut restored),
            ("a reloaded unit plays on the same", &mut reloaded),
        ] {
            let seen = twin.step(action);
            verdicts.require(statement, seen == expected, || {
                format!("tick {tick} after {json}\n    expected {expected}\n    but saw  {seen}")
            });
        }
        let died = |it: &Event| matches!(it, Event::Died { .. } | Event::Removed { .. });
        if tick == 0 && keeps_badge && !restored.world.events().iter().any(died) {
            let statement = "an import keeps the spawn's effects";
            verdicts.require(statement, restored.has_badge(), || json.clone());
        }
    }
    Ok(verdicts)
}

impl Action {
    fn draw(dice: &mut Dice, rate: i32) -> Self {
        match dice.roll(1, 2 * rate) {
            1..=6 => Self::Press(dice.pick(&ABILITIES)),
            7..=10 => Self::Apply(dice.pick(&EFFECTS)),
            11 => Self::Kill,
            _ => Self::Wait,
        }
    }
}

impl Twin {
    fn spawned(
        mut world: World,
        unit_type: &str,
        effects: &[&str],
    ) -> Result<Self, Box<dyn Error>> {
        let rules = world.rules();
        let mut spawn = Spawn::new(
            rules.find(unit_type).ok_or("no such unit")?,
            Team(1),
            Vec3::ZERO,
        );
        spawn.effects = effects.iter().filter_map(|name| rules.find(name)).collect();
        let unit = world.spawn(spawn)?;
        Ok(Self { world, unit })
    }

    fn summoned(world: World) -> Result<Self, Box<dyn Error>> {
        let mut caller = Self::spawned(world, "caller", &[])?;
        caller.step(Action::Press("call"));
        let Self {
            mut world,
            unit: caller,
        } = caller;
        let unit = world
            .view()
            .units()
            .map(|it| it.id())
            .find(|it| *it != caller);
        let unit = unit.ok_or("nothing was summoned")?;
        world.command(caller, Command::Remove)?;
        world.command(unit, Command::Teleport(Vec3::ZERO))?;
        world.command(unit, Command::SetHome(Vec3::ZERO))?;
        Ok(Self { world, unit })
    }

    fn is_alive(&self) -> bool {
        self.world
            .view()
            .unit(self.unit)
            .is_some_and(|it| it.is_alive())
    }

    fn has_badge(&self) -> bool {
        let badge = self.world.rules().find(BADGE);
        let unit = self.world.view().unit(self.unit);
        unit.is_some_and(|unit| unit.effects().any(|it| Some(it.effect_type) == badge))
    }

    /// Runs a tick, and describes all that a player could see of it, without any id.
    fn step(&mut self, action: Action) -> String {
        let rules = self.world.rules().clone();
        let mut input = Input::default();
        (input.target, input.aim) = (Some(self.unit), Some(Vec3::new(1.0, 1.0, 0.0)));
        let command = match action {
            Action::Wait => None,
            Action::Press(name) => {
                input.press = rules.find(name);
                None
            }
            Action::Apply(name) => rules.find(name).map(|effect| Command::Apply {
                effect,
                stacks: 1,
                duration: None,
                applier: None,
            }),
            Action::Kill => Some(Command::SetResource(ResourceId::HEALTH, 0.0)),
        };
        // A summon may have left.
        _ = command.map(|command| self.world.command(self.unit, command));
        self.world.set_input(self.unit, input);
        self.world.step(&mut ());
        let events = self.world.events().iter().map(|event| match event {
            Event::Hit(hit) => format!("{:?} {} {:?}", hit.kind, hit.amount, hit.outcome),
            Event::Cue(cue) => format!("{:?}", Vec::from_iter(cue.values(&rules))),
            Event::Cast { ability, .. } => rules.name(*ability).to_owned(),
            other => format!("{:?}", std::mem::discriminant(other)),
        });
        format!(
            "{:?} {}",
            Vec::from_iter(events),
            self.describe().unwrap_or_default()
        )
    }

    fn describe(&self) -> Option<String> {
        let (unit, rules) = (self.world.view().unit(self.unit)?, self.world.rules());
        let resources = Vec::from_iter(rules.all::<ResourceId>().map(|id| unit.resource(id)));
        let stats = Vec::from_iter(rules.all::<StatId>().map(|id| unit.stat(id)));
        let effects = unit.effects().map(|it| {
            (
                rules.name(it.effect_type),
                it.stacks,
                it.time_left,
                it.absorb,
            )
        });
        let effects = Vec::from_iter(effects.filter(|it| it.0 != BADGE));
        let cooldowns = ABILITIES.map(|name| {
            let ability = unit.ability(rules.find(name)?)?;
            Some((ability.charges, ability.cooldown_left))
        });
        let respawn = unit.respawn_in();
        Some(format!(
            "{resources:?} {stats:?} {effects:?} {cooldowns:?} {respawn:?}"
        ))
    }
}

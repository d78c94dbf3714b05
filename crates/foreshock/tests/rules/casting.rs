//! Lanes, modifiers of abilities, paid casts, and abilities as values.

use std::sync::Arc;
use std::time::Duration;

use foreshock::content::Pack;
use foreshock::{Command, Input, SavedUnit, UnitId};

use crate::rig::Rig;

const PACK: &str = r#"
[stat.attack_speed]
default = 1
[resource.mana]
[resource.rage]
[tag.fire]
[lane.melee]
rate = "attack_speed"

[unit.hero]
abilities = ["swing", "frenzy", "pyre", "study", "try_ward", "steal", "echo"]
[unit.thief]
abilities = ["steal"]

[ability.swing]
aim = "unit"
lane = "melee"
repeat = true
cooldown = "2s"
on_cast = [{ damage = 1 }]
[ability.frenzy]
aim = "self"
on_cast = [{ apply = "frenzy" }]
[effect.frenzy]
modifiers = [{ stat = "attack_speed", multiply = 2 }]

[ability.pyre]
aim = "unit"
tags = ["fire"]
range = 10
cast_time = "1s"
moving = "cancel"
cooldown = "4s"
cost = { mana = 30, rage = 10 }
on_cast = [{ damage = 20 }]
[ability.study]
aim = "self"
on_cast = [{ let = "bonus", value = 5 }, { apply = "studied" }]
[effect.studied]
modifiers = [
  { ability = "fire", key = "cast_time", set = "0s" },
  { ability = "fire", key = "cooldown", add = "-1s" },
  { ability = "pyre", key = "range", add = "bonus" },
  { ability = "pyre", key = "charges", add = 1 },
  { ability = "pyre", key = "cost", resource = "mana", increase = "-50%" },
]

[ability.bolt]
aim = "self"
cooldown = "10s"
on_cast = [{ damage = 1 }]
[effect.quiver]
modifiers = [{ ability = "bolt", key = "charges", add = 2 }]

[ability.ward]
aim = "self"
cooldown = "10s"
cost = { mana = 40 }
[ability.try_ward]
aim = "self"
on_cast = [{ cast = "ward", pay = true, else = [{ damage = 7 }] }]

[ability.steal]
aim = "unit"
requires = "exists(last_cast(target))"
on_cast = [{ let = "loot", value = "last_cast(target)" }, { apply = "stolen", to = "source" }]
[effect.stolen]
grants = ["loot"]
[ability.echo]
aim = "unit"
on_cast = [{ cast = "last_cast(source)" }]
"#;

fn duel(foe: &str) -> (Rig, [UnitId; 2]) {
    let mut rig = Rig::new(PACK);
    let units = [rig.spawn("hero", 1, 0.0), rig.spawn(foe, 2, 2.0)];
    rig.run(1);
    (rig, units)
}

fn abilities(rig: &Rig, unit: UnitId) -> Vec<&str> {
    rig.unit(unit)
        .abilities()
        .map(|id| rig.world.rules().name(id))
        .collect()
}

#[test]
fn haste_acts_in_the_middle_of_a_swing_and_only_in_its_lane() {
    let (mut rig, [me, foe]) = duel("hero");
    rig.cast(me, "swing", foe);
    rig.cast(me, "pyre", foe);
    rig.run(30);
    rig.cast(me, "frenzy", me);
    let left = |name| {
        rig.unit(me)
            .ability(rig.id(name))
            .unwrap()
            .cooldown_left
            .as_millis()
    };
    // Of the swing's 60 ticks 28 were left, which are now 14. The spell has cooled for one.
    assert_eq!((left("swing"), left("pyre")), (466, 3966));
}

#[test]
fn a_talent_changes_every_key_and_the_ability_bar_shows_it() {
    let (mut rig, [me, foe]) = duel("hero");
    rig.cast(me, "study", me);
    let pyre = rig.unit(me).ability(rig.id("pyre")).unwrap();
    assert_eq!(
        (pyre.cast_time, pyre.cooldown),
        (Duration::ZERO, Duration::from_secs(3))
    );
    assert_eq!((pyre.range, pyre.max_charges), (Some(15.0), 2));

    // It has become instant, so it can be cast on the move.
    let mut input = Input::default();
    (input.movement, input.target, input.press) = ([0.0, 1.0], Some(foe), Some(rig.id("pyre")));
    for _ in 0..3 {
        rig.world.set_input(me, input);
        rig.run(1);
    }
    let left = ["mana", "rage"].map(|name| rig.unit(me).resource(rig.id(name)));
    assert_eq!((rig.taken(foe), left), (vec![20, 20], [70.0, 80.0]));
}

#[test]
fn a_paid_cast_takes_its_cost_and_cooldown_or_runs_else() {
    let (mut rig, [me, _]) = duel("hero");
    rig.cast(me, "try_ward", me);
    rig.cast(me, "try_ward", me);
    assert_eq!(
        (rig.unit(me).resource(rig.id("mana")), rig.taken(me)),
        (60.0, vec![7])
    );
}

#[test]
fn an_echo_repeats_the_cast_before_it_and_never_itself() {
    let (mut rig, [me, foe]) = duel("hero");
    rig.cast(me, "pyre", foe);
    rig.run(30);
    rig.cast(me, "swing", foe);
    rig.cast(me, "echo", foe);
    rig.cast(me, "echo", foe);
    assert_eq!(rig.taken(foe), [20, 1, 20]);
}

#[test]
fn a_stolen_ability_lasts_through_a_reload_and_a_save() {
    let (mut rig, [me, thief]) = duel("thief");
    rig.cast(thief, "steal", me);
    assert_eq!(rig.unit(thief).effects().count(), 0);
    rig.run(30);
    rig.cast(me, "frenzy", me);
    rig.cast(thief, "steal", me);
    assert_eq!(abilities(&rig, thief), ["steal", "frenzy"]);

    // The new ability takes the first id, which moves all the others.
    let mut pack = Pack::new();
    pack.add_file("test.toml", format!("{PACK}\n[ability.aardvark]"));
    rig.world.reload(Arc::new(pack.compile().unwrap())).unwrap();
    rig.run(1);
    assert_eq!(abilities(&rig, thief), ["steal", "frenzy"]);

    let saved = SavedUnit::from_json(&rig.world.export(thief).unwrap().to_json()).unwrap();
    let (mut rig, [_, thief]) = duel("thief");
    rig.world.command(thief, Command::Import(saved)).unwrap();
    rig.run(1);
    assert_eq!(abilities(&rig, thief), ["steal", "frenzy"]);
}

#[test]
fn the_bar_shows_the_casts_that_are_left_after_a_modifier_of_charges_comes_or_goes() {
    // Whether it has the quiver at first, its casts before that changes, and those left after.
    for (has_quiver, before, left) in [
        (true, 1, 1),
        (true, 2, 1),
        (true, 3, 0),
        (false, 0, 3),
        (false, 1, 0),
    ] {
        let (mut rig, [me, _]) = duel("hero");
        let (bolt, effect) = (rig.id("bolt"), rig.id("quiver"));
        rig.world.command(me, Command::Learn(bolt)).unwrap();
        let set_quiver = |rig: &mut Rig, is_worn: bool| {
            let command = match is_worn {
                true => Command::Apply {
                    effect,
                    stacks: 1,
                    duration: None,
                    applier: None,
                },
                false => Command::RemoveEffect(effect),
            };
            rig.world.command(me, command).unwrap();
            rig.run(1);
        };
        set_quiver(&mut rig, has_quiver);
        (0..before).for_each(|_| rig.cast(me, "bolt", me));
        set_quiver(&mut rig, !has_quiver);
        let button = rig.unit(me).ability(bolt).unwrap();
        (0..4).for_each(|_| rig.cast(me, "bolt", me));
        assert_eq!(
            (
                button.charges,
                button.cooldown_left.is_zero(),
                rig.taken(me).len()
            ),
            (left, left > 0, before + left as usize),
            "{has_quiver} {before}"
        );
    }
}

//! What a tooltip is told that a cast would deal.

use std::ops::RangeInclusive;

use foreshock::{Call, Command, Deeds, Hooks, Preview, UnitId};

use crate::rig::Rig;

const CONTENT: &str = r#"
[host]
actions = ["pay"]
conditions = ["is_night"]

[stat.armour]
[resource.mana]

[damage.steel]
crit = "chance(20%)"
formula = "amount * if(crit, 2, 1) * 100 / (100 + target.armour)"

[unit.hero]
stats = { armour = 100 }
abilities = ["slash", "fireball", "gamble", "pellets"]

[unit.acrobat]
effects = ["dodge"]

[effect.dodge]
before_taken = [{ cancel = true, if = "chance(30%)" }]

[effect.dazed]
tags = ["stunned"]

[ability.slash]
aim = "unit"
range = 2
on_cast = [{ damage = "roll(10, 20)", type = "steel" }]

[ability.fireball]
cast_time = "1s"
cooldown = "1min"
cost = { mana = 80 }
on_cast = [{ spawn = "fireball" }]

[object.fireball]
speed = 20
range = 30
on_hit = [{ damage = 25 }, { apply = "burning" }]

[effect.burning]
duration = "3s"
every = "1s"
on_pulse = [{ damage = "roll(3, 4)" }]

[ability.gamble]
aim = "unit"
on_cast = [{ damage = "secret_roll(1, 6) + if(secret_chance(1%), 50, 0)" }]

[ability.pellets]
on_cast = [{ damage = 40, to = { ray = 9, count = 5 } }]

[ability.beam]
channel = { duration = "2s", every = "250ms" }
on_pulse = [{ damage = 5, to = { ray = 20 } }]

[ability.bow]
charge_up = "1.5s"
on_cast = [{ damage = "10 + 30 * charge", to = { ray = 20 } }]

[ability.mend]
aim = "unit"
who = "allies"
on_cast = [{ heal = 30 }, { apply = "renewing" }]

[effect.renewing]
every = "10s"
on_pulse = [{ heal = 1 }]

[ability.ambush]
aim = "unit"
on_cast = [{ call = "pay" }, { damage = "if(is_night(), 9, 3)" }]
"#;

fn duel(enemy: &str) -> (Rig, UnitId, UnitId) {
    let mut rig = Rig::new(CONTENT);
    let (hero, enemy) = (rig.spawn("hero", 1, 0.0), rig.spawn(enemy, 2, 8.0));
    rig.run(1);
    (rig, hero, enemy)
}

fn preview(rig: &Rig, unit: UnitId, ability: &str, target: Option<UnitId>) -> Preview {
    rig.unit(unit).preview(rig.id(ability), target).unwrap()
}

#[test]
fn a_preview_spans_rolls_and_crits_through_the_targets_defences() {
    let slash = |enemy, aimed: bool| -> RangeInclusive<u32> {
        let (rig, hero, enemy) = duel(enemy);
        preview(&rig, hero, "slash", aimed.then_some(enemy)).damage
    };
    assert_eq!(slash("hero", false), 10..=40);
    assert_eq!(slash("hero", true), 5..=20);
    assert_eq!(slash("acrobat", true), 0..=40);
}

#[test]
fn a_preview_follows_objects_effects_channels_and_charges_past_the_targets_health() {
    let (rig, hero, enemy) = duel("hero");
    for target in [None, Some(enemy)] {
        let fireball = preview(&rig, hero, "fireball", target);
        assert_eq!((fireball.damage, fireball.effect_damage), (25..=25, 9..=12));
        assert_eq!(preview(&rig, hero, "beam", target).damage, 40..=40);
        assert_eq!(preview(&rig, hero, "bow", target).damage, 40..=40);
        assert_eq!(preview(&rig, hero, "pellets", target).damage, 200..=200);
    }
}

#[test]
fn a_preview_counts_healing_and_stops_an_endless_effect_at_a_minute() {
    let (rig, hero, _) = duel("hero");
    for target in [None, Some(hero)] {
        let mend = preview(&rig, hero, "mend", target);
        assert_eq!((mend.damage, mend.healing), (0..=0, 30..=30));
        assert_eq!(mend.effect_healing, 5..=5);
    }
}

#[test]
fn a_preview_is_the_same_while_stunned_out_of_mana_and_on_cooldown() {
    let (mut rig, hero, enemy) = duel("hero");
    let before = preview(&rig, hero, "fireball", None);
    rig.cast(hero, "fireball", enemy);
    rig.run(45);
    let daze = Command::Apply {
        effect: rig.id("dazed"),
        stacks: 1,
        duration: None,
        applier: None,
    };
    rig.world.command(hero, daze).unwrap();
    rig.run(1);
    assert_eq!(preview(&rig, hero, "fireball", None), before);
}

#[test]
fn a_preview_of_a_secret_roll_is_its_range_whatever_comes_next() {
    let (mut rig, hero, enemy) = duel("hero");
    for _ in 0..8 {
        assert_eq!(preview(&rig, hero, "gamble", Some(enemy)).damage, 1..=56);
        rig.cast(hero, "gamble", enemy);
    }
    let taken = rig.taken(enemy);
    assert!(taken.iter().any(|amount| *amount != taken[0]));
}

struct Night;

impl Hooks for Night {
    fn action(&mut self, _: &Call<'_>, _: &mut Deeds<'_>) {
        panic!("a preview ran an action");
    }

    fn condition(&self, _: &Call<'_>) -> bool {
        true
    }
}

#[test]
fn a_preview_asks_the_games_conditions_and_runs_none_of_its_actions() {
    let (rig, hero, _) = duel("hero");
    assert_eq!(preview(&rig, hero, "ambush", None).damage, 3..=3);
    let hero = rig.world.view().with_hooks(&Night).unit(hero).unwrap();
    assert_eq!(hero.preview(rig.id("ambush"), None).unwrap().damage, 9..=9);
}

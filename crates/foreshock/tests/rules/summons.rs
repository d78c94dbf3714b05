//! Summons that know their owner, and copies.

use foreshock::{Command, Event, UnitId};

use crate::rig::Rig;

const PACK: &str = r#"
[stat.power]
[unit.hero]
stats = { power = 10, max_health = 200 }
abilities = ["twin", "shade", "rage", "call", "send_away"]
effects = ["trained"]
[unit.shade]
stats = { move_speed = 1 }
[unit.wolf]
effects = ["bite"]

[effect.trained]
modifiers = [{ stat = "power", add = 5 }]
on_apply = [{ spawn = "aura" }]
[object.aura]
attach = "bearer"
[effect.rage]
duration = "1s"
modifiers = [{ stat = "power", multiply = 2 }]
[effect.bite]
every = "1s"
on_pulse = [{ damage = "owner(bearer).power", to = "bearer" }]

[ability.rage]
aim = "self"
on_cast = [{ apply = "rage" }, { damage = 50 }]
[ability.twin]
aim = "self"
cooldown = "10s"
on_cast = [{ summon = "hero", copy = true }]
[ability.shade]
aim = "self"
cooldown = "10s"
on_cast = [{ summon = "shade", copy = true }]
[ability.call]
aim = "self"
on_cast = [{ summon = "wolf" }]
[ability.send_away]
aim = "self"
on_cast = [{ dismiss = true, to = { area = 50, who = "allies", where = "owner(target) == source" } }]
"#;

fn summon(rig: &mut Rig, owner: UnitId, ability: &str) -> UnitId {
    rig.cast(owner, ability, owner);
    let summoned = rig.events.iter().rev().find_map(|event| match event {
        Event::Summoned { unit, .. } => Some(*unit),
        _ => None,
    });
    summoned.unwrap()
}

#[test]
fn a_copy_of_any_type_is_its_source_as_it_is_now() {
    for ability in ["twin", "shade"] {
        let mut rig = Rig::new(PACK);
        let me = rig.spawn("hero", 1, 0.0);
        rig.cast(me, "rage", me);
        let copy = summon(&mut rig, me, ability);
        let figures = |rig: &Rig, unit| {
            let unit = rig.unit(unit);
            let stats = ["power", "move_speed", "max_health"].map(|name| unit.stat(rig.id(name)));
            let charges = unit.ability(rig.id(ability)).unwrap().charges;
            (stats, unit.health(), unit.abilities().count(), charges)
        };
        assert_eq!(figures(&rig, copy), ([30.0, 5.0, 200.0], 150.0, 5, 0));
        rig.run(30);
        assert_eq!(figures(&rig, copy), figures(&rig, me));
        assert_eq!(rig.unit(copy).owner(), Some(me));
        let auras = rig
            .world
            .view()
            .objects()
            .filter(|it| it.attached_to == Some(copy));
        assert_eq!(auras.count(), 1);
    }
}

#[test]
fn a_summon_outlasts_its_owner_and_reads_it_as_it_last_was() {
    let mut rig = Rig::new(PACK);
    let me = rig.spawn("hero", 1, 0.0);
    let wolf = summon(&mut rig, me, "call");
    rig.world.command(me, Command::Remove).unwrap();
    rig.run(91);
    assert_eq!(rig.taken(wolf), [15, 15, 15]);
}

#[test]
fn a_unit_dismisses_its_own_summons_and_nobody_else() {
    let mut rig = Rig::new(PACK);
    let [me, ally] = [0.0, 3.0].map(|x| rig.spawn("hero", 1, x));
    let wolves = [me, ally].map(|owner| summon(&mut rig, owner, "call"));
    rig.cast(me, "send_away", me);
    let present = [me, ally, wolves[0], wolves[1]].map(|it| rig.world.view().unit(it).is_some());
    assert_eq!(present, [true, true, false, true]);
}

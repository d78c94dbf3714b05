//! Instances of each application, groups, and one applier's stacks.

use foreshock::{StatId, UnitId};

use crate::rig::Rig;

const PACK: &str = r#"
[unit.hero]
stats = { max_health = 1000 }
abilities = ["cut", "chill", "freeze", "mark", "finish", "ring"]

[ability.cut]
aim = "unit"
on_cast = [{ damage = "remaining(target, bleed) / 100ms" }, { apply = "bleed" }]
[effect.bleed]
per = "application"
duration = "2s"
every = "1s"
on_pulse = [{ damage = 3 }]

[ability.chill]
aim = "unit"
on_cast = [{ let = "share", value = "20%" }, { apply = "cold", duration = "3s" }]
[ability.freeze]
aim = "unit"
on_cast = [{ let = "share", value = "60%" }, { apply = "cold", duration = "1s" }]
[effect.cold]
per = "application"
group = "slow"
strength = "share"
every = "1s"
modifiers = [{ stat = "move_speed", increase = "-share" }]
on_pulse = [{ damage = "10 * share" }]

[ability.mark]
aim = "unit"
on_cast = [{ apply = "point" }]
[ability.finish]
aim = "unit"
on_cast = [{ damage = "stacks(target, point, source)" }, { remove = "point", mine = true }]
[effect.point]
max_stacks = 5

[ability.ring]
aim = "unit"
on_cast = [{ spawn = "ring", at = "target" }]
[object.ring]
radius = 1
lifetime = "1s"
while_inside = "ringed"
[effect.ringed]
per = "application"
"#;

fn duel() -> (Rig, [UnitId; 2]) {
    let mut rig = Rig::new(PACK);
    let units = [rig.spawn("hero", 1, 0.0), rig.spawn("hero", 2, 2.0)];
    rig.run(1);
    (rig, units)
}

#[test]
fn each_application_has_its_own_timer() {
    let (mut rig, [me, foe]) = duel();
    rig.cast(me, "cut", foe);
    rig.run(14);
    rig.cast(me, "cut", foe);
    rig.run(90);
    assert_eq!(rig.taken(foe), [0, 15, 3, 3, 3, 3]);
}

#[test]
fn a_suppressed_effect_neither_slows_nor_pulses_until_it_takes_over() {
    let (mut rig, [me, foe]) = duel();
    rig.cast(me, "chill", foe);
    rig.cast(me, "freeze", foe);
    let suppressed: Vec<_> = rig.unit(foe).effects().map(|it| it.suppressed).collect();
    assert_eq!(
        (rig.unit(foe).stat(StatId::MOVE_SPEED), suppressed),
        (2.0, vec![true, false])
    );
    rig.run(30);
    assert_eq!(rig.unit(foe).stat(StatId::MOVE_SPEED), 4.0);
    rig.run(90);
    assert_eq!(rig.taken(foe), [6, 2, 2]);
}

#[test]
fn a_finisher_reads_and_takes_only_its_own_stacks() {
    let (mut rig, [me, foe]) = duel();
    let ally = rig.spawn("hero", 1, 4.0);
    for unit in [ally, me, me, ally, ally] {
        rig.cast(unit, "mark", foe);
    }
    rig.cast(me, "finish", foe);
    let left: Vec<_> = rig
        .unit(foe)
        .effects()
        .map(|it| (it.source, it.stacks))
        .collect();
    assert_eq!((rig.taken(foe), left), (vec![2], vec![(Some(ally), 3)]));
}

#[test]
fn two_zones_of_one_source_each_hold_an_instance() {
    let (mut rig, [me, foe]) = duel();
    let mut counts = Vec::new();
    for casts in [true, true, false, false] {
        if casts {
            rig.press(me, "ring", foe);
        }
        rig.run(18);
        counts.push(rig.unit(foe).effects().count());
    }
    assert_eq!(counts, [1, 1, 0, 0]);
    rig.cast(me, "ring", foe);
    rig.cast(me, "ring", foe);
    rig.run(5);
    assert_eq!(rig.unit(foe).effects().count(), 2);
}

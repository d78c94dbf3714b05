//! What outlives a unit, and what stops with it.

use foreshock::{Command, Event};

use crate::rig::Rig;

const CONTENT: &str = r#"
[unit.fighter]
abilities = ["ignite", "slay", "slow", "mend"]

[ability.ignite]
aim = "unit"
on_cast = [{ apply = "burn" }]

[ability.slay]
aim = "unit"
on_cast = [{ damage = 100 }, { heal = 50 }, { apply = "burn" }, { damage = 1 }, { gain = "health", amount = 5, to = "target" }]

[ability.slow]
aim = "unit"
cast_time = "1s"
on_cast = [{ damage = 7 }]
on_interrupt = [{ cue = "fizzle" }]

[ability.mend]
aim = "self"
on_cast = [{ heal = 50 }]

[effect.burn]
duration = "2s"
every = "500ms"
on_pulse = [{ damage = 30 }]
"#;

#[test]
fn a_burn_kills_and_credits_its_caster_whatever_became_of_it() {
    for fate in ["lives", "dies", "leaves"] {
        let mut rig = Rig::new(CONTENT);
        let (caster, victim) = (rig.spawn("fighter", 1, 0.0), rig.spawn("fighter", 2, 5.0));
        rig.cast(caster, "ignite", victim);
        match fate {
            "dies" => rig.press(victim, "slay", caster),
            "leaves" => rig.world.command(caster, Command::Remove).unwrap(),
            _ => {}
        }
        rig.run(1);
        // It may take the caster's slot, but must not take its credit.
        rig.spawn("fighter", 1, 0.0);
        rig.run(70);
        assert!(rig.has_died(victim, Some(caster)), "{fate}");
        assert_eq!(rig.taken(victim), [30; 4]);
    }
}

#[test]
fn the_dead_neither_act_nor_are_acted_on() {
    let mut rig = Rig::new(CONTENT);
    let (killer, victim) = (rig.spawn("fighter", 1, 0.0), rig.spawn("fighter", 2, 5.0));
    rig.cast(victim, "slow", killer);
    rig.run(5);
    rig.cast(killer, "slay", victim);
    assert!(rig.unit(victim).cast().is_none());
    assert!(rig.events.iter().any(|it| matches!(it, Event::Cue(_))));
    for ability in ["mend", "ignite", "slow"] {
        rig.cast(victim, ability, killer);
        rig.cast(killer, "ignite", victim);
        rig.run(40);
    }
    assert_eq!((rig.taken(victim), rig.taken(killer)), (vec![100], vec![]));
    assert_eq!(rig.unit(victim).health(), 0.0);
    assert_eq!(rig.unit(victim).effects().count(), 0);
}

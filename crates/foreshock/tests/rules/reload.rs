//! A running world, under changed content.

use std::sync::Arc;

use foreshock::{Command, Rules, UnitId};

use crate::rig::Rig;

const CONTENT: &str = r#"
unit.knight = { abilities = ["jab"], effects = ["lucky"] }
unit.viper = { abilities = ["jab"], effects = ["venom"] }
ability.jab = { aim = "unit", on_cast = [{ damage = 10 }] }
effect.lucky.before_taken = [{ cancel = true }, { remove = "lucky", to = "source" }]
effect.tough = {}
effect.venom.on_dealt = [{ apply = "poisoned" }]
effect.poisoned = { duration = "1s", every = "500ms", on_pulse = [{ damage = 1 }] }
"#;

/// An `extra` effect that sorts first moves the id of every other.
fn reload(rig: &mut Rig, content: &str, extra: &str) {
    let rules = Rules::from_toml(&format!("{content}\n{extra}")).unwrap();
    rig.world.reload(Arc::new(rules)).unwrap();
}

fn effects(rig: &Rig, unit: UnitId) -> Vec<&str> {
    let effects = rig.unit(unit).effects();
    effects
        .map(|it| rig.world.rules().name(it.effect_type))
        .collect()
}

#[test]
fn a_used_up_passive_stays_used_up_and_a_new_one_is_granted() {
    let mut rig = Rig::new(CONTENT);
    let (knight, foe) = (rig.spawn("knight", 1, 0.0), rig.spawn("knight", 2, 1.0));
    rig.cast(foe, "jab", knight);
    assert!(effects(&rig, knight).is_empty());

    let tougher = CONTENT.replace(r#"["lucky"]"#, r#"["lucky", "tough"]"#);
    reload(&mut rig, &tougher, "");
    reload(&mut rig, &tougher, "effect.aaa = {}");
    let saved = rig.world.export(knight).unwrap();
    rig.run(1);
    assert_eq!(effects(&rig, knight), ["tough"]);
    assert_eq!(effects(&rig, foe), ["lucky", "tough"]);

    let twin = rig.spawn("knight", 1, 5.0);
    rig.world.command(twin, Command::Import(saved)).unwrap();
    rig.run(1);
    assert_eq!(
        effects(&rig, twin),
        ["tough"],
        "saved straight after the reload"
    );
}

#[test]
fn a_proc_does_not_set_itself_off_through_an_effect_from_before_the_reload() {
    let mut rig = Rig::new(CONTENT);
    let (viper, victim) = (rig.spawn("viper", 1, 0.0), rig.spawn("viper", 2, 1.0));
    rig.cast(viper, "jab", victim);
    reload(&mut rig, CONTENT, "effect.aaa = {}");
    rig.run(90);
    assert_eq!(rig.taken(victim), [10, 1, 1]);
}

#[test]
fn nor_through_an_effect_that_was_saved() {
    let mut rig = Rig::new(CONTENT);
    let viper = rig.spawn("viper", 1, 0.0);
    let bite = r#"ability.bite = { aim = "self", on_cast = [{ damage = 10, to = "source" }] }"#;
    rig.run(1);
    reload(
        &mut rig,
        &CONTENT.replace(r#"["jab"]"#, r#"["bite"]"#),
        bite,
    );
    rig.cast(viper, "bite", viper);
    let (saved, twin) = (rig.world.export(viper).unwrap(), rig.spawn("viper", 1, 5.0));
    rig.world.command(twin, Command::Import(saved)).unwrap();
    rig.run(90);
    assert_eq!(rig.taken(viper), [10, 1, 1]);
    assert_eq!(rig.taken(twin), [1, 1]);
}

//! Stats are recomputed, so no history of effects leaves a trace.

use foreshock::rng::DeterministicRng;

use crate::rig::Rig;

const CONTENT: &str = r#"
[stat.power]
default = 0.1
bonus = "self.move_speed / 3"

[tag.magic]

[unit.mage]
abilities = ["add", "increase", "multiply", "set", "trim", "dispel", "purge"]

[effect.add]
duration = "700ms"
max_stacks = 9
expire = "one"
tags = ["magic"]
modifiers = [{ stat = "power", add = 0.7 }, { stat = "move_speed", add = 1e15 }]

[effect.increase]
extends = "add"
refresh = "extend"
modifiers = [{ stat = "power", increase = "-33%" }, { stat = "max_health", increase = "self.power * self.power" }]

[effect.multiply]
extends = "add"
per = "target"
modifiers = [{ stat = "power", multiply = 1.1 }, { stat = "move_speed", multiply = 0 }]

[effect.set]
extends = "add"
refresh = "restart"
modifiers = [{ stat = "move_speed", set = 0.3 }]

[ability]
add = { aim = "unit", who = "all", on_cast = [{ apply = "add", stacks = "roll(1, 3)" }] }
increase = { extends = "add", on_cast = [{ apply = "increase" }] }
multiply = { extends = "add", on_cast = [{ apply = "multiply" }] }
set = { extends = "add", on_cast = [{ apply = "set" }] }
trim = { extends = "add", on_cast = [{ remove = "add", stacks = 2 }] }
dispel = { extends = "add", on_cast = [{ dispel = "magic", count = 1 }] }
purge = { extends = "add", on_cast = [{ dispel = "magic" }] }
"#;

#[test]
fn every_stat_is_its_base_again_after_a_thousand_changes() {
    let mut rig = Rig::new(CONTENT);
    let mages = [0.0, 2.0, 4.0].map(|x| rig.spawn("mage", 1, x));
    let stats = |rig: &Rig| {
        let bits = |name| rig.unit(mages[0]).stat(rig.id(name)).to_bits();
        ["power", "move_speed", "max_health"].map(bits)
    };
    let (base, mut dice, mut changed) = (stats(&rig), DeterministicRng::from_seed(1), 0);
    for _ in 0..1_000 {
        let abilities = ["add", "increase", "multiply", "set", "trim", "dispel"];
        let ability = abilities[dice.next_below(6) as usize];
        rig.cast(mages[dice.next_below(3) as usize], ability, mages[0]);
        changed += u32::from(stats(&rig) != base);
    }
    assert!(changed > 900);
    rig.cast(mages[1], "purge", mages[0]);
    assert_eq!(stats(&rig), base);
}

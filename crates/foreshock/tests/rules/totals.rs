//! A run of pulses adds up to what its fractions do.

use foreshock::Vec3;

use crate::rig::Rig;

/// What each of `targets` units takes from one cast of `go`, which is held throughout.
fn totals(go: &str, rest: &str, targets: u32) -> Vec<u32> {
    let mut rig = Rig::new(&format!(
        "[unit.fighter]\nabilities = ['go']\nstats.max_health = 1000\n[ability.go]\naim = 'unit'\n{go}\n{rest}"
    ));
    let hero = rig.spawn("fighter", 1, 0.0);
    let victims: Vec<_> = (0..targets).map(|_| rig.spawn("fighter", 2, 2.0)).collect();
    let mut input = foreshock::Input::default();
    (input.press, input.target) = (Some(rig.id("go")), Some(victims[0]));
    input.aim = Some(Vec3::new(2.0, 1.0, 0.0));
    input.held.insert(rig.id("go"));
    rig.world.set_input(hero, input);
    rig.run(150);
    victims
        .iter()
        .map(|it| rig.taken(*it).iter().sum())
        .collect()
}

#[test]
fn effects_objects_channels_and_repeated_hits_all_carry_their_fractions() {
    let timing = "every = '40ms'";
    for verb in ["damage", "heal"] {
        // The second ramps from 0.008 to 0.8, which comes to 40.4.
        for amount in ["0.4", "'0.2 * age / 1s'"] {
            let step = format!("{verb} = {amount}");
            let runs = [
                (
                    "on_cast = [{ apply = 'it' }]".into(),
                    format!("[effect.it]\nduration = '4s'\n{timing}\non_pulse = [{{ {step} }}]"),
                ),
                (
                    "on_cast = [{ spawn = 'it' }]".into(),
                    format!(
                        "[object.it]\nlifetime = '4s'\n{timing}\non_pulse = [{{ {step}, to = {{ area = 5 }} }}]"
                    ),
                ),
                (
                    "on_cast = [{ spawn = 'it' }]".into(),
                    format!(
                        "[object.it]\nlifetime = '4s'\nradius = 5\nrehit = '40ms'\nmax_hits = 'unlimited'\non_hit = [{{ {step} }}]"
                    ),
                ),
                (
                    format!("channel = {{ duration = '4s', {timing} }}\non_pulse = [{{ {step} }}]"),
                    String::new(),
                ),
            ];
            for (go, rest) in runs {
                assert_eq!(totals(&go, &rest, 1), [40], "{go} {rest}");
            }
        }
    }
}

#[test]
fn every_unit_in_a_large_zone_gets_its_own_total() {
    let zone = "[object.it]\nlifetime = '4s'\nevery = '40ms'\non_pulse = [{ damage = 0.4, to = { area = 5 } }]";
    assert_eq!(totals("on_cast = [{ spawn = 'it' }]", zone, 100), [40; 100]);
}

#[test]
fn procs_of_pulses_carry_their_fractions_too() {
    let rest = "[effect.it]\nduration = '4s'\nevery = '200ms'\non_pulse = [{ damage = 1 }]\n\
                [effect.echo]\non_dealt = [{ damage = '0.3 * amount' }]";
    let go = "on_cast = [{ apply = 'echo', to = 'source' }, { apply = 'it' }]";
    assert_eq!(totals(go, rest, 1), [20 + 6]);
}

#[test]
fn single_hits_are_rounded_one_by_one() {
    let go = "repeat = true\ncooldown = '1s'\non_cast = [{ damage = 1.4 }]";
    assert_eq!(totals(go, "", 1), [5]);
}

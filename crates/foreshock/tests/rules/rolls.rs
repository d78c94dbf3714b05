//! A roll depends on its cast and its target, and on nothing that a player or a misprediction can
//! move.

use foreshock::Command;

use crate::rig::Rig;

const CONTENT: &str = r#"
[unit.gambler]
abilities = ["deal", "nova", "volley", "feint"]

[unit.mob]
stats = { max_health = 1e9 }

[unit.prickly]
extends = "mob"
effects = ["prickles"]

[unit.restless]
effects = ["twitch"]
stats = { max_health = 1e9 }

[ability.deal]
aim = "unit"
cast_time = "200ms"
cooldown = "1s"
on_cast = [{ damage = "roll(1, 100000)" }, { damage = "secret_roll(1, 100000)" }, { apply = "burn" }]

[ability.nova]
on_cast = [
  { damage = "roll(1, 100000)", to = { area = 20 } },
  { to = { area = 20 }, do = [{ apply = "burn" }, { damage = 1, if = "chance(50%)" }] },
]

[ability.volley]
on_cast = [{ damage = 0, to = { ray = 20, count = 8 } }]

[ability.feint]
aim = "self"
on_cast = [{ interrupt = true }, { heal = "roll(0, 0)" }]

[effect.burn]
duration = "300ms"
every = "100ms"
on_pulse = [{ damage = "roll(1, 100000)" }]

[effect.prickles]
on_taken = [{ cue = "prick", if = "chance(50%)" }]

[effect.twitch]
every = "100ms"
on_pulse = [{ damage = 1, if = "chance(50%)" }]
"#;

#[test]
fn waiting_or_spare_presses_do_not_change_a_roll() {
    let rolls = |wait: u32, spare_presses: u32| {
        let mut rig = Rig::new(CONTENT);
        let (gambler, mob) = (rig.spawn("gambler", 1, 0.0), rig.spawn("mob", 2, 5.0));
        for _ in 0..2 {
            rig.run(wait);
            for _ in 0..spare_presses {
                rig.cast(gambler, "feint", gambler);
                rig.cast(gambler, "deal", gambler);
            }
            rig.cast(gambler, "deal", mob);
            for _ in 0..spare_presses {
                rig.cast(gambler, "deal", mob);
            }
            rig.run(60);
        }
        rig.taken(mob)
    };
    let prompt = rolls(0, 0);
    assert_eq!(prompt.len(), 10);
    assert_ne!(prompt[..5], prompt[5..], "each cast rolls afresh");
    for (wait, spare_presses) in [(1, 0), (7, 0), (1_000, 0), (0, 1), (13, 9)] {
        assert_eq!(rolls(wait, spare_presses), prompt);
    }
}

#[test]
fn one_target_fewer_leaves_the_other_rolls_alone() {
    let rolls = |absent: Option<usize>| {
        let mut rig = Rig::new(CONTENT);
        let gambler = rig.spawn("gambler", 1, 0.0);
        let mobs = [2.0, 4.0, 6.0, 8.0, 10.0].map(|x| rig.spawn("mob", 2, x));
        if let Some(index) = absent {
            rig.world.command(mobs[index], Command::Remove).unwrap();
        }
        rig.cast(gambler, "nova", gambler);
        rig.run(15);
        mobs.map(|mob| rig.taken(mob))
    };
    let all = rolls(None);
    assert!(all.windows(2).all(|pair| pair[0][0] != pair[1][0]));
    for absent in 0..all.len() {
        let mut expected = all.clone();
        expected[absent].clear();
        assert_eq!(rolls(Some(absent)), expected);
    }
}

#[test]
fn a_passive_proc_rolls_for_each_pellet() {
    let mut rig = Rig::new(CONTENT);
    let (gambler, mob) = (rig.spawn("gambler", 1, 0.0), rig.spawn("prickly", 2, 5.0));
    let mut volleys_by_procs = [0; 9];
    for _ in 0..200 {
        rig.cast(gambler, "volley", mob);
        let is_proc = |event: &_| matches!(event, foreshock::Event::Cue(_));
        volleys_by_procs[rig.events.drain(..).filter(is_proc).count()] += 1;
    }
    let procs: usize = (0..9).map(|procs| procs * volleys_by_procs[procs]).sum();
    assert!((720..880).contains(&procs), "{volleys_by_procs:?}");
    assert!(volleys_by_procs[0] + volleys_by_procs[8] < 10);
}

#[test]
fn a_passive_with_no_cast_behind_it_rolls_afresh_each_time() {
    let mut rig = Rig::new(CONTENT);
    let twins = [0.0, 5.0].map(|x| rig.spawn("restless", 1, x));
    rig.run(3_000);
    let counts = twins.map(|unit| rig.taken(unit).len());
    assert!(counts.iter().all(|count| (440..560).contains(count)));
    let targets: Vec<_> = rig.hits().map(|hit| hit.target).collect();
    assert!(targets.chunks(2).any(|pair| pair != twins), "in lockstep");
}

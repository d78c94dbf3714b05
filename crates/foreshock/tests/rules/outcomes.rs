//! Named outcomes, what a `damage` step tells later steps, and hooks that refuse casts and pushes.

use foreshock::ledger::Outcome;

use crate::rig::Rig;

const PACK: &str = r#"
[resource.score]
start = 0
[damage.sharp]
crit = "true"
[unit.hero]
abilities = ["stab", "nuke", "drain", "shove", "census", "curse", "old_names"]
[unit.nimble]
effects = ["evasion"]
[unit.mirror]
effects = ["mirror"]
[unit.heavy]
effects = ["heavy"]

[effect.evasion]
before_taken = [{ cancel = "dodged" }]
before_effect = [{ cancel = "resisted", if = "is(cursed)" }]
[effect.mirror]
before_targeted = [{ cast = "ability", if = "ability != drain" }, { cancel = "reflected" }]
[effect.heavy]
before_pushed = [{ cancel = true, if = "distance < 1" }, { set = "distance", value = "distance / 2" }]
[effect.cursed]
[effect.echo]
on_apply = [{ damage = 1 }, { gain = "score", amount = "found + crit", to = { area = 1 } }]

[ability.stab]
aim = "unit"
on_cast = [
  { damage = 5, type = "sharp" },
  { after = "100ms", do = [{ gain = "score", amount = "if(landed, 1, 0) + if(crit, 10, 0)" }] },
]
[ability.nuke]
aim = "unit"
cooldown = "10s"
on_cast = [{ damage = 40 }]
[ability.drain]
aim = "unit"
channel = { duration = "1s", every = "100ms", hold = false }
on_pulse = [{ damage = 1 }]
on_end = [{ gain = "score", amount = 1 }]
[ability.shove]
aim = "unit"
on_cast = [{ push = 4 }, { push = 0.5 }]
[ability.census]
aim = "self"
on_cast = [{ let = "crowd", value = "found", to = { area = 5 } }, { gain = "score", amount = "crowd" }]
[ability.curse]
aim = "unit"
on_cast = [{ apply = "cursed" }]
[ability.old_names]
aim = "unit"
on_cast = [{ let = "found", value = 20 }, { let = "crit", value = 3 }, { apply = "echo" }]
"#;

fn duel(foe: &str) -> (Rig, [foreshock::UnitId; 2]) {
    let mut rig = Rig::new(PACK);
    let units = [rig.spawn("hero", 1, 0.0), rig.spawn(foe, 2, 2.0)];
    rig.run(1);
    (rig, units)
}

fn names(rig: &Rig) -> Vec<&str> {
    let named = rig.hits().filter(|hit| hit.outcome == Outcome::Immune);
    named
        .map(|hit| rig.world.rules().name(hit.cancelled_as.unwrap()))
        .collect()
}

#[test]
fn a_delay_knows_whether_the_hit_before_it_landed_and_was_critical() {
    for (foe, score, named) in [("hero", 11.0, &[][..]), ("nimble", 0.0, &["dodged"])] {
        let (mut rig, [me, foe]) = duel(foe);
        rig.cast(me, "stab", foe);
        rig.run(5);
        assert_eq!(rig.unit(me).resource(rig.id("score")), score);
        assert_eq!(names(&rig), named);
    }
}

#[test]
fn a_resisted_effect_shows_its_outcome() {
    let (mut rig, [me, foe]) = duel("nimble");
    rig.cast(me, "curse", foe);
    assert_eq!(
        (names(&rig), rig.unit(foe).effects().count()),
        (vec!["resisted"], 1)
    );
}

#[test]
fn a_reflected_spell_hits_its_caster_who_still_pays() {
    let (mut rig, [me, foe]) = duel("mirror");
    rig.cast(me, "nuke", foe);
    assert_eq!(
        (rig.unit(me).health(), rig.unit(foe).health()),
        (60.0, 100.0)
    );
    assert_eq!(rig.unit(me).ability(rig.id("nuke")).unwrap().charges, 0);
    assert_eq!(names(&rig), ["reflected"]);
}

#[test]
fn a_blocked_channel_ends_without_a_pulse() {
    let (mut rig, [me, foe]) = duel("mirror");
    rig.cast(me, "drain", foe);
    assert_eq!(rig.unit(me).cast(), None);
    rig.run(40);
    assert_eq!(rig.unit(foe).health(), 100.0);
    assert_eq!(rig.unit(me).resource(rig.id("score")), 1.0);
}

#[test]
fn a_hook_shortens_one_push_and_cancels_another() {
    let (mut rig, [me, foe]) = duel("heavy");
    rig.cast(me, "shove", foe);
    assert_eq!(rig.unit(foe).position().x, 4.0);
    assert_eq!(rig.hits().count(), 0);
}

#[test]
fn a_let_counts_a_selection() {
    let (mut rig, [me, _]) = duel("hero");
    for x in [-3.0, 4.0, 30.0] {
        rig.spawn("hero", 2, x);
    }
    rig.cast(me, "census", me);
    assert_eq!(rig.unit(me).resource(rig.id("score")), 3.0);
}

#[test]
fn a_packs_own_lets_come_before_newer_built_in_names() {
    let (mut rig, [me, foe]) = duel("hero");
    rig.cast(me, "old_names", foe);
    assert_eq!(rig.unit(foe).resource(rig.id("score")), 23.0);
}

//! An effect that is applied again, or passes from one zone to another, takes the new values.

use foreshock::{Command, Event, Vec3};

use crate::rig::Rig;

#[test]
fn every_kind_of_refresh_takes_the_new_period() {
    for refresh in ["duration", "restart", "extend", "none"] {
        let mut rig = Rig::new(&format!(
            "unit.mage.abilities = ['burn']
             ability.burn = {{ aim = 'unit', on_cast = [{{ apply = 'burn' }}] }}
             [effect.burn]
             refresh = '{refresh}'
             every = '1s / source.cast_speed'
             on_pulse = [{{ damage = 1 }}]"
        ));
        let (mage, victim) = (rig.spawn("mage", 1, 0.0), rig.spawn("mage", 2, 5.0));
        rig.cast(mage, "burn", victim);
        let haste = Command::SetStat(rig.id("cast_speed"), Some(5.0));
        rig.world.command(mage, haste).unwrap();
        rig.cast(mage, "burn", victim);
        rig.run(30);
        rig.events.clear();
        rig.run(60);
        assert_eq!(rig.taken(victim).len(), 10, "{refresh}");
    }
}

#[test]
fn the_zone_that_remains_takes_over_the_effect_without_applying_it_again() {
    for (per, same_source) in [("target", false), ("source", true)] {
        let mut rig = Rig::new(&format!(
            "unit.druid.abilities = ['weak', 'strong']
             ability.weak.on_cast = [{{ let = 'power', value = 1 }}, {{ let = 'life', value = '1s' }}, {{ spawn = 'thorns' }}]
             ability.strong.on_cast = [{{ let = 'power', value = 9 }}, {{ let = 'life', value = '5s' }}, {{ spawn = 'thorns' }}]
             object.thorns = {{ radius = 9, lifetime = 'life', while_inside = 'pricked' }}
             [effect.pricked]
             per = '{per}'
             every = '700ms'
             on_pulse = [{{ damage = 'power' }}]
             on_apply = [{{ cue = 'enter' }}]
             on_remove = [{{ cue = 'leave' }}]"
        ));
        let [first, other, victim] = [1, 1, 2].map(|team| rig.spawn("druid", team, team as f32));
        let second = if same_source { first } else { other };
        rig.cast(first, "weak", victim);
        rig.cast(second, "strong", victim);
        rig.run(70);
        let hits: Vec<_> = rig.hits().map(|it| (it.source, it.amount)).collect();
        assert_eq!(hits, [(first, 1), (second, 9), (second, 9)]);
        let cues = rig.events.iter().filter(|it| matches!(it, Event::Cue(_)));
        assert_eq!(cues.count(), 1);
        let away = Command::Teleport(Vec3::X * 50.0);
        rig.world.command(victim, away).unwrap();
        rig.run(2);
        assert_eq!(rig.unit(victim).effects().count(), 0);
    }
}

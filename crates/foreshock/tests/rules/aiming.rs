//! What a cast or a selector may reach.

use foreshock::{Command, Input, Vec3};

use crate::rig::Rig;

#[test]
fn a_point_that_strays_out_of_range_stays_at_the_edge_in_every_hook() {
    let channel = "channel = { duration = '1s', every = '500ms' }";
    let hooks = [
        (channel, "on_pulse"),
        (channel, "on_end"),
        ("cast_time = '1s'", "on_interrupt"),
        ("cast_time = '1s'", "on_end"),
    ];
    for (timing, hook) in hooks {
        for place in ["point", "aim"] {
            let mut rig = Rig::new(&format!(
                "unit.mage.abilities = ['rain']
                 [ability.rain]
                 aim = 'point'
                 range = 10
                 {timing}
                 {hook} = [{{ damage = 1, to = {{ area = 1, from = '{place}' }} }}]"
            ));
            let [mage, edge, far] =
                [(1, 0.0), (2, 10.5), (2, 80.0)].map(|it| rig.spawn("mage", it.0, it.1));
            let mut input = Input::default();
            input.held.insert(rig.id("rain"));
            for (press, x) in [(Some(rig.id("rain")), 5.0), (None, 80.0)] {
                (input.press, input.aim) = (press, Some(Vec3::new(x, 1.0, 0.0)));
                rig.world.set_input(mage, input);
                rig.run(1);
            }
            rig.run(40);
            let reached = [edge, far].map(|unit| !rig.taken(unit).is_empty());
            assert_eq!(reached, [true, false], "{timing} {hook} {place}");
        }
    }
}

#[test]
fn a_shape_hits_a_hidden_unit_but_never_chooses_it_over_a_visible_one() {
    for (selector, is_hit) in [
        ("area = 9", true),
        ("area = 9, max = 2", true),
        ("area = 9, max = 1", false),
        ("cone = 90, range = 9, max = 1", false),
        ("chain = 2, range = 9", false),
        ("ray = 9", true),
    ] {
        let mut rig = Rig::new(&format!(
            "unit.fighter.abilities = ['go']
             unit.rogue.tags = ['hidden']
             ability.go = {{ aim = 'unit', on_cast = [{{ damage = 1, to = {{ {selector}, from = 'source' }} }}] }}"
        ));
        let (hero, visible) = (rig.spawn("fighter", 1, 0.0), rig.spawn("fighter", 2, 6.0));
        let rogue = rig.spawn("rogue", 2, 3.0);
        rig.cast(hero, "go", visible);
        assert_eq!(rig.taken(rogue).len(), usize::from(is_hit), "{selector}");
    }
}

#[test]
fn one_more_target_does_not_change_what_a_dispel_takes_from_another() {
    let left = |with_another: bool| {
        let effects = (0..8).map(|n| format!("effect.e{n}.tags = ['magic']\n"));
        let mut rig = Rig::new(&format!(
            "unit.priest.abilities = ['purge']
             ability.purge.on_cast = [{{ dispel = 'magic', count = 4, to = {{ area = 9 }} }}]
             {}[tag.magic]",
            effects.collect::<String>()
        ));
        let (priest, watched) = (rig.spawn("priest", 1, 0.0), rig.spawn("priest", 2, 5.0));
        let other = rig.spawn("priest", 2, if with_another { 2.0 } else { 50.0 });
        for (unit, n) in [watched, other]
            .into_iter()
            .flat_map(|it| (0..8).map(move |n| (it, n)))
        {
            let apply = Command::Apply {
                effect: rig.id(&format!("e{n}")),
                stacks: 1,
                duration: None,
                applier: None,
            };
            rig.world.command(unit, apply).unwrap();
        }
        rig.cast(priest, "purge", watched);
        let effects = rig.unit(watched).effects();
        effects.map(|it| it.effect_type).collect::<Vec<_>>()
    };
    assert_eq!(left(false).len(), 4);
    assert_eq!(left(false), left(true));
}

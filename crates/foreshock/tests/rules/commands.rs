//! Units that the game changes, poses or moves while the match runs.

use std::time::Duration;

use foreshock::{Command, CommandError, Hooks, Input, Motion, Refusal, StatId, Vec3};

use crate::rig::Rig;

const CONTENT: &str = r#"
[unit.guard]
abilities = ["shoot", "shove"]

[ability.shoot]
on_cast = [{ damage = 10, to = { ray = 30 } }]

[ability.shove]
aim = "unit"
on_cast = [{ push = 3, over = "500ms" }]

[ability.wave]

[effect.snared]
duration = "1s"
tags = ["rooted"]
"#;

#[test]
fn stats_abilities_and_effects_change_on_the_next_step_and_change_back() {
    let mut rig = Rig::new(CONTENT);
    let guard = rig.spawn("guard", 1, 0.0);
    let (wave, effect) = (rig.id("wave"), rig.id("snared"));
    let look = |rig: &Rig| {
        let unit = rig.unit(guard);
        let castable = unit.can_cast(wave, &Input::default());
        (unit.stat(StatId::MOVE_SPEED), castable, unit.can_move())
    };
    let snare = Command::Apply {
        effect,
        stacks: 1,
        duration: Some(Duration::from_secs(9)),
        applier: None,
    };
    let boots = |speed| Command::SetStat(StatId::MOVE_SPEED, speed);
    for command in [boots(Some(8.0)), Command::Learn(wave), snare] {
        rig.world.command(guard, command).unwrap();
    }
    assert_eq!(look(&rig), (5.0, Err(Refusal::Unknown), true));
    rig.run(60);
    assert_eq!(look(&rig), (8.0, Ok(()), false));
    for command in [
        boots(None),
        Command::Forget(wave),
        Command::RemoveEffect(effect),
    ] {
        rig.world.command(guard, command).unwrap();
    }
    rig.run(1);
    assert_eq!(look(&rig), (5.0, Err(Refusal::Unknown), true));
    let refused = rig.world.command(guard, boots(Some(f64::NAN)));
    assert_eq!(refused, Err(CommandError::NotFinite));
}

#[test]
fn a_posed_unit_is_hit_where_it_was_put_and_leaves_a_push_to_the_game() {
    let mut rig = Rig::new(CONTENT);
    let (guard, thief) = (rig.spawn("guard", 1, 0.0), rig.spawn("guard", 2, 50.0));
    let position = Vec3::new(0.0, 0.0, 6.0);
    let pose = Command::Pose {
        position,
        facing_degrees: 180.0,
    };
    rig.world.command(thief, pose).unwrap();
    rig.run(1);
    rig.cast(guard, "shoot", thief);
    assert_eq!(rig.taken(thief), [10]);

    rig.cast(guard, "shove", thief);
    rig.run(5);
    assert_eq!(rig.unit(thief).position(), position);
    assert_eq!(rig.unit(thief).shove(), Some(Vec3::new(0.0, 0.0, 6.0)));
    rig.world.command(thief, Command::Unpose).unwrap();
    rig.run(30);
    assert!((rig.unit(thief).position().z - 8.0).abs() < 1e-3);
}

/// Rises for as many ticks as its input said, counting them down in its own state.
struct Lift;

impl Hooks for Lift {
    fn move_unit(&self, motion: &mut Motion<'_>) {
        motion.state[15] += motion.input[0];
        if let Some(left) = motion.state[15].checked_sub(1) {
            motion.state[15] = left;
            motion.advance(Vec3::Y);
        }
    }
}

#[test]
fn a_movers_own_state_carries_on_without_input_and_is_restored_with_the_world() {
    let mut rig = Rig::new(CONTENT);
    let guard = rig.spawn("guard", 1, 0.0);
    let mut input = Input::default();
    input.host[0] = 4;
    rig.world.set_input(guard, input);
    rig.step(&mut Lift);
    rig.world.set_input(guard, Input::default());
    let saved = rig.world.clone();
    for _ in 0..2 {
        (0..10).for_each(|_| rig.step(&mut Lift));
        assert_eq!(rig.unit(guard).position().y, 4.0);
        rig.world.clone_from(&saved);
    }
}

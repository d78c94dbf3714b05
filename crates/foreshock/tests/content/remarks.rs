use foreshock::content::Severity;

use crate::pack;

/// Asserts that the lines which end in `# words` get such a remark, and that no others get one.
#[track_caller]
fn remarks(severity: Severity, text: &str) {
    let all = pack(&[text]).check();
    assert!(!all.has_errors(), "{all}");
    let found: Vec<_> = all
        .iter()
        .filter(|remark| remark.severity() == severity)
        .collect();
    let marked = (1..)
        .zip(text.lines())
        .filter_map(|(line, text)| Some((line, text.split_once("# ")?.1)));
    assert_eq!(found.len(), marked.clone().count(), "{all}");
    for (remark, (line, words)) in found.iter().zip(marked) {
        assert!(
            remark.line() == Some(line) && remark.message().contains(words),
            "{remark}"
        );
    }
}

#[test]
fn what_is_unused_or_never_runs_gets_a_warning() {
    remarks(
        Severity::Warning,
        "[match]
        [[spawn]]
        effects = ['ward']
        [const]
        spare = 1 # never used
        [unit.u]
        abilities = ['child']
        [ability.parent]
        on_pulse = [{ cue = 'c' }] # never runs
        [ability.child]
        extends = 'parent'
        [ability.orphan] # never used
        on_cast = [{ cue = 'c', else = [] }] # without an `if`
        [effect.ward]
        [tag.stunned]
        [stat.luck] # never used",
    );
}

#[test]
fn a_number_that_cannot_mean_what_it_says_gets_a_warning() {
    remarks(
        Severity::Warning,
        "[unit.u]
        effects = ['e']
        [effect.e]
        on_apply = [
            { damage = '5-10' }, # comes to 0
            { heal = -5 }, # comes to 0
            { damage = 0 },
        ]
        modifiers = [
            { stat = 'move_speed', increase = -30 }, # is -3000%
            { stat = 'move_speed', increase = 25 }, # is 2500%
            { stat = 'move_speed', increase = '900%' },
            { stat = 'move_speed', increase = -1 },
            { stat = 'move_speed', add = 25 },
        ]",
    );
}

#[test]
fn a_word_from_other_games_leads_to_ours() {
    for (text, help) in [
        ("[buff.b]", "`effect`?"),
        ("[effect.e]\non_tick = []", "`on_pulse`?"),
        (
            "[effect.e]\non_apply = [{ heal = 'caster.health' }]",
            "`source`?",
        ),
        (
            "[effect.e]\non_apply = [{ heal = 'target.hp' }]",
            "`health`?",
        ),
        ("[effect.e]\non_apply = [{ heal = '2d6' }]", "roll(1, 6)"),
    ] {
        let errors = foreshock::Rules::from_toml(text).unwrap_err().to_string();
        assert!(errors.contains(help), "{errors}");
    }
}

#[test]
fn each_unpredicted_step_or_hook_gets_a_note_with_its_reason() {
    remarks(
        Severity::Note,
        "[host]
        actions = ['loot', { name = 'shake', predictable = true }]
        conditions = ['raining']
        events = ['drank']
        [damage.wild]
        crit = 'secret_chance(5%)'
        [unit.pet]
        [ability.a]
        aim = 'unit'
        on_cast = [
          { damage = 'roll(1, 6)' },
          { let = 'luck', value = 'secret_roll(1, 6)' }, # secret roll
          { damage = 'luck' }, # secret roll
          { damage = 1, type = 'wild' }, # its type `wild`
          { if = 'raining()', do = [ # host condition
            { damage = 1 },
          ] },
          { summon = 'pet' }, # makes units
          { revive = 1 }, # brings units back
          { damage = 1, if = 'ready(source, a)' },
          { damage = 1, if = 'ready(target, a)' }, # cooldown
          { call = 'loot' }, # `predictable`
          { call = 'shake' },
        ]
        [object.o]
        rewind = false
        on_hit = [{ damage = 1 }] # rewind
        [effect.e] # a key reads a secret roll
        duration = 'secret_roll(1, 3) * 1s'
        on_dealt = [{ heal = 1 }]
        on_kill = [{ heal = 1 }] # death
        on_taken = [{ heal = 1 }] # other units
        on_event.drank = [{ heal = 1 }] # host events
        before_taken = [
          { set = 'amount', value = 1 },
          { damage = 1 }, # only `set` and `cancel`
        ]",
    );
}

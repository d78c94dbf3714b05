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
            { stat = 'move_speed', increase = '3 * 5' }, # is 1500%
            { stat = 'move_speed', add = '15%' }, # just 0.15
            { stat = 'cast_speed', add = '15%' },
            { stat = 'move_speed', multiply = '-15%' }, # negative
            { stat = 'move_speed', increase = -1 },
            { stat = 'move_speed', add = 25 },
        ]",
    );
}

#[test]
fn a_percentage_beside_an_amount_gets_a_warning_and_beside_a_share_none() {
    remarks(
        Severity::Warning,
        "[stat.crit]
        [resource.heat]
        max = 1
        [resource.mana]
        regen = '2%' # just 0.02
        [unit.u]
        abilities = ['a']
        effects = ['e']
        [ability.a]
        cost = { mana = '10%', heat = '10%' } # just 0.1
        [effect.e]
        absorb = '20%' # just 0.2
        on_dealt = [
            { damage = 'amount - 25%' }, # just 0.25
            { damage = '10% + roll(5, 9)' }, # just 0.1
            { damage = 1, if = '30% >= source.mana' }, # just 0.3
            { heal = '50%' }, # just 0.5
            { gain = 'mana', amount = '-5%' }, # just -0.05
            { damage = 'amount * (1 + 10%)', if = 'chance(source.crit + 5%)' },
            { damage = 1, if = 'target.health / target.max_health < 50%' },
            { damage = 1, if = 'target.health < 50% * target.max_health' },
            { damage = 1, if = 'source.heat > 50% and source.mana > 0%' },
        ]",
    );
}

#[test]
fn a_benefit_for_enemies_gets_a_warning() {
    remarks(
        Severity::Warning,
        "[unit.u]
        abilities = ['a', 'b']
        [ability.a]
        aim = 'unit'
        on_cast = [
            { heal = 5 }, # goes to an enemy
            { heal = 5, to = 'source' },
            { do = [{ heal = 5 }], to = 'source' },
            { heal = 5, to = { area = 5 } }, # goes to an enemy
            { heal = 5, to = { area = 5, who = 'enemies' } },
            { reduce_cooldown = 'a', to = { ray = 5 } }, # each selected enemy
            { gain = 'health', amount = '-2 * source.move_speed', to = { area = 5 } },
            { do = [{ gain = 'health', amount = 1 }], to = { area = 5 } },
            { revive = 5, to = { area = 5, who = 'allies' } }, # only the living
        ]
        [ability.b]
        aim = 'unit'
        who = 'allies'
        on_cast = [{ heal = 5 }, { revive = 5 }]",
    );
}

#[test]
fn an_object_that_may_never_end_gets_a_warning() {
    let spawns = ["shot", "ball", "zone", "lob", "trap", "aura", "fuse"];
    let spawns = spawns
        .map(|name| format!("{{ spawn = '{name}' }},"))
        .concat();
    remarks(
        Severity::Warning,
        &format!(
            "unit.u.abilities = ['a']
            ability.a.on_cast = [{spawns}]
            object.base = {{ speed = 9 }}
            object.shot = {{ extends = 'base', range = 9 }}
            object.ball = {{ speed = 9, gravity = 9, scenery = 'bounce' }} # never end
            object.zone = {{ radius = 9, range = 9 }} # never end
            object.lob = {{ speed = 9, gravity = 9 }}
            object.trap = {{ on_hit = [{{ damage = 1 }}] }}
            object.aura = {{ attach = 'source' }}
            object.fuse = {{ on_spawn = [{{ after = '1s', do = [{{ destroy = true }}] }}] }}"
        ),
    );
}

#[test]
fn a_number_that_the_engine_would_cut_gets_a_warning() {
    remarks(
        Severity::Warning,
        "[resource.health]
        max = 1e13 # cut to 1000000000000
        [unit.u]
        stats = { max_health = 1e13 } # cut to 1000000000000
        abilities = ['a']
        [effect.e]
        [ability.a]
        aim = 'self'
        charges = 70000 # cut to 65535
        on_cast = [
            { damage = 1e10 }, # cut to 4294967295
            { damage = 1, to = { ray = 5, count = 300 } }, # cut to 256
            { apply = 'e', stacks = 3 }, # only one stack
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
          { set = 'amount', value = 'stacks(bearer, e, target)' },
          { set = 'amount', value = 'stacks(target, e, source)' }, # applier
          { damage = 1 }, # only `set` and `cancel`
        ]",
    );
}

use crate::{casting, errors, load, refused};

#[test]
fn an_error_inside_a_formula_has_its_column_source_line_and_suggestion() {
    let text = "[stat.power]\n[ability.jab]\non_cast = [{ cue = 'é', if = '2 < source.pwoer' }]";
    let expected = "\
error: unknown stat or resource `pwoer`
 --> 0.toml:3:42
  |
3 | on_cast = [{ cue = 'é', if = '2 < source.pwoer' }]
  |                                          ^^^^^
  |
  = help: did you mean `power`?";
    assert_eq!(errors(text).to_string(), expected);
}

#[test]
fn a_multi_line_formula_is_blamed_on_the_right_line() {
    let found = errors(&casting("{ damage = '''\n1 +\n  oops''' }"));
    assert_eq!((found[0].line(), found[0].column()), (Some(5), Some(3)));
}

#[test]
fn every_problem_is_reported_in_one_run_and_only_once() {
    let text = "\
[ability.a]
cooldown = 2s
cast_tme = '1s'
on_cast = [{ spawn = 'arow', count = 'one + two' }]
[ability.b]
extends = 'a'
[object.arrow]
who = 'enemy'
";
    let found = errors(text);
    let lines: Vec<_> = found.iter().map(|error| error.line().unwrap()).collect();
    assert_eq!(lines, [2, 3, 4, 4, 4, 8], "{found}");
}

#[test]
fn a_slip_in_the_toml_is_named_without_a_trail_of_echoes() {
    let rest = "\n[ability.b]\naim = 'unit'\n[unit.u]\nabilities = ['a', 'b']";
    for (slip, words) in [
        ("on_cast = [{ cue = 'c' }", "closing bracket"),
        ("on_cast = [{ cue = 'c' } { cue = 'd' }]", "missing comma"),
        ("cooldown = \"1s", "expected `\"`"),
        ("cooldown = “1s”", "straight quotes"),
        ("range =\u{a0}5", "no-break space"),
        ("range = 5\rcharges = 2", "line endings"),
    ] {
        refused(&format!("[ability.a]\n{slip}{rest}"), words);
    }
}

#[test]
fn mistakes_in_tables_are_named() {
    for (text, words) in [
        ("[abilty.a]", "did you mean `ability`"),
        ("[ability]\ncooldown = '1s'", "[ability.NAME]"),
        ("[[ability]]", "single brackets"),
        ("[ability.fire-ball]", "`fire_ball`"),
        ("[ability.a]\nCooldown = '1s'", "did you mean `cooldown`"),
        ("[ability.a]\naim = 'units'", "did you mean `unit`"),
        ("[ability.a]\nrepeat = true", "`cooldown`"),
        ("[ability.a]\ngroup_cooldown = '1s'", "needs a `group`"),
        ("[ability.a]\ncooldown = '-1s'", "cannot be negative"),
        ("[ability.a]\ncharges = 0", "at least 1"),
        ("[ability.a]\nrange = nan", "not finite"),
        ("[ability.a]\ncost = { mana = 1 }", "[resource.mana]"),
        ("[ability.a]\non_cast = { cue = 'x' }", "square brackets"),
        ("[unit.u]\nstats = { health = 1 }", "`max_health`"),
        ("[unit.u]\nradius = 'self.move_speed'", "constant"),
        ("[object.o]\nradius = 1\nbox = [1, 1, 1]", "not both"),
        ("[effect.e]\nmodifiers = [{ stat = 'move_speed' }]", "`add`"),
        ("[stat.mana]\n[resource.mana]", "both a stat and a resource"),
        ("[[spawn]]\nunit = 'u'", "`[match]`"),
        ("format = 2\n[novelty.x]", "format 2"),
        ("[effect.e]\non_event.opened = []", "events = [\"opened\"]"),
    ] {
        refused(text, words);
    }
}

#[test]
fn mistakes_in_steps_are_named() {
    for (steps, words) in [
        ("{ damage = 1, heal = 1 }", "one verb"),
        ("{ if = true }", "no verb"),
        ("{ damage = 1, stacks = 2 }", "unknown key `stacks`"),
        ("{ damage = 1, to = 'sorce' }", "did you mean `source`"),
        ("{ damage = 1, to = { cone = 90 } }", "needs `range`"),
        ("{ damage = 1, to = { aera = 5 } }", "did you mean `area`"),
        ("{ gain = 'health' }", "needs `amount`"),
        ("{ interrupt = false }", "only be `true`"),
        ("{ call = 'loot' }", "actions = [\"loot\"]"),
    ] {
        refused(&casting(steps), words);
    }
}

#[test]
fn a_hook_refuses_what_it_cannot_provide() {
    for (text, words) in [
        (
            casting("{ damage = 'amount' }"),
            "`amount` is not available",
        ),
        (casting("{ damage = 'dealt' }"), "after a `damage` step"),
        (casting("{ damage = 'index' }"), "selector"),
        (casting("{ heal = 1, to = 'bearer' }"), "an effect's hooks"),
        (casting("{ destroy = true }"), "an object's hooks"),
        (casting("{ cancel = true }"), "before-hook"),
        (
            casting("{ do = [{ let = 'n', value = 1 }] }, { damage = 'n' }"),
            "its own list",
        ),
        (
            "[ability.a]\non_cast = [{ damage = 1, to = { chain = 2, range = 5 } }]".into(),
            "target",
        ),
        (
            "[object.o]\non_hit = [{ damage = 'charge' }]".into(),
            "pass it on",
        ),
        (
            "[object.o]\non_destroy = [{ damage = 1 }]".into(),
            "needs a target",
        ),
        ("[stat.s]\nbonus = 'source.health'".into(), "`self`"),
        (
            "[stat.s]\nbonus = 'roll(1, 2)'".into(),
            "`roll` is not available",
        ),
        (
            "[damage.d]\ncrit = 'crit'".into(),
            "`crit` is not available",
        ),
        (
            "[effect.e]\nbefore_effect = [{ set = 'amount', value = 1 }]".into(),
            "before_taken",
        ),
        (
            "[effect.e]\nbefore_taken = [{ after = '1s', do = [{ cancel = true }] }]".into(),
            "after",
        ),
    ] {
        refused(&text, words);
    }
}

#[test]
fn selectors_recipients_and_earlier_steps_widen_what_a_step_sees() {
    load(
        "[ability.a]
        on_cast = [
          { to = { area = 5, where = 'target.health < 50' }, do = [{ damage = 'index + hit_height' }] },
          { to = 'source', after = '1s', do = [{ heal = 'dealt * charge' }] },
          { let = 'me', value = 'source' },
          { heal = 'me.max_health + distance(me, point)', to = 'me' },
        ]",
    );
}

#[test]
fn cycles_are_traced() {
    refused(
        "[tag.a]\nextends = 'b'\n[tag.b]\nextends = 'a'",
        "b -> a -> b",
    );
    refused("[const]\na = 'b + 1'\nb = 'a'", "b -> a -> b");
    refused(
        "[stat.a]\nbonus = 'self.b'\n[stat.b]\nmax = 'self.a'",
        "b -> a -> b",
    );
    let modifier = "[effect.e]\nmodifiers = [{ stat = 'max_health', add = 'self.health' }]";
    refused(modifier, "cycle");
}

#[test]
fn every_creator_must_provide_the_let_that_is_read_further_down() {
    let chain = "
        [object.bolt]
        on_hit = [{ after = '1s', do = [{ apply = 'burn' }] }]
        [effect.burn]
        duration = 'span'
        on_expire = [{ spawn = 'bolt' }]
    ";
    let good = casting("{ let = 'span', value = '2s' }, { spawn = 'bolt' }") + chain;
    load(&good);
    let second = |steps: &str| format!("{good}[ability.b]\non_cast = [{steps}]");
    refused(&second("{ spawn = 'bolt' }"), "0.toml:11 creates it");
    refused(
        &second("{ let = 'span', value = 2 }, { spawn = 'bolt' }"),
        "also given as a number",
    );
    refused(
        &format!("{good}[unit.u]\neffects = ['burn']"),
        "not provided",
    );
}

#[test]
fn one_let_name_can_have_different_types_in_unrelated_abilities() {
    load(
        "[ability.a]
        on_cast = [{ let = 'v', value = 3 }, { spawn = 'fast' }]
        [ability.b]
        on_cast = [{ let = 'v', value = '3s' }, { spawn = 'brief' }]
        [object.fast]
        speed = 'v'
        [object.brief]
        lifetime = 'v'",
    );
}

#[test]
fn an_object_attaches_to_the_target_only_if_every_spawner_has_one() {
    let good = casting("{ spawn = 'mark' }") + "[object.mark]\nattach = 'target'\n";
    load(&good);
    refused(
        &(good + "[ability.b]\non_cast = [{ spawn = 'mark' }]"),
        "0.toml:7 has none",
    );
}

#[test]
fn host_calls_follow_their_declarations() {
    let host = "[host]
        actions = ['ping', { name = 'loot', with = ['gold'] }]
        conditions = [{ name = 'indoors', with = ['who'] }]
        selectors = ['party']
        events = [{ name = 'drank', with = ['size'] }]
        [effect.e]
        on_event.drank = [{ heal = 'size' }]\n";
    let with = |steps| host.to_owned() + &casting(steps);
    load(&with(
        "{ call = 'ping', with = { any = 1 }, if = 'indoors(source)', to = { host = 'party' } }",
    ));
    refused(
        &with("{ call = 'loot', with = { glod = 1 } }"),
        "did you mean `gold`",
    );
    refused(&with("{ call = 'loot', if = 'indoors()' }"), "indoors(who)");
    refused(&with("{ call = 'party' }"), "not one of the host's actions");
}

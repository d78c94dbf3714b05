use std::time::Duration;

use foreshock::content::{Pack, Query, parse_duration, parse_fraction};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{casting, load, refused};

/// Whether a constant condition is true. A size must be above 0, so only then does this load.
fn holds(condition: &str) -> bool {
    let mut pack = Pack::new();
    pack.add_file(
        "size.toml",
        format!("[unit.u]\nradius = 'if({condition}, 1, 0)'"),
    );
    let result = pack.compile().inspect_err(|errors| {
        assert!(errors[0].message().contains("above 0"), "{errors}");
    });
    result.is_ok()
}

#[test]
fn constant_formulas_have_their_usual_values() {
    for condition in [
        "1 + 2 * 3 == 7 and (1 + 2) * 3 == 9",
        "10 - 3 - 2 == 5 and 12 / 3 / 2 == 2 and -2 * -3 == 6",
        "true or false and false",
        "not 1 > 2 and not false",
        "30% == 0.3 and .5 == 50 % and 1_000 == 1e3",
        "1500ms == 1.5 s and 2 MIN / 1s == 120 and 2 * 1s == 4s / 2",
        "1 / 0 == 0 and sqrt(-1) == 0 and pow(2, 10) == 1024",
        "min(3, 1, 2) == 1 and max(1s, 2s) == 2s and clamp(9, 0, 5) == 5 and clamp(-9, 0, 5) == 0",
        "round(2.5) == 3 and floor(-0.5) == -1 and ceil(0.1) == 1 and abs(-2) == 2 and mod(-1, 3) == 2",
        "select(1.9, 5, 6, 7) == 6 and select(9, 5, 6) == 6 and select(-1, 5, 6) == 5",
        "TRUE AND Max(1, 2) >= 2 Or NOT 1 != 1",
    ] {
        assert!(holds(condition), "{condition}");
        assert!(!holds(&format!("not ({condition})")), "not {condition}");
    }
}

#[test]
fn mistakes_in_formulas_are_named() {
    for (formula, words) in [
        ("", "expected a number, a name or `(`"),
        ("(1 + 2", "expected `)`"),
        ("max(1 2)", "expected `,` or `)`"),
        ("1,5", "decimals take a point"),
        ("2 ^ 3", "pow(a, b)"),
        ("7 % 2", "mod(a, b)"),
        ("if(true && true, 1, 2)", "write `and`"),
        ("1 + 2s", "cannot add a number and a duration"),
        ("2days", "`ms`, `s`, `min` or `h`"),
        ("true", "expected a number, found a condition"),
        ("target", "expected a number, found a unit"),
        ("if(1 < 2 < 3, 1, 2)", "join comparisons"),
        ("if(chance(30), 1, 2)", "did you mean `30%`"),
        ("roll(20, 10)", "write `10, 20`"),
        ("clamp(1, 2)", "clamp(value, low, high)"),
        ("flor(1)", "did you mean `floor`"),
        ("move_speed", "source.move_speed"),
        ("if(has(target, stuned), 1, 2)", "did you mean `stunned`"),
        ("1e999", "too large"),
    ] {
        refused(&casting(&format!("{{ damage = '{formula}' }}")), words);
    }
}

#[test]
fn a_packs_own_names_shadow_built_in_ones() {
    load(
        &(casting("{ let = 'charge', value = '2s' }, { push = 'index', over = 'charge' }")
            + "[const]\nindex = 3"),
    );
    load(&(casting("{ damage = 'source.2h', if = 'has(target, 9mm)' }") + "[stat.2h]\n[tag.9mm]"));
}

#[test]
fn literals_are_read_as_people_type_them() {
    for text in [
        "1500ms",
        "1.5s",
        " 1.5 s ",
        "1.5S",
        "0.025 min",
        "1.5 sec",
        "1.5Seconds",
        "1500msec",
    ] {
        assert_eq!(
            parse_duration(text),
            Ok(Duration::from_millis(1500)),
            "{text}"
        );
    }
    for text in ["", "1.5", "-1s", "1,5s", "1s 2s", "1e300s", "soon"] {
        assert!(parse_duration(text).is_err(), "{text}");
    }
    assert_eq!(
        ["2%", "2 %", "0.02", "-2%"].map(parse_fraction),
        [0.02, 0.02, 0.02, -0.02].map(Ok)
    );
    assert!(parse_fraction("2s").is_err());
}

#[test]
fn a_query_sees_named_units_and_constants_and_lists_its_operands() {
    let rules = load("[const]\nfull = 100");
    let text = "mob.health + 30 == full and not has(mob, stunned)";
    let query = Query::compile(&rules, text, &["mob"]).unwrap();
    let operands: Vec<_> = query.operands().map(|(text, _)| text).collect();
    assert_eq!(
        operands,
        ["mob.health + 30", "mob.health", "has(mob, stunned)"]
    );
    assert!(query.is_condition());

    let error = Query::compile(&rules, "1 < mbo.health", &["mob"]).unwrap_err();
    assert_eq!(
        (error.span, error.help.as_deref()),
        (4..7, Some("did you mean `mob`?"))
    );
    assert!(Query::compile(&rules, "chance(50%)", &[]).is_err());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_compiles_or_is_blamed_on_a_part_of_itself(
        text in r"(mob|\.health|min|if|has|not |and |[-+*/(),.<=% é]|[0-9]|s){0,16}"
    ) {
        if let Err(error) = Query::compile(&load(""), &text, &["mob"]) {
            prop_assert!(text.get(error.span).is_some());
        }
    }
}

#[test]
fn a_long_unit_of_time_is_one_unless_the_pack_has_that_name() {
    let lasting = |time| load(&format!("[effect.e]\nduration = '{time}'")).hash();
    for time in ["2h", "2 H", "2.0hours", "120 minutes", "7200sec"] {
        assert_eq!(lasting(time), lasting("7200s"), "{time}");
        assert_eq!(parse_duration(time).unwrap().as_secs(), 7_200, "{time}");
    }
    assert!(parse_duration("2m").is_err());
    load(&(casting("{ damage = '2h + 1', if = 'has(target, 1h)' }") + "[tag.1h]\n[const]\n2h = 5"));
}

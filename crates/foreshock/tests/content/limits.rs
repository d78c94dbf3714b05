use foreshock::limits::*;

use crate::{casting, errors, load, refused};

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn damage(formula: &str) -> String {
    casting(&format!("{{ damage = '{formula}' }}"))
}

#[test]
fn sizes_and_counts_past_their_limits_are_refused() {
    refused(&"#".repeat(PACK_BYTES_MAX + 1), "16 MiB");
    refused(
        &repeated(DEFINITIONS_MAX + 1, |n| format!("[tag.t{n}]\n")),
        "at most 32000",
    );
    refused(
        &format!("[tag.{}]", "a".repeat(NAME_BYTES_MAX + 1)),
        "at most 128 bytes",
    );
    refused(
        &damage(&"1".repeat(FORMULA_BYTES_MAX + 1)),
        "at most 4096 bytes",
    );
    refused(
        &casting(&"{ let = 'n', value = 1 },".repeat(LETS_MAX + 1)),
        "at most 64 `let`",
    );
    let values = repeated(VALUES_MAX + 1, |n| {
        format!("{{ cue = 'c', with = {{ v{n} = 1 }} }},")
    });
    refused(&casting(&values), "more than 8 different values");
}

#[test]
fn a_file_that_would_take_gigabytes_to_parse_is_refused_first() {
    let keys = repeated(20_000, |n| format!("k{n}{} = 1\n", ".a".repeat(40)));
    for data in [format!("list = [{}]", "{a=1},".repeat(600_000)), keys] {
        refused(&format!("[tag.a.meta]\n{data}"), "768 MiB of memory");
    }
}

#[test]
fn a_file_of_rubbish_is_refused_by_its_beginning() {
    let found = errors(&"match ? ?\n".repeat(PACK_BYTES_MAX / 10));
    assert!((1..=ERRORS_MAX + 2).contains(&found.len()));
    assert_eq!(found[0].line(), Some(1));
}

#[test]
fn an_object_carries_only_so_many_lets() {
    let carrying = |count| {
        let lets = repeated(count, |n| format!("{{ let = 'v{n}', value = 1 }},"));
        let sum = repeated(count, |n| format!("+ v{n}"));
        casting(&(lets + "{ spawn = 'o' }")) + &format!("[object.o]\nspeed = '0 {sum}'")
    };
    load(&carrying(CAPTURES_MAX));
    refused(&carrying(CAPTURES_MAX + 1), "more than 8 `let`");
}

#[test]
fn deep_nesting_is_refused_before_it_overflows_the_stack() {
    for formula in [
        "(".repeat(2000),
        "-".repeat(2000),
        "1+".repeat(2000) + "1",
        "abs(".repeat(1000),
    ] {
        refused(&damage(&formula), "nests more than");
    }
    load(&damage(
        &("roll(1, 2)+".repeat(FORMULA_DEPTH_MAX - 2) + "1"),
    ));
    let nested = |depth| casting(&("{ do = [".repeat(depth) + &"] }".repeat(depth)));
    load(&nested(20));
    refused(&nested(30), "nest more than");
    assert!(errors(&nested(100_000)).len() < 5);
}

#[test]
fn content_that_multiplies_itself_is_refused() {
    let parent = casting(&"{ damage = 1 },".repeat(5_000));
    let children = repeated(5_000, |n| format!("[ability.c{n}]\nextends = 'a'\n"));
    refused(&(parent + &children), "expands to more than");
    let doubling =
        "{ spend = 'health', amount = 1, if = true, else = [".repeat(22) + &"] }".repeat(22);
    refused(&casting(&doubling), "expands to more than");
}

#[test]
fn long_chains_of_constants_parents_stats_and_effects_load() {
    let chain = |link: fn(usize, usize) -> String| repeated(5_000, |n| link(n, n + 1));
    load(&format!(
        "[const]\nc5000 = 1\n{}",
        chain(|n, next| format!("c{n} = 'c{next} + c{next}'\n"))
    ));
    load(&(chain(|n, next| format!("[tag.t{n}]\nextends = 't{next}'\n")) + "[tag.t5000]"));
    load(&(chain(|n, next| format!("[stat.s{n}]\nbonus = 'self.s{next}'\n")) + "[stat.s5000]"));
    let effects =
        chain(|n, next| format!("[effect.e{n}]\non_expire = [{{ apply = 'e{next}' }}]\n"));
    load(
        &(casting("{ let = 'v', value = 1 }, { apply = 'e0' }")
            + &effects
            + "[effect.e5000]\nabsorb = 'v'"),
    );
}

#[test]
fn a_flood_of_errors_is_cut_short_and_says_so() {
    let found = errors(&repeated(5_000, |n| format!("[tag.t{n}]\nblock = 1\n")));
    assert_eq!(found.len(), ERRORS_MAX + 2);
    assert!(found[ERRORS_MAX + 1].message().contains("stops here"));
}

#[test]
fn a_very_long_line_is_clipped_but_keeps_its_column() {
    let found = errors(&format!("[tag.a]\n{}block = 1", " ".repeat(100_000))).to_string();
    assert!(
        found.len() < 1_000 && found.contains("0.toml:2:100001"),
        "{found}"
    );
}

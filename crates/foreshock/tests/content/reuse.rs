//! What is said of named formulas, named steps and parent tags. The lab's cases play them.

use foreshock::Rules;

use crate::{casting, errors, load, pack, refused};

#[test]
fn an_error_in_a_formula_or_list_names_both_places() {
    for (template, step, words) in [
        (
            "[formula.f]\nvalue = 'amount'",
            "{ damage = '1 + f()' }",
            "not available",
        ),
        (
            "[formula.f]\nvalue = 'x + 1s'\nwith = ['x']",
            "{ damage = 'f(2)' }",
            "cannot add",
        ),
        (
            "[steps.s]\ndo = [{ destroy = true }]",
            "{ run = 's' }",
            "not available",
        ),
        (
            "[steps.s]\ndo = [{ apply = 'e' }]\nwith = ['e']",
            "{ run = 's', with.e = 'health' }",
            "unknown effect `health`",
        ),
    ] {
        let said = pack(&[template, &casting(step)])
            .compile()
            .unwrap_err()
            .to_string();
        for wanted in ["--> 0.toml:2:", "used at 1.toml:3", words] {
            assert!(said.contains(wanted), "{wanted}\n{said}");
        }
    }
}

#[test]
fn a_wrong_use_is_refused() {
    let both = "[formula.f]\nwith = ['x']\nvalue = 'x'\n[steps.s]\nwith = ['x']\ndo = []\n";
    for (step, words) in [
        ("{ damage = 'f()' }", "write `f(x)`"),
        ("{ damage = 'f' }", "call it"),
        ("{ run = 'z' }", "did you mean `s`"),
        ("{ run = 's' }", "needs `x`"),
        ("{ run = 's', with.y = 1 }", "takes no `y`"),
        ("{ run = 's', with.x = 'nothing' }", "unknown name"),
        (
            "{ run = 's', with.x = 1 }, { damage = 'x' }",
            "unknown name `x`",
        ),
    ] {
        refused(&format!("{both}{}", casting(step)), words);
    }
    refused("[formula.f]\nvalue = '1 +'", "expected a number");
    refused("[formula.f]", "needs `value`");
}

#[test]
fn recursion_is_an_error() {
    let call = casting("{ damage = 'f()' }");
    refused(&format!("{call}[formula.f]\nvalue = 'f()'"), "cycle");
    refused(
        &format!("{call}[formula.f]\nvalue = 'g()'\n[formula.g]\nvalue = 'f()'"),
        "g -> f -> g",
    );
    refused("[const]\nc = 'f()'\n[formula.f]\nvalue = 'c'", "cycle");
    let run = casting("{ run = 'a' }");
    refused(
        &format!("{run}[steps.a]\ndo = [{{ run = 'b' }}]\n[steps.b]\ndo = [{{ run = 'a' }}]"),
        "a -> b -> a",
    );
    refused("[tag.a]\nparent = 'b'\n[tag.b]\nparent = 'a'", "cycle");
    refused(
        "[formula.f]\nvalue = 'self.s'\n[stat.s]\nbonus = 'f()'",
        "cycle",
    );
}

#[test]
fn what_multiplies_itself_or_nests_too_deep_is_refused() {
    let chain = |count: usize, link: fn(usize, usize) -> String| {
        (0..count).map(|it| link(it, it + 1)).collect::<String>()
    };
    let doubling = chain(30, |n, next| {
        format!("formula.f{n}.value = 'f{next}() + f{next}()'\n")
    });
    refused(
        &format!(
            "{doubling}formula.f30.value = 1\n{}",
            casting("{ damage = 'f0()' }")
        ),
        "65536 bytes",
    );
    let deep = chain(2_000, |n, next| {
        format!("formula.f{n}.value = 'f{next}()'\n")
    });
    refused(
        &format!(
            "{deep}formula.f2000.value = 1\n{}",
            casting("{ damage = 'f0()' }")
        ),
        "128 operations",
    );
    let doubling = chain(30, |n, next| {
        format!("steps.s{n}.do = [{{ run = 's{next}' }}, {{ run = 's{next}' }}]\n")
    });
    let leaf = format!("steps.s30.do = [{{ damage = '{}1' }}]\n", " ".repeat(4_000));
    refused(
        &format!("{doubling}{leaf}{}", casting("{ run = 's0' }")),
        "expands to more than",
    );
    let deep = chain(2_000, |n, next| {
        format!("steps.s{n}.do = [{{ run = 's{next}' }}]\n")
    });
    refused(
        &format!("{deep}steps.s2000.do = []\n{}", casting("{ run = 's0' }")),
        "nest more than",
    );
    let tags = chain(17, |n, next| format!("tag.t{n}.parent = 't{next}'\n"));
    assert!(
        errors(&format!("{tags}[tag.t17]"))[0]
            .message()
            .contains("more than 16")
    );
}

#[test]
fn they_travel_with_the_pack_and_count_toward_its_hash() {
    let text = |ratio| {
        let formula =
            format!("[formula.max]\nwith = ['A']\nvalue = 'A * {ratio}'\n[const]\nc = 'max(4)'\n");
        format!(
            "{formula}[steps.s]\ndo = [{{ damage = 'c' }}]\n{}",
            casting("{ run = 's' }")
        )
    };
    let rules = load(&text(2));
    assert_eq!(
        Rules::from_toml(rules.to_toml()).unwrap().hash(),
        rules.hash()
    );
    assert_ne!(load(&text(3)).hash(), rules.hash());
}

//! Any text is a formula or has an error that points inside it, as a query and in a hook.

#![no_main]

use std::sync::LazyLock;

use foreshock::Rules;
use foreshock::content::{Pack, Query, parse_duration, parse_fraction};

/// `before_taken` provides most names, and the selector the rest.
const PACK: &str = "
const.half = 0.5
host.conditions = [{ name = 'near', with = ['who', 'range'] }]
stat.power = {}
damage.fire = {}
ability.jab = {}
effect.burn.before_taken = [{ let = 'v', value = 1, to = { area = 1 } }]
";

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::from_toml(PACK).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let errors = [
        Query::compile(&RULES, text, &["source", "target"]).err(),
        parse_duration(text).err(),
        parse_fraction(text).err(),
    ];
    for error in errors.into_iter().flatten() {
        assert!(text.get(error.span).is_some());
    }

    let mut pack = Pack::new();
    pack.add_file("pack.toml", PACK);
    pack.set("effect.burn.before_taken.0.value", text);
    if let Err(errors) = pack.compile() {
        std::hint::black_box(errors.to_string());
    }
});

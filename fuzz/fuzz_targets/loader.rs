//! Any text either gives errors that can be printed, or rules that survive being written out.
//!
//! Text after a form feed is an overlay, and after a second one a `KEY=VALUE` override.

#![no_main]

use foreshock::Rules;
use foreshock::content::Pack;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\x0c');
    let mut pack = Pack::new();
    pack.add_file("pack.toml", parts.next().unwrap_or(""));
    if let Some(overlay) = parts.next() {
        pack.add_overlay("overlay.toml", overlay);
    }
    if let Some((key, value)) = parts.next().and_then(|setting| setting.split_once('=')) {
        pack.set(key, value);
    }

    let problems = pack.check();
    std::hint::black_box(problems.to_string());
    if !problems.has_errors() {
        let rules = pack.compile().unwrap();
        let again = Rules::from_toml(rules.to_toml()).unwrap();
        assert_eq!(rules.hash(), again.hash());
        assert_eq!(rules.to_toml(), again.to_toml());
    }
});

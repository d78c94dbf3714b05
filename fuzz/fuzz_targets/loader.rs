//! Any text either gives errors that can be printed, or rules that survive being written out.
//!
//! Text after a form feed is an overlay, and after a second one a `KEY=VALUE` override. A vertical
//! tab in the pack's own text starts the file `t.csv`.

#![no_main]

use foreshock::Rules;
use foreshock::content::Pack;
use foreshock::content::editor::Index;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\x0c');
    let mut pack = Pack::new();
    let own = parts.next().unwrap_or("");
    let (toml, csv) = own.split_once('\x0b').unwrap_or((own, ""));
    pack.add_file("pack.toml", toml);
    pack.add_file("t.csv", csv);
    if let Some(overlay) = parts.next() {
        pack.add_overlay("overlay.toml", overlay);
    }
    if let Some((key, value)) = parts.next().and_then(|setting| setting.split_once('=')) {
        pack.set(key, value);
    }

    // An editor's cursor can be anywhere in such a text.
    let normalized = pack.files().next().map_or("", |file| file.1).to_owned();
    let offset = normalized.floor_char_boundary(text.len() * 7 % (normalized.len() + 1));
    let index = Index::new(vec![("pack.toml".to_owned(), normalized)]);
    std::hint::black_box(index.complete(0, offset, &pack));

    let problems = pack.check();
    std::hint::black_box(problems.to_string());
    if !problems.has_errors() {
        let rules = pack.compile().unwrap();
        let again = Rules::from_toml(rules.to_toml()).unwrap();
        assert_eq!(rules.hash(), again.hash());
        assert_eq!(rules.to_toml(), again.to_toml());
    }
});

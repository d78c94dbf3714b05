use std::fs;
use std::path::Path;

use foreshock::content::{Pack, Severity};
use foreshock::{AbilityId, Rules};

use crate::{load, pack};

const JAB: &str = "\
[ability.jab]
aim = 'unit'
cooldown = '1.5s'
meta = { name = 'Coup d’épée', text = '''
one
two''' }
on_cast = [{ damage = 'max(4, source.move_speed)', to = 'target' }]
";

fn read(path: &Path) -> Rules {
    Pack::read(path).unwrap().compile().unwrap()
}

#[test]
fn a_byte_order_mark_crlf_and_a_folder_with_spaces_change_nothing() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("My Game é");
    fs::create_dir(&folder).unwrap();
    fs::write(
        folder.join("JAB.TOML"),
        format!("\u{feff}{}", JAB.replace('\n', "\r\n")),
    )
    .unwrap();
    let rules = read(&folder);
    assert_eq!(rules.to_toml(), load(JAB).to_toml());
    let meta = rules.meta(rules.find::<AbilityId>("jab").unwrap());
    assert_eq!(meta.get("name").text(), Some("Coup d’épée"));
    assert_eq!(meta.get("text").text(), Some("one\ntwo"));
}

#[test]
fn utf_16_with_a_byte_order_mark_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("\u{feff}{}", JAB.replace('\n', "\r\n"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
        fs::write(folder.path().join("jab.toml"), bytes).unwrap();
        assert_eq!(read(folder.path()).to_toml(), load(JAB).to_toml());
    }
}

/// The names of the files that `check` says are left out.
fn left_out(pack: &Pack) -> Vec<String> {
    let found = pack.check().into_iter();
    let found = found.filter(|it| it.severity() == Severity::Warning && it.line().is_none());
    let name = |file: &str| Path::new(file).file_name().unwrap().display().to_string();
    found.map(|it| name(it.file())).collect()
}

#[test]
fn other_tools_files_are_left_out_of_a_pack() {
    let files = [
        ("jab.toml", JAB),
        ("Cargo.toml", "[package]\nname = 'game'\n[patch.crates-io]"),
        ("tombi.toml", "[format.rules]\nindent-width = 2"),
        ("netlify.toml", "[build]\npublish = 'web'"),
        ("melee/cargo.toml", "[object.cargo]"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut in_memory = Pack::new();
    for name in ["melee", "target"] {
        fs::create_dir(folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("target/CACHEDIR.TAG"), "").unwrap();
    fs::write(folder.path().join("target/jab.toml"), JAB).unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
        in_memory.add_file(name, text);
    }
    let expected = load(&format!("{JAB}[object.cargo]")).hash();
    for pack in [Pack::read(folder.path()).unwrap(), in_memory] {
        assert_eq!(pack.compile().unwrap().hash(), expected);
        assert_eq!(left_out(&pack), ["netlify.toml"]);
    }
}

#[test]
fn a_file_that_resembles_content_is_never_left_out() {
    for text in [
        "[abilty.bash]",
        "[spell.bash]",
        "[mach]",
        "[[spawn]]",
        "[ability.b]\n[build]",
        "some notes",
    ] {
        assert!(pack(&[JAB, text]).compile().is_err(), "{text}");
    }
    let lookalike = "[tag.a]\nmeta.list = [\n['match'],\n]\nmeta.text = '''\n[match]'''";
    let rules = pack(&[JAB, lookalike]).compile().unwrap();
    assert!(rules.find::<foreshock::TagId>("a").is_some());
}

#[cfg(unix)]
#[test]
fn lock_links_dangling_links_and_loops_do_not_break_a_pack() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    fs::write(path.join("jab.toml"), JAB).unwrap();
    for (link, target) in [
        (".#jab.toml", "ada@desk.4242"),
        ("art", "unmounted/art"),
        ("gone.toml", "moved.toml"),
        ("here", "."),
        ("knot", "knot"),
    ] {
        std::os::unix::fs::symlink(target, path.join(link)).unwrap();
    }
    assert_eq!(read(path).hash(), load(JAB).hash());
    assert_eq!(left_out(&Pack::read(path).unwrap()), ["gone.toml"]);
}

#[test]
fn another_encoding_gets_a_message_that_says_so() {
    let text = "[tag.a]\nmeta = { name = 'é' }";
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let latin1 = text.chars().map(|letter| letter as u8).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    for (bytes, line) in [(utf16("[tag.a]"), 1), (latin1, 2)] {
        fs::write(&path, bytes).unwrap();
        let errors = Pack::read(&path).unwrap_err();
        assert!(errors[0].message().contains("not UTF-8"), "{errors}");
        assert_eq!(errors[0].line(), Some(line));
    }
}

#[test]
fn a_folder_includes_subfolders_but_not_scenarios_or_hidden_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    assert!(
        Pack::read(path).unwrap_err()[0]
            .message()
            .contains("no content")
    );
    fs::create_dir(path.join("melee")).unwrap();
    fs::write(path.join("melee/jab.toml"), JAB).unwrap();
    fs::write(
        path.join("duel.toml"),
        "[match]\n[ability.jab]\ncooldown = '9s'",
    )
    .unwrap();
    fs::write(path.join("._jab.toml"), [0, 5, 22, 7]).unwrap();
    fs::write(path.join("notes.txt"), "later").unwrap();
    assert_eq!(read(path).hash(), load(JAB).hash());
    assert!(
        Pack::read(path.join("absent")).unwrap_err()[0]
            .message()
            .contains("cannot read")
    );
}

#[test]
fn the_hash_ignores_spelling_layout_and_meta() {
    let retyped = "
        format = '1' # a comment
        ability.jab.cooldown = \"1500 MS\"
        ability.jab.aim = 'Unit'
        [[ability.jab.on_cast]]
        to = 'TARGET'
        damage = 'MAX( 4.0 , Source.move_speed )'
    ";
    assert_eq!(load(retyped).hash(), load(JAB).hash());
    for (old, new) in [
        ("1.5s", "1.6s"),
        ("'unit'", "'self'"),
        ("max(", "min("),
        ("jab", "Jab"),
    ] {
        assert_ne!(
            load(&JAB.replace(old, new)).hash(),
            load(JAB).hash(),
            "{new}"
        );
    }
    let choosing = |name| {
        load(&format!(
            "[const]\nA = 1\na = 2\n[stat.s]\ndefault = '{name} + 1'"
        ))
        .hash()
    };
    assert_ne!(choosing("A"), choosing("a"));
}

/// Clients, servers and recordings compare this number, across platforms and releases.
#[test]
fn the_hash_is_pinned() {
    assert_eq!(load(JAB).hash(), 15_736_531_693_529_983_560);
}

#[test]
fn what_is_built_in_counts_toward_the_hash_only_if_it_is_changed() {
    assert_eq!(load("").hash(), xxhash_rust::xxh3::xxh3_64(b""));
    assert_eq!(load("stat.move_speed.default = 5").hash(), load("").hash());
    for changed in ["stat.move_speed.default = 6", "tag.stunned.blocks = []"] {
        assert_ne!(load(changed).hash(), load("").hash(), "{changed}");
    }
}

#[test]
fn the_order_of_files_changes_neither_ids_nor_hash() {
    let other = "[ability.bash]\n[host]\nactions = ['ping']";
    let [a, b] = [[JAB, other], [other, JAB]].map(|files| pack(&files).compile().unwrap());
    assert_eq!((a.hash(), a.to_toml()), (b.hash(), b.to_toml()));
    let names: Vec<_> = a.all::<AbilityId>().map(|id| a.name(id)).collect();
    assert_eq!(names, ["bash", "jab"]);
}

#[test]
fn the_canonical_document_loads_to_the_same_rules() {
    let more = r#"
        [match]
        [const]
        "délai" = "2s"
        [host]
        events = [{ name = "drank", with = ["b", "a"] }]
        [tag.stunned]
        meta = { "odd key" = [1, -inf, 1979-05-27, { quote = "\"'\u0007" }], empty = {} }
        [ability.heavy]
        extends = "jab"
        cooldown = "délai"
    "#;
    let mut files = pack(&[JAB]);
    files.add_overlay("duel.toml", more);
    let rules = files.compile().unwrap();
    let again = Rules::from_toml(rules.to_toml()).unwrap();
    assert_eq!(
        (again.hash(), again.to_toml()),
        (rules.hash(), rules.to_toml())
    );
    assert!(!rules.to_toml().contains("match"));
    let heavy = again.find::<AbilityId>("heavy").unwrap();
    assert_eq!(again.meta(heavy).get("name").text(), Some("Coup d’épée"));
}

//! `foreshock lsp`, as an editor drives it. `.ci/lsp.sh` does the same with a real one.
#![cfg(unix)]

mod editor;

use editor::Editor;
use serde_json::Value;

const BASICS: &str = "\
[stat.power]
[resource.mana]
[const]
base = 10
[table.ranks]
file = 'ranks.csv'
[effect.burn]
duration = '2s'
every = '1s'
on_pulse = [{ damage = 'base' }, { damage = 'secret_roll(1, 1)' }]
[unit.mage]
stats = { power = 5, max_mana = 50 }
abilities = ['bolt']
";
const BOLT: &str = "\
[ability.bolt]
meta = { name = 'Éclair 🔥' }
cost = { mana = 5 }
on_cast = [{ let = 'size', value = 'lookup(ranks, damage, 1)' }, { spawn = 'bolt' }]
[object.bolt]
speed = 20
range = 20
on_hit = [{ damage = 'roll(1, 3) + size + source.power' }, { apply = 'burn' }]
";
const DUEL: &str = "\
[match]
pack = '../combat'
[[spawn]]
name = 'ada'
unit = 'mage'
effects = ['burn']
[[expect]]
that = 'has(ada, burn) and ada.mana == ada.max_mana'
";

fn editor() -> Editor {
    Editor::new(&[
        ("Cargo.toml", "[package]"),
        ("combat/shared/basics.toml", BASICS),
        ("combat/shared/ranks.csv", "rank,damage\n1,20"),
        ("combat/mage/bolt.toml", BOLT),
        ("other/basics.toml", "[stat.power]"),
        ("tests/duel.toml", DUEL),
    ])
}

/// The message of each error in a file, after its line and column.
fn errors(editor: &Editor, name: &str) -> Vec<String> {
    let all = editor
        .diagnostics
        .get(&editor.uri(name))
        .into_iter()
        .flatten();
    let show = |it: &Value| {
        let start = &it["range"]["start"];
        format!(
            "{}:{} {}",
            start["line"],
            start["character"],
            it["message"].as_str().unwrap()
        )
    };
    all.filter(|it| it["severity"] == 1).map(show).collect()
}

#[test]
fn errors_follow_unsaved_text_across_files() {
    let mut editor = editor();
    editor.type_in("tests/duel.toml", DUEL);
    let typo = "[effect.e]\r\nmeta = { a = 'é🔥' }\r\non_apply = [{ cue = 'c', with.'é' = '1 + source.pwoer' }]";
    editor.type_in(
        "combat/mage/new.toml",
        &typo.replace("with.'é'", "if = true, with.'𝔞'"),
    );
    assert_eq!(
        errors(&editor, "combat/mage/new.toml"),
        ["2:60 unknown stat or resource `pwoer`\ndid you mean `power`?"]
    );
    editor.type_in("combat/mage/new.toml", "");
    editor.type_in(
        "combat/shared/basics.toml",
        &BASICS
            .replace("stat.power", "stat.might")
            .replace("power =", "might ="),
    );
    assert!(errors(&editor, "combat/mage/bolt.toml")[0].starts_with("7:49 unknown stat"));
    editor.type_in(
        "combat/shared/basics.toml",
        &BASICS.replace("unit.mage", "unit.witch"),
    );
    assert!(errors(&editor, "combat/mage/bolt.toml").is_empty());
    assert!(errors(&editor, "tests/duel.toml")[0].contains("unknown unit `mage`"));
    editor.type_in("combat/shared/ranks.csv", "rank,damage\n1,20\n2,oops");
    assert!(errors(&editor, "combat/shared/ranks.csv")[0].starts_with("2:2 row 3, column B"));
}

#[test]
fn a_broken_file_hides_no_error_of_another_and_causes_none() {
    let mut editor = editor();
    editor.type_in("combat/shared/basics.toml", BASICS);
    editor.type_in(
        "combat/shared/basics.toml",
        &format!("[tag.a]\nblocks = [\n{BASICS}"),
    );
    editor.type_in("combat/mage/bolt.toml", &BOLT.replace("'burn'", "'brun'"));
    assert!(!errors(&editor, "combat/shared/basics.toml").is_empty());
    assert_eq!(
        errors(&editor, "combat/mage/bolt.toml"),
        ["7:70 unknown effect `brun`\ndid you mean `burn`?"]
    );
}

#[test]
fn completion_offers_what_is_valid_there() {
    let mut editor = editor();
    for (text, offered, left_out) in [
        ("[ab|", "ability", "cooldown"),
        ("[ability.a]\naim = 'unit'\nco|", "cooldown", "aim"),
        ("[ability.a]\naim = '|'", "point", "enemies"),
        ("[ability.a]\ncost = { | }", "mana", "power"),
        ("[ability.a]\non_cast = [{ | }]", "damage", "stacks"),
        (
            "[ability.a]\non_cast = [{ |, apply = 'burn' }]",
            "stacks",
            "damage",
        ),
        ("[[ability.a.on_cast]]\napply = |", "burn", "bolt"),
        (
            "[ability.a]\non_cast = [{ damage = 1, to = { cone = 9, |",
            "range",
            "ray",
        ),
        (
            "[ability.a]\non_cast = [{ damage = '|' }]",
            "charge",
            "target",
        ),
        (
            "[ability.a]\non_cast = [{ damage = '1 + ta|', to = { area = 5 } }]",
            "target",
            "amount",
        ),
        (
            "[ability.a]\non_cast = [\n  { let = 'n', value = 1 },\n  { cue = 'c', if = \"1 < |\n[tag.t]",
            "n",
            "size",
        ),
        (
            "[ability.a]\non_cast = [{ heal = 'source.|",
            "max_mana",
            "burn",
        ),
        (
            "[effect.e]\non_taken = [{ heal = 'max(1, |)' }]",
            "amount",
            "charge",
        ),
        (
            "[effect.e]\non_taken = [{ heal = 1, to = '|' }]",
            "bearer",
            "amount",
        ),
        ("[stat.s]\nbonus = '|'", "base", "roll"),
        ("[stat.s]\nbonus = 'stacks(self, |'", "burn", "self"),
        ("[stat.s]\nbonus = 'lookup(ranks, |'", "damage", "self"),
        ("[formula.f]\nwith = ['x1']\nvalue = '|'", "x1", "ada"),
    ] {
        let params = editor.type_in("combat/mage/new.toml", text);
        let items = editor.request("textDocument/completion", params).unwrap();
        let has = |label: &str| {
            items
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["label"] == label)
        };
        assert!(has(offered) && !has(left_out), "{text}\n{items}");
    }
}

/// Each location as its file's name and line.
fn places(locations: &Value) -> Vec<String> {
    let show = |it: &Value| {
        let file = it["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{file}:{}", it["range"]["start"]["line"])
    };
    locations.as_array().unwrap().iter().map(show).collect()
}

#[test]
fn a_name_leads_to_its_definition_and_its_uses() {
    let mut editor = editor();
    for (word, cursor, definition, uses) in [
        ("spawn = 'bolt'", "spawn = 'bo|lt'", "bolt.toml:4", 2),
        ("'burn'", "'burn|'", "basics.toml:6", 4),
        ("source.power", "source.|power", "basics.toml:0", 3),
        ("+ size", "+ s|ize", "bolt.toml:3", 2),
        ("(ranks", "(ra|nks", "basics.toml:4", 2),
    ] {
        let params = editor.type_in("combat/mage/bolt.toml", &BOLT.replace(word, cursor));
        let found = editor
            .request("textDocument/definition", params.clone())
            .unwrap();
        assert_eq!(places(&found), [definition]);
        let found = places(&editor.request("textDocument/references", params).unwrap());
        assert_eq!(found.len(), uses, "{found:?}");
    }
}

#[test]
fn a_rename_reaches_every_use_or_is_refused() {
    let mut editor = editor();
    let mut rename = |word: &str, cursor: &str, new_name: &str| {
        let mut params = editor.type_in("combat/mage/bolt.toml", &BOLT.replacen(word, cursor, 1));
        params["newName"] = new_name.into();
        editor.request("textDocument/rename", params)
    };
    let changes = rename("mana", "|mana", "focus").unwrap();
    let mut texts = [
        ("basics.toml", BASICS),
        ("bolt.toml", BOLT),
        ("duel.toml", DUEL),
    ]
    .map(|it| (it.0, it.1.to_owned()));
    for (uri, edits) in changes["changes"].as_object().unwrap() {
        let text = &mut texts.iter_mut().find(|it| uri.ends_with(it.0)).unwrap().1;
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        for edit in edits.as_array().unwrap().iter().rev() {
            let at = |end: &str, key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
            lines[at("start", "line")]
                .replace_range(at("start", "character")..at("end", "character"), "focus");
        }
        *text = lines.join("\n") + "\n";
    }
    assert_eq!(
        texts.map(|it| it.1),
        [BASICS, BOLT, DUEL].map(|it| it.replace("mana", "focus"))
    );
    assert!(
        rename("mana", "|mana", "power")
            .unwrap_err()
            .contains("taken")
    );
    assert!(
        rename("mana", "|mana", "a b")
            .unwrap_err()
            .contains("not a name")
    );
    assert!(
        rename("roll", "|roll", "die")
            .unwrap_err()
            .contains("built in")
    );
}

#[test]
fn a_hover_explains_a_key_and_says_what_an_ability_deals() {
    let mut editor = editor();
    for (word, cursor, words) in [
        ("speed", "sp|eed", &["Metres a second"][..]),
        (
            "ability.bolt",
            "ability.b|olt",
            &[
                "**26 to 28** damage",
                "**22** damage through effects",
                "effect `burn`",
                "secret roll",
            ],
        ),
        ("'burn'", "'b|urn'", &["duration = '2s'"]),
    ] {
        let params = editor.type_in("combat/mage/bolt.toml", &BOLT.replace(word, cursor));
        let hover = editor.request("textDocument/hover", params).unwrap();
        let text = hover["contents"]["value"].as_str().unwrap();
        assert!(words.iter().all(|it| text.contains(it)), "{text}");
    }
}

#[test]
fn another_tools_file_is_left_alone() {
    let mut editor = editor();
    let params = editor.type_in("Cargo.toml", "[package]\nna|");
    assert_eq!(
        editor.request("textDocument/completion", params),
        Ok(Value::Null)
    );
    assert!(editor.diagnostics.values().all(Vec::is_empty));
}

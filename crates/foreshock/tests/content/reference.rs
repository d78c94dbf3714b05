//! Keeps the schema, the loader and the reference pages in `docs/` in step.
//!
//! The reference's tables of keys are made from the schema. After changing a key, run this test
//! with `BLESS=1` to write them again.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foreshock::content::{self, Pack};
use serde_json::{Map, Value};

use crate::errors;

const PAGES: &[&str] = &[
    "bots.md",
    "format.md",
    "reuse.md",
    "scenarios.md",
    "steps.md",
];

fn path(page: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../../docs")
        .join(page)
}

fn read(page: &str) -> String {
    let text = std::fs::read_to_string(path(page)).unwrap();
    text.replace("\r\n", "\n")
}

/// All the pages as one text.
fn reference() -> String {
    PAGES.iter().map(|page| read(page)).collect()
}

fn schema() -> Value {
    serde_json::from_str(&content::schema()).unwrap()
}

fn referent(value: &Value) -> Option<&str> {
    let value = value.pointer("/allOf/0").unwrap_or(value);
    value["$ref"].as_str()?.strip_prefix("#/definitions/")
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn keys(form: &Value) -> &Map<String, Value> {
    form["properties"].as_object().unwrap()
}

/// Tries a wrong value for each key below `value`, which stands at the `@` of `document`.
fn probe(schema: &Value, value: &Value, document: &str, tried: &mut BTreeSet<String>) {
    let within = |text: &str| document.replace('@', text);
    if let Some(name) = referent(value) {
        if tried.insert(name.to_owned()) {
            probe(schema, &schema["definitions"][name], document, tried);
        }
        return;
    }
    for alternative in items(&value["anyOf"]) {
        probe(schema, alternative, document, tried);
    }
    for (inner, text) in [("items", "[@]"), ("additionalProperties", "{ x = @ }")] {
        if value[inner].is_object() {
            probe(schema, &value[inner], &within(text), tried);
        }
    }
    for (key, property) in value["properties"].as_object().into_iter().flatten() {
        let head = value["required"][0].as_str().filter(|head| head != key);
        let head = head.map_or(String::new(), |head| format!("{head} = 'amount',"));
        let document = within(&format!("{{ {head}\n{key} = @\n}}"));
        let line = document
            .lines()
            .position(|line| line.contains('@'))
            .unwrap()
            + 1;
        let found = errors(&document.replace('@', "[[[]]]"));
        let is_read = |error: &content::Diagnostic| {
            error.line() == Some(line) && !error.message().starts_with("unknown key")
        };
        assert!(
            found.iter().any(is_read),
            "`{key}` is not read:\n{document}\n{found}"
        );
        probe(schema, property, &document, tried);
    }
}

#[test]
fn the_loader_reads_every_key_of_content_in_the_schema() {
    let (schema, mut tried) = (schema(), BTreeSet::new());
    for section in [
        "stat", "resource", "tag", "damage", "unit", "ability", "lane", "object", "effect", "bot",
        "const", "host",
    ] {
        probe(
            &schema,
            &schema["properties"][section],
            &format!("{section} = @"),
            &mut tried,
        );
    }
    assert!(
        ["step.call", "selector.ray", "pick", "modifier"]
            .iter()
            .all(|form| tried.contains(*form))
    );
}

fn describe(value: &Value) -> String {
    let each =
        |list: &Value, show: fn(&Value) -> String| items(list).iter().map(show).collect::<Vec<_>>();
    if let Some(name) = referent(value).or(value["title"].as_str()) {
        return name.replace('_', " ");
    }
    match value["type"].as_str() {
        None if value["enum"].is_array() => {
            each(&value["enum"], |word| format!("`{word}`")).join(", ")
        }
        None => each(&value["anyOf"], describe).join(" or "),
        Some("array") => match value["maxItems"].as_u64() {
            Some(length) => format!("list of {length} numbers"),
            None => format!("list: {}", describe(&value["items"])),
        },
        Some("object") if value["additionalProperties"].is_object() => {
            format!("table: {}", describe(&value["additionalProperties"]))
        }
        Some("object") => "table".into(),
        Some("boolean") => "`true`, `false`".into(),
        Some(plain) => plain.into(),
    }
}

fn row(key: &str, property: &Value) -> String {
    format!(
        "| {key} | {} | {} |\n",
        describe(property),
        property["description"].as_str().unwrap()
    )
}

/// A form's keys. For a family, the keys that all have, then each member's own.
fn table(schema: &Value, name: &str) -> String {
    const HEAD: &str = "| Key | Value | Meaning |\n|---|---|---|\n";
    let form = &schema["definitions"][name];
    let members = items(&form["anyOf"]).iter();
    let members: Vec<_> = members
        .map(|member| &schema["definitions"][referent(member).unwrap()])
        .collect();
    let rows = |form: &Value, mark: &str, keep: &dyn Fn(&str) -> bool| -> String {
        let mut kept: Vec<_> = keys(form).iter().filter(|(key, _)| keep(key)).collect();
        kept.sort_by_key(|(key, _)| (key.starts_with("on_") || key.starts_with("before_"), *key));
        kept.iter()
            .map(|(key, property)| row(&format!("{mark}`{key}`"), property))
            .collect()
    };
    if members.is_empty() {
        return HEAD.to_owned() + &rows(form, "", &|key| !matches!(key, "extends" | "meta"));
    }
    let is_shared = |key: &str| members.iter().all(|member| keys(member).contains_key(key));
    let mut text = format!("{HEAD}{}\n{HEAD}", rows(members[0], "", &is_shared));
    for member in &members {
        let head = member["required"][0].as_str().unwrap();
        text += &row(&format!("**`{head}`**"), &keys(member)[head]);
        text += &rows(member, "&emsp;", &|key| key != head && !is_shared(key));
    }
    text
}

#[test]
fn the_reference_lists_every_key_as_the_schema_describes_it() {
    const OPEN: &str = "<!-- keys: ";
    const CLOSE: &str = "<!-- end -->";
    let schema = schema();
    for page in PAGES {
        let written = read(page);
        let mut parts = written.split(OPEN);
        let mut expected = parts.next().unwrap().to_owned();
        for part in parts {
            let name = part.split_once(' ').unwrap().0;
            let rest = part.split_once(CLOSE).unwrap().1;
            expected += &format!("{OPEN}{name} -->\n{}{CLOSE}{rest}", table(&schema, name));
        }
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(path(page), &expected).unwrap();
        }
        assert!(
            read(page) == expected,
            "docs/{page} is out of date: run this test with BLESS=1"
        );
    }
    let written = reference();
    for (name, form) in schema["definitions"].as_object().unwrap() {
        let listed = name.split('.').next().unwrap();
        assert!(
            form["properties"].is_null() || written.contains(&format!("{OPEN}{listed} ")),
            "{name}"
        );
    }
}

#[test]
fn the_reference_explains_every_function_and_name() {
    let (schema, reference) = (schema(), reference());
    let help = schema["definitions"]["formula"]["description"]
        .as_str()
        .unwrap();
    let words: Vec<_> = help.split('`').skip(1).step_by(2).collect();
    assert!(words.len() > 40);
    for word in words {
        assert!(reference.contains(&format!("`{word}`")), "{word}");
    }
}

#[test]
fn every_example_in_the_reference_loads() {
    let reference = reference();
    let examples: Vec<_> = reference.split("```toml\n").skip(1).collect();
    assert!(examples.len() > 3);
    for example in examples {
        let mut pack = Pack::new();
        pack.add_file("format.md", example.split_once("```").unwrap().0);
        pack.compile().unwrap();
    }
}

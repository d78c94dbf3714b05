//! The JSON Schema of packs and scenarios, made from the same keys that the loader checks.

use serde_json::{Map, Value, json};

use super::formula::functions::FUNCTIONS;
use super::formula::resolve::BUILT_IN_NAMES;
use super::keys::FORMAT;
use super::keys::{DEFINITIONS, HOST, Key, Kind, REUSABLE, SCENARIO, SHAPES, TableSpec, VERBS};

/// A JSON Schema (draft 7) of packs and scenarios, with which editors complete and explain keys.
///
/// It knows keys and the shapes of values. Names and formulas are for
/// [`Pack::check`](super::Pack::check).
pub fn schema() -> String {
    let mut schema = Schema::default();
    let mut properties = schema.properties(&SCENARIO);
    for spec in DEFINITIONS.iter().chain(&REUSABLE) {
        // The schema's own `formula` is the type of a value.
        let each = schema.spec(spec, &spec.name.replace("formula", "named_formula"));
        let section =
            json!({ "description": spec.about, "type": "object", "additionalProperties": each });
        properties.insert(spec.name.into(), section);
    }
    let own: [(_, _, _); 3] = [
        (
            "const",
            "Named values for formulas.",
            schema.kind(&Kind::Map(&Kind::Formula)),
        ),
        ("host", HOST.about, schema.spec(&HOST, HOST.name)),
        (
            "format",
            "The version of the format that this file needs.",
            json!({ "type": "integer", "minimum": 1, "maximum": FORMAT }),
        ),
    ];
    properties.extend(own.map(|(name, about, value)| (name.into(), described(value, about))));
    schema.family("step", VERBS);
    schema.family("selector", SHAPES);
    let root = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Foreshock pack or scenario",
        "x-tombi-toml-version": "v1.1.0",
        "type": "object",
        "additionalProperties": false,
        "properties": properties,
        "definitions": schema.definitions,
    });
    format!("{root:#}")
}

#[derive(Default)]
struct Schema {
    definitions: Map<String, Value>,
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// Draft 7 ignores whatever stands beside a `$ref`, so one is wrapped first.
fn described(mut value: Value, about: &str) -> Value {
    if value.get("$ref").is_some() {
        value = json!({ "allOf": [value] });
    }
    value["description"] = about.into();
    value
}

fn formula_help() -> String {
    let functions = FUNCTIONS
        .iter()
        .map(|known| format!("`{}({})`", known.name, known.parameters));
    let names = BUILT_IN_NAMES
        .iter()
        .map(|known| format!("`{}`", known.name));
    let words: Vec<_> = functions.chain(names).collect();
    format!("A value or a formula, which can use {}.", words.join(", "))
}

impl Schema {
    fn define(&mut self, name: &str, value: Value) -> Value {
        self.definitions.insert(name.into(), value);
        reference(name)
    }

    fn properties(&mut self, spec: &TableSpec) -> Map<String, Value> {
        let property = |key: &Key| (key.name.into(), described(self.kind(&key.kind), key.about));
        spec.all_keys().map(property).collect()
    }

    fn spec(&mut self, spec: &TableSpec, name: &str) -> Value {
        let table = json!({
            "description": spec.about,
            "type": "object",
            "additionalProperties": false,
            "properties": self.properties(spec),
        });
        self.define(name, table)
    }

    /// Forms that are told apart by the key that each is named after.
    fn family<N>(&mut self, family: &str, specs: &[(N, TableSpec)]) {
        let member = |(_, spec): &(N, TableSpec)| {
            let name = format!("{family}.{}", spec.name);
            let member = self.spec(spec, &name);
            self.definitions[&name]["required"] = json!([spec.name]);
            member
        };
        let members: Vec<_> = specs.iter().map(member).collect();
        self.define(family, json!({ "anyOf": members }));
    }

    fn kind(&mut self, kind: &Kind) -> Value {
        let or_formula = |plain: &str| json!({ "type": [plain, "string"] });
        let text = |examples: &[&str]| json!({ "type": "string", "examples": examples });
        let roles = ["source", "target", "bearer", "applier"];
        match *kind {
            Kind::Number(_) => self.define("number", or_formula("number")),
            Kind::Condition => self.define("condition", or_formula("boolean")),
            Kind::Duration(_) | Kind::Time => {
                self.define("duration", text(&["250ms", "1.5s", "2min"]))
            }
            Kind::Fraction => self.define("fraction", or_formula("number")),
            Kind::Formula => {
                let any = json!({ "type": ["number", "boolean", "string"] });
                self.define("formula", described(any, &formula_help()))
            }
            Kind::Role => self.define("role", text(&roles)),
            Kind::Place => self.define("place", text(&[&roles[..], &["point", "aim"]].concat())),
            Kind::Step => reference("step"),
            Kind::Selector => reference("selector"),
            Kind::Flag => json!({ "type": "boolean" }),
            Kind::True => json!({ "enum": [true] }),
            Kind::Words(words) => json!({ "enum": words }),
            Kind::Name(of) => json!({ "type": "string", "title": format!("{of} name") }),
            Kind::Table(spec) => self.spec(spec, spec.name),
            Kind::List(item) => json!({ "type": "array", "items": self.kind(item) }),
            Kind::Tuple(length, item) => {
                let items = self.kind(item);
                json!({ "type": "array", "items": items, "minItems": length, "maxItems": length })
            }
            Kind::Map(value) => {
                json!({ "type": "object", "additionalProperties": self.kind(value) })
            }
            Kind::Either(kinds) => {
                let kinds: Vec<_> = kinds.iter().map(|kind| self.kind(kind)).collect();
                json!({ "anyOf": kinds })
            }
            // Tombi takes a table that is silent about further keys to allow none.
            Kind::Free => json!({ "type": "object", "additionalProperties": true }),
            Kind::Plain => json!({ "type": "number" }),
            Kind::Whole => json!({ "type": "integer", "minimum": 0 }),
            Kind::Text => json!({ "type": "string" }),
        }
    }
}

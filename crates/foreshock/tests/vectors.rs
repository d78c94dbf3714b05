//! Conformance with outputs recorded from FishMMO's C# classes, which are kept outside this repository.
//!
//! `FORESHOCK_VECTORS=DIR cargo test -p foreshock --test vectors -- --include-ignored`

use std::path::Path;
use std::time::Duration;

use foreshock::event::{Chain, EventData, Salt, Stream};
use foreshock::ledger::{Kind, Ledger, Number, NumberEvent, Outcome};
use foreshock::rng::{DeterministicRng, derive_seed};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn load(file: &str) -> Value {
    let dir = std::env::var_os("FORESHOCK_VECTORS").expect("FORESHOCK_VECTORS names a directory");
    // Cargo runs tests in the crate's directory, but people type paths from the workspace's.
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let path = workspace.join(dir).join(file);
    let bytes = std::fs::read(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    serde_json::from_slice(&bytes).unwrap_or_else(|e| panic!("{}: {e}", path.display()))
}

fn field<T: DeserializeOwned>(object: &Value, key: &str) -> T {
    T::deserialize(&object[key]).unwrap_or_else(|e| panic!("`{key}` of {object}: {e}"))
}

/// An empty list would pass without checking anything.
fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    let items = object[key].as_array().filter(|items| !items.is_empty());
    items.unwrap_or_else(|| panic!("`{key}` is missing or empty"))
}

#[test]
#[ignore = "needs FORESHOCK_VECTORS"]
fn generators_match() {
    for case in list(&load("rng.json"), "cases") {
        let name = &case["name"];
        let mut rng = match field(case, "seed") {
            Some(seed) => DeterministicRng::from_seed(seed),
            None => DeterministicRng::from_state(field(case, "words")),
        };
        assert_eq!(json!(rng.state()), case["initial_state"], "{name}");
        for op in field::<Vec<Value>>(case, "ops") {
            let bound = |key| f32::from_bits(field(&op, key));
            let result = match op["op"].as_str() {
                Some("next") => json!(rng.next()),
                Some("next_below") => json!(rng.next_below(field(&op, "max"))),
                Some("range") => json!(rng.range(field(&op, "min"), field(&op, "max"))),
                Some("float") => json!(rng.float().to_bits()),
                Some("double") => json!(rng.double().to_bits()),
                Some("range_float") => json!(rng.range_float(bound("min"), bound("max")).to_bits()),
                _ => panic!("{name}: unknown {op}"),
            };
            assert_eq!(result, op["result"], "{name}: {op}");
        }
        assert_eq!(json!(rng.state()), case["final_state"], "{name}");
    }
}

#[test]
#[ignore = "needs FORESHOCK_VECTORS"]
fn derived_seeds_match() {
    for case in list(&load("derive_seed.json"), "cases") {
        let seed = derive_seed(
            field(case, "identity"),
            field(case, "tick"),
            field(case, "salt"),
        );
        assert_eq!(json!(seed), case["seed"], "{case}");
    }
}

#[test]
#[ignore = "needs FORESHOCK_VECTORS"]
fn event_streams_match() {
    for script in list(&load("event_rng.json"), "scripts") {
        let name = &script["name"];
        let identity = field(script, "identity");
        let chain = Chain::new(identity, field(script, "tick"));
        let seed: Option<i32> = field(script, "rng_seed");
        let explicit = seed.map(DeterministicRng::from_seed).map(Stream::new);
        let mut events: Vec<EventData<i32>> = vec![EventData::new(&chain, identity)];
        events[0].set_rng(explicit.as_ref());
        for (index, op) in list(script, "ops").iter().enumerate() {
            let event = &events[field::<usize>(op, "event")];
            let result = match op["op"].as_str() {
                Some("rng") => json!(event.rng().next()),
                Some("derive_rng") => json!(event.derive_rng(field(op, "salt")).next()),
                Some("has_explicit_rng") => json!(event.has_explicit_rng()),
                Some("independent_rng") => {
                    let salt = Salt::new(field(op, "salt")).expect("a salt other than 0");
                    json!(event.independent_rng(salt).next())
                }
                Some("fork") => {
                    events.push(event.fork(None));
                    json!(events.len() - 1)
                }
                _ => panic!("{name}: unknown {op}"),
            };
            assert_eq!(result, op["result"], "{name}, op {index}: {op}");
        }
    }
}

#[test]
#[ignore = "needs FORESHOCK_VECTORS"]
fn ledgers_match() {
    for script in list(&load("ledger.json"), "scripts") {
        let mut ledger = Ledger::new();
        for (index, op) in list(script, "ops").iter().enumerate() {
            let place = format!("{}, op {index}: {op}", script["name"]);
            assert_eq!(apply(&mut ledger, op), op["result"], "{place}");
            let raised: Vec<_> = std::iter::from_fn(|| ledger.poll()).map(describe).collect();
            let mut expected: Vec<Value> = field(op, "events");
            if op["op"] == "sweep" {
                expected.sort_by_key(|event| event["handle"].as_u64());
            }
            assert_eq!(raised, expected, "{place}");
            assert_eq!(json!(ledger.pending_count()), op["pending"], "{place}");
        }
    }
}

fn apply(ledger: &mut Ledger<i64, ()>, op: &Value) -> Value {
    let millis = |key| Duration::from_millis(field(op, key));
    // Our counts are unsigned, and the original treats a negative one as it does 0.
    let count = |key| field::<i32>(op, key).max(0).cast_unsigned();
    let kind = || match op["kind"].as_str() {
        Some("damage") => Kind::Damage,
        Some("heal") => Kind::Heal,
        _ => panic!("unknown kind in {op}"),
    };
    match op["op"].as_str() {
        Some("set_window") => ledger.set_window(millis("window_ms")),
        Some("sweep") => ledger.sweep(millis("now_ms")),
        Some("clear") => ledger.clear(),
        Some("predict") => {
            let number = Number {
                source: field(op, "source"),
                target: field(op, "target"),
                kind: kind(),
                damage_type: None,
                amount: count("amount"),
                outcome: Outcome::Normal,
            };
            ledger.predict(number, millis("now_ms"));
        }
        Some("confirm") => {
            let (source, target) = (field(op, "source"), field(op, "target"));
            return json!(ledger.confirm(source, target, kind(), count("occurrences")));
        }
        _ => panic!("unknown {op}"),
    }
    Value::Null
}

fn describe(event: NumberEvent<i64, ()>) -> Value {
    let (name, handle) = match event {
        NumberEvent::Predicted { handle, .. } => ("predicted", handle),
        NumberEvent::Confirmed { handle } => ("confirmed", handle),
        NumberEvent::Rejected { handle } => ("rejected", handle),
        other => panic!("settling by order raised {other:?}"),
    };
    json!({ "event": name, "handle": handle.get() })
}

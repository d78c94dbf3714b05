//! Plays two matches and compares their hash with a pinned one. `.ci/portable.sh` runs it on wasm32
//! and aarch64 too.
//!
//! It is a program as well as a test because a program's exit status is all that bare wasm32 needs.

mod script;

use std::process::ExitCode;

use foreshock::content::Pack;

/// Any change to the engine's behaviour or state moves this. `cargo run -p foreshock-portable`
/// prints the present value.
const PINNED_HASH: u64 = 0xa4f29ce8195cd8a9;

fn pack() -> Pack {
    let mut pack = Pack::new();
    pack.add_file("every_verb.toml", include_str!("every_verb.toml"));
    pack
}

fn hash() -> u64 {
    let mut bodies = Pack::new();
    bodies.add_file("bodies.toml", include_str!("bodies.toml"));
    script::play(&pack()).hash ^ script::play(&bodies).hash
}

fn main() -> ExitCode {
    let hash = hash();
    println!("{hash:#018x}");
    ExitCode::from(u8::from(hash != PINNED_HASH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_match_reaches_the_pinned_hash() {
        let hash = hash();
        assert!(
            hash == PINNED_HASH,
            "the match played differently. If that was meant, set PINNED_HASH in \
             crates/portable/src/main.rs to {hash:#018x} and run .ci/portable.sh"
        );
    }

    #[test]
    fn a_predicting_client_takes_part() {
        let confirmed = script::play(&pack()).confirmed;
        assert!(confirmed >= 50, "only {confirmed} numbers were confirmed");
    }

    #[test]
    fn every_verb_matters_to_the_hash() {
        let without = |verb: &str| {
            let mut pack = pack();
            pack.set(format!("const.use_{verb}"), "0");
            script::play(&pack).hash
        };
        let whole = script::play(&pack()).hash;
        assert_eq!(without("nothing"), whole);
        let idle = verbs().into_iter().filter(|verb| without(verb) == whole);
        assert_eq!(idle.collect::<Vec<_>>(), [""; 0]);
    }

    /// From the schema, so that a new verb cannot be left out of the match.
    fn verbs() -> Vec<String> {
        let schema: serde_json::Value = foreshock::content::schema().parse().unwrap();
        let forms = schema["definitions"]["step"]["anyOf"].as_array().unwrap();
        assert!(forms.len() >= 24);
        let names = forms.iter().map(|form| form["$ref"].as_str().unwrap());
        names
            .map(|name| name.replace("#/definitions/step.", ""))
            .collect()
    }
}

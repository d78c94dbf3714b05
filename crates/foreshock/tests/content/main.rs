//! The loader, as a designer meets it.

mod errors;
mod files;
mod formulas;
mod limits;
mod merging;
mod reference;
mod remarks;
mod reuse;
mod tables;

use foreshock::Rules;
use foreshock::content::{Diagnostics, Pack};

fn pack(files: &[&str]) -> Pack {
    let mut pack = Pack::new();
    for (index, text) in files.iter().enumerate() {
        pack.add_file(format!("{index}.toml"), text);
    }
    pack
}

#[track_caller]
fn load(text: &str) -> Rules {
    pack(&[text]).compile().unwrap()
}

#[track_caller]
fn errors(text: &str) -> Diagnostics {
    match pack(&[text]).compile() {
        Ok(_) => panic!("this should not load:\n{text}"),
        Err(errors) => errors,
    }
}

/// Asserts that the text has exactly one error, whose message or help contains `words`.
#[track_caller]
fn refused(text: &str, words: &str) {
    let errors = errors(text);
    let said = format!("{} {}", errors[0].message(), errors[0].help().unwrap_or(""));
    assert!(
        errors.len() == 1 && said.contains(words),
        "wanted `{words}`, got:\n{errors}"
    );
}

/// An ability aimed at a unit, with these steps.
fn casting(steps: &str) -> String {
    format!("[ability.a]\naim = 'unit'\non_cast = [{steps}]\n")
}

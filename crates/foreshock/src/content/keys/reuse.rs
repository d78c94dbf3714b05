//! The keys of named formulas, named lists of steps, and tables.

use super::spec::Kind::{Either, Formula, Free, List, Map, Name, Text};
use super::spec::{Key, STEPS, TableSpec};

const META: &[Key] = keys! {
    "meta": Free, "Anything that the game wants to know. The engine and the content hash ignore it.";
};

pub(in crate::content) const NAMED_FORMULA: TableSpec = TableSpec {
    name: "formula",
    noun: "a named formula",
    about: "A function for formulas, called as `NAME(a, b)`.",
    shared: META,
    keys: keys! {
        "with": List(&Name("parameter")), "Its parameters, in order. Default: none.";
        "value": Formula, "What a call gives. It also reads the roles and `let` names of the place that calls it.";
    },
};

pub(in crate::content) const NAMED_STEPS: TableSpec = TableSpec {
    name: "steps",
    noun: "a named list of steps",
    about: "Steps that any hook can use, as `{ run = \"NAME\" }`.",
    shared: META,
    keys: keys! {
        "with": List(&Name("parameter")), "Its parameters, which every `run` must give. Default: none.";
        "do": STEPS, "The steps. They also read the roles and `let` names of the place that runs them.";
    },
};

pub(in crate::content) const DATA_TABLE: TableSpec = TableSpec {
    name: "table",
    noun: "a table",
    about: "Rows of numbers, percentages and durations for `lookup`. The first column is the key.",
    shared: META,
    keys: keys! {
        "file": Text, "A `.csv` or `.tsv` file, as a path from this file's folder.";
        "rows": Either(&[List(&Either(&[List(&Formula), Map(&Formula)])), Text]), "The rows, written in place: lists under a first list of column names, tables by column name, or the text of a CSV file.";
    },
};

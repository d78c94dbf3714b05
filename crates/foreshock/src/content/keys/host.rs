//! The keys of `[host]`.

use super::spec::Kind::{Either, Flag, List, Name, Table};
use super::spec::{Key, Kind, TableSpec};

const HOST_ENTRIES: Kind = List(&Either(&[Name("new"), Table(&HOST_ENTRY)]));

pub(in crate::content) const HOST: TableSpec = TableSpec {
    name: "host",
    noun: "`[host]`",
    about: "What the game's own code adds to the language.",
    shared: &[],
    keys: keys! {
        "actions": HOST_ENTRIES, "Run by `{ call = \"NAME\", with = { .. } }`.";
        "conditions": HOST_ENTRIES, "Called in a formula as `NAME(a, b)`, in the order of their `with`.";
        "selectors": HOST_ENTRIES, "Used as `to = { host = \"NAME\", with = { .. } }`.";
        "events": HOST_ENTRIES, "Fired by the game and handled by an effect's `on_event.NAME`.";
    },
};

pub(in crate::content) const HOST_ENTRY: TableSpec = TableSpec {
    name: "host_entry",
    noun: "an entry of `[host]`",
    about: "One action, condition, selector or event.",
    shared: &[],
    keys: keys! {
        "name": Name("new"), "What packs call it.";
        "with": List(&Name("value")), "The names of its values. An action or selector without this list takes any.";
        "predictable": Flag, "Whether clients run it too, with the same result. Default false.";
    },
};

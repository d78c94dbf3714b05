//! `[host]`: the actions, conditions, selectors and events that the game supplies.

use super::fields::{Fields, expect_list, expect_name};
use crate::content::diagnostics::report::{Report, Span};
use crate::content::keys::{HOST, HOST_ENTRY};
use crate::content::source::tree::Node;
use crate::limits::VALUES_MAX;
use crate::rules::defs::HostKind;

/// Each kind with its key in `[host]`.
pub(in crate::content) const KINDS: [(HostKind, &str); 4] = [
    (HostKind::Action, "actions"),
    (HostKind::Condition, "conditions"),
    (HostKind::Selector, "selectors"),
    (HostKind::Event, "events"),
];

pub(in crate::content) struct HostDeclaration {
    pub kind: HostKind,
    pub span: Span,
    pub with: Option<Vec<Box<str>>>,
    pub predictable: bool,
}

pub(in crate::content) fn read<'a>(
    host: &'a Node,
    report: &mut Report,
) -> Vec<(&'a str, HostDeclaration)> {
    let fields = Fields::read(&HOST, host, report);
    let mut entries = Vec::new();
    for (kind, key) in KINDS {
        for item in fields
            .get(key)
            .map_or(&[][..], |list| expect_list(list, report))
        {
            entries.extend(entry(kind, item, report));
        }
    }
    entries
}

fn entry<'a>(
    kind: HostKind,
    item: &'a Node,
    report: &mut Report,
) -> Option<(&'a str, HostDeclaration)> {
    let (mut name, mut with, mut predictable) = (item, None, false);
    if item.table().is_some() {
        let fields = Fields::read(&HOST_ENTRY, item, report);
        with = fields.get("with").map(|list| value_names(list, report));
        predictable = fields.flag("predictable", report).unwrap_or(false);
        name = fields.require("name", report)?;
    }
    let entry = HostDeclaration {
        kind,
        span: name.span,
        with,
        predictable,
    };
    Some((expect_name(name, report)?, entry))
}

fn value_names(list: &Node, report: &mut Report) -> Vec<Box<str>> {
    let mut names: Vec<Box<str>> = Vec::new();
    for (index, item) in expect_list(list, report).iter().enumerate() {
        if index == VALUES_MAX {
            report.error(
                item.span,
                format!("`with` takes at most {VALUES_MAX} names"),
                (),
            );
            break;
        }
        match expect_name(item, report) {
            Some(name) if names.contains(&name.into()) => {
                report.error(item.span, format!("`{name}` is listed twice"), ());
            }
            name => names.extend(name.map(Box::from)),
        }
    }
    names
}

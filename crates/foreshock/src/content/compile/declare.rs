//! Gives every name its id: the built-in ones first, then the rest in order of name.

use std::collections::{BTreeMap, BTreeSet};

use super::Sections;
use super::reuse::{Templates, hidden_name};
use crate::content::diagnostics::report::{Report, Reported, Span};
use crate::content::document::fields::Fields;
use crate::content::document::merge::{BUILT_INS, Document};
use crate::content::names::SectionId;
use crate::content::source::tree::Node;
use crate::limits::{DEFINITIONS_MAX, LANES_MAX, VALUES_MAX};
use crate::rules::Rules;
use crate::rules::defs::{CueDef, HostDef, HostKind, LaneDef, ResourceDef, Visible};
use crate::rules::table::{Definition, Meta, StatId, Table};

/// Rules with every name in place and no behaviour yet, or `None` if there are too many names.
pub(super) fn declare(
    document: &Document,
    sections: &Sections<'_>,
    templates: &Templates<'_>,
    report: &mut Report,
) -> Option<Rules> {
    let mut implicit = ImplicitNames::find(sections, templates);
    let declared = document.host.values().flat_map(|entry| {
        let names = entry.with.iter().flatten();
        names.map(|name| (&**name, entry.span))
    });
    implicit.lets.extend(declared);
    let mut hidden = Vec::new();
    for (name, template) in templates.formulas.iter().chain(&templates.steps) {
        let parameters = template.parameters.iter();
        hidden.extend(parameters.map(|&(parameter, span)| (hidden_name(name, parameter), span)));
    }
    implicit
        .lets
        .extend(hidden.iter().map(|(name, span)| (name.as_str(), *span)));
    check_counts(document, &implicit, report).ok()?;

    let mut rules = Rules::default();
    rules.tables.clone_from(&document.tables);
    rules.tag_lists.push(Box::default());
    stats_and_resources(&mut rules, sections, report);
    fill(&mut rules.tags, sections, report);
    fill(&mut rules.damage_types, sections, report);
    fill(&mut rules.units, sections, report);
    fill(&mut rules.abilities, sections, report);
    fill(&mut rules.objects, sections, report);
    fill(&mut rules.effects, sections, report);
    fill(&mut rules.bots, sections, report);
    rules.lanes.push("", Meta::Absent, LaneDef::default());
    for name in implicit.lanes.keys() {
        push_new(&mut rules.lanes, name, sections, report);
    }
    for name in implicit.outcomes.keys() {
        rules.outcomes.push(name, Meta::Absent, ());
    }
    for name in implicit.groups.keys() {
        rules.groups.push(name, Meta::Absent, ());
    }
    for name in implicit.parts.keys() {
        rules.parts.push(name, Meta::Absent, ());
    }
    for name in implicit.lets.keys() {
        rules.lets.push(name, Meta::Absent, ());
    }
    for (name, values) in &implicit.cues {
        let keys = values.names(name, report).map(Box::from).collect();
        rules.cues.push(name, Meta::Absent, CueDef { keys });
    }
    for (name, entry) in &document.host {
        let takes_any = matches!(entry.kind, HostKind::Action | HostKind::Selector);
        let keys: Vec<&str> = match (&entry.with, implicit.calls.get(&**name)) {
            (Some(with), _) => with.iter().map(|key| &**key).collect(),
            (None, Some(values)) if takes_any => values.names(name, report).collect(),
            (None, _) => Vec::new(),
        };
        let def = HostDef {
            kind: entry.kind,
            predictable: entry.predictable,
            keys: keys.iter().filter_map(|key| rules.find(key)).collect(),
        };
        rules.host.push(name, Meta::Absent, def);
    }
    Some(rules)
}

/// The objects and effects that some step creates.
pub(super) fn created_names<'a>(
    sections: &Sections<'a>,
    templates: &Templates<'a>,
) -> BTreeSet<&'a str> {
    ImplicitNames::find(sections, templates).created
}

fn check_counts(
    document: &Document,
    implicit: &ImplicitNames<'_>,
    report: &mut Report,
) -> Result<(), Reported> {
    let mut result = Ok(());
    let mut check = |what: &str, spans: &mut dyn Iterator<Item = Span>| {
        if let Some(span) = spans.nth(DEFINITIONS_MAX) {
            report.error(
                span,
                format!("a pack may have at most {DEFINITIONS_MAX} `{what}` names"),
                (),
            );
            result = Err(Reported);
        }
    };
    for (section, definitions) in &document.sections {
        check(section, &mut definitions.values().map(|entry| entry.key));
    }
    check("host", &mut document.host.values().map(|entry| entry.span));
    check("part", &mut implicit.parts.values().copied());
    check("let", &mut implicit.lets.values().copied());
    check("cue", &mut implicit.cues.values().map(|values| values.span));
    check("cancel", &mut implicit.outcomes.values().copied());
    if let Some(&span) = implicit.lanes.values().nth(LANES_MAX) {
        report.error(
            span,
            format!("a pack may have at most {LANES_MAX} lanes"),
            (),
        );
        result = Err(Reported);
    }
    result
}

fn meta(fields: Option<&Fields<'_>>, report: &mut Report) -> Meta {
    let node = fields.and_then(|fields| fields.meta(report));
    node.map_or(Meta::Absent, Node::to_meta)
}

fn built_ins(section: &str) -> impl Iterator<Item = &'static str> {
    BUILT_INS
        .iter()
        .filter(move |known| known.0 == section)
        .map(|known| known.1)
}

fn push_new<I: SectionId, D: Default>(
    table: &mut Table<I, D>,
    name: &str,
    sections: &Sections<'_>,
    report: &mut Report,
) {
    if table.catalogue.find(name).is_none() {
        table.push(
            name,
            meta(sections[I::SECTION].get(name), report),
            D::default(),
        );
    }
}

fn fill<I: SectionId, D: Default>(
    table: &mut Table<I, D>,
    sections: &Sections<'_>,
    report: &mut Report,
) {
    for name in built_ins(I::SECTION) {
        push_new(table, name, sections, report);
    }
    for name in sections[I::SECTION].keys() {
        push_new(table, name, sections, report);
    }
}

/// Declares stats and resources. Each resource adds the stat `max_NAME`, which the pack may also
/// define to give it a bonus or bounds.
fn stats_and_resources(rules: &mut Rules, sections: &Sections<'_>, report: &mut Report) {
    let resources = &sections["resource"];
    let maxima = resources.keys().map(|name| format!("max_{name}"));
    let stats = sections["stat"].keys().map(|name| name.to_string());
    let first = built_ins("stat").chain(["max_health"]).map(String::from);
    for name in first.chain(stats.chain(maxima).collect::<BTreeSet<_>>()) {
        push_new(&mut rules.stats, &name, sections, report);
    }
    let others = resources.keys().copied().filter(|&name| name != "health");
    for name in ["health"].into_iter().chain(others) {
        let fields = &resources[name];
        if rules.find::<StatId>(name).is_some() {
            let stat = sections["stat"].get(name).filter(|_| name == "health");
            let message = format!("`{name}` is both a stat and a resource");
            let help = format!("a formula reads either as `source.{name}`, so rename one");
            report.error(stat.unwrap_or(fields).span, message, help);
        }
        let def = ResourceDef {
            max: rules
                .find(&format!("max_{name}"))
                .unwrap_or(StatId::from_index(0)),
            start: None,
            regen: None,
            regen_delay: None,
            feeds_stats: false,
            visible: Visible::Owner,
        };
        let max = def.max;
        rules.stats[max].caps = Some(rules.resources.push(name, meta(Some(fields), report), def));
    }
}

/// The names that have no table of their own, and exist because a step or key uses them. A
/// malformed step is skipped here and reported when it is compiled.
#[derive(Default)]
struct ImplicitNames<'a> {
    groups: BTreeMap<&'a str, Span>,
    lanes: BTreeMap<&'a str, Span>,
    outcomes: BTreeMap<&'a str, Span>,
    parts: BTreeMap<&'a str, Span>,
    lets: BTreeMap<&'a str, Span>,
    cues: BTreeMap<&'a str, WithKeys<'a>>,
    calls: BTreeMap<&'a str, WithKeys<'a>>,
    created: BTreeSet<&'a str>,
}

/// The keys of every `with` that goes to one cue or host call.
#[derive(Default)]
struct WithKeys<'a> {
    span: Span,
    keys: BTreeMap<&'a str, Span>,
}

impl<'a> WithKeys<'a> {
    fn add(&mut self, name: &Node, with: Option<&'a Node>) {
        self.span = name.span;
        let entries = with.and_then(Node::table).into_iter().flatten();
        self.keys
            .extend(entries.map(|(key, entry)| (&**key, entry.key)));
    }

    fn names(&self, owner: &str, report: &mut Report) -> impl Iterator<Item = &'a str> {
        if let Some(&span) = self.keys.values().nth(VALUES_MAX) {
            let message = format!("`{owner}` is given more than {VALUES_MAX} different values");
            report.error(
                span,
                message,
                "the names in all of its `with` tables count together",
            );
        }
        self.keys.keys().copied().take(VALUES_MAX)
    }
}

impl<'a> ImplicitNames<'a> {
    fn find(sections: &Sections<'a>, templates: &Templates<'a>) -> Self {
        let mut implicit = Self::default();
        for template in templates.steps.values() {
            implicit.lets.extend(template.parameters.iter().copied());
            template
                .body
                .into_iter()
                .for_each(|body| implicit.steps(body));
        }
        let lanes = sections["lane"].iter();
        (implicit.lanes).extend(lanes.map(|(name, fields)| (*name, fields.span)));
        let definitions = sections.values().flat_map(|section| section.values());
        for (key, entry) in definitions.flat_map(|fields| &fields.entries) {
            let node = &entry.node;
            match key.name {
                "group" => implicit
                    .groups
                    .extend(node.text().map(|name| (name, node.span))),
                "lane" => implicit
                    .lanes
                    .extend(node.text().map(|name| (name, node.span))),
                "parts" => {
                    let names = node.items().iter().filter_map(|part| part.get("name"));
                    (implicit.parts).extend(names.filter_map(|it| Some((it.text()?, it.span))));
                }
                "while_inside" => implicit.created.extend(node.text()),
                "on_event" | "on_signal" => {
                    let handlers = node.table().into_iter().flatten();
                    handlers.for_each(|(_, handler)| implicit.steps(&handler.node));
                }
                _ => implicit.steps(node),
            }
        }
        implicit
    }

    fn steps(&mut self, list: &'a Node) {
        for step in list.items() {
            let named = |key| {
                step.get(key)
                    .and_then(|node| Some((node.text()?, node.span)))
            };
            self.lets.extend(named("let"));
            self.outcomes.extend(named("cancel"));
            self.created
                .extend(named("spawn").or(named("apply")).map(|(name, _)| name));
            self.calls_and_cues(step, "call");
            step.get("to")
                .into_iter()
                .for_each(|selector| self.calls_and_cues(selector, "host"));
            ["do", "else"]
                .iter()
                .filter_map(|key| step.get(key))
                .for_each(|list| self.steps(list));
        }
    }

    fn calls_and_cues(&mut self, table: &'a Node, call: &str) {
        let with = table.get("with");
        let named = |key| table.get(key).and_then(|node| Some((node.text()?, node)));
        if let Some((name, node)) = named("cue") {
            self.cues.entry(name).or_default().add(node, with);
        }
        if let Some((name, node)) = named(call) {
            self.calls.entry(name).or_default().add(node, with);
            let entries = with.and_then(Node::table).into_iter().flatten();
            self.lets
                .extend(entries.map(|(key, entry)| (&**key, entry.key)));
        }
    }
}

//! Compiles a merged document to [`Rules`].
//!
//! Every name gets its id first, so that definitions can refer to each other in any order. After
//! an error a stand-in takes the value's place and the work goes on, to find the other errors.

mod abilities;
mod bodies;
mod bots;
mod captures;
mod constants;
mod declare;
mod effects;
mod lints;
mod modifiers;
mod objects;
mod prediction;
mod reuse;
mod selectors;
mod signals;
mod stats;
mod steps;
mod values;
mod verbs;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::content::diagnostics::report::{Report, Span};
use crate::content::document::canonical;
use crate::content::document::fields::Fields;
use crate::content::document::inherit::{self, ExpandedSize, Section};
use crate::content::document::merge::{Document, built_in};
use crate::content::formula::check::Dependency;
use crate::content::formula::lets::{Lets, Unpredictable};
use crate::content::formula::scope::Holder;
use crate::content::names::{self, SectionId};
use crate::content::source::files::SizeCheck;
use crate::rules::Rules;
use crate::rules::disclosure::Disclosure;
use crate::rules::table::{
    AbilityId, BotId, CueTypeId, DamageTypeId, Definition, EffectTypeId, GroupId, HostId, LaneId,
    LetId, ObjectTypeId, OutcomeId, PartId, ResourceId, StatId, TagId, UnitTypeId,
};
use reuse::Templates;

type Sections<'a> = BTreeMap<&'static str, Section<'a>>;

struct Compiler<'a> {
    document: &'a Document,
    sections: &'a Sections<'a>,
    templates: &'a Templates<'a>,
    report: &'a mut Report,
    rules: Rules,
    lets: Lets,
    captures: captures::Captures,
    /// Objects and effects that something creates, in the order that they were first met.
    created: VecDeque<Holder>,
    used: BTreeSet<(&'static str, usize)>,
    used_constants: BTreeSet<Box<str>>,
    /// Named formulas, named steps and tables that are used, by section and name.
    used_reusables: BTreeSet<(&'static str, Box<str>)>,
    /// The names of all tables' rows and columns.
    table_words: BTreeSet<&'a str>,
    /// The named steps being compiled, outermost first.
    running: Vec<&'a str>,
    /// How many lists of steps are being compiled, one inside another.
    list_depth: usize,
    expanded: ExpandedSize,
    /// Values that had an error. A definition that inherits one does not check it again.
    failed_values: BTreeSet<Span>,
    /// What the formula that was compiled last depends on.
    dependencies: Vec<(Dependency, Span)>,
    /// For each stat, those that it is computed from.
    stat_inputs: Vec<Vec<(usize, Span)>>,
    /// Why clients cannot know a value read by the step or definition being compiled.
    unpredictable: Option<Unpredictable>,
    unpredictable_damage: BTreeMap<DamageTypeId, Unpredictable>,
    signals: signals::Signals,
}

/// The rules, unless the report has an error.
pub(super) fn compile(document: &Document, report: &mut Report) -> Option<Rules> {
    let mut expanded = ExpandedSize::default();
    let sections = inherit::expand(document, &mut expanded, report)?;
    let templates = Templates::read(document, report);
    let rules = declare::declare(document, &sections, &templates, report)?;
    let tables = document.tables.values().flatten();
    let table_words = tables.flat_map(|it| it.named_rows.keys().chain(it.columns.keys()));
    let mut compiler = Compiler {
        document,
        sections: &sections,
        templates: &templates,
        report,
        stat_inputs: vec![Vec::new(); rules.stats.len()],
        rules,
        lets: Lets::default(),
        captures: captures::Captures::default(),
        created: VecDeque::new(),
        used: BTreeSet::new(),
        used_constants: BTreeSet::new(),
        used_reusables: BTreeSet::new(),
        table_words: table_words.map(|word| &**word).collect(),
        running: Vec::new(),
        list_depth: 0,
        expanded,
        failed_values: BTreeSet::new(),
        dependencies: Vec::new(),
        unpredictable: None,
        unpredictable_damage: BTreeMap::new(),
        signals: signals::Signals::default(),
    };
    compiler.constants_and_formulas();
    compiler.each(Compiler::resource);
    compiler.each(Compiler::stat);
    compiler.each(Compiler::tag);
    compiler.check_tag_parents();
    compiler.each(Compiler::damage_type);
    compiler.each(Compiler::lane);
    compiler.each(Compiler::ability);
    compiler.each(Compiler::unit);
    compiler.each(Compiler::bot);
    compiler.compile_holders();
    compiler.resolve_captures();
    compiler.check_signals();
    compiler.order_stats();
    compiler.finish()
}

impl<'a> Compiler<'a> {
    fn fields<I: SectionId>(&self, id: I) -> Option<&'a Fields<'a>> {
        let fields = self.sections[I::SECTION].get(self.rules.name(id));
        fields.filter(|_| !self.report.is_full())
    }

    fn each<I: SectionId>(&mut self, compile: fn(&mut Self, I, &Fields<'a>)) {
        for id in self.rules.all::<I>() {
            self.definition(id, compile);
        }
    }

    /// Compiles one definition, and names the delays in it.
    fn definition<I: SectionId>(&mut self, id: I, compile: fn(&mut Self, I, &Fields<'a>)) {
        let Some(fields) = self.fields(id) else {
            return;
        };
        let first = self.rules.delays.len();
        compile(self, id, fields);
        let count = self.rules.delays.len() - first;
        for place in 0..count {
            let name = format!(
                "{}.{} {}/{count}",
                I::SECTION,
                self.rules.name(id),
                place + 1
            );
            self.rules.delays[first + place].name = name.into();
        }
    }

    /// Compiles objects and effects. Each comes after something that creates it, because that gives
    /// the types of the `let` names that it reads. One that only the game creates starts a new
    /// round, and one that is only extended comes last.
    fn compile_holders(&mut self) {
        let objects = self.rules.all().map(Holder::Object);
        let mut all: Vec<_> = objects
            .chain(self.rules.all().map(Holder::Effect))
            .collect();
        let named = declare::created_names(self.sections, self.templates);
        let parents: BTreeSet<_> = self
            .parents("object")
            .chain(self.parents("effect"))
            .collect();
        all.sort_by_cached_key(|&holder| {
            let name = self.holder_name(holder);
            (parents.contains(name), named.contains(name))
        });
        let mut all = all.into_iter();
        let mut done = BTreeSet::new();
        while let Some(holder) = self.created.pop_front().or_else(|| all.next()) {
            match holder {
                _ if !done.insert(holder) => {}
                Holder::Object(id) => self.definition(id, Self::object),
                Holder::Effect(id) => self.definition(id, Self::effect),
                Holder::Delay(_) => {}
            }
        }
    }

    fn parents(&self, section: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.sections[section]
            .values()
            .filter_map(|fields| fields.get("extends")?.text())
    }

    fn finish(mut self) -> Option<Rules> {
        if self.report.has_errors() {
            return None;
        }
        self.warn_of_unused::<StatId>();
        self.warn_of_unused::<ResourceId>();
        self.warn_of_unused::<TagId>();
        self.warn_of_unused::<DamageTypeId>();
        self.warn_of_unused::<AbilityId>();
        self.warn_of_unused::<LaneId>();
        self.warn_of_unused::<ObjectTypeId>();
        self.warn_of_unused::<EffectTypeId>();
        self.warn_of_unused_constants();
        self.warn_of_unused_reusables();
        self.lint_definitions();
        self.lint_bots();
        self.rules.analyse_reach();
        self.rules.disclosure = Disclosure::of(&self.rules);
        self.rules.files = self.report.file_names();
        self.rules.hash = canonical::hash(self.document, &own_names(&self.rules, self.templates));
        self.rules.toml = canonical::to_toml(self.document);
        // Clients download the content as one document, so that has to load too.
        if let Err(problems) = SizeCheck::default().add("", &self.rules.toml) {
            let message = format!("as one document: {}", problems[0].message());
            self.report.error(Span::default(), message, ());
            return None;
        }
        Some(self.rules)
    }

    /// Warns of the definitions of one kind that nothing names. It is not called for units, which
    /// the game spawns.
    fn warn_of_unused<I: SectionId>(&mut self) {
        let section = &self.sections[I::SECTION];
        let parents: BTreeSet<_> = self.parents(I::SECTION).collect();
        for (&name, fields) in section {
            let is_used = |id: I| self.used.contains(&(I::SECTION, id.index()));
            if !self.rules.find(name).is_some_and(is_used)
                && !parents.contains(name)
                && !self.document.scenario_words.contains(name)
                && built_in(I::SECTION, name).is_none()
            {
                let message = format!("{} `{name}` is never used", I::SECTION);
                self.report.warn(
                    fields.span,
                    message,
                    "that is fine if the game's code uses it",
                );
            }
        }
    }

    fn mark_used<I: SectionId>(&mut self, id: I) {
        self.used.insert((I::SECTION, Definition::index(id)));
    }
}

fn own_names<'a>(rules: &'a Rules, templates: &Templates<'a>) -> BTreeSet<&'a str> {
    let templates = templates.formulas.iter().chain(&templates.steps);
    (rules
        .constants
        .keys()
        .chain(rules.tables.keys())
        .map(|name| &**name))
    .chain(templates.flat_map(|(name, it)| it.parameters.iter().map(|it| it.0).chain([*name])))
    .chain(names::all::<StatId>(rules))
    .chain(names::all::<ResourceId>(rules))
    .chain(names::all::<TagId>(rules))
    .chain(names::all::<DamageTypeId>(rules))
    .chain(names::all::<UnitTypeId>(rules))
    .chain(names::all::<AbilityId>(rules))
    .chain(names::all::<ObjectTypeId>(rules))
    .chain(names::all::<EffectTypeId>(rules))
    .chain(names::all::<BotId>(rules))
    .chain(names::all::<CueTypeId>(rules))
    .chain(names::all::<OutcomeId>(rules))
    .chain(names::all::<LaneId>(rules).skip(1))
    .chain(names::all::<PartId>(rules))
    .chain(names::all::<GroupId>(rules))
    .chain(names::all::<LetId>(rules))
    .chain(names::all::<HostId>(rules))
    .collect()
}

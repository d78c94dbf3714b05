//! `[formula.NAME]` and `[steps.NAME]`, and the step `run`.

use std::collections::BTreeMap;

use super::Compiler;
use crate::content::diagnostics::report::{Report, Reported, Span};
use crate::content::diagnostics::suggest::{one_of, similar};
use crate::content::document::fields::{Fields, expect_name, mismatch};
use crate::content::document::inherit::weight;
use crate::content::document::merge::Document;
use crate::content::formula::check::TypeChecker;
use crate::content::formula::lets::Unpredictable;
use crate::content::formula::parser;
use crate::content::formula::scope::{Has, Scope};
use crate::content::keys::{NAMED_FORMULA, NAMED_STEPS, REUSABLE, TableSpec};
use crate::content::names;
use crate::content::source::tree::{KeyValue, Node, Value};
use crate::limits::{LETS_MAX, NESTING_MAX, PARAMETERS_MAX};
use crate::rules::data::NamedFormula;
use crate::rules::defs::HostKind;
use crate::rules::formula::{Formula, Type};
use crate::rules::reads::Read;
use crate::rules::step::{Instruction, Step, Verb};
use crate::rules::table::{HostId, LetId};
use crate::trigger::Trigger;

/// A named formula or list of steps, before it is used anywhere.
pub(super) struct Template<'a> {
    pub span: Span,
    pub parameters: Vec<(&'a str, Span)>,
    /// Its `value` or its `do`.
    pub body: Option<&'a Node>,
}

pub(super) struct Templates<'a> {
    pub formulas: BTreeMap<&'a str, Template<'a>>,
    pub steps: BTreeMap<&'a str, Template<'a>>,
}

/// The `let` that holds an argument, under a name that no pack can write.
pub(super) fn hidden_name(template: &str, parameter: &str) -> String {
    format!("{template}.{parameter}")
}

/// A parameter, and the name that it stands for.
type Alias = (Box<str>, Box<str>);

impl<'a> Templates<'a> {
    pub fn read(document: &'a Document, report: &mut Report) -> Self {
        let mut section = |spec: &'static TableSpec, body: &str| {
            (document.section(spec.name).iter())
                .map(|(name, entry)| (&**name, Template::read(spec, body, entry, report)))
                .collect()
        };
        Self {
            formulas: section(&NAMED_FORMULA, "value"),
            steps: section(&NAMED_STEPS, "do"),
        }
    }
}

impl<'a> Template<'a> {
    fn read(
        spec: &'static TableSpec,
        body: &str,
        entry: &'a KeyValue,
        report: &mut Report,
    ) -> Self {
        let mut fields = Fields::read(spec, &entry.node, report);
        fields.span = entry.key;
        fields.meta(report);
        if body == "do" {
            fields.list(body, report);
        }
        let mut parameters: Vec<(&str, Span)> = Vec::new();
        for node in fields.list("with", report) {
            let Some(name) = expect_name(node, report) else {
                continue;
            };
            if parameters.len() == PARAMETERS_MAX {
                report.error(
                    node.span,
                    format!("`with` takes at most {PARAMETERS_MAX} names"),
                    (),
                );
                break;
            } else if parameters.iter().any(|it| it.0 == name) {
                report.error(node.span, format!("`{name}` is listed twice"), ());
            } else {
                parameters.push((name, node.span));
            }
        }
        Self {
            span: entry.key,
            parameters,
            body: fields.require(body, report),
        }
    }
}

/// One argument of a `run`.
enum Argument {
    /// It has no type if its formula has an error.
    Value(Formula, Option<Type>, Option<Unpredictable>),
    /// The name of a definition, a table, or a table's row or column.
    Name(Box<str>),
}

impl<'a> Compiler<'a> {
    /// Checks what can be checked of a named formula before it is called, and lets others call it.
    pub(super) fn named_formula(&mut self, name: &str) {
        let template = &self.templates.formulas[name];
        let host = self.rules.find::<HostId>(name);
        if host.is_some_and(|id| self.rules.host[id].kind == HostKind::Condition) {
            let message = format!("`{name}` is already a condition of the host");
            return self
                .report
                .error(template.span, message, "rename one of them");
        }
        let Some(node) = template.body else {
            return;
        };
        let text = match &node.value {
            Value::Text(text) => text.clone(),
            Value::Number(number) => number.to_string().into(),
            Value::Flag(flag) => flag.to_string().into(),
            Value::List(_) | Value::Table(_) => {
                return self
                    .report
                    .error(node.span, mismatch("a formula", node), ());
            }
        };
        if let Err(error) = parser::parse(&text) {
            return self
                .report
                .error(node.within(error.span), error.message, error.help);
        }
        let parameter = |&(parameter, _): &(&str, Span)| {
            Some((
                parameter.into(),
                self.rules.find(&hidden_name(name, parameter))?,
            ))
        };
        let parameters = template.parameters.iter().filter_map(parameter).collect();
        self.rules
            .formulas
            .insert(name.into(), Some(NamedFormula { parameters, text }));
    }

    /// Compiles a `run` to a `do` that starts with a `let` for each parameter.
    pub(super) fn run(&mut self, fields: &Fields<'_>, outer: &mut Scope) -> Option<Verb> {
        let mut scope = *outer;
        if fields.get("to").is_some() {
            scope.has |= Has::RECIPIENT;
        }
        if self.unpredictable.is_some() {
            scope.has |= Has::UNPREDICTED;
        }
        let given: Vec<_> = fields.map("with", self.report).collect();
        let (name, template) = self.find_steps(fields.get("run")?)?;
        let (span, body) = (fields.span_of("run"), template.body?);
        let arguments = self.arguments(name, template, &given, span, scope)?;
        self.check_expansion(name, template, span, scope).ok()?;

        let (mut steps, aliases) = self.bind_arguments(name, template, arguments, span, &mut scope);
        let outer_aliases = std::mem::replace(&mut self.lets.aliases, aliases);
        self.running.push(name);
        self.report.uses.push(span);
        steps.extend(self.list(body.items(), &mut scope));
        self.report.uses.pop();
        self.running.pop();
        self.lets.aliases = outer_aliases;
        outer.has |= scope.has & Has::AFTER_DAMAGE;
        Some(Verb::Do(steps.into()))
    }

    fn find_steps(&mut self, node: &Node) -> Option<(&'a str, &'a Template<'a>)> {
        let written = expect_name(node, self.report)?;
        let (name, all) = (self.lets.alias(written), &self.templates.steps);
        let Some((&name, template)) = all.get_key_value(name) else {
            let help = || {
                similar(name, all.keys().copied())
                    .unwrap_or_else(|| format!("define it with `[steps.{name}]`"))
            };
            self.report
                .error(node.span, format!("unknown steps `{name}`"), help);
            return None;
        };
        self.used_reusables.insert((NAMED_STEPS.name, name.into()));
        Some((name, template))
    }

    fn check_expansion(
        &mut self,
        name: &str,
        template: &Template<'_>,
        span: Span,
        scope: Scope,
    ) -> Result<(), Reported> {
        let (message, help) = if let Some(first) = self.running.iter().position(|it| *it == name) {
            let cycle = self.running[first..].join(" -> ");
            (
                format!("`{name}` runs itself, which is a cycle"),
                format!(
                    "break one link of {cycle} -> {name}; to repeat steps, use an effect's `every`"
                ),
            )
        } else if self.list_depth >= NESTING_MAX {
            (
                format!("lists of steps nest more than {NESTING_MAX} deep here"),
                "use fewer levels".into(),
            )
        } else if self.lets.visible(scope).count() + template.parameters.len() > LETS_MAX {
            (
                format!("at most {LETS_MAX} `let` steps may be in force at once"),
                "each parameter counts as one".into(),
            )
        } else {
            let bytes = template.body.map_or(0, |body| weight(body, false));
            return self.expanded.add(bytes, span, self.report);
        };
        self.report.error(span, message, help);
        Err(Reported)
    }

    /// An argument for each parameter, compiled where the `run` stands.
    fn arguments(
        &mut self,
        name: &str,
        template: &Template<'_>,
        given: &[(&str, &KeyValue)],
        span: Span,
        scope: Scope,
    ) -> Option<Vec<Argument>> {
        let parameters = || template.parameters.iter().map(|it| it.0);
        let is_unknown = |it: &&(&str, &KeyValue)| parameters().all(|known| known != it.0);
        if let Some((key, entry)) = given.iter().find(is_unknown) {
            let help = one_of(key, parameters());
            self.report
                .error(entry.key, format!("`{name}` takes no `{key}`"), help);
            return None;
        }
        let guard = self.unpredictable;
        let argument = |parameter| {
            let Some((_, entry)) = given.iter().find(|it| it.0 == parameter) else {
                let help = format!("its parameters are at {}", self.report.place(template.span));
                self.report.error(
                    span,
                    format!("`{name}` needs `{parameter}` in `with`"),
                    help,
                );
                return None;
            };
            Some(self.argument(&entry.node, scope))
        };
        let arguments: Vec<_> = parameters().map(argument).collect();
        self.unpredictable = guard;
        arguments.into_iter().collect()
    }

    fn argument(&mut self, node: &Node, scope: Scope) -> Argument {
        if let Some(word) = node.text().map(str::trim) {
            let meant = self.lets.alias(word);
            let is_value = TypeChecker::new(&self.rules, &self.lets, scope).is_value_name(word);
            if meant != word || !is_value && self.is_defined(word) {
                return Argument::Name(meant.into());
            }
        }
        self.unpredictable = None;
        let (formula, found) = self.any_formula(node, scope).unzip();
        Argument::Value(formula.unwrap_or_default(), found, self.unpredictable)
    }

    /// Whether the pack has something of this name that is not a value.
    fn is_defined(&self, name: &str) -> bool {
        let lower = name.to_lowercase();
        names::section_of(&self.rules, name).is_some()
            || self.templates.steps.contains_key(name)
            || self.rules.tables.contains_key(name)
            || self.table_words.contains(&*lower)
    }

    /// The `let` steps for the arguments that are values, and the aliases for those that are names.
    fn bind_arguments(
        &mut self,
        name: &str,
        template: &Template<'_>,
        arguments: Vec<Argument>,
        span: Span,
        scope: &mut Scope,
    ) -> (Vec<Step>, Vec<Alias>) {
        let site = self.report.site(span);
        let step = |id, value| Step {
            trigger: Trigger::new().then(Instruction::new(Verb::Let(id, value), None)),
            site,
        };
        let (mut early, mut steps, mut aliases) = (Vec::new(), Vec::new(), Vec::new());
        let mut bound: Vec<LetId> = Vec::new();
        for (&(parameter, place), argument) in template.parameters.iter().zip(arguments) {
            let (mut formula, found, unpredictable) = match argument {
                Argument::Value(formula, found, unpredictable) => (formula, found, unpredictable),
                Argument::Name(meant) => {
                    aliases.push((parameter.into(), meant));
                    continue;
                }
            };
            if self.rules.constants.contains_key(parameter) {
                let message = format!("`{parameter}` is already a constant");
                self.report
                    .error(place, message, "give this parameter another name");
            }
            let ids = (
                self.rules.find(parameter),
                self.rules.find(&hidden_name(name, parameter)),
            );
            let (Some(id), Some(hidden)) = ids else {
                continue;
            };
            // An argument reads the caller's names, so it goes before a parameter that hides one.
            let mut is_hidden = false;
            formula.reads(&mut |read| {
                is_hidden |= matches!(read, Read::Let(it) if bound.contains(&it))
            });
            if is_hidden {
                early.push(step(
                    hidden,
                    std::mem::replace(
                        &mut formula,
                        Formula::of_let(hidden, found.unwrap_or(Type::Number)),
                    ),
                ));
            }
            self.lets.bind(scope, parameter, id, found, unpredictable);
            if let (Formula::Const(value), Some(Type::Number | Type::Duration | Type::Condition)) =
                (&formula, found)
            {
                self.lets.set_constant(*value);
            }
            bound.push(id);
            steps.push(step(id, formula));
        }
        early.append(&mut steps);
        (early, aliases)
    }

    pub(super) fn warn_of_unused_reusables(&mut self) {
        for section in REUSABLE.map(|spec| spec.name) {
            for (name, entry) in self.document.section(section) {
                if !self.used_reusables.contains(&(section, name.clone()))
                    && !self.document.scenario_words.contains(name)
                {
                    let help = (section != "table")
                        .then_some("so most of it has not been checked".to_owned());
                    self.report
                        .warn(entry.key, format!("{section} `{name}` is never used"), help);
                }
            }
        }
    }
}

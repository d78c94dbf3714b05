//! Single values: formulas, roles, places and names of definitions.

use std::collections::BTreeSet;

use super::Compiler;
use crate::content::fields::{Fields, expect_name, mismatch};
use crate::content::formula::check::{Checker, Read, Typed, noun};
use crate::content::formula::parser::{self, Word};
use crate::content::formula::scope::Scope;
use crate::content::host;
use crate::content::keys::{Bound, Kind};
use crate::content::names::{self, Sectioned};
use crate::content::report::Span;
use crate::content::tree::{Node, Value};
use crate::rules::defs::HostKind;
use crate::rules::formula::{Formula, Place, Role, Type};
use crate::rules::step::Who;
use crate::rules::table::{Definition, HostId};

impl Compiler<'_> {
    /// The formula under a key, of the type and within the bound that the key's kind gives.
    pub(super) fn formula(
        &mut self,
        fields: &Fields<'_>,
        key: &str,
        scope: Scope,
    ) -> Option<Formula> {
        self.reads.clear();
        let (key, entry) = fields.entry(key)?;
        Some(self.formula_of_kind(&entry.node, key.name, &key.kind, scope))
    }

    pub(super) fn formula_or(
        &mut self,
        fields: &Fields<'_>,
        key: &str,
        scope: Scope,
        default: f64,
    ) -> Formula {
        self.formula(fields, key, scope)
            .unwrap_or(Formula::Const(default))
    }

    pub(super) fn required(&mut self, fields: &Fields<'_>, key: &str, scope: Scope) -> Formula {
        fields.require(key, self.report);
        self.formula_or(fields, key, scope, 0.0)
    }

    /// For a collection, `kind` applies to one of its values.
    pub(super) fn formula_of_kind(
        &mut self,
        node: &Node,
        key: &str,
        kind: &Kind,
        scope: Scope,
    ) -> Formula {
        let (expected, bound) = match *kind {
            Kind::Number(bound) => (Some(Type::Number), bound),
            Kind::Duration(bound) => (Some(Type::Duration), bound),
            Kind::Condition => (Some(Type::Condition), Bound::Any),
            Kind::Map(inner) | Kind::Tuple(_, inner) | Kind::Either([inner, ..]) => {
                return self.formula_of_kind(node, key, inner, scope);
            }
            _ => (None, Bound::Any),
        };
        // The stand-in is not 0, which could set off further complaints.
        let (formula, _) = self
            .check(node, expected, scope)
            .unwrap_or((Formula::Const(1.0), Type::Number));
        let demand = match (bound, &formula) {
            (Bound::NotNegative, Formula::Const(..0.0)) => "cannot be negative",
            (Bound::Positive, Formula::Const(..=0.0)) => "must be above 0",
            (Bound::AtLeastOne, Formula::Const(..1.0)) => "must be at least 1",
            _ => return formula,
        };
        self.report
            .error(node.span, format!("`{key}` {demand}"), ());
        formula
    }

    pub(super) fn any_formula(&mut self, node: &Node, scope: Scope) -> Typed {
        self.check(node, None, scope)
    }

    fn check(&mut self, node: &Node, expected: Option<Type>, scope: Scope) -> Typed {
        let literal = match node.value {
            Value::Flag(flag) => Some((f64::from(flag), Type::Condition)),
            Value::Number(number) if number.is_finite() => Some((number + 0.0, Type::Number)),
            Value::Number(_) => {
                self.report
                    .error(node.span, "this number is too large, or not finite", ());
                return None;
            }
            Value::Text(_) => None,
            Value::List(_) | Value::Table(_) => {
                let expected = expected.map_or("a value", noun);
                self.report.error(
                    node.span,
                    mismatch(&format!("{expected} or a formula"), node),
                    (),
                );
                return None;
            }
        };
        let text = node.text().unwrap_or("");
        self.with_checker(node, scope, |checker| {
            let (formula, found) = match literal {
                Some((value, found)) => (Formula::Const(value), found),
                None => {
                    let expr = parser::parse(text).map_err(|error| checker.errors.push(error));
                    checker.expr(&expr.ok()?)?
                }
            };
            let expected = expected.unwrap_or(found);
            Some((
                checker.convert(formula, found, expected, &(0..text.len()))?,
                expected,
            ))
        })
    }

    /// Runs a checker over the text of `node`, then files its errors and what it read.
    pub(super) fn with_checker<T>(
        &mut self,
        node: &Node,
        scope: Scope,
        check: impl FnOnce(&mut Checker<'_>) -> Option<T>,
    ) -> Option<T> {
        self.reads.clear();
        if self.report.is_full() || self.faulty.contains(&node.span) {
            return None;
        }
        let mut checker = Checker::new(&self.rules, &self.lets, scope);
        let result = check(&mut checker);
        let Checker {
            errors,
            warnings,
            reads,
            ..
        } = checker;
        if !errors.is_empty() {
            self.faulty.insert(node.span);
        }
        for error in errors {
            self.report
                .error(node.within(error.span), error.message, error.help);
        }
        for warning in warnings {
            self.report
                .warn(node.within(warning.span), warning.message, warning.help);
        }
        for (read, bytes) in reads {
            self.take_note(&read, node.within(bytes.clone()), scope);
            self.reads.push((read, node.within(bytes)));
        }
        result
    }

    fn take_note(&mut self, read: &Read, span: Span, scope: Scope) {
        match *read {
            Read::Definition(section, index) => drop(self.used.insert((section, index))),
            Read::Constant(ref name) => drop(self.used_constants.insert(name.clone())),
            Read::Capture(id, found) => self.captures.read(scope, id, found, span),
            Read::BorrowedRole(role) => self.captures.borrow(scope, role, span),
            Read::Withheld(reason) => self.withheld = Some(reason),
            Read::Stat(_) | Read::Resource(_) | Read::Effects => {}
        }
    }

    fn word<'n>(&mut self, node: &'n Node, expected: &str) -> Option<Word<'n>> {
        let Some(text) = node.text() else {
            self.report.error(node.span, mismatch(expected, node), ());
            return None;
        };
        let span = 0..text.len();
        Some(Word {
            text: text.trim(),
            span,
        })
    }

    pub(super) fn role(&mut self, node: &Node, scope: Scope) -> Option<Role> {
        let word = self.word(node, "a role such as \"source\"")?;
        self.with_checker(node, scope, |checker| checker.role(&word))
    }

    pub(super) fn place(&mut self, fields: &Fields<'_>, key: &str, scope: Scope) -> Option<Place> {
        let node = fields.get(key)?;
        let word = self.word(node, "a place such as \"target\" or \"aim\"")?;
        self.with_checker(node, scope, |checker| checker.place(&word))
    }

    pub(super) fn who(&mut self, fields: &Fields<'_>) -> Who {
        let meanings = [Who::Enemies, Who::Allies, Who::All, Who::None];
        fields
            .word("who", &meanings, self.report)
            .unwrap_or_default()
    }

    pub(super) fn find<I: Sectioned>(&mut self, name: &str, span: Span) -> Option<I> {
        let id = self.rules.find(name);
        match id {
            Some(id) => self.mark_used(id),
            None => {
                let help = || names::advice::<I>(&self.rules, name);
                self.report.error(span, names::unknown::<I>(name), help);
            }
        }
        id
    }

    pub(super) fn id<I: Sectioned>(&mut self, fields: &Fields<'_>, key: &str) -> Option<I> {
        let node = fields.get(key)?;
        let name = expect_name(node, self.report)?;
        self.find(name, node.span)
    }

    /// A list of names, without repeats.
    pub(super) fn ids<I: Sectioned>(&mut self, fields: &Fields<'_>, key: &str) -> Box<[I]> {
        let mut seen = BTreeSet::new();
        let nodes = fields.list(key, self.report).iter();
        let ids = nodes.filter_map(|node| {
            let name = expect_name(node, self.report)?;
            self.find(name, node.span)
        });
        ids.filter(|&id| seen.insert(id)).collect()
    }

    /// A cue, group or `let`, which exists by being named.
    pub(super) fn implied<I: Definition>(&mut self, fields: &Fields<'_>, key: &str) -> Option<I> {
        self.rules.find(expect_name(fields.get(key)?, self.report)?)
    }

    pub(super) fn host(&mut self, name: &str, span: Span, kind: HostKind) -> Option<HostId> {
        let rules = &self.rules;
        let id = rules
            .find(name)
            .filter(|&id: &HostId| rules.host[id].kind == kind);
        if id.is_none() {
            let list = host::KINDS[kind as usize].1;
            let known = rules.host.iter().filter(|(_, def)| def.kind == kind);
            let help = || {
                names::similar(name, known.map(|(id, _)| rules.name(id))).unwrap_or_else(|| {
                    format!("declare it under `[host]`: `{list} = [\"{name}\"]`")
                })
            };
            self.report.error(
                span,
                format!("`{name}` is not one of the host's {list}"),
                help,
            );
        }
        id
    }
}

//! Single values: formulas, roles, places and names of definitions.

use std::collections::BTreeSet;

use super::Compiler;
use crate::content::diagnostics::diagnostic::Severity;
use crate::content::diagnostics::report::Span;
use crate::content::diagnostics::suggest::{one_of, similar};
use crate::content::document::fields::{Fields, expect_name, mismatch};
use crate::content::document::host;
use crate::content::formula::check::{Dependency, TypeChecker, Typed, type_name};
use crate::content::formula::error::FormulaError;
use crate::content::formula::parser::{self, Expr};
use crate::content::formula::scope::{Has, Provided, Scope};
use crate::content::keys::{Bound, Kind};
use crate::content::names::{self, SectionId};
use crate::content::source::tree::{Node, Value};
use crate::rules::defs::{AbilityFilter, HostKind};
use crate::rules::formula::{Formula, Role, Type};
use crate::rules::step::Who;
use crate::rules::table::{AbilityId, Definition, HostId, TagId};

impl Compiler<'_> {
    /// The formula under a key, of the type and within the bound that the key's kind gives.
    pub(super) fn formula(
        &mut self,
        fields: &Fields<'_>,
        key: &str,
        scope: Scope,
    ) -> Option<Formula> {
        self.dependencies.clear();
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

    /// Compiles a formula of a key's kind. For a list or table, the kind of its values applies.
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
        // After an error the value is 1, because 0 could break a bound and cause a second error.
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
                let expected = expected.map_or("a value", type_name);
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

    /// Runs a type checker over the text of `node`, then records its diagnostics and dependencies.
    pub(super) fn with_checker<T>(
        &mut self,
        node: &Node,
        scope: Scope,
        check: impl FnOnce(&mut TypeChecker<'_>) -> Option<T>,
    ) -> Option<T> {
        self.dependencies.clear();
        self.probe(node, scope);
        if self.report.is_full()
            || self.expanded.is_over()
            || self.failed_values.contains(&node.span)
        {
            return None;
        }
        let mut checker = TypeChecker::new(&self.rules, &self.lets, scope);
        let result = check(&mut checker);
        let TypeChecker {
            errors,
            warnings,
            dependencies,
            called_bytes,
            ..
        } = checker;
        if !errors.is_empty() {
            self.failed_values.insert(node.span);
        }
        for error in errors {
            self.report_formula(Severity::Error, error, node);
        }
        for warning in warnings {
            self.report_formula(Severity::Warning, warning, node);
        }
        // Compiled, a formula takes several times the room of its text.
        (self.expanded.add(4 * called_bytes, node.span, self.report)).ok()?;
        for (read, bytes) in dependencies {
            self.record_dependency(&read, node.within(bytes.clone()), scope);
            self.dependencies.push((read, node.within(bytes)));
        }
        result
    }

    /// Records what a formula can use, if an editor's cursor is in it.
    fn probe(&self, node: &Node, scope: Scope) {
        let Some((file, offset)) = &self.document.cursor else {
            return;
        };
        let bytes = node.span.bytes();
        if !(bytes.start..=bytes.end).contains(offset) || self.report.file_name(node.span) != file {
            return;
        }
        let scopes = std::iter::once(scope).chain(self.lets.creators(scope));
        let lets = scopes.flat_map(|scope| self.lets.visible(scope));
        let conditions = self
            .rules
            .host
            .iter()
            .filter(|it| it.1.kind == HostKind::Condition);
        let conditions = conditions.filter(|_| scope.has.contains(Has::EVENT));
        self.document.at_cursor.get_or_init(|| Provided {
            is_reached: true,
            has: scope.has,
            lets: lets.map(|(name, _)| name.to_owned()).collect(),
            host_conditions: conditions
                .map(|it| self.rules.name(it.0).to_owned())
                .collect(),
            tables: Default::default(),
        });
    }

    /// A problem inside a named formula is placed there, and names the call too.
    fn report_formula(&mut self, severity: Severity, problem: FormulaError, node: &Node) {
        let (mut span, uses) = (node.within(problem.span), self.report.uses.len());
        if let Some((name, bytes)) = problem.inside
            && let Some(body) = self.templates.formulas[&*name].body
        {
            self.report
                .uses
                .push(std::mem::replace(&mut span, body.within(bytes)));
        }
        self.report
            .add(severity, span, problem.message, problem.help);
        self.report.uses.truncate(uses);
    }

    fn record_dependency(&mut self, read: &Dependency, span: Span, scope: Scope) {
        match *read {
            Dependency::Definition(section, index) => drop(self.used.insert((section, index))),
            Dependency::Constant(ref name) => drop(self.used_constants.insert(name.clone())),
            Dependency::Reusable(section, ref name) => {
                self.used_reusables.insert((section, name.clone()));
            }
            Dependency::Capture(id, found) => self.captures.read(scope, id, found, span),
            Dependency::SpawnerRole(role) => self.captures.use_spawner_role(scope, role, span),
            Dependency::Unpredictable(reason) => self.unpredictable = Some(reason),
            Dependency::LastCast => self.rules.reads_last_cast = true,
            Dependency::Stat(_) | Dependency::Resource(_) | Dependency::Effects => {}
        }
    }

    /// Parses the text of `node`, and hands the expression to a type checker.
    fn with_expr<T>(
        &mut self,
        node: &Node,
        expected: &str,
        scope: Scope,
        check: impl FnOnce(&mut TypeChecker<'_>, &Expr<'_>) -> Option<T>,
    ) -> Option<T> {
        let Some(text) = node.text() else {
            self.report.error(node.span, mismatch(expected, node), ());
            return None;
        };
        self.with_checker(node, scope, |checker| {
            let expr = parser::parse(text).map_err(|error| checker.errors.push(error));
            check(checker, &expr.ok()?)
        })
    }

    pub(super) fn role(&mut self, node: &Node, scope: Scope) -> Option<Role> {
        self.with_expr(node, "a role such as \"source\"", scope, |checker, expr| {
            checker.role(expr)
        })
    }

    pub(super) fn place(
        &mut self,
        fields: &Fields<'_>,
        key: &str,
        scope: Scope,
    ) -> Option<Formula> {
        let expected = "a place such as \"target\" or \"aim\"";
        self.with_expr(fields.get(key)?, expected, scope, |checker, expr| {
            checker.typed(expr, Type::Place)
        })
    }

    /// A value in the `with` of a cue or a host's call.
    pub(super) fn passed_to_game(&mut self, node: &Node, scope: Scope) -> Option<Formula> {
        match node.text() {
            Some(_) => self.with_expr(node, "", scope, |checker, expr| {
                checker.passed_to_game(expr)
            }),
            None => self.any_formula(node, scope).map(|(formula, _)| formula),
        }
    }

    /// An ability's name, or a formula that gives an ability.
    pub(super) fn ability_value(&mut self, node: &Node, scope: Scope) -> Option<Formula> {
        let is_formula = |text: &str| {
            text.contains('(') || !names::means_an_ability(&self.rules, self.lets.alias(text))
        };
        if node.text().is_some_and(is_formula) {
            return self.with_expr(node, "", scope, |checker, expr| checker.ability(expr));
        }
        let name = expect_name(node, self.report)?;
        self.find(name, node.span).map(Formula::Ability)
    }

    /// The name of an ability, or a tag of some.
    pub(super) fn ability_filter(&mut self, node: &Node) -> Option<AbilityFilter> {
        let name = expect_name(node, self.report)?;
        let rules = &self.rules;
        let (id, tag) = (rules.find::<AbilityId>(name), rules.find::<TagId>(name));
        if id.is_none() && tag.is_none() {
            let known = names::all::<AbilityId>(rules).chain(names::all::<TagId>(rules));
            let message = format!("unknown ability or tag `{name}`");
            self.report
                .error(node.span, message, || one_of(name, known));
            return None;
        }
        tag.inspect(|&tag| self.mark_used(tag));
        Some(AbilityFilter { id, tag })
    }

    pub(super) fn who(&mut self, fields: &Fields<'_>) -> Who {
        let meanings = [Who::Enemies, Who::Allies, Who::All, Who::None];
        fields
            .word("who", &meanings, self.report)
            .unwrap_or_default()
    }

    pub(super) fn find<I: SectionId>(&mut self, name: &str, span: Span) -> Option<I> {
        let name = &self.lets.alias(name).to_owned();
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

    pub(super) fn id<I: SectionId>(&mut self, fields: &Fields<'_>, key: &str) -> Option<I> {
        let node = fields.get(key)?;
        let name = expect_name(node, self.report)?;
        self.find(name, node.span)
    }

    /// A list of names, without repeats.
    pub(super) fn ids<I: SectionId>(&mut self, fields: &Fields<'_>, key: &str) -> Box<[I]> {
        let mut seen = BTreeSet::new();
        let nodes = fields.list(key, self.report).iter();
        let ids = nodes.filter_map(|node| {
            let name = expect_name(node, self.report)?;
            self.find(name, node.span)
        });
        ids.filter(|&id| seen.insert(id)).collect()
    }

    /// The id of a cue, group, lane, outcome or `let`, which needs no definition.
    pub(super) fn implicit<I: Definition>(&mut self, fields: &Fields<'_>, key: &str) -> Option<I> {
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
                similar(name, known.map(|(id, _)| rules.name(id))).unwrap_or_else(|| {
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

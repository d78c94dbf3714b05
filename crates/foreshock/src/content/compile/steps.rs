//! Lists of steps, and what each step in one can see.

use super::Compiler;
use crate::content::diagnostics::suggest::{one_of, suggest};
use crate::content::document::fields::{Fields, mismatch};
use crate::content::formula::parser::Word;
use crate::content::formula::scope::{Has, Scope};
use crate::content::keys::{TableSpec, VERBS, VerbName};
use crate::content::source::tree::Node;
use crate::limits::LETS_MAX;
use crate::rules::formula::{Role, Type};
use crate::rules::step::{Instruction, Step, Steps, Verb};
use crate::rules::table::LetId;
use crate::trigger::Trigger;

impl Compiler<'_> {
    /// The steps under a key, whose `let` names end with them.
    pub(super) fn steps(&mut self, fields: &Fields<'_>, key: &str, mut scope: Scope) -> Steps {
        let nodes = fields.list(key, self.report);
        self.list(nodes, &mut scope)
    }

    pub(super) fn list(&mut self, nodes: &[Node], scope: &mut Scope) -> Steps {
        let outer = self.unpredictable;
        let mut steps = Vec::with_capacity(nodes.len());
        self.list_depth += 1;
        for node in nodes {
            if let Some((name, fields)) = self.identify(node, VERBS, "step", "verb") {
                self.step(name, &fields, scope, &mut steps);
            }
        }
        self.list_depth -= 1;
        self.unpredictable = outer;
        steps.into()
    }

    /// Compiles the steps inside a step. Their `let` names end with them, and only what a
    /// `damage` provides is visible afterwards.
    pub(super) fn nested(&mut self, fields: &Fields<'_>, key: &str, scope: &mut Scope) -> Steps {
        let mut inner = *scope;
        let nodes = fields.list(key, self.report);
        let steps = self.list(nodes, &mut inner);
        scope.has |= inner.has & Has::AFTER_DAMAGE;
        steps
    }

    /// Finds which verb or shape a table is, by the one key that identifies it.
    pub(super) fn identify<'n, N: Copy>(
        &mut self,
        node: &'n Node,
        members: &'static [(N, TableSpec)],
        family: &str,
        head: &str,
    ) -> Option<(N, Fields<'n>)> {
        let Some(table) = node.table() else {
            let help = format!(
                "a {family} is a table, as in `{{ {} = 5 }}`",
                members[0].1.name
            );
            self.report
                .error(node.span, mismatch(&format!("a {family}"), node), help);
            return None;
        };
        let mut found = members
            .iter()
            .filter(|(_, spec)| table.contains_key(spec.name));
        let heads = || members.iter().map(|(_, spec)| spec.name);
        match (found.next(), found.next()) {
            (Some((name, spec)), None) => {
                return Some((*name, Fields::read(spec, node, self.report)));
            }
            (Some(a), Some(b)) => {
                let (a, b) = (a.1.name, b.1.name);
                let message = format!("a {family} has one {head}, but this has `{a}` and `{b}`");
                let span = table[a].key.max(table[b].key);
                self.report.error(span, message, "make a step for each");
            }
            (None, _) => {
                let is_known = |key: &str| members.iter().any(|(_, spec)| spec.key(key).is_some());
                let unknown_keys = table.iter().filter(|(key, _)| !is_known(key));
                match unknown_keys.min_by_key(|(key, _)| suggest(key, heads()).is_none()) {
                    Some((key, entry)) => {
                        let help = one_of(key, heads());
                        self.report
                            .error(entry.key, format!("unknown {head} `{key}`"), help);
                    }
                    None => {
                        let help = one_of("", heads());
                        self.report
                            .error(node.span, format!("this {family} has no {head}"), help);
                    }
                }
            }
        }
        None
    }

    fn step(
        &mut self,
        verb_name: VerbName,
        fields: &Fields<'_>,
        outer: &mut Scope,
        steps: &mut Vec<Step>,
    ) {
        let name = verb_name.key();
        self.unpredictable = None;
        let mut scope = *outer;
        let (mut selection, mut recipient) = (None, None);
        match fields.get("to") {
            Some(to) if to.table().is_some() => {
                selection = self.selection(to, scope);
                scope.has |= Has::TARGET | Has::INDEX | Has::HIT_HEIGHT;
                scope.has.set(Has::DEFAULT_ENEMY, to.get("who").is_none());
            }
            Some(to) => {
                recipient = self.role(to, scope);
                scope.has -= Has::DEFAULT_ENEMY;
            }
            None => {}
        }
        let condition = self.formula(fields, "if", scope);
        let mut else_scope = scope;
        let verb = match verb_name {
            VerbName::Let => self.binding(fields, scope, outer, steps),
            _ => self.verb(verb_name, fields, &mut scope),
        };
        let otherwise = self.otherwise(verb_name, fields, &mut else_scope);
        outer.has |= (scope.has | else_scope.has) & Has::AFTER_DAMAGE;
        let Some(verb) = verb else {
            return;
        };
        if verb.info().recipient == Some(Role::Target) && fields.get("to").is_none() {
            self.require_target(name, fields, scope);
        }
        self.lint_step(name, &verb, selection.as_ref(), fields, scope);
        if let Some(reason) = self.why_unpredicted(&verb, selection.as_ref(), scope) {
            self.report.note(
                fields.span_of(name),
                format!("this `{name}` is not predicted: {reason}"),
            );
        }
        steps.push(Step {
            trigger: Trigger::from_parts(
                selection,
                condition.into_iter().map(Into::into).collect(),
                vec![Instruction::new(verb, recipient).into()],
                otherwise
                    .into_iter()
                    .map(|steps| Instruction::new(Verb::Do(steps), None).into())
                    .collect(),
            ),
            site: self.report.site(fields.span_of(name)),
        });
    }

    fn require_target(&mut self, name: &str, fields: &Fields<'_>, scope: Scope) {
        if !scope.has.intersects(Has::TARGET | Has::RECIPIENT) {
            let message = format!(
                "`{name}` needs a target, and there is none in {}",
                scope.place
            );
            let aim = if scope.has.contains(Has::CHARGE) {
                "set `aim = \"unit\"`, or "
            } else {
                ""
            };
            let help =
                format!("{aim}say whom with `to`: \"source\", {{ ray = 20 }}, {{ area = 5 }}");
            self.report.error(fields.span_of(name), message, help);
        }
    }

    /// The steps for when `if` fails. A verb that pays keeps its own copy, for when it cannot.
    fn otherwise(
        &mut self,
        verb: VerbName,
        fields: &Fields<'_>,
        scope: &mut Scope,
    ) -> Option<Steps> {
        fields.get("else")?;
        if fields.get("if").is_none() {
            if verb == VerbName::Spend || (verb == VerbName::Cast && fields.get("pay").is_some()) {
                return None;
            }
            let help = "it runs when `if` fails, not when a selector finds nobody";
            self.report.warn(
                fields.span_of("else"),
                "this `else` never runs without an `if`",
                help,
            );
        }
        Some(self.nested(fields, "else", scope))
    }

    fn binding(
        &mut self,
        fields: &Fields<'_>,
        scope: Scope,
        outer: &mut Scope,
        steps: &mut Vec<Step>,
    ) -> Option<Verb> {
        let value = fields.require("value", self.report);
        let typed = value.and_then(|value| self.any_formula(value, scope));
        let id: LetId = self.implicit(fields, "let")?;
        let (node, name) = (fields.get("let")?, fields.get("let")?.text()?);
        if self.rules.constants.contains_key(name) {
            let message = format!("`{name}` is already a constant");
            self.report
                .error(node.span, message, "give this `let` another name");
        }
        if self.lets.visible(scope).nth(LETS_MAX - 1).is_some() {
            let message = format!("at most {LETS_MAX} `let` steps may be in force at once");
            self.report
                .error(node.span, message, "one inside a `do` ends with it");
            return None;
        }
        let found = typed.as_ref().map(|(_, found)| *found);
        if let Some(found) = found
            && (fields.get("if").is_some()
                || fields.get("to").is_some_and(|to| to.table().is_some()))
        {
            steps.extend(self.default_binding(node, id, found, *outer));
        }
        self.lets.bind(outer, name, id, found, self.unpredictable);
        Some(Verb::Let(id, typed?.0))
    }

    /// An extra step to put before a `let` that may be skipped. It gives the name its earlier
    /// value, or 0 if it is new.
    fn default_binding(
        &mut self,
        name: &Node,
        id: LetId,
        found: Type,
        scope: Scope,
    ) -> Option<Step> {
        let text = name.text()?;
        let word = Word {
            text,
            span: 0..text.len(),
        };
        let value = self.with_checker(name, scope, |checker| checker.previous(&word, found))?;
        Some(Step {
            trigger: Trigger::new().then(Instruction::new(Verb::Let(id, value), None)),
            site: self.report.site(name.span),
        })
    }

    /// Warns of a hook that has steps but lacks the key that would set it off.
    pub(super) fn never_runs(&mut self, fields: &Fields<'_>, key: &str, missing: &str) {
        if fields.get(key).is_some_and(|hook| !hook.items().is_empty()) {
            self.report.warn(
                fields.span_of(key),
                format!("`{key}` never runs"),
                format!("it needs {missing}"),
            );
        }
    }
}

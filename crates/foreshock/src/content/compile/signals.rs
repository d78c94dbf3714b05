//! The `signal` verb and `on_signal` hooks. A signal needs no declaration, so a misspelt one is found
//! by matching those that are sent with those that are heard.

use std::collections::BTreeMap;

use super::Compiler;
use crate::content::diagnostics::report::Span;
use crate::content::diagnostics::suggest::one_of;
use crate::content::document::fields::{Fields, expect_list, expect_name};
use crate::content::formula::scope::Scope;
use crate::rules::step::{SignalHooks, Verb};

/// The first place at which each signal is sent, and heard.
#[derive(Default)]
pub(super) struct Signals {
    sent: BTreeMap<Box<str>, Span>,
    heard: BTreeMap<Box<str>, Span>,
}

impl Compiler<'_> {
    pub(super) fn signal(&mut self, fields: &Fields<'_>) -> Option<Verb> {
        let node = fields.get("signal")?;
        let name = expect_name(node, self.report)?;
        self.signals.sent.entry(name.into()).or_insert(node.span);
        Some(Verb::Signal(name.into()))
    }

    pub(super) fn signal_hooks(&mut self, fields: &Fields<'_>, scope: Scope) -> SignalHooks {
        let mut hooks = Vec::new();
        for (name, entry) in fields.map("on_signal", self.report) {
            self.signals.heard.entry(name.into()).or_insert(entry.key);
            let steps = expect_list(&entry.node, self.report);
            hooks.push((name.into(), self.list(steps, &mut { scope })));
        }
        hooks.into()
    }

    pub(super) fn check_signals(&mut self) {
        let Signals { sent, heard } = &self.signals;
        for (name, span) in sent.iter().filter(|it| !heard.contains_key(it.0)) {
            let message = format!("no object or effect has `on_signal.{name}`");
            let help = || one_of(name, heard.keys().map(|it| &**it));
            self.report.warn(*span, message, help);
        }
        for (name, span) in heard.iter().filter(|it| !sent.contains_key(it.0)) {
            let message = format!("`on_signal.{name}` never runs: no step sends that signal");
            let help = || one_of(name, sent.keys().map(|it| &**it));
            self.report.warn(*span, message, help);
        }
    }
}

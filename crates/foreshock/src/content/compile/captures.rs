//! Works out which `let` values each effect, object and delay has to capture, and checks that every
//! step that creates it provides them.

use std::collections::{BTreeMap, VecDeque};

use super::Compiler;
use crate::content::diagnostics::report::Span;
use crate::content::formula::check::type_name;
use crate::content::formula::lets::Creation;
use crate::content::formula::scope::{Has, Holder, Scope};
use crate::limits::CAPTURES_MAX;
use crate::rules::formula::Type;
use crate::rules::table::LetId;

#[derive(Default)]
pub(super) struct Captures {
    needs: VecDeque<CaptureNeed>,
    /// The first use of each role that an object's keys take from its spawning step.
    roles: BTreeMap<(Holder, u32), Span>,
}

#[derive(Clone, Copy)]
struct CaptureNeed {
    holder: Holder,
    id: LetId,
    found: Type,
    /// The formula that reads it, which may lie in something that the holder creates.
    read: Span,
}

impl Captures {
    pub fn read(&mut self, scope: Scope, id: LetId, found: Type, read: Span) {
        self.needs.extend(scope.holder.map(|holder| CaptureNeed {
            holder,
            id,
            found,
            read,
        }));
    }

    pub fn use_spawner_role(&mut self, scope: Scope, role: Has, span: Span) {
        if let Some(holder) = scope.holder {
            self.roles.entry((holder, role.bits())).or_insert(span);
        }
    }
}

impl Compiler<'_> {
    pub(super) fn create(&mut self, holder: Holder, scope: Scope, span: Span) {
        self.lets
            .creations
            .entry(holder)
            .or_default()
            .push(Creation { scope, span });
        self.created.push_back(holder);
    }

    pub(super) fn holder_name(&self, holder: Holder) -> &str {
        match holder {
            Holder::Object(id) => self.rules.name(id),
            Holder::Effect(id) => self.rules.name(id),
            Holder::Delay(_) => "after",
        }
    }

    /// Passes each need on to the holder's creators, until a `let` provides it. A holder records
    /// each name once and has at most `CAPTURES_MAX`, which keeps the work linear.
    pub(super) fn resolve_captures(&mut self) {
        let mut held: BTreeMap<Holder, BTreeMap<LetId, Type>> = BTreeMap::new();
        for (id, def) in self
            .rules
            .effects
            .iter()
            .filter(|it| !it.1.stored.is_empty())
        {
            let stored = def.stored.iter().map(|it| (it.name, it.value_type));
            held.insert(Holder::Effect(id), stored.collect());
        }
        while let Some(need) = self.captures.needs.pop_front() {
            let names = held.entry(need.holder).or_default();
            if let Some(&found) = names.get(&need.id) {
                self.check_type(need, found, need.read);
            } else if names.len() == CAPTURES_MAX {
                let owner = self.holder_name(need.holder);
                let message =
                    format!("`{owner}` has to carry more than {CAPTURES_MAX} `let` names");
                self.report.error(
                    need.read,
                    message,
                    "combine some of them before passing them on",
                );
            } else {
                names.insert(need.id, need.found);
                self.require_of_creators(need);
            }
        }
        for (holder, names) in held {
            let (names, types) = (
                names.keys().copied().collect(),
                names.into_values().collect(),
            );
            match holder {
                Holder::Object(id) => {
                    let def = &mut self.rules.objects[id];
                    (def.captures, def.capture_types) = (names, types);
                }
                Holder::Effect(id) => {
                    let def = &mut self.rules.effects[id];
                    (def.captures, def.capture_types) = (names, types);
                }
                Holder::Delay(index) => {
                    let def = &mut self.rules.delays[index as usize];
                    (def.captures, def.capture_types) = (names, types);
                }
            }
        }
        self.check_roles();
    }

    fn creations(&self, holder: Holder) -> Vec<Creation> {
        self.lets
            .creations
            .get(&holder)
            .cloned()
            .unwrap_or_default()
    }

    fn require_of_creators(&mut self, need: CaptureNeed) {
        for Creation { scope, span } in self.creations(need.holder) {
            let name = self.rules.name(need.id);
            let own = self
                .lets
                .local(scope, name)
                .filter(|bound| bound.holder == scope.holder);
            match (own, scope.holder) {
                (Some(bound), _) => self.check_type(need, bound.found.unwrap_or(need.found), span),
                (None, Some(holder)) => self
                    .captures
                    .needs
                    .push_back(CaptureNeed { holder, ..need }),
                (None, None) => {
                    let owner = self.holder_name(need.holder);
                    let message =
                        format!("`{name}` is not provided everywhere that `{owner}` is created");
                    let help = format!(
                        "{} creates it with no `let = \"{name}\"` before it",
                        self.report.place(span)
                    );
                    self.report.error(need.read, message, help);
                }
            }
        }
    }

    fn check_type(&mut self, need: CaptureNeed, given: Type, provided_at: Span) {
        if given != need.found {
            let name = self.rules.name(need.id);
            let message = format!(
                "`{name}` is {} here, but is also given as {}",
                type_name(need.found),
                type_name(given)
            );
            let help = format!(
                "every step that passes it on must agree: see {}",
                self.report.place(provided_at)
            );
            self.report.error(need.read, message, help);
        }
    }

    fn check_roles(&mut self) {
        for ((holder, role), read) in std::mem::take(&mut self.captures.roles) {
            let role = Has::from_bits_retain(role);
            if let Some(lacking) = self
                .creations(holder)
                .iter()
                .find(|made| !made.scope.has.contains(role))
            {
                let name = if role == Has::TARGET {
                    "`target`"
                } else {
                    "`bearer` or `applier`"
                };
                let message = format!(
                    "not every step that spawns `{}` has a {name}",
                    self.holder_name(holder)
                );
                let help = format!("the one at {} has none", self.report.place(lacking.span));
                self.report.error(read, message, help);
            }
        }
    }
}

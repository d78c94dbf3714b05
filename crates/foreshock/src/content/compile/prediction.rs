//! Notes on what clients will not predict, so that a designer knows where players wait.

use super::Compiler;
use crate::content::fields::Fields;
use crate::content::formula::lets::Withheld;
use crate::content::formula::scope::{Has, Scope};
use crate::rules::step::{Selection, Shape, Verb};
use crate::rules::table::HostId;

fn describe(reason: Withheld) -> &'static str {
    match reason {
        Withheld::SecretRoll => "a secret roll",
        Withheld::HostCondition => "a host condition that is not declared `predictable`",
        Withheld::Cooldown => "a cooldown that may be another unit's",
    }
}

impl Compiler<'_> {
    /// Why the step that has just been compiled is left to the server, if it is.
    pub(super) fn why_unpredicted(
        &self,
        verb: &Verb,
        selection: Option<&Selection>,
        scope: Scope,
    ) -> Option<String> {
        if scope.has.contains(Has::UNPREDICTED) {
            return None;
        }
        if let Some(reason) = self.withheld {
            return Some(format!("it reads {}", describe(reason)));
        }
        let own = match verb {
            Verb::Summon { .. } => Some("only the server makes units".to_owned()),
            Verb::Revive(_) => Some("only the server brings units back".to_owned()),
            Verb::Call(id, _) => self.undeclared(*id),
            Verb::Damage(strike) | Verb::Heal(strike) => strike.damage_type.and_then(|id| {
                let reason = describe(*self.withheld_damage.get(&id)?);
                Some(format!("its type `{}` reads {reason}", self.rules.name(id)))
            }),
            _ => None,
        };
        let selector = selection.and_then(|selection| match selection.shape {
            Shape::Host(id, _) => self.undeclared(id),
            _ => None,
        });
        let decides = matches!(
            verb,
            Verb::Set(_) | Verb::Cancel | Verb::Let(..) | Verb::Do(_)
        );
        let is_foreign = scope.has.contains(Has::OTHERS_RUN) && !decides;
        let foreign = || "clients run only `set` and `cancel` in this hook".to_owned();
        own.or(selector).or(is_foreign.then(foreign))
    }

    fn undeclared(&self, id: HostId) -> Option<String> {
        let reason = || {
            format!(
                "the host's `{}` is not declared `predictable`",
                self.rules.name(id)
            )
        };
        (!self.rules.host[id].predictable).then(reason)
    }

    /// Notes that a whole hook is the server's alone, and returns its scope.
    pub(super) fn unpredicted(
        &mut self,
        fields: &Fields<'_>,
        key: &str,
        scope: Scope,
        reason: &str,
    ) -> Scope {
        if fields.get(key).is_some_and(|hook| !hook.items().is_empty()) {
            self.report.note(
                fields.span_of(key),
                format!("`{key}` is not predicted: {reason}"),
            );
        }
        scope.with(Has::UNPREDICTED)
    }

    /// Notes a definition whose keys, outside its hooks, read what clients cannot know.
    pub(super) fn note_withheld_keys(&mut self, fields: &Fields<'_>) {
        if let Some(reason) = self.withheld.take() {
            let message = format!(
                "this is not fully predicted: a key reads {}",
                describe(reason)
            );
            self.report.note(fields.span, message);
        }
    }
}

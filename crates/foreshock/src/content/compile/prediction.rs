//! Notes on what clients will not predict, so that a designer knows where players wait.

use super::Compiler;
use crate::content::document::fields::Fields;
use crate::content::formula::lets::Unpredictable;
use crate::content::formula::scope::{Has, Scope};
use crate::rules::step::{Selection, Shape, Verb};
use crate::rules::table::HostId;
use crate::rules::verb::Prediction;

fn describe(reason: Unpredictable) -> &'static str {
    match reason {
        Unpredictable::SecretRoll => "a secret roll",
        Unpredictable::HostCondition => "a host condition that is not declared `predictable`",
        Unpredictable::Cooldown => "a cooldown that may be another unit's",
        Unpredictable::Applier => "the effects of an applier that may be another unit",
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
        if let Some(reason) = self.unpredictable {
            return Some(format!("it reads {}", describe(reason)));
        }
        let prediction = verb.info().prediction;
        if let Prediction::Never(reason) = prediction {
            return Some(reason.to_owned());
        }
        let own = match verb {
            Verb::Call(id, _) => self.undeclared(*id),
            Verb::Damage(strike) | Verb::Heal(strike) => strike.damage_type.and_then(|id| {
                let reason = describe(*self.unpredictable_damage.get(&id)?);
                Some(format!("its type `{}` reads {reason}", self.rules.name(id)))
            }),
            _ => None,
        };
        let selector = selection.and_then(|selection| match selection.shape {
            _ if !selection.rewind => {
                Some("`rewind = false` selects in the server's time".to_owned())
            }
            Shape::Host(id, _) => self.undeclared(id),
            _ => None,
        });
        let is_foreign = scope.has.contains(Has::ATTACKER_RUNS) && prediction != Prediction::Always;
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
    pub(super) fn server_only(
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
    pub(super) fn note_unpredictable_keys(&mut self, fields: &Fields<'_>) {
        if let Some(reason) = self.unpredictable.take() {
            let message = format!(
                "this is not fully predicted: a key reads {}",
                describe(reason)
            );
            self.report.note(fields.span, message);
        }
    }
}

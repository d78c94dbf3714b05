//! What each verb's keys compile to.

use super::Compiler;
use crate::content::fields::{Fields, expect_name, is_word};
use crate::content::formula::lets::Holder;
use crate::content::formula::scope::{Has, Scope};
use crate::content::keys::{Bound, Kind};
use crate::content::names::{self, check_name};
use crate::content::report::Span;
use crate::limits::FAN_MAX;
use crate::rules::defs::HostKind;
use crate::rules::formula::{Formula, Place, Role};
use crate::rules::step::{DelayDef, DelayId, Fan, Strike, TagList, Verb};
use crate::rules::table::{CueTypeId, HostId};

const SOURCE: Place = Place::Unit(Role::Source);

impl Compiler<'_> {
    /// Every key is compiled before a failure is passed on, so that each error is found.
    pub(super) fn verb(
        &mut self,
        name: &str,
        fields: &Fields<'_>,
        scope: &mut Scope,
    ) -> Option<Verb> {
        match name {
            "damage" => {
                let strike = self.strike(fields, name, *scope);
                scope.has |= Has::DEALT;
                Some(Verb::Damage(strike))
            }
            "spend" => {
                let amount = self.required(fields, "amount", *scope);
                let otherwise = self.nested(fields, "else", scope);
                let resource = self.id(fields, name)?;
                Some(Verb::Spend {
                    resource,
                    amount,
                    otherwise,
                })
            }
            "do" => self.block(fields, scope),
            _ => self.simple_verb(name, fields, *scope),
        }
    }

    /// The verbs that have no steps inside and leave the scope as it is.
    fn simple_verb(&mut self, name: &str, fields: &Fields<'_>, scope: Scope) -> Option<Verb> {
        Some(match name {
            "heal" => Verb::Heal(self.strike(fields, name, scope)),
            "apply" => Verb::Apply {
                stacks: self.formula_or(fields, "stacks", scope, 1.0),
                duration: self.formula(fields, "duration", scope),
                effect: self.id(fields, name).inspect(|&effect| {
                    self.create(Holder::Effect(effect), scope, fields.span_of(name));
                })?,
            },
            "remove" => Verb::Remove {
                stacks: self.formula(fields, "stacks", scope),
                effect: self.id(fields, name)?,
            },
            "dispel" => Verb::Dispel {
                count: self.formula(fields, "count", scope),
                tag: self.id(fields, name)?,
            },
            "gain" => Verb::Gain {
                amount: self.required(fields, "amount", scope),
                resource: self.id(fields, name)?,
            },
            "spawn" => Verb::Spawn {
                at: self.place(fields, "at", scope).unwrap_or(SOURCE),
                toward: self.place(fields, "toward", scope),
                fan: self.fan(fields, scope),
                object: self.id(fields, name).inspect(|&object| {
                    self.create(Holder::Object(object), scope, fields.span_of(name));
                })?,
            },
            "summon" => Verb::Summon {
                at: self.place(fields, "at", scope).unwrap_or(Place::Point),
                lifetime: self.formula(fields, "lifetime", scope),
                unit: self.id(fields, name)?,
            },
            "push" => Verb::Push {
                metres: self.required(fields, name, scope),
                from: self.place(fields, "from", scope).unwrap_or(SOURCE),
                over: self.formula_or(fields, "over", scope, 0.0),
            },
            "dash" => self.dash(fields, scope),
            "teleport" => Verb::Teleport(self.place(fields, name, scope)?),
            "revive" => Verb::Revive(self.required(fields, name, scope)),
            "cast" => Verb::Cast(self.id(fields, name)?),
            "reduce_cooldown" => Verb::ReduceCooldown {
                by: self.formula(fields, "by", scope),
                ability: self.id(fields, name)?,
            },
            "cue" => self.cue(fields, scope)?,
            "set" => self.set(fields, scope)?,
            "call" => {
                let (action, values) = self.host_call(fields, name, HostKind::Action, scope)?;
                Verb::Call(action, values)
            }
            _ => self.switch(name, fields, scope),
        })
    }

    /// The verbs that are written `verb = true`.
    fn switch(&mut self, name: &str, fields: &Fields<'_>, scope: Scope) -> Verb {
        if fields.flag(name, self.report) == Some(false) {
            let help = "remove the step, or give it an `if`";
            self.report.error(
                fields.span_of(name),
                format!("`{name}` can only be `true`"),
                help,
            );
        }
        match name {
            "interrupt" => return Verb::Interrupt,
            "cancel" => {
                self.allow(fields, name, scope, Has::BEFORE);
                return Verb::Cancel;
            }
            _ => self.allow(fields, name, scope, Has::OBJECT),
        }
        if name == "destroy" {
            return Verb::Destroy;
        }
        Verb::Redirect {
            toward: self.place(fields, "toward", scope),
            yaw: self.formula_or(fields, "yaw", scope, 0.0),
            scatter: self.formula_or(fields, "scatter", scope, 0.0),
            take: fields.flag("take", self.report).unwrap_or(false),
        }
    }

    /// Reports a verb whose scope has none of `needs`.
    fn allow(&mut self, fields: &Fields<'_>, name: &str, scope: Scope, needs: Has) {
        if scope.has.intersects(needs) {
            return;
        }
        let help = match needs {
            Has::OBJECT => "it acts on the hook's object, so it belongs in an object's hooks",
            Has::SET_AMOUNT => {
                "an amount is set in `before_dealt`, `before_taken` or `before_healed`, not behind `after`"
            }
            Has::SET_DURATION => "a duration is set in `before_effect`, not behind `after`",
            _ => "it belongs in a before-hook such as `before_taken`, not behind `after`",
        };
        let message = format!("this `{name}` is not available in {}", scope.place);
        self.report.error(fields.span_of(name), message, help);
    }

    fn strike(&mut self, fields: &Fields<'_>, name: &str, scope: Scope) -> Strike {
        let mut tags = TagList::default();
        let list = self.ids(fields, "tags");
        if !list.is_empty() {
            tags = TagList(self.rules.tag_lists.len() as u32);
            self.rules.tag_lists.push(list);
        }
        Strike {
            amount: self.required(fields, name, scope),
            damage_type: self.id(fields, "type"),
            tags,
        }
    }

    pub(super) fn fan(&mut self, fields: &Fields<'_>, scope: Scope) -> Fan {
        let count = self.formula_or(fields, "count", scope, 1.0);
        self.lint_limit(&count, FAN_MAX.into(), fields, "count");
        Fan {
            count,
            spread: self.formula_or(fields, "spread", scope, 0.0),
            scatter: self.formula_or(fields, "scatter", scope, 0.0),
        }
    }

    fn dash(&mut self, fields: &Fields<'_>, scope: Scope) -> Verb {
        let toward = fields.get("toward").and_then(|node| node.text());
        let follows_input = toward.is_some_and(|text| is_word(text, "move"));
        Verb::Dash {
            metres: self.required(fields, "dash", scope),
            toward: (!follows_input)
                .then(|| self.place(fields, "toward", scope).unwrap_or(Place::Aim)),
            over: self.formula_or(fields, "over", scope, 0.0),
        }
    }

    fn set(&mut self, fields: &Fields<'_>, scope: Scope) -> Option<Verb> {
        let value = fields.require("value", self.report);
        let needs = fields.word("set", &[Has::SET_AMOUNT, Has::SET_DURATION], self.report)?;
        self.allow(fields, "set", scope, needs);
        let kind = match needs {
            Has::SET_AMOUNT => Kind::Number(Bound::Any),
            _ => Kind::Duration(Bound::NotNegative),
        };
        Some(Verb::Set(
            self.formula_of_kind(value?, "value", &kind, scope),
        ))
    }

    fn block(&mut self, fields: &Fields<'_>, outer: &mut Scope) -> Option<Verb> {
        let mut scope = *outer;
        if fields.get("to").is_some() {
            scope.has |= Has::RECIPIENT;
        }
        let after = self.formula(fields, "after", scope);
        if self.withheld.is_some() {
            scope.has |= Has::UNPREDICTED;
        }
        let Some(after) = after else {
            let steps = self.nested(fields, "do", &mut scope);
            outer.has |= scope.has & Has::DEALT;
            return Some(Verb::Do(steps));
        };
        let index = self.rules.delays.len();
        self.rules.delays.push(DelayDef::default());
        let holder = Holder::Delay(index as u32);
        self.create(holder, scope, fields.span_of("after"));
        if scope.has.intersects(Has::BEFORE) {
            scope.place = "a delayed step";
            scope.has -= Has::BEFORE | Has::OTHERS_RUN;
        }
        self.rules.delays[index].steps = self.steps(fields, "do", scope.held_by(holder));
        let body = DelayId(index as u32);
        Some(Verb::Delay { after, body })
    }

    /// The entries of `with`.
    fn values<'n>(&mut self, fields: &Fields<'n>, scope: Scope) -> Vec<(&'n str, Span, Formula)> {
        let values = fields.map("with", self.report).filter_map(|(key, entry)| {
            let (formula, _) = self.any_formula(&entry.node, scope)?;
            check_name(key, entry.key, self.report).then_some((key, entry.key, formula))
        });
        values.collect()
    }

    fn cue(&mut self, fields: &Fields<'_>, scope: Scope) -> Option<Verb> {
        let values = self.values(fields, scope);
        let cue: CueTypeId = self.implied(fields, "cue")?;
        let keys = &self.rules.cues[cue].keys;
        let with = values.into_iter().filter_map(|(key, _, formula)| {
            Some((
                keys.iter().position(|known| **known == *key)? as u8,
                formula,
            ))
        });
        Some(Verb::Cue {
            cue,
            with: with.collect(),
        })
    }

    /// A host's action or selector, with an argument for each of its keys.
    pub(super) fn host_call(
        &mut self,
        fields: &Fields<'_>,
        key: &str,
        kind: HostKind,
        scope: Scope,
    ) -> Option<(HostId, Box<[Formula]>)> {
        let values = self.values(fields, scope);
        let node = fields.get(key)?;
        let name = expect_name(node, self.report)?;
        let id = self.host(name, node.span, kind)?;
        let keys: Vec<_> = self.rules.host[id]
            .keys
            .iter()
            .map(|&key| self.rules.name(key))
            .collect();
        let mut arguments = vec![Formula::default(); keys.len()];
        for (key, span, formula) in values {
            match keys.iter().position(|&known| known == key) {
                Some(index) => arguments[index] = formula,
                None => {
                    let help = names::one_of(key, keys.iter().copied());
                    self.report
                        .error(span, format!("the host's `{name}` takes no `{key}`"), help);
                }
            }
        }
        Some((id, arguments.into()))
    }
}

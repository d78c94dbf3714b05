//! What each verb's keys compile to.

use super::Compiler;
use crate::content::diagnostics::report::Span;
use crate::content::diagnostics::suggest::one_of;
use crate::content::document::fields::{Fields, expect_name, is_word};
use crate::content::formula::scope::{Has, Holder, Scope};
use crate::content::keys::{Bound, Kind, VerbName};
use crate::content::names::check_name;
use crate::limits::FAN_MAX;
use crate::rules::defs::HostKind;
use crate::rules::formula::{Formula, Role};
use crate::rules::place::Place;
use crate::rules::step::{DelayDef, DelayId, Fan, Strike, Summon, TagList, Travel, Verb};
use crate::rules::table::{CueTypeId, HostId};

const SOURCE: Formula = Formula::Place(Place::Unit(Role::Source));

impl Compiler<'_> {
    /// Compiles a verb's own keys. `outer` gains what the verb provides to later steps. Every key is
    /// compiled before a failure is passed on, so that each error is found.
    pub(super) fn verb(
        &mut self,
        verb: VerbName,
        fields: &Fields<'_>,
        outer: &mut Scope,
    ) -> Option<Verb> {
        let (name, scope) = (verb.key(), *outer);
        Some(match verb {
            VerbName::Damage => {
                outer.has |= Has::AFTER_DAMAGE;
                Verb::Damage(self.strike(fields, name, scope))
            }
            VerbName::Heal => Verb::Heal(self.strike(fields, name, scope)),
            VerbName::Apply => Verb::Apply {
                stacks: self.formula_or(fields, "stacks", scope, 1.0),
                duration: self.formula(fields, "duration", scope),
                effect: self.id(fields, name).inspect(|&effect| {
                    self.create(Holder::Effect(effect), scope, fields.span_of(name));
                })?,
            },
            VerbName::Remove => Verb::Remove {
                stacks: self.formula(fields, "stacks", scope),
                mine: fields.flag("mine", self.report).unwrap_or(false),
                effect: self.id(fields, name)?,
            },
            VerbName::Dispel => Verb::Dispel {
                count: self.formula(fields, "count", scope),
                tag: self.id(fields, name)?,
            },
            VerbName::Gain => Verb::Gain {
                amount: self.required(fields, "amount", scope),
                resource: self.id(fields, name)?,
            },
            VerbName::Spend => Verb::Spend {
                amount: self.required(fields, "amount", scope),
                otherwise: self.nested(fields, "else", outer),
                resource: self.id(fields, name)?,
            },
            VerbName::Spawn => Verb::Spawn {
                at: self.place(fields, "at", scope).unwrap_or(SOURCE),
                toward: self.place(fields, "toward", scope),
                fan: self.fan(fields, scope),
                object: self.id(fields, name).inspect(|&object| {
                    self.create(Holder::Object(object), scope, fields.span_of(name));
                })?,
            },
            VerbName::Summon => Verb::Summon(Summon {
                at: self
                    .place(fields, "at", scope)
                    .unwrap_or(Formula::Place(Place::Point)),
                lifetime: self.formula(fields, "lifetime", scope),
                stats: self.base_stats(fields, scope),
                copy: fields.flag("copy", self.report).unwrap_or(false),
                credits_owner: fields
                    .word("credit", &[false, true], self.report)
                    .unwrap_or(false),
                unit: self.id(fields, name)?,
            }),
            VerbName::Dismiss => {
                self.require_true(fields, name);
                Verb::Dismiss
            }
            VerbName::Push => self.push(fields, scope),
            VerbName::Dash => self.dash(fields, scope),
            VerbName::Teleport => Verb::Teleport(self.place(fields, name, scope)?),
            VerbName::Revive => Verb::Revive(self.required(fields, name, scope)),
            VerbName::Cast => {
                let pays = fields.flag("pay", self.report).unwrap_or(false);
                Verb::Cast {
                    refused: pays.then(|| self.nested(fields, "else", outer)),
                    ability: self.ability_value(fields.get(name)?, scope)?,
                }
            }
            VerbName::ReduceCooldown => Verb::ReduceCooldown {
                by: self.formula(fields, "by", scope),
                ability: self.ability_value(fields.get(name)?, scope)?,
            },
            VerbName::Cue => self.cue(fields, scope)?,
            VerbName::Set => self.set(fields, scope)?,
            VerbName::Call => {
                let (action, values) = self.host_call(fields, name, HostKind::Action, scope)?;
                Verb::Call(action, values)
            }
            VerbName::Redirect => {
                self.require_true(fields, name);
                self.require_scope(fields, name, scope, Has::OBJECT);
                Verb::Redirect {
                    toward: self.place(fields, "toward", scope),
                    yaw: self.formula_or(fields, "yaw", scope, 0.0),
                    scatter: self.formula_or(fields, "scatter", scope, 0.0),
                    take: fields.flag("take", self.report).unwrap_or(false),
                }
            }
            VerbName::Signal => self.signal(fields)?,
            VerbName::Destroy => {
                self.require_true(fields, name);
                self.require_scope(fields, name, scope, Has::OBJECT);
                Verb::Destroy
            }
            VerbName::Interrupt => {
                self.require_true(fields, name);
                Verb::Interrupt
            }
            VerbName::Cancel => {
                self.require_scope(fields, name, scope, Has::BEFORE);
                // A flag in quotes is a slip, and not the name of an outcome.
                let is_name = |text: &str| !is_word(text, "true") && !is_word(text, "false");
                if fields.get(name)?.text().is_some_and(is_name) {
                    return Some(Verb::Cancel(Some(self.implicit(fields, name)?)));
                }
                self.require_true(fields, name);
                Verb::Cancel(None)
            }
            VerbName::Run => self.run(fields, outer)?,
            VerbName::Do => self.block(fields, outer)?,
            VerbName::Let => {
                unreachable!("a `let` changes its list's scope, so `step` compiles it")
            }
        })
    }

    /// For the verbs that are written `verb = true`.
    fn require_true(&mut self, fields: &Fields<'_>, name: &str) {
        if fields.flag(name, self.report) == Some(false) {
            let message = format!("`{name}` can only be `true`");
            let help = "remove the step, or give it an `if`";
            self.report.error(fields.span_of(name), message, help);
        }
    }

    /// Reports a verb whose scope has none of `needs`.
    fn require_scope(&mut self, fields: &Fields<'_>, name: &str, scope: Scope, needs: Has) {
        if scope.has.intersects(needs) {
            return;
        }
        let help = match needs {
            Has::OBJECT => "it acts on the hook's object, so it belongs in an object's hooks",
            Has::SET_AMOUNT => {
                "an amount is set in `before_dealt`, `before_taken` or `before_healed`, not behind `after`"
            }
            Has::SET_DISTANCE => "a distance is set in `before_pushed`, not behind `after`",
            Has::SET_POWER => "the power is set in an object's `on_intercept`, not behind `after`",
            Has::SET_DURATION => "a duration is set in `before_effect`, not behind `after`",
            _ => "it belongs in a before-hook such as `before_taken`, not behind `after`",
        };
        let message = format!("this `{name}` is not available in {}", scope.place);
        self.report.error(fields.span_of(name), message, help);
    }

    fn strike(&mut self, fields: &Fields<'_>, name: &str, scope: Scope) -> Strike {
        let mut tags = TagList::default();
        let list = self.tags(fields);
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

    fn travel(&mut self, fields: &Fields<'_>, verb: &str, scope: Scope) -> Travel {
        Travel {
            metres: self.required(fields, verb, scope),
            over: self.formula_or(fields, "over", scope, 0.0),
            height: self.formula_or(fields, "height", scope, 0.0),
            through: fields.flag("through", self.report).unwrap_or(false),
        }
    }

    fn push(&mut self, fields: &Fields<'_>, scope: Scope) -> Verb {
        let toward = fields.get("toward").is_some();
        if toward && fields.get("from").is_some() {
            let message = "a `push` takes `from` or `toward`, not both";
            self.report.error(
                fields.span_of("toward"),
                message,
                "either one gives its direction",
            );
        }
        let key = if toward { "toward" } else { "from" };
        Verb::Push {
            travel: self.travel(fields, "push", scope),
            place: self.place(fields, key, scope).unwrap_or(SOURCE),
            toward,
        }
    }

    fn dash(&mut self, fields: &Fields<'_>, scope: Scope) -> Verb {
        let toward = fields.get("toward").and_then(|node| node.text());
        let follows_input = toward.is_some_and(|text| is_word(text, "move"));
        let aim = Formula::Place(Place::Aim);
        Verb::Dash {
            travel: self.travel(fields, "dash", scope),
            toward: (!follows_input).then(|| self.place(fields, "toward", scope).unwrap_or(aim)),
        }
    }

    fn set(&mut self, fields: &Fields<'_>, scope: Scope) -> Option<Verb> {
        let value = fields.require("value", self.report);
        let needs = fields.word(
            "set",
            &[
                Has::SET_AMOUNT,
                Has::SET_DURATION,
                Has::SET_DISTANCE,
                Has::SET_POWER,
            ],
            self.report,
        )?;
        self.require_scope(fields, "set", scope, needs);
        if needs == Has::SET_POWER {
            let kind = Kind::Number(Bound::NotNegative);
            return Some(Verb::Amplify(
                self.formula_of_kind(value?, "value", &kind, scope),
            ));
        }
        let kind = match needs {
            Has::SET_AMOUNT => Kind::Number(Bound::Any),
            Has::SET_DISTANCE => Kind::Number(Bound::NotNegative),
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
        if self.unpredictable.is_some() {
            scope.has |= Has::UNPREDICTED;
        }
        let Some(after) = after else {
            let steps = self.nested(fields, "do", &mut scope);
            outer.has |= scope.has & Has::AFTER_DAMAGE;
            return Some(Verb::Do(steps));
        };
        let index = self.rules.delays.len();
        self.rules.delays.push(DelayDef::default());
        let holder = Holder::Delay(index as u32);
        self.create(holder, scope, fields.span_of("after"));
        scope.has -= Has::SET_POWER;
        if scope.has.intersects(Has::BEFORE) {
            scope.place = "a delayed step";
            scope.has -= Has::BEFORE | Has::ATTACKER_RUNS;
        }
        self.rules.delays[index].steps = self.steps(fields, "do", scope.held_by(holder));
        let body = DelayId(index as u32);
        Some(Verb::Delay { after, body })
    }

    /// The entries of `with`.
    fn values<'n>(&mut self, fields: &Fields<'n>, scope: Scope) -> Vec<(&'n str, Span, Formula)> {
        let values = fields.map("with", self.report).filter_map(|(key, entry)| {
            let formula = self.passed_to_game(&entry.node, scope)?;
            check_name(key, entry.key, self.report).then_some((key, entry.key, formula))
        });
        values.collect()
    }

    fn cue(&mut self, fields: &Fields<'_>, scope: Scope) -> Option<Verb> {
        let values = self.values(fields, scope);
        let cue: CueTypeId = self.implicit(fields, "cue")?;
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
                    let help = one_of(key, keys.iter().copied());
                    self.report
                        .error(span, format!("the host's `{name}` takes no `{key}`"), help);
                }
            }
        }
        Some((id, arguments.into()))
    }
}

//! `[effect.NAME]`.

use super::Compiler;
use crate::content::diagnostics::suggest::one_of;
use crate::content::document::fields::{Fields, expect_list, expect_name};
use crate::content::formula::scope::{Has, Holder, Scope};
use crate::content::keys::MODIFIER;
use crate::content::names;
use crate::content::source::tree::Node;
use crate::rules::defs::{EffectDef, HostKind, Modifier, Operation, Proc, Refresh};
use crate::rules::formula::Type;
use crate::rules::step::Steps;
use crate::rules::table::{DamageTypeId, EffectTypeId, TagId};

const HOOK: Has = Has::ACTION
    .union(Has::TARGET)
    .union(Has::BEARER)
    .union(Has::STACKS)
    .union(Has::AGE)
    .union(Has::DURATION);
const HIT: Has = Has::AMOUNT.union(Has::CRIT).union(Has::CAUSE);
const INCOMING: Has = HIT.union(Has::SET_AMOUNT).union(Has::ATTACKER_RUNS);

const OTHERS: Option<&str> = Some("other units' actions set it off");
const DEATHS: Option<&str> = Some("only the server decides a death");

macro_rules! procs {
    ($($proc:ident $key:literal, $has:expr, $server_only:expr;)*) => {
        [$((Proc::$proc, $key, concat!("an effect's `", $key, "`"), $has, $server_only)),*]
    };
}

/// Each proc with its key, its name in messages, what it provides, and why it is not predicted.
const PROCS: [(Proc, &str, &str, Has, Option<&str>); 10] = procs! {
    BeforeDealt "before_dealt", HIT.union(Has::SET_AMOUNT), None;
    BeforeTaken "before_taken", INCOMING, None;
    BeforeHealed "before_healed", INCOMING, None;
    BeforeEffect "before_effect", Has::CAUSE.union(Has::SET_DURATION).union(Has::ATTACKER_RUNS), None;
    Dealt "on_dealt", HIT.union(Has::DEALT), None;
    Taken "on_taken", HIT.union(Has::DEALT), OTHERS;
    Healed "on_healed", HIT, OTHERS;
    Kill "on_kill", Has::CAUSE, DEATHS;
    Death "on_death", Has::CAUSE, DEATHS;
    Ability "on_ability", Has::CAUSE, None;
};

impl Compiler<'_> {
    pub(super) fn effect(&mut self, id: EffectTypeId, fields: &Fields<'_>) {
        let held = |place, has| Scope::new(place, has).held_by(Holder::Effect(id));
        let scope = held("the keys of an effect", Has::ACTION | Has::TARGET);
        let modifier = held("a modifier", Has::SELF | Has::STACKS);
        let refreshes = [
            Refresh::Duration,
            Refresh::Restart,
            Refresh::Extend,
            Refresh::None,
        ];
        let (immune_to_types, immune_to_tags) = self.immunities(fields);
        let modifiers = fields.list("modifiers", self.report).iter();
        let def = EffectDef {
            duration: self.formula(fields, "duration", scope),
            every: self.formula(fields, "every", scope),
            per_target: fields
                .word("per", &[false, true], self.report)
                .unwrap_or(false),
            max_stacks: self.formula_or(fields, "max_stacks", scope, 1.0),
            expire_one: fields
                .word("expire", &[false, true], self.report)
                .unwrap_or(false),
            refresh: fields
                .word("refresh", &refreshes, self.report)
                .unwrap_or_default(),
            tags: self.tags(fields),
            immune_to_types,
            immune_to_tags,
            grants: self.ids(fields, "grants"),
            modifiers: modifiers
                .filter_map(|node| self.modifier(node, modifier))
                .collect(),
            absorb: self.formula(fields, "absorb", scope.with(Has::STACKS)),
            captures: Box::default(),
            unit_captures: Box::default(),
            rewind: fields.flag("rewind", self.report).unwrap_or(true),
            on_apply: self.steps(fields, "on_apply", held("an effect's `on_apply`", HOOK)),
            on_pulse: self.steps(fields, "on_pulse", held("an effect's `on_pulse`", HOOK)),
            on_expire: self.steps(fields, "on_expire", held("an effect's `on_expire`", HOOK)),
            on_remove: self.steps(fields, "on_remove", held("an effect's `on_remove`", HOOK)),
            procs: self.procs(fields, Holder::Effect(id)),
            proc_cooldown: self.formula(fields, "proc_cooldown", held("`proc_cooldown`", HOOK)),
        };
        if def.every.is_none() {
            self.never_runs(fields, "on_pulse", "`every`");
        }
        if !def.rewind {
            let note =
                "its hooks are not predicted: `rewind = false` runs them in the server's time";
            self.report.note(fields.span_of("rewind"), note);
        }
        self.note_unpredictable_keys(fields);
        self.rules.effects[id] = def;
    }

    fn immunities(&mut self, fields: &Fields<'_>) -> (Box<[DamageTypeId]>, Box<[TagId]>) {
        let (mut types, mut tags) = (Vec::new(), Vec::new());
        for node in fields.list("immune_to", self.report) {
            let Some(name) = expect_name(node, self.report) else {
                continue;
            };
            let rules = &self.rules;
            let (damage_type, tag) = (rules.find(name), rules.find(name));
            if damage_type.is_none() && tag.is_none() {
                let known = names::all::<DamageTypeId>(rules).chain(names::all::<TagId>(rules));
                let message = format!("unknown damage type or tag `{name}`");
                self.report
                    .error(node.span, message, || one_of(name, known));
            }
            types.extend(damage_type.inspect(|&id: &DamageTypeId| self.mark_used(id)));
            tags.extend(tag.inspect(|&id: &TagId| self.mark_used(id)));
        }
        (types.into(), tags.into())
    }

    fn modifier(&mut self, node: &Node, scope: Scope) -> Option<Modifier> {
        const OPERATIONS: [(&str, Operation); 4] = [
            ("add", Operation::Add),
            ("increase", Operation::Increase),
            ("multiply", Operation::Multiply),
            ("set", Operation::Set),
        ];
        let fields = Fields::read(&MODIFIER, node, self.report);
        let has_only_known_keys = node.table()?.len() == fields.entries.len();
        if has_only_known_keys {
            fields.require("stat", self.report);
        }
        let stat = self.id(&fields, "stat");
        let mut given = OPERATIONS
            .iter()
            .filter(|(key, _)| fields.get(key).is_some());
        let (Some(&(key, operation)), None) = (given.next(), given.next()) else {
            if has_only_known_keys {
                let message = "a modifier takes one of `add`, `increase`, `multiply` and `set`";
                self.report
                    .error(node.span, message, "list a modifier for each change");
            }
            return None;
        };
        let value = self.formula(&fields, key, scope)?;
        self.lint_modifier(stat, operation, &value, fields.get(key)?);
        self.record_stat_inputs(stat?);
        Some(Modifier {
            stat: stat?,
            operation,
            value,
        })
    }

    fn procs(&mut self, fields: &Fields<'_>, holder: Holder) -> Box<[(Proc, Steps)]> {
        let mut procs = Vec::new();
        for (proc, key, place, has, server_only) in PROCS {
            let mut scope = Scope::new(place, HOOK | has).held_by(holder);
            if let Some(reason) = server_only {
                scope = self.server_only(fields, key, scope, reason);
            }
            procs.push((proc, self.steps(fields, key, scope)));
        }
        for (name, entry) in fields.map("on_event", self.report) {
            let Some(event) = self.host(name, entry.key, HostKind::Event) else {
                continue;
            };
            let note = format!("`on_event.{name}` is not predicted: the server fires host events");
            self.report.note(entry.key, note);
            let mut scope =
                Scope::new("an effect's `on_event`", HOOK | Has::UNPREDICTED).held_by(holder);
            for &key in &self.rules.host[event].keys {
                self.lets.bind(
                    &mut scope,
                    self.rules.name(key),
                    key,
                    Some(Type::Number),
                    None,
                );
            }
            let steps = expect_list(&entry.node, self.report);
            procs.push((Proc::Host(event), self.list(steps, &mut scope)));
        }
        procs.retain(|(_, steps)| !steps.is_empty());
        procs.into()
    }
}

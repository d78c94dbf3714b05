//! `[effect.NAME]`.

use super::Compiler;
use crate::content::diagnostics::suggest::one_of;
use crate::content::document::fields::{Fields, expect_list, expect_name};
use crate::content::formula::scope::{Has, Holder, Scope};
use crate::content::names;
use crate::limits::CAPTURES_MAX;
use crate::rules::defs::{Compel, EffectDef, HostKind, Per, Proc, Refresh, Stored, Walk};
use crate::rules::formula::{Formula, Type};
use crate::rules::step::Steps;
use crate::rules::table::{AbilityId, DamageTypeId, EffectTypeId, LetId, Meta, TagId};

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
        &[$((Proc::$proc, $key, concat!("an effect's `", $key, "`"), $has, $server_only)),*]
    };
}

/// Each proc with its key, its name in messages, what it provides, and why it is not predicted.
const PROCS: &[(Proc, &str, &str, Has, Option<&str>)] = procs! {
    BeforeDealt "before_dealt", HIT.union(Has::SET_AMOUNT), None;
    BeforeTaken "before_taken", INCOMING, None;
    BeforeHealed "before_healed", INCOMING, None;
    BeforeEffect "before_effect", Has::CAUSE.union(Has::SET_DURATION).union(Has::ATTACKER_RUNS), None;
    BeforeTargeted "before_targeted", Has::CAUSE.union(Has::CANCEL).union(Has::ATTACKER_RUNS), None;
    BeforePushed "before_pushed", Has::CAUSE.union(Has::SET_DISTANCE).union(Has::ATTACKER_RUNS), None;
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
        let (modifiers, ability_modifiers) = self.modifiers(fields, modifier);
        let mut stored = Vec::new();
        let (grants, stored_grants) = self.grants(fields, scope, &mut stored);
        let pers = [Per::Source, Per::Target, Per::Application];
        let def = EffectDef {
            duration: self.formula(fields, "duration", scope),
            every: self.formula(fields, "every", scope),
            per: fields.word("per", &pers, self.report).unwrap_or_default(),
            group: self.implicit(fields, "group"),
            strength: self.strength(fields, scope.with(Has::STACKS), &mut stored),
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
            grants,
            stored_grants,
            modifiers,
            ability_modifiers,
            compel: self.compel(fields, scope, &mut stored),
            charms: fields
                .word("team", &[false, true], self.report)
                .unwrap_or(false),
            stored: stored.into(),
            absorb: self.formula(fields, "absorb", scope.with(Has::STACKS)),
            captures: Box::default(),
            capture_types: Box::default(),
            rewind: fields.flag("rewind", self.report).unwrap_or(true),
            on_apply: self.steps(fields, "on_apply", held("an effect's `on_apply`", HOOK)),
            on_pulse: self.steps(fields, "on_pulse", held("an effect's `on_pulse`", HOOK)),
            on_expire: self.steps(fields, "on_expire", held("an effect's `on_expire`", HOOK)),
            on_remove: self.steps(fields, "on_remove", held("an effect's `on_remove`", HOOK)),
            on_signal: self.signal_hooks(fields, held("an effect's `on_signal`", HOOK)),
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
        if def.stored.len() > CAPTURES_MAX {
            let message = format!("this effect has to carry more than {CAPTURES_MAX} values");
            self.report.error(fields.span_of("grants"), message, ());
        }
        self.rules.has_effect_groups |= def.group.is_some();
        self.note_unpredictable_keys(fields);
        self.rules.effects[id] = def;
    }

    /// Has each instance keep the value of a key, and gives the name that it is kept under.
    fn store(
        &mut self,
        key: &str,
        value: Formula,
        value_type: Type,
        stored: &mut Vec<Stored>,
    ) -> LetId {
        let text = format!("#{key}");
        let known = self.rules.find(&text);
        let name = known.unwrap_or_else(|| self.rules.lets.push(&text, Meta::Absent, ()));
        stored.push(Stored {
            name,
            value,
            value_type,
        });
        name
    }

    fn strength(
        &mut self,
        fields: &Fields<'_>,
        scope: Scope,
        stored: &mut Vec<Stored>,
    ) -> Option<LetId> {
        let value = self.formula(fields, "strength", scope)?;
        if fields.get("group").is_none() {
            let help = "give the effects that compete the same name, as in `group = \"slow\"`";
            self.report.error(
                fields.span_of("strength"),
                "`strength` needs a `group`",
                help,
            );
        }
        Some(self.store("strength", value, Type::Number, stored))
    }

    /// The abilities that are named, and the stored names of those that formulas give.
    fn grants(
        &mut self,
        fields: &Fields<'_>,
        scope: Scope,
        stored: &mut Vec<Stored>,
    ) -> (Box<[AbilityId]>, Box<[LetId]>) {
        let (mut named, mut computed) = (Vec::new(), Vec::new());
        for node in fields.list("grants", self.report) {
            match self.ability_value(node, scope) {
                Some(Formula::Ability(id)) => named.push(id),
                Some(value) if computed.len() <= CAPTURES_MAX => {
                    let key = format!("grants{}", computed.len());
                    computed.push(self.store(&key, value, Type::Ability, stored));
                }
                _ => {}
            }
        }
        (named.into(), computed.into())
    }

    fn compel(
        &mut self,
        fields: &Fields<'_>,
        scope: Scope,
        stored: &mut Vec<Stored>,
    ) -> Option<Compel> {
        let fields = fields.nested("compel", self.report)?;
        if fields.get("cast").is_none() {
            fields.require("move", self.report);
        }
        let place = self.place(&fields, "place", scope);
        Some(Compel {
            walk: fields.word("move", &[Walk::Toward, Walk::Away], self.report),
            cast: fields
                .get("cast")
                .and_then(|node| self.ability_filter(node)),
            place: place.map(|place| self.store("place", place, Type::Place, stored)),
        })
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

    fn procs(&mut self, fields: &Fields<'_>, holder: Holder) -> Box<[(Proc, Steps)]> {
        let mut procs = Vec::new();
        for &(proc, key, place, has, server_only) in PROCS {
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

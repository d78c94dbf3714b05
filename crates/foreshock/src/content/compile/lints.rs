//! Warnings of content that loads, but probably does not do what its author meant.
//!
//! Each has to be right nearly always, because a warning cannot be switched off.

use super::Compiler;
use crate::content::document::fields::Fields;
use crate::content::formula::check::Dependency;
use crate::content::formula::lints::{is_amount_resource, is_amount_stat};
use crate::content::formula::parser;
use crate::content::formula::scope::{Has, Scope};
use crate::content::names::SectionId;
use crate::content::source::tree::Node;
use crate::limits::{AMOUNT_MAX, RESOURCE_MAX, STACKS_MAX};
use crate::rules::defs::{ObjectDef, OnScenery, Operation};
use crate::rules::formula::{Formula, Role, Unary};
use crate::rules::step::{Selection, Shape, Verb, Who};
use crate::rules::table::{AbilityId, EffectTypeId, ObjectTypeId, ResourceId, StatId, UnitTypeId};

fn is_negative(formula: &Formula) -> bool {
    match formula {
        Formula::Const(number) => *number < 0.0,
        Formula::Unary(Unary::Negate, _) => true,
        Formula::Binary(_, sides) => is_negative(&sides[0]),
        _ => false,
    }
}

/// Whether a step in a list, at any depth, is a `destroy`.
fn destroys(steps: &Node) -> bool {
    steps.items().iter().any(|step| {
        let nested = ["do", "else"].iter().filter_map(|key| step.get(key));
        step.get("destroy").is_some() || nested.into_iter().any(destroys)
    })
}

/// Why an object may stay for ever, if it may.
fn why_endless(def: &ObjectDef, fields: &Fields<'_>) -> Option<&'static str> {
    let own_hooks = ["on_spawn", "on_pulse"];
    let destroys_itself = (own_hooks.iter().filter_map(|key| fields.get(key))).any(destroys);
    // A door or a lift is meant to stay.
    let is_machinery = def.path.is_some();
    if def.lifetime.is_some() || def.attach.is_some() || destroys_itself || is_machinery {
        return None;
    }
    let is_zero = |formula: &Formula| *formula == Formula::Const(0.0);
    if is_zero(&def.speed) && is_zero(&def.gravity) {
        // A trap may wait for as long as it takes.
        let is_trap =
            (fields.get("on_hit")).is_some_and(|steps| def.max_hits.is_some() || destroys(steps));
        let is_trap = is_trap || def.health.is_some() || !def.on_signal.is_empty();
        return (!is_trap).then_some("it does not move, so give it a `lifetime`");
    }
    let lands = !is_zero(&def.gravity) && def.scenery == OnScenery::Destroy;
    (def.range.is_none() && !lands)
        .then_some("give it a `range` or a `lifetime`, in case it misses")
}

impl<'a> Compiler<'a> {
    /// Warns of a constant that the engine will cut to one of its limits.
    pub(super) fn lint_limit(&mut self, value: &Formula, max: f64, fields: &Fields<'_>, key: &str) {
        if matches!(*value, Formula::Const(value) if value > max) {
            let message = format!("`{key}` is cut to {max}, the engine's limit");
            self.report.warn(fields.span_of(key), message, ());
        }
    }

    /// Warns of an amount that is written as a percentage alone, such as `heal = "20%"`.
    fn lint_percentage(&mut self, node: Option<&Node>, example: &str) {
        let percentage = |node: &Node| parser::parse(node.text()?).ok()?.percentage();
        if let Some(node) = node.filter(|node| node.text().is_some_and(|it| it.contains('%')))
            && let Some(share) = percentage(node)
        {
            let message = format!("this percentage is just {}, as an amount", share as f32);
            let help = format!("say what it is a share of, as in `20% * {example}`");
            self.report.warn(node.span, message, help);
        }
    }

    fn lint_resource_amount(&mut self, node: Option<&Node>, resource: ResourceId) {
        if is_amount_resource(&self.rules, resource) {
            let example = format!("source.max_{}", self.rules.name(resource));
            self.lint_percentage(node, &example);
        }
    }

    fn lint_reach(&mut self, metres: Option<&Formula>, fields: &Fields<'_>, key: &str) {
        if let (Some(&Formula::Const(metres)), Some(interest)) = (metres, self.document.interest)
            && metres > interest.into()
        {
            let message =
                format!("`{key}` is {metres} metres, beyond the match's `interest` of {interest}");
            let help = "a player is not told of units that far away, so cannot aim at them or \
                predict hits on them: raise `interest` in `[match]`";
            self.report.warn(fields.span_of(key), message, help);
        }
    }

    pub(super) fn lint_selection(&mut self, selection: &Selection, fields: &Fields<'_>) {
        match &selection.shape {
            Shape::Area { radius } => self.lint_reach(Some(radius), fields, "area"),
            Shape::Ray { length, .. } => self.lint_reach(Some(length), fields, "ray"),
            Shape::Cone { range, .. } | Shape::Chain { range, .. } => {
                self.lint_reach(Some(range), fields, "range");
            }
            Shape::Host(..) => {}
        }
    }

    pub(super) fn lint_step(
        &mut self,
        name: &str,
        verb: &Verb,
        selection: Option<&Selection>,
        fields: &Fields<'_>,
        scope: Scope,
    ) {
        self.lint_recipient(name, verb, selection, fields, scope);
        match verb {
            Verb::Damage(strike) | Verb::Heal(strike) => {
                if matches!(strike.amount, Formula::Const(..0.0)) {
                    let message = format!("this `{name}` is negative, and so comes to 0");
                    let help =
                        "a range is `roll(5, 10)`, and `damage` and `heal` both count up from 0";
                    self.report.warn(fields.span_of(name), message, help);
                }
                self.lint_limit(&strike.amount, AMOUNT_MAX.into(), fields, name);
                // A damage type's formula may well take a share, as of a weapon's damage.
                if strike.damage_type.is_none() {
                    self.lint_percentage(fields.get(name), "target.max_health");
                }
            }
            Verb::Revive(_) => self.lint_percentage(fields.get(name), "target.max_health"),
            Verb::Gain { resource, .. } | Verb::Spend { resource, .. } => {
                self.lint_resource_amount(fields.get("amount"), *resource);
            }
            Verb::Apply { effect, stacks, .. } => {
                self.lint_limit(stacks, STACKS_MAX.into(), fields, "stacks");
                let has_max =
                    (self.fields(*effect)).is_none_or(|it| it.get("max_stacks").is_some());
                if !has_max && matches!(stacks, Formula::Const(2.0..)) {
                    let effect = self.rules.name(*effect);
                    let message = format!("`{effect}` holds only one stack");
                    let help = "give the effect a `max_stacks`";
                    self.report.warn(fields.span_of("stacks"), message, help);
                }
            }
            _ => {}
        }
    }

    /// Warns of a benefit that goes to enemies, and of a `revive` that can find no corpse.
    fn lint_recipient(
        &mut self,
        name: &str,
        verb: &Verb,
        selection: Option<&Selection>,
        fields: &Fields<'_>,
        scope: Scope,
    ) {
        let selects_enemies = selection.is_some_and(|it| it.who == Who::Enemies);
        let is_for_source = match verb {
            Verb::Gain { amount, .. } => !is_negative(amount),
            Verb::ReduceCooldown { by, .. } => !by.as_ref().is_some_and(is_negative),
            // Taking a resource from enemies is a common mechanic.
            Verb::Spend { .. } => false,
            _ => verb.info().recipient == Some(Role::Source),
        };
        let (message, help) = match verb {
            _ if is_for_source && selects_enemies => (
                format!("this `{name}` acts on each selected enemy, not on the source"),
                "put it in a `do` with that `to`: there it acts on the source once for each enemy, \
                or on the enemy with `to = \"target\"`",
            ),
            Verb::Revive(_) if selection.is_some_and(|it| !matches!(it.shape, Shape::Host(..))) => {
                (
                    "this `revive` does nothing, because a shape selects only the living"
                        .to_owned(),
                    "aim the ability at the dead unit, with `aim = \"unit\"` and `who = \"allies\"`",
                )
            }
            Verb::Heal(_) | Verb::Revive(_) if scope.has.contains(Has::DEFAULT_ENEMY) => (
                format!("this `{name}` goes to an enemy"),
                "`who` is \"enemies\" unless it is written: write it, or add `to = \"source\"`",
            ),
            _ => return,
        };
        self.report.warn(fields.span_of(name), message, help);
    }

    /// Call it right after compiling `value`, while `reads` still describes it.
    pub(super) fn lint_modifier(
        &mut self,
        stat: Option<StatId>,
        operation: Operation,
        value: &Formula,
        node: &Node,
    ) {
        let Formula::Const(number) = *value else {
            return;
        };
        let has_percent = |node: &Node| node.text().is_some_and(|text| text.contains('%'));
        let constants = self.document.section("const");
        let is_percentage = has_percent(node)
            || self.dependencies.iter().any(|(read, _)| {
                matches!(read, Dependency::Constant(name) if has_percent(&constants[name].node))
            });
        let is_amount = stat.is_some_and(|stat| is_amount_stat(&self.rules, stat));
        let (message, help) = match operation {
            Operation::Increase if !is_percentage && !(-1.0..5.0).contains(&number) => (
                format!("an `increase` of {number} is {}%", 100.0 * number),
                format!("did you mean \"{number}%\"?"),
            ),
            Operation::Add | Operation::Set
                if is_percentage && is_amount && number != 0.0 && number.abs() <= 1.0 =>
            {
                (
                    format!("this percentage is just {}, as an amount", number as f32),
                    "to change a stat by a share of itself, use `increase` or `multiply`".into(),
                )
            }
            Operation::Multiply if is_percentage && number < 0.0 => (
                "this makes the stat negative".to_owned(),
                "to lower a stat by a share of itself, use `increase`".to_owned(),
            ),
            _ => return,
        };
        self.report.warn(node.span, message, help);
    }

    /// The warnings that need whole definitions. Call it once all of them are compiled.
    pub(super) fn lint_definitions(&mut self) {
        self.each(Self::lint_ability);
        self.each(Self::lint_object);
        self.each(Self::lint_effect);
        self.each(Self::lint_resource);
        self.each(Self::lint_unit);
    }

    fn lint_ability(&mut self, id: AbilityId, fields: &Fields<'a>) {
        let def = &self.rules.abilities[id];
        let (range, charges) = (def.range.clone(), def.charges.clone());
        self.lint_reach(range.as_ref(), fields, "range");
        self.lint_limit(&charges, STACKS_MAX.into(), fields, "charges");
        for (name, entry) in fields.map("cost", self.report) {
            if let Some(resource) = self.rules.find(name) {
                self.lint_resource_amount(Some(&entry.node), resource);
            }
        }
    }

    fn lint_object(&mut self, id: ObjectTypeId, fields: &Fields<'a>) {
        // One that nothing spawns is a base for others, or has its warning already.
        if !self.used.contains(&(ObjectTypeId::SECTION, id.0.into())) {
            return;
        }
        let def = &self.rules.objects[id];
        if let Some(help) = why_endless(def, fields) {
            let message = format!("object `{}` may never end", self.rules.name(id));
            self.report.warn(fields.span, message, help);
        }
        let range = def.range.clone();
        self.lint_reach(range.as_ref(), fields, "range");
    }

    fn lint_effect(&mut self, id: EffectTypeId, fields: &Fields<'a>) {
        let max_stacks = self.rules.effects[id].max_stacks.clone();
        self.lint_limit(&max_stacks, STACKS_MAX.into(), fields, "max_stacks");
        self.lint_percentage(fields.get("absorb"), "target.max_health");
    }

    fn lint_resource(&mut self, id: ResourceId, fields: &Fields<'a>) {
        let max = self.rules.resources[id].max;
        let default = self.rules.stats[max].default.clone();
        self.lint_limit(&default, RESOURCE_MAX, fields, "max");
        if is_amount_resource(&self.rules, id) {
            let example = format!("self.{}", self.rules.name(max));
            self.lint_percentage(fields.get("start"), &example);
            self.lint_percentage(fields.get("regen"), &example);
        }
    }

    fn lint_unit(&mut self, id: UnitTypeId, fields: &Fields<'a>) {
        for (stat, value) in &self.rules.units[id].stats {
            if self.rules.stats[*stat].caps.is_some()
                && matches!(value, Formula::Const(value) if *value > RESOURCE_MAX)
            {
                let name = self.rules.name(*stat);
                let message = format!("`{name}` is cut to {RESOURCE_MAX}, the engine's limit");
                self.report.warn(fields.span_of("stats"), message, ());
            }
        }
    }
}

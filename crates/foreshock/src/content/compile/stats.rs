//! Stats, resources, tags, damage types and units.

use std::collections::BTreeSet;

use super::Compiler;
use crate::content::diagnostics::suggest::one_of;
use crate::content::document::fields::{Fields, expect_name, is_word};
use crate::content::formula::check::Dependency;
use crate::content::formula::scope::{Has, Holder, Scope};
use crate::content::graph;
use crate::content::names;
use crate::limits::{EXTENT_MAX, TAG_ANCESTORS_MAX};
use crate::rules::defs::{DamageDef, TagDef, UnitDef, Visible};
use crate::rules::formula::Formula;
use crate::rules::table::{DamageTypeId, Definition, ResourceId, StatId, TagId, UnitTypeId};

impl Compiler<'_> {
    pub(super) fn resource(&mut self, id: ResourceId, fields: &Fields<'_>) {
        let scope = Scope::new("a resource", Has::SELF);
        let max = self.rules.resources[id].max;
        self.mark_used(max);
        self.rules.stats[max].default = self.formula_or(fields, "max", scope, 100.0);
        self.record_stat_inputs(max);
        self.rules.resources[id].start = self.formula(fields, "start", scope);
        self.rules.resources[id].regen = self.formula(fields, "regen", scope);
        self.rules.resources[id].regen_delay = self.formula(fields, "regen_delay", scope);
        self.rules.resources[id].visible = self.visible(fields);
    }

    fn visible(&mut self, fields: &Fields<'_>) -> Visible {
        let meanings = [Visible::Owner, Visible::Allies, Visible::All];
        let visible = fields.word("visible", &meanings, self.report);
        visible.unwrap_or_default()
    }

    pub(super) fn stat(&mut self, id: StatId, fields: &Fields<'_>) {
        let [default, bonus, min, max] = ["default", "bonus", "min", "max"].map(|key| {
            let formula = self.formula(fields, key, Scope::new("a stat", Has::SELF));
            self.record_stat_inputs(id);
            formula
        });
        if let (Some(Formula::Const(min)), Some(Formula::Const(max))) = (&min, &max)
            && min > max
        {
            self.report
                .error(fields.span_of("min"), "`min` is above `max`", ());
        }
        let resource = self.rules.stats[id]
            .caps
            .and_then(|resource| self.fields(resource));
        if let (Some(_), Some(max)) = (&default, resource.and_then(|resource| resource.get("max")))
        {
            let help = format!(
                "the resource's `max` at {} sets it too",
                self.report.place(max.span)
            );
            self.report.error(
                fields.span_of("default"),
                "this default is defined twice",
                help,
            );
        }
        self.rules.stats[id].visible = self.visible(fields);
        let def = &mut self.rules.stats[id];
        (def.bonus, def.min, def.max) = (bonus, min, max);
        if let Some(default) = default {
            def.default = default;
        }
    }

    /// Records that a stat is computed from the latest formula.
    pub(super) fn record_stat_inputs(&mut self, stat: StatId) {
        let inputs = &mut self.stat_inputs[stat.index()];
        for (read, span) in self.dependencies.drain(..) {
            match read {
                Dependency::Stat(input) => inputs.push((input.index(), span)),
                Dependency::Resource(input) => {
                    // A resource is clamped to its maximum, so it depends on that.
                    inputs.push((self.rules.resources[input].max.index(), span));
                    self.rules.resources[input].feeds_stats = true;
                }
                Dependency::Effects => self.rules.stats_read_effects = true,
                _ => {}
            }
        }
    }

    pub(super) fn order_stats(&mut self) {
        let id = |index: usize| StatId::from_index(index as u16);
        let order = graph::order(
            &self.stat_inputs,
            |index| self.rules.name(id(index)),
            self.report,
        );
        self.rules.stat_order = order.into_iter().map(id).collect();
    }

    pub(super) fn tag(&mut self, id: TagId, fields: &Fields<'_>) {
        let mut def = TagDef {
            parent: self.id(fields, "parent"),
            ..TagDef::default()
        };
        let mut tags = Vec::new();
        for node in fields.list("blocks", self.report) {
            match expect_name(node, self.report) {
                Some(name) if is_word(name, "move") => def.blocks_move = true,
                Some(name) if is_word(name, "cast") => def.blocks_cast = true,
                Some(name) if self.rules.find::<TagId>(name).is_none() => {
                    let known = ["move", "cast"]
                        .into_iter()
                        .chain(names::all::<TagId>(&self.rules));
                    let message = names::unknown::<TagId>(name);
                    self.report
                        .error(node.span, message, || one_of(name, known));
                }
                name => tags.extend(name.and_then(|name| self.find::<TagId>(name, node.span))),
            }
        }
        def.blocks_tags = tags.into();
        self.rules.tags[id] = def;
    }

    fn ancestors(&self, tag: TagId) -> impl Iterator<Item = TagId> {
        let parent = |tag: &TagId| self.rules.tags[*tag].parent;
        std::iter::successors(parent(&tag), parent).take(TAG_ANCESTORS_MAX + 1)
    }

    pub(super) fn check_tag_parents(&mut self) {
        for tag in self.rules.all::<TagId>() {
            let name = self.rules.name(tag);
            let message = if self.ancestors(tag).any(|it| it == tag) {
                format!("`{name}` is its own ancestor, which is a cycle")
            } else if self.ancestors(tag).count() > TAG_ANCESTORS_MAX {
                format!("`{name}` has more than {TAG_ANCESTORS_MAX} tags above it")
            } else {
                continue;
            };
            let span = self.fields(tag).map(|fields| fields.span_of("parent"));
            self.report.error(span.unwrap_or_default(), message, ());
            self.rules.tags[tag].parent = None;
        }
    }

    /// The `tags` that something has, with their ancestors. Matching a tag at run time then needs
    /// no search of parents.
    pub(super) fn tags(&mut self, fields: &Fields<'_>) -> Box<[TagId]> {
        let own = self.ids::<TagId>(fields, "tags");
        let inherited = own.iter().flat_map(|tag| self.ancestors(*tag));
        let mut seen = BTreeSet::new();
        own.iter()
            .copied()
            .chain(inherited)
            .filter(|tag| seen.insert(*tag))
            .collect()
    }

    pub(super) fn damage_type(&mut self, id: DamageTypeId, fields: &Fields<'_>) {
        let has = Has::ACTION | Has::TARGET | Has::AMOUNT | Has::CAUSE;
        let formula = Scope::new("a damage type's `formula`", has | Has::CRIT);

        self.rules.damage_types[id] = DamageDef {
            crit: self.formula(fields, "crit", Scope::new("a damage type's `crit`", has)),
            formula: self.formula(fields, "formula", formula),
            site: self.report.site(fields.span),
        };
        self.unpredictable_damage
            .extend(self.unpredictable.take().map(|reason| (id, reason)));
    }

    pub(super) fn unit(&mut self, id: UnitTypeId, fields: &Fields<'_>) {
        let scope = Scope::new("a unit", Has::SELF);
        let height = self.size(fields, "height").unwrap_or(2.0);
        let def = UnitDef {
            stats: self.base_stats(fields, scope),
            abilities: self.ids(fields, "abilities"),
            effects: self.ids(fields, "effects"),
            tags: self.tags(fields),
            radius: self.size(fields, "radius").unwrap_or(0.5),
            height,
            muzzle: self.size(fields, "muzzle").unwrap_or(height / 2.0),
            body: self.body(fields, height),
            respawn: self.formula(fields, "respawn", scope),
            bot: self.id(fields, "bot"),
        };
        self.rules.has_unit_bots |= def.bot.is_some();
        for &effect in &def.effects {
            self.create(Holder::Effect(effect), scope, fields.span_of("effects"));
        }
        self.rules.units[id] = def;
    }

    /// The `stats` of a unit type or a `summon`.
    pub(super) fn base_stats(
        &mut self,
        fields: &Fields<'_>,
        scope: Scope,
    ) -> Box<[(StatId, Formula)]> {
        let Some((key, _)) = fields.entry("stats") else {
            return Box::default();
        };
        let mut stats = Vec::new();
        for (name, entry) in fields.map("stats", self.report) {
            let formula = self.formula_of_kind(&entry.node, name, &key.kind, scope);
            if self.rules.find::<ResourceId>(name).is_some() {
                let help = format!("its maximum is the stat `max_{name}`");
                self.report.error(
                    entry.key,
                    format!("`{name}` is a resource, not a stat"),
                    help,
                );
            } else if let Some(stat) = self.find(name, entry.key) {
                // A step's formula is worked out once, so nothing has to follow what it reads.
                if scope.has.contains(Has::SELF) {
                    self.record_stat_inputs(stat);
                }
                stats.push((stat, formula));
            }
        }
        stats.into()
    }

    fn size(&mut self, fields: &Fields<'_>, key: &str) -> Option<f32> {
        let scope = Scope::new("a unit's size, which is a constant", Has::empty());
        let Formula::Const(metres) = self.formula(fields, key, scope)? else {
            return None;
        };
        if metres > EXTENT_MAX.into() {
            let message = format!("`{key}` may be at most {EXTENT_MAX} metres");
            self.report.error(fields.span_of(key), message, ());
        }
        Some(metres as f32)
    }
}

//! `[ability.NAME]`.

use super::Compiler;
use crate::content::document::fields::Fields;
use crate::content::formula::scope::{Has, Scope};
use crate::rules::defs::{AbilityDef, Aim, Channel, LaneDef, Moving};
use crate::rules::formula::Formula;
use crate::rules::table::{AbilityId, GroupId, LaneId, ResourceId};

impl Compiler<'_> {
    pub(super) fn ability(&mut self, id: AbilityId, fields: &Fields<'_>) {
        let aims = [Aim::Direction, Aim::Unit, Aim::Point, Aim::Caster];
        let aim = fields.word("aim", &aims, self.report);
        let (place, target) = match aim {
            Some(Aim::Point) => ("an ability aimed at a point", Has::empty()),
            Some(Aim::Unit | Aim::Caster) => ("an ability", Has::TARGET),
            // A misspelt `aim` has its error already.
            None if fields.get("aim").is_some() => ("an ability", Has::TARGET),
            _ => ("an ability aimed in a direction", Has::empty()),
        };
        let mut hook = Scope::new(place, Has::ACTION | Has::CHARGE | Has::AGE | target);
        if aim == Some(Aim::Unit) && fields.get("who").is_none() {
            hook.has |= Has::DEFAULT_ENEMY;
        }
        let scope = Scope::new("the keys of this ability", Has::ACTION | target);
        let movings = [Moving::Free, Moving::Stop, Moving::Cancel];
        let def = AbilityDef {
            aim: aim.unwrap_or_default(),
            range: self.formula(fields, "range", scope),
            clamps_range: fields
                .word("beyond_range", &[false, true], self.report)
                .unwrap_or(false),
            sight: fields.flag("sight", self.report).unwrap_or(false),
            who: self.who(fields),
            lane: self.implicit(fields, "lane").unwrap_or_default(),
            despite: self.ids(fields, "despite"),
            cast_time: self.formula_or(fields, "cast_time", scope, 0.0),
            cooldown: self.formula_or(fields, "cooldown", scope, 0.0),
            charges: self.formula_or(fields, "charges", scope, 1.0),
            group: self.group(fields, scope),
            cost: self.cost(fields, scope),
            requires: self.formula(fields, "requires", scope),
            tags: self.tags(fields),
            repeat: fields.flag("repeat", self.report).unwrap_or(false),
            channel: fields
                .nested("channel", self.report)
                .map(|channel| Channel {
                    duration: self.formula(&channel, "duration", scope),
                    every: self.formula(&channel, "every", scope),
                    hold: channel.flag("hold", self.report).unwrap_or(true),
                }),
            charge_up: self.formula(fields, "charge_up", scope),
            moving: fields
                .word("moving", &movings, self.report)
                .unwrap_or_default(),
            on_start: self.steps(fields, "on_start", hook),
            on_cast: self.steps(fields, "on_cast", hook),
            on_pulse: self.steps(fields, "on_pulse", hook),
            on_interrupt: self.steps(fields, "on_interrupt", hook),
            on_end: self.steps(fields, "on_end", hook),
            ..AbilityDef::default()
        };
        let is_none = |wait: &Formula| *wait == Formula::Const(0.0);
        let is_instant = is_none(&def.cast_time)
            && is_none(&def.cooldown)
            && def.group.iter().all(|(_, cooldown)| is_none(cooldown));
        if def.repeat && is_instant {
            let message = "`repeat` needs a `cast_time` or a `cooldown` above 0";
            let help = "that sets how fast it repeats, as in `cooldown = \"200ms\"`";
            self.report.error(fields.span_of("repeat"), message, help);
        }
        if def
            .channel
            .as_ref()
            .is_none_or(|channel| channel.every.is_none())
        {
            self.never_runs(fields, "on_pulse", "`channel = { every = \"250ms\" }`");
        }
        self.mark_used(def.lane);
        self.lint_aim(&def, fields);
        self.note_unpredictable_keys(fields);
        self.rules.abilities[id] = def;
    }

    /// Warns of keys that mean nothing with the ability's aim, and of a channel with no end.
    fn lint_aim(&mut self, def: &AbilityDef, fields: &Fields<'_>) {
        let mut warn = |key: &str, message: &str, help: &str| {
            self.report.warn(fields.span_of(key), message, help);
        };
        if def.clamps_range && def.aim != Aim::Point {
            warn(
                "beyond_range",
                "only an aimed point can be clamped",
                "set `aim = \"point\"`",
            );
        }
        if def.sight && !matches!(def.aim, Aim::Unit | Aim::Point) {
            let help = "aim at a unit or a point, or put `sight` in a step's selector";
            warn(
                "sight",
                "this ability aims at nothing that could be out of sight",
                help,
            );
        }
        let is_endless = |channel: &Channel| !channel.hold && channel.duration.is_none();
        if def.channel.as_ref().is_some_and(is_endless) && def.moving != Moving::Cancel {
            let help = "give it a `duration`, or `moving = \"cancel\"`";
            warn("channel", "the caster has no way to end this channel", help);
        }
    }

    pub(super) fn lane(&mut self, id: LaneId, fields: &Fields<'_>) {
        self.rules.lanes[id] = LaneDef {
            rate: self.id(fields, "rate"),
        };
    }

    fn group(&mut self, fields: &Fields<'_>, scope: Scope) -> Option<(GroupId, Formula)> {
        if fields.get("group_cooldown").is_some() && fields.get("group").is_none() {
            let message = "`group_cooldown` needs a `group`";
            let help = "give the abilities that share it the same name, as in `group = \"global\"`";
            self.report
                .error(fields.span_of("group_cooldown"), message, help);
        }
        let cooldown = self.formula_or(fields, "group_cooldown", scope, 0.0);
        Some((self.implicit(fields, "group")?, cooldown))
    }

    fn cost(&mut self, fields: &Fields<'_>, scope: Scope) -> Box<[(ResourceId, Formula)]> {
        let Some((key, _)) = fields.entry("cost") else {
            return Box::default();
        };
        let costs = fields.map("cost", self.report).filter_map(|(name, entry)| {
            let amount = self.formula_of_kind(&entry.node, name, &key.kind, scope);
            Some((self.find(name, entry.key)?, amount))
        });
        costs.collect()
    }
}

//! `[bot.NAME]`.

use super::Compiler;
use crate::content::document::fields::Fields;
use crate::content::formula::scope::{Has, Scope};
use crate::content::keys::PRIORITY;
use crate::content::source::tree::Node;
use crate::rules::bot::{BotDef, Priority};
use crate::rules::defs::Aim;
use crate::rules::formula::{Binary, Formula, Role};
use crate::rules::step::{Pick, Who};
use crate::rules::table::{AbilityId, BotId, Definition, ResourceId, StatId, UnitTypeId};

impl Compiler<'_> {
    /// Abilities must have been compiled.
    pub(super) fn bot(&mut self, id: BotId, fields: &Fields<'_>) {
        let has = Has::SOURCE | Has::WORLD | Has::EVENT;
        let alone = Scope::new("this key of a bot", has);
        let facing = Scope::new("a bot", has | Has::TARGET);
        let lines = fields.list("priority", self.report).iter();
        let priority = lines.filter_map(|line| self.priority(line, facing));
        self.rules.bots[id] = BotDef {
            priority: priority.collect(),
            filter: self.formula(fields, "where", facing),
            pick: self.pick(fields, facing),
            range: self.formula(fields, "range", alone),
            leash: self.formula(fields, "leash", alone),
            distance: self.formula(fields, "distance", facing),
            strafe: self.formula_or(fields, "strafe", facing, 0.0),
            jump: self.formula(fields, "jump", facing),
            crouch: self.formula(fields, "crouch", facing),
            follow: self.formula_or(fields, "follow", alone, 3.0),
        };
        // A bot makes inputs, so nothing that it reads has to be predicted.
        self.unpredictable = None;
    }

    fn priority(&mut self, node: &Node, scope: Scope) -> Option<Priority> {
        let fields = Fields::read(&PRIORITY, node, self.report);
        if node.table()?.len() == fields.entries.len() {
            fields.require("press", self.report);
        }
        let ability: Option<AbilityId> = self.id(&fields, "press");
        let [condition, range, hold, lead] =
            ["if", "range", "hold", "lead"].map(|key| self.formula(&fields, key, scope));
        let at = self.place(&fields, "at", scope);
        let who = fields.word("who", &[Who::Enemies, Who::Allies, Who::All], self.report);
        let pick = fields.get("pick").map(|_| self.pick(&fields, scope));

        let def = &self.rules.abilities[ability?];
        let helps = def.who == Who::Allies && def.aim != Aim::Caster;
        let own_target = match (who.or(helps.then_some(Who::Allies)), pick) {
            (None, None) => None,
            (Some(Who::Allies), None) => Some((Who::Allies, weakest())),
            (who, pick) => Some((who.unwrap_or_default(), pick.unwrap_or_default())),
        };
        let name = self.rules.name(ability?);
        if hold.is_some() && !def.repeat && def.charge_up.is_none() && def.channel.is_none() {
            let message = format!("holding `{name}` does nothing");
            let help = "it has no `charge_up`, `channel` or `repeat`";
            self.report.warn(fields.span_of("hold"), message, help);
        }
        if let (Aim::Unit, Some(who)) = (def.aim, who)
            && ![who, def.who].contains(&Who::All)
            && who != def.who
        {
            let message = format!("`{name}` cannot be aimed at these units");
            let help = "the ability's own `who` rules them out, so this line is never pressed";
            self.report.warn(fields.span_of("who"), message, help);
        }
        Some(Priority {
            ability: ability?,
            condition,
            own_target,
            range,
            hold,
            lead,
            at,
        })
    }

    /// Warns of a unit type whose bot can press nothing, and notes a summon that has no bot.
    pub(super) fn lint_bots(&mut self) {
        let rules = &self.rules;
        for (id, def) in rules.units.iter() {
            let Some(fields) = self.fields::<UnitTypeId>(id) else {
                continue;
            };
            let name = rules.name(id);
            // Only a `summon` uses a unit type.
            let is_summoned = self.used.contains(&("unit", id.index()));
            let Some(bot) = def.bot else {
                if is_summoned && !def.abilities.is_empty() {
                    let message = format!(
                        "summon `{name}` has no `bot`: scenarios lend it the brawler, but a game must drive it"
                    );
                    self.report.note(fields.span, message);
                }
                continue;
            };
            let lent = def.effects.iter().flat_map(|it| &rules.effects[*it].grants);
            let mut known = def.abilities.iter().chain(lent);
            let lines = &rules.bots[bot].priority;
            if !lines.is_empty() && !known.any(|it| lines.iter().any(|line| line.ability == *it)) {
                let message = format!("`{name}` has none of the abilities that its bot presses");
                let help = "list them in its `abilities`, unless it gains them later";
                self.report.warn(fields.span_of("bot"), message, help);
            }
        }
    }
}

/// Picks the unit with the least share of its health.
fn weakest() -> Pick {
    let health = Formula::Resource(Role::Target, ResourceId::HEALTH);
    let most = Formula::Stat(Role::Target, StatId::MAX_HEALTH);
    Pick::Lowest(Formula::Binary(Binary::Divide, Box::new([health, most])))
}

//! The wording of an explanation.

use super::formula::{self, Printer, number};
use super::story::UnitName;
use crate::ledger::{Kind, Outcome};
use crate::query::context::ReadCx;
use crate::query::scope::Scope;
use crate::record::log::{PointText, ticks};
use crate::record::names::{printable, shortened};
use crate::rules::defs::Proc;
use crate::rules::formula::Formula;
use crate::rules::step::Site;
use crate::state::cast::Press;
use crate::state::effect::Effect;
use crate::state::frame::Frame;
use crate::state::history::SUBTICKS;
use crate::state::unit::Unit;
use crate::{EffectTypeId, Hit, ResourceId, Rules};

const QUOTE_BYTES_MAX: usize = 200;

pub(super) fn press(read: &ReadCx<'_>, press: &Press, frame: &Frame) -> String {
    let (who, ability) = (
        UnitName(frame.credit.source),
        read.rules.name(press.ability),
    );
    let (tick, stamp) = (read.state.tick, press.stamp);
    if press.shot > 0 || !press.waiting {
        return format!("{who} has held {ability} since tick {stamp}, and starts it again");
    }
    let wait = ticks(tick.saturating_sub(stamp));
    match press.view {
        _ if stamp >= tick => format!("{who} presses {ability}"),
        Some(_) => format!("{who}'s press of {ability} for tick {stamp} arrives {wait} late"),
        None => format!(
            "{who}'s press of {ability} for tick {stamp} starts, after {wait} in the buffer"
        ),
    }
}

pub(super) fn place(rules: &Rules, site: Site) -> String {
    let file = rules.files.get(usize::from(site.file));
    format!("{}:{}", printable(file.map_or("", |it| it)), site.line)
}

/// The line of content at `site`, as its author wrote it.
pub(super) fn quote(rules: &Rules, site: Site) -> String {
    let name = rules.files.get(usize::from(site.file));
    let file = rules
        .source
        .files()
        .find(|it| name.is_some_and(|name| **name == *it.0));
    let line = file.and_then(|it| it.1.lines().nth((site.line as usize).saturating_sub(1)));
    let line = line.unwrap_or_default().trim().trim_end_matches(',');
    printable(shortened(line, QUOTE_BYTES_MAX))
}

/// Whose steps these are.
pub(super) fn owner(rules: &Rules, frame: &Frame) -> String {
    let source = UnitName(frame.credit.source);
    match (frame.object_type, frame.effect, frame.credit.ability) {
        (Some(id), ..) => format!("{source}'s object {}", rules.name(id)),
        (_, Some(id), _) => format!(
            "effect {} on {}",
            rules.name(id),
            UnitName(frame.bearer.unwrap_or(source.0))
        ),
        (.., Some(id)) => format!("{source}'s ability {}", rules.name(id)),
        _ => source.to_string(),
    }
}

pub(super) fn proc(rules: &Rules, proc: Proc, effect: &Effect, frame: &Frame) -> String {
    let hook = match proc {
        Proc::BeforeDealt => "before_dealt".into(),
        Proc::BeforeTaken => "before_taken".into(),
        Proc::BeforeHealed => "before_healed".into(),
        Proc::BeforeEffect => "before_effect".into(),
        Proc::BeforeTargeted => "before_targeted".into(),
        Proc::BeforePushed => "before_pushed".into(),
        Proc::Dealt => "on_dealt".into(),
        Proc::Taken => "on_taken".into(),
        Proc::Healed => "on_healed".into(),
        Proc::Kill => "on_kill".into(),
        Proc::Death => "on_death".into(),
        Proc::Ability => "on_ability".into(),
        Proc::Host(id) => format!("on_event.{}", rules.name(id)),
    };
    format!(
        "{hook} of {} on {}",
        rules.name(effect.effect_type),
        UnitName(frame.credit.source)
    )
}

/// A roll, stat or fact with its value. A stat names the effects that modify it.
pub(super) fn input(read: &ReadCx<'_>, input: &Formula, scope: &Scope<'_>, value: f64) -> String {
    let rules = read.rules;
    let text = format!(
        "{} = {}",
        Printer(rules).text(input),
        formula::value(rules, input, value)
    );
    let Formula::Stat(role, stat) = *input else {
        return text;
    };
    let effects = read
        .unit_of(role, scope)
        .into_iter()
        .flat_map(|it| &it.effects);
    let modifies = |it: &&Effect| {
        rules.effects[it.effect_type]
            .modifiers
            .iter()
            .any(|it| it.stat == stat)
    };
    let name = |it: &Effect| match it.stacks {
        1 => rules.name(it.effect_type).to_owned(),
        stacks => format!("{} x{stacks}", rules.name(it.effect_type)),
    };
    let names: Vec<_> = effects.filter(modifies).map(name).collect();
    if names.is_empty() {
        text
    } else {
        format!("{text}, modified by {}", names.join(", "))
    }
}

/// Where the hit was tested, against where its target stood.
pub(super) fn rewind(read: &ReadCx<'_>, target: &Unit, frame: &Frame) -> String {
    let Some(viewpoint) = frame.viewpoint.filter(|it| it.viewer != target.id) else {
        return "rewind: none".into();
    };
    let behind = read.state.tick as i64 * SUBTICKS - viewpoint.time;
    let ms = 1000.0 * behind as f64 / SUBTICKS as f64 / f64::from(read.config.rate.0);
    let (seen, now) = (read.capsule(target, Some(viewpoint)).feet, target.position);
    let (viewer, target, gap) = (
        UnitName(viewpoint.viewer),
        UnitName(target.id),
        seen.distance(now),
    );
    let (seen, now) = (PointText(seen.into()), PointText(now.into()));
    format!(
        "rewind: {ms:.0} ms. {viewer} saw {target} at {seen}, and by now it is {gap:.2} m away at {now}"
    )
}

/// A unit's health, and what is left of each shield.
#[derive(Debug, Default)]
pub(super) struct Defences {
    health: f64,
    shields: Vec<(EffectTypeId, f64)>,
}

impl Defences {
    pub fn of(read: &ReadCx<'_>, unit: &Unit) -> Self {
        Self {
            health: read.config.rate.amount(unit.pool(ResourceId::HEALTH)),
            shields: unit
                .effects
                .iter()
                .map(|it| (it.effect_type, it.absorb))
                .collect(),
        }
    }

    /// What the hit did to these, which left `after`.
    pub fn landing(&self, rules: &Rules, hit: &Hit, after: &Self) -> Vec<String> {
        let target = UnitName(hit.target);
        if let Some(name) = hit.cancelled_as {
            return vec![format!("{target} takes nothing: {}", rules.name(name))];
        }
        if hit.outcome == Outcome::Immune {
            return vec![format!("{target} is immune")];
        }
        let kind = if hit.kind == Kind::Heal {
            "healing"
        } else {
            "damage"
        };
        let crit = if hit.outcome == Outcome::Crit {
            ", a crit"
        } else {
            ""
        };
        let mut lines = vec![format!("{target} takes {} {kind}{crit}", hit.amount)];
        let shields = self.shields.iter().zip(&after.shields);
        for ((shield, had), (_, left)) in shields.filter(|it| it.0 != it.1) {
            let (name, taken) = (rules.name(*shield), number(had - left));
            lines.push(format!(
                "shield {name} absorbs {taken}, and has {} left",
                number(*left)
            ));
        }
        let fatal = if hit.fatal { ", fatal" } else { "" };
        lines.push(format!(
            "health {} -> {}{fatal}",
            number(self.health),
            number(after.health)
        ));
        lines
    }
}

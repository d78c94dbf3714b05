//! What an ability bar asks about a unit: what it knows, what that costs, and whether it is ready.

use std::time::Duration;

use super::view::UnitView;
use crate::query::cast::Refusal;
use crate::rules::defs::Aim;
use crate::rules::formula::Formula;
use crate::rules::step::Who;
use crate::rules::table::{AbilityId, ResourceId, StatId};
use crate::state::cast::PlayerView;
use crate::state::frame::Frame;
use crate::state::ids::Path;
use crate::state::input::Input;
use crate::state::time::Time;

/// A button on an ability bar. A client knows the cooldowns of its own unit only, and works out
/// the figures of others from the stats that it is told of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityView {
    /// How it is aimed.
    pub aim: Aim,
    /// Its `range`.
    pub range: Option<f32>,
    /// How near an enemy must be for it to matter: its `range`, or else its longest ray, cone,
    /// area or flight. `None` if its definition does not show that.
    pub reach: Option<f32>,
    /// Whether it can be aimed at an ally.
    pub targets_allies: bool,
    /// Whether it can be aimed at an enemy.
    pub targets_enemies: bool,
    /// Whether it casts again while held.
    pub repeats: bool,
    /// Its cast time at the unit's present `cast_speed`.
    pub cast_time: Duration,
    /// How long to hold it for a full charge or a whole channel, cast time included.
    pub hold_time: Option<Duration>,
    /// Its cooldown at the unit's present `cooldown_speed`.
    pub cooldown: Duration,
    /// Zero when it is ready.
    pub cooldown_left: Duration,
    /// The charges that it has now.
    pub charges: u32,
    /// The most charges that it can have.
    pub max_charges: u32,
}

impl<'a> UnitView<'a> {
    /// The abilities that it has: its definition's, then those learnt, then those lent.
    pub fn abilities(&self) -> impl Iterator<Item = AbilityId> + use<'a> {
        let (rules, unit) = (self.view.rules(), self.unit);
        let learnt = unit
            .slots
            .iter()
            .filter(|it| it.learnt == Some(true))
            .map(|it| &it.ability);
        let lent = unit
            .effects
            .iter()
            .flat_map(|it| &rules.effects[it.effect_type].grants);
        let all = rules.units[unit.unit_type]
            .abilities
            .iter()
            .chain(learnt)
            .chain(lent)
            .copied();
        let earlier = all.clone();
        all.enumerate()
            .filter(move |(index, id)| {
                unit.knows(rules, *id) && !earlier.clone().take(*index).any(|it| it == *id)
            })
            .map(|(_, id)| id)
    }

    fn frame(&self, ability: AbilityId, input: &Input) -> Frame {
        let (read, viewpoint) = (self.view.read, self.view.viewpoint);
        let view = PlayerView {
            aim: input.sanitised().aim,
            viewpoint,
        };
        read.cast_frame(
            self.unit,
            ability,
            input.target,
            view,
            Path::default(),
            read.state.now(),
        )
    }

    /// What a button for the ability would show; `None` for an id from other rules.
    pub fn ability(&self, id: AbilityId) -> Option<AbilityView> {
        let (read, unit) = (self.view.read, self.unit);
        let (def, rate) = (read.rules.abilities.get(id)?, read.config.rate);
        let frame = self.frame(id, &unit.control.input);
        let eval = |formula: &Formula| read.of_cast(formula, &frame);
        let span = |formula, speed| read.cast_span(unit, formula, speed, &frame);
        let cast_time = span(&def.cast_time, StatId::CAST_SPEED);
        let charge_up = def
            .charge_up
            .as_ref()
            .map(|it| span(it, StatId::CAST_SPEED).max(cast_time));
        let channel = def.channel.as_ref().map(|it| it.duration.as_ref());
        let channel =
            channel.map(|it| cast_time + it.map_or(Time::NEVER, |it| rate.span(eval(it))));
        let max_charges = read.max_charges(def, &frame);
        let spent = unit.slot(id).map_or(0, |slot| slot.at(frame.time).spent);
        let range = def.range.as_ref().map(|range| eval(range) as f32);
        Some(AbilityView {
            aim: def.aim,
            range,
            reach: range.or(def.reach),
            targets_allies: matches!(def.who, Who::Allies | Who::All),
            targets_enemies: matches!(def.who, Who::Enemies | Who::All),
            repeats: def.repeat,
            cast_time: rate.duration(cast_time),
            hold_time: charge_up.or(channel).map(|it| rate.duration(it)),
            cooldown: rate.duration(span(&def.cooldown, StatId::COOLDOWN_SPEED)),
            cooldown_left: self.view.until(unit.ready_at(read.rules, id)),
            charges: max_charges.saturating_sub(spent.into()),
            max_charges,
        })
    }

    /// What the ability costs now.
    pub fn costs(&self, id: AbilityId) -> impl Iterator<Item = (ResourceId, f64)> + use<'a> {
        let (this, def) = (*self, self.view.rules().abilities.get(id));
        def.into_iter()
            .flat_map(|def| &def.cost)
            .map(move |(resource, cost)| {
                let frame = this.frame(id, &this.unit.control.input);
                (*resource, this.view.read.of_cast(cost, &frame).max(0.0))
            })
    }

    /// Whether a press would start the ability now, with this input's aim, target and movement.
    pub fn can_cast(&self, id: AbilityId, input: &Input) -> Result<(), Refusal> {
        let (read, unit) = (self.view.read, self.unit);
        read.rules.abilities.get(id).ok_or(Refusal::Unknown)?;
        let next_tick = read.state.now() + Time::TICK;
        read.check_start(unit, id, input.movement, next_tick, &self.frame(id, input))
    }
}

//! What an ability bar asks about a unit: what it knows, what that costs, and whether it is ready.

use std::time::Duration;

use super::view::UnitView;
use crate::query::cast::Refusal;
use crate::rules::defs::Aim;
use crate::rules::step::Who;
use crate::rules::table::{AbilityId, ResourceId};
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
    /// Its `range`, after the unit's modifiers.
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
    /// Its cast time, after the unit's modifiers and at its present speed.
    pub cast_time: Duration,
    /// How long to hold it for a full charge or a whole channel, cast time included.
    pub hold_time: Option<Duration>,
    /// Its cooldown, likewise.
    pub cooldown: Duration,
    /// Zero when it is ready.
    pub cooldown_left: Duration,
    /// The charges that it has now. With none, `cooldown_left` is above zero.
    pub charges: u32,
    /// The most charges that it can have.
    pub max_charges: u32,
}

impl<'a> UnitView<'a> {
    /// The abilities that it has: its definition's, then those learnt, then those lent.
    pub fn abilities(&self) -> impl Iterator<Item = AbilityId> + use<'a> {
        self.unit.abilities(self.view.rules())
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
        let cast_time = read.cast_time(unit, id, &frame);
        let charge_up = read.charge_up(unit, id, &frame).map(|it| it.max(cast_time));
        let channel = def.channel.as_ref().filter(|it| it.hold).map(|channel| {
            let duration = channel.duration.as_ref();
            cast_time + duration.map_or(Time::NEVER, |it| rate.span(read.of_cast(it, &frame)))
        });
        let max_charges = read.max_charges(unit, id, &frame);
        let slot = unit.slot(id).map(|slot| slot.at(frame.time));
        let range = read.range(unit, id, &frame).map(|range| range as f32);
        Some(AbilityView {
            aim: def.aim,
            range,
            reach: range.or(def.reach),
            targets_allies: matches!(def.who, Who::Allies | Who::All),
            targets_enemies: matches!(def.who, Who::Enemies | Who::All),
            repeats: def.repeat,
            cast_time: rate.duration(cast_time),
            hold_time: charge_up.or(channel).map(|it| rate.duration(it)),
            cooldown: rate.duration(read.cooldown(unit, id, &frame)),
            cooldown_left: self.view.until(unit.ready_at(read.rules, id)),
            charges: slot.map_or(max_charges, |it| it.charges_left(max_charges)),
            max_charges,
        })
    }

    /// What the ability costs now.
    pub fn costs(&self, id: AbilityId) -> impl Iterator<Item = (ResourceId, f64)> + use<'a> {
        let (this, def) = (*self, self.view.rules().abilities.get(id));
        def.into_iter().flat_map(|def| &def.cost).map(move |cost| {
            let frame = this.frame(id, &this.unit.control.input);
            this.view.read.cost(this.unit, id, cost, &frame)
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

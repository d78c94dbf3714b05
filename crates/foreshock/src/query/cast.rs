//! Whether a cast may start or complete.
//!
//! The simulation and the ability bar both ask here, so a button is lit exactly when it would work.

use super::context::ReadCx;
use crate::rules::Rules;
use crate::rules::defs::{AbilityDef, Aim};
use crate::rules::formula::Formula;
use crate::rules::table::{AbilityId, ResourceId, TagId};
use crate::state::cast::PlayerView;
use crate::state::credit::Credit;
use crate::state::frame::Frame;
use crate::state::ids::{Path, UnitId};
use crate::state::time::Time;
use crate::state::unit::Unit;

/// Why an ability cannot be cast. Where several hold, the first listed here is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The unit is at zero health.
    #[error("dead")]
    Dead,
    /// The unit does not have the ability.
    #[error("not learnt")]
    Unknown,
    /// A tag such as `stunned` blocks it, or the unit is compelled to do something else.
    #[error("blocked")]
    Blocked,
    /// Another cast or channel is under way in its lane.
    #[error("already casting")]
    Busy,
    /// It has no charge left, or its group is cooling down.
    #[error("on cooldown")]
    OnCooldown,
    /// It has `moving = "cancel"` and the unit is moving.
    #[error("cannot be cast while moving")]
    Moving,
    /// It needs a living unit of the right side that the caster can see, or a point.
    #[error("no valid target")]
    NoTarget,
    /// The unit or point is beyond its `range`.
    #[error("out of range")]
    OutOfRange,
    /// It has `sight`, and scenery hides the unit or point.
    #[error("not in line of sight")]
    NoSight,
    /// The unit lacks this resource.
    #[error("cannot pay the cost")]
    Cost(ResourceId),
    /// Its `requires` is false.
    #[error("requirement not met")]
    Requirement,
}

/// Metres by which a target may be beyond `range`, so that rounding never refuses a cast at exactly
/// its range.
const RANGE_TOLERANCE: f64 = 1e-3;

pub(crate) fn require(holds: bool, or: Refusal) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(or)
}

impl Unit {
    /// Whether one of its tags or a compulsion blocks the ability.
    pub fn is_blocked(&self, rules: &Rules, ability: AbilityId) -> bool {
        let (def, status) = (&rules.abilities[ability], self.status);
        let blocks_it = |tag: TagId| {
            let blocks_own = |own| rules.tags[tag].blocks_tags.contains(own);
            (rules.tags[tag].blocks_cast || def.tags.iter().any(blocks_own))
                && !def.despite.contains(&tag)
        };
        let is_compelled_otherwise = || {
            self.compulsion(rules).is_some_and(|(effect, compel)| {
                let mut tags = rules.effects[effect.effect_type].tags.iter();
                self.compelled_ability(rules, compel) != Some(ability)
                    && !tags.any(|tag| def.despite.contains(tag))
            })
        };
        ((status.cannot_cast || status.cannot_cast_some) && self.tags(rules).any(blocks_it))
            || (status.compelled && is_compelled_otherwise())
    }
}

impl ReadCx<'_> {
    /// Whether the unit can act, knows the ability and is not blocked from it.
    pub fn check_able(&self, unit: &Unit, ability: AbilityId) -> Result<(), Refusal> {
        require(self.can_act(unit), Refusal::Dead)?;
        require(unit.knows(self.rules, ability), Refusal::Unknown)?;
        require(!unit.is_blocked(self.rules, ability), Refusal::Blocked)
    }

    /// The frame for an ability's formulas and hooks, aimed as its definition says.
    pub fn cast_frame(
        &self,
        unit: &Unit,
        ability: AbilityId,
        target: Option<UnitId>,
        view: PlayerView,
        path: Path,
        time: Time,
    ) -> Frame {
        let credit = Credit {
            ability: Some(ability),
            ..Credit::new(unit.id, unit.team)
        };
        let mut frame = Frame::new(credit, path, time);
        let mut aim = view.aim;
        match self.rules.abilities[ability].aim {
            Aim::Direction => {}
            Aim::Caster => frame.target = Some(unit.id),
            Aim::Point => frame.point = Some(self.aiming_at(unit, aim).point),
            Aim::Unit => {
                frame.target = target;
                let target = target.and_then(|id| self.state.units.get(id));
                aim = target.map(|it| self.capsule(it, view.viewpoint).centre());
            }
        }
        (frame.aiming, frame.viewpoint) = (Some(self.aiming_at(unit, aim)), view.viewpoint);
        if self.rules.abilities[ability].clamps_range {
            self.keep_in_range(ability, &mut frame);
        }
        frame
    }

    /// Whether the unit could start the ability by `time`, while it moves as given. `frame` is from
    /// [`cast_frame`](Self::cast_frame).
    pub fn check_start(
        &self,
        unit: &Unit,
        ability: AbilityId,
        movement: [f32; 2],
        time: Time,
        frame: &Frame,
    ) -> Result<(), Refusal> {
        let def = &self.rules.abilities[ability];
        self.check_able(unit, ability)?;
        require(unit.lane(def.lane).cast.is_none(), Refusal::Busy)?;
        require(
            unit.ready_at(self.rules, ability) <= time,
            Refusal::OnCooldown,
        )?;
        let is_instant = || {
            let is_fixed =
                matches!(def.cast_time, Formula::Const(_)) || unit.status.modifies_abilities;
            let is_brief = def.channel.is_none() && def.charge_up.is_none();
            is_fixed && is_brief && self.cast_time(unit, ability, frame) == Time::ZERO
        };
        require(
            !def.is_cancelled_by(movement) || is_instant(),
            Refusal::Moving,
        )?;
        self.check_terms(unit, ability, frame)
    }

    /// Whether a `cast` step with `pay` can cast the ability. The step lends it and takes no time,
    /// so the unit need neither know it nor be free.
    pub fn check_paid_cast(
        &self,
        unit: &Unit,
        ability: AbilityId,
        frame: &Frame,
    ) -> Result<(), Refusal> {
        require(!unit.is_blocked(self.rules, ability), Refusal::Blocked)?;
        require(
            unit.ready_at(self.rules, ability) <= frame.time,
            Refusal::OnCooldown,
        )?;
        self.check_terms(unit, ability, frame)
    }

    /// Whether a cast that is under way can complete.
    pub fn check_completion(
        &self,
        unit: &Unit,
        ability: AbilityId,
        frame: &Frame,
    ) -> Result<(), Refusal> {
        self.check_able(unit, ability)?;
        self.check_terms(unit, ability, frame)
    }

    /// The ability's own terms: target, range, sight, cost and `requires`.
    fn check_terms(&self, unit: &Unit, ability: AbilityId, frame: &Frame) -> Result<(), Refusal> {
        if !self.mode.checks_casts() {
            return Ok(());
        }
        let def = &self.rules.abilities[ability];
        self.check_aim(unit, ability, frame)?;
        if def.sight && matches!(def.aim, Aim::Unit | Aim::Point) {
            let muzzle = unit.muzzle_at(self.rules, unit.position);
            let is_seen = frame
                .aiming
                .is_some_and(|it| self.seen_from(frame.viewpoint).has_sight(muzzle, it.point));
            require(is_seen, Refusal::NoSight)?;
        }
        for (resource, amount) in def
            .cost
            .iter()
            .map(|it| self.cost(unit, ability, it, frame))
        {
            let enough = unit.pool(resource) >= self.config.rate.quantity(amount);
            require(enough, Refusal::Cost(resource))?;
        }
        let is_met = def
            .requires
            .as_ref()
            .is_none_or(|it| self.of_cast(it, frame) != 0.0);
        require(is_met, Refusal::Requirement)
    }

    /// Whether the aimed unit or point is valid and within range.
    pub fn check_aim(&self, unit: &Unit, ability: AbilityId, frame: &Frame) -> Result<(), Refusal> {
        let def = &self.rules.abilities[ability];
        let own = unit.capsule_at(self.rules, unit.position);
        let distance = match (def.aim, frame.point) {
            (Aim::Point, Some(point)) if !def.clamps_range => own.axis_distance(point),
            (Aim::Unit, _) => {
                let target = frame.target.and_then(|id| self.state.units.get(id));
                let target = target.filter(|target| self.can_aim_at(unit, def, target, frame));
                let target = target.ok_or(Refusal::NoTarget)?;
                self.capsule(target, frame.viewpoint).gap(own.centre())
            }
            _ => return Ok(()),
        };
        let range = self.range(unit, ability, frame);
        let is_in_range = range.is_none_or(|range| f64::from(distance) - RANGE_TOLERANCE <= range);
        require(
            is_in_range || !self.mode.checks_casts(),
            Refusal::OutOfRange,
        )
    }

    fn can_aim_at(&self, unit: &Unit, def: &AbilityDef, target: &Unit, frame: &Frame) -> bool {
        let is_overkill =
            || frame.overkill && self.overkill_capsule(target, frame.viewpoint).is_some();
        self.is_among(target, def.who, unit.side())
            && self.sees(unit, target)
            && (target.is_alive() || def.takes_the_dead || is_overkill())
    }

    /// Moves an aimed point that is beyond the ability's range to the edge of the range.
    pub fn keep_in_range(&self, ability: AbilityId, frame: &mut Frame) {
        let is_checked =
            self.rules.abilities[ability].aim == Aim::Point && self.mode.checks_casts();
        let caster = self
            .state
            .units
            .get(frame.credit.source)
            .filter(|_| is_checked);
        let range = caster.and_then(|unit| Some(self.range(unit, ability, frame)?.max(0.0)));
        let (Some(unit), Some(range), Some(point)) = (caster, range, frame.point) else {
            return;
        };
        let own = unit.capsule_at(self.rules, unit.position);
        let distance = f64::from(own.axis_distance(point));
        if distance - RANGE_TOLERANCE > range {
            let point = own
                .nearest_on_axis(point)
                .lerp(point, (range / distance) as f32);
            (frame.point, frame.aiming) = (Some(point), Some(self.aiming_at(unit, Some(point))));
        }
    }
}

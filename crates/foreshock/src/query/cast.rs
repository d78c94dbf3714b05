//! Whether a cast may start or complete, what it costs and how long it takes.
//!
//! The simulation and the ability bar both ask here, so a button is lit exactly when it would work.

use super::context::ReadCx;
use super::scope::Scope;
use crate::event::Stream;
use crate::rules::Rules;
use crate::rules::defs::{AbilityDef, Aim};
use crate::rules::formula::Formula;
use crate::rules::table::{AbilityId, ResourceId, StatId};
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
    /// A tag such as `stunned` blocks it.
    #[error("blocked")]
    Blocked,
    /// Another cast or channel is under way.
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
    /// Whether one of its tags blocks the ability.
    pub fn is_blocked(&self, rules: &Rules, ability: AbilityId) -> bool {
        let blocks_it = |tag| {
            let mut tags = rules.abilities[ability].tags.iter();
            tags.any(|own| rules.tags[tag].blocks_tags.contains(own))
        };
        self.status.cannot_cast || (self.status.cannot_cast_some && self.tags(rules).any(blocks_it))
    }

    /// Whether it is alive, knows the ability and is not blocked from it.
    pub fn check_able(&self, rules: &Rules, ability: AbilityId) -> Result<(), Refusal> {
        require(self.is_alive(), Refusal::Dead)?;
        require(self.knows(rules, ability), Refusal::Unknown)?;
        require(!self.is_blocked(rules, ability), Refusal::Blocked)
    }
}

impl ReadCx<'_> {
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
        unit.check_able(self.rules, ability)?;
        require(unit.cast.is_none(), Refusal::Busy)?;
        require(
            unit.ready_at(self.rules, ability) <= time,
            Refusal::OnCooldown,
        )?;
        require(!def.is_cancelled_by(movement), Refusal::Moving)?;
        self.check_terms(unit, def, frame)
    }

    /// Whether a cast that is under way can complete.
    pub fn check_completion(
        &self,
        unit: &Unit,
        ability: AbilityId,
        frame: &Frame,
    ) -> Result<(), Refusal> {
        unit.check_able(self.rules, ability)?;
        self.check_terms(unit, &self.rules.abilities[ability], frame)
    }

    /// The ability's own terms: target, range, cost and `requires`.
    fn check_terms(&self, unit: &Unit, def: &AbilityDef, frame: &Frame) -> Result<(), Refusal> {
        if !self.mode.checks_casts() {
            return Ok(());
        }
        let rng = Stream::new(frame.path.rng());
        let scope = Scope::of(frame, &rng);
        self.check_aim(unit, def, &scope)?;
        for (resource, amount) in self.costs(def, frame) {
            let enough = unit.pool(resource) >= self.config.rate.quantity(amount);
            require(enough, Refusal::Cost(resource))?;
        }
        let met = self.eval_or(&def.requires, 1.0, &scope);
        require(met.is_ok_and(|met| met != 0.0), Refusal::Requirement)
    }

    /// Whether the aimed unit or point is valid and within range.
    pub fn check_aim(
        &self,
        unit: &Unit,
        def: &AbilityDef,
        scope: &Scope<'_>,
    ) -> Result<(), Refusal> {
        let own = unit.capsule_at(self.rules, unit.position);
        let distance = match (def.aim, scope.frame.point) {
            (Aim::Point, Some(point)) => own.axis_distance(point),
            (Aim::Unit, _) => {
                let target = scope.frame.target.and_then(|id| self.state.units.get(id));
                let target = target.filter(|target| self.can_aim_at(unit, def, target));
                let target = target.ok_or(Refusal::NoTarget)?;
                self.capsule(target, scope.frame.viewpoint)
                    .gap(own.centre())
            }
            _ => return Ok(()),
        };
        let range = self.eval_or(&def.range, f64::MAX, scope).unwrap_or(0.0);
        let is_in_range = f64::from(distance) - RANGE_TOLERANCE <= range;
        require(
            is_in_range || !self.mode.checks_casts(),
            Refusal::OutOfRange,
        )
    }

    fn can_aim_at(&self, unit: &Unit, def: &AbilityDef, target: &Unit) -> bool {
        target.is_among(def.who, unit.team)
            && unit.sees(target, self.config.settings.interest)
            && (target.is_alive() || def.takes_the_dead)
    }

    /// Moves an aimed point that is beyond the ability's range to the edge of the range.
    pub fn keep_in_range(&self, def: &AbilityDef, frame: &mut Frame) {
        let caster = self.state.units.get(frame.credit.source);
        let caster = caster.filter(|_| def.aim == Aim::Point && self.mode.checks_casts());
        let (Some(unit), Some(range), Some(point)) = (caster, &def.range, frame.point) else {
            return;
        };
        let range = self.of_cast(range, frame).max(0.0);
        let own = unit.capsule_at(self.rules, unit.position);
        let distance = f64::from(own.axis_distance(point));
        if distance - RANGE_TOLERANCE > range {
            let point = own
                .nearest_on_axis(point)
                .lerp(point, (range / distance) as f32);
            (frame.point, frame.aiming) = (Some(point), Some(self.aiming_at(unit, Some(point))));
        }
    }

    pub fn costs<'b>(
        &'b self,
        def: &'b AbilityDef,
        frame: &'b Frame,
    ) -> impl Iterator<Item = (ResourceId, f64)> + 'b {
        let costs = def.cost.iter();
        costs.map(|(resource, cost)| (*resource, self.of_cast(cost, frame).max(0.0)))
    }

    /// The most charges that the ability can store, which is at least 1.
    pub fn max_charges(&self, def: &AbilityDef, frame: &Frame) -> u32 {
        (self.of_cast(&def.charges, frame) + 0.5).max(1.0) as u32
    }

    /// One of an ability's durations at the unit's `cast_speed` or `cooldown_speed`.
    pub fn cast_span(&self, unit: &Unit, formula: &Formula, speed: StatId, frame: &Frame) -> Time {
        (self.config.rate).span(self.of_cast(formula, frame) / unit.speed(speed))
    }

    /// One of an ability's own formulas. Its dice start afresh, so it gives the same value each
    /// time that it is asked.
    pub fn of_cast(&self, formula: &Formula, frame: &Frame) -> f64 {
        if let Formula::Const(value) = formula {
            return *value;
        }
        let rng = Stream::new(frame.path.rng());
        self.eval(formula, &Scope::of(frame, &rng)).unwrap_or(0.0)
    }
}

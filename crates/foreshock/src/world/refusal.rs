//! Whether a cast may start or complete.

use super::frame::{Aiming, Credit, Frame, Scope};
use super::ids::{Path, UnitId};
use super::press::Sight;
use super::reader::Reader;
use super::time::Time;
use super::unit::Unit;
use crate::event::Stream;
use crate::rules::Rules;
use crate::rules::defs::{AbilityDef, Aim, Moving};
use crate::rules::formula::{Formula, Role};
use crate::rules::step::{Step, Verb};
use crate::rules::table::{AbilityId, ResourceId};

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

/// Rounding must not refuse a cast at exactly its range.
const RANGE_TOLERANCE: f64 = 1e-3;

impl Unit {
    pub fn is_blocked(&self, rules: &Rules, ability: AbilityId) -> bool {
        let blocks_it = |tag| {
            let mut tags = rules.abilities[ability].tags.iter();
            tags.any(|own| rules.tags[tag].blocks_tags.contains(own))
        };
        self.status.cannot_cast || (self.status.cannot_cast_some && self.tags(rules).any(blocks_it))
    }

    /// The refusals that no aim can change, short of being busy or on cooldown.
    pub fn able(&self, rules: &Rules, ability: AbilityId) -> Result<(), Refusal> {
        require(self.is_alive(), Refusal::Dead)?;
        require(self.knows(rules, ability), Refusal::Unknown)?;
        require(!self.is_blocked(rules, ability), Refusal::Blocked)
    }
}

impl AbilityDef {
    pub fn is_cancelled_by(&self, movement: [f32; 2]) -> bool {
        let instant = self.cast_time == Formula::Const(0.0)
            && self.channel.is_none()
            && self.charge_up.is_none();
        self.moving == Moving::Cancel && !instant && movement != [0.0; 2]
    }

    /// Whether it can be aimed at the dead: it revives, or leaves the question to its `requires`.
    fn takes_the_dead(&self, rules: &Rules) -> bool {
        let hooks = [&self.on_start, &self.on_cast, &self.on_pulse, &self.on_end];
        self.requires.as_ref().is_some_and(asks_if_alive)
            || hooks.into_iter().any(|steps| revives(rules, steps))
    }
}

fn asks_if_alive(condition: &Formula) -> bool {
    match condition {
        Formula::Alive(role) => *role == Role::Target,
        Formula::Unary(_, operand) => asks_if_alive(operand),
        Formula::Binary(_, operands) => operands.iter().any(asks_if_alive),
        Formula::If(operands) => operands.iter().any(asks_if_alive),
        _ => false,
    }
}

fn revives(rules: &Rules, steps: &[Step]) -> bool {
    let triggers = steps.iter().map(|step| &step.trigger);
    let mut nodes = triggers.flat_map(|it| it.met().iter().chain(it.not_met()));
    nodes.any(|node| match &node.action {
        Verb::Revive(_) => true,
        Verb::Do(steps) => revives(rules, steps),
        Verb::Delay { body, .. } => revives(rules, &rules.delays[body.0 as usize].steps),
        _ => false,
    })
}

pub(crate) fn require(holds: bool, or: Refusal) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(or)
}

impl Reader<'_> {
    /// The frame for an ability's hooks, aimed as its definition says.
    pub fn cast_frame(
        &self,
        unit: &Unit,
        ability: AbilityId,
        target: Option<UnitId>,
        sight: Sight,
        path: Path,
        time: Time,
    ) -> Frame {
        let credit = Credit {
            ability: Some(ability),
            ..Credit::new(unit.id, unit.team)
        };
        let mut frame = Frame::new(credit, path, time);
        let mut aim = sight.aim;
        match self.rules.abilities[ability].aim {
            Aim::Direction => {}
            Aim::Caster => frame.target = Some(unit.id),
            Aim::Point => frame.point = Some(self.aiming_at(unit, aim).point),
            Aim::Unit => {
                frame.target = target;
                let target = target.and_then(|id| self.state.units.get(id));
                aim = target.map(|it| self.whereabouts(it, sight.viewpoint).centre());
            }
        }
        let aiming: Aiming = self.aiming_at(unit, aim);
        (frame.aiming, frame.viewpoint) = (Some(aiming), sight.viewpoint);
        frame
    }

    /// Target and range, for a frame from [`cast_frame`](Self::cast_frame).
    pub fn in_reach(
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
                self.whereabouts(target, scope.frame.viewpoint)
                    .gap(own.centre())
            }
            _ => return Ok(()),
        };
        let range = self.eval_or(&def.range, f64::MAX, scope).unwrap_or(0.0);
        require(
            f64::from(distance) - RANGE_TOLERANCE <= range || self.stage.rehearsal.is_some(),
            Refusal::OutOfRange,
        )
    }

    /// Moves an aimed point that is beyond the ability's range to the edge of the range.
    pub fn keep_in_range(&self, def: &AbilityDef, frame: &mut Frame) {
        let caster = self.state.units.get(frame.credit.source);
        let (Aim::Point, Some(range), Some(unit), Some(point), None) = (
            def.aim,
            &def.range,
            caster,
            frame.point,
            self.stage.rehearsal,
        ) else {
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

    fn can_aim_at(&self, unit: &Unit, def: &AbilityDef, target: &Unit) -> bool {
        target.is_among(def.who, unit.team)
            && !target.is_hidden_from(unit.team)
            && unit.has_in_range(target, self.stage.settings.interest)
            && (target.is_alive() || def.takes_the_dead(self.rules))
    }

    /// What is checked both at the start and at completion.
    pub fn permits(&self, unit: &Unit, def: &AbilityDef, frame: &Frame) -> Result<(), Refusal> {
        if self.stage.rehearsal.is_some() {
            return Ok(());
        }
        let rng = Stream::new(frame.path.rng());
        let scope = Scope::of(frame, &rng);
        self.in_reach(unit, def, &scope)?;
        for (resource, amount) in self.costs(def, frame) {
            let enough = unit.pool(resource) >= self.stage.rate.quantity(amount);
            require(enough, Refusal::Cost(resource))?;
        }
        let met = self.eval_or(&def.requires, 1.0, &scope);
        require(met.is_some_and(|met| met != 0.0), Refusal::Requirement)
    }

    pub fn costs<'b>(
        &'b self,
        def: &'b AbilityDef,
        frame: &'b Frame,
    ) -> impl Iterator<Item = (ResourceId, f64)> + 'b {
        let costs = def.cost.iter();
        costs.map(|(resource, cost)| (*resource, self.of_cast(cost, frame).max(0.0)))
    }

    /// One of an ability's own formulas. It gives the same each time that it is asked.
    pub fn of_cast(&self, formula: &Formula, frame: &Frame) -> f64 {
        if let Formula::Const(value) = formula {
            return *value;
        }
        let rng = Stream::new(frame.path.rng());
        self.eval(formula, &Scope::of(frame, &rng)).unwrap_or(0.0)
    }
}

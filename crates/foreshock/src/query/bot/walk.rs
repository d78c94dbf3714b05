//! Which way a bot walks.

use super::Bot;
use crate::rules::table::StatId;
use crate::space::Vec3;
use crate::state::unit::Unit;

/// With no `distance`, it closes to this share of its shortest reach, so that an enemy's first
/// step does not take it out of range.
const REACH_SHARE: f32 = 0.7;
/// It backs off only when it is this many metres nearer than its `distance`, or a quarter of that.
const BACK_OFF_SLACK: f32 = 1.0;
/// It is where it wants to be when it is within this many metres of there.
const ARRIVED: f32 = 0.05;
/// How often a strafing bot tosses a coin for its side.
const STRAFE_SECONDS: f64 = 0.7;

impl Bot<'_> {
    /// A level vector no longer than 1.
    pub(super) fn walk(&self, enemy: Option<&Unit>) -> Vec3 {
        if self.unit.stat(StatId::MOVE_SPEED) <= 0.0 {
            return Vec3::ZERO;
        }
        match (enemy, self.owner(), self.leash()) {
            (Some(enemy), ..) => self.fight(enemy),
            (None, Some(owner), _) => {
                let follow = self.value(&self.def.follow, None).unwrap_or(0.0);
                self.close_in(self.feet(owner), follow as f32)
            }
            (None, None, Some((home, _))) => self.close_in(home, 0.0),
            (None, None, None) => Vec3::ZERO,
        }
    }

    fn fight(&self, enemy: &Unit) -> Vec3 {
        let (goal, distance) = (self.feet(enemy), self.distance_to(enemy));
        if !self.has_line_to(enemy) {
            return self.close_in(goal, 0.0);
        }
        let kept = (self.value_of(&self.def.distance, Some(enemy))).map(|metres| metres as f32);
        let radius = self.read.rules.units[enemy.unit_type].radius;
        let reach = || Some(radius + REACH_SHARE * self.shortest_reach(enemy)?);
        let toward = (goal - self.unit.position).flat().normalized();
        let toward = toward.unwrap_or(self.unit.facing);
        let forward = match kept {
            Some(kept) if distance < kept - BACK_OFF_SLACK.min(kept / 4.0) => toward * -1.0,
            _ => self.close_in(goal, kept.or_else(reach).unwrap_or(f32::INFINITY)),
        };
        if self.value(&self.def.strafe, Some(enemy)).unwrap_or(0.0) == 0.0 {
            return forward;
        }
        let side = [1.0, -1.0][(self.dice(STRAFE_SECONDS) & 1) as usize];
        let across = Vec3::new(-toward.z, 0.0, toward.x);
        let ways = [side, -side].map(|side| (forward * 2.0 + across * side).normalized());
        let here = self.unit.position;
        let mut open = ways.into_iter().flatten();
        (open.find(|way| self.can_walk(here, here + *way))).unwrap_or(forward)
    }

    /// Walks until it is `metres` from a place. Its last step is only as long as it needs to be.
    fn close_in(&self, goal: Vec3, metres: f32) -> Vec3 {
        let left = (goal - self.unit.position).flat().length() - metres;
        if left <= ARRIVED {
            return Vec3::ZERO;
        }
        let step = self.unit.stat(StatId::MOVE_SPEED) as f32 / self.read.config.rate.0 as f32;
        self.route(goal) * (left / step).min(1.0)
    }
}

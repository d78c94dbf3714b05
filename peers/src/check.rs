//! Checks that a library did the planned work. Each panics if it did not.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use crate::plan::{self, DAMAGE, HEALTH, Plan, Work};
use crate::rig::{Host, Node};

/// How far quantised and late inputs may take a unit from the plan over the whole walk, in metres.
const DRIFT_MAX: f32 = 1.0;
/// How far a unit at rest may be shown from where it is, in metres.
const SHOWN_ERROR_MAX: f32 = 1.0 / 64.0;
/// The share of shots that must hit. In a denser crowd, more that miss their target hit another.
const HIT_RATE: RangeInclusive<f64> = 0.6..=0.9;
/// By what share two counts that should agree may differ.
const TOLERANCE: f64 = 0.05;

/// The totals of a fight.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// Rays that the server cast.
    pub shots: usize,
    /// Rays that hit on the server.
    pub hits: usize,
    /// Rays that hit on their shooter's screen.
    pub predicted_hits: usize,
}

impl Score {
    pub fn hit_rate(&self) -> f64 {
        self.hits as f64 / self.shots as f64
    }
}

/// The server's units are where the plan has them.
pub fn on_course(host: &impl Host, plan: &Plan, tick: usize) {
    for (index, planned) in plan.at(tick).iter().enumerate() {
        let unit = host.unit(index);
        let health_is_right = plan.work == Work::Fight || unit.health == planned.health;
        assert!(
            unit.distance(planned) <= DRIFT_MAX && health_is_right,
            "on tick {tick}, unit {index} is {unit:?}, not {planned:?}"
        );
    }
}

/// Every client shows every unit's pose, and every other unit's health, as the server has them.
///
/// A player's own health is left out: where lightyear has it in one component with the predicted
/// pose, it is refreshed only by a rollback.
pub fn converged<H: Host>(host: &H, clients: &[H::Client]) {
    for (index, client) in clients.iter().enumerate() {
        for unit in 0..clients.len() {
            let (shown, truth) = (client.unit(unit), host.unit(unit));
            assert!(
                shown.distance(&truth) <= SHOWN_ERROR_MAX
                    && plan::turn(shown.yaw, truth.yaw).abs() <= TAU / 256.0
                    && (unit == index || shown.health == truth.health),
                "client {index} shows unit {unit} as {shown:?}, not {truth:?}"
            );
        }
    }
}

/// The planned shots were fired, they hit as often as the players saw, and the hits took health.
///
/// A server that does not rewind fails this, because it scores far fewer hits than the players saw.
pub fn fought(host: &impl Host, plan: &Plan, score: &Score) {
    let planned = plan.shots();
    assert!(
        agree(score.shots, planned),
        "{planned} shots planned: {score:?}"
    );
    assert!(
        HIT_RATE.contains(&score.hit_rate()),
        "an odd hit rate: {score:?}"
    );
    assert!(
        agree(score.predicted_hits, score.hits),
        "hits were mispredicted: {score:?}"
    );
    let lost = |unit| usize::from(HEALTH - host.unit(unit).health);
    let lost: usize = (0..plan.units()).map(lost).sum();
    let expected = score.hits * usize::from(DAMAGE.start() + DAMAGE.end()) / 2;
    assert!(agree(lost, expected), "{lost} health lost: {score:?}");
}

/// Two libraries' fights had as many shots and hits.
pub fn alike(a: &Score, b: &Score) {
    let alike = agree(a.shots, b.shots) && agree(a.hits, b.hits);
    assert!(alike, "unlike fights: {a:?} and {b:?}");
}

fn agree(a: usize, b: usize) -> bool {
    a.abs_diff(b) as f64 <= TOLERANCE * a.max(b) as f64
}

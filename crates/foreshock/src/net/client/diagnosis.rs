//! Works out why a prediction was wrong, from what the client has heard since it was made.

use super::events::Cause;
use super::mirror::{Mirror, Remote};
use crate::net::replication::Component;
use crate::rules::Rules;
use crate::space::Vec3;
use crate::state::ids::{UnitId, mix};
use crate::state::unit::Unit;

/// The player's unit on one tick, in just enough detail to tell what kind of divergence it had.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Digest {
    pub position: Vec3,
    pub discontinuities: u8,
    /// Changes whenever a cast starts or completes.
    casts: u32,
    /// A hash of its stats and effects.
    condition: u64,
}

impl Digest {
    pub fn of(unit: &Unit) -> Self {
        let stats = unit.stats.iter().map(|stat| stat.to_bits());
        let effects = unit
            .effects
            .iter()
            .map(|it| u64::from(it.effect_type.0) << 16 | u64::from(it.stacks));
        let casts = unit.slots.iter().map(|slot| slot.casts);
        Self {
            position: unit.position,
            discontinuities: unit.discontinuities,
            casts: casts.fold(0, u32::wrapping_add).wrapping_mul(2) | u32::from(unit.is_casting()),
            condition: stats.chain(effects).fold(0, mix),
        }
    }
}

/// The last server tick on which each thing was found true of the player's own unit.
#[derive(Debug, Default)]
pub(super) struct Divergences {
    dead: u64,
    stunned: u64,
    input_late: u64,
    moved: u64,
    casts_differed: u64,
    condition_changed: u64,
}

impl Divergences {
    /// Notes that a replay from the server's `tick` has changed a later tick that was already
    /// shown. The server's state for that tick will match the replay, so it would go unnoticed.
    pub fn revise(&mut self, tick: u64, before: Digest, after: Digest) {
        if before.casts != after.casts {
            self.casts_differed = tick;
        }
    }

    /// Compares the server's unit on `tick` with what was predicted for it.
    pub fn note(&mut self, tick: u64, unit: &Unit, predicted: Option<Digest>) {
        let actual = Digest::of(unit);
        let predicted = predicted.unwrap_or(actual);
        let status = unit.status;
        for (last, holds) in [
            (&mut self.dead, !unit.is_alive()),
            (
                &mut self.stunned,
                status.cannot_cast || status.cannot_cast_some,
            ),
            (&mut self.input_late, unit.control.stamp < tick),
            (&mut self.moved, actual.position != predicted.position),
            (&mut self.casts_differed, actual.casts != predicted.casts),
            (
                &mut self.condition_changed,
                actual.condition != predicted.condition,
            ),
        ] {
            if holds {
                *last = tick;
            }
        }
    }
}

/// What deals a hit, and so what it depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A cast, an object or a delay.
    Direct,
    /// An effect on the target, wherever either unit stands.
    TargetEffect,
    /// An effect on the player.
    OwnEffect,
    /// A proc on the player's hit on this unit, which goes wrong when that hit does.
    Proc(UnitId),
}

impl Origin {
    /// The unit whose fate decides that of a hit on `target`.
    pub fn struck(self, target: UnitId) -> UnitId {
        match self {
            Self::Proc(unit) => unit,
            _ => target,
        }
    }
}

/// What the client knew when it predicted a hit.
#[derive(Clone, Copy, Debug)]
pub(super) struct PredictionContext {
    /// The server tick that it was predicted from.
    pub restored: u64,
    /// The tick at which others were seen.
    pub viewed: u64,
    pub target: UnitId,
    /// The discontinuity count of the unit that is [`struck`](Origin::struck).
    pub target_discontinuities: u8,
    /// Whether that unit's pose had arrived, and was not guessed.
    pub pose_exact: bool,
    pub origin: Origin,
    pub roll_key: u64,
    /// Whether a replay has since rolled it from another key.
    pub rerolled: bool,
}

/// All that the client knows, for explaining a wrong prediction.
pub(super) struct Diagnosis<'a> {
    pub rules: &'a Rules,
    pub own: UnitId,
    pub divergences: &'a Divergences,
    pub mirror: &'a Mirror,
}

impl Diagnosis<'_> {
    fn target(&self, context: &PredictionContext) -> Option<(&Unit, Remote)> {
        let struck = context.origin.struck(context.target);
        let unit = self.mirror.state.units.get(struck)?;
        Some((unit, self.mirror.remote(unit.id)))
    }

    /// Why a predicted hit never landed. The first candidate that holds is the answer.
    pub fn rejection(&self, context: &PredictionContext) -> Cause {
        let (own, since) = (self.divergences, |tick: u64| tick > context.restored);
        let target = self.target(context);
        let of_target = |test: &dyn Fn(&Unit, Remote) -> bool| {
            target.is_some_and(|(unit, remote)| test(unit, remote))
        };
        let direct = context.origin != Origin::TargetEffect;
        let of_own_effect = matches!(context.origin, Origin::OwnEffect | Origin::Proc(_));
        first([
            (
                Cause::TargetDied,
                of_target(&|unit, it| !unit.is_alive() || since(it.died)),
            ),
            (
                Cause::TargetLost,
                context.origin.struck(context.target) != self.own
                    && target.is_none_or(|it| since(it.1.appeared)),
            ),
            (
                Cause::TargetTeleported,
                direct
                    && of_target(&|unit, _| unit.discontinuities != context.target_discontinuities),
            ),
            (Cause::SourceDied, since(own.dead)),
            (
                Cause::SourceStunned,
                since(own.stunned) && since(own.casts_differed),
            ),
            (
                Cause::EffectEnded,
                !direct
                    && (since(own.condition_changed)
                        || of_target(&|_, it| since(it.condition_changed()))),
            ),
            // An outage loses poses too, but it is the lost presses that count.
            (
                Cause::InputLate,
                since(own.input_late) && since(own.casts_differed),
            ),
            (Cause::PoseMissing, direct && !context.pose_exact),
            (Cause::InputLate, since(own.input_late)),
            (Cause::CastDiffered, since(own.casts_differed)),
            (Cause::SourceMoved, since(own.moved)),
            (
                Cause::StatChanged,
                of_own_effect && of_target(&|_, it| since(it.condition_changed())),
            ),
            (
                Cause::EffectEnded,
                context.origin == Origin::OwnEffect && since(own.condition_changed),
            ),
            (
                Cause::Intercepted,
                context.origin != Origin::OwnEffect && self.mirror.objects.has_barrier(self.rules),
            ),
            (
                Cause::StatChanged,
                of_own_effect && self.resources_changed(context),
            ),
            (
                Cause::OthersChanged,
                self.mirror.others_changed > context.viewed.min(context.restored),
            ),
            (
                Cause::StatChanged,
                self.stats_changed(context) || self.resources_changed(context),
            ),
            (
                Cause::PoseMissing,
                self.mirror.last_gap >= context.viewed.min(context.restored),
            ),
        ])
    }

    /// Why a predicted hit landed with another amount or outcome.
    pub fn correction(&self, context: &PredictionContext) -> Cause {
        let (own, since) = (self.divergences, |tick: u64| tick > context.restored);
        first([
            (Cause::CastDiffered, context.rerolled),
            (Cause::StatChanged, self.stats_changed(context)),
            (Cause::PoseMissing, !context.pose_exact),
            (Cause::InputLate, since(own.input_late)),
            (Cause::CastDiffered, since(own.casts_differed)),
            (Cause::SourceMoved, since(own.moved)),
            (Cause::StatChanged, self.resources_changed(context)),
            (Cause::OthersChanged, since(self.mirror.others_changed)),
        ])
    }

    /// Only resources that a formula may have read count. A proc can read health through `dealt`.
    fn resources_changed(&self, context: &PredictionContext) -> bool {
        let read =
            matches!(context.origin, Origin::Proc(_)) || self.rules.disclosure.predicts_resources();
        let changed = self
            .target(context)
            .map_or(0, |it| it.1.changed(Component::Resources));
        read && changed > context.restored
    }

    fn stats_changed(&self, context: &PredictionContext) -> bool {
        let target = self
            .target(context)
            .map_or(0, |it| it.1.condition_changed());
        self.divergences.condition_changed.max(target) > context.restored
    }
}

fn first(candidates: impl IntoIterator<Item = (Cause, bool)>) -> Cause {
    let found = candidates.into_iter().find(|it| it.1);
    found.map_or(Cause::Unknown, |it| it.0)
}

//! Works out why a prediction was wrong, from what surprised the client after it was made.

use super::events::Cause;
use super::mirror::{Mirror, Remote};
use crate::rules::Rules;
use crate::space::Vec3;
use crate::state::ids::{UnitId, mix};
use crate::state::unit::Unit;

/// The player's unit on one tick, in as much detail as tells one kind of surprise from another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Outline {
    pub position: Vec3,
    pub discontinuities: u8,
    casts: u32,
    /// A hash of its stats and effects.
    condition: u64,
}

impl Outline {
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
            casts: casts.fold(0, u32::wrapping_add).wrapping_mul(2)
                | u32::from(unit.cast.is_some()),
            condition: stats.chain(effects).fold(0, mix),
        }
    }
}

/// The last server tick on which each thing was found true of the player's own unit.
#[derive(Debug, Default)]
pub(super) struct Surprises {
    dead: u64,
    stunned: u64,
    input_late: u64,
    moved: u64,
    casts_differed: u64,
    condition_changed: u64,
}

impl Surprises {
    /// A replay from the server's `tick` has changed a later one that was already shown. That tick
    /// will hold no surprise when the server gets to it.
    pub fn revise(&mut self, tick: u64, before: Outline, after: Outline) {
        if before.casts != after.casts {
            self.casts_differed = tick;
        }
    }

    /// Compares the server's unit on `tick` with what was predicted for it.
    pub fn note(&mut self, tick: u64, unit: &Unit, predicted: Option<Outline>) {
        let actual = Outline::of(unit);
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
    Affliction,
    /// An effect on the player.
    Aura,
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
pub(super) struct Premise {
    /// The server tick that it was predicted from.
    pub basis: u64,
    /// The tick at which others were seen.
    pub viewed: u64,
    pub target: UnitId,
    /// Of the unit that is [`struck`](Origin::struck).
    pub target_leap: u8,
    /// Whether that unit's pose was the server's own.
    pub pose_exact: bool,
    pub origin: Origin,
    pub roll_key: u64,
    /// Whether a replay has since rolled it from another key.
    pub rerolled: bool,
}

pub(super) struct Evidence<'a> {
    pub rules: &'a Rules,
    pub own: UnitId,
    pub surprises: &'a Surprises,
    pub mirror: &'a Mirror,
}

impl Evidence<'_> {
    fn target(&self, premise: &Premise) -> Option<(&Unit, Remote)> {
        let struck = premise.origin.struck(premise.target);
        let unit = self.mirror.state.units.get(struck)?;
        Some((unit, self.mirror.remote(unit.id)))
    }

    pub fn rejection(&self, premise: &Premise) -> Cause {
        let (own, since) = (self.surprises, |tick: u64| tick > premise.basis);
        let target = self.target(premise);
        let of_target = |test: &dyn Fn(&Unit, Remote) -> bool| {
            target.is_some_and(|(unit, remote)| test(unit, remote))
        };
        let direct = premise.origin != Origin::Affliction;
        let of_own_effect = matches!(premise.origin, Origin::Aura | Origin::Proc(_));
        first([
            (
                Cause::TargetDied,
                of_target(&|unit, it| !unit.is_alive() || since(it.died)),
            ),
            (
                Cause::TargetLost,
                premise.origin.struck(premise.target) != self.own
                    && target.is_none_or(|it| since(it.1.appeared)),
            ),
            (
                Cause::TargetTeleported,
                direct && of_target(&|unit, _| unit.discontinuities != premise.target_leap),
            ),
            (Cause::SourceDied, since(own.dead)),
            (
                Cause::SourceStunned,
                since(own.stunned) && since(own.casts_differed),
            ),
            (
                Cause::EffectEnded,
                !direct && (since(own.condition_changed) || of_target(&|_, it| since(it.changed))),
            ),
            // An outage loses poses too, but it is the lost presses that count.
            (
                Cause::InputLate,
                since(own.input_late) && since(own.casts_differed),
            ),
            (Cause::PoseMissing, direct && !premise.pose_exact),
            (Cause::InputLate, since(own.input_late)),
            (Cause::CastDiffered, since(own.casts_differed)),
            (Cause::SourceMoved, since(own.moved)),
            (
                Cause::StatChanged,
                of_own_effect && of_target(&|_, it| since(it.changed)),
            ),
            (
                Cause::EffectEnded,
                premise.origin == Origin::Aura && since(own.condition_changed),
            ),
            (
                Cause::Intercepted,
                premise.origin != Origin::Aura && self.mirror.objects.has_barrier(self.rules),
            ),
            (
                Cause::StatChanged,
                of_own_effect && self.resources_changed(premise),
            ),
            (
                Cause::OthersChanged,
                self.mirror.roster_changed > premise.viewed.min(premise.basis),
            ),
            (
                Cause::StatChanged,
                self.stats_changed(premise) || self.resources_changed(premise),
            ),
            (
                Cause::PoseMissing,
                self.mirror.last_gap >= premise.viewed.min(premise.basis),
            ),
        ])
    }

    pub fn correction(&self, premise: &Premise) -> Cause {
        let (own, since) = (self.surprises, |tick: u64| tick > premise.basis);
        first([
            (Cause::CastDiffered, premise.rerolled),
            (Cause::StatChanged, self.stats_changed(premise)),
            (Cause::PoseMissing, !premise.pose_exact),
            (Cause::InputLate, since(own.input_late)),
            (Cause::CastDiffered, since(own.casts_differed)),
            (Cause::SourceMoved, since(own.moved)),
            (Cause::StatChanged, self.resources_changed(premise)),
            (Cause::OthersChanged, since(self.mirror.roster_changed)),
        ])
    }

    /// Only those that may have been read count. A proc can read health through `dealt`.
    fn resources_changed(&self, premise: &Premise) -> bool {
        let read =
            matches!(premise.origin, Origin::Proc(_)) || self.rules.disclosure.predicts_resources();
        let changed = self.target(premise).map_or(0, |it| it.1.resources_changed);
        read && changed > premise.basis
    }

    fn stats_changed(&self, premise: &Premise) -> bool {
        let target = self.target(premise).map_or(0, |it| it.1.changed);
        self.surprises.condition_changed.max(target) > premise.basis
    }
}

fn first(candidates: impl IntoIterator<Item = (Cause, bool)>) -> Cause {
    let found = candidates.into_iter().find(|it| it.1);
    found.map_or(Cause::Unknown, |it| it.0)
}

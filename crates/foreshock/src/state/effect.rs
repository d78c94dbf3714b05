//! One instance of an effect on one unit.

use super::captures::Captures;
use super::credit::Credit;
use super::frame::Frame;
use super::ids::{Path, UnitId};
use super::time::{Rate, Time};
use crate::rules::defs::{EffectDef, Refresh};
use crate::rules::formula::Fact;
use crate::rules::table::{EffectTypeId, LetId};

/// One instance of an effect. Its timers come first, and `repr(C)` keeps them there, so that a
/// scan for what is due reads only the start of each.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Effect {
    pub effect_type: EffectTypeId,
    pub stacks: u16,
    /// Identifies it among its bearer's effects. A newer one has a higher serial.
    pub serial: u32,
    pub next_pulse: Time,
    pub expires: Time,
    pub every: Time,
    pub pulses: u32,
    pub lifetime: Lifetime,
    /// Set on a client for another unit's effect, whose steps only the server runs.
    pub inert: bool,
    /// Whether a stronger effect of its group acts in its place. It is derived, like a `Status`.
    pub suppressed: bool,
    pub credit: Credit,
    pub path: Path,
    pub applied: Time,
    /// Its duration when it was last applied.
    pub span: Time,
    pub absorb: f64,
    pub proc_ready: Time,
    pub captures: Captures,
    /// The path id of the object whose `while_inside` holds it, if one does.
    pub zone: u64,
}

/// What else, besides its duration, keeps or ends an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lifetime {
    #[default]
    Ordinary,
    /// Survives death.
    Passive,
    /// Kept by an object's `while_inside`, which has not touched it yet in this tick.
    InZone,
    /// Like `InZone`, but its zone has touched it in this tick.
    Renewed,
    /// Like `Ordinary`, but from [`Spawn::effects`](crate::Spawn::effects), so an import keeps it.
    Spawned,
}

impl Effect {
    /// An endless effect of one stack, with nothing else known.
    pub fn new(effect_type: EffectTypeId, serial: u32, credit: Credit) -> Self {
        Self {
            effect_type,
            stacks: 1,
            serial,
            next_pulse: Time::NEVER,
            expires: Time::NEVER,
            every: Time::NEVER,
            pulses: 0,
            lifetime: Lifetime::Ordinary,
            inert: false,
            suppressed: false,
            credit,
            path: Path::default(),
            applied: Time::ZERO,
            span: Time::NEVER,
            absorb: 0.0,
            proc_ready: Time::ZERO,
            captures: Captures::default(),
            zone: 0,
        }
    }

    /// One of the values that it keeps.
    pub fn captured(&self, def: &EffectDef, name: LetId) -> f64 {
        let place = def.captures.iter().position(|it| *it == name);
        place.map_or(0.0, |place| self.captures.values[place])
    }

    /// Whether its next pulse has come.
    pub fn is_due(&self, now: Time) -> bool {
        self.next_pulse <= now.min(self.expires)
    }

    /// Gives a frame the roles and facts of this effect's hooks.
    #[inline]
    pub fn describe(&self, frame: &mut Frame, bearer: UnitId, rate: Rate) {
        frame.effect = Some(self.effect_type);
        (frame.target, frame.bearer) = (Some(bearer), Some(bearer));
        frame.applier = Some(self.credit.source);
        frame.facts[Fact::Stacks] = self.stacks.into();
        frame.facts[Fact::Age] = rate.seconds(frame.time - self.applied);
        frame.facts[Fact::Duration] = rate.seconds(self.span);
    }

    /// Takes the timers of a new application, as far as the definition says.
    pub fn refresh(&mut self, policy: Refresh, new: &Self) {
        // A zone's hold gives way to a real duration.
        let held = matches!(self.lifetime, Lifetime::InZone | Lifetime::Renewed);
        if held {
            (self.lifetime, self.expires) = (new.lifetime, new.applied);
        }
        // The pulse that is on its way keeps its time, and the new period follows it.
        if self.every == Time::NEVER {
            self.next_pulse = new.next_pulse;
        }
        (self.every, self.zone) = (new.every, new.zone);
        match policy {
            Refresh::None if !held => return,
            Refresh::Duration | Refresh::None => self.expires = self.expires.max(new.expires),
            Refresh::Extend => self.expires += new.span,
            Refresh::Restart => (self.expires, self.next_pulse) = (new.expires, new.next_pulse),
        }
        self.span = new.span;
    }
}

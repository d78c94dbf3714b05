//! What a list of steps knows about why it runs.

use super::credit::{Credit, EventCause, KillingBlow, ProcChain};
use super::history::Viewpoint;
use super::ids::{Path, UnitId};
use super::impact::Impact;
use super::rounding::Pulse;
use super::time::Time;
use crate::rules::formula::Fact;
use crate::rules::table::{EffectTypeId, ObjectTypeId};
use crate::space::Vec3;

/// Where a cast was aimed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aiming {
    pub point: Vec3,
    pub direction: Vec3,
}

/// The values that a hook provides, by [`Fact`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Facts(pub [f64; Fact::COUNT]);

impl std::ops::Index<Fact> for Facts {
    type Output = f64;

    fn index(&self, fact: Fact) -> &f64 {
        &self.0[fact as usize]
    }
}

impl std::ops::IndexMut<Fact> for Facts {
    fn index_mut(&mut self, fact: Fact) -> &mut f64 {
        &mut self.0[fact as usize]
    }
}

/// What one `damage` step did, over all of its targets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    /// The health that it took.
    pub dealt: f64,
    /// Whether any hit was neither cancelled nor immune.
    pub landed: bool,
    /// Whether any hit that landed was critical.
    pub crit: bool,
}

impl Tally {
    pub fn plus(self, other: Self) -> Self {
        Self {
            dealt: self.dealt + other.dealt,
            landed: self.landed || other.landed,
            crit: self.crit || other.crit,
        }
    }
}

impl Facts {
    pub fn tally(&self) -> Tally {
        Tally {
            dealt: self[Fact::Dealt],
            landed: self[Fact::Landed] >= 1.0,
            crit: self[Fact::Landed] >= 2.0,
        }
    }

    pub fn set_tally(&mut self, tally: Tally) {
        self[Fact::Dealt] = tally.dealt;
        self[Fact::Landed] = f64::from(u8::from(tally.landed) + u8::from(tally.crit));
    }
}

/// One run of a hook: whom it acts for, its roles, and the values that it provides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub credit: Credit,
    pub path: Path,
    /// The exact moment, which is within the tick being run.
    pub time: Time,
    /// The effect whose hook this is.
    pub effect: Option<EffectTypeId>,
    /// The object whose hook this is.
    pub object_type: Option<ObjectTypeId>,
    pub target: Option<UnitId>,
    /// The unit that an enclosing `do` sends its steps to.
    pub recipient: Option<UnitId>,
    pub bearer: Option<UnitId>,
    pub applier: Option<UnitId>,
    /// The object's place, or the aimed point.
    pub point: Option<Vec3>,
    /// The aim of the cast or object. Without one, the source's controls give it.
    pub aiming: Option<Aiming>,
    /// Where a ray or object met `target`.
    pub impact: Option<Impact>,
    pub facts: Facts,
    /// What `is(name)` asks about.
    pub cause: EventCause,
    /// The index of the object that `redirect` and `destroy` act on.
    pub object: Option<u32>,
    /// The index of the object that has been hit in place of a `target`.
    pub struck: Option<u32>,
    /// Whether it runs for a unit that is alive only on its player's screen. It then works out damage
    /// to such units, and does nothing else.
    pub overkill: bool,
    /// Multiplies the damage and healing of its steps.
    pub power: f32,
    /// In a before-hook, the fact that `set` changes.
    pub pending: Option<Fact>,
    /// The moment at which other units are seen. Without one, that is the server's present.
    pub viewpoint: Option<Viewpoint>,
    /// Whether it acts for another unit than the one that began its chain, or for no cast at all.
    /// No client predicts such a frame.
    pub foreign: bool,
    /// Whether `rewind = false` put it in the server's time. Its delays then stay there too.
    pub server_time: bool,
    /// Whether the source has begun another life since it made the effect, object or delay whose
    /// hook this is. Formulas still read it, but steps no longer reach it.
    pub source_outlived: bool,
    /// The same for the applier.
    pub applier_outlived: bool,
    /// Set when a passive's `on_apply` runs again for a new life, to put back what death took from
    /// its bearer. No other step runs.
    pub restoring: bool,
    /// Set in a hook that repeats.
    pub pulse: Option<Pulse>,
}

impl Frame {
    #[inline]
    pub fn new(credit: Credit, path: Path, time: Time) -> Self {
        Self {
            credit,
            path,
            time,
            effect: None,
            object_type: None,
            target: None,
            recipient: None,
            bearer: None,
            applier: None,
            point: None,
            aiming: None,
            impact: None,
            facts: Facts::default(),
            cause: EventCause::default(),
            object: None,
            struck: None,
            overkill: false,
            power: 1.0,
            pending: None,
            viewpoint: None,
            foreign: false,
            server_time: false,
            source_outlived: false,
            applier_outlived: false,
            restoring: false,
            pulse: None,
        }
    }

    /// The frame of a hook that this one sets off.
    pub fn sets_off(&self, credit: Credit, path: Path) -> Self {
        self.adopts(Self::new(credit, path, self.time))
    }

    /// Puts `child` in this frame's chain. If it acts for another unit it is no longer predicted,
    /// and so runs in server time.
    pub fn adopts(&self, mut child: Self) -> Self {
        child.foreign |= self.foreign || child.credit.source != self.credit.source;
        child.server_time |= self.server_time;
        child.overkill |= self.overkill;
        child.viewpoint = self.viewpoint.filter(|_| !child.foreign);
        if child.credit.proc_chain == ProcChain::default() {
            child.credit.proc_chain = self.credit.proc_chain;
        }
        child
    }

    /// The same frame, but it sees every unit where it is now.
    pub fn in_the_present(&self) -> Self {
        Self {
            viewpoint: None,
            ..*self
        }
    }

    /// What `rewind = false` does. No client knows the server's present, so none predicts it.
    pub fn use_server_time(&mut self) {
        (self.viewpoint, self.foreign, self.server_time) = (None, true, true);
    }

    pub fn set_impact(&mut self, impact: Option<Impact>) {
        self.impact = impact;
        self.facts[Fact::Part] = Impact::part_number(impact);
    }

    pub fn as_cause(&self) -> EventCause {
        EventCause {
            ability: self.credit.ability,
            effect: self.effect,
            object: self.object_type,
            through_effect: self.effect.is_some(),
            ..EventCause::default()
        }
    }
}

impl KillingBlow {
    pub fn of(frame: &Frame) -> Self {
        Self {
            source: frame.credit.source,
            proc_chain: frame.credit.proc_chain,
            path: frame.path,
            cause: frame.cause,
        }
    }
}

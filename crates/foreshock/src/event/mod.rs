//! What a trigger knows while it runs: who acts, on what, with which data and which dice.
//!
//! ```
//! use foreshock::event::{Chain, EventData, Payload};
//!
//! struct Impact { speed: f32 }
//! impl Payload for Impact {}
//!
//! let (archer, wolf) = (7, 12);
//! let chain = Chain::new(archer, Some(300));
//! let impact = Impact { speed: 40.0 };
//! let shot = EventData::new(&chain, archer).with(&impact);
//!
//! let hit = shot.fork(Some(wolf));
//! assert_eq!(hit.target_unit(), Some(wolf));
//! assert_eq!(hit.get::<Impact>().map(|impact| impact.speed), Some(40.0));
//! assert!((10..21).contains(&hit.rng().range(10, 21)));
//! ```

mod chain;
mod payload;

use core::any::Any;
use core::fmt;

pub use chain::{Chain, Salt, Stream};
pub use payload::Payload;

use crate::rng::DeterministicRng;
use payload::Payloads;

/// Something an event can be aimed at: a unit, or a door, a crate, a point on the ground.
pub trait Targetable<Unit>: Copy {
    /// The unit that this is or belongs to, if any.
    fn unit(&self) -> Option<Unit>;
}

/// A game that aims only at units uses one type for both.
impl<Unit: Copy> Targetable<Unit> for Unit {
    fn unit(&self) -> Option<Unit> {
        Some(*self)
    }
}

/// Is shown each of the game's conditions, and answers `false` for those to leave out.
pub type ConditionFilter<'a> = &'a dyn Fn(&dyn Any) -> bool;

/// One occurrence, as selectors, conditions and actions see it.
///
/// It borrows its [`Chain`], payloads and explicit generator, so it lives for one call. With up to
/// four payloads, building, forking and reading it allocate nothing.
pub struct EventData<'a, Unit, Target = Unit> {
    initiator: Unit,
    target: Option<Target>,
    target_unit: Option<Unit>,
    chain: &'a Chain,
    explicit_rng: Option<&'a Stream>,
    condition_filter: Option<ConditionFilter<'a>>,
    payloads: Payloads<'a>,
}

impl<'a, Unit: Copy, Target: Targetable<Unit>> EventData<'a, Unit, Target> {
    /// An event with no target and no payloads.
    #[inline]
    pub fn new(chain: &'a Chain, initiator: Unit) -> Self {
        Self {
            initiator,
            target: None,
            target_unit: None,
            chain,
            explicit_rng: None,
            condition_filter: None,
            payloads: Payloads::default(),
        }
    }

    /// The builder form of [`set_target`](Self::set_target).
    #[inline]
    #[must_use]
    pub fn with_target(mut self, target: Target) -> Self {
        self.set_target(Some(target));
        self
    }

    /// The builder form of [`set_rng`](Self::set_rng).
    #[inline]
    #[must_use]
    pub fn with_rng(mut self, rng: &'a Stream) -> Self {
        self.set_rng(Some(rng));
        self
    }

    /// The builder form of [`add`](Self::add).
    #[inline]
    #[must_use]
    pub fn with(mut self, payload: &'a dyn Payload) -> Self {
        self.add(payload);
        self
    }

    /// The same occurrence, aimed at `target`.
    ///
    /// The fork draws from the same streams as this event, and starts with its initiator, payloads
    /// and condition filter. Setting or adding something on one does not affect the other.
    #[inline]
    #[must_use]
    pub fn fork(&self, target: Option<Target>) -> Self {
        Self {
            target,
            target_unit: target.and_then(|target| target.unit()),
            payloads: self.payloads.clone(),
            ..*self
        }
    }

    /// Who caused this. It is fixed: a reflection or a summon's proc is a new event.
    #[inline]
    pub fn initiator(&self) -> Unit {
        self.initiator
    }

    /// What this is aimed at, if anything.
    #[inline]
    pub fn target(&self) -> Option<Target> {
        self.target
    }

    /// The unit that this is aimed at, if the target has one.
    #[inline]
    pub fn target_unit(&self) -> Option<Unit> {
        self.target_unit
    }

    /// Aims the event, and takes its unit from [`Targetable::unit`]. `None` clears both.
    #[inline]
    pub fn set_target(&mut self, target: Option<Target>) {
        self.target = target;
        self.target_unit = target.and_then(|target| target.unit());
    }

    /// Overrides the inferred unit, until the target is next set.
    #[inline]
    pub fn set_target_unit(&mut self, unit: Option<Unit>) {
        self.target_unit = unit;
    }

    /// Attaches a payload. If there is one of the same type, this takes its place.
    #[inline(always)]
    pub fn add(&mut self, payload: &'a dyn Payload) {
        self.payloads.add(payload);
    }

    /// [Adds](Self::add) each payload in turn.
    pub fn add_all(&mut self, payloads: impl IntoIterator<Item = &'a dyn Payload>) {
        payloads.into_iter().for_each(|payload| self.add(payload));
    }

    /// [Adds](Self::add) every payload of `source`, and takes nothing else from it.
    pub fn merge(&mut self, source: &EventData<'a, Unit, Target>) {
        self.add_all(source.payloads.iter());
    }

    /// The payload of type `T`, or else the earliest one that [offers](Payload::offer) a `T`.
    #[inline]
    pub fn get<T: Any>(&self) -> Option<&'a T> {
        self.payloads.get()
    }

    /// Whether [`get`](Self::get) would find a `T`.
    #[inline]
    pub fn contains<T: Any>(&self) -> bool {
        self.get::<T>().is_some()
    }

    /// The stream for ordinary rolls: the explicit one, or else the chain's main stream.
    #[inline]
    pub fn rng(&self) -> &'a Stream {
        self.explicit_rng.unwrap_or_else(|| self.chain.main())
    }

    /// Makes this event and its later forks roll from `rng`, or from the chain again if `None`.
    #[inline]
    pub fn set_rng(&mut self, rng: Option<&'a Stream>) {
        self.explicit_rng = rng;
    }

    /// Whether a stream was supplied from outside. Drawing never changes the answer.
    #[inline]
    pub fn has_explicit_rng(&self) -> bool {
        self.explicit_rng.is_some()
    }

    /// A new generator for this chain and `salt`. Every call starts the same sequence over.
    #[inline]
    pub fn derive_rng(&self, salt: i32) -> DeterministicRng {
        self.chain.derive(salt)
    }

    /// The chain's one stream for `salt`, which carries on from call to call and from fork to fork.
    ///
    /// Use it for draws that only some peers make: it neither reads nor moves [`rng`](Self::rng),
    /// so the rolls that all peers make stay in step.
    #[inline]
    pub fn independent_rng(&self, salt: Salt) -> &'a Stream {
        self.chain.independent(salt)
    }

    /// The filter on every condition tested against this event.
    #[inline]
    pub fn condition_filter(&self) -> Option<ConditionFilter<'a>> {
        self.condition_filter
    }

    /// Sets the filter for this event and its later forks.
    #[inline]
    pub fn set_condition_filter(&mut self, filter: Option<ConditionFilter<'a>>) {
        self.condition_filter = filter;
    }
}

impl<Unit: fmt::Debug, Target: fmt::Debug> fmt::Debug for EventData<'_, Unit, Target> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventData")
            .field("initiator", &self.initiator)
            .field("target", &self.target)
            .field("target_unit", &self.target_unit)
            .finish_non_exhaustive()
    }
}

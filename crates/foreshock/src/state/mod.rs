//! Plain data: everything that a step reads and changes, and the types that the host passes in
//! and gets back. Nothing here evaluates a formula or runs a step.

pub(crate) mod captures;
pub(crate) mod cast;
pub(crate) mod codec;
pub(crate) mod command;
pub(crate) mod cooldown;
pub(crate) mod credit;
pub(crate) mod delay;
pub(crate) mod departed;
pub(crate) mod effect;
pub(crate) mod events;
pub(crate) mod figure;
pub(crate) mod frame;
pub(crate) mod history;
pub(crate) mod ids;
pub(crate) mod impact;
pub(crate) mod input;
pub(crate) mod mode;
pub(crate) mod object;
pub(crate) mod relation;
pub(crate) mod rounding;
pub(crate) mod saved_unit;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod shove;
pub(crate) mod solid;
pub(crate) mod status;
pub(crate) mod time;
pub(crate) mod unit;
mod unit_abilities;
pub(crate) mod units;

use std::collections::VecDeque;

use delay::Delay;
use departed::Departed;
use object::Objects;
use solid::Solid;
use time::Time;
use units::{IdAllocator, Units};

#[derive(Debug, Default)]
pub(crate) struct State {
    /// The tick being run, or between steps the last one run.
    pub tick: u64,
    pub units: Units,
    pub objects: Objects,
    /// The solid objects as of the start or the end of the tick, in order of id. It is derived.
    pub solids: Vec<Solid>,
    /// Sorted by when they are due, and then by age.
    pub delays: VecDeque<Delay>,
    /// Counts the events that no cast is behind, to give each its own path.
    pub events: u64,
    pub id_allocator: IdAllocator,
    pub departed: Departed,
    /// With `overkill`: effects that ended at their bearer's death, and still pulse on a screen.
    pub last_pulses: Vec<(ids::UnitId, effect::Effect)>,
}

impl State {
    pub fn now(&self) -> Time {
        Time::of_tick(self.tick)
    }

    /// Checks what must hold between ticks.
    #[cfg(debug_assertions)]
    pub fn assert_invariants(&self) {
        self.units.assert_invariants();
        assert!(self.delays.iter().is_sorted_by_key(|it| it.frame.time));
        assert!(self.objects.iter().is_sorted_by_key(|it| it.serial));
        for (index, object) in self.objects.iter().enumerate() {
            assert!(!object.ended);
            assert!(
                self.objects
                    .hit_records(index)
                    .is_sorted_by(|a, b| a.with < b.with)
            );
        }
    }

    /// Forgets the departed units that are the source or owner of nothing any more.
    pub fn prune_departed(&mut self) {
        let effects = self.units.iter().flat_map(|unit| &unit.effects);
        let delays = self.delays.iter().map(|it| &it.frame);
        let sources = (effects.map(|it| it.credit.source))
            .chain(self.objects.iter().map(|it| it.credit.source))
            .chain(delays.flat_map(|it| it.applier.into_iter().chain([it.credit.source])));
        let owners = self.units.iter().filter_map(|it| Some(it.summoned?.owner));
        self.departed.retain(sources.chain(owners));
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        let mut state = Self::default();
        state.clone_from(self);
        state
    }

    fn clone_from(&mut self, other: &Self) {
        self.tick = other.tick;
        self.units.copy_from(&other.units);
        self.objects.copy_from(&other.objects);
        self.solids.clone_from(&other.solids);
        self.delays.clone_from(&other.delays);
        self.events = other.events;
        self.departed.copy_from(&other.departed);
        self.last_pulses.clone_from(&other.last_pulses);
        self.id_allocator.slots = other.id_allocator.slots;
        self.id_allocator.free.clone_from(&other.id_allocator.free);
    }
}

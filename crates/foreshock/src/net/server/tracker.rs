//! Finds out which parts of a unit have changed, and on which tick.

use std::mem;

use smallvec::SmallVec;

use crate::net::replication::pose::{PoseBaseline, PoseUpdate};
use crate::net::replication::record::{Baseline, write_identity};
use crate::net::replication::{Codec, Component, ComponentSet};
use crate::net::wire::bits::{BitWriter, Span};
use crate::rules::defs::Visible;
use crate::state::history::Pose;
use crate::state::ids::UnitId;
use crate::state::unit::Unit;
use crate::world::World;

/// One unit as it was last encoded. `repr(C)` keeps together what most records are made from.
#[derive(Debug, Default)]
#[repr(C, align(64))]
pub(super) struct ChangeTracker {
    unit: Option<UnitId>,
    pose: Pose,
    pose_changed: u64,
    /// The last tick on which any component changed that everyone is sent, and any at all. They are
    /// kept apart so that enemies cannot even tell when a value for allies changes.
    public_changed: u64,
    allied_changed: u64,
    /// By component, the last tick on which its bits changed.
    changed: [u64; Component::COUNT],
    /// By component, where its bits are in `words`.
    spans: [Span; Component::COUNT],
    words: SmallVec<[u64; 9]>,
}

impl ChangeTracker {
    /// Encodes the unit as it is now, using `w` as scratch, and compares it with the last tick's.
    pub fn update(&mut self, unit: &Unit, pose: Pose, codec: &Codec<'_>, w: &mut BitWriter) {
        self.unit = Some(unit.id);
        if mem::replace(&mut self.pose, pose) != pose {
            // A unit that stops is sent once more. Otherwise a client that has lost a snapshot
            // would extrapolate its movement.
            self.pose_changed = codec.tick + 1;
        }
        w.clear();
        let mut spans = [Span::default(); Component::COUNT];
        Component::each(
            #[inline(always)]
            |component| {
                if component.is_used(codec.rules) {
                    spans[component as usize] = w.enclose(|w| component.write(unit, codec, w));
                }
            },
        );
        let words = w.full_words();
        if spans == self.spans && words.iter().eq(&self.words) {
            return;
        }
        for (component, new) in Component::ALL.into_iter().zip(spans) {
            let old = self.spans[component as usize];
            if new.bits != old.bits || !new.words(words).iter().eq(old.words(&self.words)) {
                self.note_change(component, codec.tick);
            }
        }
        self.spans = spans;
        self.words.clear();
        self.words.extend_from_slice(words);
    }

    pub fn note_change(&mut self, component: Component, tick: u64) {
        (self.changed[component as usize], self.allied_changed) = (tick, tick);
        if component.visible() == Visible::All {
            self.public_changed = tick;
        }
    }

    #[inline]
    fn components_changed(&self, audience: Visible) -> u64 {
        match audience {
            Visible::All => self.public_changed,
            Visible::Allies | Visible::Owner => self.allied_changed,
        }
    }

    #[inline]
    pub fn has_news(&self, since: u64, audience: Visible) -> bool {
        self.pose_changed.max(self.components_changed(audience)) > since
    }

    /// Writes the unit's record for a peer that holds it as of the tick `since`.
    #[inline]
    pub fn write(
        &self,
        (since, baseline): (u64, Baseline),
        audience: Visible,
        world: &World,
        w: &mut BitWriter,
    ) {
        let (id, codec) = (self.unit.expect("it has been updated"), Codec::of(world));
        let (pose, baseline) = match baseline {
            Baseline::Held(held) if self.pose_changed <= since => (PoseUpdate::Unchanged, held),
            Baseline::Held(held) => {
                let is_kept = u64::from(held.age) < world.history().ticks();
                let track = world.history().track(id).filter(|_| is_kept);
                let expected = track.and_then(|it| held.expected(it, codec.tick));
                (PoseUpdate::between(expected, self.pose), held)
            }
            Baseline::New | Baseline::Gone => {
                let unit = world.state().units.get(id);
                write_identity(unit.expect("a visible unit is in the world"), w);
                (PoseUpdate::Absolute(self.pose), PoseBaseline::default())
            }
        };
        pose.write(baseline, &codec, w);
        if self.components_changed(audience) <= since {
            return ComponentSet::default().write(w);
        }
        let changed = ComponentSet::of(|component| {
            (self.changed[component as usize] > since) & (component.visible() >= audience)
        });
        changed.write(w);
        for span in changed.iter().map(|it| self.spans[it as usize]) {
            w.append(&self.words[span.word as usize..], span.bits);
        }
    }
}

//! Finds out which parts of a unit have changed, and on which tick.

use std::mem;

use smallvec::SmallVec;

use super::held::Held;
use crate::net::replication::pose::PoseUpdate;
use crate::net::replication::record::write_identity;
use crate::net::replication::{Codec, Component, ComponentSet};
use crate::net::wire::bits::BitWriter;
use crate::rules::defs::Visible;
use crate::state::history::Pose;
use crate::state::unit::Unit;
use crate::world::World;

/// One unit as it was last encoded.
#[derive(Debug, Default)]
pub(super) struct ChangeTracker {
    pose: Pose,
    pose_changed: u64,
    components: [Encoded; Component::COUNT],
}

#[derive(Debug, Default)]
struct Encoded {
    /// The last tick on which the bits changed.
    changed: u64,
    bits: u32,
    words: SmallVec<[u64; 4]>,
}

/// The last tick on which anything of a unit changed that each audience is sent. They are kept
/// apart so that enemies cannot even tell when a value for allies changes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LastChange {
    public: u64,
    allied: u64,
}

impl LastChange {
    pub fn seen_by(self, audience: Visible) -> u64 {
        match audience {
            Visible::All => self.public,
            Visible::Allies | Visible::Owner => self.allied,
        }
    }
}

impl ChangeTracker {
    /// Encodes the unit as it is now, using `w` as scratch, and compares it with the last tick's.
    pub fn update(
        &mut self,
        unit: &Unit,
        pose: Pose,
        codec: &Codec<'_>,
        w: &mut BitWriter,
    ) -> LastChange {
        if mem::replace(&mut self.pose, pose) != pose {
            // A unit that stops is sent once more. Otherwise a client that has lost a snapshot
            // would extrapolate its movement.
            self.pose_changed = codec.tick + 1;
        }
        let (mut public, mut allied) = (self.pose_changed, self.pose_changed);
        for (component, old) in Component::ALL.into_iter().zip(&mut self.components) {
            if !component.is_used(codec.rules) {
                continue;
            }
            w.clear();
            let bits = w.enclose(|w| component.write(unit, codec, w)).bits;
            if bits != old.bits || !w.full_words().iter().eq(&old.words) {
                (old.changed, old.bits) = (codec.tick, bits);
                old.words.clear();
                old.words.extend(w.full_words().iter().copied());
            }
            allied = allied.max(old.changed);
            if component.visible() == Visible::All {
                public = public.max(old.changed);
            }
        }
        LastChange { public, allied }
    }

    /// Has what only allies are told count as changed on `tick`.
    pub fn resend_to_allies(&mut self, tick: u64) {
        self.components[Component::Allied as usize].changed = tick;
    }

    /// Writes the unit's record for a peer that holds so much of it.
    pub fn write(
        &self,
        unit: &Unit,
        held: Held,
        audience: Visible,
        world: &World,
        w: &mut BitWriter,
    ) {
        let (acked, baseline, history) = (held.acked, held.pose(world), world.history());
        let is_new = acked == 0;
        if is_new {
            write_identity(unit, w);
        }
        let pose = if !is_new && self.pose_changed <= acked {
            PoseUpdate::Unchanged
        } else {
            let track = history.track(unit.id);
            let track = track.filter(|_| !is_new && u64::from(baseline.age) < history.ticks());
            let expected = track.and_then(|it| baseline.expected(it, world.tick()));
            PoseUpdate::between(expected, self.pose)
        };
        pose.write(baseline, &Codec::of(world), w);
        let changed = ComponentSet::of(|component| {
            let is_news = is_new || self.components[component as usize].changed > acked;
            is_news && component.visible() >= audience
        });
        changed.write(w);
        for component in changed.iter() {
            let encoded = &self.components[component as usize];
            w.append(&encoded.words, encoded.bits);
        }
    }
}

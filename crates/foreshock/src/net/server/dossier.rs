//! What has changed of one unit, and when.

use std::mem;

use smallvec::SmallVec;

use crate::net::wire::bits::Writer;
use crate::net::wire::units::{Codec, Facet, PoseUpdate, write_changes, write_identity};
use crate::state::history::Pose;
use crate::state::unit::Unit;
use crate::world::World;

/// A unit as it was last encoded.
#[derive(Debug, Default)]
pub(super) struct Dossier {
    pose: Pose,
    pose_changed: u64,
    facets: [Encoded; Facet::COUNT],
}

#[derive(Debug, Default)]
struct Encoded {
    changed: u64,
    bits: u32,
    words: SmallVec<[u64; 4]>,
}

impl Dossier {
    /// Takes in the unit as it is now. Returns the last tick on which anything changed that its
    /// enemies are told, and the same for its allies.
    pub fn review(
        &mut self,
        unit: &Unit,
        pose: Pose,
        codec: &Codec<'_>,
        w: &mut Writer,
    ) -> [u64; 2] {
        if mem::replace(&mut self.pose, pose) != pose {
            // A unit that stops is sent once more, or a client short of news would guess it onward.
            self.pose_changed = codec.tick + 1;
        }
        let mut changed = [self.pose_changed; 2];
        for (facet, old) in Facet::ALL.into_iter().zip(&mut self.facets) {
            if facet == Facet::Allied && codec.rules.disclosure.allied.is_empty() {
                continue;
            }
            w.clear();
            let bits = w.enclose(|w| facet.write(unit, codec, w)).bits;
            if bits != old.bits || !w.full_words().iter().eq(&old.words) {
                (old.changed, old.bits) = (codec.tick, bits);
                old.words.clear();
                old.words.extend(w.full_words().iter().copied());
            }
            for ally in [false, true].into_iter().filter(|it| facet.is_for(*it)) {
                let last = &mut changed[usize::from(ally)];
                *last = old.changed.max(*last);
            }
        }
        changed
    }

    /// The unit's record for a peer that holds it as of `acked`, or with 0 not at all.
    pub fn write(&self, slot: usize, acked: u64, ally: bool, world: &World, w: &mut Writer) {
        let units = &world.state.units;
        let (id, unit_index) = units
            .in_slot(slot)
            .expect("a unit of interest is in the world");
        if acked == 0 {
            write_identity(&units[unit_index], w);
        }
        let age = age(world, acked);
        let track = world.history.track(id);
        let track = track.filter(|_| acked != 0 && u64::from(age) < world.history.ticks());
        let update = match track.and_then(|track| track.get(acked)) {
            _ if acked != 0 && self.pose_changed <= acked => PoseUpdate::Unchanged,
            Some(old) if old.discontinuities == self.pose.discontinuities => {
                PoseUpdate::between(old, self.pose)
            }
            _ => PoseUpdate::Absolute(self.pose),
        };
        world.codec().write_pose(update, age, w);
        let news = Facet::ALL.map(|facet| {
            facet.is_for(ally) && (self.facets[facet as usize].changed > acked || acked == 0)
        });
        write_changes(news, w);
        for (facet, _) in self.facets.iter().zip(news).filter(|it| it.1) {
            w.append(&facet.words, facet.bits);
        }
    }
}

/// How old an acknowledged tick is, up to where a client's history ends.
#[inline]
pub(super) fn age(world: &World, acked: u64) -> u16 {
    (world.tick() - acked).min(world.history.ticks()) as u16
}

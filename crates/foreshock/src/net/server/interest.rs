//! What one peer is told of, and how much of that it has acknowledged.

use crate::space::{Grid, Vec3};
use crate::world::World;
use crate::world::ids::UnitId;
use crate::world::unit::Unit;

/// Decides which units a player may know of.
#[derive(Clone, Copy)]
pub(super) struct Eyes<'a> {
    pub world: &'a World,
    pub viewer: &'a Unit,
}

impl Eyes<'_> {
    pub fn sees(&self, id: UnitId) -> bool {
        let range = self.world.stage.settings.interest;
        let near = |unit: &Unit| {
            (unit.position - self.viewer.position)
                .flat()
                .length_squared()
                <= range * range
        };
        let shown = |unit: &Unit| !unit.is_hidden_from(self.viewer.team) && near(unit);
        id == self.viewer.id || self.world.state.units.get(id).is_some_and(shown)
    }

    pub fn blank(&self, id: Option<UnitId>) -> Option<UnitId> {
        id.filter(|id| self.sees(*id))
    }
}

/// A set of small numbers, which gives them back in order.
#[derive(Debug, Default)]
pub(super) struct BitSet(Vec<u64>);

impl BitSet {
    /// Becomes the keys below `count` of the grid's items within `range` of `centre`.
    pub fn fill(&mut self, grid: &Grid, count: usize, centre: Vec3, range: f32) {
        self.0.clear();
        self.0.resize(count.div_ceil(64), 0);
        grid.near(centre, range.min(1e6), |key| {
            self.0[key as usize / 64] |= 1 << (key % 64)
        });
    }

    pub fn remove(&mut self, key: usize) {
        self.0[key / 64] &= !(1 << (key % 64));
    }

    #[inline]
    pub fn contains(&self, key: usize) -> bool {
        self.0
            .get(key / 64)
            .is_some_and(|word| word >> (key % 64) & 1 != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let (mut words, mut word, mut base) = (self.0.iter(), 0u64, 0usize.wrapping_sub(64));
        std::iter::from_fn(move || {
            while word == 0 {
                (word, base) = (*words.next()?, base.wrapping_add(64));
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(base + bit)
        })
    }
}

/// One unit or object that a peer knows of, or may.
#[derive(Clone, Copy, Debug)]
pub(super) struct Known {
    /// Bit `n`: it was in the snapshot of `n` ticks ago.
    pub sent: u128,
    /// A unit's slot, or an object's serial.
    pub key: u64,
    /// A unit's generation, or an object's index in this tick.
    pub detail: u32,
    /// The newest tick for which the peer is sure to hold it; 0 for none.
    pub acked: u64,
    /// The tick on which it left the peer's interest; 0 while it is inside.
    pub left: u64,
}

impl Known {
    fn new(key: u64, detail: u32) -> Self {
        Self {
            sent: 0,
            key,
            detail,
            acked: 0,
            left: 0,
        }
    }

    /// Takes in the peer's acknowledgements, where bit `n` is for `n` ticks before `tick`.
    #[inline]
    fn age(&mut self, tick: u64, acks: u128) {
        self.sent <<= 1;
        let arrived = self.sent & acks;
        if arrived != 0 {
            let age = arrived.trailing_zeros();
            self.acked = tick - u64::from(age);
            self.sent &= (1 << age) - 1;
        }
    }
}

/// The things that a peer knows of, in order of key.
#[derive(Debug, Default)]
pub(super) struct Roll {
    pub known: Vec<Known>,
    spare: Vec<Known>,
}

impl Roll {
    /// Moves on one tick. `inside` gives what is of interest now, in order of key. `same` says
    /// whether two details under one key are the same thing.
    #[inline]
    pub fn update(
        &mut self,
        tick: u64,
        acks: u128,
        inside: impl Iterator<Item = (u64, u32)>,
        same: impl Fn(u32, u32) -> bool,
    ) {
        let mut inside = inside.peekable();
        // Most ticks change no membership, and need no copy.
        let mut kept = 0;
        for known in &mut self.known {
            let stays =
                |it: &(u64, u32)| it.0 == known.key && known.left == 0 && same(it.1, known.detail);
            let Some((_, detail)) = inside.next_if(stays) else {
                break;
            };
            known.detail = detail;
            known.age(tick, acks);
            kept += 1;
        }
        self.spare.clear();
        self.spare.extend(self.known.drain(kept..));
        for mut known in self.spare.iter().copied() {
            while let Some((key, detail)) = inside.next_if(|it| it.0 < known.key) {
                self.known.push(Known::new(key, detail));
            }
            known.age(tick, acks);
            match inside.next_if(|it| it.0 == known.key) {
                Some((_, detail)) if known.left == 0 && same(detail, known.detail) => {
                    known.detail = detail
                }
                Some((key, detail)) => known = Known::new(key, detail),
                None if known.left == 0 => {
                    known = Known {
                        left: tick,
                        ..Known::new(known.key, 0)
                    }
                }
                None if known.acked != 0 => continue,
                None => {}
            }
            self.known.push(known);
        }
        self.known
            .extend(inside.map(|(key, detail)| Known::new(key, detail)));
    }
}

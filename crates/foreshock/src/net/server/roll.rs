//! What one peer has been told of, and how much of that it has acknowledged.

use super::bitset::{BitSet, ones};
use super::bulletin::Bulletin;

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
}

impl Roll {
    /// Moves on one tick. `inside` gives what is of interest now, in order of key. `same` says
    /// whether two details under one key are the same thing.
    #[inline]
    pub fn update(
        &mut self,
        tick: u64,
        acks: u128,
        spare: &mut Vec<Known>,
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
        spare.clear();
        spare.extend_from_slice(&self.known[kept..]);
        self.known.truncate(kept);
        for mut known in spare.iter().copied() {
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

/// The units that a peer knows of. Most have been in every snapshot since the newest that it
/// acknowledged, so one bit says all about them and a tick need not visit them.
#[derive(Debug, Default)]
pub(super) struct UnitRoll {
    /// The newest tick that the peer holds whole; 0 for none.
    pub acked: u64,
    /// By slot, the units that it holds as of `acked`, and has been kept up to date with since.
    pub steady: BitSet,
    /// The rest: just come, just gone, or left out for lack of room.
    pub unsteady: Roll,
}

impl UnitRoll {
    /// Moves on one tick, in which the units in `visible` are of interest.
    pub fn update(
        &mut self,
        tick: u64,
        acks: u128,
        spare: &mut Vec<Known>,
        visible: &BitSet,
        bulletin: &Bulletin,
    ) {
        if acks != 0 {
            self.acked = tick.saturating_sub(acks.trailing_zeros().into());
        }
        let (steady, known) = (&mut self.steady.words, &mut self.unsteady.known);
        steady.resize(visible.words.len(), 0);
        let before = known.len();
        let lost = steady.iter_mut().zip(&visible.words);
        let lost = lost.zip(&bulletin.newcomers.words);
        let lost = lost.map(|((steady, visible), newcomers)| {
            let lost = *steady & (!visible | newcomers);
            *steady ^= lost;
            lost
        });
        // No unit has generation 0, so whatever is in such a slot now counts as another.
        known.extend(ones(lost).map(|slot| Known::new(slot as u64, 0)));
        if known.len() > before {
            known.sort_unstable_by_key(|it| it.key);
        }

        let inside = visible.except(&self.steady);
        let inside = inside.map(|slot| (slot as u64, bulletin.generation(slot)));
        self.unsteady
            .update(tick, acks, spare, inside, |a, b| a == b);
        self.unsteady.known.retain(|known| {
            let unbroken = u64::from((known.sent >> 1).trailing_ones()) + 1 >= tick - known.acked;
            let steady =
                known.left == 0 && known.acked != 0 && known.acked == self.acked && unbroken;
            if steady {
                self.steady.insert(known.key as usize);
            }
            !steady
        });
    }

    /// Keeps track of every unit by itself, for a tick that will leave some out.
    pub fn unsettle(&mut self, bulletin: &Bulletin, spare: &mut Vec<Known>) {
        let known = &mut self.unsteady.known;
        spare.clear();
        spare.append(known);
        let mut unsteady = spare.iter().copied().peekable();
        for slot in self.steady.iter() {
            while let Some(before) = unsteady.next_if(|it| it.key < slot as u64) {
                known.push(before);
            }
            known.push(Known {
                sent: !1,
                acked: self.acked,
                ..Known::new(slot as u64, bulletin.generation(slot))
            });
        }
        known.extend(unsteady);
        self.steady.words.fill(0);
    }
}

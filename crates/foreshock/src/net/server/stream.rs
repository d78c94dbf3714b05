//! The sending end of one peer's reliable stream.

use std::collections::VecDeque;

use super::interest::Eyes;
use crate::net::wire::SEQUENCE_BITS;
use crate::net::wire::bits::Writer;
use crate::net::wire::reports::{Entry, Number, REPORT_BITS_MAX};
use crate::net::wire::snapshot::{ITEM_BITS_MAX, Packer, Section};
use crate::prefetch::prefetch_queue;
use crate::rules::Rules;
use crate::space::Vec3;
use crate::state::events::{Cue, Hit};
use crate::state::ids::UnitId;
use crate::world::reload::Translation;

#[derive(Debug, Default)]
pub(super) struct Stream {
    /// Unacknowledged, oldest first.
    entries: VecDeque<Entry>,
    /// The sequence number of the oldest.
    pub first: u64,
    /// Where a backlog too long for one tick was left off.
    resume: u64,
}

impl Eyes<'_> {
    /// The cue as this player may have it. Its place could give away a unit that is left blank, so
    /// then it moves to the other unit. `None` if the player sees neither.
    pub fn censor(&self, cue: &Cue) -> Option<Cue> {
        let (source, target) = (self.blank(cue.source), self.blank(cue.target));
        if (source, target) == (cue.source, cue.target) {
            return Some(*cue);
        }
        let anchor = self.world.view().unit(source.or(target)?)?;
        Some(Cue {
            source,
            target,
            point: anchor.centre(),
            direction: Vec3::X,
            ..*cue
        })
    }
}

impl Stream {
    pub fn starting_at(first: u64) -> Self {
        Self {
            first,
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    pub fn prefetch(&self) {
        prefetch_queue(&self.entries);
    }

    pub fn push_hit(&mut self, hit: &Hit, eyes: Eyes<'_>) {
        let mut number = Number::of(hit, eyes.world.tick());
        (number.source, number.target) = (eyes.blank(number.source), eyes.blank(number.target));
        self.entries.push_back(Entry::Hit(number));
    }

    pub fn push_cue(&mut self, cue: &Cue, eyes: Eyes<'_>) {
        let tick = eyes.world.tick();
        self.entries
            .extend(eyes.censor(cue).map(|cue| Entry::Cue { tick, cue }));
    }

    pub fn push_death(&mut self, unit: UnitId, killer: Option<UnitId>, eyes: Eyes<'_>) {
        if eyes.sees(unit) {
            let killer = eyes.blank(killer);
            self.entries.push_back(Entry::Death { unit, killer });
        }
    }

    pub fn acknowledge(&mut self, below: u64) {
        if (self.first..=self.end()).contains(&below) {
            self.entries.drain(..(below - self.first) as usize);
            self.first = below;
        }
    }

    pub fn translate(&mut self, translation: Translation<'_>) {
        for entry in &mut self.entries {
            match entry {
                Entry::Hit(number) => {
                    number.damage_type = number.damage_type.and_then(|it| translation.id(it))
                }
                Entry::Cue { cue, .. } => match translation.id(cue.cue_type) {
                    Some(cue_type) => {
                        let (keys, values) = (&translation.old.cues[cue.cue_type].keys, cue.values);
                        let kept = &translation.new.cues[cue_type].keys;
                        for (value, key) in cue.values.iter_mut().zip(kept) {
                            *value = keys.binary_search(key).map_or(0.0, |place| values[place]);
                        }
                        cue.cue_type = cue_type;
                    }
                    None => *entry = Entry::Void,
                },
                Entry::Death { .. } | Entry::Void => {}
            }
        }
    }

    /// The oldest entries go in every tick. With room for more, the rest of a long backlog goes in
    /// turn, so that it drains at the link's rate and not at one datagram a round trip.
    pub fn write(
        &mut self,
        packer: &mut Packer<'_, impl FnMut(&Writer)>,
        rules: &Rules,
        until_bits: usize,
    ) {
        let head_bits = (until_bits.saturating_sub(packer.bits()) / 2).min(ITEM_BITS_MAX);
        let head = self.write_from(self.first, packer, rules, packer.bits() + head_bits);
        if head < self.end() {
            let from = if (head..self.end()).contains(&self.resume) {
                self.resume
            } else {
                head
            };
            self.resume = self.write_from(from, packer, rules, until_bits);
        }
    }

    /// Writes at least one entry, if there is one, and returns where it stopped.
    fn write_from(
        &self,
        from: u64,
        packer: &mut Packer<'_, impl FnMut(&Writer)>,
        rules: &Rules,
        until_bits: usize,
    ) -> u64 {
        let (header, mut sequence) = (packer.header, from);
        for entry in self.entries.range((from - self.first) as usize..) {
            let opens = packer.item(Section::Stream, REPORT_BITS_MAX);
            if packer.w.flag(opens || sequence == from) {
                packer.w.bits(sequence, SEQUENCE_BITS);
            }
            entry.write(header.tick, header.slot_bits, rules, packer.w);
            sequence += 1;
            if packer.bits() >= until_bits {
                break;
            }
        }
        sequence
    }
}

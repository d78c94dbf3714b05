//! The sending end of one peer's reliable stream of hits, cues and deaths.

use std::collections::VecDeque;

use super::visibility::Visibility;
use crate::net::Number;
use crate::net::wire::SEQUENCE_BITS;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::reports::{REPORT_BITS_MAX, Report};
use crate::net::wire::snapshot::{ITEM_BITS_MAX, Packer, Section};
use crate::prefetch::prefetch_queue;
use crate::rules::Rules;
use crate::state::events::Event;
use crate::state::ids::UnitId;
use crate::world::reload::Translation;

#[derive(Debug, Default)]
pub(super) struct Stream {
    /// Unacknowledged, oldest first.
    entries: VecDeque<Report>,
    /// The sequence number of the oldest.
    pub first: u64,
    /// The sequence number at which to go on with a backlog that was too long for one tick.
    resume: u64,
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

    /// Queues as much of an event as the player may know.
    pub fn push(&mut self, event: &Event, visibility: Visibility<'_>) {
        let tick = visibility.world.tick();
        match event {
            Event::Hit(hit) => self.entries.push_back(Report::Hit(Number {
                source: visibility.filter(Some(hit.source)),
                target: visibility.filter(Some(hit.target)),
                ..Number::of(hit, tick)
            })),
            Event::Cue(cue) => {
                let cue = visibility.censor(cue);
                self.entries
                    .extend(cue.map(|cue| Report::Cue { tick, cue }));
            }
            Event::Died { unit, killer } => self.push_death(*unit, *killer, visibility),
            _ => {}
        }
    }

    pub fn push_death(&mut self, unit: UnitId, killer: Option<UnitId>, visibility: Visibility<'_>) {
        if visibility.sees(unit) {
            let killer = visibility.filter(killer);
            self.entries.push_back(Report::Death { unit, killer });
        }
    }

    pub fn acknowledge(&mut self, below: u64) {
        if (self.first..=self.end()).contains(&below) {
            self.entries.drain(..(below - self.first) as usize);
            self.first = below;
        }
    }

    /// Gives the waiting reports the ids of new content.
    pub fn translate(&mut self, translation: Translation<'_>) {
        for entry in &mut self.entries {
            match entry {
                Report::Hit(number) => {
                    number.damage_type = number.damage_type.and_then(|it| translation.id(it))
                }
                Report::Cue { cue, .. } => match translation.id(cue.cue_type) {
                    Some(cue_type) => {
                        let (keys, values) = (&translation.old.cues[cue.cue_type].keys, cue.values);
                        let kept = &translation.new.cues[cue_type].keys;
                        for (value, key) in cue.values.iter_mut().zip(kept) {
                            *value = keys.binary_search(key).map_or(0.0, |place| values[place]);
                        }
                        cue.cue_type = cue_type;
                    }
                    None => *entry = Report::Void,
                },
                Report::Death { .. } | Report::Void => {}
            }
        }
    }

    /// The oldest entries go in every tick. With room for more, the rest of a long backlog goes in
    /// turn, so that it drains at the link's rate and not at one datagram a round trip.
    pub fn write(
        &mut self,
        packer: &mut Packer<'_, impl FnMut(&BitWriter)>,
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
        packer: &mut Packer<'_, impl FnMut(&BitWriter)>,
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

//! Reads the server's snapshots. Nothing in them is trusted.

use std::time::Duration;

use smallvec::SmallVec;

use super::events::ClientEvent;
use super::session::Session;
use super::settlement::Settlement;
use crate::net::wire::SEQUENCE_BITS;
use crate::net::wire::bits::{Reader, expand};
use crate::net::wire::fragments::{Fragment, Reassembly};
use crate::net::wire::objects::read_serial;
use crate::net::wire::owned::{BASELINES, Owned, Spares};
use crate::net::wire::reports::{Entry, Number, read_cue};
use crate::net::wire::snapshot::{Ending, Feedback, Header, Section};
use crate::net::wire::units::{Codec, Cursor};

/// Ticks for which a duplicate is recognised. An older datagram is of no use anyway.
const RECENT_TICKS: usize = 32;
/// Fragmented unit records in one tick. A server's budget for a tick holds fewer.
const LONG_RECORDS_MAX: usize = 64;

/// Which datagrams of one tick have come.
#[derive(Debug, Default)]
struct Parts {
    tick: u64,
    /// A bit for each part.
    seen: SmallVec<[u64; 2]>,
    applied: u32,
    /// From the last of them: how many there are, and how it ended.
    last: Option<(u32, Ending)>,
}

/// Which snapshots have come.
#[derive(Debug, Default)]
pub(super) struct Arrivals {
    /// The newest tick of which anything has.
    pub heard: Option<u64>,
    /// Bit `n`: every datagram of tick `heard - n` was applied.
    pub whole: u16,
    recent: [Parts; RECENT_TICKS],
}

/// The own states that the server may refer to, and the one being put together.
#[derive(Debug, Default)]
pub(super) struct OwnedStates {
    /// Oldest first.
    held: std::collections::VecDeque<Owned>,
    spare: Spares,
    /// The tick being put together.
    partial: u64,
    fragments: Reassembly,
}

/// The unit records of the newest tick that come in fragments, each under its slot.
#[derive(Debug, Default)]
pub(super) struct LongRecords {
    tick: u64,
    by_slot: Vec<(u16, Reassembly)>,
}

impl LongRecords {
    fn of(&mut self, tick: u64, slot: u16) -> Option<&mut Reassembly> {
        if std::mem::replace(&mut self.tick, tick) != tick {
            self.by_slot.clear();
        }
        if self.by_slot.len() < LONG_RECORDS_MAX && self.by_slot.iter().all(|it| it.0 != slot) {
            self.by_slot.push((slot, Reassembly::default()));
        }
        let found = self.by_slot.iter_mut().find(|it| it.0 == slot);
        found.map(|it| &mut it.1)
    }
}

impl OwnedStates {
    pub fn newest(&self) -> Option<&Owned> {
        self.held.back()
    }

    fn read_fragment(&mut self, tick: u64, r: &mut Reader<'_>) -> Option<()> {
        let fragment = Fragment::read(r)?;
        if tick < self.partial || self.newest().is_some_and(|it| it.tick >= Some(tick)) {
            return Some(());
        }
        if std::mem::replace(&mut self.partial, tick) != tick {
            self.fragments.clear();
        }
        let Some(bytes) = self.fragments.add(fragment) else {
            return Some(());
        };
        let r = &mut Reader::new(bytes);
        let age = r.code(2)?;
        let mut owned = self.spare.take();
        let index = self
            .held
            .iter()
            .position(|it| it.tick == tick.checked_sub(age));
        if age == 0 {
            owned.read(tick, &Owned::default(), r)?;
        } else {
            // The server never goes back to an older baseline.
            self.spare.extend(self.held.drain(..index?));
            owned.read(tick, self.held.front()?, r)?;
        }
        if self.held.len() == BASELINES {
            self.spare.extend(self.held.pop_front());
        }
        self.held.push_back(owned);
        Some(())
    }
}

impl Session {
    /// `timely` is false for a datagram that lay waiting while the game was frozen, whose arrival
    /// says nothing of the link.
    pub fn receive(
        &mut self,
        now: Duration,
        timely: bool,
        r: &mut Reader<'_>,
        settlement: &mut Settlement,
    ) -> Option<()> {
        let header = Header::read(r, self.arrivals.heard.unwrap_or(self.welcomed))?;
        let tick = header.tick;
        if header.epoch != self.epoch || !self.note_arrival(&header, now, timely) {
            return Some(());
        }
        // State from an older tick must not overwrite newer, so that tick is never acknowledged.
        let current = self.arrivals.heard == Some(tick);
        while let Some(section) = Section::read(r)? {
            match section {
                Section::Feedback => each_item(r, |r| self.read_feedback(tick, current, r)),
                Section::Owned => each_item(r, |r| self.owned.read_fragment(tick, r)),
                Section::Stream => self.read_stream(&header, r),
                Section::Units => {
                    let mut cursor = Cursor::START;
                    each_item(r, |r| {
                        self.mirror
                            .read_unit(cursor.read(r)?, tick, current, &mut self.world, r)
                    })
                }
                Section::UnitFragments => {
                    each_item(r, |r| self.read_unit_fragment(tick, current, r))
                }
                Section::Objects => self.read_objects(&header, current, r),
                Section::Reports => each_item(r, |r| {
                    let number = Number::read(tick, header.slot_bits, &self.world.rules, r)?;
                    settlement
                        .events
                        .push_back(ClientEvent::Reported { number });
                    Some(())
                }),
                Section::Cues => {
                    each_item(r, |r| self.read_overheard_cue(&header, now, settlement, r))
                }
            }?;
        }
        let ending = Ending::read(r)?;
        if current {
            self.note_applied(&header, ending);
        }
        Some(())
    }

    /// False for a duplicate, or a datagram too old to tell.
    fn note_arrival(&mut self, header: &Header, now: Duration, timely: bool) -> bool {
        let (arrivals, tick) = (&mut self.arrivals, header.tick);
        let heard = arrivals.heard.unwrap_or(tick.saturating_sub(1));
        if tick + RECENT_TICKS as u64 <= heard {
            return false;
        }
        if tick > heard {
            if tick > heard + 1 || arrivals.whole & 1 == 0 {
                self.mirror.last_gap = tick - 1;
            }
            arrivals.whole = arrivals
                .whole
                .checked_shl((tick - heard) as u32)
                .unwrap_or(0);
            arrivals.heard = Some(tick);
            if timely {
                self.clock.hear_tick(now, tick, heard);
            }
        }
        let parts = &mut arrivals.recent[tick as usize % RECENT_TICKS];
        if parts.tick != tick {
            *parts = Parts {
                tick,
                ..Parts::default()
            };
        }
        let index = usize::from(header.part / 64);
        parts.seen.resize(parts.seen.len().max(index + 1), 0);
        let (word, bit) = (&mut parts.seen[index], 1 << (header.part % 64));
        let new = *word & bit == 0;
        *word |= bit;
        new
    }

    fn note_applied(&mut self, header: &Header, ending: Ending) {
        let parts = &mut self.arrivals.recent[header.tick as usize % RECENT_TICKS];
        parts.applied += 1;
        if ending != Ending::MoreFollow {
            parts.last = Some((u32::from(header.part) + 1, ending));
        }
        if let Some((_, ending)) = parts.last.filter(|last| last.0 == parts.applied) {
            self.arrivals.whole |= 1;
            match ending {
                Ending::Whole => self.mirror.hold_poses(header.tick, &mut self.world.history),
                _ => self.mirror.last_gap = header.tick,
            }
        }
    }

    fn read_feedback(&mut self, tick: u64, current: bool, r: &mut Reader<'_>) -> Option<()> {
        let feedback = Feedback::read(r, tick)?;
        if current {
            self.received = feedback.received;
            self.clock.hear_feedback(feedback);
        }
        Some(())
    }

    fn read_unit_fragment(&mut self, tick: u64, current: bool, r: &mut Reader<'_>) -> Option<()> {
        let mut cursor = Cursor::START;
        let ((slot, basis), fragment) = (cursor.read(r)?, Fragment::read(r)?);
        if current && let Some(bytes) = self.long_records.of(tick, slot)?.add(fragment) {
            let record = &mut Reader::new(bytes);
            self.mirror
                .read_unit((slot, basis), tick, true, &mut self.world, record)?;
        }
        Some(())
    }

    fn read_stream(&mut self, header: &Header, r: &mut Reader<'_>) -> Option<()> {
        let mut next = None;
        each_item(r, |r| {
            let told = r.maybe(|r| r.bits(SEQUENCE_BITS))?;
            let sequence = told
                .map(|low| expand(low, SEQUENCE_BITS, self.inbox.next()))
                .or(next)?;
            self.inbox.insert(
                sequence,
                Entry::read(header.tick, header.slot_bits, &self.world.rules, r)?,
            );
            next = Some(sequence + 1);
            Some(())
        })
    }

    fn read_objects(&mut self, header: &Header, current: bool, r: &mut Reader<'_>) -> Option<()> {
        let codec = Codec {
            rules: &self.world.rules,
            rate: self.world.config.rate,
            tick: header.tick,
        };
        let mut before = None;
        each_item(r, |r| {
            let serial = *before.insert(read_serial(before, r)?);
            let news = codec.read_object(serial, header.slot_bits, r)?;
            if current {
                self.mirror.objects.hear(serial, news);
            }
            Some(())
        })
    }

    fn read_overheard_cue(
        &self,
        header: &Header,
        now: Duration,
        settlement: &mut Settlement,
        r: &mut Reader<'_>,
    ) -> Option<()> {
        let (mut cue, at_source) = read_cue(header.slot_bits, &self.world.rules, r)?;
        let source = cue.source.and_then(|id| self.mirror.state.units.get(id));
        if let Some(unit) = source.filter(|_| at_source) {
            cue.point = unit.capsule_at(&self.world.rules, unit.position).centre();
        }
        if header.tick >= self.fresh_from(now) && (source.is_some() || !at_source) {
            settlement.play(cue);
        }
        Some(())
    }
}

/// A section has at least one item, and a bit after each says whether another follows.
fn each_item<'a>(
    r: &mut Reader<'a>,
    mut read: impl FnMut(&mut Reader<'a>) -> Option<()>,
) -> Option<()> {
    loop {
        read(r)?;
        if !r.flag()? {
            return Some(());
        }
    }
}

//! Reads the server's snapshots. Nothing in them is trusted.

use std::time::Duration;

use super::events::ClientEvent;
use super::session::Session;
use super::settlement::Settlement;
use crate::net::camera::Camera;
use crate::net::replication::Codec;
use crate::net::replication::objects::read_serial;
use crate::net::replication::record::{read_header, read_run};
use crate::net::wire::bits::{BitReader, expand};
use crate::net::wire::fragments::Fragment;
use crate::net::wire::reports::{Report, read_cue, read_number};
use crate::net::wire::snapshot::{Ending, Feedback, Header, Section, read_items};
use crate::net::wire::{Decoded, Malformed, SEQUENCE_BITS};

impl Session {
    /// `timely` is false for a datagram that lay waiting while the game was frozen. Its time of
    /// arrival says nothing about the link.
    pub fn receive(
        &mut self,
        now: Duration,
        timely: bool,
        r: &mut BitReader<'_>,
        settlement: &mut Settlement,
    ) -> Decoded<()> {
        let bytes = r.len();
        let header = &Header::read(r, self.arrivals.heard.unwrap_or(self.welcomed))?;
        let tick = header.tick;
        if header.epoch != self.epoch || !self.note_arrival(header, now, timely) {
            return Ok(());
        }
        self.arrivals.bytes += bytes as u64;
        // An older tick's state must not overwrite a newer one's, so it is read past and never
        // acknowledged. Its poses and reports are still of use.
        let current = self.arrivals.heard == Some(tick);
        while let Some(section) = Section::read(r)? {
            match section {
                Section::Feedback => read_items(r, |r| self.read_feedback(tick, current, r)),
                Section::OwnerState => read_items(r, |r| self.owned.add(tick, Fragment::read(r)?)),
                Section::Camera => read_items(r, |r| {
                    self.camera = Some(Camera::read(r)?).filter(|_| current).or(self.camera);
                    Ok(())
                }),
                Section::Stream => self.read_stream(header, r),
                Section::Units => self.read_units(header, current, r),
                Section::UnitFragments => {
                    read_items(r, |r| self.read_unit_fragment(header, current, r))
                }
                Section::Solids => self.read_solids(tick, current, r),
                Section::Objects => self.read_objects(header, current, r),
                Section::Numbers => read_items(r, |r| {
                    let number = read_number(tick, header.slot_bits, self.world.rules(), r)?;
                    settlement
                        .events
                        .push_back(ClientEvent::Reported { number });
                    Ok(())
                }),
                Section::Cues => {
                    read_items(r, |r| self.read_overheard_cue(header, now, settlement, r))
                }
            }?;
        }
        let ending = Ending::read(r)?;
        if current {
            match self.arrivals.note_applied(header, ending) {
                Some(Ending::Whole) => self
                    .mirror
                    .repeat_poses(tick, self.world.client_parts().history),
                Some(_) => self.mirror.last_gap = tick,
                None => {}
            }
        }
        Ok(())
    }

    /// False for a duplicate, or a datagram too old to tell.
    fn note_arrival(&mut self, header: &Header, now: Duration, timely: bool) -> bool {
        let tick = header.tick;
        if self.arrivals.is_stale(tick) {
            return false;
        }
        let before = self.arrivals.heard.unwrap_or(tick.saturating_sub(1));
        if tick > before {
            if self.arrivals.advance(tick, before) {
                self.mirror.last_gap = tick - 1;
            }
            self.arrivals.heard_at = now;
            if timely {
                self.clock.hear_tick(now, tick, before);
            }
        }
        self.arrivals.note_seen(header)
    }

    fn read_feedback(&mut self, tick: u64, current: bool, r: &mut BitReader<'_>) -> Decoded<()> {
        let feedback = Feedback::read(r, tick)?;
        if current {
            self.received = feedback.received;
            self.clock.hear_feedback(feedback);
        }
        Ok(())
    }

    fn read_stream(&mut self, header: &Header, r: &mut BitReader<'_>) -> Decoded<()> {
        let mut next = None;
        read_items(r, |r| {
            let low = r.maybe(|r| r.bits(SEQUENCE_BITS))?;
            let sequence = low.map(|low| expand(low, SEQUENCE_BITS, self.inbox.next()));
            let sequence = sequence.or(next).ok_or(Malformed::MissingBaseline)?;
            let report = Report::read(header.tick, header.slot_bits, self.world.rules(), r)?;
            self.inbox.insert(sequence, report);
            next = Some(sequence + 1);
            Ok(())
        })
    }

    fn read_units(&mut self, header: &Header, current: bool, r: &mut BitReader<'_>) -> Decoded<()> {
        let (mirror, mut world) = (&mut self.mirror, self.world.client_parts());
        read_items(r, |r| {
            read_run(r, |record, r| {
                mirror.read_unit(record, header.tick, current, &mut world, r)
            })
        })
    }

    fn read_unit_fragment(
        &mut self,
        header: &Header,
        current: bool,
        r: &mut BitReader<'_>,
    ) -> Decoded<()> {
        let ((handle, baseline), tick) = (read_header(r)?, header.tick);
        let fragment = Fragment::read(r)?;
        if current && let Some(bytes) = self.long_records.of(tick, handle)?.add(fragment) {
            let (world, record) = (&mut self.world.client_parts(), &mut BitReader::new(bytes));
            self.mirror
                .read_unit((handle, baseline), tick, true, world, record)?;
        }
        Ok(())
    }

    fn read_solids(&mut self, tick: u64, current: bool, r: &mut BitReader<'_>) -> Decoded<()> {
        let world = self.world.client_parts();
        let (rules, rate) = (world.rules, world.config.rate);
        read_items(r, |r| {
            let (serial, leg) = Codec { rules, rate, tick }.read_leg(r)?;
            if current {
                world.history.solids.set(serial, leg);
            }
            Ok(())
        })
    }

    fn read_objects(
        &mut self,
        header: &Header,
        current: bool,
        r: &mut BitReader<'_>,
    ) -> Decoded<()> {
        let codec = Codec {
            tick: header.tick,
            ..Codec::of(&self.world)
        };
        let mut before = None;
        read_items(r, |r| {
            let serial = *before.insert(read_serial(before, r)?);
            let update = codec.read_object(serial, header.slot_bits, r)?;
            if current {
                self.mirror.objects.apply(serial, update);
            }
            Ok(())
        })
    }

    fn read_overheard_cue(
        &self,
        header: &Header,
        now: Duration,
        settlement: &mut Settlement,
        r: &mut BitReader<'_>,
    ) -> Decoded<()> {
        let (mut cue, at_source) = read_cue(header.slot_bits, self.world.rules(), r)?;
        let source = cue.source.and_then(|id| self.mirror.state.units.get(id));
        if let Some(unit) = source.filter(|_| at_source) {
            cue.point = unit.capsule_at(self.world.rules(), unit.position).centre();
        }
        if header.tick >= self.fresh_from(now) && (source.is_some() || !at_source) {
            settlement.play(cue);
        }
        Ok(())
    }
}

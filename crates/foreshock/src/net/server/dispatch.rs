//! Writes one peer's snapshot for one tick, most important first, inside its budget.

use super::bulletin::{Bulletin, Notice, age};
use super::interest::{BitSet, Eyes, Known};
use super::peer::Peer;
use crate::net::wire::bits::{Span, Writer};
use crate::net::wire::objects::{PREFIX_BITS_MAX, write_serial};
use crate::net::wire::owned::{FRAGMENT_BITS, FRAGMENTS_MAX, Holdings, Owned};
use crate::net::wire::reports::{Number, REPORT_BITS_MAX, write_cue};
use crate::net::wire::snapshot::{Ending, Feedback, Packer, Section};
use crate::net::wire::units::{Basis, Cursor};
use crate::world::ids::UnitId;
use crate::world::state::Seat;

/// Bytes sent to all peers, by what they carried. Headers are in none of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Players' own states.
    pub own_state: u64,
    /// The reliable stream of hits and cues for attacker and victim.
    pub own_reports: u64,
    /// Other units.
    pub units: u64,
    /// Others' objects.
    pub objects: u64,
    /// Hits and cues for bystanders.
    pub other_reports: u64,
}

/// A unit's record that is due.
#[derive(Clone, Copy, Debug)]
struct Due {
    /// In the peer's roll.
    index: u32,
    basis: Basis,
    bits: Span,
    urgency: f32,
}

/// Memory that every peer's dispatch reuses.
#[derive(Debug, Default)]
pub(super) struct Workbench {
    units: BitSet,
    objects: BitSet,
    due: Vec<Due>,
    owned: Writer,
    /// In bits.
    pub traffic: Traffic,
}

pub(super) struct Dispatch<'a, F> {
    pub eyes: Eyes<'a>,
    pub seat: Seat,
    pub bulletin: &'a mut Bulletin,
    pub bench: &'a mut Workbench,
    pub packer: Packer<'a, F>,
    pub budget_bits: usize,
}

impl<F: FnMut(&Writer)> Dispatch<'_, F> {
    /// False if the peer's own state is too large to send.
    pub fn run(mut self, peer: &mut Peer, holdings: &Holdings) -> bool {
        let world = self.eyes.world;
        peer.sync.acks <<= 1;
        self.packer.item(Section::Feedback, Feedback::BITS_MAX);
        peer.intake.feedback().write(self.packer.w, world.tick());

        let start = self.packer.bits();
        let Some(left_out) = self.own_state(peer, holdings) else {
            return false;
        };
        let own_state = self.packer.bits();
        // However much comes before them, others keep a quarter of the budget to move in.
        let reserve = self.budget_bits / 4;
        peer.stream
            .write(&mut self.packer, &world.rules, self.budget_bits - reserve);
        let own_reports = self.packer.bits();
        self.budget_bits = self.budget_bits.max(own_reports + reserve);
        let ending = self.units(peer);
        let units = self.packer.bits();
        self.objects(peer, left_out);
        let objects = self.packer.bits();
        self.notices();

        let traffic = &mut self.bench.traffic;
        traffic.own_state += (own_state - start) as u64;
        traffic.own_reports += (own_reports - own_state) as u64;
        traffic.units += (units - own_reports) as u64;
        traffic.objects += (objects - units) as u64;
        traffic.other_reports += (self.packer.bits() - objects) as u64;
        self.packer.close(ending);
        true
    }

    fn has_room(&self) -> bool {
        self.packer.bits() < self.budget_bits
    }

    /// Returns the serial from which the peer's own objects are sent as anyone's.
    fn own_state(&mut self, peer: &mut Peer, holdings: &Holdings) -> Option<u64> {
        let (eyes, sync, w) = (self.eyes, &mut peer.sync, &mut self.bench.owned);
        let mut owned = sync.next_owned();
        let left_out = owned.capture(
            &eyes.world.state,
            self.seat,
            holdings,
            peer.stream.end(),
            |id| eyes.sees(id),
        );
        let baseline = sync.owned.front().filter(|_| sync.has_baseline);
        w.clear();
        w.code(
            baseline
                .and_then(|it| it.tick)
                .map_or(0, |tick| eyes.world.tick() - tick),
            2,
        );
        owned.write(baseline.unwrap_or(&Owned::default()), w);
        sync.owned.push_back(owned);

        let total = w.len() as u32;
        let count = Some(total.div_ceil(FRAGMENT_BITS)).filter(|count| *count <= FRAGMENTS_MAX)?;
        for index in 0..count {
            let start = index * FRAGMENT_BITS;
            let bits = FRAGMENT_BITS.min(total - start);
            self.packer.item(Section::Owned, bits as usize + 64);
            self.packer.w.small(count - 1);
            self.packer.w.small(index);
            self.packer.w.code(bits.into(), 8);
            self.packer.w.append_span(
                w,
                Span {
                    word: start / 64,
                    bits,
                },
            );
        }
        Some(left_out)
    }

    fn units(&mut self, peer: &mut Peer) -> Ending {
        let (world, viewer) = (self.eyes.world, self.eyes.viewer);
        let (bulletin, visible) = (&mut *self.bulletin, &mut self.bench.units);
        visible.fill(
            &bulletin.units,
            bulletin.headlines.len(),
            viewer.position,
            world.stage.settings.interest,
        );
        visible.remove(viewer.id.slot());
        for (slot, _) in bulletin.hidden.iter().filter(|it| it.1 != viewer.team) {
            visible.remove(*slot);
        }
        let inside = visible
            .iter()
            .map(|slot| (slot as u64, bulletin.headlines[slot].generation.into()));
        peer.sync
            .units
            .update(world.tick(), peer.sync.acks, inside, |a, b| a == b);

        let (roll, mut total) = (&mut peer.sync.units.known, 0);
        self.bench.due.clear();
        for (known, index) in roll.iter().zip(0..) {
            let slot = known.key as usize;
            let (basis, bits) = match known.acked {
                _ if known.left != 0 => (Basis::Gone, Span::default()),
                0 => (Basis::Nothing, bulletin.record(slot, 0, world)),
                acked if bulletin.headlines[slot].changed <= acked => continue,
                acked => (
                    Basis::Age(age(world, acked)),
                    bulletin.record(slot, acked, world),
                ),
            };
            total += cost(bits);
            self.bench.due.push(Due {
                index,
                basis,
                bits,
                urgency: 0.0,
            });
        }
        let room = self.budget_bits.saturating_sub(self.packer.bits());
        let ending = if total > room {
            self.triage(roll, room)
        } else {
            Ending::Whole
        };

        let mut cursor = Cursor::START;
        for due in &self.bench.due {
            if self
                .packer
                .item(Section::Units, due.bits.bits as usize + Cursor::BITS_MAX)
            {
                cursor = Cursor::START;
            }
            let known = &mut roll[due.index as usize];
            known.sent |= 1;
            cursor.write(known.key as usize, due.basis, self.packer.w);
            self.packer.w.append_span(&self.bulletin.bits, due.bits);
        }
        ending
    }

    /// Keeps the records that fit: the nearest and the longest unsent first, so none starves.
    fn triage(&mut self, roll: &[Known], room: usize) -> Ending {
        let (units, due) = (&self.eyes.world.state.units, &mut self.bench.due);
        for due in due.iter_mut() {
            let known = &roll[due.index as usize];
            let unit = units
                .in_slot(known.key as usize)
                .filter(|_| known.left == 0);
            let distance = unit.map_or(0.0, |(_, seat)| {
                units[seat].position.distance(self.eyes.viewer.position)
            });
            let unsent =
                u64::from(known.sent.trailing_zeros()).min(self.eyes.world.tick() - known.acked);
            due.urgency = unsent as f32 / (10.0 + distance);
        }
        due.sort_unstable_by(|a, b| b.urgency.total_cmp(&a.urgency).then(a.index.cmp(&b.index)));
        // A tenth is left for objects and reports, which would otherwise never be heard of.
        let (room, mut spent) = (room - room / 10, 0);
        due.retain(|due| {
            let fits = spent < room;
            spent += cost(due.bits);
            fits
        });
        due.sort_unstable_by_key(|due| due.index);
        Ending::Cut
    }

    fn objects(&mut self, peer: &mut Peer, left_out: u64) {
        let (world, viewer) = (self.eyes.world, self.eyes.viewer);
        let (objects, codec) = (&world.state.objects, world.codec());
        let near = &mut self.bench.objects;
        near.fill(
            &self.bulletin.objects,
            objects.len(),
            viewer.position,
            world.stage.settings.interest,
        );
        let inside = near.iter().filter_map(|index| {
            let object = &objects[index];
            let predicted = object.credit.source == viewer.id && object.serial < left_out;
            let shown = !predicted && object.attached.is_none_or(|id| self.eyes.sees(id));
            shown.then_some((object.serial, index as u32))
        });
        peer.sync
            .objects
            .update(world.tick(), peer.sync.acks, inside, |_, _| true);

        let patience = peer.intake.latency.timeout_ticks() as u64;
        let mut before = None;
        for known in &mut peer.sync.objects.known {
            let object = (known.left == 0).then(|| &objects[known.detail as usize]);
            let changed = object.map_or(known.left, |object| object.turned);
            if changed <= known.acked
                || is_on_its_way(known, (codec.tick - changed).min(patience))
                || !self.has_room()
            {
                continue;
            }
            let course = object
                .map(|_| self.bulletin.course(known.detail as usize, world))
                .unwrap_or_default();
            if self
                .packer
                .item(Section::Objects, course.bits as usize + PREFIX_BITS_MAX)
            {
                before = None;
            }
            known.sent |= 1;
            write_serial(known.key, before.replace(known.key), self.packer.w);
            match object {
                Some(object) => {
                    let source = self.eyes.blank(Some(object.credit.source));
                    codec.write_source(source, self.packer.header.slot_bits, self.packer.w);
                    self.packer.w.append_span(&self.bulletin.bits, course);
                }
                None => codec.write_end(known.left, self.packer.w),
            }
        }
    }

    fn notices(&mut self) {
        let (world, slot_bits) = (self.eyes.world, self.packer.header.slot_bits);
        for (index, notice) in self.bulletin.number_notices.iter().enumerate() {
            if notice
                .target
                .is_some_and(|id| self.bench.units.contains(id.slot()))
                && self.overhears(notice)
            {
                self.packer.item(Section::Reports, REPORT_BITS_MAX);
                if self.is_visible(notice.source) && self.is_visible(notice.target) {
                    self.packer.w.append_span(&self.bulletin.bits, notice.bits);
                } else {
                    let number = self.bulletin.numbers[index];
                    let (source, target) = (
                        self.eyes.blank(number.source),
                        self.eyes.blank(number.target),
                    );
                    Number {
                        source,
                        target,
                        ..number
                    }
                    .write(slot_bits, self.packer.w);
                }
            }
        }
        for (index, notice) in self.bulletin.cue_notices.iter().enumerate() {
            let near =
                |id: Option<UnitId>| id.is_some_and(|id| self.bench.units.contains(id.slot()));
            if !(near(notice.source) || near(notice.target)) || !self.overhears(notice) {
                continue;
            }
            if self.is_visible(notice.source)
                && (notice.target.is_none() || self.is_visible(notice.target))
            {
                self.packer.item(Section::Cues, REPORT_BITS_MAX);
                self.packer.w.append_span(&self.bulletin.bits, notice.bits);
            } else if let Some(cue) = self.eyes.censor(&self.bulletin.cues[index]) {
                self.packer.item(Section::Cues, REPORT_BITS_MAX);
                write_cue(&cue, false, slot_bits, &world.rules, self.packer.w);
            }
        }
    }

    /// What a player did or suffered goes in its stream instead.
    fn overhears(&self, notice: &Notice) -> bool {
        let own = Some(self.eyes.viewer.id);
        notice.source != own && notice.target != own && self.has_room()
    }

    fn is_visible(&self, unit: Option<UnitId>) -> bool {
        unit.is_some_and(|id| {
            self.bench.units.contains(id.slot())
                && self.bulletin.headlines[id.slot()].generation == id.generation()
        })
    }
}

/// With a usual cursor.
fn cost(record: Span) -> usize {
    record.bits as usize + 6
}

/// News of an object is sent twice, and then not until its acknowledgement is overdue.
fn is_on_its_way(known: &Known, within_ticks: u64) -> bool {
    let recent = u128::MAX >> (127 - within_ticks.min(127));
    (known.sent & recent).count_ones() >= 2
}

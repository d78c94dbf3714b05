//! Writes one peer's snapshot for one tick, most important first, inside its budget.

use super::bitset::BitSet;
use super::bulletin::{Bulletin, Notice};
use super::dossier::age;
use super::interest::Eyes;
use super::peer::Peer;
use super::roll::{Known, UnitRoll};
use super::shedding::Shedding;
use crate::limits::Limit;
use crate::net::wire::bits::{Span, Writer};
use crate::net::wire::fragments::{FRAGMENT_BITS, FRAGMENTS_MAX, write_fragments};
use crate::net::wire::objects::{PREFIX_BITS_MAX, write_serial};
use crate::net::wire::owned::Holding;
use crate::net::wire::reports::{Number, REPORT_BITS_MAX, write_cue};
use crate::net::wire::snapshot::{Ending, Feedback, Packer, Section};
use crate::net::wire::units::{Basis, Cursor};
use crate::state::ids::UnitId;
use crate::state::units::UnitIndex;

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
    slot: u16,
    basis: Basis,
    bits: Span,
}

/// A due record's claim on a budget that will not hold them all.
#[derive(Clone, Copy, Debug)]
struct Claim {
    urgency: f32,
    /// Where the record is among those due, and its unit in the peer's roll.
    due: u16,
    known: u16,
}

impl Claim {
    /// The most urgent first, then by slot. Floats that are not negative sort as their bits do.
    fn rank(&self) -> u64 {
        u64::from(!self.urgency.to_bits()) << 16 | u64::from(self.due)
    }
}

/// Memory that every peer's dispatch reuses.
#[derive(Debug, Default)]
pub(super) struct Workbench {
    units: BitSet,
    objects: BitSet,
    due: Vec<Due>,
    claims: Vec<Claim>,
    known: Vec<Known>,
    owned: Writer,
    shedding: Shedding,
    /// In bits.
    pub traffic: Traffic,
}

pub(super) struct Dispatch<'a, F> {
    pub eyes: Eyes<'a>,
    pub unit_index: UnitIndex,
    pub bulletin: &'a mut Bulletin,
    pub bench: &'a mut Workbench,
    pub packer: Packer<'a, F>,
    pub budget_bits: usize,
}

impl<F: FnMut(&Writer)> Dispatch<'_, F> {
    /// Gives the limits that it ran into, or `None` if the peer's own state is too large to send.
    pub fn run(
        mut self,
        peer: &mut Peer,
        holdings: impl Iterator<Item = Holding>,
    ) -> Option<[Option<Limit>; 2]> {
        let world = self.eyes.world;
        peer.sync.acks <<= 1;
        self.look_around();
        self.queue_deaths(peer);
        self.packer.item(Section::Feedback, Feedback::BITS_MAX);
        peer.intake.feedback().write(self.packer.w, world.tick());

        let start = self.packer.bits();
        let shed = self.own_state(peer, holdings)?;
        let own_state = self.packer.bits();
        // However much comes before them, others keep a quarter of the budget to move in.
        let reserve = self.budget_bits / 4;
        peer.stream
            .write(&mut self.packer, &world.rules, self.budget_bits - reserve);
        let own_reports = self.packer.bits();
        self.budget_bits = self.budget_bits.max(own_reports + reserve);
        let ending = self.units(peer);
        let units = self.packer.bits();
        self.objects(peer);
        let objects = self.packer.bits();
        self.notices();

        let traffic = &mut self.bench.traffic;
        traffic.own_state += (own_state - start) as u64;
        traffic.own_reports += (own_reports - own_state) as u64;
        traffic.units += (units - own_reports) as u64;
        traffic.objects += (objects - units) as u64;
        traffic.other_reports += (self.packer.bits() - objects) as u64;
        let cut = ending == Ending::Cut || !self.has_room();
        self.packer.close(ending);
        Some([
            shed.then_some(Limit::OwnState),
            cut.then_some(Limit::Bandwidth),
        ])
    }

    fn has_room(&self) -> bool {
        self.packer.bits() < self.budget_bits
    }

    /// Finds the other units that the peer may know of.
    fn look_around(&mut self) {
        let (bulletin, viewer, visible) =
            (&*self.bulletin, self.eyes.viewer, &mut self.bench.units);
        let range = self.eyes.world.interest();
        visible.fill(&bulletin.units, bulletin.slots(), viewer.position, range);
        visible.remove(viewer.id.slot());
        for (slot, _) in bulletin.hidden.iter().filter(|it| it.1 != viewer.team) {
            visible.remove(*slot);
        }
    }

    /// Deaths in sight are few and games count them, so bystanders get them reliably too.
    fn queue_deaths(&self, peer: &mut Peer) {
        let own = Some(self.eyes.viewer.id);
        let notices = &self.bulletin.death_notices;
        notices.visit(&self.bench.units, |_, notice| {
            if let Some(unit) = notice.target.filter(|_| notice.source != own) {
                peer.stream.push_death(unit, notice.source, self.eyes);
            }
        });
    }

    /// Says whether some of the player's holdings were left to the server for lack of room.
    fn own_state(
        &mut self,
        peer: &mut Peer,
        holdings: impl Iterator<Item = Holding>,
    ) -> Option<bool> {
        let (world, baselines) = (self.eyes.world, &mut peer.sync.owned);
        let (state, own) = (&world.state, self.eyes.viewer.id);
        let (visible, shedding) = (&self.bench.units, &mut self.bench.shedding);
        let sees = |id| id == own || is_among(visible, self.bulletin, id);
        let shed = shedding.choose(
            state,
            holdings.filter(|it| it.bearer(state).is_none_or(sees)),
        );
        let mut owned = baselines.next.take().unwrap_or_default();
        let (kept, stream_end) = (shedding.kept.iter().copied(), peer.stream.end());
        owned.capture(&world.rules, state, self.unit_index, kept, stream_end, sees);
        let w = &mut self.bench.owned;
        w.clear();
        let whole = w.enclose(|w| {
            w.code(baselines.shared.tick.map_or(0, |tick| state.tick - tick), 2);
            owned.write(&baselines.shared, w);
        });
        baselines.sent.push_back(owned);

        (whole.bits <= FRAGMENTS_MAX * FRAGMENT_BITS).then(|| {
            write_fragments(&mut self.packer, Section::Owned, (w, whole), |_| {});
            shed
        })
    }

    fn units(&mut self, peer: &mut Peer) -> Ending {
        let (roll, bench) = (&mut peer.sync.units, &mut *self.bench);
        let (tick, acks) = (self.eyes.world.tick(), peer.sync.acks);
        roll.update(tick, acks, &mut bench.known, &bench.units, self.bulletin);
        let room = self.budget_bits.saturating_sub(self.packer.bits());
        let debt = &mut peer.sync.fragment_debt;
        *debt = debt.saturating_sub(self.budget_bits / 2);
        let ending = if self.gather(roll) > room {
            self.triage(roll, room, debt);
            Ending::Cut
        } else {
            // Leaving a unit out of a whole snapshot tells that it has not changed.
            roll.unsteady.known.iter_mut().for_each(|it| it.sent |= 1);
            Ending::Whole
        };

        let mut cursor = Cursor::START;
        for due in &self.bench.due {
            let bits = (&self.bulletin.bits, due.bits);
            cursor.write_record((due.slot, due.basis), bits, &mut self.packer);
        }
        ending
    }

    /// Lists the records that are due, in order of slot, and returns about how many bits they take.
    fn gather(&mut self, roll: &UnitRoll) -> usize {
        let (world, bulletin) = (self.eyes.world, &mut *self.bulletin);
        let team = self.eyes.viewer.team;
        let (due, mut total) = (&mut self.bench.due, 0);
        due.clear();
        let mut add = |slot: usize, basis: Basis, bits: Span| {
            total += cost(bits);
            let slot = slot as u16;
            due.push(Due { slot, basis, bits });
        };
        let (mut steady, mut unsteady) = (roll.steady.iter(), roll.unsteady.known.iter());
        let (mut slot, usual) = (steady.next(), Basis::Age(age(world, roll.acked)));
        loop {
            let known = unsteady.next();
            let until = known.map_or(usize::MAX, |known| known.key as usize);
            while let Some(before) = slot.filter(|slot| *slot < until) {
                if let Some(bits) = bulletin.record(before, roll.acked, team, world) {
                    add(before, usual, bits);
                }
                slot = steady.next();
            }
            let Some(known) = known else { return total };
            if known.left != 0 {
                add(until, Basis::Gone, Span::default());
            } else if let Some(bits) = bulletin.record(until, known.acked, team, world) {
                let age = (known.acked != 0).then(|| age(world, known.acked));
                add(until, age.map_or(Basis::Nothing, Basis::Age), bits);
            }
        }
    }

    /// Keeps the records that fit: the nearest and the longest unsent first, so none starves.
    /// One record may be larger than a whole budget, so those in fragments wait out their `debt`.
    fn triage(&mut self, roll: &mut UnitRoll, room: usize, debt: &mut usize) {
        let (world, bench) = (self.eyes.world, &mut *self.bench);
        roll.unsettle(self.bulletin, &mut bench.known);
        let (units, roll) = (&world.state.units, &mut roll.unsteady.known);
        let (due, claims) = (&mut bench.due, &mut bench.claims);

        // Both lists are in order of slot, and every unit that is due is in the roll.
        claims.clear();
        for (index, known) in roll.iter().enumerate() {
            if due.get(claims.len()).map(|it| it.slot.into()) != Some(known.key) {
                continue;
            }
            let unit = units.in_slot(known.key as usize);
            let distance = unit
                .filter(|_| known.left == 0)
                .map_or(0.0, |(_, unit_index)| {
                    units[unit_index]
                        .position
                        .distance(self.eyes.viewer.position)
                });
            let unsent = u64::from(known.sent.trailing_zeros()).min(world.tick() - known.acked);
            claims.push(Claim {
                urgency: unsent as f32 / (10.0 + distance),
                due: claims.len() as u16,
                known: index as u16,
            });
        }
        claims.sort_unstable_by_key(Claim::rank);

        // A tenth is left for objects and reports, which would otherwise never be heard of.
        let (room, mut spent) = (room - room / 10, 0);
        for claim in claims.iter() {
            if spent >= room {
                break;
            }
            let record = due[usize::from(claim.due)].bits;
            if record.bits > FRAGMENT_BITS {
                if *debt > 0 {
                    continue;
                }
                *debt = cost(record);
            }
            spent += cost(record);
            roll[usize::from(claim.known)].sent |= 1;
        }
        let mut sent = roll.iter().filter(|it| it.sent & 1 != 0).peekable();
        due.retain(|due| sent.next_if(|it| it.key == u64::from(due.slot)).is_some());
    }

    fn objects(&mut self, peer: &mut Peer) {
        let (world, viewer) = (self.eyes.world, self.eyes.viewer);
        let (codec, slot_bits) = (world.codec(), self.packer.header.slot_bits);
        let (bulletin, bench) = (&*self.bulletin, &mut *self.bench);
        let (near, sightings) = (&mut bench.objects, &bulletin.sightings);
        near.fill(
            &bulletin.objects,
            sightings.len(),
            viewer.position,
            world.interest(),
        );
        let inside = near.iter().filter_map(|index| {
            let object = &sightings[index];
            let predicted = object.source == viewer.id && !bench.shedding.has_shed(object.serial);
            let shown = !predicted && object.attached.is_none_or(|id| self.eyes.sees(id));
            shown.then_some((object.serial, index as u32))
        });
        let (roll, acks) = (&mut peer.sync.objects, peer.sync.acks);
        roll.update(codec.tick, acks, &mut bench.known, inside, |_, _| true);

        let patience = peer.intake.latency.timeout_ticks() as u64;
        let mut before = None;
        for known in &mut roll.known {
            let index = (known.left == 0).then_some(known.detail as usize);
            let changed = index.map_or(known.left, |index| self.bulletin.sightings[index].turned);
            if changed <= known.acked
                || is_on_its_way(known, (codec.tick - changed).min(patience))
                || !self.has_room()
            {
                continue;
            }
            let trajectory = index.map(|index| self.bulletin.trajectory(index, world));
            let trajectory = trajectory.unwrap_or_default();
            let bits = trajectory.bits as usize + PREFIX_BITS_MAX;
            if self.packer.item(Section::Objects, bits) {
                before = None;
            }
            known.sent |= 1;
            write_serial(known.key, before.replace(known.key), self.packer.w);
            match index {
                Some(index) => {
                    let source = Some(self.bulletin.sightings[index].source);
                    let source = source.filter(|id| self.sees(*id));
                    codec.write_source(source, slot_bits, self.packer.w);
                    self.packer.w.append_span(&self.bulletin.bits, trajectory);
                }
                None => codec.write_end(known.left, self.packer.w),
            }
        }
    }

    fn notices(&mut self) {
        let (eyes, bulletin, visible) = (self.eyes, &*self.bulletin, &self.bench.units);
        let (packer, budget_bits) = (&mut self.packer, self.budget_bits);
        let (own, slot_bits) = (Some(eyes.viewer.id), packer.header.slot_bits);
        // What a player did or suffered goes in its stream instead.
        let overhears = |notice: &Notice, bits: usize| {
            notice.source != own && notice.target != own && bits < budget_bits
        };
        let shows = |unit: Option<UnitId>| unit.is_some_and(|id| is_among(visible, bulletin, id));

        bulletin.number_notices.visit(visible, |_, notice| {
            if !overhears(&notice, packer.bits()) {
                return;
            }
            packer.item(Section::Reports, REPORT_BITS_MAX);
            if shows(notice.source) && shows(notice.target) {
                return packer.w.append_span(&bulletin.bits, notice.bits);
            }
            let number = Number {
                source: notice.source.filter(|_| shows(notice.source)),
                target: notice.target.filter(|_| shows(notice.target)),
                ..bulletin.numbers[notice.index as usize]
            };
            number.write(slot_bits, packer.w);
        });
        bulletin.cue_notices.visit(visible, |slot, notice| {
            let source = notice.source.map(UnitId::slot);
            let found_twice = source.is_some_and(|it| it != slot && visible.contains(it));
            if found_twice || !overhears(&notice, packer.bits()) {
                return;
            }
            if shows(notice.source) && (notice.target.is_none() || shows(notice.target)) {
                packer.item(Section::Cues, REPORT_BITS_MAX);
                packer.w.append_span(&bulletin.bits, notice.bits);
            } else if let Some(cue) = eyes.censor(&bulletin.cues[notice.index as usize]) {
                packer.item(Section::Cues, REPORT_BITS_MAX);
                write_cue(&cue, false, slot_bits, &eyes.world.rules, packer.w);
            }
        });
    }

    /// As [`Eyes::sees`], from what [`look_around`](Self::look_around) found.
    fn sees(&self, id: UnitId) -> bool {
        id == self.eyes.viewer.id || is_among(&self.bench.units, self.bulletin, id)
    }
}

fn is_among(slots: &BitSet, bulletin: &Bulletin, id: UnitId) -> bool {
    slots.contains(id.slot()) && bulletin.generation(id.slot()) == u32::from(id.generation())
}

/// With a usual cursor.
fn cost(record: Span) -> usize {
    record.bits as usize + 6
}

/// News of an object is sent twice, and then not until its acknowledgement is overdue.
fn is_on_its_way(known: &Known, within_ticks: u64) -> bool {
    let recent = u128::MAX >> (127 - within_ticks.min(127));
    let sends = known.sent & recent;
    sends & sends.wrapping_sub(1) != 0
}

//! What a tick has to tell bystanders, encoded once for all of them.

use super::bitset::BitSet;
use super::dossier::Dossier;
use crate::ledger::Outcome;
use crate::net::buckets::Buckets;
use crate::net::wire::SlotBits;
use crate::net::wire::bits::{Span, Writer};
use crate::net::wire::reports::{Number, write_cue};
use crate::net::wire::units::Codec;
use crate::prefetch::prefetch;
use crate::space::Grid;
use crate::state::events::{Cue, Event};
use crate::state::history::Pose;
use crate::state::ids::{Team, UnitId};
use crate::world::World;

/// This many records of a unit are kept at once, for peers that hold it as of different ticks. A
/// few are enough until a budget binds, and each peer hears of each unit at its own pace.
const WAYS: usize = 32;

/// By the age of the acknowledged tick, so that the same few stay in the cache.
#[inline]
fn way(acked: u64, world: &World) -> usize {
    (world.tick() - acked) as usize % WAYS
}

/// A unit's record for the peers that hold it as of one tick.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    /// That tick, plus one.
    tag: u64,
    /// Empty if nothing has changed since.
    bits: Span,
}

/// What every peer's pass over an object reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub serial: u64,
    pub turned: u64,
    pub source: UnitId,
    pub attached: Option<UnitId>,
    trajectory: Option<Span>,
}

/// A merged number or a cue, with its bits for a peer that sees both of its units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Notice {
    pub source: Option<UnitId>,
    pub target: Option<UnitId>,
    /// In the list of its kind.
    pub index: u32,
    pub bits: Span,
}

/// Notices, under the slots of the units that they are about.
#[derive(Debug, Default)]
pub(super) struct Notices {
    slots: BitSet,
    by_slot: Buckets<Notice>,
}

impl Notices {
    fn reset(&mut self, slots: usize) {
        self.slots.reset(slots);
        self.by_slot.reset(slots);
    }

    fn post(&mut self, unit: Option<UnitId>, notice: Notice) {
        if let Some(slot) = unit
            .map(UnitId::slot)
            .filter(|it| *it < self.by_slot.keys())
        {
            self.slots.insert(slot);
            self.by_slot.push(slot, notice);
        }
    }

    /// Visits those about these slots, each with the slot that it was found under.
    pub fn visit(&self, slots: &BitSet, mut visit: impl FnMut(usize, Notice)) {
        for slot in self.slots.and(slots) {
            self.by_slot
                .get(slot)
                .for_each(|notice| visit(slot, notice));
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Bulletin {
    /// Holds the bits of every [`Span`] here.
    pub bits: Writer,
    /// By slot.
    generations: Vec<u16>,
    /// The last change that enemies, and that allies, are told of.
    changed: Vec<[u64; 2]>,
    /// Empty unless the rules tell allies more than others.
    teams: Vec<Team>,
    dossiers: Vec<Dossier>,
    /// By way, then by slot, with those for allies after all others. A way
    /// is emptied when the tick first needs it.
    records: [Vec<Record>; WAYS],
    /// The slots that have changed hands in this tick.
    pub newcomers: BitSet,
    /// Keyed by slot.
    pub units: Grid,
    pub hidden: Vec<(usize, Team)>,
    /// Keyed by index.
    pub objects: Grid,
    pub sightings: Vec<Sighting>,
    pub numbers: Vec<Number>,
    /// Under their targets.
    pub number_notices: Notices,
    pub cues: Vec<Cue>,
    /// Under their sources and their targets.
    pub cue_notices: Notices,
    /// Under the dead, with the killer as source. They have no bits.
    pub death_notices: Notices,
    scratch: Writer,
}

impl World {
    pub(super) fn codec(&self) -> Codec<'_> {
        Codec {
            rules: &self.rules,
            rate: self.config.rate,
            tick: self.tick(),
        }
    }

    /// Any wider range would take in no more.
    pub(super) fn interest(&self) -> f32 {
        self.config.settings.interest.min(1e6)
    }

    pub(super) fn slot_bits(&self) -> SlotBits {
        SlotBits((self.state.id_allocator.slots.saturating_sub(1) | 1).ilog2() + 1)
    }
}

impl Bulletin {
    pub fn prepare(&mut self, world: &World) {
        let (state, reach) = (&world.state, world.interest() / 2.0);
        self.bits.clear();
        for records in &mut self.records {
            records.clear();
            records.reserve(state.id_allocator.slots);
        }
        self.review_units(world);
        let units = state.units.iter();
        let units = units.map(|it| (it.id.slot() as u32, it.position, 0.0));
        self.units.rebuild(reach, units);

        self.sightings.clear();
        let objects = state.objects.iter().zip(0..).map(|(object, index)| {
            self.sightings.push(Sighting {
                serial: object.serial,
                turned: object.turned,
                source: object.credit.source,
                attached: object.attached,
                trajectory: None,
            });
            let position = object.trajectory.position(state.now(), world.config.rate);
            (index, position, object.volume.reach())
        });
        self.objects.rebuild(reach, objects);
        self.gather_notices(world);
    }

    fn review_units(&mut self, world: &World) {
        let (slots, codec) = (world.state.id_allocator.slots, world.codec());
        self.generations.resize(slots, 0);
        self.changed.resize(slots, [0; 2]);
        if !world.rules.disclosure.allied.is_empty() {
            self.teams.resize(slots, Team::default());
        }
        self.dossiers.resize_with(slots, Dossier::default);
        self.newcomers.reset(slots);
        self.hidden.clear();
        let units = world.state.units.iter();
        for (index, unit) in units.clone().enumerate() {
            if let Some(later) = units.as_slice().get(index + 4) {
                prefetch(later.effects.as_slice());
                prefetch(&self.dossiers[later.id.slot()]);
            }
            let (slot, generation) = (unit.id.slot(), unit.id.generation());
            if std::mem::replace(&mut self.generations[slot], generation) != generation {
                self.newcomers.insert(slot);
            }
            let track = world.history.track(unit.id);
            let pose = track.and_then(|track| track.get(codec.tick));
            let pose = pose.unwrap_or_else(|| Pose::of(unit));
            self.changed[slot] = self.dossiers[slot].review(unit, pose, &codec, &mut self.scratch);
            if let Some(team) = self.teams.get_mut(slot) {
                *team = unit.team;
            }
            if unit.status.hidden {
                self.hidden.push((slot, unit.team));
            }
        }
    }

    pub fn slots(&self) -> usize {
        self.generations.len()
    }

    pub fn generation(&self, slot: usize) -> u32 {
        self.generations[slot].into()
    }

    /// A unit's record for a peer of `team` that holds it as of `acked`, or with 0 not at all.
    /// `None` if there is nothing to tell.
    #[inline]
    pub fn record(&mut self, slot: usize, acked: u64, team: Team, world: &World) -> Option<Span> {
        let ally = self.teams.get(slot) == Some(&team);
        let place = slot + if ally { self.slots() } else { 0 };
        let span = match self.records[way(acked, world)].get(place) {
            Some(record) if record.tag == acked + 1 => record.bits,
            _ => self.encode(slot, acked, ally, world),
        };
        (span.bits > 0).then_some(span)
    }

    #[inline(never)]
    fn encode(&mut self, slot: usize, acked: u64, ally: bool, world: &World) -> Span {
        let write = |w: &mut Writer| self.dossiers[slot].write(slot, acked, ally, world, w);
        let bits = match self.changed[slot][usize::from(ally)] > acked {
            true => self.bits.enclose(write),
            false => Span::default(),
        };
        let (slots, tag) = (self.slots(), acked + 1);
        let records = &mut self.records[way(acked, world)];
        records.resize(slots + self.teams.len(), Record::default());
        records[slot + if ally { slots } else { 0 }] = Record { tag, bits };
        bits
    }

    pub fn trajectory(&mut self, index: usize, world: &World) -> Span {
        *self.sightings[index].trajectory.get_or_insert_with(|| {
            let (object, slot_bits) = (&world.state.objects[index], world.slot_bits());
            (self.bits).enclose(|w| world.codec().write_course(object, slot_bits, w))
        })
    }

    fn gather_notices(&mut self, world: &World) {
        self.numbers.clear();
        self.cues.clear();
        self.death_notices.reset(self.slots());
        for event in world.events() {
            match event {
                Event::Hit(hit) => self.numbers.push(Number {
                    id: None,
                    ..Number::of(hit, world.tick())
                }),
                Event::Cue(cue) => self.cues.push(*cue),
                Event::Died { unit, killer } => {
                    let notice = Notice {
                        source: *killer,
                        target: Some(*unit),
                        index: 0,
                        bits: Span::default(),
                    };
                    self.death_notices.post(notice.target, notice);
                }
                _ => {}
            }
        }
        let key = |it: &Number| (it.target, it.source, it.kind as u8, it.damage_type);
        self.numbers.sort_unstable_by_key(key);
        self.numbers.dedup_by(|next, merged| {
            let alike = key(next) == key(merged);
            if alike {
                merged.absorb(next);
            }
            alike
        });

        let (slots, slot_bits) = (self.slots(), world.slot_bits());
        self.number_notices.reset(slots);
        for (number, index) in self.numbers.iter().zip(0..) {
            let notice = Notice {
                source: number.source,
                target: number.target,
                index,
                bits: self.bits.enclose(|w| number.write(slot_bits, w)),
            };
            self.number_notices.post(number.target, notice);
        }
        self.cue_notices.reset(slots);
        for (cue, index) in self.cues.iter().zip(0..) {
            let source = cue.source.and_then(|id| world.view().unit(id));
            let at_source = source.is_some_and(|it| it.centre() == cue.point);
            let write = |w: &mut Writer| write_cue(cue, at_source, slot_bits, &world.rules, w);
            let notice = Notice {
                source: cue.source,
                target: cue.target,
                index,
                bits: self.bits.enclose(write),
            };
            let is_elsewhere = |id: &UnitId| Some(id.slot()) != cue.source.map(UnitId::slot);
            self.cue_notices.post(cue.source, notice);
            self.cue_notices
                .post(cue.target.filter(is_elsewhere), notice);
        }
    }
}

impl Number {
    fn absorb(&mut self, other: &Self) {
        self.amount = self.amount.saturating_add(other.amount);
        self.occurrences += other.occurrences;
        self.fatal |= other.fatal;
        if self.outcome == Outcome::Immune || other.outcome == Outcome::Crit {
            self.outcome = other.outcome;
        }
    }
}

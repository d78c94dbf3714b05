//! What a tick has to tell bystanders, encoded once for all of them.

use std::mem;

use crate::ledger::Outcome;
use crate::net::wire::SlotBits;
use crate::net::wire::bits::{Span, Writer};
use crate::net::wire::reports::{Number, write_cue};
use crate::net::wire::units::{Codec, Facet, PoseUpdate, write_changes, write_identity};
use crate::space::Grid;
use crate::world::World;
use crate::world::events::{Cue, Event};
use crate::world::history::Pose;
use crate::world::ids::{Team, UnitId};
use crate::world::unit::Unit;

/// Peers acknowledge a few different ticks, so this many records of a unit are kept at once.
const WAYS: usize = 8;

/// What every peer's pass over a unit reads.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Headline {
    pub generation: u16,
    /// The last tick on which anything of it changed.
    pub changed: u64,
    /// This tick's records, each with the acknowledged tick that it is for, plus one.
    records: [(u64, Span); WAYS],
}

/// A unit's facets as they were last encoded.
#[derive(Debug, Default)]
struct Dossier {
    pose: Pose,
    pose_changed: u64,
    facets: [Writer; 4],
    facets_changed: [u64; 4],
}

/// A merged number or a cue, with its bits for a peer that sees both of its units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Notice {
    pub source: Option<UnitId>,
    pub target: Option<UnitId>,
    pub bits: Span,
}

#[derive(Debug, Default)]
pub(super) struct Bulletin {
    /// Holds the bits of every [`Span`] here.
    pub bits: Writer,
    /// By slot.
    pub headlines: Vec<Headline>,
    dossiers: Vec<Dossier>,
    /// Keyed by slot.
    pub units: Grid,
    pub hidden: Vec<(usize, Team)>,
    /// Keyed by index.
    pub objects: Grid,
    courses: Vec<Option<Span>>,
    /// Each parallel to its notices, which are all that most peers look at.
    pub numbers: Vec<Number>,
    pub number_notices: Vec<Notice>,
    pub cues: Vec<Cue>,
    pub cue_notices: Vec<Notice>,
    scratch: Writer,
}

impl World {
    pub(super) fn codec(&self) -> Codec<'_> {
        Codec {
            rules: &self.rules,
            rate: self.stage.rate,
            tick: self.tick(),
        }
    }

    pub(super) fn slot_bits(&self) -> SlotBits {
        SlotBits((self.state.roster.slots.saturating_sub(1) | 1).ilog2() + 1)
    }
}

impl Bulletin {
    pub fn prepare(&mut self, world: &World) {
        let state = &world.state;
        self.bits.clear();
        self.headlines
            .resize(state.roster.slots, Headline::default());
        self.dossiers
            .resize_with(state.roster.slots, Dossier::default);
        self.hidden.clear();
        for unit in state.units.iter() {
            self.review(unit, world);
            if unit.status.hidden {
                self.hidden.push((unit.id.slot(), unit.team));
            }
        }
        self.units.rebuild(
            state
                .units
                .iter()
                .map(|it| (it.id.slot() as u32, it.position, 0.0)),
        );
        self.objects
            .rebuild(state.objects.iter().zip(0..).map(|(object, index)| {
                (
                    index,
                    object.course.position(state.now(), world.stage.rate),
                    object.volume.reach(),
                )
            }));
        self.courses.clear();
        self.courses.resize(state.objects.len(), None);
        self.gather_notices(world);
    }

    fn review(&mut self, unit: &Unit, world: &World) {
        let (slot, codec) = (unit.id.slot(), world.codec());
        let (headline, dossier) = (&mut self.headlines[slot], &mut self.dossiers[slot]);
        let pose = world
            .history
            .track(unit.id)
            .and_then(|track| track.get(codec.tick));
        let pose = pose.unwrap_or_else(|| Pose::of(unit));
        if mem::replace(&mut dossier.pose, pose) != pose {
            // A unit that stops is sent once more, or a client short of news would guess it onward.
            dossier.pose_changed = codec.tick + 1;
        }
        for facet in Facet::ALL {
            self.scratch.clear();
            facet.write(unit, &codec, &mut self.scratch);
            if self.scratch != dossier.facets[facet as usize] {
                dossier.facets[facet as usize].clear();
                dossier.facets[facet as usize].append(&self.scratch);
                dossier.facets_changed[facet as usize] = codec.tick;
            }
        }
        *headline = Headline {
            generation: unit.id.generation(),
            changed: dossier
                .facets_changed
                .into_iter()
                .fold(dossier.pose_changed, u64::max),
            ..Headline::default()
        };
    }

    /// A unit's record for a peer that holds it as of `acked`, or with 0 not at all.
    #[inline]
    pub fn record(&mut self, slot: usize, acked: u64, world: &World) -> Span {
        match self.headlines[slot].records[acked as usize % WAYS] {
            (held, span) if held == acked + 1 => span,
            _ => self.encode(slot, acked, world),
        }
    }

    fn encode(&mut self, slot: usize, acked: u64, world: &World) -> Span {
        let (codec, dossier, w) = (world.codec(), &self.dossiers[slot], &mut self.bits);
        let (id, seat) = world
            .state
            .units
            .in_slot(slot)
            .expect("a unit of interest is in the world");
        let start = w.mark();
        if acked == 0 {
            write_identity(&world.state.units[seat], w);
        }
        let age = age(world, acked);
        let baseline = world
            .history
            .track(id)
            .filter(|_| acked != 0 && u64::from(age) < world.history.ticks());
        let update = match baseline.and_then(|track| track.get(acked)) {
            _ if acked != 0 && dossier.pose_changed <= acked => PoseUpdate::Unchanged,
            Some(old) if old.leap == dossier.pose.leap => PoseUpdate::between(old, dossier.pose),
            _ => PoseUpdate::Absolute(dossier.pose),
        };
        codec.write_pose(update, age, w);
        let changed = dossier
            .facets_changed
            .map(|tick| tick > acked || acked == 0);
        write_changes(changed, w);
        for (facet, _) in dossier.facets.iter().zip(changed).filter(|it| it.1) {
            w.append(facet);
        }
        let span = w.span(start);
        self.headlines[slot].records[acked as usize % WAYS] = (acked + 1, span);
        span
    }

    pub fn course(&mut self, index: usize, world: &World) -> Span {
        *self.courses[index].get_or_insert_with(|| {
            let start = self.bits.mark();
            world.codec().write_course(
                &world.state.objects[index],
                world.slot_bits(),
                &mut self.bits,
            );
            self.bits.span(start)
        })
    }

    fn gather_notices(&mut self, world: &World) {
        self.numbers.clear();
        self.cues.clear();
        for event in world.events() {
            match event {
                Event::Hit(hit) => self.numbers.push(Number {
                    id: None,
                    ..Number::of(hit, world.tick())
                }),
                Event::Cue(cue) => self.cues.push(*cue),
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

        let (w, slot_bits) = (&mut self.bits, world.slot_bits());
        self.number_notices.clear();
        self.number_notices
            .extend(self.numbers.iter().map(|number| {
                let start = w.mark();
                number.write(slot_bits, w);
                Notice {
                    source: number.source,
                    target: number.target,
                    bits: w.span(start),
                }
            }));
        self.cue_notices.clear();
        self.cue_notices.extend(self.cues.iter().map(|cue| {
            let source = cue.source.and_then(|id| world.view().unit(id));
            let start = w.mark();
            write_cue(
                cue,
                source.is_some_and(|it| it.centre() == cue.point),
                slot_bits,
                &world.rules,
                w,
            );
            Notice {
                source: cue.source,
                target: cue.target,
                bits: w.span(start),
            }
        }));
    }
}

/// How old an acknowledged tick is, up to where a client's history ends.
#[inline]
pub(super) fn age(world: &World, acked: u64) -> u16 {
    (world.tick() - acked).min(world.history.ticks()) as u16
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

//! The hashes and summaries that a recording keeps of the state, and how a replay is compared with
//! them.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::format::{Hashes, UnitSummary};
use super::log::{Entry, EntryKind, PointText};
use crate::ledger::HitId;
use crate::{ResourceId, UnitId, UnitView, World};

const ASPECTS: [&str; 4] = ["units' poses", "units' resources", "effects", "objects"];
/// Units that one difference lists. That is enough to show a pattern.
pub(super) const FINDINGS_MAX: usize = 8;

/// Where a replay first departs from its recording.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// See [`Tick::scene`](super::Tick::scene).
    pub scene: u64,
    /// The first tick whose log or hashes differ.
    pub tick: u64,
    /// Its time.
    pub seconds: f64,
    /// What differs, in words. Units are listed once a second, so their lines may be added up to a
    /// second later.
    pub findings: Vec<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "first difference at tick {} ({:.3} s)",
            self.tick, self.seconds
        )?;
        if self.scene > 1 {
            write!(f, " of scene {}", self.scene)?;
        }
        self.findings
            .iter()
            .try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// The four aspect hashes are part of the file format. They use only what a [`View`](crate::View)
/// shows, and depend neither on its order nor on ids of definitions. So a later release that plays
/// a match the same way gets the same hashes, however it lays out its state.
pub(super) fn hashes(world: &World) -> Hashes {
    let view = world.view();
    let [mut poses, mut resources, mut effects, mut objects] = [UnorderedHash(0); 4];
    for unit in view.units() {
        let (id, feet, facing) = (Some(unit.id()), unit.position(), unit.facing());
        poses.add(id, [feet.x, feet.y, feet.z, facing.x, facing.z]);
        let amounts = view.rules().all::<ResourceId>().map(|it| unit.resource(it));
        for amount in amounts.filter(|amount| *amount != 0.0) {
            resources.add(id, [amount]);
        }
        for effect in unit.effects() {
            let left = effect.time_left.map_or(-1.0, |it| it.as_millis() as f64);
            effects.add(id, [effect.stacks.into(), left]);
        }
    }
    for object in view.objects() {
        objects.add(object.source, <[f32; 3]>::from(object.position));
    }
    Hashes {
        aspects: [poses, resources, effects, objects].map(|sum| sum.0.to_le_bytes()),
        whole: world.hash().to_le_bytes(),
    }
}

/// A hash of rows that does not depend on their order.
#[derive(Clone, Copy)]
struct UnorderedHash(u32);

impl UnorderedHash {
    fn add(&mut self, unit: Option<UnitId>, values: impl IntoIterator<Item: Into<f64>>) {
        let seed = u64::from(unit.map_or(0, UnitId::to_bits));
        // Adding zero makes -0 and 0 the same.
        let words = values.into_iter().map(|it| (it.into() + 0.0).to_le_bytes());
        let hash = words.fold(seed, |hash, word| xxh3_64_with_seed(&word, hash));
        self.0 = self.0.wrapping_add(hash as u32);
    }
}

pub(super) fn summarise(unit: &UnitView<'_>) -> UnitSummary {
    UnitSummary {
        position: unit.position().into(),
        health: unit.health() as f32,
        stacks: unit.effects().map(|it| it.stacks).sum(),
    }
}

pub(super) fn compare_hashes(
    recorded: &Hashes,
    world: &World,
    same_release: bool,
) -> Option<String> {
    let replayed = hashes(world);
    let differs = |index: &usize| recorded.aspects[*index] != replayed.aspects[*index];
    let names: Vec<_> = (0..ASPECTS.len())
        .filter(differs)
        .map(|it| ASPECTS[it])
        .collect();
    if !names.is_empty() {
        return Some(format!("the hashes of {} differ", names.join(" and ")));
    }
    let finding = "the hash of the rest differs: casts, cooldowns, inputs, delays or shields";
    (same_release && recorded.whole != replayed.whole).then(|| finding.into())
}

/// A log without what may differ between two packs or two releases that play a match alike: the
/// ids of hits, which fold in ids of definitions, and the place and wording of an overrun. Entries
/// that a file of this `version` cannot hold are left out.
pub(super) fn portable(log: &[Entry], version: u32) -> Vec<Entry> {
    let can_hold = |entry: &&Entry| entry.kind != EntryKind::Limit || version >= 2;
    let mut log: Vec<_> = log.iter().filter(can_hold).cloned().collect();
    for entry in &mut log {
        if let Some(hit) = &mut entry.hit {
            hit.id = HitId(0);
        }
        if entry.kind == EntryKind::Overrun {
            entry.detail = Some("a chain of steps was stopped at its limit".into());
        }
    }
    log
}

pub(super) fn compare_logs(recorded: &[Entry], replayed: &[Entry]) -> Vec<String> {
    if recorded == replayed {
        return Vec::new();
    }
    let agreed = recorded
        .iter()
        .zip(replayed)
        .take_while(|it| it.0 == it.1)
        .count();
    let line = |side, log: &[Entry]| match log.get(agreed) {
        Some(entry) => format!("{side}: {entry}"),
        None => format!("{side}: nothing more in this tick"),
    };
    vec![line("recorded", recorded), line("replayed", replayed)]
}

/// How a unit differs from its recorded summary, in words; `None` if it does not.
pub(super) fn compare_summaries(
    recorded: &UnitSummary,
    replayed: Option<UnitSummary>,
) -> Option<String> {
    let Some(replayed) = replayed else {
        return Some("is missing from the replay".into());
    };
    let mut parts = Vec::new();
    if recorded.health != replayed.health {
        parts.push(format!(
            "has {} health, not {}",
            replayed.health, recorded.health
        ));
    }
    if recorded.position != replayed.position {
        let (here, there) = (PointText(replayed.position), PointText(recorded.position));
        parts.push(format!("is at {here}, not {there}"));
    }
    if recorded.stacks != replayed.stacks {
        parts.push(format!(
            "has effects whose stacks add up to {}, not {}",
            replayed.stacks, recorded.stacks
        ));
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

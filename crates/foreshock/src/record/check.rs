//! What a recording keeps of the state, and how a replay is compared with it.

use std::fmt;

use super::format::{Census, Hashes};
use super::log::{Entry, Spot};
use crate::world::Hash;
use crate::world::unit::Unit;
use crate::world::words::{Sink, Words};
use crate::{ResourceId, World};

const ASPECTS: [&str; 4] = ["units' poses", "units' resources", "effects", "objects"];
/// Enough to see a pattern in.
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

/// The aspects hold no ids of definitions, so that they outlast a change in how rules are laid out.
pub(super) fn hashes(world: &World) -> Hashes {
    let mut aspects = ASPECTS.map(|_| Hash(0));
    let [poses, resources, effects, objects] = &mut aspects;
    for unit in world.state.units.iter() {
        poses.unit(unit.id);
        unit.position.put(poses);
        unit.facing.put(poses);
        let amounts = unit.pools.iter().map(|pool| pool.value.0);
        resources.word(amounts.fold(0, i64::wrapping_add) as u64);
        for effect in &unit.effects {
            effects.unit(unit.id);
            effects.word(effect.stacks.into());
            effects.word(effect.expires.tick());
        }
    }
    for object in world.state.objects.iter() {
        objects.unit(object.credit.source);
        object
            .course
            .position(world.state.now(), world.stage.rate)
            .put(objects);
    }
    Hashes {
        aspects: aspects.map(|hash| (hash.0 as u32).to_le_bytes()),
        whole: world.hash().to_le_bytes(),
    }
}

pub(super) fn census(world: &World, unit: &Unit) -> Census {
    Census {
        position: unit.position.into(),
        health: world.stage.rate.amount(unit.pool(ResourceId::HEALTH)) as f32,
        stacks: unit.effects.iter().map(|it| u32::from(it.stacks)).sum(),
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

/// `None` if they agree.
pub(super) fn compare_census(recorded: &Census, replayed: Option<Census>) -> Option<String> {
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
        let (here, there) = (Spot(replayed.position), Spot(recorded.position));
        parts.push(format!("is at {here}, not {there}"));
    }
    if recorded.stacks != replayed.stacks {
        parts.push(format!(
            "has {} stacks of effects, not {}",
            replayed.stacks, recorded.stacks
        ));
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

//! The newest that a client has heard of other units and their objects.

use super::objects::RemoteObjects;
use crate::net::replication::pose::{self, PoseBaseline, PoseUpdate};
use crate::net::replication::record::{Baseline, read_identity};
use crate::net::replication::{Codec, Component, ComponentSet};
use crate::net::wire::bits::BitReader;
use crate::net::wire::{Decoded, Malformed};
use crate::rules::Rules;
use crate::rules::defs::Visible;
use crate::rules::table::{Definition, UnitTypeId};
use crate::state::State;
use crate::state::history::{History, Pose};
use crate::state::ids::{Team, UnitId};
use crate::state::unit::{Body, Unit};
use crate::state::units::UnitIndex;
use crate::world::network::ClientWorld;

/// The last tick on which the client heard each kind of news of one unit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Remote {
    pub appeared: u64,
    pub died: u64,
    components: [u64; Component::COUNT],
}

impl Remote {
    pub fn changed(&self, component: Component) -> u64 {
        self.components[component as usize]
    }

    /// When its effects or stats last changed.
    pub fn condition_changed(&self) -> u64 {
        self.changed(Component::Effects)
            .max(self.changed(Component::Stats))
    }
}

#[derive(Debug, Default)]
pub(super) struct Mirror {
    /// Holds other units only. Each rollback starts from a copy of it.
    pub state: State,
    /// By slot.
    remotes: Vec<Remote>,
    /// By handle, the unit that it stands for.
    handles: Vec<Option<UnitId>>,
    pub objects: RemoteObjects,
    /// The last tick on which a unit appeared, vanished, died or teleported.
    pub others_changed: u64,
    /// The last tick for which some pose did not arrive in order.
    pub last_gap: u64,
    /// Takes the components of a record that is out of date.
    discard: Option<Unit>,
}

impl Mirror {
    pub fn remote(&self, unit: UnitId) -> Remote {
        self.remotes.get(unit.slot()).copied().unwrap_or_default()
    }

    /// Reads one unit's record. If it is not from the `current` tick, only its pose is kept.
    pub fn read_unit(
        &mut self,
        (handle, baseline): (u32, Baseline),
        tick: u64,
        current: bool,
        world: &mut ClientWorld<'_>,
        r: &mut BitReader<'_>,
    ) -> Decoded<()> {
        let (rules, rate) = (world.rules, world.config.rate);
        let codec = Codec { rules, rate, tick };
        let handle = handle as usize;
        let (id, held) = match baseline {
            Baseline::Gone => {
                let named = self.handles.get_mut(handle).filter(|_| current);
                if let Some(id) = named.and_then(Option::take) {
                    self.state.units.remove(id);
                    world.history.forget(id);
                    self.others_changed = tick;
                }
                return Ok(());
            }
            Baseline::New => {
                let body = read_identity(rules, r)?;
                if current {
                    self.introduce(handle, body, rules, tick);
                }
                (Some(body.id), PoseBaseline::default())
            }
            // In a datagram that was overtaken, the handle may be an earlier unit's. Its pose is then
            // older than the first of the present unit's track, and so is never sampled.
            Baseline::Held(held) => (self.handles.get(handle).copied().flatten(), held),
        };
        let known = id.and_then(|id| Some((id, self.state.units.index_of(id)?)));
        let update = PoseUpdate::read(held, &codec, r)?;
        let is_usable = current || !matches!(update, PoseUpdate::Unchanged);
        let posed = known.filter(|_| is_usable);
        let pose = posed.and_then(|(id, _)| record_pose(world.history, id, update, tick, held));

        let changed = ComponentSet::read(r)?;
        let unit_index = known.map(|it| it.1).filter(|_| current);
        let unit = match unit_index {
            Some(unit_index) => &mut self.state.units[unit_index],
            None => blank(&mut self.discard, rules)?,
        };
        let was_alive = unit.is_alive();
        let outcome = changed.iter().try_for_each(|it| it.read(unit, &codec, r));
        if was_alive && !unit.is_alive() {
            unit.fell_at = tick;
        }
        // Even after a fault, what is derived must match what has been read.
        if let Some(unit_index) = unit_index {
            self.finish_record(unit_index, pose, changed, tick, world);
        }
        outcome
    }

    /// Gives a handle to a unit, and adds the unit unless it is known already.
    fn introduce(&mut self, handle: usize, body: Body, rules: &Rules, tick: u64) {
        self.handles
            .resize(self.handles.len().max(handle + 1), None);
        self.handles[handle] = Some(body.id);
        if self.state.units.index_of(body.id).is_some() {
            return;
        }
        let slot = body.id.slot();
        self.remotes
            .resize(self.remotes.len().max(slot + 1), Remote::default());
        self.remotes[slot] = Remote {
            appeared: tick,
            ..Remote::default()
        };
        self.others_changed = tick;
        let unit_index = self.state.units.insert(rules, body);
        let unit = &mut self.state.units[unit_index];
        unit.access = Visible::All;
        // Times are divided by these, so they need a neutral value where they are not told.
        for speed in rules
            .lanes
            .defs
            .iter()
            .flat_map(|it| [it.cast_speed(), it.cooldown_speed()])
        {
            unit.stats[speed.index()] = 1.0;
        }
    }

    /// Brings what is derived up to date with a record that has just been read.
    fn finish_record(
        &mut self,
        unit_index: UnitIndex,
        pose: Option<Pose>,
        changed: ComponentSet,
        tick: u64,
        world: &ClientWorld<'_>,
    ) {
        let unit = &mut self.state.units[unit_index];
        let remote = &mut self.remotes[unit.id.slot()];
        unit.as_of = tick;
        if let Some(pose) = pose {
            if unit.discontinuities != pose.discontinuities {
                self.others_changed = tick;
            }
            pose::apply(pose, unit);
        }
        if !unit.is_alive() {
            remote.died = tick;
        }
        for component in changed.iter() {
            remote.components[component as usize] = tick;
        }
        if changed.iter().any(|it| it.affects_stats(world.rules)) {
            self.state.tick = tick;
            self.state.derive(world.rules, world.config, unit_index);
        }
    }

    /// Call it when a whole snapshot has come: every unit that it left out stands where it stood.
    pub fn repeat_poses(&self, tick: u64, history: &mut History) {
        for unit in self.state.units.iter().filter(|unit| unit.as_of < tick) {
            record_pose(
                history,
                unit.id,
                PoseUpdate::Unchanged,
                tick,
                PoseBaseline::default(),
            );
        }
    }
}

/// Adds a pose to a unit's track, unless the pose that it is relative to is missing.
#[inline(always)]
fn record_pose(
    history: &mut History,
    id: UnitId,
    update: PoseUpdate,
    tick: u64,
    baseline: PoseBaseline,
) -> Option<Pose> {
    let pose = update.resolve(history.track(id), tick, baseline)?;
    history.insert(id, tick, pose);
    Some(pose)
}

/// A unit to read components into that nobody will look at.
fn blank<'a>(spare: &'a mut Option<Unit>, rules: &Rules) -> Decoded<&'a mut Unit> {
    let unit_type = rules
        .all::<UnitTypeId>()
        .next()
        .ok_or(Malformed::UnknownDefinition)?;
    let body = Body::new(UnitId::UNKNOWN, unit_type, Team::default());
    let unit = spare.get_or_insert_with(|| Unit::with_body(body));
    unit.reset(rules, body);
    Ok(unit)
}

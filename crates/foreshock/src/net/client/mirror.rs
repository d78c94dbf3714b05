//! The newest that a client has heard of others.

use std::collections::VecDeque;

use crate::limits::OBJECTS_MAX;
use crate::net::wire::bits::Reader;
use crate::net::wire::objects::News;
use crate::net::wire::units::{Basis, Codec, Facet, PoseUpdate, read_changes};
use crate::rules::Rules;
use crate::rules::defs::Visible;
use crate::rules::table::{Definition, StatId, UnitTypeId};
use crate::space::Vec3;
use crate::state::State;
use crate::state::history::{History, Pose};
use crate::state::ids::{Team, UnitId};
use crate::state::object::Object;
use crate::state::time::Time;
use crate::state::unit::{Body, Unit};
use crate::state::units::UnitIndex;
use crate::world::World;

/// The last tick on which each thing was heard of a unit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Remote {
    pub appeared: u64,
    pub died: u64,
    /// Its effects or stats.
    pub changed: u64,
    pub resources_changed: u64,
}

#[derive(Debug, Default)]
pub(super) struct Mirror {
    /// Other units only.
    pub state: State,
    /// By slot.
    remotes: Vec<Remote>,
    pub objects: Sightings,
    /// The last tick on which a unit appeared, vanished, died or leapt.
    pub roster_changed: u64,
    /// The last tick for which some pose did not arrive in order.
    pub last_gap: u64,
    /// Takes the facets of a record that is out of date.
    discard: Option<Unit>,
}

impl Mirror {
    pub fn remote(&self, unit: UnitId) -> Remote {
        self.remotes.get(unit.slot()).copied().unwrap_or_default()
    }

    /// Reads one unit's record. Of one that is not `current`, only the pose is kept.
    pub fn read_unit(
        &mut self,
        (slot, basis): (u16, Basis),
        tick: u64,
        current: bool,
        world: &mut World,
        r: &mut Reader<'_>,
    ) -> Option<()> {
        let (rules, history) = (&*world.rules, &mut world.history);
        let codec = Codec {
            rules,
            rate: world.config.rate,
            tick,
        };
        let mut known = self.state.units.in_slot(slot.into());
        let age = match basis {
            Basis::Gone => {
                if let Some((id, _)) = known.filter(|_| current) {
                    self.state.units.remove(id);
                    history.forget(id);
                    self.roster_changed = tick;
                }
                return Some(());
            }
            Basis::Nothing => {
                let body = codec.read_identity(slot, r)?;
                known = known.filter(|it| it.0 == body.id);
                if known.is_none()
                    && current
                    && world
                        .mode
                        .own_unit()
                        .is_none_or(|own| own.slot() != body.id.slot())
                {
                    known = Some((body.id, self.introduce(body, rules, tick)));
                }
                0
            }
            Basis::Age(age) => age,
        };
        let update = codec.read_pose(age, r)?;
        let pose = known.and_then(|(id, _)| place(history, id, update, tick, age, current));
        let changes = read_changes(r)?;
        let unit_index = known.map(|it| it.1).filter(|_| current);
        let unit = match unit_index {
            Some(unit_index) => &mut self.state.units[unit_index],
            None => blank(&mut self.discard, rules)?,
        };
        let mut read = Facet::ALL.into_iter().zip(changes).filter(|it| it.1);
        let outcome = read.try_for_each(|(facet, _)| facet.read(unit, &codec, r));
        if let Some(unit_index) = unit_index {
            self.settle(unit_index, pose, changes, tick, world);
        }
        outcome
    }

    fn introduce(&mut self, body: Body, rules: &Rules, tick: u64) -> UnitIndex {
        let slot = body.id.slot();
        self.remotes
            .resize(self.remotes.len().max(slot + 1), Remote::default());
        self.remotes[slot] = Remote {
            appeared: tick,
            ..Remote::default()
        };
        self.roster_changed = tick;
        let unit_index = self.state.units.insert(rules, body);
        let unit = &mut self.state.units[unit_index];
        unit.access = Visible::All;
        // Times are divided by these, so they need a neutral value where they are not told.
        for speed in [StatId::CAST_SPEED, StatId::COOLDOWN_SPEED] {
            unit.stats[speed.index()] = 1.0;
        }
        unit_index
    }

    /// Brings what is derived up to date with a record that has just been read.
    fn settle(
        &mut self,
        unit_index: UnitIndex,
        pose: Option<Pose>,
        changes: [bool; Facet::COUNT],
        tick: u64,
        world: &World,
    ) {
        let unit = &mut self.state.units[unit_index];
        let remote = &mut self.remotes[unit.id.slot()];
        unit.as_of = tick;
        if let Some(pose) = pose {
            (unit.position, unit.life) = (pose.feet().bounded(), pose.life);
            unit.facing = pose.facing();
            if std::mem::replace(&mut unit.discontinuities, pose.discontinuities)
                != pose.discontinuities
            {
                self.roster_changed = tick;
            }
        }
        if !unit.is_alive() {
            remote.died = tick;
        }
        let resources = changes[Facet::Resources as usize];
        if resources {
            remote.resources_changed = tick;
        }
        let changed = changes[Facet::Effects as usize] || changes[Facet::Stats as usize];
        if changed {
            remote.changed = tick;
        }
        if changed || (resources && world.rules.stats_read_resources()) {
            self.state.tick = tick;
            self.state.derive(&world.rules, &world.config, unit_index);
        }
    }

    /// A whole snapshot has come: every unit that it left out stands where it stood.
    pub fn hold_poses(&self, tick: u64, history: &mut History) {
        for unit in self.state.units.iter().filter(|unit| unit.as_of < tick) {
            place(history, unit.id, PoseUpdate::Unchanged, tick, 0, true);
        }
    }
}

impl Rules {
    fn stats_read_resources(&self) -> bool {
        self.stats_read_effects || self.resources.defs.iter().any(|def| def.feeds_stats)
    }
}

/// Adds a pose to a unit's track, if what it is relative to is there.
fn place(
    history: &mut History,
    id: UnitId,
    update: PoseUpdate,
    tick: u64,
    age: u16,
    current: bool,
) -> Option<Pose> {
    let pose = match update {
        PoseUpdate::Absolute(pose) => pose,
        PoseUpdate::Unchanged => history.track(id).filter(|_| current)?.newest().1,
        PoseUpdate::Relative(change) => PoseUpdate::apply(
            change,
            history.track(id)?.get(tick.checked_sub(age.into())?)?,
        ),
    };
    history.insert(id, tick, pose);
    Some(pose)
}

fn blank<'a>(spare: &'a mut Option<Unit>, rules: &Rules) -> Option<&'a mut Unit> {
    let body = Body::new(UnitId::UNKNOWN, UnitTypeId::from_index(0), Team::default());
    rules.units.get(body.unit_type)?;
    let unit = spare.get_or_insert_with(|| Unit::with_body(body));
    unit.reset(rules, body);
    Some(unit)
}

/// Others' objects, as they are at the view time.
#[derive(Debug, Default)]
pub(super) struct Sightings {
    /// By serial.
    pub objects: Vec<Object>,
    /// Changes of course that the view time has not reached, oldest first.
    turns: VecDeque<Object>,
}

impl Sightings {
    pub fn hear(&mut self, serial: u64, news: News) {
        let found = self.objects.binary_search_by_key(&serial, |it| it.serial);
        let full = self.objects.len() + self.turns.len() >= 2 * OBJECTS_MAX;
        match (news, found) {
            (News::Ended(tick), Ok(index)) => self.objects[index].expires = Time::of_tick(tick),
            (News::Flies(object), Ok(index)) if !full => {
                self.objects[index].expires = Time::NEVER;
                self.turns.push_back(object);
            }
            (News::Flies(object), Err(index)) if !full => self.objects.insert(index, object),
            _ => {}
        }
    }

    pub fn advance(&mut self, viewed: Time) {
        self.turns.retain(|turn| {
            let reached = Time::of_tick(turn.turned) <= viewed + Time::TICK;
            if reached
                && let Ok(index) = self
                    .objects
                    .binary_search_by_key(&turn.serial, |it| it.serial)
            {
                let Object { born, expires, .. } = self.objects[index];
                self.objects[index] = Object {
                    born,
                    expires,
                    ..*turn
                };
            }
            !reached
        });
        self.objects.retain(|object| object.expires > viewed);
    }

    fn barriers<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a Object> {
        self.objects
            .iter()
            .filter(|it| rules.objects[it.object_type].intercepts.is_some())
    }

    pub fn has_barrier(&self, rules: &Rules) -> bool {
        self.barriers(rules).next().is_some()
    }

    /// Puts the barriers that still stand in the way of predicted shots.
    pub fn raise_barriers(&self, rules: &Rules, state: &mut State) {
        for barrier in self.barriers(rules).filter(|it| it.expires == Time::NEVER) {
            let mut barrier = *barrier;
            if let Some(unit) = barrier.attached.and_then(|id| state.units.get(id)) {
                barrier.trajectory.from = unit.capsule_at(rules, unit.position).centre();
                (barrier.trajectory.velocity, barrier.heading) = (Vec3::ZERO, unit.facing);
            }
            state.objects.push(barrier);
        }
    }
}

//! Solid objects as scenery: where they are now, and where they were on recent ticks.
//!
//! Server and client keep the same exact legs of each solid's way, so that a player's movement and
//! shots meet the same scenery on both.

use super::ids::UnitId;
use super::object::{Objects, Trajectory};
use super::time::{Rate, Time};
use crate::limits::SOLIDS_MAX;
use crate::rules::Rules;
use crate::space::{Block, Vec3, Volume};

/// A solid object, for as long as it keeps one trajectory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Solid {
    /// The id of its object's path, which its source's client knows too.
    pub id: u64,
    /// Its object's, by which other clients know that.
    pub serial: u64,
    pub source: UnitId,
    /// Level, and of length 1.
    pub heading: Vec3,
    pub volume: Volume,
    pub trajectory: Trajectory,
}

impl Solid {
    #[inline]
    pub fn block(&self, time: Time, rate: Rate) -> Block {
        Block {
            centre: (self.trajectory).position(time.max(self.trajectory.since), rate),
            heading: self.heading,
            volume: self.volume,
        }
    }

    /// Lists the solids among some objects, in order of id. Returns the source of the first that is
    /// past [`SOLIDS_MAX`].
    pub fn list(objects: &Objects, rules: &Rules, solids: &mut Vec<Self>) -> Option<UnitId> {
        let objects = objects.iter().filter(|it| !it.ended && !it.inert);
        let mut objects = objects.filter(|it| rules.objects[it.object_type].is_solid);
        solids.clear();
        solids.extend(objects.by_ref().take(SOLIDS_MAX).map(|object| Self {
            id: object.path.id,
            serial: object.serial,
            source: object.credit.source,
            heading: object.heading.flat().normalized().unwrap_or(Vec3::X),
            volume: object.volume,
            trajectory: object.trajectory,
        }));
        solids.sort_unstable_by_key(|it| it.id);
        objects.next().map(|it| it.credit.source)
    }
}

/// A solid as it was after each of some ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leg {
    /// Counts up through a server's legs.
    pub serial: u64,
    pub solid: Solid,
    pub first_tick: u64,
    /// The first tick after which it was otherwise, once there is one.
    pub end_tick: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SolidHistory {
    /// In order of serial.
    pub legs: Vec<Leg>,
    serials: u64,
    /// Scratch: whether each present solid has a leg.
    has_leg: Vec<bool>,
}

impl SolidHistory {
    pub fn at(&self, tick: u64) -> impl Iterator<Item = &Solid> {
        let holds =
            move |leg: &&Leg| (leg.first_tick..leg.end_tick.unwrap_or(u64::MAX)).contains(&tick);
        self.legs.iter().filter(holds).map(|leg| &leg.solid)
    }

    /// Takes the solids after `tick`, and forgets what ended more than `kept` ticks before.
    pub fn record(&mut self, tick: u64, solids: &[Solid], kept: u64) {
        self.legs
            .retain(|leg| leg.end_tick.is_none_or(|end| end + kept > tick));
        self.has_leg.clear();
        self.has_leg.resize(solids.len(), false);
        for leg in self.legs.iter_mut().filter(|leg| leg.end_tick.is_none()) {
            match solids.binary_search_by_key(&leg.solid.id, |it| it.id) {
                Ok(index) if solids[index] == leg.solid => self.has_leg[index] = true,
                _ => leg.end_tick = Some(tick),
            }
        }
        for (solid, _) in solids.iter().zip(&self.has_leg).filter(|it| !it.1) {
            self.serials += 1;
            self.legs.push(Leg {
                serial: self.serials,
                solid: *solid,
                first_tick: tick,
                end_tick: None,
            });
        }
    }

    /// Adds a leg of a saved world.
    pub fn restore(&mut self, leg: Leg) {
        self.serials = self.serials.max(leg.serial);
        self.set(leg.serial, Some(leg));
    }

    /// On a client, takes the server's word for a leg. `None` forgets it.
    pub fn set(&mut self, serial: u64, leg: Option<Leg>) {
        // Only a broken server can send this many.
        let is_full = self.legs.len() >= 64 * SOLIDS_MAX;
        match (self.legs.binary_search_by_key(&serial, |it| it.serial), leg) {
            (Ok(index), Some(leg)) => self.legs[index] = leg,
            (Ok(index), None) => _ = self.legs.remove(index),
            (Err(index), Some(leg)) if !is_full => self.legs.insert(index, leg),
            (Err(_), _) => {}
        }
    }
}

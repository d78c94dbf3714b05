//! Others' objects, as a client knows them.

use std::collections::VecDeque;

use crate::limits::OBJECTS_MAX;
use crate::net::replication::objects::ObjectUpdate;
use crate::rules::Rules;
use crate::state::State;
use crate::state::object::Object;
use crate::state::time::Time;
use crate::world::display::RemoteObject;

/// An object that was stopped on this screen is drawn again if the server turns it this much later.
const REPRIEVE: Time = Time(6 * Time::TICK.0);

#[derive(Debug, Default)]
pub(super) struct RemoteObjects {
    /// In order of serial.
    pub objects: Vec<RemoteObject>,
    /// Changes of trajectory that their objects are not yet drawn past, oldest first.
    turns: VecDeque<RemoteObject>,
}

impl RemoteObjects {
    pub fn apply(&mut self, serial: u64, update: ObjectUpdate) {
        let found = self
            .objects
            .binary_search_by_key(&serial, |it| it.object.serial);
        // Only a broken server can send this many.
        let full = self.objects.len() + self.turns.len() >= 2 * OBJECTS_MAX;
        match (update, found) {
            (ObjectUpdate::Ended(tick), Ok(index)) => {
                self.objects[index].object.expires = Time::of_tick(tick)
            }
            (ObjectUpdate::Flies(remote), Ok(index)) if !full => {
                self.objects[index].object.expires = Time::NEVER;
                self.turns.push_back(remote);
            }
            (ObjectUpdate::Flies(remote), Err(index)) if !full => {
                self.objects.insert(index, remote)
            }
            _ => {}
        }
    }

    /// Moves the view time on: takes the turns that have been reached, and drops what has ended.
    pub fn advance(&mut self, viewed: Time) {
        self.turns.retain(|turn| {
            let serial = turn.object.serial;
            let Ok(index) = self
                .objects
                .binary_search_by_key(&serial, |it| it.object.serial)
            else {
                return false;
            };
            let (old, turned) = (&mut self.objects[index], Time::of_tick(turn.object.turned));
            let reached =
                turned <= old.lead.map_or(viewed, |it| it.times[1].max(viewed)) + Time::TICK;
            if reached {
                let Object { born, expires, .. } = old.object;
                old.object = Object {
                    born,
                    expires,
                    ..turn.object
                };
                (old.rewind, old.flight_ends) = (turn.rewind, turn.flight_ends);
                if turned > old.stopped + REPRIEVE {
                    (old.stopped, old.has_touched) = (Time::NEVER, false);
                }
            }
            !reached
        });
        self.objects.retain(|it| it.object.expires > viewed);
    }

    fn barriers<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a Object> {
        self.objects
            .iter()
            .map(|it| &it.object)
            .filter(|it| rules.objects[it.object_type].is_obstacle())
    }

    pub fn has_barrier(&self, rules: &Rules) -> bool {
        self.barriers(rules).next().is_some()
    }

    /// Adds the barriers that still stand to a predicted state, where they stop its shots.
    pub fn raise_barriers(&self, rules: &Rules, state: &mut State) {
        for barrier in self.barriers(rules).filter(|it| it.expires == Time::NEVER) {
            state.objects.push(*barrier);
        }
    }
}

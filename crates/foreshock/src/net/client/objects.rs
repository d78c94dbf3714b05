//! Others' objects, as a client knows them.

use std::collections::VecDeque;

use crate::limits::OBJECTS_MAX;
use crate::net::replication::objects::ObjectUpdate;
use crate::rules::Rules;
use crate::state::State;
use crate::state::object::Object;
use crate::state::time::Time;

/// Each has the trajectory that it had at the view time, which is behind the newest snapshot.
#[derive(Debug, Default)]
pub(super) struct RemoteObjects {
    /// In order of serial.
    pub objects: Vec<Object>,
    /// Changes of trajectory that the view time has not reached, oldest first.
    turns: VecDeque<Object>,
}

impl RemoteObjects {
    pub fn apply(&mut self, serial: u64, update: ObjectUpdate) {
        let found = self.objects.binary_search_by_key(&serial, |it| it.serial);
        // Only a broken server can send this many.
        let full = self.objects.len() + self.turns.len() >= 2 * OBJECTS_MAX;
        match (update, found) {
            (ObjectUpdate::Ended(tick), Ok(index)) => {
                self.objects[index].expires = Time::of_tick(tick)
            }
            (ObjectUpdate::Flies(object), Ok(index)) if !full => {
                self.objects[index].expires = Time::NEVER;
                self.turns.push_back(object);
            }
            (ObjectUpdate::Flies(object), Err(index)) if !full => {
                self.objects.insert(index, object)
            }
            _ => {}
        }
    }

    /// Moves the view time on: takes the turns that it has reached, and drops what has ended.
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

    /// Adds the barriers that still stand to a predicted state, where they stop its shots.
    pub fn raise_barriers(&self, rules: &Rules, state: &mut State) {
        for barrier in self.barriers(rules).filter(|it| it.expires == Time::NEVER) {
            state.objects.push(*barrier);
        }
    }
}

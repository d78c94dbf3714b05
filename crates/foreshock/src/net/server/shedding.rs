//! Chooses what a player predicts when it has more objects, delays and effects than its owner
//! state can hold.

use crate::limits::OWNED_WORDS_MAX;
use crate::net::replication::owner_state::OwnedEntity;
use crate::state::State;
use crate::state::time::Time;

/// One player's choice for one tick.
#[derive(Debug, Default)]
pub(super) struct Shedding {
    /// What its owner state holds, in the order given.
    pub kept: Vec<OwnedEntity>,
    /// The serials of its objects that it is sent like those of others, in order.
    shed_objects: Vec<u64>,
    /// Each rank with a place in `kept`.
    ranks: Vec<(Rank, usize)>,
}

impl Shedding {
    pub fn clear(&mut self) {
        self.kept.clear();
        self.shed_objects.clear();
    }

    /// Takes the entities, with objects in order of serial. True if some had to be left out.
    pub fn choose(&mut self, state: &State, entities: impl Iterator<Item = OwnedEntity>) -> bool {
        self.clear();
        self.kept.extend(entities);
        let words = self.kept.iter().map(|it| it.words(state));
        if words.sum::<usize>() <= OWNED_WORDS_MAX {
            return false;
        }

        self.ranks.clear();
        let ranks = self.kept.iter().map(|it| Rank::of(*it, state));
        self.ranks.extend(ranks.zip(0..));
        // Of two alike, the later in the list is the newer.
        self.ranks
            .sort_unstable_by_key(|(rank, place)| (*rank, std::cmp::Reverse(*place)));
        let mut room = OWNED_WORDS_MAX;
        self.ranks.retain(|(_, place)| {
            let left = room.checked_sub(self.kept[*place].words(state));
            room = left.unwrap_or(room);
            left.is_some()
        });

        self.ranks.sort_unstable_by_key(|(_, place)| *place);
        let (mut chosen, mut places) = (self.ranks.iter().peekable(), 0..);
        self.kept.retain(|entity| {
            let place = places.next();
            let fits = chosen.next_if(|it| Some(it.1) == place).is_some();
            if let OwnedEntity::Object(index) = *entity
                && !fits
            {
                self.shed_objects.push(state.objects[index as usize].serial);
            }
            fits
        });
        true
    }

    pub fn has_shed_objects(&self) -> bool {
        !self.shed_objects.is_empty()
    }

    pub fn has_shed(&self, object_serial: u64) -> bool {
        self.shed_objects.binary_search(&object_serial).is_ok()
    }
}

/// Entities of a lower rank are more worth predicting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// It neither moves nor has a pulse or step to come, like an arrow in a wall.
    dormant: bool,
    /// Its age, or for a delay its wait.
    distance: Time,
}

impl Rank {
    fn of(entity: OwnedEntity, state: &State) -> Self {
        let now = state.now();
        let (dormant, distance) = match entity {
            OwnedEntity::Object(index) => {
                let object = &state.objects[index as usize];
                let rests = object.attached.is_none() && object.trajectory.is_still();
                (rests && object.next_pulse >= Time::NEVER, now - object.born)
            }
            OwnedEntity::Delay(index) => (false, state.delays[index as usize].frame.time - now),
            OwnedEntity::Effect(unit_index, index) => {
                let effect = &state.units[unit_index].effects[usize::from(index)];
                (effect.next_pulse >= Time::NEVER, now - effect.applied)
            }
        };
        Self { dormant, distance }
    }
}

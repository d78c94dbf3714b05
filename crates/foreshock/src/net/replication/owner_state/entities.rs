//! The objects, delays and effects on others that belong to a player.

use crate::net::buckets::Buckets;
use crate::state::State;
use crate::state::codec::StateCodec;
use crate::state::delay::Delay;
use crate::state::effect::Effect;
use crate::state::ids::UnitId;
use crate::state::object::{HitRecord, Object};
use crate::state::units::UnitIndex;

/// Where one of a player's entities is in the state. It is valid until the next step.
#[derive(Clone, Copy, Debug)]
pub(crate) enum OwnedEntity {
    Object(u32),
    Delay(u32),
    Effect(UnitIndex, u16),
}

impl OwnedEntity {
    /// How many words of an owner state it takes, at most.
    pub fn words(self, state: &State) -> usize {
        2 + match self {
            Self::Object(index) => {
                Object::WORDS + state.objects.hit_records(index as usize).len() * HitRecord::WORDS
            }
            Self::Delay(_) => Delay::WORDS,
            Self::Effect(..) => UnitId::WORDS + Effect::WORDS,
        }
    }

    /// The unit that it is on or follows. A player that cannot see that unit is not sent it.
    pub fn bearer(self, state: &State) -> Option<UnitId> {
        match self {
            Self::Object(index) => state.objects[index as usize].attached,
            Self::Delay(_) => None,
            Self::Effect(unit_index, _) => Some(state.units[unit_index].id),
        }
    }

    /// Finds the entities of all players in one pass. `owner` gives a source's key in `all`.
    pub fn collect(
        all: &mut Buckets<Self>,
        state: &State,
        owner: impl Fn(UnitId) -> Option<usize>,
    ) {
        let mut add = |source: UnitId, entity: Self| {
            if let Some(owner) = owner(source) {
                all.push(owner, entity);
            }
        };
        for (object, index) in state.objects.iter().zip(0..) {
            add(object.credit.source, Self::Object(index));
        }
        for (delay, index) in state.delays.iter().zip(0..) {
            add(delay.frame.credit.source, Self::Delay(index));
        }
        for (unit_index, unit) in state.units.indices().zip(state.units.iter()) {
            for (effect, index) in unit.effects.iter().zip(0..) {
                if effect.credit.source != unit.id {
                    add(effect.credit.source, Self::Effect(unit_index, index));
                }
            }
        }
    }
}

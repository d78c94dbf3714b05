//! Takes an owner state from the server's world.

use smallvec::SmallVec;

use super::{DELAY, EFFECT, KIND_BITS, OBJECT, OwnedEntity, OwnerState, UNIT, VITALS};
use crate::rules::Rules;
use crate::rules::table::{Definition, ResourceId};
use crate::state::State;
use crate::state::codec::{StateCodec, StateWriter};
use crate::state::credit::Credit;
use crate::state::effect::Effect;
use crate::state::ids::{Path, UnitId};
use crate::state::object::Object;
use crate::state::time::Time;
use crate::state::unit::{Body, Pool, Unit};
use crate::state::units::UnitIndex;

impl OwnerState {
    /// Replaces this with the state of one unit and its entities. Units for which `sees` is false
    /// are left blank. `stream_end` is where this tick's reports end in the reliable stream.
    pub fn capture(
        &mut self,
        rules: &Rules,
        state: &State,
        unit_index: UnitIndex,
        entities: impl Iterator<Item = OwnedEntity>,
        stream_end: u64,
        sees: impl Fn(UnitId) -> bool,
    ) {
        let (unit, mut entities) = (&state.units[unit_index], entities.peekable());
        let objects = std::iter::from_fn(|| {
            entities.next_if_map(|entity| match entity {
                OwnedEntity::Object(index) => Ok(index as usize),
                other => Err(other),
            })
        });
        self.capture_foreseeable(state, unit, objects, &sees);
        let mut writer = Capture { owned: self, sees };
        writer.record(VITALS, 0, |writer| {
            writer.word(stream_end);
            writer.value(&unit.next_serial);
            writer.value(&unit.pools[ResourceId::HEALTH.index()]);
        });
        for effect in &unit.effects {
            let own = effect.credit.source == unit.id;
            writer.effect(
                unit.id,
                &if own {
                    *effect
                } else {
                    for_bearer(effect, rules)
                },
            );
        }
        for entity in entities {
            match entity {
                OwnedEntity::Object(index) => writer.object(state, index as usize),
                OwnedEntity::Delay(index) => {
                    let delay = &state.delays[index as usize];
                    writer.record(DELAY, delay.frame.path.id, |writer| writer.value(delay));
                }
                OwnedEntity::Effect(unit_index, index) => {
                    let bearer = &state.units[unit_index];
                    writer.effect(bearer.id, &bearer.effects[usize::from(index)]);
                }
            }
        }
    }

    /// Replaces this with the records that a forecast covers: the unit's and its objects'.
    pub(super) fn capture_foreseeable(
        &mut self,
        state: &State,
        unit: &Unit,
        objects: impl Iterator<Item = usize>,
        sees: impl Fn(UnitId) -> bool,
    ) {
        self.clear();
        self.tick = Some(state.tick);
        let body = Body {
            next_serial: 0,
            ..unit.body
        };
        let mut pools = SmallVec::<[Pool; 8]>::from_slice(&unit.pools);
        pools[ResourceId::HEALTH.index()] = Pool::default();
        let mut writer = Capture { owned: self, sees };
        writer.record(UNIT, 0, |writer| unit.put_with(&body, &pools, writer));
        objects.for_each(|index| writer.object(state, index));
        self.foreseeable = (self.words.len(), self.records);
    }
}

/// Writes words, leaving blank the units that the player may not know of.
struct Capture<'a, F> {
    owned: &'a mut OwnerState,
    sees: F,
}

/// The words of one value. Their number is a constant, so the compiler can drop the bounds checks.
struct ValueSink<'a, F> {
    words: &'a mut [u64],
    filled: usize,
    sees: &'a F,
}

impl<F: Fn(UnitId) -> bool> StateWriter for ValueSink<'_, F> {
    #[inline(always)]
    fn word(&mut self, word: u64) {
        self.words[self.filled] = word;
        self.filled += 1;
    }

    #[inline(always)]
    fn unit(&mut self, id: UnitId) {
        let shown = if (self.sees)(id) { id } else { UnitId::UNKNOWN };
        self.word(shown.to_bits().into());
    }
}

impl<F: Fn(UnitId) -> bool> StateWriter for Capture<'_, F> {
    #[inline]
    fn word(&mut self, word: u64) {
        self.owned.words.push(word);
    }

    fn unit(&mut self, id: UnitId) {
        self.value(&id);
    }

    #[inline]
    fn value<T: StateCodec>(&mut self, value: &T) {
        let (start, words) = (self.len(), &mut self.owned.words);
        words.resize(start + T::WORDS, 0);
        value.put(&mut ValueSink {
            words: &mut words[start..][..T::WORDS],
            filled: 0,
            sees: &self.sees,
        });
    }
}

impl<F: Fn(UnitId) -> bool> Capture<'_, F> {
    fn len(&self) -> usize {
        self.owned.words.len()
    }

    fn record(&mut self, kind: u64, key: u64, put: impl FnOnce(&mut Self)) {
        let header = self.len();
        self.owned.words.extend([0, kind]);
        put(self);
        self.owned.close_record(header, key << KIND_BITS | kind);
    }

    fn effect(&mut self, bearer: UnitId, effect: &Effect) {
        let key = u64::from(bearer.to_bits()) << 16 ^ u64::from(effect.serial);
        self.record(EFFECT, key, |writer| {
            writer.unit(bearer);
            writer.value(effect);
        });
    }

    fn object(&mut self, state: &State, index: usize) {
        let (object, hit_records) = (&state.objects[index], state.objects.hit_records(index));
        self.record(OBJECT, object.path.id, |writer| {
            let (serial, turned) = (0, 0);
            writer.value(&Object {
                serial,
                turned,
                ..*object
            });
            for touch in hit_records {
                let unit = u32::try_from(touch.with).ok().and_then(UnitId::from_bits);
                if unit.is_none_or(&writer.sees) {
                    writer.value(touch);
                }
            }
        });
    }
}

/// Another unit's effect on the player, cut down to what its modifiers, tags and procs read. Its
/// roll key would let the player foresee that unit's rolls.
fn for_bearer(effect: &Effect, rules: &Rules) -> Effect {
    let needed = rules.disclosure.effect(effect.effect_type).bearer_captures;
    let mut captures = effect.captures;
    for (place, value) in captures.values.iter_mut().enumerate() {
        if needed >> place & 1 == 0 {
            *value = 0.0;
        }
    }
    Effect {
        captures,
        inert: true,
        credit: Credit::new(effect.credit.source, effect.credit.team),
        path: Path::default(),
        next_pulse: Time::NEVER,
        every: Time::NEVER,
        pulses: 0,
        ..*effect
    }
}

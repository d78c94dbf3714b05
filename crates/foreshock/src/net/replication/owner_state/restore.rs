//! Puts an owner state into a client's world.

use super::{DELAY, EFFECT, OBJECT, OwnerState, UNIT, VITALS, hash};
use crate::net::wire::{Decoded, Malformed};
use crate::rules::Rules;
use crate::rules::table::{Definition, ResourceId};
use crate::state::State;
use crate::state::codec::{StateError, StateReader};
use crate::state::delay::Delay;
use crate::state::effect::Effect;
use crate::state::ids::UnitId;
use crate::state::object::HitRecord;
use crate::state::settings::Config;
use crate::state::unit::Body;
use crate::state::units::UnitIndex;

const INVALID: Malformed = Malformed::OwnerState;

impl From<StateError> for Malformed {
    fn from(error: StateError) -> Self {
        match error {
            StateError::UnknownDefinition => Self::UnknownDefinition,
            StateError::Truncated | StateError::InvalidValue => INVALID,
        }
    }
}

impl OwnerState {
    /// The unit that it is the state of.
    pub fn unit(&self, rules: &Rules) -> Decoded<UnitId> {
        let Some([UNIT, words @ ..]) = self.each_record().next() else {
            return Err(INVALID);
        };
        Ok(StateReader { words, rules }.take::<Body>()?.id)
    }

    /// The units that its effects are on.
    #[cfg(feature = "unstable")]
    pub fn bearers(&self) -> impl Iterator<Item = UnitId> {
        self.each_record().filter_map(|record| match record {
            [EFFECT, bearer, ..] => UnitId::from_bits(*bearer as u32),
            _ => None,
        })
    }

    /// Adds the unit `own` and its entities to a state that holds the other units.
    ///
    /// An effect whose bearer the client has not heard of yet is left out. The sum of the hashes of
    /// those is returned, so that a test can still account for every record.
    pub fn restore(
        &self,
        own: UnitId,
        rules: &Rules,
        config: &Config,
        state: &mut State,
    ) -> Decoded<u64> {
        state.tick = self.tick.ok_or(INVALID)?;
        let mut records = self.each_record();
        let Some([UNIT, words @ ..]) = records.next() else {
            return Err(INVALID);
        };
        let own_index = restore_unit(own, &mut StateReader { words, rules }, state)?;

        let mut left_out = 0u64;
        for record in records {
            let (kind, words) = record.split_first().ok_or(INVALID)?;
            let mut reader = StateReader { words, rules };
            match *kind {
                VITALS => {
                    let (unit, (_stream_end, next_serial)) =
                        (&mut state.units[own_index], reader.take::<(u64, u32)>()?);
                    unit.next_serial = unit.next_serial.max(next_serial);
                    unit.pools[ResourceId::HEALTH.index()] = reader.take()?;
                }
                EFFECT => match restore_effect(reader.take()?, config, state) {
                    Some(unit_index) if unit_index != own_index => {
                        state.derive(rules, config, unit_index)
                    }
                    Some(_) => {}
                    None => left_out = left_out.wrapping_add(hash(record)),
                },
                OBJECT => {
                    let index = state.objects.push(reader.take()?);
                    let hit_records = std::iter::from_fn(|| reader.take::<HitRecord>().ok());
                    state.objects.hit_records_mut(index).extend(hit_records);
                }
                DELAY => state.delays.push_back(reader.take::<Delay>()?),
                _ => return Err(INVALID),
            }
        }
        state.derive(rules, config, own_index);
        Ok(left_out)
    }
}

fn restore_unit(
    own: UnitId,
    reader: &mut StateReader<'_>,
    state: &mut State,
) -> Decoded<UnitIndex> {
    let mut body: Body = reader.take()?;
    if body.id != own {
        return Err(INVALID);
    }
    // A step takes these for granted, and a forged state could break them.
    body.last_input_tick = body.last_input_tick.min(state.tick);
    body.control.stamp = body.control.stamp.min(state.tick);
    body.control.input = body.control.input.sanitised();
    let unit_index = state.units.insert(reader.rules, body);
    state.units[unit_index].take_lists(reader)?;
    Ok(unit_index)
}

/// The exact effect replaces the summary that came with its bearer's record, so that it counts once.
/// Gives the bearer, if the client knows of it.
fn restore_effect(
    (bearer, mut effect): (UnitId, Effect),
    config: &Config,
    state: &mut State,
) -> Option<UnitIndex> {
    let unit_index = state.units.index_of(bearer)?;
    let unit = &mut state.units[unit_index];
    effect.every = effect.every.max(config.rate.period(0.0));
    unit.next_serial = unit.next_serial.max(effect.serial.saturating_add(1));
    match unit
        .effects
        .binary_search_by_key(&effect.serial, |it| it.serial)
    {
        Ok(index) => unit.effects[index] = effect,
        Err(index) => unit.effects.insert(index, effect),
    }
    Some(unit_index)
}

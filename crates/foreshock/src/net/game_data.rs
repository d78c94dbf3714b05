//! The game's own values on a unit or on the match, and the updates that carry them.

use super::wire::bits::{BitReader, BitWriter};
use super::wire::messages::{read_bytes, write_bytes};
use super::wire::{Decoded, Malformed, within};
use crate::limits::{DATA_BYTES_MAX, DATA_KEY_BYTES_MAX, DATA_KEYS_MAX};
use crate::rules::defs::Visible;
use crate::state::ids::UnitId;

/// Values by name, such as a player's name or the score. The rules never read them.
#[derive(Clone, Debug, Default)]
pub struct GameData {
    /// In order of key.
    entries: Vec<Entry>,
    /// The version of the last change that each audience can see, by [`Visible`].
    changed: [u64; 3],
}

#[derive(Clone, Debug)]
struct Entry {
    key: String,
    value: Vec<u8>,
    visible: Visible,
    version: u64,
}

/// Why a value was not set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// The unit is not in the world.
    #[error("no such unit")]
    UnknownUnit,
    /// The key is longer than [`DATA_KEY_BYTES_MAX`], or the value than [`DATA_BYTES_MAX`].
    #[error("the key or the value is too long")]
    TooLong,
    /// There are [`DATA_KEYS_MAX`] keys already.
    #[error("too many keys")]
    TooManyKeys,
}

impl GameData {
    /// The value of a key. On a client, only one that it may know.
    pub fn get(&self, key: &str) -> Option<&[u8]> {
        Some(&self.entries[self.find(key).ok()?].value)
    }

    /// The value of a key, if it is UTF-8.
    pub fn text(&self, key: &str) -> Option<&str> {
        str::from_utf8(self.get(key)?).ok()
    }

    /// Every key with its value, in order of key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.entries.iter().map(|it| (&*it.key, &*it.value))
    }

    fn find(&self, key: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|it| it.key.as_str().cmp(key))
    }

    /// `version` must be higher than any before. An empty value removes the key.
    pub(super) fn set(
        &mut self,
        key: &str,
        visible: Visible,
        value: &[u8],
        version: u64,
    ) -> Result<(), DataError> {
        if key.len() > DATA_KEY_BYTES_MAX || value.len() > DATA_BYTES_MAX {
            return Err(DataError::TooLong);
        }
        let (place, mut widest) = match self.find(key) {
            Ok(it) if self.entries[it].value == value && self.entries[it].visible == visible => {
                return Ok(());
            }
            Ok(place) => (place, self.entries.remove(place).visible),
            Err(_) if value.is_empty() => return Ok(()),
            Err(_) if self.entries.len() == DATA_KEYS_MAX => return Err(DataError::TooManyKeys),
            Err(place) => (place, visible),
        };
        if !value.is_empty() {
            let entry = Entry {
                key: key.to_owned(),
                value: value.to_vec(),
                visible,
                version,
            };
            self.entries.insert(place, entry);
            widest = widest.max(visible);
        }
        self.changed[..=widest as usize].fill(version);
        Ok(())
    }

    /// The version of what an audience sees. It is 0 if that has always been nothing.
    pub(super) fn version(&self, audience: Visible) -> u64 {
        self.changed[audience as usize]
    }

    /// Writes every key that the audience sees, with the values that are newer than `known`.
    pub(super) fn write(&self, audience: Visible, known: u64, w: &mut BitWriter) {
        for entry in self.entries.iter().filter(|it| it.visible >= audience) {
            w.flag(true);
            write_bytes(entry.key.as_bytes(), w);
            let value = Some(&entry.value).filter(|_| entry.version > known);
            w.maybe(value, |w, value| write_bytes(value, w));
        }
        w.flag(false);
    }

    /// What this becomes by an update that [`write`](Self::write) wrote.
    pub(super) fn updated(&self, r: &mut BitReader<'_>) -> Decoded<Self> {
        let mut entries: Vec<Entry> = Vec::new();
        while r.flag()? {
            within(entries.len(), ..DATA_KEYS_MAX)?;
            let key = String::from_utf8(read_bytes(r, DATA_KEY_BYTES_MAX)?).ok();
            let key = key.filter(|key| entries.last().is_none_or(|last| last.key < *key));
            let key = key.ok_or(Malformed::OutOfRange)?;
            let value = r.maybe(|r| read_bytes(r, DATA_BYTES_MAX))?;
            let value = value.or_else(|| self.get(&key).map(<[u8]>::to_vec));
            entries.push(Entry {
                key,
                value: value.ok_or(Malformed::MissingBaseline)?,
                visible: Visible::All,
                version: 0,
            });
        }
        Ok(Self {
            entries,
            ..Self::default()
        })
    }
}

/// One value for each unit. A unit's is dropped when another takes its slot.
#[derive(Debug, Default)]
pub(super) struct PerUnit<T> {
    by_slot: Vec<Option<(UnitId, T)>>,
}

impl<T: Default> PerUnit<T> {
    pub fn get(&self, unit: UnitId) -> Option<&T> {
        let (id, value) = self.by_slot.get(unit.slot())?.as_ref()?;
        (*id == unit).then_some(value)
    }

    pub fn get_or_default(&mut self, unit: UnitId) -> &mut T {
        let slots = self.by_slot.len().max(unit.slot() + 1);
        self.by_slot.resize_with(slots, || None);
        let place = &mut self.by_slot[unit.slot()];
        place.take_if(|it| it.0 != unit);
        &mut place.get_or_insert_with(|| (unit, T::default())).1
    }

    pub fn remove(&mut self, unit: UnitId) {
        if let Some(place) = self.by_slot.get_mut(unit.slot()) {
            place.take_if(|it| it.0 == unit);
        }
    }

    pub fn clear(&mut self) {
        self.by_slot.clear();
    }
}

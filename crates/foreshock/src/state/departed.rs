//! Units that have left, as they last were, for the formulas of their shots and effects.

use super::ids::UnitId;
use super::unit::Unit;

/// It keeps the memory of the units that it forgets, so that a warm world allocates nothing.
#[derive(Debug, Default)]
pub(crate) struct Departed {
    /// In the order of leaving. Spare units follow.
    list: Vec<Unit>,
    /// Each unit's index in `list`, sorted by id.
    by_id: Vec<(UnitId, usize)>,
    /// Scratch for [`retain`](Self::retain), by index in `list`.
    needed: Vec<bool>,
}

impl Departed {
    pub fn iter(&self) -> std::slice::Iter<'_, Unit> {
        self.list[..self.by_id.len()].iter()
    }

    fn index_of(&self, id: UnitId) -> Option<usize> {
        let place = self.by_id.binary_search_by_key(&id, |it| it.0).ok()?;
        Some(self.by_id[place].1)
    }

    pub fn get(&self, id: UnitId) -> Option<&Unit> {
        self.index_of(id).map(|index| &self.list[index])
    }

    pub fn insert(&mut self, unit: &Unit) {
        debug_assert!(self.get(unit.id).is_none(), "a unit leaves only once");
        let index = self.by_id.len();
        self.store(index, unit);
        let place = self.by_id.partition_point(|it| it.0 < unit.id);
        self.by_id.insert(place, (unit.id, index));
    }

    fn store(&mut self, index: usize, unit: &Unit) {
        match self.list.get_mut(index) {
            Some(spare) => spare.clone_from(unit),
            None => self.list.push(unit.clone()),
        }
    }

    /// Forgets every unit that is not among `ids`.
    pub fn retain(&mut self, ids: impl Iterator<Item = UnitId>) {
        if self.by_id.is_empty() {
            return;
        }
        self.needed.clear();
        self.needed.resize(self.by_id.len(), false);
        for id in ids {
            if let Some(index) = self.index_of(id) {
                self.needed[index] = true;
            }
        }
        self.by_id.clear();
        for index in (0..self.needed.len()).filter(|index| self.needed[*index]) {
            let kept = self.by_id.len();
            self.list.swap(kept, index);
            self.by_id.push((self.list[kept].id, kept));
        }
        self.by_id.sort_unstable();
    }

    pub fn copy_from(&mut self, other: &Self) {
        for (index, unit) in other.iter().enumerate() {
            self.store(index, unit);
        }
        self.by_id.clone_from(&other.by_id);
    }
}

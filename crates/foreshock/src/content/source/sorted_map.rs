//! A small map that is sorted by key.

use std::ops::Index;

/// A sorted list of keys and values. A pack has very many tables of one or two keys, for which a
/// `BTreeMap` would take ten times the memory.
#[derive(Clone, Debug)]
pub(in crate::content) struct SortedMap<V>(Vec<(Box<str>, V)>);

impl<V> SortedMap<V> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    fn position(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(other, _)| (**other).cmp(key))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        Some(&self.0[self.position(key).ok()?].1)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_ok()
    }

    pub fn get_or_insert(&mut self, key: &str, value: V) -> &mut V {
        let index = self.position(key).unwrap_or_else(|index| {
            self.0.insert(index, (key.into(), value));
            index
        });
        &mut self.0[index].1
    }

    pub fn remove(&mut self, key: &str) -> Option<V> {
        Some(self.0.remove(self.position(key).ok()?).1)
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|(key, _)| keep(key));
    }

    pub fn iter(&self) -> std::slice::Iter<'_, (Box<str>, V)> {
        self.0.iter()
    }
}

/// Of two values with one key, the later stays.
impl<V> Extend<(Box<str>, V)> for SortedMap<V> {
    fn extend<T: IntoIterator<Item = (Box<str>, V)>>(&mut self, entries: T) {
        self.0.extend(entries);
        self.0.sort_by(|a, b| a.0.cmp(&b.0));
        self.0.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                std::mem::swap(later, earlier);
            }
            is_same
        });
    }
}

impl<V> FromIterator<(Box<str>, V)> for SortedMap<V> {
    fn from_iter<T: IntoIterator<Item = (Box<str>, V)>>(entries: T) -> Self {
        let entries = entries.into_iter();
        let mut map = Self(Vec::with_capacity(entries.size_hint().0));
        map.extend(entries);
        map
    }
}

impl<V> Index<&str> for SortedMap<V> {
    type Output = V;

    fn index(&self, key: &str) -> &V {
        self.get(key).expect("the key is in the table")
    }
}

impl<V> IntoIterator for SortedMap<V> {
    type Item = (Box<str>, V);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, V> IntoIterator for &'a SortedMap<V> {
    type Item = &'a (Box<str>, V);
    type IntoIter = std::slice::Iter<'a, (Box<str>, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

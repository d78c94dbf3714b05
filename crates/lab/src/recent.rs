//! A map whose entries expire, which keeps memory flat in a long match.

use rustc_hash::FxHashMap;

/// Entries stay for at least this many seconds, and at most twice as long. That is twice the
/// longest silence that a connection survives, so nothing can still refer to a forgotten id.
const SECONDS: u64 = 2 * foreshock::limits::SILENCE_SECONDS_MAX;

/// What is known of recent ids.
#[derive(Clone, Debug)]
pub struct Recent<V> {
    young: FxHashMap<u64, V>,
    old: FxHashMap<u64, V>,
    period: u64,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self {
            young: FxHashMap::default(),
            old: FxHashMap::default(),
            period: 0,
        }
    }
}

impl<V> Recent<V> {
    /// Forgets what is old at this tick.
    pub fn age(&mut self, tick: u64, rate: u32) {
        let period = tick / (SECONDS * u64::from(rate));
        if period > self.period {
            self.period = period;
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
    }

    /// Returns whether the id is new.
    pub fn insert(&mut self, id: u64, value: V) -> bool {
        self.young.insert(id, value).is_none() && !self.old.contains_key(&id)
    }

    pub fn get(&self, id: u64) -> Option<&V> {
        self.young.get(&id).or_else(|| self.old.get(&id))
    }

    pub fn remove(&mut self, id: u64) -> Option<V> {
        self.young.remove(&id).or(self.old.remove(&id))
    }

    pub fn contains(&self, id: u64) -> bool {
        self.get(id).is_some()
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.young.len() + self.old.len()
    }
}

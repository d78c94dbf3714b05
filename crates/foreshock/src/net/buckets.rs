//! A multimap from small integer keys to short lists, rebuilt on each tick.

const END: u32 = u32::MAX;

/// All lists share one buffer, so a thousand of them take no more cache than their items.
#[derive(Debug)]
pub(crate) struct Buckets<T> {
    /// By key, the indexes of its first and last items.
    ends: Vec<[u32; 2]>,
    /// Each item with the index of the next under the same key.
    items: Vec<(T, u32)>,
}

impl<T> Default for Buckets<T> {
    fn default() -> Self {
        Self {
            ends: Vec::new(),
            items: Vec::new(),
        }
    }
}

impl<T: Copy> Buckets<T> {
    /// Becomes empty, with keys below `keys`.
    pub fn reset(&mut self, keys: usize) {
        self.items.clear();
        self.ends.clear();
        self.ends.resize(keys, [END; 2]);
    }

    pub fn keys(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, key: usize, item: T) {
        let ([first, last], index) = (&mut self.ends[key], self.items.len() as u32);
        match self.items.get_mut(*last as usize) {
            Some((_, next)) => *next = index,
            None => *first = index,
        }
        *last = index;
        self.items.push((item, END));
    }

    /// In the order pushed.
    pub fn get(&self, key: usize) -> impl Iterator<Item = T> {
        let item = |index: u32| self.items.get(index as usize);
        std::iter::successors(item(self.ends[key][0]), move |it| item(it.1)).map(|it| it.0)
    }
}

//! Follows entities from one tick to the next, in a list that closes up as they end.

/// What has become of an entity since the last tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Successor {
    /// Its slot or index now.
    pub key: u32,
    /// Whether a peer that holds it must be sent it afresh.
    pub has_changed: bool,
}

impl Successor {
    /// Of one that no longer exists.
    pub const NONE: Self = Self::unchanged(u32::MAX);

    pub const fn unchanged(key: u32) -> Self {
        let has_changed = false;
        Self { key, has_changed }
    }
}

#[derive(Debug, Default)]
pub(super) struct Succession {
    /// By index, each entity's serial and version.
    present: Vec<(u64, u64)>,
    last: Vec<(u64, u64)>,
    /// By the last tick's index, and then one for any other number.
    successors: Vec<Successor>,
    is_unchanged: bool,
}

impl Succession {
    /// Takes this tick's entities in order of serial, each with a number that changes when it does.
    pub fn update(&mut self, entities: impl Iterator<Item = (u64, u64)>) {
        std::mem::swap(&mut self.present, &mut self.last);
        self.present.clear();
        self.present.extend(entities);
        debug_assert!(self.present.is_sorted_by(|a, b| a.0 < b.0));
        self.is_unchanged = self.present.starts_with(&self.last);
        let mut present = self.present.iter().zip(0..).peekable();
        self.successors.clear();
        self.successors.extend(self.last.iter().map(|old| {
            while present.next_if(|(new, _)| new.0 < old.0).is_some() {}
            let found = present.next_if(|(new, _)| new.0 == old.0);
            found.map_or(Successor::NONE, |(new, key)| Successor {
                key,
                has_changed: new.1 != old.1,
            })
        }));
        self.successors.push(Successor::NONE);
    }

    /// Whether each of the last tick's entities is as it was, at the same index.
    pub fn is_unchanged(&self) -> bool {
        self.is_unchanged
    }

    #[inline]
    pub fn successors(&self) -> impl Fn(u32) -> Successor {
        let successors = &self.successors[..];
        assert!(!successors.is_empty(), "it has been updated");
        |index| successors[(index as usize).min(successors.len() - 1)]
    }

    pub fn serial(&self, index: u32) -> u64 {
        self.present[index as usize].0
    }
}

use core::hash::Hash;
use core::time::Duration;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Handle;

/// Pending predictions, in one queue per key and one list by age, both threaded through a slab.
///
/// Every operation takes constant time, and memory follows the most that were pending at once.
#[derive(Clone, Debug)]
pub(super) struct Queues<K> {
    ends: FxHashMap<K, Ends>,
    nodes: Vec<Node<K>>,
    free: Vec<u32>,
    oldest: u32,
    newest: u32,
}

/// The link to no node. It is out of the slab's bounds, so following it gives `None`.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Ends {
    first: u32,
    last: u32,
}

#[derive(Clone, Copy, Debug)]
struct Node<K> {
    key: K,
    handle: Handle,
    predicted_at: Duration,
    next_of_key: u32,
    older: u32,
    newer: u32,
}

impl<K: Copy + Eq + Hash> Queues<K> {
    pub(super) fn new() -> Self {
        Self {
            ends: FxHashMap::default(),
            nodes: Vec::new(),
            free: Vec::new(),
            oldest: NONE,
            newest: NONE,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    /// Appends a prediction, which must be no older than any before it.
    #[inline]
    pub(super) fn push(&mut self, key: K, handle: Handle, predicted_at: Duration) {
        let index = self.store(Node {
            key,
            handle,
            predicted_at,
            next_of_key: NONE,
            older: self.newest,
            newer: NONE,
        });
        *self.link_to_newer(self.newest) = index;
        self.newest = index;
        self.ends
            .entry(key)
            .and_modify(|ends| {
                self.nodes[ends.last as usize].next_of_key = index;
                ends.last = index;
            })
            .or_insert(Ends {
                first: index,
                last: index,
            });
    }

    /// Removes the oldest prediction under `key`.
    #[inline]
    pub(super) fn pop(&mut self, key: K) -> Option<Handle> {
        let Entry::Occupied(mut ends) = self.ends.entry(key) else {
            return None;
        };
        let index = ends.get().first;
        let node = self.nodes[index as usize];
        match node.next_of_key {
            NONE => _ = ends.remove(),
            next => ends.get_mut().first = next,
        }
        *self.link_to_newer(node.older) = node.newer;
        *self.link_to_older(node.newer) = node.older;
        self.free.push(index);
        Some(node.handle)
    }

    /// Removes the oldest prediction of all, if it was made at or before `cutoff`.
    pub(super) fn pop_expired(&mut self, cutoff: Duration) -> Option<Handle> {
        let node = self.nodes.get(self.oldest as usize)?;
        if node.predicted_at > cutoff {
            return None;
        }
        self.pop(node.key)
    }

    pub(super) fn clear(&mut self) {
        self.ends.clear();
        self.nodes.clear();
        self.free.clear();
        (self.oldest, self.newest) = (NONE, NONE);
    }

    #[inline]
    fn store(&mut self, node: Node<K>) -> u32 {
        if let Some(index) = self.free.pop() {
            self.nodes[index as usize] = node;
            return index;
        }
        self.nodes.push(node);
        u32::try_from(self.nodes.len()).expect("fewer than 2^32 predictions are pending") - 1
    }

    fn link_to_newer(&mut self, from: u32) -> &mut u32 {
        let node = self.nodes.get_mut(from as usize);
        node.map_or(&mut self.oldest, |node| &mut node.newer)
    }

    fn link_to_older(&mut self, from: u32) -> &mut u32 {
        let node = self.nodes.get_mut(from as usize);
        node.map_or(&mut self.newest, |node| &mut node.older)
    }
}

use core::hash::{BuildHasher, Hash};
use core::mem::replace;
use core::time::Duration;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Handle;

/// Pending predictions, in one queue per key and one list by age, both threaded through a slab.
///
/// Every operation takes constant time, and memory follows the most that were pending at once.
#[derive(Clone, Debug)]
pub(super) struct Queues<K> {
    /// Each key's newest node. Keys stay in the nodes, so that even a large table fits the cache.
    tails: HashTable<u32>,
    nodes: Vec<Node<K>>,
    free: Vec<u32>,
    oldest: u32,
    newest: u32,
}

/// The link to no node. It is out of the slab's bounds, so following it gives `None`.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node<K> {
    key: K,
    handle: Handle,
    predicted_at: Duration,
    /// A key's queue is a ring: its newest node leads back to its oldest.
    next_of_key: u32,
    older: u32,
    newer: u32,
}

impl<K: Copy + Eq + Hash> Queues<K> {
    pub(super) fn new() -> Self {
        Self {
            tails: HashTable::new(),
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

        let nodes = &mut self.nodes;
        let hash = FxBuildHasher.hash_one(key);
        let head = match self
            .tails
            .find_mut(hash, |&tail| nodes[tail as usize].key == key)
        {
            Some(tail) => replace(&mut nodes[replace(tail, index) as usize].next_of_key, index),
            None => {
                let rehash = |&tail: &u32| FxBuildHasher.hash_one(nodes[tail as usize].key);
                self.tails.insert_unique(hash, index, rehash);
                index
            }
        };
        nodes[index as usize].next_of_key = head;
    }

    /// Removes the oldest prediction under `key`.
    #[inline]
    pub(super) fn pop(&mut self, key: K) -> Option<Handle> {
        let has_key = |&tail: &u32| self.nodes[tail as usize].key == key;
        let entry = self
            .tails
            .find_entry(FxBuildHasher.hash_one(key), has_key)
            .ok()?;
        let tail = *entry.get();
        let index = self.nodes[tail as usize].next_of_key;
        let node = self.nodes[index as usize];
        if index == tail {
            entry.remove();
        } else {
            self.nodes[tail as usize].next_of_key = node.next_of_key;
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
        self.tails.clear();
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

//! A bounding-volume tree over things that never move.

use std::ops::Range;

use super::{Vec3, Wall};

/// Items in a leaf.
const LEAF_MAX: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Tree<T> {
    /// Each leaf's items lie together.
    items: Vec<T>,
    /// In depth-first order, so that walking the tree needs no stack.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Wall,
    /// The first node that is not under this one.
    skip: u32,
    /// Empty unless this is a leaf.
    items: Range<u32>,
}

impl<T> Default for Tree<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            nodes: Vec::new(),
        }
    }
}

impl<T> Tree<T> {
    pub fn new(items: impl Iterator<Item = (Wall, T)>) -> Self {
        let (mut items, mut nodes) = (items.collect::<Vec<_>>(), Vec::new());
        build(&mut nodes, &mut items, 0);
        let items = items.into_iter().map(|it| it.1).collect();
        Self { items, nodes }
    }

    /// The box around everything, unless the tree is empty.
    pub fn bounds(&self) -> Option<Wall> {
        self.nodes.first().map(|root| root.bounds)
    }

    /// Walks from node `at`, which starts at 0, to the next leaf whose boxes all pass a test.
    pub fn next_leaf(&self, at: &mut u32, test: impl Fn(&Wall) -> bool) -> Option<&[T]> {
        loop {
            let node = self.nodes.get(*at as usize)?;
            if !test(&node.bounds) {
                *at = node.skip;
                continue;
            }
            *at += 1;
            if !node.items.is_empty() {
                return Some(&self.items[node.items.start as usize..node.items.end as usize]);
            }
        }
    }
}

/// Adds the subtree of `items`, which start at index `first`, halving them along the axis on which
/// their centres are most spread.
fn build<T>(nodes: &mut Vec<Node>, items: &mut [(Wall, T)], first: u32) {
    let Some(bounds) = items.iter().map(|it| it.0).reduce(|a, b| a.joined(&b)) else {
        return;
    };
    let index = nodes.len();
    nodes.push(Node {
        bounds,
        skip: index as u32 + 1,
        items: first..first + items.len() as u32,
    });
    if items.len() <= LEAF_MAX {
        return;
    }
    let centre = |item: &(Wall, T)| -> Vec3 { item.0.min.lerp(item.0.max, 0.5) };
    let points = items.iter().map(|it| Wall::new(centre(it), centre(it)));
    let spread = points.reduce(|a, b| a.joined(&b)).unwrap_or(bounds);
    let sides: [f32; 3] = (spread.max - spread.min).into();
    let axis = (1..3).fold(0, |a, b| if sides[b] > sides[a] { b } else { a });
    let key = |item: &(Wall, T)| <[f32; 3]>::from(centre(item))[axis];
    // A stable sort has one result, whatever the standard library's version.
    items.sort_by(|a, b| key(a).total_cmp(&key(b)));
    let (left, right) = items.split_at_mut(items.len() / 2);
    build(nodes, left, first);
    build(nodes, right, first + left.len() as u32);
    nodes[index].skip = nodes.len() as u32;
    nodes[index].items = 0..0;
}

//! Chooses which bones get a capsule, and fits one to each.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use foreshock::Vec3;

use super::content::part_name;
use super::skin::Point;
use crate::affine::Affine;
use crate::scene::Scene;

/// The share of a part's surface that lies within its radius. All of it would make a capsule as fat
/// as its widest bump.
const COVERED: f32 = 0.8;
/// Points that one fit looks at.
const FIT_POINTS_MAX: usize = 600;

/// A capsule that is fixed to a node.
pub(super) struct Bone {
    pub node: usize,
    /// In the node's space.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
}

/// The value that this share of the values is at or below. There must be some.
pub(super) fn quantile(values: &mut [f32], share: f32) -> f32 {
    let at = ((values.len() - 1) as f32 * share).round() as usize;
    *values.select_nth_unstable_by(at, f32::total_cmp).1
}

/// Starts with a part for each bone that moves any of the surface. Then it keeps merging the one
/// whose loss adds the least empty volume, over `poses`, into its nearest ancestor. The first pose
/// is the one at rest.
pub(super) fn choose_parts(
    scene: &Scene,
    points: &[Point],
    poses: &[Vec<Affine>],
    most: usize,
) -> Vec<Bone> {
    let mut groups: BTreeMap<usize, Vec<Point>> = BTreeMap::new();
    points
        .iter()
        .for_each(|it| groups.entry(it.node).or_default().push(*it));
    let parents: BTreeMap<_, _> = scene.order.iter().copied().collect();
    let is_head = |node: usize| {
        let name = scene.model.json.nodes[node].name.as_deref();
        name.is_some_and(|it| part_name(it) == "head")
    };
    let volume = |node, points: &[Point]| fit(node, points, poses).volume(&poses[0]);
    // The cost of merging a node into another, until either changes.
    let mut costs: BTreeMap<(usize, usize), f32> = BTreeMap::new();
    while groups.len() > most {
        let largest = groups.iter().max_by_key(|it| it.1.len()).map(|it| *it.0);
        let mut best: Option<(f32, usize, usize)> = None;
        for (&node, own) in &groups {
            let mut ancestors = std::iter::successors(Some(node), |it| *parents.get(it)?).skip(1);
            let into = ancestors.find(|it| groups.contains_key(it)).or(largest);
            let Some(into) = into.filter(|into| *into != node) else {
                continue;
            };
            let cost = *costs.entry((node, into)).or_insert_with(|| {
                let both = [own.as_slice(), &groups[&into]].concat();
                let added = volume(into, &both) - volume(into, &groups[&into]) - volume(node, own);
                // A part's own size counts too, so that a trinket goes before a limb does.
                let cost = added.abs() + 0.25 * volume(node, own);
                if is_head(node) { f32::MAX } else { cost }
            });
            best = best.filter(|it| it.0 <= cost).or(Some((cost, node, into)));
        }
        let Some((_, node, into)) = best else { break };
        let merged = groups.remove(&node).unwrap_or_default();
        groups.entry(into).or_default().extend(merged);
        costs.retain(|pair, _| pair.0 != into && pair.1 != into);
    }
    groups
        .iter()
        .map(|(node, points)| fit(*node, points, poses))
        .collect()
}

impl Bone {
    fn volume(&self, rest: &[Affine]) -> f32 {
        let [a, b] = self.ends.map(|end| rest[self.node].point(end));
        PI * self.radius * self.radius * (a.distance(b) + self.radius * 4.0 / 3.0)
    }
}

/// Points of other bones move against this one, so each is taken in another of the poses.
fn fit(node: usize, points: &[Point], poses: &[Vec<Affine>]) -> Bone {
    let rest = &poses[0][node];
    let taken = points.iter().step_by(points.len().div_ceil(FIT_POINTS_MAX));
    let points = taken
        .zip(poses.iter().cycle())
        .map(|(point, places)| rest.point(places[node].undo(point.at(places))));
    let points: Vec<Vec3> = points.collect();
    let sum =
        |each: &dyn Fn(Vec3) -> Vec3| points.iter().fold(Vec3::ZERO, |sum, it| sum + each(*it));
    let centre = sum(&|it| it) * (1.0 / points.len() as f32);
    // Power iteration finds the direction in which the points spread most.
    let axis = (0..32).fold(Vec3::new(0.48, 0.6, 0.64), |axis, _| {
        let pulled = sum(&|it| (it - centre) * (it - centre).dot(axis));
        pulled.normalized().unwrap_or(axis)
    });
    let mut along: Vec<f32> = points.iter().map(|it| (*it - centre).dot(axis)).collect();
    let across = points
        .iter()
        .zip(&along)
        .map(|(it, along)| it.distance(centre + axis * *along));
    let radius = quantile(&mut across.collect::<Vec<_>>(), COVERED).max(0.001);
    let (low, high) = (quantile(&mut along, 0.01), quantile(&mut along, 0.99));
    // The round ends reach a little past the points, which closes the gaps at joints.
    let (middle, half) = (
        (low + high) / 2.0,
        ((high - low) / 2.0 - 0.75 * radius).max(0.0),
    );
    Bone {
        node,
        ends: [middle - half, middle + half].map(|it| rest.undo(centre + axis * it)),
        radius,
    }
}

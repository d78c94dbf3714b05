//! A level as a plan: its steep faces seen from above.

use std::collections::BTreeSet;

use foreshock::Mesh;

use super::point::Point;

/// More lines than this are too slow to draw on every frame, so the longest are kept.
const LINES_MAX: usize = 20_000;
/// A lower face is a kerb or a stair, which a unit walks over.
const HEIGHT_MIN: f32 = 0.3;
/// Ends are rounded to this many to a metre, so that the triangles of one wall give one line.
const GRID: f32 = 20.0;

pub fn outline(level: &Mesh) -> Vec<[Point; 2]> {
    let corners = |triangle: &[u32; 3]| triangle.map(|index| level.vertices()[index as usize]);
    let lines: BTreeSet<_> = level
        .triangles()
        .iter()
        .map(corners)
        .filter_map(line_of)
        .collect();
    let mut lines = Vec::from_iter(lines);
    lines.sort_by_key(|line| -squared_length(line));
    lines.truncate(LINES_MAX);
    let metres = |end: [i64; 2]| end.map(|axis| axis as f32 / GRID);
    lines.into_iter().map(|line| line.map(metres)).collect()
}

/// The longest edge of a triangle as seen from above, if it is high and steeper than 45 degrees.
fn line_of(corners: [[f32; 3]; 3]) -> Option<[[i64; 2]; 2]> {
    let [a, b, c] = corners;
    let [u, v] = [b, c].map(|to| [0, 1, 2].map(|axis| to[axis] - a[axis]));
    let [x, y, z] = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
    let height = a[1].max(b[1]).max(c[1]) - a[1].min(b[1]).min(c[1]);
    let [a, b, c] = corners.map(|[x, _, z]| [x, z].map(|axis| (axis * GRID).round() as i64));
    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| [from.min(to), from.max(to)]);
    let longest = edges.into_iter().max_by_key(squared_length);
    longest.filter(|_| height >= HEIGHT_MIN && y * y < x * x + z * z)
}

fn squared_length([from, to]: &[[i64; 2]; 2]) -> i64 {
    (to[0] - from[0]).pow(2) + (to[1] - from[1]).pow(2)
}

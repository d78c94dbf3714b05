//! Finding the things near a point or a path.

use super::{Vec3, greater, lesser, within};

/// The side of the smallest cell in metres: about the reach of a usual ability.
const CELL_MIN: f32 = 8.0;
/// Cells from the corner of the world to its origin, which keeps every cell's number positive.
const ORIGIN: f32 = 16_384.0;
/// The most cells along a side. More would take longer to clear than they save in queries.
const SIDE_MAX: usize = 256;
/// Columns in a strip of [`Grid::keys`].
const STRIP_CELLS: usize = 8;
/// Metres added when choosing cells, so that rounding cannot hide an item.
const SLACK: f32 = 0.05;

/// Circles on the ground, sorted into square cells.
///
/// The grid wraps around, so it needs no bounds and its size follows the count alone. The order of
/// visits follows that size: sort what you collect before its order can matter.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    /// Cells to the metre.
    scale: f32,
    /// Cells along a side: a power of two, or 0 before the first rebuild.
    side: usize,
    /// Where each cell's entries start, row by row, and then where the last ends.
    starts: Vec<u32>,
    entries: Vec<Circle>,
    /// The entries as they were given, so that a rebuild reads its items once.
    unsorted: Vec<Circle>,
    radius_max: f32,
    /// The least and the greatest x and z of the centres.
    bounds: [[f32; 2]; 2],
}

#[derive(Clone, Copy, Debug, Default)]
struct Circle {
    x: f32,
    z: f32,
    radius: f32,
    key: u32,
}

impl Grid {
    /// Replaces the contents with these keys, centres and radii, in cells that suit queries of
    /// about `reach`.
    pub(crate) fn rebuild(&mut self, reach: f32, items: impl Iterator<Item = (u32, Vec3, f32)>) {
        self.unsorted.clear();
        self.unsorted.extend(items.map(|(key, at, radius)| {
            let (x, z) = (at.x, at.z);
            Circle { x, z, radius, key }
        }));
        let count = self.unsorted.len();
        let side = count.isqrt().next_power_of_two().min(SIDE_MAX);
        let scale = 1.0 / greater(reach, CELL_MIN);
        let place = |coordinate: f32| cell(coordinate, scale) & (side - 1);
        let index = |entry: &Circle| place(entry.z) * side + place(entry.x);
        (self.scale, self.side) = (scale, side);
        self.entries.resize(count, Circle::default());
        self.starts.clear();
        self.starts.resize(side * side + 2, 0);
        // A counting sort. Each count is stored two places up: after the running sum, place `i + 1`
        // is where cell `i` starts, and filling the cell advances it to where cell `i + 1` starts.
        let (mut low, mut high, mut radius_max) = ([f32::MAX; 2], [f32::MIN; 2], 0.0);
        for entry in &self.unsorted {
            self.starts[index(entry) + 2] += 1;
            low = [lesser(low[0], entry.x), lesser(low[1], entry.z)];
            high = [greater(high[0], entry.x), greater(high[1], entry.z)];
            radius_max = greater(radius_max, entry.radius);
        }
        (self.bounds, self.radius_max) = ([low, high], radius_max);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        debug_assert_eq!(total as usize, count);
        for entry in &self.unsorted {
            let next = &mut self.starts[index(entry) + 1];
            self.entries[*next as usize] = *entry;
            *next += 1;
        }
    }

    /// Every key, in an order that keeps neighbours close: row by row, in strips of a few columns.
    pub(crate) fn keys(&self) -> impl Iterator<Item = u32> {
        let (side, width) = (self.side, self.side.clamp(1, STRIP_CELLS));
        let firsts = (0..side).step_by(width);
        let firsts = firsts.flat_map(move |column| (column..side * side).step_by(side));
        let runs = firsts.map(move |it| self.starts[it] as usize..self.starts[it + width] as usize);
        runs.flat_map(|run| &self.entries[run]).map(|it| it.key)
    }

    /// Visits, once each, the items whose circles are within `reach` of a point.
    pub(crate) fn near(&self, centre: Vec3, reach: f32, mut visit: impl FnMut(u32)) {
        self.scan_around(centre, reach, |entry| {
            if entry.is_within(entry.x - centre.x, entry.z - centre.z, reach) {
                visit(entry.key);
            }
        });
    }

    /// Puts the keys that [`near`](Self::near) would visit at the start of `keys`, which must have
    /// room for every item, and returns their number. Where about half of the items around are
    /// within reach, that spares a branch that no processor could predict.
    #[inline(never)]
    pub(crate) fn list_near(&self, centre: Vec3, reach: f32, keys: &mut [u32]) -> usize {
        let [[left, top], [right, bottom]] = self.bounds;
        let x = greater(centre.x - left, right - centre.x);
        let z = greater(centre.z - top, bottom - centre.z);
        if x * x + z * z <= reach * reach {
            (keys.iter_mut().zip(&self.entries)).for_each(|(key, entry)| *key = entry.key);
            return self.entries.len();
        }
        let mut count = 0;
        self.scan_around(centre, reach, |entry| {
            keys[count] = entry.key;
            count += usize::from(entry.is_within(entry.x - centre.x, entry.z - centre.z, reach));
        });
        count
    }

    /// Visits, once each, the items whose circles are within `reach` of a segment.
    pub(crate) fn along(&self, from: Vec3, to: Vec3, reach: f32, mut visit: impl FnMut(u32)) {
        let travel = (to - from).flat();
        let inverse = 1.0 / travel.length_squared();
        let pad = reach + self.radius_max + SLACK;
        let padded = |a: f32, b: f32| (lesser(a, b) - pad, greater(a, b) + pad);
        let cell = 1.0 / self.scale;
        let whole = padded(from.x, to.x);
        let columns = |row: usize| {
            if travel.z.abs() < cell {
                return whole;
            }
            let edge = (row as f32 - ORIGIN) * cell;
            let x_at = |z: f32| from.x + travel.x * within((z - from.z) / travel.z, 0.0, 1.0);
            padded(x_at(edge - pad), x_at(edge + cell + pad))
        };
        self.scan(padded(from.z, to.z), columns, |entry| {
            let (x, z) = (entry.x - from.x, entry.z - from.z);
            let t = within((x * travel.x + z * travel.z) * inverse, 0.0, 1.0);
            if entry.is_within(x - travel.x * t, z - travel.z * t, reach) {
                visit(entry.key);
            }
        });
    }

    #[inline(always)]
    fn scan_around(&self, centre: Vec3, reach: f32, offer: impl FnMut(&Circle)) {
        let pad = reach + self.radius_max + SLACK;
        let columns = |_| (centre.x - pad, centre.x + pad);
        self.scan((centre.z - pad, centre.z + pad), columns, offer);
    }

    /// Offers each entry at most once, and all those in a span of z and, row by row, a span of x.
    #[inline(always)]
    fn scan(
        &self,
        (z_low, z_high): (f32, f32),
        columns: impl Fn(usize) -> (f32, f32),
        mut offer: impl FnMut(&Circle),
    ) {
        let cell = |coordinate: f32| cell(coordinate, self.scale);
        let (side, rows) = (self.side, cell(z_low)..=cell(z_high));
        if rows.end().saturating_sub(*rows.start()) >= side {
            return self.entries.iter().for_each(offer);
        }
        for row in rows {
            let starts = &self.starts[(row & (side - 1)) * side..];
            let (x_low, x_high) = columns(row);
            let first = cell(x_low) & (side - 1);
            let end = first + cell(x_high).saturating_sub(cell(x_low)).min(side - 1) + 1;
            let run = |first: usize, end: usize| {
                &self.entries[starts[first] as usize..starts[end] as usize]
            };
            run(first, end.min(side)).iter().for_each(&mut offer);
            if end > side {
                run(0, end - side).iter().for_each(&mut offer);
            }
        }
    }
}

impl Circle {
    fn is_within(&self, x: f32, z: f32, reach: f32) -> bool {
        let reach = reach + self.radius;
        x * x + z * z <= reach * reach
    }
}

/// The number of the row or column that holds a coordinate, before wrapping.
fn cell(coordinate: f32, scale: f32) -> usize {
    (coordinate * scale + ORIGIN) as u32 as usize
}

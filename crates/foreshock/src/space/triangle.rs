//! One triangle of a mesh, and the casts of rays and spheres against it.

use super::{Contact, Vec3, Wall, greater, within};

/// Metres that a sphere must sink in to count, so that one which only brushes the seam between two
/// level triangles passes over it.
pub(super) const GRAZE: f32 = 1e-4;
/// The cosine below which a move counts as along a surface and not into it.
const PARALLEL: f32 = 1e-5;
/// Steps toward one triangle. A face takes one, and each step at least halves the way to an edge.
const STEPS_MAX: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    corners: [Vec3; 3],
    /// The unit normal on its open side.
    pub front: Vec3,
}

impl Triangle {
    /// `None` if it has no area.
    pub fn new(corners @ [a, b, c]: [Vec3; 3]) -> Option<Self> {
        let front = (b - a).cross(c - a).normalized()?;
        Some(Self { corners, front })
    }

    pub fn bounds(&self) -> Wall {
        let [a, b, c] = self.corners;
        Wall::new(a.least(b).least(c), a.greatest(b).greatest(c))
    }

    /// Under the contract of [`Scenery::cast`](super::Scenery::cast).
    pub fn cast(&self, from: Vec3, travel: Vec3, radius: f32) -> Option<Contact> {
        // Measured from the start, so that a level far from the origin loses no precision.
        let local = Self {
            corners: self.corners.map(|corner| corner - from),
            ..*self
        };
        match radius > 2.0 * GRAZE {
            true => local.cast_sphere(travel, radius),
            false => local.cast_ray(travel),
        }
    }

    /// Two triangles that share an edge compute opposite values for it, so no ray slips between.
    fn cast_ray(&self, travel: Vec3) -> Option<Contact> {
        let [a, b, c] = self.corners;
        let side = |p: Vec3, q: Vec3| (p + q).cross(q - p).dot(travel);
        let sides = [side(a, b), side(b, c), side(c, a)];
        let is_through = sides.iter().all(|it| *it >= 0.0) || sides.iter().all(|it| *it <= 0.0);
        let (depth, closing) = (a.dot(self.front), travel.dot(self.front));
        let fraction = depth / closing;
        let is_from_behind = closing > 0.0;
        let leaves_it = is_from_behind && depth <= GRAZE;
        let normal = if is_from_behind {
            -self.front
        } else {
            self.front
        };
        (is_through && !leaves_it && (0.0..=1.0).contains(&fraction))
            .then(|| Contact::new(fraction + 0.0, normal))
    }

    /// Newton's method on the distance, which is convex along a line and so is never overshot.
    fn cast_sphere(&self, travel: Vec3, radius: f32) -> Option<Contact> {
        let (mut fraction, length) = (0.0, travel.length());
        for _ in 0..STEPS_MAX {
            let (distance, normal) = self.offset(travel * fraction);
            let (gap, closing) = (distance - radius, -travel.dot(normal));
            if closing <= PARALLEL * length {
                return None;
            }
            if gap <= -GRAZE {
                return Some(Contact::new(greater(0.0, fraction + gap / closing), normal));
            }
            fraction += (gap + 2.0 * GRAZE) / closing;
            if fraction > 1.0 {
                return None;
            }
        }
        None
    }

    /// The distance and direction to `point` from the nearest point of the triangle.
    fn offset(&self, point: Vec3) -> (f32, Vec3) {
        let [a, b, c] = self.corners;
        let edges = [(a, b), (b, c), (c, a)].into_iter();
        let beyond = edges.filter(|&(p, q)| (q - p).cross(point - p).dot(self.front) < 0.0);
        let offsets = beyond.map(|(p, q)| {
            let along = (point - p).dot(q - p) / (q - p).length_squared();
            point - p.lerp(q, within(along, 0.0, 1.0))
        });
        let nearest = offsets.min_by(|p, q| p.length_squared().total_cmp(&q.length_squared()));
        match nearest.and_then(|away| Some((away.length(), away.normalized()?))) {
            Some(from_an_edge) => from_an_edge,
            None => match (point - a).dot(self.front) {
                height if height < 0.0 => (-height, -self.front),
                height => (height, self.front),
            },
        }
    }
}

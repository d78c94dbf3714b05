//! Scenery made of triangles.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::{FeatureId, Triangle};

use super::scenery::{LEVEL_DIRECTIONS, is_wedged};
use super::{Contact, Scenery, Vec3, greater};

/// Metres that a sphere must sink in to count, so that one which only brushes the seam between two
/// level triangles passes over it.
const GRAZE: f32 = 1e-4;
/// The cosine below which a move counts as along a surface and not into it.
const PARALLEL: f32 = 1e-5;
/// Iterations of a sphere cast against one triangle. A face takes one, and each iteration at least
/// halves the distance to an edge.
const STEPS_MAX: usize = 32;
/// The length in metres of the rays that test whether a point is inside a solid.
const SOLID_MAX: f32 = 1_000.0;

/// A level as a triangle mesh, for [`Hooks::scenery`](crate::Hooks::scenery).
///
/// Triangles stop things from both sides. Wind them anticlockwise as seen from the open side: that
/// is the way out for a ray which starts exactly on one, and tells a teleport that a place is inside
/// a solid. Give terrain as triangles too.
///
/// ```
/// use foreshock::{Mesh, Scenery, Vec3};
///
/// let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// let level = Mesh::new(&floor, &[[0, 1, 2]])?;
/// let contact = level.cast(Vec3::Y, -Vec3::Y, 0.0).unwrap();
/// assert_eq!((contact.fraction, contact.normal), (0.5, Vec3::Y));
/// # Ok::<(), foreshock::MeshError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh {
    faces: Vec<Face>,
    tree: Bvh,
}

/// Why triangles do not make a [`Mesh`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// The vertex at this index is not finite, or lies beyond
    /// [`EXTENT_MAX`](crate::limits::EXTENT_MAX).
    #[error("vertex {0} is not within 65,000 metres of the origin")]
    Vertex(usize),
    /// The triangle at this index names a vertex past the end of the list.
    #[error("triangle {0} names a vertex that does not exist")]
    Triangle(usize),
}

impl Mesh {
    /// Each triangle is three indices into `vertices`. Those without area are left out.
    pub fn new(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self, MeshError> {
        let is_out_of_bounds =
            |vertex: &[f32; 3]| Vec3::from(*vertex) != Vec3::from(*vertex).bounded();
        if let Some(index) = vertices.iter().position(is_out_of_bounds) {
            return Err(MeshError::Vertex(index));
        }
        let mut faces = Vec::with_capacity(triangles.len());
        for (index, corners) in triangles.iter().enumerate() {
            let corner = |at: u32| vertices.get(at as usize).copied().map(Vector::from_array);
            let [Some(a), Some(b), Some(c)] = corners.map(corner) else {
                return Err(MeshError::Triangle(index));
            };
            let triangle = Triangle::new(a, b, c);
            let front = (b - a).cross(c - a).try_normalize();
            faces.extend(front.map(|front| Face { triangle, front }));
        }
        let bounds = faces.iter().map(|face| face.triangle.local_aabb());
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, bounds.enumerate());
        Ok(Self { faces, tree })
    }
}

impl Scenery for Mesh {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        Some(self.first_contact(from, to, radius)?.0)
    }

    /// A mesh is hollow, so a body is also inside it where it sees mostly the backs of triangles.
    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        let centre = feet + Vec3::Y * (height * 0.5);
        let sees_a_back = |direction: &Vec3| {
            let contact = self.first_contact(centre, centre + *direction * SOLID_MAX, 0.0);
            let front = contact.map(|(_, face)| Vec3::from(face.front.to_array()));
            front.is_some_and(|front| front.dot(*direction) > 0.0)
        };
        is_wedged(self, feet, radius, height)
            || LEVEL_DIRECTIONS.into_iter().filter(sees_a_back).count() >= 3
    }
}

impl Mesh {
    fn first_contact(&self, from: Vec3, to: Vec3, radius: f32) -> Option<(Contact, &Face)> {
        let [from, to] = [from, to].map(|point| Vector::from_array(point.bounded().into()));
        let ray = Ray::new(from, to - from);
        ray.dir.try_normalize()?;
        let radius = greater(0.0, radius);
        let is_on_the_way = |node: &BvhNode| {
            let reach: Aabb = node.aabb().loosened(radius + GRAZE);
            reach.intersects_local_ray(&ray, 1.0)
        };
        let contacts = self.tree.leaves(is_on_the_way).filter_map(|index| {
            let face = &self.faces[index as usize];
            let contact = match radius > 2.0 * GRAZE {
                true => face.cast_sphere(&ray, radius),
                false => face.cast_ray(&ray),
            };
            Some((contact?, index))
        });
        // The index settles a tie, so that the answer does not depend on the tree's shape.
        let first =
            contacts.min_by(|a, b| a.0.fraction.total_cmp(&b.0.fraction).then(a.1.cmp(&b.1)));
        first.map(|(contact, index)| (contact, &self.faces[index as usize]))
    }
}

#[derive(Clone, Copy, Debug)]
struct Face {
    triangle: Triangle,
    /// The unit normal on its open side.
    front: Vector,
}

impl Face {
    fn cast_ray(&self, ray: &Ray) -> Option<Contact> {
        let fraction = self.triangle.cast_local_ray(ray, 1.0, false)?;
        let from_behind = ray.dir.dot(self.front) > 0.0;
        let leaves_it = from_behind && fraction * ray.dir.dot(self.front) <= GRAZE;
        let normal = if from_behind { -self.front } else { self.front };
        (!leaves_it).then(|| contact(fraction, normal))
    }

    /// Newton's method on the distance, which is convex along a line and so is never overshot.
    /// parry's own shape cast allocates when it starts in contact, as a standing body's does.
    fn cast_sphere(&self, ray: &Ray, radius: f32) -> Option<Contact> {
        // Measured from the start, so that a level far from the origin loses no precision.
        let [a, b, c] = self.triangle.vertices().map(|corner| corner - ray.origin);
        let (triangle, length) = (Triangle::new(a, b, c), ray.dir.length());
        let mut fraction = 0.0;
        for _ in 0..STEPS_MAX {
            let (distance, normal) = self.offset(&triangle, ray.dir * fraction);
            let (gap, closing) = (distance - radius, -ray.dir.dot(normal));
            if closing <= PARALLEL * length {
                return None;
            }
            if gap <= -GRAZE {
                return Some(contact(fraction + gap / closing, normal));
            }
            fraction += (gap + 2.0 * GRAZE) / closing;
            if fraction > 1.0 {
                return None;
            }
        }
        None
    }

    /// The distance and direction from the nearest point of `triangle`, which is this one moved.
    fn offset(&self, triangle: &Triangle, point: Vector) -> (f32, Vector) {
        let (nearest, feature) = triangle.project_local_point_and_get_feature(point);
        let away = point - nearest.point;
        match away.try_normalize() {
            Some(normal) if !matches!(feature, FeatureId::Face(_)) => (away.length(), normal),
            _ => match away.dot(self.front) {
                height if height < 0.0 => (-height, -self.front),
                height => (height, self.front),
            },
        }
    }
}

fn contact(fraction: f32, normal: Vector) -> Contact {
    Contact::new(greater(0.0, fraction), normal.to_array().into())
}

//! Scenery made of triangles.

use std::fmt;

use super::scenery::{LEVEL_DIRECTIONS, is_wedged, spheres};
use super::tree::Tree;
use super::triangle::{GRAZE, Triangle};
use super::{Contact, Scenery, Vec3, Wall, greater};

/// Metres added to the tree's boxes in a query, so that rounding cannot hide a triangle.
const SLACK: f32 = 0.01;
/// The length in metres of the rays that test whether a point is inside a solid.
const SOLID_MAX: f32 = 1_000.0;

/// A level as a triangle mesh, for [`Settings::level`](crate::Settings::level) or
/// [`Hooks::scenery`](crate::Hooks::scenery).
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
#[derive(Clone)]
pub struct Mesh {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    tree: Tree<Triangle>,
    hash: u64,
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
        let is_wild = |vertex: &[f32; 3]| Vec3::from(*vertex) != Vec3::from(*vertex).bounded();
        if let Some(index) = vertices.iter().position(is_wild) {
            return Err(MeshError::Vertex(index));
        }
        let is_broken =
            |corners: &[u32; 3]| corners.iter().any(|it| *it as usize >= vertices.len());
        if let Some(index) = triangles.iter().position(is_broken) {
            return Err(MeshError::Triangle(index));
        }
        let corners = (triangles.iter()).map(|it| it.map(|at| vertices[at as usize].into()));
        let items = corners.filter_map(Triangle::new);
        let mut mesh = Self {
            vertices: vertices.to_vec(),
            triangles: triangles.to_vec(),
            tree: Tree::new(items.map(|it| (it.bounds(), it))),
            hash: 0,
        };
        mesh.hash = xxhash_rust::xxh3::xxh3_64(&mesh.to_bytes());
        Ok(mesh)
    }

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.vertices
    }

    /// The triangles, as they were given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The box around all triangles, if there are any.
    pub fn bounds(&self) -> Option<Wall> {
        self.tree.bounds()
    }

    /// Identifies the vertices and triangles, in their order.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// The count of vertices, their coordinates, and each index less the one before it, all as
    /// little-endian words. Recordings store this, so it may not change. The differences are small,
    /// so they compress well.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let coordinates = self.vertices.iter().flatten().map(|it| it.to_bits());
        let indices = self.triangles.iter().flatten();
        let differences = indices.scan(0_u32, |last, &index| {
            Some(index.wrapping_sub(std::mem::replace(last, index)))
        });
        let words = [self.vertices.len() as u32].into_iter();
        let words = words.chain(coordinates).chain(differences);
        words.flat_map(u32::to_le_bytes).collect()
    }

    /// `None` unless [`to_bytes`](Self::to_bytes) could have written them.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (count, rest) = bytes.split_first_chunk()?;
        let (words, []) = rest.as_chunks::<4>() else {
            return None;
        };
        let (triples, []) = words.as_chunks::<3>() else {
            return None;
        };
        let (vertices, triangles) = triples.split_at_checked(u32::from_le_bytes(*count) as usize)?;
        let vertices = vertices.iter().map(|it| it.map(f32::from_le_bytes));
        let mut last = 0_u32;
        let mut index = |difference| {
            last = last.wrapping_add(u32::from_le_bytes(difference));
            last
        };
        let triangles: Vec<_> = triangles.iter().map(|it| it.map(&mut index)).collect();
        Self::new(&vertices.collect::<Vec<_>>(), &triangles).ok()
    }

    /// Casts spheres that lie at `heights` above `from`, with one walk of the tree for all.
    fn first_contact(
        &self,
        [from, to]: [Vec3; 2],
        radius: f32,
        heights: impl Iterator<Item = f32> + Clone,
    ) -> Option<(Contact, &Triangle)> {
        let (from, radius) = (from.bounded(), greater(0.0, radius));
        let travel = to.bounded() - from;
        travel.normalized()?;
        let (low, high) = (heights.clone().next()?, heights.clone().last()?);
        let middle = from + Vec3::Y * ((low + high) * 0.5);
        let margin = Vec3::splat(radius + GRAZE + SLACK) + Vec3::Y * ((high - low) * 0.5);
        let (mut first, mut at): (Option<(Contact, &Triangle)>, _) = (None, 0);
        loop {
            let limit = first.map_or(1.0, |it| it.0.fraction);
            let is_crossed = |bounds: &Wall| bounds.grown(margin).is_crossed(middle, travel, limit);
            let Some(leaf) = self.tree.next_leaf(&mut at, is_crossed) else {
                return first;
            };
            for triangle in leaf {
                for height in heights.clone() {
                    let contact = triangle.cast(from + Vec3::Y * height, travel, radius);
                    let is_first =
                        |it: &Contact| first.is_none_or(|at| it.fraction < at.0.fraction);
                    first = contact.filter(is_first).map(|it| (it, triangle)).or(first);
                }
            }
        }
    }
}

impl Scenery for Mesh {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        Some(self.first_contact([from, to], radius, [0.0].into_iter())?.0)
    }

    fn cast_capsule(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> Option<Contact> {
        let heights = spheres(from, to, radius, height);
        Some(self.first_contact([from, to], radius, heights)?.0)
    }

    /// A mesh is hollow, so a body is also inside it where it sees mostly the backs of triangles.
    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        let centre = feet + Vec3::Y * (height * 0.5);
        let sees_a_back = |direction: &Vec3| {
            let ends = [centre, centre + *direction * SOLID_MAX];
            let contact = self.first_contact(ends, 0.0, [0.0].into_iter());
            contact.is_some_and(|(_, triangle)| triangle.front.dot(*direction) > 0.0)
        };
        is_wedged(self, feet, radius, height)
            || LEVEL_DIRECTIONS.into_iter().filter(sees_a_back).count() >= 3
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh")
            .field("triangles", &self.triangles.len())
            .field("hash", &self.hash)
            .finish_non_exhaustive()
    }
}

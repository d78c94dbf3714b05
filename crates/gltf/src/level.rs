//! A model as a level.

use std::collections::HashMap;
use std::path::Path;

use foreshock::Mesh;

use crate::affine::Affine;
use crate::error::{Error, Result};
use crate::file::Model;
use crate::limits::LEVEL_TRIANGLES_MAX;
use crate::scene::Scene;

/// Reads every mesh of a model's default scene as one level, with each node in its rest pose.
///
/// A node whose name ends in `-nocol` is left out, as for grass or a sky dome. The same file gives
/// the same [`Mesh::hash`] on every platform.
pub fn read_level(path: impl AsRef<Path>) -> std::result::Result<Mesh, Error> {
    let model = Model::open(path.as_ref())?;
    let scene = Scene::of(&model)?;
    let places = scene.places(Affine::IDENTITY, |_| {});
    let mut level = Welder::default();
    for (index, node) in scene.nodes() {
        if node.name.as_ref().is_some_and(|it| it.ends_with("-nocol")) {
            continue;
        }
        let place = &places[index];
        for primitive in scene.primitives(node)? {
            let surface = scene.surface(primitive)?;
            for mut corners in surface.triangles {
                // A mirror image turns a triangle's front to its back.
                if place.determinant() < 0.0 {
                    corners.swap(1, 2);
                }
                level.add(corners.map(|at| place.point(surface.vertices[at as usize]).into()))?;
            }
        }
    }
    if level.triangles.is_empty() {
        return Err(Error::Unusable("this model has no triangles".into()));
    }
    let too_far = |_| Error::TooLarge("it reaches more than 65,000 metres from the origin".into());
    Mesh::new(&level.vertices, &level.triangles).map_err(too_far)
}

/// Joins vertices that differ only in their normals or textures, which makes a level much smaller
/// to send.
#[derive(Default)]
struct Welder {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    indices: HashMap<[u32; 3], u32>,
}

impl Welder {
    fn add(&mut self, corners: [[f32; 3]; 3]) -> Result<()> {
        let triangle = corners.map(|corner| {
            *self
                .indices
                .entry(corner.map(f32::to_bits))
                .or_insert_with(|| {
                    self.vertices.push(corner);
                    self.vertices.len() as u32 - 1
                })
        });
        self.triangles.push(triangle);
        if self.triangles.len().max(self.vertices.len()) > LEVEL_TRIANGLES_MAX {
            return Err(Error::TooLarge(format!(
                "a level may have {LEVEL_TRIANGLES_MAX} triangles and as many vertices; export \
                 simpler shapes for collision"
            )));
        }
        Ok(())
    }
}

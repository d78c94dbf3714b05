//! The tree of a model's nodes, and the triangles that hang from it.

use foreshock::Vec3;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Node};

use crate::affine::{Affine, Trs};
use crate::error::{Result, invalid, item};
use crate::file::Model;

/// The nodes of the default scene.
pub(crate) struct Scene<'a> {
    pub model: &'a Model,
    /// Each node's index and its parent's, parents first.
    pub order: Vec<(usize, Option<usize>)>,
}

/// One primitive's triangles, in its node's space.
pub(crate) struct Surface {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

pub(crate) fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Valid(semantic)).copied()
}

fn rest_pose(node: &Node) -> Trs {
    Trs {
        translation: node.translation.unwrap_or_default(),
        rotation: node.rotation.unwrap_or_default().0,
        scale: node.scale.unwrap_or([1.0; 3]),
    }
}

impl<'a> Scene<'a> {
    pub fn of(model: &'a Model) -> Result<Self> {
        let json = &model.json;
        let scene = item(&json.scenes, json.scene.map_or(0, |it| it.value()), "scene")?;
        let mut order: Vec<_> = scene.nodes.iter().map(|it| (it.value(), None)).collect();
        let (mut is_seen, mut next) = (vec![false; json.nodes.len()], 0);
        while let Some(&(index, _)) = order.get(next) {
            let children = item(&json.nodes, index, "node")?.children.iter().flatten();
            if std::mem::replace(&mut is_seen[index], true) {
                return Err(invalid(format_args!(
                    "node {index} has two parents, or is its own"
                )));
            }
            order.extend(children.map(|child| (child.value(), Some(index))));
            next += 1;
        }
        Ok(Self { model, order })
    }

    pub fn nodes(&self) -> impl Iterator<Item = (usize, &'a Node)> {
        let nodes = &self.model.json.nodes;
        self.order
            .iter()
            .map(move |&(index, _)| (index, &nodes[index]))
    }

    /// Every node's place in the world, by index, after `animate` has changed their rest poses.
    pub fn places(&self, root: Affine, animate: impl FnOnce(&mut [Trs])) -> Vec<Affine> {
        let nodes = &self.model.json.nodes;
        let mut poses: Vec<_> = nodes.iter().map(rest_pose).collect();
        animate(&mut poses);
        let mut places = vec![root; nodes.len()];
        for &(index, parent) in &self.order {
            let own = nodes[index]
                .matrix
                .map_or_else(|| poses[index].into(), Affine::from_matrix);
            places[index] = parent.map_or(root, |it| places[it]).after(&own);
        }
        places
    }

    pub fn primitives(&self, node: &Node) -> Result<&'a [Primitive]> {
        let Some(mesh) = node.mesh else {
            return Ok(&[]);
        };
        let primitives = &item(&self.model.json.meshes, mesh.value(), "mesh")?.primitives;
        self.model.spend(primitives.len())?;
        Ok(primitives)
    }

    /// Points and lines give no triangles.
    pub fn surface(&self, primitive: &Primitive) -> Result<Surface> {
        let positions = attribute(primitive, Semantic::Positions);
        let positions = positions.map_or(Ok(Vec::new()), |it| self.model.floats::<3>(it))?;
        let indices = match primitive.indices {
            Some(indices) => self.model.integers::<1>(indices)?.into_flattened(),
            None => (0..positions.len() as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|it| **it as usize >= positions.len()) {
            return Err(invalid(format_args!(
                "a triangle names vertex {index}, which does not exist"
            )));
        }
        let runs = indices.windows(3);
        let triangles = match primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => (runs
                .enumerate()
                .map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]))
            .collect(),
            Valid(Mode::TriangleFan) => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
            _ => Vec::new(),
        };
        let vertices = positions.into_iter().map(Vec3::from).collect();
        Ok(Surface {
            vertices,
            triangles,
        })
    }
}

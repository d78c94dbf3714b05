//! Points spread evenly over a model's surface, each fixed to the bone that moves it most.

use foreshock::Vec3;
use gltf_json::Node;
use gltf_json::mesh::{Primitive, Semantic};

use crate::affine::{Affine, cross};
use crate::error::{Error, Result, invalid, item};
use crate::limits::LEVEL_TRIANGLES_MAX;
use crate::scene::{Scene, attribute};

/// Enough for a finger to get a few. Vertices would not do: a face has many and a back has few.
const POINTS: usize = 6_000;

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub node: usize,
    /// In that node's space.
    pub local: Vec3,
}

impl Point {
    pub fn at(&self, places: &[Affine]) -> Vec3 {
        places[self.node].point(self.local)
    }
}

/// A triangle as its mesh has it, with the index of each corner's binding.
struct Face {
    corners: [Vec3; 3],
    bindings: [usize; 3],
    area: f32,
}

/// A node, and the transform from a mesh's space to that node's.
type Binding = (usize, Affine);

pub(super) fn scatter(scene: &Scene) -> Result<Vec<Point>> {
    let places = scene.places(Affine::IDENTITY, |_| {});
    let (mut faces, mut bindings) = (Vec::new(), Vec::new());
    for (index, node) in scene.nodes().filter(|it| it.1.mesh.is_some()) {
        let first = bindings.len();
        bindings.extend(read_bindings(scene, index, node)?);
        for primitive in scene.primitives(node)? {
            let surface = scene.surface(primitive)?;
            let joints = main_joints(scene, primitive, node, surface.vertices.len())?;
            if joints.iter().any(|joint| first + joint >= bindings.len()) {
                return Err(invalid("a vertex names a joint that its skin lacks"));
            }
            if faces.len() + surface.triangles.len() > LEVEL_TRIANGLES_MAX {
                return Err(Error::TooLarge(format!(
                    "it may have {LEVEL_TRIANGLES_MAX} triangles"
                )));
            }
            faces.extend(surface.triangles.iter().map(|triangle| {
                let corners = triangle.map(|at| surface.vertices[at as usize]);
                let own = triangle.map(|at| first + joints[at as usize]);
                let (node, to_node) = &bindings[own[0]];
                let [a, b, c] = corners.map(|it| places[*node].point(to_node.point(it)));
                Face {
                    corners,
                    bindings: own,
                    area: cross(b - a, c - a).length(),
                }
            }));
        }
    }
    let points = sample(&faces, &bindings);
    match points.is_empty() {
        true => Err(Error::Unusable("this model has no triangles".into())),
        false => Ok(points),
    }
}

/// A mesh with no skin, such as a helmet, moves with its own node.
fn read_bindings(scene: &Scene, index: usize, node: &Node) -> Result<Vec<Binding>> {
    let Some(skin) = node.skin else {
        return Ok(vec![(index, Affine::IDENTITY)]);
    };
    let model = scene.model;
    let skin = item(&model.json.skins, skin.value(), "skin")?;
    model.spend(64 * skin.joints.len())?;
    let matrices = skin
        .inverse_bind_matrices
        .map(|it| model.floats::<16>(it))
        .transpose()?;
    let joints = skin.joints.iter().enumerate().map(|(at, joint)| {
        item(&model.json.nodes, joint.value(), "node")?;
        let matrix = matrices
            .as_ref()
            .map(|all| item(all, at, "inverse bind matrix"))
            .transpose()?;
        Ok((
            joint.value(),
            matrix.map_or(Affine::IDENTITY, |it| Affine::from_matrix(*it)),
        ))
    });
    joints.collect()
}

/// For each vertex, the joint with the greatest weight.
fn main_joints(
    scene: &Scene,
    primitive: &Primitive,
    node: &Node,
    count: usize,
) -> Result<Vec<usize>> {
    let joints = attribute(primitive, Semantic::Joints(0)).filter(|_| node.skin.is_some());
    let Some((joints, weights)) = joints.zip(attribute(primitive, Semantic::Weights(0))) else {
        return Ok(vec![0; count]);
    };
    let (joints, weights) = (
        scene.model.integers::<4>(joints)?,
        scene.model.floats::<4>(weights)?,
    );
    if joints.len() != count || weights.len() != count {
        return Err(invalid(
            "a mesh's joints and weights do not match its vertices",
        ));
    }
    let main = |(joints, weights): (&[u32; 4], &[f32; 4])| {
        let heaviest = (1..4).fold(0, |a, b| if weights[b] > weights[a] { b } else { a });
        joints[heaviest] as usize
    };
    Ok(joints.iter().zip(&weights).map(main).collect())
}

fn sample(faces: &[Face], bindings: &[Binding]) -> Vec<Point> {
    let spacing = faces.iter().map(|it| f64::from(it.area)).sum::<f64>() / POINTS as f64;
    let (mut points, mut owed) = (Vec::new(), 0.0);
    for face in faces.iter().filter(|_| spacing.is_normal()) {
        owed += f64::from(face.area) / spacing;
        while owed >= 1.0 {
            owed -= 1.0;
            // Multiples of these two irrationals cover a square evenly. Its far half is folded back.
            let [u, v] = [0.754_877_666, 0.569_840_291]
                .map(|it: f64| (it * points.len() as f64).fract() as f32);
            let (u, v) = if u + v > 1.0 {
                (1.0 - u, 1.0 - v)
            } else {
                (u, v)
            };
            let (shares, [a, b, c]) = ([1.0 - u - v, u, v], face.corners);
            let nearest = (1..3).fold(0, |a, b| if shares[b] > shares[a] { b } else { a });
            let (node, to_node) = &bindings[face.bindings[nearest]];
            let local = to_node.point(a * shares[0] + b * u + c * v);
            points.push(Point { node: *node, local });
        }
    }
    points
}

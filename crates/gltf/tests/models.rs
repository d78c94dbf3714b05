//! Reading and baking a small model that is made here, whole and damaged.

use foreshock::rng::DeterministicRng;
use foreshock::{Mesh, Rules, Scenery, Settings, Spawn, Team, Vec3, World};
use foreshock_gltf::{BakeOptions, Baked, Error, bake, read_level};
use serde_json::{Value, json};

/// A post 2 m high with a bone for each half. In its one clip, the upper half nods forward.
struct Post {
    json: Value,
    buffer: Vec<u8>,
}

impl Post {
    fn new() -> Self {
        let corners = [[-0.2, -0.2], [0.2, -0.2], [0.2, 0.2], [-0.2, 0.2]];
        let rings = [0.0, 0.99, 1.0, 2.0].map(|y| corners.map(|[x, z]| [x, y, z]));
        let side = |at: u8| {
            let next = at & !3 | (at + 1) & 3;
            [at, at + 4, next, next, at + 4, next + 4]
        };
        let joints = (0..16).flat_map(|vertex| [vertex / 8, 0, 0, 0]);
        let mut binds = [0.0; 32];
        [0, 5, 10, 15, 16, 21, 26, 31]
            .into_iter()
            .for_each(|at| binds[at] = 1.0);
        binds[29] = -1.0;
        let nod = std::f32::consts::FRAC_1_SQRT_2;

        let mut post = Self {
            json: json!({
                "asset": { "version": "2.0" },
                "scenes": [{ "nodes": [0, 1] }],
                "nodes": [
                    { "name": "post", "mesh": 0, "skin": 0 },
                    { "name": "rig:Hips", "children": [2] },
                    { "name": "rig:Head", "translation": [0, 1, 0] },
                ],
                "meshes": [{ "primitives": [{
                    "attributes": { "POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3 }, "indices": 1,
                }] }],
                "skins": [{ "joints": [1, 2], "inverseBindMatrices": 4 }],
                "animations": [{
                    "name": "Idle",
                    "samplers": [{ "input": 5, "output": 6 }],
                    "channels": [{ "sampler": 0, "target": { "node": 2, "path": "rotation" } }],
                }],
                "accessors": [],
                "bufferViews": [],
            }),
            buffer: Vec::new(),
        };
        post.add_floats("VEC3", 16, rings.as_flattened().as_flattened());
        post.add("SCALAR", 5121, 72, (0..12).flat_map(side));
        post.add("VEC4", 5121, 16, joints);
        post.add_floats("VEC4", 16, &[1.0, 0.0, 0.0, 0.0].repeat(16));
        post.add_floats("MAT4", 2, &binds);
        post.add_floats("SCALAR", 2, &[0.0, 1.0]);
        post.add_floats("VEC4", 2, &[0.0, 0.0, 0.0, 1.0, nod, 0.0, 0.0, nod]);
        post.json["buffers"] = json!([{ "byteLength": post.buffer.len() }]);
        post
    }

    fn add_floats(&mut self, shape: &str, count: usize, numbers: &[f32]) {
        self.add(
            shape,
            5126,
            count,
            numbers.iter().flat_map(|it| it.to_le_bytes()),
        );
    }

    fn add(&mut self, shape: &str, component: u32, count: usize, bytes: impl Iterator<Item = u8>) {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        let length = self.buffer.len() - offset;
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let accessor = json!({ "bufferView": views.len(), "componentType": component, "count": count, "type": shape });
        views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": length }));
        self.json["accessors"]
            .as_array_mut()
            .unwrap()
            .push(accessor);
    }

    fn with(mut self, pointer: &str, value: Value) -> Self {
        *self.json.pointer_mut(pointer).expect(pointer) = value;
        self
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = word(28 + text.len() + self.buffer.len());
        let header = [*b"glTF", word(2), total, word(text.len()), *b"JSON"];
        let between = [word(self.buffer.len()), *b"BIN\0"];
        [
            header.as_flattened(),
            &text,
            between.as_flattened(),
            &self.buffer,
        ]
        .concat()
    }
}

fn read(bytes: &[u8]) -> (Result<Mesh, Error>, Result<Baked, Error>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    (read_level(&file), bake(&file, &BakeOptions::default()))
}

#[test]
fn a_level_follows_its_nodes() {
    let moved = json!({ "mesh": 0, "translation": [5, 0, 0], "scale": [-2, 1, 1] });
    let level = read(&Post::new().with("/nodes/0", moved).glb()).0.unwrap();
    assert_eq!((level.vertices().len(), level.triangles().len()), (16, 24));
    let contact = level
        .cast(Vec3::Y * 0.5, Vec3::new(10.0, 0.5, 0.0), 0.0)
        .unwrap();
    assert!((contact.fraction - 0.46).abs() < 1e-5, "{contact:?}");
    // The mirror image still has its inside within.
    assert!(level.overlaps_capsule(Vec3::new(5.0, 0.2, 0.0), 0.05, 0.5));
}

#[test]
fn a_buffer_may_be_a_file_beside_the_model() {
    let (folder, mut post) = (tempfile::tempdir().unwrap(), Post::new());
    let packed = read(&post.glb()).0.unwrap();
    post.json["buffers"][0]["uri"] = json!("my%20post.bin");
    let path = folder.path().join("post.gltf");
    std::fs::write(&path, post.json.to_string()).unwrap();
    let missing = read_level(&path).unwrap_err().to_string();
    assert!(missing.contains("post.bin"), "{missing}");
    std::fs::write(folder.path().join("my post.bin"), &post.buffer).unwrap();
    assert_eq!(read_level(&path).unwrap(), packed);
}

#[test]
fn a_bake_has_a_part_for_each_bone() {
    let baked = read(&Post::new().glb()).1.unwrap();
    assert_eq!(Vec::from_iter(baked.parts()), ["hips", "head"]);
    assert_eq!(Vec::from_iter(baked.clips()), ["idle"]);
    assert!((baked.height() - 2.0).abs() < 0.01);

    let rules = Rules::from_toml(&baked.to_toml("My Post")).unwrap();
    let spawn = Spawn::new(rules.find("my_post").unwrap(), Team(1), Vec3::ZERO);
    let mut world = World::new(rules.into(), Settings::seeded(1)).unwrap();
    let post = world.spawn(spawn).unwrap();
    (0..30).for_each(|_| world.step(&mut ()));
    let head = world.view().unit(post).unwrap().parts().last().unwrap();
    // It has nodded toward the model's +Z, which is the unit's +X.
    assert!(
        head.centre().distance(Vec3::new(0.5, 1.0, 0.0)) < 0.1,
        "{head:?}"
    );
}

#[test]
fn an_error_names_its_cause() {
    let changed = |pointer, value| Post::new().with(pointer, value).glb();
    let mut compressed = Post::new();
    compressed.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    let cases = [
        (Post::new().glb()[..900].to_vec(), "cut short"),
        (
            b"version https://git-lfs.github.com/spec/v1".to_vec(),
            "LFS",
        ),
        (compressed.glb(), "KHR_draco_mesh_compression"),
        (
            changed("/nodes/0/name", json!("post-nocol")),
            "no triangles",
        ),
        (changed("/nodes/0/mesh", json!(7)), "no mesh 7"),
        (
            changed("/accessors/0/count", json!(4_000_000_000_u64)),
            "past the end",
        ),
        (changed("/nodes/1/children", json!([1])), "node 1"),
    ];
    for (bytes, cause) in cases {
        let message = read(&bytes).0.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let (whole, mut dice) = (Post::new().glb(), DeterministicRng::from_seed(1));
    let mut pick = |count: usize| (dice.float() * count as f32) as usize % count;
    let digits: Vec<_> = (0..whole.len())
        .filter(|at| whole[*at].is_ascii_digit())
        .collect();
    for round in 0..100 {
        let mut bytes = whole.clone();
        match round % 2 {
            0 => bytes[digits[pick(digits.len())]] = b'0' + pick(10) as u8,
            _ => (0..4).for_each(|_| bytes[whole.len() - 1 - pick(750)] = [0x7f, 0xff][pick(2)]),
        }
        if let Ok(baked) = read(&bytes).1 {
            assert!(!baked.to_toml("post").contains("NaN"));
            baked.to_svg();
        }
    }
}

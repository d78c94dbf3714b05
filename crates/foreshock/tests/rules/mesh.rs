//! Scenery made of triangles.

use foreshock::rng::DeterministicRng;
use foreshock::{Hooks, Input, Mesh, MeshError, Scenery, Vec3};

use crate::rig::Rig;
use crate::scenery::{BLINK, aim, places};

/// Terrain of one-metre squares, `half` of them each way from `middle`.
fn terrain(middle: Vec3, half: u32, height: impl Fn(f32, f32) -> f32) -> Mesh {
    let side = 2 * half + 1;
    let vertex = |index: u32| {
        let [x, z] = [index / side, index % side].map(|it| it as f32 - half as f32);
        (middle + Vec3::new(x, height(x, z), z)).into()
    };
    let vertices: Vec<_> = (0..side * side).map(vertex).collect();
    let corners = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    let square = |at| [[at, at + 1, at + side], [at + 1, at + side + 1, at + side]];
    Mesh::new(&vertices, &corners.flat_map(square).collect::<Vec<_>>()).unwrap()
}

fn anywhere(rng: &mut DeterministicRng, y: f32) -> Vec3 {
    Vec3::new(rng.range_float(-9.0, 9.0), y, rng.range_float(-9.0, 9.0))
}

#[test]
fn rays_and_spheres_meet_a_slope_where_geometry_says_even_far_from_the_origin() {
    let normal = Vec3::new(-0.5, 1.0, 0.0).normalized().unwrap();
    let mut rng = DeterministicRng::from_seed(1);
    for middle in [Vec3::ZERO, Vec3::new(4096.0, 0.0, -4096.0)] {
        let slope = terrain(middle, 12, |x, _| x / 2.0);
        for radius in [0.0, 0.01, 0.5, 2.0].repeat(200) {
            let [from, to] = [8.0, -8.0].map(|y| middle + anywhere(&mut rng, y));
            let contact = slope.cast(from, to, radius).expect("it went through");
            let height = (from - middle + (to - from) * contact.fraction).dot(normal);
            assert!((height - radius).abs() < 2e-3, "{height} for {radius}");
            assert!(
                contact.normal.dot(normal) > 0.98,
                "{contact:?} for {radius}"
            );
        }
    }
}

#[test]
fn a_level_cast_never_passes_through_a_hill() {
    let hill = terrain(Vec3::ZERO, 12, |x, _| (3.0 - x.abs()).max(0.0));
    let mut rng = DeterministicRng::from_seed(2);
    for radius in [0.0, 0.1, 0.5].repeat(300) {
        let y = rng.range_float(0.6, 2.9 + radius * 0.9);
        let [mut from, mut to] = [(); 2].map(|()| anywhere(&mut rng, y));
        (from.x, to.x) = (-8.0, 8.0);
        assert!(hill.cast(from, to, radius).is_some(), "{from:?} {to:?}");
    }
}

#[test]
fn what_rests_on_a_floor_can_leave_it_or_cross_its_seams_but_not_sink() {
    let floor = terrain(Vec3::ZERO, 12, |_, _| 0.0);
    let mut rng = DeterministicRng::from_seed(3);
    for radius in [0.0, 0.5].repeat(200) {
        let [from, along] = [(); 2].map(|()| anywhere(&mut rng, radius));
        assert_eq!(floor.cast(from, along, radius), None);
        assert_eq!(floor.cast(from, along + Vec3::Y, radius), None);
        let sunk = floor.cast(from, along - Vec3::Y, radius).unwrap();
        assert!(sunk.fraction < 1e-3 && sunk.normal.y > 0.99, "{sunk:?}");
    }
}

struct Level(Mesh);

impl Hooks for Level {
    fn scenery(&self) -> Option<&dyn Scenery> {
        Some(&self.0)
    }
}

#[test]
fn a_cliff_stops_shots_and_sight_and_units_slide_along_it() {
    let cliff = |x: f32, _| if x == 4.0 { 50.0 } else { 0.0 };
    let mut level = Level(terrain(Vec3::ZERO, 12, cliff));
    let mut rig = Rig::new(
        "unit.archer.abilities = ['shoot']
         ability.shoot.on_cast = [{ damage = 10, to = { ray = 30 } }]",
    );
    let [archer, near, far] =
        [(1, 0.0), (2, -8.0), (2, 8.0)].map(|it| rig.spawn("archer", it.0, it.1));
    for target in [near, far] {
        rig.press(archer, "shoot", target);
        rig.step(&mut level);
    }
    assert_eq!([rig.taken(near), rig.taken(far)], [vec![10], vec![]]);
    let view = rig.world.view().with_hooks(&level);
    assert!(!view.line_of_sight(Vec3::Y, rig.unit(far).centre()));

    let mut input = Input::default();
    input.movement = [0.6, 0.8];
    rig.world.set_input(archer, input);
    (0..60).for_each(|_| rig.step(&mut level));
    let feet = rig.unit(archer).position();
    assert!(feet.distance(Vec3::new(2.51, 0.0, 8.0)) < 0.02, "{feet:?}");
}

#[test]
fn bad_triangles_are_named_and_empty_ones_ignored() {
    let fault = |vertices: &[[f32; 3]]| Mesh::new(vertices, &[[0, 0, 0], [0, 1, 2]]).err();
    assert_eq!(
        fault(&[[0.0; 3], [f32::NAN; 3]]),
        Some(MeshError::Vertex(1))
    );
    assert_eq!(fault(&[[0.0; 3], [1.0; 3]]), Some(MeshError::Triangle(1)));
    let nothing = Mesh::new(&[[0.0; 3]], &[[0, 0, 0]]).unwrap();
    assert_eq!(nothing.cast(Vec3::Y, -Vec3::Y, 0.5), None);
}

#[test]
fn a_teleport_or_summon_stops_short_of_a_solid_and_passes_it_to_open_ground() {
    // A block from 3 to 9 along x and from -3 to 3 along z, with very steep sides.
    let block = |x: f32, z: f32| match (4.0..=8.0).contains(&x) && z.abs() <= 2.0 {
        true => 50.0,
        false => 0.0,
    };
    let mut level = Level(terrain(Vec3::ZERO, 12, block));
    for (aimed, reached) in [
        (2.4, 2.4),
        (2.8, 2.5),
        (3.05, 2.5),
        (6.0, 2.5),
        (11.0, 11.0),
    ] {
        let mut rig = Rig::new(BLINK);
        let hero = rig.spawn("it", 1, 0.0);
        aim(&mut rig, hero, Vec3::new(aimed, 1.0, 0.0), &mut level);
        for feet in places(&rig) {
            assert!(feet.distance(Vec3::X * reached) < 0.05, "{aimed}: {feet:?}");
        }
    }
}

#[test]
fn a_blink_aimed_into_a_slope_lands_on_it() {
    let mut level = Level(terrain(Vec3::ZERO, 12, |x, _| x / 2.0));
    for point in [[6.0, 1.0], [6.0, -2.0], [-6.0, -5.0], [-6.0, -3.0]] {
        let mut rig = Rig::new(BLINK);
        let hero = rig.spawn("it", 1, 0.0);
        aim(
            &mut rig,
            hero,
            Vec3::new(point[0], point[1], 0.0),
            &mut level,
        );
        for feet in places(&rig) {
            let ground = Vec3::new(point[0], point[0] / 2.0, 0.0);
            assert!(feet.distance(ground) < 0.05, "{point:?}: {feet:?}");
        }
    }
}

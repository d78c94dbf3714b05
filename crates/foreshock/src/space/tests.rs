//! Seeded comparisons with brute force.

use std::f32::consts::PI;

use super::*;
use crate::rng::DeterministicRng;

struct Dice(DeterministicRng);

impl Dice {
    fn new(seed: i32) -> Self {
        Self(DeterministicRng::from_seed(seed))
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0.range_float(low, high)
    }

    /// Some parts are whole or zero, because exact ties are where geometry breaks.
    fn point(&mut self, extent: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| match self.0.next_below(8) {
            0 => 0.0,
            1 => self.between(-extent, extent).round(),
            _ => self.between(-extent, extent),
        }))
    }

    fn direction(&mut self) -> Vec3 {
        self.point(1.0).normalized().unwrap_or(Vec3::Y)
    }

    fn body(&mut self) -> Capsule {
        Capsule {
            feet: self.point(3.0),
            radius: self.between(0.1, 1.0),
            height: self.between(0.2, 4.0),
        }
    }

    fn wall(&mut self, extent: f32) -> Wall {
        let corner = self.point(extent).flat();
        Wall::new(corner, corner + self.point(4.0))
    }
}

fn person(feet: Vec3) -> Capsule {
    Capsule {
        feet,
        radius: 0.5,
        height: 2.0,
    }
}

/// Checks a sweep's answer against the gap at many fractions of the way.
#[track_caller]
fn assert_first_touch(found: Option<f32>, gap: impl Fn(f32) -> f32) {
    if let Some(fraction) = found {
        assert!((0.0..=1.0).contains(&fraction) && gap(fraction) < 1e-3);
    }
    let earlier = (0..=200).map(|step| step as f32 / 200.0);
    for t in earlier.filter(|t| *t < found.unwrap_or(2.0)) {
        assert!(gap(t) > -1e-3, "inside at {t}, but found {found:?}");
    }
}

#[test]
fn turns_and_scatters_keep_their_length_and_angle() {
    let mut dice = Dice::new(1);
    let angle = |a: Vec3, b: Vec3| libm::atan2f(a.cross(b).length(), a.dot(b));
    for _ in 0..5_000 {
        let (a, b, limit) = (dice.direction(), dice.direction(), dice.between(0.0, PI));
        let turned = a.turned_toward(b, limit);
        assert!((angle(turned, b) - greater(0.0, angle(a, b) - limit)).abs() < 1e-3);
        let scattered = a.scattered(limit, dice.between(0.0, 1.0), dice.between(0.0, 1.0));
        assert!(angle(a, scattered) <= limit + 1e-3);
        assert!((turned.length() - 1.0).abs() + (scattered.length() - 1.0).abs() < 1e-4);
        assert!((Vec3::from_yaw(-1.0).turned(limit).yaw() - (limit - 1.0)).abs() < 1e-4);
    }
}

#[test]
fn odd_vectors_become_ordinary() {
    let bounded = Vec3::new(f32::NAN, -0.0, f32::INFINITY).bounded();
    let bits = <[f32; 3]>::from(bounded).map(f32::to_bits);
    assert_eq!(bits, [0, 0, crate::limits::EXTENT_MAX.to_bits()]);
    assert_eq!((Vec3::X * f32::MAX).normalized(), Some(Vec3::X));
    assert_eq!(Vec3::splat(f32::NAN).normalized(), None);
    assert_eq!(Vec3::ZERO.normalized(), None);
}

#[test]
fn sweeps_find_the_first_touch() {
    let mut dice = Dice::new(2);
    for round in 0..4_000 {
        let (body, from, radius) = (dice.body(), dice.point(6.0), dice.between(0.0, 1.0));
        let to = if round % 9 == 0 {
            from
        } else {
            dice.point(6.0)
        };
        assert_first_touch(body.sweep(from, to, radius), |t| {
            body.gap(from.lerp(to, t)) - radius
        });

        let (half, heading) = (
            Wall::new(dice.point(2.0), Vec3::splat(0.1)).max,
            dice.direction(),
        );
        let to_box = |point: Vec3| {
            let local = point.turned(PI / 2.0 - heading.yaw());
            Wall::new(-half, half).offset(local).length()
        };
        let volume = Volume::Box(half);
        assert_first_touch(volume.sweep_sphere(heading, from, to, radius), |t| {
            to_box(from.lerp(to, t)) - radius
        });
        assert_first_touch(volume.sweep_capsule(heading, from, to, &body), |t| {
            let centre = body.centre() - from.lerp(to, t);
            let up = within(-centre.y, -body.half_spine(), body.half_spine());
            to_box(centre + Vec3::Y * up) - body.radius
        });
    }
}

#[test]
fn a_cone_touches_the_bodies_that_its_rays_reach() {
    let mut dice = Dice::new(3);
    for _ in 0..600 {
        let (body, apex, direction) = (dice.body(), dice.point(3.0), dice.direction());
        let (half_angle, range) = (dice.between(0.0, PI), dice.between(0.0, 5.0));
        let reached = |width: f32| {
            (0..=40 * 120).any(|ray| {
                let (ring, turn) = ((ray / 120) as f32 / 39.0, (ray % 120) as f32 / 120.0);
                let way = direction.scattered(half_angle * lesser(ring, 1.0), 1.0, turn);
                body.sweep(apex, apex + way * range, width).is_some()
            })
        };
        if body.touches_cone(apex, direction, half_angle, range) {
            assert!(reached(0.15));
        } else {
            assert!(!reached(-0.005));
        }
    }
}

#[test]
fn a_cast_finds_the_first_of_many_walls() {
    let mut dice = Dice::new(4);
    let walls = Walls::new((0..60).map(|_| dice.wall(20.0)).collect(), None);
    for round in 0..1_000 {
        let radius = dice.between(0.01, 1.0) * (round % 3) as f32;
        let (from, to) = (dice.point(20.0), dice.point(20.0).flat());
        let gap = |t: f32| {
            let distances = walls
                .list()
                .iter()
                .map(|w| w.offset(from.lerp(to, t)).length());
            distances.fold(f32::MAX, lesser) - radius
        };
        if gap(0.0) > 0.0 {
            assert_first_touch(walls.cast(from, to, radius).map(|c| c.fraction), gap);
        }
    }
}

#[test]
fn a_ray_stops_at_a_wall_of_any_thickness() {
    let mut dice = Dice::new(5);
    for round in 0..5_000 {
        let thickness = [0.0, 0.001, 1.0][round % 3];
        let wall = Wall::new(Vec3::new(0.0, -5.0, -5.0), Vec3::new(thickness, 5.0, 5.0));
        let through = Vec3::new(0.0, dice.between(-4.9, 4.9), dice.between(-4.9, 4.9));
        let from = dice.point(300.0) - Vec3::X * 301.0;
        let contact = wall.cast(from, (through - from) * 1.5, 0.0).unwrap();
        assert!((contact.fraction - 1.0 / 1.5).abs() < 1e-4);
        assert_eq!(contact.normal, -Vec3::X);
    }
}

#[test]
fn a_cast_may_leave_or_follow_a_surface_but_not_enter_it() {
    let walls = Walls::new(vec![Wall::new(Vec3::ZERO, Vec3::splat(4.0))], None);
    for (x, radius) in [(-0.5, 0.5), (-0.2, 0.5), (0.0, 0.0), (0.3, 0.0)] {
        let from = Vec3::new(x, 2.0, 2.0);
        let cast = |way: Vec3| walls.cast(from, from + way, radius);
        assert_eq!(cast(Vec3::X), Some(Contact::new(0.0, -Vec3::X)));
        assert_eq!([-Vec3::X, Vec3::Y, Vec3::ZERO].map(cast), [None; 3]);
    }
}

#[test]
fn a_wanderer_never_enters_a_wall_or_leaves_the_ground() {
    let mut dice = Dice::new(6);
    for _ in 0..60 {
        let walls = Walls::new((0..25).map(|_| dice.wall(10.0)).collect(), Some([24.0; 2]));
        let mut feet = Vec3::new(-11.0, 0.0, -11.0);
        if walls.overlaps(&person(feet)) {
            continue;
        }
        for step in 0..1_000 {
            let way = dice.point([0.2, 3.0, 40.0][step % 3]).flat();
            let mover = if step % 5 == 0 { advance } else { slide };
            feet = mover(&walls, person(feet), way);
            let slim = Capsule {
                radius: 0.498,
                ..person(feet)
            };
            assert!(feet.y == 0.0 && !walls.overlaps(&slim), "{feet:?}");
        }
    }
}

/// Scenery with only the required method.
struct Spheres(Walls);

impl Scenery for Spheres {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.0.cast(from, to, radius)
    }
}

#[test]
fn a_body_slides_over_seams_and_rests_in_a_corner() {
    let tiles = (0..10).flat_map(|z| {
        let (near, far) = (z as f32, z as f32 + 1.0);
        [
            Wall::new(Vec3::new(1.0, 0.0, near), Vec3::new(2.0, 3.0, far)),
            Wall::new(Vec3::new(-5.0, -1.0, near), Vec3::new(5.0, 0.0, far)),
        ]
    });
    let spheres = Spheres(Walls::new(tiles.collect(), Some([20.0; 2])));
    for scenery in [&spheres as &dyn Scenery, &spheres.0] {
        let mut feet = Vec3::ZERO;
        for step in 1..=120 {
            feet = slide(scenery, person(feet), Vec3::new(0.1, 0.0, 0.1));
            let along = step as f32 * 0.1;
            let expected = Vec3::new(lesser(along, 0.499), 0.0, lesser(along, 9.499));
            assert!(feet.distance(expected) < 2e-3, "{feet:?} at step {step}");
        }
        let back = Vec3::new(-0.3, 0.0, -0.1);
        assert_eq!(slide(scenery, person(feet), back), feet + back);
        let stopped = advance(scenery, person(Vec3::ZERO), Vec3::X * 9.0);
        assert!(stopped.distance(Vec3::X * 0.499) < 1e-5);
    }
}

#[test]
fn the_grid_visits_what_a_scan_finds_once_each() {
    let mut dice = Dice::new(7);
    let mut grid = Grid::default();
    grid.near(Vec3::ZERO, 1.0, |_| panic!("the grid is empty"));
    for (count, extent) in [
        (3_000, 900.0),
        (0, 1.0),
        (30, 20.0),
        (1_000, 100.0),
        (1, 5.0),
    ] {
        let item = |key| (key, dice.point(extent), dice.between(0.0, 2.0));
        let items: Vec<_> = (0..count).map(item).collect();
        grid.rebuild(0.0, items.iter().copied());
        for round in 0..300 {
            let from = dice.point(extent).flat();
            let travel = dice.point([0.0, 5.0, extent][round % 3]).flat();
            let reach = dice.between(0.0, [1.0, 10.0, 200.0, 1e30][round % 4]);
            let mut visits = vec![0; items.len()];
            if travel == Vec3::ZERO && round % 5 > 2 {
                let mut keys = vec![0; items.len()];
                let found = grid.list_near(from, reach, &mut keys);
                (keys[..found].iter()).for_each(|key| visits[*key as usize] += 1);
            } else if travel == Vec3::ZERO && round % 5 != 0 {
                grid.near(from, reach, |key| visits[key as usize] += 1);
            } else {
                grid.along(from, from + travel, reach, |key| visits[key as usize] += 1);
            }
            for (&(_, at, radius), visits) in items.iter().zip(visits) {
                let t = within((at - from).dot(travel) / travel.length_squared(), 0.0, 1.0);
                let gap = at.flat().distance(from + travel * t) - radius - reach;
                assert!(visits == i32::from(gap <= 0.0) || (visits < 2 && gap.abs() < 1e-3));
            }
        }
    }
}

//! What misses on the victim's screen misses on the server, and no shot jumps to manage that.

use foreshock::{ClientEvent, Command, UnitId, Vec3, Wall};

use crate::duel::{CONTENT, Tally};
use crate::link::Link;
use crate::rig::Rig;

const MORE: &str = r#"
[unit.archer]
stats = { max_health = 1e6 }
abilities = ["shoot", "chase", "lob", "guard"]

[ability.shoot]
on_cast = [{ spawn = "arrow" }]

[object.arrow]
speed = 20
range = 26
radius = 0.1
tags = ["weapon"]
on_hit = [{ damage = 1 }]

[ability.chase]
aim = "unit"
on_cast = [{ spawn = "hound" }]

[object.hound]
extends = "arrow"
homing = 90

[ability.lob]
on_cast = [{ spawn = "ball" }]

[object.ball]
extends = "arrow"
scenery = "bounce"

[ability.guard]
on_cast = [{ spawn = "bubble" }]

[object.bubble]
attach = "source"
radius = 2
intercepts = "weapon"
on_intercept = [{ destroy = true }]
"#;

const VICTIM: usize = 1;
/// From a body's axis to the centre of an arrow that touches it.
const REACH: f32 = 0.6;

/// A shooter at the origin and its victim 20 m along X, both players.
fn range(round_trips: [u64; 2], walls: &[Wall]) -> (Rig, UnitId) {
    let mut rig = Rig::with(&format!("{CONTENT}{MORE}"), |it| it.walls = walls.to_vec());
    let units = [(1, 0.0), (2, 20.0)].map(|(team, x)| rig.spawn("archer", team, [x, 0.0]));
    for (unit, round_trip) in units.into_iter().zip(round_trips) {
        rig.join(unit, Link::rtt(round_trip));
    }
    rig.players[0].quarry = Some(units[1]);
    rig.run(30);
    (rig, units[1])
}

/// One shot, through the victim's eyes.
struct Seen {
    /// The object's place in each frame that showed it.
    path: Vec<Vec3>,
    /// The least distance between the object and the victim, less [`REACH`].
    gap: f32,
    touched: bool,
    hit: bool,
}

/// Fires once. The victim starts to step aside after so many ticks.
fn shot(rig: &mut Rig, ability: &str, dodge_after: u32) -> Seen {
    let (hits, victim) = (rig.hits().count(), rig.players[VICTIM].unit);
    rig.players[VICTIM].events.clear();
    rig.players[0].tap(ability);
    let (mut path, mut offsets) = (Vec::new(), Vec::new());
    for tick in 0..60 {
        let side = f32::from(u8::from((dodge_after..dodge_after + 12).contains(&tick)));
        rig.players[VICTIM].controls.movement = [0.0, side];
        rig.run_watching(1, |rig| {
            let view = rig.players[VICTIM].client.view_at(rig.now).unwrap();
            if let Some(object) = view.objects().find(|it| it.attached_to.is_none()) {
                path.push(object.position);
                offsets.push(object.position - view.unit(victim).unwrap().centre());
            }
        });
    }
    // It is gone from the frame in which it touches, so the last stretch is continued.
    let last = offsets.last_chunk().map(|[a, b]| *b + (*b - *a));
    offsets.extend(last);
    let gap = |pair: &[Vec3]| {
        let travel = pair[1] - pair[0];
        let along = (-pair[0].dot(travel) / travel.dot(travel)).clamp(0.0, 1.0);
        (pair[0] + travel * along).length() - REACH
    };
    let events = &rig.players[VICTIM].events;
    let seen = Seen {
        path,
        gap: offsets.windows(2).map(gap).fold(f32::MAX, f32::min),
        touched: events
            .iter()
            .any(|it| matches!(it, ClientEvent::Touched { .. })),
        hit: rig.hits().count() > hits,
    };
    rig.command(victim, Command::Teleport(Vec3::new(20.0, 0.0, 0.0)));
    rig.run(25);
    seen
}

impl Seen {
    /// It starts at the muzzle, and no frame shows it moving over three times too fast.
    #[track_caller]
    fn assert_smooth(&self) {
        let frame = 20.0 / 120.0;
        assert!(self.path[0].x < 2.5, "{:?}", self.path[0]);
        for pair in self.path.windows(2) {
            assert!(pair[0].distance(pair[1]) < 3.3 * frame, "{pair:?}");
        }
    }
}

#[test]
fn a_dodge_on_the_victims_screen_is_a_dodge() {
    for round_trips in [[50, 50], [150, 150], [300, 50], [50, 300]] {
        let (mut rig, _) = range(round_trips, &[]);
        let shots: Vec<_> = (0..40)
            .map(|moment| shot(&mut rig, "shoot", moment))
            .collect();
        let hits = shots.iter().filter(|it| it.hit).count();
        assert!((8..=32).contains(&hits), "{round_trips:?}: {hits}");
        for (moment, seen) in shots.iter().enumerate() {
            let error = if seen.hit { seen.gap } else { -seen.gap };
            assert!(error < 0.25, "{round_trips:?} at {moment}: {error}");
            seen.assert_smooth();
        }
        assert!(shots.iter().filter(|it| it.touched != it.hit).count() <= 1);
        assert_eq!(rig.players[0].tally(), Tally::confirmed(hits));
    }
}

#[test]
fn a_homing_shot_is_drawn_turning_toward_the_victim() {
    let (mut rig, _) = range([150, 150], &[]);
    for moment in [5, 12, 18] {
        let seen = shot(&mut rig, "chase", moment);
        assert!(seen.hit && seen.touched, "{moment}: {}", seen.gap);
        seen.assert_smooth();
    }
}

#[test]
fn a_shot_that_is_drawn_ahead_still_meets_walls_barriers_and_its_range() {
    let wall = Wall::new(Vec3::new(17.0, 0.0, -5.0), Vec3::new(18.0, 4.0, 5.0));
    let furthest = |seen: &Seen| seen.path.iter().map(|it| it.x).fold(0.0, f32::max);
    let (mut rig, _) = range([150, 150], &[wall]);
    for (ability, returns) in [("shoot", false), ("lob", true)] {
        let seen = shot(&mut rig, ability, 99);
        assert!(
            (16.0..17.0).contains(&furthest(&seen)) && !seen.touched,
            "{}",
            furthest(&seen)
        );
        assert_eq!(seen.path.last().unwrap().x < 12.0, returns);
        seen.assert_smooth();
    }

    let (mut rig, _) = range([150, 150], &[]);
    let dodged = shot(&mut rig, "shoot", 5);
    assert!(
        (25.0..27.0).contains(&furthest(&dodged)),
        "{}",
        furthest(&dodged)
    );
    rig.players[VICTIM].tap("guard");
    rig.run(20);
    let blocked = shot(&mut rig, "shoot", 99);
    assert!(furthest(&blocked) < 18.0 && !blocked.touched && !blocked.hit);
}

#[test]
fn a_shot_at_a_unit_in_the_way_is_drawn_at_its_true_speed() {
    let (mut rig, _) = range([150, 150], &[]);
    rig.spawn("dummy", 2, [15.0, 0.0]);
    rig.run(20);
    let seen = shot(&mut rig, "shoot", 99);
    assert!(seen.hit && !seen.touched);
    let mut steps = seen.path.windows(2).map(|pair| pair[0].distance(pair[1]));
    assert!(steps.all(|step| step < 1.3 * 20.0 / 120.0));
}

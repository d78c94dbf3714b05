//! A box or ball of scenery that may be turned about the vertical: the shape of a solid object.

use super::scenery::spine;
use super::{Capsule, Contact, Scenery, Vec3, Volume, Wall};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub centre: Vec3,
    /// Level, and of length 1.
    pub heading: Vec3,
    pub volume: Volume,
}

impl Block {
    /// It as a box about the origin, with x along its heading, that is grown by a radius.
    fn rounded_box(&self) -> (Wall, f32) {
        match self.volume {
            Volume::Sphere(radius) => (Wall::new(Vec3::ZERO, Vec3::ZERO), radius),
            Volume::Box(Vec3 { x, y, z }) => {
                let half = Vec3::new(z, y, x);
                (Wall::new(-half, half), 0.0)
            }
        }
    }

    /// Sweeps a sphere against it, grown upward and downward by `half_spine`.
    fn sweep(&self, from: Vec3, travel: Vec3, radius: f32, half_spine: f32) -> Option<Contact> {
        let (wall, rounding) = self.rounded_box();
        let (wall, radius) = (wall.grown(Vec3::Y * half_spine), radius + rounding);
        let [from, travel] = [from - self.centre, travel].map(|it| it.relative_to(self.heading));
        let bounds = wall.grown(Vec3::splat(radius + 0.02));
        bounds.is_crossed(from, travel, 1.0).then_some(())?;
        let contact = wall.cast(from, travel, radius)?;
        let normal = contact.normal.turned_to(self.heading);
        Some(Contact::new(contact.fraction, normal))
    }

    /// The shortest move that takes a body out of it, if the body is in it. `may_sink` allows a move
    /// downward.
    pub(crate) fn way_out(&self, body: &Capsule, may_sink: bool) -> Option<Vec3> {
        let (wall, rounding) = self.rounded_box();
        let (wall, radius) = (
            wall.grown(Vec3::Y * body.half_spine()),
            body.radius + rounding,
        );
        let point = (body.centre() - self.centre).relative_to(self.heading);
        let offset = wall.offset(point);
        if offset.length() >= radius {
            return None;
        }
        let nearest = offset
            .normalized()
            .map(|it| it * (radius - offset.length()));
        let (low, high) = (
            wall.min - Vec3::splat(radius),
            wall.max + Vec3::splat(radius),
        );
        let faces = [high - point, low - point]
            .map(|it| [Vec3::X * it.x, Vec3::Y * it.y, Vec3::new(0.0, 0.0, it.z)]);
        let ways = nearest.into_iter().chain(faces.into_iter().flatten());
        let ways = ways.filter(|way| may_sink || way.y >= 0.0);
        let way = ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        Some(way.turned_to(self.heading))
    }
}

impl Scenery for Block {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.sweep(from, to - from, radius, 0.0)
    }

    fn cast_capsule(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> Option<Contact> {
        let (low, high) = spine(from, to, radius, height);
        let half = (high - low) * 0.5;
        self.sweep(from + Vec3::Y * (low + half), to - from, radius, half)
    }

    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        let (low, _) = spine(feet, feet, radius, height);
        let lift = low - radius;
        let body = Capsule {
            feet: feet + Vec3::Y * lift,
            radius,
            height: height - lift,
        };
        self.way_out(&body, true).is_some()
    }
}

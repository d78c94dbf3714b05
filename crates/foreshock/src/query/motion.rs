//! One tick of a unit's movement, as the mover sees it.

use crate::space::{Capsule, Contact, Scenery, Vec3, advance, slide};
use crate::state::ids::UnitId;

/// One unit's movement in one tick. Only `position` and `state` are read back.
#[non_exhaustive]
pub struct Motion<'a> {
    /// Who moves.
    pub unit: UnitId,
    /// Where its feet are.
    pub position: Vec3,
    /// The mover's own, such as a vertical speed. It starts as zeros and is rolled back with the
    /// rest.
    pub state: [u8; 16],
    /// How far its input would take it, after slows and roots.
    pub walk: Vec3,
    /// How far a push or dash takes it. For one with a `height`, that includes up and down.
    pub shove: Vec3,
    /// False while a tag or a cast holds it in place.
    pub can_move: bool,
    /// [`Input::host`](crate::Input::host).
    pub input: [u8; 4],
    /// The length of a tick.
    pub seconds: f32,
    /// Of its capsule.
    pub radius: f32,
    /// Of its capsule.
    pub height: f32,
    /// The walls and the host's scenery together.
    pub scenery: &'a dyn Scenery,
}

impl Motion<'_> {
    /// The default mover: `shove` stops at scenery, and `walk` slides along it.
    pub fn slide(&mut self) {
        // Taken apart, so that an arc that meets a wall still comes down.
        for part in [self.shove.flat(), Vec3::Y * self.shove.y] {
            if part != Vec3::ZERO {
                self.position = advance(self.scenery, self.capsule(), part);
            }
        }
        if self.walk != Vec3::ZERO {
            self.position = slide(self.scenery, self.capsule(), self.walk);
        }
    }

    /// Moves it until just short of the first scenery in the way, and returns what that was. With
    /// this, a mover can jump and fall.
    pub fn advance(&mut self, displacement: Vec3) -> Option<Contact> {
        let (body, to) = (self.capsule(), self.position + displacement);
        let contact = (self.scenery).cast_capsule(body.feet, to, body.radius, body.height);
        self.position = contact.map_or(to, |_| advance(self.scenery, body, displacement));
        contact
    }

    fn capsule(&self) -> Capsule {
        Capsule {
            feet: self.position,
            radius: self.radius,
            height: self.height,
        }
    }
}

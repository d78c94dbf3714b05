//! Moving a body through scenery.

use super::{Capsule, Contact, Scenery, Vec3, greater};

/// Metres left between a body and what stopped it, so that rounding cannot put it inside.
const SKIN: f32 = 0.001;
/// Surfaces that one move slides along. What is left of the move after that is dropped.
const CONTACTS_MAX: usize = 5;

/// Moves a body, sliding along what it meets, and returns its new feet.
///
/// A level move stays level. Nothing would bring a body down again, so it must not ride up the edge
/// of a low wall.
pub(crate) fn slide(scenery: &(impl Scenery + ?Sized), body: Capsule, displacement: Vec3) -> Vec3 {
    let (mut feet, mut left) = (body.feet, displacement);
    let mut previous: Option<Vec3> = None;
    for _ in 0..CONTACTS_MAX {
        let Some(contact) = scenery.cast_capsule(feet, feet + left, body.radius, body.height)
        else {
            return feet + left;
        };
        let free = short_of(contact, -left.dot(contact.normal));
        feet += left * free;
        let wanted = left * (1.0 - free);
        let normal = match contact.normal.flat().normalized() {
            Some(level) if displacement.y == 0.0 => level,
            _ => contact.normal,
        };
        left = wanted - normal * wanted.dot(normal);
        if let Some(other) = previous.filter(|other| left.dot(*other) < 0.0) {
            left = match normal.cross(other).normalized() {
                Some(crease) => crease * wanted.dot(crease),
                None => left,
            };
        }
        if left.dot(displacement) <= 0.0 {
            break;
        }
        // Far from the origin `feet + left` rounds coarsely, and may point back into the surface.
        let rounding = ((feet + left) - feet).dot(normal);
        if rounding < 0.0 {
            left += normal * (feet.length() * f32::EPSILON - rounding);
        }
        previous = Some(normal);
    }
    feet
}

/// Moves a body until just short of the first thing that it meets, and returns its new feet.
pub(crate) fn advance(
    scenery: &(impl Scenery + ?Sized),
    body: Capsule,
    displacement: Vec3,
) -> Vec3 {
    let to = body.feet + displacement;
    match scenery.cast_capsule(body.feet, to, body.radius, body.height) {
        Some(contact) => body.feet + displacement * short_of(contact, displacement.length()),
        None => to,
    }
}

/// The fraction of a move that stops [`SKIN`] short of the contact. The whole move would come
/// `closing` metres nearer to the surface.
pub(super) fn short_of(contact: Contact, closing: f32) -> f32 {
    greater(0.0, contact.fraction - SKIN / closing.abs())
}

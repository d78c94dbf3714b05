//! Where a shot met a body.

use super::history::{dequantise, quantise};
use crate::rules::table::PartId;
use crate::space::Vec3;

/// Where a ray or an object touched a unit, at the place in which its player saw that unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Impact {
    pub(crate) point: [i32; 3],
    pub(crate) normal: [i8; 3],
    pub(crate) part: Option<PartId>,
}

impl Impact {
    /// Steps of the point in a metre.
    pub(crate) const STEPS: f32 = 128.0;

    /// The point on a surface that lies `radius` from `core`, on the side of `toward`.
    pub(crate) fn on(core: Vec3, radius: f32, toward: Vec3, part: Option<PartId>) -> Self {
        let normal = (toward - core).normalized().unwrap_or(Vec3::Y);
        Self {
            point: quantise(core + normal * radius, Self::STEPS),
            normal: quantise(normal, 127.0).map(|axis| axis as i8),
            part,
        }
    }

    /// The value of `Fact::Part`.
    pub(crate) fn part_number(impact: Option<Self>) -> f64 {
        let part = impact.and_then(|it| it.part);
        part.map_or(0.0, |part| f64::from(part.0) + 1.0)
    }

    /// The point on the unit's surface, to within a centimetre.
    pub fn point(&self) -> Vec3 {
        dequantise(self.point, Self::STEPS).bounded()
    }

    /// The direction out of the surface there, of length 1.
    pub fn normal(&self) -> Vec3 {
        let normal = Vec3::from(self.normal.map(f32::from));
        normal.normalized().unwrap_or(Vec3::Y)
    }

    /// The part that was hit, if the unit has `parts`.
    pub fn part(&self) -> Option<PartId> {
        self.part
    }
}

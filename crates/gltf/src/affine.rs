//! Transforms, in plain arithmetic. A level's hash must not depend on the platform's SIMD.

use foreshock::Vec3;

/// A node's place relative to its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trs {
    pub translation: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    /// Where the three axes go.
    pub axes: [Vec3; 3],
    pub origin: Vec3,
}

pub(crate) fn cross(a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(
        a.y * b.z - a.z * b.y,
        a.z * b.x - a.x * b.z,
        a.x * b.y - a.y * b.x,
    )
}

impl Affine {
    pub const IDENTITY: Self = Self {
        axes: [Vec3::X, Vec3::Y, Vec3::new(0.0, 0.0, 1.0)],
        origin: Vec3::ZERO,
    };

    /// From a matrix in glTF's column-major order.
    pub fn from_matrix(matrix: [f32; 16]) -> Self {
        let column = |at: usize| Vec3::new(matrix[at], matrix[at + 1], matrix[at + 2]);
        Self {
            axes: [0, 4, 8].map(column),
            origin: column(12),
        }
    }

    pub fn point(&self, point: Vec3) -> Vec3 {
        self.vector(point) + self.origin
    }

    fn vector(&self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }

    /// `inner`, and then this.
    pub fn after(&self, inner: &Self) -> Self {
        Self {
            axes: inner.axes.map(|axis| self.vector(axis)),
            origin: self.point(inner.origin),
        }
    }

    /// How it scales volumes. It is negative for a mirror image.
    pub fn determinant(&self) -> f32 {
        self.axes[0].dot(cross(self.axes[1], self.axes[2]))
    }

    /// The point that this takes to `point`. It is the origin if this flattens space.
    pub fn undo(&self, point: Vec3) -> Vec3 {
        let ([x, y, z], offset) = (self.axes, point - self.origin);
        let parts = [cross(y, z), cross(z, x), cross(x, y)];
        let parts = parts.map(|row| row.dot(offset) / self.determinant());
        parts.map(|it| if it.is_finite() { it } else { 0.0 }).into()
    }
}

impl From<Trs> for Affine {
    fn from(trs: Trs) -> Self {
        let [x, y, z, w] = trs.rotation;
        // Dividing by the squared length lets a blend of two rotations go unnormalised.
        let factor = 2.0 / (x * x + y * y + z * z + w * w).max(f32::MIN_POSITIVE);
        let imaginary = Vec3::new(x, y, z);
        let axes = std::array::from_fn(|at| {
            let axis = Self::IDENTITY.axes[at];
            let turned = axis + cross(imaginary, cross(imaginary, axis) + axis * w) * factor;
            turned * trs.scale[at]
        });
        let origin = trs.translation.into();
        Self { axes, origin }
    }
}

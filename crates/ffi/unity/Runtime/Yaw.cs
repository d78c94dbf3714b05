using System;

namespace Foreshock
{
    /// <summary>Converts between a facing, which turns from +X toward +Z, and the engines' rotations about Y.</summary>
    public static class Yaw
    {
        const float Degree = MathF.PI / 180;

        /// <summary>The facing in degrees for <c>transform.eulerAngles.y</c>, which turns from +Z toward +X.</summary>
        public static float FromUnity(float degrees) => 90 - degrees;

        /// <summary>The <c>eulerAngles.y</c> of a transform whose forward is a unit's <see cref="UnitView.Facing"/>.</summary>
        public static float ToUnity(Vec3 facing) => MathF.Atan2(facing.X, facing.Z) / Degree;

        /// <summary>The facing in degrees for <c>Rotation.Y</c>, which turns from -Z toward -X.</summary>
        public static float FromGodot(float radians) => -90 - radians / Degree;

        /// <summary>The <c>Rotation.Y</c> of a node whose -Z is a unit's <see cref="UnitView.Facing"/>.</summary>
        public static float ToGodot(Vec3 facing) => MathF.Atan2(-facing.X, -facing.Z);
    }
}

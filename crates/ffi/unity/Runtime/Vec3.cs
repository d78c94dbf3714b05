namespace Foreshock
{
    /// <summary>A point or a direction, in metres. Y is up.</summary>
    public struct Vec3
    {
        public float X, Y, Z;

        public Vec3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

        public static Vec3 operator *(Vec3 a, float by) => new Vec3(a.X * by, a.Y * by, a.Z * by);

        public override readonly string ToString() => $"({X}, {Y}, {Z})";

#if UNITY_2021_3_OR_NEWER
        public static implicit operator UnityEngine.Vector3(Vec3 v) => new UnityEngine.Vector3(v.X, v.Y, v.Z);

        public static implicit operator Vec3(UnityEngine.Vector3 v) => new Vec3(v.x, v.y, v.z);
#elif GODOT
        public static implicit operator Godot.Vector3(Vec3 v) => new Godot.Vector3(v.X, v.Y, v.Z);

        public static implicit operator Vec3(Godot.Vector3 v) => new Vec3((float)v.X, (float)v.Y, (float)v.Z);
#endif
    }
}

using System;

namespace Foreshock
{
    /// <summary>A level as a whole.</summary>
    public readonly struct LevelInfo
    {
        /// <summary>Identifies the vertices and triangles, in their order.</summary>
        public readonly ulong Hash;
        /// <summary>The box around all triangles, or zeros if there are none.</summary>
        public readonly Wall Bounds;
        readonly Reserved4 reserved;
    }

    /// <summary>A triangle mesh that stops units, rays and moving objects, for <see cref="Settings.Level"/>.</summary>
    public sealed unsafe class Level : Owned
    {
        /// <summary>
        /// Each three indices are a triangle, whose open side is where <c>cross(b - a, c - a)</c> points. Unity's
        /// meshes and glTF's are wound so, and Godot's the other way.
        /// </summary>
        public Level(Context context, ReadOnlySpan<Vec3> vertices, ReadOnlySpan<int> indices) : base(context)
        {
            fixed (Vec3* points = vertices)
            fixed (int* corners = indices)
            {
                Check(Native.fs_level_create(Pointer, points, (nuint)vertices.Length, (uint*)corners, (nuint)indices.Length, out var handle));
                Handle = handle;
            }
        }

        /// <summary>Reads a glTF file, as a scenario's <c>level</c> does.</summary>
        public Level(Context context, string path) : base(context)
        {
            Check(Native.fs_level_read(Pointer, Context.Utf8(path), out var handle));
            Handle = handle;
        }

        internal Level(Context context, ulong handle) : base(context) => Handle = handle;

        public LevelInfo Info
        {
            get
            {
                LevelInfo info;
                Check(Native.fs_level_info(Pointer, Handle, &info));
                return info;
            }
        }

        public Vec3[] Vertices() =>
            Copy<Vec3>((Vec3* items, nuint capacity, out nuint count) => Native.fs_level_vertices(Pointer, Handle, items, capacity, out count));

        /// <summary>Three to a triangle.</summary>
        public int[] Indices() =>
            Copy<int>((int* items, nuint capacity, out nuint count) => Native.fs_level_indices(Pointer, Handle, (uint*)items, capacity, out count));

        /// <summary>Sweeps a shape through it, as for a camera or a crosshair.</summary>
        public bool Cast(Sweep sweep, out Contact contact)
        {
            var found = default(Contact);
            bool met;
            Check(Native.fs_level_cast(Pointer, Handle, &sweep, &found, &met));
            contact = found;
            return met;
        }

        delegate Status Fill<T>(T* items, nuint capacity, out nuint count) where T : unmanaged;

        T[] Copy<T>(Fill<T> fill) where T : unmanaged
        {
            fill(null, 0, out var count);
            var copy = new T[(int)count];
            fixed (T* items = copy) Check(fill(items, count, out _));
            return copy;
        }
    }
}

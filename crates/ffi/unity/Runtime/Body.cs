using System;

namespace Foreshock
{
    /// <summary>How a unit holds itself.</summary>
    public enum Stance : uint { Standing, Crouching, Airborne, Riding, Dead }

    /// <summary>What a unit's body is doing, at the same moment as its position.</summary>
    public readonly struct BodyView
    {
        readonly FsBody raw;

        internal BodyView(Context context, in FsBody raw) => (this.raw, Clip) = (raw, context.Text(raw.Clip));

        /// <summary>In metres a second, with that of whatever carries it.</summary>
        public Vec3 Velocity => raw.Velocity;
        /// <summary>How far above level it aims. It is 0 unless the unit is <c>animated</c>.</summary>
        public float PitchDegrees => raw.PitchDegrees;
        public Stance Stance => raw.Stance;
        /// <summary>What its mover last wrote to <see cref="UnitMotion.PublicState"/>.</summary>
        public uint PublicState => raw.PublicState;
        /// <summary>The unit that it rides.</summary>
        public UnitId Carrier => raw.Carrier;
        /// <summary>The clip that its parts follow, or empty. Play the model's at <see cref="ClipSeconds"/>, and they fit it.</summary>
        public string Clip { get; }
        public float ClipSeconds => raw.ClipSeconds;
    }

    /// <summary>One hit box: all points within its radius of the segment between two ends.</summary>
    public readonly struct PartView
    {
        public readonly PartId Part;
        public readonly Vec3 From, To;
        public readonly float Radius;
        readonly Reserved2 reserved;
    }

    /// <summary>Where a ray or an object struck a unit.</summary>
    public readonly struct Impact
    {
        public readonly Vec3 Point;
        /// <summary>The unit vector out of the surface.</summary>
        public readonly Vec3 Normal;
        /// <summary>None unless the unit has <c>parts</c>.</summary>
        public readonly PartId Part;

        internal Impact? OrNull => Normal.X == 0 && Normal.Y == 0 && Normal.Z == 0 ? (Impact?)null : this;
    }

    struct FsBody
    {
        public Vec3 Velocity;
        public float PitchDegrees;
        public Stance Stance;
        public uint PublicState;
        public UnitId Carrier;
        public IntPtr Clip;
        public float ClipSeconds;
        Reserved4 reserved;
    }
}

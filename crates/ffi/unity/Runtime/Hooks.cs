using System;

namespace Foreshock
{
    public delegate bool SceneryHook(in Sweep sweep, out Contact contact);
    public delegate void MoverHook(UnitMotion motion);
    public delegate void CallHook(Call call);
    public delegate bool ConditionHook(Call call);

    /// <summary>
    /// A game's part in a step; set those that it needs. A client reruns ticks, so what it calls must give
    /// the same answer for the same arguments, and the same as on the server. If a hook throws, the step
    /// finishes without it and then throws the first such exception.
    /// </summary>
    public sealed class Hooks
    {
        internal readonly Lists Lists = new Lists();

        /// <summary>Sweeps a sphere or a ray through the game's own level. One that starts touching a thing meets it only if it moves further in.</summary>
        public SceneryHook Cast { get; set; }
        /// <summary>Sweeps a unit's capsule, if <see cref="Cast"/> is set too. Without it, a stack of spheres stands in.</summary>
        public SceneryHook CastCapsule { get; set; }
        /// <summary>Moves one living unit through one tick, in place of the default mover.</summary>
        public MoverHook MoveUnit { get; set; }
        /// <summary>Runs a <c>call</c> step.</summary>
        public CallHook Action { get; set; }
        /// <summary>Answers a host condition in a formula.</summary>
        public ConditionHook Condition { get; set; }
        /// <summary>Finds the units of a host selector, through <see cref="Call.Select"/>.</summary>
        public CallHook Select { get; set; }
    }

    /// <summary>A shape that moves in a straight line.</summary>
    public struct Sweep
    {
        /// <summary>The centre of a sphere, or the feet of a capsule.</summary>
        public Vec3 From, To;
        /// <summary>0 for a ray.</summary>
        public float Radius;
        /// <summary>Of an upright capsule; 0 for a sphere or a ray.</summary>
        public float Height;
        Reserved2 reserved;
    }

    /// <summary>Where a sweep met scenery.</summary>
    public struct Contact
    {
        /// <summary>How much of the way was free, from 0 to 1.</summary>
        public float Fraction;
        /// <summary>The unit vector out of the surface.</summary>
        public Vec3 Normal;
        Reserved2 reserved;
    }

    /// <summary>One unit's movement in one tick. Only <see cref="Position"/> and <see cref="State"/> are read back.</summary>
    public readonly unsafe ref struct UnitMotion
    {
        readonly Context context;
        readonly FsMotion* raw;

        internal UnitMotion(Context context, FsMotion* raw)
        {
            this.context = context;
            this.raw = raw;
        }

        public UnitId Unit => raw->Unit;
        /// <summary>Where its feet are.</summary>
        public ref Vec3 Position => ref raw->Position;
        /// <summary>Sixteen bytes of the mover's own. They start as zeros and are rolled back with the rest.</summary>
        public Span<byte> State => new Span<byte>(raw->State, 16);
        /// <summary>How far its input would take it, after slows and roots.</summary>
        public ref Vec3 Walk => ref raw->Walk;
        /// <summary>How far a push or dash takes it.</summary>
        public ref Vec3 Shove => ref raw->Shove;
        /// <summary><see cref="UnitInput.Host"/>.</summary>
        public uint Input => raw->Input;
        /// <summary>The length of a tick.</summary>
        public float Seconds => raw->Seconds;
        public ref float Radius => ref raw->Radius;
        public ref float Height => ref raw->Height;
        /// <summary>False while a tag or a cast holds it in place.</summary>
        public bool CanMove => raw->CanMove;

        /// <summary>The default mover: the shove stops at scenery, and the walk slides along it.</summary>
        public void Slide() => context.Check(Native.fs_motion_slide(context.Pointer, raw));

        /// <summary>Moves until just short of the first scenery in the way, as for a jump or a fall.</summary>
        public bool Advance(Vec3 displacement, out Contact contact)
        {
            var found = default(Contact);
            bool met;
            context.Check(Native.fs_motion_advance(context.Pointer, raw, displacement, &found, &met));
            contact = found;
            return met;
        }

        /// <summary>Sweeps a shape through the walls and the game's level together.</summary>
        public bool Cast(Sweep sweep, out Contact contact)
        {
            var found = default(Contact);
            bool met;
            context.Check(Native.fs_motion_cast(context.Pointer, raw->Handle, &sweep, &found, &met));
            contact = found;
            return met;
        }
    }

    unsafe struct FsMotion
    {
        public ulong Handle;
        public UnitId Unit;
        public fixed byte State[16];
        public Vec3 Position, Walk, Shove;
        public uint Input;
        public float Seconds, Radius, Height;
        public bool CanMove;
        Reserved4 reserved;
    }
}

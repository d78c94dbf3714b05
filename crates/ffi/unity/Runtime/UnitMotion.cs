using System;

namespace Foreshock
{
    /// <summary>One unit's movement in one tick. Only its position, its two states and its stance are read back.</summary>
    public readonly unsafe ref struct UnitMotion
    {
        readonly Context context;
        readonly Lists lists;
        readonly FsMotion* raw;

        internal UnitMotion(Context context, Lists lists, FsMotion* raw)
        {
            (this.context, this.lists) = (context, lists);
            this.raw = raw;
        }

        public UnitId Unit => raw->Unit;
        /// <summary>Where its feet are.</summary>
        public ref Vec3 Position => ref raw->Position;
        /// <summary>Sixteen bytes of the mover's own. They start as zeros and are rolled back with the rest.</summary>
        public Span<byte> State => new Span<byte>(raw->State, 16);
        /// <summary>Like <see cref="State"/>, but every client that sees the unit gets it with the pose, as for an animation.</summary>
        public ref uint PublicState => ref raw->PublicState;
        /// <summary>What others are told, and what chooses the unit's clip: standing, crouching or airborne.</summary>
        public ref Stance Stance => ref raw->Stance;
        /// <summary>How far its input would take it, after slows and roots.</summary>
        public ref Vec3 Walk => ref raw->Walk;
        /// <summary>How far a push or dash takes it.</summary>
        public ref Vec3 Shove => ref raw->Shove;
        /// <summary><see cref="UnitInput.Host"/>.</summary>
        public uint Input => raw->Input;
        /// <summary>The bits of <see cref="Input"/> that went down since the last tick, even if they are up again.</summary>
        public uint Pressed => raw->Pressed;
        public ref bool Jump => ref raw->Jump;
        public ref bool Crouch => ref raw->Crouch;
        /// <summary>Whether it has teleported or respawned since the last call, which should end a fall.</summary>
        public bool Teleported => raw->Teleported;
        /// <summary>The tick being run.</summary>
        public ulong Tick => raw->Tick;
        /// <summary>The length of a tick.</summary>
        public float Seconds => raw->Seconds;
        public ref float Radius => ref raw->Radius;
        public ref float Height => ref raw->Height;
        /// <summary>False while a tag or a cast holds it in place.</summary>
        public bool CanMove => raw->CanMove;
        /// <summary>The match as the unit sees it: for a player, with others where that player saw them.</summary>
        public View View => new View(context, raw->Handle, lists);

        /// <summary><see cref="UnitInput.Aim"/>.</summary>
        public Vec3? Aim
        {
            get
            {
                Vec3 aim;
                bool hasAim;
                context.Check(Native.fs_motion_aim(context.Pointer, raw->Handle, &aim, &hasAim));
                return hasAim ? aim : (Vec3?)null;
            }
        }

        /// <summary>The default mover, which the unit's keys choose: with <c>gravity</c> it walks, jumps and falls.</summary>
        public void RunBuiltIn() => context.Check(Native.fs_motion_run_built_in(context.Pointer, raw));

        /// <summary>Changes the height of its capsule from now on, for scenery and for shots.</summary>
        public void SetHeight(float height) => context.Check(Native.fs_motion_set_height(context.Pointer, raw, height));

        /// <summary>Fires an event of the pack's <c>[host]</c> on the unit, once all units have moved. It runs only on the server.</summary>
        public void Fire(string name, params (string Name, double Value)[] values)
        {
            using var texts = new PinnedTexts();
            fixed (FsValue* items = texts.Add(values))
                context.Check(Native.fs_motion_fire(context.Pointer, raw, context.Name(name), items, (nuint)values.Length));
        }

        /// <summary>Moves it on one level: the shove stops at scenery, and the walk slides along it.</summary>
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
        public bool CanMove, Jump, Crouch, Teleported;
        public ulong Tick;
        public uint Pressed, PublicState;
        public Stance Stance;
        ulong reserved;
    }
}

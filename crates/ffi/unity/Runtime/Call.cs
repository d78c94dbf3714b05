using System;

namespace Foreshock
{
    /// <summary>
    /// A use of one of the names in a pack's <c>[host]</c> table. An action's deeds run in order when it
    /// returns, in the name of <see cref="Source"/>.
    /// </summary>
    public readonly unsafe ref struct Call
    {
        readonly Context context;
        readonly Lists lists;
        readonly FsCall* raw;

        internal Call(Context context, Lists lists, FsCall* raw)
        {
            (this.context, this.lists) = (context, lists);
            this.raw = raw;
        }

        public string Name => context.Text(raw->Name);
        public Values Values => new Values(context, raw->Values);
        /// <summary>Whom the step acts for.</summary>
        public UnitId Source => raw->Source;
        /// <summary>The step's <c>to</c>, else its <c>target</c>.</summary>
        public UnitId Target => raw->Target;
        public Vec3? Point => raw->HasPoint ? raw->Point : (Vec3?)null;
        /// <summary>Where a ray or an object struck the target.</summary>
        public Impact? Impact => raw->Impact.OrNull;
        /// <summary>True on a client, which may run the call several times and be wrong about it.</summary>
        public bool IsPrediction => raw->IsPrediction;
        /// <summary>The match as the step sees it, with others where the acting player saw them.</summary>
        public View View => new View(context, raw->Handle, lists);

        /// <summary>From 0 up to, but not including, 1. Client and server draw the same.</summary>
        public double Random()
        {
            context.Check(Native.fs_call_random(context.Pointer, raw->Handle, out var number));
            return number;
        }

        /// <summary>Adds a unit to what a selector found.</summary>
        public void Select(UnitId unit) => context.Check(Native.fs_call_select(context.Pointer, raw->Handle, unit));

        public void Damage(UnitId to, double amount, DamageTypeId type = DamageTypeId.None) => Do(DeedType.Damage, to, (uint)type, amount);

        public void Heal(UnitId to, double amount, DamageTypeId type = DamageTypeId.None) => Do(DeedType.Heal, to, (uint)type, amount);

        public void Apply(UnitId to, EffectTypeId effect, uint stacks = 1) => Do(DeedType.Apply, to, (uint)effect, stacks: stacks);

        public void Remove(UnitId from, EffectTypeId effect) => Do(DeedType.Remove, from, (uint)effect);

        /// <summary>Adds to a resource, or with a negative amount takes from it.</summary>
        public void Gain(UnitId to, ResourceId resource, double amount) => Do(DeedType.Gain, to, (uint)resource, amount);

        void Do(DeedType type, UnitId unit, uint id, double amount = 0, uint stacks = 0)
        {
            var deed = new FsDeed { DeedType = type, Unit = unit, Id = id, Amount = amount, Stacks = stacks };
            context.Check(Native.fs_call_deed(context.Pointer, raw->Handle, &deed));
        }
    }

    struct FsCall
    {
        public ulong Handle;
        public IntPtr Name;
        public UnitId Source, Target;
        public Vec3 Point;
        public bool HasPoint, IsPrediction;
        public FsValues Values;
        public Impact Impact;
    }

    enum DeedType : uint { Damage = 1, Heal, Apply, Remove, Gain }

    struct FsDeed
    {
        public DeedType DeedType;
        public uint Id;
        public UnitId Unit;
        public double Amount;
        public uint Stacks;
        Reserved4 reserved;
    }
}

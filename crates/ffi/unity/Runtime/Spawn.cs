using System.Collections.Generic;

namespace Foreshock
{
    /// <summary>A unit to be made.</summary>
    public sealed class Spawn
    {
        public Spawn(UnitTypeId unitType, uint team, Vec3 position) => (UnitType, Team, Position) = (unitType, team, position);

        public UnitTypeId UnitType { get; set; }
        /// <summary>Units of different teams are enemies, unless a relation is set.</summary>
        public uint Team { get; set; }
        /// <summary>Where its feet are, now and on each respawn.</summary>
        public Vec3 Position { get; set; }
        /// <summary>From +X toward +Z.</summary>
        public float FacingDegrees { get; set; }
        /// <summary>Base values in place of the definition's.</summary>
        public List<(StatId Stat, double Value)> Stats { get; } = new List<(StatId, double)>();
        /// <summary>Amounts in place of each resource's <c>start</c>.</summary>
        public List<(ResourceId Resource, double Amount)> Resources { get; } = new List<(ResourceId, double)>();
        /// <summary>Effects besides its passives.</summary>
        public List<EffectTypeId> Effects { get; } = new List<EffectTypeId>();
        /// <summary>For a countdown: the tick at which it starts to regenerate, and its timed effects begin.</summary>
        public ulong StartsAt { get; set; }

        internal unsafe UnitId In(Context context, ulong world)
        {
            fixed (FsAmount* stats = Stats.ConvertAll(it => new FsAmount { Id = (uint)it.Stat, Amount = it.Value }).ToArray())
            fixed (FsAmount* resources = Resources.ConvertAll(it => new FsAmount { Id = (uint)it.Resource, Amount = it.Amount }).ToArray())
            fixed (EffectTypeId* effects = Effects.ToArray())
            {
                var raw = new FsSpawn
                {
                    UnitType = UnitType, Team = Team, Position = Position, FacingDegrees = FacingDegrees,
                    Stats = stats, StatCount = (nuint)Stats.Count,
                    Resources = resources, ResourceCount = (nuint)Resources.Count,
                    Effects = effects, EffectCount = (nuint)Effects.Count,
                    StartsAt = StartsAt,
                };
                context.Check(Native.fs_world_spawn(context.Pointer, world, &raw, out var unit));
                return unit;
            }
        }
    }

    struct FsAmount
    {
        public uint Id;
        public double Amount;
    }

    unsafe struct FsSpawn
    {
        public UnitTypeId UnitType;
        public uint Team;
        public Vec3 Position;
        public float FacingDegrees;
        public FsAmount* Stats;
        public nuint StatCount;
        public FsAmount* Resources;
        public nuint ResourceCount;
        public EffectTypeId* Effects;
        public nuint EffectCount;
        public ulong StartsAt;
        Reserved4 reserved;
    }
}

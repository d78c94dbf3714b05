namespace Foreshock
{
    /// <summary>A match as a whole.</summary>
    public readonly struct ViewInfo
    {
        /// <summary>The last tick that was run or predicted.</summary>
        public readonly ulong Tick;
        public readonly uint TickRate;
        /// <summary>0 if the arena has no edge.</summary>
        public readonly float Width, Depth;
        /// <summary>The moment at which it shows other units, in ticks. Draw moving scenery as it is then.</summary>
        public readonly double SeenTick;
        readonly Reserved3 reserved;
    }

    /// <summary>One unit, living or dead.</summary>
    public readonly struct UnitView
    {
        public readonly UnitId Id;
        public readonly UnitTypeId UnitType;
        public readonly uint Team;
        public readonly double Health, MaxHealth;
        /// <summary>Seconds; infinite unless it is dead and will respawn.</summary>
        public readonly double RespawnIn;
        /// <summary>Where its feet are.</summary>
        public readonly Vec3 Position;
        /// <summary>The point to aim at.</summary>
        public readonly Vec3 Centre;
        /// <summary>Where its shots start.</summary>
        public readonly Vec3 Muzzle;
        /// <summary>A level direction of length 1.</summary>
        public readonly Vec3 Facing;
        /// <summary>The velocity of a push or dash under way.</summary>
        public readonly Vec3 Shove;
        public readonly float Radius, Height;
        /// <summary>Of the abilities that name no <c>lane</c>. <see cref="View.Casts"/> has every lane.</summary>
        public readonly AbilityId Casting;
        /// <summary>From 0 to 1: of the cast time, the charge or the channel.</summary>
        public readonly float CastProgress;
        public readonly bool IsChannelling, IsAlive, IsHidden, CanMove;
        /// <summary>The unit that summoned it, which may have left since.</summary>
        public readonly UnitId Owner;
        /// <summary>The bot of its type, which plays it on each tick for which nobody else does.</summary>
        public readonly BotId Bot;
        readonly Reserved2 reserved;
    }

    /// <summary>A cast bar.</summary>
    public readonly struct CastView
    {
        public readonly AbilityId Ability;
        /// <summary>From 0 to 1: of the cast time, the charge or the channel.</summary>
        public readonly float Progress;
        public readonly bool IsChannelling;
        readonly Reserved2 reserved;
    }

    /// <summary>A projectile, zone or the like.</summary>
    public readonly struct ObjectView
    {
        /// <summary>The same in every frame that shows it.</summary>
        public readonly ObjectId Id;
        public readonly UnitId Source, AttachedTo;
        public readonly ObjectTypeId ObjectType;
        public readonly uint Team;
        public readonly Vec3 Position, Velocity, Heading;
        /// <summary>Its box: across its heading, up, and along its heading. Zeros for a sphere.</summary>
        public readonly Vec3 Size;
        public readonly float Radius;
        /// <summary>Infinite if it has none, and on a client for others' objects.</summary>
        public readonly float Health;
        readonly Reserved3 reserved;
    }

    /// <summary>One effect on a unit.</summary>
    public readonly struct EffectView
    {
        /// <summary>The same for as long as it lasts.</summary>
        public readonly EffectId Id;
        public readonly UnitId Source;
        public readonly EffectTypeId EffectType;
        public readonly uint Stacks;
        /// <summary>Seconds; infinite for one that lasts until it is removed.</summary>
        public readonly double TimeLeft;
        /// <summary>What is left of its shield.</summary>
        public readonly double Absorb;
        /// <summary>Whether a stronger effect of its <c>group</c> acts in its place.</summary>
        public readonly bool IsSuppressed;
        readonly Reserved2 reserved;
    }

    /// <summary>How an ability is aimed.</summary>
    public enum Aim : uint { Direction, Unit, Point, Caster }

    /// <summary>A button on an ability bar. Times are in seconds. A client knows only its own cooldowns.</summary>
    public readonly struct AbilityView
    {
        public readonly AbilityId Id;
        public readonly Aim Aim;
        public readonly double CastTime;
        /// <summary>How long to hold it for a full charge or a whole channel; 0 if it has neither.</summary>
        public readonly double HoldTime;
        public readonly double Cooldown, CooldownLeft;
        public readonly uint Charges, MaxCharges;
        /// <summary>Infinite if it has none.</summary>
        public readonly float Range;
        public readonly bool TargetsAllies, TargetsEnemies, Repeats;
        /// <summary>Its range, or else its longest ray, cone, area or flight. 0 if its definition does not show that.</summary>
        public readonly float Reach;
        readonly Reserved3 reserved;
    }

    /// <summary>What an ability takes of one resource.</summary>
    public readonly struct Cost
    {
        public readonly ResourceId Id;
        public readonly double Amount;
    }

    /// <summary>What one cast would do to one unit.</summary>
    public readonly struct Preview
    {
        /// <summary>From the ability and its objects, and from effects such as damage over time.</summary>
        public readonly Extremes Damage, EffectDamage, Healing, EffectHealing;
        readonly Reserved4 reserved;
    }

    /// <summary>From the worst luck to the best, crits included.</summary>
    public readonly struct Extremes
    {
        public readonly uint Min, Max;
    }

    /// <summary>Why an ability cannot be cast. Where several hold, the first is given, but <c>NoSight</c> comes before <c>Cost</c>.</summary>
    public enum Refusal : uint { None, Dead, Unknown, Blocked, Busy, OnCooldown, Moving, NoTarget, OutOfRange, Cost, Requirement, NoSight }
}

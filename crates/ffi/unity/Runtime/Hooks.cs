namespace Foreshock
{
    public delegate bool SceneryHook(in Sweep sweep, out Contact contact);
    public delegate Vec3 CarryHook(Vec3 feet, double fromTick, double toTick);
    public delegate void MoverHook(UnitMotion motion);
    public delegate void RelevanceHook(Relevance relevance);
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
        /// <summary>Like <see cref="Cast"/>, through the game's own doors and platforms as they are at <see cref="Sweep.Tick"/>.</summary>
        public SceneryHook CastMoving { get; set; }
        /// <summary>How far those carry a unit between two moments, if <see cref="CastMoving"/> is set too.</summary>
        public CarryHook Carry { get; set; }
        /// <summary>Moves one living unit through one tick, in place of the default mover.</summary>
        public MoverHook MoveUnit { get; set; }
        /// <summary>Like <see cref="MoveUnit"/>, for a dead unit. Without it, one with <c>gravity</c> falls.</summary>
        public MoverHook MoveCorpse { get; set; }
        /// <summary>On a server, for each peer after each step: shows or hides units.</summary>
        public RelevanceHook Relevance { get; set; }
        /// <summary>Functions by name. A name that they lack goes to one of the next three.</summary>
        public Handlers Handlers { get; set; }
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
        /// <summary>For <see cref="Hooks.CastMoving"/>: the moment to test against, in ticks.</summary>
        public double Tick;
        ulong reserved;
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
}

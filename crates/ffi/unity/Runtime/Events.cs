using System;
using System.Collections.Generic;

namespace Foreshock
{
    /// <summary>Which way a number moves health.</summary>
    public enum Kind : uint { Damage, Heal }

    /// <summary>How a hit landed.</summary>
    public enum Outcome : uint { Normal, Crit, Immune }

    /// <summary>A combat number.</summary>
    public struct Number
    {
        /// <summary>None in a merged report, and in a ledger's events.</summary>
        public HitId Hit;
        /// <summary>None on a client that cannot see it.</summary>
        public UnitId Source, Target;
        public Kind Kind;
        public DamageTypeId DamageType;
        public uint Amount;
        public Outcome Outcome;
        /// <summary>How many hits it stands for. A ledger takes 0 as 1.</summary>
        public uint Occurrences;
        /// <summary>Whether it took the target's last health. A ledger does not keep this.</summary>
        public bool IsFatal;
        /// <summary>Whether the target was dead already, so that it changed nothing.</summary>
        public bool IsOverkill;
        /// <summary>The name that a <c>cancel</c> step gave it. Its outcome is then <c>Immune</c>. A ledger does not keep this.</summary>
        public OutcomeId CancelledAs;
        /// <summary>On a client, when it landed or is predicted to.</summary>
        public ulong Tick;
        /// <summary>Where it struck, if a ray or an object dealt it. A ledger does not keep this.</summary>
        public Impact? Impact;
        /// <summary>Whether it came out of a replay, after its tick had been shown.</summary>
        public bool IsLate;

        internal Number(in FsEvent e)
        {
            var raw = e.Number;
            (Hit, Source, Target, Kind, DamageType, Amount) = (raw.Hit, raw.Source, raw.Target, raw.Kind, raw.DamageType, raw.Amount);
            (Outcome, Occurrences, IsFatal, CancelledAs, Tick) = (raw.Outcome, raw.Occurrences, raw.IsFatal, raw.CancelledAs, raw.Tick);
            (IsOverkill, Impact, IsLate) = (raw.IsOverkill, e.Impact.OrNull, e.IsLate);
        }

        /// <summary>As much of it as a ledger reads.</summary>
        internal readonly FsNumber Raw => new FsNumber
        {
            Hit = Hit, Source = Source, Target = Target, Kind = Kind, DamageType = DamageType, Amount = Amount, Outcome = Outcome,
            Occurrences = Occurrences,
        };
    }

    /// <summary>Damage or healing that landed in a world or on a server.</summary>
    public readonly struct Hit
    {
        internal Hit(in FsEvent e) => (Number, Ability, Effect) = (new Number(e), e.Ability, e.Effect);

        public Number Number { get; }
        /// <summary>The cast that it goes back to.</summary>
        public AbilityId Ability { get; }
        /// <summary>The effect whose hook dealt it.</summary>
        public EffectTypeId Effect { get; }
    }

    /// <summary>Something for the display to play once.</summary>
    public readonly struct Cue
    {
        readonly Context context;
        readonly FsCue raw;

        internal Cue(Context context, in FsEvent e) =>
            (this.context, raw, Impact, IsPredicted, IsLate) = (context, e.Cue, e.Impact.OrNull, e.IsPredicted, e.IsLate);

        /// <summary>None for one that a client only overheard.</summary>
        public CueId Id => raw.Id;
        public CueTypeId CueType => raw.CueType;
        public UnitId Source => raw.Source;
        public UnitId Target => raw.Target;
        /// <summary>The step's <c>point</c>, or where a ray ended.</summary>
        public Vec3 Point => raw.Point;
        public Vec3 Direction => raw.Direction;
        public Values Values => new Values(context, raw.Values);
        /// <summary>Where a ray or an object struck the target.</summary>
        public Impact? Impact { get; }
        /// <summary>Whether the server has yet to confirm or cancel it.</summary>
        public bool IsPredicted { get; }
        /// <summary>Whether it came out of a replay, after its tick had been shown.</summary>
        public bool IsLate { get; }
    }

    /// <summary>Something that raises events. It does so on the calling thread, and a handler may call back into it.</summary>
    public abstract unsafe class EventSource : Owned
    {
        readonly FsEvent[] batch = new FsEvent[32];
        readonly Queue<FsEvent> waiting = new Queue<FsEvent>(32);
        bool raising;

        private protected EventSource(Context context) : base(context) { }

        private protected abstract void Raise(in FsEvent e);

        /// <summary>
        /// Takes all events before raising any, since the next step would wipe them. So none is lost to a
        /// handler that steps or throws: after a throw, the rest wait for the next call.
        /// </summary>
        private protected void RaiseEvents()
        {
            TakeEvents();
            if (raising) return;
            raising = true;
            try
            {
                while (!IsDisposed && waiting.Count > 0) Raise(waiting.Dequeue());
            }
            finally
            {
                raising = false;
            }
        }

        private protected void DropEvents() => waiting.Clear();

        void TakeEvents()
        {
            var count = (nuint)batch.Length;
            while (count == (nuint)batch.Length)
            {
                fixed (FsEvent* items = batch) Check(Native.fs_poll_events(Pointer, Handle, items, count, out count));
                for (var index = 0; index < (int)count; index++) waiting.Enqueue(batch[index]);
            }
        }
    }

    enum EventType : uint
    {
        Predicted = 1, Confirmed, Corrected, Rejected, Reported, Cue, CueConfirmed, CueCancelled, Died, Cleared,
        RulesChanged, Hit, Cast, Revived, Summoned, Removed, Overrun, Joined, Left, LimitReached, Touched, Overkill,
        DataChanged,
    }

    struct FsNumber
    {
        public HitId Hit;
        public UnitId Source, Target;
        public Kind Kind;
        public DamageTypeId DamageType;
        public uint Amount;
        public Outcome Outcome;
        public uint Occurrences;
        public bool IsFatal, IsOverkill;
        public OutcomeId CancelledAs;
        public ulong Tick;
    }

    struct FsCue
    {
        public CueId Id;
        public UnitId Source, Target;
        public CueTypeId CueType;
        public Vec3 Point, Direction;
        public FsValues Values;
        Reserved2 reserved;
    }

    struct FsEvent
    {
        public EventType EventType;
        public DisconnectReason Reason;
        public NumberHandle Handle;
        public PeerId Peer;
        public UnitId Unit, Other;
        public AbilityId Ability;
        public EffectTypeId Effect;
        public IntPtr Text;
        public bool IsPredicted, IsLate;
        public FsNumber Number;
        public FsCue Cue;
        public Impact Impact;
        public ObjectTypeId ObjectType;
    }
}

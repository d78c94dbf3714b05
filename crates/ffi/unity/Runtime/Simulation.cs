using System;

namespace Foreshock
{
    /// <summary>The whole state of a match, and the events of its steps: that of a world, a server or a replayer.</summary>
    public abstract unsafe class Simulation : EventSource
    {
        readonly Lists lists = new Lists();

        private protected Simulation(Context context) : base(context) { }

        public event Action<Hit> HitLanded;
        /// <summary>With <see cref="Settings.Overkill"/>: a hit on a unit that was dead already, which changed nothing.</summary>
        public event Action<Hit> Overkill;
        public event Action<Cue> CuePlayed;
        public event Action<UnitId, AbilityId> CastCompleted;
        /// <summary>The unit, and its killer if it has one.</summary>
        public event Action<UnitId, UnitId> Died;
        public event Action<UnitId> Revived;
        /// <summary>The new unit, which is the game's to drive unless it has a bot, and its summoner.</summary>
        public event Action<UnitId, UnitId> Summoned;
        public event Action<UnitId> Removed;
        /// <summary>A chain of steps was stopped at its limit. The text names the rules that looped.</summary>
        public event Action<string> Overrun;
        /// <summary>The match reached a limit: its name, such as <c>objects</c>, and the unit that reached it, if one did.</summary>
        public event Action<string, UnitId> LimitReached;

        public View View => new View(Context, Handle, lists);

        /// <summary>The same rules, settings and calls give the same hash on every platform.</summary>
        public ulong Hash()
        {
            Check(Native.fs_world_hash(Pointer, Handle, out var hash));
            return hash;
        }

        /// <summary>What it was made with. Its <see cref="Settings.Level"/> is a new one, which is yours to dispose.</summary>
        public Settings CopySettings()
        {
            FsSettings raw;
            Check(Native.fs_world_settings(Pointer, Handle, &raw));
            return new Settings(Context, raw);
        }

        /// <summary>Copies all that is needed to play on the same, with any bytes of the game's own. Peers are not saved.</summary>
        public SavedWorld Save(ReadOnlySpan<byte> gameData = default)
        {
            fixed (byte* bytes = gameData)
            {
                Check(Native.fs_world_save(Pointer, Handle, bytes, (nuint)gameData.Length, out var saved));
                return new SavedWorld(Context, saved);
            }
        }

        /// <summary>A unit's cooldowns, resources and effects, as text to store. Every later release reads it.</summary>
        public string Export(UnitId unit) =>
            Context.Read((byte* items, nuint capacity, out nuint count) => Native.fs_world_export(Pointer, Handle, unit, items, capacity, out count));

        private protected override void Raise(in FsEvent e)
        {
            switch (e.EventType)
            {
                case EventType.Hit: HitLanded?.Invoke(new Hit(e)); break;
                case EventType.Overkill: Overkill?.Invoke(new Hit(e)); break;
                case EventType.Cue: CuePlayed?.Invoke(new Cue(Context, e)); break;
                case EventType.Cast: CastCompleted?.Invoke(e.Unit, e.Ability); break;
                case EventType.Died: Died?.Invoke(e.Unit, e.Other); break;
                case EventType.Revived: Revived?.Invoke(e.Unit); break;
                case EventType.Summoned: Summoned?.Invoke(e.Unit, e.Other); break;
                case EventType.Removed: Removed?.Invoke(e.Unit); break;
                case EventType.Overrun: Overrun?.Invoke(Context.Text(e.Text)); break;
                case EventType.LimitReached: LimitReached?.Invoke(Context.Text(e.Text), e.Unit); break;
            }
        }
    }
}

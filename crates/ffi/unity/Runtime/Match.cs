using System;

namespace Foreshock
{
    /// <summary>
    /// What a <see cref="World"/> and a <see cref="Server"/> share: the true state of a match. Changes to
    /// a unit take effect in order at the start of the next step, whose events are raised as it ends.
    /// </summary>
    public abstract unsafe class Match : Simulation
    {
        private protected Match(Context context) : base(context) { }

        /// <summary>Carries the match over to other rules, matching definitions by name.</summary>
        public void Reload(Rules rules) => Check(Native.fs_world_reload(Pointer, Handle, rules.Handle));

        public UnitId Spawn(Spawn spawn) => spawn.In(Context, Handle);

        /// <summary>Drives a unit that no peer possesses. All but the press stays in force until the next input.</summary>
        public void SetInput(UnitId unit, UnitInput input) => Check(Native.fs_world_set_input(Pointer, Handle, unit, &input));

        /// <summary>The input that a bot would give a unit for the next step, to change or to pass to <see cref="SetInput"/>.</summary>
        public UnitInput BotInput(UnitId unit, BotId bot, Hooks hooks = null)
        {
            UnitInput input;
            using var bridge = HookBridge.Lend(Context, hooks, out var raw);
            Check(Native.fs_world_bot_input(Pointer, Handle, unit, bot, &raw, &input));
            bridge.Rethrow();
            return input;
        }

        public void Remove(UnitId unit) => Send(unit, CommandType.Remove);

        /// <summary>Sets a stat's base, or with null returns it to the definition's.</summary>
        public void SetStat(UnitId unit, StatId stat, double? value) =>
            Send(unit, value.HasValue ? CommandType.SetStat : CommandType.ResetStat, (uint)stat, value.GetValueOrDefault());

        /// <summary>Zero health kills, and more revives.</summary>
        public void SetResource(UnitId unit, ResourceId resource, double amount) =>
            Send(unit, CommandType.SetResource, (uint)resource, amount);

        public void Learn(UnitId unit, AbilityId ability) => Send(unit, CommandType.Learn, (uint)ability);

        public void Forget(UnitId unit, AbilityId ability) => Send(unit, CommandType.Forget, (uint)ability);

        /// <summary>Applies an effect: by default for its own duration, and in the unit's own name.</summary>
        public void Apply(UnitId unit, EffectTypeId effect, uint stacks = 1, double seconds = 0, UnitId applier = UnitId.None) =>
            Send(unit, new FsCommand { CommandType = CommandType.Apply, Id = (uint)effect, Stacks = stacks, Amount = seconds, Other = applier });

        public void RemoveEffect(UnitId unit, EffectTypeId effect) => Send(unit, CommandType.RemoveEffect, (uint)effect);

        /// <summary>Takes the unit out of the mover's hands until <see cref="Unpose"/>. Call it each tick.</summary>
        public void Pose(UnitId unit, Vec3 position, float facingDegrees) => Send(unit, CommandType.Pose, 0, facingDegrees, position);

        public void Unpose(UnitId unit) => Send(unit, CommandType.Unpose);

        /// <summary>Moves the unit out of reach of shots at where it was.</summary>
        public void Teleport(UnitId unit, Vec3 position) => Send(unit, CommandType.Teleport, position: position);

        /// <summary>Seats the unit on another, with its feet that far forward, up and to the right of the carrier's.</summary>
        public void Ride(UnitId unit, UnitId carrier, Vec3 seat) =>
            Send(unit, new FsCommand { CommandType = CommandType.Ride, Other = carrier, Position = seat });

        public void Dismount(UnitId unit) => Send(unit, CommandType.Dismount);

        /// <summary>Moves the unit to another team, with its objects and the effects that it has applied.</summary>
        public void SetTeam(UnitId unit, uint team) => Send(unit, CommandType.SetTeam, team);

        /// <summary>Sets how two units stand to each other, whatever their teams: a duel or a party.</summary>
        public void SetRelation(UnitId unit, UnitId other, Relation relation) =>
            Send(unit, new FsCommand { CommandType = CommandType.SetRelation, Other = other, Id = (uint)relation });

        /// <summary>Sets where the unit respawns.</summary>
        public void SetHome(UnitId unit, Vec3 position) => Send(unit, CommandType.SetHome, position: position);

        /// <summary>Runs the <c>on_event</c> hooks of the unit's effects, for an event in the pack's <c>[host]</c>.</summary>
        public void Fire(UnitId unit, string name, UnitId target = UnitId.None, params (string Name, double Value)[] values)
        {
            if (values.Length > Values.Max) throw new ArgumentException($"An event has at most {Values.Max} values.");
            var items = stackalloc FsValue[Values.Max];
            fixed (byte* text = Context.Name(name))
                Fire(unit, new FsCommand { CommandType = CommandType.Fire, Other = target, Text = text, Values = items }, values);
        }

        /// <summary>Replaces a unit's cooldowns, resources and effects with what <see cref="Simulation.Export"/> gave.</summary>
        public void Import(UnitId unit, string saved)
        {
            fixed (byte* text = Context.Utf8(saved)) Send(unit, new FsCommand { CommandType = CommandType.Import, Text = text });
        }

        /// <summary>Recurses, to keep every name pinned until the command is sent.</summary>
        void Fire(UnitId unit, FsCommand command, ReadOnlySpan<(string Name, double Value)> values)
        {
            if (values.IsEmpty)
            {
                Send(unit, command);
                return;
            }
            fixed (byte* name = Context.Name(values[0].Name))
            {
                command.Values[command.ValueCount++] = new FsValue { Name = (IntPtr)name, Value = values[0].Value };
                Fire(unit, command, values.Slice(1));
            }
        }

        void Send(UnitId unit, CommandType type, uint id = 0, double amount = 0, Vec3 position = default) =>
            Send(unit, new FsCommand { CommandType = type, Id = id, Amount = amount, Position = position });

        void Send(UnitId unit, FsCommand command) => Check(Native.fs_world_command(Pointer, Handle, unit, &command));
    }

    enum CommandType : uint
    {
        Remove = 1, SetStat, ResetStat, SetResource, Learn, Forget, Apply, RemoveEffect, Pose, Unpose, Teleport, SetHome, Fire,
        Import, Ride, Dismount, SetTeam, SetRelation,
    }

    unsafe struct FsCommand
    {
        public CommandType CommandType;
        public uint Id;
        public double Amount;
        public UnitId Other;
        public Vec3 Position;
        public uint Stacks;
        public byte* Text;
        public FsValue* Values;
        public nuint ValueCount;
        Reserved4 reserved;
    }
}

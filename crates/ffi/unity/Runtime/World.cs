namespace Foreshock
{
    /// <summary>A match on one machine: offline, or under a rollback library of the game's own.</summary>
    public sealed unsafe class World : Match
    {
        public World(Rules rules, Settings settings) : base(rules.Context)
        {
            ulong handle = 0;
            Check(settings.Pin(raw => Native.fs_world_create(Pointer, rules.Handle, raw, out handle)));
            Handle = handle;
        }

        /// <summary>Goes on from a save. Changed content is matched by name.</summary>
        public World(Rules rules, SavedWorld saved) : base(rules.Context)
        {
            Check(Native.fs_world_load(Pointer, rules.Handle, saved.Handle, out var handle));
            Handle = handle;
        }

        /// <summary>A copy of a world or of a server's or a replayer's, without its event handlers.</summary>
        public World(Simulation original) : base(original.Context)
        {
            Check(Native.fs_world_clone(Pointer, original.Handle, out var handle));
            Handle = handle;
        }

        /// <summary>Becomes equal to <paramref name="saved"/>, reusing its own memory.</summary>
        public void Restore(Simulation saved) => Check(Native.fs_world_restore(Pointer, Handle, saved.Handle));

        /// <summary>Runs one tick, then raises its events.</summary>
        public void Step(Hooks hooks = null)
        {
            using var bridge = HookBridge.Lend(Context, hooks, out var raw);
            Check(Native.fs_world_step(Pointer, Handle, &raw));
            RaiseEvents();
            bridge.Rethrow();
        }
    }
}

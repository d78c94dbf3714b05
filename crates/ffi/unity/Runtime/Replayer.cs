using System;
using System.Runtime.InteropServices;

namespace Foreshock
{
    /// <summary>Plays a recording again. A game that has hooks passes the same ones, and they must answer as they did.</summary>
    public sealed unsafe class Replayer : Simulation
    {
        /// <summary>The files of <paramref name="changes"/>, if it has any, replace the recorded ones, and its set values come last.</summary>
        public Replayer(Context context, string path, Pack changes = null) : base(context)
        {
            Check(Native.fs_replayer_create(Pointer, Context.Utf8(path), changes?.Handle ?? 0, out var handle));
            Handle = handle;
        }

        /// <summary>How many ticks have been played, through all scenes.</summary>
        public ulong Position => Info().Position;

        /// <summary>Where it first departed from the recording, and how, or null if it has not.</summary>
        public (ulong Scene, ulong Tick, string Text)? Difference()
        {
            var info = Info();
            if (info.DifferenceScene == 0) return null;
            return (info.DifferenceScene, info.DifferenceTick, Marshal.PtrToStringUTF8(info.Difference));
        }

        /// <summary>The last tick played, with the log as it was recorded.</summary>
        public RecordedTick Recorded() => Tick(replayed: false);

        /// <summary>The last tick played, with what happened this time.</summary>
        public RecordedTick Replayed() => Tick(replayed: true);

        /// <summary>Plays one tick and raises its events, or returns false at the end.</summary>
        public bool Step(Hooks hooks = null)
        {
            bool played;
            using var bridge = HookBridge.Lend(Context, hooks, out var raw);
            Check(Native.fs_replayer_step(Pointer, Handle, &raw, &played));
            RaiseEvents();
            bridge.Rethrow();
            return played;
        }

        /// <summary>Goes, forward or back, to where that many ticks have been played or to the end. It raises no events.</summary>
        public void Seek(ulong position, Hooks hooks = null)
        {
            using var bridge = HookBridge.Lend(Context, hooks, out var raw);
            Check(Native.fs_replayer_seek(Pointer, Handle, position, &raw));
            bridge.Rethrow();
        }

        /// <summary>Plays on until the hit lands, and breaks it down. Null if it does not land from here on.</summary>
        public string Explain(HitId hit, Hooks hooks = null)
        {
            using var bridge = HookBridge.Lend(Context, hooks, out var raw);
            var found = Context.Found(Native.fs_replayer_explain(Pointer, Handle, hit, &raw, out var text));
            bridge.Rethrow();
            return found ? Marshal.PtrToStringUTF8(text) : null;
        }

        /// <summary>What the log calls a unit.</summary>
        public string Label(UnitId unit)
        {
            Check(Native.fs_replayer_label(Pointer, Handle, unit, out var label));
            return Marshal.PtrToStringUTF8(label);
        }

        FsReplayerInfo Info()
        {
            FsReplayerInfo info;
            Check(Native.fs_replayer_info(Pointer, Handle, &info));
            return info;
        }

        RecordedTick Tick(bool replayed)
        {
            FsRecordedTick raw;
            Check(Native.fs_replayer_tick(Pointer, Handle, replayed, &raw));
            return new RecordedTick(raw);
        }
    }

    struct FsReplayerInfo
    {
        public ulong Position, DifferenceScene, DifferenceTick;
        public IntPtr Difference;
        Reserved4 reserved;
    }
}

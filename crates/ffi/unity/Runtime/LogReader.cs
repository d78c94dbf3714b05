using System;
using System.Runtime.InteropServices;

namespace Foreshock
{
    /// <summary>One line of a combat log, which <see cref="ToString"/> gives as a sentence. A text that it does not have is empty.</summary>
    public sealed class LogEntry
    {
        readonly string text;

        internal LogEntry(in FsLogEntry raw)
        {
            static string Text(IntPtr address) => Marshal.PtrToStringUTF8(address);
            (Kind, Source, Target, Detail, text) = (Text(raw.Kind), Text(raw.Source), Text(raw.Target), Text(raw.Detail), Text(raw.Text));
            (Ability, Effect, DamageType, CancelledAs) = (Text(raw.Ability), Text(raw.Effect), Text(raw.DamageType), Text(raw.CancelledAs));
            (Hit, Amount, Outcome, IsFatal) = (raw.Hit, raw.Amount, raw.Outcome, raw.IsFatal);
        }

        /// <summary>What happened, such as <c>damage</c>, <c>cast</c> or <c>death</c>.</summary>
        public string Kind { get; }
        /// <summary>The label of the unit that did it.</summary>
        public string Source { get; }
        /// <summary>The label of the unit that it happened to.</summary>
        public string Target { get; }
        public string Ability { get; }
        public string Effect { get; }
        public string DamageType { get; }
        public string CancelledAs { get; }
        /// <summary>Whatever else there is to say.</summary>
        public string Detail { get; }
        /// <summary>For damage and healing, what <see cref="Replayer.Explain"/> takes.</summary>
        public HitId Hit { get; }
        public uint Amount { get; }
        public Outcome Outcome { get; }
        public bool IsFatal { get; }

        public override string ToString() => text;
    }

    /// <summary>One recorded step.</summary>
    public sealed class RecordedTick
    {
        internal unsafe RecordedTick(in FsRecordedTick raw)
        {
            (Scene, Number, Seconds, TickRate) = (raw.Scene, raw.Number, raw.Seconds, raw.TickRate);
            Release = Marshal.PtrToStringUTF8(raw.Release);
            Entries = new LogEntry[(int)raw.EntryCount];
            for (var index = 0; index < Entries.Length; index++) Entries[index] = new LogEntry(raw.Entries[index]);
        }

        /// <summary>Counts the recording's worlds from 1.</summary>
        public ulong Scene { get; }
        public ulong Number { get; }
        /// <summary>Its time in its scene, which is negative in a warm-up.</summary>
        public double Seconds { get; }
        public uint TickRate { get; }
        /// <summary>The release of Foreshock that recorded it.</summary>
        public string Release { get; }
        public LogEntry[] Entries { get; }
    }

    /// <summary>Streams a recording's log as it was, with no rules compiled or run.</summary>
    public sealed unsafe class LogReader : Owned
    {
        public LogReader(Context context, string path) : base(context)
        {
            Check(Native.fs_reader_create(Pointer, Context.Utf8(path), out var handle));
            Handle = handle;
        }

        /// <summary>Past the end: whether the file stops before its recording did, as after a crash.</summary>
        public bool IsCut { get; private set; }

        /// <summary>The next tick, or null at the end.</summary>
        public RecordedTick Next()
        {
            FsRecordedTick raw;
            Check(Native.fs_reader_next(Pointer, Handle, &raw));
            IsCut = raw.IsCut;
            return raw.Scene == 0 ? null : new RecordedTick(raw);
        }
    }

    struct FsLogEntry
    {
        public IntPtr Kind, Source, Target, Ability, Effect, DamageType, CancelledAs, Detail, Text;
        public HitId Hit;
        public uint Amount;
        public Outcome Outcome;
        public bool IsFatal;
        Reserved4 reserved;
    }

    unsafe struct FsRecordedTick
    {
        public ulong Scene, Number;
        public double Seconds;
        public uint TickRate;
        public bool IsCut;
        public IntPtr Release;
        public FsLogEntry* Entries;
        public nuint EntryCount;
        Reserved4 reserved;
    }
}

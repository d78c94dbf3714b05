using System;
using System.Runtime.InteropServices;

namespace Foreshock
{
    public enum Severity : uint
    {
        /// <summary>The content does not load.</summary>
        Error,
        /// <summary>It loads, but probably does not do what was meant.</summary>
        Warning,
        /// <summary>It is fine, but clients will wait for the server there.</summary>
        Note,
    }

    /// <summary>One problem in a pack. <see cref="ToString"/> gives it with its line quoted.</summary>
    public sealed class Diagnostic
    {
        readonly string text;

        internal Diagnostic(in FsDiagnostic raw)
        {
            (Severity, Line, Column) = (raw.Severity, (int)raw.Line, (int)raw.Column);
            File = Marshal.PtrToStringUTF8(raw.File);
            Message = Marshal.PtrToStringUTF8(raw.Message);
            Help = Marshal.PtrToStringUTF8(raw.Help);
            text = Marshal.PtrToStringUTF8(raw.Text);
        }

        public Severity Severity { get; }
        public string File { get; }
        /// <summary>From 1; 0 for a problem with the whole file.</summary>
        public int Line { get; }
        public int Column { get; }
        public string Message { get; }
        /// <summary>A suggestion, or empty.</summary>
        public string Help { get; }

        public override string ToString() => text;
    }

    /// <summary>TOML files waiting to be compiled.</summary>
    public sealed unsafe class Pack : Owned
    {
        /// <summary>Reads a file or a folder of them, or without a path starts empty.</summary>
        public Pack(Context context, string path = null) : base(context)
        {
            Check(Native.fs_pack_create(Pointer, path == null ? null : Context.Utf8(path), out var handle));
            Handle = handle;
        }

        /// <summary>Adds a file from memory, such as a text asset. One named <c>.csv</c> or <c>.tsv</c> is there for a table to name.</summary>
        public void AddFile(string name, string toml) =>
            Check(Native.fs_pack_add_file(Pointer, Handle, Context.Utf8(name), Context.Utf8(toml)));

        /// <summary>Adds a scenario, or any file whose keys replace those of the files and of earlier overlays.</summary>
        public void AddOverlay(string name, string toml) =>
            Check(Native.fs_pack_add_overlay(Pointer, Handle, Context.Utf8(name), Context.Utf8(toml)));

        /// <summary>Reads from disk each CSV file that a table names and the pack lacks.</summary>
        public void ReadTables() => Check(Native.fs_pack_read_tables(Pointer, Handle));

        /// <summary>Overrides one value, such as "ability.fireball.cooldown" with "1s".</summary>
        public void Set(string key, string value) =>
            Check(Native.fs_pack_set(Pointer, Handle, Context.Utf8(key), Context.Utf8(value)));

        /// <summary>Every error, warning and note.</summary>
        public Diagnostic[] Check()
        {
            var found = new FsDiagnostic[64];
            while (true)
                fixed (FsDiagnostic* items = found)
                {
                    var status = Native.fs_pack_check(Pointer, Handle, items, (nuint)found.Length, out var count);
                    if (Context.Fitted(status, ref found, count))
                        return Array.ConvertAll(found.AsSpan(0, (int)count).ToArray(), raw => new Diagnostic(raw));
                }
        }

        /// <summary>Makes rules, or throws with every error in the message.</summary>
        public Rules Compile()
        {
            Check(Native.fs_pack_compile(Pointer, Handle, out var rules));
            return new Rules(Context, rules);
        }
    }

    struct FsDiagnostic
    {
        public Severity Severity;
        public uint Line, Column;
        public IntPtr File, Message, Help, Text;
        Reserved2 reserved;
    }
}

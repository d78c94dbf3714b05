using System;

namespace Foreshock
{
    /// <summary>A whole match between two steps, from <see cref="Simulation.Save"/>. It holds the match's secret, so keep it from players.</summary>
    public sealed unsafe class SavedWorld : Owned
    {
        /// <summary>Reads a file that <see cref="Write"/> or <c>serve --state</c> made.</summary>
        public SavedWorld(Context context, string path) : base(context)
        {
            Check(Native.fs_saved_world_read(Pointer, Context.Utf8(path), out var handle));
            Handle = handle;
        }

        /// <summary>The reverse of <see cref="ToBytes"/>. The bytes are checked, and may come from anywhere.</summary>
        public SavedWorld(Context context, ReadOnlySpan<byte> saved) : base(context)
        {
            fixed (byte* bytes = saved)
            {
                Check(Native.fs_saved_world_from_bytes(Pointer, bytes, (nuint)saved.Length, out var handle));
                Handle = handle;
            }
        }

        internal SavedWorld(Context context, ulong handle) : base(context) => Handle = handle;

        /// <summary>The game's own bytes, such as which player had which unit.</summary>
        public byte[] GameData() =>
            Context.ReadBytes((byte* items, nuint capacity, out nuint count) => Native.fs_saved_world_game_data(Pointer, Handle, items, capacity, out count)).ToArray();

        /// <summary>Every later release reads them.</summary>
        public byte[] ToBytes() =>
            Context.ReadBytes((byte* items, nuint capacity, out nuint count) => Native.fs_saved_world_to_bytes(Pointer, Handle, items, capacity, out count)).ToArray();

        /// <summary>Replaces the file whole or not at all, and waits for the disk. A file that is not a saved world is left alone.</summary>
        public void Write(string path) => Check(Native.fs_saved_world_write(Pointer, Handle, Context.Utf8(path)));

        /// <summary>What the loaded world will be made with. Its <see cref="Settings.Level"/> is a new one, which is yours to dispose.</summary>
        public Settings CopySettings()
        {
            FsSettings raw;
            Check(Native.fs_saved_world_settings(Pointer, Handle, &raw));
            return new Settings(Context, raw);
        }

        /// <summary>Has the world go on under other settings. Its secret and first tick stay, and its tick rate must.</summary>
        public void SetSettings(Settings settings) => Check(settings.Pin(raw => Native.fs_saved_world_set_settings(Pointer, Handle, raw)));
    }
}

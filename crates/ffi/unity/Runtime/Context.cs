using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Foreshock
{
    /// <summary>
    /// Owns everything else, and frees it when disposed. A context and all that it owns are for one
    /// thread at a time, which is why nothing here has a finalizer.
    /// </summary>
    public sealed class Context : IDisposable
    {
        readonly Dictionary<IntPtr, string> texts = new Dictionary<IntPtr, string>(new AddressComparer());
        readonly Dictionary<string, byte[]> names = new Dictionary<string, byte[]>();
        IntPtr pointer;

        public Context()
        {
            if (Native.fs_version() < Native.Version)
                throw new NotSupportedException("The native library is older than this package.");
            pointer = Native.fs_context_create();
        }

#if NETCOREAPP3_0_OR_GREATER
        static string libraryFolder;

        /// <summary>
        /// Also looks for the native library in this folder, for a host such as Godot's editor that keeps
        /// a game's code elsewhere than its files. Call it before anything else here.
        /// </summary>
        public static void FindLibraryIn(string folder)
        {
            if (folder == null) throw new ArgumentNullException(nameof(folder));
            if (libraryFolder == null) NativeLibrary.SetDllImportResolver(typeof(Context).Assembly, Resolve);
            libraryFolder = folder;
        }

        static IntPtr Resolve(string name, System.Reflection.Assembly assembly, DllImportSearchPath? searchPath)
        {
            if (name != Native.Library) return IntPtr.Zero;
            var file = RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? $"{name}.dll" :
                RuntimeInformation.IsOSPlatform(OSPlatform.OSX) ? $"lib{name}.dylib" : $"lib{name}.so";
            var path = System.IO.Path.Combine(libraryFolder, file);
            return System.IO.File.Exists(path) ? NativeLibrary.Load(path) : IntPtr.Zero;
        }
#endif

        internal bool IsDisposed => pointer == IntPtr.Zero;

        internal IntPtr Pointer => IsDisposed ? throw new ObjectDisposedException(nameof(Context)) : pointer;

        public void Dispose()
        {
            if (IsDisposed) return;
            Check(Native.fs_context_destroy(pointer));
            pointer = IntPtr.Zero;
        }

        internal void Check(Status status)
        {
            if (status != Status.Ok)
                throw new ForeshockException(status, Marshal.PtrToStringUTF8(Native.fs_last_error(pointer)));
        }

        /// <summary>The library keeps one copy of each text, so its address names it.</summary>
        internal string Text(IntPtr address)
        {
            if (IsDisposed) throw new ObjectDisposedException(nameof(Context));
            if (!texts.TryGetValue(address, out var text))
                texts[address] = text = Marshal.PtrToStringUTF8(address) ?? "";
            return text;
        }

        /// <summary>Like <see cref="Utf8"/>, for the few short names that come up again and again.</summary>
        internal byte[] Name(string name)
        {
            if (!names.TryGetValue(name, out var bytes))
                names[name] = bytes = Utf8(name);
            return bytes;
        }

        internal static byte[] Utf8(string text)
        {
            if (text == null) throw new ArgumentNullException(nameof(text));
            if (text.IndexOf('\0') >= 0)
                throw new ArgumentException("The text holds a zero character. Was UTF-16 read as UTF-8?");
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        internal unsafe delegate Status Write(byte* items, nuint capacity, out nuint count);

        /// <summary>Takes text that the library writes into a buffer.</summary>
        internal string Read(Write write) => Encoding.UTF8.GetString(ReadBytes(write)).TrimEnd('\0');

        /// <summary>Takes names that each end in a zero byte.</summary>
        internal string[] ReadNames(Write write) => Read(write).Split('\0', StringSplitOptions.RemoveEmptyEntries);

        internal unsafe ReadOnlySpan<byte> ReadBytes(Write write)
        {
            var bytes = new byte[4096];
            while (true)
                fixed (byte* items = bytes)
                    if (Fitted(write(items, (nuint)bytes.Length, out var count), ref bytes, count))
                        return bytes.AsSpan(0, (int)count);
        }

        /// <summary>Whether something was there. Any other failure throws.</summary>
        internal bool Found(Status status)
        {
            if (status != Status.NotFound) Check(status);
            return status == Status.Ok;
        }

        /// <summary>Whether a list fitted. If not, the array grows for another try.</summary>
        internal bool Fitted<T>(Status status, ref T[] items, nuint count)
        {
            if (status == Status.BufferTooSmall)
            {
                items = new T[2 * (int)count];
                return false;
            }
            Check(status);
            return true;
        }

        /// <summary>Compiled ahead of time, the default comparer of <c>IntPtr</c> boxes on every lookup.</summary>
        sealed class AddressComparer : IEqualityComparer<IntPtr>
        {
            public bool Equals(IntPtr a, IntPtr b) => a == b;

            public int GetHashCode(IntPtr address) => address.GetHashCode();
        }
    }

    /// <summary>Texts that stay at one address until it is disposed, for a struct or a list of them.</summary>
    sealed class PinnedTexts : IDisposable
    {
        readonly List<GCHandle> pins = new List<GCHandle>();

        public IntPtr Add(string text) => Pin(Context.Utf8(text));

        public IntPtr Add(string[] texts) => Pin(Array.ConvertAll(texts, text => Add(text)));

        public FsValue[] Add((string Name, double Value)[] values) =>
            Array.ConvertAll(values, it => new FsValue { Name = Add(it.Name), Value = it.Value });

        public void Dispose() => pins.ForEach(pin => pin.Free());

        IntPtr Pin(Array array)
        {
            pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
            return pins[pins.Count - 1].AddrOfPinnedObject();
        }
    }

    /// <summary>Something that a <see cref="Foreshock.Context"/> owns.</summary>
    public abstract class Owned : IDisposable
    {
        ulong handle;

        private protected Owned(Context context) => Context = context ?? throw new ArgumentNullException(nameof(context));

        public Context Context { get; }

        internal bool IsDisposed => handle == 0 || Context.IsDisposed;

        internal ulong Handle
        {
            get => IsDisposed ? throw new ObjectDisposedException(GetType().Name) : handle;
            private protected set => handle = value;
        }

        private protected IntPtr Pointer => Context.Pointer;

        /// <summary>Frees it. What was made from it lives on, so any order will do.</summary>
        public void Dispose()
        {
            if (IsDisposed) return;
            Check(Native.fs_destroy(Pointer, handle));
            handle = 0;
        }

        private protected void Check(Status status) => Context.Check(status);
    }
}

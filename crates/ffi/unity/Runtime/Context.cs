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
        readonly Dictionary<IntPtr, string> texts = new Dictionary<IntPtr, string>();
        readonly Dictionary<string, byte[]> names = new Dictionary<string, byte[]>();
        IntPtr pointer;

        public Context()
        {
            if (Native.fs_version() < Native.Version)
                throw new NotSupportedException("The native library is older than this package.");
            pointer = Native.fs_context_create();
        }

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

using System;
using System.Runtime.InteropServices;

namespace Foreshock
{
    /// <summary>
    /// The functions of <c>foreshock.h</c>, which are generated in <c>Native.g.cs</c>. A test compiles their
    /// signatures, and the layout of every struct that they reach, against the header.
    /// </summary>
    static unsafe partial class Native
    {
        public const uint Version = 1000;
        public const int DatagramBytesMax = 1100;

#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "foreshock_ffi";
#endif
        const CallingConvention C = CallingConvention.Cdecl;
    }

    struct Reserved2 { ulong a, b; }
    struct Reserved3 { ulong a, b, c; }
    struct Reserved4 { ulong a, b, c, d; }
    struct Reserved8 { Reserved4 a, b; }
}

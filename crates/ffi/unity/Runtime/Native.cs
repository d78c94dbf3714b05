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

        // Unity links plug-ins into the player on these platforms. For any other that does, define FORESHOCK_STATIC.
#if (UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS || UNITY_WEBGL || UNITY_SWITCH || FORESHOCK_STATIC) && !UNITY_EDITOR
        public const string Library = "__Internal";
#else
        public const string Library = "foreshock_ffi";
#endif
        const CallingConvention C = CallingConvention.Cdecl;
    }

    struct Reserved2 { ulong a, b; }
    struct Reserved3 { ulong a, b, c; }
    struct Reserved4 { ulong a, b, c, d; }
    struct Reserved6 { Reserved3 a, b; }
}

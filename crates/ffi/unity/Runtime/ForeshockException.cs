using System;

namespace Foreshock
{
    /// <summary>Why a call failed.</summary>
    public enum Status : uint
    {
        Ok,
        Null,
        /// <summary>The object was disposed, belonged to a hook that has returned, or is another context's.</summary>
        StaleHandle,
        WrongHandle,
        /// <summary>A hook tried to use or dispose what is calling it.</summary>
        Busy,
        BufferTooSmall,
        InvalidArgument,
        /// <summary>There is no such name, definition, unit or peer.</summary>
        NotFound,
        /// <summary>A pack, level, recording or save cannot be used. The message lists a pack's errors with file and line.</summary>
        InvalidContent,
        /// <summary>The call is sound but cannot be done now, as when a client is not playing.</summary>
        Refused,
        /// <summary>A bug in Foreshock. The object that it happened in can only be disposed.</summary>
        Panic,
        /// <summary>The system refused a file or a socket.</summary>
        Io,
    }

    /// <summary>A call that failed, and changed nothing.</summary>
    public sealed class ForeshockException : Exception
    {
        internal ForeshockException(Status status, string message) : base(message) => Status = status;

        public Status Status { get; }
    }
}

using System;

namespace Foreshock
{
    /// <summary>How a message travels.</summary>
    public enum Delivery : uint
    {
        None,
        /// <summary>Once, and in order with the other reliable messages. Up to 2 MiB.</summary>
        Reliable,
        /// <summary>At most once, in any order. Up to 1,000 bytes.</summary>
        Unreliable,
    }

    /// <summary>Bytes that the game at the other end sent.</summary>
    public struct Message
    {
        /// <summary>They hold until the next message is polled from the same server or client.</summary>
        public ReadOnlyMemory<byte> Bytes { get; private set; }
        /// <summary>On a server, who sent it.</summary>
        public PeerId Peer { get; private set; }
        /// <summary>The server's tick that it left with, or that it arrived after.</summary>
        public ulong Tick { get; private set; }
        public Delivery Delivery { get; private set; }

        internal static unsafe bool Poll(Owned receiver, ref byte[] buffer, out Message message)
        {
            FsMessage raw;
            receiver.Context.Check(Native.fs_poll_message(receiver.Context.Pointer, receiver.Handle, &raw));
            var bytes = new ReadOnlySpan<byte>(raw.Bytes, (int)raw.Length);
            if (bytes.Length > buffer.Length) buffer = new byte[2 * bytes.Length];
            bytes.CopyTo(buffer);
            message = new Message { Bytes = new ReadOnlyMemory<byte>(buffer, 0, bytes.Length), Peer = raw.Peer, Tick = raw.Tick, Delivery = raw.Delivery };
            return raw.Delivery != Delivery.None;
        }
    }

    unsafe struct FsMessage
    {
        public Delivery Delivery;
        public PeerId Peer;
        public ulong Tick;
        public byte* Bytes;
        public nuint Length;
        Reserved2 reserved;
    }
}

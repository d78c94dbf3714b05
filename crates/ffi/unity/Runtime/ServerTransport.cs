using System;
using System.Runtime.InteropServices;

namespace Foreshock
{
    /// <summary>A socket's counts since it was bound. Bytes are those of UDP payloads.</summary>
    public readonly struct Traffic
    {
        internal readonly IntPtr Address;
        /// <summary>With those still joining or being told why they ended.</summary>
        public readonly ulong ConnectionCount;
        public readonly ulong Received, ReceivedBytes;
        /// <summary>Datagrams that were garbage, forged or replayed.</summary>
        public readonly ulong Dropped;
        /// <summary>Connection requests that were turned down.</summary>
        public readonly ulong Refused;
        public readonly ulong Sent, SentBytes;
        /// <summary>Datagrams that the system would not send.</summary>
        public readonly ulong Unsent;
        readonly Reserved4 reserved;
    }

    /// <summary>Who is behind a connection, by its token.</summary>
    public sealed class Identity
    {
        internal unsafe Identity(FsIdentity* raw)
        {
            Player = raw->Player;
            UserData = new ReadOnlySpan<byte>(raw->UserData, (int)raw->UserDataLength).ToArray();
            Address = Marshal.PtrToStringUTF8((IntPtr)raw->Address);
        }

        public ulong Player { get; }
        public byte[] UserData { get; }
        /// <summary>Where its datagrams come from.</summary>
        public string Address { get; }
    }

    /// <summary>
    /// A socket that turns holders of tokens into a server's peers. Call <see cref="Receive"/> before each tick
    /// and <see cref="Send"/> after it. It discards the datagrams for peers of any other transport.
    /// </summary>
    public sealed unsafe class ServerTransport : Owned
    {
        /// <summary>
        /// Listens on an IP address and port, where port 0 picks a free one. Tokens may name that or any of
        /// <paramref name="publicAddresses"/>, of which a wildcard such as <c>0.0.0.0:7777</c> needs at least one.
        /// </summary>
        public ServerTransport(Server server, string address, string key, params string[] publicAddresses) : base(server.Context)
        {
            using var texts = new PinnedTexts();
            Check(Native.fs_server_transport_create(Pointer, server.Handle, Context.Utf8(address), Context.Utf8(key),
                (IntPtr*)texts.Add(publicAddresses), (nuint)publicAddresses.Length, out var handle));
            Handle = handle;
        }

        /// <summary>The address and port that it listens on.</summary>
        public string Address => Context.Text(Traffic.Address);

        public Traffic Traffic
        {
            get
            {
                Traffic traffic;
                Check(Native.fs_server_transport_traffic(Pointer, Handle, &traffic));
                return traffic;
            }
        }

        /// <summary>It is there from before <see cref="Server.Joined"/> until a second after <see cref="Server.Left"/>, and otherwise null.</summary>
        public Identity IdentityOf(PeerId peer)
        {
            FsIdentity raw;
            return Context.Found(Native.fs_server_transport_identity(Pointer, Handle, peer, &raw)) ? new Identity(&raw) : null;
        }

        public void Receive(double now) => Check(Native.fs_server_transport_receive(Pointer, Handle, now));

        public void Send(double now) => Check(Native.fs_server_transport_send(Pointer, Handle, now));
    }

    unsafe struct FsIdentity
    {
        public ulong Player;
        public fixed byte UserData[224];
        public nuint UserDataLength;
        public fixed byte Address[64];
        Reserved4 reserved;
    }
}

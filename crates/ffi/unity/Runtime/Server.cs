using System;

namespace Foreshock
{
    /// <summary>Why a connection ended.</summary>
    public enum DisconnectReason : uint
    {
        None, Left, TimedOut, ProtocolMismatch, ContentMismatch, Malformed, Flooding, Backlog, Full, Kicked, Shutdown,
        LevelMismatch,
    }

    /// <summary>One connection's figures.</summary>
    public readonly struct PeerInfo
    {
        public readonly UnitId Unit;
        /// <summary>In seconds.</summary>
        public readonly double RoundTrip;
        public readonly ulong BytesSent, BytesReceived;
        /// <summary>Hits and cues that it has not acknowledged.</summary>
        public readonly ulong Backlog;
        /// <summary>Its byte budget now: the ceiling, or less if its link has proved slower.</summary>
        public readonly uint BytesPerSecond;
        readonly Reserved3 reserved;
    }

    /// <summary>
    /// The authority of a networked match. Give it each connection and datagram of your transport. At the
    /// tick rate, call <see cref="Tick"/> and send all that <see cref="PollTransmit"/> gives. Every
    /// <c>now</c> is seconds on one steady clock.
    /// </summary>
    public sealed unsafe class Server : Match
    {
        readonly byte[] datagram = new byte[Native.DatagramBytesMax];
        PeerId[] peers = Array.Empty<PeerId>();

        /// <summary>Starts with an empty world. No peer is sent more than <paramref name="bytesPerSecond"/>.</summary>
        public Server(Rules rules, Settings settings, uint? bytesPerSecond = null) : base(rules.Context)
        {
            ulong handle = 0;
            Check(settings.Pin(raw =>
            {
                var own = Native.fs_server_settings_default();
                own.BytesPerSecond = bytesPerSecond ?? own.BytesPerSecond;
                return Native.fs_server_create(Pointer, rules.Handle, raw, &own, out handle);
            }));
            Handle = handle;
        }

        /// <summary>The peer waits for <see cref="Possess"/>.</summary>
        public event Action<PeerId> Joined;
        /// <summary>Its unit, if it had one, stays in the world as the game's.</summary>
        public event Action<PeerId, UnitId, DisconnectReason> Left;

        public PeerId Connect(double now)
        {
            Check(Native.fs_server_connect(Pointer, Handle, now, out var peer));
            return peer;
        }

        /// <summary>Gives a peer a unit to play, in place of any that it had.</summary>
        public void Possess(PeerId peer, UnitId unit) => Check(Native.fs_server_possess(Pointer, Handle, peer, unit));

        public void Disconnect(PeerId peer, DisconnectReason reason) => Check(Native.fs_server_disconnect(Pointer, Handle, peer, reason));

        /// <summary>False for a peer that has left.</summary>
        public bool TryGetPeer(PeerId peer, out PeerInfo info)
        {
            var found = default(PeerInfo);
            var status = Native.fs_server_peer_info(Pointer, Handle, peer, &found);
            info = found;
            return Context.Found(status);
        }

        /// <summary>Every open connection. The span holds until this is called again.</summary>
        public ReadOnlySpan<PeerId> Peers()
        {
            while (true)
                fixed (PeerId* items = peers)
                {
                    var status = Native.fs_server_peers(Pointer, Handle, items, (nuint)peers.Length, out var count);
                    if (Context.Fitted(status, ref peers, count)) return peers.AsSpan(0, (int)count);
                }
        }

        /// <summary>Goes on in a new, empty world. Peers stay connected, and wait to be given a unit again.</summary>
        public void ChangeScene(Rules rules, Settings settings) =>
            Check(settings.Pin(raw => Native.fs_server_change_scene(Pointer, Handle, rules.Handle, raw)));

        public void HandlePacket(double now, PeerId peer, ReadOnlySpan<byte> packet)
        {
            fixed (byte* bytes = packet) Check(Native.fs_server_handle_packet(Pointer, Handle, now, peer, bytes, (nuint)packet.Length));
        }

        /// <summary>Runs one tick, then raises its events and those of connections.</summary>
        public void Tick(double now, Hooks hooks = null)
        {
            using var bridge = HookBridge.Lend(Context, hooks, out var raw);
            Check(Native.fs_server_tick(Pointer, Handle, now, &raw));
            RaiseEvents();
            bridge.Rethrow();
        }

        /// <summary>The next datagram to send, which holds until this is called again.</summary>
        public bool PollTransmit(out PeerId peer, out ReadOnlySpan<byte> packet)
        {
            fixed (byte* items = datagram)
            {
                Check(Native.fs_server_poll_transmit(Pointer, Handle, out peer, items, (nuint)datagram.Length, out var count));
                packet = datagram.AsSpan(0, (int)count);
                return count > 0;
            }
        }

        private protected override void Raise(in FsEvent e)
        {
            switch (e.EventType)
            {
                case EventType.Joined: Joined?.Invoke(e.Peer); break;
                case EventType.Left: Left?.Invoke(e.Peer, e.Unit, e.Reason); break;
                default: base.Raise(e); break;
            }
        }
    }

    struct FsServerSettings
    {
        public uint BytesPerSecond;
        Reserved8 reserved;
    }
}

using System;

namespace Foreshock
{
    /// <summary>Why a connection ended.</summary>
    public enum DisconnectReason : uint
    {
        None, Left, TimedOut, ProtocolMismatch, ContentMismatch, Malformed, Flooding, Backlog, Full, Kicked, Shutdown,
        LevelMismatch,
    }

    /// <summary>Whose line of sight a peer needs to be told of a unit that is no ally: nobody's, its own unit's, or any of its team's.</summary>
    public enum Fog : uint { Off, Player, Team }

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
        /// <summary>Bytes of messages that wait to be sent to it.</summary>
        public readonly ulong MessageBacklog;
        readonly Reserved2 reserved;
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
        byte[] received = Array.Empty<byte>();

        /// <summary>
        /// Starts with an empty world. No peer is sent more than <paramref name="bytesPerSecond"/>. With fog, it is told
        /// of a walking enemy <paramref name="lookAhead"/> seconds before that could come into sight. More than one
        /// of <paramref name="threads"/> share the snapshots and the encryption; events and hooks stay on yours.
        /// </summary>
        public Server(Rules rules, Settings settings, uint? bytesPerSecond = null, Fog fog = Fog.Off, double? lookAhead = null, uint threads = 1)
            : base(rules.Context)
        {
            ulong handle = 0;
            Check(settings.Pin(raw =>
            {
                var own = Native.fs_server_settings_default();
                own.BytesPerSecond = bytesPerSecond ?? own.BytesPerSecond;
                (own.Fog, own.LookAhead, own.Threads) = (fog, lookAhead ?? own.LookAhead, threads);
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

        /// <summary>Makes a peer an observer, or moves its viewpoint. If it had a unit, that goes back to the game.</summary>
        public void Observe(PeerId peer, Viewpoint viewpoint) => Check(Native.fs_server_observe(Pointer, Handle, peer, &viewpoint));

        /// <summary>Sends the game's own bytes with the next tick. Throws if the peer has left, or too much is waiting.</summary>
        public void Send(PeerId peer, ReadOnlySpan<byte> message, Delivery delivery = Delivery.Reliable)
        {
            fixed (byte* bytes = message) Check(Native.fs_server_send(Pointer, Handle, peer, bytes, (nuint)message.Length, delivery));
        }

        /// <summary>The next message from a peer. Check it as you would any input from a player.</summary>
        public bool PollMessage(out Message message) => Message.Poll(this, ref received, out message);

        /// <summary>Sets one of the game's own values on a unit, such as a name. An empty value removes it.</summary>
        public void SetUnitData(UnitId unit, string key, Visible visible, ReadOnlySpan<byte> value)
        {
            fixed (byte* bytes = value) Check(Native.fs_server_set_unit_data(Pointer, Handle, unit, Context.Name(key), visible, bytes, (nuint)value.Length));
        }

        /// <summary>Sets one of the game's own values for every peer, such as the score. An empty value removes it.</summary>
        public void SetMatchData(string key, ReadOnlySpan<byte> value)
        {
            fixed (byte* bytes = value) Check(Native.fs_server_set_match_data(Pointer, Handle, Context.Name(key), bytes, (nuint)value.Length));
        }

        public GameData UnitData(UnitId unit) => GameData.OfUnit(this, unit);

        public GameData MatchData => new GameData(this, UnitId.None);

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

        /// <summary>Goes on in a copy of a world, such as one that was loaded. Peers wait to be given a unit again.</summary>
        public void ChangeScene(World world) => Check(Native.fs_server_change_scene_to(Pointer, Handle, world.Handle));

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
        public double LookAhead;
        public Fog Fog;
        public uint Threads;
        Reserved6 reserved;
    }
}

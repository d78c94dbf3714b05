using System;

namespace Foreshock
{
    /// <summary>Where a client stands with its server.</summary>
    public enum Phase : uint
    {
        /// <summary>Shaking hands, downloading, or waiting for a unit: also after a change of rules or scene.</summary>
        Joining,
        /// <summary>It has a view and ticks, and a unit or a viewpoint.</summary>
        Playing,
        /// <summary>For good. To come back, make a new client and a new connection.</summary>
        Disconnected,
    }

    /// <summary>A client's state. Its unit and its figures of the link are 0 unless it is playing.</summary>
    public readonly struct ClientInfo
    {
        public readonly Phase Phase;
        public readonly DisconnectReason Reason;
        public readonly UnitId Unit;
        /// <summary>Predicted numbers that are not settled yet.</summary>
        public readonly ulong PendingCount;
        /// <summary>When it next has a tick or a datagram, for a caller that sleeps.</summary>
        public readonly double NextTickAt;
        public readonly double RoundTrip;
        /// <summary>How early its inputs reach the server.</summary>
        public readonly double Margin;
        /// <summary>How far behind its own unit it shows the others.</summary>
        public readonly double ViewLag;
        /// <summary>When a readable datagram last came from the server, or else when it was first polled.</summary>
        public readonly double LastHeard;
        internal readonly IntPtr LastMalformed;
        readonly Reserved2 reserved;
    }

    /// <summary>
    /// One player's end of a match. Give it each datagram as it arrives. Each frame, <see cref="Tick"/> while
    /// <see cref="PollTick"/> is true, send all that <see cref="PollTransmit"/> gives, and draw
    /// <see cref="ViewAt"/>. Every <c>now</c> is seconds on one steady clock.
    /// </summary>
    public sealed unsafe class Client : NumberSource
    {
        readonly byte[] datagram = new byte[Native.DatagramBytesMax];
        readonly Lists lists = new Lists();
        byte[] received = Array.Empty<byte>();

        /// <summary>Joins only a server with the same rules, or without any downloads the server's.</summary>
        /// <param name="context">Its owner.</param>
        /// <param name="rules">The player's copy of the content.</param>
        /// <param name="predict">Without it the unit moves, and its hits show, only when the server says so.</param>
        /// <param name="margin">How early inputs are to reach the server. By default it adapts to the link.</param>
        /// <param name="level">The player's copy of the level, which must be the server's. Without it, that is downloaded.</param>
        /// <param name="killCam">How many seconds to keep for <see cref="TakeKillCam"/>, up to 10.</param>
        public Client(Context context, Rules rules = null, bool predict = true, double? margin = null, Level level = null, double killCam = 0)
            : base(context)
        {
            var settings = Native.fs_client_settings_default();
            settings.Predict = Convert.ToByte(predict);
            settings.HasMargin = Convert.ToByte(margin.HasValue);
            settings.Margin = margin.GetValueOrDefault();
            (settings.Level, settings.KillCam) = (level?.Handle ?? 0, killCam);
            Check(Native.fs_client_create(Pointer, rules?.Handle ?? 0, &settings, out var handle));
            Handle = handle;
        }

        public event Action<Cue> CuePlayed;
        public event Action<CueId> CueConfirmed;
        /// <summary>A predicted cue did not happen. Stop it, if it is still playing.</summary>
        public event Action<CueId> CueCancelled;
        /// <summary>The unit, and its killer if this client can see it.</summary>
        public event Action<UnitId, UnitId> Died;
        /// <summary>A unit that is <c>animated</c> has completed a cast, at that tick.</summary>
        public event Action<UnitId, AbilityId, ulong> CastCompleted;
        /// <summary>Another's moving object has touched the player on this screen, at that point. Play the impact now.</summary>
        public event Action<ObjectId, ObjectTypeId, Vec3> Touched;
        /// <summary>The number that was just settled or reported hit a unit that was dead already. Leave it out of damage meters.</summary>
        public event Action<Number> Overkill;
        /// <summary>The server has changed the <see cref="UnitData"/> of a unit, or with none the <see cref="MatchData"/>.</summary>
        public event Action<UnitId> DataChanged;
        /// <summary>The scene or unit has changed, or the connection has ended. No event will end the handles so far.</summary>
        public event Action Cleared;
        /// <summary>Other rules are in force. Look ids up again.</summary>
        public event Action RulesChanged;

        public ClientInfo Info
        {
            get
            {
                ClientInfo info;
                Check(Native.fs_client_info(Pointer, Handle, &info));
                return info;
            }
        }

        /// <summary>What was wrong with the last data from the server that could not be used, or empty.</summary>
        public string LastMalformed => Context.Text(Info.LastMalformed);

        /// <summary>Those of the rules that it brought or last downloaded.</summary>
        public Definitions Definitions => new Definitions(Context, Handle);

        /// <summary>What to aim by after <see cref="PollTick"/>: the server tests the shot against just these poses.</summary>
        public View View => new View(Context, Handle, lists);

        /// <summary>What to draw, smooth between ticks. <see cref="View"/> shows the same until the next <see cref="PollTick"/>.</summary>
        public View ViewAt(double now)
        {
            Check(Native.fs_client_view_at(Pointer, Handle, now));
            return View;
        }

        public void HandlePacket(double now, ReadOnlySpan<byte> packet)
        {
            fixed (byte* bytes = packet) Check(Native.fs_client_handle_packet(Pointer, Handle, now, bytes, (nuint)packet.Length));
        }

        /// <summary>Raises waiting events, and says whether a tick needs an input. Call it in every phase.</summary>
        public bool PollTick(double now, out ulong tick)
        {
            Check(Native.fs_client_poll_tick(Pointer, Handle, now, out tick));
            RaiseEvents();
            if (IsDisposed) return false;
            // A handler may have left the match, or moved the view off this tick.
            Check(Native.fs_client_poll_tick(Pointer, Handle, now, out tick));
            return tick != 0;
        }

        /// <summary>Runs the tick that is due, after rolling back to any news from the server.</summary>
        public void Tick(UnitInput input, Hooks hooks = null)
        {
            using var bridge = HookBridge.Lend(Context, hooks, out var raw);
            Check(Native.fs_client_tick(Pointer, Handle, &input, &raw));
            bridge.Rethrow();
        }

        /// <summary>The next datagram to send, which holds until this is called again.</summary>
        public bool PollTransmit(out ReadOnlySpan<byte> packet)
        {
            fixed (byte* items = datagram)
            {
                Check(Native.fs_client_poll_transmit(Pointer, Handle, items, (nuint)datagram.Length, out var count));
                packet = datagram.AsSpan(0, (int)count);
                return count > 0;
            }
        }

        /// <summary>Sends the game's own bytes, also while joining. Throws if the connection has ended, or too much is waiting.</summary>
        public void Send(ReadOnlySpan<byte> message, Delivery delivery = Delivery.Reliable)
        {
            fixed (byte* bytes = message) Check(Native.fs_client_send(Pointer, Handle, bytes, (nuint)message.Length, delivery));
        }

        /// <summary>The next message from the server. While playing, it waits for the state of its tick.</summary>
        public bool PollMessage(out Message message) => Message.Poll(this, ref received, out message);

        /// <summary>The values that it has been told of a unit.</summary>
        public GameData UnitData(UnitId unit) => GameData.OfUnit(this, unit);

        public GameData MatchData => new GameData(this, UnitId.None);

        /// <summary>What the server has it observe. False unless it is an observer.</summary>
        public bool TryGetViewpoint(out Viewpoint viewpoint)
        {
            var found = default(Viewpoint);
            var status = Native.fs_client_camera(Pointer, Handle, &found);
            viewpoint = found;
            return Context.Found(status);
        }

        /// <summary>The replay of the player's last death, from its <see cref="Died"/> on. Null if there is none.</summary>
        public KillCam TakeKillCam()
        {
            FsKillCam raw;
            return Context.Found(Native.fs_client_take_kill_cam(Pointer, Handle, &raw)) ? new KillCam(Context, raw) : null;
        }

        /// <summary>Turns prediction on or off. What is pending is still settled.</summary>
        public void SetPredict(bool predict) => Check(Native.fs_client_set_predict(Pointer, Handle, predict));

        /// <summary>Ends the connection. Send what <see cref="PollTransmit"/> gives once more.</summary>
        public void Leave()
        {
            Check(Native.fs_client_leave(Pointer, Handle));
            RaiseEvents();
        }

        private protected override void Raise(in FsEvent e)
        {
            switch (e.EventType)
            {
                case EventType.Cue: CuePlayed?.Invoke(new Cue(Context, e)); break;
                case EventType.CueConfirmed: CueConfirmed?.Invoke(e.Cue.Id); break;
                case EventType.CueCancelled: CueCancelled?.Invoke(e.Cue.Id); break;
                case EventType.Died: Died?.Invoke(e.Unit, e.Other); break;
                case EventType.Cast: CastCompleted?.Invoke(e.Unit, e.Ability, e.Number.Tick); break;
                case EventType.Touched: Touched?.Invoke((ObjectId)e.Cue.Id, e.ObjectType, e.Cue.Point); break;
                case EventType.Overkill: Overkill?.Invoke(new Number(e)); break;
                case EventType.DataChanged: DataChanged?.Invoke(e.Unit); break;
                case EventType.Cleared: Cleared?.Invoke(); break;
                case EventType.RulesChanged: RulesChanged?.Invoke(); break;
                default: base.Raise(e); break;
            }
        }
    }

    /// <summary>Returned by value, where a <c>bool</c> would be marshalled as four bytes.</summary>
    struct FsClientSettings
    {
        public double Margin;
        public byte HasMargin, Predict;
        public ulong Level;
        public double KillCam;
        Reserved6 reserved;
    }
}

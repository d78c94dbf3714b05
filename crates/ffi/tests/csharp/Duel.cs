using System;
using System.Collections.Generic;
using Foreshock;

/// <summary>The match of examples/duel.c: a server and a predicting client, 200 ms apart.</summary>
sealed class Duel : IDisposable
{
    readonly Context context = new Context();
    readonly Link up = new Link(), down = new Link();
    readonly Controls controls;
    readonly AbilityId bolt;
    readonly UnitId wolf;
    int frame;

    public readonly Hooks Hooks = new Hooks { Cast = Cast, MoveUnit = Move, Action = Smite, Condition = IsWounded, Select = Everyone };
    public readonly Rules Rules;
    public readonly Server Server;
    public readonly Client Client;
    public readonly PeerId Peer;
    public readonly UnitId Mage;
    public int Predicted, Confirmed;

    public Duel(bool download = false)
    {
        using var pack = new Pack(context, "examples/duel.toml");
        Rules = pack.Compile();
        var names = Rules.Definitions;
        bolt = names.Find<AbilityId>("bolt");

        Server = new Server(Rules, Settings.Seeded(1));
        Peer = Server.Connect(0);
        Mage = Server.Spawn(new Spawn(names.Find<UnitTypeId>("mage"), 1, new Vec3(0, 0, 0)));
        wolf = Server.Spawn(new Spawn(names.Find<UnitTypeId>("wolf"), 2, new Vec3(8, 0, 0)));
        Server.Joined += peer => Server.Possess(peer, Mage);

        controls = new Controls(context);
        Client = new Client(context, download ? null : Rules);
        Client.Predicted += (handle, number) => Predicted++;
        Client.Confirmed += handle => Confirmed++;
    }

    public double Now => frame / 30.0;

    public void Dispose() => context.Dispose();

    public void Run(int frames)
    {
        for (var end = frame + frames; frame < end; frame++)
        {
            while (up.Receive(frame, out var packet)) Server.HandlePacket(Now, Peer, packet);
            Server.Tick(Now, Hooks);
            while (Server.PollTransmit(out _, out var packet)) down.Send(frame, packet);

            while (down.Receive(frame, out var packet)) Client.HandlePacket(Now, packet);
            while (Client.PollTick(Now, out var tick)) Client.Tick(Play(tick), Hooks);
            while (Client.PollTransmit(out var packet)) up.Send(frame, packet);
        }
    }

    UnitInput Play(ulong tick)
    {
        var seen = Client.View.TryGetUnit(wolf, out var target);
        if (seen && tick % 10 == 0) controls.Tap(bolt);
        var input = controls.NextInput();
        if (seen) input.Aim = target.Centre;
        (input.MoveZ, input.Host) = tick % 60 < 30 ? (1, 1u) : (-1, 0u);
        return input;
    }

    static bool Cast(in Sweep sweep, out Contact contact)
    {
        float gap = 3 - sweep.Radius - sweep.From.Z, way = sweep.To.Z - sweep.From.Z;
        contact = new Contact { Fraction = Math.Max(gap, 0) / way, Normal = new Vec3(0, 0, -1) };
        return way > 0 && way >= gap;
    }

    static void Move(UnitMotion motion)
    {
        if (motion.Input != 0) motion.Walk.Z *= 2;
        motion.Slide();
    }

    static void Smite(Call call) => call.Damage(call.Target, call.Values["force"] * (1 + call.Random()));

    static bool IsWounded(Call call) => call.View.TryGetUnit(call.Target, out var unit) && unit.Health < unit.MaxHealth;

    static void Everyone(Call call)
    {
        foreach (var unit in call.View.Units()) call.Select(unit.Id);
    }

    /// <summary>Delays datagrams by three frames, and reuses its buffers.</summary>
    sealed class Link
    {
        readonly Queue<(int Due, byte[] Bytes, int Length)> inFlight = new Queue<(int, byte[], int)>(64);
        readonly byte[][] buffers = Array.ConvertAll(new int[64], _ => new byte[1100]);
        int sent;

        public void Send(int frame, ReadOnlySpan<byte> packet)
        {
            var bytes = buffers[sent++ % buffers.Length];
            packet.CopyTo(bytes);
            inFlight.Enqueue((frame + 3, bytes, packet.Length));
        }

        public bool Receive(int frame, out ReadOnlySpan<byte> packet)
        {
            var due = inFlight.TryPeek(out var next) && next.Due <= frame;
            packet = due ? inFlight.Dequeue().Bytes.AsSpan(0, next.Length) : default;
            return due;
        }
    }
}

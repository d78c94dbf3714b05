using System;
using System.Diagnostics;
using System.Text;
using System.Threading;
using Foreshock;

sealed class TransportTests : Fixture
{
    readonly Server server;
    readonly ServerTransport listener;
    readonly string key;
    double now;

    public TransportTests()
    {
        key = Tokens.GenerateKey(context);
        server = new Server(rules, Settings.Seeded(1));
        listener = new ServerTransport(server, "127.0.0.1:0", key, "127.0.0.2:7");
        server.Joined += peer =>
        {
            var unitType = Encoding.UTF8.GetString(listener.IdentityOf(peer).UserData);
            server.Possess(peer, server.Spawn(new Spawn(Id<UnitTypeId>(unitType), 1, default)));
        };
    }

    /// <summary>Plays on a <c>foreshock serve</c> of <c>served.toml</c> until five numbers are confirmed.</summary>
    public static void Join(string address, string key)
    {
        using var context = new Context();
        var client = new Client(context);
        var link = new ClientTransport(client, Tokens.Issue(context, key, address, player: 42));
        var (confirmed, zap, clock) = (0, AbilityId.None, Stopwatch.StartNew());
        client.RulesChanged += () => zap = client.Definitions.Find<AbilityId>("zap");
        client.Confirmed += handle => confirmed++;
        for (; confirmed < 5; Thread.Sleep(5))
        {
            var now = clock.Elapsed.TotalSeconds;
            if (!link.Receive(now) || now > 60) throw new Exception($"{confirmed} confirmed: {link.ErrorText}");
            while (client.PollTick(now, out _)) client.Tick(new UnitInput { Press = zap });
            link.Send();
        }
        Console.WriteLine($"confirmed {confirmed}");
    }

    string Token(string address = null) => Tokens.Issue(context, key, address ?? listener.Address, 42, Encoding.UTF8.GetBytes("wolf"));

    /// <summary>The clock is the test's, so a busy machine times nobody out.</summary>
    void Frame(Client client, ClientTransport link)
    {
        now += 1 / 30.0;
        listener.Receive(now);
        server.Tick(now);
        listener.Send(now);
        if (link == null || !link.Receive(now)) return;
        while (client.PollTick(now, out _)) client.Tick(default);
        link.Send();
    }

    (Client, ClientTransport) Connect(string token, string address = null)
    {
        var client = new Client(context);
        var link = new ClientTransport(client, token, address);
        for (var end = now + 30; now < end && client.Info.Phase != Phase.Playing && link.Error == ConnectionError.None; Thread.Sleep(1))
            Frame(client, link);
        return (client, link);
    }

    public void AClientJoinsWithATokenAndLeaves()
    {
        var token = Token();
        var (client, link) = Connect(token + "\r\n");
        var identity = listener.IdentityOf(server.Peers()[0]);
        Equal((Phase.Playing, 42ul, true), (client.Info.Phase, identity.Player, identity.Address.StartsWith("127.0.0.1:")));
        Equal((listener.Address, 1ul, ""), (Tokens.ServerOf(context, token), listener.Traffic.ConnectionCount, client.LastMalformed));

        for (var frame = 0; frame < 30; frame++) Frame(client, link);
        var before = GC.GetAllocatedBytesForCurrentThread();
        for (var frame = 0; frame < 100; frame++) Frame(client, link);
        var garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Equal((0L, true), (garbage, client.Info.LastHeard > now - 1));

        var reason = DisconnectReason.None;
        server.Left += (peer, unit, why) => reason = why;
        link.Dispose();
        for (; reason == DisconnectReason.None; Thread.Sleep(1)) Frame(null, null);
        Equal(DisconnectReason.Left, reason);
        Equal(ConnectionError.TokenUsed, Connect(token).Item2.Error);
    }

    public void AClientDialsAnotherAddressThanItsTokens()
    {
        var (client, link) = Connect(Token("127.0.0.2:7"), listener.Address);
        Equal(Phase.Playing, client.Info.Phase);
        server.Disconnect(server.Peers()[0], DisconnectReason.Kicked);
        for (; link.Error == ConnectionError.None; Thread.Sleep(1)) Frame(client, link);
        Equal((ConnectionError.Disconnected, DisconnectReason.Kicked), (link.Error, link.Reason));
    }

    public void WrongKeysTokensAndAddressesSayWhy()
    {
        var (client, link) = Connect(Tokens.Issue(context, Tokens.GenerateKey(context), listener.Address, 1));
        Equal((ConnectionError.TokenInvalid, true), (link.Error, link.ErrorText.Contains("another key")));
        Fails(Status.InvalidArgument, "token", () => new ClientTransport(client, key));
        Fails(Status.InvalidArgument, "wildcard", () => new ClientTransport(client, Token(), "127.0.0.1:0"));
        Fails(Status.InvalidArgument, "key", () => Tokens.Issue(context, "secret", listener.Address, 1));
        Fails(Status.InvalidArgument, "IP address and a port", () => Token("localhost"));
        Fails(Status.InvalidArgument, "224", () => Tokens.Issue(context, key, listener.Address, 1, new byte[225]));
        Fails(Status.InvalidArgument, "lifetime", () => Tokens.Issue(context, key, listener.Address, 1, lifetime: double.NaN));
        Fails(Status.Io, listener.Address, () => new ServerTransport(server, listener.Address, key));
        Throws<ArgumentNullException>(() => new ServerTransport(server, "127.0.0.1:0", key, null, null));
        Equal(null, listener.IdentityOf((PeerId)7));
        client.Dispose();
        Fails(Status.StaleHandle, "nothing", link.Send);
    }
}

using System;
using Foreshock;

/// <summary>A server and one client, with no delay between them.</summary>
sealed class Pair
{
    public readonly Server Server;
    public readonly Client Client;
    public readonly PeerId Peer;
    public UnitInput Input;
    public Hooks Hooks;
    double now;

    /// <summary>Runs until the client plays a new unit of that type, or has been refused.</summary>
    public Pair(Server server, Client client, UnitTypeId unitType)
    {
        (Server, Client, Peer) = (server, client, server.Connect(0));
        server.Joined += peer => server.Possess(peer, server.Spawn(new Spawn(unitType, 1, default)));
        Until(() => client.Info.Phase != Phase.Joining);
    }

    public void Run(double seconds)
    {
        var end = now + seconds;
        Until(() => now >= end);
    }

    public void Until(Func<bool> isDone)
    {
        for (var end = now + 10; !isDone(); now += 1 / 30.0)
        {
            if (now > end) throw new TimeoutException();
            while (Client.PollTick(now, out _)) Client.Tick(Input);
            while (Client.PollTransmit(out var up)) Server.HandlePacket(now, Peer, up);
            Server.Tick(now, Hooks);
            while (Server.PollTransmit(out _, out var down)) Client.HandlePacket(now, down);
        }
    }
}

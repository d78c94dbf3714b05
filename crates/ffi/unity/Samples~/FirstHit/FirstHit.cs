using System.Collections.Generic;
using Foreshock;
using UnityEngine;

/// <summary>
/// A mage shoots at a wolf, through a server and a predicting client that talk over UDP on this machine.
/// Put it on an empty object, and give it a Foreshock Pack that lists the two files beside this one.
/// </summary>
public sealed class FirstHit : MonoBehaviour
{
    public PackAsset pack;

    readonly Dictionary<UnitId, Transform> bodies = new Dictionary<UnitId, Transform>();
    Context context;
    Server server;
    ServerTransport listener;
    Client client;
    ClientTransport link;
    AbilityId bolt;
    double nextServerTick;

    void Start()
    {
        context = new Context();
        var token = Host();

        // The client brings no rules, so it is sent the server's.
        client = new Client(context);
        link = new ClientTransport(client, token);
        client.RulesChanged += () => bolt = client.Definitions.Find<AbilityId>("bolt");
        client.Predicted += (handle, number) => Debug.Log($"Number {handle}: {number.Amount}, at once");
        client.Confirmed += handle => Debug.Log($"Number {handle}: confirmed");
        client.Corrected += (handle, number, cause) => Debug.Log($"Number {handle}: really {number.Amount} ({cause})");
        client.Rejected += (handle, cause) => Debug.Log($"Number {handle}: did not land ({cause})");
    }

    /// <summary>Starts the server, and returns a token for it as a login service would.</summary>
    string Host()
    {
        var rules = pack.Compile(context);
        var names = rules.Definitions;
        var key = Tokens.GenerateKey(context);
        server = new Server(rules, new Settings());
        listener = new ServerTransport(server, "127.0.0.1:0", key);
        server.Spawn(new Spawn(names.Find<UnitTypeId>("wolf"), 2, new Vector3(3, 0, 0)));
        var mage = new Spawn(names.Find<UnitTypeId>("mage"), 1, new Vector3(-3, 0, 0)) { FacingDegrees = Yaw.FromUnity(90) };
        server.Joined += peer => server.Possess(peer, server.Spawn(mage));
        nextServerTick = Time.realtimeSinceStartupAsDouble;
        return Tokens.Issue(context, key, listener.Address, player: 1);
    }

    void Update()
    {
        var now = Time.realtimeSinceStartupAsDouble;
        Serve(now);
        if (!link.Receive(now))
        {
            Debug.LogError(link.ErrorText, this);
            enabled = false;
            return;
        }
        // With no aim, the mage fires the way it faces.
        while (client.PollTick(now, out _)) client.Tick(new UnitInput { Press = bolt });
        link.Send();
        if (client.Info.Phase == Phase.Playing) Draw(client.ViewAt(now));
    }

    void Serve(double now)
    {
        listener.Receive(now);
        // After a pause the match carries on, and does not race to catch up.
        if (now - nextServerTick > 0.25) nextServerTick = now;
        for (; nextServerTick <= now; nextServerTick += 1.0 / server.View.Info.TickRate)
        {
            server.Tick(now);
            listener.Send(now);
        }
    }

    void Draw(View view)
    {
        foreach (var unit in view.Units())
        {
            if (!bodies.TryGetValue(unit.Id, out var body))
                bodies[unit.Id] = body = GameObject.CreatePrimitive(PrimitiveType.Capsule).transform;
            body.position = unit.Centre;
            body.eulerAngles = new Vector3(unit.IsAlive ? 0 : 90, Yaw.ToUnity(unit.Facing), 0);
        }
    }

    void OnDestroy() => context?.Dispose();
}

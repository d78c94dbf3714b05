using System;
using System.IO;
using System.Text;
using Foreshock;

sealed class GameTests : Fixture
{
    static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text);

    Pair Join(Server server = null, Client client = null) =>
        new Pair(server ?? new Server(rules, Settings.Seeded(1)), client ?? new Client(context), Id<UnitTypeId>("mage"));

    UnitId Enemy(Pair pair, float x) => pair.Server.Spawn(new Spawn(Id<UnitTypeId>("mage"), 2, new Vec3(x, 0, 0)));

    public void MessagesGoBothWays()
    {
        var (pair, message) = (Join(), default(Message));
        pair.Client.Send(Utf8("héllo"));
        pair.Until(() => pair.Server.PollMessage(out message));
        Equal(("héllo", pair.Peer, Delivery.Reliable), (Encoding.UTF8.GetString(message.Bytes.Span), message.Peer, message.Delivery));
        pair.Server.Send(pair.Peer, new byte[900], Delivery.Unreliable);
        pair.Until(() => pair.Client.PollMessage(out message));
        Equal((900, Delivery.Unreliable, true), (message.Bytes.Length, message.Delivery, message.Tick > 0));
        Fails(Status.InvalidArgument, "long", () => pair.Client.Send(new byte[1001], Delivery.Unreliable));
        Fails(Status.Refused, "", () => pair.Server.Send((PeerId)7, new byte[1]));
    }

    public void DataReachesOnlyThoseThatItIsFor()
    {
        var pair = Join();
        var (enemy, changed) = (Enemy(pair, 5), UnitId.None);
        pair.Client.DataChanged += unit => changed = unit == UnitId.None ? changed : unit;
        pair.Server.SetUnitData(enemy, "gold", Visible.Owner, Utf8("12"));
        pair.Server.SetUnitData(enemy, "name", Visible.All, Utf8("Bo"));
        pair.Server.SetMatchData("score", Utf8("1:0"));
        pair.Run(1);
        Equal((enemy, "Bo", "", "1:0"), (changed, pair.Client.UnitData(enemy).Text("name"), pair.Client.UnitData(enemy).Text("gold"), pair.Client.MatchData.Text("score")));
        Equal("gold name", string.Join(" ", pair.Server.UnitData(enemy).Keys()));
        Throws<ArgumentOutOfRangeException>(() => pair.Client.UnitData(UnitId.None));
        Fails(Status.InvalidArgument, "FsVisible", () => pair.Server.SetUnitData(enemy, "name", (Visible)9, Utf8("Bo")));
    }

    public void FogHidesWhatTheGameDoesNotShowAndAnObserverSeesAll()
    {
        var settings = Settings.Seeded(1);
        settings.Walls.Add(new Wall(new Vec3(10, -1, -90), new Vec3(11, 9, 90)));
        var pair = Join(new Server(rules, settings, fog: Fog.Player));
        var (near, far, own) = (Enemy(pair, 3), Enemy(pair, 30), pair.Client.Info.Unit);
        (bool, bool) Seen()
        {
            pair.Run(2);
            return (pair.Client.View.TryGetUnit(near, out _), pair.Client.View.TryGetUnit(far, out _));
        }
        Equal((true, false), Seen());
        pair.Hooks = new Hooks
        {
            Relevance = relevance =>
            {
                Equal(own, relevance.Viewer);
                foreach (var unit in relevance.View.Units())
                    if (unit.Position.X > 20) relevance.Show(unit.Id);
                    else relevance.Hide(unit.Id);
            },
        };
        Equal(((false, true), false), (Seen(), pair.Client.TryGetViewpoint(out _)));

        pair.Hooks = null;
        pair.Server.Observe(pair.Peer, new Viewpoint { Position = new Vec3(1, 0, 0) });
        Equal(((true, true), true), (Seen(), pair.Client.TryGetViewpoint(out var viewpoint)));
        Equal((1f, false, UnitId.None), (viewpoint.Position.X, viewpoint.Team.HasValue, pair.Client.Info.Unit));
    }

    public void AKillCamShowsThePlayerAliveAgain()
    {
        var pair = Join(client: new Client(context, killCam: 1));
        var (killer, own, isDead) = (Enemy(pair, 5), pair.Client.Info.Unit, false);
        pair.Client.Died += (unit, by) => isDead = true;
        pair.Server.SetResource(own, Id<ResourceId>("health"), 1);
        pair.Run(2);
        Equal(null, pair.Client.TakeKillCam());
        pair.Server.SetInput(killer, new UnitInput { Press = Id<AbilityId>("zap"), Target = own });
        pair.Until(() => isDead);
        using var killCam = pair.Client.TakeKillCam();
        Equal((killer, true, true), (killCam.Killer, killCam.Length > 0.5, killCam.ViewAt(0).TryGetUnit(own, out var then) && then.IsAlive));
    }

    public void AShotAtOneWhoHasJustDiedIsOverkill()
    {
        var settings = Settings.Seeded(1);
        settings.Overkill = true;
        var guns = Compile("unit.mage.abilities = ['shoot']\nability.shoot.on_cast = [{ damage = 5, to = { ray = 20 } }]");
        var (gunner, shoot) = (guns.Definitions.Find<UnitTypeId>("mage"), guns.Definitions.Find<AbilityId>("shoot"));
        var pair = new Pair(new Server(guns, settings), new Client(context), gunner);
        var (victim, onServer, onClient) = (pair.Server.Spawn(new Spawn(gunner, 2, new Vec3(5, 0, 0))), default(Number), default(Number));
        pair.Input = new UnitInput { Press = shoot, Aim = new Vec3(5, 1, 0) };
        pair.Server.SetStat(victim, guns.Definitions.Find<StatId>("max_health"), 1e6);
        pair.Server.SetResource(victim, guns.Definitions.Find<ResourceId>("health"), 1e6);
        pair.Server.Overkill += hit => onServer = hit.Number;
        pair.Client.Overkill += number => onClient = number;
        pair.Run(1);
        pair.Server.SetResource(victim, guns.Definitions.Find<ResourceId>("health"), 0);
        pair.Until(() => onClient.IsOverkill);
        Equal((true, onClient.Amount), (onServer.IsOverkill, onServer.Amount));
    }

    public void SettingsAreReadBackAsTheyWereGiven()
    {
        var given = world.CopySettings();
        given.Relations.Add(new TeamRelation(1, 3, Relation.Allies));
        given.Level = new Level(context, new[] { default, new Vec3(0, 0, 1), new Vec3(1, 0, 0) }, new[] { 0, 1, 2 });
        (given.TradeWindow, given.Overkill) = (0.25, true);
        var read = new Server(rules, given).CopySettings();
        Equal((60f, -3f, 0.25, true), (read.Depth, read.Walls[0].Min.X, read.TradeWindow, read.Overkill));
        Equal((given.Relations[0], given.Level.Info.Hash), (read.Relations[0], read.Level.Info.Hash));
    }

    public void APeerIsHeldToTheCeilingAndThreadsChangeNothing()
    {
        (uint Budget, ulong Sent) Play(uint threads)
        {
            var pair = Join(new Server(rules, Settings.Seeded(1), bytesPerSecond: 9000, threads: threads));
            pair.Server.Send(pair.Peer, new byte[100_000]);
            pair.Run(4);
            pair.Server.TryGetPeer(pair.Peer, out var peer);
            return (peer.BytesPerSecond, peer.BytesSent);
        }
        var alone = Play(1);
        Equal((9000u, true), (alone.Budget, alone.Sent > 20_000 && alone.Sent < 50_000));
        Equal(alone, Play(3));
        Fails(Status.InvalidArgument, "threads", () => Play(257));
    }

    public void RulesSayWhatAnImportWouldLeaveOut()
    {
        var saved = world.Export(mage);
        Equal(0, rules.Definitions.UnknownNames(saved).Length);
        Equal(true, Array.IndexOf(Compile("[unit.mage]").Definitions.UnknownNames(saved), "mana") >= 0);
        Fails(Status.InvalidArgument, "", () => rules.Definitions.UnknownNames("{"));
    }

    public void RelationsComeFromTeamsAndPairsAndAreSaved()
    {
        var saved = world.Save(Utf8("mine"));
        var settings = saved.CopySettings();
        settings.Relations.Add(new TeamRelation(1, 3, Relation.Neutral));
        saved.SetSettings(settings);
        var loaded = new World(rules, saved);
        loaded.SetTeam(wolf, 3);
        loaded.Step();
        Equal((Relation.Enemies, Relation.Neutral), (world.View.Relation(mage, wolf), loaded.View.Relation(mage, wolf)));
        loaded.SetRelation(mage, wolf, Relation.Allies);
        loaded.Step();

        var path = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
        new SavedWorld(context, loaded.Save(saved.GameData()).ToBytes()).Write(path);
        var read = new SavedWorld(context, path);
        File.Delete(path);
        var server = new Server(rules, Settings.Seeded(2));
        server.ChangeScene(new World(rules, read));
        Equal((loaded.Hash(), Relation.Allies, "mine"), (server.Hash(), server.View.Relation(wolf, mage), Encoding.UTF8.GetString(read.GameData())));
        Fails(Status.InvalidContent, "", () => new SavedWorld(context, Utf8("not a world")));
        Fails(Status.Io, path, () => new SavedWorld(context, path));
    }
}

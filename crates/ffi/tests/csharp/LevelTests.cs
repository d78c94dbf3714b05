using System;
using System.Linq;
using Foreshock;

sealed class LevelTests : Fixture
{
    static readonly Vec3[] Corners = { new Vec3(2, -9, -9), new Vec3(2, -9, 9), new Vec3(2, 9, 0) };
    static readonly Vec3 Eye = new Vec3(0, 1, 0), Beyond = new Vec3(4, 1, 0);

    Level Screen() => new Level(context, Corners, new[] { 0, 1, 2 });

    Client Joined(Level servers, Level clients)
    {
        var settings = Settings.Seeded(1);
        settings.Level = servers;
        return new Pair(new Server(rules, settings), new Client(context, level: clients), Id<UnitTypeId>("mage")).Client;
    }

    public void AClientDownloadsTheLevelAndCannotSeeThroughIt()
    {
        var client = Joined(Screen(), null);
        using var copy = client.View.CopyLevel();
        Equal((false, Screen().Info.Hash), (client.View.LineOfSight(Eye, Beyond), copy.Info.Hash));
        Equal((true, "0 1 2", new Vec3(2, 9, 9)), (copy.Vertices().SequenceEqual(Corners), string.Join(" ", copy.Indices()), copy.Info.Bounds.Max));
        Equal((true, 0.5f), (copy.Cast(new Sweep { From = Eye, To = Beyond }, out var contact), contact.Fraction));
        Equal(null, world.View.CopyLevel());
    }

    public void AClientWithAnotherLevelIsRefused()
    {
        var yard = new Level(context, "../lab/cases/levels/yard.glb");
        Equal(DisconnectReason.LevelMismatch, Joined(yard, Screen()).Info.Reason);
        Equal(Phase.Playing, Joined(yard, yard).Info.Phase);
    }

    public void ABrokenLevelSaysWhy()
    {
        Fails(Status.InvalidArgument, "whole triangles", () => new Level(context, Corners, new[] { 0, 1 }));
        Fails(Status.InvalidArgument, "triangle", () => new Level(context, Corners, new[] { 0, 1, -1 }));
        Fails(Status.InvalidArgument, "vertex", () => new Level(context, new[] { new Vec3(float.NaN, 0, 0) }, new[] { 0, 0, 0 }));
        Fails(Status.Io, "missing.glb", () => new Level(context, "missing.glb"));
        Fails(Status.InvalidContent, "every_call.toml", () => new Level(context, "tests/every_call.toml"));
        using var other = new Context();
        Fails(Status.StaleHandle, "this context", () => new Client(other, level: Screen()));
    }

    public void YawMeansTheSameDirectionInEachEngine()
    {
        foreach (var radians in new[] { -2f, 0, 0.5f, 3 })
        {
            Vec3 Facing(float degrees) => Unit(world.Spawn(new Spawn(Id<UnitTypeId>("wolf"), 2, default) { FacingDegrees = degrees })).Facing;
            static void Near(float expected, float actual) => Equal(true, Math.Abs(expected - actual) < 0.02f);
            var degrees = radians * 180 / MathF.PI;
            var (unity, godot) = (Facing(Yaw.FromUnity(degrees)), Facing(Yaw.FromGodot(radians)));
            Near(MathF.Sin(radians), unity.X);
            Near(MathF.Cos(radians), unity.Z);
            Near(degrees, Yaw.ToUnity(unity));
            Near(-MathF.Sin(radians), godot.X);
            Near(-MathF.Cos(radians), godot.Z);
            Near(radians, Yaw.ToGodot(godot));
        }
    }
}

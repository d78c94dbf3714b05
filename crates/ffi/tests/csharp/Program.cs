using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using Foreshock;

/// <summary>Run from the crate's folder as <c>Tests duel</c>, <c>layout</c>, <c>test</c> or <c>join ADDRESS KEY_FILE</c>.</summary>
static class Program
{
    static void Main(string[] args)
    {
#if NET
        Context.FindLibraryIn(Environment.GetEnvironmentVariable("FORESHOCK_LIBRARY"));
#endif
        switch (args[0])
        {
            case "duel":
                using (var duel = new Duel())
                {
                    duel.Run(300);
                    Console.WriteLine($"predicted {duel.Predicted}, confirmed {duel.Confirmed}, hash {duel.Server.Hash():x16}");
                }
                break;
#if NET
            case "layout":
                Layout.Write(File.ReadAllText("include/foreshock.h"), Console.Out);
                break;
#endif
            case "join":
                TransportTests.Join(args[1], File.ReadAllText(args[2]));
                break;
            default:
                Run(typeof(WorldTests), typeof(HookTests), typeof(NumberTests), typeof(BodyTests), typeof(LevelTests), typeof(GameTests),
                    typeof(RecordingTests), typeof(TransportTests));
#if NET
                Run(typeof(MisuseTests));
#endif
                break;
        }
    }

    /// <summary>Each public method is a test, and gets an instance of its own.</summary>
    static void Run(params Type[] suites)
    {
        foreach (var suite in suites)
            foreach (var test in suite.GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly))
            {
                if (test.Name == nameof(Fixture.Dispose)) continue;
                try
                {
                    using var fixture = (Fixture)Activator.CreateInstance(suite);
                    test.Invoke(fixture, null);
                    Console.WriteLine($"ok {test.Name}");
                }
                catch (TargetInvocationException thrown)
                {
                    Console.WriteLine($"FAILED {test.Name}: {thrown.InnerException}");
                    Environment.ExitCode = 1;
                }
            }
    }
}

/// <summary>A world with a mage and, four metres off, a wolf.</summary>
abstract class Fixture : IDisposable
{
    protected readonly Context context = new Context();
    protected readonly Rules rules;
    protected readonly World world;
    protected readonly UnitId mage, wolf;

    protected Fixture()
    {
        using var pack = new Pack(context, "tests/every_call.toml");
        rules = pack.Compile();
        var settings = Settings.Seeded(1);
        settings.Walls.Add(new Wall(new Vec3(-3, 0, -1), new Vec3(-2, 3, 1)));
        (settings.Width, settings.Depth) = (40, 60);
        world = new World(rules, settings);
        mage = world.Spawn(new Spawn(Id<UnitTypeId>("mage"), 1, default));
        wolf = world.Spawn(new Spawn(Id<UnitTypeId>("wolf"), 2, new Vec3(4, 0, 0)));
        world.Step();
    }

    public virtual void Dispose() => context.Dispose();

    protected T Id<T>(string name) where T : unmanaged, Enum => rules.Definitions.Find<T>(name);

    protected UnitView Unit(UnitId id) => world.View.TryGetUnit(id, out var unit) ? unit : throw new Exception("no such unit");

    protected void Cast(string ability, Hooks hooks = null)
    {
        world.SetInput(mage, new UnitInput { Press = Id<AbilityId>(ability), Target = wolf });
        world.Step(hooks);
    }

    protected static void Equal<T>(T expected, T actual, [CallerLineNumber] int line = 0)
    {
        if (!Equals(expected, actual)) throw new Exception($"line {line}: expected {expected}, found {actual}");
    }

    protected static void Fails(Status status, string text, Action action, [CallerLineNumber] int line = 0)
    {
        var thrown = Throws<ForeshockException>(action);
        Equal((status, text), (thrown.Status, thrown.Message.Contains(text) ? text : thrown.Message), line);
    }

    protected World WorldOf(string toml) => new World(Compile(toml), Settings.Seeded(1));

    protected Rules Compile(string toml)
    {
        using var pack = new Pack(context);
        pack.AddFile("pack.toml", toml);
        return pack.Compile();
    }

    protected static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T thrown) { return thrown; }
        throw new Exception($"expected {typeof(T).Name}");
    }
}

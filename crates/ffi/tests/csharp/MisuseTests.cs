using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Foreshock;

/// <summary>Calls the wrapper by reflection, so that a new method is covered without being listed here.</summary>
sealed class MisuseTests : Fixture
{
    /// <summary>These would make files and sockets with the odd texts, or end the round for all other objects.</summary>
    static readonly string[] LeftOut = { nameof(SavedWorld.Write), nameof(Owned.Dispose), nameof(Client.Leave) };
    static readonly double[] Reals = { 0, -1, 0.5, 3, 1e9, 1e30, double.NaN, double.PositiveInfinity };
    static readonly ulong[] Integers = { 0, 1, 1, 2, 3, 900, uint.MaxValue, 1ul << 40, ulong.MaxValue };
    static readonly string[] Texts = { null, "", "zap", "drank", "a\0b", "\ud800", new string('é', 9000) };

    readonly Random random = new Random(1);
    readonly List<object> objects = new List<object>();

    public void NoArgumentMakesAMethodPanic()
    {
        var (accepted, refused) = (0, 0);
        for (var round = 0; round < 60; round++)
        {
            var pair = new Pair(new Server(rules, Settings.Seeded(1), fog: Fog.Team), new Client(context), Id<UnitTypeId>("mage"));
            var (copy, disposed) = (new World(world), new World(world));
            disposed.Dispose();
            objects.Clear();
            objects.AddRange(new object[]
            {
                pair.Server, pair.Client, copy, disposed, rules, rules.Definitions, copy.View, pair.Client.View, default(View), copy.Save(),
                new Pack(context), new Ledger(context), new Controls(context), pair.Client.MatchData, new Hooks(),
            });
            var values = new object[] { pair.Peer, pair.Client.Info.Unit, mage, wolf };
            foreach (var target in objects)
                foreach (var method in target.GetType().GetMethods(BindingFlags.Public | BindingFlags.Instance).Where(CanBeCalled))
                    if (Survives(() => method.Invoke(target, Array.ConvertAll(method.GetParameters(), it => Odd(it.ParameterType, values))), method.Name))
                        accepted++;
                    else
                        refused++;
            // What was accepted takes effect only now.
            Survives(() => pair.Run(0.2), "a tick");
            Survives(() => copy.Step(), "a step");
        }
        Console.WriteLine($"{accepted} calls accepted and {refused} refused");
        Equal((true, true), (accepted > 2000, refused > 2000));
    }

    static bool CanBeCalled(MethodInfo method) =>
        method.DeclaringType.Namespace == nameof(Foreshock) && !LeftOut.Contains(method.Name) && !method.IsGenericMethod &&
        !method.GetParameters().Select(it => it.ParameterType).Append(method.ReturnType).Any(type => (type.GetElementType() ?? type).IsByRefLike);

    /// <summary>Whether the call succeeded. It may throw only what tells the caller of its mistake.</summary>
    static bool Survives(Action call, string name)
    {
        try
        {
            call();
            return true;
        }
        catch (Exception wrapped)
        {
            var thrown = wrapped is TargetInvocationException ? wrapped.InnerException : wrapped;
            if (thrown is ForeshockException { Status: not Status.Panic } or ArgumentException or ObjectDisposedException or NullReferenceException)
                return false;
            throw new Exception($"in {name}", thrown);
        }
    }

    T Pick<T>(IReadOnlyList<T> choices) => choices[random.Next(choices.Count)];

    /// <summary>Half of the ids are real ones, so that the arguments after them are looked at too.</summary>
    object Odd(Type type, object[] real)
    {
        type = type.IsByRef ? type.GetElementType() : Nullable.GetUnderlyingType(type) ?? type;
        var known = objects.Concat(real).Where(type.IsInstanceOfType).ToArray();
        if (known.Length > 0 && random.Next(2) == 0) return Pick(known);
        if (type.IsEnum) return Enum.ToObject(type, Pick(Integers));
        if (type == typeof(string)) return Pick(Texts);
        if (type == typeof(double)) return Pick(Reals);
        if (type == typeof(float)) return (float)Pick(Reals);
        if (type == typeof(ulong)) return Pick(Integers);
        if (type == typeof(uint)) return (uint)Pick(Integers);
        if (type == typeof(bool)) return random.Next(2) == 0;
        if (type.IsArray) return Array.CreateInstance(type.GetElementType(), random.Next(2));
        if (type == typeof(Spawn)) return new Spawn(Id<UnitTypeId>("mage"), (uint)Pick(Integers), (Vec3)Odd(typeof(Vec3), real));
        if (!type.IsValueType && type != typeof(Settings)) return null;

        var value = type == typeof(Settings) ? Settings.Seeded(1) : Activator.CreateInstance(type);
        foreach (var field in type.GetFields().Where(it => !it.IsStatic && !it.IsInitOnly && random.Next(2) == 0))
            field.SetValue(value, Odd(field.FieldType, real));
        foreach (var property in type.GetProperties().Where(it => it.SetMethod is { IsPublic: true } && it.GetIndexParameters().Length == 0 && random.Next(8) == 0))
            property.SetValue(value, Odd(property.PropertyType, real));
        return value;
    }
}

using System;
using Foreshock;

sealed class HookTests : Fixture
{
    Hooks Praying(CallHook action) => new Hooks { Condition = call => true, Select = call => call.Select(wolf), Action = action };

    public void AnActionSeesItsValuesAndDoesItsDeeds()
    {
        var (daze, thirst, mana) = (Id<EffectTypeId>("daze"), Id<EffectTypeId>("thirst"), Id<ResourceId>("mana"));
        Cast("pray", Praying(call =>
        {
            GC.Collect();
            Equal(("bless", mage, wolf, false), (call.Name, call.Source, call.Target, call.IsPrediction));
            Equal((2, mage), (call.Values.Count, (UnitId)call.Values["friend"]));
            call.Damage(call.Target, 5 * call.Values["power"], call.View.Definitions.Find<DamageTypeId>("fire"));
            call.Heal(call.Target, 4);
            call.Apply(call.Target, daze, 3);
            call.Remove(call.Source, thirst);
            call.Gain(call.Source, mana, -20);
        }));
        Equal((74.0, 3u), (Unit(wolf).Health, world.View.Effects(wolf)[0].Stacks));
        Equal((0, 30.0), (world.View.Effects(mage).Length, world.View.Resource(mage, mana)));
    }

    public void AMoverKeepsStateAndMeetsScenery()
    {
        var (ticks, landed, sawWall) = (0, false, false);
        var hooks = new Hooks
        {
            Cast = (in Sweep sweep, out Contact contact) => { contact = default; return false; },
            CastCapsule = (in Sweep sweep, out Contact contact) =>
            {
                contact = new Contact { Fraction = sweep.From.Y / (sweep.From.Y - sweep.To.Y), Normal = new Vec3(0, 1, 0) };
                return sweep.Height == 2 && sweep.To.Y < 0;
            },
            MoveUnit = motion =>
            {
                if (motion.Unit != mage) return;
                ticks = ++motion.State[15];
                landed = motion.Advance(new Vec3(0, ticks == 1 ? 1 : -0.75f, 0), out _);
                sawWall = motion.Cast(new Sweep { From = new Vec3(0, 1, 0), To = new Vec3(-4, 1, 0) }, out var wall) && wall.Fraction == 0.5f;
            },
        };
        world.SetInput(mage, new UnitInput { Host = 1 });
        world.Step(hooks);
        world.Step(hooks);
        Equal((2, 0.25f, false, true), (ticks, Unit(mage).Position.Y, landed, sawWall));
        world.Step(hooks);
        Equal((true, true), (landed, Math.Abs(Unit(mage).Position.Y) < 0.01));
    }

    public void AHookThatThrowsDoesSoAfterTheStep()
    {
        var casts = 0;
        world.CastCompleted += (unit, ability) => casts++;
        Throws<FormatException>(() => Cast("pray", Praying(call => throw new FormatException())));
        Equal((2ul, 1), (world.View.Info.Tick, casts));
        world.Step();
    }

    public void AHookCannotReenter()
    {
        foreach (var misuse in new Action[] { () => world.Step(), world.Dispose, context.Dispose })
            Equal(Status.Busy, Throws<ForeshockException>(() => Cast("pray", Praying(call => misuse()))).Status);
        using var other = new World(world);
        Cast("pray", Praying(call => other.Step(new Hooks())));
        Equal(world.View.Info.Tick, other.View.Info.Tick);
    }

    public void HandlersAreCheckedAgainstThePackAndRunByName()
    {
        var handlers = new Handlers().Action("bless", call => call.Damage(call.Target, call.Values["power"]), "power");
        handlers.Check(rules.Definitions, onlyPredictable: true);
        Fails(Status.InvalidContent, "[\"power\"] in the game", () => handlers.Check(rules.Definitions));
        handlers.Action("bless", call => call.Damage(call.Target, call.Values["power"]), "friend", "power").Action("is_night", call => { });
        Fails(Status.InvalidContent, "no condition named `is_night`", () => handlers.Check(rules.Definitions));

        handlers.Condition("is_night", call => true);
        Cast("pray", new Hooks { Handlers = handlers, Select = call => call.Select(wolf) });
        Equal(94.0, Unit(wolf).Health);
        handlers.Selector("everyone", call => call.Select(wolf)).Check(rules.Definitions);
        Cast("pray", new Hooks { Handlers = handlers, Select = call => throw new FormatException() });
        Equal(88.0, Unit(wolf).Health);
    }

    public void AViewAsksTheHooksThatItIsGiven()
    {
        using var temple = WorldOf(@"
            host.conditions = ['is_night']
            unit.monk.abilities = ['howl']
            ability.howl = { requires = 'is_night()' }");
        var names = temple.View.Definitions;
        var (monk, howl) = (temple.Spawn(new Spawn(names.Find<UnitTypeId>("monk"), 1, default)), names.Find<AbilityId>("howl"));
        var hooks = new Hooks
        {
            Condition = call => call.View.TryGetUnit(call.Source, out _),
            Cast = (in Sweep sweep, out Contact contact) => { contact = new Contact { Fraction = 0.5f, Normal = new Vec3(-1, 0, 0) }; return true; },
        };
        var (plain, hooked, far) = (temple.View, temple.View.WithHooks(hooks), new Vec3(9, 0, 0));
        Equal((Refusal.Requirement, Refusal.None), (plain.Refusal(monk, howl, default), hooked.Refusal(monk, howl, default)));
        Equal((true, false), (plain.LineOfSight(default, far), hooked.LineOfSight(default, far)));

        hooks.Condition = call => throw new FormatException();
        Throws<FormatException>(() => hooked.Refusal(monk, howl, default));
        hooks.Condition = call => { temple.Dispose(); return true; };
        Fails(Status.Busy, "callback", () => hooked.Refusal(monk, howl, default));
        temple.Dispose();
        Fails(Status.StaleHandle, "nothing", () => hooked.Units());
    }

    public void AViewKeptFromAHookIsStale()
    {
        var kept = default(View);
        Cast("pray", Praying(call => kept = call.View));
        Equal(Status.StaleHandle, Throws<ForeshockException>(() => kept.Units()).Status);
    }
}

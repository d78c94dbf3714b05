using System;
using Foreshock;

sealed class BodyTests : Fixture
{
    const string Content = @"
        host.events = [{ name = 'scraped', with = ['depth'] }]
        effect.tender.on_event.scraped = [{ damage = 'depth' }]
        ability.shoot.on_cast = [{ damage = 'if(part(head), 5, 1)', to = { ray = 50 } }]
        ability.throw.on_cast = [{ spawn = 'dart' }]
        object.dart = { speed = 10, range = 30, on_hit = [{ damage = 1 }] }

        [unit.soldier]
        abilities = ['shoot', 'throw']
        effects = ['tender']
        gravity = 20
        jump = 1.2
        crouch_height = 1
        parts = [
          { name = 'body', radius = 0.3, ends = [0, 0.3, 0, 0, 1.2, 0] },
          { name = 'head', radius = 0.2, ends = [0, 1.8, 0, 0, 1.8, 0] },
        ]
        stance_clips.idle = 'stand'
        clips.stand = { duration = '1s', frames = [[0, 0.3, 0, 0, 1.2, 0, 0, 1.8, 0, 0, 1.8, 0]] }";

    readonly Rules soldiers;
    readonly Definitions names;
    readonly World yard;
    readonly UnitId ada;

    public BodyTests()
    {
        soldiers = Compile(Content);
        (names, yard) = (soldiers.Definitions, new World(soldiers, Settings.Seeded(1)));
        ada = yard.Spawn(Soldier(1, 0));
        yard.Step();
    }

    Spawn Soldier(uint team, float x) => new Spawn(names.Find<UnitTypeId>("soldier"), team, new Vec3(x, 0, 0)) { FacingDegrees = 180 };

    UnitView Ada => yard.View.TryGetUnit(ada, out var unit) ? unit : throw new Exception("no such unit");

    public void AUnitCrouchesJumpsAndRides()
    {
        yard.SetInput(ada, new UnitInput { Crouch = true });
        yard.Step();
        Equal((Stance.Crouching, 1f), (yard.View.Body(ada).Stance, Ada.Height));

        var controls = new Controls(context);
        controls.Jump();
        yard.SetInput(ada, controls.NextInput());
        yard.Step();
        Equal((Stance.Airborne, true, false), (yard.View.Body(ada).Stance, yard.View.Body(ada).Velocity.Y > 0, controls.NextInput().Jump));

        var bo = yard.Spawn(Soldier(1, 5));
        yard.Ride(ada, bo, new Vec3(0, 2, 0));
        yard.Step();
        Equal((Stance.Riding, bo, 5f), (yard.View.Body(ada).Stance, yard.View.Body(ada).Carrier, Ada.Position.X));
        yard.Dismount(ada);
        yard.Step();
        Equal(UnitId.None, yard.View.Body(ada).Carrier);
    }

    public void AMoverAddsToTheBuiltInOne()
    {
        var (controls, corpses) = (new Controls(context), 0);
        var hooks = new Hooks
        {
            MoveUnit = motion =>
            {
                Equal((2ul, 0x100u, 7f, true), (motion.Tick, motion.Pressed, motion.Aim.Value.X, motion.View.TryGetUnit(ada, out _)));
                (motion.Jump, motion.PublicState) = (true, 42);
                motion.RunBuiltIn();
                motion.SetHeight(0.5f);
                motion.Fire("scraped", ("depth", 100));
            },
            MoveCorpse = motion => corpses++,
        };
        controls.TapHost(0x100);
        var input = controls.NextInput();
        input.Aim = new Vec3(7, 1, 0);
        yard.SetInput(ada, input);
        yard.Step(hooks);
        Equal((true, 42u, 0.5f, false), (Ada.Position.Y > 0, yard.View.Body(ada).PublicState, Ada.Height, Ada.IsAlive));
        yard.Step(hooks);
        Equal(1, corpses);
        hooks.MoveCorpse = motion => motion.Fire("scarped");
        yard.Teleport(ada, new Vec3(0, 5, 0));
        Fails(Status.NotFound, "scarped", () => yard.Step(hooks));
    }

    public void TheGamesOwnDoorClosesAndItsBeltCarries()
    {
        var hooks = new Hooks
        {
            CastMoving = (in Sweep sweep, out Contact contact) =>
            {
                contact = new Contact { Fraction = 0.5f, Normal = new Vec3(-1, 0, 0) };
                return sweep.Tick >= 3 && sweep.To.X > 20;
            },
            Carry = (feet, fromTick, toTick) => new Vec3(0, 0, (float)(toTick - fromTick)),
        };
        bool IsOpen() => yard.View.WithHooks(hooks).LineOfSight(new Vec3(0, 1, 0), new Vec3(30, 1, 0));
        Equal(true, IsOpen());
        for (var tick = 0; tick < 3; tick++) yard.Step(hooks);
        Equal((false, true, 4.0), (IsOpen(), Ada.Position.Z >= 2, yard.View.Info.SeenTick));
    }

    public void AClientPredictsAHeadshotAndSeesOthersCastAndStrike()
    {
        var pair = new Pair(new Server(soldiers, Settings.Seeded(1)), new Client(context), names.Find<UnitTypeId>("soldier"));
        var (client, bo) = (pair.Client, pair.Server.Spawn(Soldier(2, 10)));
        pair.Until(() => client.View.TryGetUnit(bo, out _));
        var head = client.View.Parts(bo)[1];
        Equal(("head", "stand"), (names.Name(head.Part), client.View.Body(bo).Clip));

        var number = default(Number);
        client.Predicted += (handle, predicted) => number = predicted;
        pair.Input = new UnitInput { Press = names.Find<AbilityId>("shoot"), Aim = head.From };
        pair.Until(() => number.Amount > 0);
        Equal((5u, head.Part, true, true), (number.Amount, number.Impact.Value.Part, number.Impact.Value.Normal.X < -0.9f, number.Tick > 0));

        var (cast, touched) = (AbilityId.None, ObjectTypeId.None);
        client.CastCompleted += (unit, ability, tick) => cast = unit == bo && tick > 0 ? ability : cast;
        client.Touched += (id, objectType, point) => touched = point.X < 1 ? objectType : touched;
        pair.Input = default;
        pair.Server.SetInput(bo, new UnitInput { Press = names.Find<AbilityId>("throw"), Aim = new Vec3(0, 1, 0) });
        pair.Until(() => touched != ObjectTypeId.None);
        Equal(("throw", "dart"), (names.Name(cast), names.Name(touched)));
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using Foreshock;

sealed class WorldTests : Fixture
{
    public void ABotFightsInTwoLanesWithAPetAgainstADodger()
    {
        using var den = WorldOf(@"
            unit.shaman.abilities = ['chant', 'swing', 'call']
            unit.pup.bot = 'brawler'
            unit.eel.effects = ['slippery', 'wet', 'soaked']
            bot.brawler.priority = [{ press = 'swing' }]
            ability.chant = { cast_time = '2s' }
            ability.swing = { lane = 'melee', cast_time = '200ms', on_cast = [{ damage = 5, to = { area = 3 } }] }
            ability.call = { on_cast = [{ summon = 'pup' }] }
            effect.slippery = { before_taken = [{ cancel = 'dodged' }] }
            effect.wet = { group = 'water', strength = 1 }
            effect.soaked = { group = 'water', strength = 2 }");
        var (view, names) = (den.View, den.View.Definitions);
        var shaman = den.Spawn(new Spawn(names.Find<UnitTypeId>("shaman"), 1, default));
        var eel = den.Spawn(new Spawn(names.Find<UnitTypeId>("eel"), 2, new Vec3(1, 0, 0)));
        var (pup, outcome, brawler) = (default(UnitView), "", names.Find<BotId>("brawler"));
        den.Summoned += (unit, by) => view.TryGetUnit(unit, out pup);
        den.HitLanded += hit => outcome = names.Name(hit.Number.CancelledAs);
        foreach (var ability in new[] { "call", "chant" })
        {
            den.SetInput(shaman, new UnitInput { Press = names.Find<AbilityId>(ability) });
            den.Step();
        }
        den.SetInput(shaman, den.BotInput(shaman, brawler));
        den.Step();
        Equal("chant swing", string.Join(" ", view.Casts(shaman).ToArray().Select(cast => names.Name(cast.Ability)).OrderBy(name => name)));
        for (var tick = 0; tick < 10; tick++) den.Step();
        Equal((shaman, brawler, "dodged", 3f), (pup.Owner, pup.Bot, outcome, view.Abilities(shaman)[1].Reach));
        Equal("wet", names.Name(view.Effects(eel).ToArray().Single(effect => effect.IsSuppressed).EffectType));
        Fails(Status.NotFound, "id 9", () => den.BotInput(shaman, (BotId)9));
    }

    public void RulesComeBackAsOneDocumentThatAnOverlayChanges()
    {
        using var pack = new Pack(context);
        pack.AddFile("all.toml", rules.Definitions.ToToml());
        Equal(rules.Definitions.Hash, pack.Compile().Definitions.Hash);
        pack.AddOverlay("hard.toml", "ability.zap.range = 1");
        Equal(false, rules.Definitions.Hash == pack.Compile().Definitions.Hash);
    }

    public void BadContentNamesItsFileAndLine()
    {
        using var pack = new Pack(context);
        pack.AddFile("sorts é.toml", "\uFEFF[ability.jab]\r\ncooldwn = \"1s\"\r\n");
        var problem = pack.Check().Single();
        Equal((Severity.Error, "sorts é.toml", 2, 1), (problem.Severity, problem.File, problem.Line, problem.Column));
        Equal(true, problem.Help.Contains("cooldown"));
        var thrown = Throws<ForeshockException>(() => pack.Compile());
        Equal((Status.InvalidContent, problem.ToString()), (thrown.Status, thrown.Message));
    }

    public void DefinitionsHaveNamesAndMeta()
    {
        var (names, fire) = (world.View.Definitions, Id<DamageTypeId>("fire"));
        Equal(("fire", 6, rules.Definitions.Hash), (names.Name(fire), names.Count<AbilityId>(), names.Hash));
        Equal("rouge é", names.Meta(fire, "colour").Text);
        Equal((MetaType.Flag, 1.0), (names.Meta(fire, "loud").Type, names.Meta(fire, "loud").Number));
        Equal((0.5, MetaType.Absent), (names.Meta(fire, "sounds.0.gain").Number, names.Meta(fire, "sounds.1").Type));
        Equal(false, names.TryFind<AbilityId>("fire", out _));
        Throws<ArgumentException>(() => names.Find<UnitId>("mage"));
    }

    public void ACastShowsInEventsAndInTheView()
    {
        var (zap, mana) = (Id<AbilityId>("zap"), Id<ResourceId>("mana"));
        var (hits, cues, casts) = (new List<Hit>(), new List<Cue>(), new List<(UnitId, AbilityId)>());
        world.HitLanded += hits.Add;
        world.CuePlayed += cues.Add;
        world.CastCompleted += (unit, ability) => casts.Add((unit, ability));
        var damage = world.View.Preview(mage, zap, wolf).Damage;
        Equal((10u, 20u), (damage.Min, damage.Max));
        Equal((mana, 7.0), (world.View.Costs(mage, zap)[0].Id, world.View.Costs(mage, zap)[0].Amount));
        Equal(Refusal.NoTarget, world.View.Refusal(mage, zap, default));
        Cast("zap");

        var number = hits.Single().Number;
        Equal((mage, wolf, Id<DamageTypeId>("fire"), zap), (number.Source, number.Target, number.DamageType, hits[0].Ability));
        Equal(100.0 - number.Amount, Unit(wolf).Health);
        Equal((Id<CueTypeId>("spark"), 2.5), (cues.Single().CueType, cues[0].Values["size"]));
        Equal((mage, zap), casts.Single());
        Equal(43.0, world.View.Resource(mage, mana));
        var (button, orb) = (world.View.Abilities(mage)[0], world.View.Objects()[0]);
        Equal((zap, Aim.Unit, 10f, 2.0, 0u), (button.Id, button.Aim, button.Range, button.Cooldown, button.Charges));
        Equal((Id<ObjectTypeId>("orb"), mage, 3f), (orb.ObjectType, orb.Source, orb.Velocity.X));
        Equal(Refusal.OnCooldown, world.View.Refusal(mage, zap, new UnitInput { Target = wolf }));
    }

    public void SettingsAndSpawnsArrive()
    {
        Equal((1ul, 30u, 40f, 60f), (world.View.Info.Tick, world.View.Info.TickRate, world.View.Info.Width, world.View.Info.Depth));
        Equal(-3f, world.View.Walls()[0].Min.X);
        Equal(false, world.View.LineOfSight(new Vec3(0, 1, 0), new Vec3(-5, 1, 0)));
        var spawn = new Spawn(Id<UnitTypeId>("wolf"), 9, new Vec3(1, 0, 5)) { FacingDegrees = 90 };
        spawn.Stats.Add((Id<StatId>("luck"), 8));
        spawn.Resources.Add((Id<ResourceId>("health"), 40));
        spawn.Effects.Add(Id<EffectTypeId>("daze"));
        var unit = world.Spawn(spawn);
        world.Step();
        Equal((9u, 40.0, 1f, false), (Unit(unit).Team, Unit(unit).Health, Unit(unit).Facing.Z, Unit(unit).CanMove));
        Equal((8.0, 3), (world.View.Stat(unit, Id<StatId>("luck")), world.View.Units().Length));
    }

    public void CommandsChangeAUnit()
    {
        var (luck, daze) = (Id<StatId>("luck"), Id<EffectTypeId>("daze"));
        world.SetStat(mage, luck, 9);
        world.Forget(mage, Id<AbilityId>("zap"));
        world.Apply(wolf, daze, stacks: 2, seconds: 7, applier: mage);
        world.Fire(mage, "drank", UnitId.None, ("sugar", 1), ("potency", 5));
        world.Pose(wolf, new Vec3(1, 0, 2), 180);
        world.Step();
        var effect = world.View.Effects(wolf)[0];
        Equal((daze, 2u, 7.0, mage), (effect.EffectType, effect.Stacks, effect.TimeLeft, effect.Source));
        Equal((9.0, 3, 89.0), (world.View.Stat(mage, luck), world.View.Abilities(mage).Length, Unit(mage).Health));
        Equal((2f, -1f, true), (Unit(wolf).Position.Z, Unit(wolf).Facing.X, world.View.HasTag(wolf, Id<TagId>("stunned"))));

        var saved = world.Export(wolf);
        world.SetStat(mage, luck, null);
        world.RemoveEffect(wolf, daze);
        world.Unpose(wolf);
        world.Teleport(mage, new Vec3(5, 0, 5));
        world.Step();
        Equal((3.0, 0, 5f), (world.View.Stat(mage, luck), world.View.Effects(wolf).Length, Unit(mage).Position.X));
        world.Import(wolf, saved);
        world.Step();
        Equal(2u, world.View.Effects(wolf)[0].Stacks);
    }

    public void LivesAndLoopsRaiseEvents()
    {
        var log = new List<string>();
        world.Died += (unit, killer) => log.Add($"died {unit == wolf}");
        world.Revived += unit => log.Add($"revived at {Unit(unit).Position.Z}");
        world.Summoned += (unit, by) => { log.Add($"summoned {by == mage}"); world.Remove(unit); };
        world.Removed += unit => log.Add("removed");
        world.Overrun += text => log.Add($"overrun {text.Contains("ability.echo")}");
        world.SetHome(wolf, new Vec3(0, 0, 9));
        world.SetResource(wolf, Id<ResourceId>("health"), 0);
        world.Learn(mage, Id<AbilityId>("echo"));
        world.Step();
        Equal(2.0, Unit(wolf).RespawnIn);
        Cast("echo");
        Cast("call_wisp");
        for (var tick = 0; tick < 60; tick++) world.Step();
        Equal("died True, overrun True, summoned True, removed, revived at 9", string.Join(", ", log));
    }

    public void ALimitThatIsReachedRaisesAnEvent()
    {
        var log = new List<string>();
        world.LimitReached += (limit, unit) => log.Add($"{limit} {unit == mage}");
        world.Learn(mage, Id<AbilityId>("flood"));
        world.Step();
        Cast("flood");
        Equal("amount True", string.Join(", ", log));
    }

    public void AHandlerThatStepsLosesNoEvent()
    {
        var hits = 0;
        world.HitLanded += hit => { if (++hits == 1) world.Step(); };
        for (var sip = 0; sip < 80; sip++) world.Fire(mage, "drank", UnitId.None, ("sugar", 1));
        world.Step();
        Equal((80, 3ul), (hits, world.View.Info.Tick));
    }

    public void ControlsHoldAChannel()
    {
        using var controls = new Controls(context);
        var beam = Id<AbilityId>("beam");
        bool Channels()
        {
            world.SetInput(mage, controls.NextInput());
            world.Step();
            return Unit(mage).IsChannelling && Unit(mage).Casting == beam;
        }
        controls.Press(beam);
        Equal((true, true), (Channels(), Channels()));
        controls.Release(beam);
        Equal(false, Channels());
        controls.Press(beam);
        controls.ReleaseAll();
        Equal(false, Channels());
    }

    public void ARestoredWorldRepeatsItself()
    {
        using var saved = new World(world);
        Cast("zap");
        var hash = world.Hash();
        world.Restore(saved);
        Equal((true, false), (world.Hash() == saved.Hash(), world.Hash() == hash));
        Cast("zap");
        Equal(hash, world.Hash());
    }

    public void AReloadTakesEffect()
    {
        using var pack = new Pack(context, "tests/every_call.toml");
        pack.Set("ability.zap.on_cast.0.damage", "55");
        world.Reload(pack.Compile());
        Cast("zap");
        Equal(45.0, Unit(wolf).Health);
    }

    public void WhatIsDisposedThrows()
    {
        var view = world.View;
        world.Dispose();
        world.Dispose();
        Throws<ObjectDisposedException>(() => world.Step());
        Equal(Status.StaleHandle, Throws<ForeshockException>(() => view.Units()).Status);
        context.Dispose();
        Throws<ObjectDisposedException>(() => view.Units());
        rules.Dispose();
    }
}

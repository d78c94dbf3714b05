using System;
using System.Collections.Generic;
using Foreshock;

sealed class NumberTests : Fixture
{
    readonly List<string> log = new List<string>();

    Ledger LoggedLedger()
    {
        var ledger = new Ledger(context);
        ledger.Predicted += (handle, number) => log.Add($"predicted {handle} {number.Amount}");
        ledger.Confirmed += handle => log.Add($"confirmed {handle}");
        ledger.Corrected += (handle, number, cause) => log.Add($"corrected {handle} {number.Amount} {number.Outcome}");
        ledger.Rejected += (handle, cause) => log.Add($"rejected {handle}");
        ledger.Reported += number => log.Add($"reported {number.Amount} {number.Target}");
        return ledger;
    }

    static Number Hit(ulong id, uint amount, Outcome outcome = default) =>
        new Number { Hit = (HitId)id, Source = (UnitId)1, Target = (UnitId)ulong.MaxValue, Amount = amount, Outcome = outcome };

    public void ALedgerSettlesByOrder()
    {
        var ledger = LoggedLedger();
        ledger.SetWindow(0.5);
        Equal(NumberHandle.None, ledger.Predict(Hit(0, 0), 0));
        ledger.Predict(Hit(0, 5), 0);
        ledger.Predict(Hit(0, 6), 0);
        Equal(true, ledger.Confirm(Hit(0, 99)));
        ledger.Sweep(0.49);
        Equal(1, ledger.PendingCount);
        ledger.Sweep(0.5);
        ledger.Predict(Hit(0, 7), 1);
        ledger.Clear();
        Equal(false, ledger.Confirm(Hit(0, 7)));
        Equal("predicted 1 5, predicted 2 6, confirmed 1, rejected 2, predicted 3 7", string.Join(", ", log));
    }

    public void ALedgerSettlesById()
    {
        var ledger = LoggedLedger();
        for (var replay = 0; replay < 2; replay++) ledger.Predict(Hit(8, 5), 0);
        ledger.Report(Hit(8, 9, Outcome.Crit));
        ledger.Forget((HitId)8);
        ledger.Predict(Hit(8, 0), 0);
        ledger.Reject((HitId)8);
        ledger.Report(Hit(3, 4));
        Equal($"predicted 1 5, corrected 1 9 Crit, predicted 2 0, rejected 2, reported 4 {ulong.MaxValue}", string.Join(", ", log));
    }

    public void AHandlerThatThrowsLosesNoEvent()
    {
        var ledger = LoggedLedger();
        for (var i = 0; i < 100; i++) ledger.Predict(Hit(0, 1), 0);
        ledger.Rejected += (handle, cause) => Equal(true, handle != (NumberHandle)40);
        Throws<Exception>(() => ledger.Sweep(5));
        ledger.Sweep(5);
        Equal((200, "rejected 100"), (log.Count, log[199]));
    }

    public void AClientDownloadsRulesAndFollowsTheServer()
    {
        using var duel = new Duel(download: true);
        var (played, confirmed) = (new HashSet<CueId>(), 0);
        duel.Client.RulesChanged += () => log.Add($"rules {duel.Client.Definitions.Hash == duel.Rules.Definitions.Hash}");
        duel.Client.Cleared += () => log.Add("cleared");
        duel.Client.CuePlayed += cue => Equal((true, true, 2.0), (played.Add(cue.Id), cue.IsPredicted, cue.Values["size"]));
        duel.Client.CueConfirmed += id => confirmed += played.Contains(id) ? 1 : 0;
        duel.Server.Left += (peer, unit, reason) => log.Add($"left {reason}");
        duel.Run(120);
        var info = duel.Client.Info;
        Equal((Phase.Playing, duel.Mage, true, true), (info.Phase, info.Unit, Math.Abs(info.RoundTrip - 0.2) < 0.05, confirmed > 3));
        Equal((true, duel.Mage), (duel.Server.TryGetPeer(duel.Peer, out var stats), stats.Unit));

        var (view, speed) = (duel.Client.View, duel.Client.Definitions.Find<StatId>("move_speed"));
        foreach (var unit in view.Units()) Equal(unit.Id == duel.Mage, view.Knows(unit.Id, speed));

        duel.Server.ChangeScene(duel.Rules, new Settings());
        duel.Run(30);
        Equal(Status.Refused, Throws<ForeshockException>(() => duel.Client.View.Units()).Status);
        duel.Server.Disconnect(duel.Peer, DisconnectReason.Shutdown);
        duel.Run(10);
        Equal((Phase.Disconnected, DisconnectReason.Shutdown), (duel.Client.Info.Phase, duel.Client.Info.Reason));
        Equal("rules True, cleared, left Shutdown", string.Join(", ", log));
    }

    public void AClientThatLeavesTellsTheServer()
    {
        using var duel = new Duel();
        duel.Server.Left += (peer, unit, reason) => log.Add($"{unit == duel.Mage} {reason}");
        duel.Run(60);
        duel.Client.Leave();
        duel.Run(5);
        Equal(("True Left", false), (string.Join(", ", log), duel.Server.TryGetPeer(duel.Peer, out _)));
    }

    public void AWrongNumberIsCorrectedWithACause()
    {
        using var duel = new Duel();
        duel.Hooks.Action = call => call.Damage(call.Target, call.IsPrediction ? 1 : 2);
        duel.Client.Corrected += (handle, number, cause) => log.Add($"{number.Amount} {cause.Length > 0}");
        duel.Run(120);
        Equal("2 True", log[0]);
    }

    public void AWarmMatchMakesNoGarbage()
    {
        using var duel = new Duel();
        var seen = 0.0;
        duel.Server.HitLanded += hit => seen += hit.Number.Amount;
        duel.Client.CuePlayed += cue => seen += cue.Values["size"];
        long GarbageOf(int frames)
        {
            var before = GC.GetAllocatedBytesForCurrentThread();
            for (var frame = 0; frame < frames; frame++)
            {
                duel.Run(1);
                var view = duel.Client.ViewAt(duel.Now);
                seen += view.Objects().Length + view.Abilities(duel.Client.Info.Unit).Length;
                foreach (var unit in view.Units()) seen += view.Effects(unit.Id).Length + view.Definitions.Name(unit.UnitType).Length;
                seen += view.WithHooks(duel.Hooks).LineOfSight(default, new Vec3(0, 0, 9)) ? 0 : duel.Server.Peers().Length;
                duel.Server.SetStat(duel.Mage, view.Definitions.Find<StatId>("cast_speed"), 1);
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        duel.Run(60);
        GarbageOf(100);
        var (confirmed, garbage) = (duel.Confirmed, GarbageOf(3000));
        Console.WriteLine($"{garbage} bytes in 3000 frames with {duel.Confirmed - confirmed} confirmed numbers");
        Equal((0L, true), (garbage, duel.Confirmed - confirmed > 500));
    }
}

using System.Collections.Generic;
using System.IO;
using System.Linq;
using Foreshock;

sealed class RecordingTests : Fixture
{
    readonly string path = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName() + " é.rec");

    public override void Dispose()
    {
        base.Dispose();
        File.Delete(path);
    }

    /// <summary>Records three seconds of the duel, and returns its last hash and its count of hits.</summary>
    (ulong Hash, int Hits) Record(Duel duel, bool finish = true)
    {
        var hits = 0;
        duel.Server.HitLanded += hit => hits++;
        using var recorder = new Recorder(duel.Server.Context, path);
        recorder.Label(duel.Mage, "Ada");
        recorder.SetTimeZero(31);
        for (var frame = 0; frame < 90; frame++)
        {
            duel.Run(1);
            recorder.Record(duel.Server);
        }
        if (finish) recorder.Finish();
        return (duel.Server.Hash(), hits);
    }

    (List<RecordedTick> Ticks, bool IsCut) Read()
    {
        using var reader = new LogReader(context, path);
        var ticks = new List<RecordedTick>();
        while (reader.Next() is RecordedTick tick) ticks.Add(tick);
        return (ticks, reader.IsCut);
    }

    public void ARecordingReplaysToTheSameHashAndExplainsAHit()
    {
        using var duel = new Duel();
        var (hash, hits) = Record(duel);
        var (ticks, isCut) = Read();
        var damage = ticks.SelectMany(tick => tick.Entries).Where(entry => entry.Kind == "damage").ToList();
        Equal((90, false, true, true), (ticks.Count, isCut, ticks[0].Seconds < 0, hits > 0));
        Equal((hits, "Ada", "bolt"), (damage.Count, damage[0].Source, damage[0].Ability));

        using var replayer = new Replayer(context, path);
        var replayed = 0;
        replayer.HitLanded += hit => replayed++;
        while (replayer.Step(duel.Hooks)) { }
        Equal((hash, hits, 90ul, false), (replayer.Hash(), replayed, replayer.Position, replayer.Difference().HasValue));

        replayer.Seek(1, duel.Hooks);
        Equal((1ul, "Ada"), (replayer.View.Info.Tick, replayer.Label(duel.Mage)));
        Equal(true, replayer.Explain(damage[0].Hit, duel.Hooks).Contains($"{damage[0].Amount}"));
        Equal(damage[0].ToString(), replayer.Replayed().Entries.First(entry => entry.Kind == "damage").ToString());
        Equal((null, hits), (replayer.Explain((HitId)1, duel.Hooks), replayed));
    }

    public void OtherRulesShowWhereTheyDiffer()
    {
        using var duel = new Duel();
        Record(duel);
        using var changes = new Pack(context);
        changes.Set("ability.bolt.cooldown", "1min");
        using var replayer = new Replayer(context, path, changes);
        replayer.Seek(ulong.MaxValue, duel.Hooks);
        Equal((1ul, 90ul), (replayer.Difference().Value.Scene, replayer.Recorded().Number));
    }

    public void MistakesWithRecordingsLoseNothing()
    {
        using (var duel = new Duel()) Record(duel, finish: false);
        Equal((90, true), (Read().Ticks.Count, Read().IsCut));

        using (var recorder = new Recorder(context, path))
        {
            recorder.Finish();
            Fails(Status.Refused, "finished", () => recorder.Record(world));
        }
        File.WriteAllText(path, "a letter that is no recording");
        Fails(Status.Io, path, () => new Recorder(context, path));
        Fails(Status.InvalidContent, path, () => new Replayer(context, path));
        Fails(Status.Io, "missing.rec", () => new LogReader(context, "missing.rec"));
        Equal("a letter that is no recording", File.ReadAllText(path));
    }
}

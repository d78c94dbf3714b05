namespace Foreshock
{
    /// <summary>Writes a match to a file. The file holds the match's secret, so keep it from players.</summary>
    public sealed class Recorder : Owned
    {
        /// <summary>An older recording at the path is replaced, and any other file is left alone.</summary>
        public Recorder(Context context, string path) : base(context)
        {
            Check(Native.fs_recorder_create(Pointer, Context.Utf8(path), out var handle));
            Handle = handle;
        }

        /// <summary>Names a unit in the log, from the next tick recorded to the end of that tick's scene.</summary>
        public void Label(UnitId unit, string label) => Check(Native.fs_recorder_label(Pointer, Handle, unit, Context.Utf8(label)));

        /// <summary>Counts the log's times from this tick, as for a match that has a warm-up.</summary>
        public void SetTimeZero(ulong tick) => Check(Native.fs_recorder_set_time_zero(Pointer, Handle, tick));

        /// <summary>Call it after every step. Once it has thrown it writes nothing more, and what it wrote still opens.</summary>
        public void Record(Match match) => Check(Native.fs_recorder_record(Pointer, Handle, match.Handle));

        /// <summary>Marks the recording as whole, and closes its file. One that is only disposed reads as cut short.</summary>
        public void Finish() => Check(Native.fs_recorder_finish(Pointer, Handle));
    }
}

using System;

namespace Foreshock
{
    /// <summary>Something that shows predicted numbers. Each handle ends with one of three events.</summary>
    public abstract class NumberSource : EventSource
    {
        private protected NumberSource(Context context) : base(context) { }

        /// <summary>The player's own hit connected: draw the number and keep the handle.</summary>
        public event Action<NumberHandle, Number> Predicted;
        /// <summary>The server agrees: release the handle.</summary>
        public event Action<NumberHandle> Confirmed;
        /// <summary>The hit landed differently: rewrite the number. A client also names the cause.</summary>
        public event Action<NumberHandle, Number, string> Corrected;
        /// <summary>The hit did not land: grey the number out. A client also names the cause.</summary>
        public event Action<NumberHandle, string> Rejected;
        /// <summary>A hit that was not predicted: draw the number.</summary>
        public event Action<Number> Reported;

        private protected override void Raise(in FsEvent e)
        {
            switch (e.EventType)
            {
                case EventType.Predicted: Predicted?.Invoke(e.Handle, new Number(e)); break;
                case EventType.Confirmed: Confirmed?.Invoke(e.Handle); break;
                case EventType.Corrected: Corrected?.Invoke(e.Handle, new Number(e), Context.Text(e.Text)); break;
                case EventType.Rejected: Rejected?.Invoke(e.Handle, Context.Text(e.Text)); break;
                case EventType.Reported: Reported?.Invoke(new Number(e)); break;
            }
        }
    }

    /// <summary>
    /// Predicted numbers alone, for a game with its own world and netcode. If the server's reports name
    /// their hit, give each number a <see cref="Number.Hit"/> and use <see cref="Report"/>,
    /// <see cref="Reject"/> and <see cref="Forget"/>. If not, use <see cref="Confirm"/> and <see cref="Sweep"/>.
    /// </summary>
    public sealed unsafe class Ledger : NumberSource
    {
        public Ledger(Context context) : base(context)
        {
            Check(Native.fs_ledger_create(Pointer, out var handle));
            Handle = handle;
        }

        /// <summary>How many predictions await the server.</summary>
        public int PendingCount
        {
            get
            {
                Check(Native.fs_ledger_pending_count(Pointer, Handle, out var count));
                return (int)count;
            }
        }

        /// <summary>Sets the age at which <see cref="Sweep"/> gives up: at first, one second.</summary>
        public void SetWindow(double seconds) => Check(Native.fs_ledger_set_window(Pointer, Handle, seconds));

        /// <summary>None if nothing was raised: for a hit that is known already, or an amount of 0 without one.</summary>
        public NumberHandle Predict(Number number, double now)
        {
            var raw = number.Raw;
            Settle(Native.fs_ledger_predict(Pointer, Handle, &raw, now, out var handle));
            return handle;
        }

        /// <summary>Confirms the oldest predictions with this source, target and kind. Draw the report only if false.</summary>
        public bool Confirm(Number report)
        {
            bool any;
            var raw = report.Raw;
            Settle(Native.fs_ledger_confirm(Pointer, Handle, &raw, &any));
            return any;
        }

        /// <summary>Rejects what was predicted without a hit id a whole window ago. Call it every frame.</summary>
        public void Sweep(double now) => Settle(Native.fs_ledger_sweep(Pointer, Handle, now));

        /// <summary>Takes the server's word on a hit.</summary>
        public void Report(Number number)
        {
            var raw = number.Raw;
            Settle(Native.fs_ledger_report(Pointer, Handle, &raw));
        }

        /// <summary>Gives up on a pending hit.</summary>
        public void Reject(HitId hit) => Settle(Native.fs_ledger_reject(Pointer, Handle, hit));

        /// <summary>Frees a settled id, once neither a replay nor a report can bring it up again.</summary>
        public void Forget(HitId hit) => Check(Native.fs_ledger_forget(Pointer, Handle, hit));

        /// <summary>Drops all predictions, and raises nothing.</summary>
        public void Clear()
        {
            Check(Native.fs_ledger_clear(Pointer, Handle));
            DropEvents();
        }

        void Settle(Status status)
        {
            Check(status);
            RaiseEvents();
        }
    }
}

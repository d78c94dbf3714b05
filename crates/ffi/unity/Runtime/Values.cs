using System;
using System.Collections.Generic;

namespace Foreshock
{
    /// <summary>The named numbers of a <c>with</c>. A duration is in seconds, a condition 0 or 1, and a unit its id.</summary>
    public readonly unsafe struct Values
    {
        internal const int Max = 8;

        readonly Context context;
        readonly FsValues raw;

        internal Values(Context context, in FsValues raw) => (this.context, this.raw) = (context, raw);

        public int Count => (int)raw.Count;

        public (string Name, double Value) this[int index]
        {
            get
            {
                if ((uint)index >= raw.Count) throw new ArgumentOutOfRangeException(nameof(index));
                fixed (FsValue* items = &raw.Items.First) return (context.Text(items[index].Name), items[index].Value);
            }
        }

        public double this[string name] =>
            TryGet(name, out var value) ? value : throw new KeyNotFoundException($"There is no value named `{name}`.");

        public bool TryGet(string name, out double value)
        {
            for (var index = 0; index < Count; index++)
            {
                var item = this[index];
                value = item.Value;
                if (item.Name == name) return true;
            }
            value = 0;
            return false;
        }
    }

    struct FsValue
    {
        public IntPtr Name;
        public double Value;
    }

    struct FsValues
    {
        public uint Count;
        public Eight Items;

        public struct Eight
        {
            public FsValue First;
            FsValue b, c, d, e, f, g, h;
        }
    }
}

using System;
using System.Text;

namespace Foreshock
{
    /// <summary>Which clients are told of one of a unit's values.</summary>
    public enum Visible : uint { Owner, Allies, All }

    /// <summary>The game's own values on a unit or on the match. Each read makes a copy, so read them when they change.</summary>
    public sealed unsafe class GameData
    {
        readonly Owned holder;
        readonly UnitId unit;

        internal GameData(Owned holder, UnitId unit) => (this.holder, this.unit) = (holder, unit);

        /// <summary>The library would take no unit to mean the match.</summary>
        internal static GameData OfUnit(Owned holder, UnitId unit) =>
            unit != UnitId.None ? new GameData(holder, unit) : throw new ArgumentOutOfRangeException(nameof(unit));

        /// <summary>Empty if there is none, or if this client may not know it.</summary>
        public byte[] Bytes(string key) => holder.Context.ReadBytes((byte* items, nuint capacity, out nuint count) =>
            Native.fs_game_data_get(holder.Context.Pointer, holder.Handle, unit, Context.Utf8(key), items, capacity, out count)).ToArray();

        /// <summary>The bytes as UTF-8.</summary>
        public string Text(string key) => Encoding.UTF8.GetString(Bytes(key));

        public string[] Keys() => holder.Context.ReadNames((byte* items, nuint capacity, out nuint count) =>
            Native.fs_game_data_keys(holder.Context.Pointer, holder.Handle, unit, items, capacity, out count));
    }
}

using System;

namespace Foreshock
{
    /// <summary>A compiled pack.</summary>
    public sealed class Rules : Owned
    {
        internal Rules(Context context, ulong handle) : base(context) => Handle = handle;

        public Definitions Definitions => new Definitions(Context, Handle);
    }

    /// <summary>
    /// Looks things up in some rules. <c>T</c> is an id such as <see cref="AbilityId"/>. Ids hold until
    /// the rules change.
    /// </summary>
    public readonly unsafe struct Definitions
    {
        readonly Context context;
        readonly ulong handle;

        internal Definitions(Context context, ulong handle) => (this.context, this.handle) = (context, handle);

        /// <summary>Identifies the behaviour of the content.</summary>
        public ulong Hash
        {
            get
            {
                context.Check(Native.fs_rules_hash(context.Pointer, handle, out var hash));
                return hash;
            }
        }

        /// <summary>The content as one TOML document, which loads to the same hash and ids.</summary>
        public string ToToml()
        {
            var (pointer, rules) = (context.Pointer, handle);
            return context.Read((byte* items, nuint capacity, out nuint count) => Native.fs_rules_to_toml(pointer, rules, items, capacity, out count));
        }

        /// <summary>The names in a text of <see cref="Simulation.Export"/> that these rules lack, and that an import so leaves out.</summary>
        public string[] UnknownNames(string savedUnit)
        {
            var (pointer, rules, text) = (context.Pointer, handle, Context.Utf8(savedUnit));
            return context.ReadNames((byte* items, nuint capacity, out nuint count) =>
                Native.fs_rules_unknown_names(pointer, rules, text, items, capacity, out count));
        }

        /// <summary>How many there are of one sort. Their ids run from 1 to this.</summary>
        public int Count<T>() where T : unmanaged, Enum
        {
            context.Check(Native.fs_rules_count(context.Pointer, handle, TableOf<T>(), out var count));
            return (int)count;
        }

        /// <summary>The id with this name. Throws, with a suggestion, if there is none.</summary>
        public T Find<T>(string name) where T : unmanaged, Enum
        {
            context.Check(Native.fs_rules_find(context.Pointer, handle, TableOf<T>(), context.Name(name), out var id));
            return *(T*)&id;
        }

        public bool TryFind<T>(string name, out T id) where T : unmanaged, Enum
        {
            var status = Native.fs_rules_find(context.Pointer, handle, TableOf<T>(), context.Name(name), out var raw);
            id = context.Found(status) ? *(T*)&raw : default;
            return status == Status.Ok;
        }

        public string Name<T>(T id) where T : unmanaged, Enum
        {
            context.Check(Native.fs_rules_name(context.Pointer, handle, TableOf<T>(), *(uint*)&id, out var name));
            return context.Text(name);
        }

        /// <summary>One value of a definition's <c>meta</c>, by a path such as "icon" or "sounds.0.file".</summary>
        public Meta Meta<T>(T id, string path) where T : unmanaged, Enum
        {
            FsMeta raw;
            context.Check(Native.fs_rules_meta(context.Pointer, handle, TableOf<T>(), *(uint*)&id, context.Name(path), &raw));
            return new Meta(raw.MetaType, raw.Number, context.Text(raw.Text));
        }

        internal void CheckHandlers(FsHandler[] handlers, bool onlyPredictable)
        {
            fixed (FsHandler* items = handlers)
                context.Check(Native.fs_rules_check_handlers(context.Pointer, handle, items, (nuint)handlers.Length, onlyPredictable));
        }

        static Table TableOf<T>() =>
            typeof(T) == typeof(StatId) ? Table.Stat :
            typeof(T) == typeof(ResourceId) ? Table.Resource :
            typeof(T) == typeof(TagId) ? Table.Tag :
            typeof(T) == typeof(DamageTypeId) ? Table.DamageType :
            typeof(T) == typeof(UnitTypeId) ? Table.UnitType :
            typeof(T) == typeof(AbilityId) ? Table.Ability :
            typeof(T) == typeof(ObjectTypeId) ? Table.ObjectType :
            typeof(T) == typeof(EffectTypeId) ? Table.EffectType :
            typeof(T) == typeof(CueTypeId) ? Table.CueType :
            typeof(T) == typeof(OutcomeId) ? Table.Outcome :
            typeof(T) == typeof(BotId) ? Table.Bot :
            typeof(T) == typeof(PartId) ? Table.Part :
            throw new ArgumentException($"{typeof(T).Name} is not the id of a definition.");
    }

    public enum MetaType : uint { Absent, Flag, Number, Text, List, Table }

    /// <summary>One value of a definition's <c>meta</c>.</summary>
    public readonly struct Meta
    {
        internal Meta(MetaType type, double number, string text) => (Type, Number, Text) = (type, number, text);

        public MetaType Type { get; }
        /// <summary>The number, 0 or 1 for a flag, or the length of a list or table.</summary>
        public double Number { get; }
        /// <summary>Empty unless the value is text.</summary>
        public string Text { get; }
    }

    enum Table : uint { Stat, Resource, Tag, DamageType, UnitType, Ability, ObjectType, EffectType, CueType, Outcome, Bot, Part }

    struct FsMeta
    {
        public MetaType MetaType;
        public double Number;
        public IntPtr Text;
        ulong reserved;
    }
}

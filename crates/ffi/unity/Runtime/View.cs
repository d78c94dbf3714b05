using System;

namespace Foreshock
{
    /// <summary>
    /// Reads a match as it is now. A list comes as a span of an array that is reused: it holds until the
    /// same list is asked of the same world, server, client or hooks again.
    /// </summary>
    public readonly unsafe struct View
    {
        readonly Context context;
        readonly ulong handle;
        readonly Lists lists;

        internal View(Context context, ulong handle, Lists lists) => (this.context, this.handle, this.lists) = (context, handle, lists);

        /// <summary>Those of the rules in force.</summary>
        public Definitions Definitions => new Definitions(context, handle);

        public ViewInfo Info
        {
            get
            {
                ViewInfo info;
                context.Check(Native.fs_view_info(context.Pointer, handle, &info));
                return info;
            }
        }

        /// <summary>False if the unit has left or, on a client, is out of sight.</summary>
        public bool TryGetUnit(UnitId id, out UnitView unit)
        {
            var found = default(UnitView);
            var status = Native.fs_view_unit(context.Pointer, handle, id, &found);
            if (status != Status.NotFound) context.Check(status);
            unit = found;
            return status == Status.Ok;
        }

        /// <summary>After modifiers. 0 if the view does not know it.</summary>
        public double Stat(UnitId unit, StatId stat) => Amount(unit, Table.Stat, (uint)stat);

        /// <summary>0 if the view does not know it.</summary>
        public double Resource(UnitId unit, ResourceId resource) => Amount(unit, Table.Resource, (uint)resource);

        /// <summary>Of other units, a client knows only what it predicts with and what the pack marks <c>visible</c>.</summary>
        public bool Knows(UnitId unit, StatId stat) => Knows(unit, Table.Stat, (uint)stat);

        /// <summary>Of other units, a client knows only health, what it predicts with and what the pack marks <c>visible</c>.</summary>
        public bool Knows(UnitId unit, ResourceId resource) => Knows(unit, Table.Resource, (uint)resource);

        public bool HasTag(UnitId unit, TagId tag) => Amount(unit, Table.Tag, (uint)tag) != 0;

        /// <summary>Why a press would not start the ability now, with this input's aim, target and movement.</summary>
        public Refusal Refusal(UnitId unit, AbilityId ability, UnitInput input)
        {
            context.Check(Native.fs_view_refusal(context.Pointer, handle, unit, ability, &input, out var refusal));
            return refusal;
        }

        /// <summary>What one cast would deal to a target, or to a bystander. Too slow to ask in every frame.</summary>
        public Preview Preview(UnitId unit, AbilityId ability, UnitId target = UnitId.None)
        {
            Preview preview;
            context.Check(Native.fs_view_preview(context.Pointer, handle, unit, ability, target, &preview));
            return preview;
        }

        /// <summary>Whether no wall stands between two points.</summary>
        public bool LineOfSight(Vec3 from, Vec3 to)
        {
            bool clear;
            context.Check(Native.fs_view_line_of_sight(context.Pointer, handle, from, to, &clear));
            return clear;
        }

        /// <summary>In no lasting order.</summary>
        public ReadOnlySpan<UnitView> Units() => List(ref lists.Units, default, default,
            (in Query q, out nuint count) => Native.fs_view_units(q.Context, q.View, (UnitView*)q.Items, q.Capacity, out count));

        public ReadOnlySpan<ObjectView> Objects() => List(ref lists.Objects, default, default,
            (in Query q, out nuint count) => Native.fs_view_objects(q.Context, q.View, (ObjectView*)q.Items, q.Capacity, out count));

        public ReadOnlySpan<Wall> Walls() => List(ref lists.Walls, default, default,
            (in Query q, out nuint count) => Native.fs_view_walls(q.Context, q.View, (Wall*)q.Items, q.Capacity, out count));

        /// <summary>Oldest first.</summary>
        public ReadOnlySpan<EffectView> Effects(UnitId unit) => List(ref lists.Effects, unit, default,
            (in Query q, out nuint count) => Native.fs_view_effects(q.Context, q.View, q.Unit, (EffectView*)q.Items, q.Capacity, out count));

        public ReadOnlySpan<AbilityView> Abilities(UnitId unit) => List(ref lists.Abilities, unit, default,
            (in Query q, out nuint count) => Native.fs_view_abilities(q.Context, q.View, q.Unit, (AbilityView*)q.Items, q.Capacity, out count));

        public ReadOnlySpan<Cost> Costs(UnitId unit, AbilityId ability) => List(ref lists.Costs, unit, ability,
            (in Query q, out nuint count) => Native.fs_view_costs(q.Context, q.View, q.Unit, q.Ability, (Cost*)q.Items, q.Capacity, out count));

        bool Knows(UnitId unit, Table table, uint id)
        {
            bool known;
            context.Check(Native.fs_view_knows(context.Pointer, handle, unit, table, id, &known));
            return known;
        }

        double Amount(UnitId unit, Table table, uint id)
        {
            context.Check(Native.fs_view_amount(context.Pointer, handle, unit, table, id, out var amount));
            return amount;
        }

        ReadOnlySpan<T> List<T>(ref T[] array, UnitId unit, AbilityId ability, Fill fill) where T : unmanaged
        {
            var query = new Query { Context = context.Pointer, View = handle, Unit = unit, Ability = ability };
            while (true)
                fixed (T* items = array)
                {
                    query.Items = items;
                    query.Capacity = (nuint)array.Length;
                    if (context.Fitted(fill(query, out var count), ref array, count)) return array.AsSpan(0, (int)count);
                }
        }

        /// <summary>The lambdas above capture nothing, so each is made once.</summary>
        delegate Status Fill(in Query query, out nuint count);

        struct Query
        {
            public IntPtr Context;
            public ulong View;
            public UnitId Unit;
            public AbilityId Ability;
            public void* Items;
            public nuint Capacity;
        }
    }

    sealed class Lists
    {
        public UnitView[] Units = Array.Empty<UnitView>();
        public ObjectView[] Objects = Array.Empty<ObjectView>();
        public Wall[] Walls = Array.Empty<Wall>();
        public EffectView[] Effects = Array.Empty<EffectView>();
        public AbilityView[] Abilities = Array.Empty<AbilityView>();
        public Cost[] Costs = Array.Empty<Cost>();
    }
}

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
        readonly Hooks hooks;

        internal View(Context context, ulong handle, Lists lists, Hooks hooks = null) =>
            (this.context, this.handle, this.lists, this.hooks) = (context, handle, lists, hooks);

        /// <summary>
        /// The same view, but it asks the hooks about the game's scenery, conditions and selectors. Without
        /// them there is no such scenery, and such a condition is false.
        /// </summary>
        public View WithHooks(Hooks hooks) => new View(context, handle, lists, hooks);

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
            unit = found;
            return context.Found(status);
        }

        /// <summary>A client knows of pairs only where its own unit is one of them.</summary>
        public Relation Relation(UnitId unit, UnitId other)
        {
            context.Check(Native.fs_view_relation(context.Pointer, handle, unit, other, out var relation));
            return relation;
        }

        /// <summary>What an animator needs of a unit.</summary>
        public BodyView Body(UnitId unit)
        {
            FsBody raw;
            context.Check(Native.fs_view_body(context.Pointer, handle, unit, &raw));
            return new BodyView(context, raw);
        }

        /// <summary>A copy of the match's level, such as one that a client downloaded, or null if it has none.</summary>
        public Level CopyLevel() =>
            context.Found(Native.fs_view_level(context.Pointer, handle, out var level)) ? new Level(context, level) : null;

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
            using var view = new Hooked(this);
            view.Check(Native.fs_view_refusal(context.Pointer, view.Handle, unit, ability, &input, out var refusal));
            return refusal;
        }

        /// <summary>What one cast would deal to a target, or to a bystander. Too slow to ask in every frame.</summary>
        public Preview Preview(UnitId unit, AbilityId ability, UnitId target = UnitId.None)
        {
            Preview preview;
            using var view = new Hooked(this);
            view.Check(Native.fs_view_preview(context.Pointer, view.Handle, unit, ability, target, &preview));
            return preview;
        }

        /// <summary>Whether no scenery stands between two points.</summary>
        public bool LineOfSight(Vec3 from, Vec3 to)
        {
            bool clear;
            using var view = new Hooked(this);
            view.Check(Native.fs_view_line_of_sight(context.Pointer, view.Handle, from, to, &clear));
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

        /// <summary>Its hit boxes, where shots are tested against them.</summary>
        public ReadOnlySpan<PartView> Parts(UnitId unit) => List(ref lists.Parts, unit, default,
            (in Query q, out nuint count) => Native.fs_view_parts(q.Context, q.View, q.Unit, (PartView*)q.Items, q.Capacity, out count));

        /// <summary>The casts and channels under way, in all lanes.</summary>
        public ReadOnlySpan<CastView> Casts(UnitId unit) => List(ref lists.Casts, unit, default,
            (in Query q, out nuint count) => Native.fs_view_casts(q.Context, q.View, q.Unit, (CastView*)q.Items, q.Capacity, out count));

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
            using var view = new Hooked(this);
            var query = new Query { Context = context.Pointer, View = view.Handle, Unit = unit, Ability = ability };
            while (true)
                fixed (T* items = array)
                {
                    query.Items = items;
                    query.Capacity = (nuint)array.Length;
                    var status = fill(query, out var count);
                    if (!context.Fitted(status, ref array, count)) continue;
                    view.Check(status);
                    return array.AsSpan(0, (int)count);
                }
        }

        /// <summary>A view's handle for one question, which lends the view's hooks if it has any.</summary>
        readonly ref struct Hooked
        {
            readonly Context context;
            readonly HookBridge bridge;
            public readonly ulong Handle;

            public Hooked(in View view)
            {
                (context, bridge, Handle) = (view.context, null, view.handle);
                if (view.hooks == null) return;
                var pointer = context.Pointer;
                bridge = HookBridge.Lend(context, view.hooks, out var raw);
                var status = Native.fs_view_with_hooks(pointer, view.handle, &raw, out Handle);
                if (status != Status.Ok) bridge.Dispose();
                context.Check(status);
            }

            public void Check(Status status)
            {
                context.Check(status);
                bridge?.Rethrow();
            }

            public void Dispose()
            {
                if (bridge == null) return;
                Native.fs_destroy(context.Pointer, Handle);
                bridge.Dispose();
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
        public PartView[] Parts = Array.Empty<PartView>();
        public CastView[] Casts = Array.Empty<CastView>();
        public AbilityView[] Abilities = Array.Empty<AbilityView>();
        public Cost[] Costs = Array.Empty<Cost>();
    }
}

using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Foreshock
{
    /// <summary>
    /// Lends <see cref="Hooks"/> to the library for one step. IL2CPP can only call back into a static
    /// method that is marked for it, so the bridge travels as the user pointer. No exception may unwind
    /// through native frames, so each is caught and thrown again after the step.
    /// </summary>
    sealed unsafe class HookBridge : IDisposable
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate byte CastFn(IntPtr user, Sweep* sweep, Contact* contact);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void CarryFn(IntPtr user, Vec3* feet, double fromTick, double toTick, Vec3* by);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void RelevanceFn(IntPtr user, ulong handle, UnitId viewer);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void MoveFn(IntPtr user, FsMotion* motion);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void CallFn(IntPtr user, FsCall* call);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate byte ConditionFn(IntPtr user, FsCall* call);

        // A function pointer lives only as long as its delegate.
        static readonly CastFn cast = OnCast, castCapsule = OnCastCapsule, castMoving = OnCastMoving;
        static readonly RelevanceFn relevance = OnRelevance;
        static readonly CarryFn carry = OnCarry;
        static readonly MoveFn moveUnit = OnMoveUnit, moveCorpse = OnMoveCorpse;
        static readonly CallFn action = OnAction, select = OnSelect;
        static readonly ConditionFn condition = OnCondition;
        static readonly FsHooks all = new FsHooks
        {
            Cast = Marshal.GetFunctionPointerForDelegate(cast),
            CastCapsule = Marshal.GetFunctionPointerForDelegate(castCapsule),
            MoveUnit = Marshal.GetFunctionPointerForDelegate(moveUnit),
            Action = Marshal.GetFunctionPointerForDelegate(action),
            Condition = Marshal.GetFunctionPointerForDelegate(condition),
            Select = Marshal.GetFunctionPointerForDelegate(select),
            MoveCorpse = Marshal.GetFunctionPointerForDelegate(moveCorpse),
            CastMoving = Marshal.GetFunctionPointerForDelegate(castMoving),
            Carry = Marshal.GetFunctionPointerForDelegate(carry),
            Relevance = Marshal.GetFunctionPointerForDelegate(relevance),
        };

        [ThreadStatic] static HookBridge spare;

        HookBridge nextSpare;
        GCHandle self;
        Context context;
        Hooks hooks;
        Exception thrown;

        public static HookBridge Lend(Context context, Hooks hooks, out FsHooks raw)
        {
            var bridge = spare ?? new HookBridge();
            spare = bridge.nextSpare;
            (bridge.context, bridge.hooks, bridge.self) = (context, hooks, GCHandle.Alloc(bridge));
            raw = new FsHooks
            {
                User = GCHandle.ToIntPtr(bridge.self),
                Cast = hooks?.Cast == null ? default : all.Cast,
                CastCapsule = hooks?.CastCapsule == null ? default : all.CastCapsule,
                MoveUnit = hooks?.MoveUnit == null ? default : all.MoveUnit,
                Action = hooks?.Action == null && hooks?.Handlers == null ? default : all.Action,
                Condition = hooks?.Condition == null && hooks?.Handlers == null ? default : all.Condition,
                Select = hooks?.Select == null && hooks?.Handlers == null ? default : all.Select,
                MoveCorpse = hooks?.MoveCorpse == null ? default : all.MoveCorpse,
                CastMoving = hooks?.CastMoving == null ? default : all.CastMoving,
                Carry = hooks?.Carry == null ? default : all.Carry,
                Relevance = hooks?.Relevance == null ? default : all.Relevance,
            };
            return bridge;
        }

        /// <summary>Throws the first exception of a hook, if any.</summary>
        public void Rethrow()
        {
            if (thrown != null) ExceptionDispatchInfo.Capture(thrown).Throw();
        }

        public void Dispose()
        {
            self.Free();
            (context, hooks, thrown) = (null, null, null);
            (nextSpare, spare) = (spare, this);
        }

        static HookBridge Of(IntPtr user) => (HookBridge)GCHandle.FromIntPtr(user).Target;

        [MonoPInvokeCallback(typeof(CastFn))]
        static byte OnCast(IntPtr user, Sweep* sweep, Contact* contact)
        {
            var bridge = Of(user);
            return bridge.Sweep(bridge.hooks.Cast, sweep, contact);
        }

        [MonoPInvokeCallback(typeof(CastFn))]
        static byte OnCastCapsule(IntPtr user, Sweep* sweep, Contact* contact)
        {
            var bridge = Of(user);
            return bridge.Sweep(bridge.hooks.CastCapsule, sweep, contact);
        }

        [MonoPInvokeCallback(typeof(CastFn))]
        static byte OnCastMoving(IntPtr user, Sweep* sweep, Contact* contact)
        {
            var bridge = Of(user);
            return bridge.Sweep(bridge.hooks.CastMoving, sweep, contact);
        }

        [MonoPInvokeCallback(typeof(RelevanceFn))]
        static void OnRelevance(IntPtr user, ulong handle, UnitId viewer)
        {
            var bridge = Of(user);
            try { bridge.hooks.Relevance(new Relevance(bridge.context, bridge.hooks.Lists, handle, viewer)); }
            catch (Exception e) { bridge.thrown ??= e; }
        }

        [MonoPInvokeCallback(typeof(CarryFn))]
        static void OnCarry(IntPtr user, Vec3* feet, double fromTick, double toTick, Vec3* by)
        {
            var bridge = Of(user);
            try { *by = bridge.hooks.Carry(*feet, fromTick, toTick); }
            catch (Exception e) { bridge.thrown ??= e; }
        }

        [MonoPInvokeCallback(typeof(MoveFn))]
        static void OnMoveCorpse(IntPtr user, FsMotion* motion)
        {
            var bridge = Of(user);
            bridge.Move(bridge.hooks.MoveCorpse, motion);
        }

        [MonoPInvokeCallback(typeof(MoveFn))]
        static void OnMoveUnit(IntPtr user, FsMotion* motion)
        {
            var bridge = Of(user);
            bridge.Move(bridge.hooks.MoveUnit, motion);
        }

        [MonoPInvokeCallback(typeof(CallFn))]
        static void OnAction(IntPtr user, FsCall* call)
        {
            var bridge = Of(user);
            bridge.Run(HandlerType.Action, bridge.hooks.Action, call);
        }

        [MonoPInvokeCallback(typeof(CallFn))]
        static void OnSelect(IntPtr user, FsCall* call)
        {
            var bridge = Of(user);
            bridge.Run(HandlerType.Selector, bridge.hooks.Select, call);
        }

        [MonoPInvokeCallback(typeof(ConditionFn))]
        static byte OnCondition(IntPtr user, FsCall* call)
        {
            var bridge = Of(user);
            try
            {
                var asked = new Call(bridge.context, bridge.hooks.Lists, call);
                var hook = (ConditionHook)bridge.hooks.Handlers?.Find(HandlerType.Condition, asked.Name) ?? bridge.hooks.Condition;
                if (hook != null && hook(asked)) return 1;
            }
            catch (Exception e) { bridge.thrown ??= e; }
            return 0;
        }

        byte Sweep(SceneryHook hook, Sweep* sweep, Contact* contact)
        {
            try { if (hook(*sweep, out *contact)) return 1; }
            catch (Exception e) { thrown ??= e; }
            return 0;
        }

        void Move(MoverHook hook, FsMotion* motion)
        {
            try { hook(new UnitMotion(context, hooks.Lists, motion)); }
            catch (Exception e) { thrown ??= e; }
        }

        void Run(HandlerType type, CallHook otherwise, FsCall* call)
        {
            try
            {
                var asked = new Call(context, hooks.Lists, call);
                ((CallHook)hooks.Handlers?.Find(type, asked.Name) ?? otherwise)?.Invoke(asked);
            }
            catch (Exception e) { thrown ??= e; }
        }
    }

    /// <summary>IL2CPP and Mono go by this attribute's name, so no reference to the engine is needed.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }

    struct FsHooks
    {
        public IntPtr User, Cast, CastCapsule, MoveUnit, Action, Condition, Select, MoveCorpse, CastMoving, Carry, Relevance;
        Reserved4 reserved;
    }
}

using System;
using System.Collections.Generic;
using System.Linq;

namespace Foreshock
{
    /// <summary>
    /// Functions for the names in a pack's <c>[host]</c> table, each with the names of the values that it reads.
    /// Give them to <see cref="Hooks.Handlers"/>. A name registered again replaces the first.
    /// </summary>
    public sealed class Handlers
    {
        readonly Dictionary<string, Handler> byName = new Dictionary<string, Handler>();

        /// <summary>Registers what a <c>call</c> step runs.</summary>
        public Handlers Action(string name, CallHook run, params string[] values) => Add(name, HandlerType.Action, run, values);

        /// <summary>Registers a function that formulas can ask.</summary>
        public Handlers Condition(string name, ConditionHook test, params string[] values) => Add(name, HandlerType.Condition, test, values);

        /// <summary>Registers a way to find a step's targets, through <see cref="Call.Select"/>.</summary>
        public Handlers Selector(string name, CallHook find, params string[] values) => Add(name, HandlerType.Selector, find, values);

        /// <summary>
        /// Throws, with a line for each, if any action, condition or selector of the rules has no handler of its kind
        /// with the same values. Call it whenever content is loaded. A client needs only the <c>predictable</c> ones.
        /// </summary>
        public void Check(Definitions definitions, bool onlyPredictable = false)
        {
            using var texts = new PinnedTexts();
            var raw = byName.Select(it => new FsHandler
            {
                HandlerType = it.Value.Type, Name = texts.Add(it.Key), Values = texts.Add(it.Value.Values), ValueCount = (nuint)it.Value.Values.Length,
            });
            definitions.CheckHandlers(raw.ToArray(), onlyPredictable);
        }

        internal Delegate Find(HandlerType type, string name) => byName.TryGetValue(name, out var found) && found.Type == type ? found.Hook : null;

        Handlers Add(string name, HandlerType type, Delegate hook, string[] values)
        {
            byName[name] = new Handler { Type = type, Hook = hook ?? throw new ArgumentNullException(nameof(hook)), Values = values.ToArray() };
            return this;
        }

        sealed class Handler
        {
            public HandlerType Type;
            public Delegate Hook;
            public string[] Values;
        }
    }

    enum HandlerType : uint { Action = 1, Condition, Selector }

    struct FsHandler
    {
        public HandlerType HandlerType;
        public IntPtr Name, Values;
        public nuint ValueCount;
        Reserved2 reserved;
    }
}

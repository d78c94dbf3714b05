//! The keys of `[effect.NAME]`.

use super::spec::Kind::{Duration, Either, Flag, List, Map, Name, Place, Table, Words};
use super::spec::{
    Bound, COUNT, DURATION, Key, Kind, NUMBER, PERIOD, SHARED, SIZE, STEPS, TAGS, TableSpec,
};

pub(super) const EFFECT: TableSpec = TableSpec {
    name: "effect",
    noun: "an effect",
    about: "Something that stays on a unit: a buff, a poison, a shield or a passive.",
    shared: SHARED,
    keys: keys! {
        "duration": DURATION, "How long it lasts. Default: until it is removed.";
        "every": PERIOD, "The time between pulses, and before the first. One that falls due at expiry still runs.";
        "per": Words(&["source", "target", "application"]), "Whether each applier has an instance of its own, all share one that is credited to the first, or each application is one. Default `\"source\"`.";
        "group": Name("group"), "Of the effects that name the same group, only the strongest on a bearer acts. The others keep their time.";
        "strength": NUMBER, "Its rank in its `group`. Of equals the oldest acts. Default 0.";
        "max_stacks": COUNT, "The most stacks that one instance holds. Default 1.";
        "expire": Words(&["all", "one"]), "How many stacks go when the time runs out. Default `\"all\"`.";
        "refresh": Words(&["duration", "restart", "extend", "none"]), "What applying it again does to its time: keep the later expiry, start time and pulses afresh, add to it, or nothing. Default `\"duration\"`.";
        "tags": TAGS, "Tags that it gives its bearer, and by which it can be dispelled.";
        "immune_to": List(&Name("damage type or tag")), "Damage types, and tags of effects, that its bearer refuses.";
        "grants": List(&Name("ability")), "Abilities that its bearer can cast meanwhile. A formula may give one.";
        "modifiers": List(&Table(&MODIFIER)), "Changes to its bearer's stats and abilities, counted once for each stack.";
        "team": Words(&["own", "applier"]), "With `\"applier\"`, its bearer is on the applier's team meanwhile: a charm. The newest wins. Default `\"own\"`.";
        "compel": Table(&COMPEL), "Replaces its bearer's input: a taunt, fear or charm.";
        "absorb": SIZE, "Damage that it takes in place of health. It ends when that is used up.";
        "proc_cooldown": DURATION, "The least time between two of its procs.";
        "rewind": Flag, "Whether its hooks find units where their player saw them. If false they use the server's time and are not predicted. Default true.";
        "on_apply": STEPS, "Runs each time that it is applied.";
        "on_pulse": STEPS, "Runs once in `every`.";
        "on_expire": STEPS, "Runs when its time runs out.";
        "on_remove": STEPS, "Runs when it ends, for any reason.";
        "before_dealt": STEPS, "A proc before damage from the bearer lands. It may `set` the amount or `cancel`.";
        "before_taken": STEPS, "A proc before damage to the bearer lands. It may `set` the amount or `cancel`.";
        "before_healed": STEPS, "A proc before the bearer is healed. It may `set` the amount or `cancel`.";
        "before_effect": STEPS, "A proc before an effect is put on the bearer. It may `set` the duration or `cancel`.";
        "before_targeted": STEPS, "A proc before another unit's cast that is aimed at the bearer takes effect. `cancel` stops all of it, and the caster still pays.";
        "before_pushed": STEPS, "A proc before the bearer is pushed. It may `set` the distance or `cancel`.";
        "on_dealt": STEPS, "A proc after the bearer deals damage.";
        "on_taken": STEPS, "A proc after the bearer takes damage.";
        "on_healed": STEPS, "A proc after the bearer is healed.";
        "on_kill": STEPS, "A proc when the bearer kills.";
        "on_death": STEPS, "A proc when the bearer dies, before its effects are removed.";
        "on_ability": STEPS, "A proc when the bearer completes a cast.";
        "on_signal": Map(&STEPS), "Runs when its applier sends a signal, by name: `on_signal.NAME = [steps]`.";
        "on_event": Map(&STEPS), "Procs for the host's events, by name: `on_event.NAME = [steps]`.";
    },
};

const COMPEL: TableSpec = TableSpec {
    name: "compel",
    noun: "`compel`",
    about: "What the bearer does meanwhile. It can cast nothing else.",
    shared: &[],
    keys: keys! {
        "move": Words(&["toward", "away"]), "Walks it to the applier, or away. Default: it walks as it likes.";
        "cast": Name("ability or tag"), "Has it cast this at the applier whenever it can: the ability, or the first of its own with the tag.";
        "place": Place, "Stands in for the applier. It is worked out when the effect is applied.";
    },
};

/// A number or, for a key that is a time, a duration.
const CHANGE: Kind = Either(&[NUMBER, Duration(Bound::Any)]);

pub(in crate::content) const MODIFIER: TableSpec = TableSpec {
    name: "modifier",
    noun: "a modifier",
    about: "A stat or a key of some abilities, and one way to change it.",
    shared: &[],
    keys: keys! {
        "stat": Name("stat"), "The stat to change.";
        "ability": Name("ability or tag"), "The abilities to change, in place of a stat: one by name, or all with a tag.";
        "key": Words(&["cooldown", "cast_time", "range", "charges", "cost"]), "What to change of those abilities.";
        "resource": Name("resource"), "Which part of `cost`. Default: each.";
        "add": CHANGE, "Added to the base.";
        "increase": NUMBER, "A fraction such as `\"25%\"`. Increases are summed, then applied together.";
        "multiply": NUMBER, "A factor, which compounds with others.";
        "set": CHANGE, "Replaces the value. The latest wins.";
    },
};

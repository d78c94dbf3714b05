//! The keys of `[SECTION.NAME]` tables and of `[host]`.

use super::Kind::{
    Condition, Either, Flag, Free, List, Map, Name, Number, Role, Table, Tuple, Words,
};
use super::{Bound, COUNT, DURATION, Form, Key, Kind, NUMBER, PERIOD, SIZE, STEPS, TAGS, WHO};

pub(in crate::content) const DEFINITIONS: [&Form; 8] = [
    &STAT, &RESOURCE, &TAG, &DAMAGE, &UNIT, &ABILITY, &OBJECT, &EFFECT,
];

const SHARED: &[Key] = keys! {
    "extends": Name("definition"), "Another definition of the same kind to start from. Each key written here replaces that one's whole value.";
    "meta": Free, "Anything that the game wants to know, such as an icon or a colour. The engine and the content hash ignore it.";
};

const VISIBLE: Kind = Words(&["owner", "allies", "all"]);

const STAT: Form = Form {
    name: "stat",
    noun: "a stat",
    about: "A number that every unit has and that effects can modify.",
    shared: SHARED,
    keys: keys! {
        "default": NUMBER, "The base value of a unit that gives none. Default 0.";
        "bonus": NUMBER, "Added to the base before any modifier, as in `\"2 * self.strength\"`.";
        "min": NUMBER, "The least that the final value can be.";
        "max": NUMBER, "The most that the final value can be.";
        "visible": VISIBLE, "Whose clients are told a unit's value. Default `owner`. One that a prediction needs goes to all.";
    },
};

const RESOURCE: Form = Form {
    name: "resource",
    noun: "a resource",
    about: "A pool that every unit has, between 0 and the stat `max_NAME`.",
    shared: SHARED,
    keys: keys! {
        "max": SIZE, "The default of the stat `max_NAME`. Default 100.";
        "start": SIZE, "What a unit spawns with. Default: the maximum.";
        "regen": NUMBER, "Gained each second, or lost if negative. Default 0.";
        "regen_delay": DURATION, "How long regeneration pauses after some is spent or lost.";
        "visible": VISIBLE, "Whose clients are told a unit's amount and maximum. Default `owner`. `health`, and one that a prediction needs, go to all.";
    },
};

const TAG: Form = Form {
    name: "tag",
    noun: "a tag",
    about: "A label for units, abilities, objects, effects and hits.",
    shared: SHARED,
    keys: keys! {
        "blocks": List(&Either(&[Words(&["move", "cast"]), Name("tag")])), "What a unit with this tag cannot do: move, cast at all, or cast abilities that have a listed tag. A cast under way is interrupted.";
    },
};

const DAMAGE: Form = Form {
    name: "damage",
    noun: "a damage type",
    about: "A kind of damage or healing, with its own critical hits and mitigation.",
    shared: SHARED,
    keys: keys! {
        "crit": Condition, "Whether a hit is critical. Default: never.";
        "formula": NUMBER, "The hit's size, from `amount`, `crit` and the two units. Default `\"amount\"`.";
    },
};

const UNIT: Form = Form {
    name: "unit",
    noun: "a unit",
    about: "A kind of character: a class, a monster or a turret.",
    shared: SHARED,
    keys: keys! {
        "stats": Map(&NUMBER), "Base values by stat, as in `{ max_health = 80 }`.";
        "abilities": List(&Name("ability")), "What it can cast.";
        "effects": List(&Name("effect")), "Passives, which it applies to itself and keeps through death.";
        "tags": TAGS, "Tags that it always has.";
        "radius": Number(Bound::Positive), "Of its capsule, in metres. A constant; default 0.5.";
        "height": Number(Bound::Positive), "Of its capsule, in metres. A constant; default 2.";
        "muzzle": SIZE, "How far above its feet its shots start. A constant; default half the height.";
        "respawn": DURATION, "How long it stays dead. Default: for ever.";
    },
};

const ABILITY: Form = Form {
    name: "ability",
    noun: "an ability",
    about: "Something that a unit casts.",
    shared: SHARED,
    keys: keys! {
        "aim": Words(&["direction", "unit", "point", "self"]), "What the caster chooses. With `\"unit\"` and `\"self\"` the hooks have a `target`. Default `\"direction\"`.";
        "range": SIZE, "How far away the aimed unit or point may be. Default: any distance.";
        "who": WHO, "Which units it may be aimed at. Default `\"enemies\"`.";
        "cast_time": DURATION, "From the press to completion. Default: none.";
        "cooldown": DURATION, "How long one charge takes to come back, from completion.";
        "charges": COUNT, "Casts that can be stored. They come back one after another. Default 1.";
        "group": Name("group"), "Abilities that name the same group wait for each other's `group_cooldown`.";
        "group_cooldown": DURATION, "How long the whole group is unavailable once this cast starts.";
        "cost": Map(&SIZE), "Resources paid at completion, as in `{ mana = 10 }`.";
        "requires": Condition, "Must hold when the cast starts and when it completes.";
        "tags": TAGS, "For `blocks` and `is`.";
        "repeat": Flag, "Casts again for as long as it is held. Needs a cast time or a cooldown.";
        "channel": Table(&CHANNEL), "Carries on after completion while it is held, running `on_pulse`.";
        "charge_up": PERIOD, "How long it must be held for `charge` to reach 1. It completes on release.";
        "moving": Words(&["free", "stop", "cancel"]), "Whether the caster may move meanwhile, is held still, or breaks the cast by moving. Default `\"free\"`.";
        "on_start": STEPS, "Runs when the cast starts.";
        "on_cast": STEPS, "Runs when the cast completes.";
        "on_pulse": STEPS, "Runs at each period of the channel.";
        "on_interrupt": STEPS, "Runs if the cast or channel is broken.";
        "on_end": STEPS, "Runs when the cast, with any channel, is over.";
    },
};

const CHANNEL: Form = Form {
    name: "channel",
    noun: "a channel",
    about: "The part of a cast that goes on while it is held.",
    shared: &[],
    keys: keys! {
        "duration": DURATION, "The longest that it lasts. Default: until released.";
        "every": PERIOD, "The time between pulses, and before the first.";
    },
};

const OBJECT: Form = Form {
    name: "object",
    noun: "an object",
    about: "A projectile, zone, trap, aura or barrier.",
    shared: SHARED,
    keys: keys! {
        "speed": NUMBER, "Metres a second. Default 0.";
        "gravity": NUMBER, "Downward acceleration, in metres a second squared. Default 0.";
        "homing": SIZE, "How fast it turns toward its target, in degrees a second. Default 0.";
        "attach": Role, "A unit of the spawning step that it stays with.";
        "radius": SIZE, "Makes it a sphere. Default 0.1.";
        "box": Tuple(3, &SIZE), "Makes it a box: width, height, and depth along its heading.";
        "range": SIZE, "How far it travels before it ends.";
        "lifetime": DURATION, "How long it lasts.";
        "every": PERIOD, "The time between runs of `on_pulse`.";
        "tags": TAGS, "For `intercepts`.";
        "who": WHO, "Which units it touches. Default `\"enemies\"`.";
        "max_hits": Either(&[COUNT, Words(&["unlimited"])]), "It ends after this many hits. Default 1.";
        "rehit": DURATION, "How soon it can hit the same unit again. Default: never.";
        "while_inside": Name("effect"), "An effect that units have for as long as they touch it.";
        "scenery": Words(&["destroy", "bounce", "stop", "ignore"]), "What it does on moving into scenery. Unless it ignores scenery, it cannot hit through it. Default `\"destroy\"`.";
        "intercepts": Name("tag"), "It meets enemies' objects that have this tag, and runs `on_intercept`.";
        "rewind": Flag, "Whether its hits are tested against what its player saw. If false they use the server's time and are not predicted. Default true.";
        "on_spawn": STEPS, "Runs when it is made.";
        "on_pulse": STEPS, "Runs once in `every`.";
        "on_hit": STEPS, "Runs for each unit that it hits. Without this it hits nothing.";
        "on_intercept": STEPS, "Runs for each object met. `destroy` and `redirect` act on that one, and `target` is its source.";
        "on_destroy": STEPS, "Runs when it ends, for any reason.";
    },
};

const EFFECT: Form = Form {
    name: "effect",
    noun: "an effect",
    about: "Something that stays on a unit: a buff, a poison, a shield or a passive.",
    shared: SHARED,
    keys: keys! {
        "duration": DURATION, "How long it lasts. Default: until it is removed.";
        "every": PERIOD, "The time between pulses, and before the first. One that falls due at expiry still runs.";
        "per": Words(&["source", "target"]), "Whether each applier has an instance of its own, or all share one that is credited to the first. Default `\"source\"`.";
        "max_stacks": COUNT, "The most stacks that one instance holds. Default 1.";
        "expire": Words(&["all", "one"]), "How many stacks go when the time runs out. Default `\"all\"`.";
        "refresh": Words(&["duration", "restart", "extend", "none"]), "What applying it again does to its time: keep the later expiry, start time and pulses afresh, add to it, or nothing. Default `\"duration\"`.";
        "tags": TAGS, "Tags that it gives its bearer, and by which it can be dispelled.";
        "immune_to": List(&Name("damage type or tag")), "Damage types, and tags of effects, that its bearer refuses.";
        "grants": List(&Name("ability")), "Abilities that its bearer can cast meanwhile.";
        "modifiers": List(&Table(&MODIFIER)), "Changes to its bearer's stats, counted once for each stack.";
        "absorb": SIZE, "Damage that it takes in place of health. It ends when that is used up.";
        "proc_cooldown": DURATION, "The least time between two of its procs.";
        "on_apply": STEPS, "Runs each time that it is applied.";
        "on_pulse": STEPS, "Runs once in `every`.";
        "on_expire": STEPS, "Runs when its time runs out.";
        "on_remove": STEPS, "Runs when it ends, for any reason.";
        "before_dealt": STEPS, "A proc before damage from the bearer lands. It may `set` the amount or `cancel`.";
        "before_taken": STEPS, "A proc before damage to the bearer lands. It may `set` the amount or `cancel`.";
        "before_healed": STEPS, "A proc before the bearer is healed. It may `set` the amount or `cancel`.";
        "before_effect": STEPS, "A proc before an effect is put on the bearer. It may `set` the duration or `cancel`.";
        "on_dealt": STEPS, "A proc after the bearer deals damage.";
        "on_taken": STEPS, "A proc after the bearer takes damage.";
        "on_healed": STEPS, "A proc after the bearer is healed.";
        "on_kill": STEPS, "A proc when the bearer kills.";
        "on_death": STEPS, "A proc when the bearer dies, before its effects are removed.";
        "on_ability": STEPS, "A proc when the bearer completes a cast.";
        "on_event": Map(&STEPS), "Procs for the host's events, by name: `on_event.NAME = [steps]`.";
    },
};

pub(in crate::content) const MODIFIER: Form = Form {
    name: "modifier",
    noun: "a modifier",
    about: "A stat and one way to change it.",
    shared: &[],
    keys: keys! {
        "stat": Name("stat"), "The stat to change.";
        "add": NUMBER, "Added to the base.";
        "increase": NUMBER, "A fraction such as `\"25%\"`. Increases are summed, then applied together.";
        "multiply": NUMBER, "A factor, which compounds with others.";
        "set": NUMBER, "Replaces the value. The latest wins.";
    },
};

const HOST_ENTRIES: Kind = List(&Either(&[Name("new"), Table(&HOST_ENTRY)]));

pub(in crate::content) const HOST: Form = Form {
    name: "host",
    noun: "`[host]`",
    about: "What the game's own code adds to the language.",
    shared: &[],
    keys: keys! {
        "actions": HOST_ENTRIES, "Run by `{ call = \"NAME\", with = { .. } }`.";
        "conditions": HOST_ENTRIES, "Called in a formula as `NAME(a, b)`, in the order of their `with`.";
        "selectors": HOST_ENTRIES, "Used as `to = { host = \"NAME\", with = { .. } }`.";
        "events": HOST_ENTRIES, "Fired by the game and handled by an effect's `on_event.NAME`.";
    },
};

pub(in crate::content) const HOST_ENTRY: Form = Form {
    name: "host_entry",
    noun: "an entry of `[host]`",
    about: "One action, condition, selector or event.",
    shared: &[],
    keys: keys! {
        "name": Name("new"), "What packs call it.";
        "with": List(&Name("value")), "The names of its values. An action or selector without this list takes any.";
        "predictable": Flag, "Whether clients run it too, with the same result. Default false.";
    },
};

//! The keys of `[ability.NAME]`.

use super::spec::Kind::{Condition, Flag, Map, Name, Table, Words};
use super::spec::{COUNT, DURATION, Key, PERIOD, SHARED, SIZE, STEPS, TAGS, TableSpec, WHO};

pub(super) const ABILITY: TableSpec = TableSpec {
    name: "ability",
    noun: "an ability",
    about: "Something that a unit casts.",
    shared: SHARED,
    keys: keys! {
        "aim": Words(&["direction", "unit", "point", "self"]), "What the caster chooses. With `\"unit\"` and `\"self\"` the hooks have a `target`. Default `\"direction\"`.";
        "range": SIZE, "How far away the aimed unit or point may be. Default: any distance.";
        "beyond_range": Words(&["refuse", "clamp"]), "Whether a point out of range is refused, or moved to the edge of the range. Default `\"refuse\"`.";
        "sight": Flag, "The aimed unit or point must be in line of sight, at the start and at completion.";
        "who": WHO, "Which units it may be aimed at. Default `\"enemies\"`.";
        "lane": Name("lane"), "A unit casts one thing at a time in each lane. Any name will do. Default: the main lane.";
        "despite": TAGS, "Tags that do not block it, such as `stunned`.";
        "cast_time": DURATION, "From the press to completion. Default: none.";
        "cooldown": DURATION, "How long one charge takes to come back, from completion.";
        "charges": COUNT, "Casts that can be stored. They come back one after another. Default 1.";
        "group": Name("group"), "Abilities that name the same group wait for each other's `group_cooldown`.";
        "group_cooldown": DURATION, "How long the whole group is unavailable once this cast starts.";
        "cost": Map(&SIZE), "Resources paid at completion, as in `{ mana = 10 }`.";
        "requires": Condition, "Must hold when the cast starts and when it completes.";
        "tags": TAGS, "For `blocks`, `is`, `tagged` and modifiers.";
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

const CHANNEL: TableSpec = TableSpec {
    name: "channel",
    noun: "a channel",
    about: "The part of a cast that goes on while it is held.",
    shared: &[],
    keys: keys! {
        "duration": DURATION, "The longest that it lasts. Default: until released.";
        "every": PERIOD, "The time between pulses, and before the first.";
        "hold": Flag, "With `false` it runs its length from one tap. Default `true`.";
    },
};

pub(super) const LANE: TableSpec = TableSpec {
    name: "lane",
    noun: "a lane",
    about: "Abilities that a unit casts one at a time. A lane needs this table only for its `rate`.",
    shared: SHARED,
    keys: keys! {
        "rate": Name("stat"), "The stat that its cast times and cooldowns run at, in place of `cast_speed` and `cooldown_speed`. A change acts on those under way.";
    },
};

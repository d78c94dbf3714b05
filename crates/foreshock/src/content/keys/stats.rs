//! The keys of stats, resources, tags, damage types and units.

use super::spec::Kind::{Condition, Either, List, Map, Name, Number, Words};
use super::spec::{Bound, DURATION, Key, Kind, NUMBER, SHARED, SIZE, TAGS, TableSpec};

const VISIBLE: Kind = Words(&["owner", "allies", "all"]);

pub(super) const STAT: TableSpec = TableSpec {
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

pub(super) const RESOURCE: TableSpec = TableSpec {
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

pub(super) const TAG: TableSpec = TableSpec {
    name: "tag",
    noun: "a tag",
    about: "A label for units, abilities, objects, effects and hits.",
    shared: SHARED,
    keys: keys! {
        "parent": Name("tag"), "Whatever has this tag counts as having that one too, with its `blocks` and its own parent.";
        "blocks": List(&Either(&[Words(&["move", "cast"]), Name("tag")])), "What a unit with this tag cannot do: move, cast at all, or cast abilities that have a listed tag. A cast under way is interrupted.";
    },
};

pub(super) const DAMAGE: TableSpec = TableSpec {
    name: "damage",
    noun: "a damage type",
    about: "A kind of damage or healing, with its own critical hits and mitigation.",
    shared: SHARED,
    keys: keys! {
        "crit": Condition, "Whether a hit is critical. Default: never.";
        "formula": NUMBER, "The hit's size, from `amount`, `crit` and the two units. Default `\"amount\"`.";
    },
};

pub(super) const UNIT: TableSpec = TableSpec {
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
        "bot": Name("bot"), "Plays it on the server, on each tick for which neither a player nor the game does.";
        "respawn": DURATION, "How long it stays dead. Default: for ever.";
    },
};

//! The keys of stats, resources, tags, damage types and units.

use super::bodies::{CLIP, PART, STANCE_CLIPS};
use super::spec::Kind::{Condition, Either, Flag, List, Map, Name, Number, Table, Words};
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
        "gravity": SIZE, "Makes it walk on the ground and fall, at this many metres a second squared. Without it, it moves on one level.";
        "jump": SIZE, "How high it jumps, in metres. Default 0.";
        "step": SIZE, "The highest ledge that it walks onto. A constant; default a fifth of its height.";
        "slope": SIZE, "The steepest ground that it stands on, in degrees. A constant; default 45.";
        "acceleration": SIZE, "How fast its walk changes, in metres a second squared. Default: at once.";
        "air_acceleration": SIZE, "The same in the air. Default: `acceleration`.";
        "crouch_height": Number(Bound::Positive), "Lets it crouch to this height. A constant.";
        "crouch_speed": SIZE, "Its share of `move_speed` while crouched. Default 0.5.";
        "face": Words(&["aim", "walk"]), "The way that it turns. With `\"walk\"` it faces its aim only while casting. Default `\"aim\"`.";
        "land_event": Name("event"), "One of the `events` in `[host]`, fired on it when it lands at over 2 metres a second, with that `speed`.";
        "solid": Flag, "Whether it blocks other solid units. Default false.";
        "animated": Flag, "Whether clients are told its pitch and each of its casts. Default: true with `gravity`, `crouch_height`, `parts` or `clips`.";
        "parts": List(&Table(&PART)), "Hit boxes that rays and round objects meet in place of its capsule. `foreshock bake` writes them.";
        "clips": Map(&Table(&CLIP)), "Animations of its parts, by name.";
        "stance_clips": Table(&STANCE_CLIPS), "The clip for each stance.";
        "cast_clips": Map(&Name("clip")), "By ability, the clip that plays once from the start of a cast.";
        "respawn": DURATION, "How long it stays dead. Default: for ever.";
    },
};

//! The keys of `[object.NAME]`.

use super::spec::Kind::{Condition, Either, Flag, List, Map, Name, Plain, Role, Tuple, Words};
use super::spec::{COUNT, DURATION, Key, NUMBER, PERIOD, SHARED, SIZE, STEPS, TAGS, TableSpec};

const SIDES: super::spec::Kind = Words(&["enemies", "allies", "all"]);

pub(super) const OBJECT: TableSpec = TableSpec {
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
        "who": Words(&["enemies", "allies", "all", "none", "target"]), "Which units it touches. `\"target\"` is only the unit that it was sent at, on any side. Default `\"enemies\"`.";
        "where": Condition, "It touches only the units for which this holds, each seen as `target`. The others do not use it up.";
        "health": SIZE, "Damage from rays, shapes and objects can hurt it, and at 0 it ends. Default: it cannot be hurt.";
        "hurt_by": SIDES, "Whose damage can hurt it. Default `\"enemies\"`.";
        "max_hits": Either(&[COUNT, Words(&["unlimited"])]), "It ends after this many hits. Default 1.";
        "rehit": DURATION, "How soon it can hit the same unit again. Default: never.";
        "while_inside": Name("effect"), "An effect that units have for as long as they touch it.";
        "scenery": Words(&["destroy", "bounce", "stop", "ignore"]), "What it does on moving into scenery. Unless it ignores scenery, it cannot hit through it. Default `\"destroy\"`.";
        "solid": Flag, "Whether it is scenery: it stops units and shots, pushes units aside and carries those on top. Default false.";
        "path": List(&Tuple(3, &Plain)), "Stops that it visits at `speed` before it returns, again and again. Each is from where it was spawned: along its heading, up and to the right.";
        "pause": DURATION, "How long it waits before each leg of its `path`. A constant.";
        "intercepts": Name("tag"), "It meets the objects and rays that have this tag, and runs `on_intercept`.";
        "intercepts_from": SIDES, "Whose objects and rays it meets. Default `\"enemies\"`.";
        "rewind": Flag, "Whether its hits are tested against what its player saw. If false they use the server's time and are not predicted. Default true.";
        "on_spawn": STEPS, "Runs when it is made.";
        "on_pulse": STEPS, "Runs once in `every`.";
        "on_hit": STEPS, "Runs for each unit that it hits. Without this it hits nothing.";
        "on_intercept": STEPS, "Runs for each object or ray met. `destroy`, `redirect` and `set` act on that one, and `target` is its source.";
        "on_signal": Map(&STEPS), "Runs when its source sends a signal, by name: `on_signal.NAME = [steps]`.";
        "on_destroy": STEPS, "Runs when it ends, for any reason.";
    },
};

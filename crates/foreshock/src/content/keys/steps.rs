//! The keys of steps and selectors. The first key of each form is the one that identifies it.

use super::spec::Kind::{
    Condition, Duration, Either, Flag, Formula, Map, Name, Place, Role, Selector, Table, True,
    Words,
};
use super::spec::{Bound, DURATION, Key, NUMBER, SIZE, STEPS, TAGS, TableSpec, WHO};

/// Declares a family of tables, and an enum that names its members. The compiler matches on that
/// enum, so a member that is added here does not build until it is compiled there.
macro_rules! family {
    (
        $(#[$doc:meta])* $specs:ident, $names:ident, $family:literal, $shared:expr,
        $($variant:ident $name:literal: $kind:expr, $about:literal { $($rest:tt)* })*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(in crate::content) enum $names {
            $($variant),*
        }

        impl $names {
            /// The key that identifies it.
            pub fn key(self) -> &'static str {
                $specs[self as usize].1.name
            }
        }

        pub(in crate::content) const $specs: &[($names, TableSpec)] = &[$(($names::$variant, TableSpec {
            name: $name,
            noun: concat!("this `", $name, "` ", $family),
            about: $about,
            shared: $shared,
            keys: keys! { $name: $kind, $about; $($rest)* },
        })),*];
    };
}

const STEP: &[Key] = keys! {
    "to": Either(&[Role, Selector]), "A role to receive the step, or a selector to run it once for each unit found.";
    "if": Condition, "The step runs only if this holds. It is tested for each selected unit.";
    "else": STEPS, "Runs instead when `if` fails, or when a `spend` or a `cast` cannot be paid.";
};

family! {
    /// A verb as it is written.
    VERBS, VerbName, "step", STEP,

    Damage "damage": NUMBER, "Hurts the target by this amount." {
        "type": Name("damage type"), "Its damage type. Without one there is no crit and no formula.";
        "tags": TAGS, "Tags of this hit, for `is`.";
    }
    Heal "heal": NUMBER, "Heals the target by this amount." {
        "type": Name("damage type"), "Its damage type. Without one there is no crit and no formula.";
        "tags": TAGS, "Tags of this hit, for `is`.";
    }
    Apply "apply": Name("effect"), "Puts an effect on the target." {
        "stacks": SIZE, "How many stacks to add. Default 1.";
        "duration": DURATION, "Replaces the effect's own duration.";
    }
    Remove "remove": Name("effect"), "Takes an effect off the target." {
        "stacks": SIZE, "How many stacks to take. Default: all.";
        "mine": Flag, "Takes only what the source applied.";
    }
    Dispel "dispel": Name("tag"), "Takes effects that have this tag off the target." {
        "count": SIZE, "How many, chosen at random. Default: all.";
    }
    Gain "gain": Name("resource"), "Gives the source some of a resource." {
        "amount": NUMBER, "How much.";
    }
    Spend "spend": Name("resource"), "Takes some of a resource from the source. If there is too little, runs `else` and ends the list." {
        "amount": SIZE, "How much.";
    }
    Spawn "spawn": Name("object"), "Makes an object." {
        "at": Place, "Where it starts. Default `\"source\"`.";
        "toward": Place, "Where it heads. Default: the target, or else the aim or the hook's object's heading.";
        "count": SIZE, "How many. Default 1.";
        "spread": SIZE, "The total angle of an even fan, in degrees.";
        "scatter": SIZE, "The total angle of a random cone, in degrees.";
    }
    Redirect "redirect": True, "Turns the hook's object." {
        "toward": Place, "Where it now heads. Default: as before.";
        "yaw": NUMBER, "A further turn, in degrees.";
        "scatter": SIZE, "The total angle of a random cone, in degrees.";
        "take": Flag, "Makes it the source's own, free to hit anyone again.";
    }
    Destroy "destroy": True, "Ends the hook's object." {}
    Summon "summon": Name("unit"), "Adds a unit to the source's team, for its `bot` or the game to drive." {
        "at": Place, "Where it appears. Default `\"point\"`.";
        "lifetime": DURATION, "How long it stays. Default: no limit.";
        "stats": Map(&NUMBER), "Base stats, worked out now, as in `{ power = \"source.power / 2\" }`.";
        "copy": Flag, "Starts it with the source's base stats, resources, abilities, cooldowns and effects.";
        "credit": Words(&["self", "owner"]), "With `\"owner\"`, its kills also run its owner's `on_kill`. Default `\"self\"`.";
    }
    Dismiss "dismiss": True, "Removes the target if it is a summon, with no death." {}
    Push "push": NUMBER, "Moves the target this many metres away, or nearer if negative. It stops at scenery and replaces any earlier push." {
        "from": Place, "What it moves away from. Default `\"source\"`.";
        "toward": Place, "Which way it goes, in place of `from`. It may go past that place.";
        "over": DURATION, "How long it takes. Default: no time, or as long as a jump of `height`.";
        "height": SIZE, "Makes it an arc that peaks this many metres up.";
        "through": Flag, "Passes scenery, and ends at the furthest spot with room.";
    }
    Dash "dash": NUMBER, "Moves the source this many metres." {
        "toward": Either(&[Place, Words(&["move"])]), "Which way; `\"move\"` follows the movement input. Default `\"aim\"`.";
        "over": DURATION, "How long it takes. Default: no time, or as long as a jump of `height`.";
        "height": SIZE, "Makes it an arc that peaks this many metres up.";
        "through": Flag, "Passes scenery, and ends at the furthest spot with room.";
    }
    Teleport "teleport": Place, "Puts the source at this place." {}
    Interrupt "interrupt": True, "Breaks the target's cast or channel." {}
    Revive "revive": SIZE, "Brings a dead target back with this much health." {}
    Cast "cast": Name("ability"), "Has the source cast an ability at once, with no cost, cooldown or `requires`. A formula may give the ability." {
        "pay": Flag, "Casts it only if nothing blocks or refuses it, and takes its cost and cooldown. Otherwise runs `else`.";
    }
    ReduceCooldown "reduce_cooldown": Name("ability"), "Shortens the source's cooldown of an ability." {
        "by": Duration(Bound::Any), "By how much. Default: all that is left.";
    }
    Signal "signal": Name("signal"), "Runs `on_signal.NAME` of the source's objects, and of the effects that it has applied." {}
    Cue "cue": Name("cue"), "Tells the game to show or play something. Any name will do." {
        "with": Map(&Formula), "Named values for the game.";
    }
    Let "let": Name("value"), "Names a value for the rest of this list, and for what those steps create." {
        "value": Formula, "A number, duration, condition, unit, place or ability.";
    }
    Set "set": Words(&["amount", "duration", "distance", "power"]), "In a before-hook, changes the incoming amount, duration or distance. In `on_intercept`, `\"power\"` multiplies the damage and healing that the object or ray will deal." {
        "value": Formula, "Its new value, or the factor of power.";
    }
    Cancel "cancel": Either(&[True, Name("outcome")]), "In a before-hook, makes the receiver immune to what is coming. A name such as `\"dodged\"` is shown in place of the number." {}
    Do "do": STEPS, "Runs a list of steps." {
        "after": DURATION, "Waits this long first, without holding up the steps that follow.";
    }
    Run "run": Name("steps"), "Runs a named list of steps, as a `do` would." {
        "with": Map(&Formula), "A value, or the name of a definition, for each of its parameters.";
    }
    Call "call": Name("action"), "Runs one of the host's actions." {
        "with": Map(&Formula), "Named values for the action.";
    }
}

const SELECTOR: &[Key] = keys! {
    "who": WHO, "Which side to take. `\"allies\"` and `\"all\"` include the source, except in a ray or cone. Default `\"enemies\"`.";
    "where": Condition, "Keeps only the units for which this holds, each seen as `target`. Applies before `max`.";
    "max": SIZE, "The most units to take. Default: 1 for each ray, otherwise all.";
    "pick": Either(&[Words(&["nearest", "furthest", "random"]), Table(&PICK)]), "Which units come first. Default `\"nearest\"`.";
    "sight": Flag, "Whether scenery shelters a unit. It always stops a ray. Default: true for a cone, otherwise false.";
    "rewind": Flag, "Whether it finds units where its player saw them. If false the step uses the server's time and is not predicted. Default true.";
    "from": Place, "Where the shape starts. Default `\"source\"` for a cone or ray, otherwise `\"point\"`.";
};

pub(super) const PICK: TableSpec = TableSpec {
    name: "pick",
    noun: "`pick`",
    about: "An order of your own.",
    shared: &[],
    keys: keys! {
        "lowest": NUMBER, "Units with the lowest value come first, each seen as `target`.";
    },
};

family! {
    /// A selector's shape as it is written.
    SHAPES, ShapeName, "selector", SELECTOR,

    Area "area": SIZE, "Units within this radius." {}
    Cone "cone": SIZE, "Units within this total angle, in degrees." {
        "range": SIZE, "How far it reaches.";
    }
    Ray "ray": SIZE, "Units along a line of this length." {
        "width": SIZE, "Its thickness. Default 0.";
        "count": SIZE, "How many rays. Each selects for itself. Default 1.";
        "spread": SIZE, "The total angle of an even fan, in degrees.";
        "scatter": SIZE, "The total angle of a random cone, in degrees.";
        "cue": Name("cue"), "Played for each ray with the point where it ended, hit or miss.";
        "tags": TAGS, "An object that `intercepts` one of these meets the ray.";
    }
    Chain "chain": SIZE, "Up to this many units, hopping on from `target` and visiting none twice." {
        "range": SIZE, "The longest hop.";
    }
    Host "host": Name("selector"), "The units that one of the host's selectors finds." {
        "with": Map(&Formula), "Named values for the selector.";
    }
}

//! The keys of steps and selectors. The first key of each form is the one that identifies it.

use super::Kind::{
    Condition, Duration, Either, Flag, Formula, Map, Name, Place, Role, Selector, Table, True,
    Words,
};
use super::{Bound, DURATION, Form, Key, NUMBER, SIZE, STEPS, TAGS, WHO};

macro_rules! forms {
    ($family:literal, $shared:expr, $($name:literal: $kind:expr, $about:literal { $($rest:tt)* })*) => {
        &[$(Form {
            name: $name,
            noun: concat!("this `", $name, "` ", $family),
            about: $about,
            shared: $shared,
            keys: keys! { $name: $kind, $about; $($rest)* },
        }),*]
    };
}

const STEP: &[Key] = keys! {
    "to": Either(&[Role, Selector]), "A role to receive the step, or a selector to run it once for each unit found.";
    "if": Condition, "The step runs only if this holds. It is tested for each selected unit.";
    "else": STEPS, "Runs instead when `if` fails, or when a `spend` cannot be paid.";
};

pub(in crate::content) const VERBS: &[Form] = forms! { "step", STEP,
    "damage": NUMBER, "Hurts the target by this amount." {
        "type": Name("damage type"), "Its damage type. Without one there is no crit and no formula.";
        "tags": TAGS, "Tags of this hit, for `is`.";
    }
    "heal": NUMBER, "Heals the target by this amount." {
        "type": Name("damage type"), "Its damage type. Without one there is no crit and no formula.";
        "tags": TAGS, "Tags of this hit, for `is`.";
    }
    "apply": Name("effect"), "Puts an effect on the target." {
        "stacks": SIZE, "How many stacks to add. Default 1.";
        "duration": DURATION, "Replaces the effect's own duration.";
    }
    "remove": Name("effect"), "Takes an effect off the target." {
        "stacks": SIZE, "How many stacks to take. Default: all.";
    }
    "dispel": Name("tag"), "Takes effects that have this tag off the target." {
        "count": SIZE, "How many, chosen at random. Default: all.";
    }
    "gain": Name("resource"), "Gives the source some of a resource." {
        "amount": NUMBER, "How much.";
    }
    "spend": Name("resource"), "Takes some of a resource from the source. If there is too little, runs `else` and ends the list." {
        "amount": SIZE, "How much.";
    }
    "spawn": Name("object"), "Makes an object." {
        "at": Place, "Where it starts. Default `\"source\"`.";
        "toward": Place, "Where it heads. Default: the target, or else the aim or the hook's object's heading.";
        "count": SIZE, "How many. Default 1.";
        "spread": SIZE, "The total angle of an even fan, in degrees.";
        "scatter": SIZE, "The total angle of a random cone, in degrees.";
    }
    "redirect": True, "Turns the hook's object." {
        "toward": Place, "Where it now heads. Default: as before.";
        "yaw": NUMBER, "A further turn, in degrees.";
        "scatter": SIZE, "The total angle of a random cone, in degrees.";
        "take": Flag, "Makes it the source's own, free to hit anyone again.";
    }
    "destroy": True, "Ends the hook's object." {}
    "summon": Name("unit"), "Adds a unit to the source's team, for the game to drive." {
        "at": Place, "Where it appears. Default `\"point\"`.";
        "lifetime": DURATION, "How long it stays. Default: no limit.";
    }
    "push": NUMBER, "Moves the target this many metres away, or nearer if negative. It stops at scenery and replaces any earlier push." {
        "from": Place, "What it moves away from. Default `\"source\"`.";
        "over": DURATION, "How long it takes. Default: no time.";
    }
    "dash": NUMBER, "Moves the source this many metres." {
        "toward": Either(&[Place, Words(&["move"])]), "Which way; `\"move\"` follows the movement input. Default `\"aim\"`.";
        "over": DURATION, "How long it takes. Default: no time.";
    }
    "teleport": Place, "Puts the source at this place." {}
    "interrupt": True, "Breaks the target's cast or channel." {}
    "revive": SIZE, "Brings a dead target back with this much health." {}
    "cast": Name("ability"), "Has the source cast an ability, with no time or cost." {}
    "reduce_cooldown": Name("ability"), "Shortens the source's cooldown of an ability." {
        "by": Duration(Bound::Any), "By how much. Default: all that is left.";
    }
    "cue": Name("cue"), "Tells the game to show or play something. Any name will do." {
        "with": Map(&Formula), "Named values for the game.";
    }
    "let": Name("value"), "Names a value for the rest of this list, and for what those steps create." {
        "value": Formula, "A number, duration, condition or unit.";
    }
    "set": Words(&["amount", "duration"]), "In a before-hook, changes the incoming amount or duration." {
        "value": Formula, "The new amount or duration.";
    }
    "cancel": True, "In a before-hook, makes the receiver immune to what is coming." {}
    "do": STEPS, "Runs a list of steps." {
        "after": DURATION, "Waits this long first, without holding up the steps that follow.";
    }
    "call": Name("action"), "Runs one of the host's actions." {
        "with": Map(&Formula), "Named values for the action.";
    }
};

const SELECTOR: &[Key] = keys! {
    "who": WHO, "Which side to take. `\"allies\"` and `\"all\"` include the source, except in a ray or cone. Default `\"enemies\"`.";
    "where": Condition, "Keeps only the units for which this holds, each seen as `target`. Applies before `max`.";
    "max": SIZE, "The most units to take. Default: 1 for each ray, otherwise all.";
    "pick": Either(&[Words(&["nearest", "furthest", "random"]), Table(&PICK)]), "Which units come first. Default `\"nearest\"`.";
    "sight": Flag, "Whether scenery shelters a unit. It always stops a ray. Default: true for a cone, otherwise false.";
    "from": Place, "Where the shape starts. Default `\"source\"` for a cone or ray, otherwise `\"point\"`.";
};

const PICK: Form = Form {
    name: "pick",
    noun: "`pick`",
    about: "An order of your own.",
    shared: &[],
    keys: keys! {
        "lowest": NUMBER, "Units with the lowest value come first, each seen as `target`.";
    },
};

pub(in crate::content) const SHAPES: &[Form] = forms! { "selector", SELECTOR,
    "area": SIZE, "Units within this radius." {}
    "cone": SIZE, "Units within this total angle, in degrees." {
        "range": SIZE, "How far it reaches.";
    }
    "ray": SIZE, "Units along a line of this length." {
        "width": SIZE, "Its thickness. Default 0.";
        "count": SIZE, "How many rays. Each selects for itself. Default 1.";
        "spread": SIZE, "The total angle of an even fan, in degrees.";
        "scatter": SIZE, "The total angle of a random cone, in degrees.";
        "cue": Name("cue"), "Played for each ray with the point where it ended, hit or miss.";
    }
    "chain": SIZE, "Up to this many units, hopping on from `target` and visiting none twice." {
        "range": SIZE, "The longest hop.";
    }
    "host": Name("selector"), "The units that one of the host's selectors finds." {
        "with": Map(&Formula), "Named values for the selector.";
    }
};

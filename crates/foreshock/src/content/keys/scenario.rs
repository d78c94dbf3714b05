//! The keys of a scenario's own tables. The lab reads them; they are here for the schema.

use super::spec::Kind::{
    Condition, Either, Flag, Fraction, List, Map, Name, Plain, Table, Text, Time, Tuple, Whole,
    Words,
};
use super::spec::{Key, Kind, TableSpec};

const POINT: Kind = Tuple(3, &Plain);

pub(in crate::content) const SCENARIO: TableSpec = TableSpec {
    name: "scenario",
    noun: "a scenario",
    about: "A match that can be run and checked.",
    shared: &[],
    keys: keys! {
        "match": Table(&MATCH), "Makes this file a scenario, and sets up its match.";
        "link": Table(&LINK), "The network between each player and the server. Default: a perfect one.";
        "wall": List(&Table(&WALL)), "Boxes of scenery.";
        "spawn": List(&Table(&SPAWN)), "The units present at the start.";
        "input": List(&Table(&INPUT)), "Scripted presses and movement.";
        "expect": List(&Table(&EXPECT)), "What must be true for the scenario to pass.";
    },
};

const MATCH: TableSpec = TableSpec {
    name: "match",
    noun: "`[match]`",
    about: "The settings of the match.",
    shared: &[],
    keys: keys! {
        "pack": Text, "The pack to play with: a path from this file, or `\"starter\"`.";
        "duration": Time, "How long input lasts. Default `\"10s\"`.";
        "tick_rate": Whole, "Ticks a second. Default 30.";
        "seed": Whole, "Decides every roll, bot and lost packet. Default 1.";
        "size": Tuple(2, &Plain), "The width and depth of a walled arena centred on the origin.";
        "level": Text, "A glTF model (`.glb` or `.gltf`) whose triangles are the scenery: a path from this file.";
        "interest": Plain, "How far away a player is told of other units, in metres. Default 100.";
        "max_rewind": Time, "The furthest into the past that the server tests a player's hits. Default `\"700ms\"`.";
        "overkill": Flag, "Whether damage to a unit that was alive on the shooter's screen stands as a number. Default false.";
        "trade_window": Time, "How long a player's casts go on after a death that it cannot know of yet. Default `\"0s\"`.";
        "allies": List(&Tuple(2, &Whole)), "Pairs of teams that are allies, such as `[[1, 2]]`. Other teams are enemies.";
        "neutral": List(&Tuple(2, &Whole)), "Pairs of teams that are neither allies nor enemies.";
        "input_buffer": Time, "How long a press waits for its ability to be castable. Default `\"150ms\"`.";
    },
};

const LINK: TableSpec = TableSpec {
    name: "link",
    noun: "a link",
    about: "A simulated network connection.",
    shared: &[],
    keys: keys! {
        "rtt": Time, "The round trip.";
        "jitter": Time, "The most by which a packet is early or late, each way.";
        "loss": Fraction, "The share of packets lost, each way.";
        "duplicate": Fraction, "The share of packets that arrive twice, each way.";
        "burst": Whole, "How many packets go missing at a time.";
        "drift": Fraction, "How much faster than the server's the client's clock runs.";
        "bandwidth": Whole, "The most bytes a second that reach the client. Default: no limit.";
        "queue": Time, "The longest that a packet waits for that bandwidth before it is dropped. Default 250 ms.";
        "outages": List(&Table(&OUTAGE)), "Spans of the server's time in which all that is sent is lost.";
    },
};

const OUTAGE: TableSpec = TableSpec {
    name: "outage",
    noun: "an outage",
    about: "A span in which the link is down.",
    shared: &[],
    keys: keys! {
        "from": Time, "When it begins.";
        "to": Time, "When it ends.";
    },
};

const WALL: TableSpec = TableSpec {
    name: "wall",
    noun: "a wall",
    about: "A box aligned with the axes.",
    shared: &[],
    keys: keys! {
        "min": POINT, "Its lowest corner, `[x, y, z]`.";
        "max": POINT, "Its highest corner.";
    },
};

const SPAWN: TableSpec = TableSpec {
    name: "spawn",
    noun: "a spawn",
    about: "One unit, or several alike.",
    shared: &[],
    keys: keys! {
        "name": Name("spawn"), "What inputs and expectations call it.";
        "unit": Name("unit"), "Its kind.";
        "team": Either(&[Whole, Words(&["own"])]), "Units of different teams are enemies. `\"own\"` gives each a team to itself, and is the default.";
        "at": POINT, "Where its feet are. It faces +X. Default: somewhere in the arena.";
        "rides": Name("spawn"), "An earlier spawn that carries it. `at` is then its seat: forward, up and to the right of the carrier's feet.";
        "count": Whole, "Makes this many, scattered over the arena.";
        "stats": Map(&Plain), "Base stats that replace its kind's.";
        "resources": Map(&Plain), "Resources at the start.";
        "effects": List(&Name("effect")), "Effects at the start.";
        "player": Flag, "Whether a predicting client drives it over the link, rather than the server.";
        "link": Table(&LINK), "Overrides `[link]` for this player.";
        "bot": Either(&[Name("bot"), Words(&["brawler", "wander"])]), "Lets it play by itself: by a `[bot.NAME]` of the pack, by using its abilities in turn on the nearest enemy, or by roaming.";
    },
};

const INPUT: TableSpec = TableSpec {
    name: "input",
    noun: "an input",
    about: "Something that a unit is told to do.",
    shared: &[],
    keys: keys! {
        "time": Time, "When.";
        "unit": Name("spawn"), "Who.";
        "press": Name("ability"), "The ability to press.";
        "hold": Time, "How long the press is held. Default: released at once.";
        "move": Tuple(2, &Plain), "A direction `[x, z]` to walk in until the next `move`.";
        "aim": Either(&[Name("spawn"), POINT]), "A unit to keep aiming at, or a point.";
        "part": Name("part"), "The part of that unit to aim at. Default: its centre.";
        "jump": Flag, "Presses jump.";
        "crouch": Flag, "Crouches, or stands up, until the next `crouch`.";
        "every": Time, "The time between repeats. A press repeats without its `move` and `crouch`.";
        "times": Whole, "How often it comes in all. Default: one, or with `every`, until the end.";
    },
};

const EXPECT: TableSpec = TableSpec {
    name: "expect",
    noun: "an expectation",
    about: "A check of the server's state (`that`) or of what one player saw (`seen_by`).",
    shared: &[],
    keys: keys! {
        "that": Condition, "A condition in which the names of spawns are units.";
        "time": Time, "The tick after which `that` is tested. Default: the match's duration.";
        "seen_by": Name("spawn"), "The player whose own damage and healing numbers are counted, over the whole run.";
        "predicted": Whole, "Numbers shown ahead of the server.";
        "confirmed": Whole, "Predictions that the server agreed with.";
        "corrected": Whole, "Predictions whose amount or outcome the server changed.";
        "rejected": Whole, "Predictions that did not happen.";
        "overkill": Whole, "Numbers that stand although their target was dead already.";
        "reported": Whole, "Numbers that came from the server unpredicted.";
        "total": Whole, "The sum of the numbers left standing.";
        "cues": Map(&Whole), "How often each named cue played.";
    },
};

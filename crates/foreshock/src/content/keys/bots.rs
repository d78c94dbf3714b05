//! The keys of bots.

use super::spec::Kind::{Condition, Either, List, Name, Table, Words};
use super::spec::{DURATION, Key, Kind, SHARED, SIZE, TableSpec};
use super::steps::PICK;

const ORDER: Kind = Either(&[Words(&["nearest", "furthest", "random"]), Table(&PICK)]);

pub(super) const BOT: TableSpec = TableSpec {
    name: "bot",
    noun: "a bot",
    about: "A way to play a unit: whom it fights, where it stands and what it presses.",
    shared: SHARED,
    keys: keys! {
        "priority": List(&Table(&PRIORITY)), "What it presses: the first line that can be cast and whose `if` holds.";
        "pick": ORDER, "Which enemy it fights. Default `\"nearest\"`. It keeps a `\"random\"` one for as long as it can.";
        "where": Condition, "Which enemies it may fight, each seen as `target`.";
        "range": SIZE, "How far off it notices a unit, in metres. Default: the match's `interest`.";
        "leash": SIZE, "It fights only enemies this near its owner or, with no owner, its home, and goes back when there are none. Default: 30 m for a summon, and otherwise no limit.";
        "distance": SIZE, "How far it keeps from its enemy, by closing in and backing off. Default: it only closes in, until every line is well within reach.";
        "strafe": Condition, "Whether it steps from side to side as it fights. Default `false`.";
        "jump": Condition, "When it jumps, if its unit can. Default: never.";
        "crouch": Condition, "When it crouches, if its unit can. Default: never.";
        "follow": SIZE, "How near a summon keeps to its owner while it has nobody to fight. Default 3.";
    },
};

pub(in crate::content) const PRIORITY: TableSpec = TableSpec {
    name: "priority",
    noun: "a line of a priority list",
    about: "An ability that a bot presses, and when.",
    shared: &[],
    keys: keys! {
        "press": Name("ability"), "The ability.";
        "if": Condition, "When to press it. `target` is the unit that it would be aimed at.";
        "who": Words(&["enemies", "allies", "all"]), "Makes this line pick its own target, from those of these units that pass its `if`. Default: `\"allies\"` for an ability aimed at allies, and otherwise the enemy that the bot fights.";
        "pick": ORDER, "Makes this line pick its own target, in this order. Default: the nearest or, of allies, the one with the least share of its health.";
        "range": SIZE, "How near the target must be, in metres. Default: the ability's `range`, or for one aimed in a direction or at itself, its longest ray, cone, area or flight.";
        "hold": DURATION, "How long it keeps a charge or channel going, or the shortest burst of a `repeat`. Default: a full charge, a whole channel, and otherwise for as long as `if` holds.";
        "at": Kind::Place, "Where to aim in place of the target, as in `\"offset(source, target, 3)\"`.";
        "lead": DURATION, "It aims at where a moving target will be after this long.";
    },
};

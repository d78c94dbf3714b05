//! Random steps, with every verb and selector.

use crate::dice::{Dice, Table, list, quote};
use crate::formula::Scope;
use crate::pack::{ABILITIES, DAMAGE_TYPES, EFFECTS, MINION, OBJECTS, TAGS};

/// Each verb, and how often it is drawn.
pub const VERBS: [(&str, usize); 26] = [
    ("damage", 12),
    ("heal", 2),
    ("apply", 8),
    ("remove", 1),
    ("dispel", 1),
    ("gain", 1),
    ("spend", 1),
    ("spawn", 6),
    ("redirect", 2),
    ("destroy", 1),
    ("summon", 1),
    ("push", 2),
    ("dash", 1),
    ("teleport", 1),
    ("interrupt", 1),
    ("revive", 1),
    ("cast", 1),
    ("reduce_cooldown", 1),
    ("cue", 3),
    ("let", 4),
    ("set", 8),
    ("do", 3),
    ("call", 1),
    ("dismiss", 1),
    ("signal", 1),
    ("run", 2),
];
const NEED_A_UNIT: [&str; 9] = [
    "dismiss",
    "damage",
    "heal",
    "apply",
    "remove",
    "dispel",
    "push",
    "interrupt",
    "revive",
];
/// What a before-hook that can only `cancel` may set.
pub const NOTHING: &str = "";
const WHO: [&str; 4] = ["enemies", "enemies", "allies", "all"];

const LANDED: &str = "if(landed, 3, 1)";

/// A list of one to three steps.
pub fn steps(dice: &mut Dice, scope: &Scope) -> String {
    list(step_list(dice, scope, 2))
}

/// A damage step. Without enough of them, little would happen in a match.
pub fn attack(dice: &mut Dice, scope: &Scope) -> String {
    step(dice, "damage", scope, 0).expect("damage has a use in any scope")
}

/// A `set` or a `cancel`: all that a client runs of a victim's before-hook.
pub fn verdict(dice: &mut Dice, scope: &Scope) -> String {
    step(dice, "set", scope, 0).expect("a before-hook has something to set")
}

pub fn step_list(dice: &mut Dice, scope: &Scope, depth: u32) -> Vec<String> {
    let (mut scope, mut steps) = (scope.clone(), Vec::new());
    let mut count = dice.roll(1, 1 + depth as i32) as usize;
    let verbs: Vec<_> = (VERBS.iter())
        .flat_map(|&(verb, times)| vec![verb; times])
        .collect();
    while steps.len() < count {
        match dice.pick(&verbs) {
            "summon" | "call" | "dismiss" if dice.predictable => {}
            "push" | "dash" | "teleport" if dice.still => {}
            "spawn" | "summon" | "push" | "dash" | "teleport" | "dismiss" if dice.solo => {}
            "let" => {
                steps.extend(binding(dice, &mut scope));
                // A name is of no use at the end of its list.
                count = count.max(steps.len() + 1);
            }
            "damage" if !scope.numbers.contains(&LANDED) && dice.chance(30) => {
                steps.push(step(dice, "damage", &scope, 0).expect("damage has a use in any scope"));
                scope.numbers.push(LANDED);
            }
            verb => steps.extend(step(dice, verb, &scope, depth)),
        }
    }
    steps
}

/// A `let` of a number, a place or an ability. `None` if the scope has that name already.
fn binding(dice: &mut Dice, scope: &mut Scope) -> Option<String> {
    let mut step = Table::default();
    match dice.roll(0, 2) {
        0 if !scope.numbers.contains(&"kept") => {
            step.set("let", quote("kept"));
            let counted = dice.chance(25).then(|| selector(dice, scope));
            let value = match counted {
                Some(_) => "0".to_owned(),
                None => scope.amount(dice, 0, 20),
            };
            let first = step.set("value", value).inline();
            scope.numbers.push("kept");
            // Without the first, a count of nobody would keep a value that not every creator gives.
            return Some(match counted {
                Some(to) => format!(r#"{first}, {{ let = "kept", value = "found", to = {to} }}"#),
                None => first,
            });
        }
        1 if !scope.has_spot => {
            let (role, metres) = (scope.role(dice), dice.roll(-3, 3));
            let value = dice.word(&[
                format!("at({role})"),
                format!("offset({role}, aim, {metres})"),
            ]);
            step.set("let", quote("spot")).set("value", value);
            scope.has_spot = true;
        }
        2 if !scope.has_trick => {
            step.set("let", quote("trick"))
                .set("value", scope.ability(dice));
            scope.has_trick = true;
        }
        _ => return None,
    }
    Some(step.inline())
}

/// `None` if the verb has no use in this scope.
fn step(dice: &mut Dice, verb: &'static str, outer: &Scope, depth: u32) -> Option<String> {
    let (mut step, mut scope) = (Table::default(), outer.clone());
    let addressed = !["redirect", "destroy", "set", "summon", "cast", "signal"].contains(&verb);
    // Another unit that is teleported escapes shots already on their way.
    if dice.predictable && verb == "teleport" && outer.addressed {
        return None;
    }
    let addressed = addressed && !(dice.predictable && verb == "teleport");
    let lacks_a_unit = NEED_A_UNIT.contains(&verb) && !outer.target;
    let to = (addressed && (lacks_a_unit || dice.chance(20))).then(|| {
        if dice.chance(25) {
            return quote(outer.role(dice));
        }
        scope = outer.targeted().with(&["index", "found"]);
        selector(dice, outer)
    });
    scope.addressed |= to.is_some();
    match verb {
        "spawn" | "redirect" | "destroy" => on_objects(dice, verb, &scope, &mut step)?,
        "summon" | "push" | "dash" | "teleport" => on_places(dice, verb, &scope, &mut step)?,
        "cue" | "call" | "set" | "do" | "signal" | "run" => {
            on_the_flow(dice, verb, &scope, depth, &mut step)?
        }
        _ => on_units(dice, verb, &scope, &mut step)?,
    };
    if let Some(to) = to {
        step.set("to", to);
    }
    step.maybe(dice, 20, "if", |d| quote(scope.condition(d, 1)));
    if depth > 0 && (step.has("if") || verb == "spend") {
        step.maybe(dice, 40, "else", |d| list(step_list(d, outer, depth - 1)));
    }
    Some(step.inline())
}

/// One of `names` that the scope may create.
fn creation(dice: &mut Dice, scope: &Scope, names: &[&str]) -> Option<String> {
    let allowed: Vec<_> = scope
        .creates
        .iter()
        .filter(|name| names.contains(name))
        .collect();
    (!allowed.is_empty()).then(|| dice.word(&allowed))
}

fn on_units<'t>(
    dice: &mut Dice,
    verb: &'static str,
    scope: &Scope,
    step: &'t mut Table,
) -> Option<&'t mut Table> {
    Some(match verb {
        "damage" => step
            .set(verb, scope.amount(dice, 0, 30))
            .maybe(dice, 70, "type", |d| d.word(&DAMAGE_TYPES))
            .maybe(dice, 15, "tags", |d| d.words(&TAGS)),
        "heal" | "revive" => step.set(verb, scope.amount(dice, 1, 30)),
        "apply" => step
            .set(verb, creation(dice, scope, &EFFECTS)?)
            .maybe(dice, 20, "stacks", |d| scope.amount(d, 1, 3))
            .maybe(dice, 20, "duration", |d| d.time(0, 1500)),
        "remove" => step
            .set(verb, dice.word(&EFFECTS))
            .maybe(dice, 30, "mine", |_| true)
            .maybe(dice, 40, "stacks", |d| d.roll(1, 2)),
        "dispel" if dice.solo => step.set(verb, dice.word(&TAGS)),
        "dispel" => step
            .set(verb, dice.word(&TAGS))
            .maybe(dice, 60, "count", |d| d.roll(1, 2)),
        "gain" | "spend" => step
            .set(verb, dice.word(&["mana", "mana", "health"]))
            .set("amount", scope.amount(dice, 1, 40)),
        "interrupt" | "dismiss" => step.set(verb, true),
        "cast" if scope.has_trick => step.set(verb, quote("trick")).set("pay", true),
        "cast" if !dice.solo && dice.chance(3) => {
            step.set(verb, quote("last_cast(source)")).set("pay", true)
        }
        "cast" => step
            .set(verb, creation(dice, scope, &ABILITIES)?)
            .maybe(dice, 30, "pay", |_| true),
        "reduce_cooldown" => step
            .set(verb, dice.word(&ABILITIES))
            .maybe(dice, 70, "by", |d| d.time(20, 500)),
        _ => return None,
    })
}

fn on_objects<'t>(
    dice: &mut Dice,
    verb: &'static str,
    scope: &Scope,
    step: &'t mut Table,
) -> Option<&'t mut Table> {
    match verb {
        "spawn" => step
            .set(verb, creation(dice, scope, &OBJECTS)?)
            .maybe(dice, 30, "at", |d| scope.place(d))
            .maybe(dice, 20, "count", |d| d.roll(1, 3))
            .maybe(dice, 20, "spread", |d| d.roll(0, 360)),
        _ if !scope.object => return None,
        "destroy" => return Some(step.set(verb, true)),
        _ => step
            .set(verb, true)
            .maybe(dice, 50, "yaw", |d| d.roll(-180, 180))
            .maybe(dice, 30, "take", |_| true),
    };
    step.maybe(dice, 25, "toward", |d| scope.place(d));
    let scatters = if dice.still { 0 } else { 20 };
    Some(step.maybe(dice, scatters, "scatter", |d| d.roll(0, 60)))
}

fn on_places<'t>(
    dice: &mut Dice,
    verb: &'static str,
    scope: &Scope,
    step: &'t mut Table,
) -> Option<&'t mut Table> {
    let direction = dice.pick(&["from", "from", "toward"]);
    let through = if dice.passes_scenery { 60 } else { 0 };
    Some(match verb {
        "summon" => step
            .set(verb, creation(dice, scope, &[MINION])?)
            .set("lifetime", dice.time(0, 900))
            .maybe(dice, 15, "copy", |_| true)
            .maybe(dice, 30, "credit", |_| quote("owner"))
            .maybe(dice, 30, "stats", |d| {
                format!("{{ power = {} }}", scope.amount(d, 0, 20))
            })
            .maybe(dice, 50, "at", |d| scope.place(d)),
        "push" => step
            .set(verb, scope.amount(dice, -4, 6))
            .maybe(dice, 50, direction, |d| scope.place(d))
            .maybe(dice, through, "through", |_| true)
            .maybe(dice, 20, "height", |d| d.roll(1, 3))
            .maybe(dice, 70, "over", |d| d.time(0, 400)),
        "dash" => step
            .set(verb, scope.amount(dice, -3, 6))
            .maybe(dice, 50, "toward", |d| match d.chance(30) {
                true => scope.place(d),
                false => d.word(&["move", "aim"]),
            })
            .maybe(dice, through, "through", |_| true)
            .maybe(dice, 20, "height", |d| d.roll(1, 3))
            .maybe(dice, 70, "over", |d| d.time(0, 400)),
        _ => step.set(verb, scope.place(dice)),
    })
}

fn on_the_flow<'t>(
    dice: &mut Dice,
    verb: &'static str,
    scope: &Scope,
    depth: u32,
    step: &'t mut Table,
) -> Option<&'t mut Table> {
    let values = |dice: &mut Dice| format!("{{ size = {} }}", scope.amount(dice, 0, 9));
    Some(match verb {
        "cue" => step
            .set(verb, dice.word(&["flash", "bang"]))
            .maybe(dice, 40, "with", values),
        "call" => step
            .set(verb, quote("notify"))
            .maybe(dice, 40, "with", values),
        "signal" => step.set(verb, quote("go")),
        "run" if dice.chance(50) => step
            .set(verb, quote("remember"))
            .set("with", format!("{{ skill = {} }}", scope.ability(dice))),
        "run" => step.set(verb, quote("flourish")).set("with", values(dice)),
        "set" => match scope.sets? {
            what if what == NOTHING || dice.chance(25) => {
                step.set("cancel", dice.pick(&["true", "\"dodged\""]))
            }
            "distance" => step
                .set(verb, quote("distance"))
                .set("value", quote("distance / 2")),
            "amount" => step
                .set(verb, quote("amount"))
                .set("value", scope.amount(dice, 0, 30)),
            _ => step
                .set(verb, quote("duration"))
                .set("value", quote("duration / 2")),
        },
        _ => {
            let mut inner = scope.clone();
            if !dice.solo && dice.chance(70) {
                step.set("after", dice.time(0, 700));
                (inner.sets, inner.object, inner.hit) = (None, false, false);
                inner.numbers.retain(|&name| name == "kept");
            }
            step.set(verb, list(step_list(dice, &inner, depth.checked_sub(1)?)))
        }
    })
}

fn selector(dice: &mut Dice, scope: &Scope) -> String {
    let mut to = Table::default();
    let scatters = if dice.still { 0 } else { 25 };
    match dice.roll(0, 9) {
        0..=1 if scope.target => to
            .set("chain", dice.roll(1, 4))
            .set("range", dice.roll(2, 12)),
        0..=3 => to.set("area", scope.amount(dice, 1, 8)),
        4..=5 => to
            .set("cone", dice.roll(10, 360))
            .set("range", dice.roll(2, 12)),
        _ => to
            .set("ray", dice.roll(3, 30))
            .maybe(dice, 30, "width", |d| d.roll(0, 2))
            .maybe(dice, 25, "count", |d| d.roll(1, 4))
            .maybe(dice, 25, "spread", |d| d.roll(0, 30))
            .maybe(dice, scatters, "scatter", |d| d.roll(0, 20))
            .maybe(dice, 40, "tags", |d| d.words(&TAGS))
            .maybe(dice, 30, "cue", |_| quote("tracer")),
    };
    let each = scope.targeted();
    to.maybe(dice, 30, "who", |d| d.word(&WHO))
        .maybe(dice, 15, "where", |d| quote(each.condition(d, 1)))
        .maybe(dice, 30, "max", |d| d.roll(1, 3))
        .maybe(dice, 15, "sight", |_| true)
        .maybe(dice, 15, "from", |d| scope.place(d))
        .maybe(dice, 30, "pick", |d| match d.chance(30) {
            true => format!("{{ lowest = {} }}", quote(each.number(d, 1))),
            false if d.still => d.word(&["nearest", "furthest"]),
            false => d.word(&["nearest", "furthest", "random"]),
        })
        .inline()
}

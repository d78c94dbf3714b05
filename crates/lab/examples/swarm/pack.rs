//! A random valid pack. Every pack defines the same names, so that one can be reloaded over another.

use crate::dice::{Dice, Table, list, quote};
use crate::formula::Scope;
use crate::probes::{HALO, PROBES, Probes};
use crate::steps::{NOTHING, attack, step_list, steps, verdict};

pub const ABILITIES: [&str; 5] = ["a0", "a1", "a2", "a3", "a4"];
pub const OBJECTS: [&str; 3] = ["o0", "o1", "o2"];
pub const EFFECTS: [&str; 4] = ["e0", "e1", "e2", "e3"];
pub const TAGS: [&str; 2] = ["magic", "heavy"];
pub const DAMAGE_TYPES: [&str; 2] = ["sharp", "fire"];
pub const FIGHTERS: [&str; 2] = ["hero", "villain"];
pub const MINION: &str = "minion";
const STATES: [&str; 5] = ["stunned", "silenced", "rooted", "invulnerable", "hidden"];
/// Enough that nobody dies in a predictable match.
pub const PREDICTABLE_HEALTH: i32 = 1_000_000;

/// What is written once and used anywhere.
const REUSED: &str = r#"[formula.scaled]
with = ["base"]
value = "base + source.power / 4"

[steps.flourish]
with = ["size"]
do = [{ cue = "flash", with = { size = "size" } }, { gain = "mana", amount = "abs(size)", to = "source" }]

[steps.remember]
with = ["skill"]
do = [{ let = "mark", value = "ahead(source, 2)" }, { apply = "memento", to = "source" }]

[ability.recall] # Nobody has it, but an effect can only read what some step gives it.
on_cast = [{ run = "remember", with = { skill = "last_cast(source)" } }]

[effect.memento]
duration = "700ms"
grants = ["skill"]
on_expire = [{ damage = "if(tagged(skill, magic), 4, 2)", to = { area = 3, from = "mark" } }]

"#;

/// The same tables, written in place and as spreadsheets save them.
const RANKS: [&str; 3] = [
    r#"[["rank", "gain"], [0, 2.5], [10, 6], [30, 9]]"#,
    r#""Rank,Gain\n0,2.5\n10,6\n30,9\n""#,
    r#""Ranks;\r\n;\r\nRank;Gain\r\n0;2,5\r\n10;6\r\n;\r\n30;9\r\n""#,
];
const TIERS: [&str; 2] = [
    r#""tier,share,wait\nlow,50%,250ms\nhigh,150%,0.75s\n""#,
    r#""Tier\tShare (%)\tWait (s)\nLow\t50\t0,25\nHigh\t150\t0,75\n""#,
];

/// With `probes`, a fighter has each of them so many times in a hundred.
pub fn pack(dice: &mut Dice, probes: Option<(&Probes, i32)>) -> String {
    let mut text = basics(dice) + probes.map_or("", |it| &it.0.toml);
    // The minion's only ability is the last, which therefore cannot summon.
    let mut order = [&ABILITIES[..4], &[MINION]].concat();
    let mut rest = [&OBJECTS[..], &EFFECTS, &ABILITIES[4..]].concat();
    while !rest.is_empty() {
        order.push(rest.swap_remove(dice.index(rest.len())));
    }
    for (index, name) in order.iter().enumerate() {
        let scope = Scope {
            rolls: dice.has_rolls(),
            creates: order[index + 1..].to_vec(),
            ..Scope::default()
        };
        text += &match &name[..1] {
            "a" => ability(dice, name, scope).under(&format!("ability.{name}")),
            "o" => object(dice, scope).under(&format!("object.{name}")),
            "e" => effect(dice, scope).under(&format!("effect.{name}")),
            _ => minion(dice).under("unit.minion") + &bot(dice).under("bot.pet"),
        };
    }
    for name in FIGHTERS {
        text += &fighter(dice, probes.map_or(0, |it| it.1)).under(&format!("unit.{name}"));
    }
    text
}

fn basics(dice: &mut Dice) -> String {
    let mut text = String::from("[const]\nhalf = 0.5\n\n[host]\nactions = [\"notify\"]\n\n");
    text += REUSED;
    for (name, forms) in [("ranks", &RANKS[..]), ("tiers", &TIERS)] {
        text += &format!("[table.{name}]\nrows = {}\n\n", dice.pick(forms));
    }
    let mut stat = Table::default();
    stat.set("default", dice.roll(0, 20))
        .maybe(dice, 30, "min", |_| 0)
        .maybe(dice, 30, "max", |d| d.roll(20, 40));
    text += &stat.under("stat.power");
    text += &(stat.maybe(dice, 40, "bonus", |_| quote("self.power / 2"))).under("stat.armour");
    // A client does not run others' regeneration.
    let regenerates = dice.unpredictable(90);
    text += &Table::default()
        .set("max", dice.roll(50, 200))
        .maybe(dice, 30, "start", |d| d.roll(0, 50))
        .maybe(dice, regenerates, "regen", |d| d.roll(-2, 40))
        .maybe(dice, 30, "regen_delay", |d| d.time(0, 900))
        .under("resource.mana");
    text += "[tag.magic]\n\n[stat.haste]\ndefault = 1\n\n";
    text += &Table::default()
        .maybe(dice, 50, "rate", |_| quote("haste"))
        .under("lane.side");
    text += &Table::default()
        .maybe(dice, 50, "blocks", |d| d.words(&["move", "cast", "magic"]))
        .maybe(dice, 25, "parent", |_| quote("magic"))
        .under("tag.heavy");
    let hit = Scope {
        target: true,
        lasting: true,
        rolls: dice.has_rolls(),
        ..Scope::default()
    };
    let formulas = [
        "amount * 100 / (100 + target.armour)",
        "amount * if(crit, 2, 1) + roll(0, 2)",
    ];
    let formulas = &formulas[..formulas.len() - usize::from(!dice.has_rolls())];
    for name in DAMAGE_TYPES {
        text += &Table::default()
            .maybe(dice, 50, "crit", |d| quote(hit.condition(d, 1)))
            .maybe(dice, 70, "formula", |d| d.word(formulas))
            .maybe(dice, 20, "meta", |_| "{ colour = \"red\" }")
            .under(&format!("damage.{name}"));
    }
    text
}

fn fighter(dice: &mut Dice, probe_percent: i32) -> Table {
    let mut unit = Table::default();
    let health = match dice.predictable {
        true => PREDICTABLE_HEALTH,
        false => dice.pick(&[40, 150, 2000]),
    };
    let mut abilities = Vec::from_iter(ABILITIES.into_iter().filter(|_| dice.chance(75)));
    abilities.extend(PROBES.iter().filter(|_| dice.chance(probe_percent)));
    let mut passives = Vec::from_iter(EFFECTS.into_iter().filter(|_| dice.chance(22)));
    passives.extend(dice.chance(probe_percent).then_some(HALO));
    unit.set("abilities", list(abilities.iter().map(quote)))
        .set("stats", format!("{{ max_health = {health} }}"))
        .set("effects", list(passives.iter().map(quote)))
        .maybe(dice, 15, "tags", |_| "[\"magic\"]")
        .maybe(dice, 20, "radius", |d| d.pick(&[0.2, 0.8]))
        .maybe(dice, 20, "height", |d| d.roll(2, 3))
        .maybe(dice, 20, "muzzle", |d| d.pick(&[0.5, 1.6]))
        .maybe(dice, 85, "respawn", |d| d.time(0, 1200));
    if dice.has_bodies {
        unit.maybe(dice, 50, "solid", |_| true)
            .maybe(dice, 80, "gravity", |d| d.roll(8, 30));
    }
    if unit.has("gravity") {
        unit.maybe(dice, 80, "jump", |d| d.roll(1, 2))
            .maybe(dice, 40, "acceleration", |d| d.roll(10, 60))
            .maybe(dice, 40, "crouch_height", |_| 1.7)
            .maybe(dice, 20, "face", |_| quote("walk"));
    }
    unit
}

fn bot(dice: &mut Dice) -> Table {
    let scope = Scope {
        target: true,
        ..Scope::default()
    };
    let mut line = Table::default();
    line.set("press", quote(ABILITIES[4]))
        .maybe(dice, 40, "if", |d| quote(scope.condition(d, 1)))
        .maybe(dice, 20, "hold", |d| d.time(50, 600))
        .maybe(dice, 15, "lead", |d| d.time(50, 400));
    let mut bot = Table::default();
    bot.set("priority", list([line.inline()]))
        .maybe(dice, 40, "pick", |d| {
            d.word(&["nearest", "furthest", "random"])
        })
        .maybe(dice, 20, "strafe", |_| true)
        .maybe(dice, 30, "distance", |d| d.roll(1, 6));
    bot
}

fn minion(dice: &mut Dice) -> Table {
    let mut unit = Table::default();
    unit.set("extends", quote(FIGHTERS[0]))
        .set("abilities", list([quote(ABILITIES[4])]))
        .set("effects", "[]")
        .maybe(dice, 60, "bot", |_| quote("pet"));
    unit
}

fn ability(dice: &mut Dice, name: &str, mut scope: Scope) -> Table {
    let mut ability = Table::default();
    let aim = dice.pick(&["direction", "direction", "unit", "point", "self"]);
    scope.target = aim == "unit" || aim == "self";
    ability.set("aim", quote(aim)).set(
        "cooldown",
        match dice.chance(10) {
            true => dice.word(&["lookup(tiers, wait, low)", "lookup(tiers, wait, high)"]),
            false => dice.time(120, 1200),
        },
    );
    if aim == "unit" || aim == "point" {
        ability
            .set("range", dice.roll(3, 25))
            .maybe(dice, 25, "sight", |_| true);
    }
    if aim == "point" {
        ability.maybe(dice, 50, "beyond_range", |_| quote("clamp"));
    }
    if aim == "unit" {
        ability.maybe(dice, 30, "who", |d| d.word(&["allies", "all"]));
    }
    let certain = Scope {
        rolls: false,
        ..scope.clone()
    };
    ability
        .maybe(dice, 30, "cast_time", |d| d.time(1, 500))
        .maybe(dice, 20, "charges", |d| d.roll(1, 3))
        .maybe(dice, 30, "cost", |d| {
            format!("{{ {} = 9 }}", d.pick(&["mana", "mana", "health"]))
        })
        .maybe(dice, 10, "requires", |d| quote(certain.condition(d, 1)))
        .maybe(dice, 25, "tags", |d| d.words(&TAGS))
        .maybe(dice, 20, "moving", |d| d.word(&["free", "stop", "cancel"]))
        .maybe(dice, 20, "lane", |_| quote("side"))
        .maybe(dice, 10, "despite", |_| "[\"stunned\"]")
        .maybe(dice, 20, "group", |_| quote("global"));
    if ability.has("group") {
        ability.set("group_cooldown", dice.time(50, 500));
    }
    match dice.roll(0, 9) {
        0..=1 => ability.set("repeat", true),
        2 => {
            let (duration, every) = (dice.time(200, 900), dice.time(60, 200));
            let hold = dice.chance(60);
            ability.set(
                "channel",
                format!("{{ duration = {duration}, every = {every}, hold = {hold} }}"),
            );
            ability.set("on_pulse", steps(dice, &scope))
        }
        3 if !ability.has("cast_time") => {
            scope.numbers.push("charge");
            ability.set("charge_up", dice.time(100, 700))
        }
        _ => &mut ability,
    };
    for hook in ["on_start", "on_interrupt", "on_end"] {
        ability.maybe(dice, 12, hook, |d| list(step_list(d, &scope, 1)));
    }
    // Once in a while it casts itself, which only the engine's limits stop.
    let on_cast = match dice.chance(1) {
        true => format!("[{{ cue = \"flash\" }}, {{ cast = \"{name}\" }}]"),
        false if dice.chance(50) => list(
            [attack(dice, &scope)]
                .into_iter()
                .chain(step_list(dice, &scope, 1)),
        ),
        false => steps(dice, &scope),
    };
    ability.set("on_cast", on_cast);
    ability
}

fn object(dice: &mut Dice, mut scope: Scope) -> Table {
    let mut object = Table::default();
    scope.object = true;
    scope.numbers.extend(["travelled", "(age / 1s)"]);
    if dice.chance(65) {
        object
            .set("speed", dice.pick(&[4, 12, 30, 200]))
            .maybe(dice, 60, "range", |d| d.roll(2, 30))
            .maybe(dice, 15, "gravity", |d| d.roll(1, 12))
            .maybe(dice, 20, "homing", |d| d.roll(30, 720))
            .maybe(dice, 40, "scenery", |d| {
                d.word(&["destroy", "bounce", "stop", "ignore"])
            });
    } else {
        object.maybe(dice, 40, "attach", |_| quote("source"));
        if dice.has_bodies && !object.has("attach") {
            object.maybe(dice, 70, "solid", |_| true);
        }
        if object.has("solid") && dice.chance(50) {
            let stop = list([(); 3].map(|()| dice.roll(-3, 3).to_string()));
            object
                .set("path", list([stop]))
                .set("speed", dice.roll(1, 6));
        }
    }
    match dice.chance(if object.has("solid") { 70 } else { 20 }) {
        true => object.set("box", list([(); 3].map(|()| dice.roll(1, 4).to_string()))),
        false => object.maybe(dice, 80, "radius", |d| d.pick(&[0.05, 0.3, 1.0, 3.0])),
    };
    let effects: Vec<_> = scope
        .creates
        .iter()
        .filter(|name| EFFECTS.contains(name))
        .collect();
    let hit = scope.targeted().with(&["hits", "hit_height"]);
    let (in_server_time, breakable) = (dice.unpredictable(15), dice.unpredictable(15));
    object
        .set("lifetime", dice.time(1, 1500))
        .maybe(dice, 50, "tags", |d| d.words(&TAGS))
        .maybe(dice, 30, "who", |d| {
            d.word(&["enemies", "allies", "all", "none", "target"])
        })
        .maybe(dice, 40, "max_hits", |d| {
            d.pick(&["2", "3", "\"unlimited\""])
        })
        .maybe(dice, 20, "rehit", |d| d.time(150, 600))
        .maybe(dice, in_server_time, "rewind", |_| false)
        .maybe(dice, 85, "on_hit", |d| steps(d, &hit))
        .maybe(dice, 25, "every", |d| d.time(150, 600))
        .maybe(dice, 12, "where", |d| {
            quote(
                Scope {
                    rolls: false,
                    ..scope.targeted()
                }
                .condition(d, 1),
            )
        })
        .maybe(dice, breakable, "health", |d| d.roll(1, 40))
        .maybe(dice, 15, "on_signal.go", |d| list(step_list(d, &scope, 1)))
        .maybe(dice, 20, "intercepts", |d| d.word(&TAGS));
    if object.has("health") {
        object.maybe(dice, 40, "hurt_by", |d| d.word(&["allies", "all"]));
    }
    if !effects.is_empty() {
        object.maybe(dice, 25, "while_inside", |d| d.word(&effects));
    }
    if object.has("intercepts") {
        let first = dice.pick(&[
            "{ destroy = true }",
            "{ redirect = true, yaw = 180, take = true }",
            "{ set = \"power\", value = 1.5 }",
        ]);
        object.maybe(dice, 40, "intercepts_from", |d| d.word(&["allies", "all"]));
        let rest = step_list(dice, &scope, 0);
        object.set(
            "on_intercept",
            list([first.to_owned()].into_iter().chain(rest)),
        );
    }
    for (hook, percent) in [("on_spawn", 15), ("on_destroy", 25), ("on_pulse", 100)] {
        if hook != "on_pulse" || object.has("every") {
            scope.object = hook != "on_destroy";
            object.maybe(dice, percent, hook, |d| list(step_list(d, &scope, 1)));
        }
    }
    object
}

fn effect(dice: &mut Dice, mut scope: Scope) -> Table {
    let mut effect = Table::default();
    (scope.target, scope.effect, scope.lasting) = (true, true, true);
    scope.numbers.push("stacks");
    let compels = if dice.solo { 0 } else { dice.unpredictable(10) };
    let state = dice.pick(&STATES[..STATES.len() - usize::from(dice.predictable)]);
    let on_arrival = Scope {
        target: true,
        ..Scope::default()
    };
    effect
        .maybe(dice, 85, "duration", |d| d.time(1, 2000))
        .maybe(dice, 30, "per", |d| {
            d.word(&["source", "target", "application"])
        })
        .maybe(dice, 20, "group", |_| quote("blessing"))
        .maybe(dice, compels, "team", |_| quote("applier"))
        .maybe(dice, compels, "compel", |d| compulsion(d, &on_arrival))
        .maybe(dice, 12, "on_signal.go", |d| list(step_list(d, &scope, 1)))
        .maybe(dice, 40, "max_stacks", |d| d.roll(1, 5))
        .maybe(dice, 30, "expire", |d| d.word(&["all", "one"]))
        .maybe(dice, 50, "refresh", |d| {
            d.word(&["duration", "restart", "extend", "none"])
        })
        .maybe(dice, 50, "tags", |d| d.words(&[TAGS[0], TAGS[1], state]))
        .maybe(dice, 12, "immune_to", |d| {
            d.words(&[&TAGS[..], &DAMAGE_TYPES].concat())
        })
        .maybe(dice, 18, "grants", |d| match d.chance(50) {
            true => list([on_arrival.ability(d)]),
            false => list([quote(ABILITIES[4])]),
        })
        .maybe(dice, 45, "modifiers", |d| list([modifier(d), modifier(d)]))
        .maybe(dice, 20, "absorb", |d| d.roll(1, 50))
        .maybe(dice, 45, "every", |d| d.time(150, 700));
    if effect.has("group") {
        effect.maybe(dice, 70, "strength", |d| {
            Scope {
                effect: false,
                ..scope.clone()
            }
            .amount(d, 0, 5)
        });
    }
    if effect.has("every") {
        effect.set("on_pulse", list(step_list(dice, &scope, 1)));
    }
    let mut hooks = |hooks: &[&'static str], percent, scope: &Scope| {
        for hook in hooks {
            match *hook {
                "on_taken" | "on_healed" if dice.predictable => &mut effect,
                _ if dice.predictable && hook.starts_with("before_") && *hook != "before_dealt" => {
                    let scope = Scope {
                        foreign: true,
                        ..scope.clone()
                    };
                    effect.maybe(dice, percent, hook, |d| list([verdict(d, &scope)]))
                }
                _ => effect.maybe(dice, percent, hook, |d| list(step_list(d, scope, 1))),
            };
        }
    };
    hooks(&["on_apply", "on_expire", "on_remove"], 15, &scope);
    hooks(&["on_kill", "on_death"], 8, &scope);
    hooks(
        &["on_ability"],
        8,
        &Scope {
            target: false,
            ..scope.clone()
        },
    );
    hooks(
        &["before_effect"],
        8,
        &Scope {
            sets: Some("duration"),
            ..scope.clone()
        },
    );
    hooks(
        &["before_pushed"],
        8,
        &Scope {
            sets: Some("distance"),
            ..scope.clone()
        },
    );
    hooks(
        &["before_targeted"],
        6,
        &Scope {
            sets: Some(NOTHING),
            ..scope.clone()
        },
    );
    let mut hit = Scope {
        hit: true,
        ..scope.with(&["amount"])
    };
    hooks(&["on_dealt", "on_taken"], 12, &hit.with(&["dealt"]));
    hooks(&["on_healed"], 8, &hit);
    hit.sets = Some("amount");
    hooks(&["before_dealt", "before_taken", "before_healed"], 10, &hit);
    effect.maybe(dice, 25, "proc_cooldown", |d| d.time(1, 600));
    effect
}

fn compulsion(dice: &mut Dice, scope: &Scope) -> String {
    let mut compel = Table::default();
    compel.maybe(dice, 50, "cast", |d| d.word(&ABILITIES));
    let walks = if compel.has("cast") { 50 } else { 100 };
    compel
        .maybe(dice, walks, "move", |d| d.word(&["toward", "away"]))
        .maybe(dice, 40, "place", |d| scope.place(d))
        .inline()
}

fn modifier(dice: &mut Dice) -> String {
    if dice.chance(15) {
        let key = dice.word(&["cooldown", "cast_time", "range", "charges", "cost"]);
        let (ability, factor) = (
            dice.word(&[&ABILITIES[..], &TAGS].concat()),
            dice.pick(&[0.5, 2.0]),
        );
        return format!("{{ ability = {ability}, key = {key}, multiply = {factor} }}");
    }
    let stats = [
        "power",
        "armour",
        "move_speed",
        "cast_speed",
        "haste",
        "cooldown_speed",
        "max_mana",
        "max_health",
    ];
    let stat = dice.pick(&stats[..stats.len() - usize::from(dice.predictable)]);
    let change = match dice.roll(0, 9) {
        0..=1 if stat != "power" => "add = \"self.power / 20\"".to_owned(),
        0..=3 => format!("add = {}", dice.roll(-2, 3)),
        4..=6 => format!("increase = \"{}%\"", dice.roll(-60, 60)),
        7..=8 => format!("multiply = {}", dice.pick(&[0.0, 0.5, 1.5])),
        _ => format!("set = {}", dice.roll(0, 3)),
    };
    format!("{{ stat = \"{stat}\", {change} }}")
}

//! Reads the `[[input]]` and `[[expect]]` tables.

use std::collections::BTreeSet;
use std::time::Duration;

use foreshock::content::Query;
use foreshock::{AbilityId, CueTypeId, PartId};

use super::field::{Field, Table};
use super::setting::read_point;
use super::spawns::{Spawns, add_up};
use super::{Claim, Count, Expectation, Group, Line, Mark, Press};
use crate::limits::{DURATION_MAX, INPUTS_MAX, TIMES_MAX};

/// Adds each input to the script of the group that it names.
pub fn read_inputs(tables: Vec<Field>, spawns: &mut Spawns, duration: Duration) {
    let keys = [
        "time", "unit", "press", "hold", "move", "aim", "part", "jump", "crouch", "every", "times",
    ];
    let mut total = 0;
    for table in tables.into_iter().filter_map(|field| field.table(&keys)) {
        let group = table.need("unit").and_then(|unit| spawns.group(unit));
        if let Some((group, line)) = group.zip(read_line(table, spawns)) {
            if let Some(time) = table.get("time").filter(|_| line.time > duration) {
                time.warn(format!(
                    "this input never runs: the match lasts {duration:?}"
                ));
            }
            let group = &mut spawns.groups[group];
            add_up(&mut total, group.count, INPUTS_MAX, "inputs", table.whole);
            group.script.push(line);
        }
    }
}

fn read_line(table: Table, spawns: &Spawns) -> Option<Line> {
    let time = table.need("time").and_then(|f| f.duration(DURATION_MAX));
    let movement = (table.get("move")).and_then(|f| f.numbers("[x, z]", -1e6..=1e6));
    let aim = table.get("aim").and_then(|aim| read_mark(aim, spawns));
    let press = (table.get("press")).and_then(|press| read_press(press, table, spawns));
    if table.get("press").is_none() {
        table.forbid(&["hold"], "needs `press`");
    }
    if !matches!(aim, Some(Mark::Group(_))) {
        table.forbid(&["part"], "needs `aim` to name a unit");
    }
    if ["press", "move", "aim", "jump", "crouch"]
        .iter()
        .all(|key| table.get(key).is_none())
    {
        let message = "this `input` needs `press`, `move`, `aim`, `jump` or `crouch`";
        return table.whole.fail(message);
    }
    let (every, times) = read_repeats(table);
    Some(Line {
        movement,
        aim,
        part: (table.get("part")).and_then(|f| f.name::<PartId>("part", spawns.rules)),
        press,
        jump: table.get("jump").and_then(Field::switch).unwrap_or(false),
        crouch: table.get("crouch").and_then(Field::switch),
        every,
        times,
        time: time?,
    })
}

fn read_mark(field: Field, spawns: &Spawns) -> Option<Mark> {
    let Some(name) = field.as_text() else {
        return read_point(field).map(Mark::Point);
    };
    let group = spawns.group(field)?;
    match spawns.groups[group].count {
        1 => Some(Mark::Group(group)),
        count => field.fail(format!("`{name}` is {count} units, and `aim` needs one")),
    }
}

fn read_press(field: Field, table: Table, spawns: &Spawns) -> Option<Press> {
    let hold = table.get("hold").and_then(|f| f.duration(DURATION_MAX));
    Some(Press {
        ability: field.name::<AbilityId>("ability", spawns.rules)?,
        hold: hold.unwrap_or_default(),
    })
}

/// The time between an input's repeats, and how often it comes in all.
fn read_repeats(table: Table) -> (Duration, u32) {
    let mut every = Duration::ZERO;
    table.update("every", &mut every, |f| f.period(DURATION_MAX));
    // `every` alone repeats to the end of the match.
    let mut times = if every.is_zero() { 1 } else { u32::MAX };
    table.update(
        "times",
        &mut times,
        |f| Some(f.whole(1..=TIMES_MAX)? as u32),
    );
    if times > 1 && table.get("every").is_none() {
        table.forbid(&["times"], "needs `every`");
    }
    (every, times)
}

/// Reads the expectations of a match that, by its file, lasts `duration`.
pub fn read_expectations(
    tables: Vec<Field>,
    spawns: &Spawns,
    duration: Duration,
) -> Vec<Expectation> {
    let mut counts = Count::NUMBERS.map(|count| count.key()).to_vec();
    counts.push("cues");
    let keys = [&["time", "that", "seen_by"], &counts[..]].concat();
    let (mut line, mut counted) = (1, 0);
    let tables = tables.into_iter().filter_map(|field| field.table(&keys));
    let expectations = tables.filter_map(|table| {
        let start = table.whole.value.span().start;
        let before = table.whole.source.text?.get(counted..start)?;
        (line, counted) = (line + before.matches('\n').count(), start);
        let claim = match (table.get("that"), table.get("seen_by")) {
            (Some(that), None) => {
                table.forbid(&counts, "needs `seen_by`, in an `[[expect]]` of its own");
                let time = table.get("time").and_then(|f| read_time(f, duration));
                let (formula, groups) = read_formula(that, spawns)?;
                Claim::That {
                    formula,
                    groups,
                    time,
                }
            }
            (None, Some(player)) => read_seen(player, table, spawns)?,
            _ => return (table.whole).fail("an `expect` needs either `that` or `seen_by`"),
        };
        Some(Expectation { line, claim })
    });
    expectations.collect()
}

fn read_time(field: Field, duration: Duration) -> Option<Duration> {
    let time = Some(field.duration(DURATION_MAX)?).filter(|&time| time <= duration);
    time.or_else(|| field.expected(format!("within the match, which lasts {duration:?}")))
}

/// A condition, and the groups that it names.
fn read_formula(field: Field, spawns: &Spawns) -> Option<(String, Vec<usize>)> {
    let (formula, rules) = (field.text()?, spawns.rules?);
    let named: BTreeSet<_> = Query::words(formula)
        .filter_map(|it| spawns.find(it))
        .collect();
    let (groups, names): (Vec<_>, Vec<_>) = (named.into_iter())
        .filter_map(|group| Some((group, spawns.groups[group].unit_name()?)))
        .unzip();
    match Query::compile(rules, formula, &names) {
        Ok(query) if query.is_condition() => return Some((formula.to_owned(), groups)),
        Ok(_) => return field.expected("a condition, such as \"mob.health == 70\""),
        Err(_) if field.source.is_full() => return None,
        Err(_) => {}
    }
    // With every name in scope, the error can suggest the one that was meant.
    let names: Vec<_> = spawns.groups.iter().filter_map(Group::unit_name).collect();
    let error = Query::compile(rules, formula, &names).err()?;
    let word = formula.get(error.span.clone());
    if let Some(group) = (spawns.groups.iter()).find(|g| g.count > 1 && g.name.as_deref() == word) {
        let (name, count) = (word?, group.count);
        return field.fail(format!(
            "`{name}` is {count} units, and a formula needs one"
        ));
    }
    // A string with escapes does not appear in the file as it reads, so all of it is marked.
    let whole = field.value.span();
    let span = match field.source.text?[whole.clone()].find(formula) {
        Some(at) => whole.start + at + error.span.start..whole.start + at + error.span.end,
        None => whole,
    };
    field.source.report(span, error.message, error.help);
    None
}

fn read_seen(player: Field, table: Table, spawns: &Spawns) -> Option<Claim> {
    table.forbid(
        &["time"],
        "does not go with `seen_by`, which covers the whole run",
    );
    let numbers = Count::NUMBERS.into_iter();
    let numbers = numbers.filter_map(|count| Some((table.get(count.key())?, count)));
    let cues = table.get("cues").into_iter().flat_map(Field::entries);
    let cues = cues.filter_map(|cue| {
        let name = cue.known::<CueTypeId>(cue.key, "cue", spawns.rules)?;
        Some((cue, Count::Cue(name)))
    });
    let counts: Vec<_> = (numbers.chain(cues))
        .filter_map(|(field, count)| Some((count, field.whole(0..=u64::MAX)?)))
        .collect();
    let group = spawns.group(player)?;
    if !spawns.groups[group].player {
        let help = "give its spawn `player = true`".to_owned();
        return player.fail_with("only a player sees numbers", Some(help));
    }
    if counts.is_empty() {
        player.warn("this expectation cannot fail: it has no count, such as `confirmed`");
    }
    Some(Claim::Seen { group, counts })
}

impl Group {
    /// The name by which a formula knows this group's unit, if it has just one.
    pub(crate) fn unit_name(&self) -> Option<&str> {
        self.name.as_deref().filter(|_| self.count == 1)
    }
}

//! What a key means, what a name is, and what an ability deals.

use std::ops::RangeInclusive;
use std::sync::Arc;

use foreshock::content::editor::Symbol;
use foreshock::content::{Pack, Query as Formula, Severity};
use foreshock::{AbilityId, Rules, Settings, Spawn, Team, UnitId, UnitTypeId, Vec3, World};
use serde_json::{Value, json};

use super::protocol::Lines;
use super::requests::Query;

/// Lines of a definition that are quoted, and reasons that are given for what is not predicted.
const LINES_MAX: usize = 12;

pub fn hover(query: &Query<'_>, _: &Value) -> Result<Value, String> {
    let Query {
        index,
        file,
        offset,
        ..
    } = query;
    let (location, text) = match (
        index.occurrence_at(*file, *offset),
        index.keyword_at(*file, *offset),
    ) {
        (Some(name), _) => {
            let parts: Vec<_> = name.symbols.iter().map(|it| describe(query, it)).collect();
            (&name.location, parts.join("\n\n---\n\n"))
        }
        (None, Some((location, about))) => (location, about.to_owned()),
        (None, None) => return Ok(Value::Null),
    };
    let range = Lines::new(&index.files()[*file].1).range(&location.bytes);
    Ok(json!({ "contents": { "kind": "markdown", "value": text }, "range": range }))
}

fn describe(query: &Query<'_>, symbol: &Symbol) -> String {
    let mut paragraphs = vec![format!("{} `{}`", symbol.kind, symbol.name)];
    let pack = query.project.pack_for(query.file_name());
    match symbol.kind {
        "ability" => match pack.compile() {
            Ok(rules) => {
                paragraphs.extend(preview(&Arc::new(rules), &symbol.name));
                paragraphs.push(prediction(query, &pack, symbol));
            }
            Err(_) => {
                paragraphs.push("What it deals shows once the pack has no errors.".to_owned())
            }
        },
        "const" => paragraphs.extend(constant(&pack, &symbol.name)),
        _ => paragraphs.extend(symbol.about()),
    }
    paragraphs.extend(source(query, symbol));
    paragraphs.join("\n\n")
}

/// The lines of a definition, unless the cursor is on them already.
fn source(query: &Query<'_>, symbol: &Symbol) -> Option<String> {
    let all = query.index.occurrences_of(std::slice::from_ref(symbol));
    let at = &all.into_iter().find(|it| it.is_definition)?.location;
    let text = &query.index.files()[at.file].1;
    let start = text[..at.bytes.start]
        .rfind('\n')
        .map_or(0, |newline| newline + 1);
    let count = if text[start..].starts_with('[') {
        LINES_MAX
    } else {
        1
    };
    let is_own =
        |&(index, line): &(usize, &str)| index == 0 || !line.is_empty() && !line.starts_with('[');
    let lines = text[start..]
        .lines()
        .enumerate()
        .take_while(is_own)
        .take(count);
    // Indented, so that nothing in a pack's text can end the block and become markup.
    let quoted: Vec<_> = lines
        .map(|(_, line)| format!("    {}", line.replace('\r', " ")))
        .collect();
    let is_here = at.file == query.file && (at.bytes.start..=at.bytes.end).contains(&query.offset);
    (!is_here).then(|| quoted.join("\n"))
}

fn constant(pack: &Pack, name: &str) -> Option<String> {
    let rules = pack.compile().ok()?;
    let formula = Formula::compile(&rules, name, &[]).ok()?;
    let value = World::new(rules.into(), Settings::seeded(0))
        .ok()?
        .evaluate(&formula, &[]);
    Some(format!("It comes to {}.", value as f32))
}

/// A world with a unit of the first type that has the ability, or else of any type.
fn caster(rules: &Arc<Rules>, ability: AbilityId) -> Option<(World, UnitId)> {
    let mut world = World::new(Arc::clone(rules), Settings::seeded(0)).ok()?;
    let spawn = |kind| Spawn::new(kind, Team(1), Vec3::ZERO);
    let knows = |kind: &UnitTypeId| {
        let unit = world.spawn(spawn(*kind)).ok().and_then(|it| {
            world
                .view()
                .unit(it)
                .map(|it| it.abilities().any(|it| it == ability))
        });
        unit == Some(true)
    };
    let kind = rules.all().find(knows).or(rules.all().next())?;
    let mut world = World::new(Arc::clone(rules), Settings::seeded(0)).ok()?;
    let unit = world.spawn(spawn(kind)).ok()?;
    // Its passives arrive with the first step.
    world.step(&mut ());
    Some((world, unit))
}

fn preview(rules: &Arc<Rules>, name: &str) -> Option<String> {
    let ability = rules.find(name)?;
    let (world, unit) = caster(rules, ability)?;
    let view = world.view();
    let unit = view.unit(unit)?;
    let preview = unit.preview(ability, None)?;
    let amount = |(range, what): (RangeInclusive<u32>, &str)| match range.into_inner() {
        (_, 0) => None,
        (low, high) if low == high => Some(format!("**{low}** {what}")),
        (low, high) => Some(format!("**{low} to {high}** {what}")),
    };
    let amounts = [
        (preview.damage, "damage"),
        (preview.effect_damage, "damage through effects"),
        (preview.healing, "healing"),
        (preview.effect_healing, "healing through effects"),
    ];
    let amounts: Vec<_> = amounts.into_iter().filter_map(amount).collect();
    let deals = if amounts.is_empty() {
        "no damage or healing".to_owned()
    } else {
        amounts.join(", ")
    };
    let caster = rules.name(unit.unit_type());
    Some(format!(
        "Cast by `{caster}` on a plain unit beside it: {deals}."
    ))
}

/// The notes of `check` that lie in the ability or in what it leads to.
fn prediction(query: &Query<'_>, pack: &Pack, ability: &Symbol) -> String {
    let (index, reach) = (&query.index, query.index.reach(ability));
    let mut reasons = Vec::new();
    let lines: Vec<_> = index.files().iter().map(|it| Lines::new(&it.1)).collect();
    for note in pack
        .check()
        .iter()
        .filter(|it| it.severity() == Severity::Note)
    {
        let file = index.files().iter().position(|it| it.0 == note.file());
        let owner = file.and_then(|file| index.owner_at(file, lines[file].bytes_of(note).start));
        if let Some(owner) = owner.filter(|owner| reach.contains(owner)) {
            reasons.push(format!(
                "- in {} `{}`, {}",
                owner.kind,
                owner.name,
                note.message()
            ));
        }
    }
    reasons.truncate(LINES_MAX);
    match reasons.is_empty() {
        true => "It is fully predicted.".to_owned(),
        false => format!("It is not fully predicted:\n\n{}", reasons.join("\n")),
    }
}

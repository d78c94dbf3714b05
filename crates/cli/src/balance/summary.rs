//! The results of `balance`, for people.

use std::io::{self, Write};

use foreshock_lab::balance::{Balance, Figures, Measure, Side, Variant};

use super::format::{self, AMOUNTS, FigureRef, letter, mean};
use super::table::{self, Cell};
use crate::style::{FAINT, HEADING, NOTABLE};

/// The length of a bar for all of a side's damage.
const BAR: f64 = 20.0;

pub fn write(out: &mut impl Write, scenario: &str, balance: &Balance) -> io::Result<()> {
    let setting = format::setting(balance);
    writeln!(out, "{HEADING}{scenario}{HEADING:#}: {setting}")?;
    let (baseline, compared) = (&balance.variants[0], balance.variants.len() > 1);
    if compared {
        for (index, variant) in balance.variants.iter().enumerate() {
            writeln!(
                out,
                "  {HEADING}{}{HEADING:#}  {}",
                letter(index),
                variant.name
            )?;
        }
    }
    outcomes(out, balance)?;
    for (index, variant) in balance.variants.iter().enumerate() {
        let lead = compared.then(|| format!("{}: ", letter(index)));
        writeln!(
            out,
            "  {}{}",
            lead.unwrap_or_default(),
            format::verdict(variant)
        )?;
    }
    for side in &baseline.sides {
        abilities(out, side, if compared { " in A" } else { "" })?;
    }
    for (index, variant) in balance.variants.iter().enumerate().skip(1) {
        changes(out, baseline, variant, letter(index))?;
    }
    let method = "Means for one match, with 95% intervals. Those who draw share the win.";
    writeln!(out, "\n{FAINT}{method}{FAINT:#}")?;
    if compared {
        writeln!(out, "{FAINT}{}{FAINT:#}", format::method(balance))?;
    }
    Ok(())
}

fn figure(figures: &Figures, measure: Measure) -> Cell {
    Cell::Figure(format::estimate(measure, figures[&measure].estimate))
}

fn outcomes(out: &mut impl Write, balance: &Balance) -> io::Result<()> {
    use Measure::{Deaths, DrawRate, Kills, TimeToKill, WinRate};
    let mut rows = Vec::new();
    for index in 0..balance.variants[0].sides.len() {
        for (place, variant) in balance.variants.iter().enumerate() {
            let Side { name, figures, .. } = &variant.sides[index];
            let name = match balance.variants.len() {
                1 => name.clone(),
                _ => format!("{name} in {}", letter(place)),
            };
            let draws = format::number(DrawRate, mean(&figures[&DrawRate]));
            let mut row = vec![Cell::plain(name), figure(figures, WinRate)];
            row.push(Cell::Figure([draws, String::new()]));
            row.extend([Kills, Deaths, TimeToKill].map(|it| figure(figures, it)));
            rows.push(row);
        }
    }
    let heads = [WinRate, DrawRate, Kills, Deaths, TimeToKill].map(format::measure);
    table::write(out, &[&["Who wins"], &heads[..]].concat(), &rows)
}

fn abilities(out: &mut impl Write, side: &Side, suffix: &str) -> io::Result<()> {
    if side.abilities.is_empty() {
        return Ok(());
    }
    let occurs = |measure: &Measure| mean(&side.figures[measure]) > 0.0;
    let amounts = AMOUNTS.into_iter().filter(occurs);
    let measures: Vec<_> = [Measure::Casts].into_iter().chain(amounts).collect();
    let total = mean(&side.figures[&Measure::Damage]);
    let row = |name: String, figures: &Figures| {
        let cell = |measure: &Measure| match figures.get(measure) {
            Some(it) if mean(it) > 0.0 => figure(figures, *measure),
            _ => Cell::plain(""),
        };
        Vec::from_iter(
            [Cell::plain(name)]
                .into_iter()
                .chain(measures.iter().map(cell)),
        )
    };
    let mut rows = Vec::new();
    for ability in format::ranked(side)
        .into_iter()
        .map(|it| &side.abilities[it])
    {
        let mut cells = row(format::ability(ability), &ability.figures);
        let share = mean(&ability.figures[&Measure::Damage]) / total;
        cells.push(if ability.figures.values().all(|it| mean(it) == 0.0) {
            Cell::Text(NOTABLE, "never cast".to_owned())
        } else if share > 0.0 {
            let bar = "■".repeat((share * BAR).round() as usize);
            Cell::plain(format!("{:3.0}% {bar}", 100.0 * share).trim_end())
        } else {
            Cell::plain("")
        });
        rows.push(cells);
    }
    if measures.len() > 1 {
        rows.push(
            [
                row("in all".to_owned(), &side.figures),
                vec![Cell::plain("")],
            ]
            .concat(),
        );
    }
    let title = format!("{}{suffix}", side.name);
    let mut heads = vec![title.as_str()];
    heads.extend(measures.iter().map(|&it| format::measure(it)));
    heads.push(if total > 0.0 { "share of damage" } else { "" });
    table::write(out, &heads, &rows)
}

fn changes(
    out: &mut impl Write,
    baseline: &Variant,
    variant: &Variant,
    letter: char,
) -> io::Result<()> {
    let changes = format::changes(baseline, variant);
    let row = |&(before, entry): &(_, FigureRef)| {
        let value = |it| {
            Cell::Figure([
                format::estimate(entry.measure, it)[0].clone(),
                String::new(),
            ])
        };
        let change = entry.figure.change.map(|it| it.estimate);
        vec![
            Cell::plain(format!("{}: {}", entry.side.name, entry.label())),
            value(before),
            value(entry.figure.estimate),
            Cell::Figure(format::difference(
                entry.measure,
                change.unwrap_or_default(),
            )),
            match entry.is_real() {
                true => Cell::Text(NOTABLE, "real".to_owned()),
                false => Cell::Text(FAINT, "could be chance".to_owned()),
            },
        ]
    };
    let heads = [
        &format!("From A to {letter}"),
        "A",
        &letter.to_string(),
        "change",
        "",
    ];
    table::write(out, &heads, &changes.iter().map(row).collect::<Vec<_>>())?;
    match changes.iter().any(|change| change.1.is_real()) {
        true => writeln!(out, "  Any other difference could be chance."),
        false => writeln!(out, "  No difference is real."),
    }
}

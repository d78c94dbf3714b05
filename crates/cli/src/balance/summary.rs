//! The results of `balance`, for people.

use std::io::{self, Write};

use foreshock_lab::balance::{Balance, Figures, Measure, Named, Side, Variant};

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
        let suffix = if compared { " in A" } else { "" };
        if !side.dummy {
            abilities(out, side, suffix)?;
        }
        let title = |what: &str| format!("{what} {}{suffix}", side.name);
        named(out, &title("Effects on"), &side.effects, &[Measure::Uptime])?;
        let measures = [Measure::Spent, Measure::Wasted];
        named(out, &title("Resources of"), &side.resources, &measures)?;
    }
    for (index, variant) in balance.variants.iter().enumerate().skip(1) {
        changes(out, baseline, variant, letter(index))?;
    }
    let mut method = "Means for one match, with 95% intervals.".to_owned();
    if baseline.sides.iter().any(format::competes) {
        method += " Those who draw share the win.";
    }
    writeln!(out, "\n{FAINT}{method}{FAINT:#}")?;
    if compared {
        writeln!(out, "{FAINT}{}{FAINT:#}", format::method(balance))?;
    }
    Ok(())
}

fn figure(figures: &Figures, measure: Measure) -> Cell {
    Cell::Figure(format::estimate(measure, figures[&measure].estimate))
}

/// A row for each side that is no dummy, in each variant.
fn outcomes(out: &mut impl Write, balance: &Balance) -> io::Result<()> {
    use Measure::{Deaths, Dps, DrawRate, Kills, TimeToKill, WinRate};
    let mut sides = balance.variants.iter().flat_map(|it| &it.sides);
    let (title, measures): (_, &[_]) = match sides.any(format::competes) {
        true => (
            "Who wins",
            &[WinRate, DrawRate, Kills, Deaths, TimeToKill, Dps],
        ),
        false => ("Against a dummy", &[Dps, Kills, TimeToKill]),
    };
    let mut rows = Vec::new();
    for index in 0..balance.variants[0].sides.len() {
        for (place, variant) in balance.variants.iter().enumerate() {
            let side = &variant.sides[index];
            let name = match balance.variants.len() {
                1 => side.name.clone(),
                _ => format!("{} in {}", side.name, letter(place)),
            };
            let cell = |&measure: &Measure| {
                let [mean, interval] = format::estimate(measure, side.figures[&measure].estimate);
                Cell::Figure([
                    mean,
                    if measure == DrawRate {
                        String::new()
                    } else {
                        interval
                    },
                ])
            };
            if !side.dummy {
                rows.push(row(name, measures.iter().map(cell)));
            }
        }
    }
    table::write(out, &heads(title, measures), &rows)
}

fn row(name: String, cells: impl Iterator<Item = Cell>) -> Vec<Cell> {
    [Cell::plain(name)].into_iter().chain(cells).collect()
}

fn heads<'a>(title: &'a str, measures: &[Measure]) -> Vec<&'a str> {
    let measures = measures.iter().map(|&it| format::measure(it));
    [title].into_iter().chain(measures).collect()
}

fn named(
    out: &mut impl Write,
    title: &str,
    list: &[Named],
    measures: &[Measure],
) -> io::Result<()> {
    let cells = |it: &Named| {
        row(
            it.name.clone(),
            measures.iter().map(|&m| figure(&it.figures, m)),
        )
    };
    match list {
        [] => Ok(()),
        _ => table::write(
            out,
            &heads(title, measures),
            &Vec::from_iter(list.iter().map(cells)),
        ),
    }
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
        row(name, measures.iter().map(cell))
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
    let mut heads = heads(&title, &measures);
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

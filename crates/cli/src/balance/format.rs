//! How figures are listed and worded, in the table and on the page alike.

use foreshock_lab::balance::{Ability, Balance, Credit, Estimate, Figure, Measure, Side, Variant};

use crate::style::{count, plural};

/// The measures of an ability that are amounts of health, in the order shown.
pub const AMOUNTS: [Measure; 3] = [Measure::Damage, Measure::Healing, Measure::FriendlyFire];

/// A figure with the side, ability and measure that it belongs to.
#[derive(Clone, Copy)]
pub struct FigureRef<'a> {
    pub side: &'a Side,
    pub ability: Option<&'a Ability>,
    pub measure: Measure,
    pub figure: &'a Figure,
}

impl FigureRef<'_> {
    /// Such as "fireball damage", or "win rate" for the side as a whole.
    pub fn label(&self) -> String {
        match self.ability {
            Some(it) => format!("{} {}", ability(it), measure(self.measure)),
            None => measure(self.measure).to_owned(),
        }
    }

    pub fn is_real(&self) -> bool {
        self.figure.change.is_some_and(|change| change.real)
    }
}

/// Every figure of a variant, in an order that all variants share.
pub fn figures_of(variant: &Variant) -> impl Iterator<Item = FigureRef<'_>> {
    variant.sides.iter().flat_map(|side| {
        let abilities = side.abilities.iter().map(|it| (Some(it), &it.figures));
        let owners = [(None, &side.figures)].into_iter().chain(abilities);
        owners.flat_map(move |(ability, figures)| {
            figures.iter().map(move |(&measure, figure)| FigureRef {
                side,
                ability,
                measure,
                figure,
            })
        })
    })
}

/// A variant's win rates and real changes, each paired with the baseline's estimate. Win rates come
/// first, then sides' figures, then abilities'.
pub fn changes<'a>(baseline: &'a Variant, variant: &'a Variant) -> Vec<(Estimate, FigureRef<'a>)> {
    let before = figures_of(baseline).map(|entry| entry.figure.estimate);
    let mut changes: Vec<_> = (before.zip(figures_of(variant)))
        .filter(|(_, entry)| entry.is_real() || entry.measure == Measure::WinRate)
        .collect();
    changes.sort_by_key(|(_, it)| (it.measure != Measure::WinRate, it.ability.is_some()));
    changes
}

/// A side's abilities, by falling damage and then healing, as indices.
pub fn ranked(side: &Side) -> Vec<usize> {
    let amounts = |index: usize| AMOUNTS.map(|it| mean(&side.abilities[index].figures[&it]));
    let mut order: Vec<_> = (0..side.abilities.len()).collect();
    order.sort_by(|&a, &b| (amounts(b).partial_cmp(&amounts(a))).expect("means are finite"));
    order
}

/// Its mean, or 0 if it has none.
pub fn mean(figure: &Figure) -> f64 {
    figure.estimate.mean.unwrap_or(0.0)
}

/// What a variant is called for short.
pub fn letter(index: usize) -> char {
    char::from(b'A' + index as u8)
}

/// Such as "1,000 matches of 60 s at 30 Hz, seeds 1 to 1,000".
pub fn setting(balance: &Balance) -> String {
    let (runs, first) = (balance.runs, &balance.variants[0]);
    let mut text = count(runs) + if runs == 1 { " match" } else { " matches" };
    let timing = |variant: &Variant| (variant.duration_s, variant.tick_rate);
    if balance
        .variants
        .iter()
        .all(|it| timing(it) == timing(first))
    {
        text += &format!(" of {} s at {} Hz", first.duration_s, first.tick_rate);
    }
    if balance.variants.len() > 1 {
        text += &format!(" for each of {} variants", balance.variants.len());
    }
    let (seed, last) = (first.seed, first.seed.wrapping_add(runs - 1));
    match runs {
        1 => format!("{text}, seed {seed}"),
        _ => format!("{text}, seeds {seed} to {last}"),
    }
}

/// What the win rates of a variant come to, in a sentence.
pub fn verdict(variant: &Variant) -> String {
    let [_, _, ..] = variant.sides[..] else {
        return "There is only one side, so it always wins.".to_owned();
    };
    let rate = |side: &Side| side.figures[&Measure::WinRate].estimate;
    let lead = |side: &&Side| rate(side).low.unwrap_or(0.0) / side.even_rate;
    let lag = |side: &&Side| rate(side).high.unwrap_or(1.0) / side.even_rate;
    let sides = || variant.sides.iter();
    let ahead = sides().max_by(|a, b| lead(a).total_cmp(&lead(b)));
    let behind = sides().min_by(|a, b| lag(a).total_cmp(&lag(b)));
    let (side, word) = match (ahead, behind) {
        (Some(side), _) if lead(&side) > 1.0 => (side, "more"),
        (_, Some(side)) if lag(&side) < 1.0 => (side, "less"),
        _ => return "Every side's interval covers an even share of the wins.".to_owned(),
    };
    let even = number(Measure::WinRate, side.even_rate);
    format!(
        "{} wins {word} than an even share, which is {even}.",
        side.name
    )
}

/// What "real" means here.
pub fn method(balance: &Balance) -> String {
    let tests = plural(balance.comparisons as u64, "comparison");
    format!("A real change passes a paired test at 5%, corrected for {tests}.")
}

pub fn measure(measure: Measure) -> &'static str {
    match measure {
        Measure::WinRate => "win rate",
        Measure::DrawRate => "draws",
        Measure::TimeToKill => "time to kill",
        Measure::FriendlyFire => "friendly fire",
        other => other.name(),
    }
}

/// What an ability's row stands for, as in JSON.
pub fn kind(kind: Credit) -> &'static str {
    match kind {
        Credit::Ability => "ability",
        Credit::Summon => "summon",
        Credit::Effect => "effect",
        _ => "other",
    }
}

pub fn ability(ability: &Ability) -> String {
    match ability.kind {
        Credit::Summon | Credit::Effect => format!("{} ({})", ability.name, kind(ability.kind)),
        _ => ability.name.clone(),
    }
}

/// A value of a measure, in its unit and to the digits that a designer would use.
pub fn number(measure: Measure, value: f64) -> String {
    let unit = match measure {
        Measure::TimeToKill => " s",
        _ if measure.is_rate() => "%",
        _ => "",
    };
    number_without_unit(measure, value) + unit
}

fn number_without_unit(measure: Measure, value: f64) -> String {
    if measure.is_rate() {
        // Rounded twice, so that a float's last bit cannot tell one side's gain from another's loss.
        format!("{:.1}", (1e9 * value).round() / 1e7)
    } else if AMOUNTS.contains(&measure) {
        let tenths = (10.0 * value).round() as u64;
        format!("{}.{}", count(tenths / 10), tenths % 10)
    } else {
        format!("{value:.2}")
    }
}

/// A mean, and its interval as "±0.12" or, for a rate, "(46.9 to 53.1)".
pub fn estimate(measure: Measure, estimate: Estimate) -> [String; 2] {
    let Some(mean) = estimate.mean else {
        return ["none".to_owned(), String::new()];
    };
    let interval = match estimate.low.zip(estimate.high) {
        Some((low, high)) if measure.is_rate() => {
            format!(
                "({} to {})",
                number_without_unit(measure, low),
                number_without_unit(measure, high)
            )
        }
        Some((_, high)) => format!("±{}", number_without_unit(measure, high - mean)),
        None => String::new(),
    };
    [number(measure, mean), interval]
}

/// A difference with its sign, and its interval. A rate's is in points.
pub fn difference(measure: Measure, estimate: Estimate) -> [String; 2] {
    let mean = estimate.mean.unwrap_or(0.0);
    let sign = if mean < 0.0 { '-' } else { '+' };
    let size = match measure.is_rate() {
        true => number_without_unit(measure, mean.abs()) + " points",
        false => number(measure, mean.abs()),
    };
    let ends = estimate.low.zip(estimate.high);
    let margin =
        ends.map(|(low, high)| number_without_unit(measure, (high - mean).max(mean - low)));
    [
        format!("{sign}{size}"),
        margin.map_or_else(String::new, |it| format!("±{it}")),
    ]
}

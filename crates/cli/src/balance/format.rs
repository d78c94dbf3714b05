//! How figures are listed and worded, in the table and on the page alike.

use foreshock_lab::balance::{
    Ability, Balance, Credit, Estimate, Figure, Measure, Named, Side, Variant,
};

use crate::style::{count, plural};

/// The measures of an ability that are amounts of health, in the order shown.
pub const AMOUNTS: [Measure; 3] = [Measure::Damage, Measure::Healing, Measure::FriendlyFire];

/// What in a side a figure is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Ability(&'a Ability),
    Effect(&'a Named),
    Resource(&'a Named),
}

impl<'a> Subject<'a> {
    /// Its name and kind, as in CSV.
    pub fn name_and_kind(self) -> (&'a str, &'static str) {
        match self {
            Self::Ability(it) => (&it.name, kind(it.kind)),
            Self::Effect(it) => (&it.name, "effect"),
            Self::Resource(it) => (&it.name, "resource"),
        }
    }
}

/// A figure with the side, subject and measure that it belongs to.
#[derive(Clone, Copy)]
pub struct FigureRef<'a> {
    pub side: &'a Side,
    /// `None` for the side as a whole.
    pub subject: Option<Subject<'a>>,
    pub measure: Measure,
    pub figure: &'a Figure,
}

impl FigureRef<'_> {
    /// Such as "fireball damage", or "win rate" for the side as a whole.
    pub fn label(&self) -> String {
        match self.subject {
            Some(Subject::Ability(it)) => format!("{} {}", ability(it), measure(self.measure)),
            Some(it) => format!("{} {}", it.name_and_kind().0, measure(self.measure)),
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
        let abilities = side
            .abilities
            .iter()
            .map(|it| (Subject::Ability(it), &it.figures));
        let effects = side
            .effects
            .iter()
            .map(|it| (Subject::Effect(it), &it.figures));
        let resources = side
            .resources
            .iter()
            .map(|it| (Subject::Resource(it), &it.figures));
        let parts = abilities.chain(effects).chain(resources);
        let parts = parts.map(|(subject, figures)| (Some(subject), figures));
        let owners = [(None, &side.figures)].into_iter().chain(parts);
        owners.flat_map(move |(subject, figures)| {
            figures.iter().map(move |(&measure, figure)| FigureRef {
                side,
                subject,
                measure,
                figure,
            })
        })
    })
}

/// Whether a side has a win rate, which a dummy has not, nor a side that fights only dummies.
pub fn competes(side: &Side) -> bool {
    side.figures[&Measure::WinRate].estimate.mean.is_some()
}

/// The measure that a side is judged by.
pub fn headline(side: &Side) -> Option<Measure> {
    match competes(side) {
        true => Some(Measure::WinRate),
        false => (!side.dummy).then_some(Measure::Dps),
    }
}

/// A variant's headline figures and real changes, each paired with the baseline's estimate.
/// Headlines come first, then sides' figures, then the rest.
pub fn changes<'a>(baseline: &'a Variant, variant: &'a Variant) -> Vec<(Estimate, FigureRef<'a>)> {
    let before = figures_of(baseline).map(|entry| entry.figure.estimate);
    let is_headline = |entry: &FigureRef| headline(entry.side) == Some(entry.measure);
    let mut changes: Vec<_> = (before.zip(figures_of(variant)))
        .filter(|(before, entry)| entry.is_real() || (is_headline(entry) && before.mean.is_some()))
        .collect();
    changes.sort_by_key(|(_, it)| (!is_headline(it), it.subject.is_some()));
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
    if !variant.sides.iter().any(competes) {
        return match variant.sides.iter().find(|side| !side.dummy) {
            Some(side) => {
                let dps = number(Measure::Dps, mean(&side.figures[&Measure::Dps]));
                format!(
                    "{} deals {dps} damage a second to a training dummy.",
                    side.name
                )
            }
            None => "Nobody fights: give a spawn a `bot` or an `[[input]]`.".to_owned(),
        };
    }
    let rate = |side: &Side| side.figures[&Measure::WinRate].estimate;
    let lead = |side: &&Side| rate(side).low.unwrap_or(0.0) / side.even_rate;
    let lag = |side: &&Side| rate(side).high.unwrap_or(1.0) / side.even_rate;
    let sides = || variant.sides.iter().filter(|side| competes(side));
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
        Measure::Dps => "damage a second",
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
    } else if AMOUNTS.contains(&measure) || matches!(measure, Measure::Spent | Measure::Wasted) {
        let tenths = (10.0 * value).round() as u64;
        format!("{}.{}", count(tenths / 10), tenths % 10)
    } else {
        format!("{value:.2}")
    }
}

/// A mean, and its interval as "±0.12" or, for a win rate, "(46.9 to 53.1)".
pub fn estimate(measure: Measure, estimate: Estimate) -> [String; 2] {
    let Some(mean) = estimate.mean else {
        return ["none".to_owned(), String::new()];
    };
    let interval = match estimate.low.zip(estimate.high) {
        Some((low, high)) if measure.is_outcome() => {
            format!(
                "({} to {})",
                number_without_unit(measure, low),
                number_without_unit(measure, high)
            )
        }
        Some((low, high)) => {
            format!(
                "±{}",
                number_without_unit(measure, (high - mean).max(mean - low))
            )
        }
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

//! `balance --csv`: one figure a row.

use std::io;

use foreshock_lab::balance::Balance;

use super::format;

#[derive(serde::Serialize)]
struct Row {
    variant: String,
    side: String,
    ability: Option<String>,
    kind: Option<&'static str>,
    measure: &'static str,
    mean: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    change: Option<f64>,
    change_low: Option<f64>,
    change_high: Option<f64>,
    p: Option<f64>,
    real: Option<bool>,
}

pub fn render(balance: &Balance) -> io::Result<Vec<u8>> {
    // Quotes keep a name in one cell where a spreadsheet also splits at semicolons or tabs.
    let mut builder = csv::WriterBuilder::new();
    let mut sheet = (builder.quote_style(csv::QuoteStyle::NonNumeric)).from_writer(Vec::new());
    for variant in &balance.variants {
        for entry in format::figures_of(variant) {
            let (estimate, change) = (entry.figure.estimate, entry.figure.change);
            let difference = change.map(|it| it.estimate).unwrap_or_default();
            sheet.serialize(Row {
                variant: text(&variant.name),
                side: text(&entry.side.name),
                ability: entry.subject.map(|it| text(it.name_and_kind().0)),
                kind: entry.subject.map(|it| it.name_and_kind().1),
                measure: entry.measure.name(),
                mean: estimate.mean,
                low: estimate.low,
                high: estimate.high,
                change: difference.mean,
                change_low: difference.low,
                change_high: difference.high,
                p: change.map(|it| it.p),
                real: change.map(|it| it.real),
            })?;
        }
    }
    sheet.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Puts an apostrophe before what a spreadsheet could take for a formula, a number or a truth value.
fn text(name: &str) -> String {
    let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let is_value = ["true", "false"].contains(&&*name.to_lowercase());
    let guard = if is_word && !is_value { "" } else { "'" };
    format!("{guard}{name}")
}

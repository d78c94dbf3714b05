//! Charts as rows that share an axis: a label, a plot and the figure in words.
//!
//! Plots are placed across in percent and down in pixels, so they fit any width and their text
//! keeps its size.

use maud::{Markup, html};

use super::scale::{Scale, label, round_up};

/// The most rows in one chart. More could not be read.
const ROWS_MAX: usize = 80;
/// The height of a row with one mark, and of one with columns, in pixels.
const LOW: f64 = 26.0;
const TALL: f64 = 84.0;
/// Room above the tallest column for the label of its scale.
const HEADROOM: f64 = 20.0;

pub struct Row {
    pub label: Markup,
    pub plot: Plot,
    pub value: Markup,
}

pub struct Plot {
    height: f64,
    marks: Markup,
}

/// Rows above an axis with this title.
pub fn chart(scale: Scale, title: &str, rows: impl Iterator<Item = Row>) -> Markup {
    let mut rows = rows.fuse();
    let shown: Vec<_> = rows.by_ref().take(ROWS_MAX).collect();
    let left_out = rows.count();
    html! {
        figure {
            @for row in shown {
                div.row {
                    div.label { (row.label) }
                    svg.plot height=(row.plot.height) aria-hidden="true" {
                        @for (value, _) in scale.ticks() { (upright("grid", scale, value)) }
                        (row.plot.marks)
                    }
                    div.value { (row.value) }
                }
            }
            figcaption.row {
                svg.plot.axis height="20" aria-hidden="true" {
                    @for (value, label) in scale.ticks() { text x=(scale.at(value)) y="15" { (label) } }
                }
                span { (title) }
            }
            @if left_out > 0 { p.note { (left_out) " more rows are left out. --json has them all." } }
        }
    }
}

/// A figure, with its interval or share in fainter text.
pub fn value([number, detail]: [String; 2]) -> Markup {
    html! { b { (number) } " " (detail) }
}

fn upright(class: &str, scale: Scale, value: f64) -> Markup {
    let x = scale.at(value);
    html! { line class=(class) x1=(x) x2=(x) y2="100%" {} }
}

impl Plot {
    pub fn new() -> Self {
        Self {
            height: LOW,
            marks: html! {},
        }
    }

    fn and(self, marks: Markup) -> Self {
        let marks = html! { (self.marks) (marks) };
        Self { marks, ..self }
    }

    /// Adds a bar from 0.
    pub fn bar(self, scale: Scale, class: &str, value: f64) -> Self {
        self.and(
            html! { rect class=(class) y="6" height="14" rx="2" width=(scale.span(0.0, value)) {} },
        )
    }

    /// Adds an interval, if there is one.
    pub fn whisker(self, scale: Scale, ends: Option<(f64, f64)>) -> Self {
        let ends = ends.map(|(low, high)| [scale.at(low), scale.at(high)]);
        self.and(html! {
            @if let Some([low, high]) = &ends {
                g.whisker {
                    line x1=(low) x2=(high) y1="13" y2="13" {}
                    @for x in [low, high] { line x1=(x) x2=(x) y1="8" y2="18" {} }
                }
            }
        })
    }

    /// Adds a point.
    pub fn dot(self, scale: Scale, class: &str, value: f64) -> Self {
        self.and(html! { circle class=(class) cx=(scale.at(value)) cy="13" r="4.5" {} })
    }

    /// Adds a dashed line to compare with.
    pub fn rule(self, scale: Scale, value: f64) -> Self {
        self.and(upright("rule", scale, value))
    }

    /// Columns of one width, the first from 0, under a labelled line at `top`.
    pub fn columns(scale: Scale, class: &str, (width, heights): (f64, &[f64]), top: &Top) -> Self {
        let columns = heights.iter().enumerate().filter(|it| *it.1 > 0.0);
        let marks = html! {
            line.grid x2="100%" y1=(HEADROOM) y2=(HEADROOM) {}
            text.top x="4" y=(HEADROOM - 4.0) { (label(top.value)) (top.unit) }
            g class={ "columns " (class) } {
                @for (index, height) in columns {
                    @let from = index as f64 * width;
                    @let height = ((TALL - HEADROOM) * height / top.value).max(1.5);
                    rect x=(scale.at(from)) width=(scale.span(from, from + width))
                        y=(format!("{:.1}", TALL - height)) height=(format!("{height:.1}")) {}
                }
            }
            line.floor x2="100%" y1=(TALL) y2=(TALL) {}
        };
        Self {
            height: TALL,
            marks,
        }
    }
}

/// The vertical scale of columns.
pub struct Top {
    value: f64,
    unit: &'static str,
}

impl Top {
    /// A round value at or above these heights. `unit` follows it directly.
    pub fn over<'a>(heights: impl IntoIterator<Item = &'a f64>, unit: &'static str) -> Self {
        let tallest = heights.into_iter().copied().fold(0.0, f64::max);
        let tallest = if tallest > 0.0 { tallest } else { 1.0 };
        let step = round_up(tallest / 5.0);
        let value = (tallest / step - 1e-9).ceil() * step;
        Self { value, unit }
    }
}

/// The percentage of some counted values in each bin of a scale from 0. The last takes any beyond.
pub fn histogram(scale: Scale, width: f64, counts: impl Iterator<Item = (f64, u64)>) -> Vec<f64> {
    let mut bins = vec![0.0; (scale.high / width - 1e-9).ceil().max(1.0) as usize];
    let last = bins.len() - 1;
    for (value, count) in counts {
        bins[((value / width + 1e-9) as usize).min(last)] += count as f64;
    }
    let total = bins.iter().sum::<f64>().max(1.0);
    bins.iter().map(|count| 100.0 * count / total).collect()
}

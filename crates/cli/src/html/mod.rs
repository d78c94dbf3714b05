//! What the pages of `--html` share. `maud` escapes all text, and a page loads and runs nothing.

pub mod chart;
mod file;
mod scale;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use file::PageFile;
pub use scale::{Scale, round_up};

const STYLE: &str = include_str!("report.css");
const ICON: &str = include_str!("../../page/icon.svg");
/// Letters of a name. Content sets no bound, and a page repeats names many times.
const NAME_MAX: usize = 120;

/// A whole page for one command's results on a scenario.
pub fn page(command: &str, scenario: &str, setting: &[String], body: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (scenario) " · foreshock " (command) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.command { (PreEscaped(ICON)) "foreshock " (command) }
                    h1 { (scenario) }
                    @for line in setting { p.note { (line) } }
                }
                main { (body) }
                footer { "Foreshock " (env!("CARGO_PKG_VERSION")) }
            }
        }
    }
}

/// A headed panel, with a sentence or two on how to read it.
pub fn section(title: &str, note: &str, body: &Markup) -> Markup {
    html! { section { h2 { (title) } p.note { (note) } (body) } }
}

/// A headline figure.
pub fn tile(label: &str, value: &str, detail: &str) -> Markup {
    html! { li { span { (clip(label)) } strong { (value) } span { (detail) } } }
}

/// A name, cut short if it is very long.
pub fn clip(name: &str) -> String {
    match name.char_indices().nth(NAME_MAX) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}

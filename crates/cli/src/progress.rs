//! Shows the progress of a long job on standard error.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::output::tell;

/// A job that ends sooner shows nothing.
const SHOW_AFTER: Duration = Duration::from_millis(700);
/// The time between lines where there is no terminal to draw a bar on.
const LINE_PERIOD: Duration = Duration::from_secs(5);

/// A bar on a terminal, and an occasional line in a log. It goes away when dropped.
pub struct Progress {
    label: String,
    total: u64,
    since: Instant,
    terminal: bool,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(label: &str, total: u64) -> Self {
        Self {
            label: label.to_owned(),
            total: total.max(1),
            since: Instant::now(),
            terminal: stderr().is_terminal(),
            bar: None,
        }
    }

    pub fn set(&mut self, done: u64) {
        if let Some(bar) = &self.bar {
            bar.set_position(done);
        } else if self.terminal && self.since.elapsed() > SHOW_AFTER {
            let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%, {eta} left");
            let bar = ProgressBar::new(self.total).with_message(self.label.clone());
            self.bar = Some(bar.with_style(style.expect("the template is valid")));
        } else if self.since.elapsed() > LINE_PERIOD {
            self.since = Instant::now();
            tell!("{}: {}%", self.label, 100 * done / self.total);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

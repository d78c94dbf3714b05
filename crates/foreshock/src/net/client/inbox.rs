//! The receiving end of the reliable stream, which puts reports back in order.

use std::collections::VecDeque;

use crate::limits::BACKLOG_MAX;
use crate::net::wire::reports::Report;

#[derive(Debug, Default)]
pub(super) struct Inbox {
    /// The sequence number of the front of `window`.
    first: u64,
    /// Undelivered reports, with gaps for those still to come.
    window: VecDeque<Option<Report>>,
}

impl Inbox {
    pub fn starting_at(first: u64) -> Self {
        Self {
            first,
            window: VecDeque::new(),
        }
    }

    /// The sequence number of the first report that has not been delivered.
    pub fn next(&self) -> u64 {
        self.first
    }

    /// Ignores a report that was delivered already, or is further ahead than a server can be.
    pub fn insert(&mut self, sequence: u64, report: Report) {
        let index = sequence
            .checked_sub(self.first)
            .filter(|index| *index <= BACKLOG_MAX as u64);
        if let Some(index) = index.map(|index| index as usize) {
            self.window.resize(self.window.len().max(index + 1), None);
            self.window[index] = Some(report);
        }
    }

    pub fn pop(&mut self) -> Option<Report> {
        let report = self.window.pop_front_if(|report| report.is_some())?;
        self.first += 1;
        report
    }
}

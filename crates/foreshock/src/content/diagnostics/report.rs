//! Collects problems during a load, and places them in their files.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::limits::{ERRORS_MAX, REMARKS_MAX};
use crate::rules::step::Site;

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::content) struct Span {
    pub file: u16,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: u16, bytes: Range<usize>) -> Self {
        let (start, end) = (bytes.start as u32, bytes.end as u32);
        Self { file, start, end }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A failure whose error has been recorded already, so the caller only has to stop.
#[derive(Clone, Copy, Debug)]
pub(in crate::content) struct Reported;

struct File {
    name: String,
    text: String,
    line_starts: Vec<u32>,
}

/// The problems of one load. One that is found twice, as in a definition and in each that extends
/// it, is kept once.
#[derive(Default)]
pub(in crate::content) struct Report {
    files: Vec<File>,
    problems: BTreeMap<(Severity, Span), BTreeMap<String, Option<String>>>,
    counts: [usize; 3],
    /// Lines with a syntax error. Other errors there are only its consequences, and are dropped.
    unreadable: BTreeSet<(u16, u32)>,
    has_given_up: bool,
    /// The places, outermost first, that use the named steps or formula being compiled. A problem
    /// inside one names them too.
    pub uses: Vec<Span>,
}

impl Report {
    pub fn add_file(&mut self, name: &str, text: &str) -> u16 {
        let newlines = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        self.files.push(File {
            name: name.to_owned(),
            text: text.to_owned(),
            line_starts: std::iter::once(0).chain(newlines).collect(),
        });
        (self.files.len() - 1) as u16
    }

    pub fn file_names(&self) -> Vec<Box<str>> {
        self.files.iter().map(|file| (*file.name).into()).collect()
    }

    pub fn file_name(&self, span: Span) -> &str {
        &self.files[usize::from(span.file)].name
    }

    pub fn site(&self, span: Span) -> Site {
        let starts = &self.files[usize::from(span.file)].line_starts;
        Site {
            file: span.file,
            line: starts.partition_point(|&start| start <= span.start) as u32,
        }
    }

    /// `FILE:LINE`, for a message that points at a second place.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.file_name(span), self.site(span).line)
    }

    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    pub fn error_count(&self) -> usize {
        self.counts[Severity::Error as usize]
    }

    /// Records that a file cannot be parsed at all. Its definitions are missing, so checking the
    /// other files would give false errors.
    pub fn give_up(&mut self) {
        self.has_given_up = true;
    }

    pub fn has_given_up(&self) -> bool {
        self.has_given_up
    }

    /// Whether further errors are dropped, so that there is no point in looking for them.
    pub fn is_full(&self) -> bool {
        self.is_full_of(Severity::Error)
    }

    fn is_full_of(&self, severity: Severity) -> bool {
        let errors = severity == Severity::Error;
        self.counts[severity as usize] > if errors { ERRORS_MAX } else { REMARKS_MAX }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>, help: impl Help) {
        self.add(Severity::Error, span, message.into(), help);
    }

    pub fn syntax_error(&mut self, span: Span, message: &str, help: impl Help) {
        self.error(span, message, help);
        self.unreadable.insert((span.file, self.site(span).line));
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>, help: impl Help) {
        self.add(Severity::Warning, span, message.into(), help);
    }

    pub fn note(&mut self, span: Span, message: impl Into<String>) {
        self.add(Severity::Note, span, message.into(), ());
    }

    pub fn add(&mut self, severity: Severity, span: Span, message: String, help: impl Help) {
        let line = (span.file, self.site(span).line);
        if self.is_full_of(severity) || self.unreadable.contains(&line) {
            return;
        }
        let here = self.problems.get(&(severity, span));
        if here.is_some_and(|here| here.contains_key(&message)) {
            return;
        }
        let mut help = help.text();
        // The outermost use gives the hook, and the innermost the arguments.
        let mut uses = Vec::from_iter(self.uses.last().into_iter().chain(self.uses.first()));
        uses.dedup();
        if !uses.is_empty() {
            let places: Vec<_> = uses.into_iter().map(|it| self.place(*it)).collect();
            let used = format!("used at {}", places.join(", from "));
            help = Some(help.map_or(format!("this is {used}"), |help| format!("{help} ({used})")));
        }
        self.counts[severity as usize] += 1;
        self.problems
            .entry((severity, span))
            .or_default()
            .insert(message, help);
    }

    /// Everything at least as severe as `least`: the worst first, then in the order of the files.
    pub fn diagnostics(&self, least: Severity) -> Diagnostics {
        let mut diagnostics = Diagnostics::new();
        let mut problems = self.problems.iter().peekable();
        while let Some((&(severity, span), here)) = problems.next_if(|(at, _)| at.0 <= least) {
            let file = &self.files[usize::from(span.file)];
            let line = self.site(span).line as usize;
            let from = file.line_starts[line - 1] as usize;
            let bytes = span.bytes().start - from..span.bytes().end.saturating_sub(from);
            let new = |message| Diagnostic::of_file(&file.name, message).with_severity(severity);
            for (message, help) in here {
                let found = new(message.as_str()).at(line, &file.text[from..], bytes.clone());
                diagnostics.push(help.iter().fold(found, Diagnostic::with_help));
            }
            let last = problems.peek().is_none_or(|(next, _)| next.0 != severity);
            if last && self.is_full_of(severity) {
                diagnostics.push(new("there may be more of these: the list stops here"));
            }
        }
        diagnostics
    }
}

/// A suggestion, or `()` for none. A closure runs only for a problem that is kept, because a
/// search for a similar name reads every name.
pub(in crate::content) trait Help {
    fn text(self) -> Option<String>;
}

impl Help for () {
    fn text(self) -> Option<String> {
        None
    }
}

impl Help for &str {
    fn text(self) -> Option<String> {
        Some(self.to_owned())
    }
}

impl Help for String {
    fn text(self) -> Option<String> {
        Some(self)
    }
}

impl Help for Option<String> {
    fn text(self) -> Option<String> {
        self
    }
}

impl<F: FnOnce() -> String> Help for F {
    fn text(self) -> Option<String> {
        Some(self())
    }
}

//! Problems found in users' files, as values that print the way rustc's do.

use std::fmt;
use std::ops::{Deref, Range};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::secret::holds_secret;

/// Bytes of a long line kept on each side of a problem's start.
const EXCERPT_BYTES: usize = 200;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The content does not load.
    Error,
    /// It loads, but probably does not do what was meant.
    Warning,
    /// It is fine, but clients will wait for the server there.
    Note,
}

/// One problem, with its place and, often, a suggestion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    file: String,
    excerpt: Option<Box<Excerpt>>,
    message: String,
    help: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: usize,
    column: usize,
    text: String,
    marked: Range<usize>,
}

impl Excerpt {
    /// `source` starts at the beginning of line number `line`, which holds the start of `span`.
    fn new(line: usize, source: &str, span: Range<usize>) -> Self {
        let start = source.floor_char_boundary(span.start);
        let from = source.floor_char_boundary(start.saturating_sub(EXCERPT_BYTES));
        let to = source.floor_char_boundary(start + EXCERPT_BYTES);
        let to = start + source[start..to].find(['\r', '\n']).unwrap_or(to - start);
        let end = source.floor_char_boundary(span.end).clamp(start, to);
        Self {
            line,
            column: source[..start].chars().count() + 1,
            text: source[from..to].to_owned(),
            marked: start - from..end - from,
        }
    }
}

impl Diagnostic {
    /// An error about the bytes `span` of a file's `text`. If the file holds a server's key or a
    /// connect token, the error says that instead and quotes nothing.
    pub fn error(file: &str, text: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        if let Err(refusal) = Self::refuse_secret(file, text) {
            return refusal;
        }
        let before = &text[..text.floor_char_boundary(span.start)];
        let line = before.matches('\n').count() + 1;
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let span = span.start - line_start..span.end.saturating_sub(line_start);
        Self::of_file(file, message).at(line, &text[line_start..], span)
    }

    /// An error that quotes nothing, if `text` holds a key or a token.
    pub(in crate::content) fn refuse_secret(file: &str, text: &str) -> Result<(), Self> {
        let message = "this file seems to hold a key or a connect token, so none of it is shown";
        match holds_secret(text) {
            true => Err(Self::of_file(file, message)),
            false => Ok(()),
        }
    }

    /// An error about a file as a whole.
    pub fn of_file(file: &str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            file: file.to_owned(),
            excerpt: None,
            message: message.into(),
            help: None,
        }
    }

    /// Adds a suggestion.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Makes it a warning.
    #[cfg(feature = "unstable")]
    #[must_use]
    pub fn into_warning(self) -> Self {
        self.with_severity(Severity::Warning)
    }

    pub(in crate::content) fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    pub(in crate::content) fn at(mut self, line: usize, source: &str, span: Range<usize>) -> Self {
        self.excerpt = Some(Box::new(Excerpt::new(line, source, span)));
        self
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The name under which the file was read or added.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1, unless the problem is with the whole file.
    pub fn line(&self) -> Option<usize> {
        self.excerpt.as_ref().map(|excerpt| excerpt.line)
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> Option<usize> {
        self.excerpt.as_ref().map(|excerpt| excerpt.column)
    }

    /// How many characters of its line are at fault.
    #[cfg(feature = "unstable")]
    pub fn length(&self) -> usize {
        let marked = self.excerpt.as_ref().map(|it| &it.text[it.marked.clone()]);
        marked.map_or(0, |text| text.chars().count())
    }

    /// What is wrong. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The text that `Display` gives, in ANSI colours.
    pub fn to_ansi(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let group = Group::with_title(level.primary_title(&self.message));
        let origin = Origin::path(&self.file);
        let group = match self.excerpt.as_deref() {
            None => group.element(origin),
            Some(excerpt) => {
                let snippet = Snippet::source(&excerpt.text)
                    .line_start(excerpt.line)
                    .annotation(AnnotationKind::Primary.span(excerpt.marked.clone()));
                // The renderer counts columns from the start of the text that it is given.
                if excerpt.text[..excerpt.marked.start].chars().count() + 1 == excerpt.column {
                    group.element(snippet.path(&self.file))
                } else {
                    let origin = origin.line(excerpt.line).char_column(excerpt.column);
                    group.element(origin).element(snippet)
                }
            }
        };
        let help = self.help.as_deref();
        let help = help.map(|help| Level::HELP.message(help.replace(char::is_control, " ")));
        renderer.render(&[group.elements(help)])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Diagnostic {}

/// A list of problems. `Debug` prints it as `Display` does, so that an `unwrap` is readable.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one at the end.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// Whether any of them stops the content from loading.
    pub fn has_errors(&self) -> bool {
        self.iter().any(|found| found.severity == Severity::Error)
    }
}

impl Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<T: IntoIterator<Item = Diagnostic>>(diagnostics: T) -> Self {
        Self(Vec::from_iter(diagnostics))
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<T: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: T) {
        self.0.extend(diagnostics);
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n\n" };
            write!(f, "{gap}{diagnostic}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostics {}

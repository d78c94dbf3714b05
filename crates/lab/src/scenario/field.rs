//! Typed reading of TOML values. A value that does not fit is noted as a problem and read as
//! `None`, so that one pass finds every problem in a file.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Duration;

use foreshock::content::{self, Diagnostic};
use foreshock::{Definition, Rules};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::limits::PROBLEMS_MAX;

/// Where values come from, and where their problems go.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The file's name, or a flag as it was typed.
    pub name: &'a str,
    /// The file's text. A flag has none.
    pub text: Option<&'a str>,
    pub problems: &'a RefCell<Vec<Diagnostic>>,
    pub warnings: &'a RefCell<Vec<Diagnostic>>,
}

impl Source<'_> {
    /// Whether further problems are dropped, so that there is no point in describing them.
    pub fn is_full(self) -> bool {
        self.problems.borrow().len() >= PROBLEMS_MAX
    }

    pub fn report(self, span: Range<usize>, message: impl Display, help: Option<String>) {
        if self.is_full() {
            return;
        }
        let problem = match self.text {
            Some(text) => Diagnostic::error(self.name, text, span, message.to_string()),
            None => Diagnostic::of_file(self.name, message.to_string()),
        };
        self.problems.borrow_mut().push(match help {
            Some(help) => problem.with_help(help),
            None => problem,
        });
    }
}

/// Advice for an unknown word: the nearest known one, or else a short list of them.
fn advice<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<String> {
    let known: Vec<_> = known.into_iter().collect();
    if let Some(near) = content::suggest(word, known.iter().copied()) {
        return Some(format!("did you mean `{near}`?"));
    }
    let listed = (1..=16).contains(&known.len());
    listed.then(|| format!("expected one of `{}`", known.join("`, `")))
}

/// One value, and the key that it stands under.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub key: &'a str,
    pub value: &'a Spanned<DeValue<'a>>,
    pub source: Source<'a>,
}

impl<'a> Field<'a> {
    pub fn fail<T>(self, message: impl Display) -> Option<T> {
        self.fail_with(message, None)
    }

    pub fn fail_with<T>(self, message: impl Display, help: Option<String>) -> Option<T> {
        self.source.report(self.value.span(), message, help);
        None
    }

    pub fn warn(self, message: impl Display) {
        let mut warnings = self.source.warnings.borrow_mut();
        if let Some(text) = self.source.text.filter(|_| warnings.len() < PROBLEMS_MAX) {
            let (name, span) = (self.source.name, self.value.span());
            warnings.push(Diagnostic::error(name, text, span, message.to_string()).into_warning());
        }
    }

    /// Reports an unknown name, with the nearest of the known ones.
    pub fn unknown<'k, T>(
        self,
        message: impl Display,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<T> {
        if self.source.is_full() {
            return None;
        }
        self.fail_with(message, advice(name, known))
    }

    pub fn expected<T>(self, what: impl Display) -> Option<T> {
        self.fail(format!("`{}` must be {what}", self.key))
    }

    pub fn as_text(self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    pub fn text(self) -> Option<&'a str> {
        self.as_text().or_else(|| self.expected("text in quotes"))
    }

    /// A path that starts from `folder`. Scenarios move between systems, so either slash separates
    /// folders.
    pub fn path(self, folder: &Path) -> Option<PathBuf> {
        Some(folder.join(self.text()?.replace('\\', "/")))
    }

    pub fn switch(self) -> Option<bool> {
        let word = self.as_text().map(|text| text.trim().to_ascii_lowercase());
        let value = self.value.get_ref().as_bool();
        (value.or_else(|| word?.parse().ok())).or_else(|| self.expected("true or false"))
    }

    fn as_integer(self) -> Option<i128> {
        match self.value.get_ref() {
            DeValue::Integer(n) => i128::from_str_radix(n.as_str(), n.radix()).ok(),
            DeValue::String(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    fn as_number(self) -> Option<f64> {
        match self.value.get_ref() {
            DeValue::Float(number) => number.as_str().parse().ok(),
            DeValue::String(text) => content::parse_fraction(text).ok(),
            _ => self.as_integer().map(|integer| integer as f64),
        }
    }

    pub fn number(self, range: RangeInclusive<f64>) -> Option<f64> {
        let (min, max) = (range.start(), range.end());
        let number = self.as_number().filter(|number| range.contains(number));
        number.or_else(|| self.expected(format!("a number from {min} to {max}")))
    }

    pub fn whole(self, range: RangeInclusive<u64>) -> Option<u64> {
        let (min, max) = (range.start(), range.end());
        let exact = |number: &f64| number.fract() == 0.0;
        let integer = (self.as_integer()).or_else(|| Some(self.as_number().filter(exact)? as i128));
        integer
            .and_then(|integer| u64::try_from(integer).ok())
            .filter(|whole| range.contains(whole))
            .or_else(|| self.expected(format!("a whole number from {min} to {max}")))
    }

    /// A share, written `"2%"` or `0.02`. A bare 1 could mean either 1% or all, so it is refused.
    pub fn share(self, range: RangeInclusive<f64>) -> Option<f64> {
        let bare = !self.as_text().is_some_and(|text| text.contains('%'));
        let (min, max) = (range.start() * 100.0, range.end() * 100.0);
        let message = format!("`{}` must be a percentage from {min}% to {max}%", self.key);
        match self.as_number() {
            Some(share) if range.contains(&share) && !(bare && share == 1.0) => Some(share),
            Some(number) if bare && (min..=max).contains(&number) => {
                self.fail_with(message, Some(format!("write \"{number}%\"")))
            }
            _ => self.fail(message),
        }
    }

    pub fn duration(self, max: Duration) -> Option<Duration> {
        let Some(text) = self.as_text() else {
            return self.expected("a duration with its unit, such as \"150ms\" or \"2s\"");
        };
        match content::parse_duration(text) {
            Ok(duration) if duration <= max => Some(duration),
            Ok(_) => self.expected(format!("at most {max:?}")),
            Err(error) => self.fail_with(error.message, error.help),
        }
    }

    /// A duration that may not be 0.
    pub fn period(self, max: Duration) -> Option<Duration> {
        let period = Some(self.duration(max)?).filter(|period| !period.is_zero());
        period.or_else(|| self.expected("longer than 0"))
    }

    /// The name of a definition. Without rules, which failed to load, any name passes.
    pub fn name<I: Definition>(self, kind: &str, rules: Option<&Rules>) -> Option<String> {
        self.known::<I>(self.text()?, kind, rules)
    }

    /// As [`name`](Self::name), for a name that stands elsewhere, such as in the key.
    pub fn known<I: Definition>(
        self,
        name: &str,
        kind: &str,
        rules: Option<&Rules>,
    ) -> Option<String> {
        if let Some(rules) = rules.filter(|rules| rules.find::<I>(name).is_none()) {
            let known = rules.all::<I>().map(|id| rules.name(id));
            return self.unknown(format!("unknown {kind} `{name}`"), name, known);
        }
        Some(name.to_owned())
    }

    /// A list of exactly `N` numbers. `shape` shows how to write it.
    pub fn numbers<const N: usize>(
        self,
        shape: &str,
        range: RangeInclusive<f64>,
    ) -> Option<[f32; N]> {
        if (self.value.get_ref().as_array()).is_none_or(|items| items.len() != N) {
            return self.expected(format!("{N} numbers: {shape}"));
        }
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(self.list(N)) {
            *number = item.number(range.clone())? as f32;
        }
        Some(numbers)
    }

    pub fn list(self, max: usize) -> Vec<Self> {
        let items = match self.value.get_ref() {
            DeValue::Array(items) if items.len() <= max => Some(items),
            DeValue::Array(_) => {
                self.fail(format!("`{}` may have at most {max} entries", self.key))
            }
            DeValue::Table(_) => self.expected(format!("a list of tables: [[{}]]", self.key)),
            _ => self.expected("a list"),
        };
        let items = items.into_iter().flatten();
        items.map(|value| Self { value, ..self }).collect()
    }

    /// The entries of a table whose keys are names.
    pub fn entries(self) -> impl Iterator<Item = Self> {
        let table = (self.value.get_ref().as_table()).or_else(|| self.expected("a table"));
        table.into_iter().flatten().map(move |(key, value)| Self {
            key: key.get_ref(),
            value,
            source: self.source,
        })
    }

    /// A table that may hold only these keys.
    pub fn table(self, keys: &[&str]) -> Option<Table<'a>> {
        let entries = (self.value.get_ref().as_table()).or_else(|| self.expected("a table"))?;
        for key in entries.keys() {
            let word: &str = key.get_ref();
            if !keys.contains(&word) {
                let message = format!("unknown key `{word}` in `{}`", self.key);
                let help = advice(word, keys.iter().copied());
                self.source.report(key.span(), message, help);
            }
        }
        Some(Table {
            entries,
            whole: self,
        })
    }
}

/// A table whose keys have been checked.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    entries: &'a DeTable<'a>,
    pub whole: Field<'a>,
}

impl<'a> Table<'a> {
    pub fn get(self, key: &'a str) -> Option<Field<'a>> {
        find(self.entries, key, self.whole.source)
    }

    pub fn need(self, key: &'a str) -> Option<Field<'a>> {
        let missing = || format!("this `{}` needs `{key}`", self.whole.key);
        self.get(key).or_else(|| self.whole.fail(missing()))
    }

    /// Replaces `slot` if the key is there and its value is sound.
    pub fn update<T>(self, key: &'a str, slot: &mut T, read: impl FnOnce(Field<'a>) -> Option<T>) {
        if let Some(value) = self.get(key).and_then(read) {
            *slot = value;
        }
    }

    /// Reports each of `keys` that is present, since it means nothing here.
    pub fn forbid(self, keys: &[&'a str], reason: &str) {
        for field in keys.iter().filter_map(|key| self.get(key)) {
            field.fail::<()>(format!("`{}` {reason}", field.key));
        }
    }
}

pub fn find<'a>(table: &'a DeTable<'a>, key: &'a str, source: Source<'a>) -> Option<Field<'a>> {
    let value = table.get(key)?;
    Some(Field { key, value, source })
}

//! The lines that lead up to a step. Many consequences share one beginning, so a story is a list
//! that points backwards.

use std::fmt;
use std::sync::Arc;

use crate::UnitId;

/// Lines in one story. A rebound that never ends would otherwise never be freed; past it, a story
/// keeps its beginning and its newest lines.
const LINES_MAX: usize = 96;
const ENDS_KEPT: usize = 24;
/// Encloses a unit's id in a line until its label is known. It occurs in no name or printable text.
const FENCE: char = '\0';

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub depth: usize,
    pub text: String,
}

/// A unit in the text of a [`Line`].
pub(super) struct UnitName(pub UnitId);

impl fmt::Display for UnitName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{FENCE}{}{FENCE}", self.0.to_bits())
    }
}

impl Line {
    pub fn labelled(&self, label: &dyn Fn(UnitId) -> Arc<str>) -> String {
        let mut text = "  ".repeat(self.depth);
        for (index, piece) in self.text.split(FENCE).enumerate() {
            let unit = piece.parse().ok().and_then(UnitId::from_bits);
            match unit.filter(|_| index % 2 == 1) {
                Some(unit) => text.push_str(&label(unit)),
                None => text.push_str(piece),
            }
        }
        text
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Story(Option<Arc<Link>>);

#[derive(Debug)]
struct Link {
    before: Story,
    line: Line,
    length: usize,
}

impl Story {
    pub fn push(&mut self, line: Line) {
        if self.len() == LINES_MAX {
            let mut lines = self.lines();
            let gap = Line {
                depth: 0,
                text: "...".into(),
            };
            lines.splice(ENDS_KEPT..LINES_MAX - ENDS_KEPT, [gap]);
            *self = Self::default();
            lines.into_iter().for_each(|line| self.push(line));
        }
        let (before, length) = (self.clone(), self.len() + 1);
        self.0 = Some(Arc::new(Link {
            before,
            line,
            length,
        }));
    }

    fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.length)
    }

    /// Oldest first.
    pub fn lines(&self) -> Vec<Line> {
        let links = std::iter::successors(self.0.as_ref(), |link| link.before.0.as_ref());
        let mut lines: Vec<_> = links.map(|link| link.line.clone()).collect();
        lines.reverse();
        lines
    }
}

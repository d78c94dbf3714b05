//! What can be told of a TOML file from its tokens alone, without the memory that parsing takes.

use std::collections::BTreeSet;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::content::diagnostics::suggest::suggest;
use crate::content::keys::{SCENARIO, section_names, top_level_names};

/// What a `.toml` file is, judged by its top-level keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Part of a pack.
    Content,
    /// It has a `[match]` table.
    Scenario,
    /// It has no `[match]`, but keys that content cannot have. It is an error in a pack, and it
    /// may be a scenario with a mistake in it.
    Unclear,
    /// It has keys, and none is or resembles one of ours. A pack leaves it out.
    Foreign,
}

/// Settings of other tools that are often kept beside content. Some have keys that resemble ours,
/// such as Cargo's `[patch]`.
const TOOL_FILES: [&str; 8] = [
    "Cargo.toml",
    "clippy.toml",
    "deny.toml",
    "pyproject.toml",
    "rust-toolchain.toml",
    "rustfmt.toml",
    "taplo.toml",
    "tombi.toml",
];

/// Whether the name is that of a well-known tool's settings, such as `Cargo.toml`.
pub fn is_tool_file(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    TOOL_FILES.iter().any(|it| it.eq_ignore_ascii_case(name))
}

impl FileKind {
    /// Classifies a file, even one with syntax errors.
    pub fn of(path: &str, text: &str) -> Self {
        let mut keys = top_level_keys(text);
        if keys.contains("match") {
            return Self::Scenario;
        }
        // Other tools have a `format` too.
        let has_format = keys.remove("format");
        let is_content = |key: &&str| *key == "host" || section_names().any(|it| it == *key);
        let is_ours = |key: &&str| is_content(key) || SCENARIO.key(key).is_some();
        let resembles_ours = |key: &&str| suggest(key, top_level_names()).is_some();
        if is_tool_file(path) && !keys.iter().any(is_ours) && (has_format || !keys.is_empty()) {
            Self::Foreign
        } else if keys.iter().all(is_content) {
            Self::Content
        } else if keys.iter().any(resembles_ours) {
            Self::Unclear
        } else {
            Self::Foreign
        }
    }
}

/// Whether the text has a `[match]` table, even if some other part of it is broken.
#[cfg(feature = "unstable")]
pub fn is_scenario(text: &str) -> bool {
    text.contains("match") && top_level_keys(text).contains("match")
}

/// The tokens that matter to a file's structure, with their text.
fn tokens(text: &str) -> impl Iterator<Item = (TokenKind, &str)> {
    let tokens = Source::new(text).lex();
    tokens.map(|it| (it.kind(), &text[it.span().start()..it.span().end()]))
}

fn next_depth(depth: usize, kind: TokenKind) -> usize {
    match kind {
        TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth + 1,
        TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth.saturating_sub(1),
        _ => depth,
    }
}

/// The first part of every table header, and of every key above the first header.
pub(super) fn top_level_keys(text: &str) -> BTreeSet<&str> {
    enum Position<'t> {
        LineStart,
        /// After a `[` that starts a line, which is a header unless it lies inside a list.
        Bracket {
            is_nested: bool,
        },
        /// After a word that starts a line above the first header.
        Key(&'t str),
        Elsewhere,
    }
    let mut keys = BTreeSet::new();
    let (mut position, mut depth, mut has_header) = (Position::LineStart, 0, false);
    for (kind, word) in tokens(text) {
        let name = match kind {
            TokenKind::Atom => Some(word),
            TokenKind::BasicString | TokenKind::LiteralString => {
                Some(word.trim_matches(['"', '\'']))
            }
            _ => None,
        };
        position = match (position, kind, name) {
            (_, TokenKind::Newline, _) => Position::LineStart,
            (same, TokenKind::Whitespace, _)
            | (same @ Position::Bracket { .. }, TokenKind::LeftSquareBracket, _) => same,
            (Position::LineStart, TokenKind::LeftSquareBracket, _) => Position::Bracket {
                is_nested: depth > 0,
            },
            // A bare `match` is no value, so the list around it must lack its closing bracket.
            (Position::Bracket { is_nested }, _, Some(name)) if !is_nested || word == "match" => {
                has_header = true;
                keys.insert(name);
                Position::Elsewhere
            }
            (Position::LineStart, _, Some(name)) if depth == 0 && !has_header => {
                Position::Key(name)
            }
            (Position::Key(name), TokenKind::Equals | TokenKind::Dot, _) => {
                keys.insert(name);
                Position::Elsewhere
            }
            _ => Position::Elsewhere,
        };
        depth = next_depth(depth, kind);
    }
    keys
}

/// An estimate, from above, of the memory that the TOML parser needs for a text.
///
/// The parser keeps every token twice, and gives even the smallest table a whole B-tree node.
pub(in crate::content) fn parser_bytes(text: &str) -> usize {
    const TOKEN: usize = 56;
    const VALUE: usize = 80;
    const LIST: usize = 240;
    const TABLE: usize = 1_100;
    let (mut bytes, mut depth, mut dots) = (0_usize, 0, 0_usize);
    let (mut is_line_start, mut is_header) = (true, false);
    for (kind, word) in tokens(text) {
        is_header |= is_line_start && depth == 0 && kind == TokenKind::LeftSquareBracket;
        let cost = match kind {
            TokenKind::LeftCurlyBracket => TABLE,
            TokenKind::LeftSquareBracket if !is_header => LIST,
            TokenKind::Comma => VALUE,
            // A dot makes a table in a key, which `=` ends, and none in a number.
            TokenKind::Equals => TABLE.saturating_mul(dots),
            TokenKind::Dot if is_header => TABLE,
            // Every `[ability.NAME]` shares the one table `ability`.
            TokenKind::RightSquareBracket if is_header && depth == 1 && dots == 0 => TABLE,
            TokenKind::Atom if is_header && dots == 0 && top_level_names().all(|it| it != word) => {
                TABLE
            }
            _ => 0,
        };
        bytes = bytes.saturating_add(TOKEN + cost);
        match kind {
            TokenKind::Dot => dots += 1,
            TokenKind::Newline => (dots, is_header) = (0, false),
            TokenKind::Comma | TokenKind::Equals => dots = 0,
            _ => {}
        }
        is_line_start =
            kind == TokenKind::Newline || is_line_start && kind == TokenKind::Whitespace;
        depth = next_depth(depth, kind);
    }
    bytes
}

//! Where a cursor is in a file's structure, told from its tokens, since the file may not parse.

use std::cell::LazyCell;

use toml_parser::Source;
use toml_parser::lexer::{Token, TokenKind};

use super::shape::{KeyRole, Shape};
use crate::content::keys::top_level_names;

pub(super) struct Cursor<'t> {
    /// The table whose key is being typed, or the value that is.
    pub shape: Shape,
    /// If a key is being typed, the keys that its table has already.
    pub siblings: Option<Vec<&'t str>>,
    /// If it is in a string, the text of that up to the cursor.
    pub string: Option<&'t str>,
    /// The section and name of the definition that it is in.
    pub owner: Option<(&'static str, &'t str)>,
    /// What would close the string and the brackets that are open at the cursor.
    pub closers: String,
}

/// An open table or list. The table under the latest header is the outermost.
#[derive(Clone, Copy)]
struct Level {
    shape: Shape,
    is_list: bool,
    /// Its first token.
    start: usize,
    /// The shape that the parts of a dotted key have led to so far, if there are any.
    key: Option<Shape>,
    is_in_value: bool,
}

struct Scanner<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    levels: Vec<Level>,
    is_in_header: bool,
    owner: Option<(&'static str, &'t str)>,
}

impl Level {
    fn new(shape: Shape, is_list: bool, start: usize) -> Self {
        Self {
            shape,
            is_list,
            start,
            key: None,
            is_in_value: is_list,
        }
    }

    fn value(&self) -> Shape {
        match self.is_list {
            true => self.shape.item(),
            false => self.key.unwrap_or(Shape::Unknown),
        }
    }
}

fn is_string(kind: TokenKind) -> bool {
    use TokenKind::{BasicString, LiteralString, MlBasicString, MlLiteralString};
    matches!(
        kind,
        BasicString | LiteralString | MlBasicString | MlLiteralString
    )
}

impl<'t> Cursor<'t> {
    /// `None` in a comment.
    pub fn at(text: &'t str, offset: usize) -> Option<Self> {
        let mut scanner = Scanner {
            text,
            tokens: Source::new(text).lex().into_vec(),
            levels: vec![Level::new(Shape::Root, false, 0)],
            is_in_header: false,
            owner: None,
        };
        let mut open_string = None;
        for index in 0..scanner.tokens.len() {
            let (kind, span) = (scanner.tokens[index].kind(), scanner.tokens[index].span());
            if span.start() >= offset {
                break;
            }
            let written = scanner.written(index);
            if is_string(kind) {
                let is_long = matches!(kind, TokenKind::MlBasicString | TokenKind::MlLiteralString);
                let (quote, inside) = written.split_at(if is_long { 3 } else { 1 });
                if offset < span.end() || offset == span.end() && !inside.ends_with(quote) {
                    open_string = Some((quote, text.get(span.start() + quote.len()..offset)?));
                    break;
                }
            } else if offset <= span.end() && kind == TokenKind::Comment {
                return None;
            } else if offset <= span.end() && kind == TokenKind::Atom {
                break;
            }
            scanner.take(index);
        }
        Some(scanner.finish(open_string))
    }
}

impl<'t> Scanner<'t> {
    fn written(&self, index: usize) -> &'t str {
        let span = self.tokens[index].span();
        &self.text[span.start()..span.end()]
    }

    fn name(&self, index: usize) -> &'t str {
        self.written(index).trim_matches(['"', '\''])
    }

    /// Whether a token opens a header. One of ours at the start of a line does even inside a list,
    /// which then lacks its closing bracket.
    fn opens_header(&self, index: usize) -> bool {
        let kind = |index: usize| self.tokens.get(index).map(Token::kind);
        let starts_line = index == 0 || kind(index - 1) == Some(TokenKind::Newline);
        let word = index + 1 + usize::from(kind(index + 1) == Some(TokenKind::LeftSquareBracket));
        kind(index) == Some(TokenKind::LeftSquareBracket)
            && starts_line
            && kind(word) == Some(TokenKind::Atom)
            && top_level_names().any(|name| name == self.written(word))
    }

    /// The keys of the table whose first token this is, also those after the cursor.
    fn keys_from(&self, start: usize) -> Vec<&'t str> {
        let (mut keys, mut depth, mut word) = (Vec::new(), 0_usize, None);
        for index in (start..self.tokens.len()).take_while(|&it| !self.opens_header(it)) {
            match self.tokens[index].kind() {
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket if depth == 0 => break,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth -= 1,
                TokenKind::Equals if depth == 0 => keys.extend(word.take()),
                TokenKind::Whitespace => {}
                _ => word = Some(self.name(index)),
            }
        }
        keys
    }

    fn take(&mut self, index: usize) {
        let (kind, is_outermost) = (self.tokens[index].kind(), self.levels.len() == 1);
        let level = self.levels[self.levels.len() - 1];
        let mut next = level;
        match kind {
            TokenKind::LeftSquareBracket if self.is_in_header => {}
            TokenKind::LeftSquareBracket
                if self.opens_header(index) || is_outermost && !level.is_in_value =>
            {
                (self.is_in_header, self.owner) = (true, None);
                self.levels.truncate(1);
                next = Level::new(Shape::Root, false, self.tokens.len());
            }
            TokenKind::Newline if self.is_in_header => {
                self.is_in_header = false;
                next = Level::new(level.value().item(), false, index);
            }
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                let is_list = kind == TokenKind::LeftSquareBracket;
                return self
                    .levels
                    .push(Level::new(level.value(), is_list, index + 1));
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket if !is_outermost => {
                self.levels.pop();
                return;
            }
            TokenKind::Newline if is_outermost => {
                next = Level::new(level.shape, false, level.start)
            }
            TokenKind::Comma if !is_outermost => {
                next = Level::new(level.shape, level.is_list, level.start)
            }
            TokenKind::Equals => next.is_in_value = true,
            _ if (kind == TokenKind::Atom || is_string(kind)) && !level.is_in_value => {
                let (table, name) = (level.key.map_or(level.shape, Shape::item), self.name(index));
                let siblings = LazyCell::new(|| self.keys_from(level.start));
                let has = |key: &str| key == name || level.key.is_none() && siblings.contains(&key);
                let (role, shape) = table.child(name, &has);
                if let KeyRole::Defines(section) = role {
                    self.owner = Some((section, name));
                }
                next.key = Some(shape);
            }
            _ => {}
        }
        let last = self.levels.len() - 1;
        self.levels[last] = next;
    }

    fn finish(self, open_string: Option<(&str, &'t str)>) -> Cursor<'t> {
        let level = self.levels[self.levels.len() - 1];
        let (shape, siblings) = match level.key {
            _ if level.is_in_value => (level.value(), None),
            Some(shape) => (shape.item(), Some(Vec::new())),
            None => (level.shape, Some(self.keys_from(level.start))),
        };
        let brackets = self.levels[1..]
            .iter()
            .rev()
            .map(|it| if it.is_list { "]" } else { "}" });
        Cursor {
            shape,
            siblings,
            string: open_string.map(|it| it.1),
            owner: self.owner,
            closers: open_string
                .map(|it| it.0)
                .into_iter()
                .chain(brackets)
                .collect(),
        }
    }
}

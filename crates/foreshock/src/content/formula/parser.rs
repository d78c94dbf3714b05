//! Parses a formula by precedence climbing.

use std::ops::Range;

use super::error::FormulaError;
use super::lexer::{Token, UNITS_HELP, tokens};
use crate::limits::{FORMULA_BYTES_MAX, FORMULA_DEPTH_MAX};
use crate::rules::formula::{Binary, Type, Unary};

pub(in crate::content) struct Expr<'t> {
    pub kind: ExprKind<'t>,
    pub span: Range<usize>,
    /// A bound on the depth of the compiled formula, which is evaluated by recursion.
    pub(super) depth: usize,
}

pub(in crate::content) enum ExprKind<'t> {
    Literal(f64, Type),
    /// A number written with `%`, as a fraction.
    Percent(f64),
    Name(&'t str),
    /// A unit and its stat or resource.
    Field(Box<Expr<'t>>, Word<'t>),
    Call(Word<'t>, Vec<Expr<'t>>),
    Prefix(Unary, Box<Expr<'t>>),
    Infix(Operator, Box<[Expr<'t>; 2]>),
}

#[derive(Clone)]
pub(in crate::content) struct Word<'t> {
    pub text: &'t str,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::content) enum Operator {
    And,
    Or,
    Arithmetic(Binary),
    Comparison(Binary),
}

const NOT_PRECEDENCE: u8 = 3;
const MINUS_PRECEDENCE: u8 = 7;

impl Operator {
    fn of(token: Token<'_>) -> Option<(Self, u8)> {
        Some(match token {
            Token::Word(word) if word.eq_ignore_ascii_case("or") => (Self::Or, 1),
            Token::Word(word) if word.eq_ignore_ascii_case("and") => (Self::And, 2),
            Token::Symbol("<") => (Self::Comparison(Binary::Less), 4),
            Token::Symbol("<=") => (Self::Comparison(Binary::LessOrEqual), 4),
            Token::Symbol("==") => (Self::Comparison(Binary::Equal), 4),
            Token::Symbol("!=") => (Self::Comparison(Binary::NotEqual), 4),
            Token::Symbol(">=") => (Self::Comparison(Binary::GreaterOrEqual), 4),
            Token::Symbol(">") => (Self::Comparison(Binary::Greater), 4),
            Token::Symbol("+") => (Self::Arithmetic(Binary::Add), 5),
            Token::Symbol("-") => (Self::Arithmetic(Binary::Subtract), 5),
            Token::Symbol("*") => (Self::Arithmetic(Binary::Multiply), 6),
            Token::Symbol("/") => (Self::Arithmetic(Binary::Divide), 6),
            _ => return None,
        })
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Comparison(_))
    }
}

impl<'t> Expr<'t> {
    /// The expression, if it is a bare name.
    pub fn word(&self) -> Option<Word<'t>> {
        let ExprKind::Name(text) = self.kind else {
            return None;
        };
        let span = self.span.clone();
        Some(Word { text, span })
    }

    /// The expressions directly inside it.
    pub fn operands(&self) -> &[Self] {
        match &self.kind {
            ExprKind::Literal(..) | ExprKind::Percent(_) | ExprKind::Name(_) => &[],
            ExprKind::Call(_, arguments) => arguments,
            ExprKind::Prefix(_, inner) | ExprKind::Field(inner, _) => std::slice::from_ref(inner),
            ExprKind::Infix(_, sides) => &**sides,
        }
    }

    /// Passes every bare name through `rename`.
    pub fn rename(&mut self, rename: &impl Fn(&'t str) -> &'t str) {
        match &mut self.kind {
            ExprKind::Literal(..) | ExprKind::Percent(_) => {}
            ExprKind::Name(text) => *text = rename(text),
            ExprKind::Call(_, arguments) => arguments.iter_mut().for_each(|it| it.rename(rename)),
            ExprKind::Prefix(_, inner) | ExprKind::Field(inner, _) => inner.rename(rename),
            ExprKind::Infix(_, sides) => sides.iter_mut().for_each(|it| it.rename(rename)),
        }
    }
}

type Parsed<T> = Result<T, FormulaError>;

pub(in crate::content) fn parse(text: &str) -> Parsed<Expr<'_>> {
    if text.len() > FORMULA_BYTES_MAX {
        let message = format!("a formula may be at most {FORMULA_BYTES_MAX} bytes long");
        return Err(
            FormulaError::new(0..text.len(), message).with_help("name its parts with `let`")
        );
    }
    let mut parser = Parser {
        text,
        tokens: tokens(text).collect(),
        next: 0,
    };
    let expr = parser.expr(0, 0)?;
    match parser.peek() {
        None => Ok(expr),
        Some(_) => Err(parser.expected("an operator or the end of the formula")),
    }
}

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<(Token<'t>, Range<usize>)>,
    next: usize,
}

impl<'t> Parser<'t> {
    fn peek(&self) -> Option<Token<'t>> {
        self.tokens.get(self.next).map(|(token, _)| *token)
    }

    fn span(&self) -> Range<usize> {
        let end = self.text.len()..self.text.len();
        self.tokens
            .get(self.next)
            .map_or(end, |(_, span)| span.clone())
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek() == Some(Token::Symbol(symbol));
        self.next += usize::from(found);
        found
    }

    /// Reads operators that bind at least as tightly as `least`.
    fn expr(&mut self, least: u8, nesting: usize) -> Parsed<Expr<'t>> {
        if nesting > FORMULA_DEPTH_MAX {
            return Err(too_deep(self.span()));
        }
        let start = self.span().start;
        let mut left = self.operand(nesting + 1)?;
        while let Some((operator, precedence)) = self.peek().and_then(Operator::of)
            && precedence >= least
        {
            self.next += 1;
            let right = self.expr(precedence + 1, nesting + 1)?;
            left = self.finish(start, ExprKind::Infix(operator, Box::new([left, right])))?;
        }
        Ok(left)
    }

    fn operand(&mut self, nesting: usize) -> Parsed<Expr<'t>> {
        let span = self.span();
        let token = self.peek().filter(|token| match token {
            Token::Symbol(symbol) => matches!(*symbol, "(" | "-" | "+"),
            _ => Operator::of(*token).is_none(),
        });
        let token = token.ok_or_else(|| self.expected("a number, a name or `(`"))?;
        self.next += 1;
        let kind = match token {
            Token::Number(share) if self.text[span.clone()].ends_with('%') => {
                ExprKind::Percent(share)
            }
            Token::Number(number) => ExprKind::Literal(number, Type::Number),
            Token::Seconds(seconds) => ExprKind::Literal(seconds, Type::Duration),
            Token::Symbol("+") => return self.expr(MINUS_PRECEDENCE, nesting),
            Token::Symbol("-") => ExprKind::Prefix(
                Unary::Negate,
                Box::new(self.expr(MINUS_PRECEDENCE, nesting)?),
            ),
            Token::Symbol(_) => {
                let inner = self.expr(0, nesting)?;
                return if self.eat(")") {
                    Ok(inner)
                } else {
                    Err(self.expected("`)`"))
                };
            }
            Token::Word(word) if word.eq_ignore_ascii_case("not") => {
                ExprKind::Prefix(Unary::Not, Box::new(self.expr(NOT_PRECEDENCE, nesting)?))
            }
            Token::Word(text) => {
                let name = Word {
                    text,
                    span: span.clone(),
                };
                let kind = self.after_name(name, nesting)?;
                self.maybe_field(span.start, kind)?
            }
        };
        self.finish(span.start, kind)
    }

    /// Takes the `.stat` that may follow a name or a call, which began at `start`.
    fn maybe_field(&mut self, start: usize, unit: ExprKind<'t>) -> Parsed<ExprKind<'t>> {
        if self.peek() != Some(Token::Symbol(".")) {
            return Ok(unit);
        }
        let unit = Box::new(self.finish(start, unit)?);
        self.next += 1;
        let Some(Token::Word(text)) = self.peek() else {
            return Err(self.expected("the name of a stat or resource"));
        };
        let span = self.span();
        self.next += 1;
        Ok(ExprKind::Field(unit, Word { text, span }))
    }

    fn after_name(&mut self, name: Word<'t>, nesting: usize) -> Parsed<ExprKind<'t>> {
        if !self.eat("(") {
            return Ok(ExprKind::Name(name.text));
        }
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.expr(0, nesting)?);
        }
        Ok(ExprKind::Call(name, arguments))
    }

    fn finish(&self, start: usize, kind: ExprKind<'t>) -> Parsed<Expr<'t>> {
        let span = start..self.tokens[self.next - 1].1.end;
        let deepest = |inner: &[Expr<'_>]| inner.iter().map(|expr| expr.depth).max().unwrap_or(0);
        let depth = match &kind {
            ExprKind::Literal(number, _) | ExprKind::Percent(number) if !number.is_finite() => {
                return Err(FormulaError::new(span, "this number is too large"));
            }
            ExprKind::Literal(..) | ExprKind::Percent(_) | ExprKind::Name(_) => 0,
            ExprKind::Field(unit, _) => unit.depth,
            ExprKind::Call(_, arguments) => deepest(arguments) + arguments.len(),
            ExprKind::Prefix(_, inner) => inner.depth + 1,
            ExprKind::Infix(_, sides) => deepest(&**sides) + 1,
        };
        if depth > FORMULA_DEPTH_MAX {
            return Err(too_deep(span));
        }
        Ok(Expr { kind, span, depth })
    }

    fn expected(&self, what: &str) -> FormulaError {
        let found = match &self.text[self.span()] {
            "" => "the end of the formula".to_owned(),
            written => format!("`{written}`"),
        };
        let mut error = FormulaError::new(self.span(), format!("expected {what}, found {found}"));
        error.help = self.syntax_hint().map(str::to_owned);
        error
    }

    /// Help for syntax from another language, such as `&&`, or for a decimal comma.
    fn syntax_hint(&self) -> Option<&'static str> {
        let previous = self.next.checked_sub(1).map(|index| &self.tokens[index]);
        let after_number = matches!(previous, Some((Token::Number(_), _)));
        let after_percent =
            previous.is_some_and(|(_, span)| self.text[span.clone()].ends_with('%'));
        Some(match self.peek()? {
            Token::Symbol("&&" | "&") => "write `and`",
            Token::Symbol("||" | "|") => "write `or`",
            Token::Symbol("!") => "write `not`",
            Token::Symbol("=") => "compare with `==`, `<=` or `>=`",
            Token::Symbol("^" | "**") => "write `pow(a, b)`",
            Token::Symbol("?") => "write `if(condition, a, b)`",
            Token::Symbol("%") => "a remainder is `mod(a, b)`",
            Token::Number(_) if after_percent => "a remainder is `mod(a, b)`",
            Token::Symbol("'" | "\"") => "names need no quotes inside a formula",
            Token::Symbol(",") if after_number => "decimals take a point, as in `1.5`",
            Token::Word(_) if after_number => UNITS_HELP,
            _ => return None,
        })
    }
}

fn too_deep(span: Range<usize>) -> FormulaError {
    let message = format!("this formula nests more than {FORMULA_DEPTH_MAX} operations deep");
    FormulaError::new(span, message).with_help("name its parts with `let`")
}

//! Tokens to the tree, by recursive descent. A broken statement, member or item is reported and left out.

mod atom;
mod binding;
mod clause;
mod expression;
mod item;
mod model;
mod pattern;
mod recovery;
mod state;
mod statement;
mod text;
mod types;

use bumpalo::collections::Vec as ArenaVec;
pub(crate) use expression::Level;

use crate::tree::{Expr, Item, Name};
use crate::{Arena, Diagnostic, FileId, Span, Token, TokenKind, lex};

/// How deep an expression's tree may be, as in a chain of operators, methods or `else if`.
pub const MAX_DEPTH: u32 = 10_000;

pub fn parse<'a>(arena: &'a Arena, file: FileId, text: &'a str, diagnostics: &mut Vec<Diagnostic>) -> &'a [Item<'a>] {
    parse_with(Parser::items, arena, file, text, diagnostics)
}

/// The code that stands in a hole: a block without its braces.
pub fn parse_fill<'a>(arena: &'a Arena, file: FileId, text: &'a str, diagnostics: &mut Vec<Diagnostic>) -> Expr<'a> {
    parse_with(Parser::fill, arena, file, text, diagnostics)
}

fn parse_with<'a, T>(
    whole: fn(&mut Parser<'a>) -> T,
    arena: &'a Arena,
    file: FileId,
    text: &'a str,
    diagnostics: &mut Vec<Diagnostic>,
) -> T {
    let mut found = Vec::new();
    let tokens = lex(file, text, &mut found).tokens;
    let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    let lacks_a_brace = count(TokenKind::OpenBrace) > count(TokenKind::CloseBrace);
    let mut parser = Parser {
        lacks_a_brace,
        arena,
        file,
        text,
        tokens,
        at: 0,
        diagnostics: found,
        last_failure: None,
        mode: Mode::STATEMENT,
        depth: 0,
        height: 0,
    };
    let parsed = whole(&mut parser);
    parser.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    diagnostics.append(&mut parser.diagnostics);
    parsed
}

/// Parsing cannot go on here, and a diagnostic says why.
struct Failed;

type Parsed<T> = Result<T, Failed>;

/// What may continue an expression at this point.
#[derive(Clone, Copy)]
struct Mode {
    record_literals: bool,
    across_lines: bool,
}

impl Mode {
    const STATEMENT: Mode = Mode { record_literals: true, across_lines: false };
    const BRACKETED: Mode = Mode { record_literals: true, across_lines: true };
    const CONDITION: Mode = Mode { record_literals: false, across_lines: false };
}

struct Parser<'a> {
    arena: &'a Arena,
    file: FileId,
    text: &'a str,
    tokens: Vec<Token>,
    /// Only then may indentation say where a block was meant to end.
    lacks_a_brace: bool,
    at: usize,
    diagnostics: Vec<Diagnostic>,
    /// The token at which parsing last failed. One token gets one error.
    last_failure: Option<usize>,
    mode: Mode,
    /// How many nested constructs are being parsed.
    depth: u32,
    /// The height of the tallest tree finished within the innermost of them.
    height: u32,
}

impl<'a> Parser<'a> {
    fn token(&self) -> Token {
        self.tokens[self.at]
    }

    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn kind(&self) -> TokenKind {
        self.token().kind
    }

    fn span_of(&self, token: Token) -> Span {
        Span { file: self.file, start: token.start, end: token.end }
    }

    fn span(&self) -> Span {
        self.span_of(self.token())
    }

    fn previous_span(&self) -> Span {
        self.span_of(self.tokens[self.at.saturating_sub(1)])
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.start as usize..token.end as usize]
    }

    /// The current token's text. No other token reads like a name, so this is how item and clause words are matched.
    fn word(&self) -> &'a str {
        self.text_of(self.token())
    }

    fn bump(&mut self) -> Name<'a> {
        let name = Name { text: self.word(), span: self.span() };
        self.at += usize::from(self.kind() != TokenKind::End);
        name
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        // Not `at += usize::from(found)`: Rust 1.95 miscompiles that in release builds (rust-lang/rust#158206).
        if self.kind() != kind {
            return false;
        }
        self.at += 1;
        true
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(TokenKind::Name)
    }

    fn expect(&mut self, kind: TokenKind, description: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(description)) }
    }

    fn name(&mut self, description: &str) -> Parsed<Name<'a>> {
        if self.kind() == TokenKind::Name { Ok(self.bump()) } else { Err(self.expected(description)) }
    }

    /// A name where keywords are free too, as a field's is.
    fn any_word(&mut self, description: &str) -> Parsed<Name<'a>> {
        if self.kind().is_keyword() { Ok(self.bump()) } else { self.name(description) }
    }

    /// Whether the current token may continue what came before it.
    fn continues(&self) -> bool {
        !self.token().starts_line || self.mode.across_lines
    }

    fn alloc<T>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    fn list<T>(&self) -> ArenaVec<'a, T> {
        ArenaVec::with_capacity_in(1, self.arena)
    }

    /// What follows `marker`, if that comes next.
    fn after<T>(&mut self, marker: TokenKind, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(marker).then(|| parse(self)).transpose()
    }

    fn in_mode<T>(&mut self, mode: Mode, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.mode, mode);
        let parsed = parse(self);
        self.mode = outer;
        parsed
    }

    /// Guards every recursion, so that neither the parser nor a later pass runs out of stack.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer_height = std::mem::take(&mut self.height);
        self.depth += 1;
        let parsed = self.check_depth().and_then(|()| parse(self));
        self.depth -= 1;
        self.height = outer_height.max(self.height + 1);
        parsed
    }

    /// Counts one more link of a chain that grows to the left.
    fn lengthen_chain(&mut self) -> Parsed<()> {
        self.height += 1;
        self.check_depth()
    }

    fn check_depth(&mut self) -> Parsed<()> {
        if self.depth + self.height <= MAX_DEPTH {
            return Ok(());
        }
        self.error("too-deep", self.span(), format!("this is nested or chained more than {MAX_DEPTH} deep"))
            .help("name the inner parts with `let` or `const`");
        self.at = self.tokens.len() - 1;
        self.last_failure = Some(self.at);
        Err(Failed)
    }

    /// Elements between commas, up to and including `close`. The opening bracket is already read.
    fn separated<T>(&mut self, close: TokenKind, element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        self.separated_onto(self.list(), close, element)
    }

    fn separated_onto<T>(
        &mut self,
        mut elements: ArenaVec<'a, T>,
        close: TokenKind,
        mut element: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<&'a [T]> {
        self.in_mode(Mode::BRACKETED, |parser| {
            while !parser.eat(close) {
                elements.push(element(parser)?);
                if !parser.eat(TokenKind::Comma) && parser.kind() != close {
                    return Err(parser.expected(match close {
                        TokenKind::CloseParen => "`,` or `)`",
                        TokenKind::CloseBracket => "`,` or `]`",
                        _ => "`,` or `|`",
                    }));
                }
            }
            Ok(elements.into_bump_slice())
        })
    }

    /// One or more elements between `separator`s.
    fn joined<T>(&mut self, separator: TokenKind, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let mut elements = self.list();
        loop {
            elements.push(element(self)?);
            if !self.eat(separator) {
                return Ok(elements.into_bump_slice());
            }
        }
    }

    /// The `///` comments before the current token.
    fn doc(&self) -> Option<&'a str> {
        if !self.token().documented {
            return None;
        }
        let start = if self.at == 0 { 0 } else { self.previous_span().end };
        let gap = &self.text[start as usize..self.token().start as usize];
        let lines = gap.lines().filter_map(|line| line.trim().strip_prefix("///"));
        let lines: Vec<_> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        Some(self.arena.alloc_str(&lines.join("\n")))
    }
}

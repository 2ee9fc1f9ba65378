//! Moving through tokens.

use troth_syntax::tree::Name;
use troth_syntax::{Diagnostic, MAX_DEPTH, Span};

use super::lexer::lex;
use super::{Format, Kind, Lexicon, Parsed, Reader, Token, comment_lines};

/// Lowering adds levels of its own, and the result must stay within Troth's limit.
const MAX_HEIGHT: u32 = MAX_DEPTH / 5;

#[derive(Default)]
pub(super) struct Nesting {
    /// How many rules of the grammar are under way.
    depth: u32,
    /// Of the tallest tree that the innermost of them has made.
    height: u32,
}

impl<'a, F: Format<'a>> Reader<'a, F> {
    /// The current file's text, and its span.
    pub fn source(&self) -> (&'a str, Span) {
        let module = &self.modules[self.module];
        (module.text, Span { file: module.file, start: 0, end: module.text.len() as u32 })
    }

    /// Takes the items of the whole file, one by one.
    pub fn outline_items(&mut self, lexicon: &Lexicon, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let (text, span) = self.source();
        let (tokens, comments) = lex(self.build, lexicon, text, span)?;
        (self.modules[self.module].tokens, self.tokens, self.at) = (tokens, tokens, 0);
        comments.into_iter().for_each(|comment| self.keep_comment(comment));
        while !self.is_at_end() {
            item(self)?;
        }
        Ok(())
    }

    /// Goes on with the tokens of one part of the file.
    pub fn lex_part(&mut self, lexicon: &Lexicon, span: Span) -> Parsed<()> {
        (self.tokens, self.at) = (lex(self.build, lexicon, self.source().0, span)?.0, 0);
        Ok(())
    }

    pub fn keep_comment(&mut self, span: Span) {
        if self.purpose == super::Purpose::Converting {
            let module = &mut self.modules[self.module];
            module.comments.extend(comment_lines(module.text, span));
        }
    }

    pub fn token(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn previous(&self) -> Token<'a> {
        self.tokens[self.at.saturating_sub(1)]
    }

    /// Those that were taken from this place on.
    pub fn taken_since(&self, place: usize) -> &'a [Token<'a>] {
        &self.tokens[place..self.at]
    }

    pub fn span(&self) -> Span {
        self.token().span
    }

    /// From `start` to the end of the last token that was taken.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.previous().span.end.max(start.start), ..start }
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.tokens[self.at].is(text)
    }

    pub fn is_at_end(&self) -> bool {
        self.token().kind == Kind::End
    }

    pub fn bump(&mut self) -> Token<'a> {
        let token = self.token();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.is_at(text).then(|| self.bump()).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<Span> {
        if self.is_at(text) { Ok(self.bump().span) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Parsed<Name<'a>> {
        if self.token().kind == kind { Ok(self.bump().name()) } else { Err(self.expected(what)) }
    }

    pub fn word(&mut self) -> Parsed<Name<'a>> {
        self.take(Kind::Word, "a name")
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token().kind {
            Kind::End => "nothing more".into(),
            Kind::Text | Kind::Character => "a string".into(),
            _ => format!("`{:.40}`", self.token().text),
        };
        Diagnostic::error("unexpected-token", self.span(), format!("expected {what}, found {found}"))
    }

    /// What `rule` reads after `text`, if that comes next.
    pub fn after<T>(&mut self, text: &str, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(text).then(|| rule(self)).transpose()
    }

    /// Members up to and including `close`. Commas between them are optional.
    pub fn until<T>(&mut self, close: &str, mut member: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut members = Vec::new();
        while !self.eat(close) {
            members.push(member(self)?);
            self.eat(",");
        }
        Ok(members)
    }

    /// Members up to and including `close`, with commas between them.
    pub fn separated<T>(&mut self, close: &str, mut member: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.until(close, |reader| {
            let read = member(reader)?;
            if reader.token().is_any(&[",", close]) {
                Ok(read)
            } else {
                Err(reader.expected(&format!("`,` or `{close}`")))
            }
        })
    }

    pub fn joined<T>(&mut self, by: &str, mut member: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut members = vec![member(self)?];
        while self.eat(by) {
            members.push(member(self)?);
        }
        Ok(members)
    }

    /// Passes one token, or a whole group in brackets.
    pub fn skip(&mut self) -> Parsed<()> {
        let (first, mut depth) = (self.token(), 0);
        loop {
            let token = self.bump();
            match (token.kind, token.text) {
                (Kind::Symbol, "(" | "[" | "{") => depth += 1,
                (Kind::Symbol, ")" | "]" | "}") => depth -= 1,
                (Kind::End, _) if depth > 0 => {
                    return Err(Diagnostic::error("unclosed-bracket", first.span, "this bracket is never closed"));
                }
                _ => {}
            }
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    pub fn skip_until(&mut self, stops: impl Fn(&Self) -> bool) -> Parsed<()> {
        while !self.is_at_end() && !stops(self) {
            self.skip()?;
        }
        Ok(())
    }

    /// Wraps each rule that can reach itself, so that no input overflows a stack.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let siblings = std::mem::take(&mut self.nesting.height);
        self.nesting.depth += 1;
        let read = self.grow().and_then(|()| rule(self));
        self.nesting = Nesting { depth: self.nesting.depth - 1, height: siblings.max(self.nesting.height + 1) };
        read
    }

    /// Counts a level that a loop adds to the tree.
    pub fn grow(&mut self) -> Parsed<()> {
        self.nesting.height += 1;
        if self.nesting.depth + self.nesting.height > MAX_HEIGHT {
            let message = format!("this nests more than {MAX_HEIGHT} deep, which is the limit in this format");
            return Err(Diagnostic::error("too-deep", self.span(), message));
        }
        Ok(())
    }

    /// Operators that group to the left, in `levels` from the loosest.
    pub fn infix<T>(
        &mut self,
        levels: &[&[&str]],
        operand: fn(&mut Self) -> Parsed<T>,
        join: fn(&mut Self, Token<'a>, T, T, Span) -> Parsed<T>,
    ) -> Parsed<T> {
        let start = self.span();
        let mut left = self.nested(operand)?;
        while let Some(level) = levels.iter().position(|level| self.token().is_any(level)) {
            self.grow()?;
            let operator = self.bump();
            let right = self.infix(&levels[level + 1..], operand, join)?;
            left = join(self, operator, left, right, self.since(start))?;
        }
        Ok(left)
    }
}

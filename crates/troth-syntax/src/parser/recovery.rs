//! Reporting a mistake, and finding the place to go on from.

use super::item::is_item_word;
use super::{Failed, Mode, Parsed, Parser};
use crate::{Diagnostic, Span, TokenKind};

pub(super) const CONVERSION: &str = "to convert, call `to_decimal()`, `to_float()`, `to_int()` or `to_string()`";

impl<'a> Parser<'a> {
    pub(super) fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::error(code, span, message))
    }

    /// Reports the current token, unless it has an error already.
    pub(super) fn fail(&mut self, code: &'static str, span: Span, message: String) -> Option<&mut Diagnostic> {
        let is_new = self.last_failure.replace(self.at) != Some(self.at) && self.kind() != TokenKind::Invalid;
        is_new.then(|| self.error(code, span, message))
    }

    pub(super) fn expected(&mut self, description: &str) -> Failed {
        self.expected_with_help(description, self.usual_help())
    }

    pub(super) fn expected_with_help(&mut self, description: &str, help: Option<&str>) -> Failed {
        let found = match self.kind() {
            TokenKind::End => "the end of the file".into(),
            TokenKind::Text | TokenKind::TextHead => "a string".into(),
            TokenKind::TextMiddle | TokenKind::TextTail => "`}`".into(),
            kind if kind.is_keyword() => format!("the keyword `{}`", self.word()),
            _ => format!("`{:.40}`", self.word()),
        };
        let is_left_open = self.kind() == TokenKind::End || self.token().starts_line && self.ends_what_is_open();
        let span = if is_left_open { self.previous_span() } else { self.span() };
        if let Some(error) = self.fail("unexpected-token", span, format!("expected {description}, found {found}")) {
            error.help = help.map(String::from);
            if is_left_open {
                error.label(span, format!("expected {description} after this"));
            }
        }
        Failed
    }

    fn ends_what_is_open(&self) -> bool {
        self.kind() == TokenKind::CloseBrace || self.at_statement_keyword() || self.at_item()
    }

    fn usual_help(&self) -> Option<&'static str> {
        use TokenKind::*;
        match self.kind() {
            Assign => Some("to compare, write `==`; parameters and fields have no defaults"),
            Plus | Star | Slash | Percent | Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual
                if self.token().starts_line =>
            {
                Some("to go on over two lines, end the first with the operator")
            }
            Pipe => Some("write `or`, or `a.bit_or(b)`; a closure is `|x| x + 1`"),
            FatArrow => Some("a closure is `|x| x + 1`, and implication is `implies`"),
            Arrow => Some("rules and match arms take `=>`"),
            _ if self.at > 0 && self.tokens[self.at - 1].kind == Question => Some("write `if a { b } else { c }`"),
            Text if self.at > 0 && self.text_of(self.tokens[self.at - 1]) == "r" => {
                Some("there are no raw strings: double each backslash")
            }
            OpenBrace if self.at > 1 && self.tokens[self.at - 2].kind == Dot => Some("a closure is `|x| x + 1`"),
            Name if self.word() == "as" => Some(CONVERSION),
            _ => None,
        }
    }

    fn at_statement_keyword(&self) -> bool {
        use TokenKind::*;
        matches!(self.kind(), Let | Var | Assert | Assume | For | While | Return)
    }

    /// No statement starts with two words in a row, so this cannot be one.
    pub(super) fn at_item(&self) -> bool {
        let (token, next) = (self.token(), self.ahead(1));
        token.starts_line
            && matches!(next.kind, TokenKind::Name | TokenKind::Text)
            && !next.starts_line
            && is_item_word(self.word())
    }

    pub(super) fn at_unindented_item(&self) -> bool {
        self.at_item() && self.is_unindented()
    }

    pub(super) fn is_unindented(&self) -> bool {
        !self.text[..self.token().start as usize].ends_with([' ', '\t'])
    }

    /// Members between braces, each ended by a line break or `separator`. A broken one is left out.
    pub(super) fn braced<T>(
        &mut self,
        separator: TokenKind,
        mut member: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<&'a [T]> {
        let open = self.span();
        self.expect(TokenKind::OpenBrace, "`{`")?;
        let mut members = self.list();
        self.in_mode(Mode::STATEMENT, |parser| {
            loop {
                while parser.eat(TokenKind::Semicolon) {}
                if parser.eat(TokenKind::CloseBrace) {
                    return Ok(members.into_bump_slice());
                }
                if parser.kind() == TokenKind::End || parser.lacks_a_brace && parser.at_unindented_item() {
                    parser.fail("unclosed-bracket", open, "this `{` is never closed".into());
                    return Err(Failed);
                }
                let start = parser.at;
                match member(parser).and_then(|parsed| parser.end_member(separator).map(|()| parsed)) {
                    Ok(parsed) => members.push(parsed),
                    Err(Failed) => parser.skip_member(start),
                }
            }
        })
    }

    pub(super) fn end_member(&mut self, separator: TokenKind) -> Parsed<()> {
        let after_block = separator == TokenKind::Semicolon && self.tokens[self.at - 1].kind == TokenKind::CloseBrace;
        let at_end = matches!(self.kind(), TokenKind::CloseBrace | TokenKind::Semicolon | TokenKind::End);
        if self.eat(separator) || at_end || self.token().starts_line || after_block && self.at_statement_keyword() {
            return Ok(());
        }
        Err(self.expected(if separator == TokenKind::Comma { "`,` or a new line" } else { "`;` or a new line" }))
    }

    /// Moves past the member that starts at token `start`, in which parsing has just failed.
    fn skip_member(&mut self, start: usize) {
        if self.kind() == TokenKind::End {
            return;
        }
        let resume_from = self.at.max(start + 1);
        let (mut braces, mut brackets) = (0_u32, 0_u32);
        self.at = start;
        loop {
            if self.at >= resume_from {
                let new_line = self.token().starts_line
                    && !matches!(self.kind(), TokenKind::Dot | TokenKind::And | TokenKind::Or | TokenKind::Else)
                    && (brackets == 0 || self.at_statement_keyword());
                let boundary = new_line || matches!(self.kind(), TokenKind::Semicolon | TokenKind::CloseBrace);
                if braces == 0 && boundary {
                    return;
                }
                if self.kind() == TokenKind::End || self.at_unindented_item() {
                    self.last_failure = Some(self.at);
                    return;
                }
            }
            match self.kind() {
                TokenKind::OpenBrace => braces += 1,
                TokenKind::CloseBrace => braces = braces.saturating_sub(1),
                TokenKind::OpenParen | TokenKind::OpenBracket => brackets += 1,
                TokenKind::CloseParen | TokenKind::CloseBracket => brackets = brackets.saturating_sub(1),
                // An unclosed string may have swallowed the closing brace.
                TokenKind::Invalid if self.word().ends_with('}') => self.last_failure = Some(self.at + 1),
                _ => {}
            }
            self.at += 1;
        }
    }

    /// Moves past the item that starts at token `start`, in which parsing has just failed.
    pub(super) fn skip_item(&mut self, start: usize) {
        if self.at == start {
            self.bump();
        }
        let may_be_misspelt_item = |parser: &Self| {
            parser.token().starts_line
                && parser.kind() == TokenKind::Name
                && parser.tokens[parser.at - 1].kind == TokenKind::CloseBrace
        };
        let is_indented = self.text[..self.tokens[start].start as usize].ends_with([' ', '\t']);
        while self.kind() != TokenKind::End {
            if self.at_item() && is_indented || (self.at_item() || may_be_misspelt_item(self)) && self.is_unindented() {
                return;
            }
            self.at += 1;
        }
    }
}

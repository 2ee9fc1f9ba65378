//! Evaluations, measures, holes, and the code that fills one.

use super::{Failed, Parsed, Parser};
use crate::TokenKind;
use crate::tree::*;

impl<'a> Parser<'a> {
    pub(super) fn bar(&mut self) -> Parsed<Clause<'a>> {
        let metric = self.name("a metric's name")?;
        let Some(operator) = self.comparison() else {
            return Err(self.expected_with_help("a comparison", Some("write `require recall >= 0.95`")));
        };
        self.bump();
        let (start, sign) = (self.span(), if self.eat(TokenKind::Minus) { "-" } else { "" });
        if !matches!(self.kind(), TokenKind::Whole | TokenKind::Fraction) {
            return Err(self.expected("a number"));
        }
        let text = self.arena.alloc_str(&[sign, self.digits()].concat());
        Ok(Clause::Bar(self.alloc(Bar { metric, operator, value: Name { text, span: self.since(start) } })))
    }

    pub(super) fn at_measure(&self) -> bool {
        self.word() == "measure" && self.ahead(1).kind == TokenKind::Name && !self.ahead(1).starts_line
    }

    pub(super) fn measure(&mut self) -> Parsed<ExprKind<'a>> {
        self.bump();
        let metric = self.bump();
        self.expect(TokenKind::Assign, "`=` and what to measure")?;
        Ok(ExprKind::Measure(self.alloc(metric), self.boxed_expression()?))
    }

    pub(super) fn hole(&mut self) -> Parsed<ExprKind<'a>> {
        self.bump();
        self.expect(TokenKind::OpenParen, "`(`")?;
        let prompt = self.plain_text("what the code must do, in quotes")?;
        self.expect(TokenKind::CloseParen, "`)`")?;
        Ok(ExprKind::Hole(prompt.text))
    }

    /// The statements of a block with no braces, up to the first mistake.
    pub(super) fn fill(&mut self) -> Expr<'a> {
        let (start, mut statements, mut above) = (self.span(), self.list(), None);
        loop {
            while self.eat(TokenKind::Semicolon) {}
            if self.kind() == TokenKind::End {
                break;
            }
            match self
                .statement(&mut above)
                .and_then(|statement| self.end_member(TokenKind::Semicolon).map(|()| statement))
            {
                Ok(statement) => statements.push(statement),
                Err(Failed) => break,
            }
        }
        let span = if statements.is_empty() { start } else { self.since(start) };
        Expr { kind: ExprKind::Block(statements.into_bump_slice()), span }
    }
}

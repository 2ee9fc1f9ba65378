//! Expressions that no operator splits.

use super::{Failed, Parsed, Parser};
use crate::TokenKind;
use crate::tree::{Arm, Closure, Expr, ExprKind, Name, Record};

impl<'a> Parser<'a> {
    pub(super) fn atom(&mut self) -> Parsed<Expr<'a>> {
        let start = self.span();
        let kind = match self.kind() {
            TokenKind::Name if self.at_directive() => self.directive()?,
            TokenKind::Name if self.at_measure() => self.measure()?,
            TokenKind::At => self.hole()?,
            TokenKind::Name if !self.at_item() => self.name_or_record()?,
            TokenKind::Whole => ExprKind::Whole(self.digits()),
            TokenKind::Fraction => ExprKind::Fraction(self.digits()),
            TokenKind::Text => ExprKind::Text(self.text_piece()),
            TokenKind::TextHead => self.interpolation()?,
            TokenKind::True | TokenKind::False => ExprKind::Bool(self.bump().text == "true"),
            TokenKind::OpenParen | TokenKind::OpenBracket => self.bracketed()?,
            TokenKind::OpenBrace => self.block_or_map()?,
            TokenKind::Pipe | TokenKind::PipePipe => self.closure()?,
            TokenKind::If => self.conditional()?,
            TokenKind::Match => self.match_expression()?,
            TokenKind::Return | TokenKind::Break | TokenKind::Continue => self.jump()?,
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    /// The current number without its underscores.
    pub(super) fn digits(&mut self) -> &'a str {
        let written = self.bump().text;
        if written.contains('_') { self.arena.alloc_str(&written.replace('_', "")) } else { written }
    }

    fn bracketed(&mut self) -> Parsed<ExprKind<'a>> {
        if self.bump().text == "[" {
            return Ok(ExprKind::List(self.separated(TokenKind::CloseBracket, Self::expression)?));
        }
        Ok(match self.separated(TokenKind::CloseParen, Self::expression)? {
            [only] => only.kind,
            items => ExprKind::Tuple(items),
        })
    }

    fn name_or_record(&mut self) -> Parsed<ExprKind<'a>> {
        let name = self.bump();
        if self.kind() != TokenKind::OpenBrace || self.token().starts_line {
            return Ok(ExprKind::Name(name.text));
        }
        if self.mode.record_literals {
            return self.record_literal(name);
        }
        let has_field = self.ahead(1).kind == TokenKind::Name && self.ahead(2).kind == TokenKind::Colon;
        let has_base = self.ahead(1).kind == TokenKind::DotDot && self.ahead(2).kind == TokenKind::Name;
        if !has_field && !has_base {
            return Ok(ExprKind::Name(name.text));
        }
        self.error("record-in-condition", name.span, "a record in a condition or clause needs parentheses")
            .help(format!("write `({} {{ ... }})`", name.text));
        self.record_literal(name)
    }

    fn record_literal(&mut self, name: Name<'a>) -> Parsed<ExprKind<'a>> {
        self.record(name).map(|record| ExprKind::Record(self.alloc(record)))
    }

    pub(super) fn record(&mut self, name: Name<'a>) -> Parsed<Record<'a>> {
        let (mut base, mut fields) = (None, Vec::new());
        self.braced(TokenKind::Comma, |parser| {
            if base.is_none() && parser.eat(TokenKind::DotDot) {
                base = Some(parser.expression()?);
                return Ok(());
            }
            let field = parser.any_word("a field's name")?;
            if parser.kind() == TokenKind::Assign {
                return Err(parser.expected_with_help("`:`", Some("a field is written `name: value`")));
            }
            let value = parser.after(TokenKind::Colon, Self::expression)?;
            fields.push((field, value.unwrap_or(Expr { kind: ExprKind::Name(field.text), span: field.span })));
            Ok(())
        })?;
        Ok(Record { name, base, fields: self.arena.alloc_slice_copy(&fields) })
    }

    fn block_or_map(&mut self) -> Parsed<ExprKind<'a>> {
        if self.ahead(1).kind == TokenKind::Colon && self.ahead(2).kind == TokenKind::CloseBrace {
            self.at += 3;
            return Ok(ExprKind::Map(&[]));
        }
        if !self.at_map() {
            return Ok(ExprKind::Block(self.block()?.statements));
        }
        Ok(ExprKind::Map(self.braced(TokenKind::Comma, |parser| {
            let key = parser.expression()?;
            parser.expect(TokenKind::Colon, "`:`")?;
            Ok((key, parser.expression()?))
        })?))
    }

    /// Braces hold a map when a colon ends their first expression.
    fn at_map(&self) -> bool {
        use TokenKind::*;
        let mut depth = 0_u32;
        for (index, token) in self.tokens[self.at + 1..].iter().enumerate() {
            match token.kind {
                OpenParen | OpenBracket | OpenBrace => depth += 1,
                CloseParen | CloseBracket | CloseBrace if depth > 0 => depth -= 1,
                _ if depth > 0 => {}
                Colon => return true,
                CloseParen | CloseBracket | CloseBrace | Let | Var | Semicolon | Pipe => return false,
                _ if token.starts_line && index > 0 => return false,
                _ => {}
            }
        }
        false
    }

    fn closure(&mut self) -> Parsed<ExprKind<'a>> {
        let parameters = match self.bump().text {
            "||" => &[],
            _ => self.separated(TokenKind::Pipe, |parser| {
                Ok((parser.single_pattern()?, parser.after(TokenKind::Colon, Self::ty)?))
            })?,
        };
        let result = self.after(TokenKind::Arrow, |parser| parser.in_mode(super::Mode::CONDITION, Self::ty))?;
        let body = self.action()?;
        Ok(ExprKind::Closure(self.alloc(Closure { parameters, result, body })))
    }

    fn conditional(&mut self) -> Parsed<ExprKind<'a>> {
        self.bump();
        if self.kind() == TokenKind::Let {
            self.error("foreign-syntax", self.span(), "Troth has no `if let`").help("write a `match`");
            return Err(Failed);
        }
        let (condition, then) = (self.condition()?, self.block_expression()?);
        let otherwise = self.after(TokenKind::Else, |parser| match parser.kind() {
            TokenKind::If => parser.nested(Self::atom).map(|chained| parser.alloc(chained)),
            _ => parser.block_expression(),
        })?;
        Ok(ExprKind::If(condition, then, otherwise))
    }

    fn match_expression(&mut self) -> Parsed<ExprKind<'a>> {
        self.bump();
        let subject = self.condition()?;
        let arms = self.braced(TokenKind::Comma, |parser| {
            let pattern = parser.pattern()?;
            let guard = parser.after(TokenKind::If, Self::expression)?;
            parser.expect(TokenKind::FatArrow, "`=>`")?;
            Ok(Arm { pattern, guard, value: parser.action()? })
        })?;
        Ok(ExprKind::Match(subject, arms))
    }

    fn jump(&mut self) -> Parsed<ExprKind<'a>> {
        use TokenKind::*;
        Ok(match self.bump().text {
            "break" => ExprKind::Break,
            "continue" => ExprKind::Continue,
            _ if self.token().starts_line => ExprKind::Return(None),
            _ if matches!(self.kind(), CloseBrace | CloseParen | Semicolon | Comma | End) => ExprKind::Return(None),
            _ => ExprKind::Return(Some(self.boxed_expression()?)),
        })
    }
}

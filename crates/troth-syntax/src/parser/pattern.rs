//! Patterns.

use super::{Parsed, Parser};
use crate::TokenKind;
use crate::tree::{Expr, ExprKind, Pattern, PatternKind, VariantPath};

impl<'a> Parser<'a> {
    pub(super) fn pattern(&mut self) -> Parsed<Pattern<'a>> {
        let start = self.span();
        Ok(match self.joined(TokenKind::Pipe, Self::single_pattern)? {
            [only] => *only,
            choices => Pattern { kind: PatternKind::Or(choices), span: self.since(start) },
        })
    }

    pub(super) fn single_pattern(&mut self) -> Parsed<Pattern<'a>> {
        let start = self.span();
        let kind = self.nested(|parser| {
            if parser.eat(TokenKind::OpenParen) {
                Ok(match parser.separated(TokenKind::CloseParen, Self::pattern)? {
                    [only] => only.kind,
                    items => PatternKind::Tuple(items),
                })
            } else if parser.eat(TokenKind::OpenBracket) {
                parser.list_pattern()
            } else if parser.kind() == TokenKind::Name {
                parser.named_pattern()
            } else {
                parser.literal_pattern()
            }
        })?;
        Ok(Pattern { kind, span: self.since(start) })
    }

    fn list_pattern(&mut self) -> Parsed<PatternKind<'a>> {
        let mut has_rest = false;
        let items = self.separated(TokenKind::CloseBracket, |parser| {
            let start = parser.span();
            if parser.kind() != TokenKind::DotDot {
                return parser.pattern();
            }
            if std::mem::replace(&mut has_rest, true) {
                return Err(parser.expected_with_help("a pattern", Some("a list pattern takes one `..`")));
            }
            parser.bump();
            let name = (parser.kind() == TokenKind::Name).then(|| parser.bump());
            Ok(Pattern { kind: PatternKind::Rest(name.map(|name| parser.alloc(name))), span: parser.since(start) })
        })?;
        Ok(PatternKind::List(items))
    }

    pub(super) fn variant_path(&mut self) -> Parsed<VariantPath<'a>> {
        let first = self.name("a variant")?;
        Ok(match self.after(TokenKind::Dot, |parser| parser.name("a variant"))? {
            Some(name) => VariantPath { owner: Some(first), name },
            None => VariantPath { owner: None, name: first },
        })
    }

    fn named_pattern(&mut self) -> Parsed<PatternKind<'a>> {
        let path = self.variant_path()?;
        Ok(if self.eat(TokenKind::OpenParen) {
            PatternKind::Variant(self.alloc(path), self.separated(TokenKind::CloseParen, Self::pattern)?)
        } else if path.owner.is_some() {
            PatternKind::Variant(self.alloc(path), &[])
        } else if self.kind() == TokenKind::OpenBrace {
            let mut fields = Vec::new();
            self.braced(TokenKind::Comma, |parser| {
                if !parser.eat(TokenKind::DotDot) {
                    let name = parser.any_word("a field's name")?;
                    let shorthand = Pattern { kind: PatternKind::Name(name.text), span: name.span };
                    fields.push((name, parser.after(TokenKind::Colon, Self::pattern)?.unwrap_or(shorthand)));
                }
                Ok(())
            })?;
            PatternKind::Record(self.alloc(path.name), self.arena.alloc_slice_copy(&fields))
        } else if path.name.text == "_" {
            PatternKind::Wildcard
        } else {
            PatternKind::Name(path.name.text)
        })
    }

    fn literal_pattern(&mut self) -> Parsed<PatternKind<'a>> {
        let start = self.literal()?;
        let inclusive = self.eat(TokenKind::DotDotEqual);
        if !inclusive && !self.eat(TokenKind::DotDot) {
            return start.map(PatternKind::Literal).ok_or_else(|| self.expected("a pattern"));
        }
        let end = self.literal()?;
        if end.is_none() && (inclusive || start.is_none()) {
            return Err(self.expected("the end of the range"));
        }
        Ok(PatternKind::Range { start, end, inclusive })
    }

    fn literal(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        use TokenKind::*;
        let start = self.span();
        let negated = matches!(self.ahead(1).kind, Whole | Fraction) && self.eat(Minus);
        if !matches!(self.kind(), Whole | Fraction | Text | True | False) {
            return Ok(None);
        }
        let mut literal = self.atom()?;
        if negated {
            literal = Expr { kind: ExprKind::Negate(self.alloc(literal)), span: self.since(start) };
        }
        Ok(Some(self.alloc(literal)))
    }
}

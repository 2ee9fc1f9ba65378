//! Written types.

use super::{Failed, Parsed, Parser};
use crate::TokenKind;
use crate::tree::{Expr, ExprKind, Operator, Type, TypeKind};

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Parsed<Type<'a>> {
        self.nested(|parser| {
            let mut ty = parser.base_type()?;
            while let Some(condition) = parser.refinement()? {
                ty = Type { kind: TypeKind::Refined(parser.alloc(ty), condition), span: parser.since(ty.span) };
                parser.lengthen_chain()?;
            }
            Ok(ty)
        })
    }

    fn refinement(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        let start = self.span();
        if self.ahead(1).kind == TokenKind::Colon {
            return Ok(None);
        }
        if self.eat(TokenKind::In) {
            let it = self.alloc(Expr { kind: ExprKind::Name("it"), span: start });
            let members = self.range_expression()?;
            let kind = ExprKind::Binary(Operator::In, it, self.alloc(members));
            return Ok(Some(self.alloc(Expr { kind, span: self.since(start) })));
        }
        self.eat_word("where").then(|| self.boxed_expression()).transpose()
    }

    fn base_type(&mut self) -> Parsed<Type<'a>> {
        let start = self.span();
        let kind = if self.eat(TokenKind::OpenParen) {
            match self.separated(TokenKind::CloseParen, Self::ty)? {
                [only] => only.kind,
                items => TypeKind::Tuple(items),
            }
        } else if self.eat_word("fn") {
            self.expect(TokenKind::OpenParen, "`(`")?;
            let parameters = self.separated(TokenKind::CloseParen, Self::ty)?;
            let result = self.after(TokenKind::Arrow, Self::ty)?;
            TypeKind::Function(parameters, result.map(|result| self.alloc(result)))
        } else if self.kind() == TokenKind::OpenBracket {
            return Err(self.expected_with_help("a type", Some("a list's type is `List[T]`")));
        } else {
            self.named_type()?
        };
        Ok(Type { kind, span: self.since(start) })
    }

    fn named_type(&mut self) -> Parsed<TypeKind<'a>> {
        let name = self.name("a type")?;
        self.refuse_angle_brackets()?;
        if self.kind() == TokenKind::Question {
            self.error("foreign-syntax", self.span(), "a type takes no `?`")
                .help(format!("write `Option[{}]`", name.text));
            return Err(Failed);
        }
        let arguments = match self.continues() && self.eat(TokenKind::OpenBracket) {
            true => self.separated(TokenKind::CloseBracket, Self::ty)?,
            false => &[],
        };
        Ok(TypeKind::Named(self.alloc(name), arguments))
    }

    pub(super) fn refuse_angle_brackets(&mut self) -> Parsed<()> {
        if self.kind() != TokenKind::Less {
            return Ok(());
        }
        self.error("foreign-syntax", self.span(), "types go in square brackets").help("write `List[Int]`");
        Err(Failed)
    }
}

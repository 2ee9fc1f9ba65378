//! Operators, by precedence climbing.

use super::{Parsed, Parser};
use crate::TokenKind;
use crate::tree::{Expr, ExprKind, Operator};

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Implies,
    Or,
    And,
    Not,
    Comparison,
    Range,
    Sum,
    Product,
    Negation,
    Postfix,
}

impl Level {
    pub(crate) fn of(operator: Operator) -> Level {
        use Operator::*;
        match operator {
            Implies => Level::Implies,
            Or => Level::Or,
            And => Level::And,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | In => Level::Comparison,
            Range | RangeInclusive => Level::Range,
            Add | Subtract => Level::Sum,
            Multiply | Divide | Remainder => Level::Product,
        }
    }

    /// The loosest level that an operator's right side may have.
    pub(crate) fn right_side(self) -> Level {
        match self {
            Level::Implies => Level::Implies,
            Level::Or => Level::And,
            Level::And | Level::Not => Level::Not,
            Level::Comparison => Level::Range,
            Level::Range => Level::Sum,
            Level::Sum => Level::Product,
            Level::Product | Level::Negation | Level::Postfix => Level::Negation,
        }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        self.operators(Level::Implies)
    }

    pub(super) fn boxed_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.expression().map(|expression| self.alloc(expression))
    }

    /// What may follow `in`.
    pub(super) fn range_expression(&mut self) -> Parsed<Expr<'a>> {
        self.operators(Level::Range)
    }

    fn operators(&mut self, loosest: Level) -> Parsed<Expr<'a>> {
        self.nested(|parser| {
            let mut left = parser.prefixed()?;
            let mut previous = None;
            while let Some((operator, level)) = parser.operator().filter(|(_, level)| *level >= loosest) {
                if previous.replace(level) == Some(level) && level == Level::Comparison {
                    parser
                        .error("chained-comparison", parser.span(), "comparisons do not chain")
                        .help("write `a < b and b < c`, or `b in a..c`");
                }
                parser.lengthen_chain()?;
                left = parser.right_side(left, operator, level)?;
            }
            Ok(left)
        })
    }

    fn right_side(&mut self, left: Expr<'a>, operator: Operator, level: Level) -> Parsed<Expr<'a>> {
        if self.kind() == TokenKind::PipePipe {
            self.error("foreign-syntax", self.span(), "Troth has no `||`").help("write `or`");
        }
        let negated = self.eat(TokenKind::Not);
        self.bump();
        if level == Level::Range && !self.at_operand() {
            let help = "a range has both ends; for one bound, write `where it >= 1`, or slice with `drop` or `take`";
            return Err(self.expected_with_help("the end of the range", Some(help)));
        }
        let right = self.operators(level.right_side())?;
        let span = left.span.to(right.span);
        let binary = Expr { kind: ExprKind::Binary(operator, self.alloc(left), self.alloc(right)), span };
        Ok(if negated { Expr { kind: ExprKind::Not(self.alloc(binary)), span } } else { binary })
    }

    fn at_operand(&self) -> bool {
        use TokenKind::*;
        !matches!(self.kind(), Comma | CloseParen | CloseBracket | CloseBrace | OpenBrace | End) && !self.at_item()
    }

    pub(super) fn comparison(&self) -> Option<Operator> {
        Some(match self.kind() {
            TokenKind::Equal => Operator::Equal,
            TokenKind::NotEqual => Operator::NotEqual,
            TokenKind::Less => Operator::Less,
            TokenKind::LessEqual => Operator::LessEqual,
            TokenKind::Greater => Operator::Greater,
            TokenKind::GreaterEqual => Operator::GreaterEqual,
            _ => return None,
        })
    }

    fn operator(&self) -> Option<(Operator, Level)> {
        let operator = match self.kind() {
            TokenKind::Implies => Operator::Implies,
            TokenKind::Or => Operator::Or,
            TokenKind::And => Operator::And,
            TokenKind::PipePipe => Operator::Or,
            TokenKind::In => Operator::In,
            TokenKind::Not if self.ahead(1).kind == TokenKind::In => Operator::In,
            TokenKind::DotDot => Operator::Range,
            TokenKind::DotDotEqual => Operator::RangeInclusive,
            TokenKind::Plus => Operator::Add,
            TokenKind::Minus => Operator::Subtract,
            TokenKind::Star => Operator::Multiply,
            TokenKind::Slash => Operator::Divide,
            TokenKind::Percent => Operator::Remainder,
            _ => self.comparison()?,
        };
        let may_start_line = matches!(self.kind(), TokenKind::Implies | TokenKind::Or | TokenKind::And);
        (may_start_line || self.continues()).then_some((operator, Level::of(operator)))
    }

    fn prefixed(&mut self) -> Parsed<Expr<'a>> {
        let (build, level): (fn(_) -> _, _) = match self.kind() {
            TokenKind::Not => (ExprKind::Not, Level::Not),
            TokenKind::Minus => (ExprKind::Negate, Level::Negation),
            _ => return self.postfixed(),
        };
        let start = self.bump().span;
        let operand = self.operators(level)?;
        Ok(Expr { kind: build(self.alloc(operand)), span: self.since(start) })
    }

    fn postfixed(&mut self) -> Parsed<Expr<'a>> {
        let mut value = self.atom()?;
        loop {
            let kind = match self.kind() {
                TokenKind::Dot => self.member(value)?,
                _ if self.token().starts_line => return Ok(value),
                TokenKind::OpenParen => {
                    self.bump();
                    ExprKind::Call(self.alloc(value), self.separated(TokenKind::CloseParen, Self::argument)?)
                }
                TokenKind::OpenBracket => {
                    self.bump();
                    ExprKind::Index(self.alloc(value), self.separated(TokenKind::CloseBracket, Self::expression)?)
                }
                TokenKind::Question => {
                    self.bump();
                    ExprKind::Try(self.alloc(value))
                }
                _ => return Ok(value),
            };
            value = Expr { kind, span: self.since(value.span) };
            self.lengthen_chain()?;
        }
    }

    fn member(&mut self, owner: Expr<'a>) -> Parsed<ExprKind<'a>> {
        self.bump();
        let name = if self.kind() == TokenKind::Whole { self.bump() } else { self.any_word("a field or method")? };
        let name = self.alloc(name);
        if self.token().starts_line || !self.eat(TokenKind::OpenParen) {
            return Ok(ExprKind::Field(self.alloc(owner), name));
        }
        let mut arguments = self.list();
        arguments.push(owner);
        Ok(ExprKind::Method(name, self.separated_onto(arguments, TokenKind::CloseParen, Self::argument)?))
    }

    fn argument(&mut self) -> Parsed<Expr<'a>> {
        if self.kind() == TokenKind::Name && matches!(self.ahead(1).kind, TokenKind::Colon | TokenKind::Assign) {
            let label = self.bump().span.to(self.bump().span);
            self.error("foreign-syntax", label, "arguments have no names").help("pass them by position");
        }
        self.expression()
    }
}

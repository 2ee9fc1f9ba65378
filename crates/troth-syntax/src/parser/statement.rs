//! Blocks and statements.

use super::{Failed, Parsed, Parser};
use crate::tree::{Block, Expr, ExprKind, Let, Operator, Statement};
use crate::{Token, TokenKind, closest};

const STATEMENT_WORDS: [&str; 14] = [
    "assert", "assume", "let", "var", "return", "match", "while", "for", "given", "mock", "caller", "emit", "reject",
    "measure",
];

impl<'a> Parser<'a> {
    pub(super) fn block(&mut self) -> Parsed<Block<'a>> {
        let (start, mut above) = (self.span(), None);
        let statements = self.braced(TokenKind::Semicolon, |parser| parser.statement(&mut above))?;
        Ok(Block { statements, span: self.since(start) })
    }

    pub(super) fn block_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        let Block { statements, span } = self.block()?;
        Ok(self.alloc(Expr { kind: ExprKind::Block(statements), span }))
    }

    /// `above` is the first token of the statement before, and becomes this one's.
    pub(super) fn statement(&mut self, above: &mut Option<Token>) -> Parsed<Statement<'a>> {
        if let Some(above) = above.replace(self.token())
            && self.kind() == TokenKind::Minus
        {
            self.refuse_continued_line(above);
        }
        if !matches!(self.kind(), TokenKind::Let | TokenKind::Var) {
            self.refuse_unknown_word()?;
            return Ok(Statement::Expr(self.action_with_message(true)?));
        }
        let mutable = self.bump().text == "var";
        if self.word() == "mut" && self.ahead(1).kind == TokenKind::Name {
            let span = self.previous_span().to(self.bump().span);
            self.error("foreign-syntax", span, "Troth has no `mut`").help("write `var`");
        }
        let pattern = self.pattern()?;
        let ty = self.after(TokenKind::Colon, Self::ty)?;
        self.expect(TokenKind::Assign, "`=` and a value")?;
        let value = self.expression()?;
        Ok(Statement::Let(self.alloc(Let { mutable, pattern, ty, value })))
    }

    /// A `-` that is laid out as a subtraction would start a statement, and the line above would be dropped.
    fn refuse_continued_line(&mut self, above: Token) {
        let column =
            |token: Token| self.text[..token.start as usize].chars().rev().take_while(|&it| it != '\n').count();
        let minus = self.token();
        if self.tokens[self.at - 1].kind != TokenKind::Semicolon
            && (self.ahead(1).start > minus.end || column(minus) > column(above))
        {
            self.error("unexpected-token", self.span(), "this `-` starts a new statement, and subtracts from nothing")
                .help("to go on over two lines, end the first with the operator; to negate, write `-x` in line with the block");
        }
    }

    /// A name with an operand straight after it was meant as a keyword.
    fn refuse_unknown_word(&mut self) -> Parsed<()> {
        use TokenKind::*;
        let next = self.ahead(1);
        let operand_follows = matches!(next.kind, Name | Whole | Fraction | Text | TextHead | True | False);
        if self.kind() != Name || next.starts_line || !operand_follows || self.at_directive() || self.at_measure() {
            return Ok(());
        }
        let (word, span) = (self.word(), self.span());
        let is_cast = self.text_of(self.ahead(1)) == "as";
        let help = match word {
            "const" | "val" => Some("let"),
            "reject" => Some("reject 403"),
            "elif" | "elsif" => Some("else if"),
            _ if closest(word, ["expect"]).is_some() || word == "expect" => Some("assert"),
            _ => closest(word, STATEMENT_WORDS),
        };
        let error = self.error("unknown-statement", span, format!("`{word:.40}` does not start a statement"));
        if is_cast {
            error.help(super::recovery::CONVERSION);
        } else if let Some(help) = help {
            error.help(format!("did you mean `{help}`?"));
        } else if super::item::is_item_word(word) {
            error.help("items go at the top level of a file; is a `}` missing above?");
        }
        Err(Failed)
    }

    /// The body of an arm or closure, where a comma ends it: any statement but `let`.
    pub(super) fn action(&mut self) -> Parsed<Expr<'a>> {
        self.action_with_message(false)
    }

    fn action_with_message(&mut self, takes_message: bool) -> Parsed<Expr<'a>> {
        let start = self.span();
        let kind = if self.eat(TokenKind::Assert) {
            let condition = self.boxed_expression()?;
            let message = if takes_message { self.after(TokenKind::Comma, Self::boxed_expression)? } else { None };
            ExprKind::Assert(condition, message)
        } else if self.eat(TokenKind::Assume) {
            ExprKind::Assume(self.boxed_expression()?)
        } else if self.eat(TokenKind::While) {
            ExprKind::While(self.condition()?, self.nested(Self::block_expression)?)
        } else if self.eat(TokenKind::For) {
            let pattern = self.pattern()?;
            self.expect(TokenKind::In, "`in`")?;
            ExprKind::For(self.alloc(pattern), self.condition()?, self.nested(Self::block_expression)?)
        } else {
            return self.assignment();
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn assignment(&mut self) -> Parsed<Expr<'a>> {
        let place = self.expression()?;
        let operator = match self.kind() {
            TokenKind::Assign => None,
            TokenKind::PlusAssign => Some(Operator::Add),
            TokenKind::MinusAssign => Some(Operator::Subtract),
            TokenKind::StarAssign => Some(Operator::Multiply),
            TokenKind::SlashAssign => Some(Operator::Divide),
            TokenKind::PercentAssign => Some(Operator::Remainder),
            _ => return Ok(place),
        };
        self.bump();
        let kind = ExprKind::Assign(operator, self.alloc(place), self.boxed_expression()?);
        Ok(Expr { kind, span: self.since(place.span) })
    }
}

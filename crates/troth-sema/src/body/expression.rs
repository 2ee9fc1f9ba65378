//! Sends each kind of expression to the code that checks it.

use troth_syntax::tree::{self, ExprKind as Written, Name};

use super::{Body, Hint, literal, node};
use crate::program::{Expr, ExprKind, TypeId, UnaryOp};

impl<'a> Body<'a, '_> {
    /// An expression that must have the type `ty`.
    pub(super) fn expect(&mut self, written: &'a tree::Expr<'a>, ty: TypeId) -> Expr {
        let mut value = self.infer(written, Some(ty));
        self.coerce(&mut value, ty);
        value
    }

    /// A hint of `Unit` tells a block, `if` or `match` that its value is not used.
    pub(super) fn infer(&mut self, written: &'a tree::Expr<'a>, hint: Hint) -> Expr {
        let span = written.span;
        match written.kind {
            Written::Bool(value) => literal::boolean(value, span),
            Written::Whole(digits) => self.number(digits, TypeId::INT, false, span),
            Written::Fraction(digits) => self.number(digits, TypeId::DECIMAL, false, span),
            Written::Text(content) => literal::text(content, span),
            Written::Interpolation(pieces) => self.interpolation(pieces, span),
            Written::Name(text) => self.name(Name { text, span }, hint),
            Written::Tuple(items) => self.tuple(items, hint, span),
            Written::List(items) => self.list(items, hint, span),
            Written::Map(entries) => self.map(entries, hint, span),
            Written::Record(record) => self.record(record, hint, span),
            Written::Field(owner, name) => self.field(owner, *name, hint, span),
            Written::Index(owner, indexes) => self.index(owner, indexes, span),
            Written::Call(callee, arguments) => self.call(callee, arguments, hint, span),
            Written::Method(name, arguments) => self.method(*name, arguments, hint, span),
            Written::Try(operand) => self.propagate(operand, span),
            Written::Negate(operand) => self.negate(operand, span),
            Written::Not(operand) => not(self.expect(operand, TypeId::BOOL), span),
            Written::Binary(operator, left, right) => self.binary(operator, left, right, span),
            Written::Closure(closure) => self.closure(closure, hint, span),
            Written::Block([]) if hint.is_some_and(|hint| self.shape(hint).head == crate::types::Head::Map) => {
                self.map(&[], hint, span)
            }
            Written::Block(statements) => self.block(statements, hint, span),
            Written::If(condition, then, otherwise) => self.conditional(condition, then, otherwise, hint, span),
            Written::Match(subject, arms) => self.match_expression(subject, arms, hint, span),
            Written::For(pattern, items, body) => self.for_loop(pattern, items, body, span),
            Written::While(condition, body) => self.while_loop(condition, body, hint, span),
            Written::Break => self.loop_jump(ExprKind::Break, span),
            Written::Continue => self.loop_jump(ExprKind::Continue, span),
            Written::Return(value) => self.return_expression(value, span),
            Written::Assign(operator, place, value) => self.assign(operator, place, value, span),
            Written::Assert(condition, message) => self.assertion(condition, message, span),
            Written::Assume(condition) => self.assumption(condition, span),
            Written::Directive(directive) => self.directive(directive, span),
            Written::Think(think) => self.think(think, span),
            Written::Judge(subject, criterion) => self.judge(subject, criterion, span),
            Written::Measure(metric, value) => self.measure(*metric, value, span),
            Written::Hole(prompt) => self.hole(prompt, hint, span),
        }
    }
}

pub(super) fn not(operand: Expr, span: troth_syntax::Span) -> Expr {
    node(ExprKind::Unary { op: UnaryOp::Not, operand: operand.into() }, TypeId::BOOL, span)
}

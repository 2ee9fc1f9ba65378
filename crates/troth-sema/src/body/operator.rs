//! Arithmetic, comparison, logic, ranges and membership.

use troth_syntax::Span;
use troth_syntax::tree::{self, ExprKind as Written, Operator};

use super::call::Argument;
use super::{Body, broken, node, preceded, take};
use crate::program::{BinaryOp, Expr, ExprKind, Literal, TypeId, UnaryOp};
use crate::types::Head;

/// The bounds of a written range, and whether it includes the upper one.
pub(super) fn range_bounds<'a>(written: &tree::Expr<'a>) -> Option<(&'a tree::Expr<'a>, &'a tree::Expr<'a>, bool)> {
    match written.kind {
        Written::Binary(Operator::Range, low, high) => Some((low, high, false)),
        Written::Binary(Operator::RangeInclusive, low, high) => Some((low, high, true)),
        _ => None,
    }
}

pub(crate) fn lowered(operator: Operator) -> Option<BinaryOp> {
    Some(match operator {
        Operator::Implies => BinaryOp::Implies,
        Operator::Or => BinaryOp::Or,
        Operator::And => BinaryOp::And,
        Operator::Equal => BinaryOp::Equal,
        Operator::NotEqual => BinaryOp::NotEqual,
        Operator::Less => BinaryOp::Less,
        Operator::LessEqual => BinaryOp::LessOrEqual,
        Operator::Greater => BinaryOp::Greater,
        Operator::GreaterEqual => BinaryOp::GreaterOrEqual,
        Operator::Add => BinaryOp::Add,
        Operator::Subtract => BinaryOp::Subtract,
        Operator::Multiply => BinaryOp::Multiply,
        Operator::Divide => BinaryOp::Divide,
        Operator::Remainder => BinaryOp::Remainder,
        Operator::In | Operator::Range | Operator::RangeInclusive => return None,
    })
}

/// How an arithmetic operator is written, and the library function that does it for times.
fn spelling(op: BinaryOp) -> (&'static str, &'static str) {
    match op {
        BinaryOp::Add => ("+", "plus"),
        BinaryOp::Subtract => ("-", "minus"),
        BinaryOp::Multiply => ("*", "times"),
        BinaryOp::Divide => ("/", "divided_by"),
        _ => ("%", "remainder"),
    }
}

pub(super) fn operation(op: BinaryOp, left: Expr, right: Expr, ty: TypeId, span: Span) -> Expr {
    node(ExprKind::Binary { op, left: left.into(), right: right.into() }, ty, span)
}

fn is_number(ty: TypeId) -> bool {
    matches!(ty, TypeId::INT | TypeId::DECIMAL | TypeId::FLOAT)
}

impl<'a> Body<'a, '_> {
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &'a tree::Expr<'a>,
        right: &'a tree::Expr<'a>,
        span: Span,
    ) -> Expr {
        match lowered(operator) {
            Some(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies)) => {
                operation(op, self.expect(left, TypeId::BOOL), self.expect(right, TypeId::BOOL), TypeId::BOOL, span)
            }
            Some(op) => {
                let (left, right) = self.operands(left, right);
                if op.is_comparison() {
                    self.compare(op, left, right, span)
                } else {
                    self.arithmetic(op, left, right, span)
                }
            }
            None if operator == Operator::In => self.membership(left, right, span),
            None => {
                let bounds = self.half_open(left, right, operator == Operator::RangeInclusive);
                self.library_call("range", bounds.into(), span)
            }
        }
    }

    /// Each side may settle the other, as in `Gold == tier` when two enums have a `Gold`.
    fn operands(&mut self, left: &'a tree::Expr<'a>, right: &'a tree::Expr<'a>) -> (Expr, Expr) {
        if self.needs_hint(left) {
            let right = self.infer(right, None);
            return (self.infer(left, Some(right.ty)), right);
        }
        let left = self.infer(left, None);
        let right = self.infer(right, Some(left.ty));
        (left, right)
    }

    /// A range's bounds as integers, with the upper one excluded.
    pub(super) fn half_open(
        &mut self,
        low: &'a tree::Expr<'a>,
        high: &'a tree::Expr<'a>,
        inclusive: bool,
    ) -> [Expr; 2] {
        let (low, high) = (self.expect(low, TypeId::INT), self.expect(high, TypeId::INT));
        let one = node(ExprKind::Literal(Literal::Int(1)), TypeId::INT, high.span);
        let span = high.span;
        [low, if inclusive { operation(BinaryOp::Add, high, one, TypeId::INT, span) } else { high }]
    }

    fn compare(&mut self, op: BinaryOp, mut left: Expr, mut right: Expr, span: Span) -> Expr {
        let is_void = |side: &Expr| self.resolve(side.ty) == TypeId::UNIT && !matches!(side.kind, ExprKind::Literal(_));
        if is_void(&left) && is_void(&right) {
            self.error("type-mismatch", span, "neither side gives a value, so this compares nothing")
                .help("to compare what a function computes, give it a result type");
        }
        if self.common_type(&mut [&mut left, &mut right]).is_none() {
            self.report_operands("a comparison", &left, &right, span);
        }
        self.require_known_rule(&left, &right);
        self.require_known_rule(&right, &left);
        operation(op, left, right, TypeId::BOOL, span)
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, mut left: Expr, mut right: Expr, span: Span) -> Expr {
        let (symbol, function) = spelling(op);
        let is_time = |ty| matches!(self.resolve(ty), TypeId::DATE | TypeId::INSTANT | TypeId::DURATION);
        if is_time(left.ty) || is_time(right.ty) {
            if self.library_accepts(function, [&mut left, &mut right]) {
                return self.library_call(function, vec![left, right], span);
            }
        } else if let Some(mut ty) = self.common_type(&mut [&mut left, &mut right]) {
            if self.is_unknown(ty) && self.unify(ty, TypeId::INT) {
                ty = TypeId::INT;
            }
            let joins = || matches!(ty, TypeId::STRING | TypeId::BYTES) || self.shape(ty).head == Head::List;
            if is_number(ty) || op == BinaryOp::Add && joins() {
                return operation(op, left, right, ty, span);
            }
        }
        self.report_operands(&format!("`{symbol}`"), &left, &right, span);
        broken(span)
    }

    fn report_operands(&mut self, operator: &str, left: &Expr, right: &Expr, span: Span) {
        if self.is_broken(left.ty) || self.is_broken(right.ty) {
            return;
        }
        let mut sides = [("right", right.ty, left.ty), ("left", left.ty, right.ty)];
        if self.resolve(right.ty) == TypeId::FLOAT {
            sides.reverse();
        }
        let help = sides.into_iter().find_map(|(side, from, to)| Some((self.conversion_help(from, to)?, side)));
        let (first, second) = (self.show(left.ty), self.show(right.ty));
        let error = self.error("type-mismatch", span, format!("{operator} does not take `{first}` and `{second}`"));
        error.help = help.map(|(help, side)| format!("for the {side} side: {help}"));
    }

    pub(super) fn negate(&mut self, operand: &'a tree::Expr<'a>, span: Span) -> Expr {
        match operand.kind {
            Written::Whole(digits) => return self.number(digits, TypeId::INT, true, span),
            // A decimal has no negative zero, but this may become a float.
            Written::Fraction(digits) if !digits.trim_matches(['0', '.']).is_empty() => {
                return self.number(digits, TypeId::DECIMAL, true, span);
            }
            _ => {}
        }
        let operand = self.infer(operand, None);
        if self.is_unknown(operand.ty) {
            self.unify(operand.ty, TypeId::INT);
        }
        match self.resolve(operand.ty) {
            TypeId::DURATION => self.library_call("negated", vec![operand], span),
            ty if is_number(ty) => node(ExprKind::Unary { op: UnaryOp::Negate, operand: operand.into() }, ty, span),
            ty => {
                self.misuse("type-mismatch", ty, span, |shown| format!("`-` does not take `{shown}`"));
                broken(span)
            }
        }
    }

    fn membership(&mut self, value: &'a tree::Expr<'a>, members: &'a tree::Expr<'a>, span: Span) -> Expr {
        if let Some((low, high, inclusive)) = range_bounds(members) {
            let (mut value, mut low) = self.operands(value, low);
            let mut high = self.infer(high, Some(value.ty));
            self.join(&mut [&mut value, &mut low, &mut high], None);
            let kind = ExprKind::Within { value: value.into(), low: low.into(), high: high.into(), inclusive };
            return node(kind, TypeId::BOOL, span);
        }
        let value = match self.needs_hint(value) {
            true => Argument::Waiting(value),
            false => Argument::Checked(self.infer(value, None)),
        };
        let hint = value.checked().map(|value| value.ty).map(|item| self.make(Head::List, &[item]));
        let members = self.infer(members, hint);
        if let (Some(value), ExprKind::List(items)) = (value.checked(), &members.kind) {
            items.iter().for_each(|item| self.require_known_rule(value, item));
        }
        let ty = self.resolve(members.ty);
        if !matches!(ty, TypeId::STRING | TypeId::BYTES)
            && !matches!(self.shape(ty).head, Head::List | Head::Set | Head::Map)
        {
            self.misuse("type-mismatch", ty, members.span, |shown| {
                format!("`in` takes a range, list, set, map, string or bytes, not `{shown}`")
            });
            return broken(span);
        }
        let (mut test, mut statements) =
            (self.library_call_with("contains", vec![Argument::Checked(members), value], span), Vec::new());
        // `contains` takes the members first. Where the order can matter, the value is evaluated ahead of the call.
        if let ExprKind::Call { arguments, .. } | ExprKind::Native { arguments, .. } = &mut test.kind
            && let [members, value] = &mut arguments[..]
            && (self.may_change_variable(value)
                || self.may_change_variable(members)
                || self.may_use_state(value) && self.may_use_state(members))
        {
            let local = self.hold(take(value), &mut statements);
            *value = self.read(local, value.span);
        }
        preceded(statements, test)
    }
}

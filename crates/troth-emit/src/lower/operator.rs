//! Arithmetic and comparisons. The target's own operator is used only where it means the same.

use std::cmp::Ordering;

use troth_library::Decimal;
use troth_sema::program::{self as sema, BinaryOp, Literal};

use super::Lowerer;
use crate::code::{Expr, Form, Kind, Type};
use crate::dialect::Operators;

impl<'p> Lowerer<'p> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: &'p sema::Expr, right: &'p sema::Expr) -> Option<Expr> {
        if matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Implies) {
            let left = self.value(left)?;
            let (left, op) = if op == BinaryOp::Implies { (left.negated(), BinaryOp::Or) } else { (left, op) };
            return self.short_circuit(left, op, |this| this.value(right));
        }
        let [left, right] = self.some_operands([left, right])?;
        Some(if op.is_comparison() { self.compare(op, left, right) } else { self.arithmetic(op, left, right) })
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        use BinaryOp::*;
        let name = match (&left.ty, op) {
            (Type::Int, Add) => "add_ints",
            (Type::Int, Subtract) => "subtract_ints",
            (Type::Int, Multiply) => "multiply_ints",
            (Type::Int, Divide) => "divide_ints",
            (Type::Int, _) => "remainder_ints",
            (Type::Decimal, Add) => "add_decimals",
            (Type::Decimal, Subtract) => "subtract_decimals",
            (Type::Decimal, Multiply) => "multiply_decimals",
            (Type::Decimal, Divide) => "divide_decimals",
            (Type::Decimal, _) => "remainder_decimals",
            (Type::Float, Divide) => "divide_floats",
            (Type::Float, Remainder) => "remainder_floats",
            // Go would work on two literals with more than a float's precision.
            (Type::Float, _) => {
                return match (left.literal(), right.literal(), op) {
                    (Some(Literal::Float(a)), Some(Literal::Float(b)), Add) => float(a + b),
                    (Some(Literal::Float(a)), Some(Literal::Float(b)), Subtract) => float(a - b),
                    (Some(Literal::Float(a)), Some(Literal::Float(b)), _) => float(a * b),
                    _ => Kind::Binary(op, [left, right].into()).of(Type::Float),
                };
            }
            (Type::String, _) => return Expr::concatenation([left, right]),
            (Type::Bytes, _) => "join_bytes",
            _ => "join_lists",
        };
        self.helper(name, left.ty.clone(), [left, right])
    }

    pub(super) fn negate(&mut self, operand: Expr) -> Expr {
        let zero = match (&operand.ty, operand.literal()) {
            (_, Some(Literal::Float(known))) => return float(-known),
            (Type::Float, _) => return Kind::Negate(operand.into()).of(Type::Float),
            (Type::Decimal, _) => Kind::Literal(Literal::Decimal(Decimal::ZERO)).of(Type::Decimal),
            _ => Expr::int(0),
        };
        self.arithmetic(BinaryOp::Subtract, zero, operand)
    }

    pub(super) fn within(&mut self, [value, low, high]: [Expr; 3], inclusive: bool) -> Expr {
        // The high bound may fault even where the low one settles the answer.
        let (value, high) = (self.reusable("value", value), self.reusable("end", high));
        let below = self.compare(if inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less }, value.clone(), high);
        self.compare(BinaryOp::GreaterOrEqual, value, low).and(below)
    }

    pub(super) fn equal(&mut self, left: Expr, right: Expr) -> Expr {
        self.compare(BinaryOp::Equal, left, right)
    }

    pub(super) fn operators(&self, ty: &Type) -> Operators {
        let own = (self.dialect.operators)(&self.unit, ty);
        match (ty, self.unit.form(ty)) {
            (Type::Int | Type::Float, _) => Operators::Order,
            (Type::Bool | Type::String, _) | (_, Some(Form::Enum)) if own == Operators::None => Operators::Equality,
            _ => own,
        }
    }

    pub(super) fn compare(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        if let Some(order) = known_order(&left, &right) {
            return Expr::bool(match op {
                BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
                BinaryOp::NotEqual => order.is_none_or(Ordering::is_ne),
                BinaryOp::Less => order.is_some_and(Ordering::is_lt),
                BinaryOp::LessOrEqual => order.is_some_and(Ordering::is_le),
                BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
                _ => order.is_some_and(Ordering::is_ge),
            });
        }
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        if is_equality
            && matches!(
                (&left.kind, &right.kind, &right.ty),
                (Kind::Variable(_) | Kind::Field(..), Kind::Construct(0, _), Type::Option(_))
            )
        {
            return self.is_variant(&left, usize::from(op == BinaryOp::NotEqual));
        }
        let needed = if is_equality { Operators::Equality } else { Operators::Order };
        let both =
            if self.operators(&left.ty) >= needed { [left, right] } else { [self.order(left, right), Expr::int(0)] };
        Kind::Binary(op, both.into()).of(Type::Bool)
    }
}

fn float(value: f64) -> Expr {
    Kind::Literal(Literal::Float(value)).of(Type::Float)
}

/// The inner `None` is for NaN.
fn known_order(left: &Expr, right: &Expr) -> Option<Option<Ordering>> {
    use Literal::*;
    Some(match (&left.kind, &right.kind) {
        _ if left.ty == Type::Unit => Some(Ordering::Equal),
        (Kind::Literal(Bool(a)), Kind::Literal(Bool(b))) => a.partial_cmp(b),
        (Kind::Literal(Int(a)), Kind::Literal(Int(b))) => a.partial_cmp(b),
        (Kind::Literal(Decimal(a)), Kind::Literal(Decimal(b))) => a.partial_cmp(b),
        (Kind::Literal(Float(a)), Kind::Literal(Float(b))) => a.partial_cmp(b),
        (Kind::Literal(String(a)), Kind::Literal(String(b))) => a.partial_cmp(b),
        (Kind::Construct(a, these), Kind::Construct(b, those)) if these.is_empty() && those.is_empty() => {
            a.partial_cmp(b)
        }
        _ => return None,
    })
}

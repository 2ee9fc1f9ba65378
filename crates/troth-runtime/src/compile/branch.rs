//! Conditions, which compile to jumps.

use troth_library::Value;
use troth_sema::program::{BinaryOp, Expr, ExprKind, UnaryOp};

use super::Compiler;
use crate::image::add;
use crate::op::{Bank, Label, Op, Outcomes, Register, Word};

impl<'p> Compiler<'_, '_, 'p> {
    /// Jumps if `condition` is `when`, and otherwise goes on.
    pub(super) fn branch(&mut self, condition: &'p Expr, when: bool, to: Label) {
        let mark = self.top;
        self.at(condition.span, |this| {
            this.watch_branch(condition, (when, to), |this, when, to| {
                if this.context.noting || !this.branch_on_operator(condition, when, to) {
                    let truth = this.operand(condition).index;
                    this.jump_in_range(truth, 0, 0, !when, to);
                }
            });
        });
        self.top = mark;
    }

    /// The value of a comparison or a logical operator.
    pub(super) fn truth(&mut self, condition: &'p Expr, dst: Register) {
        let (otherwise, end) = (self.label(), self.label());
        self.watch_branch(condition, (false, otherwise), |this, when, to| {
            _ = this.branch_on_operator(condition, when, to)
        });
        self.load(dst, true.into());
        self.emit(Op::Jump { to: end });
        self.place_label(otherwise);
        self.load(dst, false.into());
        self.place_label(end);
    }

    /// Says whether `condition` was an operator.
    pub(super) fn branch_on_operator(&mut self, condition: &'p Expr, when: bool, to: Label) -> bool {
        match &condition.kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.branch(operand, !when, to),
            ExprKind::Binary { op, left, right } if op.is_comparison() => self.compare(*op, left, right, when, to),
            ExprKind::Binary { op, left, right } => {
                // The value of the left side that settles the whole, and what it settles it to.
                let (settling, settled) = match op {
                    BinaryOp::And => (false, false),
                    BinaryOp::Or => (true, true),
                    _ => (false, true),
                };
                let after = self.label();
                self.branch(left, settling, if settled == when { to } else { after });
                if self.context.implication.is_some_and(|asserted| std::ptr::eq(asserted, condition)) {
                    self.emit(Op::Asserted);
                }
                self.branch(right, when, to);
                self.place_label(after);
            }
            ExprKind::Within { value, low, high, inclusive } => {
                self.within_range(value, [low, high], *inclusive, when, to)
            }
            _ => return false,
        }
        true
    }

    fn compare(&mut self, op: BinaryOp, left: &'p Expr, right: &'p Expr, when: bool, to: Label) {
        if self.known(left).is_some() && self.known(right).is_none() {
            return self.compare(op.flipped(), right, left, when, to);
        }
        let a = self.operand_before(left, [right]);
        self.compare_with(op, a, right, when, to);
    }

    fn compare_with(&mut self, op: BinaryOp, a: Register, right: &'p Expr, when: bool, to: Label) {
        match self.known(right) {
            Some(constant) if !self.is_noted(right) => self.compare_with_constant(op, a, constant, when, to),
            _ => {
                let b = self.operand(right);
                self.compare_registers(op, a, b, when, to);
            }
        }
    }

    pub(super) fn compare_with_constant(&mut self, op: BinaryOp, a: Register, constant: Value, when: bool, to: Label) {
        match a.bank {
            Bank::Word => {
                let constant = constant.word();
                let (low, high, inside) = match op {
                    BinaryOp::Less => (constant, i64::MAX, false),
                    BinaryOp::GreaterOrEqual => (constant, i64::MAX, true),
                    BinaryOp::Greater => (i64::MIN, constant, false),
                    BinaryOp::LessOrEqual => (i64::MIN, constant, true),
                    _ => (constant, constant, op == BinaryOp::Equal),
                };
                self.jump_in_range(a.index, low, high, inside == when, to);
            }
            Bank::Float => {
                let b = self.loaded(Bank::Float, constant);
                self.compare_registers(op, a, b, when, to);
            }
            Bank::Value => {
                let constant = add(&mut self.image.constants, constant);
                self.emit(Op::JumpConstant { on: Outcomes::of(op, when), a: a.index, constant, to });
            }
        }
    }

    pub(super) fn compare_registers(&mut self, op: BinaryOp, left: Register, right: Register, when: bool, to: Label) {
        let (on, a, b) = (Outcomes::of(op, when), left.index, right.index);
        // Where one side never gives a value its bank means nothing, and the jump is never reached.
        self.emit(match left.bank {
            Bank::Word => Op::JumpWords { on, a, b, to },
            Bank::Float => Op::JumpFloats { on, a, b, to },
            Bank::Value => Op::JumpValues { on, a, b, to },
        });
    }

    fn within_range(&mut self, value: &'p Expr, [low, high]: [&'p Expr; 2], inclusive: bool, when: bool, to: Label) {
        let a = self.operand_before(value, [low, high]);
        if let (Bank::Word, Some(low), Some(high)) = (a.bank, self.known(low), self.known(high))
            && let Some(high) = high.word().checked_sub((!inclusive).into())
        {
            return self.jump_in_range(a.index, low.word(), high, when, to);
        }
        let (low, high) = (self.operand_before(low, [high]), self.operand(high));
        let after = self.label();
        self.compare_registers(BinaryOp::GreaterOrEqual, a, low, false, if when { after } else { to });
        self.compare_registers(if inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less }, a, high, when, to);
        self.place_label(after);
    }

    /// Jumps if whether `a` lies in `low..=high` is `when`.
    pub(super) fn jump_in_range(&mut self, a: Word, low: i64, high: i64, when: bool, to: Label) {
        let span = high.wrapping_sub(low) as u64;
        if low > high || span == u64::MAX {
            if (low <= high) == when {
                self.emit(Op::Jump { to });
            }
        } else if when {
            self.emit(Op::JumpWithin { a, low, span, to });
        } else {
            self.emit(Op::JumpWithin { a, low: high.wrapping_add(1), span: !span - 1, to });
        }
    }
}

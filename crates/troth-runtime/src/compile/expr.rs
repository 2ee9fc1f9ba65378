//! Expressions that compute a value.

use troth_library::{Decimal, List, Value};
use troth_sema::program::{BinaryOp, Catching, Expr, ExprKind, FunctionKind, Literal, LocalId, Type, TypeId, UnaryOp};

use super::{Compiler, Context, Home};
use crate::op::{Bank, Op, Register, Slot};

impl<'p> Compiler<'_, '_, 'p> {
    /// Compiles `expr`, and leaves its value in `dst`. It may write there early, so `expr` must not read `dst`.
    pub(super) fn compile(&mut self, expr: &'p Expr, dst: Option<Register>) {
        self.mark_statement(expr);
        if let ExprKind::Let { pattern, value } = &expr.kind {
            return self.at(expr.span, |this| this.declare_pattern(pattern, value));
        }
        self.at(expr.span, |this| {
            this.scoped(|this| match dst {
                Some(dst) if expr.ty != TypeId::UNIT && expr.ty != TypeId::NEVER => {
                    this.statement_or_value(expr, Some(dst));
                    this.note(expr, dst);
                }
                _ => {
                    this.statement_or_value(expr, None);
                    dst.filter(|_| expr.ty == TypeId::UNIT).inspect(|&dst| this.load(dst, Value::UNIT));
                }
            });
        });
    }

    /// The value of `expr` in a register that nothing else uses.
    pub(super) fn fresh(&mut self, expr: &'p Expr) -> Register {
        let dst = self.register_for(expr.ty);
        self.compile(expr, Some(dst));
        dst
    }

    /// The value of `expr` in a register that may only be read.
    pub(super) fn operand(&mut self, expr: &'p Expr) -> Register {
        self.operand_before(expr, [])
    }

    /// Like `operand`, for a value that is read after `later` has run.
    pub(super) fn operand_before(&mut self, expr: &'p Expr, later: impl IntoIterator<Item = &'p Expr>) -> Register {
        if let ExprKind::Local(local) = expr.kind
            && let Some(register) = self.register_of(local)
            && !later.into_iter().any(|later| self.changes(later, local))
        {
            self.note(expr, register);
            return register;
        }
        self.fresh(expr)
    }

    /// Leaves the value of `expr` in a slot, even if it is a scalar.
    pub(super) fn boxed(&mut self, expr: &'p Expr, slot: Slot) {
        let dst = Register::slot(slot);
        if let Some(value) = self.known(expr) {
            self.load(dst, value);
        } else if self.bank(expr.ty) == Bank::Value {
            self.compile(expr, Some(dst));
        } else {
            self.scoped(|this| {
                let src = this.operand(expr);
                this.transfer(dst, src);
            });
        }
    }

    /// The values of `exprs` in consecutive new slots, of which it gives the first.
    pub(super) fn boxed_all(&mut self, exprs: &'p [Expr]) -> Slot {
        let first = self.top.values;
        for expr in exprs {
            let slot = self.slot();
            self.boxed(expr, slot);
        }
        first
    }

    /// The value of `expr`, if it needs no computing.
    pub(super) fn known(&self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Literal(literal) => Some(literal_value(literal)),
            ExprKind::Construct { variant, fields } if fields.is_empty() => Some(Value::data(*variant, [])),
            ExprKind::List(items) => {
                items.iter().map(|item| self.known(item)).collect::<Option<List>>().map(Value::from)
            }
            ExprKind::Call { function, .. } if self.source.folds_constants && !self.context.noting => {
                let constant = &self.program[*function];
                let is_plain = constant.kind == FunctionKind::Constant && constant.ensures.is_empty();
                self.known(constant.body.as_ref().filter(|_| is_plain)?)
            }
            _ => None,
        }
    }

    pub(super) fn value(&mut self, expr: &'p Expr, dst: Register) {
        if let Some(value) = self.known(expr) {
            return self.load(dst, value);
        }
        match &expr.kind {
            ExprKind::Local(local) => self.local(*local, dst),
            ExprKind::Unary { op: UnaryOp::Negate, operand } => self.negate(operand, dst),
            ExprKind::Binary { op, left, right } if expr.ty != TypeId::BOOL => self.arithmetic(*op, left, right, dst),
            ExprKind::Unary { .. } | ExprKind::Binary { .. } | ExprKind::Within { .. } => self.truth(expr, dst),
            ExprKind::Interpolate(parts) => {
                let opening = parts.first().filter(|part| part.ty == TypeId::STRING).and_then(|part| self.known(part));
                let rest = &parts[usize::from(opening.is_some())..];
                self.load(dst, opening.unwrap_or_else(|| "".into()));
                for part in rest {
                    self.scoped(|this| {
                        let src = this.operand(part);
                        this.emit(Op::Show { dst: dst.index, src, ty: part.ty });
                    });
                }
            }
            ExprKind::Call { function, arguments } => self.call(expr, *function, arguments, dst),
            ExprKind::MatchedRule { decision, arguments } => self.matched_rule(expr, *decision, arguments, dst),
            ExprKind::Native { native, arguments } => self.native(expr, *native, arguments, dst),
            ExprKind::Apply { callee, arguments } => self.apply(callee, arguments, dst),
            ExprKind::Lambda { .. } => self.closure(expr, dst),
            ExprKind::Construct { variant, fields } => {
                let first = self.boxed_all(fields);
                self.emit(Op::Construct { dst: dst.index, variant: *variant, first, end: self.top.values });
                self.validate(expr.ty, *variant, dst.index);
            }
            ExprKind::List(items) => {
                self.load(dst, List::default().into());
                for item in items {
                    self.scoped(|this| {
                        let src = this.fresh(item);
                        this.emit(Op::Push { list: dst.index, src });
                    });
                }
            }
            ExprKind::Field { of, index } => {
                // A message shows `order.days`, not the whole order as well.
                let noting = self.context.noting && !matches!(of.kind, ExprKind::Local(_) | ExprKind::Field { .. });
                let of = self.within(Context { noting, ..self.context }, |this| this.operand(of)).index;
                self.emit(Op::Field { dst, of, index: *index as u16 });
            }
            ExprKind::Index { of, index } => self.index(of, index, dst),
            ExprKind::Faults(operand) => {
                self.attempt(Catching::Faults, operand, dst, false.into(), |this| this.load(dst, true.into()))
            }
            ExprKind::State { op, arguments } => self.state(*op, arguments, dst),
            _ => unreachable!("statements are compiled by `statement_or_value`"),
        }
    }

    pub(super) fn local(&mut self, local: LocalId, dst: Register) {
        match self.home(local) {
            Home::Register(src) => self.copy(dst, src),
            Home::Closure { lambda, scope, .. } => {
                self.within(Context { scope, ..self.context }, |this| this.closure(lambda, dst))
            }
        }
    }

    fn index(&mut self, of: &'p Expr, index: &'p Expr, dst: Register) {
        let container = self.operand_before(of, [index]).index;
        if matches!(self.program[of.ty], Type::Map(..)) {
            let key = self.boxed_all(std::slice::from_ref(index));
            self.emit(Op::Entry { dst, of: container, key });
        } else {
            let index = self.operand(index).index;
            self.emit(Op::Item { dst, of: container, index, is_byte: of.ty == TypeId::BYTES });
        }
    }

    fn negate(&mut self, operand: &'p Expr, dst: Register) {
        let b = self.operand(operand).index;
        // Subtracting a float from zero would lose the sign of a zero.
        let (op, a) = match dst.bank {
            Bank::Word => (BinaryOp::Subtract, Value::Word(0)),
            Bank::Float => (BinaryOp::Multiply, Value::Float(-1.0)),
            Bank::Value => (BinaryOp::Subtract, Decimal::ZERO.into()),
        };
        let a = self.loaded(dst.bank, a).index;
        self.operate(op, dst, a, b);
    }

    /// On numbers it writes `dst` last, so there the operands may read it.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: &'p Expr, right: &'p Expr, dst: Register) {
        if is_joined(&self.program[left.ty]) {
            self.compile(left, Some(dst));
            let src = self.operand(right).index;
            return self.emit(Op::Append { dst: dst.index, src });
        }
        let a = self.operand_before(left, [right]).index;
        let constant = self.known(right).filter(|_| dst.bank == Bank::Word).map(|constant| constant.word());
        match (op, constant) {
            (BinaryOp::Add, Some(b)) => self.emit(Op::AddConstant { dst: dst.index, a, b }),
            (BinaryOp::Subtract, Some(b @ 0..)) => self.emit(Op::AddConstant { dst: dst.index, a, b: -b }),
            (BinaryOp::Multiply, Some(b)) => self.emit(Op::MultiplyConstant { dst: dst.index, a, b }),
            _ => {
                let b = self.operand(right).index;
                self.operate(op, dst, a, b);
            }
        }
    }

    fn operate(&mut self, op: BinaryOp, Register { bank, index: dst }: Register, a: u16, b: u16) {
        self.emit(match (bank, op) {
            (Bank::Value, _) => Op::Decimal { op, dst, a, b },
            (Bank::Float, _) => Op::Float { op, dst, a, b },
            (Bank::Word, BinaryOp::Add) => Op::Add { dst, a, b },
            (Bank::Word, BinaryOp::Subtract) => Op::Subtract { dst, a, b },
            (Bank::Word, BinaryOp::Multiply) => Op::Multiply { dst, a, b },
            (Bank::Word, BinaryOp::Divide) => Op::Divide { dst, a, b },
            (Bank::Word, _) => Op::Remainder { dst, a, b },
        });
    }
}

/// Whether `+` joins values of this type.
pub(super) fn is_joined(ty: &Type) -> bool {
    matches!(ty, Type::String | Type::Bytes | Type::List(_))
}

pub(super) fn literal_value(literal: &Literal) -> Value {
    match literal {
        Literal::Unit => Value::UNIT,
        Literal::Bool(truth) => (*truth).into(),
        Literal::Int(int) => (*int).into(),
        Literal::Decimal(decimal) => (*decimal).into(),
        Literal::Float(float) => (*float).into(),
        Literal::String(text) => text.clone().into(),
    }
}

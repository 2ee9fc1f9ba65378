//! Expressions, in the order of their evaluation.

use troth_sema::program::{self as sema, ExprKind, TypeId, UnaryOp};

use super::control::Sink;
use super::{Flavor, Lowerer};
use crate::code::{Callee, Expr, Kind, Type};

impl<'p> Lowerer<'p> {
    /// Its value, which may be stored.
    pub(super) fn value(&mut self, expr: &'p sema::Expr) -> Option<Expr> {
        self.borrowed(expr).map(|value| self.kept(value))
    }

    /// Its value, to be used at once and not stored. A value of `()` is always the literal.
    pub(super) fn borrowed(&mut self, expr: &'p sema::Expr) -> Option<Expr> {
        let value = self.evaluate(expr)?;
        if !matches!(expr.ty, TypeId::UNIT | TypeId::NEVER) {
            return Some(value);
        }
        self.discard(value);
        if expr.ty == TypeId::NEVER { self.unreachable() } else { Some(Expr::UNIT) }
    }

    /// The values of several, borrowed.
    pub(super) fn operands(&mut self, all: impl IntoIterator<Item = &'p sema::Expr>) -> Option<Vec<Expr>> {
        self.in_order(all, Self::borrowed)
    }

    /// A value that comes before some statement is held first.
    pub(super) fn in_order<T>(
        &mut self,
        all: impl IntoIterator<Item = T>,
        mut lower: impl FnMut(&mut Self, T) -> Option<Expr>,
    ) -> Option<Vec<Expr>> {
        let mut values = Vec::new();
        for one in all {
            let (value, statements) = self.nested(|this| lower(this, one));
            if !statements.is_empty() {
                values = values.into_iter().map(|earlier| self.hold("value", earlier)).collect();
                self.frame.out.extend(statements);
            }
            values.push(value?);
        }
        Some(values)
    }

    pub(super) fn some_operands<const N: usize>(&mut self, all: [&'p sema::Expr; N]) -> Option<[Expr; N]> {
        self.operands(all)?.try_into().ok()
    }

    fn evaluate(&mut self, expr: &'p sema::Expr) -> Option<Expr> {
        let ty = self.ty(expr.ty);
        Some(match &expr.kind {
            ExprKind::Literal(literal) => Kind::Literal(literal.clone()).of(ty),
            ExprKind::Local(local) => self.frame.locals[local].clone(),
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.value(operand)?.negated(),
            ExprKind::Unary { op: UnaryOp::Negate, operand } => {
                let operand = self.value(operand)?;
                self.negate(operand)
            }
            ExprKind::Binary { op, left, right } => self.binary(*op, left, right)?,
            ExprKind::Within { value, low, high, inclusive } => {
                let operands = self.some_operands([value, low, high])?;
                self.within(operands, *inclusive)
            }
            ExprKind::Interpolate(parts) => {
                let parts = self.operands(parts)?;
                Expr::concatenation(parts.into_iter().map(|part| self.interpolated(part)))
            }
            ExprKind::Call { function, arguments } => self.call(*function, arguments, ty)?,
            ExprKind::MatchedRule { decision, arguments } => {
                let arguments = self.operands(arguments)?;
                Kind::Call(Callee::Own(self.instance(*decision, Flavor::RuleName)), arguments).of(ty)
            }
            ExprKind::Native { native, arguments } => self.native(*native, arguments, ty)?,
            ExprKind::Apply { callee, arguments } => {
                let mut all = self.in_order([&**callee].into_iter().chain(arguments), Self::value)?;
                all[0] = self.reusable("step", all[0].clone());
                Kind::Apply(all).of(ty)
            }
            ExprKind::Lambda { .. } => self.lambda(expr, true),
            ExprKind::Faults(operand) => self.faults(operand),
            ExprKind::Construct { variant, fields } => {
                let fields = self.in_order(fields, Self::value)?;
                self.construct(&ty, *variant as usize, fields)
            }
            ExprKind::List(items) => Kind::Collection(self.in_order(items, Self::value)?).of(ty),
            ExprKind::Field { of, index } => {
                let mut of = self.borrowed(of)?;
                if matches!(of.kind, Kind::Construct(..)) {
                    of = self.hold("whole", of);
                }
                self.part(&of, 0, *index as usize)
            }
            ExprKind::Index { of, index } => {
                let [of, index] = self.some_operands([of, index])?;
                self.item_at(of, index)
            }
            ExprKind::Block(all) if ty != Type::Unit => {
                let (last, leading) = all.split_last()?;
                leading.iter().try_for_each(|statement| self.run(statement, Sink::Discard))?;
                self.borrowed(last)?
            }
            ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Rules(_) if ty != Type::Unit => {
                self.chosen(expr, ty)?
            }
            _ => {
                self.run(expr, Sink::Discard)?;
                Expr::UNIT
            }
        })
    }

    /// Builds a record or variant, through its validator if it has one.
    pub(super) fn construct(&mut self, ty: &Type, variant: usize, fields: Vec<Expr>) -> Expr {
        match self.validators.get(&(ty.clone(), variant)) {
            Some(&validator) => {
                Kind::Call(Callee::Own(self.instance(validator, Flavor::Checked)), fields).of(ty.clone())
            }
            None => self.build(ty, variant, fields),
        }
    }

    /// Of a list, bytes or a map.
    pub(super) fn item_at(&mut self, of: Expr, index: Expr) -> Expr {
        let ty = of.ty.item().clone();
        match of.ty {
            Type::Bytes => self.helper("byte_at", ty, [of, index]),
            Type::List(_) => self.helper("list_item", ty, [of, index]),
            _ => {
                let arguments = self.keyed(of, index);
                self.helper("map_value", ty, arguments)
            }
        }
    }
}

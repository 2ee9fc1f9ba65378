//! Changing variables, and their parts, in place.

use troth_sema::program::{BinaryOp, Expr, ExprKind, LocalId, Type, TypeId};

use super::Compiler;
use super::expr::is_joined;
use crate::op::{Bank, Op, Part, Register};

/// A variable and the path to a part of it, with every index already computed.
pub(super) struct Place {
    pub root: Register,
    pub path: Vec<Part>,
}

impl Place {
    fn then(mut self, part: Part) -> Place {
        self.path.push(part);
        self
    }
}

impl<'p> Compiler<'_, '_, 'p> {
    pub(super) fn assign(&mut self, statement: &'p Expr, place: &'p Expr, value: &'p Expr) {
        let target = self.place(place, statement);
        match &value.kind {
            ExprKind::Binary { op: BinaryOp::Add, left, right }
                if is_joined(&self.program[value.ty])
                    && is_same_place(place, left)
                    && !root_of(place).is_some_and(|root| self.changes(right, root)) =>
            {
                let src = self.operand(right).index;
                self.inside(target.root, &target.path, &mut |this, dst| this.emit(Op::Append { dst: dst.index, src }));
            }
            ExprKind::Binary { op, left, right }
                if target.path.is_empty() && matches!(value.ty, TypeId::INT | TypeId::DECIMAL | TypeId::FLOAT) =>
            {
                self.at(value.span, |this| this.arithmetic(*op, left, right, target.root));
            }
            _ => {
                let src = if self.bank(value.ty) == Bank::Value { self.fresh(value) } else { self.operand(value) };
                self.store(&target, src);
            }
        }
    }

    /// Computes the indexes in `place`, which keep their values whatever the assignment or call that it is in changes.
    pub(super) fn place(&mut self, place: &'p Expr, within: &'p Expr) -> Place {
        match &place.kind {
            ExprKind::Local(local) => {
                Place { root: self.register_of(*local).expect("a variable has a register"), path: Vec::new() }
            }
            ExprKind::Field { of, index } => self.place(of, within).then(Part::Field(*index as u16)),
            ExprKind::Index { of, index } => self.place(of, within).then(match self.program[of.ty] {
                Type::Map(..) => Part::Entry(self.boxed_all(std::slice::from_ref(index))),
                _ => Part::Item(self.operand_before(index, [within]).index),
            }),
            _ => unreachable!("the checker allows only places here"),
        }
    }

    /// Moves `src` into the place.
    pub(super) fn store(&mut self, place: &Place, src: Register) {
        match place.path.split_last() {
            None => self.transfer(place.root, src),
            Some((&part, outer)) => {
                self.inside(place.root, outer, &mut |this, of| this.emit(Op::Store { of: of.index, part, src }))
            }
        }
    }

    /// Copies what is in the place to `dst`.
    pub(super) fn fetch(&mut self, place: &Place, dst: Register) {
        let Some((&last, outer)) = place.path.split_last() else { return self.copy(dst, place.root) };
        self.inside(place.root, outer, &mut |this, Register { index: of, .. }| {
            this.emit(match last {
                Part::Field(index) => Op::Field { dst, of, index },
                Part::Item(index) => Op::Item { dst, of, index, is_byte: false },
                Part::Entry(key) => Op::Entry { dst, of, key },
            });
        });
    }

    /// Runs `change` on a register that holds the part for that time, so that the part stays unshared.
    pub(super) fn inside(&mut self, whole: Register, path: &[Part], change: &mut dyn FnMut(&mut Self, Register)) {
        let Some((&part, rest)) = path.split_first() else { return change(self, whole) };
        let mark = self.top;
        let with = self.slot();
        let swap = Op::Swap { of: whole.index, part, with };
        self.emit(swap);
        self.inside(Register::slot(with), rest, change);
        self.emit(swap);
        self.top = mark;
    }

    /// Whether `expr` may change `local`.
    pub(super) fn changes(&self, expr: &Expr, local: LocalId) -> bool {
        self.any_changed_place(expr, |place| root_of(place) == Some(local))
    }

    /// Whether `expr` changes anything that lives on the heap.
    pub(super) fn changes_values(&self, expr: &Expr) -> bool {
        self.any_changed_place(expr, |place| {
            let is_scalar = self.bank(place.ty) != Bank::Value || place.ty == TypeId::DECIMAL;
            !(is_scalar && matches!(place.kind, ExprKind::Local(_)))
        })
    }

    fn any_changed_place(&self, expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        expr.walk(&mut |expr| match &expr.kind {
            ExprKind::Assign { place, .. } => found |= test(place),
            ExprKind::Native { native, arguments } if native.changes_receiver() => found |= test(&arguments[0]),
            ExprKind::Call { function, arguments } => {
                let mut pairs = self.program[*function].parameters.iter().zip(arguments);
                found |= pairs.any(|(parameter, argument)| parameter.mutable && test(argument));
            }
            _ => {}
        });
        found
    }
}

fn root_of(place: &Expr) -> Option<LocalId> {
    match &place.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::Field { of, .. } | ExprKind::Index { of, .. } => root_of(of),
        _ => None,
    }
}

fn is_same_place(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Field { of: a, index: i }, ExprKind::Field { of: b, index: j }) => i == j && is_same_place(a, b),
        (ExprKind::Index { of: a, index: i }, ExprKind::Index { of: b, index: j }) => {
            is_same_place(a, b) && is_same_place(i, j)
        }
        _ => false,
    }
}

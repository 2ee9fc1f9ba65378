//! Assertions, contracts, `faults(...)`, and the probes that show a rule about items never met one.

use troth_library::Value;
use troth_sema::program::{Catching, Condition, Counting, Expr, ExprKind, TypeId};

use super::{Compiler, Context};
use crate::Frame;
use crate::image::{Stop, add};
use crate::op::{Op, Register};

impl<'p> Compiler<'_, '_, 'p> {
    pub(super) fn assert(&mut self, condition: &'p Expr, message: Option<&'p Expr>) {
        let counting = self.program[self.function].counting(condition);
        let implication = if let Counting::OnceApplied(implication) = counting { Some(implication) } else { None };
        if matches!(counting, Counting::Always) {
            self.emit(Op::Asserted);
        }
        let (forget, first) = (self.here() as usize, self.image.notes.len() as u32);
        if self.flavor.explain {
            self.emit(Op::Forget { first, end: first });
        }
        let holds = self.label();
        self.within(Context { noting: self.flavor.explain, implication, ..self.context }, |this| {
            // The value of the whole condition needs no note: it was false.
            if !(this.flavor.explain && this.branch_on_operator(condition, true, holds)) {
                this.branch(condition, true, holds);
            }
        });
        let end = self.image.notes.len() as u32;
        if self.flavor.explain {
            self.image.ops[forget] = Op::Forget { first, end };
        }
        let message = message.map(|message| self.fresh(message));
        self.stop(Stop::Assertion { condition: condition.span, notes: first..end, message });
        self.place_label(holds);
    }

    pub(super) fn is_noted(&self, expr: &Expr) -> bool {
        // A string is worth noting, to show where another differs from it.
        let is_evident =
            matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Lambda { .. }) && expr.ty != TypeId::STRING;
        self.context.noting && !is_evident
    }

    pub(super) fn note(&mut self, expr: &Expr, src: Register) {
        if self.is_noted(expr) {
            let note = add(&mut self.image.notes, (expr.span, expr.ty));
            self.emit(Op::Note { src, note });
        }
    }

    pub(super) fn require(&mut self, condition: &'p Condition) {
        let span = self.context.span;
        self.within(Context { noting: false, ..self.context }, |this| {
            this.unless(&condition.holds, |this| {
                let locals = condition.holds.free_locals().into_iter().filter_map(|id| {
                    let local = this.scope().function.local(id);
                    Some((local.name.clone(), local.ty, this.register_of(id)?))
                });
                let stop = Stop::Condition { kind: condition.kind, span: condition.span, locals: locals.collect() };
                let is_contract = span == this.scope().function.span;
                this.at(if is_contract { condition.span } else { span }, |this| this.stop(stop));
            });
        });
    }

    /// Leaves `success` in `dst`, unless the operand fails and `recover` fills it.
    pub(super) fn attempt(
        &mut self,
        catching: Catching,
        operand: &'p Expr,
        dst: Register,
        success: Value,
        recover: impl FnOnce(&mut Self),
    ) {
        let (caught, end) = (self.label(), self.label());
        self.emit(Op::Catch { catching, to: caught });
        if operand.ty == TypeId::UNIT {
            self.compile(operand, None);
        } else {
            self.operand(operand);
        }
        self.emit(Op::EndCatch);
        self.load(dst, success);
        self.emit(Op::Jump { to: end });
        self.place_label(caught);
        recover(self);
        self.place_label(end);
    }

    /// If `expr` applies a [rule about items](troth_sema::program::Function::item_rule), the probe that an item must fire.
    pub(super) fn item_rule(&mut self, expr: &Expr) -> Option<u32> {
        self.scope().function.item_rule(self.program, expr)?;
        let rule =
            add(&mut self.image.item_rules, (Frame { function: self.function, span: self.context.span }, self.flavor));
        self.emit(Op::Probe { probe: 2 * rule });
        Some(2 * rule + 1)
    }
}

//! Operations on the case's state.

use troth_sema::program::{Expr, StateOp};

use super::Compiler;
use crate::op::{Bank, Op, Register};

impl<'p> Compiler<'_, '_, 'p> {
    pub(super) fn state(&mut self, op: StateOp, arguments: &'p [Expr], dst: Register) {
        match (op, arguments) {
            (StateOp::Status(catching), [call]) => {
                self.attempt(catching, call, dst, 200i64.into(), |this| this.operate_on_state(op, &[], dst));
            }
            (StateOp::IsReal(action), _) => {
                self.load(
                    dst,
                    self.flavor.lane.is_some_and(|lane| self.source.externals.contains(&(action, lane))).into(),
                );
            }
            _ => self.operate_on_state(op, arguments, dst),
        }
    }

    fn operate_on_state(&mut self, op: StateOp, arguments: &'p [Expr], dst: Register) {
        let first = self.boxed_all(arguments);
        self.emit(Op::State { op, dst, first, end: self.top.values });
    }

    /// One of the marks around an action.
    pub(super) fn mark_action(&mut self, op: StateOp) {
        self.scoped(|this| {
            let dst = this.register(Bank::Word);
            this.operate_on_state(op, &[], dst);
        });
    }
}

//! The probes of a [`Watchlist`](crate::Watchlist).

use troth_sema::program::Expr;

use super::{Compiler, Context};
use crate::op::{Bank, Label, Op};
use crate::watch::Role;

impl<'p> Compiler<'_, '_, 'p> {
    pub(super) fn role(&self, expr: &Expr) -> Role {
        self.source.watchlist.filter(|_| self.flavor.watched).map(|watchlist| watchlist.role(expr)).unwrap_or_default()
    }

    /// Decisions and conditions are marked where they branch.
    pub(super) fn mark_statement(&mut self, expr: &Expr) {
        if let Role { mark: Some(mark), decision: None, is_condition: false } = self.role(expr) {
            self.emit(Op::Mark { mark });
        }
    }

    /// Runs `branch` as `condition` needs it, between the probes that it has.
    pub(super) fn watch_branch(
        &mut self,
        condition: &Expr,
        (when, to): (bool, Label),
        branch: impl FnOnce(&mut Self, bool, Label),
    ) {
        let Role { mark, decision, is_condition } = self.role(condition);
        mark.inspect(|&mark| self.emit(Op::Mark { mark }));
        let turn = decision.map_or(self.context.turn, |first| self.loaded(Bank::Word, i64::from(first).into()).index);
        self.within(Context { turn, ..self.context }, |this| {
            if !is_condition {
                return branch(this, when, to);
            }
            let (otherwise, after) = (this.label(), this.label());
            branch(this, !when, otherwise);
            this.emit(Op::Follow { turn, truth: when, to });
            this.place_label(otherwise);
            this.emit(Op::Follow { turn, truth: !when, to: after });
            this.place_label(after);
        });
    }
}

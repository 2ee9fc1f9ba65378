//! What checked code may do besides giving its value.

use super::Body;
use crate::declare::{DeclarationId, Source};
use crate::program::{Expr, ExprKind, TypeId};

/// Whether `expr`, or anything in it, passes the test.
pub(super) fn holds(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    expr.walk(&mut |part| found = found || test(part));
    found
}

impl Body<'_, '_> {
    pub(super) fn callee(&self, expr: &Expr) -> Option<DeclarationId> {
        let (ExprKind::Call { function, .. } | ExprKind::MatchedRule { decision: function, .. }) = expr.kind else {
            return None;
        };
        Some(self.calls[function.0 as usize].declaration)
    }

    pub(super) fn calls_library(&self, expr: &Expr, name: &str) -> bool {
        self.callee(expr).is_some_and(|id| self.context.is_library(id) && self.context[id].name.text == name)
    }

    pub(super) fn may_change_variable(&self, expr: &Expr) -> bool {
        holds(expr, |part| match part.kind {
            ExprKind::Assign { .. } => true,
            ExprKind::Native { native, .. } => native.changes_receiver(),
            _ => {
                let callee = self.callee(part).and_then(|id| self.context[id].function());
                callee.is_some_and(|callee| callee.parameters.iter().any(|parameter| parameter.mutable))
            }
        })
    }

    pub(super) fn may_use_state(&self, expr: &Expr) -> bool {
        let is_users = |id| !self.context.is_library(id) && !self.is_constant(id);
        let may_use = |part: &Expr| {
            matches!(part.kind, ExprKind::State { .. } | ExprKind::Apply { .. })
                || self.callee(part).is_some_and(is_users)
        };
        !self.context.slots.is_empty() && holds(expr, may_use)
    }

    /// Itself, or through a helper that gives nothing back.
    pub(super) fn may_assert(&self, expr: &Expr) -> bool {
        let is_helper = |id| {
            !self.context.is_library(id)
                && matches!(self.context[id].source, Source::Function(function) if !function.is_action())
        };
        holds(expr, |part| {
            matches!(part.kind, ExprKind::Assert { .. })
                || part.ty == TypeId::UNIT && self.callee(part).is_some_and(is_helper)
        })
    }
}

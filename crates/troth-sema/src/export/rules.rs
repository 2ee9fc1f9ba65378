//! The rules that can be judged only once every type is known.

use troth_library::Native;
use troth_syntax::Span;

use super::{Exporter, Substitution};
use crate::declare::Source;
use crate::program::{Expr, ExprKind, FunctionKind, Request, TypeId};
use crate::types::is_primitive;

impl Exporter<'_, '_> {
    pub(super) fn enforce_rules(&mut self, expr: &Expr, substitution: &Substitution, span: Span) {
        let (operands, action) = match &expr.kind {
            ExprKind::Literal(literal) => {
                self.context.diagnostics.extend(crate::body::out_of_range(literal, expr.ty, expr.span));
                return;
            }
            ExprKind::Binary { op, left, .. } if op.is_comparison() => (std::slice::from_ref(&**left), "compared"),
            ExprKind::Within { value, .. } => (std::slice::from_ref(&**value), "compared"),
            ExprKind::Native { native: Native::ListContains | Native::Sorted | Native::Distinct, arguments } => {
                (&arguments[..1], "compared")
            }
            ExprKind::Interpolate(parts) => (&parts[..], "shown"),
            ExprKind::Call { function, arguments } => {
                let callee = self.context[substitution.calls[function.0 as usize].declaration];
                if let Source::Request(FunctionKind::Request(Request::Think | Request::Judge), _) = callee.source {
                    arguments.iter().chain([expr]).for_each(|part| self.require_sendable(part, substitution));
                }
                return;
            }
            _ => return,
        };
        for operand in operands.iter().filter(|operand| !is_primitive(operand.ty)) {
            let ty = self.ground(operand.ty, substitution);
            self.refuse_function(ty, action, span);
            if matches!(expr.kind, ExprKind::Interpolate(_)) && self.context.holds_secret(ty) {
                self.context.error(
                    "exposed-secret",
                    span,
                    "a `Secret` cannot be turned into text, which could be logged",
                );
            }
        }
    }

    fn require_sendable(&mut self, value: &Expr, substitution: &Substitution) {
        let (ty, span) = (self.ground(value.ty, substitution), substitution.instance.origin.unwrap_or(value.span));
        self.refuse_function(ty, "sent to a language model, or come from one", span);
        if self.context.holds_secret(ty) {
            self.context.error("exposed-secret", span, "a `Secret` cannot be in a prompt or a reply");
        }
    }

    pub(super) fn refuse_function(&mut self, ty: TypeId, action: &str, span: Span) {
        if self.context.holds_function(ty) {
            let shown = self.context.show(ty);
            self.context
                .error("function-as-data", span, format!("a function cannot be {action}"))
                .label(span, format!("here a `{shown}` would be"));
        }
    }
}

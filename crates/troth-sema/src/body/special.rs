//! `assert`, `assume`, and the calls that are not plain functions.

use troth_library::{pattern, text, time};
use troth_syntax::{Span, tree};

use super::{Body, Exit, broken, node};
use crate::program::{Expr, ExprKind, FunctionId, Literal, TypeId};

impl<'a> Body<'a, '_> {
    pub(super) fn assertion(
        &mut self,
        condition: &'a tree::Expr<'a>,
        message: Option<&'a tree::Expr<'a>>,
        span: Span,
    ) -> Expr {
        // `assert(condition, message)` reads as one tuple.
        let (condition, message) = match (condition.kind, message) {
            (tree::ExprKind::Tuple([condition, message]), None) => (condition, Some(message)),
            _ => (condition, message),
        };
        let condition = self.expect(condition, TypeId::BOOL).into();
        let message = message.map(|message| self.expect(message, TypeId::STRING).into());
        node(ExprKind::Assert { condition, message }, TypeId::UNIT, span)
    }

    pub(super) fn assumption(&mut self, condition: &'a tree::Expr<'a>, span: Span) -> Expr {
        if self.check.is_none() {
            self.error("misplaced-assume", span, "`assume` belongs in a check")
                .help("a function states what it needs with `requires`");
        }
        node(ExprKind::Assume(self.expect(condition, TypeId::BOOL).into()), TypeId::UNIT, span)
    }

    /// A call that takes more than values, unless the user has a function of that name.
    pub(super) fn special_call(&mut self, name: &str, arguments: &'a [tree::Expr<'a>], span: Span) -> Option<Expr> {
        let check = match name {
            "faults" => Self::faults,
            "fail" => Self::fail,
            "matched_rule" => Self::matched_rule,
            "status" => Self::status,
            "emitted" => Self::emitted,
            "secret" => Self::secret,
            "reveal" => Self::misplaced_reveal,
            _ => return self.question(name, &[], arguments, span),
        };
        if self.is_users_function(name, span) {
            return None;
        }
        let [operand] = arguments else {
            self.error("argument-count", span, format!("`{name}` takes 1 argument, not {}", arguments.len()));
            return Some(broken(span));
        };
        Some(check(self, operand, span))
    }

    pub(super) fn is_users_function(&self, name: &str, span: Span) -> bool {
        let is_closure =
            |variable: &super::Variable<'a>| self.shape(self.read(variable.value, span).ty).function().is_some();
        self.declared(name).is_some_and(|id| !self.is_constant(id)) || self.variable(name).is_some_and(is_closure)
    }

    fn faults(&mut self, written: &'a tree::Expr<'a>, span: Span) -> Expr {
        let operand = self.framed("`faults`", Exit::Forbidden, |body| body.infer(written, None));
        // A call that makes a function may well fault.
        let is_call = matches!(written.kind, tree::ExprKind::Call(..) | tree::ExprKind::Method(..));
        if !is_call && self.shape(operand.ty).function().is_some() {
            self.error("type-mismatch", operand.span, "`faults` takes the expression itself, not a function")
                .help("write `faults(f(x))`");
        }
        node(ExprKind::Faults(operand.into()), TypeId::BOOL, span)
    }

    fn fail(&mut self, message: &'a tree::Expr<'a>, span: Span) -> Expr {
        node(ExprKind::Fail(self.expect(message, TypeId::STRING).into()), TypeId::NEVER, span)
    }

    fn matched_rule(&mut self, operand: &'a tree::Expr<'a>, span: Span) -> Expr {
        let operand = self.infer(operand, None);
        match operand.kind {
            ExprKind::Call { function, arguments } if self.rules_of(function).is_some() => {
                return node(ExprKind::MatchedRule { decision: function, arguments }, TypeId::STRING, span);
            }
            _ if self.is_broken(operand.ty) => {}
            _ => {
                self.error("not-a-decision", operand.span, "`matched_rule` takes a call of a decision that has rules")
                    .help("write `matched_rule(fee(tier, days))`");
            }
        }
        broken(span)
    }

    fn rules_of(&self, call: FunctionId) -> Option<(&'a str, &'a [tree::Rule<'a>])> {
        let function = self.context[self.calls[call.0 as usize].declaration].function()?;
        if let Some(tree::Body::Decision(rules)) = function.body { Some((function.name.text, rules)) } else { None }
    }

    /// A `matched_rule` that is compared with a misspelt name would never be equal to it.
    pub(super) fn require_known_rule(&mut self, matched: &Expr, other: &Expr) {
        if let ExprKind::MatchedRule { decision, .. } = matched.kind
            && let ExprKind::Literal(Literal::String(name)) = &other.kind
            && let Some((decision, rules)) = self.rules_of(decision)
            && !rules.iter().any(|rule| rule.name.text == name.as_str())
        {
            self.error("unknown-rule", other.span, format!("`{decision}` has no rule `{name}`"))
                .suggest(name, rules.iter().map(|rule| rule.name.text));
        }
    }

    /// Reads now the text that a library function would fault on later.
    pub(super) fn validate_literal_argument(&mut self, function: &str, arguments: &[Expr]) {
        let Some(Expr { kind: ExprKind::Literal(Literal::String(content)), span, .. }) = arguments.last() else {
            return;
        };
        let (what, help) = match function {
            "date" if time::parse_date(content).is_none() => ("date", "write it like \"2027-01-31\"".into()),
            "instant" if time::parse_plain_instant(content).is_none() => {
                ("instant", "write it like \"2027-01-31T09:00:00Z\"".into())
            }
            "uuid" if text::parse_uuid(content).is_none() => {
                ("UUID", "write 32 hexadecimal digits as 8-4-4-4-12".into())
            }
            "matches" => match pattern::check(content) {
                Ok(()) => return,
                Err(problem) => ("regular expression", problem),
            },
            _ => return,
        };
        self.error("invalid-literal", *span, format!("this is not a valid {what}")).help(help);
    }
}

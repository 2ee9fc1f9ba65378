//! Branches, loops and jumps.

use troth_syntax::{Span, tree};

use super::operator::range_bounds;
use super::{Body, Exit, Hint, broken, literal, node, preceded, unit};
use crate::declare::{OPTION, RESULT};
use crate::program::{Arm, Expr, ExprKind, Pattern, TypeId};
use crate::types::{ERROR, Head};

impl<'a> Body<'a, '_> {
    fn branch(&mut self, written: &'a tree::Expr<'a>, hint: Hint) -> Expr {
        if self.is_unused(hint) { self.statement(written) } else { self.infer(written, hint) }
    }

    /// With no hint from outside, an earlier branch that gives a record or enum is the hint for the later ones.
    fn later_hint(&self, hint: Hint, earlier: Option<&Expr>) -> Hint {
        hint.or(earlier.map(|earlier| earlier.ty).filter(|&ty| self.named(ty).is_some()))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a tree::Expr<'a>,
        then: &'a tree::Expr<'a>,
        otherwise: Option<&'a tree::Expr<'a>>,
        hint: Hint,
        span: Span,
    ) -> Expr {
        let condition = self.expect(condition, TypeId::BOOL).into();
        let mut then = Box::new(self.branch(then, hint));
        let Some(otherwise) = otherwise else {
            if !self.is_broken(then.ty) && !matches!(self.resolve(then.ty), TypeId::UNIT | TypeId::NEVER) {
                self.error("missing-else", span, "this `if` gives a value, so it needs an `else`");
                return broken(span);
            }
            let ty = if then.ty == ERROR { ERROR } else { TypeId::UNIT };
            return node(ExprKind::If { condition, then, otherwise: None }, ty, span);
        };
        let mut otherwise = Box::new(self.branch(otherwise, self.later_hint(hint, Some(&then))));
        let ty = self.join(&mut [&mut then, &mut otherwise], hint);
        node(ExprKind::If { condition, then, otherwise: Some(otherwise) }, ty, span)
    }

    pub(super) fn match_expression(
        &mut self,
        subject: &'a tree::Expr<'a>,
        written: &'a [tree::Arm<'a>],
        hint: Hint,
        span: Span,
    ) -> Expr {
        let subject = self.infer(subject, None);
        let (mut arms, mut patterns_are_sound) = (Vec::<Arm>::with_capacity(written.len()), true);
        for arm in written {
            let hint = self.later_hint(hint, arms.first().map(|first| &first.value));
            arms.push(self.scoped(|body| {
                let first_variable = body.variables.len();
                let (pattern, is_sound) = body.refutable(&arm.pattern, subject.ty);
                patterns_are_sound &= is_sound;
                if let Pattern::Literal(name) = &pattern {
                    body.require_known_rule(&subject, &node(ExprKind::Literal(name.clone()), ERROR, arm.pattern.span));
                }
                let guard = arm.guard.as_ref().map(|guard| body.expect(guard, TypeId::BOOL));
                let arm = Arm { pattern, guard, value: body.branch(&arm.value, hint) };
                body.refuse_misspelt_variants(&arm, first_variable);
                arm
            }));
        }
        if patterns_are_sound {
            self.require_exhaustive(&subject, &arms, written);
        }
        let ty = self.join(&mut arms.iter_mut().map(|arm| &mut arm.value).collect::<Vec<_>>(), hint);
        node(ExprKind::Match { subject: subject.into(), arms }, ty, span)
    }

    /// Also says whether it holds a `break`.
    fn loop_body(&mut self, written: &'a tree::Expr<'a>) -> (Expr, bool) {
        let outer = self.frame.in_loop.replace(false);
        let body = self.statement(written);
        (body, std::mem::replace(&mut self.frame.in_loop, outer) == Some(true))
    }

    pub(super) fn while_loop(
        &mut self,
        condition: &'a tree::Expr<'a>,
        body: &'a tree::Expr<'a>,
        hint: Hint,
        span: Span,
    ) -> Expr {
        let is_endless = matches!(condition.kind, tree::ExprKind::Bool(true));
        let outer = self.frame.in_loop.take();
        let condition = self.expect(condition, TypeId::BOOL).into();
        self.frame.in_loop = outer;
        let (body, breaks) = self.loop_body(body);
        let looped = node(ExprKind::While { condition, body: body.into() }, TypeId::UNIT, span);
        if !is_endless || breaks || self.is_unused(hint) {
            return looped;
        }
        // Only a `return` leaves this loop, so it may stand where a value is needed.
        preceded(vec![looped], node(ExprKind::Fail(literal::text("the loop ended", span).into()), TypeId::NEVER, span))
    }

    pub(super) fn for_loop(
        &mut self,
        pattern: &'a tree::Pattern<'a>,
        items: &'a tree::Expr<'a>,
        body: &'a tree::Expr<'a>,
        span: Span,
    ) -> Expr {
        let iterate = |this: &mut Self, ty| {
            this.scoped(|this| {
                let mut prologue = Vec::new();
                let item = this.receive(pattern, ty, None, &mut prologue);
                (item, Box::new(preceded(prologue, this.loop_body(body).0)))
            })
        };
        let kind = if let Some((low, high, inclusive)) = range_bounds(items) {
            let (low, high) = (self.expect(low, TypeId::INT).into(), self.expect(high, TypeId::INT).into());
            let (item, body) = iterate(self, TypeId::INT);
            ExprKind::ForRange { item, low, high, inclusive, body }
        } else {
            let list = self.as_list(items);
            let (item, body) = iterate(self, self.shape(list.ty).arguments.first().copied().unwrap_or(ERROR));
            ExprKind::For { item, list: list.into(), body }
        };
        node(kind, TypeId::UNIT, span)
    }

    fn as_list(&mut self, written: &'a tree::Expr<'a>) -> Expr {
        let items = self.infer(written, None);
        match (self.shape(items.ty).head, self.resolve(items.ty)) {
            (Head::List, _) => items,
            (Head::Set | Head::Map, _) | (_, TypeId::BYTES) => self.library_call("to_list", vec![items], written.span),
            (_, ty) => {
                let message = |shown: &str| format!("`for` takes a range, list, set, map or bytes, not `{shown}`");
                if let Some(error) = self.misuse("type-mismatch", ty, written.span, message) {
                    error.help = (ty == TypeId::STRING).then(|| "write `text.chars()`".into());
                }
                broken(written.span)
            }
        }
    }

    pub(super) fn loop_jump(&mut self, kind: ExprKind, span: Span) -> Expr {
        match &mut self.frame.in_loop {
            Some(breaks) => *breaks |= matches!(kind, ExprKind::Break),
            None => {
                _ = self.error("misplaced-jump", span, format!("there is no loop around this in {}", self.frame.what))
            }
        }
        node(kind, TypeId::NEVER, span)
    }

    pub(super) fn return_expression(&mut self, written: Option<&'a tree::Expr<'a>>, span: Span) -> Expr {
        let ty = match self.frame.exit {
            Exit::Value(ty) => ty,
            Exit::Claim { .. } => TypeId::BOOL,
            Exit::Forbidden => {
                self.error("misplaced-jump", span, format!("`return` cannot leave {}", self.frame.what));
                ERROR
            }
        };
        let mut value =
            written.map_or(unit(span), |written| self.infer(written, Some(ty).filter(|&ty| ty != TypeId::UNIT)));
        self.coerce(&mut value, ty);
        let leave = |value: Expr| node(ExprKind::Return(value.into()), TypeId::NEVER, span);
        match self.frame.exit {
            Exit::Claim { negated } => preceded(vec![super::check::assert_claim(value, negated)], leave(unit(span))),
            _ => leave(value),
        }
    }

    /// `operand?`: its value, or else a `return` of its `None` or `Err`.
    pub(super) fn propagate(&mut self, operand: &'a tree::Expr<'a>, span: Span) -> Expr {
        let operand = self.infer(operand, None);
        let shape = self.shape(operand.ty);
        let (success, failure) = match shape.head {
            Head::Named(OPTION) => (1, 0),
            Head::Named(RESULT) => (0, 1),
            _ => {
                let message = |shown: &str| format!("`?` takes an `Option` or a `Result`, not `{shown}`");
                self.misuse("type-mismatch", operand.ty, operand.span, message);
                return broken(span);
            }
        };
        let (ty, error) = (shape.arguments[0], &shape.arguments[1..]);
        let returned = [&[self.fresh()], error].concat();
        let returned = self.make(shape.head, &returned);
        self.require_exit(returned, span);
        let (value, error) = (self.new_local("", ty), error.first().map(|&error| self.new_local("", error)));
        let fields = error.map(|error| self.read(error, span)).into_iter().collect();
        let failed = node(ExprKind::Construct { variant: failure, fields }, returned, span);
        let arm = |variant, bound: Option<_>, value| Arm {
            pattern: Pattern::Construct { variant, fields: bound.map(Pattern::Bind).into_iter().collect() },
            guard: None,
            value,
        };
        let leave = node(ExprKind::Return(failed.into()), TypeId::NEVER, span);
        let arms = vec![arm(success, Some(value), self.read(value, span)), arm(failure, error, leave)];
        node(ExprKind::Match { subject: operand.into(), arms }, ty, span)
    }

    fn require_exit(&mut self, returned: TypeId, span: Span) {
        let exit = self.frame.exit;
        let instead = match exit {
            Exit::Value(result) if self.unify(result, returned) => return,
            Exit::Value(result) if result != TypeId::UNIT => format!("returns `{}`", self.show(result)),
            _ => "cannot".into(),
        };
        let message = format!("`?` may return `{}`, but here {} {instead}", self.show(returned), self.frame.what);
        self.error("misplaced-jump", span, message).help("use `match`, `.unwrap()`, `.ok_or(...)` or `.map_err(...)`");
    }
}

//! Blocks, `let`, and values that nothing uses.

use troth_syntax::Span;
use troth_syntax::tree::{self, ExprKind as Syntax, Statement};

use super::{Body, Exit, Hint, binding, node};
use crate::declare::{Source, Written};
use crate::program::{Expr, ExprKind, LocalId, Pattern, TypeId};

fn always_returns(statement: &Expr) -> bool {
    match &statement.kind {
        ExprKind::Return(_) => true,
        ExprKind::Block(statements) => statements.last().is_some_and(always_returns),
        ExprKind::If { then, otherwise: Some(otherwise), .. } => always_returns(then) && always_returns(otherwise),
        ExprKind::Match { arms, .. } => arms.iter().all(|arm| always_returns(&arm.value)),
        _ => false,
    }
}

impl<'a> Body<'a, '_> {
    pub(super) fn is_unused(&self, hint: Hint) -> bool {
        hint.is_some_and(|hint| self.resolve(hint) == TypeId::UNIT)
    }

    pub(super) fn block(&mut self, written: &'a [Statement<'a>], hint: Hint, span: Span) -> Expr {
        self.scoped(|body| {
            let mut statements = Vec::with_capacity(written.len());
            let ty = match written {
                [leading @ .., Statement::Expr(last)] if !body.is_unused(hint) => {
                    body.statements(leading, &mut statements);
                    statements.push_mut(body.infer(last, hint)).ty
                }
                _ => {
                    body.statements(written, &mut statements);
                    statements.last().map(|last| last.ty).filter(|&ty| ty == TypeId::NEVER).unwrap_or(TypeId::UNIT)
                }
            };
            if body.check.is_some() {
                body.refuse_skipped_checks(&statements);
            }
            node(ExprKind::Block(statements), ty, span)
        })
    }

    fn refuse_skipped_checks(&mut self, statements: &[Expr]) {
        let mut skipped = statements.iter().skip_while(|statement| !always_returns(statement)).skip(1);
        let is_claim = matches!(self.frame.exit, Exit::Claim { .. });
        if let Some(first) = skipped.find(|statement| is_claim || self.may_assert(statement)) {
            self.error("unreachable-code", first.span, "this comes after `return`, so it checks nothing");
        }
    }

    /// What they declare stays in scope.
    pub(super) fn statements(&mut self, written: &'a [Statement<'a>], statements: &mut Vec<Expr>) {
        for statement in written {
            match statement {
                Statement::Let(declaration) => self.let_statement(declaration, statements),
                Statement::Expr(expression) => statements.push(self.statement(expression)),
            }
        }
    }

    /// An expression whose value is dropped. Its type is `Unit` or `Never`.
    pub(super) fn statement(&mut self, written: &'a tree::Expr<'a>) -> Expr {
        let passes_on = matches!(
            written.kind,
            Syntax::Block(_) | Syntax::If(..) | Syntax::Match(..) | Syntax::While(..) | Syntax::Hole(_)
        );
        let value = self.infer(written, passes_on.then_some(TypeId::UNIT));
        if matches!(self.resolve(value.ty), TypeId::UNIT | TypeId::NEVER) {
            return value;
        }
        if !self.is_broken(value.ty) {
            self.report_unused(written, &value);
        }
        node(ExprKind::Block(vec![value]), TypeId::UNIT, written.span)
    }

    /// A call may be made for its faults or changes. Any other dropped value, and a dropped verdict, checks nothing.
    fn report_unused(&mut self, written: &tree::Expr, value: &Expr) {
        let is_verdict = self.resolve(value.ty) == TypeId::BOOL;
        let is_call = matches!(written.kind, Syntax::Call(..) | Syntax::Method(..) | Syntax::Try(_));
        let (changes, is_library) = match value.kind {
            ExprKind::Native { native, .. } => (native.changes_receiver(), true),
            ExprKind::Call { function, .. } => {
                let id = self.calls[function.0 as usize].declaration;
                let parameters = self.context[id].function().map_or(&[][..], |function| function.parameters);
                let is_library = self.context.is_library(id) && !self.context[id].name.text.starts_with("unwrap");
                let acts = matches!(
                    self.context[id].source,
                    Source::Operation(..) | Source::Function(tree::Function { keyword: tree::Keyword::Action, .. })
                );
                (acts || parameters.iter().any(|parameter| parameter.mutable), is_library)
            }
            ExprKind::Block(_) => (true, false),
            ExprKind::Apply { .. } | ExprKind::Match { .. } => (false, false),
            _ => (false, true),
        };
        let is_fuzzed = self.check == Some(tree::CheckKind::Fuzz) && !matches!(value.kind, ExprKind::Faults(_));
        if matches!(written.kind, Syntax::Directive(_))
            || is_call && (changes || is_fuzzed || !is_verdict && !is_library)
        {
            return;
        }
        let help = match self.check {
            _ if self.frame.exit == Exit::Value(TypeId::UNIT) && self.check.is_none() && !is_verdict => {
                "to return it, give the function a result type; to drop it, write `let _ = ...`"
            }
            _ if matches!(written.kind, Syntax::Negate(_)) => {
                "to go on over two lines, end the first with the operator"
            }
            _ if is_verdict => "to check it, write `assert` before it",
            _ => "values never change in place, so use this one, or drop it with `let _ = ...`",
        };
        let shown = self.show(value.ty);
        self.error("unused-value", written.span, format!("this `{shown}` is never used")).help(help);
    }

    fn let_statement(&mut self, declaration: &'a tree::Let<'a>, statements: &mut Vec<Expr>) {
        let tree::Let { mutable, pattern, ty, value } = declaration;
        let written = ty.as_ref().map(|ty| (self.context.written(ty, self.environment), ty.span));
        let (value, ty) = match written {
            Some((written, _)) => (self.expect(value, written.ty), written.ty),
            None => {
                let value = self.infer(value, None);
                let ty = self.settle(value.ty, value.span);
                (value, ty)
            }
        };
        let lowered = self.irrefutable(pattern, ty, *mutable);
        let span = pattern.span.to(value.span);
        match (written.filter(|(written, _)| written.refinement.is_some()), lowered) {
            (None, lowered) => statements.push(Expr { span, ..binding(lowered, value) }),
            (Some((written, at)), Pattern::Bind(local)) => {
                statements.push(Expr { span, ..binding(Pattern::Bind(local), value) });
                self.require(written, local, at, *mutable, statements);
            }
            (Some((written, at)), lowered) => {
                if *mutable {
                    self.warn_unchecked("a change to a part of this value", at);
                }
                let whole = self.hold(value, statements);
                statements.push(binding(lowered, self.read(whole, span)));
                self.require(written, whole, at, false, statements);
            }
        }
    }

    /// The local that takes a loop's item or a closure's argument. `prologue` takes it apart and checks it.
    pub(super) fn receive(
        &mut self,
        pattern: &'a tree::Pattern<'a>,
        ty: TypeId,
        written: Option<(Written<'a>, Span)>,
        prologue: &mut Vec<Expr>,
    ) -> LocalId {
        let local = match self.irrefutable(pattern, ty, false) {
            Pattern::Bind(local) => local,
            Pattern::Wildcard => self.new_local("", ty),
            lowered => {
                let whole = self.new_local("", ty);
                prologue.push(binding(lowered, self.read(whole, pattern.span)));
                whole
            }
        };
        if let Some((written, span)) = written {
            self.require(written, local, span, false, prologue);
        }
        local
    }
}

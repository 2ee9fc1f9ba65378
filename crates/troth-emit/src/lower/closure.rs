//! Closures, which capture by value.

use troth_sema::program::{self as sema, ExprKind, LocalId};

use super::Lowerer;
use super::control::Sink;
use crate::code::{Expr, Form, Kind, Statement, Type};

impl<'p> Lowerer<'p> {
    /// It `lasts` unless it is used up by a call that follows at once.
    pub(super) fn lambda(&mut self, lambda: &'p sema::Expr, lasts: bool) -> Expr {
        let ExprKind::Lambda { parameters, body } = &lambda.kind else { unreachable!("a closure is a lambda") };
        let ty = self.ty(lambda.ty);
        self.closure(ty, parameters, lambda.free_locals(), body, lasts)
    }

    pub(super) fn faults(&mut self, operand: &'p sema::Expr) -> Expr {
        let ty = self.anonymous(Form::Function(Type::Unit), Vec::new());
        let action = self.closure(ty, &[], operand.free_locals(), operand, false);
        self.helper("faults", Type::Bool, [action])
    }

    fn closure(
        &mut self,
        ty: Type,
        parameters: &[LocalId],
        captured: Vec<LocalId>,
        body: &'p sema::Expr,
        lasts: bool,
    ) -> Expr {
        let outer = self.frame.locals.clone();
        let captures = captured.into_iter().filter_map(|local| self.capture(local, lasts)).collect();
        let name = self.variable("step", ty.clone());
        self.frame.scope.push(name);
        let parameters = parameters.iter().map(|&parameter| self.declare(parameter)).collect();
        let sink = if self.unit.form(&ty) == Some(&Form::Function(Type::Unit)) { Sink::Discard } else { Sink::Return };
        let body = self.block(|this| match sink {
            Sink::Return if !lasts => this.borrowed(body).and_then(|value| this.leave(value)),
            _ => this.run(body, sink),
        });
        self.frame.scope.pop();
        self.frame.locals = outer;
        if let ([Statement::Return(Some(only)) | Statement::Run(only)], false) = (&body[..], lasts) {
            return Kind::Lambda(parameters, only.clone().into()).of(ty);
        }
        self.push(Statement::Closure { name, parameters, captures, body });
        self.read(name)
    }

    /// Makes a local stand for a variable that will not change while the closure lives.
    fn capture(&mut self, local: LocalId, lasts: bool) -> Option<usize> {
        let value = self.frame.locals[&local].clone();
        let id = match value.kind {
            Kind::Literal(_) => return None,
            Kind::Variable(id) if self.is_stable(&value) || !(lasts || self.frame.variables[id].is_reassigned) => id,
            _ => {
                let value = self.kept(value);
                self.named_value(&format!("current {}", self.written().local(local).name), value)
            }
        };
        self.frame.locals.insert(local, self.read(id));
        Some(id)
    }
}

//! Closures, and named functions used as values.

use troth_syntax::{Span, tree};

use super::call::{Argument, Call};
use super::{Body, Exit, Hint, broken, node, preceded};
use crate::declare::counted;
use crate::program::{Expr, ExprKind, LocalId, TypeId};
use crate::types::ERROR;

impl<'a> Body<'a, '_> {
    pub(super) fn closure(&mut self, closure: &'a tree::Closure<'a>, hint: Hint, span: Span) -> Expr {
        let count = closure.parameters.len();
        let mut is_broken = hint.is_some_and(|hint| self.resolve(hint) == ERROR);
        let expected = hint.and_then(|hint| self.shape(hint).function());
        if let Some((parameters, _)) = expected.filter(|(parameters, _)| parameters.len() != count) {
            let message = format!("expected a closure of {}, not {count}", counted(parameters.len(), "parameter"));
            let error = self.error("argument-count", span, message);
            if parameters.len() == 1 && count > 1 {
                error.help("to take a tuple apart, write `|(a, b)|`");
            }
            is_broken = true;
        }
        let (types, result) = match expected {
            _ if is_broken => (vec![ERROR; count], ERROR),
            Some((parameters, result)) => (parameters.to_vec(), result),
            None => (self.fresh_types(count), self.fresh()),
        };
        let result = closure.result.as_ref().map_or(result, |written| self.closure_result(written));
        let lambda = self.framed("a closure", Exit::Value(result), |body| {
            let mut prologue = Vec::new();
            let parameters = closure.parameters.iter().zip(types).map(|((pattern, written), ty)| {
                let written =
                    written.as_ref().map(|written| (body.context.written(written, body.environment), written.span));
                let ty = written.map_or(ty, |(written, _)| written.ty);
                body.receive(pattern, ty, written, &mut prologue)
            });
            let parameters = parameters.collect();
            let value = match body.resolve(result) {
                TypeId::UNIT => body.statement(&closure.body),
                _ => body.expect(&closure.body, result),
            };
            body.lambda(parameters, preceded(prologue, value), result, span)
        });
        if is_broken { broken(span) } else { lambda }
    }

    fn closure_result(&mut self, written: &'a tree::Type<'a>) -> TypeId {
        let result = self.context.written(written, self.environment);
        if result.refinement.is_some() {
            self.warn_unchecked("a closure's result", written.span);
        }
        result.ty
    }

    pub(super) fn lambda(&mut self, parameters: Vec<LocalId>, body: Expr, result: TypeId, span: Span) -> Expr {
        let types: Vec<_> = parameters.iter().map(|local| self.locals[local.0 as usize].ty).collect();
        node(ExprKind::Lambda { parameters, body: body.into() }, self.context.types.function(&types, result), span)
    }

    /// Wraps a function or variant in a closure that passes its parameters on.
    pub(super) fn function_value(&mut self, call: Call<'a>, hint: Hint) -> Expr {
        let (name, first) = (call.name, call.candidates[0]);
        let (types, result) = match hint.and_then(|hint| self.shape(hint).function()) {
            Some((parameters, result)) => (parameters.to_vec(), Some(result)),
            None if hint.is_some_and(|hint| self.is_broken(hint)) => return broken(name.span),
            None if self.is_library(first)
                && (call.candidates.len() > 1 || hint.is_some_and(|hint| !self.is_unknown(hint))) =>
            {
                self.error(
                    "type-needed",
                    name.span,
                    format!("`{}` is a function of the library, not a variable", name.text),
                )
                .help("call it, or to use it as a value write the type, as in `let f: fn(Int) -> Int = abs`");
                return broken(name.span);
            }
            None => (self.signature(first).parameters, None),
        };
        self.framed("a closure", Exit::Forbidden, |body| {
            let parameters: Vec<_> = types.into_iter().map(|ty| body.new_local("", ty)).collect();
            let arguments = parameters.iter().map(|&local| Argument::Checked(body.read(local, name.span))).collect();
            let mut value = body.resolve_call(Call { arguments, hint: result, ..call });
            let result = result.unwrap_or(value.ty);
            body.coerce(&mut value, result);
            body.lambda(parameters, value, result, name.span)
        })
    }
}

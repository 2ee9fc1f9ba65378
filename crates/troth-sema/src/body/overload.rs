//! Chooses among the functions that share a name.

use troth_syntax::tree;

use super::Body;
use super::call::{Argument, Call, Callee};
use super::convert::Fit;
use crate::declare::counted;
use crate::program::{Expr, TypeId};
use crate::types::Head;

/// A callee's types, with unknowns for its type parameters.
pub(super) struct Signature {
    pub type_arguments: Vec<TypeId>,
    pub parameters: Vec<TypeId>,
    pub result: TypeId,
}

impl<'a> Body<'a, '_> {
    pub(super) fn signature(&mut self, callee: Callee) -> Signature {
        match callee {
            Callee::Declared(id) => {
                let declaration = self.context[id];
                let type_arguments = self.fresh_types(declaration.environment.generics.len());
                let mut instantiate = |ty| self.context.types.substitute(ty, &type_arguments);
                let parameters = declaration.parameters.iter().map(|written| instantiate(written.ty)).collect();
                let result = instantiate(declaration.result.map_or(TypeId::UNIT, |written| written.ty));
                Signature { type_arguments, parameters, result }
            }
            Callee::Variant(id, variant) => {
                let result = self.fresh_named(id);
                let type_arguments = self.shape(result).arguments.to_vec();
                Signature { type_arguments, parameters: self.parts(result, variant), result }
            }
            Callee::Value(ty) => {
                let (parameters, result) = self.shape(ty).function().unwrap_or((&[], ty));
                Signature { type_arguments: Vec::new(), parameters: parameters.to_vec(), result }
            }
        }
    }

    pub(super) fn arity(&self, callee: Callee) -> usize {
        match callee {
            Callee::Declared(id) => self.context[id].parameters.len(),
            Callee::Variant(id, variant) => self.context[id].variants[variant as usize].parts.len(),
            Callee::Value(ty) => self.shape(ty).arguments.len() - 1,
        }
    }

    pub(super) fn is_library(&self, callee: Callee) -> bool {
        matches!(callee, Callee::Declared(id) if self.context.is_library(id))
    }

    pub(super) fn resolve_call(&mut self, mut call: Call<'a>) -> Expr {
        let (count, first) = (call.arguments.len(), call.candidates[0]);
        if !call.candidates.iter().any(|&callee| self.arity(callee) == count) {
            self.report_arity(&call);
            return self.abandon(call.arguments, call.span);
        }
        call.candidates.retain(|&callee| self.arity(callee) == count);
        let is_settled = call.candidates.len() == 1 || !self.is_library(first);
        let mut signature = is_settled.then(|| self.signature(call.candidates[0]));
        self.check_plain_arguments(&mut call, signature.as_ref());
        let mut callee = call.candidates[0];
        if call.candidates.len() > 1 {
            let Some(chosen) = self.choose(&mut call) else { return self.abandon(call.arguments, call.span) };
            (callee, signature) = (chosen, None);
        }
        let signature = signature.unwrap_or_else(|| self.signature(callee));
        self.instantiate(call, callee, signature)
    }

    /// Checks the arguments that need no hint, though those of a `likely` callee get one where it has one to give.
    fn check_plain_arguments(&mut self, call: &mut Call<'a>, likely: Option<&Signature>) {
        for (index, argument) in call.arguments.iter_mut().enumerate() {
            let Argument::Waiting(written) = *argument else { continue };
            if self.needs_hint(written) {
                continue;
            }
            let hint = likely.and_then(|signature| {
                self.probe(|body| {
                    call.hint.map(|hint| body.unify(signature.result, hint));
                    body.known(signature.parameters[index])
                })
            });
            *argument = Argument::Checked(self.infer(written, hint));
        }
    }

    /// The user's function if it fits, and otherwise the library's that needs the least conversion.
    fn choose(&mut self, call: &mut Call<'a>) -> Option<Callee> {
        let wants_float = call.hint.is_some_and(|hint| self.resolve(hint) == TypeId::FLOAT);
        let ranked = call.candidates.iter().filter_map(|&callee| {
            let (fit, result) = self.rate(callee, &mut call.arguments)?;
            Some(((self.is_library(callee), wants_float && result != TypeId::FLOAT, fit), callee))
        });
        let best = ranked.min_by_key(|(rank, _)| *rank).map(|(_, callee)| callee);
        if call.arguments.iter().filter_map(Argument::checked).any(|value| self.is_broken(value.ty)) {
            return None;
        }
        best.or_else(|| self.nearest_misfit(call))
    }

    fn rate(&mut self, callee: Callee, arguments: &mut [Argument<'a>]) -> Option<(Fit, TypeId)> {
        self.probe(|body| {
            let signature = body.signature(callee);
            let fit = body.fit_arguments(arguments, &signature.parameters)?;
            let takes_closures = arguments.iter().zip(&signature.parameters).all(|pair| match pair {
                (Argument::Waiting(tree::Expr { kind: tree::ExprKind::Closure(closure), .. }), &parameter) => {
                    let shape = body.shape(parameter);
                    let has_arity =
                        shape.head == Head::Function && shape.arguments.len() == closure.parameters.len() + 1;
                    has_arity || body.is_unknown(parameter)
                }
                _ => true,
            });
            takes_closures.then(|| (fit, body.resolve(signature.result)))
        })
    }

    pub(super) fn fit_arguments(&mut self, arguments: &mut [Argument<'a>], parameters: &[TypeId]) -> Option<Fit> {
        let pairs = arguments.iter_mut().zip(parameters).filter_map(|pair| match pair {
            (Argument::Checked(value), &parameter) => Some((value, parameter)),
            (Argument::Waiting(_), _) => None,
        });
        self.fit_all(&mut pairs.collect::<Vec<_>>())
    }

    pub(super) fn library_accepts<const N: usize>(&mut self, name: &'static str, mut values: [&mut Expr; N]) -> bool {
        self.context.library(name).iter().any(|&id| {
            self.probe(|body| {
                let parameters = body.signature(Callee::Declared(id)).parameters;
                let pairs = values.iter_mut().map(|value| &mut **value).zip(parameters);
                body.arity(Callee::Declared(id)) == N && body.fit_all(&mut pairs.collect::<Vec<_>>()).is_some()
            })
        })
    }

    /// When nothing fits: the callee to blame the arguments against, or `None` after listing them all.
    fn nearest_misfit(&mut self, call: &mut Call<'a>) -> Option<Callee> {
        let receiver = call.arguments.get_mut(..1).unwrap_or_default();
        let nearest = call.candidates.iter().copied().find(|&callee| self.rate(callee, receiver).is_some());
        let nearest = nearest.or(Some(call.candidates[0]).filter(|&first| !self.is_library(first)));
        if nearest.is_none() {
            let types = call
                .arguments
                .iter()
                .map(|argument| argument.checked().map_or("_".into(), |value| self.show(value.ty)));
            let message = format!("no `{}` takes `({})`", call.name.text, types.collect::<Vec<_>>().join(", "));
            self.error("type-mismatch", call.name.span, message).help(library_signatures(call.name.text));
        }
        nearest
    }

    fn report_arity(&mut self, call: &Call) {
        let (name, first) = (call.name, call.candidates[0]);
        let shown = if matches!(first, Callee::Value(_)) { "this function".into() } else { format!("`{}`", name.text) };
        let message = format!("{shown} takes {}, not {}", counted(self.arity(first), "argument"), call.arguments.len());
        let declared = match first {
            Callee::Declared(id) => Some(self.context[id].name.span),
            Callee::Variant(..) | Callee::Value(_) => None,
        };
        let is_library = self.is_library(first);
        let error = self.error("argument-count", name.span, message);
        if is_library {
            error.help(library_signatures(name.text));
        } else if let Some(declared) = declared {
            error.label(declared, "declared here");
        }
    }
}

fn library_signatures(name: &str) -> String {
    let all = troth_library::declarations(name);
    all.iter().fold("the library has:".into(), |help, declaration| format!("{help}\n  {}", declaration.signature()))
}

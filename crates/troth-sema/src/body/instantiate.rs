//! Infers the type arguments of a call whose callee is chosen, and builds the call.

use super::call::{Argument, Call, Callee};
use super::convert::{Fit, is_made_of_literals};
use super::overload::Signature;
use super::{Body, node};
use crate::declare::{Source, counted};
use crate::program::{Expr, ExprKind, TypeId};
use crate::types::ERROR;

/// How often the closures within one outermost call may be checked anew. Nested calls multiply the attempts.
const MAX_RETRIES: u32 = 256;

/// Something to assume of a generic call before its arguments have their say.
#[derive(Clone, Copy)]
enum Guess {
    /// It returns the hinted type, and widens nothing to do so.
    Result(TypeId),
    Nothing,
    /// Its literal numbers have this type, as the `0` of `prices.fold(0, |sum, price| sum + price)` must.
    Literals(TypeId),
}

impl<'a> Body<'a, '_> {
    pub(super) fn instantiate(&mut self, mut call: Call<'a>, callee: Callee, signature: Signature) -> Expr {
        self.apply_written_type_arguments(&call, &signature);
        let check = if signature.type_arguments.is_empty() { Self::without_guess } else { Self::guess };
        let mut late = check(self, &mut call, &signature).into_iter();
        let mut arguments = Vec::with_capacity(call.arguments.len());
        for (argument, &parameter) in call.arguments.into_iter().zip(&signature.parameters) {
            match argument {
                Argument::Checked(value) => self.coerce(arguments.push_mut(value), parameter),
                Argument::Waiting(_) => arguments.extend(late.next()),
            }
        }
        let (ty, span) = (self.settle(signature.result, call.span), call.span);
        match (callee, call.value) {
            (Callee::Declared(id), _) => {
                let declaration = self.context[id];
                self.context.mention(call.name.span, declaration.name.span);
                if self.context.is_library(id) {
                    self.validate_literal_argument(declaration.name.text, &arguments);
                }
                let changes = self.change_arguments(&declaration, &mut arguments);
                let kind = match declaration.source {
                    Source::Native(_, native) => ExprKind::Native { native, arguments },
                    _ => ExprKind::Call { function: self.call_site(id, &signature.type_arguments), arguments },
                };
                self.surround(changes, node(kind, ty, span))
            }
            (Callee::Variant(id, variant), _) => {
                self.mention_variant(call.name.span, id, variant);
                self.construct(id, variant, arguments, ty, span)
            }
            (Callee::Value(_), Some(callee)) => node(ExprKind::Apply { callee, arguments }, ty, span),
            (Callee::Value(_), None) => super::broken(span),
        }
    }

    fn apply_written_type_arguments(&mut self, call: &Call, signature: &Signature) {
        let (written, wanted) = (call.type_arguments.len(), signature.type_arguments.len());
        if written != 0 && written != wanted {
            let message = format!("`{}` takes {}, not {written}", call.name.text, counted(wanted, "type argument"));
            self.error("argument-count", call.name.span, message);
        }
        for (&written, &unknown) in call.type_arguments.iter().zip(&signature.type_arguments) {
            self.unify(written, unknown);
        }
    }

    /// The waiting arguments, checked under the first guess that gives no error.
    fn guess(&mut self, call: &mut Call<'a>, signature: &Signature) -> Vec<Expr> {
        let hint = call.hint.and_then(|hint| self.known(hint)).filter(|&hint| hint != ERROR);
        let guesses = [Guess::Nothing, Guess::Literals(TypeId::DECIMAL), Guess::Literals(TypeId::FLOAT)];
        let is_outermost = self.retries.is_none();
        self.retries.get_or_insert(MAX_RETRIES);
        let found = hint.map(Guess::Result).into_iter().chain(guesses).find_map(|guess| {
            let start = self.checkpoint();
            let is_allowed = self.retries != Some(0) && self.assume(guess, call, signature);
            let late = is_allowed.then(|| self.check_waiting(call, signature));
            if late.is_some() && !self.has_errors_since(start.diagnostics) {
                return late;
            }
            self.retries = self.retries.map(|left| left.saturating_sub(late.is_some().into()));
            self.go_back(start);
            None
        });
        let late = found.unwrap_or_else(|| self.without_guess(call, signature));
        self.retries = self.retries.filter(|_| !is_outermost);
        late
    }

    /// Says whether the guess applies, and the checked arguments fit under it.
    fn assume(&mut self, guess: Guess, call: &mut Call<'a>, signature: &Signature) -> bool {
        let (applies, worst) = match guess {
            Guess::Result(hint) => (self.unify(signature.result, hint), Fit::FloatLiteral),
            Guess::Nothing => (true, Fit::Widened),
            Guess::Literals(number) => {
                let mut applies = false;
                for (argument, &parameter) in call.arguments.iter_mut().zip(&signature.parameters) {
                    let Argument::Checked(value) = argument else { continue };
                    let is_number = matches!(value.ty, TypeId::INT | TypeId::DECIMAL) && is_made_of_literals(value);
                    applies |= is_number && self.is_unknown(parameter) && self.unify(parameter, number);
                }
                (applies, Fit::Widened)
            }
        };
        applies && self.fit_arguments(&mut call.arguments, &signature.parameters).is_some_and(|fit| fit <= worst)
    }

    /// Takes the arguments in order, so that a mismatch is reported at the first that does not fit.
    fn without_guess(&mut self, call: &mut Call<'a>, signature: &Signature) -> Vec<Expr> {
        for (argument, &parameter) in call.arguments.iter_mut().zip(&signature.parameters) {
            if let Argument::Checked(value) = argument {
                let reported = self.diagnostics.len();
                self.coerce(value, parameter);
                if self.has_errors_since(reported) {
                    value.ty = ERROR;
                    self.unify(ERROR, parameter);
                }
            }
        }
        self.check_waiting(call, signature)
    }

    fn check_waiting(&mut self, call: &Call<'a>, signature: &Signature) -> Vec<Expr> {
        let waiting = call.arguments.iter().zip(&signature.parameters).filter_map(|pair| match pair {
            (Argument::Waiting(written), &parameter) => Some(self.expect(written, parameter)),
            (Argument::Checked(_), _) => None,
        });
        waiting.collect()
    }
}

//! Unknown types and their unification.

use troth_syntax::Span;

use super::Body;
use crate::declare::NamedId;
use crate::program::TypeId;
use crate::types::{ERROR, Head, Shape, is_primitive, unknown};

/// A point that checking can go back to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    trail: usize,
    pub diagnostics: usize,
    locals: usize,
    calls: usize,
    invariants: usize,
}

impl<'a> Body<'a, '_> {
    pub(super) fn fresh(&mut self) -> TypeId {
        self.solutions.push(None);
        unknown(self.solutions.len() - 1)
    }

    pub(super) fn fresh_types(&mut self, count: usize) -> Vec<TypeId> {
        (0..count).map(|_| self.fresh()).collect()
    }

    /// A record or enum whose type arguments are still to be inferred.
    pub(super) fn fresh_named(&mut self, id: NamedId) -> TypeId {
        let arguments = self.fresh_types(self.context[id].tree.generics.len());
        self.make(Head::Named(id), &arguments)
    }

    pub(super) fn make(&mut self, head: Head<'a>, arguments: &[TypeId]) -> TypeId {
        self.context.types.make(head, arguments)
    }

    /// Follows solved unknowns at the top of the type only.
    pub(super) fn resolve(&self, mut ty: TypeId) -> TypeId {
        while !is_primitive(ty)
            && let Head::Unknown(index) = self.context.types.shape(ty).head
            && let Some(solution) = self.solutions[index as usize]
        {
            ty = solution;
        }
        ty
    }

    pub(super) fn shape(&self, ty: TypeId) -> Shape<'a> {
        self.context.types.shape(self.resolve(ty))
    }

    pub(super) fn named(&self, ty: TypeId) -> Option<NamedId> {
        if let Head::Named(id) = self.shape(ty).head { Some(id) } else { None }
    }

    pub(super) fn is_unknown(&self, ty: TypeId) -> bool {
        matches!(self.shape(ty).head, Head::Unknown(_))
    }

    /// Follows solved unknowns throughout the type.
    pub(super) fn solve(&mut self, ty: TypeId) -> TypeId {
        self.context.types.solve(ty, &self.solutions, None)
    }

    /// Solves the type of a value that others build on, so that types cannot double unnoticed at every step.
    pub(super) fn settle(&mut self, ty: TypeId, span: Span) -> TypeId {
        let solved = self.solve(ty);
        if self.context.is_within_size(solved, span) { solved } else { ERROR }
    }

    /// The type, if nothing in it is unknown.
    pub(super) fn known(&mut self, ty: TypeId) -> Option<TypeId> {
        let solved = self.solve(ty);
        Some(solved).filter(|&solved| !self.context.types.shape(solved).has_unknowns)
    }

    pub(super) fn is_broken(&mut self, ty: TypeId) -> bool {
        let solved = self.solve(ty);
        self.context.types.shape(solved).has_error
    }

    pub(super) fn show(&mut self, ty: TypeId) -> String {
        let solved = self.solve(ty);
        self.context.show(solved)
    }

    pub(super) fn parts(&mut self, ty: TypeId, variant: u32) -> Vec<TypeId> {
        self.context.parts(self.resolve(ty), variant)
    }

    /// Solves nothing when it fails.
    pub(super) fn unify(&mut self, first: TypeId, second: TypeId) -> bool {
        let start = self.trail.len();
        let unified = self.unify_parts(first, second);
        if !unified {
            self.forget_since(start);
        }
        unified
    }

    fn unify_parts(&mut self, first: TypeId, second: TypeId) -> bool {
        let (first, second) = (self.resolve(first), self.resolve(second));
        if first == second {
            return true;
        }
        let (left, right) = (self.shape(first), self.shape(second));
        match (left.head, right.head) {
            (Head::Unknown(index), _) => self.assign_unknown(index, second),
            (_, Head::Unknown(index)) => self.assign_unknown(index, first),
            (Head::Error, _) | (_, Head::Error) => {
                left.arguments.iter().chain(right.arguments).all(|&part| self.unify_parts(part, ERROR))
            }
            (Head::Primitive, _) => false,
            _ => {
                left.head == right.head
                    && left.arguments.len() == right.arguments.len()
                    && left.arguments.iter().zip(right.arguments).all(|(&a, &b)| self.unify_parts(a, b))
            }
        }
    }

    fn assign_unknown(&mut self, index: u32, ty: TypeId) -> bool {
        if self.mentions(ty, index) {
            return false;
        }
        self.solutions[index as usize] = Some(ty);
        self.trail.push(index);
        true
    }

    fn mentions(&self, ty: TypeId, index: u32) -> bool {
        let shape = self.shape(ty);
        shape.head == Head::Unknown(index)
            || shape.has_unknowns && shape.arguments.iter().any(|&part| self.mentions(part, index))
    }

    fn forget_since(&mut self, start: usize) {
        self.trail.drain(start..).for_each(|index| self.solutions[index as usize] = None);
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            trail: self.trail.len(),
            diagnostics: self.diagnostics.len(),
            locals: self.locals.len(),
            calls: self.calls.len(),
            invariants: self.invariants.len(),
        }
    }

    pub(super) fn go_back(&mut self, to: Checkpoint) {
        self.forget_since(to.trail);
        self.diagnostics.truncate(to.diagnostics);
        self.locals.truncate(to.locals);
        self.calls.truncate(to.calls);
        self.invariants.truncate(to.invariants);
    }

    /// Asks a question and keeps none of its effects.
    pub(super) fn probe<T>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.checkpoint();
        let answer = ask(self);
        self.go_back(start);
        answer
    }

    /// Reports that `ty` does not allow some use, unless an earlier error explains that.
    pub(super) fn misuse(
        &mut self,
        code: &'static str,
        ty: TypeId,
        span: Span,
        message: impl FnOnce(&str) -> String,
    ) -> Option<&mut troth_syntax::Diagnostic> {
        if self.is_broken(ty) || self.is_unknown(ty) && self.has_errors_since(0) {
            return None;
        }
        if self.is_unknown(ty) {
            self.error("type-needed", span, "the type of this value is not known yet")
                .help("write the type where the value is declared, as in `|order: Order|`");
            return None;
        }
        let shown = self.show(ty);
        Some(self.error(code, span, message(&shown)))
    }
}

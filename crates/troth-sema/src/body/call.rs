//! The forms of a call, and what each may be calling.

use troth_syntax::Span;
use troth_syntax::tree::{self, ExprKind as Written, Name, TypeKind};

use super::{Body, Hint, broken};
use crate::declare::{DeclarationId, NamedId};
use crate::program::{Expr, TypeId};
use crate::types::{ERROR, Head};

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Declared(DeclarationId),
    Variant(NamedId, u32),
    /// The call's own `value`, which has this type.
    Value(TypeId),
}

pub(super) enum Argument<'a> {
    Waiting(&'a tree::Expr<'a>),
    Checked(Expr),
}

impl Argument<'_> {
    pub fn checked(&self) -> Option<&Expr> {
        if let Argument::Checked(value) = self { Some(value) } else { None }
    }
}

pub(super) struct Call<'a> {
    pub name: Name<'a>,
    /// The user's come before the library's.
    pub candidates: Vec<Callee>,
    pub value: Option<Box<Expr>>,
    /// Empty unless they are written.
    pub type_arguments: Vec<TypeId>,
    pub arguments: Vec<Argument<'a>>,
    pub hint: Hint,
    pub span: Span,
}

impl<'a> Call<'a> {
    pub fn new(name: Name<'a>, candidates: Vec<Callee>, span: Span) -> Self {
        Call { name, candidates, value: None, type_arguments: Vec::new(), arguments: Vec::new(), hint: None, span }
    }
}

pub(super) fn waiting<'a>(arguments: &'a [tree::Expr<'a>]) -> Vec<Argument<'a>> {
    arguments.iter().map(Argument::Waiting).collect()
}

impl<'a> Body<'a, '_> {
    pub(super) fn call(
        &mut self,
        callee: &'a tree::Expr<'a>,
        arguments: &'a [tree::Expr<'a>],
        hint: Hint,
        span: Span,
    ) -> Expr {
        let (text, name_span, type_arguments) = match callee.kind {
            Written::Name(text) => (text, callee.span, Vec::new()),
            Written::Index(&tree::Expr { kind: Written::Name(text), span: name }, types) if !self.is_value(text) => {
                if let Some(question) = self.question(text, types, arguments, span) {
                    return question;
                }
                (text, name, types.iter().map(|written| self.type_argument(written)).collect())
            }
            _ => {
                let value = self.infer(callee, None);
                return self.call_value(value, waiting(arguments), span);
            }
        };
        if let Some(special) = self.special_call(text, arguments, span) {
            return special;
        }
        let call = Call::new(Name { text, span: name_span }, Vec::new(), span);
        self.call_named(Call { type_arguments, arguments: waiting(arguments), hint, ..call })
    }

    pub(super) fn method(&mut self, name: Name<'a>, written: &'a [tree::Expr<'a>], hint: Hint, span: Span) -> Expr {
        if let Some(lowered) = self.state_method(name, written, span) {
            return lowered;
        }
        if let Some((id, owner)) = self.enum_named(&written[0]) {
            let arguments = waiting(&written[1..]);
            let Some(variant) = self.variant_of(id, name) else { return self.abandon(arguments, span) };
            let call = Call::new(name, vec![Callee::Variant(id, variant)], span);
            let value = self.resolve_call(Call { arguments, hint, ..call });
            return self.enter_alias(owner, value);
        }
        if let Some(special) = self.special_call(name.text, written, span) {
            return special;
        }
        let mut arguments = waiting(written);
        if !self.needs_hint(&written[0]) {
            let receiver = self.infer(&written[0], None);
            if self.has_function_field(receiver.ty, name.text) {
                let value = self.field_of(receiver, name, written[0].span.to(name.span));
                return self.call_value(value, waiting(&written[1..]), span);
            }
            arguments[0] = Argument::Checked(receiver);
        }
        self.call_named(Call { arguments, hint, ..Call::new(name, Vec::new(), span) })
    }

    fn has_function_field(&mut self, ty: TypeId, name: &str) -> bool {
        let Some(index) = self.named(ty).and_then(|id| self.context[id].field_named(name)) else { return false };
        let field = self.parts(ty, 0)[index as usize];
        self.shape(field).head == Head::Function
    }

    fn call_named(&mut self, mut call: Call<'a>) -> Expr {
        let name = call.name;
        call.candidates = self.functions_named(name.text);
        if self.is_value(name.text) {
            let value = self.name(name, None);
            if call.candidates.is_empty() {
                return self.call_value(value, call.arguments, call.span);
            }
            if self.shape(value.ty).head == Head::Function {
                call.candidates.insert(0, Callee::Value(value.ty));
                call.value = Some(value.into());
            }
        } else if self.declared(name.text).is_none()
            && let Some(found) = self.variant(name, call.hint)
        {
            let Some((id, variant)) = found else { return self.abandon(call.arguments, call.span) };
            call.candidates.insert(0, Callee::Variant(id, variant));
        }
        if call.candidates.is_empty() {
            self.report_unknown_function(&call);
            return self.abandon(call.arguments, call.span);
        }
        self.resolve_call(call)
    }

    fn report_unknown_function(&mut self, call: &Call) {
        let Name { text, span } = call.name;
        let receiver = call.arguments.first().and_then(Argument::checked).and_then(|receiver| self.named(receiver.ty));
        if receiver.is_some_and(|id| self.context[id].field_named(text).is_some()) {
            self.error("not-callable", span, format!("`{text}` is a field, not a function")).help("leave out the `()`");
        } else {
            self.report_unknown_name(call.name, call.hint);
        }
    }

    fn call_value(&mut self, value: Expr, arguments: Vec<Argument<'a>>, span: Span) -> Expr {
        if self.is_unknown(value.ty) {
            let parts = self.fresh_types(arguments.len() + 1);
            let function = self.make(Head::Function, &parts);
            self.unify(value.ty, function);
        }
        if self.shape(value.ty).head != Head::Function {
            self.misuse("not-callable", value.ty, value.span, |shown| {
                format!("a value of type `{shown}` cannot be called")
            });
            return self.abandon(arguments, span);
        }
        let call = Call::new(Name { text: "this function", span: value.span }, vec![Callee::Value(value.ty)], span);
        self.resolve_call(Call { value: Some(value.into()), arguments, ..call })
    }

    /// Looks for further mistakes in the arguments of a call that has failed.
    pub(super) fn abandon(&mut self, arguments: Vec<Argument<'a>>, span: Span) -> Expr {
        for argument in arguments {
            if let Argument::Waiting(written) = argument {
                self.infer(written, Some(ERROR));
            }
        }
        broken(span)
    }

    /// A call that lowering makes up. No name of the user's can capture it.
    pub(super) fn library_call(&mut self, name: &'static str, arguments: Vec<Expr>, span: Span) -> Expr {
        self.library_call_with(name, arguments.into_iter().map(Argument::Checked).collect(), span)
    }

    pub(super) fn library_call_with(&mut self, text: &'static str, arguments: Vec<Argument<'a>>, span: Span) -> Expr {
        let candidates = self.context.library(text).iter().copied().map(Callee::Declared).collect();
        self.resolve_call(Call { arguments, ..Call::new(Name { text, span }, candidates, span) })
    }

    /// The `Int` of `first[Int](xs)`, which was parsed as an index.
    fn type_argument(&mut self, written: &'a tree::Expr<'a>) -> TypeId {
        let Some(ty) = self.as_type(written) else {
            self.error("unknown-type", written.span, "expected a type");
            return ERROR;
        };
        self.context.written(self.context.arena.alloc(ty), self.environment).ty
    }

    pub(super) fn as_type(&self, written: &'a tree::Expr<'a>) -> Option<tree::Type<'a>> {
        let arena = self.context.arena;
        let all = |parts: &'a [tree::Expr<'a>]| {
            let types: Option<Vec<_>> = parts.iter().map(|part| self.as_type(part)).collect();
            types.map(|types| &*arena.alloc_slice_copy(&types))
        };
        let kind = match written.kind {
            Written::Name(text) => TypeKind::Named(arena.alloc(Name { text, span: written.span }), &[]),
            Written::Index(&tree::Expr { kind: Written::Name(text), span }, parts) => {
                TypeKind::Named(arena.alloc(Name { text, span }), all(parts)?)
            }
            Written::Tuple(parts) => TypeKind::Tuple(all(parts)?),
            _ => return None,
        };
        Some(tree::Type { kind, span: written.span })
    }
}

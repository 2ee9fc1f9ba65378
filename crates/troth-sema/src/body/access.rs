//! Fields and indexes.

use troth_syntax::Span;
use troth_syntax::tree::{self, Name};

use super::operator::range_bounds;
use super::{Body, Hint, broken, node};
use crate::program::{Expr, ExprKind, TypeId};
use crate::types::Head;

impl<'a> Body<'a, '_> {
    pub(super) fn field(&mut self, owner: &'a tree::Expr<'a>, name: Name<'a>, hint: Hint, span: Span) -> Expr {
        if let Some(attribute) = self.attribute(owner, name, span) {
            return attribute;
        }
        if let Some((id, written)) = self.enum_named(owner) {
            let Some(variant) = self.variant_of(id, name) else { return broken(span) };
            let value = self.variant_value(id, variant, Name { span, ..name }, hint);
            return self.enter_alias(written, value);
        }
        let owner = self.infer(owner, None);
        self.field_of(owner, name, span)
    }

    pub(super) fn field_of(&mut self, owner: Expr, name: Name<'a>, span: Span) -> Expr {
        if self.is_unknown(owner.ty) {
            self.infer_from_field(owner.ty, name.text);
        }
        let shape = self.shape(owner.ty);
        let found = match shape.head {
            Head::Tuple => {
                name.text.parse().ok().and_then(|index: u32| Some((index, *shape.arguments.get(index as usize)?)))
            }
            Head::Named(id) => self.context[id].field_named(name.text).map(|index| {
                self.mention_field(name.span, id, index, false);
                let declared = self.context[id].variants[0].parts[index as usize].ty;
                (index, self.context.types.substitute(declared, shape.arguments))
            }),
            _ => None,
        };
        let Some((index, ty)) = found else {
            self.report_unknown_field(owner.ty, name);
            return broken(span);
        };
        node(ExprKind::Field { of: owner.into(), index }, ty, span)
    }

    /// A value of unknown type is the one record in scope that has this field, if only one has.
    fn infer_from_field(&mut self, ty: TypeId, field: &str) {
        let records = self.context[self.environment.module].types.values().map(|entry| entry.meaning);
        if let [only] = records.filter(|&id| self.context[id].field_named(field).is_some()).collect::<Vec<_>>()[..] {
            let record = self.fresh_named(only);
            self.unify(ty, record);
        }
    }

    pub(super) fn report_unknown_field(&mut self, ty: TypeId, name: Name<'a>) {
        let fields = self.named(ty).and_then(|id| self.context[id].fields()).unwrap_or_default();
        let fields: Vec<_> = fields.iter().map(|field| field.name.text).filter(|name| !name.is_empty()).collect();
        let function = if matches!(name.text, "length" | "size") { "len" } else { name.text };
        let is_function = !self.functions_named(function).is_empty();
        let message = |shown: &str| format!("`{shown}` has no field `{}`", name.text);
        let Some(error) = self.misuse("unknown-field", ty, name.span, message) else { return };
        if (1..=12).contains(&fields.len()) {
            error.help(format!("its fields are `{}`", fields.join("`, `")));
        } else if is_function {
            error.help(format!("to call the function, write `.{function}()`"));
        }
        error.suggest(name.text, fields);
    }

    pub(super) fn index(&mut self, owner: &'a tree::Expr<'a>, indexes: &'a [tree::Expr<'a>], span: Span) -> Expr {
        if let Some(record) = self.stored(owner, indexes, span) {
            return record;
        }
        let owner = self.infer(owner, None);
        let [index] = indexes else {
            self.error("argument-count", span, format!("expected 1 index, not {}", indexes.len()));
            return broken(span);
        };
        let shape = self.shape(owner.ty);
        let (key, item) = match (shape.head, range_bounds(index)) {
            (Head::Map, _) => (shape.arguments[0], shape.arguments[1]),
            (_, Some((low, high, inclusive))) => {
                let [low, high] = self.half_open(low, high, inclusive);
                return self.library_call("slice", vec![owner, low, high], span);
            }
            (Head::List, _) => (TypeId::INT, shape.arguments[0]),
            _ if self.resolve(owner.ty) == TypeId::BYTES => (TypeId::INT, TypeId::INT),
            _ => return self.report_not_indexable(&owner, span),
        };
        node(ExprKind::Index { of: owner.into(), index: self.expect(index, key).into() }, item, span)
    }

    fn report_not_indexable(&mut self, owner: &Expr, span: Span) -> Expr {
        let help = match self.shape(owner.ty).head {
            Head::Tuple => "write `pair.0`",
            _ if self.resolve(owner.ty) == TypeId::STRING => "write `text.chars()[index]`, or `text[from..to]`",
            _ => "lists, maps and bytes can be",
        };
        if let Some(error) =
            self.misuse("type-mismatch", owner.ty, span, |shown| format!("`{shown}` cannot be indexed"))
        {
            error.help(help);
        }
        broken(span)
    }
}

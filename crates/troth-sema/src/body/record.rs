//! Record literals.

use troth_syntax::Span;
use troth_syntax::tree::{self, Name};

use super::call::Argument;
use super::{Body, Hint, node, preceded};
use crate::declare::{NamedId, Written};
use crate::program::{Expr, ExprKind, TypeId};

impl<'a> Body<'a, '_> {
    pub(super) fn record(&mut self, record: &'a tree::Record<'a>, hint: Hint, span: Span) -> Expr {
        let Some((id, ty)) = self.record_type(record.name) else {
            return self.abandon(record.fields.iter().map(|(_, value)| Argument::Waiting(value)).collect(), span);
        };
        if let Some(hint) = hint.and_then(|hint| self.known(hint)) {
            self.unify(ty, hint);
        }
        let (parts, reported) = (self.parts(ty, 0), self.diagnostics.len());
        let mut statements = Vec::new();
        let mut base = record.base.as_ref().map(|base| match self.expect(base, ty) {
            Expr { kind: ExprKind::Local(local), .. } => local,
            other => self.hold(other, &mut statements),
        });
        let mut values: Vec<Option<Expr>> = vec![None; parts.len()];
        for (name, written) in record.fields {
            let Some(index) = self.field_index(id, ty, *name) else { continue };
            if let Some(first) = values[index].replace(self.expect(written, parts[index])) {
                self.context.report_repeat("a value for", *name, first.span);
            }
        }
        if let Some(local) = &mut base
            && values.iter().flatten().any(|value| self.may_change_variable(value))
        {
            *local = self.hold(self.read(*local, span), &mut statements);
        }
        if base.is_none() && !self.has_errors_since(reported) {
            self.report_missing_fields(id, &values, record.name);
        }
        let fields = values.into_iter().zip(parts).zip(0..).map(|((value, ty), index)| {
            let copied = || Some(node(ExprKind::Field { of: self.read(base?, span).into(), index }, ty, span));
            value.or_else(copied).unwrap_or_else(|| super::broken(span))
        });
        let fields = fields.collect();
        let built = preceded(statements, self.construct(id, 0, fields, ty, span));
        self.enter_alias(record.name, built)
    }

    /// The record that `name` stands for, and its type.
    pub(super) fn record_type(&mut self, name: Name) -> Option<(NamedId, TypeId)> {
        let Some(id) = self.find_named(name.text).filter(|&id| self.context[id].fields().is_some()) else {
            if self.context.is_type_name(self.environment.module, name.text) {
                self.error("type-mismatch", name.span, format!("`{}` is not a record", name.text));
            } else {
                self.context.report_unknown_type(name, self.environment);
            }
            return None;
        };
        self.context.mention_type(self.environment.module, name);
        let written = self.context[self.context.find_type(self.environment.module, name.text)?];
        let arguments = self.fresh_types(written.tree.generics.len());
        let ty = match written.alias {
            Some(alias) => self.context.types.substitute(alias.ty, &arguments),
            None => self.make(crate::types::Head::Named(id), &arguments),
        };
        Some((id, ty))
    }

    /// A record or variant that is built by the name of a refined alias enters that type.
    pub(super) fn enter_alias(&mut self, name: Name, value: Expr) -> Expr {
        let found = self.context.find_type(self.environment.module, name.text);
        let found = found.and_then(|id| Some((id, self.context[id].alias.filter(|alias| alias.refinement.is_some())?)));
        let Some((id, alias)) = found else { return value };
        if self.shape(value.ty).function().is_some() {
            self.warn_unchecked("a variant that is used as a function", name.span);
            return value;
        }
        let arguments = self.fresh_types(self.context[id].tree.generics.len());
        let ty = self.context.types.substitute(alias.ty, &arguments);
        self.unify(ty, value.ty);
        let arguments: Vec<_> = arguments.into_iter().map(|ty| Written::plain(self.solve(ty))).collect();
        let alias = self.context.applied_alias(id, &arguments);
        let (mut statements, span) = (Vec::new(), value.span);
        let local = self.hold(value, &mut statements);
        self.require(alias, local, name.span, false, &mut statements);
        preceded(statements, self.read(local, span))
    }

    pub(super) fn field_index(&mut self, id: NamedId, ty: TypeId, name: Name<'a>) -> Option<usize> {
        let index = self.context[id].field_named(name.text);
        match index {
            Some(index) => self.mention_field(name.span, id, index, true),
            None => self.report_unknown_field(ty, name),
        }
        index.map(|index| index as usize)
    }

    fn report_missing_fields(&mut self, id: NamedId, values: &[Option<Expr>], name: Name) {
        let fields = self.context[id].fields().unwrap_or_default().iter().zip(values);
        let missing: Vec<_> = fields.filter(|(_, value)| value.is_none()).map(|(field, _)| field.name.text).collect();
        if !missing.is_empty() {
            self.error("missing-field", name.span, format!("this `{}` lacks `{}`", name.text, missing.join("`, `")));
        }
    }

    pub(super) fn construct(&mut self, id: NamedId, variant: u32, fields: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
        // Running the validator is a call too, as far as cycles among constants go.
        if let Some(validator) = self.context[id].variants[variant as usize].validator {
            self.call_site(validator, &[]);
        }
        node(ExprKind::Construct { variant, fields }, ty, span)
    }
}

//! From the checker's types to the program's.

use troth_library::Text;
use troth_syntax::Span;
use troth_syntax::tree::Nature;

use super::Exporter;
use crate::declare::{NamedId, OPTION, RESULT};
use crate::program::{Enum, EnumKind, Field, FunctionId, Record, Type, TypeId, Variant};
use crate::types::{Head, is_primitive};

impl Exporter<'_, '_> {
    pub(super) fn export_declared_types(&mut self) {
        for id in (0..self.context.named.len() as u32).map(NamedId) {
            let named = self.context[id];
            if named.alias.is_none()
                && named.tree.generics.is_empty()
                && !matches!(named.tree.nature, Nature::Integration(_) | Nature::Role)
            {
                let ty = self.context.types.make(Head::Named(id), &[]);
                self.export_type(ty, named.tree.name.span);
            }
        }
    }

    pub(super) fn export_type(&mut self, ty: TypeId, span: Span) -> TypeId {
        if is_primitive(ty) {
            return ty;
        }
        if let Some(&known) = self.exported_types.get(&ty) {
            return known;
        }
        self.overflowed = self.overflowed || !self.context.is_within_size(ty, span);
        if self.overflowed {
            return TypeId::UNIT;
        }
        // The id comes first, since the type may hold itself.
        let id = TypeId(self.types.len() as u32);
        self.types.push(Type::Unit);
        self.exported_types.insert(ty, id);
        self.types[id.0 as usize] = self.build_type(ty, span);
        id
    }

    fn export_types(&mut self, types: &[TypeId], span: Span) -> Vec<TypeId> {
        types.iter().map(|&ty| self.export_type(ty, span)).collect()
    }

    fn build_type(&mut self, ty: TypeId, span: Span) -> Type {
        let shape = self.context.types.shape(ty);
        let mut arguments = self.export_types(shape.arguments, span);
        if matches!(shape.head, Head::Set | Head::Map) {
            self.refuse_function(shape.arguments[0], "a key or be in a set", span);
        }
        match shape.head {
            Head::List => Type::List(arguments[0]),
            Head::Set => Type::Set(arguments[0]),
            Head::Map => Type::Map(arguments[0], arguments[1]),
            Head::Tuple => Type::Tuple(arguments),
            Head::Function => Type::Function { result: arguments.pop().unwrap_or(TypeId::UNIT), parameters: arguments },
            Head::Named(id) => self.build_named(id, ty, arguments, span),
            Head::Primitive | Head::Error | Head::Parameter(..) | Head::Unknown(_) => Type::Unit,
        }
    }

    fn build_named(&mut self, id: NamedId, ty: TypeId, type_arguments: Vec<TypeId>, used_at: Span) -> Type {
        let named = self.context[id];
        let (name, span, doc) = (named.tree.name.text.into(), named.tree.name.span, named.doc.map(Text::from));
        if let Some(fields) = named.fields() {
            let (parts, validator) = self.build_variant(id, ty, 0, used_at);
            let fields = fields.iter().zip(parts);
            let fields =
                fields.map(|(field, ty)| Field { name: field.name.text.into(), ty, doc: field.doc.map(Text::from) });
            return Type::Record(Record { name, type_arguments, fields: fields.collect(), validator, doc, span });
        }
        let variants = named.written_variants().iter().zip(0..).map(|(variant, index)| {
            let (values, validator) = self.build_variant(id, ty, index, used_at);
            let outside_name = variant.spelling.map(|spelling| spelling.text.into());
            Variant { name: variant.name.text.into(), outside_name, values, validator }
        });
        let (kind, span) = match id {
            OPTION => (EnumKind::Option, None),
            RESULT => (EnumKind::Result, None),
            _ => (EnumKind::Declared, Some(span)),
        };
        Type::Enum(Enum { name, kind, type_arguments, variants: variants.collect(), doc, span })
    }

    fn build_variant(
        &mut self,
        id: NamedId,
        ty: TypeId,
        variant: u32,
        span: Span,
    ) -> (Vec<TypeId>, Option<FunctionId>) {
        let (parts, arguments) = (self.context.parts(ty, variant), self.context.types.shape(ty).arguments);
        let validator = self.context[id].variants[variant as usize].validator;
        (self.export_types(&parts, span), validator.map(|validator| self.instance(validator, arguments, Some(span))))
    }
}

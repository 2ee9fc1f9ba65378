//! Describes functions and their types to a target.

use rustc_hash::FxHashMap;
use troth_sema::program::{Binding, EnumKind, FunctionId, Program, Type, TypeId};
use troth_targets::{Callable, Field, Shape, ShapeId, Variant};

use crate::Project;

pub(super) fn describe<'a>(
    project: &Project,
    bindings: impl Iterator<Item = (FunctionId, &'a Binding)>,
) -> (Vec<Shape>, Vec<Callable>) {
    let program = &project.program;
    let mut table = Table { program, shapes: Vec::new(), known: FxHashMap::default() };
    let callable = |(id, binding): (FunctionId, &Binding)| {
        let function = &program[id];
        let outcomes = outcomes(program, function.result);
        Callable {
            name: function.name.to_string(),
            reference: binding.reference.to_string(),
            folder: project.folder(binding.span).into(),
            receiver: binding.receiver.as_ref().map(String::from),
            parameters: function.parameter_locals().map(|local| table.field(&local.name, local.ty)).collect(),
            result: table.shape(outcomes.map_or(function.result, |(ok, _)| ok)),
            fallible: outcomes.is_some(),
            raises: binding.raises.iter().map(|raises| raises.exception.to_string()).collect(),
            within: binding.within,
        }
    };
    let callables = bindings.map(callable).collect();
    (table.shapes, callables)
}

/// The types of `Ok` and `Err`, if this is a `Result`.
pub(super) fn outcomes(program: &Program, ty: TypeId) -> Option<(TypeId, TypeId)> {
    match &program[ty] {
        Type::Enum(result) if result.kind == EnumKind::Result => {
            Some((result.variants[0].values[0], result.variants[1].values[0]))
        }
        _ => None,
    }
}

struct Table<'p> {
    program: &'p Program,
    shapes: Vec<Shape>,
    known: FxHashMap<TypeId, ShapeId>,
}

impl Table<'_> {
    fn field(&mut self, name: &str, ty: TypeId) -> Field {
        Field { name: name.into(), shape: self.shape(ty) }
    }

    fn all(&mut self, types: &[TypeId]) -> Vec<ShapeId> {
        types.iter().map(|&ty| self.shape(ty)).collect()
    }

    fn shape(&mut self, ty: TypeId) -> ShapeId {
        if let Some(&id) = self.known.get(&ty) {
            return id;
        }
        // Its place is taken first, since a type may contain itself.
        let id = self.shapes.len();
        self.known.insert(ty, id);
        self.shapes.push(Shape::Unit);
        self.shapes[id] = match &self.program[ty] {
            Type::Unit | Type::Never | Type::Function { .. } => Shape::Unit,
            Type::Bool => Shape::Bool,
            Type::Int => Shape::Int,
            Type::Decimal => Shape::Decimal,
            Type::Float => Shape::Float,
            Type::String => Shape::String,
            Type::Bytes => Shape::Bytes,
            Type::Date => Shape::Date,
            Type::Instant => Shape::Instant,
            Type::Duration => Shape::Duration,
            Type::Uuid => Shape::Uuid,
            &Type::List(item) => Shape::List { item: self.shape(item) },
            &Type::Set(item) => Shape::Set { item: self.shape(item) },
            &Type::Map(key, value) => Shape::Map { key: self.shape(key), value: self.shape(value) },
            Type::Tuple(parts) => Shape::Tuple { items: self.all(parts) },
            Type::Record(record) => Shape::Record {
                name: record.name.to_string(),
                fields: record.fields.iter().map(|field| self.field(&field.name, field.ty)).collect(),
            },
            Type::Enum(option) if option.kind == EnumKind::Option => {
                Shape::Option { item: self.shape(option.variants[1].values[0]) }
            }
            Type::Enum(declared) => {
                let variants = declared.variants.iter().map(|variant| Variant {
                    name: variant.name.to_string(),
                    spelling: variant.outside_name.as_ref().map(String::from),
                    payload: self.all(&variant.values),
                });
                Shape::Enum { name: declared.name.to_string(), variants: variants.collect() }
            }
        };
        id
    }
}

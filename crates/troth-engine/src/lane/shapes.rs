//! Describes functions and their types to a target.

use std::path::Path;

use rustc_hash::FxHashMap;
use troth_emit::Module;
use troth_sema::program::{Binding, EnumKind, FunctionId, Program, Type, TypeId};
use troth_targets::{Callable, Field, Operation, Shape, ShapeId, Variant};

use super::context::{Method, Returns, methods};

/// The types of `Ok` and `Err`, if this is a `Result`.
pub(crate) fn outcomes(program: &Program, ty: TypeId) -> Option<(TypeId, TypeId)> {
    match &program[ty] {
        Type::Enum(result) if result.kind == EnumKind::Result => {
            Some((result.variants[0].values[0], result.variants[1].values[0]))
        }
        _ => None,
    }
}

pub(super) struct Description<'p> {
    pub shapes: Vec<Shape>,
    pub callables: Vec<Callable>,
    program: &'p Program,
    known: FxHashMap<TypeId, ShapeId>,
    /// The emitted code that the next functions are in.
    module: Option<&'p Module>,
}

impl<'p> Description<'p> {
    pub fn new(program: &'p Program) -> Description<'p> {
        Description { shapes: Vec::new(), callables: Vec::new(), program, known: FxHashMap::default(), module: None }
    }

    /// From here on, types go by the names that they have in this module, and a `Result` is an enum like any other.
    pub fn begin(&mut self, module: &'p Module) {
        self.known.clear();
        self.module = Some(module);
    }

    pub fn add(&mut self, id: FunctionId, binding: &Binding, folder: &Path) {
        let function = &self.program[id];
        let outcomes = outcomes(self.program, function.result).filter(|_| self.module.is_none());
        let context = function.action.as_ref().map(|_| Field { name: "context".into(), shape: self.context(id) });
        let parameters = function.parameter_locals().map(|local| self.field(&local.name, local.ty));
        let callable = Callable {
            name: function.name.to_string(),
            reference: binding.reference.to_string(),
            folder: folder.into(),
            receiver: binding.receiver.as_ref().map(String::from),
            parameters: context.into_iter().chain(parameters).collect(),
            result: self.shape(outcomes.map_or(function.result, |(ok, _)| ok)),
            fallible: outcomes.is_some(),
            raises: binding.raises.iter().map(|raises| raises.exception.to_string()).collect(),
            within: binding.within,
            is_action: function.action.is_some(),
        };
        self.callables.push(callable);
    }

    fn context(&mut self, action: FunctionId) -> ShapeId {
        let methods = methods(self.program, action);
        let operation = |method: Method| {
            let result = method.result.map(|returns| match returns {
                Returns::One(ty) => self.shape(ty),
                Returns::Option(ty) => self.around(ty, |item| Shape::Option { item }),
                Returns::List(ty) => self.around(ty, |item| Shape::List { item }),
            });
            Operation { name: method.name, parameters: self.all(&method.parameters), result }
        };
        let operations = methods.into_iter().map(operation).collect();
        self.shapes.push(Shape::Context { operations });
        self.shapes.len() - 1
    }

    /// A shape for which the program may have no type.
    fn around(&mut self, item: TypeId, wrap: fn(ShapeId) -> Shape) -> ShapeId {
        let shape = wrap(self.shape(item));
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    fn field(&mut self, name: &str, ty: TypeId) -> Field {
        Field { name: name.into(), shape: self.shape(ty) }
    }

    fn all(&mut self, types: &[TypeId]) -> Vec<ShapeId> {
        types.iter().map(|&ty| self.shape(ty)).collect()
    }

    fn shape(&mut self, ty: TypeId) -> ShapeId {
        let ty = self.program.secret(ty).unwrap_or(ty);
        if let Some(&id) = self.known.get(&ty) {
            return id;
        }
        // Its place is taken first, since a type may contain itself.
        let id = self.shapes.len();
        self.known.insert(ty, id);
        self.shapes.push(Shape::Unit);
        let module = self.module;
        let emitted_name = |place: usize| module.map(|module| module.members[&ty][place].as_str());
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
            Type::Duration if module.is_some_and(|module| module.counts_durations) => Shape::Int,
            Type::Duration => Shape::Duration,
            Type::Uuid => Shape::Uuid,
            &Type::List(item) => Shape::List { item: self.shape(item) },
            &Type::Set(item) => Shape::Set { item: self.shape(item) },
            &Type::Map(key, value) => Shape::Map { key: self.shape(key), value: self.shape(value) },
            Type::Tuple(parts) => Shape::Tuple { items: self.all(parts) },
            Type::Record(record) => Shape::Record {
                name: record.name.to_string(),
                fields: (record.fields.iter().enumerate())
                    .map(|(place, field)| self.field(emitted_name(place).unwrap_or(&field.name), field.ty))
                    .collect(),
            },
            Type::Enum(option) if option.kind == EnumKind::Option => {
                Shape::Option { item: self.shape(option.variants[1].values[0]) }
            }
            Type::Enum(declared) => {
                let variants = declared.variants.iter().enumerate().map(|(place, variant)| Variant {
                    name: emitted_name(place).unwrap_or(&variant.name).into(),
                    spelling: variant.outside_name.as_ref().filter(|_| module.is_none()).map(String::from),
                    payload: self.all(&variant.values),
                });
                Shape::Enum { name: declared.name.to_string(), variants: variants.collect() }
            }
        };
        id
    }
}

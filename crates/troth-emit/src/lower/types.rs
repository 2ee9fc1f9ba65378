//! Types, and the declarations that they need.

use rustc_hash::FxHashMap;
use troth_library::Text;
use troth_sema::program::{self as sema, EnumKind, Program, TypeId};
use troth_syntax::{FileId, Span};

use super::{Lowerer, Origin};
use crate::code::{Declaration, Field, Form, Type, Variant};
use crate::dialect::Case;
use crate::names;

const ORDINALS: [&str; 6] = ["first", "second", "third", "fourth", "fifth", "sixth"];
/// A name that is made from other types' names is cut off here.
const LONGEST_NAME: usize = 60;

/// The records and enums that a file declares and that are not generic, in the order of their names' places.
pub fn declared_in(program: &Program, file: FileId) -> Vec<(Span, TypeId)> {
    let placed = (0..).map(TypeId).zip(&program.types).filter_map(|(id, ty)| match ty {
        sema::Type::Record(record) if record.type_arguments.is_empty() => Some((record.span, id)),
        sema::Type::Enum(declared) if declared.type_arguments.is_empty() => Some((declared.span?, id)),
        _ => None,
    });
    let mut placed: Vec<_> = placed.filter(|(span, _)| span.file == file).collect();
    placed.sort();
    placed
}

impl Lowerer<'_> {
    pub(super) fn ty(&mut self, id: TypeId) -> Type {
        if let Some(known) = self.types.get(&(self.frame.origin, id)) {
            return known.clone();
        }
        let ty = match &self.program()[id] {
            sema::Type::Unit | sema::Type::Never => Type::Unit,
            sema::Type::Bool => Type::Bool,
            sema::Type::Int => Type::Int,
            sema::Type::Decimal => Type::Decimal,
            sema::Type::Float => Type::Float,
            sema::Type::String => Type::String,
            sema::Type::Bytes => Type::Bytes,
            sema::Type::Date => Type::Date,
            sema::Type::Instant => Type::Instant,
            sema::Type::Duration => Type::Duration,
            sema::Type::Uuid => Type::Uuid,
            &sema::Type::List(item) => self.ty(item).list(),
            &sema::Type::Set(item) => Type::Set(self.ty(item).into()),
            &sema::Type::Map(key, value) => Type::Map(self.ty(key).into(), self.ty(value).into()),
            sema::Type::Tuple(parts) => {
                let parts = self.all_types(parts);
                self.anonymous(Form::Tuple, parts)
            }
            sema::Type::Function { parameters, result } => {
                let (parameters, result) = (self.all_types(parameters), self.ty(*result));
                self.anonymous(Form::Function(result), parameters)
            }
            sema::Type::Enum(option) if option.kind == EnumKind::Option => {
                let item = self.ty(option.variants[1].values[0]);
                let is_boxed = matches!(item, Type::Unit | Type::Option(_));
                Type::Option(if is_boxed { self.anonymous(Form::Boxed, vec![item]) } else { item }.into())
            }
            sema::Type::Record(record) => self.named(id, &record.name, &record.type_arguments, &record.doc),
            sema::Type::Enum(declared) => self.named(id, &declared.name, &declared.type_arguments, &declared.doc),
        };
        self.types.insert((self.frame.origin, id), ty.clone());
        ty
    }

    pub(super) fn all_types(&mut self, ids: &[TypeId]) -> Vec<Type> {
        ids.iter().map(|&id| self.ty(id)).collect()
    }

    /// A type that is known by its parts alone.
    pub(super) fn anonymous(&mut self, form: Form, parts: Vec<Type>) -> Type {
        let key = (form.clone(), parts.clone());
        if let Some(known) = self.anonymous.get(&key) {
            return known.clone();
        }
        let words = match &form {
            Form::Function(result) => format!("{} to {}", self.joined_words(&parts, " and "), self.words(result)),
            Form::Boxed => format!("some {}", self.words(&parts[0])),
            _ => self.joined_words(&parts, " and "),
        };
        let variants = vec![Variant { fields: self.positional(parts), ..Variant::default() }];
        let declaration = Declaration { name: String::new(), label: Text::new(), doc: None, form, variants };
        let ty = self.declare_type(&words, declaration);
        self.anonymous.insert(key, ty.clone());
        ty
    }

    fn declare_type(&mut self, words: &str, mut declaration: Declaration) -> Type {
        declaration.name = self.globals.claim(Case::Pascal, &[&words[..words.floor_char_boundary(LONGEST_NAME)]]);
        self.unit.declarations.push(declaration);
        Type::Declared(self.unit.declarations.len() - 1)
    }

    fn named(&mut self, id: TypeId, label: &Text, arguments: &[TypeId], doc: &Option<Text>) -> Type {
        let arguments = self.all_types(arguments);
        // One of its arguments may hold it.
        if let Some(known) = self.types.get(&(self.frame.origin, id)) {
            return known.clone();
        }
        let written = &self.program()[id];
        let (form, is_result) = match written {
            sema::Type::Enum(declared) if declared.is_plain() => (Form::Enum, false),
            sema::Type::Enum(declared) => (Form::Union, declared.kind == EnumKind::Result),
            _ => (Form::Record, false),
        };
        let words = match arguments.len() {
            0 => label.to_string(),
            _ if is_result => self.joined_words(&arguments, " or "),
            _ => format!("{label} of {}", self.joined_words(&arguments, " and ")),
        };
        let declaration =
            Declaration { name: String::new(), label: label.clone(), doc: doc.clone(), form, variants: Vec::new() };
        let (index, ty) = (self.unit.declarations.len(), self.declare_type(&words, declaration));
        self.types.insert((self.frame.origin, id), ty.clone());
        let variants = match written {
            sema::Type::Enum(declared) => self.variants(index, declared),
            sema::Type::Record(record) => vec![Variant { fields: self.fields(index, record), ..Variant::default() }],
            _ => unreachable!("only records and enums have names"),
        };
        for variant in 0..variants.len() {
            if let Some(validator) = written.validator(variant as u32) {
                self.validators.insert((ty.clone(), variant), validator);
                self.validated.insert(validator, (ty.clone(), variant));
            }
        }
        self.unit.declarations[index].variants = variants;
        ty
    }

    fn fields(&mut self, owner: usize, record: &sema::Record) -> Vec<Field> {
        let (dialect, owner) = (self.dialect, &self.unit.declarations[owner].name);
        let mut reserved: Vec<_> = dialect.reserved_fields.iter().flat_map(|words| words.split_whitespace()).collect();
        reserved.extend(dialect.has_class.then_some(owner.as_str()));
        let names = names::members(dialect.field, record.fields.iter().map(|field| &*field.name), &reserved);
        let field = |(field, name): (&sema::Field, _)| Field {
            name,
            label: field.name.clone(),
            ty: self.ty(field.ty),
            doc: field.doc.clone(),
        };
        record.fields.iter().zip(names).map(field).collect()
    }

    fn variants(&mut self, owner: usize, declared: &sema::Enum) -> Vec<Variant> {
        let (labels, owner) =
            (declared.variants.iter().map(|variant| &*variant.name), &self.unit.declarations[owner].name);
        let names = match self.dialect.variant.filter(|_| declared.is_plain()) {
            Some(case) => names::members(case, labels, &[]),
            None => {
                let distinct = names::members(Case::Pascal, labels, &[]);
                distinct.iter().map(|name| self.globals.claim(Case::Pascal, &[&format!("{owner} {name}")])).collect()
            }
        };
        let variant = |(variant, name): (&sema::Variant, _)| {
            let values = self.all_types(&variant.values);
            let spelling = variant.outside_name.as_ref().unwrap_or(&variant.name).clone();
            Variant { name, label: variant.name.clone(), spelling, fields: self.positional(values) }
        };
        declared.variants.iter().zip(names).map(variant).collect()
    }

    fn positional(&self, types: Vec<Type>) -> Vec<Field> {
        let count = types.len();
        let field = |(place, ty): (usize, Type)| {
            let label = match count {
                1 => "value".into(),
                2..=6 => ORDINALS[place].into(),
                _ => Text::from(format!("part{}", place + 1)),
            };
            Field { name: self.dialect.field.apply(&label), label, ty, doc: None }
        };
        types.into_iter().enumerate().map(field).collect()
    }

    /// What to call a type in a name.
    pub(super) fn words(&self, ty: &Type) -> String {
        let words = match ty {
            Type::Option(item) => format!("optional {}", self.words(item)),
            Type::List(item) => format!("{} list", self.words(item)),
            Type::Set(item) => format!("{} set", self.words(item)),
            Type::Map(key, value) => format!("{} by {}", self.words(value), self.words(key)),
            Type::Declared(index) => self.unit.declarations[*index].name.clone(),
            scalar => format!("{scalar:?}"),
        };
        words[..words.floor_char_boundary(LONGEST_NAME)].into()
    }

    pub(super) fn joined_words(&self, types: &[Type], between: &str) -> String {
        if types.is_empty() {
            "nothing".into()
        } else {
            types.iter().map(|ty| self.words(ty)).collect::<Vec<_>>().join(between)
        }
    }

    pub(super) fn members(&self) -> FxHashMap<TypeId, Vec<String>> {
        let of_model = self.types.iter().filter(|((origin, _), _)| *origin == Origin::Model);
        let members = of_model.filter_map(|(&(_, id), ty)| {
            let Declaration { form, variants, .. } = self.unit.declaration(ty)?;
            let name = |variant: &Variant| {
                if self.dialect.spells_variants { variant.spelling.to_string() } else { variant.name.clone() }
            };
            Some(match form {
                Form::Record => (id, variants[0].fields.iter().map(|field| field.name.clone()).collect()),
                _ => (id, variants.iter().map(name).collect()),
            })
        });
        members.collect()
    }
}

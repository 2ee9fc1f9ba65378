//! Base types. Refinements are not part of a type: they are [conditions](super::Condition) on functions.

use troth_library::Text;
use troth_syntax::Span;

use super::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(pub u32);

impl TypeId {
    pub const UNIT: TypeId = TypeId(0);
    pub const NEVER: TypeId = TypeId(1);
    pub const BOOL: TypeId = TypeId(2);
    pub const INT: TypeId = TypeId(3);
    pub const DECIMAL: TypeId = TypeId(4);
    pub const FLOAT: TypeId = TypeId(5);
    pub const STRING: TypeId = TypeId(6);
    pub const BYTES: TypeId = TypeId(7);
    pub const DATE: TypeId = TypeId(8);
    pub const INSTANT: TypeId = TypeId(9);
    pub const DURATION: TypeId = TypeId(10);
    pub const UUID: TypeId = TypeId(11);
}

#[derive(Clone, Debug)]
pub enum Type {
    Unit,
    /// Of an expression that gives no value, such as `return`. It may stand where any type is expected.
    Never,
    Bool,
    Int,
    Decimal,
    Float,
    String,
    Bytes,
    Date,
    Instant,
    Duration,
    Uuid,
    List(TypeId),
    Set(TypeId),
    Map(TypeId, TypeId),
    Tuple(Vec<TypeId>),
    Record(Record),
    Enum(Enum),
    Function {
        parameters: Vec<TypeId>,
        result: TypeId,
    },
}

impl Type {
    /// In the order of the constants of [`TypeId`].
    pub const PRIMITIVES: [Type; 12] = [
        Type::Unit,
        Type::Never,
        Type::Bool,
        Type::Int,
        Type::Decimal,
        Type::Float,
        Type::String,
        Type::Bytes,
        Type::Date,
        Type::Instant,
        Type::Duration,
        Type::Uuid,
    ];

    /// The types of a tuple's or record's fields, or of the values that an enum's `variant` carries.
    pub fn parts(&self, variant: u32) -> Vec<TypeId> {
        match self {
            Type::Tuple(parts) => parts.clone(),
            Type::Record(record) => record.fields.iter().map(|field| field.ty).collect(),
            Type::Enum(declared) => declared.variants[variant as usize].values.clone(),
            _ => Vec::new(),
        }
    }

    /// The types of all that a value may hold directly.
    pub fn contents(&self) -> Vec<TypeId> {
        match self {
            &(Type::List(item) | Type::Set(item)) => vec![item],
            &Type::Map(key, value) => vec![key, value],
            Type::Enum(declared) => declared.variants.iter().flat_map(|variant| variant.values.clone()).collect(),
            _ => self.parts(0),
        }
    }

    /// That of a record, or those of an enum's variants.
    pub fn validators(&self) -> impl Iterator<Item = FunctionId> {
        let variants = if let Type::Enum(declared) = self { declared.variants.len() } else { 1 };
        (0..variants as u32).filter_map(|variant| self.validator(variant))
    }

    /// The validator of a record, or of an enum's `variant`.
    pub fn validator(&self, variant: u32) -> Option<FunctionId> {
        match self {
            Type::Record(record) => record.validator,
            Type::Enum(declared) => declared.variants[variant as usize].validator,
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: Text,
    pub type_arguments: Vec<TypeId>,
    pub fields: Vec<Field>,
    /// Present when a field is refined: a [validator](super::FunctionKind::Validator) that takes the fields.
    pub validator: Option<FunctionId>,
    pub doc: Option<Text>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Text,
    pub ty: TypeId,
    pub doc: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Text,
    pub kind: EnumKind,
    pub type_arguments: Vec<TypeId>,
    pub variants: Vec<Variant>,
    pub doc: Option<Text>,
    /// `None` for `Option` and `Result`.
    pub span: Option<Span>,
}

impl Enum {
    /// Whether no variant carries values.
    pub fn is_plain(&self) -> bool {
        self.variants.iter().all(|variant| variant.values.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnumKind {
    Declared,
    /// Variant 0 is `None`, and 1 is `Some`.
    Option,
    /// Variant 0 is `Ok`, and 1 is `Err`.
    Result,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Text,
    /// From `PastDue = "past_due"`.
    pub outside_name: Option<Text>,
    pub values: Vec<TypeId>,
    /// Present when a value is refined: a [validator](super::FunctionKind::Validator) that takes the values.
    pub validator: Option<FunctionId>,
}

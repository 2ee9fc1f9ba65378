//! Troth values whose parts are terms.

use std::rc::Rc;

use troth_library::{Decimal, List, Map, Set, Value};
use troth_sema::program::{Expr, FunctionId, Program, Type, TypeId};

use super::number::Scaled;
use super::sequence::Sequence;
use crate::term::{ALIKE_FROM, Model, Term, Terms};

#[derive(Clone)]
pub(crate) enum Symbol<'a> {
    /// A `Bool`, `Int`, `Float`, `String`, `Uuid`, or a time as its count.
    Scalar(Term<'a>),
    Decimal(Scaled<'a>),
    /// `()`, a tuple, a record or a variant.
    Data(Rc<Data<'a>>),
    /// A list or bytes; a set's items in rising order; or a map's pairs in the order of their keys.
    Sequence(Rc<Sequence<'a>>),
    /// Of these closures, the first whose condition holds.
    Function(Rc<[(Term<'a>, Rc<Closure<'a>>)]>),
}

#[derive(Clone)]
pub(crate) struct Data<'a> {
    pub variant: Term<'a>,
    /// The fields of each variant that this may be, and that has any.
    pub fields: Vec<(u32, Vec<Symbol<'a>>)>,
}

pub(crate) struct Closure<'a> {
    pub lambda: &'a Expr,
    pub function: FunctionId,
    pub locals: Vec<Option<Symbol<'a>>>,
    pub in_contract: bool,
}

impl<'a> Data<'a> {
    pub fn fields_of(&self, variant: u32) -> Option<&[Symbol<'a>]> {
        self.fields.iter().find(|(of, _)| *of == variant).map(|(_, fields)| fields.as_slice())
    }
}

impl<'a> From<Term<'a>> for Symbol<'a> {
    fn from(term: Term<'a>) -> Symbol<'a> {
        Symbol::Scalar(term)
    }
}

impl<'a> From<Sequence<'a>> for Symbol<'a> {
    fn from(sequence: Sequence<'a>) -> Symbol<'a> {
        Symbol::Sequence(Rc::new(sequence))
    }
}

#[cold]
fn mistyped() -> ! {
    unreachable!("a symbol is not of its checked type")
}

impl<'a> Symbol<'a> {
    pub fn construct(terms: &'a Terms, variant: u32, fields: Vec<Symbol<'a>>) -> Symbol<'a> {
        let fields = if fields.is_empty() { Vec::new() } else { vec![(variant, fields)] };
        Symbol::Data(Rc::new(Data { variant: terms.int(variant), fields }))
    }

    pub fn term(&self) -> Term<'a> {
        if let Symbol::Scalar(term) = self { *term } else { mistyped() }
    }

    pub fn decimal(&self) -> Scaled<'a> {
        if let Symbol::Decimal(scaled) = self { *scaled } else { mistyped() }
    }

    pub fn data(&self) -> &Data<'a> {
        if let Symbol::Data(data) = self { data } else { mistyped() }
    }

    pub fn sequence(&self) -> &Rc<Sequence<'a>> {
        if let Symbol::Sequence(sequence) = self { sequence } else { mistyped() }
    }

    /// Of a tuple or record.
    pub fn field(&self, index: u32) -> &Symbol<'a> {
        &self.data().fields[0].1[index as usize]
    }

    /// The terms that it is made of.
    pub fn terms(&self) -> Vec<Term<'a>> {
        match self {
            Symbol::Scalar(term) | Symbol::Decimal(Scaled { units: term, .. }) => vec![*term],
            Symbol::Data(data) => data
                .fields
                .iter()
                .flat_map(|(_, fields)| fields)
                .flat_map(Symbol::terms)
                .chain([data.variant])
                .collect(),
            Symbol::Sequence(items) => {
                items.slots.iter().flat_map(|(present, item)| item.terms().into_iter().chain([*present])).collect()
            }
            Symbol::Function(_) => Vec::new(),
        }
    }

    /// `self` where `condition` holds, and `other` elsewhere.
    pub fn or_else(&self, condition: Term<'a>, other: &Symbol<'a>) -> Symbol<'a> {
        match (self, other) {
            _ if condition.is(true) => self.clone(),
            _ if condition.is(false) => other.clone(),
            (Symbol::Data(a), Symbol::Data(b)) if Rc::ptr_eq(a, b) => self.clone(),
            (Symbol::Sequence(a), Symbol::Sequence(b)) if Rc::ptr_eq(a, b) => self.clone(),
            (Symbol::Function(a), Symbol::Function(b)) if Rc::ptr_eq(a, b) => self.clone(),
            (Symbol::Scalar(a), Symbol::Scalar(b)) => condition.choose(*a, *b).into(),
            (Symbol::Decimal(a), Symbol::Decimal(b)) => {
                let (a, b, scale) = a.aligned(*b);
                Symbol::Decimal(Scaled { units: condition.choose(a, b), scale })
            }
            (Symbol::Data(a), Symbol::Data(b)) => {
                let own = a.fields.iter().map(|(variant, fields)| match b.fields_of(*variant) {
                    Some(others) => {
                        (*variant, fields.iter().zip(others).map(|(x, y)| x.or_else(condition, y)).collect())
                    }
                    None => (*variant, fields.clone()),
                });
                let others = b.fields.iter().filter(|(variant, _)| a.fields_of(*variant).is_none()).cloned();
                let variant = condition.choose(a.variant, b.variant);
                Symbol::Data(Rc::new(Data { variant, fields: own.chain(others).collect() }))
            }
            (Symbol::Sequence(a), Symbol::Sequence(b)) => a.or_else(condition, b).into(),
            (Symbol::Function(a), Symbol::Function(b)) => {
                let own = a.iter().map(|(when, closure)| (condition & *when, closure.clone()));
                Symbol::Function(own.chain(b.iter().cloned()).collect())
            }
            _ => mistyped(),
        }
    }

    /// `None` for a closure, and for text that the solver cannot spell.
    pub fn from_value(terms: &'a Terms, program: &Program, ty: TypeId, value: &Value) -> Option<Symbol<'a>> {
        let part = |ty: TypeId, value: &Value| Symbol::from_value(terms, program, ty, value);
        let sequence = |items: Option<Vec<Symbol<'a>>>| Some(Sequence::of(terms, items?).into());
        match &program[ty] {
            Type::Bool => Some(terms.truth(value.word() != 0).into()),
            Type::Int | Type::Date | Type::Instant | Type::Duration => Some(terms.int(value.word()).into()),
            Type::Float => Some(terms.float(value.float()).into()),
            Type::Decimal => Some(Symbol::Decimal(Scaled::constant(terms, value.decimal()))),
            Type::String | Type::Uuid => {
                value.text().chars().all(|next| next < ALIKE_FROM).then(|| terms.text(value.text().clone()).into())
            }
            Type::Bytes => sequence(value.bytes().iter().map(|&byte| Some(terms.int(byte).into())).collect()),
            &Type::List(item) => sequence(value.list().iter().map(|value| part(item, &value)).collect()),
            &Type::Set(item) => sequence(value.set().iter().map(|value| part(item, value)).collect()),
            &Type::Map(key, item) => {
                let pair = |(k, v)| Some(Symbol::construct(terms, 0, vec![part(key, k)?, part(item, v)?]));
                sequence(value.map().iter().map(pair).collect())
            }
            Type::Never | Type::Function { .. } => None,
            data => {
                let fields = data.parts(value.variant()).into_iter().zip(value.fields());
                let fields = fields.map(|(ty, field)| part(ty, field)).collect::<Option<_>>()?;
                Some(Symbol::construct(terms, value.variant(), fields))
            }
        }
    }

    /// Its value in a model. With no model, its value if it has only one.
    pub fn to_value(&self, program: &Program, ty: TypeId, model: &mut Option<&mut Model>) -> Option<Value> {
        let mut constant = |term: Term| model.as_mut().map_or(term, |model| model.evaluate(term)).constant();
        match self {
            Symbol::Scalar(term) => constant(*term)?.to_value(),
            Symbol::Decimal(scaled) => constant(scaled.units)?.to_decimal(scaled.scale).map(Decimal::into),
            Symbol::Data(data) => {
                let variant = constant(data.variant)?.to_value()?.variant();
                let fields = program[ty].parts(variant).into_iter().zip(data.fields_of(variant).unwrap_or_default());
                let fields = fields.map(|(ty, field)| field.to_value(program, ty, model));
                Some(Value::data(variant, fields.collect::<Option<Vec<_>>>()?))
            }
            Symbol::Sequence(sequence) => {
                constant(sequence.unseen)?.to_value().filter(|unseen| unseen.word() == 0)?;
                let mut items = Vec::new();
                for (present, item) in &sequence.slots {
                    if constant(*present)?.to_value()?.word() != 0 {
                        items.push(item);
                    }
                }
                let mut part = |symbol: &Symbol, ty: TypeId| symbol.to_value(program, ty, model);
                let items = items.into_iter();
                Some(match program[ty] {
                    Type::List(ty) => items.map(|item| part(item, ty)).collect::<Option<List>>()?.into(),
                    Type::Set(ty) => items.map(|item| part(item, ty)).collect::<Option<Set>>()?.into(),
                    Type::Map(key, ty) => {
                        let pairs = items.map(|pair| Some((part(pair.field(0), key)?, part(pair.field(1), ty)?)));
                        pairs.collect::<Option<Map>>()?.into()
                    }
                    _ => {
                        let bytes = items.map(|byte| part(byte, TypeId::INT)?.word().try_into().ok());
                        bytes.collect::<Option<Vec<u8>>>()?.into()
                    }
                })
            }
            Symbol::Function(_) => None,
        }
    }
}

//! An input as a tree of numbers, sequences and variants, which the passes edit; and what "simpler" means.

use troth_library::{Decimal, List, Text, Value, text};
use troth_sema::program::{Program, Type, TypeId};

use crate::build::{finish_list, items_of};
use crate::node::Sequence;

/// ASCII, simplest first. The rest follows in Unicode's order.
const ALPHABET: &[u8; 128] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 \
    !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n\t\r\x00\x01\x02\x03\x04\x05\x06\x07\x08\x0b\x0c\x0e\x0f\
    \x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f\x7f";
/// Cents count as no longer than whole amounts.
const FREE_PLACES: u32 = 2;
/// The scale of a float too large or small for a decimal. Its units are then its bits.
const FLOAT_BITS: u32 = 99;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// `()`, a `Bool` or a plain enum.
    Tag(TypeId),
    Word(TypeId),
    Decimal,
    Float,
    Char,
    /// A quarter of a UUID.
    UuidPart,
    Text,
    Uuid,
    Sequence(TypeId),
    /// A tuple, a record or a variant. `None` for the arguments, and for a map's pair.
    Data(Option<TypeId>),
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Draft {
    pub kind: Kind,
    /// A number's units, or a variant.
    pub units: i128,
    pub scale: u32,
    pub parts: Vec<Draft>,
}

/// Shorter first, then part by part nearer zero.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Complexity(usize, Vec<(u32, u128)>);

impl Draft {
    pub fn of_arguments(program: &Program, types: &[TypeId], arguments: &[Value]) -> Draft {
        let parts = types.iter().zip(arguments).map(|(&ty, value)| Draft::of(program, ty, value));
        Draft::whole(Kind::Data(None), parts)
    }

    fn number(kind: Kind, units: impl Into<i128>, scale: u32) -> Draft {
        Draft { kind, units: units.into(), scale, parts: Vec::new() }
    }

    fn whole(kind: Kind, parts: impl Iterator<Item = Draft>) -> Draft {
        Draft { kind, units: 0, scale: 0, parts: parts.collect() }
    }

    fn of(program: &Program, ty: TypeId, value: &Value) -> Draft {
        let each = |item: TypeId| {
            Draft::whole(Kind::Sequence(ty), items_of(value).iter().map(|value| Draft::of(program, item, &value)))
        };
        match &program[ty] {
            Type::Int | Type::Date | Type::Instant | Type::Duration => Draft::number(Kind::Word(ty), value.word(), 0),
            Type::Decimal => {
                let decimal = value.decimal().normalized();
                let scale = decimal.scale().max(FREE_PLACES);
                Draft::number(Kind::Decimal, decimal.units_at(scale).unwrap_or_default(), scale)
            }
            Type::Float => {
                let float = value.float();
                let bits = float.abs().to_bits() as i64;
                match Decimal::from_float(float).filter(|decimal| decimal.to_float().to_bits() == float.to_bits()) {
                    Some(decimal) => Draft::number(Kind::Float, decimal.units(), decimal.scale()),
                    // The complement leaves negative zero a place.
                    None => Draft::number(Kind::Float, if float.is_sign_negative() { !bits } else { bits }, FLOAT_BITS),
                }
            }
            Type::String => Draft::whole(
                Kind::Text,
                value.text().chars().map(|character| Draft::number(Kind::Char, rank(character), 0)),
            ),
            Type::Uuid => {
                let bits = u128::from_str_radix(&value.text().replace("-", ""), 16).unwrap_or_default();
                Draft::whole(
                    Kind::Uuid,
                    (0..4).rev().map(|part| Draft::number(Kind::UuidPart, (bits >> (32 * part)) as u32, 0)),
                )
            }
            Type::Bytes => each(TypeId::INT),
            &Type::List(item) | &Type::Set(item) => each(item),
            &Type::Map(key, item) => Draft::whole(
                Kind::Sequence(ty),
                items_of(value).iter().map(|pair| Draft::of_arguments(program, &[key, item], pair.fields())),
            ),
            Type::Enum(declared) if declared.is_plain() => Draft::number(Kind::Tag(ty), value.word(), 0),
            data @ (Type::Tuple(_) | Type::Record(_) | Type::Enum(_)) => {
                let fields = Draft::of_arguments(program, &data.parts(value.variant()), value.fields());
                Draft { kind: Kind::Data(Some(ty)), units: value.variant().into(), ..fields }
            }
            _ => Draft::number(Kind::Tag(ty), value.word(), 0),
        }
    }

    /// The value, which may still break its refinements, and may lack fields. `None` if it is not of its type.
    pub fn value(&self, program: &Program) -> Option<Value> {
        let parts = self.parts.iter().map(|part| part.value(program));
        Some(match self.kind {
            Kind::Tag(_) | Kind::Word(_) | Kind::UuidPart => i64::try_from(self.units).ok()?.into(),
            Kind::Decimal => Decimal::new(self.units, self.scale)?.into(),
            Kind::Float if self.scale == FLOAT_BITS => {
                Some(f64::from_bits(self.units.max(!self.units) as u64).copysign(self.units as f64))
                    .filter(|float| float.is_finite())?
                    .into()
            }
            Kind::Float => Decimal::new(self.units, self.scale)?.to_float().into(),
            Kind::Char => character(self.units)?.into(),
            Kind::Text => self.parts.iter().map(|part| character(part.units)).collect::<Option<Text>>()?.into(),
            Kind::Uuid => {
                let bits = self
                    .parts
                    .iter()
                    .try_fold(0u128, |bits, part| Some(bits << 32 | u128::from(u32::try_from(part.units).ok()?)));
                text::show_uuid(bits?).into()
            }
            Kind::Sequence(ty) => {
                let (kind, items) = (sequence_kind(&program[ty]), parts.collect::<Option<List>>()?);
                let is_whole = |item: Value| match kind {
                    Sequence::Bytes => (0..=255).contains(&item.word()),
                    Sequence::Map => item.fields().len() == 2,
                    Sequence::List | Sequence::Set => true,
                };
                items.iter().all(is_whole).then_some(())?;
                finish_list(kind, items)
            }
            Kind::Data(_) => Value::data(self.units as u32, parts.collect::<Option<Vec<_>>>()?),
        })
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Tag(_) | Kind::Word(_) | Kind::Decimal | Kind::Float | Kind::Char | Kind::UuidPart)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::Sequence(_))
    }

    /// Whether it is a number that rounding would shorten.
    pub fn has_places(&self) -> bool {
        self.scale > 0 && self.scale != FLOAT_BITS
    }

    pub fn complexity(&self) -> Complexity {
        let mut marks = Vec::new();
        self.each(&mut Vec::new(), &mut |_, draft| {
            let units = if draft.is_sequence() { draft.parts.len() as i128 } else { draft.units };
            marks.push((draft.scale, units.unsigned_abs() * 2 + u128::from(units < 0)));
        });
        Complexity(marks.len(), marks)
    }

    /// Visits this draft and all within it, parents first.
    pub fn each(&self, path: &mut Vec<usize>, visit: &mut impl FnMut(&[usize], &Draft)) {
        visit(path, self);
        for (index, part) in self.parts.iter().enumerate() {
            path.push(index);
            part.each(path, visit);
            path.pop();
        }
    }

    pub fn each_mut(&mut self, change: &mut impl FnMut(&mut Draft)) {
        change(self);
        self.parts.iter_mut().for_each(|part| part.each_mut(change));
    }

    pub fn at(&self, path: &[usize]) -> Option<&Draft> {
        path.iter().try_fold(self, |draft, &index| draft.parts.get(index))
    }

    pub fn at_mut(&mut self, path: &[usize]) -> Option<&mut Draft> {
        path.iter().try_fold(self, |draft, &index| draft.parts.get_mut(index))
    }
}

fn sequence_kind(ty: &Type) -> Sequence {
    match ty {
        Type::Bytes => Sequence::Bytes,
        Type::Set(_) => Sequence::Set,
        Type::Map(..) => Sequence::Map,
        _ => Sequence::List,
    }
}

fn rank(character: char) -> u32 {
    ALPHABET.iter().position(|&ascii| ascii as char == character).map_or(character as u32, |rank| rank as u32)
}

fn character(rank: i128) -> Option<char> {
    let rank = u32::try_from(rank).ok()?;
    ALPHABET.get(rank as usize).map(|&ascii| ascii.into()).or(char::from_u32(rank))
}

impl Complexity {
    pub fn parts(&self) -> usize {
        self.0
    }
}

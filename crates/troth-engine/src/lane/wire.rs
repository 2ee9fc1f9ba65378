//! Values to and from the positional JSON of `docs/protocol.md`.

use std::io::Write;

use serde::Deserialize;
use serde_json::Value as Json;
use troth_library::{Decimal, List, Map, Set, Value, time};
use troth_runtime::json::{from_json, from_text};
use troth_runtime::show::non_finite_name;
use troth_sema::program::{EnumKind, Program, Type, TypeId};

/// The largest integer that every JSON reader holds exactly.
const SAFE_INTEGER: u64 = (1 << 53) - 1;

pub(super) struct Writer<'a> {
    pub program: &'a Program,
    pub quotes_large_integers: bool,
    pub out: &'a mut Vec<u8>,
}

impl Writer<'_> {
    pub fn value(&mut self, ty: TypeId, value: &Value) {
        match &self.program[ty] {
            Type::Unit | Type::Never | Type::Function { .. } => self.out.extend(b"null"),
            Type::Bool => self.plain(value.word() != 0),
            Type::Int | Type::Duration => self.integer(value.word()),
            Type::Float => match non_finite_name(value.float()) {
                Some(name) => self.plain(name),
                None => self.plain(value.float()),
            },
            Type::Decimal => _ = write!(self.out, "\"{}\"", value.decimal()),
            Type::String | Type::Uuid => self.plain(value.text().as_str()),
            Type::Bytes => self.plain(value.bytes()),
            Type::Date => self.plain(time::show_date(value.word())),
            Type::Instant => self.plain(time::show_instant(value.word())),
            &Type::List(item) => self.array(value.list().iter(), |this, value| this.value(item, &value)),
            &Type::Set(item) => self.array(value.set(), |this, value| this.value(item, value)),
            &Type::Map(key, item) => {
                self.array(value.map(), |this, entry| this.typed([(key, entry.0), (item, entry.1)]))
            }
            Type::Tuple(parts) => self.typed(parts.iter().copied().zip(value.fields())),
            Type::Record(record) if let Some(inside) = record.secret() => self.value(inside, &value.fields()[0]),
            Type::Record(record) => self.typed(record.fields.iter().map(|field| field.ty).zip(value.fields())),
            Type::Enum(option) if option.kind == EnumKind::Option => match value.fields() {
                [some] => self.value(option.variants[1].values[0], some),
                _ => self.out.extend(b"null"),
            },
            Type::Enum(declared) if declared.is_plain() => self.integer(value.word()),
            Type::Enum(declared) => {
                let index = Value::Word(value.variant().into());
                let payload = declared.variants[value.variant() as usize].values.iter().copied().zip(value.fields());
                self.typed([(TypeId::INT, &index)].into_iter().chain(payload));
            }
        }
    }

    fn integer(&mut self, integer: i64) {
        let mut digits = itoa::Buffer::new();
        if self.quotes_large_integers && integer.unsigned_abs() > SAFE_INTEGER {
            self.plain(digits.format(integer));
        } else {
            self.out.extend(digits.format(integer).as_bytes());
        }
    }

    fn plain(&mut self, value: impl serde::Serialize) {
        serde_json::to_writer(&mut *self.out, &value).expect("memory takes any JSON");
    }

    fn typed<'v>(&mut self, parts: impl IntoIterator<Item = (TypeId, &'v Value)>) {
        self.array(parts, |this, (ty, part)| this.value(ty, part));
    }

    pub fn array<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.out.push(b'[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.push(b',');
            }
            write(self, item);
        }
        self.out.push(b']');
    }
}

/// How deep a result may nest.
const DEEPEST: usize = 10_000;

/// The value of this type, if the text is one.
pub(super) fn read(program: &Program, ty: TypeId, text: &str) -> Option<Value> {
    if ty == TypeId::INT
        && let Ok(integer) = text.parse::<i64>()
    {
        return Some(integer.into());
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    if text.len() <= DEEPEST || nesting(text) <= DEEPEST {
        reader.disable_recursion_limit();
    }
    value(program, ty, &Json::deserialize(&mut reader).ok()?)
}

fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest, mut is_quoted, mut bytes) = (0_usize, 0, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b'[' | b'{' if !is_quoted => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

pub(super) fn value(program: &Program, ty: TypeId, json: &Json) -> Option<Value> {
    let data = |variant: usize, types: &mut dyn ExactSizeIterator<Item = TypeId>, parts: &[Json]| {
        (types.len() == parts.len()).then_some(())?;
        let fields = types.zip(parts).map(|(ty, part)| value(program, ty, part));
        Some(Value::data(variant as u32, fields.collect::<Option<Vec<_>>>()?))
    };
    let items = |item: TypeId| Some(json.as_array()?.iter().map(move |json| value(program, item, json)));
    Some(match (&program[ty], json) {
        _ if let Some(inside) = program.secret(ty) => Value::data(0, [value(program, inside, json)?]),
        (Type::Int | Type::Duration, Json::String(digits)) => digits.parse::<i64>().ok()?.into(),
        (Type::Duration, _) => json.as_i64()?.into(),
        (Type::Decimal, Json::String(text)) => Decimal::parse(text)?.into(),
        (&Type::List(item), _) => items(item)?.collect::<Option<List>>()?.into(),
        (&Type::Set(item), _) => {
            let set = items(item)?.collect::<Option<Set>>()?;
            (set.len() == json.as_array()?.len()).then_some(set)?.into()
        }
        (&Type::Map(key, item), Json::Array(pairs)) => {
            let entry = |pair: &Json| match pair.as_array()?.as_slice() {
                [first, second] => Some((value(program, key, first)?, value(program, item, second)?)),
                _ => None,
            };
            let map = pairs.iter().map(entry).collect::<Option<Map>>()?;
            (map.len() == pairs.len()).then_some(map)?.into()
        }
        (Type::Tuple(types), Json::Array(parts)) => data(0, &mut types.iter().copied(), parts)?,
        (Type::Record(record), Json::Array(parts)) => data(0, &mut record.fields.iter().map(|field| field.ty), parts)?,
        (Type::Enum(option), Json::Null) if option.kind == EnumKind::Option => Value::NONE,
        (Type::Enum(option), _) if option.kind == EnumKind::Option => {
            Some(value(program, option.variants[1].values[0], json)?).into()
        }
        (Type::Enum(declared), _) => {
            let (index, payload) = json.as_array().map_or(Some((json, &[][..])), |parts| parts.split_first())?;
            let index = usize::try_from(index.as_u64()?).ok()?;
            data(index, &mut declared.variants.get(index)?.values.iter().copied(), payload)?
        }
        (scalar, Json::String(text)) => from_text(scalar, text)?,
        (Type::Map(..) | Type::Tuple(_) | Type::Record(_), _) => return None,
        _ => from_json(program, ty, json)?,
    })
}

//! The one JSON form of values, for reports and saved failures.

use serde_json::{Value as Json, json};
use troth_library::{Decimal, List, Map, Set, Value, text, time};
use troth_sema::program::{EnumKind, Program, Type, TypeId};

use crate::show;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reader {
    Person,
    Service,
}

pub fn to_json(program: &Program, ty: TypeId, value: &Value) -> Json {
    write(program, Reader::Person, ty, value)
}

/// With secrets in the clear, and variants in their outside spellings.
pub fn for_service(program: &Program, ty: TypeId, value: &Value) -> Json {
    write(program, Reader::Service, ty, value)
}

fn write(program: &Program, reader: Reader, ty: TypeId, value: &Value) -> Json {
    let all = |types: &[TypeId]| {
        types.iter().zip(value.fields()).map(|(&ty, part)| write(program, reader, ty, part)).collect()
    };
    match &program[ty] {
        Type::Unit | Type::Never | Type::Function { .. } => Json::Null,
        Type::Bool => (value.word() != 0).into(),
        Type::Int => value.word().into(),
        Type::Decimal => value.decimal().to_string().into(),
        Type::Float => show::non_finite_name(value.float()).map_or(value.float().into(), Json::from),
        Type::String | Type::Uuid => value.text().as_str().into(),
        Type::Bytes => value.bytes().as_slice().into(),
        Type::Date => time::show_date(value.word()).into(),
        Type::Instant => time::show_instant(value.word()).into(),
        Type::Duration => time::show_duration(value.word()).into(),
        &Type::List(item) => value.list().iter().map(|value| write(program, reader, item, &value)).collect(),
        &Type::Set(item) => value.set().iter().map(|value| write(program, reader, item, value)).collect(),
        &Type::Map(TypeId::STRING, item) => {
            value.map().iter().map(|(key, value)| (key.text().as_str(), write(program, reader, item, value))).collect()
        }
        &Type::Map(key, item) => value
            .map()
            .iter()
            .map(|entry| Json::Array(vec![write(program, reader, key, entry.0), write(program, reader, item, entry.1)]))
            .collect(),
        Type::Tuple(parts) => all(parts),
        Type::Record(record) if let Some(inside) = record.secret() => match reader {
            Reader::Person => show::REDACTED.into(),
            Reader::Service => write(program, reader, inside, &value.fields()[0]),
        },
        Type::Record(record) => {
            let fields = record.fields.iter().zip(value.fields());
            fields.map(|(field, value)| (field.name.as_str(), write(program, reader, field.ty, value))).collect()
        }
        Type::Enum(declared) => {
            let variant = &declared.variants[value.variant() as usize];
            let name =
                variant.outside_name.as_ref().filter(|_| reader == Reader::Service).unwrap_or(&variant.name).as_str();
            match (declared.kind, value.fields()) {
                (EnumKind::Option, []) => Json::Null,
                (EnumKind::Option, [some])
                    if reader == Reader::Service || !is_hollow(program, variant.values[0], some) =>
                {
                    write(program, reader, variant.values[0], some)
                }
                (_, []) => name.into(),
                // `json!` would copy the whole of what it is given, at each level.
                _ => Json::from_iter([(name, all(&variant.values))]),
            }
        }
    }
}

/// Whether it is `()`, `None`, or `Some` of such a value. Its `Some` is written out, or it could not be told from `None`.
fn is_hollow(program: &Program, ty: TypeId, value: &Value) -> bool {
    match &program[ty] {
        Type::Enum(option) if option.kind == EnumKind::Option => {
            value.fields().first().is_none_or(|inner| is_hollow(program, option.variants[1].values[0], inner))
        }
        other => matches!(other, Type::Unit),
    }
}

fn may_be_null(ty: &Type) -> bool {
    matches!(ty, Type::Unit) || matches!(ty, Type::Enum(declared) if declared.kind == EnumKind::Option)
}

/// The value of this type, if the JSON is one. Refinements are not checked.
pub fn from_json(program: &Program, ty: TypeId, json: &Json) -> Option<Value> {
    let all = |variant: usize, types: &[TypeId], json: &Json| {
        let parts = json.as_array().filter(|parts| parts.len() == types.len())?;
        let parts = types.iter().zip(parts).map(|(&ty, part)| from_json(program, ty, part));
        Some(Value::data(variant as u32, parts.collect::<Option<Vec<_>>>()?))
    };
    let items = |item: TypeId| Some(json.as_array()?.iter().map(move |json| from_json(program, item, json)));
    Some(match (&program[ty], json) {
        (Type::Unit, Json::Null) => Value::UNIT,
        (Type::Bool, Json::Bool(truth)) => (*truth).into(),
        (Type::Int, Json::Number(number)) => number.as_i64()?.into(),
        (Type::Decimal, Json::Number(number)) => Decimal::parse(&number.to_string())?.into(),
        (Type::Float, Json::Number(number)) => number.as_f64()?.into(),
        (Type::Bytes, Json::Array(_)) => serde_json::from_value::<Vec<u8>>(json.clone()).ok()?.into(),
        (&Type::List(item), _) => items(item)?.collect::<Option<List>>()?.into(),
        (&Type::Set(item), _) => items(item)?.collect::<Option<Set>>()?.into(),
        (&Type::Map(TypeId::STRING, item), Json::Object(entries)) => {
            let entries =
                entries.iter().map(|(key, json)| Some((key.as_str().into(), from_json(program, item, json)?)));
            entries.collect::<Option<Map>>()?.into()
        }
        (&Type::Map(key, item), Json::Array(pairs)) => {
            let entries = pairs.iter().map(|pair| match all(0, &[key, item], pair)?.fields() {
                [key, value] => Some((key.clone(), value.clone())),
                _ => None,
            });
            entries.collect::<Option<Map>>()?.into()
        }
        (Type::Tuple(parts), _) => all(0, parts, json)?,
        (Type::Record(record), _) if let Some(inside) = record.secret() => {
            Value::data(0, [from_json(program, inside, json).filter(|_| json != show::REDACTED)?])
        }
        (Type::Record(record), Json::Object(fields)) => {
            let field = |name: &str| fields.get(name).unwrap_or(&Json::Null);
            let fields = record.fields.iter().map(|declared| from_json(program, declared.ty, field(&declared.name)));
            Value::data(0, fields.collect::<Option<Vec<_>>>()?)
        }
        (Type::Enum(option), Json::Null) if option.kind == EnumKind::Option => Value::NONE,
        (Type::Enum(option), _) if option.kind == EnumKind::Option => {
            let inside = &option.variants[1].values;
            let written_out = json.get("Some").filter(|_| may_be_null(&program[inside[0]]));
            written_out
                .and_then(|json| all(1, inside, json))
                .or_else(|| Some(Some(from_json(program, inside[0], json)?).into()))?
        }
        (Type::Enum(declared), _) => {
            let (name, values) = match json {
                Json::String(name) => (name, &json!([])),
                _ => json.as_object().filter(|object| object.len() == 1)?.iter().next()?,
            };
            let variant = declared
                .variants
                .iter()
                .position(|variant| variant.name == name.as_str() || variant.outside_name.as_deref() == Some(name))?;
            all(variant, &declared.variants[variant].values, values)?
        }
        (scalar, Json::String(text)) => from_text(scalar, text)?,
        _ => return None,
    })
}

/// A value of one of the types that JSON holds as a string.
pub fn from_text(ty: &Type, text: &str) -> Option<Value> {
    Some(match ty {
        Type::String => text.into(),
        Type::Decimal => Decimal::parse(text)?.into(),
        Type::Float => text.parse().ok().filter(|&float| show::non_finite_name(float) == Some(text))?.into(),
        Type::Uuid => text::parse_uuid(text)?.into(),
        Type::Date => time::parse_date(text)?.into(),
        Type::Instant => time::parse_instant(text)?.into(),
        Type::Duration => time::parse_duration(text)?.into(),
        _ => return None,
    })
}

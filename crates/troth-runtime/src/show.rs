//! Values and types as Troth source, fit to paste into a test.

use std::fmt::{self, Write};

use troth_library::{Fault, Meter, Value, time};
use troth_sema::program::{Program, Type, TypeId};

/// What stands for a `Secret`.
pub const REDACTED: &str = "<secret>";

/// The whole value, however large.
pub fn source(program: &Program, ty: TypeId, value: &Value) -> String {
    abridged(program, ty, value, usize::MAX)
}

/// The value, cut off with `…` after about `room` bytes.
pub fn abridged(program: &Program, ty: TypeId, value: &Value, room: usize) -> String {
    let mut printer = Printer { program, text: String::new(), room };
    if printer.value(ty, value).is_err() {
        printer.text.push('…');
    }
    printer.text
}

/// What `"${value}"` gives: text and time bare, and anything else as its source.
pub(crate) fn interpolated(program: &Program, ty: TypeId, value: Value, meter: &Meter) -> Result<Value, Fault> {
    let text = match program[ty] {
        Type::String | Type::Uuid => return Ok(value),
        Type::Date => time::show_date(value.word()),
        Type::Instant => time::show_instant(value.word()),
        _ => abridged(program, ty, &value, meter.memory_limit),
    };
    meter.allow(text.len())?;
    Ok(text.into())
}

pub fn type_name(program: &Program, ty: TypeId) -> String {
    let list = |types: &[TypeId]| types.iter().map(|&ty| type_name(program, ty)).collect::<Vec<_>>().join(", ");
    let applied = |name: &str, arguments: &[TypeId]| match arguments {
        [] => name.to_owned(),
        _ => format!("{name}[{}]", list(arguments)),
    };
    match &program[ty] {
        Type::Unit => "()".into(),
        &Type::List(item) => applied("List", &[item]),
        &Type::Set(item) => applied("Set", &[item]),
        &Type::Map(key, value) => applied("Map", &[key, value]),
        Type::Tuple(parts) => format!("({})", list(parts)),
        Type::Record(record) => applied(&record.name, &record.type_arguments),
        Type::Enum(declared) => applied(&declared.name, &declared.type_arguments),
        Type::Function { parameters, result } => format!("fn({}) -> {}", list(parameters), type_name(program, *result)),
        primitive => format!("{primitive:?}"),
    }
}

/// A string literal.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    let mut chars = text.chars().peekable();
    while let Some(next) = chars.next() {
        match next {
            '"' | '\\' | '\n' | '\r' | '\t' => literal.extend(next.escape_default()),
            '$' if chars.peek() == Some(&'{') => literal.extend(next.escape_unicode()),
            // Rust escapes exactly the characters that would be invisible, or would join the one before.
            _ if next != '\'' && next.escape_debug().len() > 1 => literal.extend(next.escape_unicode()),
            _ => literal.push(next),
        }
    }
    literal + "\""
}

struct Printer<'p> {
    program: &'p Program,
    text: String,
    room: usize,
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = text.floor_char_boundary(self.room - self.text.len());
        self.text.push_str(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Printer<'_> {
    fn value(&mut self, ty: TypeId, value: &Value) -> fmt::Result {
        match &self.program[ty] {
            Type::Unit | Type::Never => self.write_str("()"),
            Type::Bool => write!(self, "{}", value.word() != 0),
            Type::Int => write!(self, "{}", value.word()),
            Type::Decimal => write!(self, "{}", value.decimal()),
            Type::Float => match non_finite_name(value.float()) {
                Some(name) => self.write_str(name),
                None => write!(self, "{:?}", value.float()),
            },
            Type::String => self.write_str(&quoted(value.text())),
            Type::Uuid => write!(self, "uuid(\"{}\")", value.text()),
            Type::Date => write!(self, "date(\"{}\")", time::show_date(value.word())),
            Type::Instant => write!(self, "instant(\"{}\")", time::show_instant(value.word())),
            Type::Duration => {
                let micros = value.word();
                let (unit, size) = time::UNITS.into_iter().find(|(_, size)| micros % size == 0).unwrap_or_default();
                write!(self, "{unit}({})", micros / size)
            }
            Type::Bytes => self.each("[", value.bytes(), "].to_bytes()", |out, byte| write!(out, "{byte}")),
            &Type::List(item) => self.each("[", value.list().iter(), "]", |out, value| out.value(item, &value)),
            &Type::Set(item) => self.each("[", value.set(), "].to_set()", |out, value| out.value(item, value)),
            &Type::Map(key, item) => self.each("[", value.map(), "].to_map()", |out, entry| {
                out.each("(", [(key, entry.0), (item, entry.1)], ")", |out, (ty, value)| out.value(ty, value))
            }),
            Type::Tuple(parts) => self.values(parts, value),
            Type::Record(record) if record.secret().is_some() => self.write_str(REDACTED),
            Type::Record(record) => {
                self.write_str(&record.name)?;
                self.each(" { ", record.fields.iter().zip(value.fields()), " }", |out, (field, value)| {
                    write!(out, "{}: ", field.name)?;
                    out.value(field.ty, value)
                })
            }
            Type::Enum(declared) => {
                let variant = &declared.variants[value.variant() as usize];
                self.write_str(&variant.name)?;
                if variant.values.is_empty() { Ok(()) } else { self.values(&variant.values, value) }
            }
            Type::Function { .. } => self.write_str("<function>"),
        }
    }

    fn values(&mut self, types: &[TypeId], data: &Value) -> fmt::Result {
        self.each("(", types.iter().zip(data.fields()), ")", |out, (&ty, value)| out.value(ty, value))
    }

    fn each<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        print: impl Fn(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.write_str(open)?;
        for (index, item) in items.into_iter().enumerate() {
            self.write_str(if index == 0 { "" } else { ", " })?;
            print(self, item)?;
        }
        self.write_str(close)
    }
}

/// `NaN`, `Infinity` or `-Infinity`.
pub fn non_finite_name(float: f64) -> Option<&'static str> {
    match float {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        _ => float.is_nan().then_some("NaN"),
    }
}

//! What each operation gives on constants.

use num_integer::Integer;
use troth_library::{Decimal, Meter, Text, Value};
use troth_sema::program::BinaryOp;

use super::{Constant, Op, Sort};

pub(super) fn fold(op: Op, parts: &[Constant]) -> Option<Constant> {
    use Constant::{Bool, Float, Int, Text as Str};
    Some(match (op, parts) {
        (Op::Not, [Bool(a)]) => Bool(!a),
        (Op::Same, [a, b]) => Bool(a == b),
        (Op::AtMost, [Int(a), Int(b)]) => Bool(a <= b),
        (Op::Add, [Int(a), Int(b)]) => Int(a + b),
        (Op::Multiply, [Int(a), Int(b)]) => Int(a * b),
        (Op::Divide, [Int(a), Int(b)]) if b.bits() > 0 => Int(a.div_floor(b)),
        (Op::Modulo, [Int(a), Int(b)]) if b.bits() > 0 => Int(a.mod_floor(b)),
        (Op::Float(op), &[Float(a), Float(b)]) => float(op, f64::from_bits(a), f64::from_bits(b)),
        (Op::ScaledToFloat(scale), [Int(units)]) => format!("{units}e-{scale}").parse::<f64>().ok()?.into(),
        (Op::Concat, [Str(a), Str(b)]) => Str(a.clone() + b.as_str()),
        (Op::TextLess, [Str(a), Str(b)]) => Bool(a < b),
        (Op::Substring, [Str(text), Int(from), Int(count)]) => {
            let (from, count) = (from.try_into().unwrap_or(usize::MAX), count.try_into().unwrap_or(0));
            Str(text.chars().skip(from).take(count).collect())
        }
        (Op::IndexOf, [Str(text), Str(part)]) => {
            Int(text.find(part.as_str()).map_or(-1, |at| text[..at].chars().count() as i64).into())
        }
        (Op::Code, [Str(text)]) => Int(text.parse::<char>().map_or(-1, |only| only as i64).into()),
        (Op::Digits, [Int(int)]) => Str(if *int < 0.into() { Text::new() } else { int.to_string().into() }),
        (Op::Native(native, sort), _) => {
            let mut arguments = parts.iter().map(Constant::to_value).collect::<Option<Vec<_>>>()?;
            let value = native.function()(&mut arguments, &mut Constant::meter()).ok()?;
            match sort {
                Sort::Bool => Bool(value.word() != 0),
                Sort::Int => Int(value.word().into()),
                Sort::Float => value.float().into(),
                Sort::Text => Str(value.text().clone()),
            }
        }
        _ => return None,
    })
}

fn float(op: BinaryOp, a: f64, b: f64) -> Constant {
    match op {
        BinaryOp::Add => (a + b).into(),
        BinaryOp::Subtract => (a - b).into(),
        BinaryOp::Multiply => (a * b).into(),
        BinaryOp::Divide => (a / b).into(),
        BinaryOp::Remainder => (a % b).into(),
        BinaryOp::Less => Constant::Bool(a < b),
        _ => Constant::Bool(a == b),
    }
}

impl Constant {
    /// For running a native on constants.
    pub fn meter() -> Meter {
        Meter { fuel: i64::MAX, memory_limit: 1 << 20 }
    }

    pub fn to_value(&self) -> Option<Value> {
        Some(match self {
            Constant::Bool(truth) => (*truth).into(),
            Constant::Int(int) => Value::Word(int.try_into().ok()?),
            Constant::Float(bits) => f64::from_bits(*bits).into(),
            Constant::Text(text) => text.clone().into(),
        })
    }

    /// So many units at a scale, if that fits a decimal.
    pub fn to_decimal(&self, scale: u32) -> Option<Decimal> {
        let Constant::Int(units) = self else { return None };
        let digits = units.to_string();
        let kept = digits.trim_end_matches('0');
        let exponent = (digits.len() - kept.len()) as i64 - i64::from(scale);
        if kept.is_empty() { Some(Decimal::ZERO) } else { Decimal::parse(&format!("{kept}e{exponent}")) }
    }
}

//! Operations on strings, which count in Unicode scalar values.

use crate::{Fault, Meter, Text};

/// A UUID in its usual spelling, from that spelling in either letter case.
pub fn parse_uuid(text: &str) -> Option<Text> {
    let uuid: uuid::fmt::Hyphenated = text.parse().ok()?;
    Some(show_uuid(uuid.into_uuid().as_u128()))
}

pub fn show_uuid(bits: u128) -> Text {
    ecow::eco_format!("{}", uuid::Uuid::from_u128(bits))
}

/// Reads what people write: digits with an optional sign, point and exponent, but not `inf` or `nan`.
pub(crate) fn parse_float(text: &str) -> Option<f64> {
    text.parse().ok().filter(|float: &f64| float.is_finite())
}

pub(crate) fn index_of(text: &str, part: &str) -> Option<usize> {
    text.find(part).map(|offset| text[..offset].chars().count())
}

pub(crate) fn split<'a>(text: &'a str, separator: &'a str) -> Result<impl Iterator<Item = &'a str>, Fault> {
    if separator.is_empty() {
        return Err(Fault::other("`split` needs a separator that is not empty; `chars` gives each character"));
    }
    Ok(text.split(separator))
}

pub(crate) fn join(parts: &crate::List, separator: &str, meter: &Meter) -> Result<Text, Fault> {
    let mut joined = Text::new();
    for (index, part) in parts.iter().enumerate() {
        joined.push_str(if index == 0 { "" } else { separator });
        joined.push_str(part.text());
        meter.allow(joined.len())?;
    }
    Ok(joined)
}

pub(crate) fn replace(text: &str, old: &str, new: &str, meter: &Meter) -> Result<String, Fault> {
    if old.is_empty() {
        return Err(Fault::other("`replace` needs a part that is not empty"));
    }
    meter.allow(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new))
}

pub(crate) fn from_code_point(code: i64) -> Result<char, Fault> {
    let scalar = u32::try_from(code).ok().and_then(char::from_u32);
    scalar.ok_or_else(|| Fault::other(format!("{code} is not a Unicode scalar value")))
}

//! How natives take Troth values as Rust ones, and give them back.

use std::ops::Range;
use std::rc::Rc;

use crate::{Decimal, Fault, List, Map, Meter, Set, Text, Value};

pub(crate) trait Argument<'a> {
    fn from_slot(slot: &'a mut Value, meter: &mut Meter) -> Self;
}

macro_rules! arguments {
    ($($ty:ty => |$slot:ident, $meter:pat_param| $read:expr;)*) => {$(
        impl<'a> Argument<'a> for $ty {
            #[inline]
            fn from_slot($slot: &'a mut Value, $meter: &mut Meter) -> $ty {
                $read
            }
        }
    )*};
}

arguments! {
    i64 => |slot, _| slot.word();
    f64 => |slot, _| slot.float();
    Decimal => |slot, _| slot.decimal();
    Value => |slot, _| slot.take();
    &'a Value => |slot, _| slot;
    &'a Set => |slot, _| slot.set();
    &'a Map => |slot, _| slot.map();
    &'a mut List => |slot, meter| slot.list_mut(meter);
    &'a mut Set => |slot, meter| slot.set_mut(meter);
    &'a mut Map => |slot, meter| slot.map_mut(meter);
    &'a mut Vec<u8> => |slot, meter| slot.bytes_mut(meter);
    // A native that takes one of these reads all of it, and pays for that.
    &'a str => |slot, meter| scanned(slot, meter).text();
    &'a [u8] => |slot, meter| scanned(slot, meter).bytes();
    &'a List => |slot, meter| scanned(slot, meter).list();
    List => |slot, meter| std::mem::take(slot.list_mut(meter));
}

fn scanned<'a>(value: &'a Value, meter: &mut Meter) -> &'a Value {
    meter.touch(value.shallow_size());
    value
}

macro_rules! values_from {
    ($($ty:ty => |$rust:pat_param| $value:expr;)*) => {$(
        impl From<$ty> for Value {
            #[inline]
            fn from($rust: $ty) -> Value {
                $value
            }
        }
    )*};
}

values_from! {
    () => |()| Value::UNIT;
    bool => |truth| Value::Word(truth.into());
    i64 => |int| Value::Word(int);
    usize => |count| Value::Word(count as i64);
    f64 => |float| Value::Float(float);
    Decimal => |decimal| Value::Decimal(decimal);
    Text => |text| Value::Text(text);
    &str => |text| Value::Text(text.into());
    String => |text| Value::Text(text.into());
    char => |character| Value::Text(character.into());
    Vec<u8> => |bytes| Value::Bytes(Rc::new(bytes));
    List => |list| Value::List(Rc::new(list));
    Set => |set| Value::Set(Rc::new(set));
    Map => |map| Value::Map(Rc::new(map));
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::NONE, |some| Value::data(1, [some.into()]))
    }
}

impl<T: Into<Value>, E: Into<Value>> From<Result<T, E>> for Value {
    fn from(result: Result<T, E>) -> Value {
        match result {
            Ok(value) => Value::data(0, [value.into()]),
            Err(error) => Value::data(1, [error.into()]),
        }
    }
}

pub(crate) fn list_of(items: impl IntoIterator<Item = impl Into<Value>>) -> List {
    items.into_iter().map(Into::into).collect()
}

pub(crate) fn stretch(from: i64, to: i64, len: usize) -> Result<Range<usize>, Fault> {
    if 0 <= from && from <= to && to <= len as i64 {
        return Ok(from as usize..to as usize);
    }
    Err(Fault::other(format!("the slice {from}..{to} is out of range: the length is {len}")))
}

/// `count` if it is from 0 to `most`.
pub(crate) fn at_most(count: i64, most: u32, what: &str) -> Result<u32, Fault> {
    let fitting = u32::try_from(count).ok().filter(|&count| count <= most);
    fitting.ok_or_else(|| Fault::other(format!("{what} must be from 0 to {most}, not {count}")))
}

pub fn byte(int: i64) -> Result<u8, Fault> {
    Ok(at_most(int, 255, "a byte")? as u8)
}

//! Values at run time. They carry no type: the typed program says how to read them.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::{Decimal, Fault, List, Meter, Text};

pub type Set = BTreeSet<Value>;
pub type Map = BTreeMap<Value, Value>;

#[derive(Debug)]
pub enum Value {
    /// `()`, a `Bool`, an `Int`, a `Date` in days, an `Instant` or `Duration` in microseconds, or a plain variant.
    Word(i64),
    Float(f64),
    Decimal(Decimal),
    /// A `String`, or a `Uuid` in its usual spelling.
    Text(Text),
    Bytes(Rc<Vec<u8>>),
    List(Rc<List>),
    Set(Rc<Set>),
    Map(Rc<Map>),
    /// A tuple, a record or a variant with its values; or a closure's code and captures.
    Data(u32, Rc<[Value]>),
}

/// Defines the accessors of a shared variant. The type checker has already ruled the other variants out.
macro_rules! shared_accessors {
    ($($variant:ident: $ty:ty => $read:ident, $write:ident;)*) => {$(
        #[inline]
        pub fn $read(&self) -> &$ty {
            match self {
                Value::$variant(shared) => shared,
                _ => mistyped(),
            }
        }

        /// Copies first, at the meter's cost, if the contents are shared.
        #[inline(always)]
        pub fn $write(&mut self, meter: &mut Meter) -> &mut $ty {
            if matches!(self, Value::$variant(shared) if Rc::strong_count(shared) > 1) {
                meter.touch(self.shallow_size());
            }
            match self {
                Value::$variant(shared) => Rc::make_mut(shared),
                _ => mistyped(),
            }
        }
    )*};
}

impl Clone for Value {
    fn clone(&self) -> Value {
        self.share()
    }
}

#[cold]
fn mistyped() -> ! {
    unreachable!("a value is not of its checked type")
}

impl Value {
    pub const UNIT: Value = Value::Word(0);
    pub const NONE: Value = Value::Word(0);

    pub fn data(variant: u32, fields: impl IntoIterator<Item = Value>) -> Value {
        let fields: Rc<[Value]> = fields.into_iter().collect();
        if fields.is_empty() { Value::Word(variant.into()) } else { Value::Data(variant, fields) }
    }

    #[inline]
    pub fn word(&self) -> i64 {
        match self {
            Value::Word(word) => *word,
            _ => mistyped(),
        }
    }

    #[inline]
    pub fn float(&self) -> f64 {
        match self {
            Value::Float(float) => *float,
            _ => mistyped(),
        }
    }

    #[inline]
    pub fn decimal(&self) -> Decimal {
        match self {
            Value::Decimal(decimal) => *decimal,
            _ => mistyped(),
        }
    }

    #[inline]
    pub fn text(&self) -> &Text {
        match self {
            Value::Text(text) => text,
            _ => mistyped(),
        }
    }

    shared_accessors! {
        Bytes: Vec<u8> => bytes, bytes_mut;
        List: List => list, list_mut;
        Set: Set => set, set_mut;
        Map: Map => map, map_mut;
    }

    /// Which variant of its enum this is; 0 for a tuple or record.
    #[inline]
    pub fn variant(&self) -> u32 {
        match self {
            Value::Data(variant, _) => *variant,
            other => other.word() as u32,
        }
    }

    #[inline]
    pub fn fields(&self) -> &[Value] {
        match self {
            Value::Data(_, fields) => fields,
            _ => &[],
        }
    }

    pub fn fields_mut(&mut self) -> &mut [Value] {
        match self {
            Value::Data(_, fields) => Rc::make_mut(fields),
            _ => &mut [],
        }
    }

    /// A clone that is made where it is to stay. Moving one that has just been written stalls the processor.
    #[inline(always)]
    pub fn share(&self) -> Value {
        match self {
            Value::Word(word) => Value::Word(*word),
            Value::Float(float) => Value::Float(*float),
            Value::Decimal(decimal) => Value::Decimal(*decimal),
            Value::Text(text) => Value::Text(text.clone()),
            Value::Bytes(bytes) => Value::Bytes(bytes.clone()),
            Value::List(list) => Value::List(list.clone()),
            Value::Set(set) => Value::Set(set.clone()),
            Value::Map(map) => Value::Map(map.clone()),
            Value::Data(variant, fields) => Value::Data(*variant, fields.clone()),
        }
    }

    #[inline]
    pub fn take(&mut self) -> Value {
        std::mem::replace(self, Value::UNIT)
    }

    /// Like `*self = value`, without a call to drop what owns nothing.
    #[inline(always)]
    pub fn overwrite(&mut self, value: Value) {
        if !matches!(self, Value::Word(_) | Value::Float(_) | Value::Decimal(_)) {
            self.release();
        }
        std::mem::forget(std::mem::replace(self, value));
    }

    #[inline(never)]
    fn release(&mut self) {
        *self = Value::UNIT;
    }

    /// `+` on strings, bytes and lists, in place where nothing shares this value.
    pub fn append(&mut self, other: &Value, meter: &mut Meter) -> Result<(), Fault> {
        if let Value::Text(more) = other {
            return self.append_text(more, meter);
        }
        meter.allow(self.shallow_size() + other.shallow_size())?;
        meter.touch(other.shallow_size());
        match (self, other) {
            (bytes, Value::Bytes(more)) => bytes.bytes_mut(meter).extend_from_slice(more),
            (list, more) => list.list_mut(meter).extend(more.list().iter()),
        }
        Ok(())
    }

    #[inline]
    pub fn append_text(&mut self, more: &str, meter: &mut Meter) -> Result<(), Fault> {
        let Value::Text(text) = self else { mistyped() };
        meter.allow(text.len() + more.len())?;
        meter.touch(more.len());
        let before = text.as_ptr();
        // Only the copy of a shared text is counted. Whether a growing one moves is the allocator's whim.
        if text.make_mut().as_ptr() != before {
            meter.touch(text.len());
        }
        text.push_str(more);
        Ok(())
    }

    /// The items and characters in it.
    pub fn size(&self) -> usize {
        match self {
            Value::Word(_) | Value::Float(_) | Value::Decimal(_) => 0,
            Value::Text(text) => text.chars().count(),
            Value::Bytes(bytes) => bytes.len(),
            Value::List(list) => list.iter().map(|item| 1 + item.size()).sum(),
            Value::Set(set) => set.iter().map(|item| 1 + item.size()).sum(),
            Value::Map(map) => map.iter().map(|(key, item)| 1 + key.size() + item.size()).sum(),
            Value::Data(_, fields) => fields.iter().map(Value::size).sum(),
        }
    }

    /// The bytes that this value holds on the heap, not counting what its parts hold.
    #[inline]
    pub fn shallow_size(&self) -> usize {
        const VALUE: usize = size_of::<Value>();
        match self {
            Value::Word(_) | Value::Float(_) | Value::Decimal(_) => 0,
            Value::Text(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::List(list) => list.size(),
            Value::Set(set) => set.len() * 2 * VALUE,
            Value::Map(map) => map.len() * 4 * VALUE,
            Value::Data(_, fields) => (fields.len() + 1) * VALUE,
        }
    }
}

/// A total order on the values of one type. Here NaN equals itself and follows every other float.
impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Word(a), Value::Word(b)) => a.cmp(b),
            (Value::Float(a), Value::Float(b)) => a.partial_cmp(b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan())),
            (Value::Decimal(a), Value::Decimal(b)) => a.cmp(b),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::Bytes(a), Value::Bytes(b)) => a.cmp(b),
            (Value::List(a), Value::List(b)) => unless_same(a, b, || a.cmp(b)),
            (Value::Set(a), Value::Set(b)) => unless_same(a, b, || a.cmp(b)),
            (Value::Map(a), Value::Map(b)) => unless_same(a, b, || a.cmp(b)),
            (Value::Data(left, a), Value::Data(right, b)) => {
                left.cmp(right).then_with(|| unless_same(a, b, || a.cmp(b)))
            }
            (a, b) => a.variant().cmp(&b.variant()),
        }
    }
}

fn unless_same<T: ?Sized>(a: &Rc<T>, b: &Rc<T>, compare: impl FnOnce() -> Ordering) -> Ordering {
    if Rc::ptr_eq(a, b) { Ordering::Equal } else { compare() }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

//! The built-ins that are written in Rust: each one's documentation, Troth signature and code.
//!
//! Every emitter and the solver need their own version of a native, so prefer the prelude where it is fast enough.

use crate::convert::{Argument, at_most, byte, list_of, stretch};
use crate::{Decimal, Fault, List, Map, Meter, Rounding, Set, Value, pattern, text, time};

macro_rules! natives {
    ($meter:ident; $($section:literal {$(
        $(#[doc = $doc:literal])+
        $native:ident $name:ident $signature:literal = |$($argument:ident: $ty:ty),*| $body:expr;
    )*})*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Native {
            $($($(#[doc = $doc])+ $native,)*)*
        }

        impl Native {
            pub const ALL: &[Native] = &[$($(Native::$native,)*)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Native::$native => stringify!($name),)*)*
                }
            }

            /// Its declaration as Troth text, documentation included.
            pub fn source(self) -> &'static str {
                match self {
                    $($(Native::$native => concat!($("///", $doc, "\n",)+ "fn ", stringify!($name), $signature),)*)*
                }
            }

            pub(crate) fn section(self) -> &'static str {
                match self {
                    $($(Native::$native => $section,)*)*
                }
            }

            /// Its code, which may take from the arguments. A `var` parameter is changed where it stands.
            pub fn function(self) -> fn(&mut [Value], &mut Meter) -> Result<Value, Fault> {
                match self {
                    $($(Native::$native => |arguments, $meter| {
                        let [$($argument),*] = arguments else { unreachable!("the arity is checked") };
                        $(let $argument = <$ty as Argument>::from_slot($argument, $meter);)*
                        Ok(Value::from($body))
                    },)*)*
                }
            }
        }
    };
}

impl Native {
    /// Whether its first parameter is `var`.
    pub fn changes_receiver(self) -> bool {
        self.source().contains("(var ")
    }
}

natives! { meter;
    "Numbers" {
        /// The same number as a `Decimal`.
        IntToDecimal to_decimal "(n: Int) -> Decimal" = |n: i64| Decimal::from(n);
        /// The shortest `Decimal` that reads back as this float, to at most 28 places. Faults if none fits.
        FloatToDecimal to_decimal "(x: Float) -> Decimal" = |x: f64| Decimal::from_float(x).ok_or(Fault::DecimalOverflow)?;
        /// The nearest `Float`.
        IntToFloat to_float "(n: Int) -> Float" = |n: i64| n as f64;
        /// The nearest `Float`.
        DecimalToFloat to_float "(x: Decimal) -> Float" = |x: Decimal| x.to_float();
        /// Drops the fraction. Faults if the rest does not fit.
        DecimalToInt to_int "(x: Decimal) -> Int" =
            |x: Decimal| i64::try_from(x.round(0, Rounding::TowardZero).units()).map_err(|_| Fault::Overflow)?;
        /// Drops the fraction. Faults if the rest does not fit.
        FloatToInt to_int "(x: Float) -> Int" =
            |x: f64| (i64::MIN as f64..i64::MAX as f64).contains(&x).then_some(x as i64).ok_or(Fault::Overflow)?;
        /// How many digits follow the point, not counting trailing zeros.
        Places places "(x: Decimal) -> Int" = |x: Decimal| i64::from(x.places());
        /// Rounds halves away from zero, to between 0 and 28 places.
        Round round "(x: Decimal, places: Int) -> Decimal" = |x: Decimal, places: i64| round(x, places, Rounding::HalfAway)?;
        /// Rounds halves to the even digit, to between 0 and 28 places.
        RoundEven round_even "(x: Decimal, places: Int) -> Decimal" =
            |x: Decimal, places: i64| round(x, places, Rounding::HalfEven)?;
        /// Rounds down, to between 0 and 28 places.
        Floor floor "(x: Decimal, places: Int) -> Decimal" = |x: Decimal, places: i64| round(x, places, Rounding::Floor)?;
        /// The largest whole number that is not above `x`.
        FloatFloor floor "(x: Float) -> Float" = |x: f64| x.floor();
        /// The square root.
        Sqrt sqrt "(x: Float) -> Float" = |x: f64| x.sqrt();
        /// `x` to a power.
        FloatPow pow "(x: Float, exponent: Float) -> Float" = |x: f64, exponent: f64| x.powf(exponent);
        /// e to the power `x`.
        Exp exp "(x: Float) -> Float" = |x: f64| x.exp();
        /// The natural logarithm.
        Ln ln "(x: Float) -> Float" = |x: f64| x.ln();
        /// The sine of an angle in radians.
        Sin sin "(x: Float) -> Float" = |x: f64| x.sin();
        /// The cosine of an angle in radians.
        Cos cos "(x: Float) -> Float" = |x: f64| x.cos();
        /// The bits set in both.
        BitAnd bit_and "(a: Int, b: Int) -> Int" = |a: i64, b: i64| a & b;
        /// The bits set in either.
        BitOr bit_or "(a: Int, b: Int) -> Int" = |a: i64, b: i64| a | b;
        /// The bits set in just one.
        BitXor bit_xor "(a: Int, b: Int) -> Int" = |a: i64, b: i64| a ^ b;
        /// Shifts by 0 to 63 bits, dropping those that leave.
        ShiftLeft shift_left "(n: Int, bits: Int) -> Int" = |n: i64, bits: i64| n << at_most(bits, 63, "a shift")?;
        /// Shifts by 0 to 63 bits, keeping the sign.
        ShiftRight shift_right "(n: Int, bits: Int) -> Int" = |n: i64, bits: i64| n >> at_most(bits, 63, "a shift")?;
        /// The sum, wrapped to 64 bits.
        WrappingAdd wrapping_add "(a: Int, b: Int) -> Int" = |a: i64, b: i64| a.wrapping_add(b);
        /// The difference, wrapped to 64 bits.
        WrappingSub wrapping_sub "(a: Int, b: Int) -> Int" = |a: i64, b: i64| a.wrapping_sub(b);
        /// The product, wrapped to 64 bits.
        WrappingMul wrapping_mul "(a: Int, b: Int) -> Int" = |a: i64, b: i64| a.wrapping_mul(b);
    }
    "Text" {
        /// The number of Unicode scalar values.
        TextLen len "(text: String) -> Int" = |text: &str| text.chars().count();
        /// Each Unicode scalar value as a string.
        Chars chars "(text: String) -> List[String]" = |text: &str| pieces(text.chars(), meter)?;
        /// The number of each Unicode scalar value.
        CodePoints code_points "(text: String) -> List[Int]" =
            |text: &str| pieces(text.chars().map(|scalar| scalar as i64), meter)?;
        /// The character with this number. Faults if there is none.
        FromCodePoint from_code_point "(code: Int) -> String" = |code: i64| text::from_code_point(code)?;
        /// The characters from `from` up to but not including `to`. Faults outside the text.
        TextSlice slice "(text: String, from: Int, to: Int) -> String" = |text: &str, from: i64, to: i64| {
            let range = stretch(from, to, text.chars().count())?;
            text.chars().skip(range.start).take(range.len()).collect::<crate::Text>()
        };
        /// Whether `part` occurs in the text.
        TextContains contains "(text: String, part: String) -> Bool" = |text: &str, part: &str| text.contains(part);
        /// Whether the text starts with `part`.
        StartsWith starts_with "(text: String, part: String) -> Bool" =
            |text: &Value, part: &str| text.text().starts_with(part);
        /// Whether the text ends with `part`.
        EndsWith ends_with "(text: String, part: String) -> Bool" = |text: &Value, part: &str| text.text().ends_with(part);
        /// Where `part` first occurs.
        TextIndexOf index_of "(text: String, part: String) -> Option[Int]" = |text: &str, part: &str| text::index_of(text, part);
        /// The pieces between separators, empty ones too. Faults on an empty separator.
        Split split "(text: String, separator: String) -> List[String]" =
            |text: &str, separator: &str| pieces(text::split(text, separator)?, meter)?;
        /// The parts with a separator between each two.
        Join join "(parts: List[String], separator: String) -> String" =
            |parts: &List, separator: &str| text::join(parts, separator, meter)?;
        /// Without Unicode white space at the start.
        TrimStart trim_start "(text: String) -> String" = |text: &str| text.trim_start();
        /// Without Unicode white space at the end.
        TrimEnd trim_end "(text: String) -> String" = |text: &str| text.trim_end();
        /// With every `old` replaced, from the left. Faults if `old` is empty.
        Replace replace "(text: String, old: String, new: String) -> String" =
            |text: &str, old: &str, new: &str| text::replace(text, old, new, meter)?;
        /// In lower case, by Unicode's rules for no particular language.
        ToLower to_lower "(text: String) -> String" = |text: &str| text.to_lowercase();
        /// In upper case, by Unicode's rules for no particular language.
        ToUpper to_upper "(text: String) -> String" = |text: &str| text.to_uppercase();
        /// Whether the whole text matches a regular expression. `\d`, `\w`, `\s` and `\b` are ASCII.
        Matches matches "(text: String, pattern: String) -> Bool" = |text: &str, regex: &str| pattern::matches(text, regex)?;
        /// Reads ASCII digits with an optional sign.
        ParseInt parse_int "(text: String) -> Result[Int, String]" =
            |text: &str| text.parse::<i64>().map_err(|_| "not an integer");
        /// Reads digits with an optional sign, point and exponent, if the value fits exactly.
        ParseDecimal parse_decimal "(text: String) -> Result[Decimal, String]" =
            |text: &str| Decimal::parse(text).ok_or("not a decimal");
        /// Reads digits with an optional sign, point and exponent, if the value is finite.
        ParseFloat parse_float "(text: String) -> Result[Float, String]" = |text: &str| text::parse_float(text).ok_or("not a float");
        /// Reads a UUID with hyphens, in either letter case.
        ParseUuid parse_uuid "(text: String) -> Result[Uuid, String]" = |text: &str| text::parse_uuid(text).ok_or("not a UUID");
    }
    "Bytes" {
        /// The number of bytes.
        BytesLen len "(bytes: Bytes) -> Int" = |bytes: &Value| bytes.bytes().len();
        /// The text in UTF-8.
        TextToBytes to_bytes "(text: String) -> Bytes" = |text: &str| text.as_bytes().to_vec();
        /// Faults unless each number is from 0 to 255.
        ListToBytes to_bytes "(numbers: List[Int]) -> Bytes" =
            |numbers: &List| numbers.iter().map(|number| byte(number.word())).collect::<Result<Vec<u8>, Fault>>()?;
        /// Each byte as a number.
        BytesToList to_list "(bytes: Bytes) -> List[Int]" = |bytes: &[u8]| pieces(bytes.iter().map(|&byte| i64::from(byte)), meter)?;
        /// Reads UTF-8.
        BytesToText to_text "(bytes: Bytes) -> Result[String, String]" =
            |bytes: &[u8]| str::from_utf8(bytes).map_err(|_| "not UTF-8");
        /// The bytes from `from` up to but not including `to`. Faults outside them.
        BytesSlice slice "(bytes: Bytes, from: Int, to: Int) -> Bytes" =
            |bytes: &Value, from: i64, to: i64| bytes.bytes()[stretch(from, to, bytes.bytes().len())?].to_vec();
        /// Adds a byte at the end. Faults unless it is from 0 to 255.
        BytesPush push "(var bytes: Bytes, byte: Int)" = |bytes: &mut Vec<u8>, number: i64| bytes.push(byte(number)?);
    }
    "Lists" {
        /// The number of items.
        ListLen len "[T](items: List[T]) -> Int" = |items: &Value| items.list().len();
        /// Whether some item equals `item`.
        ListContains contains "[T](items: List[T], item: T) -> Bool" = |items: &List, item: &Value| items.contains(item);
        /// Adds an item at the end.
        ListPush push "[T](var items: List[T], item: T)" = |items: &mut List, item: Value| items.push(item);
        /// Puts an item before `index`, which may be the length.
        ListInsert insert "[T](var items: List[T], index: Int, item: T)" = |items: &mut List, index: i64, item: Value| {
            let moved = stretch(index, items.len() as i64, items.len()).map_err(|_| Fault::bad_index(index, items.len()))?;
            meter.touch(moved.len());
            items.insert(moved.start, item)
        };
        /// Takes out the item at `index`. Faults if there is none.
        ListRemove remove_at "[T](var items: List[T], index: Int) -> T" = |items: &mut List, index: i64| {
            let index = Fault::unless_index(index, items.len())?;
            meter.touch(items.len() - index);
            items.remove(index)
        };
        /// The items from `from` up to but not including `to`. Faults outside the list.
        ListSlice slice "[T](items: List[T], from: Int, to: Int) -> List[T]" =
            |items: &Value, from: i64, to: i64| items.list().slice(stretch(from, to, items.list().len())?);
        /// In rising order.
        Sorted sorted "[T](items: List[T]) -> List[T]" = |items: List| items.sorted();
        /// Last first.
        Reversed reversed "[T](items: List[T]) -> List[T]" = |items: List| items.reversed();
        /// Each item where it first occurs.
        Distinct distinct "[T](items: List[T]) -> List[T]" = |items: &List| items.distinct();
    }
    "Sets" {
        /// The items, once each.
        ToSet to_set "[T](items: List[T]) -> Set[T]" = |items: &List| items.iter().collect::<Set>();
        /// The items in rising order.
        SetToList to_list "[T](set: Set[T]) -> List[T]" = |set: &Set| list_of(set.iter().cloned());
        /// The number of items.
        SetLen len "[T](set: Set[T]) -> Int" = |set: &Set| set.len();
        /// Whether `item` is in the set.
        SetContains contains "[T](set: Set[T], item: T) -> Bool" = |set: &Set, item: &Value| set.contains(item);
        /// Adds an item, unless it is there already.
        SetInsert insert "[T](var set: Set[T], item: T)" = |set: &mut Set, item: Value| _ = set.insert(item);
        /// Takes out an item, if it is there.
        SetRemove remove "[T](var set: Set[T], item: T)" = |set: &mut Set, item: &Value| _ = set.remove(item);
    }
    "Maps" {
        /// A map of the pairs. Of two with one key, the later wins.
        ToMap to_map "[K, V](pairs: List[(K, V)]) -> Map[K, V]" =
            |pairs: &List| pairs.iter().map(|pair| (pair.fields()[0].clone(), pair.fields()[1].clone())).collect::<Map>();
        /// The keys in rising order.
        Keys keys "[K, V](map: Map[K, V]) -> List[K]" = |map: &Map| list_of(map.keys().cloned());
        /// The values in the order of their keys.
        Values values "[K, V](map: Map[K, V]) -> List[V]" = |map: &Map| list_of(map.values().cloned());
        /// The number of keys.
        MapLen len "[K, V](map: Map[K, V]) -> Int" = |map: &Map| map.len();
        /// Whether the map has this key.
        MapContains contains "[K, V](map: Map[K, V], key: K) -> Bool" = |map: &Map, key: &Value| map.contains_key(key);
        /// Takes out a key, if it is there.
        MapRemove remove "[K, V](var map: Map[K, V], key: K)" = |map: &mut Map, key: &Value| _ = map.remove(key);
    }
    "Time" {
        /// Reads `2027-01-31`.
        ParseDate parse_date "(text: String) -> Result[Date, String]" = |text: &str| time::parse_date(text).ok_or("not a date");
        /// Reads `2027-01-31T09:00:00Z`, or the same with an offset such as `+01:00`.
        ParseInstant parse_instant "(text: String) -> Result[Instant, String]" =
            |text: &str| time::parse_plain_instant(text).ok_or("not an instant");
        /// The days since 1970-01-01.
        EpochDay epoch_day "(date: Date) -> Int" = |date: i64| date;
        /// The date so many days after 1970-01-01. Faults outside the years 1 to 9999.
        FromEpochDay from_epoch_day "(day: Int) -> Date" = |day: i64| in_calendar(day, time::DATES)?;
        /// The microseconds since the start of 1970.
        EpochMicroseconds epoch_microseconds "(at: Instant) -> Int" = |at: i64| at;
        /// The instant so many microseconds after the start of 1970. Faults outside the years 1 to 9999.
        FromEpochMicroseconds from_epoch_microseconds "(count: Int) -> Instant" = |count: i64| in_calendar(count, time::INSTANTS)?;
        /// A duration, in the smallest unit that it has.
        Microseconds microseconds "(count: Int) -> Duration" = |count: i64| count;
        /// Its length in microseconds.
        ToMicroseconds to_microseconds "(duration: Duration) -> Int" = |duration: i64| duration;
    }
}

fn round(x: Decimal, places: i64, rounding: Rounding) -> Result<Decimal, Fault> {
    Ok(x.round(at_most(places, Decimal::DIGITS, "the number of places")?, rounding))
}

/// A list that may be many times larger than the text or bytes it is cut from.
fn pieces(items: impl Iterator<Item = impl Into<Value>>, meter: &Meter) -> Result<List, Fault> {
    let list = list_of(items.take(meter.memory_limit / size_of::<Value>() + 1));
    meter.allow(list.len() * size_of::<Value>())?;
    Ok(list)
}

fn in_calendar(count: i64, range: std::ops::RangeInclusive<i64>) -> Result<i64, Fault> {
    if range.contains(&count) { Ok(count) } else { Err(Fault::other("the year is not from 1 to 9999")) }
}

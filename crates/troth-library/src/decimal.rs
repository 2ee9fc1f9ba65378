//! Decimals of up to 28 digits, whose arithmetic is exact or faults.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Neg;

use num_bigint::BigInt;

use crate::Fault;

const DIVISION_PLACES: u32 = 12;
const POWERS: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// `units / 10^scale`. Trailing zeros are kept while they fit, which makes sums of money quick, and never show.
#[derive(Clone, Copy)]
pub struct Decimal {
    /// Together, the units above one byte of scale. As two words it travels in registers.
    low: u64,
    high: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    HalfAway,
    HalfEven,
    Floor,
    Ceiling,
    TowardZero,
}

impl Decimal {
    pub const DIGITS: u32 = 28;
    pub const ZERO: Decimal = Decimal::pack(0, 0);
    pub const MAX: Decimal = Decimal::pack(POWERS[Decimal::DIGITS as usize] - 1, 0);

    #[inline]
    const fn pack(units: i128, scale: u32) -> Decimal {
        Decimal { low: (units << 8) as u64 | scale as u64, high: (units >> 56) as i64 }
    }

    /// `units / 10^scale`, if that fits.
    #[inline]
    pub fn new(mut units: i128, mut scale: u32) -> Option<Decimal> {
        while units.unsigned_abs() > Decimal::MAX.units() as u128 || scale > Decimal::DIGITS {
            if scale == 0 || units % 10 != 0 {
                return None;
            }
            (units, scale) = (units / 10, scale - 1);
        }
        Some(Decimal::pack(units, scale))
    }

    fn from_big(mut units: BigInt, mut scale: u32) -> Option<Decimal> {
        while scale > 0 && &units % 10 == BigInt::ZERO {
            (units, scale) = (units / 10, scale - 1);
        }
        Decimal::new(units.try_into().ok()?, scale)
    }

    /// Reads digits with an optional sign, point and exponent, if the value fits exactly.
    pub fn parse(text: &str) -> Option<Decimal> {
        let (number, exponent) = match text.split_once(['e', 'E']) {
            Some((number, exponent)) => (number, i64::from(exponent.parse::<i32>().ok()?)),
            None => (text, 0),
        };
        let digits = number.strip_prefix(['-', '+']).unwrap_or(number);
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        let units = whole
            .chars()
            .chain(fraction.chars())
            .try_fold(0i128, |units, digit| units.checked_mul(10)?.checked_add(digit.to_digit(10)?.into()))?;
        let units = if number.starts_with('-') { -units } else { units };
        match fraction.len() as i64 - exponent {
            _ if units == 0 => Some(Decimal::ZERO),
            scale @ 0.. => Decimal::new(units, scale.try_into().ok()?),
            scale => Decimal::new(units.checked_mul(*POWERS.get(-scale as usize)?)?, 0),
        }
    }

    /// The shortest decimal that reads back as `float`, rounded to 28 places.
    pub fn from_float(float: f64) -> Option<Decimal> {
        Decimal::parse(&format!("{float:e}")).or_else(|| Decimal::parse(&format!("{float:.28}")))
    }

    pub fn to_float(self) -> f64 {
        self.to_string().parse().expect("a decimal's text is a float's too")
    }

    #[inline]
    pub const fn units(self) -> i128 {
        (self.high as i128) << 56 | (self.low >> 8) as i128
    }

    #[inline]
    pub const fn scale(self) -> u32 {
        self.low as u8 as u32
    }

    /// The same value with no trailing zeros.
    pub fn normalized(self) -> Decimal {
        let (mut units, mut scale) = (self.units(), self.scale());
        while scale > 0 {
            let (rest, digit) = divide(units, 10);
            if digit != 0 {
                break;
            }
            (units, scale) = (rest, scale - 1);
        }
        Decimal::pack(units, scale)
    }

    pub fn places(self) -> u32 {
        self.normalized().scale()
    }

    /// The units at a `scale` that is no smaller than this value's.
    #[inline]
    pub fn units_at(self, scale: u32) -> Option<i128> {
        match scale - self.scale() {
            0 => Some(self.units()),
            shift => multiply(self.units(), *POWERS.get(shift as usize)?),
        }
    }

    fn big_units_at(self, scale: u32) -> BigInt {
        BigInt::from(self.units()) * BigInt::from(10).pow(scale - self.scale())
    }

    #[inline(always)]
    pub fn plus(self, other: Decimal) -> Result<Decimal, Fault> {
        let scale = self.scale().max(other.scale());
        let sum = self.units_at(scale).zip(other.units_at(scale)).and_then(|(a, b)| a.checked_add(b));
        exact(sum, scale, move || self.big_units_at(scale) + other.big_units_at(scale))
    }

    #[inline(always)]
    pub fn minus(self, other: Decimal) -> Result<Decimal, Fault> {
        self.plus(-other)
    }

    #[inline(always)]
    pub fn times(self, other: Decimal) -> Result<Decimal, Fault> {
        let product = multiply(self.units(), other.units());
        exact(product, self.scale() + other.scale(), move || BigInt::from(self.units()) * other.units())
    }

    /// Rounds halves to even at 12 places.
    pub fn divided_by(self, divisor: Decimal) -> Result<Decimal, Fault> {
        if divisor.units() == 0 {
            return Err(Fault::DivisionByZero);
        }
        let scale = self.scale().max(divisor.scale());
        let operands = self.units_at(scale + DIVISION_PLACES).zip(divisor.units_at(scale));
        let quotient = operands.map(|(a, b)| divide_rounding(a, b, Rounding::HalfEven));
        exact(quotient, DIVISION_PLACES, || {
            let (a, b) = (self.big_units_at(scale + DIVISION_PLACES), divisor.big_units_at(scale));
            let (quotient, twice_rest) = (&a / &b, &a % &b * 2u8);
            let half = twice_rest.magnitude().cmp(b.magnitude());
            let away = half.is_gt() || half.is_eq() && quotient.bit(0);
            quotient + i128::from(away) * self.units().signum() * divisor.units().signum()
        })
        .map(Decimal::normalized)
    }

    /// Keeps the dividend's sign.
    pub fn remainder(self, divisor: Decimal) -> Result<Decimal, Fault> {
        if divisor.units() == 0 {
            return Err(Fault::DivisionByZero);
        }
        let scale = self.scale().max(divisor.scale());
        let rest = self.units_at(scale).zip(divisor.units_at(scale)).map(|(a, b)| divide(a, b).1);
        exact(rest, scale, || self.big_units_at(scale) % divisor.big_units_at(scale))
    }

    /// To at most `places` places, which always fits.
    pub fn round(self, places: u32, rounding: Rounding) -> Decimal {
        match self.scale().checked_sub(places) {
            None | Some(0) => self,
            Some(dropped) => Decimal::pack(divide_rounding(self.units(), POWERS[dropped as usize], rounding), places),
        }
    }
}

/// The result from 128-bit arithmetic where that did not overflow, and otherwise from `big`.
#[inline(always)]
fn exact(units: Option<i128>, scale: u32, big: impl FnOnce() -> BigInt) -> Result<Decimal, Fault> {
    #[cold]
    fn slowly(scale: u32, big: impl FnOnce() -> BigInt) -> Option<Decimal> {
        Decimal::from_big(big(), scale)
    }
    match units {
        Some(units) => Decimal::new(units, scale),
        None => slowly(scale, big),
    }
    .ok_or(Fault::DecimalOverflow)
}

// Most decimals fit 64 bits, where multiplying and dividing are several times quicker.
#[inline]
fn multiply(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

#[inline]
fn divide(a: i128, b: i128) -> (i128, i128) {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b @ 1..)) => ((a / b).into(), (a % b).into()),
        _ => (a / b, a % b),
    }
}

fn divide_rounding(a: i128, b: i128, rounding: Rounding) -> i128 {
    let (quotient, rest) = divide(a, b);
    let sign = rest.signum() * b.signum();
    let half = (rest.unsigned_abs() * 2).cmp(&b.unsigned_abs());
    let away = match rounding {
        Rounding::HalfAway => half.is_ge(),
        Rounding::HalfEven => half.is_gt() || half.is_eq() && quotient % 2 != 0,
        Rounding::Floor => sign < 0,
        Rounding::Ceiling => sign > 0,
        Rounding::TowardZero => false,
    };
    if away { quotient + sign } else { quotient }
}

impl From<i64> for Decimal {
    #[inline]
    fn from(int: i64) -> Decimal {
        Decimal::pack(int.into(), 0)
    }
}

impl Neg for Decimal {
    type Output = Decimal;

    #[inline]
    fn neg(self) -> Decimal {
        Decimal::pack(-self.units(), self.scale())
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Decimal) -> Ordering {
        let scale = self.scale().max(other.scale());
        // At most one side is scaled up, and if that overflows it is the further from zero.
        match (self.units_at(scale), other.units_at(scale)) {
            (Some(a), Some(b)) => a.cmp(&b),
            (None, _) => self.units().cmp(&0),
            (_, None) => 0.cmp(&other.units()),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Decimal) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Decimal) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.normalized();
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(plain.units().unsigned_abs());
        let places = plain.scale() as usize;
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
        out.write_str(if plain.units() < 0 { "-" } else { "" })?;
        out.write_str(if whole.is_empty() { "0" } else { whole })?;
        if places > 0 {
            out.write_str(&".0000000000000000000000000000"[..=places - fraction.len()])?;
            out.write_str(fraction)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

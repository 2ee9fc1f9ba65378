//! Arithmetic. Integers are exact with a check for overflow, and a decimal is an integer at a fixed scale.

use num_bigint::BigInt;
use troth_library::{Decimal, Native, Rounding, time};
use troth_sema::program::BinaryOp;

use super::{Encoder, Flow, Symbol};
use crate::term::{Bounds, Op, Sort, Term, Terms};

const DIVISION_PLACES: u32 = 12;
/// Bounds wider than this are cut back, or repeated products would make them enormous.
const WIDEST_BITS: u64 = 400;

/// `units / 10^scale`.
#[derive(Clone, Copy)]
pub(crate) struct Scaled<'a> {
    pub units: Term<'a>,
    pub scale: u32,
}

pub(super) fn ten_to(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

impl<'a> Scaled<'a> {
    pub fn constant(terms: &'a Terms, decimal: Decimal) -> Scaled<'a> {
        let decimal = decimal.normalized();
        Scaled { units: terms.int(decimal.units()), scale: decimal.scale() }
    }

    /// The units of both at one scale, and that scale.
    pub fn aligned(self, other: Scaled<'a>) -> (Term<'a>, Term<'a>, u32) {
        let scale = self.scale.max(other.scale);
        (self.units * ten_to(scale - self.scale), other.units * ten_to(scale - other.scale), scale)
    }

    fn ends_in_zeros(self, count: u32) -> Term<'a> {
        self.units.modulo(ten_to(count)).same(0)
    }

    /// Whether dropping trailing zeros leaves at most 28 digits, and at most 28 places.
    pub fn fits(self) -> Term<'a> {
        let least = self.scale.saturating_sub(Decimal::DIGITS);
        let is_under = |dropped: u32| {
            let most = ten_to(Decimal::DIGITS + dropped) - 1u8;
            self.units.between(-most.clone(), most)
        };
        let larger =
            (least..self.scale).map(|dropped| (dropped, is_under(dropped))).take_while(|(_, under)| !under.is(true));
        let drops_enough = self.units.terms.all(larger.map(|(dropped, under)| under | self.ends_in_zeros(dropped + 1)));
        self.ends_in_zeros(least) & is_under(self.scale) & drops_enough
    }

    fn places(self) -> Term<'a> {
        let most = self.units.terms.int(self.scale);
        (1..=self.scale).fold(most, |more, zeros| self.ends_in_zeros(zeros).choose(self.scale - zeros, more))
    }

    fn rounded(self, places: u32, rounding: Rounding) -> Scaled<'a> {
        match self.scale.checked_sub(places) {
            None | Some(0) => self,
            Some(dropped) => {
                Scaled { units: quotient(self.units, self.units.terms.int(ten_to(dropped)), rounding), scale: places }
            }
        }
    }
}

/// `a / b` for a positive `b`.
fn quotient<'a>(a: Term<'a>, b: Term<'a>, rounding: Rounding) -> Term<'a> {
    let symmetric = |round: &dyn Fn(Term<'a>) -> Term<'a>| a.at_least(0).choose(round(a), -round(-a));
    match rounding {
        Rounding::Floor => a.floor_divide(b),
        Rounding::Ceiling => -(-a).floor_divide(b),
        Rounding::TowardZero => symmetric(&|a| a.floor_divide(b)),
        Rounding::HalfAway => symmetric(&|a| (a * 2 + b).floor_divide(b * 2)),
        Rounding::HalfEven => {
            let up = (a * 2 + b).floor_divide(b * 2);
            let is_half = (a * 2 + b).modulo(b * 2).same(0);
            up - is_half.choose(up.modulo(2), 0)
        }
    }
}

pub(super) fn is_finite(float: Term) -> Term {
    let (terms, less) = (float.terms, Op::Float(BinaryOp::Less));
    terms.float(f64::NEG_INFINITY).binary(less, float) & float.binary(less, terms.float(f64::INFINITY))
}

fn wrapped(int: Term) -> Term {
    int.between(i64::MIN, i64::MAX).choose(int, (int - i64::MIN).modulo(1u128 << 64) + i64::MIN)
}

fn tamed(int: Term, limit: Bounds) -> Term {
    if int.bounds().low.bits().max(int.bounds().high.bits()) > WIDEST_BITS { int.clamped(limit) } else { int }
}

impl<'a> Encoder<'a> {
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: &Symbol<'a>, right: &Symbol<'a>) -> Flow<'a> {
        match left {
            Symbol::Decimal(left) => self.decimal_arithmetic(op, *left, right.decimal()),
            Symbol::Scalar(left) => match left.sort() {
                Sort::Float => Some(left.binary(Op::Float(op), right.term()).into()),
                Sort::Text => Some(left.binary(Op::Concat, right.term()).into()),
                _ => {
                    let exact = self.exact(op, *left, right.term(), Rounding::TowardZero)?;
                    self.word(exact)
                }
            },
            _ => Some(self.items(left)?.joined(&*self.items(right)?).into()),
        }
    }

    pub(super) fn negated(&mut self, number: &Symbol<'a>) -> Flow<'a> {
        match *number {
            Symbol::Decimal(Scaled { units, scale }) => Some(Symbol::Decimal(Scaled { units: -units, scale })),
            // Subtracting from -0.0 flips every sign, that of zero too.
            Symbol::Scalar(float) if float.sort() == Sort::Float => {
                Some(self.terms.float(-0.0).binary(Op::Float(BinaryOp::Subtract), float).into())
            }
            _ => self.word(-number.term()),
        }
    }

    fn exact(&mut self, op: BinaryOp, a: Term<'a>, b: Term<'a>, rounding: Rounding) -> Option<Term<'a>> {
        match op {
            BinaryOp::Add => return Some(a + b),
            BinaryOp::Subtract => return Some(a - b),
            BinaryOp::Multiply => return Some(a * b),
            _ => self.fault_unless(!b.same(0))?,
        }
        // Positive even where the fault has struck, so that the term and its bounds always have a meaning.
        let size = b.above(0).choose(b, b.below(0).choose(-b, 1));
        Some(match op {
            BinaryOp::Divide => quotient(b.at_least(0).choose(a, -a), size, rounding),
            _ => a.at_least(0).choose(a.modulo(size), -(-a).modulo(size)),
        })
    }

    fn word(&mut self, int: Term<'a>) -> Flow<'a> {
        self.fault_unless(int.between(i64::MIN, i64::MAX))?;
        Some(tamed(int, Bounds::word()).into())
    }

    fn decimal_arithmetic(&mut self, op: BinaryOp, left: Scaled<'a>, right: Scaled<'a>) -> Flow<'a> {
        let (a, b, scale) = match op {
            BinaryOp::Multiply => (left.units, right.units, left.scale + right.scale),
            BinaryOp::Divide => {
                let (a, b, _) = left.aligned(Scaled { scale: right.scale + DIVISION_PLACES, ..right });
                // The divisor now stands for itself over 10^12, so the quotient counts units of 12 places.
                (a, b, DIVISION_PLACES)
            }
            _ => left.aligned(right),
        };
        let exact = Scaled { units: self.exact(op, a, b, Rounding::HalfEven)?, scale };
        self.fault_unless(exact.fits())?;
        let Scaled { units, scale } = exact.rounded(Decimal::DIGITS, Rounding::Floor);
        let most = ten_to(Decimal::DIGITS + scale);
        Some(Symbol::Decimal(match units.constant().and_then(|units| units.to_decimal(scale)) {
            Some(known) => Scaled::constant(self.terms, known),
            None => Scaled { units: tamed(units, Bounds::new(-most.clone(), most)), scale },
        }))
    }

    /// The natives on numbers and times.
    pub(super) fn number_native(&mut self, native: Native, arguments: &[Symbol<'a>]) -> Flow<'a> {
        use Native::*;
        let terms = self.terms;
        let (first, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        let apply = |native, sort| {
            terms.apply(Op::Native(native, sort), &arguments.iter().map(Symbol::term).collect::<Vec<_>>())
        };
        Some(match native {
            IntToDecimal => Symbol::Decimal(Scaled { units: first.term(), scale: 0 }),
            DecimalToInt => self.word(first.decimal().rounded(0, Rounding::TowardZero).units)?,
            DecimalToFloat => first.decimal().units.unary(Op::ScaledToFloat(first.decimal().scale)).into(),
            FloatToInt => {
                let is_below = |bound: i64| first.term().binary(Op::Float(BinaryOp::Less), terms.float(bound as f64));
                let fits = is_below(i64::MAX) & !is_below(i64::MIN);
                self.fault_unless(fits)?;
                fits.choose(first.term(), terms.float(0.0)).unary(Op::Native(native, Sort::Int)).into()
            }
            Places => first.decimal().places().into(),
            Round | RoundEven | Floor => {
                let rounding = match native {
                    Round => Rounding::HalfAway,
                    RoundEven => Rounding::HalfEven,
                    _ => Rounding::Floor,
                };
                self.for_count(last.term(), Decimal::DIGITS, |places| {
                    Symbol::Decimal(first.decimal().rounded(places, rounding))
                })?
            }
            IntToFloat | FloatFloor | Sqrt | FloatPow | Exp | Ln | Sin | Cos => apply(native, Sort::Float).into(),
            BitAnd | BitOr | BitXor => {
                let (a, b) = (first.term(), last.term());
                let masked = |int: Term<'a>, mask: Term| {
                    mask.as_i64()
                        .filter(|&mask| mask >= 0 && mask & mask.wrapping_add(1) == 0)
                        .map(|mask| int.modulo(mask as u64 + 1))
                };
                let both = masked(a, b).or_else(|| masked(b, a)).unwrap_or_else(|| {
                    terms.apply(Op::Native(BitAnd, Sort::Int), &[a, b].map(|int| int.clamped(Bounds::word())))
                });
                match native {
                    BitAnd => both,
                    BitOr => a + b - both,
                    _ => a + b - both * 2,
                }
                .into()
            }
            ShiftLeft => self.for_count(last.term(), 63, |bits| wrapped(first.term() * (1u64 << bits)).into())?,
            ShiftRight => self.for_count(last.term(), 63, |bits| first.term().floor_divide(1u64 << bits).into())?,
            WrappingAdd => wrapped(first.term() + last.term()).into(),
            WrappingSub => wrapped(first.term() - last.term()).into(),
            WrappingMul => tamed(wrapped(first.term() * last.term()), Bounds::word()).into(),
            EpochDay | EpochMicroseconds | Microseconds | ToMicroseconds => first.clone(),
            FromEpochDay | FromEpochMicroseconds => {
                let calendar = if native == FromEpochDay { time::DATES } else { time::INSTANTS };
                self.fault_unless(first.term().between(*calendar.start(), *calendar.end()))?;
                first.clone()
            }
            _ => return self.unencoded(native),
        })
    }

    /// Chooses among the results for each count from 0 to `most`. Any other count is a fault.
    fn for_count(&mut self, count: Term<'a>, most: u32, result: impl Fn(u32) -> Symbol<'a>) -> Flow<'a> {
        self.fault_unless(count.between(0, most))?;
        let mut possible = (0..=most).filter(|&each| !count.same(each).is(false));
        let first = result(possible.next()?);
        Some(possible.fold(first, |others, each| result(each).or_else(count.same(each), &others)))
    }
}

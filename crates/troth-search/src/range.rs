//! Ranges of words, decimals and floats.

use troth_library::{Decimal, Rounding, Value};

use crate::node::Edge;

/// Both ends are in the range, unless a decimal's is strict.
#[derive(Clone, Copy)]
pub(crate) enum Range {
    Word(i64, i64),
    Float(f64, f64),
    Decimal(DecimalRange),
}

#[derive(Clone, Copy)]
pub(crate) struct DecimalRange {
    low: (Decimal, bool),
    high: (Decimal, bool),
}

impl Range {
    pub const INTS: Range = Range::Word(i64::MIN, i64::MAX);
    pub const LENGTHS: Range = Range::Word(0, i64::MAX);
    pub const FLOATS: Range = Range::Float(f64::MIN, f64::MAX);

    pub fn decimals() -> Range {
        Range::Decimal(DecimalRange { low: (-Decimal::MAX, false), high: (Decimal::MAX, false) })
    }

    pub fn narrow(&mut self, Edge { is_low, is_strict }: Edge, bound: &Value) {
        match self {
            Range::Word(low, high) => {
                match bound.word().checked_add(i64::from(is_strict) * if is_low { 1 } else { -1 }) {
                    None => (*low, *high) = (i64::MAX, i64::MIN),
                    Some(bound) if is_low => *low = bound.max(*low),
                    Some(bound) => *high = bound.min(*high),
                }
            }
            Range::Float(low, high) => match bound.float() {
                bound if bound.is_nan() => (*low, *high) = (f64::MAX, f64::MIN),
                bound if is_low => *low = low.max(if is_strict { bound.next_up() } else { bound }),
                bound => *high = high.min(if is_strict { bound.next_down() } else { bound }),
            },
            Range::Decimal(range) if is_low => range.low = range.low.max((bound.decimal(), is_strict)),
            Range::Decimal(range) => {
                if (bound.decimal(), !is_strict) < (range.high.0, !range.high.1) {
                    range.high = (bound.decimal(), is_strict);
                }
            }
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match *self {
            Range::Word(low, high) => (low..=high).contains(&value.word()),
            Range::Float(low, high) => (low..=high).contains(&value.float()),
            Range::Decimal(range) => range.contains(value.decimal()),
        }
    }

    pub fn ends(&self) -> [Value; 2] {
        match *self {
            Range::Word(low, high) => [low.into(), high.into()],
            Range::Float(low, high) => [low.into(), high.into()],
            Range::Decimal(range) => [range.low.0.into(), range.high.0.into()],
        }
    }
}

impl DecimalRange {
    #[inline]
    pub fn contains(&self, value: Decimal) -> bool {
        let ((low, above), (high, below)) = (self.low, self.high);
        (if above { value > low } else { value >= low }) && (if below { value < high } else { value <= high })
    }

    /// The lowest and highest units at this scale, if there are any.
    #[inline]
    pub fn units(&self, scale: u32) -> Option<(i128, i128)> {
        let most = Decimal::MAX.units();
        let edge = |(bound, is_strict): (Decimal, bool), rounding: Rounding, inward: i128| {
            let rounded = bound.round(scale, rounding);
            let units = rounded.units_at(scale).unwrap_or(rounded.units().signum() * (most + 2));
            if is_strict && rounded == bound { units + inward } else { units }
        };
        let (low, high) =
            (edge(self.low, Rounding::Ceiling, 1).max(-most), edge(self.high, Rounding::Floor, -1).min(most));
        (low <= high).then_some((low, high))
    }
}

//! Interval analysis, which settles most overflow checks before the solver sees them.

use num_bigint::BigInt;
use num_integer::Integer;
use troth_library::Native;

use super::{Op, Sort, Term};

/// No text or collection that a machine can hold is longer.
pub(crate) const LONGEST: i64 = 1 << 48;

#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub low: BigInt,
    pub high: BigInt,
}

impl Bounds {
    pub fn new(low: impl Into<BigInt>, high: impl Into<BigInt>) -> Bounds {
        Bounds { low: low.into(), high: high.into() }
    }

    pub fn word() -> Bounds {
        Bounds::new(i64::MIN, i64::MAX)
    }

    fn around(corners: [BigInt; 4]) -> Bounds {
        let [low, _, _, high] = {
            let mut corners = corners;
            corners.sort();
            corners
        };
        Bounds { low, high }
    }

    pub fn nearest_zero(&self) -> BigInt {
        BigInt::ZERO.clamp(self.low.clone(), self.high.clone())
    }
}

pub(super) fn describe(op: Op, parts: &[Term]) -> (Sort, Option<Bounds>) {
    use troth_sema::program::BinaryOp::{Equal, Less};
    let sort = match op {
        Op::Not | Op::And | Op::Or | Op::Same | Op::AtMost | Op::TextLess | Op::Float(Less | Equal) => Sort::Bool,
        Op::Add | Op::Multiply | Op::Divide | Op::Modulo | Op::IndexOf | Op::Code => Sort::Int,
        Op::Float(_) | Op::ScaledToFloat(_) => Sort::Float,
        Op::Concat | Op::Substring | Op::Digits => Sort::Text,
        Op::Ite => parts[1].sort(),
        Op::Native(_, sort) => sort,
    };
    (sort, matches!(sort, Sort::Int | Sort::Text).then(|| bounds(op, sort, parts)))
}

fn bounds(op: Op, sort: Sort, parts: &[Term]) -> Bounds {
    let of = |index: usize| parts[index].bounds();
    let corners = |combine: fn(&BigInt, &BigInt) -> BigInt, a: &Bounds, b: &Bounds| {
        Bounds::around(
            [(&a.low, &b.low), (&a.low, &b.high), (&a.high, &b.low), (&a.high, &b.high)].map(|(a, b)| combine(a, b)),
        )
    };
    match op {
        Op::Add | Op::Concat => Bounds::new(&of(0).low + &of(1).low, &of(0).high + &of(1).high),
        Op::Multiply => corners(|a, b| a * b, &of(0), &of(1)),
        Op::Divide => {
            let positive = |bound: &BigInt| bound.clone().max(1.into());
            corners(Integer::div_floor, &of(0), &Bounds::new(positive(&of(1).low), positive(&of(1).high)))
        }
        Op::Modulo => Bounds::new(0, (&of(1).high - 1u8).max(BigInt::ZERO)),
        Op::Ite => {
            let (a, b) = (given(parts[1], parts[0], true), given(parts[2], parts[0], false));
            Bounds::new(a.low.min(b.low), a.high.max(b.high))
        }
        Op::Substring => Bounds::new(0, of(2).high.clone().clamp(BigInt::ZERO, of(0).high.clone())),
        Op::IndexOf => Bounds::new(-1, of(0).high.clone()),
        Op::Code => Bounds::new(-1, u32::from(char::MAX)),
        Op::Digits => Bounds::new(0, of(0).high.to_string().len()),
        Op::Native(Native::TextLen, _) => Bounds::clone(&of(0)),
        Op::Native(Native::TrimStart | Native::TrimEnd, _) => Bounds::new(0, of(0).high.clone()),
        _ if sort == Sort::Text => Bounds::new(0, LONGEST),
        _ => Bounds::word(),
    }
}

/// The bounds of `term` where `condition` is `truth`. This is what bounds `min`, `max` and `clamp`.
fn given(term: Term, condition: Term, truth: bool) -> Bounds {
    let mut bounds = Bounds::clone(&term.bounds());
    if let Some([a, b]) = condition.operands(Op::AtMost).filter(|_| term.sort() == Sort::Int) {
        let (lesser, greater, gap) = if truth { (a, b, 0u8) } else { (b, a, 1) };
        if term == lesser {
            bounds.high = bounds.high.min(&greater.bounds().high - gap);
        } else if term == greater {
            bounds.low = bounds.low.max(&lesser.bounds().low + gap);
        }
    }
    bounds
}

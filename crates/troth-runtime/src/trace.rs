//! What guides a fuzzer: how often each edge was taken, and what was compared with what.

use std::collections::BTreeSet;

use troth_library::{Native, Value};

use crate::fiber::Registers;
use crate::image::Image;
use crate::op::Op;

/// Of one run, so that a long loop cannot fill memory.
const MOST_COMPARISONS: usize = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tracing {
    #[default]
    Off,
    Edges,
    Comparisons,
}

#[derive(Default)]
pub struct Trace {
    /// A byte for each edge that has been compiled, which stops at 255. The host clears them.
    pub edges: Vec<u8>,
    /// A value that was met, and one that would have sent the code another way.
    comparisons: BTreeSet<(Sort, Value, Value)>,
}

/// Only values of one type have an order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Word,
    Float,
    Decimal,
    Text,
    Bytes,
}

impl Sort {
    fn of(met: &Value, other: &Value) -> Option<Sort> {
        match (met, other) {
            (Value::Word(_), Value::Word(_)) => Some(Sort::Word),
            (Value::Float(_), Value::Float(_)) => Some(Sort::Float),
            (Value::Decimal(_), Value::Decimal(_)) => Some(Sort::Decimal),
            (Value::Text(_), Value::Text(_)) => Some(Sort::Text),
            (Value::Bytes(_), Value::Bytes(_)) => Some(Sort::Bytes),
            _ => None,
        }
    }
}

impl Trace {
    pub fn take_comparisons(&mut self) -> Vec<(Value, Value)> {
        std::mem::take(&mut self.comparisons).into_iter().map(|(_, met, other)| (met, other)).collect()
    }

    pub(crate) fn make_room(&mut self, edges: u32) {
        self.edges.resize((edges as usize).min(1 << u16::BITS).next_multiple_of(8), 0);
    }

    #[inline]
    pub(crate) fn count(&mut self, edge: u16) {
        let count = &mut self.edges[usize::from(edge)];
        *count = count.saturating_add(1);
    }

    pub(crate) fn is_observable(op: &Op) -> bool {
        match op {
            Op::Native { native, .. } => is_search(*native),
            _ => {
                matches!(op, Op::JumpWithin { .. } | Op::JumpWords { .. } | Op::JumpFloats { .. })
                    || matches!(op, Op::JumpValues { .. } | Op::JumpConstant { .. })
            }
        }
    }

    pub(crate) fn observe(&mut self, op: &Op, r: &Registers, image: &Image) {
        let word = |index: u16| Value::Word(r.words[usize::from(index)]);
        let float = |index: u16| Value::Float(f64::from_bits(r.words[usize::from(index)] as u64));
        let slot = |index: u16| r.values[usize::from(index)].clone();
        let pairs = match *op {
            _ if self.comparisons.len() >= MOST_COMPARISONS => return,
            Op::JumpWithin { a, low, span, .. } => {
                let (high, is_inside) =
                    (low.wrapping_add_unsigned(span), word(a).word().wrapping_sub(low) as u64 <= span);
                let others = if is_inside { [low.wrapping_sub(1), high.wrapping_add(1)] } else { [low, high] };
                others.map(|other| (word(a), other.into()))
            }
            Op::JumpWords { a, b, .. } => [(word(a), word(b)), (word(b), word(a))],
            Op::JumpFloats { a, b, .. } => [(float(a), float(b)), (float(b), float(a))],
            Op::JumpValues { a, b, .. } => [(slot(a), slot(b)), (slot(b), slot(a))],
            Op::JumpConstant { a, constant, .. } => {
                [(); 2].map(|()| (slot(a), image.constants[constant as usize].clone()))
            }
            Op::Native { first, .. } => [(slot(first), slot(first + 1)), (slot(first + 1), slot(first))],
            _ => return,
        };
        let sorted = pairs.into_iter().filter_map(|(met, other)| Some((Sort::of(&met, &other)?, met, other)));
        self.comparisons.extend(sorted.filter(|(_, met, other)| met != other));
    }
}

/// Whether it looks for one string in another.
fn is_search(native: Native) -> bool {
    matches!(native, Native::TextContains | Native::StartsWith | Native::EndsWith | Native::TextIndexOf | Native::Split)
}

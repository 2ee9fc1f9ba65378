//! Builds terms, in their simplest form.

use std::ops::{Add, BitAnd, BitOr, Mul, Neg, Not, Sub};

use num_bigint::BigInt;
use num_integer::Integer;
use troth_library::Native;
use troth_sema::program::BinaryOp;

use super::{Bounds, Constant, Node, Op, Sort, Term, Terms, bounds, fold};

impl Terms {
    pub fn apply<'a>(&'a self, op: Op, parts: &[Term<'a>]) -> Term<'a> {
        let constants = || parts.iter().map(|part| part.constant()).collect::<Option<Vec<_>>>();
        if let Some(simpler) = simplify(op, parts).or_else(|| Some(self.constant(fold::fold(op, &constants()?)?))) {
            return simpler;
        }
        let mut ids: Vec<u32> = parts.iter().map(|part| part.id).collect();
        if matches!(op, Op::And | Op::Or | Op::Same | Op::Add | Op::Multiply) {
            ids.sort_unstable();
        }
        self.intern(Node::Apply(op, ids), || bounds::describe(op, parts))
    }
}

fn simplify<'a>(op: Op, parts: &[Term<'a>]) -> Option<Term<'a>> {
    let terms = parts[0].terms;
    match (op, parts) {
        (Op::Not, [a]) => a.operands(Op::Not).map(|[inner]| inner),
        (Op::Ite, &[condition, a, b]) => choice(condition, a, b),
        (Op::And | Op::Or | Op::Same | Op::Add | Op::Multiply, &[a, b]) => {
            commutative(op, a, b).or_else(|| commutative(op, b, a))
        }
        (Op::AtMost, &[a, b]) if a == b || a.bounds().high <= b.bounds().low => Some(terms.truth(true)),
        (Op::AtMost, &[a, b]) if a.bounds().low > b.bounds().high => Some(terms.truth(false)),
        // Identity lets the solver put the constant in the other's place.
        (Op::Float(BinaryOp::Equal), &[a, b]) if is_ordinary(a) || is_ordinary(b) => Some(a.same(b)),
        (Op::Divide, &[a, b]) if b.as_i64() == Some(1) => Some(a),
        (Op::Modulo, &[_, b]) if b.as_i64() == Some(1) => Some(terms.int(0)),
        (Op::Divide | Op::Modulo, &[a, b]) if a.bounds().low >= BigInt::ZERO && a.bounds().high < b.bounds().low => {
            Some(if op == Op::Divide { terms.int(0) } else { a })
        }
        (Op::Concat, &[a, b]) if a.bounds().high == BigInt::ZERO => Some(b),
        (Op::Concat, &[a, b]) if b.bounds().high == BigInt::ZERO => Some(a),
        _ => None,
    }
}

/// Whether it is a constant float that equals itself and nothing else.
fn is_ordinary(float: Term) -> bool {
    matches!(float.constant(), Some(Constant::Float(bits)) if f64::from_bits(bits).abs() > 0.0)
}

fn commutative<'a>(op: Op, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    let terms = a.terms;
    match op {
        Op::And | Op::Or => {
            let settling = op == Op::Or;
            if a.is(settling) || a.operands(Op::Not) == Some([b]) {
                return Some(terms.truth(settling));
            }
            (a.is(!settling) || a == b || b.operands::<2>(op).is_some_and(|parts| parts.contains(&a))).then_some(b)
        }
        Op::Same if a == b => Some(terms.truth(true)),
        Op::Same if a.is(true) => Some(b),
        Op::Same if a.is(false) => Some(!b),
        Op::Same if matches!(a.sort(), Sort::Int | Sort::Text) && a.bounds().high < b.bounds().low => {
            Some(terms.truth(false))
        }
        // A choice among constants, such as a decision's result, compared with one of them.
        Op::Same if a.constant().is_some() => {
            let [condition, x, y] = b.operands(Op::Ite)?;
            (x.constant().is_some() || y.constant().is_some()).then(|| condition.choose(x.same(a), y.same(a)))
        }
        Op::Add if a.as_i64() == Some(0) => Some(b),
        Op::Multiply if a.as_i64() == Some(0) => Some(a),
        Op::Multiply if a.as_i64() == Some(1) => Some(b),
        _ => None,
    }
}

fn choice<'a>(condition: Term<'a>, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    if condition.is(true) || a == b {
        return Some(a);
    }
    if condition.is(false) {
        return Some(b);
    }
    if let Some([opposite]) = condition.operands(Op::Not) {
        return Some(opposite.choose(b, a));
    }
    // A running total stays one flat sum, which the solver reasons about without splitting cases.
    let added = |sum: Term<'a>, base: Term<'a>| match sum.operands(Op::Add)? {
        [x, more] | [more, x] if x == base => Some(more),
        _ => None,
    };
    let zero = || condition.terms.int(0);
    match a.sort() {
        Sort::Bool if a.is(true) => Some(condition | b),
        Sort::Bool if a.is(false) => Some(!condition & b),
        Sort::Bool if b.is(true) => Some(!condition | a),
        Sort::Bool if b.is(false) => Some(condition & a),
        Sort::Int => (added(a, b).map(|more| b + condition.choose(more, zero())))
            .or_else(|| added(b, a).map(|more| a + condition.choose(zero(), more))),
        _ => None,
    }
}

/// A term, or an integer that stands for one.
pub(crate) trait Operand<'a> {
    fn within(self, terms: &'a Terms) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn within(self, _: &'a Terms) -> Term<'a> {
        self
    }
}

impl<'a, T: Into<BigInt>> Operand<'a> for T {
    fn within(self, terms: &'a Terms) -> Term<'a> {
        terms.int(self)
    }
}

impl<'a> Term<'a> {
    pub fn unary(self, op: Op) -> Term<'a> {
        self.terms.apply(op, &[self])
    }

    pub fn binary(self, op: Op, other: impl Operand<'a>) -> Term<'a> {
        self.terms.apply(op, &[self, other.within(self.terms)])
    }

    pub fn choose(self, then: impl Operand<'a>, otherwise: impl Operand<'a>) -> Term<'a> {
        self.terms.apply(Op::Ite, &[self, then.within(self.terms), otherwise.within(self.terms)])
    }

    pub fn same(self, other: impl Operand<'a>) -> Term<'a> {
        self.binary(Op::Same, other)
    }

    pub fn at_most(self, other: impl Operand<'a>) -> Term<'a> {
        self.binary(Op::AtMost, other)
    }

    pub fn at_least(self, other: impl Operand<'a>) -> Term<'a> {
        other.within(self.terms).at_most(self)
    }

    pub fn below(self, other: impl Operand<'a>) -> Term<'a> {
        !self.at_least(other)
    }

    pub fn above(self, other: impl Operand<'a>) -> Term<'a> {
        !self.at_most(other)
    }

    pub fn between(self, low: impl Operand<'a>, high: impl Operand<'a>) -> Term<'a> {
        self.at_least(low) & self.at_most(high)
    }

    /// The nearest value within `bounds`.
    pub fn clamped(self, bounds: Bounds) -> Term<'a> {
        let raised = self.below(bounds.low.clone()).choose(bounds.low, self);
        raised.above(bounds.high.clone()).choose(bounds.high, raised)
    }

    pub fn floor_divide(self, positive: impl Operand<'a>) -> Term<'a> {
        self.binary(Op::Divide, positive)
    }

    pub fn modulo(self, positive: impl Operand<'a>) -> Term<'a> {
        self.binary(Op::Modulo, positive)
    }

    pub fn text_len(self) -> Term<'a> {
        self.unary(Op::Native(Native::TextLen, Sort::Int))
    }

    /// The least by which this sum can change. Zero for a constant.
    pub fn stride(self, depth: u32) -> BigInt {
        match (self.operands(Op::Add), self.operands(Op::Multiply)) {
            _ if self.constant().is_some() => BigInt::ZERO,
            (Some([a, b]), _) if depth > 0 => a.stride(depth - 1).gcd(&b.stride(depth - 1)),
            (_, Some([a, b] | [b, a])) if depth > 0 && a.constant().is_some() => {
                (&a.bounds().low * b.stride(depth - 1)).magnitude().clone().into()
            }
            _ => 1.into(),
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident;)*) => {$(
        impl<'a, T: Operand<'a>> $operator<T> for Term<'a> {
            type Output = Term<'a>;

            fn $method(self, other: T) -> Term<'a> {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

operators! {
    BitAnd bitand And;
    BitOr bitor Or;
    Add add Add;
    Mul mul Multiply;
}

impl<'a, T: Operand<'a>> Sub<T> for Term<'a> {
    type Output = Term<'a>;

    fn sub(self, other: T) -> Term<'a> {
        let other = other.within(self.terms);
        if self == other { self.terms.int(0) } else { self.add(other.neg()) }
    }
}

impl<'a> Neg for Term<'a> {
    type Output = Term<'a>;

    fn neg(self) -> Term<'a> {
        self * -1
    }
}

impl<'a> Not for Term<'a> {
    type Output = Term<'a>;

    fn not(self) -> Term<'a> {
        self.unary(Op::Not)
    }
}

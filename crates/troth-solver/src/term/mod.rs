//! Terms of the solver's logic, each stored once and simplified as it is built.

mod bounds;
mod fold;
mod model;
mod regex;
mod simplify;
mod smt;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use troth_library::{Native, Text};
use troth_sema::program::BinaryOp;

pub(crate) use bounds::{Bounds, LONGEST};
pub(crate) use model::Model;
pub(crate) use regex::{ALIKE_FROM, is_encodable};
pub(crate) use smt::Script;

pub(crate) const TOO_LARGE: &str = "it is too large to put to the solver";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Bool,
    /// Unbounded, as in mathematics. Overflow is a condition that the encoder states.
    Int,
    Float,
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Bool(bool),
    Int(BigInt),
    /// The bits, with one pattern for NaN.
    Float(u64),
    Text(Text),
}

/// Every operation is total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Not,
    And,
    Or,
    Ite,
    /// Identity: NaN is itself, and the two zeros differ.
    Same,
    AtMost,
    Add,
    Multiply,
    /// Rounded down. The divisor is positive.
    Divide,
    Modulo,
    /// IEEE arithmetic, `Less` or `Equal`.
    Float(BinaryOp),
    /// The float nearest to so many units at this scale.
    ScaledToFloat(u32),
    Concat,
    TextLess,
    /// Of a text, a start and a count. Empty when out of range.
    Substring,
    /// -1 when the part is missing.
    IndexOf,
    /// The number of a text's only character, or else -1.
    Code,
    /// The digits of a number that is not negative.
    Digits,
    /// A native on scalars, with the sort that it gives. Where it would fault, its value is never used.
    Native(Native, Sort),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Constant(Constant),
    Variable(u32),
    Apply(Op, Vec<u32>),
}

struct Entry {
    node: Node,
    sort: Sort,
    /// Of an integer, or of a text's length. They hold whatever values the variables take within their own.
    bounds: Option<Rc<Bounds>>,
}

/// The store of terms. A term's parts always come before it.
#[derive(Default)]
pub(crate) struct Terms {
    entries: RefCell<Vec<Entry>>,
    ids: RefCell<FxHashMap<Node, u32>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub terms: &'a Terms,
    id: u32,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Terms {
    pub fn count(&self) -> usize {
        self.entries.borrow().len()
    }

    fn term(&self, id: u32) -> Term<'_> {
        Term { terms: self, id }
    }

    fn intern(&self, node: Node, describe: impl FnOnce() -> (Sort, Option<Bounds>)) -> Term<'_> {
        if let Some(&id) = self.ids.borrow().get(&node) {
            return self.term(id);
        }
        let (sort, bounds) = describe();
        let id = self.count() as u32;
        self.ids.borrow_mut().insert(node.clone(), id);
        self.entries.borrow_mut().push(Entry { node, sort, bounds: bounds.map(Rc::new) });
        self.term(id)
    }

    pub fn constant(&self, constant: Constant) -> Term<'_> {
        self.intern(Node::Constant(constant.clone()), || match constant {
            Constant::Bool(_) => (Sort::Bool, None),
            Constant::Int(int) => (Sort::Int, Some(Bounds::new(int.clone(), int))),
            Constant::Float(_) => (Sort::Float, None),
            Constant::Text(text) => (Sort::Text, Some(Bounds::new(text.chars().count(), text.chars().count()))),
        })
    }

    pub fn truth(&self, truth: bool) -> Term<'_> {
        self.constant(Constant::Bool(truth))
    }

    pub fn int(&self, int: impl Into<BigInt>) -> Term<'_> {
        self.constant(Constant::Int(int.into()))
    }

    pub fn float(&self, float: f64) -> Term<'_> {
        self.constant(float.into())
    }

    pub fn text(&self, text: impl Into<Text>) -> Term<'_> {
        self.constant(Constant::Text(text.into()))
    }

    /// Bounds that leave no value give a constant, so that no variable can make a whole query false.
    pub fn variable(&self, sort: Sort, bounds: Option<Bounds>) -> Term<'_> {
        match &bounds {
            Some(bounds) if sort == Sort::Int && bounds.low >= bounds.high => self.int(bounds.low.clone()),
            Some(bounds) if bounds.low > bounds.high => self.text(""),
            _ => self.intern(Node::Variable(self.count() as u32), || (sort, bounds)),
        }
    }

    pub fn all<'a>(&'a self, terms: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        terms.into_iter().fold(self.truth(true), |all, term| all & term)
    }

    pub fn any<'a>(&'a self, terms: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        terms.into_iter().fold(self.truth(false), |any, term| any | term)
    }

    /// The ids of these terms and of all their parts, in rising order.
    fn reachable(&self, roots: &[Term]) -> Vec<u32> {
        let entries = self.entries.borrow();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending: Vec<u32> = roots.iter().map(|root| root.id).collect();
        while let Some(id) = pending.pop() {
            if seen.insert(id)
                && let Node::Apply(_, parts) = &entries[id as usize].node
            {
                pending.extend(parts);
            }
        }
        let mut ids: Vec<u32> = seen.into_iter().collect();
        ids.sort_unstable();
        ids
    }

    pub fn variables_in(&self, roots: &[Term]) -> Vec<Term<'_>> {
        let terms = self.reachable(roots).into_iter().map(|id| self.term(id));
        terms.filter(|term| matches!(term.entry().node, Node::Variable(_))).collect()
    }
}

impl From<f64> for Constant {
    fn from(float: f64) -> Constant {
        Constant::Float(if float.is_nan() { f64::NAN } else { float }.to_bits())
    }
}

impl<'a> Term<'a> {
    fn entry(self) -> Ref<'a, Entry> {
        Ref::map(self.terms.entries.borrow(), |entries| &entries[self.id as usize])
    }

    pub fn sort(self) -> Sort {
        self.entry().sort
    }

    pub fn bounds(self) -> Rc<Bounds> {
        self.entry().bounds.clone().expect("integers and texts have bounds")
    }

    pub fn constant(self) -> Option<Constant> {
        match &self.entry().node {
            Node::Constant(constant) => Some(constant.clone()),
            _ => None,
        }
    }

    pub fn is(self, truth: bool) -> bool {
        matches!(self.entry().node, Node::Constant(Constant::Bool(known)) if known == truth)
    }

    pub fn as_i64(self) -> Option<i64> {
        match &self.entry().node {
            Node::Constant(Constant::Int(int)) => int.try_into().ok(),
            _ => None,
        }
    }

    /// The operands, if this applies `op`.
    pub fn operands<const N: usize>(self, op: Op) -> Option<[Term<'a>; N]> {
        match &self.entry().node {
            Node::Apply(applied, parts) if *applied == op => Some(std::array::from_fn(|at| self.terms.term(parts[at]))),
            _ => None,
        }
    }
}

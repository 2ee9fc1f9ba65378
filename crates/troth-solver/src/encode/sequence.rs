//! Sequences as rows of slots, each of which may hold an item.
//!
//! A `filter` leaves gaps rather than moving items, so a sum over its result stays a flat sum.

use super::{Encoder, Symbol};
use crate::term::{Bounds, Op, Term, Terms};

#[derive(Clone)]
pub(crate) struct Sequence<'a> {
    /// Whether each item is present, and the item.
    pub slots: Vec<(Term<'a>, Symbol<'a>)>,
    /// How many more items follow. They count toward the length, and any other use of them ends the proof.
    pub unseen: Term<'a>,
}

impl<'a> Sequence<'a> {
    pub fn new(terms: &'a Terms, slots: impl IntoIterator<Item = (Term<'a>, Symbol<'a>)>) -> Sequence<'a> {
        Sequence { slots: slots.into_iter().filter(|(present, _)| !present.is(false)).collect(), unseen: terms.int(0) }
    }

    pub fn of(terms: &'a Terms, items: Vec<Symbol<'a>>) -> Sequence<'a> {
        Sequence::prefix(terms.int(items.len()), items)
    }

    /// The first `len` of the items.
    pub fn prefix(len: Term<'a>, items: impl IntoIterator<Item = Symbol<'a>>) -> Sequence<'a> {
        Sequence::new(len.terms, items.into_iter().enumerate().map(|(index, item)| (len.above(index), item)))
    }

    fn terms(&self) -> &'a Terms {
        self.unseen.terms
    }

    /// The term that says how many slots are filled, if they are evidently the first so many.
    fn filled(&self) -> Option<Term<'a>> {
        let count = self.terms().int(self.slots.len());
        let Some((last, _)) = self.slots.last().filter(|(last, _)| !last.is(true)) else {
            return self.slots.iter().all(|(present, _)| present.is(true)).then_some(count);
        };
        let [len, _] = last.operands::<1>(Op::Not)?[0].operands(Op::AtMost)?;
        let is_prefix = self.slots.iter().enumerate().all(|(index, (present, _))| *present == len.above(index));
        is_prefix.then(|| len.clamped(Bounds::new(0, self.slots.len())))
    }

    pub fn len(&self) -> Term<'a> {
        self.filled().unwrap_or_else(|| self.count(|_| self.terms().truth(true))) + self.unseen
    }

    pub fn count(&self, mut test: impl FnMut(&Symbol<'a>) -> Term<'a>) -> Term<'a> {
        self.slots
            .iter()
            .fold(self.terms().int(0), |count, (present, item)| count + (*present & test(item)).choose(1, 0))
    }

    /// For each slot, the index that its item has if it is present.
    pub fn indexes(&self) -> Vec<Term<'a>> {
        if self.filled().is_some() {
            return (0..self.slots.len()).map(|index| self.terms().int(index)).collect();
        }
        let mut next = self.terms().int(0);
        let advance = |(present, _): &(Term<'a>, _)| {
            let after = next + present.choose(1, 0);
            std::mem::replace(&mut next, after)
        };
        self.slots.iter().map(advance).collect()
    }

    /// The item in the last slot for which `wanted` holds, given that there is one.
    pub fn select(&self, wanted: impl IntoIterator<Item = Term<'a>>) -> Option<Symbol<'a>> {
        let candidates = self.slots.iter().zip(wanted).filter(|(_, wanted)| !wanted.is(false));
        candidates.fold(None, |earlier, ((present, item), wanted)| {
            Some(earlier.map_or_else(|| item.clone(), |earlier| item.or_else(*present & wanted, &earlier)))
        })
    }

    /// The item at an index that is in range.
    pub fn get(&self, index: Term<'a>) -> Option<Symbol<'a>> {
        self.select(self.indexes().into_iter().map(|at| at.same(index)))
    }

    /// The items whose index passes the test.
    pub fn keep(&self, test: impl Fn(Term<'a>) -> Term<'a>) -> Sequence<'a> {
        let slots = self.slots.iter().zip(self.indexes());
        Sequence::new(self.terms(), slots.map(|((present, item), at)| (*present & test(at), item.clone())))
    }

    pub fn map(&self, change: impl FnMut(&(Term<'a>, Symbol<'a>)) -> (Term<'a>, Symbol<'a>)) -> Sequence<'a> {
        Sequence::new(self.terms(), self.slots.iter().map(change))
    }

    pub fn joined(&self, other: &Sequence<'a>) -> Sequence<'a> {
        Sequence::new(self.terms(), self.slots.iter().chain(&other.slots).cloned())
    }

    pub fn or_else(&self, condition: Term<'a>, other: &Sequence<'a>) -> Sequence<'a> {
        let slots = (0..).map_while(|at| match (self.slots.get(at), other.slots.get(at)) {
            (Some((p, a)), Some((q, b))) => Some((condition.choose(*p, *q), a.or_else(condition, b))),
            (Some((p, a)), None) => Some((condition & *p, a.clone())),
            (None, other) => other.map(|(q, b)| (!condition & *q, b.clone())),
        });
        Sequence { slots: slots.collect(), unseen: condition.choose(self.unseen, other.unseen) }
    }
}

/// Closing the gaps between items takes terms in the square of their number, so it is paid for as it goes.
impl<'a> Encoder<'a> {
    /// Up to `most` of the items, with no gaps between them. Those from the length on mean nothing.
    pub(super) fn packed(&mut self, items: &Sequence<'a>, most: usize) -> Option<Vec<Symbol<'a>>> {
        if items.filled().is_some() {
            return Some(items.slots.iter().take(most).map(|(_, item)| item.clone()).collect());
        }
        let (indexes, mut packed) = (items.indexes(), Vec::new());
        for index in 0..most.min(indexes.len()) {
            self.spend(indexes.len() / 16)?;
            let Some(item) = items.select(indexes.iter().map(|at| at.same(index))) else { break };
            packed.push(item);
        }
        Some(packed)
    }

    /// The items of both, side by side. If that is too much, there are none and the run has given up.
    pub(super) fn zipped(&mut self, a: &Sequence<'a>, b: &Sequence<'a>) -> Vec<(Symbol<'a>, Symbol<'a>)> {
        let [own, other] = [(a, b), (b, a)].map(|(a, b)| self.packed(a, b.slots.len()).unwrap_or_default());
        own.into_iter().zip(other).collect()
    }

    /// With `item` before `index`, which is at most the length.
    pub(super) fn inserted(&mut self, into: &Sequence<'a>, index: Term<'a>, item: &Symbol<'a>) -> Option<Sequence<'a>> {
        let items = self.packed(into, usize::MAX)?;
        let moved = (0..=items.len()).map(|at| {
            let from_here = if at == 0 { item.clone() } else { item.or_else(index.same(at), &items[at - 1]) };
            items.get(at).map_or(from_here.clone(), |kept| kept.or_else(index.above(at), &from_here))
        });
        Some(Sequence::prefix(into.len() + 1, moved))
    }
}

//! Equality and order, as the VM has them.

use troth_sema::program::BinaryOp;

use super::{Encoder, Symbol};
use crate::term::{Op, Sort, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    /// As inside a collection or record, where NaN equals itself.
    Equal,
    /// Nothing can tell them apart, not even the sign of a zero.
    Identical,
}

fn is_nan(float: Term) -> Term {
    !float.binary(Op::Float(BinaryOp::Equal), float)
}

impl<'a> Encoder<'a> {
    pub(super) fn comparison(&mut self, op: BinaryOp, a: &Symbol<'a>, b: &Symbol<'a>) -> Term<'a> {
        let floats = matches!(a, Symbol::Scalar(a) if a.sort() == Sort::Float);
        match op {
            BinaryOp::Less | BinaryOp::Equal if floats => a.term().binary(Op::Float(op), b.term()),
            BinaryOp::LessOrEqual if floats => {
                self.comparison(BinaryOp::Less, a, b) | self.comparison(BinaryOp::Equal, a, b)
            }
            BinaryOp::Less => self.less(a, b),
            BinaryOp::LessOrEqual => !self.less(b, a),
            BinaryOp::Equal => self.related(Relation::Equal, a, b),
            BinaryOp::NotEqual => !self.comparison(BinaryOp::Equal, a, b),
            _ => self.comparison(op.flipped(), b, a),
        }
    }

    pub fn related(&mut self, relation: Relation, a: &Symbol<'a>, b: &Symbol<'a>) -> Term<'a> {
        let terms = self.terms;
        match (a, b) {
            (&Symbol::Scalar(a), &Symbol::Scalar(b)) if a.sort() == Sort::Float && relation == Relation::Equal => {
                a.same(b) | a.binary(Op::Float(BinaryOp::Equal), b)
            }
            (&Symbol::Scalar(a), &Symbol::Scalar(b)) => a.same(b),
            (Symbol::Decimal(a), Symbol::Decimal(b)) => {
                let (a, b, _) = a.aligned(*b);
                a.same(b)
            }
            (Symbol::Data(a), Symbol::Data(b)) => {
                a.fields.iter().fold(a.variant.same(b.variant), |all, (variant, own)| {
                    let pairs = own.iter().zip(b.fields_of(*variant).unwrap_or_default());
                    all & (!a.variant.same(*variant) | terms.all(pairs.map(|(x, y)| self.related(relation, x, y))))
                })
            }
            (Symbol::Sequence(a), Symbol::Sequence(b)) if std::rc::Rc::ptr_eq(a, b) => terms.truth(true),
            (Symbol::Sequence(a), Symbol::Sequence(b)) => {
                let same_len = a.len().same(b.len());
                self.give_up_on_unseen(same_len & (a.unseen + b.unseen).above(0));
                if a.slots.iter().map(|slot| slot.0).eq(b.slots.iter().map(|slot| slot.0)) {
                    let pairs = a.slots.iter().zip(&b.slots);
                    return same_len
                        & terms.all(pairs.map(|((present, x), (_, y))| !*present | self.related(relation, x, y)));
                }
                let (len, pairs) = (a.len(), self.zipped(a, b).into_iter().enumerate());
                same_len & terms.all(pairs.map(|(at, (x, y))| len.at_most(at) | self.related(relation, &x, &y)))
            }
            _ => {
                self.give_up("it compares functions");
                terms.truth(false)
            }
        }
    }

    /// In the total order, where NaN follows every other float.
    pub(super) fn less(&mut self, a: &Symbol<'a>, b: &Symbol<'a>) -> Term<'a> {
        match (a, b) {
            (&Symbol::Scalar(a), &Symbol::Scalar(b)) => match a.sort() {
                Sort::Bool => !a & b,
                Sort::Int => a.below(b),
                Sort::Float => a.binary(Op::Float(BinaryOp::Less), b) | (!is_nan(a) & is_nan(b)),
                Sort::Text => a.binary(Op::TextLess, b),
            },
            (Symbol::Decimal(a), Symbol::Decimal(b)) => {
                let (a, b, _) = a.aligned(*b);
                a.below(b)
            }
            (Symbol::Data(a), Symbol::Data(b)) => {
                a.fields.iter().fold(a.variant.below(b.variant), |any, (variant, own)| {
                    let pairs = own.iter().zip(b.fields_of(*variant).unwrap_or_default());
                    let less =
                        pairs.rev().fold(self.terms.truth(false), |later, (x, y)| self.less_or_then(x, y, later));
                    any | (a.variant.same(*variant) & b.variant.same(*variant) & less)
                })
            }
            (Symbol::Sequence(a), Symbol::Sequence(b)) => {
                self.give_up_on_unseen((a.unseen + b.unseen).above(0));
                let (own, other) = (a.len(), b.len());
                let pairs = self.zipped(a, b).into_iter().enumerate();
                pairs.rev().fold(own.below(other), |later, (at, (x, y))| {
                    (own.above(at) & other.above(at)).choose(self.less_or_then(&x, &y, later), own.below(other))
                })
            }
            _ => self.related(Relation::Equal, a, b),
        }
    }

    fn less_or_then(&mut self, a: &Symbol<'a>, b: &Symbol<'a>, if_equal: Term<'a>) -> Term<'a> {
        self.less(a, b) | (self.related(Relation::Equal, a, b) & if_equal)
    }
}

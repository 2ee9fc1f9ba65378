//! Notes the conditions that a run meets, for those who want inputs that steer them.

use troth_sema::program::{BinaryOp, Expr, FunctionKind};
use troth_syntax::Span;

use super::{Encoder, Symbol};
use crate::term::{Sort, Term};

/// One comparison or branch in the program: the address of its node, and which of that node's it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Site(usize, u8);

impl Site {
    pub(super) fn of<T>(node: &T, which: u8) -> Site {
        Site(std::ptr::from_ref(node).addr(), which)
    }
}

/// One evaluation of a condition.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub reached: Term<'a>,
    pub holds: Term<'a>,
    /// Of a comparison of numbers: both sides, as integers at one scale or as floats.
    pub sides: Option<(Term<'a>, Term<'a>)>,
}

pub(crate) enum Watch<'a> {
    Nothing,
    /// Every comparison and branch of the spec's own code, outside its contracts.
    Sites(Vec<(Site, Sight<'a>)>),
    /// Gives the opposite answer at this site.
    Flip(Site),
    /// The expressions with these spans.
    Spans(Vec<Span>, Vec<(Span, Sight<'a>)>),
}

impl<'a> Watch<'a> {
    fn wants(&self, span: Span) -> bool {
        matches!(self, Watch::Spans(wanted, _) if wanted.contains(&span))
    }

    /// Each evaluation of the expression with this span.
    pub fn sights(&self, span: Span) -> impl Iterator<Item = &Sight<'a>> {
        let seen = if let Watch::Spans(_, seen) = self { &seen[..] } else { &[] };
        seen.iter().filter(move |(at, _)| *at == span).map(|(_, sight)| sight)
    }
}

impl<'a> Encoder<'a> {
    pub(super) fn compare(&mut self, site: Site, op: BinaryOp, a: &Symbol<'a>, b: &Symbol<'a>) -> Term<'a> {
        let holds = self.comparison(op, a, b);
        let sides = match (a, b) {
            _ if !matches!(self.watch, Watch::Sites(_)) => None,
            (&Symbol::Scalar(a), &Symbol::Scalar(b)) if matches!(a.sort(), Sort::Int | Sort::Float) => Some((a, b)),
            (Symbol::Decimal(a), Symbol::Decimal(b)) => Some(a.aligned(*b)).map(|(a, b, _)| (a, b)),
            _ => None,
        };
        self.see(site, holds, sides)
    }

    /// Gives the value with which the run goes on.
    pub(super) fn see(&mut self, site: Site, holds: Term<'a>, sides: Option<(Term<'a>, Term<'a>)>) -> Term<'a> {
        match self.watch {
            Watch::Flip(flipped) if flipped == site => return !holds,
            Watch::Sites(_) if self.program[self.frame.function].kind != FunctionKind::Library => {
                let sight = Sight { reached: self.reached(), holds, sides };
                if let Watch::Sites(seen) = &mut self.watch {
                    seen.push((site, sight));
                }
            }
            _ => {}
        }
        holds
    }

    /// Of nested nodes with one span, the innermost is the one that was written.
    pub(super) fn see_value(&mut self, expr: &Expr, holds: Term<'a>) {
        if self.watch.wants(expr.span) {
            let mut has_twin = false;
            expr.each_child(&mut |child| has_twin |= child.span == expr.span && child.ty == expr.ty);
            if !has_twin {
                self.note(expr.span, holds);
            }
        }
    }

    /// Adds a sight of the code at `span`, if that is wanted.
    pub(super) fn note(&mut self, span: Span, holds: Term<'a>) {
        let sight = self.watch.wants(span).then(|| (span, Sight { reached: self.reached(), holds, sides: None }));
        if let Watch::Spans(_, seen) = &mut self.watch {
            seen.extend(sight);
        }
    }

    pub(super) fn unwatched<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        if matches!(self.watch, Watch::Spans(..)) {
            return code(self);
        }
        let watch = std::mem::replace(&mut self.watch, Watch::Nothing);
        let value = code(self);
        self.watch = watch;
        value
    }
}

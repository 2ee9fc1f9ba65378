//! Branches, loops and jumps: paths part, and meet again with their values merged.

use troth_sema::program::{Expr, LocalId};

use super::{Encoder, Flow, Stop, Symbol};
use crate::term::Term;

/// How many turns of a loop are written out when the bounds of its values do not show that it ends.
const OPEN_TURNS: usize = 64;
/// The same, for a range that is shown to end by then.
const RANGE_TURNS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Continue,
    Break,
    Return,
}

/// A path that has left off, and how it stood.
pub(super) struct Jump<'a> {
    target: Target,
    path: Term<'a>,
    locals: Vec<Option<Symbol<'a>>>,
    value: Symbol<'a>,
}

impl<'a> Encoder<'a> {
    pub(super) fn branch(
        &mut self,
        condition: Term<'a>,
        then: impl FnOnce(&mut Self) -> Flow<'a>,
        otherwise: impl FnOnce(&mut Self) -> Flow<'a>,
    ) -> Flow<'a> {
        let (path, jumps) = (self.frame.path, self.frame.jumps.len());
        if condition.is(true) || (path & !condition).is(false) {
            return then(self);
        }
        if (path & condition).is(false) {
            return otherwise(self);
        }
        let locals = self.frame.locals.clone();
        self.frame.path = path & condition;
        let first = then(self);
        let first_path = std::mem::replace(&mut self.frame.path, path & !condition);
        let first_locals = std::mem::replace(&mut self.frame.locals, locals);
        let second = otherwise(self);
        let first = first.map(|value| Jump { target: Target::Continue, path: first_path, locals: first_locals, value });
        let value = match first {
            Some(first) => self.meet(first, condition, second),
            None => second?,
        };
        if self.frame.jumps.len() == jumps {
            self.frame.path = path;
        }
        Some(value)
    }

    pub(super) fn when(&mut self, condition: Term<'a>, then: impl FnOnce(&mut Self) -> Flow<'a>) -> Flow<'a> {
        self.branch(condition, |this| then(this).and_then(|_| this.unit()), |this| this.unit())
    }

    /// Merges a path, which was taken where `taken` holds, into the present one.
    fn meet(&mut self, other: Jump<'a>, taken: Term<'a>, present: Flow<'a>) -> Symbol<'a> {
        let Some(present) = present else {
            (self.frame.path, self.frame.locals) = (other.path, other.locals);
            return other.value;
        };
        self.frame.path = self.frame.path | other.path;
        for (own, other) in self.frame.locals.iter_mut().zip(other.locals) {
            *own = other.zip(own.take()).map(|(other, own)| other.or_else(taken, &own));
        }
        other.value.or_else(taken, &present)
    }

    pub(super) fn jump(&mut self, target: Target, value: Symbol<'a>) -> Flow<'a> {
        self.frame.jumps.push(Jump { target, path: self.frame.path, locals: self.frame.locals.clone(), value });
        None
    }

    /// Runs `code`, and merges in the jumps that it makes to `target`.
    pub(super) fn landing(&mut self, target: Target, code: impl FnOnce(&mut Self) -> Flow<'a>) -> Flow<'a> {
        let (path, earlier) = (self.frame.path, self.frame.jumps.len());
        let mut value = code(self);
        let landed: Vec<Jump> = self.frame.jumps.extract_if(earlier.., |jump| jump.target == target).collect();
        for jump in landed.into_iter().rev() {
            let taken = jump.path;
            value = Some(self.meet(jump, taken, value));
        }
        if self.frame.jumps.len() == earlier {
            self.frame.path = path;
        }
        value
    }

    fn turn(&mut self, body: &'a Expr) -> Flow<'a> {
        self.landing(Target::Continue, |this| this.evaluate(body).and_then(|_| this.unit()))
    }

    fn turn_with(&mut self, runs: Term<'a>, item: LocalId, value: Symbol<'a>, body: &'a Expr) -> Flow<'a> {
        self.when(runs, |this| {
            this.bind(item, value);
            this.note(body.span, this.terms.truth(true));
            this.turn(body)
        })
    }

    pub(super) fn while_loop(&mut self, condition: &'a Expr, body: &'a Expr) -> Flow<'a> {
        self.landing(Target::Break, |this| {
            let mut open_turns = 0;
            loop {
                let before = this.frame.path;
                let goes_on = this.condition(condition)?;
                this.when(!goes_on, |this| this.jump(Target::Break, this.unit()?))?;
                if open_turns == OPEN_TURNS {
                    return this.stop(endless());
                }
                this.turn(body)?;
                open_turns += usize::from(this.frame.path != before);
            }
        })
    }

    pub(super) fn for_each(&mut self, item: LocalId, list: &Symbol<'a>, body: &'a Expr) -> Flow<'a> {
        let list = list.sequence();
        self.landing(Target::Break, |this| {
            for (present, value) in &list.slots {
                this.turn_with(*present, item, value.clone(), body)?;
            }
            this.give_up_on_unseen(list.unseen.above(0));
            this.unit()
        })
    }

    /// From `low` up to but not including `end`.
    pub(super) fn for_range(&mut self, item: LocalId, low: Term<'a>, end: Term<'a>, body: &'a Expr) -> Flow<'a> {
        let count = end - low;
        let mut open_turns = if count.at_most(RANGE_TURNS).is(true) { RANGE_TURNS } else { OPEN_TURNS };
        self.landing(Target::Break, |this| {
            for turn in 0u64.. {
                let runs = count.above(turn);
                if runs.is(false) || open_turns == 0 {
                    this.stop_if(endless(), runs)?;
                    break;
                }
                open_turns -= usize::from(!runs.is(true));
                this.turn_with(runs, item, (low + turn).into(), body)?;
            }
            this.unit()
        })
    }
}

fn endless() -> Stop {
    Stop::GaveUp(
        format!("a loop may run more than {OPEN_TURNS} times, which is as far as the solver follows it").into(),
    )
}

//! Runs the typed program on symbols, along all its paths at once.
//!
//! For every real input there are values of the variables under which each term here has the value that the VM
//! computes, up to the first [`Stop`]. Whatever cannot be encoded is itself a stop, so a proof holds only if that place
//! is shown to be out of reach.

mod call;
mod collection;
mod control;
mod expr;
mod facts;
mod input;
mod number;
mod order;
mod pattern;
mod place;
mod run;
mod sequence;
mod symbol;
mod text;
mod watch;

use std::collections::BTreeSet;

use troth_library::{Native, Text};
use troth_sema::program::{Expr, FunctionId, Program, TypeId};

pub use call::Naming;
pub(crate) use call::{Calls, Measure, is_recursive};
pub(crate) use input::Scope;
pub(crate) use order::Relation;
pub use run::signature;
pub(crate) use run::{Inputs, Run};
pub(crate) use symbol::Symbol;
pub(crate) use watch::{Sight, Site, Watch};

use crate::term::{TOO_LARGE, Term, Terms};

/// The value of an expression. `None` when no run gets past it.
type Flow<'a> = Option<Symbol<'a>>;

/// Together these keep encoding to a fraction of a second.
const STEPS: usize = 400_000;
const TERMS: usize = 100_000;
const UNCHECKED: &str = "a refinement could not be checked, since it fails an assertion or an `ensures`";

/// Why a run goes no further.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Stop {
    /// What `faults(...)` catches.
    Fault,
    /// A failed `ensures`.
    Broken,
    Assertion,
    /// By an `assume`.
    Rejected,
    /// No real run is like this: the input is outside its type, or a result is outside its contract.
    Excluded,
    /// The encoding ends here, for this reason.
    GaveUp(Text),
}

/// The ways in which a piece of code stops, of which at most one holds.
#[derive(Clone)]
pub(crate) struct Stops<'a> {
    /// Each stop, that no earlier one held, and its own condition.
    each: Vec<(Stop, Term<'a>, Term<'a>)>,
    /// None has held so far.
    pub passed: Term<'a>,
}

impl<'a> Stops<'a> {
    fn none(terms: &'a Terms) -> Stops<'a> {
        Stops { each: Vec::new(), passed: terms.truth(true) }
    }

    pub fn any(&self, test: impl Fn(&Stop) -> bool) -> Term<'a> {
        // Among neighbours it does not matter which comes first, and that keeps the term small.
        let terms = self.passed.terms;
        let runs = self.each.chunk_by(|a, b| test(&a.0) == test(&b.0)).filter(|run| test(&run[0].0));
        terms.any(runs.map(|run| run[0].1 & terms.any(run.iter().map(|(_, _, here)| *here))))
    }

    pub fn failed(&self) -> Term<'a> {
        self.any(|stop| matches!(stop, Stop::Fault | Stop::Broken | Stop::Assertion))
    }

    pub fn gave_up(&self) -> impl Iterator<Item = Doubt<'a>> {
        self.each.iter().filter_map(|(stop, before, here)| match stop {
            Stop::GaveUp(reason) => Some(Doubt { reason: reason.clone(), when: *before & *here }),
            _ => None,
        })
    }
}

/// A case in which the encoding does not follow the VM exactly.
#[derive(Clone)]
pub(crate) struct Doubt<'a> {
    pub reason: Text,
    pub when: Term<'a>,
}

/// One call of a function or closure.
struct Frame<'a> {
    function: FunctionId,
    locals: Vec<Option<Symbol<'a>>>,
    /// That control is here, given that the call was made and nothing has stopped the run.
    path: Term<'a>,
    /// The jumps that wait for their targets.
    jumps: Vec<control::Jump<'a>>,
    /// Called from an `ensures`, so that it skips its own.
    in_contract: bool,
}

pub(crate) struct Encoder<'a> {
    pub program: &'a Program,
    pub terms: &'a Terms,
    pub scope: Scope,
    /// Whether an input may be a float that is not finite, as a caller's may.
    pub takes_any_float: bool,
    pub calls: Calls<'a>,
    pub watch: Watch<'a>,
    /// The function that the question is about, and its arguments once they are accepted.
    subject: FunctionId,
    subject_arguments: Option<Vec<Symbol<'a>>>,
    frame: Frame<'a>,
    /// The functions being run, outermost first, each with the condition under which it was called.
    active: Vec<(FunctionId, Term<'a>)>,
    /// That the present call is made, from the start of the innermost [`Encoder::attempt`].
    called: Term<'a>,
    /// That the innermost attempt is made.
    attempted: Term<'a>,
    stops: Stops<'a>,
    pub steps: usize,
    /// The types of the inputs being made, outermost first.
    nested: Vec<TypeId>,
    asserted: Term<'a>,
    /// That an assertion [counts](troth_sema::program::Function::counting).
    pub exercised: Term<'a>,
    /// The `implies` that is being asserted.
    implication: Option<&'a Expr>,
    /// Where the variables may describe an input that is not a real one.
    pub loose: Vec<Doubt<'a>>,
    /// Where a result is known only by its contract.
    pub assumed: Vec<Doubt<'a>>,
    pub contracts: BTreeSet<FunctionId>,
    /// Why some real inputs are left out, if any are.
    pub partial: Option<Text>,
    /// Whether [`Scope::Small`] would leave more out.
    pub has_smaller_scope: bool,
    pub has_recursed: bool,
}

impl<'a> Encoder<'a> {
    pub fn new(program: &'a Program, terms: &'a Terms, function: FunctionId) -> Encoder<'a> {
        let always = terms.truth(true);
        Encoder {
            program,
            terms,
            scope: Scope::Whole,
            calls: Calls::Bodies,
            watch: Watch::Nothing,
            subject: function,
            subject_arguments: None,
            frame: Frame::new(program, function, always, false),
            active: Vec::new(),
            called: always,
            attempted: always,
            stops: Stops::none(terms),
            steps: 0,
            takes_any_float: false,
            nested: Vec::new(),
            asserted: !always,
            exercised: !always,
            implication: None,
            loose: Vec::new(),
            assumed: Vec::new(),
            contracts: BTreeSet::new(),
            partial: None,
            has_smaller_scope: false,
            has_recursed: false,
        }
    }

    fn unit(&self) -> Flow<'a> {
        Some(Symbol::construct(self.terms, 0, Vec::new()))
    }

    /// That a run gets here.
    fn reached(&self) -> Term<'a> {
        self.attempted & self.stops.passed & self.called & self.frame.path
    }

    fn stop_if(&mut self, stop: Stop, condition: Term<'a>) -> Option<()> {
        if !condition.is(false) {
            let here = self.called & self.frame.path & condition;
            self.stops.each.push((stop, self.stops.passed, here));
            self.stops.passed = self.stops.passed & !here;
        }
        (!condition.is(true)).then_some(())
    }

    fn stop(&mut self, stop: Stop) -> Flow<'a> {
        self.stop_if(stop, self.terms.truth(true));
        None
    }

    fn fault_unless(&mut self, condition: Term<'a>) -> Option<()> {
        self.stop_if(Stop::Fault, !condition)
    }

    fn give_up(&mut self, reason: impl Into<Text>) -> Flow<'a> {
        self.stop(Stop::GaveUp(reason.into()))
    }

    fn unencoded(&mut self, native: Native) -> Flow<'a> {
        self.give_up(format!("it uses `{}`, which the solver has no form for", native.name()))
    }

    fn give_up_on_unseen(&mut self, condition: Term<'a>) {
        self.stop_if(Stop::GaveUp(input::TOO_LONG.into()), condition);
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        if self.steps > STEPS || self.terms.count() > TERMS {
            self.give_up(TOO_LARGE)?;
        }
        Some(())
    }

    /// Runs code that jumps nowhere and changes no variable, and gives its stops instead of obeying them.
    fn attempt<T>(&mut self, code: impl FnOnce(&mut Self) -> Option<T>) -> (Option<T>, Stops<'a>) {
        let always = self.terms.truth(true);
        let before = (self.attempted, self.called, self.frame.path);
        (self.attempted, self.called, self.frame.path) = (self.reached(), always, always);
        let outer = std::mem::replace(&mut self.stops, Stops::none(self.terms));
        let value = code(self);
        (self.attempted, self.called, self.frame.path) = before;
        (value, std::mem::replace(&mut self.stops, outer))
    }

    /// Keeps only the runs in which the refinement that `code` checks is met. Where that cannot be told, it keeps them all.
    fn suppose(&mut self, code: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        // A bug that is met on the way says nothing of whether the value is in its type.
        self.exclude(|stop| !matches!(stop, Stop::Broken | Stop::Assertion), code)
    }

    /// Drops the runs in which `code` comes to a stop that is `telling`. Those that come to any other are kept, in doubt.
    fn exclude(&mut self, telling: fn(&Stop) -> bool, code: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let (reached, (_, stops)) = (self.reached(), self.attempt(code));
        let is_sure = |stop: &Stop| !matches!(stop, Stop::GaveUp(_));
        let bug = Doubt { reason: UNCHECKED.into(), when: stops.any(|stop| is_sure(stop) && !telling(stop)) };
        let doubts = stops.gave_up().chain((!bug.when.is(false)).then_some(bug));
        self.loose.extend(doubts.map(|doubt| Doubt { when: reached & doubt.when, ..doubt }));
        self.stop_if(Stop::Excluded, stops.any(|stop| is_sure(stop) && telling(stop)))
    }
}

impl<'a> Frame<'a> {
    fn new(program: &Program, function: FunctionId, path: Term<'a>, in_contract: bool) -> Frame<'a> {
        Frame { function, locals: vec![None; program[function].locals.len()], path, jumps: Vec::new(), in_contract }
    }
}

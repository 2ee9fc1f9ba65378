//! Two versions of a function or a claim, from separately compiled programs.

use troth_library::Value;
use troth_sema::program::{FunctionId, Program};

use super::{Question, Search};
use crate::Solver;
use crate::encode::{Calls, Doubt, Encoder, Naming, Run, Stop, signature};
use crate::term::{Term, Terms};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// They accept the same inputs, and on each they give the same result or both fail.
    Equivalent,
    /// Arguments that only one accepts, on which only one fails, or on which the results differ. Replay them.
    Differs(Vec<Value>),
    Unknown(String),
}

/// Whether a new check demands all that an old one did, whatever the functions that they call may do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Implication {
    Holds,
    /// Arguments that the old check covers, and the new one does not accept or asserts nothing of.
    Narrower(Vec<Value>),
    /// Arguments for which some behaviour of the called functions breaks the old check and passes the new one. Their
    /// present behaviour may pass both.
    Looser(Vec<Value>),
    Unknown(String),
}

type Version<'p> = (&'p Program, FunctionId);

const UNLIKE: &str = "the types of its parameters or result changed";

impl Solver<'_> {
    pub fn compare(
        &mut self,
        old_program: &Program,
        old: FunctionId,
        new_program: &Program,
        new: FunctionId,
    ) -> Comparison {
        if old_program.uses_state(old) || new_program.uses_state(new) {
            return Comparison::Unknown(crate::USES_STATE.into());
        }
        let (old, new) = ((old_program, old), (new_program, new));
        let changed = self.contrast(old, new, None, |encoder, old, new| {
            let (differs, blind) = encoder.differ(old, new);
            (!new.accepted | differs, blind)
        });
        // Inputs are made to fit one version's refinements, so those that only the new one accepts need a second look.
        let widened = |solver: &mut Self| solver.contrast(new, old, None, |_, _, old| (!old.accepted, Vec::new()));
        match either(changed, || widened(self)) {
            Search::Found(arguments) => Comparison::Differs(arguments),
            Search::Impossible => Comparison::Equivalent,
            Search::Unknown(reason) => Comparison::Unknown(reason),
        }
    }

    /// Whether the new check implies the old one. If not, the claim was weakened.
    pub fn implies(
        &mut self,
        old_program: &Program,
        old: FunctionId,
        new_program: &Program,
        new: FunctionId,
        naming: Naming,
    ) -> Implication {
        if old_program.uses_state(old) || new_program.uses_state(new) {
            return Implication::Unknown(crate::USES_STATE.into());
        }
        let (old, new) = ((old_program, old), (new_program, new));
        let narrower = self.contrast(old, new, Some(naming), |_, old, new| {
            (
                old.asserted & !rejects(old) & (!new.accepted | rejects(new) | (new.stops.passed & !new.asserted)),
                Vec::new(),
            )
        });
        if let Search::Found(arguments) = narrower {
            return Implication::Narrower(arguments);
        }
        let looser = |solver: &mut Self| {
            solver.contrast(old, new, Some(naming), |_, old, new| {
                (old.stops.failed() & (!new.accepted | new.stops.passed | rejects(new)), Vec::new())
            })
        };
        match either(narrower, || looser(self)) {
            Search::Found(arguments) => Implication::Looser(arguments),
            Search::Impossible => Implication::Holds,
            Search::Unknown(reason) => Implication::Unknown(reason),
        }
    }

    /// Runs both versions on the inputs that the first accepts, and searches for the goal that `goal` makes of the runs.
    fn contrast(
        &mut self,
        first: Version,
        second: Version,
        arbitrary_calls: Option<Naming>,
        goal: impl for<'a> FnOnce(&mut Encoder<'a>, &Run<'a>, &Run<'a>) -> (Term<'a>, Vec<Doubt<'a>>),
    ) -> Search {
        if signature(first.0, first.1) != signature(second.0, second.1) {
            return Search::Unknown(UNLIKE.into());
        }
        let terms = Terms::default();
        let [mut one, mut other] = [first, second].map(|(program, function)| Encoder::new(program, &terms, function));
        // Checks are given only generated inputs, but a function may be called with any.
        one.takes_any_float = arbitrary_calls.is_none();
        if let Some(naming) = arbitrary_calls {
            one.calls = Calls::Arbitrary(naming, Vec::new());
        }
        let inputs = match one.inputs() {
            Ok(inputs) => inputs,
            Err(reason) => return Search::Unknown(reason),
        };
        // What the first finds loose about its own inputs hides nothing, but the second may not accept them.
        let of_inputs = one.loose.len();
        let first = one.run(&inputs, true);
        other.calls = std::mem::replace(&mut one.calls, Calls::Bodies);
        let second = other.run(&inputs, true);
        let (goal, mut blind) = goal(&mut one, &first, &second);
        blind.extend(first.stops.gave_up().chain(second.stops.gave_up()));
        blind.extend(one.loose[of_inputs..].iter().chain(&other.loose).cloned());
        let mut question = Question { blind, ..Question::new(&one, &inputs, first.accepted) };
        question.loose.extend(other.loose);
        question.partial = question.partial.or(other.partial.map(String::from));
        self.search(&question, goal)
    }
}

fn rejects<'a>(run: &Run<'a>) -> Term<'a> {
    run.stops.any(|stop| *stop == Stop::Rejected)
}

/// An example from either search. `Impossible` only if both are.
fn either(first: Search, second: impl FnOnce() -> Search) -> Search {
    match first {
        Search::Found(_) => first,
        Search::Impossible => second(),
        Search::Unknown(_) => Some(second()).filter(|second| matches!(second, Search::Found(_))).unwrap_or(first),
    }
}

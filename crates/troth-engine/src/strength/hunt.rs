//! Looks for an input of a function that does something: through a small domain, at random, then with the solver.

use std::ops::Range;

use troth_evidence::strength::Sample;
use troth_library::Value;
use troth_runtime::{Cause, Flavor, Machine, Step, show};
use troth_search::Verdict;
use troth_sema::program::{FunctionId, Program, Type, TypeId};
use troth_solver::{Search, Solver};

use super::play::Player;
use crate::admission::Admission;
use crate::explain;
use crate::plan::Plan;
use crate::run::{Supply, Tally};

/// What so many cases miss, the solver finds sooner than the rest of them would. Those run only if it finds nothing.
const BEFORE_SOLVER: u64 = 1_000;

pub(super) struct Hunter<'h, 'p> {
    plan: &'p Plan<'p>,
    /// It runs the model as it is written.
    pub machine: &'h mut Machine<'p>,
    pub function: FunctionId,
    supply: Supply,
}

/// How a call ended, as far as a test can tell.
#[derive(PartialEq)]
pub(super) enum Ending {
    Gives(Value),
    Faults,
    /// It hit a limit, or needs a function that has no body.
    Unseen,
}

impl From<Step> for Ending {
    fn from(step: Step) -> Ending {
        match step {
            Step::Done(value) => Ending::Gives(value),
            Step::Failed(failure) if failure.cause.is_limit() => Ending::Unseen,
            Step::Failed(failure) if !matches!(failure.cause, Cause::NoBody(_)) => Ending::Faults,
            _ => Ending::Unseen,
        }
    }
}

struct Draws<'s> {
    supply: &'s Supply,
    /// After one run that a limit ended, more would be slow and could prove nothing.
    is_blind: bool,
}

impl Draws<'_> {
    fn find<'p>(
        &mut self,
        machine: &mut Machine<'p>,
        mut cases: Range<u64>,
        mut is_wanted: impl FnMut(&mut Machine<'p>, &[Value]) -> Option<bool>,
    ) -> Option<Vec<Value>> {
        let (mut arguments, mut tally) = (Vec::new(), Tally::default());
        let is_found = cases.any(|case| {
            !self.is_blind && self.supply.input(machine, case, &mut arguments, &mut tally) && {
                let verdict = is_wanted(machine, &arguments);
                self.is_blind = verdict.is_none();
                verdict == Some(true)
            }
        });
        is_found.then_some(arguments)
    }
}

/// Whether a test can call the function with values, and see all that it does in its result.
fn is_plain(program: &Program, id: FunctionId) -> bool {
    let function = &program[id];
    let mut types = function.parameter_locals().map(|local| local.ty).chain([function.result]);
    function.kind.is_logic()
        && !program.uses_state(id)
        && !program.asks(id)
        && function.parameters.iter().all(|parameter| !parameter.mutable)
        && !types.any(|ty| matches!(program[ty], Type::Function { .. }))
}

impl<'h, 'p> Hunter<'h, 'p> {
    /// Through the function itself, or else the first plain one that leads to it, or the steps of an action that does.
    pub fn of(plan: &'p Plan<'p>, machine: &'h mut Machine<'p>, target: FunctionId) -> Option<Hunter<'h, 'p>> {
        let program = plan.program;
        let leads_there = |&id: &FunctionId| id == target || program.reached_from([id]).contains(&target);
        let mut plain = [target].into_iter().chain(program.function_ids()).filter(|&id| is_plain(program, id));
        let of_actions = program.state.sequences.iter().filter_map(|it| it.subject.map(|action| (action, it.function)));
        let through_action = || of_actions.filter(|(action, _)| leads_there(action)).min_by_key(|it| it.0 != target);
        let function = plain.find(leads_there).or_else(|| Some(through_action()?.1))?;
        let supply = Supply::new(machine, plan, function).ok()?;
        Some(Hunter { plan, machine, function, supply })
    }

    /// `is_wanted` gives `None` where it cannot tell. What the solver finds counts only once that agrees.
    pub fn find(
        &mut self,
        mut is_wanted: impl FnMut(&mut Machine<'p>, &[Value]) -> Option<bool>,
        ask: impl FnOnce(&mut Solver) -> Search,
    ) -> Search {
        let Hunter { plan, machine, function, supply } = self;
        let cases = supply.domain.as_ref().map_or(supply.cases, |domain| domain.ranks);
        let is_sequence = plan.program.sequence(*function).is_some();
        let early = if supply.domain.is_some() || is_sequence { cases } else { cases.min(BEFORE_SOLVER) };
        let mut draws = Draws { supply, is_blind: false };
        let arguments = match draws.find(machine, 0..early, &mut is_wanted) {
            Some(arguments) if supply.domain.is_some() => return Search::Found(arguments),
            Some(arguments) => arguments,
            None if supply.domain.is_some() && !draws.is_blind && supply.generator.obstacle().is_none() => {
                return Search::Impossible;
            }
            None if is_sequence => return Search::Unknown("no generated sequence of actions shows it".into()),
            None => {
                let answer = match plan.prover.z3().map(|z3| ask(&mut z3.solver())) {
                    Some(Search::Found(found))
                        if !Admission::to(machine, *function).accepts(machine, &found)
                            || is_wanted(machine, &found) != Some(true) =>
                    {
                        Search::Unknown("the solver's example shows nothing when it is run".into())
                    }
                    Some(answer) => answer,
                    None => Search::Unknown("generated inputs found none, and there is no solver".into()),
                };
                match answer {
                    Search::Found(found) if supply.generator.accepts(machine, &found) => found,
                    _ if let Some(arguments) = draws.find(machine, early..cases, &mut is_wanted) => arguments,
                    answer => return answer,
                }
            }
        };
        let mut judge = |machine: &mut Machine<'p>, smaller: &[Value]| match is_wanted(machine, smaller) {
            Some(true) => Verdict::Fails,
            Some(false) => Verdict::Passes,
            None => Verdict::Spent { fails: false },
        };
        Search::Found(supply.generator.shrink(machine, arguments, &mut judge).arguments)
    }

    /// A test that pins what the model does with these arguments, or why there is none.
    pub fn sample(&mut self, arguments: &[Value], title: &str) -> Result<Sample, String> {
        let (program, function) = (self.plan.program, &self.plan.program[self.function]);
        let body = match program.sequence(self.function) {
            Some(sequence) => {
                let statements = Player::new(self.machine, sequence).pin(self.machine, &arguments[0]);
                format!("\n  {}\n", statements.ok_or("its steps hit a limit")?.join("\n  "))
            }
            None => format!(" {} ", self.assertion(arguments)),
        };
        if body.contains(show::REDACTED) {
            return Err("its test holds a `Secret`, so it is not shown".into());
        }
        let test = format!("test {} {{{body}}}", show::quoted(&format!("{}: {title}", function.name)));
        Ok(Sample { arguments: explain::named(program, self.function, arguments), test })
    }

    fn assertion(&mut self, arguments: &[Value]) -> String {
        let (program, function) = (self.plan.program, &self.plan.program[self.function]);
        let entry = self.machine.function(self.function, Flavor::default());
        let call = explain::call(program, function, arguments);
        match Ending::from(self.machine.evaluate(entry, arguments)) {
            Ending::Gives(_) if function.result == TypeId::UNIT => format!("assert not faults({call})"),
            Ending::Gives(value) => explain::equation(program, &call, function.result, &value),
            Ending::Faults | Ending::Unseen => format!("assert faults({call})"),
        }
    }
}

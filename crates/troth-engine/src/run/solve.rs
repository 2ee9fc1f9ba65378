//! What the solver adds to a job: a proof, an input that should fail, or inputs on the model's boundaries.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use troth_evidence::{Basis, Kind, Row, Status};
use troth_library::Value;
use troth_runtime::json::{from_json, to_json};
use troth_runtime::{Cause, Flavor, Step};
use troth_sema::program::FunctionId;
use troth_solver::{Goal, Proof};

use super::pool::Runner;
use super::sweep::Supply;
use super::tally::Tally;
use super::trial::{Defect, Stop, Trial};
use crate::admission::Admission;
use crate::outline::{Callees, outline};

/// What the solver says of a job on the model.
pub(super) enum Verdict {
    /// The row is final.
    Settled,
    /// Proved, provided that these contracts hold.
    Assuming(Vec<String>),
    NotProved(String),
    /// There is no solver, or this is no job for it.
    Silent,
}

impl Verdict {
    /// For a row that has passed its generated cases.
    pub fn qualify(self, row: &mut Row) {
        match self {
            Verdict::Assuming(contracts) => {
                row.passes(Basis::Assumed);
                row.notes.push(format!("proved, assuming {}", contracts.join(" and ")));
                row.assumes = contracts;
            }
            Verdict::NotProved(reason) => row.notes.push(format!("not proved: {reason}")),
            Verdict::Settled | Verdict::Silent => {}
        }
    }
}

impl Runner<'_> {
    /// On an implementation, all that the solver can add is the input that breaks the model.
    pub fn consult(&mut self, trial: &Trial, supply: Option<&Supply>, row: &mut Row) -> Verdict {
        let plan = self.pool.plan;
        let goal = match trial.kind {
            Kind::Property | Kind::Guarantee | Kind::Never => Goal::Check,
            Kind::Contract => Goal::Contract,
            Kind::Structural => Goal::NoFaults,
            _ => return Verdict::Silent,
        };
        let Some(z3) = plan.options.proves.then(|| plan.prover.z3()).flatten() else { return Verdict::Silent };
        let proof = z3.solver().prove(plan.program, trial.function, goal);
        let verdict = match proof {
            Proof::Refuted(arguments) if self.refutes(trial, supply, arguments.clone(), row) => {
                return Verdict::Settled;
            }
            _ if trial.job.lane.is_some() => return Verdict::Silent,
            Proof::Refuted(_) => {
                return Verdict::NotProved("the solver's counterexample does not fail when it is run".into());
            }
            Proof::Unknown(reason) => return Verdict::NotProved(reason),
            Proof::Vacuous if trial.kind.is_derived() => Err("no input meets its refinements and `requires`".into()),
            Proof::Vacuous => Err(
                "its assumptions contradict each other, no input reaches an assertion, or an `implies` never applies"
                    .into(),
            ),
            Proof::Idle(rule) => {
                let line = plan.project.sources.line(rule);
                Err(format!("the rule on line {line} was never exercised: it can only meet empty lists"))
            }
            Proof::Proved { contracts_used } => Ok(self.unproved(contracts_used)),
        };
        match verdict {
            Ok(contracts) if contracts.is_empty() => row.passes(Basis::Proved),
            Ok(contracts) => {
                let named = contracts.iter().map(|&id| format!("the contract of `{}`", plan.program[id].name));
                return Verdict::Assuming(named.collect());
            }
            Err(message) => row.ends(Status::Inconclusive, message),
        }
        Verdict::Settled
    }

    /// The solver is never trusted with a failure: its input has to fail here.
    fn refutes(&mut self, trial: &Trial, supply: Option<&Supply>, arguments: Vec<Value>, row: &mut Row) -> bool {
        if !Admission::to(&mut self.machine, trial.function).accepts(&mut self.machine, &arguments) {
            return false;
        }
        match self.host.run_one(&mut self.machine, trial, &arguments) {
            Some(Stop::Failed(Defect::Run(failure))) if matches!(failure.cause, Cause::NoBody(_)) => false,
            Some(stop @ Stop::Failed(_)) => {
                row.cases = 1;
                self.investigate(trial, supply.map(|supply| &supply.generator), arguments, stop, row);
                true
            }
            Some(Stop::Halted(..)) | None => false,
        }
    }

    /// Those of `contracts`, and of all that their own proofs rest on, that are not proved.
    fn unproved(&mut self, mut contracts: Vec<FunctionId>) -> BTreeSet<FunctionId> {
        let plan = self.pool.plan;
        let (mut seen, mut unproved) = (BTreeSet::new(), BTreeSet::new());
        while let Some(function) = contracts.pop() {
            let Some(z3) = plan.prover.z3().filter(|_| seen.insert(function)) else { continue };
            match z3.solver().prove(plan.program, function, Goal::Contract) {
                Proof::Proved { contracts_used } => contracts.extend(contracts_used),
                Proof::Unknown(_) if self.holds_throughout(function) => {}
                _ => _ = unproved.insert(function),
            }
        }
        unproved
    }

    /// Whether the function's domain is small, and its contract holds on all of it.
    fn holds_throughout(&mut self, function: FunctionId) -> bool {
        let machine = &mut self.machine;
        let Ok(supply) = Supply::new(machine, self.pool.plan, function) else { return false };
        let (entry, mut arguments) = (machine.function(function, Flavor::default()), Vec::new());
        supply.domain.as_ref().is_some_and(|domain| {
            (0..domain.ranks).all(|rank| {
                !supply.generator.unrank(machine, domain, rank, &mut arguments)
                    || matches!(machine.evaluate(entry, &arguments), Step::Done(_))
            })
        }) && supply.generator.obstacle().is_none()
    }

    /// For an implementation that has matched its model on the generated cases.
    pub fn try_boundaries(&mut self, trial: &Trial, supply: &Supply, row: &mut Row) {
        let (cases, mut tally) = (self.boundary_inputs(trial.function), Tally::default());
        match self.host.run(&mut self.machine, trial, &cases, &mut tally) {
            Ok(()) => row.boundary_cases = (tally.held > 0).then_some(tally.held),
            Err((index, stop)) => {
                self.investigate(trial, Some(&supply.generator), cases[index].clone(), stop, row);
                row.notes.push("the solver chose this input, on or next to a boundary of the model".into());
            }
        }
    }

    fn boundary_inputs(&mut self, function: FunctionId) -> Vec<Vec<Value>> {
        let program = self.pool.plan.program;
        let Some(z3) = self.pool.plan.prover.z3() else { return Vec::new() };
        let types = || program[function].parameter_locals().map(|local| local.ty);
        let question = format!("boundaries {} {}", crate::VERSION, outline(program, function, Callees::InFull));
        let stored = z3.remembered(&question, || {
            let written = |arguments: &Vec<Value>| -> Json {
                types().zip(arguments).map(|(ty, value)| to_json(program, ty, value)).collect()
            };
            let text = z3.solver().boundary_inputs(program, function).iter().map(written).collect::<Json>().to_string();
            // What a broken solver gave serves this run, and is not kept.
            if z3.breakdown().is_none() { Ok(text) } else { Err(text) }
        });
        let stored: Vec<Vec<Json>> = serde_json::from_str(&stored.unwrap_or_else(|text| text)).unwrap_or_default();
        let read = |parts: &Vec<Json>| {
            types().enumerate().map(|(at, ty)| from_json(program, ty, parts.get(at)?)).collect::<Option<Vec<_>>>()
        };
        let admission = Admission::to(&mut self.machine, function);
        stored.iter().filter_map(read).filter(|arguments| admission.accepts(&mut self.machine, arguments)).collect()
    }
}

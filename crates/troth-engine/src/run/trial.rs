//! One job made ready to run on one thread, and what stops it.

use troth_evidence::{Kind, Status};
use troth_library::Value;
use troth_runtime::{Cause, Entry, Failure, Fiber, Flavor, Limits, Machine, Step};
use troth_sema::program::{ConditionKind, ExprKind, FunctionId};

use super::tally::Tally;
use crate::lane::Link;
use crate::model::Interview;
use crate::plan::{Job, Plan};
use crate::strength::Survey;

#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub job: Job,
    pub kind: Kind,
    pub function: FunctionId,
    pub flavor: Flavor,
    pub entry: Entry,
    /// The same function with no implementation standing in, where the model can run it.
    pub model: Option<Entry>,
    /// Runs first where probes are watching, since a case that `assume` throws away shows nothing.
    pub screen: Option<Entry>,
    /// Whether shrinking must keep to the failure that it starts from, since others are reported beside it.
    pub keeps_its_failure: bool,
}

pub(super) enum Stop {
    Failed(Defect),
    /// No more cases can run, though none has failed.
    Halted(Status, String),
}

pub(crate) enum Defect {
    Run(Box<Failure>),
    /// A call of this function's implementation ran out of time.
    Hang(Box<Failure>),
    /// An implementation's result is not its model's. The errors are a fault, and what the code did.
    Disagreement {
        expected: Result<Value, Box<Failure>>,
        actual: Result<Value, String>,
        has_hung: bool,
    },
}

impl Defect {
    pub fn has_hung(&self) -> bool {
        matches!(self, Defect::Hang(_) | Defect::Disagreement { has_hung: true, .. })
    }
}

impl Trial {
    /// Its cases must meet the function's refinements and `requires`.
    pub fn new(machine: &mut Machine, plan: &Plan, job: &Job, function: FunctionId) -> Trial {
        let kind = plan.subjects[job.subject].kind;
        let is_watched = plan.survey.is_some() && job.lane.is_none() && Survey::counts(kind);
        let flavor = if is_watched { Flavor::default().watched() } else { Flavor::on(job.lane) };
        let entry = entry_for_cases(machine, function, flavor);
        let model = job.has_model.then(|| entry_for_cases(machine, function, Flavor::default()));
        let mut assumes = false;
        if is_watched {
            plan.program[function].walk(&mut |expr| assumes |= matches!(expr.kind, ExprKind::Assume(_)));
        }
        let screen = model.filter(|_| assumes);
        Trial { job: *job, kind, function, flavor, entry, model, screen, keeps_its_failure: false }
    }

    /// The same trial, with assertions that note their operands.
    pub fn explained(&self, machine: &mut Machine) -> Trial {
        Trial { entry: entry_for_cases(machine, self.function, Flavor::on(self.job.lane).explained()), ..*self }
    }

    /// Counts a case that has ended, unless it stops the job.
    #[inline]
    pub fn judge(&self, step: Step, fiber: &Fiber, tally: &mut Tally) -> Result<(), Stop> {
        match step {
            Step::Done(_) => {
                tally.held += 1;
                tally.asserted += u64::from(fiber.asserted());
                for outcome in &fiber.world.outcomes {
                    tally.note_moves(outcome.variant as usize, [1, (outcome.status == 200).into()]);
                }
            }
            Step::Rejected => tally.rejected += 1,
            Step::Failed(failure) if self.kind == Kind::Structural && is_own_promise(&failure) => tally.held += 1,
            Step::Failed(failure) => return Err(Stop::Failed(Defect::Run(failure))),
            Step::Waiting(_) => unreachable!("the case has ended"),
        }
        Ok(())
    }
}

/// Generated arguments already meet the preconditions. With no arguments, nothing has checked those.
fn entry_for_cases(machine: &mut Machine, function: FunctionId, flavor: Flavor) -> Entry {
    let entry = machine.function(function, flavor);
    if machine.program()[function].parameters.is_empty() { entry } else { entry.unchecked() }
}

/// Whether the outermost function broke its `ensures`, which its contract check reports.
pub(super) fn is_own_promise(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Condition { kind: ConditionKind::Ensures, .. }) && failure.trace.len() == 1
}

/// What one thread's cases run on, besides its machine.
pub(super) struct Host<'p> {
    pub plan: &'p Plan<'p>,
    /// One for each case of a batch. The model uses the first.
    pub fibers: Vec<Fiber>,
    pub links: Vec<Option<Link<'p>>>,
}

impl<'p> Host<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Host<'p> {
        let links = plan.lanes.iter().map(|_| None).collect();
        Host { plan, fibers: vec![Fiber::new(plan.project.config.limits)], links }
    }

    pub fn limits(&self) -> Limits {
        self.plan.project.config.limits
    }

    #[inline]
    pub fn run_on_model(
        &mut self,
        machine: &mut Machine,
        trial: &Trial,
        arguments: &[Value],
        tally: &mut Tally,
    ) -> Result<(), Stop> {
        let fiber = &mut self.fibers[0];
        let step = match trial.screen.map(|screen| machine.start(fiber, screen, arguments)) {
            Some(Step::Rejected) => Step::Rejected,
            _ => machine.start(fiber, trial.entry, arguments),
        };
        trial.judge(step, fiber, tally)
    }

    /// Runs cases until one stops the job, and gives the first that does.
    pub fn run<Case: AsRef<[Value]>>(
        &mut self,
        machine: &mut Machine,
        trial: &Trial,
        cases: &[Case],
        tally: &mut Tally,
    ) -> Result<(), (usize, Stop)> {
        match trial.job.lane.filter(|_| !cases.is_empty()) {
            Some(lane) => self.run_on_lane(machine, trial, lane, cases, None, tally),
            None => (cases.iter().enumerate()).try_for_each(|(index, case)| {
                self.run_on_model(machine, trial, case.as_ref(), tally).map_err(|stop| (index, stop))
            }),
        }
    }

    /// Runs a case that may ask a language model or take measures.
    pub fn run_attended(
        &mut self,
        machine: &mut Machine,
        trial: &Trial,
        arguments: &[Value],
        interview: &mut Interview<'_>,
        tally: &mut Tally,
    ) -> Result<(), Stop> {
        if let Some(lane) = trial.job.lane {
            return self
                .run_on_lane(machine, trial, lane, &[arguments], Some(interview), tally)
                .map_err(|(_, stop)| stop);
        }
        let fiber = &mut self.fibers[0];
        let step = machine.start(fiber, trial.entry, arguments);
        let step = interview.attend(machine, fiber, step).map_err(|cause| Stop::Halted(Status::Blocked, cause))?;
        trial.judge(step, fiber, tally)
    }

    pub fn run_one(&mut self, machine: &mut Machine, trial: &Trial, arguments: &[Value]) -> Option<Stop> {
        self.run(machine, trial, &[arguments], &mut Tally::default()).err().map(|(_, stop)| stop)
    }
}

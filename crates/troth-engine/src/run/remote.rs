//! Runs many cases at once against real code, with one round trip for all the calls that they wait for.

use troth_evidence::{Kind, Origin, Status};
use troth_library::Value;
use troth_runtime::{Cause, Failure, Fiber, Flavor, LaneId, Machine, Step};
use troth_sema::program::{ConditionKind, FunctionId, TypeId};

use super::tally::Tally;
use super::trial::{Defect, Host, Stop, Trial, is_own_promise};
use crate::lane::{Answer, Link, difference, outcomes};
use crate::model::Interview;

type Outcome = Result<(), (usize, Stop)>;

impl<'p> Host<'p> {
    pub(super) fn run_on_lane<Case: AsRef<[Value]>>(
        &mut self,
        machine: &mut Machine,
        trial: &Trial,
        lane: LaneId,
        cases: &[Case],
        interview: Option<&mut Interview<'_>>,
        tally: &mut Tally,
    ) -> Outcome {
        let limits = self.limits();
        let link = match &mut self.links[usize::from(lane.0)] {
            Some(link) => link,
            none => none.insert(Link::to(&self.plan[lane]).map_err(blocked)?),
        };
        if trial.kind == Kind::Conformance && machine.program().sequence(trial.function).is_none() {
            return compare(machine, link, trial, cases, tally);
        }
        if self.fibers.len() < cases.len() {
            self.fibers.resize_with(cases.len(), || Fiber::new(limits));
        }
        let fibers = &mut self.fibers;
        let mut batch =
            Together { machine, link, trial, cases, fibers, interview, tally, waiting: Vec::new(), stop: None };
        let is_service = batch.link.lane.service.is_some();
        for case in if is_service { (0..cases.len()).collect() } else { batch.run(0..cases.len()).map_err(blocked)? } {
            if batch.is_live(case) {
                let _turn = batch.link.take_turn();
                batch.run(case..case + 1).map_err(blocked)?;
            }
        }
        batch.stop.map_or(Ok(()), Err)
    }
}

fn blocked(cause: String) -> (usize, Stop) {
    (0, Stop::Halted(Status::Blocked, cause))
}

/// Holds an implementation to its model. Both are called directly, so no case has to wait.
fn compare<Case: AsRef<[Value]>>(
    machine: &mut Machine,
    link: &mut Link,
    trial: &Trial,
    cases: &[Case],
    tally: &mut Tally,
) -> Outcome {
    let (program, model) = (machine.program(), trial.model.expect("a conformance check has a model"));
    // Troth's own translation must fault where the model does.
    let must_fault = |failure: &Failure| link.lane.origin == Origin::Emitted && failure.cause.is_caught();
    let mut expectations = Vec::with_capacity(cases.len());
    for (index, case) in cases.iter().enumerate() {
        match machine.evaluate(model, case.as_ref()) {
            Step::Done(value) => expectations.push((index, Ok(value))),
            Step::Failed(failure) if must_fault(&failure) => expectations.push((index, Err(failure))),
            Step::Failed(_) => tally.model_faults += 1,
            _ => tally.rejected += 1,
        }
    }
    let calls = expectations.iter().map(|(index, _)| cases[*index].as_ref());
    let replies = link.call(trial.function, calls, true).map_err(blocked)?;
    let (ty, within) = (program[trial.function].result, link.lane.binding(trial.function).within);
    // An error that is only text is for people to read, and no binding could tie it.
    let has_typed_errors = outcomes(program, ty).is_some_and(|(_, error)| error != TypeId::STRING);
    for ((index, expected), reply) in expectations.into_iter().zip(replies.iter()) {
        let answer = link.answer(machine, trial.function, cases[index].as_ref(), reply);
        if has_typed_errors && matches!(answer, Answer::Borrowed(_)) {
            tally.borrowed += 1;
        }
        let (actual, has_hung) = match (answer, &expected) {
            (Answer::Value(actual) | Answer::Borrowed(actual), Ok(expected))
                if difference(program, ty, expected, &actual, within).is_none() =>
            {
                tally.held += 1;
                tally.called += 1;
                continue;
            }
            (Answer::Raised(_) | Answer::Threw(_), Err(_)) => {
                tally.held += 1;
                tally.called += 1;
                continue;
            }
            (Answer::OutOfRange(reason), _) => {
                tally.note_out_of_range(reason);
                continue;
            }
            (Answer::Unrepeatable(what), _) => return Err((index, Stop::Halted(Status::Inconclusive, what))),
            (Answer::Value(actual) | Answer::Borrowed(actual), _) => (Ok(actual), false),
            (Answer::Raised(what) | Answer::Threw(what) | Answer::Broke(what), _) => (Err(what), false),
            (Answer::Hung(what), _) => (Err(what), true),
        };
        return Err((index, Stop::Failed(Defect::Disagreement { expected, actual, has_hung })));
    }
    Ok(())
}

/// Cases in progress. Case `n` runs on fiber `n`.
pub(super) struct Together<'a, 'm, 'p, 'i, Case> {
    pub machine: &'a mut Machine<'m>,
    pub link: &'a mut Link<'p>,
    pub trial: &'a Trial,
    cases: &'a [Case],
    pub fibers: &'a mut [Fiber],
    /// Present where there is one case, and it may ask a language model.
    interview: Option<&'a mut Interview<'i>>,
    pub tally: &'a mut Tally,
    pub waiting: Vec<Wait>,
    /// The earliest so far.
    stop: Option<(usize, Stop)>,
}

#[derive(Clone, Copy)]
pub(super) struct Wait {
    pub case: usize,
    pub function: FunctionId,
    is_first: bool,
}

impl<Case: AsRef<[Value]>> Together<'_, '_, '_, '_, Case> {
    /// Gives the cases that must start again alone, since their calls share state. The error is why none can run.
    fn run(&mut self, cases: std::ops::Range<usize>) -> Result<Vec<usize>, String> {
        let is_alone = cases.len() == 1;
        cases.for_each(|case| self.start(case));
        let mut loners = Vec::new();
        while let Some(&Wait { function, .. }) = self.waiting.first() {
            let mut round: Vec<_> = self.waiting.extract_if(.., |wait| wait.function == function).collect();
            round.retain(|wait| self.is_live(wait.case));
            if self.machine.program()[function].action.is_some() {
                let starts_cases = !is_alone || round.iter().all(|wait| wait.is_first);
                self.act(function, round, starts_cases)?;
                continue;
            }
            if !is_alone && self.link.keeps_state(function)? {
                loners.extend(round.extract_if(.., |wait| !wait.is_first).map(|wait| wait.case));
            }
            let calls = round.iter().map(|wait| self.fibers[wait.case].arguments());
            let replies = self.link.call(function, calls, !is_alone || round.iter().all(|wait| wait.is_first))?;
            for (wait, reply) in round.iter().zip(replies.iter()) {
                let answer = self.link.answer(self.machine, function, self.fibers[wait.case].arguments(), reply);
                self.resume(wait, answer);
            }
            self.waiting.extend(&round[replies.len()..]);
        }
        loners.sort_unstable();
        Ok(loners)
    }

    fn is_live(&self, case: usize) -> bool {
        self.stop.as_ref().is_none_or(|(first, _)| case < *first)
    }

    fn start(&mut self, case: usize) {
        if !self.is_live(case) {
            return;
        }
        // A derived check would hand the code every input that the model cannot take, and some of those never end.
        if self.trial.kind.is_derived() && self.model_failure(case).is_some_and(|failure| !is_own_promise(&failure)) {
            self.tally.model_faults += 1;
            return;
        }
        let step = self.machine.start(&mut self.fibers[case], self.trial.entry, self.cases[case].as_ref());
        self.advance(case, step, true, false);
    }

    pub(super) fn resume(&mut self, &Wait { case, function, .. }: &Wait, answer: Answer) {
        let (fiber, has_hung) = (&mut self.fibers[case], matches!(answer, Answer::Hung(_)));
        if let Answer::Value(value) | Answer::Borrowed(value) = &answer {
            let program = self.machine.program();
            let is_refusal = outcomes(program, program[function].result).is_some() && value.variant() == 1;
            *if is_refusal { &mut self.tally.has_refused } else { &mut self.tally.has_accepted } = true;
        }
        let answer = match answer {
            // A claim or a contract is a promise about the real result, so no tolerance may hide it.
            Answer::Value(value) if self.trial.kind.is_claim() || self.trial.kind.is_derived() => Ok(value),
            Answer::Value(value) => {
                let near = self.link.snapped(self.machine, function, fiber.arguments(), &value);
                self.tally.snapped += u64::from(near.is_some());
                Ok(near.unwrap_or(value))
            }
            Answer::Borrowed(error) => {
                self.tally.borrowed += 1;
                Ok(error)
            }
            Answer::Raised(message) => Err(Cause::Implementation { message, fatal: false }),
            Answer::Threw(message) => {
                Err(Cause::Implementation { message, fatal: !model_faults(self.machine, function, fiber.arguments()) })
            }
            Answer::Broke(message) | Answer::Hung(message) => Err(Cause::Implementation { message, fatal: true }),
            Answer::OutOfRange(reason) => return self.tally.note_out_of_range(reason),
            Answer::Unrepeatable(what) => return self.stop(case, Stop::Halted(Status::Inconclusive, what)),
        };
        self.proceed(case, answer, has_hung);
    }

    pub(super) fn proceed(&mut self, case: usize, answer: Result<Value, Cause>, has_hung: bool) {
        let step = self.machine.resume(&mut self.fibers[case], answer);
        self.advance(case, step, false, has_hung);
    }

    fn advance(&mut self, case: usize, step: Step, is_first: bool, has_hung: bool) {
        let step = match &mut self.interview {
            None => step,
            Some(interview) => match interview.attend(self.machine, &mut self.fibers[case], step) {
                Ok(step) => step,
                Err(cause) => return self.stop(case, Stop::Halted(Status::Blocked, cause)),
            },
        };
        if let Step::Waiting(function) = step {
            return self.waiting.push(Wait { case, function, is_first });
        }
        let held = self.tally.held;
        match self.trial.judge(step, &self.fibers[case], self.tally) {
            Ok(()) => self.tally.called += u64::from(!is_first && self.tally.held > held),
            Err(_) if self.model_failure(case).is_some_and(|failure| is_fault(&failure)) => {
                self.tally.model_faults += 1
            }
            Err(Stop::Failed(Defect::Run(failure))) if has_hung => self.stop(case, Stop::Failed(Defect::Hang(failure))),
            Err(stop) => self.stop(case, stop),
        }
    }

    pub(super) fn stop(&mut self, case: usize, stop: Stop) {
        if self.is_live(case) {
            self.stop = Some((case, stop));
        }
    }

    fn model_failure(&mut self, case: usize) -> Option<Box<Failure>> {
        match self.machine.evaluate(self.trial.model?, self.cases[case].as_ref()) {
            Step::Failed(failure) => Some(failure),
            _ => None,
        }
    }
}

/// Only then is an exception that the binding does not name a fault that the spec may expect.
fn model_faults(machine: &mut Machine, function: FunctionId, arguments: &[Value]) -> bool {
    let entry = machine.function(function, Flavor::default());
    matches!(machine.evaluate(entry, arguments), Step::Failed(failure) if failure.cause.is_caught())
}

/// Whether the case broke down, as opposed to running and showing a claim false.
fn is_fault(failure: &Failure) -> bool {
    !matches!(failure.cause, Cause::Assertion { .. } | Cause::Condition { kind: ConditionKind::Ensures, .. })
}

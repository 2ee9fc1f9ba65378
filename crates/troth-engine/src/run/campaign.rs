//! Fuzzes one function of the model on all cores, for a time.

use std::mem::{Discriminant, discriminant};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use troth_evidence::{Fuzzing, Inputs, Kind, Row, Status};
use troth_library::Value;
use troth_runtime::{Cause, Entry, Failure, Fiber, Flavor, Frame, Limits, Machine, Step, Tracing};
use troth_search::{Fuzzer, Worth};

use super::lock;
use super::pool::{Runner, on_all_cores, threads};
use super::saved::{Saved, arguments_from};
use super::sweep::Supply;
use super::trial::{Stop, Trial};
use crate::plan::{Job, Plan};
use crate::{Event, Observer, explain};

/// How often a thread looks at the clock and at what the others have found, in runs.
const RUNS_PER_LOOK: u64 = 256;
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// A run gets this many steps at first. One that needs more, and ends, raises that.
const BRIEF_STEPS: u64 = 1_000_000;

/// What makes two failures one: their kind, and their place unless a limit ended them.
type Signature = (Discriminant<Cause>, Option<Frame>);

struct Campaign<'c> {
    plan: &'c Plan<'c>,
    observer: Observer<'c>,
    trial: &'c Trial,
    corpus: &'c Saved,
    deadline: Instant,
    is_over: AtomicBool,
    /// Each input that was new to the thread that made it, for the others to try.
    finds: Mutex<Vec<Inputs>>,
    failures: Mutex<Vec<(Signature, Inputs)>>,
    runs: AtomicU64,
    held: AtomicU64,
    crashes: AtomicU64,
    timeouts: AtomicU64,
    edges: AtomicU64,
}

impl Plan<'_> {
    /// An implementation is given what fuzzing its model finds, so that is done once for all of them.
    fn is_fuzzed(&self, job: &Job) -> bool {
        let subject = &self.subjects[job.subject];
        let is_first = self.jobs[self.jobs.partition_point(|other| other.subject < job.subject)].lane == job.lane;
        let takes_input = subject.function.is_some_and(|function| !self.program[function].parameters.is_empty());
        is_first && takes_input && job.has_model
    }
}

impl Runner<'_> {
    /// Whether it found a failure. The corpus is kept for the check's other targets and for later runs.
    pub fn fuzz(&mut self, trial: &Trial, supply: &Supply, row: &mut Row) -> bool {
        let failures = self.campaign(trial, &Saved::corpus(self.pool.plan, row, trial.function), row);
        self.report_all(trial, supply, failures, row)
    }

    /// Each distinct failure, as it was first found.
    fn campaign(&mut self, trial: &Trial, corpus: &Saved, row: &mut Row) -> Vec<Vec<Value>> {
        let (plan, started) = (self.pool.plan, Instant::now());
        let Some(duration) = plan.options.fuzzes_for.filter(|_| plan.is_fuzzed(&trial.job)) else { return Vec::new() };
        let share = duration / plan.jobs.iter().filter(|job| plan.is_fuzzed(job)).count() as u32;
        let (is_over, failures, runs, held, crashes, timeouts, edges) = Default::default();
        let (observer, deadline, finds) = (self.pool.observer, started + share, corpus.written().to_vec().into());
        let campaign = Campaign {
            plan,
            observer,
            trial,
            corpus,
            deadline,
            is_over,
            finds,
            failures,
            runs,
            held,
            crashes,
            timeouts,
            edges,
        };
        let kept = on_all_cores(
            plan.options,
            threads(plan.options),
            || plan.machine(),
            |machine, index| campaign.take_part(machine, index),
        );
        row.fuzzing =
            Some(Fuzzing { corpus: kept[0] as u64, seconds: started.elapsed().as_secs_f64(), ..campaign.figures() });
        let failures = lock(&campaign.failures);
        failures.iter().filter_map(|(_, inputs)| arguments_from(plan.program, trial.function, inputs)).collect()
    }

    /// The row reports the first of these failures, and holds a row for each of the others.
    fn report_all(&mut self, trial: &Trial, supply: &Supply, failures: Vec<Vec<Value>>, row: &mut Row) -> bool {
        let (trial, blank) = (&Trial { keeps_its_failure: true, ..*trial }, Row { fuzzing: None, ..row.clone() });
        let mut found = Vec::new();
        for arguments in failures {
            if let Some(stop @ Stop::Failed(_)) = self.host.run_one(&mut self.machine, trial, &arguments) {
                self.investigate(trial, Some(&supply.generator), arguments, stop, found.push_mut(blank.clone()));
            }
        }
        found.sort_by_key(|row| (row.status != Status::Fail, row.input.concat().len()));
        let Some((first, others)) = found.split_first() else { return false };
        let cases = row.fuzzing.map_or(1, |fuzzing| fuzzing.runs);
        *row = Row { cases, fuzzing: row.fuzzing, also: others.into(), ..first.clone() };
        true
    }
}

struct Thread<'t, 'p> {
    campaign: &'t Campaign<'t>,
    machine: &'t mut Machine<'p>,
    fuzzer: Fuzzer<'t>,
    counting: Entry,
    comparing: Entry,
    fiber: Fiber,
    held: u64,
}

impl Campaign<'_> {
    fn figures(&self) -> Fuzzing {
        let [runs, held, edges, crashes, timeouts] =
            [&self.runs, &self.held, &self.edges, &self.crashes, &self.timeouts].map(|count| count.load(Relaxed));
        Fuzzing { runs, held, edges, crashes, timeouts, ..Fuzzing::default() }
    }

    /// Gives the size of this thread's corpus. That of the first is the one that is kept.
    fn take_part(&self, machine: &mut Machine, index: usize) -> usize {
        let (plan, function) = (self.plan, self.trial.function);
        let supply = Supply::new(machine, plan, function).expect("the job's own thread could make one");
        let [counting, comparing] = [Tracing::Edges, Tracing::Comparisons]
            .map(|tracing| machine.function(function, Flavor::traced(tracing)).unchecked());
        let limits = plan.project.config.limits;
        let (fuzzer, fiber) = (
            Fuzzer::new(&supply.generator, plan.seed().wrapping_add(index as u64)),
            Fiber::new(Limits { steps: limits.steps.min(BRIEF_STEPS), ..limits }),
        );
        let mut thread = Thread { campaign: self, machine, fuzzer, counting, comparing, fiber, held: 0 };
        let (mut arguments, mut imported, mut saved) = (Vec::new(), 0, Instant::now());
        loop {
            let finds = lock(&self.finds)[imported..].to_vec();
            imported += finds.len();
            for arguments in finds.iter().filter_map(|inputs| arguments_from(plan.program, function, inputs)) {
                supply.generator.accepts(thread.machine, &arguments).then(|| thread.try_out(&arguments));
            }
            let is_over = self.is_over.load(Relaxed) || Instant::now() >= self.deadline;
            if index == 0 && (is_over || saved.elapsed() > SAVE_EVERY) {
                let failures = lock(&self.failures).iter().map(|(_, inputs)| inputs.clone()).collect::<Vec<_>>();
                let corpus = thread.fuzzer.corpus().map(|arguments| explain::named(plan.program, function, arguments));
                // It is only a head start for later runs, so one that cannot be written is no error.
                _ = self.corpus.replace(failures.into_iter().chain(corpus).collect());
                saved = Instant::now();
            }
            if is_over {
                self.edges.fetch_max(thread.fuzzer.edges() as u64, Relaxed);
                return thread.fuzzer.corpus().count();
            }
            let (mut runs, mut steps) = (0, 0);
            while runs < RUNS_PER_LOOK && steps < 10 * BRIEF_STEPS {
                runs += 1;
                if thread.fuzzer.next(thread.machine, &mut arguments) && thread.try_out(&arguments) == Worth::New {
                    lock(&self.finds).push(explain::named(plan.program, function, &arguments));
                    self.edges.fetch_max(thread.fuzzer.edges() as u64, Relaxed);
                }
                steps += thread.fiber.steps();
            }
            self.runs.fetch_add(runs, Relaxed);
            self.held.fetch_add(std::mem::take(&mut thread.held), Relaxed);
            (index == 0).then(|| (self.observer)(Event::Fuzzed(self.figures())));
        }
    }
}

impl Thread<'_, '_> {
    #[inline]
    fn try_out(&mut self, arguments: &[Value]) -> Worth {
        self.machine.trace().edges.fill(0);
        match self.machine.start(&mut self.fiber, self.counting, arguments) {
            Step::Failed(failure) => {
                self.note(&failure, arguments);
                return Worth::Nothing;
            }
            Step::Done(_) => self.held += 1,
            Step::Rejected | Step::Waiting(_) => {}
        }
        let worth = self.fuzzer.judge(&self.machine.trace().edges, arguments);
        if worth > Worth::Nothing {
            self.machine.start(&mut self.fiber, self.comparing, arguments);
            let comparisons = self.machine.trace().take_comparisons();
            self.fuzzer.keep(&self.machine.trace().edges, arguments, comparisons);
        }
        worth
    }

    #[cold]
    fn note(&mut self, failure: &Failure, arguments: &[Value]) {
        let Campaign { plan, trial, failures, crashes, timeouts, is_over, .. } = self.campaign;
        let is_limit = failure.cause.is_limit();
        let signature = (discriminant(&failure.cause), failure.trace.first().copied().filter(|_| !is_limit));
        // A model's own faults are for its structural check to report.
        let is_wanted = trial.kind != Kind::Conformance;
        let is_known = || lock(failures).iter().any(|(known, _)| *known == signature);
        if is_limit && is_wanted && !is_known() {
            let limits = plan.project.config.limits;
            let mut patient = Fiber::new(limits);
            match self.machine.start(&mut patient, self.counting, arguments) {
                Step::Failed(failure) if failure.cause.is_limit() => {}
                Step::Failed(failure) => return self.note(&failure, arguments),
                _ => return self.fiber = Fiber::new(Limits { steps: limits.steps.min(2 * patient.steps()), ..limits }),
            }
        }
        if is_limit { timeouts } else { crashes }.fetch_add(1, Relaxed);
        let mut failures = lock(failures);
        if is_wanted && !failures.iter().any(|(known, _)| *known == signature) {
            failures.push((signature, explain::named(plan.program, trial.function, arguments)));
            is_over.fetch_or(plan.options.fails_fast, Relaxed);
        }
    }
}

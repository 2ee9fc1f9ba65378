//! From a case that failed to a row that explains it: does it repeat, and what is the simplest input that fails?

use std::time::{Duration, Instant};

use troth_evidence::{Row, Status};
use troth_library::{Fault, Value};
use troth_runtime::{Cause, Fiber, Frame, Limits};
use troth_search::{Generator, Shrunk, Verdict};

use super::pool::Runner;
use super::trial::{Defect, Stop, Trial};
use crate::{Event, explain};

/// Real code may be slow or hang, so only time can bound its shrinking.
const HANG_BUDGET: Duration = Duration::from_secs(10);
const TIME_BUDGET: Duration = Duration::from_secs(60);
/// While a runaway is shrunk, running for this share of the limit on steps counts as running away.
const RUNAWAY_SHARE: u64 = 100;

impl<'p> Runner<'p> {
    /// A `stop` that is halted with `Fail` is a failure known only by its message.
    pub fn investigate(
        &mut self,
        trial: &Trial,
        shrinker: Option<&Generator>,
        found: Vec<Value>,
        stop: Stop,
        row: &mut Row,
    ) {
        let plan = self.pool.plan;
        let explained = trial.explained(&mut self.machine);
        let first = match stop {
            Stop::Halted(Status::Fail, message) => Err(message),
            Stop::Halted(status, message) => return row.ends(status, message),
            // These are slow to repeat, and say no more the second time.
            Stop::Failed(defect) if defect.has_hung() || is_runaway(&defect) => Ok(defect),
            Stop::Failed(defect) => Err(explain::defect(plan, &trial.job, &defect)),
        };
        let mut defect = match first.or_else(|message| self.defect(&explained, &found).ok_or(message)) {
            Ok(defect) => defect,
            Err(message) => {
                explain::inputs(plan, trial.function, &found, row);
                let message = format!("it failed once, and not when the same case ran again alone:\n{message}");
                row.notes.push("if the code keeps state between calls, clear it in a `reset` (see troth.toml)".into());
                return row.ends(Status::Inconclusive, message);
            }
        };
        row.ends(Status::Fail, explain::defect(plan, &trial.job, &defect));
        (self.pool.observer)(Event::Failing(row));

        let mut simplest = found.clone();
        if let Some(generator) = shrinker {
            let Shrunk { arguments, is_finished } = self.shrink(trial, generator, found.clone(), &defect);
            if !is_finished {
                row.notes.push("shrinking ran out of its budget, so a simpler input may fail too".into());
            }
            if arguments != found
                && let Some(simpler) = self.defect(&explained, &arguments)
            {
                row.original_input = explain::argument_lines(plan.program, trial.function, &found);
                if origin(&simpler) != origin(&defect) {
                    let cause = explain::defect(plan, &trial.job, &defect);
                    row.notes
                        .push(format!("as found, it fails in another way: {}", cause.lines().next().unwrap_or("")));
                }
                (simplest, defect) = (arguments, simpler);
            }
        }
        explain::failure(plan, &trial.job, trial.function, &simplest, &defect, row);
    }

    fn defect(&mut self, trial: &Trial, arguments: &[Value]) -> Option<Defect> {
        // In a new process, so that what is reported does not rest on what earlier cases left behind.
        trial.job.lane.inspect(|lane| self.host.links[usize::from(lane.0)] = None);
        match self.host.run_one(&mut self.machine, trial, arguments)? {
            Stop::Failed(defect) => Some(defect),
            Stop::Halted(..) => None,
        }
    }

    fn shrink(&mut self, trial: &Trial, generator: &Generator, arguments: Vec<Value>, defect: &Defect) -> Shrunk {
        let Runner { machine, host, pool } = self;
        let limits = host.limits();
        let steps = if is_runaway(defect) { limits.steps / RUNAWAY_SHARE } else { limits.steps };
        host.fibers[0] = Fiber::new(Limits { steps, ..limits });
        let (started, mut hanging, mut steps_left) = (Instant::now(), Duration::ZERO, limits.steps.saturating_mul(2));
        let shrunk = generator.shrink(machine, arguments, &mut |machine, candidate| {
            let tried = Instant::now();
            let defect = host.run_one(machine, trial, candidate).and_then(|stop| match stop {
                Stop::Failed(other) => (!trial.keeps_its_failure || is_alike(defect, &other)).then_some(other),
                Stop::Halted(..) => None,
            });
            (pool.observer)(Event::Progress { cases: 0 });
            if defect.as_ref().is_some_and(Defect::has_hung) {
                hanging += tried.elapsed();
            }
            let is_spent = match trial.job.lane {
                Some(_) => hanging >= HANG_BUDGET || started.elapsed() >= TIME_BUDGET,
                None => {
                    steps_left = steps_left.saturating_sub(host.fibers[0].steps());
                    steps_left == 0
                }
            };
            match (is_spent, defect.is_some()) {
                (true, fails) => Verdict::Spent { fails },
                (false, true) => Verdict::Fails,
                (false, false) => Verdict::Passes,
            }
        });
        host.fibers[0] = Fiber::new(limits);
        shrunk
    }
}

/// The place in the spec at which a case stopped.
fn origin(defect: &Defect) -> Option<&Frame> {
    match defect {
        Defect::Run(failure) | Defect::Hang(failure) => failure.trace.first(),
        Defect::Disagreement { .. } => None,
    }
}

fn is_alike(a: &Defect, b: &Defect) -> bool {
    is_runaway(a) == is_runaway(b) && (is_runaway(a) || origin(a) == origin(b))
}

fn is_runaway(defect: &Defect) -> bool {
    matches!(defect, Defect::Run(failure) if matches!(failure.cause, Cause::Fault(Fault::OutOfFuel | Fault::OutOfMemory, _)))
}

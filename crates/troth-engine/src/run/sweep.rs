//! A range of one job's cases, shared by threads. The lowest case that stops the job wins, so the outcome is the same
//! however the range is shared.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use troth_evidence::Status;
use troth_library::Value;
use troth_runtime::{Held, Machine};
use troth_search::{Domain, Generator};
use troth_sema::program::FunctionId;

use super::lock;
use super::pool::Runner;
use super::tally::Tally;
use super::trial::{Host, Stop, Trial};
use crate::plan::{Job, Plan};
use crate::{Event, explain};

/// Every domain of up to this many values is enumerated.
const SMALL_DOMAIN: u64 = 10_000;
/// The number of cases, unless one is set: as many as the boundaries need, within these.
const DEFAULT_CASES: Range<u64> = 1_000..20_000;
/// One input in this many is measured.
const SIZE_SAMPLE: u64 = 61;
const FIRST_CHUNK: u64 = 16;
/// Chunks grow until one takes this long.
const CHUNK_TIME: Duration = Duration::from_millis(2);
/// More cases than this in flight no longer fit the processor's cache.
const LARGEST_BATCH: u64 = 1024;

/// Where a job's inputs come from. Each thread has its own.
pub(crate) struct Supply {
    pub generator: Generator,
    /// Present when there are few enough inputs to try them all.
    pub domain: Option<Domain>,
    pub cases: u64,
    seed: u64,
}

impl Supply {
    /// The error says why no input can be generated.
    pub fn new(machine: &mut Machine, plan: &Plan, function: FunctionId) -> Result<Supply, String> {
        let generator = Generator::new(machine, function, &plan.program.reached_from([function]))?;
        let set = plan.options.cases.or(plan.project.config.test.cases).map(u64::from);
        let cases =
            set.unwrap_or_else(|| generator.cases_for_boundaries().clamp(DEFAULT_CASES.start, DEFAULT_CASES.end));
        let domain = generator.domain(machine, cases.max(SMALL_DOMAIN));
        Ok(Supply { generator, domain, cases, seed: plan.seed() })
    }

    /// For a check whose every case costs money.
    pub fn for_questions(machine: &mut Machine, plan: &Plan, function: FunctionId) -> Result<Supply, String> {
        let (supply, cases) =
            (Supply::new(machine, plan, function)?, plan.options.cases.unwrap_or(plan.session.settings.cases).get());
        Ok(Supply { domain: supply.domain.filter(|domain| domain.ranks <= cases), cases, ..supply })
    }

    /// Fills `arguments` with the input of this index, unless there is none.
    #[inline]
    pub fn input(&self, machine: &mut Machine, index: u64, arguments: &mut Vec<Value>, tally: &mut Tally) -> bool {
        let Some(domain) = &self.domain else {
            let is_drawn = self.generator.draw(machine, self.seed, index, arguments);
            if !is_drawn {
                tally.rejected += 1;
            } else if index.is_multiple_of(SIZE_SAMPLE) {
                tally.note_size(arguments);
            }
            return is_drawn;
        };
        self.generator.unrank(machine, domain, index, arguments)
    }
}

impl Host<'_> {
    /// Runs cases on the model. Where the inputs are plain words, a table of them goes straight to native code.
    fn run_range(
        &mut self,
        machine: &mut Machine,
        trial: &Trial,
        supply: &Supply,
        Range { start: mut case, end }: Range<u64>,
        tally: &mut Tally,
    ) -> Result<(), (u64, Stop)> {
        let (mut arguments, mut table) = (Vec::new(), Vec::new());
        let is_tabled = supply.domain.is_none();
        while case < end {
            let rows = if is_tabled { supply.generator.draw_words(supply.seed, case..end, &mut table) } else { 0 };
            if rows == 0 {
                if supply.input(machine, case, &mut arguments, tally) {
                    self.run_on_model(machine, trial, &arguments, tally).map_err(|stop| (case, stop))?;
                }
                case += 1;
                continue;
            }
            let (width, mut left) = (table.len() / rows, &table[..]);
            while !left.is_empty() {
                let held = match self.plan.survey {
                    None => machine.start_each(&mut self.fibers[0], trial.entry, left),
                    // It must not see a case twice, nor its preconditions.
                    Some(_) => Held::default(),
                };
                (tally.held, tally.asserted) = (tally.held + held.cases, tally.asserted + held.asserted);
                case += held.cases;
                let Some((row, rest)) = left[held.cases as usize * width..].split_at_checked(width) else { break };
                arguments.clear();
                arguments.extend(row.iter().copied().map(Value::Word));
                self.run_on_model(machine, trial, &arguments, tally).map_err(|stop| (case, stop))?;
                (case, left) = (case + 1, rest);
            }
        }
        Ok(())
    }
}

pub(super) struct Sweep {
    pub job: Job,
    function: FunctionId,
    next: AtomicU64,
    /// Lowered to each case that stops the job.
    end: AtomicU64,
    found: Mutex<Found>,
    /// Read-locked by each helper at work, so that the owner can wait for them all.
    helpers: RwLock<()>,
}

#[derive(Default)]
pub(super) struct Found {
    pub tally: Tally,
    pub stop: Option<Sighting>,
}

/// A [`Stop`] in words, since values cannot leave their thread.
pub(super) struct Sighting {
    pub case: u64,
    pub status: Status,
    pub message: String,
}

impl Sweep {
    pub fn has_cases_left(&self) -> bool {
        self.next.load(Relaxed) < self.end.load(Relaxed)
    }

    fn claim(&self, count: u64) -> Option<Range<u64>> {
        let start = self.next.fetch_add(count, Relaxed);
        Some(start..self.end.load(Relaxed).min(start.saturating_add(count))).filter(|chunk| !chunk.is_empty())
    }
}

impl Runner<'_> {
    pub fn sweep(&mut self, trial: &Trial, supply: &Supply, cases: Range<u64>) -> Found {
        let (job, function, next, end) = (trial.job, trial.function, cases.start.into(), cases.end.into());
        let sweep = Arc::new(Sweep { job, function, next, end, found: Mutex::default(), helpers: RwLock::new(()) });
        // A helper of a lane has to start a process first.
        let worth_sharing = Duration::from_millis(if job.lane.is_some() { 200 } else { 1 });
        let (pool, mut has_asked) = (self.pool, false);
        self.take_part(&sweep, trial, supply, &mut |time_left| {
            if time_left > worth_sharing && !std::mem::replace(&mut has_asked, true) {
                pool.ask_for_help(&sweep);
            }
        });
        let _no_helpers = sweep.helpers.write().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut lock(&sweep.found))
    }

    pub fn help(&mut self, sweep: &Sweep) {
        let plan = self.pool.plan;
        let trial = Trial::new(&mut self.machine, plan, &sweep.job, sweep.function);
        let supply = Supply::new(&mut self.machine, plan, sweep.function).expect("its owner could make one");
        let _at_work = sweep.helpers.read();
        self.take_part(sweep, &trial, &supply, &mut |_| ());
    }

    /// `estimate` is told how long the rest would take this thread.
    fn take_part(&mut self, sweep: &Sweep, trial: &Trial, supply: &Supply, estimate: &mut dyn FnMut(Duration)) {
        let (mut tally, mut stop, mut inputs) = (Tally::default(), None, Vec::new());
        let (mut size, mut is_warm) = (FIRST_CHUNK, false);
        while let Some(chunk) = sweep.claim(size) {
            let (started, left) = (Instant::now(), sweep.end.load(Relaxed).saturating_sub(chunk.end));
            if let Err((case, why)) = self.run_chunk(trial, supply, chunk.clone(), &mut inputs, &mut tally) {
                sweep.end.fetch_min(case, Relaxed);
                let (status, message) = match why {
                    Stop::Failed(defect) => (Status::Fail, explain::defect(self.pool.plan, &trial.job, &defect)),
                    Stop::Halted(status, message) => (status, message),
                };
                stop = Some(Sighting { case, status, message });
                break;
            }
            (self.pool.observer)(Event::Progress { cases: chunk.end - chunk.start });
            let took = started.elapsed();
            // The first chunk's time is mostly that of starting a process.
            if std::mem::replace(&mut is_warm, true) {
                estimate(
                    Duration::try_from_secs_f64(took.as_secs_f64() / size as f64 * left as f64).unwrap_or_default(),
                );
            }
            size = match trial.job.lane {
                Some(_) if took < 10 * CHUNK_TIME || size == FIRST_CHUNK => LARGEST_BATCH.min(size * 4),
                None if took < CHUNK_TIME => size * 2,
                _ => size,
            };
        }
        self.note_item_rules(trial, &mut tally);
        tally.obstacle = supply.generator.obstacle().map(|failure| explain::cause(self.pool.plan.project, failure));
        let mut found = lock(&sweep.found);
        found.tally.merge(tally);
        found.stop = found.stop.take().into_iter().chain(stop).min_by_key(|stop| stop.case);
    }

    pub fn note_item_rules(&self, trial: &Trial, tally: &mut Tally) {
        let rules = self.machine.item_rules(trial.function, trial.flavor);
        rules.for_each(|(rule, met)| tally.note_item_rule(rule.span, met));
    }

    /// `inputs` is room to reuse.
    fn run_chunk(
        &mut self,
        trial: &Trial,
        supply: &Supply,
        chunk: Range<u64>,
        inputs: &mut Vec<Vec<Value>>,
        tally: &mut Tally,
    ) -> Result<(), (u64, Stop)> {
        let Runner { machine, host, .. } = self;
        if trial.job.lane.is_none() {
            return host.run_range(machine, trial, supply, chunk, tally);
        }
        let (first, mut cases) = (chunk.start, Vec::new());
        inputs.resize_with((chunk.end - chunk.start) as usize, Vec::new);
        for case in chunk {
            if supply.input(machine, case, &mut inputs[cases.len()], tally) {
                cases.push(case);
            }
        }
        let outcome = host.run(machine, trial, &inputs[..cases.len()], tally);
        outcome.map_err(|(index, stop)| (cases.get(index).copied().unwrap_or(first), stop))
    }
}

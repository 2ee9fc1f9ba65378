//! Threads take jobs in order. One that finds none left helps with the cases of a long one.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{panic, thread};

use troth_evidence::Row;
use troth_runtime::Machine;

use super::lock;
use super::sweep::Sweep;
use super::trial::Host;
use crate::plan::{Job, Plan};
use crate::{Event, Observer, Options};

/// Only the pages that are used take memory.
const STACK_BYTES: usize = 256 << 20;
/// A run that is over sooner than this gains nothing from more threads.
const SOLO: Duration = Duration::from_micros(500);

/// Runs `work` with room for the deepest specs and values that the limits allow.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(STACK_BYTES, work)
}

fn spawn<'s, T: Send + 's>(
    scope: &'s thread::Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> thread::ScopedJoinHandle<'s, T> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).expect("the system can start a thread")
}

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}

pub(super) fn threads(options: &Options) -> usize {
    options.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
}

/// The results of `work` on each index below `count`, in order. Each thread makes its own `tools`.
pub(crate) fn on_all_cores<Tools, T: Send>(
    options: &Options,
    count: usize,
    tools: impl Fn() -> Tools + Sync,
    work: impl Fn(&mut Tools, usize) -> T + Sync,
) -> Vec<T> {
    on_threads(threads(options), count, tools, work)
}

pub(super) fn on_threads<Tools, T: Send>(
    threads: usize,
    count: usize,
    tools: impl Fn() -> Tools + Sync,
    work: impl Fn(&mut Tools, usize) -> T + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let share = || {
        let (mut tools, indexes) = (tools(), std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)));
        indexes.take_while(|&index| index < count).map(|index| (index, work(&mut tools, index))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(count)).map(|_| spawn(scope, share)).collect();
        share().into_iter().chain(helpers.into_iter().flat_map(join)).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

pub(super) struct Pool<'p> {
    pub plan: &'p Plan<'p>,
    pub observer: Observer<'p>,
    /// The jobs, in the order in which they start.
    order: Vec<usize>,
    next_job: AtomicUsize,
    /// By job.
    rows: &'p [OnceLock<Row>],
    board: Mutex<Board>,
    changed: Condvar,
}

#[derive(Default)]
struct Board {
    sweeps: Vec<Arc<Sweep>>,
    /// The threads that are still taking jobs, and so may yet ask for help.
    owners: usize,
}

/// All that belongs to one thread.
pub(super) struct Runner<'p> {
    pub pool: &'p Pool<'p>,
    pub machine: Machine<'p>,
    pub host: Host<'p>,
}

/// A row for each job, in the plan's order.
pub(crate) fn all(plan: &Plan, observer: Observer) -> Vec<Row> {
    observer(Event::Planned { checks: plan.jobs.len() });
    let mut order: Vec<_> = (0..plan.jobs.len()).collect();
    if let Some(changed) = &plan.changed {
        order.sort_by_key(|&job| !changed.urgent.contains(&plan.subjects[plan.jobs[job].subject].id));
    }
    let rows: Vec<_> = order.iter().map(|_| OnceLock::new()).collect();
    let (next_job, board, changed) = Default::default();
    let pool = &Pool { plan, observer, order, next_job, rows: &rows, board, changed };
    // A thread that calls a language model mostly waits.
    let calls = plan.session.is_live() && plan.program.has_questions && plan.options.jobs.is_none();
    let callers = if calls { plan.session.settings.concurrency.get().into() } else { 0 };
    let started = Instant::now();
    thread::scope(|scope| {
        let helpers = Cell::new(None);
        pool.work(&|is_long| {
            // Each job that fuzzes takes all the cores itself.
            let count = || if plan.options.fuzzes_for.is_some() { 1 } else { threads(plan.options).max(callers) };
            let recruit = || (1..count()).map(|_| spawn(scope, || pool.work(&|_| ()))).collect::<Vec<_>>();
            helpers.set(helpers.take().or_else(|| (is_long || callers > 0 || started.elapsed() > SOLO).then(recruit)));
        });
        helpers.take().into_iter().flatten().for_each(join);
    });
    rows.into_iter().map(|row| row.into_inner().expect("each job has run")).collect()
}

impl<'p> Pool<'p> {
    /// `before_job` is told whether the job may take long.
    fn work(&'p self, before_job: &dyn Fn(bool)) {
        let plan = self.plan;
        let machine = match &plan.survey {
            Some(survey) => plan.machine().watching(survey.watchlist()),
            None => plan.machine(),
        };
        let mut runner = Runner { pool: self, machine, host: Host::new(plan) };
        let owner = Owner::new(self);
        while let Some(&index) = self.order.get(self.next_job.fetch_add(1, Ordering::Relaxed)) {
            let job = &plan.jobs[index];
            before_job(job.lane.is_some() || !plan.subjects[job.subject].kind.is_example());
            let row = runner.surveyed(job, |runner| runner.examine(job));
            (self.observer)(Event::Finished(&row));
            self.rows[index].set(row).expect("each job runs once");
        }
        drop(owner);
        while let Some(sweep) = self.next_sweep() {
            runner.surveyed(&sweep.job, |runner| runner.help(&sweep));
        }
        plan.survey.iter().for_each(|survey| survey.retire(&mut runner.machine));
    }

    pub fn ask_for_help(&self, sweep: &Arc<Sweep>) {
        lock(&self.board).sweeps.push(Arc::clone(sweep));
        self.changed.notify_all();
    }

    fn next_sweep(&self) -> Option<Arc<Sweep>> {
        let is_idle = |board: &mut Board| {
            board.sweeps.retain(|sweep| sweep.has_cases_left());
            board.sweeps.is_empty() && board.owners > 0
        };
        let board = self.changed.wait_while(lock(&self.board), is_idle).ok()?;
        board.sweeps.first().filter(|_| board.owners > 0).cloned()
    }
}

impl Runner<'_> {
    fn surveyed<T>(&mut self, job: &Job, work: impl FnOnce(&mut Self) -> T) -> T {
        let plan = self.pool.plan;
        plan.survey.iter().for_each(|survey| survey.begin(&mut self.machine, plan, job));
        let result = work(self);
        plan.survey.iter().for_each(|survey| survey.end(&mut self.machine, job));
        result
    }
}

/// Counts a thread as an owner until it is dropped, which a panic does too.
struct Owner<'p>(&'p Pool<'p>);

impl<'p> Owner<'p> {
    fn new(pool: &'p Pool<'p>) -> Owner<'p> {
        lock(&pool.board).owners += 1;
        Owner(pool)
    }
}

impl Drop for Owner<'_> {
    fn drop(&mut self) {
        lock(&self.0.board).owners -= 1;
        self.0.changed.notify_all();
    }
}

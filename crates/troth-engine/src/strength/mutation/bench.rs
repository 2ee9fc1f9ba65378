//! One thread's means of trying mutants: a machine to patch, and one that runs the model as it is written.

use rustc_hash::FxHashMap;
use troth_evidence::Kind;
use troth_evidence::strength::{Fate, Sample};
use troth_library::Value;
use troth_runtime::{Entry, Fiber, Flavor, Limits, Machine, Step};
use troth_sema::program::{Function, FunctionId, Program};
use troth_solver::{Comparison, Search, Solver};

use crate::plan::{Plan, Subject};
use crate::run::{DRAWS_PER_CASE, Supply, Tally};
use crate::strength::hunt::{Ending, Hunter};
use crate::strength::play::Player;

/// A mutant has run away once it takes so many times the model's own steps, and at least the floor.
const SLOWDOWN: u64 = 20;
const FLOOR: u64 = 50_000;

pub(super) type Patches = [(FunctionId, Function)];

pub(super) struct Bench<'p> {
    plan: &'p Plan<'p>,
    original: Machine<'p>,
    mutated: Machine<'p>,
    stopwatch: Stopwatch,
    /// By subject.
    checks: FxHashMap<usize, Check>,
    /// A copy that the solver can be given with a mutant in it.
    scratch: Option<Program>,
}

struct Check {
    entries: Entries,
    /// `None` for a written example.
    supply: Option<Supply>,
}

/// One function, on each machine.
#[derive(Clone, Copy)]
struct Entries {
    original: Entry,
    mutated: Entry,
}

/// Runs a mutant for no longer than the model gives reason to.
struct Stopwatch {
    limits: Limits,
    brief: Fiber,
}

impl Stopwatch {
    fn run(&mut self, original: &mut Machine, mutated: &mut Machine, entries: Entries, arguments: &[Value]) -> Step {
        let step = mutated.start(&mut self.brief, entries.mutated, arguments);
        if !ran_away(&step) {
            return step;
        }
        let mut fiber = Fiber::new(self.limits);
        original.start(&mut fiber, entries.original, arguments);
        match fiber.steps().saturating_mul(SLOWDOWN).min(self.limits.steps) {
            steps if steps > FLOOR => {
                mutated.start(&mut Fiber::new(Limits { steps, ..self.limits }), entries.mutated, arguments)
            }
            _ => step,
        }
    }
}

fn ran_away(step: &Step) -> bool {
    matches!(step, Step::Failed(failure) if failure.cause.is_limit())
}

impl<'p> Bench<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Bench<'p> {
        let limits = plan.project.config.limits;
        let stopwatch = Stopwatch { limits, brief: Fiber::new(Limits { steps: limits.steps.min(FLOOR), ..limits }) };
        let (original, mutated) = (plan.machine(), plan.machine().patchable());
        Bench { plan, original, mutated, stopwatch, checks: FxHashMap::default(), scratch: None }
    }

    fn entries(&mut self, function: FunctionId) -> Entries {
        let [original, mutated] = [&mut self.original, &mut self.mutated]
            .map(|machine| machine.function(function, Flavor::default()).unchecked());
        Entries { original, mutated }
    }

    /// The first of `subjects` that fails on the mutant, and how.
    pub fn catch(&mut self, patches: &Patches, subjects: &[u32]) -> Option<(usize, Fate)> {
        let (plan, subjects) = (self.plan, subjects.iter().map(|&subject| subject as usize));
        // A mutant that asks something else has no reply, so only an example's own snapshots can catch one.
        let can_catch = |&subject: &usize| {
            let Subject { kind, function, .. } = plan.subjects[subject];
            let is_replayed = kind.is_example() && !plan.session.is_live();
            kind != Kind::Evaluation && (is_replayed || !function.is_some_and(|body| plan.program.asks(body)))
        };
        let subjects = || subjects.clone().filter(can_catch);
        subjects().for_each(|subject| self.prepare(subject));
        let Bench { original, mutated, stopwatch, checks, .. } = self;
        let mut arguments = Vec::new();
        mutated.patched(patches, |mutated| {
            subjects().find_map(|subject| {
                let Check { entries, supply } = &checks[&subject];
                let (draws, mut left) = match supply {
                    None => (1, 1),
                    Some(Supply { domain: Some(domain), .. }) => (domain.ranks, domain.ranks),
                    Some(supply) => (supply.cases.saturating_mul(DRAWS_PER_CASE), supply.cases),
                };
                arguments.clear();
                for case in 0..draws {
                    if supply
                        .as_ref()
                        .is_some_and(|supply| !supply.input(original, case, &mut arguments, &mut Tally::default()))
                    {
                        continue;
                    }
                    let step = match stopwatch.run(original, mutated, *entries, &arguments) {
                        Step::Waiting(_) => plan.replay(subject, mutated, entries.mutated),
                        step => step,
                    };
                    match step {
                        step if ran_away(&step) => return Some((subject, Fate::TimedOut)),
                        Step::Failed(_) => return Some((subject, Fate::Killed)),
                        Step::Done(_) if left == 1 => break,
                        Step::Done(_) => left -= 1,
                        Step::Rejected | Step::Waiting(_) => {}
                    }
                }
                None
            })
        })
    }

    fn prepare(&mut self, subject: usize) {
        if !self.checks.contains_key(&subject) {
            let function = self.plan.subjects[subject].function.expect("it has run");
            let takes_input = !self.plan.program[function].parameters.is_empty();
            let supply = takes_input.then(|| Supply::new(&mut self.original, self.plan, function).expect("it has run"));
            let check = Check { entries: self.entries(function), supply };
            self.checks.insert(subject, check);
        }
    }

    /// A test that tells the mutant from the model. `Err(None)` if there can be none, and otherwise why none was found.
    pub fn distinguish(&mut self, patches: &Patches, title: &str) -> Result<Sample, Option<String>> {
        let (plan, target) = (self.plan, patches[0].0);
        let function = Hunter::of(plan, &mut self.original, target).map(|hunter| hunter.function);
        let entries = self.entries(function.ok_or_else(|| "no test can call it with plain values".to_owned())?);
        let Bench { original, mutated, stopwatch, scratch, .. } = self;
        let mut hunter = Hunter::of(plan, original, target).expect("it was made above");
        let function = hunter.function;
        let players =
            plan.program.sequence(function).map(|it| (Player::new(hunter.machine, it), Player::new(mutated, it)));
        let compare = |solver: &mut Solver| {
            let scratch = scratch.get_or_insert_with(|| plan.program.clone());
            patches.iter().for_each(|(id, patch)| scratch.functions[id.0 as usize].clone_from(patch));
            let comparison = solver.compare(plan.program, function, scratch, function);
            patches.iter().for_each(|(id, _)| scratch.functions[id.0 as usize].clone_from(&plan.program[*id]));
            match comparison {
                Comparison::Equivalent => Search::Impossible,
                Comparison::Differs(arguments) => Search::Found(arguments),
                Comparison::Unknown(reason) => Search::Unknown(reason),
            }
        };
        let search = mutated.patched(patches, |mutated| {
            let differs = |original: &mut Machine, arguments: &[Value]| {
                if let Some((ours, theirs)) = &players {
                    let (expected, actual) = (ours.play(original, &arguments[0])?, theirs.play(mutated, &arguments[0]));
                    return Some(actual.is_none_or(|actual| actual.differs_from(&expected, plan.program)));
                }
                let expected = Ending::from(original.evaluate(entries.original, arguments));
                let mut actual = || Ending::from(stopwatch.run(original, mutated, entries, arguments));
                (expected != Ending::Unseen).then(|| actual() != expected)
            };
            hunter.find(differs, compare)
        });
        match search {
            Search::Found(arguments) => hunter.sample(&arguments, title).map_err(Some),
            Search::Impossible if function == target && patches.len() == 1 => Err(None),
            Search::Impossible => Err(Some(format!("no input of `{}` shows it", plan.name_of(function)))),
            Search::Unknown(reason) => Err(Some(reason)),
        }
    }
}

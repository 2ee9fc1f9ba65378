//! Checks that take steps: a small state space is explored whole, and any run is judged by what its actions achieved.

use std::collections::{BTreeSet, VecDeque};

use troth_evidence::{ActionCount, Basis, Kind, Origin, Row, Status};
use troth_library::{List, Value};
use troth_search::{Generator, Repertoire};
use troth_sema::program::{Move, Program, Sequence, SlotId, Verb};

use super::pool::Runner;
use super::tally::Tally;
use super::trial::{Stop, Trial};
use crate::explain;

/// With more different steps than this, no state space is small.
const WIDEST: u64 = 5_000;
/// How many steps an exploration may run, unless `--cases` asks for more.
const BUDGET: u64 = 500_000;
/// How many more it runs, in search of a short failure, once it is plain that it cannot finish.
const PARTING_BUDGET: u64 = 20_000;
/// How many replies one step may need from one function.
const MOST_REPLIES: usize = 8;

enum Explored {
    Whole { states: usize },
    Broken(Vec<Value>, Stop),
    TooLarge,
}

impl Runner<'_> {
    /// Breadth first, so that a failure is a shortest one. Says whether the row is final.
    pub fn explore(&mut self, trial: &Trial, cases: u64, row: &mut Row) -> bool {
        let program = self.pool.plan.program;
        let Some(sequence) = program.sequence(trial.function).filter(|_| trial.job.lane.is_none()) else {
            return false;
        };
        let generator = Generator::new(&mut self.machine, trial.function, &[]).ok();
        let Some(repertoire) = generator.and_then(|generator| generator.repertoire(&mut self.machine, WIDEST)) else {
            return false;
        };
        let (mut tally, mut budget, mut most_states) = (Tally::default(), BUDGET.max(cases.saturating_mul(10)), 0);
        for arguments in &repertoire.arguments {
            match self.explore_from(trial, sequence, &repertoire, arguments, &mut tally, &mut budget) {
                Explored::Whole { states } => most_states = most_states.max(states),
                Explored::TooLarge => return false,
                Explored::Broken(found, stop) => {
                    row.cases = tally.held + 1;
                    self.investigate(trial, None, found, stop, row);
                    return true;
                }
            }
        }
        self.note_item_rules(trial, &mut tally);
        self.conclude(trial, tally, true, row);
        row.states = (row.basis == Some(Basis::Proved)).then_some(most_states as u64);
        true
    }

    fn explore_from(
        &mut self,
        trial: &Trial,
        sequence: &Sequence,
        repertoire: &Repertoire,
        arguments: &[Value],
        tally: &mut Tally,
        budget: &mut u64,
    ) -> Explored {
        let program = self.pool.plan.program;
        let (mut seen, mut frontier) = (BTreeSet::new(), VecDeque::new());
        // The paths of one step more than a path that led somewhere new.
        let mut paths = VecDeque::from([Vec::new()]);
        // The least that the frontier will yet cost.
        let (mut owed, cost) = (0, |path: &[Value]| (repertoire.steps.len() * (path.len() + 2)) as u64);
        loop {
            let Some(path) = paths.pop_front() else {
                let Some(known): Option<Vec<Value>> = frontier.pop_front() else {
                    return Explored::Whole { states: seen.len() };
                };
                owed -= cost(&known);
                paths.extend(
                    repertoire.steps.iter().map(|step| [known.as_slice(), std::slice::from_ref(step)].concat()),
                );
                continue;
            };
            let Some(left) = budget.checked_sub(path.len() as u64 + 1) else { return Explored::TooLarge };
            *budget = if owed > left { left.min(PARTING_BUDGET) } else { left };
            let case = [arguments, &[path.iter().cloned().collect::<List>().into()]].concat();
            if let Err(stop) = self.host.run_on_model(&mut self.machine, trial, &case, tally) {
                return Explored::Broken(case, stop);
            }
            // A rejected path hides every state that lies beyond it.
            if tally.rejected > 0 {
                return Explored::TooLarge;
            }
            let world = &self.host.fibers[0].world;
            if let Some(starved) = world.starved {
                let Some(longer) = with_one_more_reply(program, sequence, repertoire, &path, starved) else {
                    return Explored::TooLarge;
                };
                paths.extend(longer);
            } else if seen
                .insert(sequence.watched.iter().map(|&slot| world.contents(program, slot)).collect::<Vec<_>>())
            {
                owed += cost(&path);
                frontier.push_back(path);
            }
        }
    }

    /// Gives the row its verdict. `is_whole` says that the cases were all that there are.
    pub fn conclude(&self, trial: &Trial, mut tally: Tally, is_whole: bool, row: &mut Row) {
        let (program, mut counts) = (self.pool.plan.program, std::mem::take(&mut tally.moves));
        tally.conclude(row, is_whole, &self.pool.plan.project.sources);
        let Some(sequence) = program.sequence(trial.function) else {
            if row.kind.is_claim() && row.status == Status::Pass && program.uses_state(trial.function) {
                row.basis = Some(Basis::Tested);
                row.notes.push("it took no steps, so it is about the state that it sets up alone".into());
            }
            return;
        };
        counts.resize(sequence.moves.len(), [0; 2]);
        let count = |(&step, &[tried, succeeded]): (&Move, &[u64; 2])| ActionCount {
            action: explain::move_name(program, step),
            tried,
            succeeded,
        };
        row.actions = sequence.moves.iter().zip(&counts).map(count).collect();
        row.mean_size = None;
        if matches!(row.status, Status::Pass | Status::Inconclusive) {
            judge(program, sequence, row);
        }
    }
}

/// The same path, once for each reply that its last step could be given next.
fn with_one_more_reply(
    program: &Program,
    sequence: &Sequence,
    repertoire: &Repertoire,
    path: &[Value],
    starved: SlotId,
) -> Option<Vec<Vec<Value>>> {
    let (last, earlier) = path.split_last()?;
    let variant = last.variant() as usize;
    let action = program[sequence.moves[variant].action()?].action.as_ref()?;
    let index = action.slots(Verb::Calls).position(|slot| slot == starved)?;
    let later = last.fields()[3 + 2 * index].list();
    let extended = repertoire.replies[variant][index].iter().map(|reply| {
        let mut step = last.clone();
        step.fields_mut()[3 + 2 * index] = later.iter().chain([reply.clone()]).collect::<List>().into();
        [earlier, &[step]].concat()
    });
    (later.len() < MOST_REPLIES).then(|| extended.collect())
}

/// A run of nothing but refusals shows nothing.
fn judge(program: &Program, sequence: &Sequence, row: &mut Row) {
    let counts = || sequence.moves.iter().zip(&row.actions);
    let idle = counts().filter(|(step, count)| matches!(step, Move::Act(_)) && count.succeeded == 0);
    let idle: Vec<_> =
        idle.map(|(_, count)| format!("`{}` never succeeded in {} tries", count.action, count.tried)).collect();
    let is_told = sequence.telling.iter().any(|&index| row.actions[index as usize].succeeded > 0);
    let has_actions = program.functions.iter().any(|function| function.action.is_some());
    if row.cases == 0 {
        return;
    } else if sequence.moves.is_empty() && has_actions {
        row.notes.push("no action can change what it reads".into());
    } else if sequence.telling.is_empty() {
        return row.ends(Status::Inconclusive, "no action changes what it reads");
    } else if !is_told {
        let status = if sequence.subject.is_some() { Status::Unverified } else { Status::Inconclusive };
        return row.ends(
            status,
            format!("every step that could have shown something was refused\n{}", idle.join("\n")).trim_end(),
        );
    }
    if sequence.subject.is_none() {
        let seeded = sequence
            .moves
            .iter()
            .filter_map(|step| if let Move::Seed(store) = step { Some(&program[*store].name) } else { None });
        let assumed: Vec<_> = seeded
            .map(|name| format!("records come into `{name}`, which no action creates, only as this claim allows"))
            .collect();
        row.notes
            .extend(idle.into_iter().chain(assumed.iter().map(|assumption| format!("it assumes that {assumption}"))));
        row.assumes.extend(assumed);
        let is_left_out = |(step, it): (&Move, &ActionCount)| matches!(step, Move::Seed(_)) && it.succeeded < it.tried;
        if sequence.moves.iter().zip(&row.actions).any(is_left_out) {
            row.basis = row.basis.min(Some(Basis::Tested));
        }
    } else if (row.kind, row.origin) == (Kind::Structural, Origin::Model) {
        row.by_construction = ["callers", "inputs", "transitions", "effects"].map(String::from).into();
    }
}

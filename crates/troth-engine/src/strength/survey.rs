//! What the probes of a chart saw while the checks ran on the model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard};

use troth_evidence::Kind;
use troth_runtime::{Machine, Turn, Watchlist};
use troth_sema::program::FunctionId;

use super::chart::Chart;
use super::formula::Way;
use crate::plan::{Job, Plan};
use crate::run::lock;

/// Added to the witness of a generated case, so that a written example comes before it.
const GENERATED: u32 = 1 << 31;

pub(crate) struct Survey<'p> {
    pub(super) chart: Chart<'p>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
pub(super) struct Seen {
    /// The subject, the mark, and how often the one met the other. A pair may stand more than once.
    pub meetings: Vec<(u32, u32, u64)>,
    /// Of each thread.
    turns: Vec<Vec<Turn>>,
}

impl<'p> Survey<'p> {
    /// It covers what the checks reach and, unless some checks are left out, all else in the chosen specs.
    pub fn of(plan: &Plan<'p>) -> Survey<'p> {
        let Plan { project, program, options, .. } = *plan;
        let is_whole = options.pattern.is_none() && options.kinds.is_empty();
        let mut functions = plan.changed.as_ref().map(|changed| changed.functions.clone()).unwrap_or_else(|| {
            let checks = plan.subjects.iter().filter_map(|subject| subject.function);
            let chosen = program.function_ids().filter(|&id| is_whole && project.is_chosen(program[id].span.file));
            let mut reached = program.reached_from(checks);
            reached.extend(chosen);
            reached
        });
        functions.retain(|&id| {
            let is_logic = program[id].kind.is_logic();
            is_logic && program[id].body.is_some()
        });
        functions.sort_unstable_by_key(|&id| (program[id].span, id));
        functions.dedup();
        Survey { chart: Chart::of(program, functions), seen: Mutex::default() }
    }

    pub fn watchlist(&self) -> &Watchlist {
        &self.chart.watchlist
    }

    /// Only what someone wrote can show that the model is wrong. Checks derived from it agree with whatever it says.
    pub fn counts(kind: Kind) -> bool {
        !kind.is_derived() || kind == Kind::Contract
    }

    pub fn begin(&self, machine: &mut Machine, plan: &Plan, job: &Job) {
        let is_example = plan.subjects[job.subject].function.is_some_and(|id| plan.program[id].parameters.is_empty());
        machine.sightings().witness = job.subject as u32 | if is_example { 0 } else { GENERATED };
        // Or only the first check to use a constant would be seen to reach it.
        machine.forget_constants();
    }

    pub fn end(&self, machine: &mut Machine, job: &Job) {
        let met = machine.sightings().take_marks();
        lock(&self.seen).meetings.extend(met.map(|(mark, count)| (job.subject as u32, mark, count)));
    }

    pub fn retire(&self, machine: &mut Machine) {
        lock(&self.seen).turns.push(std::mem::take(&mut machine.sightings().turns));
    }

    pub(super) fn seen(&self) -> MutexGuard<'_, Seen> {
        lock(&self.seen)
    }

    /// How often the subjects that are `wanted` met each mark.
    pub(super) fn counts_by(&self, wanted: impl Fn(usize) -> bool) -> Vec<u64> {
        let mut counts = vec![0; self.chart.marks.len()];
        for &(_, mark, count) in self.seen().meetings.iter().filter(|(subject, ..)| wanted(*subject as usize)) {
            counts[mark as usize] += count;
        }
        counts
    }

    /// Each decision in the source, with the ways in which it was made, those of written examples first.
    pub(super) fn decisions(&self) -> Vec<(usize, Vec<Way>)> {
        let seen = self.seen();
        // The instances of a generic function share their source.
        let mut by_span: BTreeMap<_, (usize, Vec<Way>)> = BTreeMap::new();
        for (index, decision) in self.chart.decisions.iter().enumerate() {
            let (_, ways) = by_span.entry(decision.formula.expr.span).or_insert((index, Vec::new()));
            ways.extend(seen.turns.iter().flat_map(|turns| decision.formula.ways(turns, index as u32)));
        }
        let distinct = |(index, mut ways): (usize, Vec<Way>)| {
            ways.sort_by(|a, b| (&a.values, a.witness).cmp(&(&b.values, b.witness)));
            ways.dedup_by(|later, first| later.values == first.values);
            ways.sort_by_key(|way| way.witness);
            (index, ways)
        };
        by_span.into_values().map(distinct).collect()
    }
}

impl crate::Audit<'_> {
    /// With those that the model cannot run a check of, since only real code could have shown them.
    pub(crate) fn functions_that_ran(&self) -> BTreeSet<FunctionId> {
        let (plan, survey) = (&self.plan, self.plan.surveyed());
        let elsewhere =
            plan.jobs.iter().filter(|job| !job.has_model).filter_map(|job| plan.subjects[job.subject].function);
        let met: Vec<_> =
            survey.seen().meetings.iter().map(|&(_, mark, _)| survey.chart.marks[mark as usize].0).collect();
        met.into_iter().chain(plan.program.reached_from(elsewhere)).collect()
    }
}

impl Way {
    pub fn is_of_an_example(&self) -> bool {
        self.witness < GENERATED
    }

    pub fn subject(&self) -> usize {
        (self.witness & !GENERATED) as usize
    }
}

impl<'p> Plan<'p> {
    pub(super) fn surveyed(&self) -> &Survey<'p> {
        self.survey.as_ref().expect("the options ask for a survey")
    }

    pub(super) fn name_of(&self, function: FunctionId) -> String {
        self.program[function].name.to_string()
    }
}

//! Evaluations, and checks that ask a language model. Each case costs money, so it runs once: none is shrunk or
//! repeated to be explained, and no number of them is a proof.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use troth_ai::dataset::Dataset;
use troth_ai::metric::Sample;
use troth_ai::{Mode, Reader, Tape, Transcript};
use troth_evidence::{Origin, Row, Status, WorstRow};
use troth_library::Value;
use troth_sema::program::{Check, FunctionId};

use super::pool::{Runner, on_threads};
use super::sweep::Supply;
use super::tally::{DRAWS_PER_CASE, Tally};
use super::trial::{Host, Stop, Trial};
use crate::model::{self, Heard, Interview};
use crate::plan::Job;
use crate::{Event, explain};

/// How many of the judges' verdicts a row keeps.
const MOST_JUDGEMENTS: usize = 10;

enum Inputs {
    None,
    Rows(Dataset),
    /// The indexes of the draws that give an input.
    Drawn(Vec<u64>),
}

/// All that the cases of one job share. Each input has `repeats` cases in a row.
struct Sitting<'s> {
    job: &'s Job,
    function: FunctionId,
    inputs: &'s Inputs,
    repeats: usize,
    tape: &'s Tape,
    /// The lowest case that has stopped the job.
    first_stop: AtomicUsize,
}

#[derive(Default)]
struct Outcome {
    heard: Heard,
    tally: Tally,
    /// The job's row, if this case stops it.
    stop: Option<Box<Row>>,
}

impl Runner<'_> {
    pub fn interview(&mut self, job: &Job, check: &Check, function: FunctionId, row: &mut Row) {
        let plan = self.pool.plan;
        let (tape, inputs) = match plan.tape(job, check).and_then(|tape| Ok((tape, self.inputs(check, function, row)?)))
        {
            Ok(ready) => ready,
            Err(cause) => return row.ends(Status::Blocked, cause),
        };
        let count = match &inputs {
            Inputs::None => 1,
            Inputs::Rows(dataset) => dataset.rows.len(),
            Inputs::Drawn(draws) => draws.len(),
        };
        // Or a failure that only some repeats show would replay as a pass.
        let recorded = if matches!(plan.session.mode, Mode::Replay | Mode::RecordMissing) { tape.repeats() } else { 1 };
        let repeats = plan.options.repeat.map_or(recorded as usize, |repeat| repeat.get() as usize);
        let sitting = Sitting { job, function, inputs: &inputs, repeats, tape: &tape, first_stop: usize::MAX.into() };
        let (mut transcript, mut tally, mut stop) = (Transcript::default(), Tally::default(), None);
        let mut samples: BTreeMap<String, Sample> = BTreeMap::new();
        for (case, Outcome { heard, tally: own, stop: ending }) in
            self.hold(&sitting, count * repeats).into_iter().enumerate()
        {
            transcript.append(heard.transcript);
            tally.merge(own);
            for (metric, value, is_bool) in heard.measures {
                samples.entry(metric).or_default().add(case / repeats, value, is_bool);
            }
            stop = stop.or(ending.map(|ending| (case, ending, heard.miss)));
        }
        let is_finished = stop.is_none();
        match (stop, &check.evaluation, &inputs) {
            (Some((case, _, Some(request))), ..) => {
                let (status, message) = tape.explain_miss((case % repeats) as u32 + 1, &request);
                row.ends(status, sitting.place(case) + &message);
            }
            (Some((case, ending, None)), ..) => {
                let message = ending.message.as_ref().map(|message| sitting.place(case) + message);
                *row = Row { message, cases: case as u64 + 1, seed: row.seed, ..*ending };
            }
            (None, Some(_), _) if tally.held > 0 && tally.called == 0 && row.origin != Origin::Model => {
                row.ends(Status::NotApplicable, format!("no row called the {} code", row.target));
            }
            (None, Some(evaluation), Inputs::Rows(dataset)) => {
                let describe = |index: usize, value: f64| {
                    let arguments = self.arguments(&sitting, index, &mut None);
                    let row = explain::named(plan.program, function, &arguments);
                    WorstRow { line: dataset.rows[index].line, value: value.is_finite().then_some(value), row }
                };
                model::grade(evaluation, &samples, describe, row);
                row.cases = tally.held;
                let left_out = tally.rejected + tally.out_of_range + tally.model_faults;
                row.notes
                    .extend((left_out > 0).then(|| format!("{left_out} of {} cases were left out", count * repeats)));
                if row.status == Status::Pass && left_out > tally.rejected {
                    row.ends(Status::Inconclusive, format!("the {} code could not be run on every row", row.target));
                } else if row.status == Status::Pass && tally.held * DRAWS_PER_CASE < tally.held + left_out {
                    row.ends(Status::Inconclusive, "`assume` rejected nearly every row");
                }
            }
            (None, ..) => {
                let trial = Trial::new(&mut self.machine, plan, job, function);
                self.conclude(&trial, tally, false, row);
            }
        }
        plan.session.keep(&tape, &mut transcript, is_finished);
        plan.charge(transcript.usage);
        row.usage = (transcript.usage.calls > 0).then(|| transcript.usage.into());
        row.judgements = transcript.judgements;
        row.judgements.sort_by_key(|judgement| judgement.passes);
        row.judgements.truncate(MOST_JUDGEMENTS);
        row.notes.extend(tape.caveat());
    }

    fn inputs(&mut self, check: &Check, function: FunctionId, row: &mut Row) -> Result<Inputs, String> {
        let plan = self.pool.plan;
        if let Some(path) = plan.project.dataset(check) {
            let reader = &mut Reader { machine: &mut self.machine, sources: &plan.project.sources };
            let dataset = Dataset::read(&path, function, reader)?;
            let unread = dataset.unread[..dataset.unread.len().min(20)].join("`, `");
            row.notes.extend((!unread.is_empty()).then(|| format!("it does not read `{unread}` in the dataset")));
            return Ok(Inputs::Rows(dataset));
        }
        if plan.program[function].parameters.is_empty() {
            return Ok(Inputs::None);
        }
        row.seed = Some(plan.seed());
        let supply = Supply::for_questions(&mut self.machine, plan, function)?;
        let draws =
            0..supply.domain.as_ref().map_or(supply.cases.saturating_mul(DRAWS_PER_CASE), |domain| domain.ranks);
        let drawn = draws.filter(|&draw| supply.input(&mut self.machine, draw, &mut Vec::new(), &mut Tally::default()));
        Ok(Inputs::Drawn(drawn.take(supply.cases as usize).collect()))
    }

    /// Replayed cases run in order, so that equal questions get their replies as they were recorded.
    fn hold(&mut self, sitting: &Sitting, cases: usize) -> Vec<Outcome> {
        let (pool, plan) = (self.pool, self.pool.plan);
        let waits = if plan.asks(sitting.job) { plan.session.is_live() } else { sitting.job.lane.is_some() };
        let is_watched = plan.survey.is_some() && sitting.job.lane.is_none();
        if !waits || is_watched || cases == 1 {
            let mut supply = None;
            return (0..cases).map(|case| self.sit(sitting, case, &mut supply)).collect();
        }
        // A call is mostly waiting, so the cores are no limit. Each thread on a lane starts a process, though.
        let threads = usize::from(plan.session.settings.concurrency.get());
        let tools = || (Runner { pool, machine: plan.machine(), host: Host::new(plan) }, None);
        on_threads(threads, cases, tools, |(runner, supply), case| runner.sit(sitting, case, supply))
    }

    fn arguments(&mut self, sitting: &Sitting, index: usize, supply: &mut Option<Supply>) -> Vec<Value> {
        let (plan, machine, mut arguments) = (self.pool.plan, &mut self.machine, Vec::new());
        match sitting.inputs {
            Inputs::None => {}
            Inputs::Rows(dataset) => {
                let reader = &mut Reader { machine, sources: &plan.project.sources };
                arguments = dataset.rows[index].arguments(sitting.function, reader).expect("it has been read once");
            }
            Inputs::Drawn(draws) => {
                let make = || Supply::for_questions(machine, plan, sitting.function).expect("it has been made once");
                supply.get_or_insert_with(make).input(machine, draws[index], &mut arguments, &mut Tally::default());
            }
        }
        arguments
    }

    fn sit(&mut self, sitting: &Sitting, case: usize, supply: &mut Option<Supply>) -> Outcome {
        let (plan, &Sitting { job, function, repeats, tape, .. }) = (self.pool.plan, sitting);
        if case > sitting.first_stop.load(Relaxed) {
            return Outcome::default();
        }
        let (arguments, mut tally) = (self.arguments(sitting, case / repeats, supply), Tally::default());
        let mut trial = Trial::new(&mut self.machine, plan, job, function);
        trial.entry = self.machine.function(function, trial.flavor.explained());
        let mut interview = Interview { plan, tape, repeat: (case % repeats) as u32 + 1, heard: Heard::default() };
        let ending = self.host.run_attended(&mut self.machine, &trial, &arguments, &mut interview, &mut tally);
        let rules = self.machine.item_rules(function, trial.flavor.explained());
        rules.for_each(|(rule, met)| tally.note_item_rule(rule.span, met));
        (self.pool.observer)(Event::Progress { cases: 1 });
        let heard = interview.heard;
        let stop = ending.err().map(|stop| {
            // After a miss the rest still run, to learn which snapshots are left over.
            sitting.first_stop.fetch_min(if heard.miss.is_some() { usize::MAX } else { case }, Relaxed);
            let mut row = plan.row(job);
            match stop {
                Stop::Halted(status, message) => row.ends(status, message),
                Stop::Failed(defect) => explain::failure(plan, job, function, &arguments, &defect, &mut row),
            }
            if let Some(message) = row.message.as_mut().filter(|_| row.status == Status::Fail) {
                let last = heard.transcript.judgements.last();
                message
                    .extend(last.map(|last| format!("\nthe judge, on \"{}\": {}", last.criterion, last.explanation)));
            }
            Row { test: None, ..row }.into()
        });
        Outcome { heard, tally, stop }
    }
}

impl Sitting<'_> {
    /// What a message about this case starts with.
    fn place(&self, case: usize) -> String {
        match self.inputs {
            Inputs::Rows(dataset) => format!("on line {} of the dataset: ", dataset.rows[case / self.repeats].line),
            _ => String::new(),
        }
    }
}

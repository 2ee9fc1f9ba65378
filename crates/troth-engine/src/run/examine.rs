//! Takes one job from start to verdict: which cases it gets, in what order, and how many.

use troth_evidence::{Kind, Row, Status};
use troth_library::Value;
use troth_sema::program::FunctionId;

use super::pool::Runner;
use super::saved::Saved;
use super::solve::Verdict;
use super::sweep::{Found, Sighting, Supply};
use super::tally::{DRAWS_PER_CASE, Tally};
use super::trial::{Stop, Trial};
use crate::lane::Service;
use crate::plan::Job;

/// After this many draws it is clear whether nearly all are rejected.
const ENOUGH_TO_GIVE_UP: u64 = 20_000;

impl Runner<'_> {
    pub fn examine(&mut self, job: &Job) -> Row {
        let plan = self.pool.plan;
        let mut row = plan.row(job);
        if let Some((status, cause)) = plan.obstacle(job) {
            row.ends(status, cause);
            return row;
        }
        let written = plan.subjects[job.subject].written.map(|check| &plan.program[check]);
        match (plan.subjects[job.subject].function, job.lacks) {
            (None, _) if let Some(evaluation) = written.and_then(|check| check.evaluation.as_ref()) => {
                crate::model::declare(evaluation, &mut row)
            }
            (None, _) => row.ends(Status::Unverified, "nothing checks it"),
            (Some(function), _) if row.kind == Kind::Conformance && plan.program.asks(function) => {
                row.ends(Status::Unverified, "its model asks a language model, so no one result is the right one")
            }
            (Some(function), None) if row.kind == Kind::Evaluation || plan.asks(job) => match written {
                Some(check) => self.interview(job, check, function, &mut row),
                None => row.ends(
                    Status::Unverified,
                    "each input would cost a call of a language model; write a property to try some",
                ),
            },
            (Some(function), _) if row.kind == Kind::Decision => self.analyse(function, &mut row),
            (Some(function), Some(lacking)) => self.do_without(job, function, lacking, &mut row),
            (Some(function), None) => {
                let trial = Trial::new(&mut self.machine, plan, job, function);
                if plan.program[function].parameters.is_empty() && plan.program[function].requires.is_empty() {
                    self.run_once(&trial, &mut row);
                } else {
                    self.search(&trial, &mut row);
                }
            }
        }
        if let Some(check) = plan.subjects[job.subject].written.filter(|_| row.kind == Kind::Scenario) {
            super::scenario::judge(plan.program, &plan.program[check], &mut row);
        }
        super::shortfall::judge(plan, job, &mut row);
        row
    }

    /// A function with no body cannot run here, but its contract may be enough for a proof.
    fn do_without(&mut self, job: &Job, function: FunctionId, lacking: FunctionId, row: &mut Row) {
        let plan = self.pool.plan;
        let name = &plan.program[lacking].name;
        let message = match job.lane {
            Some(lane) if !plan[lane].runs(lacking) => {
                format!("`{name}` has no body and no {} implementation", row.target)
            }
            _ if plan.program[lacking].bindings.is_empty() => format!("`{name}` has no body and no `impl`"),
            _ => format!("`{name}` has no body, so the model cannot run this"),
        };
        if job.lane.is_none() && plan.asks_by_contracts(&plan.subjects[job.subject]) {
            let trial = Trial::new(&mut self.machine, plan, job, function);
            match self.consult(&trial, None, row) {
                Verdict::Settled => return,
                verdict @ Verdict::Assuming(_) => return verdict.qualify(row),
                verdict => verdict.qualify(row),
            }
            if plan.jobs.iter().any(|other| other.subject == job.subject && other.lacks.is_none()) {
                return row.ends(Status::NotApplicable, message);
            }
        }
        row.ends(Status::Unverified, message);
    }

    fn run_once(&mut self, trial: &Trial, row: &mut Row) {
        let mut tally = Tally::default();
        match self.host.run(&mut self.machine, trial, &[[]], &mut tally) {
            Ok(()) => {
                self.note_item_rules(trial, &mut tally);
                self.conclude(trial, tally, true, row);
            }
            Err((_, stop)) => {
                row.cases = 1;
                self.investigate(trial, None, Vec::new(), stop, row);
            }
        }
    }

    fn search(&mut self, trial: &Trial, row: &mut Row) {
        let plan = self.pool.plan;
        let mut supply = match Supply::new(&mut self.machine, plan, trial.function) {
            Ok(supply) => supply,
            Err(why) => return row.ends(Status::Unverified, why),
        };
        let is_served = trial.job.lane.is_some_and(|lane| plan[lane].service.is_some());
        if is_served && plan.options.cases.or(plan.project.config.test.cases).is_none() {
            supply.cases = Service::CASES;
        }
        row.seed = Some(plan.seed());
        let saved = Saved::failures(plan, row, trial.function);
        if plan.options.fuzzes_for.is_some() && supply.domain.is_none() && self.fuzz(trial, &supply, row) {
            return saved.keep(row);
        }
        let mut earlier = saved.inputs(&mut self.machine, &supply.generator);
        let failed_before = earlier.len();
        earlier.extend(Saved::corpus(plan, row, trial.function).inputs(&mut self.machine, &supply.generator));
        if let Err((index, stop)) = self.host.run(&mut self.machine, trial, &earlier, &mut Tally::default()) {
            row.cases = 1;
            self.investigate(trial, Some(&supply.generator), earlier[index].clone(), stop, row);
            let source = if index < failed_before {
                "this failure was saved by an earlier run"
            } else {
                "fuzzing found this input"
            };
            row.notes.extend((row.status == Status::Fail).then(|| source.into()));
        } else {
            self.search_afresh(trial, &supply, row);
            row.cases += row.fuzzing.filter(|_| trial.job.lane.is_none()).map_or(0, |fuzzing| fuzzing.held);
        }
        saved.keep(row);
    }

    /// A small domain is run whole. Of a larger one, only what the solver leaves open is sampled.
    fn search_afresh(&mut self, trial: &Trial, supply: &Supply, row: &mut Row) {
        if self.explore(trial, supply.cases, row) {
            return;
        }
        let is_whole = supply.domain.is_some();
        let verdict = if is_whole { Verdict::Silent } else { self.consult(trial, Some(supply), row) };
        if matches!(verdict, Verdict::Settled) {
            return row.seed = None;
        }
        match self.sweep_all(trial, supply) {
            Found { stop: Some(sighting), .. } => self.follow_up(trial, supply, sighting, row),
            Found { tally, .. } => {
                let untried = supply.generator.untried_length().filter(|_| !is_whole);
                row.notes.extend(
                    untried.map(|bound| format!("a length may be up to {bound}, and none near that was tried")),
                );
                self.conclude(trial, tally, is_whole, row);
            }
        }
        if row.status == Status::Pass {
            verdict.qualify(row);
            // These come last, so that a failure which sampling finds reads the same with a solver and without.
            if trial.kind == Kind::Conformance && !is_whole && self.pool.plan.program.sequence(trial.function).is_none()
            {
                self.try_boundaries(trial, supply, row);
            }
        }
    }

    /// Draws on until enough cases have counted, in rounds whose sizes depend only on the rounds before.
    fn sweep_all(&mut self, trial: &Trial, supply: &Supply) -> Found {
        if let Some(domain) = &supply.domain {
            return self.sweep(trial, supply, 0..domain.ranks);
        }
        let (mut tally, mut drawn, mut more) = (Tally::default(), 0, supply.cases);
        while more > 0 {
            let round = self.sweep(trial, supply, drawn..drawn.saturating_add(more));
            if round.stop.is_some() {
                return round;
            }
            tally.merge(round.tally);
            drawn += more;
            let is_hopeless = drawn >= ENOUGH_TO_GIVE_UP && tally.held * DRAWS_PER_CASE < drawn;
            let missing = if is_hopeless { 0 } else { supply.cases.saturating_sub(tally.held) };
            more = missing.saturating_mul(drawn.div_ceil(tally.held.max(1))).min(drawn.saturating_mul(8));
        }
        Found { tally, stop: None }
    }

    /// Another thread may have seen the stop, so the case is made and run again here.
    fn follow_up(&mut self, trial: &Trial, supply: &Supply, sighting: Sighting, row: &mut Row) {
        let Sighting { case, status, message } = sighting;
        if status != Status::Fail {
            return row.ends(status, message);
        }
        row.cases = case + 1;
        let mut arguments: Vec<Value> = Vec::new();
        supply.input(&mut self.machine, case, &mut arguments, &mut Tally::default());
        // An enumeration meets the simplest failure first.
        let shrinker = supply.domain.is_none().then_some(&supply.generator);
        self.investigate(trial, shrinker, arguments, Stop::Halted(Status::Fail, message), row);
    }
}

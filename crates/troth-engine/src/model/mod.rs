//! Where the engine meets language models: which jobs ask one, where their snapshots are, and who answers a case.

mod evaluation;
mod interview;

use std::path::PathBuf;

use rustc_hash::FxHashSet;
use troth_ai::Tape;
use troth_evidence::{Report, Usage};
use troth_runtime::{Entry, Fiber, Machine, Step};
use troth_sema::program::{Check, Expr, ExprKind, Seen};
use troth_syntax::FileId;

pub(crate) use evaluation::{Fed, declare, grade, grade_fed};
pub(crate) use interview::{Heard, Interview};

use crate::Project;
use crate::plan::{Job, Plan, Subject, kind_of};

impl Project {
    /// Where a check's snapshots are, or will be.
    pub(crate) fn snapshots(&self, check: &Check) -> PathBuf {
        let Some(replay) = &check.replay else { return self.own_snapshots(check.span.file) };
        let places = [self.folder(check.span), &self.root]
            .map(|folder| crate::relative(".".as_ref(), &folder.join(&*replay.path)));
        places.iter().find(|path| path.exists()).unwrap_or(&places[0]).clone()
    }

    fn own_snapshots(&self, spec: FileId) -> PathBuf {
        crate::relative(".".as_ref(), &self.beside(spec, "snapshots.json"))
    }

    pub(crate) fn dataset(&self, check: &Check) -> Option<PathBuf> {
        let name = check.evaluation.as_ref().filter(|_| check.function.is_some())?.dataset.as_ref()?;
        Some(self.folder(check.span).join(&**name))
    }
}

fn key(check: &Check) -> String {
    format!("{}: {}", kind_of(check).name(), check.name)
}

impl Plan<'_> {
    /// Whether a case of the job may ask a language model. Real code that stands in for a function asks none here.
    pub fn asks(&self, job: &Job) -> bool {
        let program = self.program;
        let mut seen = Seen::of(self.subjects[job.subject].function.filter(|_| program.has_questions));
        let mut asks = false;
        while let Some(id) = seen.take() {
            let (function, is_bound) = (&program[id], job.lane.is_some_and(|lane| self[lane].runs(id)));
            asks |= function.is_question();
            let mut visit = |expr: &Expr| match expr.kind {
                ExprKind::Call { function, .. } => seen.extend([function]),
                ExprKind::MatchedRule { decision, .. } => asks |= program.asks(decision),
                _ => {}
            };
            let promises = function.ensures.iter().map(|condition| &condition.holds);
            promises.chain(function.body.iter().filter(|_| !is_bound)).for_each(|expr| expr.walk(&mut visit));
        }
        asks
    }

    pub fn tape(&self, job: &Job, check: &Check) -> Result<Tape, String> {
        let target = job.lane.map(|lane| format!(" ({}, {})", self[lane].language.name(), self[lane].origin.name()));
        let import = check.replay.as_ref().map(|_| troth_readers::imported_replies as _);
        let path = self.project.snapshots(check);
        let is_its_twin = |other: &Check| {
            other.name == check.name
                && other.span != check.span
                && key(other) == key(check)
                && self.project.snapshots(other) == path
        };
        if check.replay.is_some() && self.program.checks.iter().any(is_its_twin) {
            return Err(format!("another check of this name replays `{}`; rename one of them", path.display()));
        }
        self.session.tape(&path, key(check) + &target.unwrap_or_default(), import)
    }

    /// Runs an example on its snapshots. It is rejected if they do not answer it.
    pub fn replay(&self, subject: usize, machine: &mut Machine, entry: Entry) -> Step {
        let check = self.subjects[subject].written.map(|check| &self.program[check]);
        let Some(Ok(tape)) = check.map(|check| self.tape(&Job::on_model(subject, None), check)) else {
            return Step::Rejected;
        };
        let mut fiber = Fiber::new(self.project.config.limits);
        let step = machine.start(&mut fiber, entry, &[]);
        let mut interview = Interview { plan: self, tape: &tape, repeat: 1, heard: Heard::default() };
        interview.attend(machine, &mut fiber, step).unwrap_or(Step::Rejected)
    }

    /// The snapshots, dataset and fills that a check's result rests on, whether or not they exist.
    pub fn model_files(&self, subject: &Subject) -> Vec<PathBuf> {
        let (project, Some(function)) = (self.project, subject.function) else { return Vec::new() };
        let check = subject.written.map(|id| &self.program[id]);
        let snapshots = check.filter(|_| self.program.asks(function)).map(|check| project.snapshots(check));
        let fills = project.slots_reached(function).map(|slot| slot.path.clone());
        snapshots.into_iter().chain(check.and_then(|check| project.dataset(check))).chain(fills).collect()
    }

    pub fn all_model_files(&self) -> std::collections::BTreeSet<PathBuf> {
        self.subjects.iter().flat_map(|subject| self.model_files(subject)).collect()
    }

    /// Writes what was recorded, and adds up what the run asked.
    pub fn close_session(&self, report: &mut Report) {
        let (project, checks) = (self.project, &self.program.checks);
        if self.session.is_live() {
            let known: FxHashSet<_> = checks.iter().map(|check| (project.snapshots(check), key(check))).collect();
            // A file that `replay` names may serve specs that are not loaded.
            let own: Vec<_> = project.chosen_files().map(|file| project.own_snapshots(file)).collect();
            report.diagnostics.extend(self.session.finish(|path, key| {
                let mut keys = [key].into_iter().chain(key.rsplit_once(" (").map(|(bare, _)| bare));
                !self.options.is_partial()
                    && own.iter().any(|own| own == path)
                    && !keys.any(|key| known.contains(&(path.into(), key.into())))
            }));
        }
        let usage = *crate::run::lock(&self.usage);
        if usage.calls > 0 {
            report.add_section("usage", &usage);
        }
    }

    pub fn charge(&self, usage: Usage) {
        *crate::run::lock(&self.usage) += usage;
    }
}

//! Runs the checks that reach some holes, with candidates standing in them.

use std::path::{Path, PathBuf};

use troth_evidence::{Diagnostic, Kind, Row, Status};
use troth_sema::program::Language;

use crate::plan::Plan;
use crate::project::{Candidates, Slot};
use crate::{Event, Observer, Options, Project, read_spec, run};

pub(super) struct Court<'c> {
    pub specs: &'c [PathBuf],
    /// The holes to fill. Everything here knows one by its index.
    pub slots: &'c [Slot],
    pub scratch: &'c Path,
    pub options: &'c Options,
    pub observer: Observer<'c>,
}

/// A check's row, and the holes that it reaches.
pub(super) struct Finding {
    pub row: Row,
    pub reaches: Vec<usize>,
}

impl Finding {
    /// A structural check asks only that nothing faults, which says nothing of what the code is for.
    pub fn constrains(&self, slot: usize) -> bool {
        self.row.kind != Kind::Structural && self.reaches.contains(&slot)
    }
}

impl Court<'_> {
    /// The holes that are filled already, and fail a check. One that a person has edited is blamed last.
    pub fn failing(&self, language: Option<Language>) -> Vec<usize> {
        let filled = self.slots.iter().filter(|slot| slot.is_filled());
        let fills: Vec<_> = filled.filter_map(|slot| Some((slot.path.as_path(), slot.text.as_deref()?))).collect();
        let findings = if fills.is_empty() { Vec::new() } else { self.hear(fills, language, None).unwrap_or_default() };
        let blamed = |Finding { mut reaches, .. }| {
            reaches.retain(|&index| self.slots[index].is_filled());
            let are_all_edited = reaches.iter().all(|&index| self.slots[index].is_edited);
            reaches.into_iter().filter(move |&index| are_all_edited || !self.slots[index].is_edited)
        };
        findings.into_iter().filter(|finding| finding.row.status == Status::Fail).flat_map(blamed).collect()
    }

    /// With a `seed`, the solver is asked too. The error is why the candidates do not compile.
    pub fn hear(
        &self,
        candidates: Vec<(&Path, &str)>,
        language: Option<Language>,
        seed: Option<u64>,
    ) -> Result<Vec<Finding>, Vec<Diagnostic>> {
        let candidates = Candidates { scratch: self.scratch, code: candidates };
        let project =
            Project::draft_with(Path::new("."), self.specs, &[], &mut read_spec, Some(&candidates))?.finish()?;
        let options = Options { seed: seed.or(self.options.seed), proves: seed.is_some(), ..self.options.clone() };
        let mut plan = Plan::new(&project, &options);
        let reach = |job: &crate::plan::Job| -> Vec<usize> {
            let reached: Vec<_> =
                plan.subjects[job.subject].function.into_iter().flat_map(|id| project.slots_reached(id)).collect();
            (0..self.slots.len())
                .filter(|&index| reached.iter().any(|slot| slot.path == self.slots[index].path))
                .collect()
        };
        let counts = |job: &&crate::plan::Job| {
            let (kind, target) = (plan.subjects[job.subject].kind, job.lane.map(|lane| plan[lane].language));
            // Snapshots answer only the inputs of the seed that they were recorded with.
            let is_unanswered = seed.is_some() && plan.asks(job) && !kind.is_example() && kind != Kind::Evaluation;
            match kind {
                Kind::Conformance => {
                    (language.is_none() || target == language) && plan.obstacle(job).is_none() && job.lacks.is_none()
                }
                Kind::Decision => false,
                _ => target == language && !is_unanswered,
            }
        };
        let jobs = plan.jobs.iter().filter(counts).map(|job| (*job, reach(job)));
        let (jobs, reaches): (Vec<_>, Vec<_>) = jobs.filter(|(_, reaches)| !reaches.is_empty()).unzip();
        plan.jobs = jobs;
        // A claim counts by its body. Its commands are not confined, so they never meet a candidate.
        let rows = run::all(&plan, &|event| {
            // A candidate's failure is for its author, and no news for the user.
            if !matches!(event, Event::Failing(_)) {
                (self.observer)(event);
            }
        });
        let scratch = self.scratch.join(Candidates::FOLDER).display().to_string();
        let finding = |(mut row, reaches): (Row, _)| {
            row.message = row.message.map(|message| message.replace(&scratch, "."));
            Finding { row: Row { repeat: None, ..row }, reaches }
        };
        Ok(rows.into_iter().zip(reaches).map(finding).collect())
    }
}

/// Code that fails whenever it runs. Checks that pass with it in a hole do not constrain that hole.
pub(super) const TRIPWIRE: &str = "fail(\"the hole is reached\")";

/// Whether the checks noticed the tripwire, or could not be run without real code.
pub(super) fn is_constrained(findings: &[Finding], slot: usize, language: Option<Language>) -> bool {
    findings.iter().filter(|finding| finding.constrains(slot)).any(|finding| match finding.row.status {
        Status::Fail => true,
        Status::Inconclusive => finding.row.kind == Kind::Conformance,
        Status::Unverified => language.is_some(),
        _ => false,
    })
}

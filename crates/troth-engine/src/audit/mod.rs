//! What outlasts a run or looks across runs: proof records, approvals, the trust report, diffs and the gate.

mod approve;
mod diff;
mod footing;
mod gate;
mod reach;
mod trust;
mod verify;

use std::path::PathBuf;

use troth_evidence::git::Git;
use troth_evidence::record::{Outcome, Provenance, Record, Request};
use troth_evidence::{Diagnostic, Report};

pub use approve::{Approved, approve};
pub use diff::{Change, ChangeKind, diff};
pub(crate) use diff::{export, open_old};
pub(crate) use footing::LOCKFILES;
pub use gate::{Base, Gate};
pub use trust::{Trust, Trusted, Witness};
pub use verify::{Inquiry, Validity, Verified, verify};

use crate::plan::Plan;
use crate::{Observer, Options, Project, Results};

/// A run of the checks that can afterwards say what they rest on.
pub struct Audit<'p> {
    pub(crate) plan: Plan<'p>,
}

impl<'p> Audit<'p> {
    pub fn new(project: &'p Project, options: &'p Options) -> Audit<'p> {
        Audit { plan: Plan::new(project, options) }
    }

    pub fn run(&self, observer: Observer) -> Report {
        crate::carry_out(&self.plan, observer)
    }

    /// The report, with rows for outputs that were produced elsewhere.
    pub fn fed(&self, mut report: Report, results: Option<&Results>) -> Report {
        results.inspect(|results| results.grade(&self.plan, &mut report));
        report
    }

    /// Whether a record of this run would say what the next run finds.
    pub fn is_repeatable(&self) -> bool {
        self.plan.prover.breakdown().is_none()
    }

    /// The record of a run that was asked for with these paths and flags. Whoever keeps it sets its way to the root.
    pub fn record(
        &self,
        report: &Report,
        paths: &[PathBuf],
        flags: &[String],
        environment: Option<String>,
    ) -> Result<Record, Diagnostic> {
        let Plan { project, options, .. } = self.plan;
        let paths = paths.iter().map(|path| project.name_within(path)).collect();
        let request = Request { paths, flags: flags.into(), partial: options.is_partial() };
        let provenance = Provenance { root: String::new(), commit: Git { root: &project.root }.commit("HEAD").ok() };
        Ok(Record::new(request, provenance, self.freshness(environment)?, self.outcomes(report)))
    }

    fn outcomes(&self, report: &Report) -> Vec<Outcome> {
        report.checks.iter().map(|row| Outcome::of(row, self.plan.project.name_within(row.file.as_ref()))).collect()
    }
}

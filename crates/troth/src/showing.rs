//! The flags that several commands share, for how a run is fed, judged and shown.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use troth_engine::{Audit, Project, Results};
use troth_evidence::{Diagnostic, Exit, Report};
use troth_report::{audit, model, terminal};

use crate::commands::Outcome;
use crate::output::Output;
use crate::reports::Reports;

#[derive(Args)]
pub struct Feeding {
    /// Grade outputs and metrics that were produced elsewhere: {"python": {"name of a test": output}, "recall": 0.97}
    #[arg(long, value_name = "FILE")]
    pub results: Option<PathBuf>,
}

impl Feeding {
    pub fn read(&self, project: &Project) -> Result<Option<Results>, Diagnostic> {
        self.results.as_ref().map(|path| Results::read(project, path)).transpose()
    }
}

#[derive(Args)]
pub struct Trusting {
    /// Add what is proved, tested and assumed of each function and claim
    #[arg(long)]
    trust_report: bool,
}

impl Trusting {
    pub fn add_to(&self, mut output: Output, audit: &Audit) -> Output {
        if self.trust_report {
            let trust = audit.trust(&output.report);
            output.add("trust", &trust, format!("\n{}", audit::trust(&trust)));
        }
        output
    }
}

// How a run of the checks is judged and shown.
#[derive(Args)]
pub struct Showing {
    /// Fail on gaps too, such as a claim that nothing checks
    #[arg(long)]
    pub strict: bool,
    /// List every check, however many there are
    #[arg(long, short)]
    pub verbose: bool,
    #[command(flatten)]
    reports: Reports,
}

impl Showing {
    pub fn reported(&self, run: impl FnOnce() -> Outcome) -> Outcome {
        self.reports.of(self.strict, run)
    }

    pub fn output(&self, report: Report, is_json: bool, started: Instant) -> Output {
        let report = report.strict_if(self.strict);
        let text = if is_json { String::new() } else { self.rows(&report) + &closing(&report, started) };
        Output::of(report, text)
    }

    pub fn rows(&self, report: &Report) -> String {
        terminal::checks(&report.checks, self.verbose)
            + &terminal::failures(&report.checks)
            + &terminal::notes(&report.notes)
    }
}

/// The last line of a run of the checks.
pub fn closing(report: &Report, started: Instant) -> String {
    match report.exit() {
        Exit::NothingToCheck => "nothing to check: no check is written, derived or selected\n".into(),
        _ => terminal::summary(&report.summary, started.elapsed()) + &model::total(&report.usage().unwrap_or_default()),
    }
}

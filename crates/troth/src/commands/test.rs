use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use troth_engine::{Audit, Project, Results};
use troth_evidence::{Diagnostic, Exit, Report};
use troth_report::{audit, terminal};

use super::{Outcome, watched};
use crate::output::Output;
use crate::selection::Selection;

/// Run every check that is written or can be derived, on the model and on each implementation
#[derive(Args)]
#[command(after_help = "Example:\n  troth test billing.troth --pattern refund --cases 100000")]
pub struct Test {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    feeding: Feeding,
    #[command(flatten)]
    showing: Showing,
}

impl Test {
    pub fn run(self, is_json: bool) -> Outcome {
        let started = Instant::now();
        let (project, options) = (Project::open(&self.selection.paths)?, self.selection.options());
        let (results, audit) = (self.feeding.read(&project)?, Audit::new(&project, &options));
        let report = audit.fed(watched(|observer| audit.run(observer)), results.as_ref());
        let output = self.showing.output(&audit, report, is_json, started);
        drop(audit);
        // The process ends next, so freeing a large program is wasted time.
        std::mem::forget(project);
        Ok(output)
    }
}

#[derive(Args)]
pub struct Feeding {
    /// Grade outputs that were produced elsewhere: {"python": {"name of a test": output}}
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
}

impl Feeding {
    pub fn read(&self, project: &Project) -> Result<Option<Results>, Diagnostic> {
        self.results.as_ref().map(|path| Results::read(project, path)).transpose()
    }
}

// How a run of the checks is judged and shown.
#[derive(Args)]
pub struct Showing {
    /// Fail on gaps too, such as a claim that nothing checks
    #[arg(long)]
    strict: bool,
    /// List every check, however many there are
    #[arg(long, short)]
    verbose: bool,
    /// Add what is proved, tested and assumed of each function and claim
    #[arg(long)]
    trust_report: bool,
}

impl Showing {
    pub fn output(&self, audit: &Audit, mut report: Report, is_json: bool, started: Instant) -> Output {
        let exit = report.exit(self.strict);
        let mut text = if is_json { String::new() } else { self.text(&report, exit, started) };
        if self.trust_report {
            let trust = audit.trust(&report);
            report.add_section("trust", &trust);
            text += &format!("\n{}", audit::trust(&trust));
        }
        Output { report, text, exit }
    }

    fn text(&self, report: &Report, exit: Exit, started: Instant) -> String {
        let text = terminal::checks(&report.checks, self.verbose) + &terminal::failures(&report.checks);
        text + &terminal::notes(&report.notes) + &closing(report, exit, started)
    }
}

/// The last line of a run of the checks.
pub fn closing(report: &Report, exit: Exit, started: Instant) -> String {
    match exit {
        Exit::NothingToCheck => "nothing to check: no check is written, derived or selected\n".into(),
        _ => terminal::summary(&report.summary, started.elapsed()),
    }
}

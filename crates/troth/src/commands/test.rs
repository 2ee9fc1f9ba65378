use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use troth_engine::{Audit, Options, Project, Results};
use troth_evidence::{Diagnostic, Exit, Report};
use troth_report::{audit, terminal};

use super::{Outcome, watched};
use crate::measures::Measures;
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
    #[command(flatten)]
    measures: Measures,
    /// Only checks that a change concerns, from this commit or range to the working tree [default: HEAD]
    #[arg(long, value_name = "RANGE", num_args = 0..=1, default_missing_value = "HEAD")]
    changed: Option<String>,
}

impl Test {
    pub fn run(self, is_json: bool) -> Outcome {
        let started = Instant::now();
        let project = Project::open(&self.selection.paths)?;
        let options = Options {
            surveys: self.measures.are_wanted(),
            covers_code: self.measures.covers(),
            ..self.selection.options()
        };
        let (results, mut audit) = (self.feeding.read(&project)?, Audit::new(&project, &options));
        if let Some(range) = &self.changed {
            audit.narrow_to_changes(&self.selection.paths, range)?;
        }
        let report = audit.fed(watched(|observer| audit.run(observer)), results.as_ref());
        let mut output = self.showing.output(&audit, report, is_json, started);
        self.measures.add_to(&mut output, &audit, self.showing.strict, self.showing.verbose)?;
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

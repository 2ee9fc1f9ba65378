use std::time::Instant;

use clap::Args;
use troth_engine::Project;
use troth_evidence::{Exit, Report};
use troth_report::{Progress, terminal};

use super::Outcome;
use crate::output::Output;
use crate::selection::Selection;

/// Run every check that is written or can be derived, on the model and on each implementation
#[derive(Args)]
#[command(after_help = "Example:\n  troth test billing.troth --pattern refund --cases 100000")]
pub struct Test {
    #[command(flatten)]
    selection: Selection,
    /// Fail on gaps too, such as a claim that nothing checks
    #[arg(long)]
    strict: bool,
    /// List every check, however many there are
    #[arg(long, short)]
    verbose: bool,
}

impl Test {
    pub fn run(self, is_json: bool) -> Outcome {
        let started = Instant::now();
        let project = Project::open(&self.selection.paths)?;
        let progress = Progress::default();
        let report = troth_engine::test(&project, &self.selection.options(), &|event| progress.observe(event));
        // The process ends next, so freeing a large program is wasted time.
        std::mem::forget(project);
        let exit = report.exit(self.strict);
        let text = if is_json { String::new() } else { self.text(&report, exit, started) };
        Ok(Output { report, text, exit })
    }

    fn text(&self, report: &Report, exit: Exit, started: Instant) -> String {
        let mut text = terminal::checks(&report.checks, self.verbose) + &terminal::failures(&report.checks);
        text.extend(report.notes.iter().map(|note| format!("\nnote: {note}\n")));
        match exit {
            Exit::NothingToCheck => text + "nothing to check: no check is written, derived or selected\n",
            _ => text + &terminal::summary(&report.summary, started.elapsed()),
        }
    }
}

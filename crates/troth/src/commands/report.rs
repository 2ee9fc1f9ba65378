use std::path::PathBuf;

use clap::Args;
use troth_evidence::Report;
use troth_report::{strength, terminal};

use super::Outcome;
use crate::output::Output;
use crate::showing::Showing;

/// Show a saved report again, or write it in another format
#[derive(Args)]
#[command(after_help = "Example:\n  troth report results.json --html report.html")]
pub struct Show {
    /// What `--json` printed
    file: PathBuf,
    #[command(flatten)]
    showing: Showing,
}

impl Show {
    pub fn run(self) -> Outcome {
        self.showing.reported(|| Ok(shown(Report::read(&self.file)?, &self.showing)))
    }
}

pub fn shown(report: Report, showing: &Showing) -> Output {
    let mut text = showing.rows(&report) + "\n" + &terminal::counts(&report.summary, true) + "\n";
    text += &terminal::notes(&report.objections());
    text.extend(report.coverage().map(|coverage| strength::coverage(&coverage, showing.verbose)));
    text.extend(report.mutation().map(|mutation| strength::mutation(&mutation, showing.verbose)));
    Output::of(report.strict_if(showing.strict), text)
}

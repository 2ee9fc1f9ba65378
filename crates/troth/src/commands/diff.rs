use std::path::PathBuf;

use clap::Args;
use troth_engine::Project;
use troth_evidence::{Exit, Report};
use troth_report::{audit, terminal};

use super::Outcome;
use crate::output::Output;

/// Say how the meaning of specs has changed since a git revision
#[derive(Args)]
#[command(after_help = "Example:\n  troth diff main billing.troth")]
pub struct Diff {
    revision: String,
    /// Specs, or folders of them [default: the project]
    paths: Vec<PathBuf>,
    /// Fail too on what was removed, and on changes whose effect is unknown
    #[arg(long)]
    strict: bool,
}

impl Diff {
    pub fn run(self) -> Outcome {
        let project = Project::open(&self.paths)?;
        let mut report = Report::new(Vec::new(), project.warnings.clone());
        let Some(changes) = troth_engine::diff(&project, &self.paths, &self.revision, &mut report)? else {
            let text = "nothing to compare: there is no `.troth` file here\n".into();
            return Ok(Output { report, text, exit: Exit::NothingToCheck });
        };
        report.add_section("changes", &changes);
        let is_red = changes.iter().any(|found| found.change.is_red() || (self.strict && found.change.is_gap()));
        let text = audit::changes(&changes) + &terminal::notes(&report.notes);
        Ok(Output { report, text, exit: if is_red { Exit::Red } else { Exit::Clean } })
    }
}

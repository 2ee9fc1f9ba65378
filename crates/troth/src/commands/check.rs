use std::path::PathBuf;

use clap::Args;
use troth_engine::Project;
use troth_evidence::Exit;
use troth_report::style::counted;

use super::Outcome;
use crate::output::Output;

/// Find the mistakes in specs, and run nothing
#[derive(Args)]
#[command(after_help = "Example:\n  troth check specs/")]
pub struct Check {
    /// Specs, or folders of them [default: the project]
    paths: Vec<PathBuf>,
}

impl Check {
    pub fn run(self) -> Outcome {
        let project = Project::open(&self.paths)?;
        let (text, exit) = match project.program.modules.len() as u64 {
            0 => ("nothing to check: there is no spec here\n".into(), Exit::NothingToCheck),
            specs => (format!("no errors in {}\n", counted(specs, "spec")), Exit::Clean),
        };
        Ok(Output { text, exit, ..project.warnings.into() })
    }
}

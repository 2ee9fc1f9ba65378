use std::path::PathBuf;

use clap::Args;
use troth_evidence::{Diagnostic, Report, shard};

use super::Outcome;
use super::report::shown;
use crate::showing::Showing;

/// Join the reports of a run's shards into the one that a single machine would have made
#[derive(Args)]
#[command(after_help = "Example:\n  troth merge shard-*.json --junit results.xml")]
pub struct Merge {
    /// What `--shard K/N --json` printed, for every K
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    showing: Showing,
}

impl Merge {
    pub fn run(self) -> Outcome {
        self.showing.reported(|| {
            let read = |path: &PathBuf| Ok((path.display().to_string(), Report::read(path)?));
            let reports = self.files.iter().map(read).collect::<Result<_, Diagnostic>>()?;
            Ok(shown(shard::merge(reports)?, &self.showing))
        })
    }
}

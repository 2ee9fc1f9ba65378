use std::time::Instant;

use clap::Args;
use troth_engine::{Audit, Language, Project, Targets};
use troth_report::{matrix, terminal};

use super::{Outcome, watched};
use crate::output::Output;
use crate::selection::Selection;
use crate::showing::{Feeding, closing};

/// Show every check on every target, side by side
#[derive(Args)]
#[command(after_help = "Example:\n  troth conform pricing.troth --all-targets")]
pub struct Conform {
    #[command(flatten)]
    selection: Selection,
    /// Run these targets too, even where --results has outputs for them
    #[arg(long, value_name = "TARGETS", value_delimiter = ',', conflicts_with = "mode")]
    run: Vec<Language>,
    #[command(flatten)]
    feeding: Feeding,
    /// Fail on gaps too, such as a target that did not run
    #[arg(long)]
    strict: bool,
}

impl Conform {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let (project, mut options) = (Project::open(&self.selection.paths)?, self.selection.options());
        let results = self.feeding.read(&project)?;
        options.fed =
            results.iter().flat_map(|results| results.languages()).filter(|fed| !self.run.contains(fed)).collect();
        match &mut options.targets {
            Targets::Named(named) | Targets::All(named) => named.extend(self.run),
            targets @ Targets::Bound => *targets = Targets::Declared(self.run),
            Targets::None | Targets::Declared(_) => {}
        }
        let audit = Audit::new(&project, &options);
        let report = audit.fed(watched(|observer| audit.run(observer)), results.as_ref()).strict_if(self.strict);
        let text = matrix::matrix(&report.checks) + &matrix::findings(&report.checks) + &terminal::notes(&report.notes);
        let text = text + &closing(&report, started);
        Ok(Output::of(report, text))
    }
}

use clap::Args;
use troth_engine::{Audit, Options, Project};
use troth_report::{audit, terminal};

use super::{Outcome, watched};
use crate::output::Output;
use crate::selection::Selection;

/// Say, for each function and claim, what is proved, what is tested and what is assumed
#[derive(Args)]
#[command(after_help = "Example:\n  troth trust billing.troth")]
pub struct Trust {
    #[command(flatten)]
    selection: Selection,
    /// Fail on gaps too, such as a claim that nothing checks
    #[arg(long)]
    strict: bool,
}

impl Trust {
    pub fn run(self) -> Outcome {
        let project = Project::open(&self.selection.paths)?;
        let options = Options { proves: true, ..self.selection.options() };
        let audit = Audit::new(&project, &options);
        let mut report = watched(|observer| audit.run(observer));
        let trust = audit.trust(&report);
        report.add_section("trust", &trust);
        let text = audit::trust(&trust) + &terminal::failures(&report.checks) + &terminal::notes(&report.notes);
        Ok(Output::of(report.strict_if(self.strict), text))
    }
}

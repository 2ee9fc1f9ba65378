use clap::Args;
use troth_engine::{Audit, Options, Project, Targets};
use troth_evidence::Exit;
use troth_report::{strength, terminal};

use super::{Outcome, watched};
use crate::output::Output;
use crate::selection::Selection;

/// Show whether each condition has been seen to change its decision's outcome
#[derive(Args)]
#[command(after_help = "Example:\n  troth mcdc access.troth --strict")]
pub struct Mcdc {
    #[command(flatten)]
    selection: Selection,
    /// Fail unless every condition is shown
    #[arg(long)]
    strict: bool,
    /// List every decision, however many there are
    #[arg(long, short)]
    verbose: bool,
}

impl Mcdc {
    pub fn run(self) -> Outcome {
        let project = Project::open(&self.selection.paths)?;
        let options = Options { surveys: true, targets: Targets::None, ..self.selection.options() };
        let audit = Audit::new(&project, &options);
        let report = watched(|observer| audit.run(observer));
        let text = terminal::failures(&report.checks);
        let mut output = Output::of(report, text);
        if output.allows_a_score() {
            let mcdc = audit.mcdc(true);
            if self.strict && mcdc.shown < mcdc.total {
                output.exit = Exit::Red;
            }
            output.add("mcdc", &mcdc, strength::mcdc(&mcdc, self.verbose));
        }
        Ok(output)
    }
}

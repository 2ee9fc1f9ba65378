use clap::Args;
use troth_engine::{Audit, Options, Requirements};
use troth_evidence::{Exit, Status};
use troth_report::{strength, terminal};

use super::{Outcome, watched};
use crate::output::Output;
use crate::selection::Selection;

/// Trace each requirement to its code, its checks and their results
#[derive(Args)]
#[command(after_help = "A path may also be a Markdown file of requirements.\n\nExample:\n  troth assurance --strict")]
pub struct Assurance {
    #[command(flatten)]
    selection: Selection,
    /// Fail on a requirement that nothing checks
    #[arg(long)]
    strict: bool,
}

impl Assurance {
    pub fn run(self) -> Outcome {
        let (project, written) = Requirements::open(&self.selection.paths)?;
        let options = Options { surveys: true, ..self.selection.options() };
        let audit = Audit::new(&project, &options);
        let report = watched(|observer| audit.run(observer));
        let requirements = audit.assure(&report, &written)?;
        let exit = match requirements.iter().map(|requirement| requirement.status).max() {
            _ if report.exit() == Exit::Red => Exit::Red,
            None | Some(Status::NotApplicable) => Exit::NothingToCheck,
            Some(Status::Unverified) if self.strict => Exit::Red,
            Some(_) => Exit::Clean,
        };
        let mut output = Output { text: terminal::failures(&report.checks), exit, report };
        output.add("requirements", &requirements, strength::assurance(&requirements));
        Ok(output)
    }
}

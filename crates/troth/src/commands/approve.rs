use std::path::PathBuf;

use clap::Args;
use troth_engine::Project;
use troth_evidence::git::Git;
use troth_evidence::{Diagnostic, Exit};
use troth_report::audit;

use super::Outcome;
use crate::output::Output;
use crate::signing::Signing;

/// Record in the ledger that you have read specs as they are now, and stand behind them
#[derive(Args)]
#[command(after_help = "Example:\n  troth approve billing.troth --sign ~/.ssh/id_ed25519")]
pub struct Approve {
    /// Specs, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Sign off this one `verify by review`, and not the rest of the spec
    #[arg(long, value_name = "TEXT")]
    review: Option<String>,
    /// Who approves, as `Name <address>` [default: git's user]
    #[arg(long, value_name = "PERSON")]
    by: Option<String>,
    #[command(flatten)]
    signing: Signing,
}

impl Approve {
    pub fn run(self) -> Outcome {
        let project = Project::open(&self.paths)?;
        let by = self.by.or_else(|| Git { root: &project.root }.user()).filter(|by| !by.trim().is_empty());
        let by = by.ok_or_else(|| {
            Diagnostic::error("usage", "an approval needs the name of who gives it")
                .with_help("give `--by \"Name <address>\"`, or set git's user.name and user.email")
        })?;
        let key = self.signing.key(&project.root)?;
        let approved = troth_engine::approve(&project, &by, self.review.as_deref(), key.as_deref())?;
        let (text, exit) = match &approved[..] {
            [] => ("nothing to approve: there is no `.troth` file here\n".into(), Exit::NothingToCheck),
            _ => (audit::approved(&approved, &by), Exit::Clean),
        };
        let mut output = Output { text, exit, ..project.warnings.into() };
        output.report.add_section("approvals", &approved);
        Ok(output)
    }
}

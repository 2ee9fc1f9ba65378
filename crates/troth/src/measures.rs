//! The flags that measure how good the checks are.

use std::path::PathBuf;

use clap::Args;
use troth_engine::Audit;
use troth_evidence::{Diagnostic, store};
use troth_report::{lcov, strength};

use crate::commands::watched;
use crate::output::Output;

#[derive(Args)]
pub struct Measures {
    /// Make small mistakes in the model, and report those that no check notices
    #[arg(long)]
    mutate: bool,
    /// Do not look for the test that would kill each surviving mutant
    #[arg(long, requires = "mutate")]
    no_killing_inputs: bool,
    /// Report what the checks leave uncovered
    #[arg(long)]
    coverage: bool,
    /// Write line and branch coverage to this file, as LCOV
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
}

impl Measures {
    pub fn are_wanted(&self) -> bool {
        self.mutate || self.covers()
    }

    pub fn covers(&self) -> bool {
        self.coverage || self.lcov.is_some()
    }

    pub fn require_replaceable(&self) -> Result<(), Diagnostic> {
        self.lcov.iter().try_for_each(|path| store::require_replaceable(path, lcov::MARK, "an LCOV file"))
    }

    pub fn add_to(&self, output: &mut Output, audit: &Audit, is_verbose: bool) -> Result<(), Diagnostic> {
        if self.covers() {
            let coverage = audit.coverage(&output.report);
            if let Some(path) = &self.lcov {
                let written = store::write(path, lcov::tracefile(&coverage.files).as_bytes());
                written.map_err(|cause| Diagnostic::unwritable(path, cause))?;
            }
            output.add("coverage", &coverage, strength::coverage(&coverage, is_verbose));
        }
        if self.mutate && output.allows_a_score() {
            let mutation = watched(|observer| audit.mutate(!self.no_killing_inputs, observer));
            output.add("mutation", &mutation, strength::mutation(&mutation, is_verbose));
        }
        output.exit = output.report.exit();
        Ok(())
    }
}

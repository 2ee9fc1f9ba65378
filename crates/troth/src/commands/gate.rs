use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use troth_engine::{Audit, Base, Options, Project};
use troth_evidence::{Exit, Status};
use troth_report::{audit, terminal};

use super::{Outcome, watched};
use crate::output::Output;
use crate::reports::Reports;

/// Prove everything afresh, and enforce `[policy]` in troth.toml
#[derive(Args)]
#[command(after_help = "Example:\n  troth gate --base origin/main")]
pub struct Gate {
    /// Specs, or folders of them [default: the project]
    paths: Vec<PathBuf>,
    /// The branch or commit that the change starts from [default: none, so that everything counts as changed]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Whose signatures count [default: `allowed_signers` in troth.toml]
    #[arg(long, value_name = "FILE")]
    allowed_signers: Option<PathBuf>,
    /// Threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    reports: Reports,
}

impl Gate {
    pub fn run(self) -> Outcome {
        self.reports.of(false, || self.rule())
    }

    fn rule(&self) -> Outcome {
        let mut project = Project::open(&self.paths)?;
        let base = self.base.as_ref().map(|revision| Base::find(&project, revision)).transpose()?;
        project.config.harden(base.as_ref());
        let options = Options { proves: true, distrusts_cache: true, jobs: self.jobs, ..Options::default() };
        let audit = Audit::new(&project, &options);
        let gate = troth_engine::Gate::new(&audit, &self.paths, base, self.allowed_signers.as_deref());
        let mut report = watched(|observer| audit.run(observer));
        let rulings = gate.rule(&report)?;
        report.add_section("policy", &rulings);
        let exit = if rulings.iter().all(|ruling| ruling.status == Status::Pass) { report.exit() } else { Exit::Red };
        let text =
            terminal::failures(&report.checks) + &terminal::notes(&report.notes) + &audit::rulings(&rulings, exit);
        Ok(Output { report, text, exit })
    }
}

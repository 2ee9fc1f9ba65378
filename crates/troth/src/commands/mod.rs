//! A file for each command: its flags, and what it does with them.

mod approve;
mod assurance;
mod build;
mod check;
mod conform;
mod diff;
mod emit;
mod fuzz;
mod gate;
mod ledger;
mod mcdc;
mod prove;
mod run;
mod test;
mod trust;
mod verify;

use clap::Subcommand;
use troth_engine::Observer;
use troth_report::Progress;

use crate::output::Output;

/// Either way there is something to print. An error only gets there sooner.
type Outcome = Result<Output, Output>;

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Run(run::Run),
    Test(test::Test),
    Conform(conform::Conform),
    Emit(emit::Emit),
    Build(build::Build),
    Fuzz(fuzz::Fuzz),
    Mcdc(mcdc::Mcdc),
    Assurance(assurance::Assurance),
    Prove(prove::Prove),
    Verify(verify::Verify),
    Trust(trust::Trust),
    Diff(diff::Diff),
    Approve(approve::Approve),
    Ledger(ledger::Ledger),
    Gate(gate::Gate),
}

impl Command {
    /// With `is_json`, no text is made.
    pub fn run(self, is_json: bool) -> Output {
        let outcome = match self {
            Command::Check(command) => command.run(),
            Command::Run(command) => command.run(),
            Command::Test(command) => command.run(is_json),
            Command::Conform(command) => command.run(),
            Command::Emit(command) => command.run(),
            Command::Build(command) => command.run(is_json),
            Command::Fuzz(command) => command.run(is_json),
            Command::Mcdc(command) => command.run(),
            Command::Assurance(command) => command.run(),
            Command::Prove(command) => command.run(is_json),
            Command::Verify(command) => command.run(),
            Command::Trust(command) => command.run(),
            Command::Diff(command) => command.run(),
            Command::Approve(command) => command.run(),
            Command::Ledger(command) => command.run(),
            Command::Gate(command) => command.run(),
        };
        outcome.unwrap_or_else(|early| early)
    }
}

/// Shows progress while `work` runs.
pub fn watched<T>(work: impl FnOnce(Observer) -> T) -> T {
    let progress = Progress::default();
    work(&|event| progress.observe(event))
}

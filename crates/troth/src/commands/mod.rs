//! A file for each command: its flags, and what it does with them.

mod approve;
mod assurance;
mod build;
mod check;
mod completions;
mod conform;
mod convert;
mod diff;
mod emit;
mod fmt;
mod fuzz;
mod gate;
mod generate;
mod init;
mod ledger;
mod lsp;
mod mcdc;
mod mcp;
mod merge;
mod prove;
mod report;
mod run;
mod test;
mod trust;
mod verify;

use clap::Subcommand;
use troth_engine::Observer;
use troth_report::Progress;

use crate::output::Output;

/// Either way there is something to print. An error only gets there sooner.
pub type Outcome = Result<Output, Output>;

#[derive(Subcommand)]
pub enum Command {
    Init(init::Init),
    Check(check::Check),
    Fmt(fmt::Fmt),
    Convert(convert::Convert),
    Run(run::Run),
    Test(test::Test),
    Conform(conform::Conform),
    Emit(emit::Emit),
    Build(build::Build),
    Fuzz(fuzz::Fuzz),
    Generate(generate::Generate),
    Mcdc(mcdc::Mcdc),
    Assurance(assurance::Assurance),
    Prove(prove::Prove),
    Verify(verify::Verify),
    Trust(trust::Trust),
    Diff(diff::Diff),
    Approve(approve::Approve),
    Ledger(ledger::Ledger),
    Gate(gate::Gate),
    Report(report::Show),
    Merge(merge::Merge),
    Lsp(lsp::Lsp),
    Mcp(mcp::Mcp),
    Completions(completions::Completions),
}

impl Command {
    /// With `is_json`, no text is made.
    pub fn run(self, is_json: bool) -> Output {
        let outcome = match self {
            Command::Init(command) => command.run(),
            Command::Fmt(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Convert(command) => command.run(),
            Command::Run(command) => command.run(),
            Command::Test(command) => command.run(is_json),
            Command::Conform(command) => command.run(),
            Command::Emit(command) => command.run(),
            Command::Build(command) => command.run(is_json),
            Command::Fuzz(command) => command.run(is_json),
            Command::Generate(command) => command.run(),
            Command::Mcdc(command) => command.run(),
            Command::Assurance(command) => command.run(),
            Command::Prove(command) => command.run(is_json),
            Command::Verify(command) => command.run(),
            Command::Trust(command) => command.run(),
            Command::Diff(command) => command.run(),
            Command::Approve(command) => command.run(),
            Command::Ledger(command) => command.run(),
            Command::Gate(command) => command.run(),
            Command::Report(command) => command.run(),
            Command::Merge(command) => command.run(),
            Command::Lsp(command) => command.run(),
            Command::Mcp(command) => command.run(),
            Command::Completions(command) => command.run(),
        };
        outcome.unwrap_or_else(|early| early)
    }
}

/// Shows progress while `work` runs.
pub fn watched<T>(work: impl FnOnce(Observer) -> T) -> T {
    let progress = Progress::default();
    work(&|event| progress.observe(event))
}

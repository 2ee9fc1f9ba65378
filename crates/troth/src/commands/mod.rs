//! A file for each command: its flags, and what it does with them.

mod check;
mod run;
mod test;

use clap::Subcommand;

use crate::output::Output;

/// Either way there is something to print. An error only gets there sooner.
type Outcome = Result<Output, Output>;

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Run(run::Run),
    Test(test::Test),
}

impl Command {
    /// With `is_json`, no text is made.
    pub fn run(self, is_json: bool) -> Output {
        let outcome = match self {
            Command::Check(command) => command.run(),
            Command::Run(command) => command.run(),
            Command::Test(command) => command.run(is_json),
        };
        outcome.unwrap_or_else(|early| early)
    }
}

//! The `troth` command.

mod asking;
mod commands;
mod measures;
mod output;
mod recorded;
mod reports;
mod selection;
mod showing;
mod signing;

use std::process::ExitCode;

use clap::Parser;
use troth_evidence::Diagnostic;

use commands::Command;
use output::Output;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Write the requirement once. Run it as a test. Prove that every implementation still matches.
#[derive(Parser)]
#[command(name = "troth", version, after_help = "Example:\n  troth test billing.troth")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object in place of text
    #[arg(long, global = true)]
    json: bool,
}

fn main() -> ExitCode {
    let wants_json = || std::env::args_os().any(|argument| argument == "--json");
    match Cli::try_parse() {
        Ok(Cli { command, json }) => troth_engine::with_deep_stack(|| command.run(json).print(json)),
        Err(error) if error.use_stderr() && wants_json() => {
            let message = error.to_string();
            Output::from(vec![Diagnostic::error("usage", message.trim_start_matches("error: ").trim_end())]).print(true)
        }
        Err(error) => error.exit(),
    }
}

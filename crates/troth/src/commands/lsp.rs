use clap::Args;
use troth_evidence::Diagnostic;

use super::Outcome;

/// Serve an editor over the Language Server Protocol
#[derive(Args)]
#[command(after_help = "Example, as the command in an editor's settings:\n  troth lsp")]
pub struct Lsp {
    /// Speak on standard input and output, as it always does
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Outcome {
        if let Err(cause) = troth_editor::serve() {
            eprintln!("{}", troth_report::terminal::diagnostics(&[Diagnostic::error("protocol", cause.to_string())]));
            std::process::exit(1);
        }
        // The protocol's own thread still holds standard output, so there is no report to print.
        std::process::exit(0)
    }
}

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Outcome;
use crate::output::Output;

/// Print the script that lets a shell complete Troth's commands
#[derive(Args)]
#[command(after_help = "Example:\n  troth completions bash > ~/.local/share/bash-completion/completions/troth")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        let (mut script, mut output) = (Vec::new(), Output::from(Vec::new()));
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "troth", &mut script);
        let script = String::from_utf8_lossy(&script);
        output.add("script", &script, script.to_string());
        Ok(output)
    }
}

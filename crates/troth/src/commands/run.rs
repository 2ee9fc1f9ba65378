use std::path::PathBuf;

use clap::Args;
use troth_engine::{Asking, Called, Options, Project, Targets};
use troth_evidence::{Exit, Kind};
use troth_report::style::{BAD, paint, safe};
use troth_report::terminal;

use super::Outcome;
use crate::output::Output;

/// Run a spec's shadows, then call one of its functions on the model
#[derive(Args)]
#[command(after_help = "Example:\n  troth run billing.troth fee Standard 31")]
pub struct Run {
    file: PathBuf,
    #[arg(default_value = "main")]
    function: String,
    /// Values in their JSON form; strings, dates and variants need no quotes
    #[arg(allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// Leave out the shadows of imported files
    #[arg(long)]
    root_shadows_only: bool,
    /// Let the function ask a language model
    #[arg(long)]
    live: bool,
}

impl Run {
    pub fn run(self) -> Outcome {
        let Run { file, function, arguments, root_shadows_only, live } = self;
        let project = Project::open(&[file])?;
        let options =
            Options { kinds: vec![Kind::Shadow], targets: Targets::None, root_shadows_only, ..Options::default() };
        let mut report = troth_engine::test(&project, &options, &|_| ());
        if report.exit() == Exit::Red {
            let text =
                format!("{}\n`{function}` was not run: a shadow does not hold\n", terminal::failures(&report.checks));
            return Ok(Output { report, text, exit: Exit::Red });
        }
        let options = Options { asking: if live { Asking::Live } else { Asking::Replay }, ..options };
        let (text, exit) = match troth_engine::call(&project, &options, &function, &arguments)? {
            Called::Returned { source, json } => {
                report.add_section("result", &json);
                (source.lines().map(|line| format!("{line}\n")).collect(), Exit::Clean)
            }
            Called::Faulted { message, stack } => {
                report.add_section("fault", &serde_json::json!({ "message": message, "stack": stack }));
                let lines: Vec<_> = message.lines().map(safe).collect();
                (format!("{}: {}\n{}", paint(BAD, "fault"), lines.join("\n"), terminal::stack(&stack)), Exit::Red)
            }
        };
        Ok(Output { report, text, exit })
    }
}

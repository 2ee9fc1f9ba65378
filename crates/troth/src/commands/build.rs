use std::time::Instant;

use clap::Args;
use troth_engine::{Audit, Options, Project};
use troth_evidence::Exit;

use super::emit::{self, Emit};
use super::{Outcome, watched};
use crate::showing::Showing;

/// Run every check, on the emitted code too, and write that code if none fails
#[derive(Args)]
#[command(after_help = "Example:\n  troth build --out src/generated")]
pub struct Build {
    #[command(flatten)]
    emit: Emit,
    #[command(flatten)]
    showing: Showing,
}

impl Build {
    pub fn run(self, is_json: bool) -> Outcome {
        self.showing.reported(|| self.build(is_json))
    }

    fn build(&self, is_json: bool) -> Outcome {
        let started = Instant::now();
        let project = Project::open(&self.emit.paths)?;
        let emission = self.emit.plan(&project)?;
        let options = Options { targets: self.emit.targets(), ships: true, ..Options::default() };
        let audit = Audit::new(&project, &options);
        let mut output = self.showing.output(watched(|observer| audit.run(observer)), is_json, started);
        if output.exit == Exit::Clean {
            return emit::write(emission, output);
        }
        output.text += "nothing was written\n";
        Ok(output)
    }
}

use std::path::PathBuf;

use clap::Args;
use troth_engine::Project;

use super::Outcome;
use crate::output::Output;

/// Print a ThunderLang, ThinkLang, NanoLang, MVL or Carotene file as Troth
#[derive(Args)]
#[command(after_help = "Example:\n  troth convert enroll.thunder > enroll.troth")]
pub struct Convert {
    file: PathBuf,
}

impl Convert {
    pub fn run(self) -> Outcome {
        let (source, warnings) = Project::convert(&self.file)?;
        let mut output = Output::from(warnings);
        output.add("source", &source, source.clone());
        Ok(output)
    }
}

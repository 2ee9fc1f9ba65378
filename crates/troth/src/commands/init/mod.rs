use std::path::{Path, PathBuf};

use clap::Args;
use troth_engine::{Config, relative};
use troth_evidence::{Diagnostic, store};
use troth_report::style::safe;

use super::Outcome;
use super::fmt::formatted;
use crate::output::Output;

const SETTINGS: &str = "# This file marks the root of a Troth project. Every setting is optional.\n";

/// Start a project, with an example or with a draft spec of your code
#[derive(Args)]
#[command(after_help = "Example:\n  troth init --from src/billing.py")]
pub struct Init {
    /// Where to put it
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Draft types, signatures and bindings from this Python or TypeScript file, which is read and not run
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

impl Init {
    pub fn run(self) -> Outcome {
        let (name, text) = match &self.from {
            None => ("shipping.troth".into(), include_str!("shipping.troth").into()),
            Some(code) => (code.with_extension("troth").file_name().unwrap_or_default().to_owned(), self.draft(code)?),
        };
        let spec = self.folder.join(name);
        if spec.symlink_metadata().is_ok() {
            return Err(Diagnostic::unwritable(&spec, "it exists already").into());
        }
        let mut files = vec![(spec, text)];
        let is_in_a_project = troth_engine::absolute(&self.folder).ancestors().any(|up| up.join(Config::FILE).exists());
        files.extend((!is_in_a_project).then(|| (self.folder.join(Config::FILE), SETTINGS.into())));
        let mut written = Vec::new();
        for (path, text) in files {
            store::write(&path, text.as_bytes()).map_err(|cause| Diagnostic::unwritable(&path, cause))?;
            written.push(path.strip_prefix(".").unwrap_or(&path).display().to_string());
        }
        let list: String = written.iter().map(|name| format!("wrote {}\n", safe(name))).collect();
        let mut output = Output::from(Vec::new());
        let folder = (self.folder != Path::new(".")).then(|| self.folder.display().to_string());
        let next =
            troth_engine::shell_words(&Vec::from_iter(["troth".into(), "test".into()].into_iter().chain(folder)));
        output.add("written", &written, format!("{list}next: {next}\n"));
        Ok(output)
    }

    fn draft(&self, code: &Path) -> Result<String, Vec<Diagnostic>> {
        code.metadata().map_err(|cause| Diagnostic::unreadable(code, cause))?;
        let text = troth_targets::draft(code, &relative(&self.folder, code).to_string_lossy());
        formatted(
            Path::new("the draft"),
            &text.map_err(|cause| Diagnostic::error("cannot-draft", cause).in_file(code))?,
        )
    }
}

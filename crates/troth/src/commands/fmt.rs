use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use troth_engine::{Project, placed, read_spec};
use troth_evidence::{Diagnostic, Exit, store};
use troth_report::style::{counted, safe};
use troth_syntax::Sources;

use super::Outcome;
use crate::output::Output;

/// Lay out specs in the standard way
#[derive(Args)]
#[command(after_help = "Example:\n  troth fmt --check specs/")]
pub struct Fmt {
    /// Specs, or folders of them, or `-` for standard input [default: the project]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if a spec would change
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn run(self) -> Outcome {
        if self.paths == [Path::new("-")] {
            return self.filter();
        }
        let mut specs = Project::specs(&self.paths)?;
        specs.retain(|path| !troth_engine::is_foreign(path));
        let (mut changed, mut errors) = (Vec::new(), Vec::new());
        for path in &specs {
            match self.format_file(path) {
                Ok(has_changed) => {
                    changed.extend(has_changed.then(|| path.strip_prefix(".").unwrap_or(path).display().to_string()))
                }
                Err(found) => errors.extend(found),
            }
        }
        let mut output = Output::from(errors);
        let verb = if self.check { "would change" } else { "changed" };
        let list: String = changed.iter().map(|name| format!("{verb} {}\n", safe(name))).collect();
        output.add(
            "changed",
            &changed,
            format!("{list}{} of {} {verb}\n", changed.len(), counted(specs.len() as u64, "spec")),
        );
        if output.exit == Exit::Clean && self.check && !changed.is_empty() {
            output.exit = Exit::Red;
        }
        Ok(if specs.is_empty() { Output { exit: Exit::NothingToCheck, ..output } } else { output })
    }

    fn filter(&self) -> Outcome {
        let (mut text, name) = (String::new(), Path::new("<input>"));
        io::stdin().read_to_string(&mut text).map_err(|cause| Diagnostic::unreadable(name, cause))?;
        let (new, mut output) = (formatted(name, &text)?, Output::from(Vec::new()));
        match self.check {
            true if new != text => output.exit = Exit::Red,
            true => {}
            false => output.add("text", &new.clone(), new),
        }
        Ok(output)
    }

    fn format_file(&self, path: &Path) -> Result<bool, Vec<Diagnostic>> {
        let old = read_spec(path).map_err(|cause| Diagnostic::unreadable(path, cause))?;
        let new = formatted(path, &old)?;
        if new != old && !self.check {
            replace(path, &new).map_err(|cause| Diagnostic::unwritable(path, cause))?;
        }
        Ok(new != old)
    }
}

pub fn formatted(path: &Path, text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut sources = Sources::default();
    let file = sources.add(Some(path.into()), text.into());
    let mark = &text[..text.len() - sources[file].text.len()];
    let new = troth_syntax::format(file, &sources[file].text);
    new.map(|new| mark.to_owned() + &new).map_err(|errors| placed(&sources, &errors).collect())
}

/// A link stays a link, and the file keeps its permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let (path, permissions) = (path.canonicalize()?, path.metadata()?.permissions());
    if permissions.readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    store::write(&path, text.as_bytes())?;
    fs::set_permissions(path, permissions)
}

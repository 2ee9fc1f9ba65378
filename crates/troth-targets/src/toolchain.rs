//! Finding and running compilers and interpreters.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::{Ended, Settings, Shell};

/// A language's runtime or compiler is not installed. The message says how to get it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct MissingToolchain(pub String);

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

/// Where `PATH` would have this program, in order.
pub fn on_path(name: impl AsRef<Path>) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter_map(|folder| std::path::absolute(folder.join(&name)).ok()).collect()
}

/// A path inside the folder that an environment variable names.
pub fn under(variable: &str, relative: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|folder| !folder.is_empty()).map(|folder| Path::new(&folder).join(relative))
}

/// A program named as a shell would take it: a bare name is looked up on `PATH`.
pub fn named(program: &Path, folder: &Path) -> Option<PathBuf> {
    let candidates = if program.components().count() > 1 { vec![folder.join(program)] } else { on_path(program) };
    candidates.into_iter().find(|path| is_executable(path))
}

/// Runs a tool to its end. Gives its standard output, or on failure the start of all that it printed.
pub fn run(command: &mut Command, settings: &Settings) -> Result<String, String> {
    const LINES_SHOWN: usize = 30;
    let (program, seconds) = (Path::new(command.get_program()).display().to_string(), settings.build_seconds);
    let ended = Shell::new().and_then(|shell| shell.finish(command, Duration::from_secs_f64(seconds)));
    let Ended { status, output, errors } = ended.map_err(|error| format!("cannot run {program}: {error}"))?;
    let what = match status {
        Some(status) if status.success() => return Ok(output),
        Some(status) => format!("{program} failed ({status}):"),
        None => format!(
            "{program} took more than {seconds} s; to allow more, set `build_seconds` for this target in troth.toml"
        ),
    };
    Err([&*what]
        .into_iter()
        .chain(errors.lines().chain(output.lines()).take(LINES_SHOWN))
        .collect::<Vec<_>>()
        .join("\n"))
}

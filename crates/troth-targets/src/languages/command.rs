//! Any program that speaks the protocol.

use std::path::{Path, PathBuf};

use super::{Job, Launch, Support, installation};
use crate::toolchain;

pub const SUPPORT: Support = Support {
    extensions: &[],
    // The shell stands in for a toolchain: each binding names its own program.
    candidates: |_| vec![PathBuf::from("/bin/sh")],
    install: "a POSIX shell",
    version_argument: None,
    imports: None,
    build,
};

fn build(job: &Job) -> Result<Launch, String> {
    let line = job.loads.first().map_or("", |load| &load.function.module);
    let words = shlex::split(line).ok_or_else(|| format!("the command `{line}` has an unclosed quote"))?;
    let (name, arguments) = words.split_first().ok_or("the command is empty")?;
    let program = toolchain::named(Path::new(name), job.folder)
        .ok_or_else(|| format!("there is no program `{name}`, or it is not executable"))?;
    let sources: Vec<_> = words
        .iter()
        .filter_map(|word| job.folder.join(word).canonicalize().ok())
        .filter(|path| path.is_file())
        .collect();
    Ok(Launch {
        readable: sources.iter().cloned().chain([installation(&program)]).collect(),
        program,
        arguments: arguments.iter().map(Into::into).collect(),
        sources,
        is_command: true,
        ..Launch::default()
    })
}

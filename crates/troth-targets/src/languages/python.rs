//! Python, in the project's own environment.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Job, Launch, Support, WorkerFiles};
use crate::cache::{self, Facts, files_with_extension, has_extension};
use crate::draft::Outline;
use crate::imports::{Imports, Meanings, offered};
use crate::toolchain::{self, on_path, under};

pub const SUPPORT: Support = Support {
    extensions: &["py"],
    candidates,
    install: "Python 3.9 or later",
    version_argument: Some("--version"),
    imports: Some(Imports { homes, meanings }),
    build,
};

const WORKER: WorkerFiles = worker_files!("python":
    "main.py", "probe.py", "troth_worker/context.py", "troth_worker/coverage.py",
    "troth_worker/__init__.py", "troth_worker/arguments.py", "troth_worker/calls.py",
    "troth_worker/clock.py", "troth_worker/hints.py", "troth_worker/loading.py", "troth_worker/logs.py",
    "troth_worker/problems.py",
    "troth_worker/results.py", "troth_worker/scalars.py", "troth_worker/serve.py", "troth_worker/slots.py",
    "troth_worker/spec.py", "troth_worker/wire.py"
);

fn candidates(folder: &Path) -> Vec<PathBuf> {
    let nearby =
        folder.ancestors().flat_map(|folder| [".venv", "venv"].map(|name| folder.join(name).join("bin/python")));
    under("VIRTUAL_ENV", "bin/python")
        .into_iter()
        .chain(nearby)
        .chain(on_path("python3"))
        .chain(on_path("python"))
        .collect()
}

/// The folders that `loading.py` puts on `sys.path` for a file.
fn homes(job: &Job, file: Option<&Path>) -> Vec<PathBuf> {
    let above = || file.into_iter().flat_map(|file| file.ancestors().skip(1));
    let sources = above().filter(|folder| folder.ends_with("src") && folder.starts_with(job.root));
    let own = sources.chain(above().find(|folder| !folder.join("__init__.py").exists())).map(PathBuf::from);
    own.chain(job.paths.iter().cloned()).chain([job.root.join("src"), job.root.into(), job.folder.into()]).collect()
}

fn meanings(homes: &[PathBuf]) -> Meanings {
    let is_module = |path: &PathBuf| has_extension(path, "py") || !files_with_extension(path, "py").is_empty();
    offered(homes, |home| cache::entries(home).into_iter().filter(is_module).collect())
}

fn build(job: &Job) -> Result<Launch, String> {
    let chosen_by = ["PYENV_VERSION", "ASDF_PYTHON_VERSION", "PYTHONUSERBASE", "HOME"].map(env::var_os);
    let import_path = env::var_os("PYTHONPATH").map(|paths| {
        let absolute = env::split_paths(&paths).filter_map(|path| std::path::absolute(path).ok());
        env::join_paths(absolute).unwrap_or_default()
    });
    let build = job.build(WORKER, &(job.folder, chosen_by, &import_path), |folder| probe(job, folder))?;
    let [interpreter, user_base, ..] = &build.facts.readable[..] else {
        return Err(format!("{} did not describe itself", job.runtime.display()));
    };
    let mut environment = vec![("PYTHONHASHSEED", "0".into()), ("PYTHONUTF8", "1".into())];
    environment.push(("PYTHONUSERBASE", user_base.into()));
    if job.settings.overhears {
        environment.extend(["PYTHONUNBUFFERED", "TROTH_OVERHEARS"].map(|name| (name, "1".into())));
    }
    environment.extend(import_path.map(|paths| ("PYTHONPATH", paths)));
    let mut launch = Launch::new(interpreter.clone(), vec!["-B".into(), build.folder.join("main.py").into()], build);
    // The user base is only a name for where packages are; the rest of it (~/.local) stays closed.
    launch.readable.remove(1);
    Ok(Launch { environment, ..launch })
}

pub fn outline(file: &Path) -> Result<Outline, String> {
    const SCRIPT: WorkerFiles = worker_files!("python": "outline.py");
    let here = std::path::absolute(".").map_err(|cause| cause.to_string())?;
    let settings = &crate::Settings::default();
    let python = super::toolchain(crate::Language::Python, settings, &here).map_err(|it| it.0)?;
    // Isolated, so that no file of the project can stand in for a module that the script imports.
    let printed = toolchain::run(Command::new(python).args(["-I", "-c", SCRIPT[0].1]).arg(file), settings)?;
    serde_json::from_str(&printed).map_err(|cause| cause.to_string())
}

/// Asks the interpreter where it really is, since a version manager's shim is slow, and compiles the worker.
fn probe(job: &Job, folder: &Path) -> Result<Facts, String> {
    let answer =
        toolchain::run(Command::new(job.runtime).arg(folder.join("probe.py")).current_dir(job.folder), job.settings)?;
    let mut facts: Facts = serde_json::from_str(answer.lines().last().unwrap_or_default())
        .map_err(|_| format!("{} is not a Python interpreter", job.runtime.display()))?;
    let local_choices =
        job.folder.ancestors().flat_map(|up| [".python-version", ".tool-versions"].map(|name| up.join(name)));
    let global_choice = job.runtime.ancestors().nth(2).map(|manager| manager.join("version"));
    facts.watched.extend(local_choices.chain(global_choice));
    Ok(facts)
}

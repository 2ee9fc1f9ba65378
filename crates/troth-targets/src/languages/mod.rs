//! What differs between languages: where the toolchain is, and how to build a worker.

/// The files of a worker, as `(name, text)`.
macro_rules! worker_files {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/workers/", $folder, "/", $name)))),+]
    };
}

mod command;
mod companions;
mod csharp;
mod go;
mod java;
mod python;
mod typescript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::cache::{self, Build, Facts, has_extension};
use crate::draft::Outline;
use crate::imports::Imports;
use crate::protocol::{Hooks, Load, Reference};
use crate::toolchain::{self, MissingToolchain};
use crate::{Language, Settings};

type WorkerFiles = &'static [(&'static str, &'static str)];

pub struct Support {
    /// The endings that mark a reference as a file.
    pub extensions: &'static [&'static str],
    /// Where the toolchain may be for a spec in this folder, best first.
    pub candidates: fn(&Path) -> Vec<PathBuf>,
    /// What to install when it is in none of those places.
    pub install: &'static str,
    pub version_argument: Option<&'static str>,
    /// `None` where code imports by path.
    pub imports: Option<Imports>,
    pub build: fn(&Job) -> Result<Launch, String>,
}

pub fn support(language: Language) -> &'static Support {
    match language {
        Language::Python => &python::SUPPORT,
        Language::TypeScript => &typescript::SUPPORT,
        Language::Java => &java::SUPPORT,
        Language::Go => &go::SUPPORT,
        Language::CSharp => &csharp::SUPPORT,
        Language::Command | Language::Http => &command::SUPPORT,
    }
}

/// Finds the program that runs a language's code in a project, without starting it.
pub fn toolchain(language: Language, settings: &Settings, root: &Path) -> Result<PathBuf, MissingToolchain> {
    find_runtime(language, settings, root, root)
}

/// What a Python or TypeScript file offers.
pub(crate) fn outline(file: &Path) -> Result<(Language, Outline), String> {
    let is_its_own = |&it: &Language| support(it).extensions.iter().any(|end| has_extension(file, end));
    match [Language::Python, Language::TypeScript].into_iter().find(is_its_own) {
        Some(language @ Language::Python) => Ok((language, python::outline(file)?)),
        Some(language) => Ok((language, typescript::outline(file)?)),
        None => Err("a draft can be made only from Python or TypeScript".into()),
    }
}

pub fn find_runtime(
    language: Language,
    settings: &Settings,
    root: &Path,
    folder: &Path,
) -> Result<PathBuf, MissingToolchain> {
    let (support, name) = (support(language), language.name());
    let setting = format!("`runtime` under [targets.{name}] in troth.toml");
    if let Some(runtime) = &settings.runtime {
        return toolchain::named(runtime, root).ok_or_else(|| {
            MissingToolchain(format!("there is no program {}, which is the {setting}", runtime.display()))
        });
    }
    (support.candidates)(folder).into_iter().find(|path| toolchain::is_executable(path)).ok_or_else(|| {
        MissingToolchain(format!("no {name} toolchain was found: install {}, or set {setting}", support.install))
    })
}

/// Bindings that are to share a worker.
pub struct Job<'a> {
    pub runtime: &'a Path,
    pub settings: &'a Settings,
    pub root: &'a Path,
    /// The folder of their spec.
    pub folder: &'a Path,
    pub cache: &'a Path,
    /// The `paths` setting, made absolute.
    pub paths: &'a [PathBuf],
    pub hooks: &'a Hooks,
    pub loads: &'a [&'a Load],
}

impl Job<'_> {
    /// Every function that the worker may be asked for.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let bound = self.loads.iter().flat_map(|load| std::iter::once(&load.function).chain(&load.receiver));
        bound.chain(&self.hooks.setup).chain(&self.hooks.reset)
    }

    /// The files that those functions are in, each once.
    pub fn files(&self) -> Vec<PathBuf> {
        distinct(self.references().filter_map(|reference| reference.file.clone()))
    }

    /// A cached build that starts from the worker's files, and depends on the toolchain and on `key`.
    fn build(
        &self,
        worker: WorkerFiles,
        key: &impl std::hash::Hash,
        make: impl FnOnce(&Path) -> Result<Facts, String>,
    ) -> Result<Build, String> {
        cache::build(self.cache, &(self.runtime, self.paths, worker, key), |folder| {
            worker.iter().try_for_each(|(name, text)| cache::write(&folder.join(name), text))?;
            let mut facts = make(folder)?;
            facts.watched.push(self.runtime.to_owned());
            Ok(facts)
        })
    }
}

/// How to start a worker.
#[derive(Default)]
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, OsString)>,
    pub readable: Vec<PathBuf>,
    /// The user's source files and build settings, as far as the build knows them.
    pub sources: Vec<PathBuf>,
    /// A `command` runs in its spec's folder and speaks on standard input and output.
    pub is_command: bool,
}

impl Launch {
    fn new(program: PathBuf, arguments: Vec<OsString>, build: Build) -> Self {
        let settings = build.facts.settings();
        let Facts { mut sources, mut readable, .. } = build.facts;
        sources.extend(settings);
        readable.push(build.folder);
        Self { program, arguments, readable, sources, ..Self::default() }
    }
}

fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// The folder that a program is installed in: the one above its `bin`.
fn installation(program: &Path) -> PathBuf {
    let program = program.canonicalize().unwrap_or_else(|_| program.to_owned());
    let folder = program.parent().unwrap_or(&program);
    let above = folder.parent().filter(|above| folder.ends_with("bin") && !crate::sandbox::is_personal(above));
    above.unwrap_or(folder).to_owned()
}

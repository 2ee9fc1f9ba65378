//! `troth emit`: the files that a project's models become, and writing them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use troth_emit::{LANGUAGES, Module, Request};
use troth_evidence::{Diagnostic, store};
use troth_sema::program::{FunctionKind, Language};
use troth_syntax::{FileId, Span};

use crate::{Project, Targets};

/// The folder under the project's root, the Java package and the C# namespace, unless others are named.
pub const GENERATED: &str = "generated";

/// Files that are ready to be written.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Emission {
    pub files: Vec<EmittedFile>,
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct EmittedFile {
    pub target: &'static str,
    pub spec: String,
    pub path: PathBuf,
    #[serde(skip)]
    text: String,
}

impl Emission {
    /// Each language gets a folder of its own under `out`. Nothing is written yet.
    pub fn plan(
        project: &Project,
        targets: &Targets,
        out: Option<&Path>,
        package: &str,
    ) -> Result<Emission, Vec<Diagnostic>> {
        let chosen = || project.program.modules.iter().filter(|module| project.is_chosen(module.file));
        let usage = |message: &str, help: &str| Err(vec![Diagnostic::error("usage", message).with_help(help)]);
        if !troth_emit::is_package(package) {
            return usage(&format!("`{package}` cannot name a package"), "write it like `com.example.rules`");
        }
        if let Some(other) = [Language::Command, Language::Http].into_iter().find(|&other| targets.names(other)) {
            return usage(
                &format!("no code can be emitted for `{}`", other.name()),
                "name python, typescript, java, csharp or go",
            );
        }
        if chosen().count() > 0
            && !LANGUAGES.iter().any(|&language| chosen().any(|module| targets.emits(language, module)))
        {
            return usage("no target is named", "add `--target python`, or `targets python` to the spec");
        }
        let out = out.map_or_else(|| project.root.join(GENERATED), Path::to_owned);
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for language in LANGUAGES {
            let specs = chosen().filter(|module| targets.emits(language, module)).map(|module| module.file);
            for (spec, module) in modules(project, language, package, specs) {
                let functions = module.refusals.into_iter().map(|(id, reason)| (project.program[id].span, reason));
                errors.extend(module.refused_types.into_iter().chain(functions).map(|(name, reason)| {
                    at(
                        project,
                        name,
                        Diagnostic::error("cannot-emit", refusal(project.sources.text(name), language, &reason)),
                    )
                }));
                let path = out.strip_prefix(".").unwrap_or(&out).join(language.name()).join(&module.path);
                files.push(EmittedFile {
                    target: language.name(),
                    spec: project.sources.name(spec),
                    path,
                    text: module.text,
                });
            }
        }
        errors.extend(files.iter().filter_map(EmittedFile::clash));
        if errors.is_empty() { Ok(Emission { files, warnings: left_out(project) }) } else { Err(errors) }
    }

    pub fn write(&self) -> Result<(), Diagnostic> {
        self.files.iter().try_for_each(|file| write_if_changed(&file.path, &file.text))
    }
}

impl EmittedFile {
    /// Only an earlier translation of the same spec may be replaced.
    fn clash(&self) -> Option<Diagnostic> {
        let is_own = store::read_text(&self.path).is_ok_and(|old| old.lines().next() == self.text.lines().next());
        (self.path.exists() && !is_own).then(|| {
            let message = format!("it is in the way, and was not emitted from {}", self.spec);
            Diagnostic::error("would-overwrite", message)
                .in_file(&self.path)
                .with_help("move it, or choose another `--out`")
        })
    }
}

/// Leaves a file's time alone where it can, so that no build is redone for nothing.
pub(crate) fn write_if_changed(path: &Path, text: &str) -> Result<(), Diagnostic> {
    if std::fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    store::write(path, text.as_bytes()).map_err(|cause| Diagnostic::unwritable(path, cause))
}

pub(crate) fn refusal(name: &str, language: Language, reason: &str) -> String {
    format!("`{name}` cannot be emitted as {}: {reason}", language.name())
}

/// A module for each of these specs that declares something.
pub(crate) fn modules(
    project: &Project,
    language: Language,
    package: &str,
    specs: impl Iterator<Item = FileId>,
) -> Vec<(FileId, Module)> {
    let Project { program, sources, .. } = project;
    let stem = |file: FileId| {
        Path::new(&project.spec_name(file)).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    };
    let letters = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let mut stems = BTreeMap::<_, u32>::new();
    program.modules.iter().for_each(|module| *stems.entry(letters(&stem(module.file))).or_default() += 1);
    let (mut taken, index) = (BTreeSet::new(), &troth_emit::Index::of(program));
    let emit = |file: FileId| {
        let (spec, mut name) = (&project.spec_name(file), stem(file));
        if stems[&letters(&name)] > 1 {
            name = Path::new(spec).with_extension("").to_string_lossy().into_owned();
        }
        while !taken.insert(letters(&name)) {
            name += " 2";
        }
        Some((
            file,
            troth_emit::emit(&Request { program, sources, index, file, spec, language, name: &name, package })?,
        ))
    };
    specs.filter_map(emit).collect()
}

/// The functions that have no code to emit.
fn left_out(project: &Project) -> Vec<Diagnostic> {
    let functions = &project.program.functions;
    let bodiless = functions.iter().filter(|function| function.lacks_body() && function.kind != FunctionKind::Hole);
    let bodiless = bodiless.map(|function| (function.span, "has no body"));
    let generic = project.program.modules.iter().flat_map(|module| &module.generic_functions);
    let unused = generic.filter(|&&name| functions.iter().all(|function| function.span != name));
    let all = bodiless.chain(unused.map(|&name| (name, "is generic and nothing calls it")));
    let warning = |(name, reason): (Span, &str)| {
        let message = format!("`{}` {reason}, so it is left out", project.sources.text(name));
        at(project, name, Diagnostic::warning("not-emitted", message))
    };
    all.filter(|(name, _)| project.is_chosen(name.file)).map(warning).collect()
}

fn at(project: &Project, place: Span, diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic { file: Some(project.sources.name(place.file)), line: Some(project.sources.line(place)), ..diagnostic }
}

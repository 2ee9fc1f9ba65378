//! A project: its settings, and its specs compiled.

mod config;
mod files;
mod fills;
mod formats;
mod http;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use troth_evidence::Diagnostic;
use troth_evidence::store::State;
use troth_sema::Compilation;
use troth_sema::program::Program;
use troth_syntax::{FileId, Sources, Span};

pub use config::Config;
pub use files::{absolute, folders, is_spec, relative};
pub(crate) use fills::{Candidates, Slot, is_fill, unbindable};
use formats::{compile, compile_filled};
pub use http::Http;

/// More diagnostics than this are counted but not drawn.
const MOST_RENDERED: usize = 50;

pub struct Project {
    /// The folder of the nearest `troth.toml`, or else the current one, as a path from the current one.
    pub root: PathBuf,
    pub config: Config,
    pub sources: Sources,
    pub program: Program,
    pub warnings: Vec<Diagnostic>,
    /// The specs that were asked for come first among the sources. The rest are there because these need them.
    chosen: u32,
    /// From before any file was read.
    pub(crate) opened: SystemTime,
    pub(crate) slots: Vec<Slot>,
    /// The folder of any [`Candidates`], which stands in for the root wherever something is written.
    scratch: Option<PathBuf>,
    /// Of each source, once they are asked for.
    names_and_digests: Vec<[OnceLock<String>; 2]>,
}

impl Project {
    /// Compiles the specs at `paths`, which are files or folders, or with none the whole project.
    pub fn open(paths: &[PathBuf]) -> Result<Project, Vec<Diagnostic>> {
        Project::open_in(Path::new("."), paths)
    }

    /// Looks for the project from `start` rather than from the current folder, which `paths` still start from.
    pub(crate) fn open_in(start: &Path, paths: &[PathBuf]) -> Result<Project, Vec<Diagnostic>> {
        let project = Project::draft(start, paths, &mut read_spec)?.finish()?;
        let program = &project.program;
        let has_invariant =
            program.checks.iter().any(|check| check.function.is_some_and(|id| program.sequence(id).is_some()));
        if paths.is_empty() || !has_invariant {
            return Ok(project);
        }
        // An invariant is about every action that can reach its state, whichever spec that is in.
        let loaded: Vec<_> = project.sources.iter().filter_map(|(_, file)| file.path.clone()).collect();
        let has_actions =
            |spec: &Path| read_spec(spec).is_ok_and(|text| text.split_whitespace().any(|word| word == "action"));
        match &project.importers(&loaded, has_actions)?[..] {
            [] => Ok(project),
            others => Project::draft_with(start, paths, others, &mut read_spec, None)?.finish(),
        }
    }

    /// Compiles what `read` gives for each file, such as an editor's unsaved text.
    pub fn draft(
        start: &Path,
        paths: &[PathBuf],
        read: &mut dyn FnMut(&Path) -> io::Result<String>,
    ) -> Result<Draft, Vec<Diagnostic>> {
        Project::draft_with(start, paths, &[], read, None)
    }

    /// `others` are compiled too, though their own checks are not asked for.
    pub(crate) fn draft_with(
        start: &Path,
        paths: &[PathBuf],
        others: &[PathBuf],
        read: &mut dyn FnMut(&Path) -> io::Result<String>,
        candidates: Option<&Candidates>,
    ) -> Result<Draft, Vec<Diagnostic>> {
        let opened = SystemTime::now();
        let (root, config) = config::find(start, paths).map_err(|error| vec![error])?;
        let mut warnings = Vec::new();
        let whole = [root.clone()];
        let mut specs = files::specs(if paths.is_empty() { &whole } else { paths }, &mut warnings)?;
        let chosen = specs.len() as u32;
        specs.extend_from_slice(others);
        let mut compilation = compile(&specs, &root, read);
        // `verify by test` and `covers` may name something in any spec of the project.
        if !paths.is_empty() && looks_further(&compilation) {
            specs.extend(files::specs(&whole, &mut Vec::new())?);
            let wider = compile(&specs, &root, read);
            if wider.program.is_some() || !looks_further(&wider) {
                compilation = wider;
            } else {
                specs.truncate(chosen as usize + others.len());
            }
        }
        let mut slots = Vec::new();
        if let Some(program) = compilation.program.as_ref().filter(|program| !program.holes.is_empty()) {
            slots = fills::slots(program, &compilation.sources);
            let filled =
                fills::fill(&mut slots, program, candidates, |fills| compile_filled(&specs, &root, read, fills))?;
            compilation = filled.unwrap_or(compilation);
        }
        let scratch = candidates.map(|candidates| candidates.scratch.into());
        Ok(Draft { root, config, compilation, warnings, chosen, opened, slots, scratch })
    }

    /// The specs that were asked for, and then every other one of the project that imports one of them.
    pub(crate) fn with_importers(&self) -> Result<Vec<PathBuf>, Vec<Diagnostic>> {
        let specs: Vec<_> = self.chosen_files().flat_map(|file| self.sources[file].path.clone()).collect();
        let importers = self.importers(&specs, |_| true)?;
        Ok([specs, importers].concat())
    }

    /// The project's other specs that are `wanted` and import one of `specs`.
    fn importers(&self, specs: &[PathBuf], wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Vec<Diagnostic>> {
        let specs: BTreeSet<_> = specs.iter().map(|spec| absolute(spec)).collect();
        let imports = |other: &PathBuf| {
            let mut imports = false;
            compile(std::slice::from_ref(other), &self.root, &mut |path| {
                imports |= specs.contains(&absolute(path));
                read_spec(path)
            });
            imports
        };
        let all = files::specs(std::slice::from_ref(&self.root), &mut Vec::new())?;
        Ok(all
            .into_iter()
            .filter(|other| !specs.contains(&absolute(other)) && wanted(other) && imports(other))
            .collect())
    }

    /// The root of the project that the current folder is in.
    pub fn root_here() -> Result<PathBuf, Diagnostic> {
        config::find(Path::new("."), &[]).map(|(root, _)| root)
    }

    /// The specs at `paths`, or with none those of the whole project.
    pub fn specs(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Vec<Diagnostic>> {
        let whole = if paths.is_empty() { vec![Project::root_here()?] } else { paths.to_vec() };
        files::specs(&whole, &mut Vec::new())
    }

    pub(crate) fn allowed_signers(&self) -> Option<PathBuf> {
        self.config.evidence.allowed_signers.as_ref().map(|path| self.root.join(path))
    }

    pub fn state(&self) -> State {
        State::of(self.scratch.as_ref().unwrap_or(&self.root))
    }

    /// Whether this is one of the specs that were asked for.
    pub(crate) fn is_chosen(&self, file: FileId) -> bool {
        file.0 < self.chosen
    }

    pub(crate) fn chosen_files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.chosen).map(FileId)
    }

    /// A spec's path from the root.
    pub(crate) fn spec_name(&self, file: FileId) -> String {
        let [name, _] = &self.names_and_digests[file.0 as usize];
        name.get_or_init(|| self.name_within(self.sources.name(file).as_ref())).clone()
    }

    /// Of a spec's text, whatever its line ends.
    pub(crate) fn digest(&self, file: FileId) -> &str {
        let [_, digest] = &self.names_and_digests[file.0 as usize];
        digest.get_or_init(|| troth_evidence::digest::of_text(&self.sources[file].text))
    }

    /// The folder that paths at this place in a spec are relative to.
    pub(crate) fn folder(&self, span: Span) -> &Path {
        self.sources[span.file].path.as_deref().and_then(Path::parent).unwrap_or(&self.root)
    }

    /// A name for a file that is the same from any folder and on any machine.
    pub fn name_within(&self, path: &Path) -> String {
        files::relative(&self.root, path).to_string_lossy().into_owned()
    }
}

/// A project that may not compile.
pub struct Draft {
    pub root: PathBuf,
    pub compilation: Compilation,
    config: Config,
    warnings: Vec<Diagnostic>,
    chosen: u32,
    opened: SystemTime,
    slots: Vec<Slot>,
    scratch: Option<PathBuf>,
}

impl Draft {
    pub fn finish(self) -> Result<Project, Vec<Diagnostic>> {
        let Draft { root, compilation, config, mut warnings, chosen, opened, slots, scratch } = self;
        let Compilation { sources, diagnostics, program, .. } = compilation;
        warnings.extend(placed(&sources, &diagnostics));
        let Some(program) = program else { return Err(warnings) };
        let names_and_digests = sources.iter().map(|_| Default::default()).collect();
        Ok(Project { root, config, sources, program, warnings, chosen, opened, slots, scratch, names_and_digests })
    }
}

pub fn read_spec(path: &Path) -> io::Result<String> {
    let not_text = |_| io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8; save it with that encoding");
    String::from_utf8(std::fs::read(path)?).map_err(not_text)
}

fn looks_further(compilation: &Compilation) -> bool {
    compilation.diagnostics.iter().any(|found| matches!(found.code, "unknown-check" | "unknown-requirement"))
}

/// As a report holds them.
pub fn placed(sources: &Sources, found: &[troth_syntax::Diagnostic]) -> impl Iterator<Item = Diagnostic> {
    found.iter().enumerate().map(|(index, found)| place(sources, found, index < MOST_RENDERED))
}

fn place(sources: &Sources, found: &troth_syntax::Diagnostic, is_drawn: bool) -> Diagnostic {
    let position = sources[found.span.file].position(found.span.start);
    Diagnostic {
        severity: found.severity.name().into(),
        code: found.code.into(),
        message: found.message.clone(),
        file: Some(sources.name(found.span.file)),
        line: Some(position.line),
        column: Some(position.column),
        help: found.help.clone(),
        rendered: is_drawn.then(|| found.render(sources, true)),
    }
}

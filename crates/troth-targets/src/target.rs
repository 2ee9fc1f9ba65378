//! One language's bindings, built and ready to be called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use crate::coverage::{self, Covered, Seen};
use crate::languages::{self, Job};
use crate::program::Program;
use crate::protocol::{Hooks, Load, Reference};
use crate::toolchain::{self, MissingToolchain};
use crate::{Callable, Confinement, Grants, Language, Settings, Shape, Worker};

/// One language's bindings. Callables are known by their index in the list given to [`Target::prepare`].
#[derive(Clone)]
pub struct Target(pub(crate) Arc<Prepared>);

pub(crate) struct Prepared {
    pub language: Language,
    pub settings: Settings,
    pub programs: Vec<Program>,
    /// For each callable, where it runs or why it cannot.
    pub placements: Vec<Result<Placement, String>>,
    runtimes: BTreeSet<PathBuf>,
    /// From each worker that has closed.
    pub seen: Mutex<Vec<Seen>>,
    files: Mutex<BTreeSet<PathBuf>>,
}

#[derive(Clone)]
pub(crate) struct Placement {
    pub program: usize,
    pub load: Load,
}

/// What bindings must have in common to share a process.
#[derive(PartialEq)]
struct Compartment {
    folder: PathBuf,
    grants: Grants,
    command: Option<String>,
}

impl Target {
    /// Finds the toolchain and builds what has changed, under `cache`. A callable that does not build is blocked
    /// alone: [`Worker::status`] gives the cause.
    pub fn prepare(
        language: Language,
        shapes: &[Shape],
        callables: &[Callable],
        settings: &Settings,
        root: &Path,
        cache: &Path,
    ) -> Result<Self, MissingToolchain> {
        let (root, cache) = (&absolute(root), &absolute(cache));
        let paths: &Vec<_> = &settings.paths.iter().map(|path| absolute(&root.join(path))).collect();
        let loads: Vec<_> = callables.iter().enumerate().map(|(id, callable)| load(language, id, callable)).collect();
        let hooks = hooks(language, settings, root);
        let mut prepared = Prepared {
            language,
            settings: settings.clone(),
            programs: Vec::new(),
            // What has a `load` is placed below, or blocked by its hooks.
            placements: loads
                .iter()
                .map(|load| Err(load.clone().and(hooks.clone()).err().unwrap_or_default()))
                .collect(),
            runtimes: BTreeSet::new(),
            files: Mutex::default(),
            seen: Mutex::default(),
        };
        let compartment = |load: &Load| Compartment::of(language, &callables[load.id], settings);
        for (Compartment { folder, grants, .. }, loads) in &grouped(loads.iter().flatten(), compartment) {
            let is_sealed = settings.seal_on(folder).is_some();
            let runtime = &languages::find_runtime(language, settings, root, if is_sealed { root } else { folder })?;
            prepared.runtimes.insert(runtime.clone());
            if is_sealed {
                let (settings, hooks) =
                    (&Settings { env: BTreeMap::new(), ..settings.clone() }, &Hooks { setup: None, reset: None });
                let job = Job { runtime, settings, root: folder, folder, cache, paths: &[], hooks, loads };
                prepared.place(&job, shapes, &Grants::default());
            } else if let Ok(hooks) = &hooks {
                let job = Job { runtime, settings, root, folder, cache, paths, hooks, loads };
                let imports = languages::support(language).imports.as_ref();
                for loads in &imports.map_or_else(|| vec![loads.clone()], |imports| imports.agreeing(&job)) {
                    prepared.place(&Job { loads, ..job }, shapes, grants);
                }
            }
        }
        Ok(Self(Arc::new(prepared)))
    }

    /// A worker for one thread. Its processes start when they are first needed.
    pub fn connect(&self) -> Worker {
        Worker::new(Arc::clone(&self.0))
    }

    /// Whether an integer beyond ±(2^53 - 1) must be sent as a string. Otherwise it must be a number.
    pub fn quotes_large_integers(&self) -> bool {
        matches!(self.0.language, Language::TypeScript | Language::Command)
    }

    /// The weakest confinement of any binding.
    pub fn confinement(&self) -> Confinement {
        self.0.programs.iter().map(|program| program.sandbox.confinement()).max().unwrap_or(Confinement::InForce)
    }

    /// The bound source files and the local files that they import, in order. Python's are known only by loading
    /// them, so this starts a worker.
    pub fn files(&self) -> Vec<PathBuf> {
        if self.0.language == Language::Python {
            let mut worker = self.connect();
            (0..self.0.placements.len()).for_each(|callable| drop(worker.status(callable)));
        }
        self.0.files.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// By file, of the workers that have been dropped, if the settings [ask for it](Settings::cover).
    pub fn coverage(&self) -> BTreeMap<PathBuf, Covered> {
        coverage::merged(&self.0.seen.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// What the toolchain says its version is. This runs it. A `command` has none.
    pub fn version(&self) -> Option<String> {
        let argument = languages::support(self.0.language).version_argument?;
        let first_line = |runtime| {
            let printed = toolchain::run(Command::new(runtime).arg(argument), &self.0.settings).ok()?;
            printed.lines().next().map(str::to_owned)
        };
        self.0.runtimes.iter().map(first_line).collect::<Option<Vec<_>>>().map(|versions| versions.join(", "))
    }
}

impl Prepared {
    pub fn note_files(&self, files: impl IntoIterator<Item = PathBuf>) {
        self.files.lock().unwrap_or_else(PoisonError::into_inner).extend(files);
    }

    /// Builds one program for the job. If that fails, builds its parts, so that only the broken ones are blocked.
    fn place(&mut self, job: &Job, shapes: &[Shape], grants: &Grants) {
        self.note_files(job.files());
        let built = (languages::support(self.language).build)(job)
            .and_then(|launch| Program::new(self.language, launch, job, shapes, grants));
        match built {
            Ok(program) => {
                self.note_files(program.launch.sources.iter().cloned());
                for &load in job.loads {
                    self.placements[load.id] = Ok(Placement { program: self.programs.len(), load: load.clone() });
                }
                self.programs.push(program);
            }
            Err(cause) => match parts(job.loads) {
                parts if parts.len() > 1 => {
                    parts.iter().for_each(|loads| self.place(&Job { loads, ..*job }, shapes, grants))
                }
                _ => job.loads.iter().for_each(|load| self.placements[load.id] = Err(cause.clone())),
            },
        }
    }
}

/// Splits bindings by their files.
fn parts<'a>(loads: &[&'a Load]) -> Vec<Vec<&'a Load>> {
    let files =
        |load: &Load| [Some(&load.function), load.receiver.as_ref()].map(|one| one.map(|one| one.module.clone()));
    grouped(loads.iter().copied(), files).into_iter().map(|(_, loads)| loads).collect()
}

impl Compartment {
    fn of(language: Language, callable: &Callable, settings: &Settings) -> Self {
        Self {
            folder: absolute(&callable.folder),
            grants: settings.grants([&callable.name, &callable.reference]),
            command: (language == Language::Command).then(|| callable.reference.clone()),
        }
    }
}

pub(crate) fn grouped<'a, K: PartialEq>(
    loads: impl Iterator<Item = &'a Load>,
    key: impl Fn(&Load) -> K,
) -> Vec<(K, Vec<&'a Load>)> {
    let mut groups: Vec<(K, Vec<&Load>)> = Vec::new();
    for load in loads {
        let key = key(load);
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(load),
            None => groups.push((key, vec![load])),
        }
    }
    groups
}

fn absolute(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path)
}

fn reference(language: Language, text: &str, folder: &Path) -> Result<Reference, String> {
    match language {
        Language::Command => Ok(Reference { file: None, module: String::new(), name: text.to_owned() }),
        _ => Reference::parse(text, folder, languages::support(language).extensions),
    }
}

fn hooks(language: Language, settings: &Settings, root: &Path) -> Result<Hooks, String> {
    let table = format!("[targets.{}] in troth.toml", language.name());
    if settings.clock.is_some() && matches!(language, Language::Java | Language::CSharp | Language::Go) {
        return Err(format!("only Python and JavaScript can have a frozen clock; remove `clock` from {table}"));
    }
    let hook = |name: &str, text: &Option<String>| {
        let found = text.as_deref().map(|text| reference(language, text, root)).transpose();
        found.map_err(|cause| format!("`{name}` under {table}: {cause}"))
    };
    Ok(Hooks { setup: hook("setup", &settings.setup)?, reset: hook("reset", &settings.reset)? })
}

fn load(language: Language, id: usize, callable: &Callable) -> Result<Load, String> {
    let find = |text: &str| reference(language, text, &callable.folder);
    let function = match language {
        Language::Command => Reference { file: None, module: callable.reference.clone(), name: callable.name.clone() },
        _ => find(&callable.reference)?,
    };
    Ok(Load {
        id,
        function,
        receiver: callable.receiver.as_deref().map(find).transpose()?,
        parameters: callable.parameters.clone(),
        result: callable.result,
        fallible: callable.fallible,
        raises: callable.raises.clone(),
        within: callable.within,
        action: callable.is_action,
    })
}

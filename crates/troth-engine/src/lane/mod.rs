//! A lane is one language's implementations of a spec's functions.

mod agree;
mod context;
mod emitted;
mod link;
mod secrets;
mod service;
mod shapes;
mod wire;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use troth_evidence::Origin;
use troth_sema::program::{Binding, FunctionId, Language, Type};
use troth_targets::{Confinement, Covered, Settings, Target};

pub(crate) use agree::{Difference, difference};
pub(crate) use context::{Returns, methods};
pub(crate) use emitted::{GO_MODULE, uncallable};
pub(crate) use link::{Acted, Answer, Ending, Link};
pub(crate) use service::{Errand, Service};
pub(crate) use shapes::outcomes;

use crate::{Options, Project, Targets};

pub(crate) struct Lane<'p> {
    pub language: Language,
    pub origin: Origin,
    pub project: &'p Project,
    settings: Settings,
    /// Each function's place among the target's callables, and how it is reached.
    bindings: BTreeMap<FunctionId, (usize, Binding)>,
    /// Present where the code is emitted.
    translation: Option<emitted::Translation>,
    /// Present where the code is behind HTTP.
    pub service: Option<Service<'p>>,
    /// Built by the first thread that needs it. The error is why the whole lane is blocked.
    target: OnceLock<Result<Target, String>>,
}

impl<'p> Lane<'p> {
    /// The bound ones come first.
    pub fn all(project: &'p Project, options: &Options) -> Vec<Lane<'p>> {
        let is_wanted = |language: &Language| match &options.targets {
            Targets::None => false,
            Targets::Named(named) if !options.ships => named.contains(language),
            _ => true,
        };
        let mut bound: BTreeMap<Language, BTreeMap<_, _>> = BTreeMap::new();
        for function in project.program.function_ids() {
            for binding in project.program[function].bindings.iter().filter(|binding| is_wanted(&binding.language)) {
                let bindings = bound.entry(binding.language).or_default();
                bindings.insert(function, (bindings.len(), binding.clone()));
            }
        }
        let overhears =
            project.program.types.iter().any(|ty| matches!(ty, Type::Record(record) if record.secret().is_some()));
        let settings = |language| {
            let mut settings = Settings { overhears, seal: project.seal(), ..project.config.target(language) };
            options.covers_code.then(|| settings.cover(language));
            settings
        };
        let lane = |(language, bindings)| Lane {
            language,
            origin: Origin::Bound,
            project,
            settings: settings(language),
            bindings,
            service: (language == Language::Http).then(|| Service::new(&project.config.http)),
            translation: None,
            target: OnceLock::new(),
        };
        let emitted =
            troth_emit::LANGUAGES.into_iter().filter_map(|language| Lane::emitted(project, options, language));
        bound.into_iter().map(lane).chain(emitted).collect()
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.bindings.keys().copied()
    }

    pub fn runs(&self, function: FunctionId) -> bool {
        self.bindings.contains_key(&function)
    }

    pub fn binding(&self, function: FunctionId) -> &Binding {
        &self.bindings[&function].1
    }

    pub fn target(&self) -> Result<&Target, String> {
        let prepare = || {
            if self.service.is_some() {
                return Err("a service has no code to load".into());
            }
            let cache = self.project.state().prepare("builds");
            let cache = cache.map_err(|cause| format!("cannot write to the project's `.troth` folder: {cause}"))?;
            if let Some(translation) = &self.translation {
                return self.build_translation(translation, &cache);
            }
            let mut description = shapes::Description::new(&self.project.program);
            for (&function, (_, binding)) in &self.bindings {
                description.add(function, binding, self.project.code_folder(binding));
            }
            let shapes::Description { shapes, callables, .. } = description;
            Target::prepare(self.language, &shapes, &callables, &self.settings, &self.project.root, &cache)
                .map_err(|missing| missing.to_string())
        };
        self.target.get_or_init(prepare).as_ref().map_err(String::clone)
    }

    /// The bound files and the local files that they import, by their paths from the root.
    pub fn files(&self) -> Vec<String> {
        // A target knows its files by their real paths.
        let root = self.project.root.canonicalize().unwrap_or_else(|_| self.project.root.clone());
        let files = self.target().map(|target| target.files()).unwrap_or_default();
        files
            .iter()
            .filter(|file| file.is_file())
            .map(|file| crate::relative(&root, file).to_string_lossy().into())
            .collect()
    }

    /// Nothing, unless the options ask for it and the code has run.
    pub fn coverage(&self) -> BTreeMap<PathBuf, Covered> {
        self.target.get().and_then(|target| target.as_ref().ok()).map(Target::coverage).unwrap_or_default()
    }

    /// A bound lane of only these functions.
    pub fn part(&self, functions: &[FunctionId]) -> Lane<'p> {
        let bindings =
            functions.iter().enumerate().map(|(place, &id)| (id, (place, self.binding(id).clone()))).collect();
        Lane {
            settings: self.settings.clone(),
            bindings,
            service: self.service.as_ref().map(|_| Service::new(&self.project.config.http)),
            translation: None,
            target: OnceLock::new(),
            ..*self
        }
    }

    /// What a reader of the report should know about how this lane's code ran.
    pub fn warning(&self) -> Option<String> {
        let language = self.language.name();
        if let Some(service) = &self.service {
            return service.warning();
        }
        match self.target.get()?.as_ref().ok()?.confinement() {
            Confinement::InForce => None,
            Confinement::Off => Some(format!("{language} ran without the sandbox: troth.toml turns it off")),
            Confinement::Unavailable => Some(format!("{language} ran without the sandbox: this system has none")),
        }
    }
}

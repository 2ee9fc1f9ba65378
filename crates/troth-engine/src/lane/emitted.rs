//! A lane whose code is Troth's own translation of the model.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use troth_emit::Module;
use troth_evidence::{Origin, Status};
use troth_sema::program::{
    Binding, EnumKind, Function, FunctionId, FunctionKind, Language, Program, Seen, Type, TypeId,
};
use troth_sema::stable_hash;
use troth_targets::{Settings, Target};

use super::{Lane, shapes};
use crate::emission::{self, GENERATED};
use crate::{Options, Project, Targets};

/// Without these files, Go would take a folder for a part of the project's own module.
pub(crate) const GO_MODULE: [(&str, &str); 2] =
    [("go.mod", "module generated\n\ngo 1.22\n"), ("go.work", "go 1.22\n\nuse .\n")];

pub(super) struct Translation {
    modules: Vec<Module>,
    /// Under the project's state folder.
    folder: PathBuf,
    /// What a row reads when it cannot run.
    setback: Status,
    /// Why the language's toolchain cannot be used.
    missing: Option<String>,
    /// The functions that the language cannot say, each with the reason.
    refused: BTreeMap<FunctionId, String>,
    /// Those that no worker can call, each with the reason. Their callers still run them.
    unreachable: BTreeMap<FunctionId, String>,
}

impl<'p> Lane<'p> {
    pub(super) fn emitted(project: &'p Project, options: &Options, language: Language) -> Option<Lane<'p>> {
        let program = &project.program;
        let specs = program.modules.iter().filter(|module| options.targets.emits(language, module));
        let specs: Vec<_> = specs.map(|module| module.file).collect();
        if specs.is_empty() || options.fed.contains(&language) {
            return None;
        }
        let names: Vec<_> = specs.iter().map(|&spec| project.spec_name(spec)).collect();
        let key = stable_hash(names.iter().map(String::as_bytes));
        let is_bound = program
            .functions
            .iter()
            .flat_map(|function| &function.bindings)
            .any(|binding| binding.language == language);
        let may_skip = matches!(options.targets, Targets::All(_)) && !options.targets.names(language) && !is_bound;

        // What the project's own code needs around it is not for this code.
        let own = project.config.target(language);
        let runtime = troth_targets::toolchain(language, &own, &project.root);
        let Settings { call_seconds, load_seconds, build_seconds, memory_mb, sandbox, .. } = own;
        let sandbox = troth_targets::Grants { off: sandbox.off, ..Default::default() };
        let mut settings =
            Settings { call_seconds, load_seconds, build_seconds, memory_mb, sandbox, ..Settings::default() };
        settings.runtime = runtime.as_ref().ok().and_then(|path| std::path::absolute(path).ok());

        let mut translation = Translation {
            modules: emission::modules(project, language, GENERATED, specs.into_iter())
                .into_iter()
                .map(|(_, module)| module)
                .collect(),
            folder: format!("emitted/{}-{key:016x}", language.name()).into(),
            setback: if may_skip { Status::Unverified } else { Status::Blocked },
            missing: runtime.err().map(|missing| missing.to_string()),
            refused: BTreeMap::new(),
            unreachable: BTreeMap::new(),
        };
        let bindings = translation.bind(program, language);
        let (origin, translation) = (Origin::Emitted, Some(translation));
        Some(Lane {
            language,
            origin,
            project,
            settings,
            bindings,
            translation,
            service: None,
            target: OnceLock::new(),
        })
    }

    /// The functions that this language cannot say.
    pub fn refused(&self) -> Vec<FunctionId> {
        self.translation.iter().flat_map(|translation| translation.refused.keys().copied()).collect()
    }

    /// Whether the function gets a conformance check here.
    pub fn answers_for(&self, id: FunctionId) -> bool {
        let Some(Translation { refused, unreachable, .. }) = &self.translation else { return self.runs(id) };
        let function = &self.project.program[id];
        let is_exposed = function.public || function.kind == FunctionKind::Decision || !function.bindings.is_empty();
        is_exposed && (self.runs(id) || refused.contains_key(&id) || unreachable.contains_key(&id))
    }

    /// Why a check cannot run here, if it needs the `refused` function or is the conformance of the `compared` one.
    pub fn obstacle(&self, refused: Option<FunctionId>, compared: Option<FunctionId>) -> Option<(Status, String)> {
        let translation = self.translation.as_ref()?;
        let unreachable = compared.and_then(|function| translation.unreachable.get(&function));
        let cause = refused.map(|function| &translation.refused[&function]).or(translation.missing.as_ref());
        let (status, message) =
            unreachable.map(|why| (Status::Unverified, why)).or(cause.map(|why| (translation.setback, why)))?;
        Some((status, message.clone()))
    }

    pub(super) fn build_translation(
        &self,
        translation: &Translation,
        cache: &std::path::Path,
    ) -> Result<Target, String> {
        let folder = self.project.state().path(&translation.folder.to_string_lossy());
        let mut files: Vec<(&str, &str)> =
            translation.modules.iter().map(|module| (&*module.path, &*module.text)).collect();
        if self.language == Language::Go {
            files.extend(GO_MODULE);
        }
        for (path, text) in files {
            let path = folder.join(path);
            emission::write_if_changed(&path, text)
                .map_err(|error| format!("{}: {}", path.display(), error.message))?;
        }
        let mut description = shapes::Description::new(&self.project.program);
        for module in &translation.modules {
            description.begin(module);
            for (function, _) in module.functions.iter().filter(|(function, _)| self.runs(*function)) {
                description.add(*function, self.binding(*function), &folder);
            }
        }
        Target::prepare(self.language, &description.shapes, &description.callables, &self.settings, &folder, cache)
            .map_err(|missing| missing.to_string())
    }
}

impl Translation {
    /// Sorts the modules' functions into those that a worker can call, and the rest.
    fn bind(&mut self, program: &Program, language: Language) -> BTreeMap<FunctionId, (usize, Binding)> {
        let mut bindings = BTreeMap::new();
        for module in &self.modules {
            // Where a body is missing, the plan has its own word for that.
            let has_model = |id: FunctionId| program.reached_from([id]).iter().all(|&part| !program[part].lacks_body());
            for (id, reason) in module.refusals.iter().filter(|(id, _)| has_model(*id)) {
                self.refused.insert(*id, emission::refusal(&program[*id].name, language, reason));
            }
            for (id, name) in module.functions.iter().filter(|(id, _)| program[*id].kind != FunctionKind::Constant) {
                let function = &program[*id];
                if let Some(reason) = uncallable(program, function) {
                    self.unreachable
                        .insert(*id, format!("only its callers can run `{}` here, since it {reason}", function.name));
                    continue;
                }
                let reference = format!("./{}:{name}", module.path).into();
                let binding = Binding {
                    language,
                    reference,
                    receiver: None,
                    raises: Vec::new(),
                    within: None,
                    span: function.span,
                };
                bindings.insert(*id, (bindings.len(), binding));
            }
        }
        bindings
    }
}

/// Why a function's arguments or result cannot be written as JSON.
pub(crate) fn uncallable(program: &Program, function: &Function) -> Option<&'static str> {
    if function.parameters.iter().any(|parameter| parameter.mutable) {
        return Some("has a `var` parameter");
    }
    let is_option = |ty: TypeId| matches!(&program[ty], Type::Enum(option) if option.kind == EnumKind::Option);
    let mut types = Seen::of(function.parameter_locals().map(|local| local.ty).chain([function.result]));
    while let Some(ty) = types.take() {
        let parts = program[ty].contents();
        match program[ty] {
            Type::Function { .. } => return Some("takes or gives a function"),
            _ if is_option(ty) && (is_option(parts[0]) || parts[0] == TypeId::UNIT) => {
                return Some("takes or gives an `Option` whose `Some` could read as `None`");
            }
            _ => types.extend(parts),
        }
    }
    None
}

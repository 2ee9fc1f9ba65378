//! The run's solver, which is looked for only when a check first has a use for it.

use std::fs::File;
use std::sync::OnceLock;

use troth_evidence::{Diagnostic, Report, store};
use troth_solver::{DEFAULT_LIMIT, Missing, Z3};

use crate::{Options, Project};

pub(crate) struct Prover<'p> {
    project: &'p Project,
    options: &'p Options,
    found: OnceLock<Result<Z3, Missing>>,
    /// Why the queries are not being saved, though that was asked for.
    unsaved: OnceLock<Diagnostic>,
}

impl<'p> Prover<'p> {
    pub fn new(project: &'p Project, options: &'p Options) -> Prover<'p> {
        Prover { project, options, found: OnceLock::new(), unsaved: OnceLock::new() }
    }

    pub fn z3(&self) -> Option<&Z3> {
        self.found.get_or_init(|| self.find()).as_ref().ok()
    }

    fn find(&self) -> Result<Z3, Missing> {
        let settings = &self.project.config.solver;
        let mut z3 = Z3::find(settings.path.as_deref(), &self.project.root)?
            .with_limit(settings.limit.map_or(DEFAULT_LIMIT, u32::from));
        // Where the folder cannot be made, answers are only asked for again.
        if let Some(Ok(folder)) = (!self.options.distrusts_cache).then(|| self.project.state().prepare("solver")) {
            z3 = z3.with_cache(&folder);
        }
        if let Some(path) = &self.options.saved_queries {
            let create = |()| File::create(path).map_err(|cause| Diagnostic::unwritable(path, cause));
            match store::require_replaceable(path, "(reset)", "a file of queries").and_then(create) {
                Ok(file) => z3 = z3.with_dump(file),
                Err(error) => _ = self.unsaved.set(error),
            }
        }
        Ok(z3)
    }

    /// How the solver died, hung or talked nonsense in this run, if it did.
    pub fn breakdown(&self) -> Option<Diagnostic> {
        let z3 = self.found.get()?.as_ref().ok()?;
        let error =
            Diagnostic::error("broken-solver", format!("{}, so some questions went unanswered", z3.breakdown()?));
        Some(error.with_help(format!("check that {} is a working z3", z3.path().display())))
    }

    /// Why a solver that was asked for did less than it could have.
    pub fn shortfall(&self) -> Option<String> {
        match self.found.get()? {
            Err(missing @ Missing::NotAt(_)) => Some(missing.to_string()),
            _ => Some(self.breakdown()?.message),
        }
    }

    /// Tells the report what its reader should know about the solver.
    pub fn describe(&self, report: &mut Report) {
        if self.options.proves {
            self.z3();
        }
        match self.found.get() {
            Some(Ok(z3)) => {
                report.add_section("solver", &serde_json::json!({ "queries": z3.queries_sent() }));
                report.diagnostics.extend(self.breakdown().map(|it| Diagnostic { severity: "warning".into(), ..it }));
            }
            Some(Err(missing)) if self.options.proves => {
                report.notes.push(format!("only small domains were proved: {missing}"));
            }
            Some(Err(missing @ Missing::NotAt(_))) => report.notes.push(missing.to_string()),
            Some(Err(Missing::NotInstalled)) | None => {}
        }
        report.diagnostics.extend(self.unsaved.get().cloned());
    }
}

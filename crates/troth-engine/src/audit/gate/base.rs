//! The commit that a change starts from, and what keeps the change from making its own checks easier.

use std::path::PathBuf;

use troth_evidence::Diagnostic;
use troth_evidence::git::{Export, Git};
use troth_solver::DEFAULT_LIMIT;

use crate::audit::diff;
use crate::project::relative;
use crate::{Config, Project};

const LEAST_CASES: u64 = 1_000;

pub struct Base {
    pub(super) commit: String,
    pub(super) export: Export,
    pub(super) config: Config,
}

impl Base {
    pub fn find(project: &Project, revision: &str) -> Result<Base, Diagnostic> {
        let commit = Git { root: &project.root }.fork_point(revision)?;
        let export = diff::export(project, &commit)?;
        let file = export.root.join(Config::FILE);
        let in_base = |error| Diagnostic { file: Some(format!("{revision}:{}", Config::FILE)), ..error };
        let config = if file.exists() { Config::read(&file).map_err(in_base)? } else { Config::default() };
        Ok(Base { commit, export, config })
    }

    /// The specs of its project that are still there, but that a search of the project no longer finds.
    pub(super) fn hidden_specs(&self, project: &Project) -> Vec<String> {
        let [then, now] = [&self.export.root, &project.root].map(|root| {
            let specs = Project::specs(std::slice::from_ref(root)).unwrap_or_default();
            specs.iter().map(|spec| relative(root, spec)).collect::<std::collections::BTreeSet<PathBuf>>()
        });
        let hidden = then.difference(&now).filter(|spec| project.root.join(spec).exists());
        hidden.map(|spec| spec.display().to_string()).collect()
    }
}

impl Config {
    /// No fewer cases, and no weaker solver, than the base sets, or than is the least by default.
    pub fn harden(&mut self, base: Option<&Base>) {
        let Config { test, solver, .. } = self;
        if let Some(Base { config: earlier, .. }) = base {
            test.cases = test.cases.max(earlier.test.cases);
            solver.limit = solver.limit.max(earlier.solver.limit);
            solver.path.clone_from(&earlier.solver.path);
        }
        test.cases.take_if(|cases| cases.get() < LEAST_CASES);
        solver.limit.take_if(|limit| limit.get() < DEFAULT_LIMIT);
    }
}

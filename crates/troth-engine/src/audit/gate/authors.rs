//! Who wrote a change or its checks, and so may not approve it.

use std::collections::{BTreeMap, BTreeSet};

use troth_evidence::Diagnostic;
use troth_evidence::git::address;
use troth_syntax::FileId;

use super::Gate;
use crate::claims::Approvals;

pub(super) struct Authors {
    /// Those who changed each file since the base.
    by_file: BTreeMap<String, BTreeSet<String>>,
    code: Vec<String>,
}

impl Authors {
    pub fn find(gate: &Gate) -> Result<Authors, Diagnostic> {
        let (project, git) = (gate.audit.plan.project, gate.git());
        if git.is_shallow()? {
            let error = Diagnostic::error("git", "this clone is shallow, so it does not show who wrote what");
            return Err(error.with_help("run `git fetch --unshallow`"));
        }
        let code: Vec<_> = gate.audit.bound_lanes().flat_map(|lane| lane.files()).collect();
        let specs = project.program.modules.iter().map(|module| project.spec_name(module.file));
        let fills = project.slots.iter().map(|slot| project.name_within(&slot.path));
        let files: Vec<_> = specs.chain(fills).chain(code.clone()).collect();
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        let mut by_file = git.authors(gate.base.as_ref().map(|base| base.commit.as_str()))?;
        let uncommitted = git.changed_since("HEAD", &files)?;
        if !uncommitted.is_empty() {
            let message = "the specs or the code have uncommitted changes, and git does not know who made them";
            let user = git.user().ok_or_else(|| Diagnostic::error("git", message).with_help("commit them"))?;
            uncommitted.into_iter().for_each(|file| _ = by_file.entry(file).or_default().insert(address(&user)));
        }
        Ok(Authors { by_file, code })
    }

    /// The addresses of those who changed the spec, its imports or the bound code, and of those who wrote the spec's
    /// checks at any time.
    pub fn of(&self, gate: &Gate, file: FileId) -> Result<BTreeSet<String>, Diagnostic> {
        let project = gate.audit.plan.project;
        let source = &project.sources[file];
        let checks = project.program.checks.iter().filter(|check| check.span.file == file);
        let lines = checks.map(|it| source.line(it.span.start)..=source.line(it.body.unwrap_or(it.span).end));
        let mut authors = gate.git().blame(&project.spec_name(file), &lines.collect::<Vec<_>>())?;
        let contents = Approvals::contents(project, file);
        authors.extend(contents.keys().chain(&self.code).filter_map(|file| self.by_file.get(file)).flatten().cloned());
        Ok(authors)
    }
}

//! Gathers all that a run rests on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ignore::WalkBuilder;
use troth_evidence::digest::{self, Digests};
use troth_evidence::git::Git;
use troth_evidence::ledger::{self, Ledger};
use troth_evidence::record::{Freshness, Record};
use troth_evidence::store::State;
use troth_evidence::{Diagnostic, Origin};
use troth_sema::program::{Check, Evidence};

use super::Audit;
use crate::claims::Approvals;
use crate::lane::Lane;
use crate::project::absolute;
use crate::{Config, Language, Targets};

pub(crate) const LOCKFILES: [&str; 18] = [
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "pylock.toml",
    "requirements.txt",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "pom.xml",
    "gradle.lockfile",
    "packages.lock.json",
    "go.mod",
    "go.sum",
    "go.work",
    "Cargo.lock",
];

/// A file as it is now, or where a link points if that is no file.
pub(super) fn contents(path: &Path) -> Option<Vec<u8>> {
    if path.is_file() {
        fs::read(path).ok()
    } else {
        Some(path.read_link().ok()?.into_os_string().into_encoded_bytes())
    }
}

impl Audit<'_> {
    pub(super) fn freshness(&self, environment: Option<String>) -> Result<Freshness, Diagnostic> {
        let project = self.plan.project;
        let specs: Vec<_> = project.program.modules.iter().map(|module| project.spec_name(module.file)).collect();
        let code: Vec<_> = self.bound_lanes().flat_map(Lane::files).collect();
        let (specs, code) = (self.digests(specs)?, self.digests(code)?);
        let sources: Vec<_> = specs.keys().chain(code.keys()).map(|name| absolute(&project.root.join(name))).collect();
        let top = self.top();
        let inputs = self.inputs(&sources, &top, self.plan.all_model_files())?;
        let during_the_run = project.opened..=SystemTime::now();
        let is_edited = |name: &&String| {
            let edited = project.root.join(name).metadata().and_then(|file| file.modified());
            edited.is_ok_and(|edited| during_the_run.contains(&edited))
        };
        // Commands may write in the rest of the tree.
        if let Some(name) = specs.keys().chain(code.keys()).chain(inputs.keys()).find(is_edited) {
            let message = format!("`{name}` changed while the checks ran");
            return Err(Diagnostic::error("moving-source", message).with_help("run them again"));
        }
        let tree = if self.has_unknown_dependencies() { self.tree(&top)? } else { Digests::new() };
        Ok(Freshness { specs, code, inputs, tree, versions: self.versions(), approvals: self.approvals(), environment })
    }

    /// The root of the repository, or else of the project.
    pub(crate) fn top(&self) -> PathBuf {
        let root = &self.plan.project.root;
        absolute(&Git { root }.top().unwrap_or_else(|_| root.clone()))
    }

    pub(crate) fn bound_lanes(&self) -> impl Iterator<Item = &Lane<'_>> {
        self.plan.lanes.iter().filter(|lane| lane.origin == Origin::Bound)
    }

    /// The claims of this run.
    pub(super) fn claims(&self) -> impl Iterator<Item = &Check> {
        let claims = self.plan.subjects.iter().filter(|subject| subject.kind.is_claim());
        claims.filter_map(|subject| Some(&self.plan.program[subject.written?]))
    }

    fn has_unknown_dependencies(&self) -> bool {
        let has_command = self.claims().flat_map(|claim| &claim.evidence).any(|by| matches!(by, Evidence::Command(_)));
        (has_command && self.plan.options.targets != Targets::None)
            || self.bound_lanes().any(|lane| matches!(lane.language, Language::Command | Language::Http))
    }

    pub(crate) fn digests(&self, names: Vec<String>) -> Result<Digests, Diagnostic> {
        let digest = |name: String| {
            let path = self.plan.project.root.join(&name);
            Ok((name, digest::of_bytes(&fs::read(&path).map_err(|cause| Diagnostic::unreadable(&path, cause))?)))
        };
        names.into_iter().map(digest).collect()
    }

    /// The settings, what they name, the lockfiles beside and above `sources`, and those of `answers` that exist.
    pub(crate) fn inputs(
        &self,
        sources: &[PathBuf],
        top: &Path,
        answers: BTreeSet<PathBuf>,
    ) -> Result<Digests, Diagnostic> {
        let project = self.plan.project;
        let folders = sources.iter().flat_map(|source| {
            let above = source.ancestors().skip(1).enumerate();
            above.take_while(|(steps, folder)| *steps == 0 || folder.starts_with(top)).map(|(_, folder)| folder)
        });
        let lockfiles =
            folders.collect::<BTreeSet<_>>().into_iter().flat_map(|folder| LOCKFILES.map(|name| folder.join(name)));
        let known = lockfiles.chain(answers).chain([project.root.join(Config::FILE)]).filter(|path| path.is_file());
        let mut inputs = self.digests(known.map(|path| project.name_within(&path)).collect())?;
        for named in &project.config.evidence.inputs {
            inputs.extend(self.walk(&project.root.join(named), false)?);
        }
        Ok(inputs)
    }

    /// All that git tracks or would track.
    fn tree(&self, top: &Path) -> Result<Digests, Diagnostic> {
        let mut tree = self.walk(top, true)?;
        let hidden = Git { root: top }.tracked_but_ignored().unwrap_or_default().into_iter().map(|name| top.join(name));
        for path in hidden.filter(|path| path.exists() && !path.iter().any(|part| part == State::FOLDER)) {
            tree.extend(self.walk(&path, false)?);
        }
        Ok(tree)
    }

    /// Every file at or under `start`, less proofs, the ledger, and the state of git and Troth.
    fn walk(&self, start: &Path, skips_ignored: bool) -> Result<Digests, Diagnostic> {
        let mut walk = WalkBuilder::new(start);
        walk.standard_filters(skips_ignored)
            .hidden(false)
            .ignore(false)
            .git_global(false)
            .git_exclude(false)
            .require_git(start.join(".git").exists());
        walk.filter_entry(|entry| {
            ![".git", State::FOLDER, ledger::FOLDER].iter().any(|name| entry.file_name() == *name)
        });
        let mut digests = Digests::new();
        for entry in walk.build() {
            let entry = entry.map_err(|cause| Diagnostic::unreadable(start, cause))?;
            if entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()) {
                let contents = contents(entry.path())
                    .ok_or_else(|| Diagnostic::unreadable(entry.path(), "it cannot be opened"))?;
                if !Record::is_in(&contents) {
                    digests.insert(self.plan.project.name_within(entry.path()), digest::of_bytes(&contents));
                }
            }
        }
        Ok(digests)
    }

    pub(super) fn versions(&self) -> BTreeMap<String, String> {
        let solver = self.plan.options.proves.then(|| self.plan.prover.z3()?.version()).flatten();
        let toolchains = self
            .plan
            .lanes
            .iter()
            .map(|lane| (lane.language.name(), lane.target().ok().and_then(|target| target.version())));
        let all =
            [("troth", Some(crate::VERSION.into())), ("z3", solver.map(String::from))].into_iter().chain(toolchains);
        all.filter_map(|(tool, version)| Some((tool.into(), version?))).collect()
    }

    /// Each review that a claim of this run names, with the spec that it is in.
    pub(super) fn reviews(&self) -> BTreeSet<(troth_syntax::FileId, &str)> {
        let clauses = self.claims().flat_map(|claim| claim.evidence.iter().map(move |by| (claim.span.file, by)));
        clauses
            .filter_map(
                |(file, by)| if let Evidence::Review(subject) = by { Some((file, subject.as_str())) } else { None },
            )
            .collect()
    }

    fn approvals(&self) -> BTreeMap<String, String> {
        let (project, reviews) = (self.plan.project, self.reviews());
        // The claims' rows have said so if the ledger is not whole.
        let ledger = (!reviews.is_empty()).then(|| Ledger::read(&project.root).and_then(Ledger::whole));
        let Some(Ok(ledger)) = ledger else { return BTreeMap::new() };
        let approval = |(file, subject)| {
            let (id, _) = *Approvals::of(project, &ledger, file, Some(subject)).current.first()?;
            Some((format!("the approval of \"{subject}\" in {}", project.spec_name(file)), id.into()))
        };
        reviews.into_iter().filter_map(approval).collect()
    }
}

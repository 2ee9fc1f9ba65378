//! Narrows a run to the checks whose results a change may alter.

mod code;
mod recent;
mod specs;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use troth_evidence::git::Git;
use troth_evidence::{Diagnostic, Report, ledger};
use troth_library::Text;
use troth_sema::program::{Evidence, FunctionId};
use troth_syntax::{FileId, SourceFile};

pub(crate) use recent::Recent;

use crate::audit::{export, open_old};
use crate::claims::Approvals;
use crate::lane::Lane;
use crate::plan::{Plan, Subject};
use crate::project::{absolute, is_spec};
use crate::{Audit, Config, Project};

const STILL_RED: &str = "it failed last time";

pub(crate) struct Changed {
    /// Those whose own logic changed.
    pub functions: Vec<FunctionId>,
    /// Why each check was selected, by its id.
    pub reasons: BTreeMap<Text, String>,
    /// The ids of those that failed last time, which run first.
    pub urgent: FxHashSet<Text>,
}

impl Audit<'_> {
    /// `range` is `REV`, `A..B` or `A...B`. Its start is compared with the working tree, since that is what runs.
    pub fn narrow_to_changes(&mut self, paths: &[PathBuf], range: &str) -> Result<(), Diagnostic> {
        let project = self.plan.project;
        let git = Git { root: &project.root };
        let base = base(&git, range)?;
        let (files, export) = (git.changed_files(&base)?, export(project, &base)?);
        // Where the old specs do not compile, all is new.
        let old = open_old(project, paths, &export).ok().flatten();
        self.narrow_since(old.as_ref(), &files);
        Ok(())
    }

    /// `files` have changed since `old` was opened. Says whether that concerns any check.
    pub fn narrow_since(&mut self, old: Option<&Project>, files: &[String]) -> bool {
        let (plan, project) = (&self.plan, self.plan.project);
        let mut causes = specs::changes(old, project);
        let mut functions: Vec<_> = causes.keys().copied().collect();
        if plan.options.surveys {
            // What a changed check is about is measured too, and that takes all of its checks.
            for id in specs::retested(old, project) {
                causes.entry(id).or_insert_with(|| format!("a check of `{}` changed", plan.program[id].name));
                functions.push(id);
            }
        }
        for (function, cause) in code::changes(plan, files) {
            causes.entry(function).or_insert(cause);
        }
        let (recent, old_headers) = (Recent::of(project), old.map(specs::headers).unwrap_or_default());
        let (headers, related) = (specs::headers(project), related_specs(old, project, files));
        let has_new_settings = files.iter().any(|file| file == Config::FILE);
        let reason = |subject: &Subject| {
            let key = (project.spec_name(subject.span.file), subject.id.clone());
            let reached = plan.program.reached_from(subject.function);
            (reached.iter().find_map(|id| causes.get(id).cloned()))
                .or_else(|| (headers.get(&key) != old_headers.get(&key)).then(|| "it changed".into()))
                .or_else(|| has_new_settings.then(|| format!("{} changed", Config::FILE)))
                .or_else(|| related.get(&subject.span.file).cloned())
                .or_else(|| model_evidence(plan, subject, files))
                .or_else(|| outside_evidence(plan, subject, files))
                .or_else(|| recent.holds(&key.0, &key.1).then(|| STILL_RED.into()))
        };
        let mut reasons: BTreeMap<_, _> =
            plan.subjects.iter().filter_map(|subject| Some((subject.id.clone(), reason(subject)?))).collect();
        let is_concerned = reasons.values().any(|reason| reason != STILL_RED);
        tie_claims_to_their_tests(plan, &mut reasons);
        let is_urgent = |subject: &&Subject| recent.holds(&project.spec_name(subject.span.file), &subject.id);
        let urgent = plan.subjects.iter().filter(is_urgent).map(|subject| subject.id.clone()).collect();
        self.plan.narrow(Changed { functions, reasons, urgent });
        is_concerned
    }

    /// What the run has read: specs, bound code, datasets, snapshots and fills.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let project = self.plan.project;
        let code = self.bound_lanes().flat_map(Lane::files).map(|file| project.root.join(file));
        let specs = project.sources.iter().filter_map(|(_, file)| file.path.clone());
        code.chain(specs).chain(self.plan.all_model_files()).map(|file| absolute(&file)).collect()
    }
}

impl Changed {
    pub fn annotate(&self, report: &mut Report) {
        report.checks.iter_mut().for_each(|row| row.selected_because = self.reasons.get(row.id.as_str()).cloned());
    }
}

fn base(git: &Git, range: &str) -> Result<String, Diagnostic> {
    let commit = |name: &str| git.commit(if name.is_empty() { "HEAD" } else { name });
    match (range.split_once("..."), range.split_once("..")) {
        (Some((start, end)), _) => commit(end).and_then(|_| git.fork_point(&commit(start)?)),
        (_, Some((start, end))) => commit(end).and_then(|_| commit(start)),
        _ => git.fork_point(range),
    }
}

/// The specs that share a name, such as an event's, with one that changed, and what that name is.
fn related_specs(old: Option<&Project>, project: &Project, files: &[String]) -> BTreeMap<FileId, String> {
    let names = |file: &SourceFile| troth_readers::shared_names(file).into_iter();
    let (mut changed, files) = (BTreeMap::new(), files.iter().collect::<FxHashSet<_>>());
    for version in old.into_iter().chain([project]) {
        for (id, file) in version.sources.iter().filter(|(_, file)| file.path.is_some()) {
            let Some(spec) = files.get(&version.spec_name(id)).copied() else { continue };
            changed.extend(names(file).map(|name| (name, spec)));
        }
    }
    let reason = |name: String| changed.get(&name).map(|spec| format!("`{spec}` changed, and has the {name}"));
    let specs = project.sources.iter().filter(|_| !changed.is_empty());
    specs.filter_map(|(id, file)| Some((id, names(file).find_map(reason)?))).collect()
}

/// Snapshots, datasets and fills. Comments and names go into a request, so these go stale by changes that show in no code.
fn model_evidence(plan: &Plan, subject: &Subject, files: &[String]) -> Option<String> {
    let project = plan.project;
    let asks = subject.function.is_some_and(|function| plan.program.asks(function));
    let specs = asks.then(|| Approvals::contents(project, subject.span.file).into_keys()).into_iter().flatten();
    let mut own = plan.model_files(subject).into_iter().map(|path| project.name_within(&path)).chain(specs);
    own.find(|name| files.contains(name)).map(|name| format!("`{name}` changed")).or_else(|| {
        let stale = project.slots_reached(subject.function?).find(|slot| slot.staleness.is_some())?;
        Some(format!("`{}` is stale", project.name_within(&stale.path)))
    })
}

/// A command may read any file, and an approval is of a whole spec with all that it imports.
fn outside_evidence(plan: &Plan, subject: &Subject, files: &[String]) -> Option<String> {
    plan.program[subject.written?].evidence.iter().find_map(|evidence| {
        let file = match evidence {
            Evidence::Command(_) => files.first(),
            Evidence::Review(_) => files.iter().find(|file| is_spec(file.as_ref()) || file.starts_with(ledger::FOLDER)),
            Evidence::Test(_) | Evidence::Proof => None,
        };
        Some(format!("`{}` changed, and its evidence may rest on that", file?))
    })
}

fn tie_claims_to_their_tests(plan: &Plan, reasons: &mut BTreeMap<Text, String>) {
    let ties = plan.ties();
    let mut count = 0;
    while std::mem::replace(&mut count, reasons.len()) < reasons.len() {
        for (claim, test) in &ties {
            if reasons.contains_key(&test.id) {
                reasons.entry(claim.id.clone()).or_insert_with(|| format!("it rests on \"{}\"", test.name));
            } else if reasons.contains_key(&claim.id) {
                reasons.insert(test.id.clone(), format!("\"{}\" rests on it", claim.name));
            }
        }
    }
}

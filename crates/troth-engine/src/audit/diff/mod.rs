//! What a change does to the meaning of specs.

mod behaviour;
mod contrast;
mod items;

use std::path::PathBuf;

use serde::Serialize;
use troth_evidence::git::{Export, Git};
use troth_evidence::{Diagnostic, Inputs, Report};
use troth_library::Value;
use troth_sema::program::FunctionId;
use troth_solver::Z3;

use crate::project::{Config, absolute, is_fill, is_spec, relative};
use crate::prover::Prover;
use crate::{Options, Project, explain};
use contrast::contrast;
use items::{Content, Item};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Equivalent,
    Behaviour,
    Unknown,
    Added,
    Removed,
    /// A check or contract that no longer demands all that it did.
    Weakened,
    Strengthened,
    LostEvidence,
}

impl ChangeKind {
    pub fn is_red(self) -> bool {
        matches!(self, ChangeKind::Behaviour | ChangeKind::Weakened | ChangeKind::LostEvidence)
    }

    /// Whether `--strict` makes it red.
    pub fn is_gap(self) -> bool {
        matches!(self, ChangeKind::Unknown | ChangeKind::Removed)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub kind: &'static str,
    pub name: String,
    pub file: String,
    pub line: u32,
    pub change: ChangeKind,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Inputs>,
    /// The counterexample as Troth source, a line for each parameter.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub input: Vec<String>,
    /// In the new version.
    #[serde(skip)]
    pub(super) function: Option<FunctionId>,
}

/// A function of one version.
type Version<'p> = (&'p Project, FunctionId);

/// What a comparison found.
struct Finding<'p> {
    change: ChangeKind,
    message: String,
    /// With the version whose arguments they are.
    input: Option<(Version<'p>, Vec<Value>)>,
}

impl<'p> Finding<'p> {
    fn new(change: ChangeKind, message: impl Into<String>) -> Finding<'p> {
        Finding { change, message: message.into(), input: None }
    }
}

/// The specs and settings of a commit, with its root where the project was then.
pub(crate) fn export(project: &Project, commit: &str) -> Result<Export, Diagnostic> {
    let git = Git { root: &project.root };
    let mut export = git.export(commit, |path| is_spec(path) || is_fill(path) || path.ends_with(Config::FILE))?;
    if !export.root.join(Config::FILE).exists() {
        // Or moving a project would leave its policy behind.
        let lost = git.changed_files(commit)?.into_iter().map(PathBuf::from);
        let lost = lost.filter(|file| file.ends_with(Config::FILE) && !project.root.join(file).exists());
        let roots = lost.map(|file| absolute(&export.root.join(file).with_file_name("")));
        let shared =
            |root: &PathBuf| project.chosen_files().filter(|&it| root.join(project.spec_name(it)).exists()).count();
        export.root = roots.max_by_key(shared).unwrap_or(export.root);
    }
    Ok(export)
}

/// The project as `export` has it. `None` if none of `paths` was there.
pub(crate) fn open_old(new: &Project, paths: &[PathBuf], export: &Export) -> Result<Option<Project>, Vec<Diagnostic>> {
    let there: Vec<_> =
        paths.iter().map(|path| export.root.join(new.name_within(path))).filter(|path| path.exists()).collect();
    (paths.is_empty() || !there.is_empty()).then(|| Project::open_in(&export.root, &there)).transpose()
}

/// From `revision` to the working tree. `None` if neither has a spec at `paths`, which `new` was opened with.
pub fn diff(
    new: &Project,
    paths: &[PathBuf],
    revision: &str,
    report: &mut Report,
) -> Result<Option<Vec<Change>>, Vec<Diagnostic>> {
    let export = export(new, &Git { root: &new.root }.commit(revision)?)?;
    let old = open_old(new, paths, &export).map_err(|errors| {
        let at_revision = |error: Diagnostic| {
            let file = error.file.map(|file| format!("{revision}:{}", relative(&export.root, file.as_ref()).display()));
            Diagnostic { file, rendered: None, ..error }
        };
        errors.into_iter().map(at_revision).collect::<Vec<_>>()
    })?;
    let options = Options { proves: true, ..Options::default() };
    let prover = Prover::new(new, &options);
    let changes = changes(old.as_ref(), new, prover.z3());
    prover.describe(report);
    Ok(old.iter().chain([new]).any(|project| !project.program.modules.is_empty()).then_some(changes))
}

pub(super) fn changes(old: Option<&Project>, new: &Project, z3: Option<&Z3>) -> Vec<Change> {
    let mut changes = Vec::new();
    for pair in items::pair(old.map(items::of).unwrap_or_default(), items::of(new)) {
        let (item, findings) = match pair {
            (Some(before), Some(after)) => {
                let findings = contrast(&before, &after, z3);
                (after, findings)
            }
            (None, Some(after)) if after.is_chosen() => (after, vec![Finding::new(ChangeKind::Added, "")]),
            (Some(before), None) if before.is_chosen() => (before, vec![Finding::new(ChangeKind::Removed, "")]),
            _ => continue,
        };
        changes.extend(findings.into_iter().map(|finding| describe(&item, finding, new)));
    }
    changes
}

fn describe(item: &Item, Finding { change, message, input }: Finding, new: &Project) -> Change {
    let spec = new.root.join(item.project.spec_name(item.span.file));
    let shown = input.filter(|(_, arguments)| !arguments.is_empty()).map(|((project, function), arguments)| {
        (
            explain::named(&project.program, function, &arguments),
            explain::argument_lines(&project.program, function, &arguments),
        )
    });
    let (counterexample, input) = shown.unzip();
    Change {
        id: item.id.clone(),
        kind: item.kind,
        name: item.name.clone(),
        file: relative(".".as_ref(), &spec).display().to_string(),
        line: item.project.sources.line(item.span),
        change,
        message,
        counterexample,
        input: input.unwrap_or_default(),
        function: match item.content {
            Content::Function(id) if change != ChangeKind::Removed => Some(id),
            _ => None,
        },
    }
}

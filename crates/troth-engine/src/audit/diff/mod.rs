//! What a change does to the meaning of specs.

mod behaviour;
mod items;

use std::path::PathBuf;

use serde::Serialize;
use troth_evidence::git::{Export, Git};
use troth_evidence::{Diagnostic, Inputs, Report};
use troth_library::Value;
use troth_sema::program::{Check, ConditionKind, Evidence, FunctionId};
use troth_solver::{Implication, Z3};

use crate::outline::{Callees, outline};
use crate::project::{Config, is_spec};
use crate::prover::Prover;
use crate::{Options, Project, explain};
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

/// The specs and settings of a commit.
pub(super) fn export(project: &Project, commit: &str) -> Result<Export, Diagnostic> {
    Git { root: &project.root }.export(commit, |path| is_spec(path) || path.ends_with(Config::FILE))
}

/// The project as `export` has it. `None` if none of `paths` was there.
pub(super) fn open_old(new: &Project, paths: &[PathBuf], export: &Export) -> Result<Option<Project>, Vec<Diagnostic>> {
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
            let file = error
                .file
                .map(|file| format!("{revision}:{}", crate::project::relative(&export.root, file.as_ref()).display()));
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
        file: crate::project::relative(".".as_ref(), &spec).display().to_string(),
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

fn contrast<'p>(old: &Item<'p>, new: &Item<'p>, z3: Option<&Z3>) -> Vec<Finding<'p>> {
    let reworded = || Finding::new(ChangeKind::Unknown, format!("it read: {} \"{}\"", old.kind, old.name));
    let is_reworded = (old.kind, &old.name) != (new.kind, &new.name);
    match (old.content, new.content) {
        (Content::Function(before), Content::Function(after)) => {
            functions((old.project, before), (new.project, after), z3)
        }
        (Content::Check(before), Content::Check(after)) => {
            let body = match (before.function, after.function) {
                (Some(was), Some(is)) => bodies((old.project, was), (new.project, is), z3)
                    .or_else(|| is_reworded.then(|| Finding { change: ChangeKind::Equivalent, ..reworded() })),
                (Some(_), None) => Some(Finding::new(ChangeKind::LostEvidence, "it no longer has a body")),
                (None, Some(_)) => Some(Finding::new(ChangeKind::Strengthened, "it now has a body")),
                (None, None) => is_reworded.then(reworded),
            };
            body.into_iter().chain(lost_evidence((old.project, before), (new.project, after))).collect()
        }
        _ => is_reworded.then(reworded).into_iter().collect(),
    }
}

fn have_one_outline(old: Version, new: Version, callees: Callees) -> bool {
    outline(&old.0.program, old.1, callees) == outline(&new.0.program, new.1, callees)
}

fn functions<'p>(old: Version<'p>, new: Version<'p>, z3: Option<&Z3>) -> Vec<Finding<'p>> {
    let (before, after) = (&old.0.program[old.1], &new.0.program[new.1]);
    let words = |(project, id): Version<'p>| {
        let function = &project.program[id];
        (
            &function.name,
            function.body.as_ref().map(|body| project.sources.text(body.span).split_whitespace().collect::<Vec<_>>()),
        )
    };
    let mut findings = Vec::new();
    findings.extend(match (&before.body, &after.body) {
        _ if have_one_outline(old, new, Callees::InFull) => {
            (words(old) != words(new)).then(|| Finding::new(ChangeKind::Equivalent, ""))
        }
        (Some(_), Some(_)) => Some(behaviour::compare(old, new, z3)),
        (Some(_), None) => Some(Finding::new(ChangeKind::LostEvidence, "it no longer has a model")),
        (None, _) => Some(Finding::new(ChangeKind::Unknown, "it had no model to compare")),
    });

    // A promise that holds changes no result, so dropping it would read as equivalent.
    let promises = |(project, id): Version<'p>| -> Vec<String> {
        let clauses = project.program[id].ensures.iter().filter(|condition| condition.kind == ConditionKind::Ensures);
        clauses
            .map(|clause| project.sources.text(clause.span).split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    };
    let (made, kept) = (promises(old), promises(new));
    let change =
        if kept.iter().all(|promise| made.contains(promise)) { ChangeKind::Weakened } else { ChangeKind::Unknown };
    let dropped = made.iter().filter(|promise| !kept.contains(promise) && !have_one_outline(old, new, Callees::ByName));
    findings.extend(dropped.map(|promise| Finding::new(change, format!("it no longer says `ensures {promise}`"))));

    let unbound = before.bindings.iter().filter(|was| !after.bindings.iter().any(|is| is.language == was.language));
    findings.extend(unbound.map(|was| {
        Finding::new(ChangeKind::LostEvidence, format!("it is no longer bound to {} code", was.language.name()))
    }));
    findings
}

/// Two checks are compared by what they demand, whatever the functions that they call may do.
fn bodies<'p>(old: Version<'p>, new: Version<'p>, z3: Option<&Z3>) -> Option<Finding<'p>> {
    if have_one_outline(old, new, Callees::ByName) {
        return None;
    }
    let Some(z3) = z3 else { return Some(Finding::new(ChangeKind::Unknown, "there is no solver to compare them")) };
    let implies = |a: Version, b: Version| z3.solver().implies(&a.0.program, a.1, &b.0.program, b.1);
    let weakened =
        |message, arguments| Finding { input: Some((old, arguments)), ..Finding::new(ChangeKind::Weakened, message) };
    Some(match implies(old, new) {
        Implication::Narrower(arguments) => weakened("it no longer covers every input that it did", arguments),
        Implication::Looser(arguments) => weakened("it allows a result that it used to forbid", arguments),
        Implication::Unknown(reason) => Finding::new(ChangeKind::Unknown, reason),
        Implication::Holds => match implies(new, old) {
            Implication::Holds => Finding::new(ChangeKind::Equivalent, ""),
            _ => Finding::new(ChangeKind::Strengthened, "it demands all that it did"),
        },
    })
}

fn lost_evidence<'p>(old: (&Project, &Check), new: (&Project, &Check)) -> Vec<Finding<'p>> {
    let clause = |project: &Project, evidence: &Evidence| match evidence {
        Evidence::Test(check) => format!("test \"{}\"", project.program[*check].name),
        Evidence::Command(line) => format!("command \"{line}\""),
        Evidence::Review(subject) => format!("review \"{subject}\""),
        Evidence::Proof => "proof".into(),
    };
    let is_same = |was: &Evidence, is: &Evidence| match (was, is) {
        (Evidence::Test(was), Evidence::Test(is)) if old.0.program[*was].id == new.0.program[*is].id => true,
        _ => clause(old.0, was) == clause(new.0, is),
    };
    let lost = old.1.evidence.iter().filter(|was| !new.1.evidence.iter().any(|is| is_same(was, is)));
    lost.map(|was| {
        Finding::new(ChangeKind::LostEvidence, format!("it no longer has `verify by {}`", clause(old.0, was)))
    })
    .collect()
}

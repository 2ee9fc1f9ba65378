//! For each requirement: what implements it, what checks it, and what those checks showed.

mod links;
mod markdown;

use std::path::{Path, PathBuf};

use troth_evidence::strength::{Assured, Backing, Share};
use troth_evidence::{Diagnostic, Report, Status, store};
use troth_sema::program::{Evidence, FunctionId};
use troth_syntax::closest;

pub(crate) use links::Links;

use super::coverage;
use crate::plan::Plan;
use crate::project::{absolute, is_spec};
use crate::{Audit, Project};
use markdown::{Link, Written};

/// Where a project's Markdown specs are, each as `spec.md` in a folder of its own.
const FOLDERS: [&str; 2] = [".openspec/specs", "openspec/specs"];

/// The requirements that are written in Markdown.
pub struct Requirements(Vec<Written>);

impl Requirements {
    /// Takes the Markdown files out of `paths`. With none, and no spec named, it reads the project's own.
    pub fn open(paths: &[PathBuf]) -> Result<(Project, Requirements), Vec<Diagnostic>> {
        let (mut pages, specs): (Vec<_>, Vec<_>) =
            paths.iter().cloned().partition(|path| path.extension().is_some_and(|end| end == "md"));
        let project = Project::open(&specs)?;
        if pages.is_empty() && specs.iter().all(|path| path.is_dir()) {
            let folders =
                FOLDERS.iter().filter_map(|folder| project.root.join(folder).read_dir().ok()).flatten().flatten();
            pages.extend(
                folders
                    .map(|folder| crate::relative(".".as_ref(), &folder.path().join("spec.md")))
                    .filter(|page| page.is_file()),
            );
            pages.sort();
        }
        let written = pages.iter().map(|page| markdown::read(page)).collect::<Result<Vec<_>, _>>()?;
        Ok((project, Requirements(written.into_iter().flatten().collect())))
    }
}

/// What a requirement is linked to.
#[derive(Default)]
struct Linked {
    functions: Vec<FunctionId>,
    subjects: Vec<usize>,
    /// Code that no spec describes.
    other_code: Vec<String>,
    /// Tests that Troth does not run.
    other_tests: Vec<String>,
}

impl Audit<'_> {
    /// The errors are the links that lead nowhere.
    pub fn assure(&self, report: &Report, Requirements(pages): &Requirements) -> Result<Vec<Assured>, Vec<Diagnostic>> {
        let (plan, links) = (&self.plan, Links::of(&self.plan, report));
        let own = plan.program.requirements.iter().filter(|requirement| plan.project.is_chosen(requirement.span.file));
        let mut assured: Vec<_> = own
            .map(|requirement| {
                let (functions, subjects) = (links.functions_for(&requirement.id), links.subjects_for(&requirement.id));
                let gap = plan.gap("", requirement.span);
                let title = [&requirement.id, requirement.strength.word(), &requirement.text, &gap.file];
                judge(plan, &links, title, gap.line, Linked { functions, subjects, ..Linked::default() })
            })
            .collect();
        let sources = &plan.project.sources;
        let paths: Vec<_> = sources.iter().map(|(file, _)| absolute(sources.name(file).as_ref())).collect();
        let mut errors = Vec::new();
        for written in pages {
            let Written { id, strength, text, file, line, .. } = written;
            let linked =
                if written.is_planned { Linked::default() } else { follow(plan, &links, &paths, written, &mut errors) };
            let mut requirement = judge(plan, &links, [id, strength, text, file], *line, linked);
            if written.is_planned {
                (requirement.status, requirement.notes) = (Status::NotApplicable, vec!["it is planned".into()]);
            }
            assured.push(requirement);
        }
        if errors.is_empty() { Ok(assured) } else { Err(errors) }
    }
}

fn judge(plan: &Plan, links: &Links, title: [&str; 4], line: u32, mut linked: Linked) -> Assured {
    let (program, survey) = (plan.program, plan.surveyed());
    if linked.functions.is_empty() && linked.other_code.is_empty() {
        let checks = linked.subjects.iter().filter_map(|&index| plan.subjects[index].function);
        linked.functions.extend(checks.flat_map(|check| program.called_by(check)));
        linked.functions.retain(|&id| program[id].kind.is_routine());
    }
    let (reached, counts) =
        (program.reached_from(linked.functions.clone()), survey.counts_by(|index| linked.subjects.contains(&index)));
    let marks = survey.chart.marks.iter().zip(counts).filter(|((function, _), _)| reached.contains(function));
    let mut lines = Share::default();
    for file in coverage::lines(plan, marks.map(|((_, span), count)| (*span, count))).values() {
        coverage::count_file(file, &mut lines, &mut Share::default());
    }
    let named = linked
        .functions
        .iter()
        .map(|&id| format!("{}::{}", plan.project.spec_name(program[id].span.file), program[id].name));
    let mut implementation: Vec<_> = named.chain(linked.other_code.clone()).collect();
    implementation.sort();
    implementation.dedup();
    let backing = |row: &troth_evidence::Row| Backing {
        id: row.id.clone(),
        kind: row.kind,
        name: row.name.clone(),
        target: row.target.clone(),
        status: row.status,
        basis: row.basis,
    };
    let checks = links.rows(&linked.subjects).into_iter().map(backing).collect();
    let mut notes: Vec<_> = linked
        .other_tests
        .iter()
        .map(|test| format!("Troth does not run `{test}`; name it in `verify by command`"))
        .collect();
    let (mut status, mut basis, doubt) = links.verdict(&linked.subjects, &linked.functions);
    notes.extend(doubt.map(String::from));
    let runs_a_command = |&index: &usize| {
        let evidence = plan.subjects[index].written.map_or(&[][..], |check| &program[check].evidence);
        evidence.iter().any(|by| matches!(by, Evidence::Command(_)))
    };
    if status == Status::Pass && linked.functions.is_empty() && !linked.subjects.iter().any(runs_a_command) {
        notes.extend(linked.other_code.iter().map(|code| format!("no check runs `{code}`; bind it with `impl`")));
    }
    if status == Status::Pass && !notes.is_empty() {
        (status, basis) = (Status::Unverified, None);
    }
    let [id, strength, text, file] = title.map(String::from);
    Assured { id, strength, text, file, line, status, basis, implementation, checks, lines, notes }
}

/// `paths` are the absolute ones of the sources.
fn follow(plan: &Plan, links: &Links, paths: &[PathBuf], written: &Written, errors: &mut Vec<Diagnostic>) -> Linked {
    let (project, program) = (plan.project, plan.program);
    let mut linked = Linked::default();
    let mut check = |link: &Link, outcome: Result<(), Diagnostic>| {
        errors.extend(
            outcome.err().map(|error| Diagnostic { line: Some(link.line), ..error.in_file(written.file.as_ref()) }),
        );
    };
    let specs_at = |link: &Link| {
        let place = absolute(&project.root.join(&link.path));
        paths.iter().map(|path| path.starts_with(&place)).collect::<Vec<_>>()
    };
    let is_named = |link: &Link, name: &str| link.name.as_ref().is_none_or(|wanted| wanted == name);
    for link in &written.implementation {
        let is_declared = |id: &FunctionId| program[*id].kind.is_logic();
        let is_there = specs_at(link);
        let there: Vec<_> = program
            .function_ids()
            .filter(is_declared)
            .filter(|&id| is_there[program[id].span.file.0 as usize])
            .collect();
        let is_bound_to_it = |id: &FunctionId| {
            program[*id]
                .bindings
                .iter()
                .filter_map(|binding| Some((binding.span, binding.reference.rsplit_once(':')?)))
                .any(|(span, (file, name))| {
                    is_named(link, name)
                        && absolute(&project.folder(span).join(file)) == absolute(&project.root.join(&link.path))
                })
        };
        let found: Vec<_> = there
            .iter()
            .copied()
            .filter(|&id| is_named(link, &program[id].name))
            .chain(program.function_ids().filter(is_bound_to_it))
            .collect();
        if found.is_empty() {
            check(link, elsewhere(&project.root, link, there.iter().map(|&id| program[id].name.as_str())));
            linked.other_code.push(link.text());
        }
        linked.functions.extend(found);
    }
    for link in &written.tests {
        let is_there = specs_at(link);
        let there = links.subjects(|subject| subject.written.is_some() && is_there[subject.span.file.0 as usize]);
        let found = there
            .iter()
            .filter(|&&index| is_named(link, &plan.subjects[index].name) || is_named(link, &plan.subjects[index].id));
        let found: Vec<_> = found.copied().collect();
        if found.is_empty() {
            check(link, elsewhere(&project.root, link, there.iter().map(|&index| plan.subjects[index].name.as_str())));
            linked.other_tests.push(link.text());
        }
        linked.subjects.extend(found);
    }
    written.corpus.iter().for_each(|link| check(link, elsewhere(&project.root, link, [].into_iter())));
    linked.subjects.sort_unstable();
    linked.subjects.dedup();
    linked
}

/// Whether a link that leads to nothing in the specs leads to something outside them.
fn elsewhere<'n>(root: &Path, link: &Link, near: impl Iterator<Item = &'n str>) -> Result<(), Diagnostic> {
    let path = root.join(&link.path);
    let broken = |message: String| Diagnostic::error("broken-link", message);
    let Some(name) = link.name.as_ref().filter(|_| path.exists()) else {
        return if path.exists() { Ok(()) } else { Err(broken(format!("there is no `{}`", link.path))) };
    };
    let words = |text: &str| {
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').map(String::from).collect::<Vec<_>>()
    };
    let written = store::read_text(&path).ok().filter(|_| !is_spec(&path)).map(|text| words(&text));
    if written.is_some_and(|written| words(name).iter().all(|word| word.is_empty() || written.contains(word))) {
        return Ok(());
    }
    let help = closest(name, near).map(|near| format!("did you mean `{near}`?"));
    Err(Diagnostic { help, ..broken(format!("`{}` has no `{name}`", link.path)) })
}

//! What of the specs the checks have covered: their meaning, then their lines and branches.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use troth_evidence::strength::{Coverage, FileCoverage, Fork, Gap, Share, percentage};
use troth_evidence::{Origin, Report, Row, Status};
use troth_sema::program::{CheckKind, Language};
use troth_syntax::{FileId, Span};
use troth_targets::Covered;

use super::assurance::Links;
use super::chart::Role;
use crate::Audit;
use crate::explain::excerpt;
use crate::lane::Lane;
use crate::plan::Plan;

impl Audit<'_> {
    pub fn coverage(&self, report: &Report) -> Coverage {
        let plan = &self.plan;
        let mut coverage = Coverage::default();
        let links = Links::of(plan, report);
        count_claims(plan, &links, &mut coverage);
        // A run of some checks says nothing of what the others were meant to cover.
        if plan.changed.is_none() && plan.options.pattern.is_none() && plan.options.kinds.is_empty() {
            count_purposes(plan, &links, &mut coverage);
            coverage.targets = targets(plan, report);
        }
        coverage.files = files(plan, &mut coverage.rules);
        coverage.files.iter().for_each(|file| count_file(file, &mut coverage.lines, &mut coverage.branches));
        for file in plan.lanes.iter().flat_map(Lane::coverage).map(code_file) {
            count_file(&file, &mut coverage.code_lines, &mut coverage.code_branches);
            coverage.files.push(file);
        }
        let sum = |part: fn(&Share) -> usize| coverage.of_meaning().iter().map(|(_, share)| part(share)).sum();
        Coverage { overall: percentage(sum(|share| share.covered), sum(|share| share.total)), ..coverage }
    }
}

impl Plan<'_> {
    pub(super) fn gap(&self, name: impl Into<String>, span: Span) -> Gap {
        Gap { name: name.into(), file: self.project.sources.name(span.file), line: self.project.sources.line(span) }
    }
}

fn count_claims(plan: &Plan, links: &Links, coverage: &mut Coverage) {
    for (index, subject) in plan.subjects.iter().enumerate() {
        let share = match subject.written.map(|id| plan.program[id].kind) {
            Some(CheckKind::Guarantee) => &mut coverage.guarantees,
            Some(CheckKind::Never) => &mut coverage.prohibitions,
            Some(CheckKind::Scenario) => &mut coverage.scenarios,
            _ => continue,
        };
        share.count(links.status(&[index]).0 == Status::Pass, || plan.gap(&subject.name, subject.span));
    }
}

fn count_purposes(plan: &Plan, links: &Links, coverage: &mut Coverage) {
    let Plan { project, program, .. } = plan;
    let holds = |id: &str| links.verdict(&links.subjects_for(id), &links.functions_for(id)).0 == Status::Pass;
    for requirement in program.requirements.iter().filter(|requirement| project.is_chosen(requirement.span.file)) {
        let (id, gap) =
            (&requirement.id, || plan.gap(format!("{}: {}", requirement.id, requirement.text), requirement.span));
        coverage.requirements.count(!links.subjects_for(id).is_empty() || !links.functions_for(id).is_empty(), gap);
        coverage.traces.count(holds(id), gap);
    }
    for goal in program.goals.iter().filter(|goal| project.is_chosen(goal.span.file)) {
        let is_about_its_spec = |index: &usize| {
            let subject = &plan.subjects[*index];
            let reached =
                || program.reached_from(subject.function).into_iter().any(|id| program[id].span.file == goal.span.file);
            super::Survey::counts(subject.kind) && (subject.span.file == goal.span.file || reached())
        };
        let is_covered = match goal.covers.as_slice() {
            [] => {
                (0..plan.subjects.len()).filter(is_about_its_spec).any(|index| links.status(&[index]).0 == Status::Pass)
            }
            requirements => requirements.iter().all(|id| holds(id)),
        };
        coverage.goals.count(is_covered, || plan.gap(&goal.text, goal.span));
    }
}

/// Only the user's own code counts.
fn targets(plan: &Plan, report: &Report) -> Share {
    let Plan { project, program, .. } = plan;
    let declared = program.modules.iter().flat_map(|module| {
        module.targets.iter().map(|&language| (language, Span { file: module.file, start: 0, end: 0 }))
    });
    let bound = program
        .functions
        .iter()
        .flat_map(|function| &function.bindings)
        .map(|binding| (binding.language, binding.span));
    let languages: BTreeMap<Language, Span> =
        bound.chain(declared).filter(|(_, span)| project.is_chosen(span.file)).collect();
    let mut share = Share::default();
    for (language, span) in languages {
        let rows = || report.checks.iter().filter(|row| row.origin == Origin::Bound && row.target == language.name());
        let holds = rows().any(|row: &Row| row.status == Status::Pass) && !rows().any(|row| row.status.is_red());
        share.count(holds, || plan.gap(language.name(), span));
    }
    share
}

/// A line's count is that of the statement or condition on it that ran most.
pub(super) fn lines(plan: &Plan, marks: impl Iterator<Item = (Span, u64)>) -> BTreeMap<FileId, FileCoverage> {
    let mut files = BTreeMap::new();
    for (span, count) in marks {
        let file = files
            .entry(span.file)
            .or_insert_with(|| FileCoverage { file: plan.project.sources.name(span.file), ..FileCoverage::default() });
        let most = file.lines.entry(plan.project.sources.line(span)).or_default();
        *most = count.max(*most);
    }
    files
}

fn files(plan: &Plan, rules: &mut Share) -> Vec<FileCoverage> {
    let survey = plan.surveyed();
    let (chart, counts) = (&survey.chart, survey.counts_by(|_| true));
    let mut files = lines(plan, chart.marks.iter().map(|(_, span)| *span).zip(counts.iter().copied()));
    let mut forks: BTreeMap<Span, Vec<(String, bool)>> = BTreeMap::new();
    for (index, ways) in survey.decisions() {
        let (role, span) = (chart.decisions[index].role, chart.decisions[index].formula.expr.span);
        let went = |outcome: bool| ways.iter().any(|way| way.outcome == outcome);
        if let Role::Rule(name) = role {
            rules.count(went(true), || {
                plan.gap(format!("{}.{name}", plan.name_of(chart.decisions[index].function)), span)
            });
        }
        if role != Role::Value {
            forks.insert(
                span,
                [true, false]
                    .map(|outcome| (format!("`{}` is {outcome}", excerpt(plan.project, span)), went(outcome)))
                    .into(),
            );
        }
    }
    for (span, arms) in &chart.matches {
        let name = |arm: usize| {
            format!(
                "way {} of `{}`",
                arm + 1,
                plan.project.sources.text(*span).lines().next().unwrap_or("").trim_end_matches([' ', '{'])
            )
        };
        let ways = forks.entry(*span).or_insert_with(|| (0..arms.len()).map(|arm| (name(arm), false)).collect());
        ways.iter_mut().zip(arms).for_each(|((_, is_taken), &mark)| *is_taken |= counts[mark as usize] > 0);
    }
    for (span, ways) in forks {
        files.entry(span.file).and_modify(|file| file.forks.push(Fork { line: plan.project.sources.line(span), ways }));
    }
    files.into_values().collect()
}

fn code_file((path, Covered { lines, branches }): (PathBuf, Covered)) -> FileCoverage {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let branches: Vec<_> = branches.into_iter().collect();
    let forks = branches.chunk_by(|(a, _), (b, _)| a.0 == b.0).map(|ways| Fork {
        line: ways[0].0.0,
        ways: ways.iter().map(|((_, name), is_taken)| (name.clone(), *is_taken)).collect(),
    });
    FileCoverage { file: crate::relative(&here, &path).display().to_string(), lines, forks: forks.collect() }
}

pub(super) fn count_file(coverage: &FileCoverage, lines: &mut Share, branches: &mut Share) {
    let gap = |name: &str, line| Gap { name: name.into(), file: coverage.file.clone(), line };
    coverage.lines.iter().for_each(|(&line, &count)| lines.count(count > 0, || gap("", line)));
    for fork in &coverage.forks {
        fork.ways.iter().for_each(|(name, is_taken)| branches.count(*is_taken, || gap(name, fork.line)));
    }
}

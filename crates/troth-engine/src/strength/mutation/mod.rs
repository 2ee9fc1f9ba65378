//! Makes small mistakes in the model on purpose, and sees whether the checks notice.

mod bench;
mod operators;

use std::collections::BTreeMap;

use troth_evidence::strength::{Fate, Mutant, Mutation, Sample};
use troth_sema::program::FunctionId;
use troth_syntax::{Sources, Span};

use crate::plan::Plan;
use crate::run::on_all_cores;
use crate::{Audit, Event, Observer};
use bench::Bench;
use operators::Edit;

/// What a comment starts with to dismiss a survivor on its own line or the line below.
const DISMISSAL: &str = "// dismiss mutant";

impl Audit<'_> {
    /// For a run in which no check failed. `finds_inputs` looks for a test that kills each survivor.
    pub fn mutate(&self, finds_inputs: bool, observer: Observer) -> Mutation {
        let plan = &self.plan;
        let (mut mutants, reach) = (mutants(plan), Reach::of(plan));
        if let Some(share) = &plan.share {
            let key = |(id, edit): &(FunctionId, Edit)| {
                format!("{} {} {}", plan.program[*id].name, plan.project.sources.text(edit.span), edit.replacement)
            };
            mutants.retain(|instances| share.owns(&key(&instances[0])));
        }
        observer(Event::Planned { checks: mutants.len() });
        Mutation::of(on_all_cores(
            plan.options,
            mutants.len(),
            || Bench::new(plan),
            |bench, index| {
                let instances = &mutants[index];
                let patches: Vec<_> =
                    instances.iter().map(|(id, edit)| (*id, edit.apply(&plan.program[*id]))).collect();
                let mut caught = instances.iter().map(|(id, edit)| bench.catch(&patches, reach.of_edit(*id, edit)));
                let caught = caught.find_map(|caught| caught);
                let (function, edit) = &instances[0];
                let mut mutant = describe(plan, *function, edit, caught);
                if finds_inputs && mutant.status == Fate::Survived {
                    let title = title(&mutant);
                    match bench.distinguish(&patches, &title) {
                        Ok(Sample { arguments, test }) => {
                            (mutant.killing_input, mutant.test) = (Some(arguments), Some(test))
                        }
                        Err(None) => mutant.status = Fate::Equivalent,
                        Err(reason) => mutant.reason = reason,
                    }
                }
                observer(Event::Mutated);
                mutant
            },
        ))
    }
}

/// In the order of the source. One edit of a generic function changes each of its instances.
fn mutants(plan: &Plan) -> Vec<Vec<(FunctionId, Edit)>> {
    let survey = plan.surveyed();
    let mut by_source: BTreeMap<(Span, String), Vec<(FunctionId, Edit)>> = BTreeMap::new();
    for &id in &survey.chart.functions {
        for edit in operators::edits(plan.program, &plan.project.sources, survey.watchlist(), &plan.program[id]) {
            let instances = by_source.entry((edit.span, edit.replacement.clone())).or_default();
            if instances.last().is_none_or(|(last, _)| *last != id) {
                instances.push((id, edit));
            }
        }
    }
    by_source.into_values().collect()
}

/// The subjects that met each mark and each function, written examples first.
struct Reach {
    by_mark: Vec<Vec<u32>>,
    by_function: BTreeMap<FunctionId, Vec<u32>>,
}

impl Reach {
    fn of(plan: &Plan) -> Reach {
        let survey = plan.surveyed();
        let mut meetings = survey.seen().meetings.clone();
        meetings.sort_unstable_by_key(|&(subject, ..)| (!plan.subjects[subject as usize].kind.is_example(), subject));
        let mut reach = Reach { by_mark: vec![Vec::new(); survey.chart.marks.len()], by_function: BTreeMap::new() };
        for (subject, mark, _) in meetings {
            let function = survey.chart.marks[mark as usize].0;
            for subjects in [&mut reach.by_mark[mark as usize], reach.by_function.entry(function).or_default()] {
                subjects.extend((subjects.last() != Some(&subject)).then_some(subject));
            }
        }
        reach
    }

    fn of_edit(&self, function: FunctionId, edit: &Edit) -> &[u32] {
        let subjects = edit.mark.map(|mark| &self.by_mark[mark as usize]).or(self.by_function.get(&function));
        subjects.map_or(&[], Vec::as_slice)
    }
}

fn describe(plan: &Plan, function: FunctionId, edit: &Edit, caught: Option<(usize, Fate)>) -> Mutant {
    let sources = &plan.project.sources;
    let reason = caught.is_none().then(|| dismissal(sources, edit)).flatten();
    let unseen = if reason.is_some() { Fate::Dismissed } else { Fate::Survived };
    Mutant {
        function: plan.name_of(function),
        site: plan.project.site(edit.span),
        original: sources.text(edit.span).into(),
        replacement: edit.replacement.clone(),
        status: caught.map_or(unseen, |(_, fate)| fate),
        killed_by: caught.map(|(subject, _)| plan.subjects[subject].name.to_string()),
        diff: if caught.is_none() { diff(sources, edit) } else { Vec::new() },
        killing_input: None,
        test: None,
        reason,
    }
}

/// For the test that kills it. No two are alike, so that all can be pasted.
fn title(Mutant { site, original, replacement, .. }: &Mutant) -> String {
    let place = format!("{}:{}", site.line, site.column);
    match replacement.as_str() {
        "" => format!("{place} to line {} is needed", site.line as usize + original.matches('\n').count()),
        _ => format!("{place} is not {}", replacement.split_whitespace().collect::<Vec<_>>().join(" ")),
    }
}

/// The text before the edit's lines, and the parts of those lines before and after it.
fn surroundings(sources: &Sources, span: Span) -> [&str; 3] {
    let text = &sources[span.file].text;
    let (above, before) = text[..span.start as usize].rsplit_once('\n').unwrap_or(("", &text[..span.start as usize]));
    [above, before, text[span.end as usize..].lines().next().unwrap_or("")]
}

fn diff(sources: &Sources, edit: &Edit) -> Vec<String> {
    let [_, before, after] = surroundings(sources, edit.span);
    let lines = |(sign, middle): (char, &str)| {
        let text = format!("{before}{middle}{after}");
        text.lines().filter(|line| !line.trim().is_empty()).map(|line| format!("{sign} {line}")).collect::<Vec<_>>()
    };
    [('-', sources.text(edit.span)), ('+', &edit.replacement)].into_iter().flat_map(lines).collect()
}

/// The reason in ``// dismiss mutant `replacement`: reason``.
fn dismissal(sources: &Sources, edit: &Edit) -> Option<String> {
    let [above, _, rest] = surroundings(sources, Span { end: edit.span.start, ..edit.span });
    let lines_above = above.lines().rev().map(str::trim_start).take_while(|line| line.starts_with("//"));
    let comments = lines_above.chain(rest.find(DISMISSAL).map(|start| &rest[start..]));
    comments.filter_map(|comment| comment.strip_prefix(DISMISSAL)).find_map(|comment| {
        let reason = comment.strip_prefix(&format!(" `{}`", edit.replacement))?.strip_prefix(':')?.trim();
        (!reason.is_empty()).then(|| reason.into())
    })
}

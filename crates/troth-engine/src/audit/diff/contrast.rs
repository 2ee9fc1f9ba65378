//! What became of one item.

use std::collections::BTreeSet;

use troth_ai::metric::meets;
use troth_sema::program::{Bar, Binding, Check, Evaluation, Evidence, Program, Raises, ScenarioStep};
use troth_solver::{Implication, Z3};

use super::items::{Content, Item};
use super::{ChangeKind, Finding, Version, behaviour};
use crate::Project;
use crate::outline::{Callees, outline};

pub(super) fn contrast<'p>(old: &Item<'p>, new: &Item<'p>, z3: Option<&Z3>) -> Vec<Finding<'p>> {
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
            let bars = before.evaluation.as_ref().map(|was| bars(was, after.evaluation.as_deref())).unwrap_or_default();
            body.into_iter()
                .chain(bars)
                .chain(lost_outcomes(before, after))
                .chain(lost_evidence((old.project, before), (new.project, after)))
                .collect()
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
        let clauses = project.program[id].ensures.iter();
        clauses
            .map(|clause| project.sources.text(clause.span).split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    };
    let (made, kept) = (promises(old), promises(new));
    let change =
        if kept.iter().all(|promise| made.contains(promise)) { ChangeKind::Weakened } else { ChangeKind::Unknown };
    let dropped = made.iter().filter(|promise| !kept.contains(promise) && !have_one_outline(old, new, Callees::ByName));
    findings.extend(dropped.map(|promise| Finding::new(change, format!("it no longer promises `{promise}`"))));

    let now = |was: &Binding| after.bindings.iter().find(|is| is.language == was.language);
    findings.extend(before.bindings.iter().filter_map(|was| rebound(was, now(was))));
    findings
}

fn rebound<'p>(was: &Binding, is: Option<&Binding>) -> Option<Finding<'p>> {
    let language = was.language.name();
    let Some(is) = is else {
        return Some(Finding::new(ChangeKind::LostEvidence, format!("it is no longer bound to {language} code")));
    };
    let was_allowed = |new: &Raises| {
        was.raises.iter().any(|old| old.exception == new.exception && old.variant.is_none_or(|_| new.variant.is_some()))
    };
    let (change, message) = if is.within > was.within {
        (ChangeKind::Weakened, format!("the {language} code may be further from the model"))
    } else if let Some(new) = is.raises.iter().find(|new| !was_allowed(new)) {
        (ChangeKind::Weakened, format!("the {language} code may raise `{}` in more cases", new.exception))
    } else if (&is.reference, &is.receiver) != (&was.reference, &was.receiver) {
        (ChangeKind::Unknown, format!("it was bound to `{}`", was.reference))
    } else {
        return None;
    };
    Some(Finding::new(change, message))
}

/// Two checks are compared by what they demand, whatever the functions that they call may do.
fn bodies<'p>(old: Version<'p>, new: Version<'p>, z3: Option<&Z3>) -> Option<Finding<'p>> {
    let naming = |program: &Program, callee| match std::ptr::eq(program, &old.0.program) {
        true => shared_name((old.0, callee), new.0),
        false => shared_name((new.0, callee), old.0),
    };
    if have_one_outline(old, new, Callees::Named(&naming)) {
        return None;
    }
    let Some(z3) = z3 else { return Some(Finding::new(ChangeKind::Unknown, "there is no solver to compare them")) };
    let implies = |a: Version, b: Version| z3.solver().implies(&a.0.program, a.1, &b.0.program, b.1, &naming);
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

/// A name that a function shares with its self in the `other` version, and with no namesake in another spec.
fn shared_name((project, id): Version, other: &Project) -> String {
    let function = &project.program[id];
    if let Some(id) = &function.id
        && other.program.functions.iter().any(|other| other.id == function.id)
    {
        return format!("id {id:?}");
    }
    let [ours, theirs] = [project, other].map(|project| -> BTreeSet<_> {
        let namesakes = project.program.functions.iter().filter(|it| it.kind.is_routine() && it.name == function.name);
        namesakes.map(|namesake| project.spec_name(namesake.span.file)).collect()
    });
    let spec = project.spec_name(function.span.file);
    // Those that have moved are paired in the order of their specs' names.
    match ours.difference(&theirs).position(|moved| *moved == spec) {
        Some(place) => format!("{} {place}", function.name),
        None => format!("{} {spec:?}", function.name),
    }
}

/// An evaluation is weaker once some value meets all its new bars and misses an old one.
fn bars<'p>(was: &Evaluation, is: Option<&Evaluation>) -> Vec<Finding<'p>> {
    let now = is.map_or(&[][..], |is| &is.bars);
    let is_implied = |bar: &Bar, by: &[Bar]| {
        let by: Vec<_> = by.iter().filter(|other| other.metric == bar.metric).collect();
        let mut telling = by.iter().chain([&bar]).flat_map(|it| [it.value.next_down(), it.value, it.value.next_up()]);
        telling.all(|value| meets(bar, value) || !by.iter().all(|other| meets(other, value)))
    };
    let text = |bar: &Bar| format!("`{} {} {}`", bar.metric, bar.comparison.symbol(), bar.value);
    let dropped = was.bars.iter().filter(|bar| !is_implied(bar, now));
    let added = now.iter().filter(|bar| !is_implied(bar, &was.bars));
    let moved = was.dataset.as_ref().filter(|&name| is.is_some_and(|is| is.dataset.as_ref() != Some(name)));
    (dropped.map(|bar| Finding::new(ChangeKind::Weakened, format!("it no longer requires {}", text(bar)))))
        .chain(added.map(|bar| Finding::new(ChangeKind::Strengthened, format!("it now requires {}", text(bar)))))
        .chain(moved.map(|name| Finding::new(ChangeKind::Unknown, format!("its dataset was `{name}`"))))
        .collect()
}

/// Those of a scenario that were in words, which show in no comparison of code.
fn lost_outcomes<'p>(old: &Check, new: &Check) -> impl Iterator<Item = Finding<'p>> {
    let is_kept = |was: &ScenarioStep| new.steps.iter().any(|is| (is.kind, &is.text) == (was.kind, &was.text));
    let lost = old.steps.iter().filter(move |step| step.kind.is_outcome() && !step.has_block && !is_kept(step));
    lost.map(|step| {
        Finding::new(ChangeKind::Weakened, format!("it no longer has {} \"{}\"", step.kind.word(), step.text))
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

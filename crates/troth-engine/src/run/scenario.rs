//! What a scenario's words add to what its code showed.

use troth_evidence::{Row, Status};
use troth_sema::program::{Check, Program, ScenarioStep, StepKind};
use troth_sema::slug;

use super::tally::NO_ASSERTION;

pub(super) fn judge(program: &Program, check: &Check, row: &mut Row) {
    let steps = &check.steps;
    let of_kind = |kind| steps.iter().filter(move |step| step.kind == kind);
    // Signs are not punctuation: `total > 0` and `total < 0` are two outcomes.
    let gist = |step: &ScenarioStep| (slug(&step.text), step.text.matches(['<', '>', '=', '+']).collect::<String>());
    if let Some(step) =
        of_kind(StepKind::Then).find(|then| of_kind(StepKind::Never).any(|never| gist(never) == gist(then)))
    {
        return row
            .ends(Status::Fail, format!("it contradicts itself: \"{}\" is under both `then` and `never`", step.text));
    }
    let mut outcomes = steps.iter().filter(|step| step.kind.is_outcome()).peekable();
    // With every outcome in words, it is no surprise that its code asserted nothing.
    let is_only_idle = row.message.as_deref() == Some(NO_ASSERTION) && outcomes.clone().all(|step| !step.has_block);
    if row.status == Status::NotApplicable || row.status.is_red() && !is_only_idle {
        return;
    }
    if outcomes.peek().is_none() {
        row.ends(Status::Unverified, "it has no `then` and no `never`");
    } else if let Some(step) = outcomes.find(|step| !step.has_block) {
        row.ends(Status::Unverified, format!("nothing checks {} \"{}\"", step.kind.word(), step.text));
    } else if let Some(step) = of_kind(StepKind::When).find(|step| !step.has_block && is_idle(program, check)) {
        row.ends(Status::Unverified, format!("nothing runs when \"{}\"", step.text));
    }
}

/// Whether it looks at state and calls no action, so that no other step can be doing what a `when` says.
fn is_idle(program: &Program, check: &Check) -> bool {
    let acts = |function| program.reached_from([function]).iter().any(|&id| program[id].action.is_some());
    check.function.is_some_and(|function| program.uses_state(function) && !acts(function))
}

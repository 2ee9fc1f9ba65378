//! Where a passing row's name says more than its run has shown.

use troth_evidence::{Basis, Kind, Row, Status};
use troth_sema::program::{FunctionId, Program};

use crate::plan::{Job, Plan, label};

pub(super) fn judge(plan: &Plan, job: &Job, row: &mut Row) {
    let (program, subject) = (plan.program, &plan.subjects[job.subject]);
    let Some(function) = subject.function.filter(|_| row.status == Status::Pass) else { return };
    if row.kind == Kind::Structural && has_unchecked_refinement(program, function) {
        row.ends(Status::Unverified, "it does not fault, but one of its refinements is not checked");
    } else if !program[function].type_arguments.is_empty() {
        // Other type arguments may break what holds for these.
        let done = if row.basis == Some(Basis::Proved) { "proved" } else { "checked" };
        row.notes.push(format!("{done} as `{}` only", label(program, function, &subject.name)));
        row.basis = row.basis.map(|basis| if basis == Basis::Proved { Basis::Tested } else { basis });
    } else if let Some(owner) = subject.written.and_then(|check| program[check].subject) {
        let has_owner = |functions: Vec<FunctionId>| functions.iter().any(|&id| program[id].span == owner);
        // It stays a pass, since NanoLang needs a shadow even for a function that none can call.
        if !has_owner(program.called_by(function)) && !has_owner(program.reached_from([function])) {
            row.notes.push(format!("it never calls `{}`", subject.name));
        }
    }
}

/// The claims that stand for these come last, and have no body.
fn has_unchecked_refinement(program: &Program, function: FunctionId) -> bool {
    let mut claims = program.checks.iter().rev().take_while(|check| check.function.is_none());
    claims.any(|claim| claim.subject == Some(program[function].span))
}

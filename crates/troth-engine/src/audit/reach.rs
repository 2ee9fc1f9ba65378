//! Which rows of a report bear on which function. A check bears on all that its code can call.

use rustc_hash::FxHashMap;
use troth_evidence::{Basis, Origin, Report, Row, Status};
use troth_sema::program::{FunctionId, Seen};

use super::Audit;

/// A row, with the verdict that it has for a function.
#[derive(Clone, Copy)]
pub(super) struct Bearing<'r> {
    pub row: &'r Row,
    pub status: Status,
    pub basis: Option<Basis>,
}

impl Audit<'_> {
    /// Rows about an implementation count for the functions that it stands in for, not for their models' helpers. A
    /// claim has the status of its body here, whatever other evidence it waits for.
    pub(super) fn rows_by_function<'r>(&self, report: &'r Report) -> FxHashMap<FunctionId, Vec<Bearing<'r>>> {
        let plan = &self.plan;
        let subjects: FxHashMap<_, _> = plan.subjects.iter().map(|subject| (subject.id.as_str(), subject)).collect();
        let mut by_function: FxHashMap<FunctionId, Vec<Bearing>> = FxHashMap::default();
        for row in &report.checks {
            let Some(function) = subjects.get(row.id.as_str()).and_then(|subject| subject.function) else { continue };
            let lane =
                self.bound_lanes().find(|lane| row.origin == Origin::Bound && lane.language.name() == row.target);
            let reached = match lane {
                None if row.origin != Origin::Model => continue,
                _ if row.kind.is_derived() => vec![plan.program.subject(function)],
                _ => self.callees(function, |callee| lane.is_some_and(|lane| lane.runs(callee))),
            };
            let mut bearing = Bearing { row, status: row.status, basis: row.basis };
            if row.kind.is_claim() {
                let Some(body) = row.verification.iter().find(|by| by.kind == "body") else { continue };
                (bearing.status, bearing.basis) = (body.status, body.basis);
            }
            let ran_here =
                |id: &FunctionId| lane.is_none_or(|lane| lane.runs(*id) || plan.program[*id].bindings.is_empty());
            reached.into_iter().filter(ran_here).for_each(|id| by_function.entry(id).or_default().push(bearing));
        }
        by_function
    }

    /// `function` and what it may call, without looking inside those that `stops`.
    fn callees(&self, function: FunctionId, stops: impl Fn(FunctionId) -> bool) -> Vec<FunctionId> {
        let (mut seen, mut reached) = (Seen::of([function]), Vec::new());
        while let Some(caller) = seen.take() {
            reached.push(caller);
            if !stops(caller) {
                seen.extend(self.plan.program.called_by(caller));
            }
        }
        reached
    }
}

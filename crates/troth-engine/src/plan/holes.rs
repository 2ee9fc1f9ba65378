//! What a job reads when a hole that it reaches is not filled, or was filled for something else.

use troth_evidence::{Kind, Status};
use troth_sema::program::{FunctionKind, Seen};

use super::{Job, Plan};
use crate::project::Slot;

impl Plan<'_> {
    pub(super) fn unfilled(&self, job: &Job) -> Option<(Status, String)> {
        let (project, subject) = (self.project, &self.subjects[job.subject]);
        let function = subject.function.filter(|_| !project.slots.is_empty())?;
        let lane = job.lane.map(|lane| &self[lane]);
        let (mut seen, mut gaps) = (Seen::of([function]), Vec::new());
        while let Some(id) = seen.take() {
            let binding = lane.filter(|lane| lane.runs(id)).map(|lane| lane.binding(id));
            gaps.extend(binding.and_then(|binding| project.slot_of(binding)));
            if self.program[id].kind == FunctionKind::Hole {
                gaps.extend(project.slots.iter().find(|slot| slot.hole.span == self.program[id].span));
            }
            if binding.is_none() || subject.kind == Kind::Conformance {
                seen.extend(self.program.called_by(id));
            }
        }
        gaps.into_iter().filter(|slot| !slot.is_filled()).map(describe).max_by_key(|(status, _)| *status)
    }
}

fn describe(slot: &Slot) -> (Status, String) {
    let (name, path) = (&slot.hole.owner.0, slot.path.display());
    match &slot.staleness {
        Some(why) => (Status::Stale, format!("`{path}` no longer fills `{name}`: {why}\n{}", slot.advice())),
        None => (Status::Blocked, format!("a hole in `{name}` is not filled; run `troth generate`")),
    }
}

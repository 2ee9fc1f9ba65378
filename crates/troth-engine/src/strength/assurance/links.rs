//! From requirements to the functions and checks that say `covers`, and from checks to their rows.

use rustc_hash::FxHashMap;
use troth_evidence::{Basis, Kind, Origin, Report, Row, Status};
use troth_sema::program::FunctionId;

use crate::plan::{Plan, Subject};

pub(crate) struct Links<'a> {
    plan: &'a Plan<'a>,
    /// By id. Troth's own translations are no evidence about the user's code, and fed results count only against it.
    rows: FxHashMap<&'a str, Vec<&'a Row>>,
}

impl<'a> Links<'a> {
    pub fn of(plan: &'a Plan<'a>, report: &'a Report) -> Links<'a> {
        let mut rows: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let counts = |row: &&Row| match row.origin {
            Origin::Model | Origin::Bound => true,
            Origin::Fed => row.status.is_red(),
            Origin::Emitted => false,
        };
        for row in report.checks.iter().filter(counts) {
            rows.entry(row.id.as_str()).or_default().push(row);
        }
        Links { plan, rows }
    }

    pub fn functions_for(&self, requirement: &str) -> Vec<FunctionId> {
        let program = self.plan.program;
        let is_written = |id: &FunctionId| program[*id].kind != troth_sema::program::FunctionKind::Check;
        program
            .function_ids()
            .filter(is_written)
            .filter(|&id| program[id].covers.iter().any(|id| id == requirement))
            .collect()
    }

    /// The checks that cover it, and those that belong to a function that does.
    pub fn subjects_for(&self, requirement: &str) -> Vec<usize> {
        let (program, functions) = (self.plan.program, self.functions_for(requirement));
        self.subjects(|subject| match subject.written.map(|id| &program[id]) {
            Some(check) => {
                check.covers.iter().any(|id| id == requirement)
                    || functions.iter().any(|&function| check.subject == Some(program[function].span))
            }
            None => {
                matches!(subject.kind, Kind::Contract | Kind::Conformance)
                    && subject.function.is_some_and(|function| functions.contains(&program.subject(function)))
            }
        })
    }

    pub fn subjects(&self, is_wanted: impl Fn(&Subject) -> bool) -> Vec<usize> {
        (0..self.plan.subjects.len()).filter(|&index| is_wanted(&self.plan.subjects[index])).collect()
    }

    pub fn rows(&self, subjects: &[usize]) -> Vec<&'a Row> {
        subjects
            .iter()
            .filter_map(|&index| self.rows.get(self.plan.subjects[index].id.as_str()))
            .flatten()
            .copied()
            .collect()
    }

    /// Of a requirement with these checks and these functions, and why a pass of the checks does not show it.
    pub fn verdict(
        &self,
        subjects: &[usize],
        functions: &[FunctionId],
    ) -> (Status, Option<Basis>, Option<&'static str>) {
        let doubt = match self.status(subjects) {
            (Status::Pass, _) if self.miss(subjects, functions) => "none of its checks reaches its implementation",
            (Status::Pass, _) if subjects.iter().any(|&subject| self.rows(&[subject]).is_empty()) => {
                "some of its checks did not run"
            }
            (status, basis) => return (status, basis, None),
        };
        (Status::Unverified, None, Some(doubt))
    }

    /// Whether it is plain that none of these checks reaches any of these functions.
    fn miss(&self, subjects: &[usize], functions: &[FunctionId]) -> bool {
        let bodies: Option<Vec<_>> = subjects.iter().map(|&index| self.plan.subjects[index].function).collect();
        let reached = bodies.filter(|_| !functions.is_empty()).map(|bodies| self.plan.program.reached_from(bodies));
        reached.is_some_and(|reached| !functions.iter().any(|id| reached.contains(id)))
    }

    /// That of the worst of their rows, and the weakest basis of a pass.
    pub fn status(&self, subjects: &[usize]) -> (Status, Option<Basis>) {
        let rows = self.rows(subjects);
        match rows.iter().map(|row| row.status).max() {
            None | Some(Status::NotApplicable) => (Status::Unverified, None),
            Some(Status::Pass) => (Status::Pass, rows.iter().filter_map(|row| row.basis).min()),
            Some(worst) => (worst, None),
        }
    }
}

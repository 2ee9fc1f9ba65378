//! Records that a person has read specs and stands behind them.

use std::path::Path;

use serde::Serialize;
use troth_evidence::Diagnostic;
use troth_evidence::ledger::{Event, Ledger};
use troth_sema::program::Evidence;
use troth_syntax::FileId;

use crate::Project;
use crate::claims::Approvals;

#[derive(Debug, Serialize)]
pub struct Approved {
    /// Of the ledger's new entry.
    pub entry: String,
    pub spec: String,
    /// The `verify by review` clauses that it signs off.
    pub reviews: Vec<String>,
}

/// Approves each chosen spec or, given a `review`, that alone in each chosen spec that names it.
pub fn approve(
    project: &Project,
    by: &str,
    review: Option<&str>,
    key: Option<&Path>,
) -> Result<Vec<Approved>, Diagnostic> {
    let mut ledger = Ledger::read(&project.root)?.whole()?;
    let mut approved = Vec::new();
    for file in project.chosen_files() {
        let mut reviews = reviews_in(project, file);
        reviews.retain(|subject| review.is_none_or(|wanted| wanted == subject));
        if review.is_none() || !reviews.is_empty() {
            let (spec, files) = (project.spec_name(file), Approvals::contents(project, file));
            let event = Event::Approval { spec: spec.clone(), review: review.map(String::from), files };
            approved.push(Approved { entry: ledger.append(Some(by.into()), event, key)?, spec, reviews });
        }
    }
    match review.filter(|_| approved.is_empty()) {
        Some(review) => {
            Err(Diagnostic::error("unknown-review", format!("no claim here has `verify by review \"{review}\"`")))
        }
        None => Ok(approved),
    }
}

fn reviews_in(project: &Project, file: FileId) -> Vec<String> {
    let clauses =
        project.program.checks.iter().filter(|check| check.span.file == file).flat_map(|check| &check.evidence);
    let subjects =
        clauses.filter_map(|by| if let Evidence::Review(subject) = by { Some(subject.to_string()) } else { None });
    subjects.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

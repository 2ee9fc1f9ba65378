//! Plans the checks of a project, runs them in parallel, and tells an [`Observer`] as it goes.
//!
//! `project` finds and compiles the specs. `plan` makes a job of each check on each target. `run` gives every job its
//! cases, and `lane` carries their calls to real code. `explain` turns what went wrong into words, and `claims` gives a
//! claim the status of its evidence.

mod claims;
mod event;
mod explain;
mod lane;
mod options;
mod plan;
mod program;
mod project;
mod run;

use troth_evidence::Report;

pub use event::{Event, Observer};
pub use options::{Options, Targets};
pub use program::{Called, call};
pub use project::{Config, Project};
pub use run::with_deep_stack;
pub use troth_sema::program::Language;

/// Runs the checks that `options` selects. Like all that compiles or runs a spec, it needs [`with_deep_stack`].
pub fn test(project: &Project, options: &Options, observer: Observer) -> Report {
    let plan = plan::Plan::new(project, options);
    let rows = claims::settle(&plan, run::all(&plan, observer));
    let mut report = Report::new(rows, project.warnings.clone());
    report.notes.extend(plan.lanes.iter().filter_map(lane::Lane::warning));
    report
}

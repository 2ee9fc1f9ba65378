//! Plans the checks of a project, runs them in parallel, and tells an [`Observer`] as it goes.
//!
//! `project` finds and compiles the specs. `plan` makes a job of each check on each target. `run` gives every job its
//! cases, and `lane` carries their calls to real code. `explain` turns what went wrong into words, and `claims` gives a
//! claim the status of its evidence. `audit` makes proof records, diffs and rulings of all that. `emission`
//! writes the model in other languages, and `fed` grades outputs from elsewhere.
//! `strength` measures how good the checks are, and `changed` narrows a run to what a change concerns.
//! `shard` narrows it to one machine's share, and `overview` describes the specs for a reader.
//! `model` answers questions for a language model, and `generate` has one fill holes.

mod admission;
mod audit;
mod changed;
mod claims;
mod emission;
mod event;
mod explain;
mod fed;
mod generate;
mod lane;
mod model;
mod options;
mod outline;
mod overview;
mod plan;
mod program;
mod project;
mod prover;
mod run;
mod shard;
mod strength;

use troth_evidence::Report;

pub use audit::{
    Approved, Audit, Base, Change, ChangeKind, Gate, Inquiry, Trust, Trusted, Validity, Verified, Witness, approve,
    diff, verify,
};
pub use emission::{Emission, EmittedFile, GENERATED};
pub use event::{Event, Observer};
pub use explain::shell_words;
pub use fed::Results;
pub use generate::{Generation, Order, generate};
pub use options::{Options, Targets};
pub use overview::Overview;
pub use program::{Called, call};
pub use project::{Config, Draft, Project, absolute, folders, is_spec, placed, read_spec, relative};
pub use run::with_deep_stack;
pub use strength::Requirements;
pub use troth_ai::Mode as Asking;
pub use troth_readers::is_foreign;
pub use troth_sema::program::Language;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Runs the checks that `options` selects. Like all that compiles or runs a spec, it needs [`with_deep_stack`].
pub fn test(project: &Project, options: &Options, observer: Observer) -> Report {
    carry_out(&plan::Plan::new(project, options), observer)
}

fn carry_out(plan: &plan::Plan, observer: Observer) -> Report {
    let rows = claims::settle(plan, run::all(plan, observer));
    let mut report = Report::new(rows, plan.project.warnings.clone());
    plan.prover.describe(&mut report);
    plan.close_session(&mut report);
    plan.changed.iter().for_each(|changed| changed.annotate(&mut report));
    if !plan.options.is_preview {
        changed::Recent::update(plan.project, &report);
    }
    report.diagnostics.extend(plan.unbound_targets());
    report.specs = plan.project.fingerprints();
    report.notes.extend(plan.lanes.iter().filter_map(lane::Lane::warning));
    report
}

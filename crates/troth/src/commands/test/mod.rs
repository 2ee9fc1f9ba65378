mod saves;
mod watch;

use std::time::Instant;

use clap::Args;
use troth_engine::{Audit, Options, Project};
use troth_evidence::shard::Shard;

use super::{Outcome, watched};
use crate::asking::Calling;
use crate::measures::Measures;
use crate::selection::Selection;
use crate::showing::{Feeding, Showing, Trusting};

/// Run every check that is written or can be derived, on the model and on each implementation
#[derive(Args)]
#[command(after_help = "Example:\n  troth test billing.troth --pattern refund --cases 100000")]
pub struct Test {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    feeding: Feeding,
    #[command(flatten)]
    calling: Calling,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    trusting: Trusting,
    #[command(flatten)]
    measures: Measures,
    /// Only checks that a change concerns, from this commit or range to the working tree [default: HEAD]
    #[arg(long, value_name = "RANGE", num_args = 0..=1, default_missing_value = "HEAD")]
    changed: Option<String>,
    /// Only part K of N of the checks and mutants, for `troth merge` to put together
    // Shards that recorded would overwrite each other's snapshots.
    #[arg(long, value_name = "K/N", conflicts_with_all = ["results", "trust_report", "update_snapshots", "record_missing"])]
    shard: Option<Shard>,
    /// Keep running, and after each save run the checks that it concerns
    // With a live model every save would cost money, and a recording is a save.
    #[arg(long, conflicts_with_all = ["changed", "shard", "Reports", "update_snapshots", "record_missing", "live"])]
    watch: bool,
}

impl Test {
    pub fn run(self, is_json: bool) -> Outcome {
        self.measures.require_replaceable()?;
        if self.watch {
            return self.watch(is_json);
        }
        self.showing.reported(|| {
            let (started, project, options) = (Instant::now(), Project::open(&self.selection.paths)?, self.options());
            let mut audit = Audit::new(&project, &options);
            if let Some(range) = &self.changed {
                audit.narrow_to_changes(&self.selection.paths, range)?;
            }
            self.shard.inspect(|&shard| audit.narrow_to_shard(shard));
            let output = self.carry_out(&project, &audit, is_json, started);
            drop(audit);
            // The process ends next, so freeing a large program is wasted time.
            std::mem::forget(project);
            output
        })
    }

    fn options(&self) -> Options {
        Options {
            surveys: self.measures.are_wanted(),
            covers_code: self.measures.covers(),
            ..self.calling.added_to(self.selection.options())
        }
    }

    fn carry_out(&self, project: &Project, audit: &Audit, is_json: bool, started: Instant) -> Outcome {
        let results = self.feeding.read(project)?;
        let mut report = audit.fed(watched(|observer| audit.run(observer)), results.as_ref());
        audit.mark_shard(&mut report)?;
        let mut output = self.trusting.add_to(self.showing.output(report, is_json, started), audit);
        self.measures.add_to(&mut output, audit, self.showing.verbose)?;
        Ok(output)
    }
}

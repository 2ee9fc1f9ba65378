use std::time::{Duration, Instant};

use clap::Args;
use troth_engine::{Audit, Options, Project};
use troth_evidence::Kind;
use troth_evidence::shard::Shard;

use super::{Outcome, watched};
use crate::selection::Selection;
use crate::showing::Showing;

/// Search for failing inputs, guided by the ways that they take through the model
#[derive(Args)]
#[command(after_help = "Example:\n  troth fuzz parser.troth --duration 10m")]
pub struct Fuzz {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    showing: Showing,
    /// How long to search, shared evenly among the checks: 500ms, 30s, 10m, 2h
    #[arg(long, default_value = "60s", value_parser = duration)]
    duration: Duration,
    /// End a check's search at its first failure
    #[arg(long)]
    fail_fast: bool,
    /// Search from seed K of N, for `troth merge` to put together
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
}

fn duration(text: &str) -> Result<Duration, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit =
        [("ms", 0.001), ("", 1.0), ("s", 1.0), ("m", 60.0), ("h", 3600.0)].into_iter().find(|(name, _)| *name == unit);
    let seconds = number.parse::<f64>().ok().zip(unit).map(|(number, (_, seconds))| number * seconds);
    let seconds = seconds.filter(|seconds| (0.001..1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "write a time such as `30s` or `10m`".into())
}

impl Fuzz {
    pub fn run(self, is_json: bool) -> Outcome {
        self.showing.reported(|| self.fuzz(is_json))
    }

    fn fuzz(&self, is_json: bool) -> Outcome {
        let started = Instant::now();
        let (project, mut options) = (Project::open(&self.selection.paths)?, self.selection.options());
        if options.kinds.is_empty() {
            options.kinds = vec![Kind::Fuzz, Kind::Property, Kind::Conformance];
        }
        let options = Options { fuzzes_for: Some(self.duration), fails_fast: self.fail_fast, ..options };
        let mut audit = Audit::new(&project, &options);
        self.shard.inspect(|&shard| audit.narrow_to_shard(shard));
        let mut report = watched(|observer| audit.run(observer));
        audit.mark_shard(&mut report)?;
        Ok(self.showing.output(report, is_json, started))
    }
}

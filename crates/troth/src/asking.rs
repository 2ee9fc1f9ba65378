//! The flags that let a run call a language model.

use clap::Args;
use troth_engine::{Asking, Options};

#[derive(Args)]
pub struct Calling {
    /// Call the language model, and record its replies in place of the snapshots
    #[arg(long, conflicts_with_all = ["replay", "record_missing", "live"])]
    update_snapshots: bool,
    /// Call it only for what no snapshot answers, and record that
    #[arg(long, conflicts_with_all = ["replay", "live"])]
    record_missing: bool,
    /// Call it, and record nothing
    #[arg(long, conflicts_with = "replay")]
    live: bool,
    #[command(flatten)]
    budget: Budget,
}

impl Calling {
    pub fn added_to(&self, options: Options) -> Options {
        let flags = [
            (self.update_snapshots, Asking::Record),
            (self.record_missing, Asking::RecordMissing),
            (self.live, Asking::Live),
        ];
        let asking = flags.into_iter().find(|(is_given, _)| *is_given).map_or(Asking::Replay, |(_, asking)| asking);
        Options { asking, budget: self.budget.budget, ..options }
    }
}

#[derive(Args)]
pub struct Budget {
    /// Start no call once this much is spent [default: 10, where the model's price is known]
    #[arg(long, value_name = "DOLLARS", value_parser = dollars)]
    pub budget: Option<f64>,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|amount: &f64| *amount >= 0.0 && amount.is_finite()).ok_or("write an amount such as 2.50")
}

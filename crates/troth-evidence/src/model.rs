//! What a report says of language models: their calls, verdicts, metrics and code.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::Inputs;

/// A count or an amount is `None` when it is unknown for any of the calls.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub calls: u64,
    /// How many of them snapshots answered.
    pub replayed: u64,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// The sum over the calls, each as long as it took live.
    pub seconds: f64,
    /// In dollars: of all the calls, and of the live ones.
    pub cost: Option<f64>,
    pub spent: Option<f64>,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Usage) {
        let tokens = |a: Option<u64>, b: Option<u64>| a?.checked_add(b?);
        let dollars = |a: Option<f64>, b: Option<f64>| Some(a? + b?);
        *self = match (self.calls, other.calls) {
            (0, _) => other,
            (_, 0) => *self,
            _ => Usage {
                calls: self.calls + other.calls,
                replayed: self.replayed + other.replayed,
                input_tokens: tokens(self.input_tokens, other.input_tokens),
                output_tokens: tokens(self.output_tokens, other.output_tokens),
                seconds: ((self.seconds + other.seconds) * 1e3).round() / 1e3,
                cost: dollars(self.cost, other.cost),
                spent: dollars(self.spent, other.spent),
            },
        };
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    pub criterion: String,
    pub passes: bool,
    pub explanation: String,
}

/// One bar of an evaluation, or a metric that has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Metric {
    pub name: String,
    /// Such as `>= 0.95`.
    pub bar: Option<String>,
    pub value: Option<f64>,
    /// `None` with no bar, and until it is graded.
    pub met: Option<bool>,
    /// At 95%.
    pub interval: Option<[f64; 2]>,
    pub measures: u64,
    pub worst: Vec<WorstRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorstRow {
    pub line: u64,
    pub value: Option<f64>,
    pub row: Inputs,
}

/// What `troth generate` did about one hole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fill {
    pub function: String,
    /// `troth`, or another language.
    pub language: String,
    pub path: String,
    pub status: FillStatus,
    pub attempts: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FillStatus {
    Written,
    /// It was filled already.
    Kept,
    /// No author was asked.
    Refused,
    Failed,
    /// Nothing was written for it, since another hole was refused or failed.
    Unfilled,
}

//! The verdicts.

use serde::{Deserialize, Serialize};

/// Ordered from best to worst, so that the verdict of several things together is their maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    /// It does not concern this target.
    NotApplicable,
    /// It ran and held.
    Pass,
    /// It is declared and nothing checks it.
    #[default]
    Unverified,
    /// The evidence is from before something it rests on changed.
    Stale,
    /// It ran and showed nothing.
    Inconclusive,
    /// It could not run.
    Blocked,
    /// It ran and did not hold.
    Fail,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::NotApplicable => "NOT_APPLICABLE",
            Status::Pass => "PASS",
            Status::Unverified => "UNVERIFIED",
            Status::Stale => "STALE",
            Status::Inconclusive => "INCONCLUSIVE",
            Status::Blocked => "BLOCKED",
            Status::Fail => "FAIL",
        }
    }

    /// Whether it fails a run even without `--strict`.
    pub fn is_red(self) -> bool {
        self > Status::Unverified
    }
}

/// Ordered from weakest to strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Approved, or fed in from outside.
    Assumed,
    Tested,
    /// By the solver or over the whole domain, and of the model only.
    Proved,
}

impl Basis {
    pub fn name(self) -> &'static str {
        match self {
            Basis::Assumed => "assumed",
            Basis::Tested => "tested",
            Basis::Proved => "proved",
        }
    }
}

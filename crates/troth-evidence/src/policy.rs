//! The table `[policy]` of `troth.toml`, and what the gate says of each of its rules.

use serde::{Deserialize, Serialize};

use crate::{Basis, Status};

/// Every rule is off until it is named.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The least that every claim needs.
    pub basis: Option<Basis>,
    pub no_unverified: bool,
    /// The languages in which each function that has an `impl` must be bound.
    pub targets: Vec<String>,
    pub changes_checked: bool,
    pub approved: bool,
    /// Only approvals by someone who wrote neither the change nor its checks count.
    pub independent_approver: bool,
    /// Only approvals that an allowed signer signed count.
    pub signed_approvals: bool,
    /// The least percentages. That of coverage is the overall one.
    pub mutation: Option<f64>,
    pub mcdc: Option<f64>,
    pub coverage: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Ruling {
    pub rule: &'static str,
    pub status: Status,
    pub breaches: Vec<String>,
}

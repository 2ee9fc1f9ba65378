//! What the checks showed, as data: the rows of a report, and the records, ledger and policy that outlast a run.

pub mod digest;
pub mod git;
pub mod json;
pub mod junit;
pub mod ledger;
mod model;
pub mod policy;
pub mod record;
mod report;
mod row;
pub mod shard;
pub mod signature;
mod status;
pub mod store;
pub mod strength;
mod tool;

pub use model::{Fill, FillStatus, Judgement, Metric, Usage, WorstRow};
pub use report::{Diagnostic, Exit, Report, Summary};
pub use row::{ActionCount, Fuzzing, Inputs, Kind, MODEL, Origin, Place, Row, TraceStep, Verification};
pub use status::{Basis, Status};

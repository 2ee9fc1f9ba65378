//! Runs a plan's jobs.
//!
//! `pool` hands jobs to threads. `examine` decides which cases a job gets, and `sweep` runs a range of them on as many
//! threads as are free. `trial` runs cases on the model, and `remote` those that call real code. `solve` and
//! `decision` ask the solver, and `asking` a language model.

mod acting;
mod asking;
mod campaign;
mod decision;
mod examine;
mod investigate;
mod pool;
mod remote;
mod saved;
mod scenario;
mod sequence;
mod shortfall;
mod solve;
mod sweep;
mod tally;
mod trial;

pub use pool::with_deep_stack;
pub(crate) use pool::{all, on_all_cores};
pub(crate) use sweep::Supply;
pub(crate) use tally::{DRAWS_PER_CASE, Tally};
pub(crate) use trial::Defect;
pub(crate) use troth_ai::lock;

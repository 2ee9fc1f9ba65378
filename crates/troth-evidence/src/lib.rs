//! What the checks showed, as data.

mod report;
mod row;
mod status;
pub mod store;

pub use report::{Diagnostic, Exit, Report, Summary};
pub use row::{Inputs, Kind, MODEL, Origin, Place, Row, Verification};
pub use status::{Basis, Status};

//! Calls users' real code.
//!
//! Describe the bound functions as [`Callable`]s over a table of [`Shape`]s and [`Target::prepare`] them once. Each
//! thread then takes a [`Worker`] from [`Target::connect`] and sends it [`Batch`]es of calls. Values cross as the JSON
//! text that `docs/protocol.md` describes.

mod batch;
mod cache;
mod callable;
mod coverage;
mod draft;
mod imports;
mod languages;
mod process;
mod program;
mod protocol;
mod sandbox;
mod settings;
mod shell;
mod spawn;
mod target;
mod toolchain;
mod worker;

pub use batch::{Batch, Replies, Reply};
pub use callable::{Callable, Field, Operation, Shape, ShapeId, Variant};
pub use coverage::Covered;
pub use draft::draft;
pub use languages::toolchain;
pub use sandbox::Confinement;
pub use settings::{Grants, Seal, Settings};
pub use shell::{Ended, Shell};
pub use target::Target;
pub use toolchain::MissingToolchain;
pub use troth_sema::program::Language;
pub use worker::{Loaded, Worker};

//! Names and types. The output, [`program::Program`], is the only input of everything downstream.
//!
//! `load` reads and parses the files. `declare` gives names their meaning and resolves written types. `body` checks
//! and lowers one function or check at a time, `export` makes that monomorphic, and `project` holds the rules that
//! span items.

mod body;
mod compile;
mod declare;
mod export;
mod load;
pub mod program;
mod project;
mod types;

pub use compile::{Compilation, Mention, compile, compile_with};
pub use load::{Loader, Readers};
pub use project::{slug, stable_hash};

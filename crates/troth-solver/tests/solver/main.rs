//! These need z3, which `scripts/install-tools` installs.

mod differential;
mod process;
mod questions;
mod specs;
mod support;

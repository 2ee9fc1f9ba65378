//! Runs real code on the real toolchains, which `scripts/install-tools` provides.

mod command;
mod compiled;
mod python;
mod rules;
#[cfg(target_os = "linux")]
mod sandbox;
mod support;
mod typescript;

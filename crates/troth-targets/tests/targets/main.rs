//! Runs real code on the real toolchains, which `scripts/install-tools` provides.

mod python;
mod rules;
mod support;
mod typescript;

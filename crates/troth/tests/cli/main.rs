//! The commands, as a user meets them.

mod docs;
mod frameworks;
mod project;
mod report;
mod search;
#[path = "../support/mod.rs"]
mod support;

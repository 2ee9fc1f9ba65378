//! The commands, as a user meets them.

mod diff;
mod docs;
mod frameworks;
mod gate;
mod lending;
mod project;
mod prove;
mod report;
mod search;
#[path = "../support/mod.rs"]
mod support;
mod verify;

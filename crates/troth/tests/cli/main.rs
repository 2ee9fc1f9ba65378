//! The commands, as a user meets them.

mod changed;
mod conform;
mod coverage;
mod diff;
mod docs;
mod emit;
mod frameworks;
mod fuzz;
mod gate;
mod lending;
mod loopholes;
mod mutation;
mod project;
mod prove;
mod report;
mod search;
mod state;
#[path = "../support/mod.rs"]
mod support;
mod verify;

//! The commands, as a user meets them.

mod changed;
mod clients;
mod conform;
mod coverage;
mod daily;
mod diff;
mod docs;
mod emit;
mod faults;
mod formats;
mod frameworks;
mod fuzz;
mod garbled;
mod gate;
mod kills;
mod lending;
mod loopholes;
mod mutation;
mod outputs;
mod project;
mod prove;
mod report;
mod search;
mod shards;
mod state;
#[path = "../support/mod.rs"]
mod support;
mod verify;

//! Language models, through scripted servers on loopback and one real model.

mod evaluations;
mod generate;
mod providers;
mod real;
mod replay;
mod server;
#[path = "../support/mod.rs"]
mod support;

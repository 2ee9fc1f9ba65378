//! The front end, from text to diagnostics and the typed program.

mod limits;
mod lowering;
mod project;
mod specs;
mod support;

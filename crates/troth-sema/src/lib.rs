//! Names and types. The output, [`program::Program`], is the only input of everything downstream.

pub mod program;

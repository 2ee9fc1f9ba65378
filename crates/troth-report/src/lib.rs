//! Shows results. Text comes with colours, for the caller's stream to keep or strip.

pub mod audit;
pub mod lcov;
pub mod matrix;
mod progress;
pub mod strength;
pub mod style;
pub mod terminal;

pub use progress::Progress;

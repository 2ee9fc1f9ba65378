//! Shows results. Text comes with colours, for the caller's stream to keep or strip.

pub mod audit;
mod finding;
pub mod github;
pub mod html;
pub mod junit;
pub mod lcov;
pub mod markdown;
pub mod matrix;
pub mod model;
mod progress;
pub mod sarif;
pub mod strength;
pub mod style;
pub mod terminal;

pub use progress::Progress;

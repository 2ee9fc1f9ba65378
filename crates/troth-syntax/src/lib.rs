//! Troth's source text, syntax tree and diagnostics.

mod source;

pub use source::{FileId, Position, SourceFile, Sources, Span};

//! The syntax tree. Its nodes live in an [`Arena`](crate::Arena) and hold their own text, so any reader can build one.

mod code;
mod item;
mod model;
mod state;

pub use code::*;
pub use item::*;
pub use model::*;
pub use state::*;

use crate::Span;

/// An identifier, or the content of a plain string.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

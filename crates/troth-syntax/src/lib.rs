//! Troth's source text, syntax tree and diagnostics.

mod diagnostic;
mod format;
mod lexer;
mod parser;
mod replies;
mod source;
mod token;
pub mod tree;

pub use bumpalo::Bump as Arena;
pub use diagnostic::{Diagnostic, Label, Severity, closest};
pub use format::{Comment, format, print};
pub use lexer::{Lexed, MAX_BRACKETS, lex};
pub use parser::{MAX_DEPTH, parse, parse_fill};
pub use replies::{ImportReplies, ImportedReply};
pub use source::{FileId, Position, SourceFile, Sources, Span};
pub use token::{Token, TokenKind};

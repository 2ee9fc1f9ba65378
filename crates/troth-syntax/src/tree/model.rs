//! Questions for a language model, their recorded replies, and the bars of evaluations.

use super::{Expr, Name, Operator, Type};

/// In Troth text `think[T](...)` is a call, since a spec may have a `think` of its own.
#[derive(Clone, Copy, Debug)]
pub struct Think<'a> {
    pub answer: Type<'a>,
    pub prompt: Expr<'a>,
    /// Each value is sent as JSON, under its name.
    pub context: &'a [(Name<'a>, Expr<'a>)],
}

/// From the text of another tool's snapshot file to its replies, which are replayed in order.
pub type ImportReplies = fn(&str) -> Result<Vec<ImportedReply>, String>;

#[derive(Clone, Debug, Default)]
pub struct ImportedReply {
    /// The value as JSON. For a `judge`, `{"passes": ..., "explanation": ...}`.
    pub text: String,
    /// The message that was sent, if it is known. The reply is stale unless this holds the prompt.
    pub message: Option<String>,
    pub model: Option<String>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

/// `require recall >= 0.95`.
#[derive(Clone, Copy, Debug)]
pub struct Bar<'a> {
    pub metric: Name<'a>,
    /// A comparison.
    pub operator: Operator,
    /// A number, which may have a sign. No underscores.
    pub value: Name<'a>,
}

//! What the reader of another format makes of that format's snapshot files.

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

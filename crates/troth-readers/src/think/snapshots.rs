//! ThinkLang's files of recorded replies.

use serde::Deserialize;
use troth_syntax::ImportedReply;

use super::ask::INFER;

/// How ThinkLang starts the message of an `infer`.
const INFER_OPENING: &str = "Analyze this value: ";

#[derive(Deserialize)]
struct File {
    version: u32,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    request: Request,
    response: Response,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    user_message: Option<String>,
}

#[derive(Deserialize)]
struct Response {
    value: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    model: Option<String>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

/// Those of a snapshot file that ThinkLang wrote, in order.
pub fn replies(text: &str) -> Result<Vec<ImportedReply>, String> {
    let file: File = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if file.version != 1 {
        return Err(format!("its version is {}, and Troth reads version 1 of ThinkLang's", file.version));
    }
    let reply = |Entry { request, response, metadata: Metadata { model, input_tokens, output_tokens } }| {
        // Troth words an `infer` in its own way.
        let message = request
            .user_message
            .map(|message| if message.starts_with(INFER_OPENING) { format!("{message}\n{INFER}") } else { message });
        ImportedReply { text: response.value.to_string(), message, model, input_tokens, output_tokens }
    };
    Ok(file.entries.into_iter().map(reply).collect())
}

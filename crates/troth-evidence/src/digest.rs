//! SHA-256, in hexadecimal.

use std::collections::BTreeMap;

use serde::Serialize;
use sha2::{Digest, Sha256};

/// The digests of files, by their paths from the project's root.
pub type Digests = BTreeMap<String, String>;

pub fn of_bytes(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The same whatever its line ends.
pub fn of_text(text: &str) -> String {
    of_bytes(text.replace("\r\n", "\n").as_bytes())
}

pub fn of_json(value: &impl Serialize) -> String {
    of_bytes(&canonical(value))
}

/// Compact JSON with sorted keys, so that no change of layout or line ends alters a digest or a signature.
pub(crate) fn canonical(value: &impl Serialize) -> Vec<u8> {
    let mut json = serde_json::to_value(value).expect("it is plain data");
    json.sort_all_objects();
    json.to_string().into_bytes()
}

/// Enough of a digest to tell it from its neighbours.
pub fn short(digest: &str) -> &str {
    digest.get(..12).unwrap_or(digest)
}

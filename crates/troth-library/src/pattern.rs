//! Regular expressions as `matches` reads them.

use std::cell::RefCell;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::{Fault, Text};

/// Enough for every literal in a spec, and a bound on patterns built at run time.
const CACHED_PATTERNS: usize = 256;

thread_local! {
    static COMPILED: RefCell<FxHashMap<Text, Regex>> = RefCell::default();
}

/// The pattern in the `regex` crate's syntax: anchored at both ends, with `\d`, `\w`, `\s` and `\b` kept to ASCII as
/// in most languages.
pub fn translate(pattern: &str) -> String {
    let mut translated = String::from(r"\A(?:");
    let mut chars = pattern.chars();
    while let Some(next) = chars.next() {
        if next != '\\' {
            translated.push(next);
            continue;
        }
        match chars.next() {
            Some('d') => translated.push_str("[0-9]"),
            Some('D') => translated.push_str("[^0-9]"),
            Some('w') => translated.push_str("[0-9A-Za-z_]"),
            Some('W') => translated.push_str("[^0-9A-Za-z_]"),
            Some('s') => translated.push_str(r"[\t-\r\x20]"),
            Some('S') => translated.push_str(r"[^\t-\r\x20]"),
            Some('b') => translated.push_str(r"(?-u:\b)"),
            Some('B') => translated.push_str(r"(?-u:\B)"),
            escaped => translated.extend(['\\'].into_iter().chain(escaped)),
        }
    }
    translated + r")\z"
}

/// Says what is wrong with a pattern, if anything.
pub fn check(pattern: &str) -> Result<(), String> {
    // As written first: the anchoring group would balance a pattern such as `a)(b`.
    let checked = regex_syntax::parse(pattern).map_err(|error| error.to_string());
    checked.map(drop).map_err(|error| error.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned())
}

/// Whether the whole of `text` matches.
pub fn matches(text: &str, pattern: &str) -> Result<bool, Fault> {
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(pattern) {
            return Ok(regex.is_match(text));
        }
        let regex = check(pattern).and_then(|()| Regex::new(&translate(pattern)).map_err(|error| error.to_string()));
        let regex = regex.map_err(|why| Fault::other(format!("`{pattern}` is not a regular expression: {why}")))?;
        if compiled.len() >= CACHED_PATTERNS {
            compiled.clear();
        }
        Ok(compiled.entry(pattern.into()).or_insert(regex).is_match(text))
    })
}

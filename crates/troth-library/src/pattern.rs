//! Regular expressions as `matches` reads them.

use std::cell::RefCell;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::{Fault, Text};

/// Enough for every literal in a spec, and a bound on patterns built at run time.
const CACHED_PATTERNS: usize = 256;

thread_local! {
    /// Failures are kept too, since a pattern that is too large is the slowest of all to compile.
    static COMPILED: RefCell<FxHashMap<Text, Result<Regex, Fault>>> = RefCell::default();
}

/// The pattern in the `regex` crate's syntax: anchored at both ends, with `\d`, `\w`, `\s` and `\b` kept to ASCII and
/// `\<` and `\>` as plain characters, as in most languages.
pub fn translate(pattern: &str) -> String {
    let (mut translated, pattern) = (String::from(r"\A(?:"), with_plain_angles(pattern));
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

fn with_plain_angles(pattern: &str) -> String {
    let parts = pattern.split(r"\\").map(|part| part.replace(r"\<", r"\x3C").replace(r"\>", r"\x3E"));
    parts.collect::<Vec<_>>().join(r"\\")
}

/// Says what is wrong with a pattern, if anything.
pub fn check(pattern: &str) -> Result<(), String> {
    // As written first: the anchoring group would balance a pattern such as `a)(b`.
    let checked = regex_syntax::parse(&with_plain_angles(pattern)).map_err(|error| error.to_string());
    checked.map(drop).map_err(|error| error.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned())
}

/// Whether `matches` can run it. One that passes [`check`] may still be too large to compile.
pub fn is_usable(pattern: &str) -> bool {
    matches("", pattern).is_ok()
}

/// Whether the whole of `text` matches.
pub fn matches(text: &str, pattern: &str) -> Result<bool, Fault> {
    let run = |regex: &Result<Regex, Fault>| regex.as_ref().map(|regex| regex.is_match(text)).map_err(Fault::clone);
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(pattern) {
            return run(regex);
        }
        let regex = check(pattern).and_then(|()| Regex::new(&translate(pattern)).map_err(|error| error.to_string()));
        let regex = regex.map_err(|why| Fault::other(format!("`{pattern}` is not a regular expression: {why}")));
        if compiled.len() >= CACHED_PATTERNS {
            compiled.clear();
        }
        run(compiled.entry(pattern.into()).or_insert(regex))
    })
}

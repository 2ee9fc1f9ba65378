//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use troth_evidence::{Exit, Report};

use crate::finding::findings;

pub const MARK: &str = "\"runs\": [";

const UNSAFE_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn document(report: &Report) -> String {
    let findings = findings(report);
    let rules: BTreeSet<_> = findings.iter().map(|finding| &finding.rule).collect();
    let results = findings.iter().map(|finding| {
        let locations = finding.place.iter().map(|(file, line)| {
            let uri = utf8_percent_encode(file, UNSAFE_IN_A_PATH).to_string();
            json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}})
        });
        json!({
            "ruleId": finding.rule,
            "level": if finding.is_error { "error" } else { "warning" },
            "message": {"text": literal(format!("{}\n{}", finding.title, finding.detail).trim_end())},
            "locations": locations.collect::<Vec<_>>(),
        })
    });
    let rules: Vec<_> = rules.iter().map(|id| json!({"id": id})).collect();
    let run = json!({
        "tool": {"driver": {"name": "troth", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [{"executionSuccessful": report.exit() <= Exit::Red}],
        "results": results.collect::<Vec<_>>(),
    });
    format!("{:#}\n", json!({"version": "2.1.0", "runs": [run]}))
}

/// In a message, braces mark a placeholder and `[text](target)` is a link.
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")
}

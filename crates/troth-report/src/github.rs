//! Workflow commands, which GitHub Actions shows as annotations.

use troth_evidence::Report;

use crate::finding::findings;

pub fn annotations(report: &Report) -> String {
    let line = |finding: crate::finding::Finding| {
        let level = if finding.is_error { "error" } else { "warning" };
        let place = finding.place.map(|(file, line)| format!("file={},line={line},", property(&file)));
        let text = if finding.detail.is_empty() { &finding.title } else { &finding.detail };
        format!("::{level} {}title={}::{}\n", place.unwrap_or_default(), property(&finding.title), data(text))
    };
    findings(report).into_iter().map(line).collect()
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

//! A summary for a pull request or a CI job's page.

use std::fmt::Write;

use troth_evidence::Report;

use crate::finding::findings;
use crate::style::{plain, safe};
use crate::terminal;

pub const MARK: &str = "## Troth";

/// These keep a summary within the 65,536 characters of a GitHub comment.
const MOST_LISTED: usize = 30;
const LONGEST: usize = 1_000;

pub fn summary(report: &Report) -> String {
    let counts = plain(&terminal::counts(&report.summary, true));
    let mut out = format!("{MARK}: {}\n\n{counts}\n", report.verdict());
    let scores = [
        ("Mutants caught", report.mutation().and_then(|mutation| mutation.score)),
        ("Coverage of what the specs mean", report.coverage().and_then(|coverage| coverage.overall)),
    ];
    out.extend(scores.into_iter().filter_map(|(what, score)| Some(format!("\n{what}: {}%\n", score?))));
    out.extend(report.notes.iter().map(|note| format!("\nNote: {}\n", code(note))));
    let findings = findings(report);
    for finding in findings.iter().take(MOST_LISTED) {
        let place = finding.place.as_ref().map(|(file, line)| format!(" at {}", code(&format!("{file}:{line}"))));
        _ = write!(out, "\n{}{}\n\n", code(&finding.title), place.unwrap_or_default());
        let detail = &finding.detail[..finding.detail.floor_char_boundary(LONGEST)];
        out.extend(detail.lines().map(|line| format!("    {}\n", safe(line))));
    }
    if findings.len() > MOST_LISTED {
        _ = writeln!(out, "\nAnd {} more.", findings.len() - MOST_LISTED);
    }
    out
}

/// Users' text as a code span, where no markup, link or mention has any effect.
fn code(text: &str) -> String {
    let text = safe(&text[..text.floor_char_boundary(LONGEST / 4)]);
    let fence = "`".repeat(text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0) + 1);
    format!("{fence} {text} {fence}")
}

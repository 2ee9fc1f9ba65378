//! Everything in a report that needs someone's attention, for the formats that list such things by their place.

use troth_evidence::strength::Fate;
use troth_evidence::{Report, Row, Status};

use crate::style::plain;
use crate::terminal;

pub(crate) struct Finding {
    /// Whether it fails a run even without `--strict`.
    pub is_error: bool,
    pub rule: String,
    pub title: String,
    pub detail: String,
    /// A file and a line.
    pub place: Option<(String, u32)>,
}

/// Errors first.
pub(crate) fn findings(report: &Report) -> Vec<Finding> {
    let diagnostics = report.diagnostics.iter().map(|found| Finding {
        is_error: found.severity == "error",
        rule: found.code.clone(),
        title: found.message.clone(),
        detail: found.help.clone().unwrap_or_default(),
        place: found.file.clone().map(|file| (file, found.line.unwrap_or(1))),
    });
    let rows = report.checks.iter().flat_map(|row| [row].into_iter().chain(&row.also));
    let rows = rows.filter(|row| row.status > Status::Pass).map(|row| Finding {
        is_error: row.status.is_red(),
        rule: row.status.name().to_lowercase(),
        title: format!("{} {}", row.status.name(), title(row)),
        detail: detail(row),
        place: Some((row.file.clone(), row.line)),
    });
    let mutants = report.mutation().into_iter().flat_map(|mutation| mutation.mutants);
    let survivors = mutants.filter(|mutant| mutant.status == Fate::Survived).map(|mutant| Finding {
        is_error: false,
        rule: "surviving-mutant".into(),
        title: format!("no check notices this change to {}", mutant.function),
        detail: mutant.diff.into_iter().chain(mutant.test).collect::<Vec<_>>().join("\n"),
        place: Some((mutant.site.file, mutant.site.line)),
    });
    let objections = report.objections().into_iter().map(|title| Finding {
        is_error: true,
        rule: "not-accepted".into(),
        title,
        detail: String::new(),
        place: None,
    });
    let mut all: Vec<_> = diagnostics.chain(objections).chain(rows).chain(survivors).collect();
    all.sort_by_key(|finding| !finding.is_error);
    all
}

pub(crate) fn title(row: &Row) -> String {
    format!("{} {} on {}", row.kind.name(), row.name, terminal::target(row))
}

pub(crate) fn detail(row: &Row) -> String {
    let indented = plain(&terminal::details(row));
    indented.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

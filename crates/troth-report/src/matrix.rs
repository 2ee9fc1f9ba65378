//! `troth conform`: the checks down the side, the targets across the top, and then each disagreement.

use anstyle::Style;
use troth_evidence::{Origin, Row, Status};

use crate::style::{self, BAD, BOLD, DIM, columns, paint, safe};
use crate::terminal::{self, labelled, target};

pub fn matrix(rows: &[Row]) -> String {
    let mut targets: Vec<&Row> = Vec::new();
    for row in rows {
        if !targets.iter().any(|known| same_target(known, row)) {
            targets.push(row);
        }
    }
    targets.sort_by_key(|row| row.origin);
    let line = |check: &[Row]| {
        let cells = targets.iter().map(|column| match check.iter().find(|row| same_target(column, row)) {
            Some(row) if row.status != Status::NotApplicable => (style::of(row.status), row.status.name().into()),
            _ => (DIM, "-".into()),
        });
        [(DIM, check[0].kind.name().into()), (Style::new(), check[0].name.clone())].into_iter().chain(cells).collect()
    };
    let table = |file: &[Row]| {
        let heading = [String::new(), String::new()].into_iter().chain(targets.iter().map(|row| target(row)));
        let mut lines = vec![heading.map(|name| (BOLD, name)).collect()];
        lines.extend(file.chunk_by(|a, b| a.id == b.id).map(line));
        format!("{}\n{}", paint(BOLD, safe(&file[0].file)), columns("  ", &lines))
    };
    rows.chunk_by(|a, b| a.file == b.file).map(table).collect()
}

fn same_target(a: &Row, b: &Row) -> bool {
    (&a.target, a.origin) == (&b.target, b.origin)
}

/// All that the matrix leaves unexplained.
pub fn findings(rows: &[Row]) -> String {
    let is_drift = |row: &&Row| row.status == Status::Fail && row.origin != Origin::Model;
    let others: Vec<Row> = rows.iter().filter(|row| !is_drift(row)).cloned().collect();
    let mut gaps = Vec::new();
    for row in rows.iter().filter(|row| row.status == Status::Unverified && row.origin != Origin::Model) {
        let gap = format!("{} is UNVERIFIED: {}", target(row), row.message.as_deref().unwrap_or_default());
        gaps.extend((!gaps.contains(&gap)).then_some(gap));
    }
    terminal::failures(&others) + &rows.iter().filter(is_drift).map(drift).collect::<String>() + &terminal::notes(&gaps)
}

fn drift(row: &Row) -> String {
    let case = format!("{} {}  ({}:{})", row.kind.name(), row.name, row.file, row.line);
    let fields = [
        ("Target", Some(target(row))),
        ("Case", Some([case].iter().chain(&row.input).cloned().collect::<Vec<_>>().join("\n"))),
        ("Expected", row.expected.clone().or(Some("it holds".into()))),
        ("Actual", row.actual.clone().or(row.message.clone())),
        ("Repeat", row.repeat.clone()),
    ];
    let lines = fields.map(|(label, text)| labelled(&format!("{label}:"), &text.unwrap_or_default()));
    format!("\n{}\n{}", paint(BAD, "CONFORMANCE FAILURE"), lines.concat())
}

//! The report for a person: a line for each check, then each failure in full, then the counts.

use std::fmt::Write;
use std::time::Duration;

use anstyle::Style;
use troth_evidence::{Basis, Diagnostic, Fuzzing, Kind, Origin, Place, Row, Status, Summary};

use crate::model;
use crate::style::{self, BAD, BOLD, DIM, GAP, GOOD, columns, counted, number, paint, safe};

/// With more checks than this, those that pass with nothing to note are counted and not listed.
const MOST_LISTED: usize = 60;
/// In bytes.
const LONGEST_TEST: usize = 2_000;
const LABEL_WIDTH: usize = 10;

pub fn checks(rows: &[Row], is_verbose: bool) -> String {
    let lists_all = is_verbose || rows.len() <= MOST_LISTED;
    let mut out = String::new();
    for file in rows.chunk_by(|a, b| a.file == b.file) {
        let is_listed =
            |row: &&Row| lists_all || row.status > Status::Pass || !row.notes.is_empty() || !row.metrics.is_empty();
        let listed: Vec<_> = file.iter().filter(is_listed).collect();
        let counts = if lists_all { String::new() } else { format!("  {}", counts(&Summary::of(file), false)) };
        _ = writeln!(out, "{}{counts}", paint(BOLD, safe(&file[0].file)));
        let table = columns("  ", &listed.iter().map(|row| cells(row)).collect::<Vec<_>>());
        for (line, row) in table.lines().zip(listed) {
            _ = writeln!(out, "{line}");
            if let Some(figures) = &row.fuzzing {
                _ = writeln!(out, "    {}", paint(DIM, format_args!("fuzzed: {}", fuzzing(figures))));
            }
            if !row.status.is_red() {
                out += &model::findings("    ", row);
            }
            if let Some(reason) = &row.selected_because {
                _ = writeln!(out, "    {}", paint(DIM, format_args!("selected: {}", safe(reason))));
            }
            for note in row.notes.iter().filter(|_| !row.status.is_red()) {
                _ = writeln!(out, "    {}", paint(DIM, format_args!("note: {}", safe(note))));
            }
        }
    }
    if rows.iter().any(|row| !row.by_construction.is_empty()) {
        let note =
            "note: a model checks callers, inputs, transitions and effects by construction, so only faults are tested";
        _ = writeln!(out, "  {}", paint(DIM, note));
    }
    out
}

fn cells(row: &Row) -> Vec<(Style, String)> {
    let mut detail = match (row.status, row.basis) {
        (Status::Pass, Some(Basis::Proved)) if let Some(states) = row.states => {
            format!("proved in {}", counted(states, "reachable state"))
        }
        (Status::Pass, Some(Basis::Tested)) if !row.actions.is_empty() => {
            let successes = row.actions.iter().map(|count| format!("{} {}", count.action, number(count.succeeded)));
            format!(
                "tested on {}; succeeded: {}",
                counted(row.cases, "sequence"),
                successes.collect::<Vec<_>>().join("; ")
            )
        }
        (Status::Pass, Some(Basis::Tested)) if row.cases > 1 => format!("tested on {}", counted(row.cases, "case")),
        (Status::Pass, Some(Basis::Proved)) if row.cases > 1 => format!("proved on all {}", counted(row.cases, "case")),
        (Status::Pass, Some(basis)) => basis.name().into(),
        (status, _) if status.is_red() => String::new(),
        _ => row.message.as_deref().and_then(|message| message.lines().next()).unwrap_or_default().into(),
    };
    if let Some(count) = row.boundary_cases {
        _ = write!(detail, " and {} at boundaries", number(count));
    }
    let kinds: Vec<_> = row.verification.iter().map(|by| by.kind.as_str()).filter(|&kind| kind != "body").collect();
    if row.status == Status::Pass && !kinds.is_empty() {
        _ = write!(detail, " (by {})", kinds.join(", "));
    }
    if let Some(usage) = &row.usage {
        _ = write!(detail, "{}({})", if detail.is_empty() { "" } else { " " }, model::usage(usage));
    }
    let is_declared = matches!(row.kind, Kind::Scenario | Kind::Evaluation) && row.status == Status::Unverified;
    vec![
        (style::of(row.status), if is_declared { "DECLARED" } else { row.status.name() }.into()),
        (DIM, row.kind.name().into()),
        (Style::new(), row.name.clone()),
        (Style::new(), target(row)),
        (DIM, detail),
    ]
}

pub fn fuzzing(Fuzzing { runs, edges, crashes, timeouts, .. }: &Fuzzing) -> String {
    let crashes = format!("{} {}", number(*crashes), if *crashes == 1 { "crash" } else { "crashes" });
    [counted(*runs, "run"), counted(*edges, "edge"), crashes, counted(*timeouts, "timeout")].join(", ")
}

/// Says so when the code that ran was not the user's.
pub fn target(row: &Row) -> String {
    match row.origin {
        Origin::Model | Origin::Bound => row.target.clone(),
        Origin::Emitted | Origin::Fed => format!("{} ({})", row.target, row.origin.name()),
    }
}

/// Each red row in full. A message that was shown already, such as why a file does not load, is not shown again.
pub fn failures(rows: &[Row]) -> String {
    let mut red: Vec<_> =
        rows.iter().flat_map(|row| [row].into_iter().chain(&row.also)).filter(|row| row.status.is_red()).collect();
    red.sort_by_key(|row| row.status);
    let is_same_block =
        |a: &&Row, b: &&Row| (a.status, b.status) == (Status::Blocked, Status::Blocked) && a.message == b.message;
    let mut out = String::new();
    for group in red.chunk_by(is_same_block) {
        out.push('\n');
        group.iter().for_each(|row| _ = writeln!(out, "{}", headline(row)));
        out += &details(group[0]);
    }
    out
}

pub fn headline(row: &Row) -> String {
    let place = paint(DIM, format_args!("{}:{}", safe(&row.file), row.line));
    let (status, name) = (paint(style::of(row.status), row.status.name()), paint(BOLD, safe(&row.name)));
    format!("{status} {} {name} on {}  {place}", row.kind.name(), target(row))
}

pub(crate) fn details(row: &Row) -> String {
    let mut out: String =
        row.message.iter().flat_map(|text| text.lines()).map(|line| format!("  {}\n", safe(line))).collect();
    out += &model::findings("  ", row);
    let is_deep = row.stack.len() > 1 || row.stack.first().is_some_and(|place| place.line != row.line);
    out += &labelled(if row.trace.is_empty() { "input" } else { "trace" }, &row.input.join("\n"));
    out += &labelled("found as", &row.original_input.join("\n"));
    out += &if is_deep { stack(&row.stack) } else { String::new() };
    out.extend(row.notes.iter().map(|note| labelled("note", note)));
    out += &labelled("repeat", row.repeat.as_deref().unwrap_or_default());
    let test =
        row.test.as_deref().map(|test| if test.len() > LONGEST_TEST { "too long to show; see --json" } else { test });
    out + &labelled("as a test", test.unwrap_or_default())
}

pub fn stack(places: &[Place]) -> String {
    let frames = places.chunk_by(PartialEq::eq).map(|same| {
        let Place { function, file, line, column } = &same[0];
        format!("{file}:{line}:{column}, in {function}{}", if same.len() > 1 { " (recursive)" } else { "" })
    });
    labelled("at", &frames.collect::<Vec<_>>().join("\n"))
}

/// Text under a label, with its lines aligned.
pub fn labelled(label: &str, text: &str) -> String {
    let line = |(index, line)| {
        let label = format!("{:LABEL_WIDTH$}", if index == 0 { label } else { "" });
        format!("  {} {}\n", paint(DIM, label), safe(line))
    };
    text.lines().enumerate().map(line).collect()
}

/// Those that concern a whole run.
pub fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("\nnote: {}\n", safe(note))).collect()
}

pub fn summary(summary: &Summary, took: Duration) -> String {
    let took = match took.as_millis() {
        ..1000 => format!("{} ms", took.as_millis().max(1)),
        _ => format!("{:.1} s", took.as_secs_f64()),
    };
    format!("\n{} {}\n", counts(summary, true), paint(DIM, format_args!("({took})")))
}

/// `in_full` shows how many are proved, tested and unverified even where none is.
pub fn counts(summary: &Summary, in_full: bool) -> String {
    let parts = [
        (summary.failed, "failed", BAD, false),
        (summary.blocked, "blocked", BAD, false),
        (summary.inconclusive, "inconclusive", BAD, false),
        (summary.stale, "stale", BAD, false),
        (summary.proved, "proved", GOOD, in_full),
        (summary.tested, "tested", GOOD, in_full),
        (summary.assumed, "assumed", GAP, false),
        (summary.unverified, "unverified", GAP, in_full),
        (summary.not_applicable, "not applicable", DIM, false),
    ];
    let shown =
        parts.into_iter().filter(|&(count, _, _, always)| count > 0 || always).map(|(count, word, style, _)| {
            paint(if count > 0 { style } else { DIM }, format_args!("{} {word}", number(count as u64)))
        });
    shown.collect::<Vec<_>>().join(", ")
}

pub fn diagnostics(found: &[Diagnostic]) -> String {
    let mut out = String::new();
    for Diagnostic { severity, code, message, file, line, column, help, rendered } in found {
        if let Some(rendered) = rendered {
            _ = writeln!(out, "{rendered}\n");
            continue;
        }
        let title = paint(if severity == "error" { BAD } else { GAP.bold() }, format_args!("{severity}[{code}]"));
        let numbers: String = [line, column].into_iter().flatten().map(|number| format!(":{number}")).collect();
        let place = file.as_ref().map(|file| format!("{}{numbers}: ", safe(file))).unwrap_or_default();
        let lines: Vec<_> = message.lines().map(safe).collect();
        _ = writeln!(out, "{title}: {place}{}", lines.join("\n"));
        out += &labelled("help", help.as_deref().unwrap_or_default());
    }
    out
}

//! Colours, numbers, and users' text made safe for a terminal.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use troth_evidence::Status;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const GAP: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub fn of(status: Status) -> Style {
    match status {
        Status::NotApplicable => DIM,
        Status::Pass => GOOD,
        Status::Unverified => GAP,
        Status::Stale | Status::Inconclusive | Status::Blocked | Status::Fail => BAD,
    }
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Control characters are spelled out, so that a name or an exception cannot redraw the report.
pub fn safe(line: &str) -> Cow<'_, str> {
    // A CI runner would take it for a command.
    if let Some(rest) = line.trim_start().strip_prefix("::") {
        return format!("\\u{{3a}}:{}", safe(rest)).into();
    }
    let is_unsafe = |letter: char| letter.is_control() && letter != '\t';
    if !line.contains(is_unsafe) {
        return line.into();
    }
    line.chars()
        .map(|letter| if is_unsafe(letter) { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}

/// With commas between the thousands.
pub fn number(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", number(count / 1000), count % 1000),
    }
}

/// Such as `1 case` and `1,000 cases`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// Lines of cells in aligned columns.
pub fn columns(indent: &str, lines: &[Vec<(Style, String)>]) -> String {
    /// One long cell is not worth pushing every other line out for.
    const WIDEST: usize = 60;
    let mut widths = vec![0; lines.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, (_, cell)) in lines.iter().flat_map(|cells| cells.iter().enumerate()) {
        widths[column] = widths[column].max(safe(cell).chars().count().min(WIDEST));
    }
    let line = |cells: &Vec<(Style, String)>| {
        let last = cells.iter().rposition(|(_, cell)| !cell.is_empty()).unwrap_or(0);
        let padded = cells.iter().zip(&widths).enumerate().take(last + 1).map(|(column, ((style, cell), &width))| {
            paint(*style, format_args!("{:1$}", safe(cell), if column == last { 0 } else { width }))
        });
        format!("{indent}{}\n", padded.collect::<Vec<_>>().join("  "))
    };
    lines.iter().map(line).collect()
}

pub fn plain(painted: &str) -> String {
    anstream::adapter::strip_str(painted).to_string()
}

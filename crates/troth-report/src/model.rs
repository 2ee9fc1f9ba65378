//! Language models: what their calls cost, what judges said, how evaluations came out, and which holes were filled.

use std::fmt::Write;

use troth_evidence::{Fill, FillStatus, Metric, Row, Status, Usage};

use crate::style::{BAD, BOLD, DIM, GAP, GOOD, columns, counted, paint, safe};

/// Of a dataset's row, in bytes.
const ROOM: usize = 160;

pub fn usage(&Usage { calls, replayed, input_tokens, output_tokens, seconds, cost, spent }: &Usage) -> String {
    let dollars = |amount: Option<f64>| match amount {
        None => "cost unknown".into(),
        Some(tiny) if tiny > 0.0 && tiny < 0.0001 => "under $0.0001".into(),
        Some(amount) => format!("${amount:.4}"),
    };
    let tokens = input_tokens
        .zip(output_tokens)
        .map_or("tokens unknown".into(), |(sent, got)| counted(sent.saturating_add(got), "token"));
    let (count, figures) = (counted(calls, "call"), format!("{seconds:.1} s, {tokens}, {}", dollars(cost)));
    match replayed {
        0 => format!("{count}: {figures}"),
        _ if replayed == calls => format!("{count} replayed for free, recorded at {figures}"),
        _ => format!("{count}, {replayed} of them replayed: {figures}; this run: {}", dollars(spent)),
    }
}

/// The line under a run's counts.
pub fn total(total: &Usage) -> String {
    if total.calls == 0 { String::new() } else { format!("{}\n", paint(DIM, usage(total))) }
}

/// A row's metrics and verdicts. A failure's message has its own verdict already.
pub(crate) fn findings(indent: &str, row: &Row) -> String {
    let table = columns(indent, &row.metrics.iter().map(cells).collect::<Vec<_>>());
    let mut out = String::new();
    for (line, metric) in table.lines().zip(&row.metrics) {
        _ = writeln!(out, "{line}");
        for worst in &metric.worst {
            let row = serde_json::Value::from(worst.row.clone());
            let row = if worst.row.len() == 1 { worst.row.values().next().unwrap_or(&row) } else { &row }.to_string();
            let (end, value) = (row.floor_char_boundary(ROOM), worst.value.map_or("no number".into(), figure));
            let text =
                format!("line {}: {value} for {}{}", worst.line, &row[..end], if end < row.len() { "…" } else { "" });
            _ = writeln!(out, "{indent}    {}", paint(DIM, safe(&text)));
        }
    }
    for judgement in row.judgements.iter().filter(|_| row.status == Status::Pass && row.cases == 1) {
        let text = format!("the judge, on \"{}\": {}", judgement.criterion, judgement.explanation);
        _ = writeln!(out, "{indent}{}", paint(DIM, safe(&text)));
    }
    out
}

fn cells(metric: &Metric) -> Vec<(anstyle::Style, String)> {
    let mark = match metric.met {
        Some(true) => (GOOD, "✓"),
        Some(false) => (BAD, "✗"),
        None => (DIM, "·"),
    };
    let bar = format!("{} {}", metric.name, metric.bar.as_deref().unwrap_or_default());
    let spread = match metric.interval {
        Some([low, high]) => {
            format!("95% interval {} to {}, of {}", figure(low), figure(high), counted(metric.measures, "measure"))
        }
        None if metric.measures > 0 => format!("no interval, of {}", counted(metric.measures, "measure")),
        None => String::new(),
    };
    let value = metric.value.map(figure).unwrap_or_default();
    vec![(mark.0, mark.1.into()), (Default::default(), bar), (BOLD, value), (DIM, spread)]
}

fn figure(value: f64) -> String {
    if value != 0.0 && value.abs() < 0.001 { format!("{value:.1e}") } else { ((value * 1e3).round() / 1e3).to_string() }
}

pub fn fills(fills: &[Fill]) -> String {
    let mut out = String::new();
    for Fill { function, path, status, attempts, message, .. } in fills {
        let (style, word) = match status {
            FillStatus::Written => (GOOD, "WRITTEN"),
            FillStatus::Kept => (DIM, "KEPT"),
            FillStatus::Refused => (BAD, "REFUSED"),
            FillStatus::Failed => (BAD, "FAILED"),
            FillStatus::Unfilled => (GAP, "UNFILLED"),
        };
        let tries =
            if *attempts > 0 { format!(", after {}", counted((*attempts).into(), "attempt")) } else { String::new() };
        _ = writeln!(
            out,
            "\n{} {}  {}",
            paint(style, word),
            paint(BOLD, safe(function)),
            paint(DIM, format_args!("{}{tries}", safe(path)))
        );
        out.extend(message.iter().flat_map(|text| text.lines()).map(|line| format!("  {}\n", safe(line))));
    }
    out
}

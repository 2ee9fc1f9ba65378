//! Runs a file's checks on the model, in the background.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value as Json, json};
use troth_engine::{Options, Project, Targets, with_deep_stack};
use troth_evidence::Row;
use troth_syntax::FileId;

use crate::places::Range;

/// How long typing must pause.
const PAUSE: Duration = Duration::from_millis(100);

/// Runs the newest of each file's projects, until no more can come.
pub(crate) fn work(requests: &Receiver<(PathBuf, Arc<Project>)>, report: impl Fn(PathBuf, Arc<Project>, Vec<Row>)) {
    let options = Options { targets: Targets::None, is_preview: true, root_shadows_only: true, ..Options::default() };
    let mut waiting = BTreeMap::new();
    loop {
        match requests.recv_timeout(if waiting.is_empty() { Duration::MAX } else { PAUSE }) {
            Ok((path, project)) => _ = waiting.insert(path, project),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let Some((path, project)) = waiting.pop_first() else { continue };
                let mut rows = with_deep_stack(|| troth_engine::test(&project, &options, &|_| ())).checks;
                let own = project.sources.name(FileId(0));
                rows.retain(|row| row.file == own);
                report(path, project, rows);
            }
        }
    }
}

pub(crate) fn lens(row: &Row) -> Json {
    let verdict = match row.basis.filter(|_| !row.status.is_red()) {
        Some(basis) => basis.name().into(),
        None => row.status.name().to_lowercase().replace('_', " "),
    };
    let kind = if row.kind.is_derived() { format!("{}: ", row.kind.name()) } else { String::new() };
    let start = Range::of_line(row.line).start;
    json!({"range": Range { start, end: start }, "command": {"title": format!("{kind}{verdict} in the model"), "command": ""}})
}

pub(crate) fn diagnostic(row: &Row) -> Option<Json> {
    let lines = || row.message.iter().chain(&row.input).map(String::as_str).collect::<Vec<_>>().join("\n");
    row.status.is_red().then(|| {
        let severity = if row.status == troth_evidence::Status::Fail { 1 } else { 2 };
        json!({"range": Range::of_line(row.line), "severity": severity, "code": row.status.name(), "source": "troth", "message": lines()})
    })
}

//! The checks that were red when they last ran.

use std::collections::{BTreeMap, BTreeSet};

use troth_evidence::{Report, store};

use crate::Project;

const FILE: &str = "red.json";

/// The targets of each id, by its spec's path from the root. It is only a hint, so one that cannot be read or written is no error.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Recent(BTreeMap<String, BTreeMap<String, BTreeSet<String>>>);

impl Recent {
    pub fn of(project: &Project) -> Recent {
        let text = store::read_text(&project.state().path(FILE)).ok();
        Recent(text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }

    pub fn holds(&self, spec: &str, id: &str) -> bool {
        self.0.get(spec).is_some_and(|ids| ids.contains_key(id))
    }

    pub fn update(project: &Project, report: &Report) {
        let (before, red) = (Recent::of(project), report.checks.iter().filter(|row| row.status.is_red()));
        let mut after = before.clone();
        for rows in report.checks.chunk_by(|a, b| a.file == b.file).filter(|_| !before.0.is_empty()) {
            if let Some(ids) = after.0.get_mut(&project.name_within(rows[0].file.as_ref())) {
                rows.iter().for_each(|row| _ = ids.get_mut(&row.id).map(|targets| targets.remove(&row.target)));
                ids.retain(|_, targets| !targets.is_empty());
            }
        }
        for row in red {
            let ids = after.0.entry(project.name_within(row.file.as_ref())).or_default();
            ids.entry(row.id.clone()).or_default().insert(row.target.clone());
        }
        after.0.retain(|_, ids| !ids.is_empty());
        if after != before {
            _ = project.state().write(FILE, serde_json::json!(after.0).to_string().as_bytes());
        }
    }
}

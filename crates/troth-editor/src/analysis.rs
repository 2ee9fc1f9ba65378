//! What is known of one file, as the editor has it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value as Json, json};
use troth_engine::{Project, absolute, read_spec};
use troth_sema::Mention;
use troth_syntax::{Diagnostic, FileId, SourceFile, Sources};

use crate::places::{Range, location};

/// The text of each open file, by its absolute path.
pub(crate) type Texts = BTreeMap<PathBuf, String>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// The file and what it imports.
    Imports,
    Project,
}

pub(crate) struct Analysis {
    pub sources: Sources,
    pub file: FileId,
    pub mentions: Vec<Mention>,
    /// In the protocol's form.
    pub diagnostics: Vec<Json>,
    /// `None` if there is an error.
    pub project: Option<Arc<Project>>,
}

impl Analysis {
    pub fn of(path: &Path, texts: &Texts, extent: Extent) -> Analysis {
        let read = &mut |path: &Path| texts.get(&absolute(path)).cloned().map_or_else(|| read_spec(path), Ok);
        let mut paths = vec![path.to_owned()];
        let mut draft = Project::draft(Path::new("."), &paths, read);
        if let (Ok(alone), Extent::Project) = (&draft, extent) {
            paths.push(alone.root.clone());
            draft = Project::draft(Path::new("."), &paths, read);
        }
        let mut draft = match draft {
            Ok(draft) => draft,
            Err(errors) => return Analysis::unopened(path, texts, &errors),
        };
        let (sources, file) = (draft.compilation.sources.clone(), FileId(0));
        let found = draft.compilation.diagnostics.iter().filter_map(|found| diagnostic(&sources, file, found));
        let (diagnostics, mentions) = (found.collect(), std::mem::take(&mut draft.compilation.mentions));
        // They are not drawn here, and drawing them takes time.
        draft.compilation.diagnostics.clear();
        Analysis { sources, file, mentions, diagnostics, project: draft.finish().ok().map(Arc::new) }
    }

    /// For a mistake outside every spec, such as in the settings.
    fn unopened(path: &Path, texts: &Texts, errors: &[troth_evidence::Diagnostic]) -> Analysis {
        let mut sources = Sources::default();
        let file = sources.add(Some(path.into()), texts.get(path).cloned().unwrap_or_default());
        let diagnostics = errors.iter().map(|error| {
            let message = error.file.iter().chain([&error.message]).cloned().collect::<Vec<_>>().join(": ");
            json!({"range": Range::of_line(1), "severity": 1, "code": error.code, "source": "troth", "message": message})
        });
        Analysis { sources, file, mentions: Vec::new(), diagnostics: diagnostics.collect(), project: None }
    }

    pub fn source(&self) -> &SourceFile {
        &self.sources[self.file]
    }

    pub fn rests_on(&self, path: &Path) -> bool {
        self.project.is_none()
            || self.sources.iter().any(|(_, file)| file.path.as_deref().map(absolute).as_deref() == Some(path))
    }
}

/// An error in another file stops this one too, so it is shown at the top.
fn diagnostic(sources: &Sources, file: FileId, found: &Diagnostic) -> Option<Json> {
    let (range, prefix) = match found.span.file == file {
        true => (Range::of(sources, found.span), String::new()),
        false if found.is_error() => {
            (Range::of_line(1), format!("in {}:{}: ", sources.name(found.span.file), sources.line(found.span)))
        }
        false => return None,
    };
    let help = found.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    let related = found
        .labels
        .iter()
        .filter_map(|label| Some(json!({"location": location(sources, label.span)?, "message": label.message})));
    Some(json!({
        "range": range,
        "severity": if found.is_error() { 1 } else { 2 },
        "code": found.code,
        "source": "troth",
        "message": format!("{prefix}{}{help}", found.message),
        "relatedInformation": related.collect::<Vec<_>>(),
    }))
}

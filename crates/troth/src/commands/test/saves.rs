//! Waits for files to be saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use troth_engine::{Config, absolute, is_spec};
use troth_evidence::Diagnostic;

/// An editor saves in several steps, and a checkout changes many files.
const SETTLING: Duration = Duration::from_millis(30);
const CODE: [&str; 12] = ["py", "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "java", "cs", "go"];

pub struct Saves {
    watcher: RecommendedWatcher,
    events: Receiver<PathBuf>,
    /// Files that the checks are known to read.
    followed: BTreeSet<PathBuf>,
}

fn unwatchable(cause: notify::Error) -> Diagnostic {
    Diagnostic::error("cannot-watch", format!("cannot watch for changes: {cause}"))
}

impl Saves {
    pub fn new() -> Result<Saves, Diagnostic> {
        let (sender, events) = mpsc::channel();
        let forward = move |event: notify::Result<notify::Event>| {
            let changes = event
                .into_iter()
                .filter(|it| !matches!(it.kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_))));
            changes
                .flat_map(|event| event.paths)
                .filter(|path| !is_scratch(path))
                .for_each(|path| _ = sender.send(path));
        };
        Ok(Saves {
            watcher: notify::recommended_watcher(forward).map_err(unwatchable)?,
            events,
            followed: BTreeSet::new(),
        })
    }

    pub fn watch(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> Result<(), Diagnostic> {
        folders.into_iter().try_for_each(|folder| {
            match self.watcher.watch(&absolute(&folder), RecursiveMode::NonRecursive) {
                Err(cause) if folder.exists() => Err(unwatchable(cause)),
                _ => Ok(()),
            }
        })
    }

    /// These may be ignored by git, or lie outside the project.
    pub fn follow(&mut self, files: impl IntoIterator<Item = PathBuf>) -> Result<(), Diagnostic> {
        self.followed.extend(files);
        self.watch(self.followed.iter().filter_map(|file| Some(file.parent()?.into())).collect::<BTreeSet<_>>())
    }

    /// Those that were saved during the last run, or else the next that are.
    pub fn next(&mut self) -> BTreeSet<PathBuf> {
        // A check's command may write files, and must not set itself off again.
        let mut saved: BTreeSet<_> =
            self.events.try_iter().filter(|path| is_source(path) || self.followed.contains(path)).collect();
        if saved.is_empty() {
            saved.extend(self.events.recv());
        }
        saved.extend(std::iter::from_fn(|| self.events.recv_timeout(SETTLING).ok()));
        saved
    }
}

fn is_source(path: &Path) -> bool {
    is_spec(path)
        || path.ends_with(Config::FILE)
        || path.extension().is_some_and(|end| CODE.iter().any(|it| end == *it))
}

/// Of an editor, of git, or of Troth itself.
fn is_scratch(path: &Path) -> bool {
    path.file_name()
        .map(|name| name.to_string_lossy())
        .is_none_or(|name| name.starts_with(['.', '#']) || name.ends_with('~'))
}

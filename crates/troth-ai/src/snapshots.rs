//! Files of recorded replies.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::{Deserialize, Serialize};
use troth_evidence::{Diagnostic, Status, store};
use troth_syntax::{ImportReplies, ImportedReply};

use crate::{Reply, Request, brief};

const FORMAT: &str = "troth-snapshots/1";

/// One question, and each reply that it took.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    /// Which run of its case it is from, counting from 1.
    pub repeat: u32,
    pub request: Request,
    pub replies: Vec<Reply>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    format: String,
    pub checks: BTreeMap<String, Arc<Vec<Entry>>>,
    #[serde(skip)]
    imported: Option<Arc<Vec<ImportedReply>>>,
    /// The checks that have been recorded since it was saved.
    #[serde(skip)]
    changed: BTreeSet<String>,
}

impl File {
    pub fn read(path: &Path, import: Option<ImportReplies>) -> Result<File, String> {
        let empty =
            |imported| File { format: FORMAT.into(), checks: BTreeMap::new(), imported, changed: BTreeSet::new() };
        let text = match store::read_text(path) {
            Ok(text) if text.trim().is_empty() => return Ok(empty(None)),
            Ok(text) => text,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(empty(None)),
            Err(cause) => return Err(format!("cannot read `{}`: {cause}", path.display())),
        };
        let cause = match (serde_json::from_str::<File>(&text), import) {
            (Ok(file), _) if file.format == FORMAT => return Ok(file),
            (Ok(file), _) => format!("its format is {}, and this Troth reads {FORMAT}", file.format),
            (Err(_), Some(import)) if !text.contains(FORMAT) => match import(&text) {
                Ok(replies) => return Ok(empty(Some(replies.into()))),
                Err(cause) => cause,
            },
            (Err(cause), _) => cause.to_string(),
        };
        Err(format!("`{}` is not a file of snapshots, so it is left as it is: {cause}", path.display()))
    }

    pub fn tape(&self, path: &Path, key: String) -> Tape {
        let entries = self.checks.get(&key).cloned().unwrap_or_default();
        let mut places: HashMap<_, Vec<_>> = HashMap::new();
        entries
            .iter()
            .enumerate()
            .for_each(|(at, entry)| places.entry(gist(entry.repeat, &entry.request)).or_default().push(at));
        let used =
            (0..self.imported.as_ref().map_or(entries.len(), |replies| replies.len())).map(|_| false.into()).collect();
        Tape { path: path.into(), key, entries, imported: self.imported.clone(), places, used }
    }

    pub fn replace(&mut self, key: &str, entries: Vec<Entry>) {
        let old =
            if entries.is_empty() { self.checks.remove(key) } else { self.checks.insert(key.into(), entries.into()) };
        self.changed.extend((old.is_some() || self.checks.contains_key(key)).then(|| key.into()));
    }

    pub fn add(&mut self, key: &str, entry: Entry) {
        Arc::make_mut(self.checks.entry(key.into()).or_default()).push(entry);
        self.changed.insert(key.into());
    }

    /// Another run may be recording other checks into the same file, and those are kept.
    pub fn save(&mut self, path: &Path) -> Result<(), Diagnostic> {
        if self.changed.is_empty() {
            return Ok(());
        }
        let folder = std::fs::File::open(Path::new(".").join(path).with_file_name("."));
        let _lock = folder.and_then(|folder| folder.lock().map(|()| folder));
        if let Ok(File { mut checks, .. }) = File::read(path, None) {
            checks.retain(|key, _| !self.changed.contains(key));
            self.checks.retain(|key, _| self.changed.contains(key));
            self.checks.append(&mut checks);
        }
        store::write_json(path, self).map(|()| self.changed.clear())
    }
}

fn gist(repeat: u32, request: &Request) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((repeat, &request.prompt, &request.context))
}

/// The snapshots of one check on one target. Each answers one question, so equal questions stay separate calls.
#[derive(Default)]
pub struct Tape {
    pub(crate) path: PathBuf,
    pub(crate) key: String,
    entries: Arc<Vec<Entry>>,
    /// Another tool's replies, which stand in for `entries`.
    imported: Option<Arc<Vec<ImportedReply>>>,
    places: HashMap<u64, Vec<usize>>,
    used: Vec<AtomicBool>,
}

impl Tape {
    pub(crate) fn take(&self, repeat: u32, request: &Request) -> Option<&Entry> {
        let fits = |&&at: &&usize| self.entries[at].repeat == repeat && request.is_like(&self.entries[at].request);
        let mut places = self.places.get(&gist(repeat, request))?.iter().filter(fits);
        places.find(|&&at| !self.used[at].swap(true, Relaxed)).map(|&at| &self.entries[at])
    }

    pub(crate) fn take_imported(&self, request: &Request) -> Option<&ImportedReply> {
        let (next, reply) = self.next_imported()?;
        let fits = reply.message.as_ref().is_none_or(|message| message.contains(&request.prompt));
        (fits && !self.used[next].swap(true, Relaxed)).then_some(reply)
    }

    fn next_imported(&self) -> Option<(usize, &ImportedReply)> {
        self.imported.as_ref()?.iter().enumerate().find(|(at, _)| !self.used[*at].load(Relaxed))
    }

    pub(crate) fn unused(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().zip(&self.used).filter(|(_, used)| !used.load(Relaxed)).map(|(entry, _)| entry)
    }

    /// How many times each case was recorded.
    pub fn repeats(&self) -> u32 {
        self.entries.iter().map(|entry| entry.repeat).fold(1, u32::max)
    }

    /// Makes every snapshot answer again.
    pub fn rewind(&self) {
        self.used.iter().for_each(|used| used.store(false, Relaxed));
    }

    /// Once every case has run: a snapshot that answered nothing is what the request used to be.
    pub fn explain_miss(&self, repeat: u32, request: &Request) -> (Status, String) {
        let unused = self.unused().filter(|entry| entry.repeat == repeat);
        let imported = self.next_imported().and_then(|(_, reply)| reply.message.as_ref());
        let imported = imported
            .map(|message| vec![format!("prompt was {:?}, and is now {:?}", brief(message), brief(&request.prompt))]);
        let path = self.path.display();
        match unused.map(|entry| request.changes_since(&entry.request)).min_by_key(Vec::len).or(imported) {
            Some(changes) => {
                let changes = changes.join("\n  ");
                let advice = "record it again with `troth test --update-snapshots`";
                (Status::Stale, format!("its request has changed since `{path}` was recorded:\n  {changes}\n{advice}"))
            }
            None => {
                let which = if repeat > 1 { format!("repeat {repeat} of ") } else { String::new() };
                let advice =
                    "record one with `troth test --update-snapshots`, or only what is missing with `--record-missing`";
                (Status::Blocked, format!("`{path}` has no snapshot of {which}a question that it asks\n{advice}"))
            }
        }
    }

    /// What a reader of a pass should know.
    pub fn caveat(&self) -> Option<String> {
        let is_used = self.imported.is_some() && self.used.iter().any(|used| used.load(Relaxed));
        is_used.then(|| format!("`{}` is another tool's, so its replies are taken in order", self.path.display()))
    }
}

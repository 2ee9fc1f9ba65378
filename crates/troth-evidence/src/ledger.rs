//! The history of proofs and approvals.
//!
//! Each entry is a file named by its own digest, and holds the digests of the entries that had no successor when it was
//! made. Branches add different files, so they merge cleanly, and the next entry joins them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::digest::{self, Digests};
use crate::git::Git;
use crate::record::Standing;
use crate::signature::{self, Signed};
use crate::{Diagnostic, store};

pub const FOLDER: &str = "troth-ledger";
const FORMAT: &str = "troth-ledger/1";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    format: String,
    pub parents: Vec<String>,
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    pub event: Event,
    /// Of all the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Event {
    Proof {
        id: String,
        path: String,
        status: Standing,
        intent: String,
    },
    Approval {
        spec: String,
        /// The one `verify by review` that is signed off. Without it, the whole spec is, with all of them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        review: Option<String>,
        /// The spec and those that it imports.
        files: Digests,
    },
}

impl Entry {
    pub fn id(&self) -> String {
        digest::of_json(self)
    }

    pub fn signed(&self, signers: Option<&Path>) -> Result<Signed, Diagnostic> {
        let unsigned = Entry { signature: None, ..self.clone() };
        signature::check(self.signature.as_deref(), &digest::canonical(&unsigned), signers)
    }
}

#[derive(Default)]
pub struct Ledger {
    root: PathBuf,
    /// By their ids. Those that are damaged are left out.
    entries: BTreeMap<String, Entry>,
    /// The ids of those that have no successor.
    heads: Vec<String>,
    /// The ids of the approvals of each spec.
    by_spec: BTreeMap<String, Vec<String>>,
    /// Each way in which the history is not whole.
    pub damage: Vec<String>,
    /// Whether git has said which entries were ever committed. No link shows the loss of the newest.
    pub knows_history: bool,
}

impl Ledger {
    pub fn read(root: &Path) -> Result<Ledger, Diagnostic> {
        let mut ledger = Ledger { root: root.into(), ..Ledger::default() };
        let folder = root.join(FOLDER);
        let listed = fs::read_dir(&folder).and_then(|files| files.map(|file| Ok(file?.path())).collect());
        let paths: BTreeSet<PathBuf> = match listed {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => BTreeSet::new(),
            listed => listed.map_err(|cause| Diagnostic::unreadable(&folder, cause))?,
        };
        for path in paths.iter().filter(|path| path.extension().is_some_and(|end| end == "json")) {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            match read_entry(path)? {
                Ok(entry) if entry.id() == name => ledger.insert(name.into(), entry),
                Ok(_) => ledger.damage.push(format!("{} was edited", file_of(&name))),
                Err(cause) => ledger.damage.push(format!("{} is not a whole entry: {cause}", file_of(&name))),
            }
        }
        let parents: BTreeSet<_> = ledger.entries.values().flat_map(|entry| &entry.parents).collect();
        ledger.heads = ledger.entries.keys().filter(|id| !parents.contains(id)).cloned().collect();
        ledger.expect(parents.iter().map(|id| file_of(id)).collect());
        Ok(ledger)
    }

    /// Also asks git, and checks the signatures.
    pub fn audit(root: &Path) -> Result<Ledger, Diagnostic> {
        let mut ledger = Ledger::read(root)?;
        let committed = Git { root }.ever_added(FOLDER);
        ledger.knows_history = committed.is_ok();
        ledger.expect(committed.into_iter().flatten().filter(|path| path.ends_with(".json")).collect());
        for (id, entry) in &ledger.entries {
            if entry.signed(None)? == Signed::Broken {
                ledger.damage.push(format!("{} does not match its signature", file_of(id)));
            }
        }
        Ok(ledger)
    }

    fn insert(&mut self, id: String, entry: Entry) {
        if let Event::Approval { spec, .. } = &entry.event {
            self.by_spec.entry(spec.clone()).or_default().push(id.clone());
        }
        self.entries.insert(id, entry);
    }

    fn expect(&mut self, files: BTreeSet<String>) {
        let gone = files.iter().filter(|file| !self.root.join(file).exists()).map(|file| format!("{file} was removed"));
        let news: Vec<_> = gone.filter(|loss| !self.damage.contains(loss)).collect();
        self.damage.extend(news);
    }

    /// Each entry with its id, oldest first.
    pub fn entries(&self) -> Vec<(&str, &Entry)> {
        self.oldest_first(self.entries.keys())
    }

    /// The same, of the approvals of one spec.
    pub fn approvals(&self, spec: &str) -> Vec<(&str, &Entry)> {
        self.oldest_first(self.by_spec.get(spec).into_iter().flatten())
    }

    fn oldest_first<'l>(&'l self, ids: impl Iterator<Item = &'l String>) -> Vec<(&'l str, &'l Entry)> {
        let mut entries: Vec<_> = ids.map(|id| (id.as_str(), &self.entries[id])).collect();
        entries.sort_by_key(|(_, entry)| entry.time);
        entries
    }

    /// Fails if the history is not whole.
    pub fn whole(self) -> Result<Ledger, Diagnostic> {
        let Some(first) = self.damage.first() else { return Ok(self) };
        let error = Diagnostic::error("damaged-ledger", format!("the ledger is damaged: {first}"));
        Err(error.with_help("restore it from git; `troth ledger` lists all the damage"))
    }

    pub fn append(&mut self, by: Option<String>, event: Event, key: Option<&Path>) -> Result<String, Diagnostic> {
        let parents = self.heads.clone();
        let mut entry = Entry { format: FORMAT.into(), parents, time: Timestamp::now(), by, event, signature: None };
        entry.signature = key.map(|key| signature::sign(key, &digest::canonical(&entry))).transpose()?;
        let id = entry.id();
        store::write_json(&self.root.join(file_of(&id)), &entry)?;
        self.heads = vec![id.clone()];
        self.insert(id.clone(), entry);
        Ok(id)
    }
}

fn file_of(id: &str) -> String {
    format!("{FOLDER}/{id}.json")
}

/// The inner error is damage.
fn read_entry(path: &Path) -> Result<serde_json::Result<Entry>, Diagnostic> {
    let text = store::read_text(path).map_err(|cause| Diagnostic::unreadable(path, cause))?;
    let json = serde_json::from_str::<Json>(&text);
    store::require_version(path, json.as_ref().ok().and_then(|json| json["format"].as_str()), FORMAT)?;
    Ok(json.and_then(serde_json::from_value))
}

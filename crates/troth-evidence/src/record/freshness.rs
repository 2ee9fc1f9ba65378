//! What a proof rests on, and how to say what has moved since.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::digest::{self, Digests};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Freshness {
    pub specs: Digests,
    /// The bound files, and the local files that they import.
    pub code: Digests,
    /// Settings, lockfiles and data.
    pub inputs: Digests,
    /// The whole working tree, where a command's dependencies are unknown.
    #[serde(default, skip_serializing_if = "Digests::is_empty")]
    pub tree: Digests,
    /// Of Troth, the solver and the toolchains.
    pub versions: BTreeMap<String, String>,
    /// The ledger entry that each review rests on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub approvals: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
}

impl Freshness {
    pub fn files(&self) -> Digests {
        [&self.specs, &self.code, &self.inputs, &self.tree].into_iter().flat_map(Digests::clone).collect()
    }

    /// The recorded files that are not as they were. `contents` gives a file as it is now.
    pub fn edits(&self, contents: impl Fn(&str) -> Option<Vec<u8>>) -> Vec<String> {
        let edit = |(name, then): (String, String)| match contents(&name) {
            None => Some(format!("{name} is gone")),
            Some(now) if digest::of_bytes(&now) == then => None,
            Some(now) if with_either_line_end(&now).iter().any(|text| digest::of_bytes(text.as_bytes()) == then) => {
                Some(format!(
                    "{name} changed in its line ends alone; `* text=auto eol=lf` in .gitattributes keeps them"
                ))
            }
            Some(_) => Some(format!("{name} changed")),
        };
        self.files().into_iter().filter_map(edit).collect()
    }

    /// All else that differs `now`, given that no recorded file was edited. An environment counts only if `now` has one.
    pub fn drift(&self, now: &Freshness) -> Vec<String> {
        let known = self.files();
        let new = now.files().into_keys().filter(|name| !known.contains_key(name));
        let mut moved: Vec<_> = new.map(|name| format!("{name} is new")).collect();
        moved.extend(differences(&self.versions, &now.versions).map(|(tool, then, now)| {
            format!("{tool} was {}, and is now {}", then.unwrap_or("not used"), now.unwrap_or("not found"))
        }));
        moved.extend(differences(&self.approvals, &now.approvals).map(|(review, ..)| format!("{review} changed")));
        if let Some(asked) = now.environment.as_ref().filter(|_| now.environment != self.environment) {
            let then = self.environment.as_ref().map_or("not named".into(), |name| format!("`{name}`"));
            moved.push(format!("the environment was {then}, and is now `{asked}`"));
        }
        moved
    }
}

fn with_either_line_end(contents: &[u8]) -> [String; 2] {
    let plain = String::from_utf8_lossy(contents).replace("\r\n", "\n");
    [plain.replace('\n', "\r\n"), plain]
}

fn differences<'a>(
    then: &'a BTreeMap<String, String>,
    now: &'a BTreeMap<String, String>,
) -> impl Iterator<Item = (&'a String, Option<&'a str>, Option<&'a str>)> {
    let keys: BTreeSet<_> = then.keys().chain(now.keys()).collect();
    let pairs = keys.into_iter().map(|key| (key, then.get(key).map(String::as_str), now.get(key).map(String::as_str)));
    pairs.filter(|(_, then, now)| then != now)
}

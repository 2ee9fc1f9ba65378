//! A proof record: what `troth prove` found and what that rests on, as an in-toto statement.

mod freshness;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use freshness::Freshness;

use crate::signature::{self, Signed};
use crate::{Basis, Diagnostic, Kind, Origin, Row, Status, Verification, digest, store};

const STATEMENT: &str = "https://in-toto.io/Statement/v1";
const FAMILY: &str = "urn:troth:proof/";
const FORMAT: &str = "urn:troth:proof/1";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    #[serde(rename = "_type")]
    statement: String,
    #[serde(rename = "predicateType")]
    format: String,
    /// The specs and the code.
    subject: Vec<Subject>,
    #[serde(rename = "predicate")]
    pub proof: Proof,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Subject {
    name: String,
    digest: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// From the digest of `request`, `freshness` and `checks`.
    pub id: String,
    pub status: Standing,
    /// Of the specs' contents alone.
    pub intent: String,
    pub request: Request,
    pub provenance: Provenance,
    pub freshness: Freshness,
    pub checks: Vec<Outcome>,
    /// Of all the rest of the record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Standing {
    /// Something fails, is unverified, or was left out.
    Draft,
    Complete,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Standing::Draft => "DRAFT",
            Standing::Complete => "COMPLETE",
        }
    }
}

/// What was asked of `troth prove`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// From the project's root. With none, the whole project.
    pub paths: Vec<String>,
    pub flags: Vec<String>,
    /// Whether the flags leave out some checks or targets.
    pub partial: bool,
}

/// Where the record came from. None of it makes a record stale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provenance {
    /// The way to the project's root from the record's folder.
    pub root: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

/// The part of a [`Row`] that is the same in every run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    pub id: String,
    pub kind: Kind,
    pub name: String,
    /// From the project's root.
    pub file: String,
    pub line: u32,
    pub target: String,
    pub origin: Origin,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verification: Vec<Verification>,
}

impl Outcome {
    pub fn of(row: &Row, file: String) -> Outcome {
        let Row { id, kind, name, line, target, origin, status, basis, verification, .. } = row.clone();
        Outcome { id, kind, name, file, line, target, origin, status, basis, verification }
    }

    pub fn row(&self) -> Row {
        let Outcome { id, kind, name, file, line, target, origin, status, basis, verification } = self.clone();
        Row { id, kind, name, file, line, target, origin, status, basis, verification, ..Row::default() }
    }
}

impl Record {
    pub fn new(request: Request, provenance: Provenance, freshness: Freshness, checks: Vec<Outcome>) -> Record {
        let subject = freshness
            .specs
            .iter()
            .chain(&freshness.code)
            .map(|(name, digest)| Subject { name: name.clone(), digest: [("sha256".into(), digest.clone())].into() });
        let mut contents: Vec<_> = freshness.specs.values().collect();
        contents.sort();
        let is_complete = !request.partial && checks.iter().map(|check| check.status).max() == Some(Status::Pass);
        Record {
            statement: STATEMENT.into(),
            format: FORMAT.into(),
            subject: subject.collect(),
            proof: Proof {
                id: format!("proof-{}", digest::short(&digest::of_json(&(&request, &freshness, &checks)))),
                status: if is_complete { Standing::Complete } else { Standing::Draft },
                intent: format!("sha256:{}", digest::of_json(&contents)),
                request,
                provenance,
                freshness,
                checks,
                signature: None,
            },
        }
    }

    /// The outer error is a file that is no record for this Troth. The inner one is how a record was tampered with.
    pub fn read(path: &Path) -> Result<Result<Record, String>, Diagnostic> {
        let no_record = |why: String| Diagnostic::error("invalid-record", why).in_file(path);
        let text = store::read_text(path).map_err(|cause| Diagnostic::unreadable(path, cause))?;
        let json: Json = serde_json::from_str(&text).map_err(|error| {
            no_record(format!("it is {}: {error}", if error.is_eof() { "cut off" } else { "not JSON" }))
        })?;
        store::require_version(path, json["predicateType"].as_str(), FORMAT)?;
        if json["predicateType"] != FORMAT {
            return Err(no_record("it is not a proof record".into()).with_help("`troth prove --out FILE` writes one"));
        }
        // From the text again, since a map hides a key that stands twice.
        Ok(match serde_json::from_str::<Record>(&text) {
            Ok(record) if record.is_consistent() => Ok(record),
            Ok(_) => Err("it was edited: its contents do not match its id".into()),
            Err(error) => Err(format!("it was edited: {error}")),
        })
    }

    /// Whether a file is a proof record, of any version.
    pub fn is_in(contents: &[u8]) -> bool {
        #[derive(Deserialize)]
        struct Head {
            #[serde(rename = "predicateType")]
            format: String,
        }
        serde_json::from_slice::<Head>(contents).is_ok_and(|head| head.format.starts_with(FAMILY))
    }

    fn is_consistent(&self) -> bool {
        let Proof { request, provenance, freshness, checks, .. } = self.proof.clone();
        Record::new(request, provenance, freshness, checks) == self.unsigned()
    }

    fn unsigned(&self) -> Record {
        Record { proof: Proof { signature: None, ..self.proof.clone() }, ..self.clone() }
    }

    pub fn sign(&mut self, key: &Path) -> Result<(), Diagnostic> {
        self.proof.signature = Some(signature::sign(key, &digest::canonical(&self.unsigned()))?);
        Ok(())
    }

    pub fn signed(&self, signers: Option<&Path>) -> Result<Signed, Diagnostic> {
        signature::check(self.proof.signature.as_deref(), &digest::canonical(&self.unsigned()), signers)
    }

    /// Replaces an earlier record, and nothing else.
    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        store::require_replaceable(path, FAMILY, "a proof record")?;
        store::write_json(path, self)
    }
}

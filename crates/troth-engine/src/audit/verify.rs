//! Whether a proof record still holds.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;
use troth_evidence::record::{Outcome, Proof, Record};
use troth_evidence::signature::Signed;
use troth_evidence::{Diagnostic, Report, Row, Status};

use super::Audit;
use super::footing::contents;
use crate::{Observer, Options, Project};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Validity {
    /// It is true of the project as it is now. It may yet hold failures.
    Valid,
    Stale,
    Invalid,
}

pub struct Inquiry<'a> {
    pub root: &'a Path,
    /// From the record's flags.
    pub options: Options,
    pub environment: Option<String>,
    /// Takes the place of the project's own allowed signers.
    pub signers: Option<&'a Path>,
    /// Runs the checks again even if the signature is trusted.
    pub reruns: bool,
}

pub struct Verified {
    pub validity: Validity,
    /// What moved, or what is untrue.
    pub reasons: Vec<String>,
    /// Whose word was taken, if the checks did not run again.
    pub signer: Option<String>,
    pub report: Report,
}

impl Verified {
    pub fn invalid(reason: impl Into<String>) -> Verified {
        let report = Report::new(Vec::new(), Vec::new());
        Verified { validity: Validity::Invalid, reasons: vec![reason.into()], signer: None, report }
    }

    /// No row keeps its old green.
    fn stale(proof: &Proof, reasons: Vec<String>) -> Verified {
        let stale =
            |row: Row| if row.status == Status::Pass { Row { status: Status::Stale, basis: None, ..row } } else { row };
        let report = Report::new(proof.checks.iter().map(Outcome::row).map(stale).collect(), Vec::new());
        Verified { validity: Validity::Stale, reasons, signer: None, report }
    }
}

pub fn verify(record: &Record, inquiry: Inquiry, observer: Observer) -> Result<Verified, Vec<Diagnostic>> {
    let (proof, Inquiry { root, options, environment, signers, reruns }) = (&record.proof, inquiry);
    let edits = proof.freshness.edits(|name| contents(&root.join(name)));
    if !edits.is_empty() {
        return Ok(Verified::stale(proof, edits));
    }
    let paths: Vec<PathBuf> = proof.request.paths.iter().map(|path| root.join(path)).collect();
    let project = Project::open_in(root, &paths)?;
    let own_signers = project.allowed_signers();
    let signed = record.signed(signers.or(own_signers.as_deref()))?;
    if signed == Signed::Broken {
        return Ok(Verified::invalid("it does not match its signature"));
    }
    if proof.request.partial != options.is_partial() {
        return Ok(Verified::invalid("it misstates whether its flags leave checks out"));
    }
    // Answers on disk are somebody's word too.
    let options = Options { proves: true, distrusts_cache: true, ..options };
    let audit = Audit::new(&project, &options);
    let drift = proof.freshness.drift(&audit.freshness(environment)?);
    if !drift.is_empty() {
        return Ok(Verified::stale(proof, drift));
    }
    if let (Signed::By(signer), false) = (&signed, reruns) {
        let report = Report::new(proof.checks.iter().map(Outcome::row).collect(), Vec::new());
        return Ok(Verified { validity: Validity::Valid, reasons: Vec::new(), signer: Some(signer.clone()), report });
    }
    let mut report = audit.run(observer);
    let stranger = "the record is signed by a key that is not among the allowed signers, so its checks ran again";
    report.notes.extend((signed == Signed::ByStranger).then(|| stranger.into()));
    let reasons = disagreements(&proof.checks, &audit.outcomes(&report));
    if let Some(error) = audit.plan.prover.breakdown().filter(|_| !reasons.is_empty()) {
        return Err(error.into());
    }
    let validity = if reasons.is_empty() { Validity::Valid } else { Validity::Invalid };
    Ok(Verified { validity, reasons, signer: None, report })
}

fn disagreements<'c>(recorded: &'c [Outcome], found: &'c [Outcome]) -> Vec<String> {
    if recorded == found {
        return Vec::new();
    }
    let title = |check: &Outcome| format!("{} \"{}\" on {}", check.kind.name(), check.name, check.target);
    let verdict = |check: &Outcome| match check.basis.filter(|_| check.status == Status::Pass) {
        Some(basis) => format!("PASS ({})", basis.name()),
        None => check.status.name().into(),
    };
    let key = |check: &'c Outcome| (&check.id, &check.target, check.origin);
    let [by_then, by_now] =
        [recorded, found].map(|checks| checks.iter().map(|check| (key(check), check)).collect::<FxHashMap<_, _>>());
    let misstated = found.iter().filter_map(|now| match by_then.get(&key(now)).copied() {
        None => Some(format!("it leaves out {}", title(now))),
        Some(then) if verdict(then) != verdict(now) => {
            Some(format!("it says {} of {}, which gives {}", verdict(then), title(now), verdict(now)))
        }
        Some(then) => (then != now).then(|| format!("it misdescribes {}", title(now))),
    });
    let invented = recorded.iter().filter(|then| !by_now.contains_key(&key(then)));
    let reasons: Vec<_> = misstated.chain(invented.map(|then| format!("there is no {}", title(then)))).collect();
    if reasons.is_empty() { vec!["its checks are repeated or out of order".into()] } else { reasons }
}

//! The rules about who has approved what.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use troth_evidence::git::address;
use troth_evidence::ledger::{Entry, Ledger};
use troth_evidence::policy::Policy;
use troth_evidence::signature::Signed;
use troth_evidence::{Diagnostic, Report};

use super::authors::Authors;
use super::{Breaches, Gate};
use crate::claims::Approvals;
use crate::project::relative;

/// Each spec needs an approval that counts, and so does each review that a claim rests on.
pub(super) fn approved(gate: &Gate, policy: &Policy, _: &Report) -> Breaches {
    let project = gate.audit.plan.project;
    let ledger = Ledger::audit(&project.root)?;
    if !ledger.damage.is_empty() {
        return Ok(ledger.damage);
    }
    let exported = policy.signed_approvals.then(|| signers(gate)).transpose()?;
    let signers = exported.as_ref().map(|(path, _)| path.as_path());
    let reviews = gate.audit.reviews().into_iter().map(|(file, subject)| (file, Some(subject)));
    let authors = policy.independent_approver.then(|| Authors::find(gate)).transpose()?;
    let (mut breaches, mut by_file) = (Vec::new(), BTreeMap::new());
    for (file, subject) in project.chosen_files().map(|file| (file, None)).chain(reviews) {
        let spec = project.spec_name(file);
        let what = subject.map_or_else(|| spec.clone(), |subject| format!("the review \"{subject}\" in {spec}"));
        let Approvals { current, outdated } = Approvals::of(project, &ledger, file, subject);
        if let Some(authors) = authors.as_ref().filter(|_| !current.is_empty() && !by_file.contains_key(&file)) {
            by_file.insert(file, authors.of(gate, file)?);
        }
        let objections = current.iter().map(|(_, entry)| objection(entry, signers, by_file.get(&file)));
        match objections.collect::<Result<Option<Vec<_>>, _>>()? {
            None => {}
            Some(objections) if !objections.is_empty() => {
                breaches.push(format!("{what} has no approval that counts: {}", objections.join("; ")))
            }
            // A review that nobody has signed off is UNVERIFIED or STALE, and other rules see to that.
            Some(_) if subject.is_some() => {}
            Some(_) if outdated.is_some() => breaches.push(format!("{what} has changed since it was approved")),
            Some(_) => breaches.push(format!("{what} is not approved")),
        }
    }
    Ok(breaches)
}

/// Why an approval does not count. With `signers` it must be signed by one of them, who is then the approver.
fn objection(
    entry: &Entry,
    signers: Option<&Path>,
    authors: Option<&BTreeSet<String>>,
) -> Result<Option<String>, Diagnostic> {
    let named = entry.by.clone().unwrap_or_default();
    let approver = match signers.map(|signers| entry.signed(Some(signers))).transpose()? {
        None => named.clone(),
        Some(Signed::By(signer)) => signer,
        Some(_) => return Ok(Some(format!("that of {named} is not signed by an allowed signer"))),
    };
    let author = [approver, named].into_iter().find(|person| authors.is_some_and(|it| it.contains(&address(person))));
    Ok(author.map(|author| format!("{author} wrote the change or its checks")))
}

/// The allowed signers, and what keeps their file in being. The base's come before the change's own.
fn signers(gate: &Gate) -> Result<(PathBuf, Option<troth_evidence::git::Export>), Diagnostic> {
    if let Some(given) = gate.signers {
        return Ok((given.into(), None));
    }
    if let Some((base, named)) =
        gate.base.as_ref().and_then(|base| Some((base, base.config.evidence.allowed_signers.as_ref()?)))
    {
        let export = gate.git().export(&base.commit, |path| path.file_name() == named.file_name())?;
        return Ok((export.top.join(relative(&base.export.top, &base.export.root)).join(named), Some(export)));
    }
    let missing = || {
        Diagnostic::error("invalid-config", "`signed_approvals` needs a list of allowed signers")
            .with_help("set `allowed_signers` under [evidence] in troth.toml, or give --allowed-signers")
    };
    Ok((gate.audit.plan.project.allowed_signers().ok_or_else(missing)?, None))
}

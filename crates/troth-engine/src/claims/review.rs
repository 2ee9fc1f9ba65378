//! `verify by review`, and the approvals in the ledger.

use troth_evidence::digest::{self, Digests};
use troth_evidence::ledger::{Entry, Event, Ledger};
use troth_evidence::{Basis, Diagnostic, Row, Status};
use troth_sema::program::Seen;
use troth_syntax::FileId;

use crate::Project;

/// The approvals of one spec, or of one review in it.
pub(crate) struct Approvals<'l> {
    /// Of the spec as it is now, with their ids, oldest first.
    pub current: Vec<(&'l str, &'l Entry)>,
    /// The latest of those that are of an earlier version.
    pub outdated: Option<&'l Entry>,
}

impl<'l> Approvals<'l> {
    pub fn of(project: &Project, ledger: &'l Ledger, file: FileId, subject: Option<&str>) -> Approvals<'l> {
        let contents = Approvals::contents(project, file);
        let mut approvals = Approvals { current: Vec::new(), outdated: None };
        for (id, entry) in ledger.approvals(&project.spec_name(file)) {
            let Event::Approval { review, files, .. } = &entry.event else { continue };
            match review.as_deref().is_none_or(|review| Some(review) == subject) {
                true if *files == contents => approvals.current.push((id, entry)),
                true => approvals.outdated = Some(entry),
                false => {}
            }
        }
        approvals
    }

    /// What an approval is of: the spec, all that it imports and their fills in Troth, whatever their line ends.
    pub fn contents(project: &Project, file: FileId) -> Digests {
        let (mut files, mut contents) = (Seen::of([file]), Digests::new());
        while let Some(file) = files.take() {
            files.extend(project.program.modules[file.0 as usize].imports.iter().copied());
            contents.insert(project.spec_name(file), project.digest(file).into());
            let fills = project.slots.iter().filter(|slot| slot.language.is_none() && slot.hole.owner.1.file == file);
            contents.extend(
                fills.filter_map(|slot| Some((project.name_within(&slot.path), digest::of_text(slot.text.as_ref()?)))),
            );
        }
        contents
    }
}

pub(super) fn status(project: &Project, ledger: &Result<Ledger, Diagnostic>, file: FileId, subject: &str) -> Row {
    let mut row = Row::default();
    let renewal = crate::shell_words(&["troth".into(), "approve".into(), project.sources.name(file)]);
    let person = |entry: &Entry| entry.by.clone().unwrap_or_else(|| "someone unnamed".into());
    match ledger.as_ref().map(|ledger| Approvals::of(project, ledger, file, Some(subject))) {
        Err(error) => row.ends(Status::Blocked, &error.message),
        Ok(Approvals { current, .. }) if !current.is_empty() => {
            row.passes(Basis::Assumed);
            row.assumes =
                current.iter().map(|(_, entry)| format!("the review \"{subject}\" by {}", person(entry))).collect();
        }
        Ok(Approvals { outdated: Some(entry), .. }) => {
            row.ends(
                Status::Stale,
                format!("the spec has changed since {} approved it; renew with `{renewal}`", person(entry)),
            );
        }
        Ok(_) => row.ends(Status::Unverified, format!("no approval is recorded; record one with `{renewal}`")),
    }
    row
}

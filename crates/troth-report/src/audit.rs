//! Proof records, the trust report, diffs, the ledger and the gate, for a person.

use std::fmt::Write;

use anstyle::Style;
use troth_engine::{Approved, Change, ChangeKind, Trust, Trusted, Validity, Verified, Witness};
use troth_evidence::digest::short;
use troth_evidence::ledger::{Event, Ledger};
use troth_evidence::policy::Ruling;
use troth_evidence::record::{Outcome, Proof, Standing};
use troth_evidence::{Basis, Exit, Kind, Status};

use crate::style::{self, BAD, BOLD, DIM, GAP, GOOD, columns, counted, paint, safe};
use crate::terminal::{failures, labelled, notes};

/// Of the reasons why a record is not valid.
const MOST_REASONS: usize = 20;

pub fn proof(proof: &Proof, path: &str) -> String {
    format!(
        "\n{} {}\n{}",
        paint(BOLD, &proof.id),
        paint(DIM, format_args!("written to {}", safe(path))),
        standing(proof)
    )
}

fn standing(proof: &Proof) -> String {
    let claims: Vec<_> = proof.checks.chunk_by(|a, b| a.id == b.id).filter(|rows| rows[0].kind.is_claim()).collect();
    let worst = |rows: &[Outcome]| rows.iter().map(|row| row.status).max().unwrap_or_default();
    let mut out = labelled("intent", &proof.intent)
        + &labelled("for", proof.freshness.environment.as_deref().unwrap_or_default());
    for (kind, label) in [(Kind::Guarantee, "guarantee"), (Kind::Never, "never")] {
        let all: Vec<_> = claims.iter().filter(|rows| rows[0].kind == kind).collect();
        let bases = all
            .iter()
            .filter(|rows| worst(rows) == Status::Pass)
            .map(|rows| rows.iter().filter_map(|row| row.basis).max());
        let bases: Vec<_> = bases.collect();
        let each = [Basis::Proved, Basis::Tested, Basis::Assumed]
            .map(|basis| (bases.iter().filter(|&&own| own == Some(basis)).count(), basis));
        let each: String = each
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, basis)| format!(", {count} {}", basis.name()))
            .collect();
        if !all.is_empty() {
            out += &labelled(label, &format!("{} of {} verified{each}", bases.len(), all.len()));
        }
    }
    let open = claims.iter().filter(|rows| worst(rows) == Status::Unverified);
    let open: Vec<_> = open
        .map(|rows| safe(&format!("{} {}: {}", rows[0].kind.name(), rows[0].id, rows[0].name)).into_owned())
        .collect();
    out += &labelled("unverified", &open.join("\n"));

    let count = |test: fn(Status) -> bool| proof.checks.iter().filter(|check| test(check.status)).count() as u64;
    let gaps = [(count(Status::is_red), "not passed"), (count(|status| status == Status::Unverified), "unverified")];
    let gaps = gaps
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, how)| format!("{} {how}", counted(count, "check")));
    let gaps: Vec<_> =
        gaps.chain(proof.request.partial.then(|| format!("only {}", proof.request.flags.join(" ")))).collect();
    out + &labelled(
        "status",
        &match proof.status {
            Standing::Draft => format!("{} ({})", proof.status.name(), gaps.join(", ")),
            Standing::Complete => proof.status.name().into(),
        },
    )
}

pub fn verified(path: &str, verified: &Verified, proof: Option<&Proof>, renewal: Option<&str>) -> String {
    let Verified { validity, reasons, signer, report } = verified;
    let (style, word, label) = match validity {
        Validity::Valid => (GOOD, "VALID", ""),
        Validity::Stale => (BAD, "STALE", "moved"),
        Validity::Invalid => (BAD, "INVALID", "because"),
    };
    let mut out =
        format!("{} {} {}\n", paint(style, word), safe(path), paint(DIM, proof.map_or("", |proof| &proof.id)));
    let more = reasons.len().checked_sub(MOST_REASONS + 1).map(|rest| format!("and {} more", rest + 1));
    out += &labelled(label, &reasons.iter().take(MOST_REASONS).cloned().chain(more).collect::<Vec<_>>().join("\n"));
    out += &labelled("renew", renewal.unwrap_or_default());
    if let Some(proof) = proof.filter(|_| *validity == Validity::Valid) {
        let how =
            signer.as_ref().map_or("running its checks again".into(), |signer| format!("the signature of {signer}"));
        out += &(labelled("by", &how) + &standing(proof) + &failures(&report.checks));
    }
    out + &notes(&report.notes)
}

pub fn trust(trust: &Trust) -> String {
    let mut out = String::new();
    for (title, all) in [("Functions", &trust.functions), ("Claims", &trust.claims)] {
        if !all.is_empty() {
            _ = writeln!(out, "{}\n\n{}", paint(BOLD, title), all.iter().map(trusted).collect::<Vec<_>>().join("\n"));
        }
    }
    format!("{out}{}\n{}", paint(BOLD, "Throughout"), labelled("assumed", &trust.assumptions.join("\n")))
}

fn trusted(Trusted { name, file, line, proved, tested, assumed, open }: &Trusted) -> String {
    let list = |witnesses: &[Witness]| {
        let line = |Witness { kind, name, target, status }: &Witness| {
            let status = if *status == Status::Pass { String::new() } else { format!(": {}", status.name()) };
            let name = if name.is_empty() { String::new() } else { format!(" \"{}\"", safe(name)) };
            format!("{kind}{name} on {target}{status}")
        };
        witnesses.iter().map(line).collect::<Vec<_>>().join("\n")
    };
    let is_unchecked = proved.is_empty() && tested.is_empty() && open.is_empty() && assumed.is_empty();
    let parts = [
        labelled("proved", &list(proved)),
        labelled("tested", &list(tested)),
        labelled("assumed", &assumed.join("\n")),
        labelled("open", &if is_unchecked { "no check reaches it".into() } else { list(open) }),
    ];
    format!("{}  {}\n{}", safe(name), paint(DIM, format_args!("{}:{line}", safe(file))), parts.concat())
}

pub fn changes(changes: &[Change]) -> String {
    let describe = |Change { kind, name, file, line, change, message, input, .. }: &Change| {
        let (style, word) = match change {
            ChangeKind::Equivalent => (GOOD, "equivalent"),
            ChangeKind::Behaviour => (BAD, "behaviour"),
            ChangeKind::Unknown => (GAP, "unknown"),
            ChangeKind::Added => (GOOD, "added"),
            ChangeKind::Removed => (GAP, "removed"),
            ChangeKind::Weakened => (BAD, "weakened"),
            ChangeKind::Strengthened => (GOOD, "strengthened"),
            ChangeKind::LostEvidence => (BAD, "lost evidence"),
        };
        let place = paint(DIM, format_args!("{}:{line}", safe(file)));
        let message = if message.is_empty() { String::new() } else { format!("  {}\n", safe(message)) };
        format!(
            "{} {kind} {}  {place}\n{message}{}",
            paint(style, word),
            paint(BOLD, safe(name)),
            labelled("input", &input.join("\n"))
        )
    };
    if changes.is_empty() { "no change of meaning\n".into() } else { changes.iter().map(describe).collect() }
}

pub fn approved(approved: &[Approved], by: &str) -> String {
    let describe = |Approved { entry, spec, reviews }: &Approved| {
        let head = format!("{} {} by {}", paint(GOOD, "approved"), safe(spec), safe(by));
        format!("{head} {}\n{}", paint(DIM, short(entry)), labelled("signs off", &reviews.join("\n")))
    };
    approved.iter().map(describe).collect()
}

pub fn ledger(ledger: &Ledger) -> String {
    let entries = ledger.entries();
    let lines = entries.iter().map(|(id, entry)| {
        let what = match &entry.event {
            Event::Proof { id, path, status, .. } => format!("{id} {} in {path}", status.name()),
            Event::Approval { spec, review: Some(review), .. } => format!("approval of \"{review}\" in {spec}"),
            Event::Approval { spec, .. } => format!("approval of {spec}"),
        };
        let by = entry.by.clone().unwrap_or_default();
        vec![(DIM, short(id).into()), (DIM, format!("{:.0}", entry.time)), (Style::new(), what), (Style::new(), by)]
    });
    let verdict = match (&ledger.damage[..], entries.len()) {
        ([], 0) => "the ledger is empty: `troth approve` and `troth prove --out` add to it\n".into(),
        ([], _) => format!("\n{} every entry and link is whole\n", paint(GOOD, "VALID")),
        (damage, _) => format!("\n{}\n{}", paint(BAD, "INVALID"), labelled("because", &damage.join("\n"))),
    };
    columns("", &lines.collect::<Vec<_>>()) + &verdict
}

pub fn rulings(rulings: &[Ruling], exit: Exit) -> String {
    let mut out = String::from("\n");
    for Ruling { rule, status, breaches } in rulings {
        _ = writeln!(out, "{} {rule}", paint(style::of(*status), status.name()));
        breaches.iter().for_each(|breach| _ = writeln!(out, "  {}", safe(breach)));
    }
    let verdict = match exit {
        Exit::Clean if rulings.len() == 1 => paint(GAP, "the gate is open, and troth.toml sets no [policy]"),
        Exit::Clean => paint(GOOD, "the gate is open"),
        Exit::NothingToCheck => paint(BAD, "the gate is closed: there is nothing to check"),
        Exit::Red | Exit::Invalid => paint(BAD, "the gate is closed"),
    };
    format!("{out}\n{verdict}\n")
}

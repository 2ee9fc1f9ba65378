//! Gives each claim that points at evidence the status of that evidence.

mod command;
mod review;
mod runners;

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use troth_evidence::ledger::Ledger;
use troth_evidence::{Basis, MODEL, Row, Status, Verification};
use troth_sema::program::{CheckId, Evidence};

pub(crate) use review::Approvals;

use crate::plan::Plan;

/// One thing that a claim rests on, with what it showed on each target.
struct Support {
    kind: &'static str,
    name: String,
    rows: Vec<Row>,
}

/// Takes a row for each job, and replaces those of the claims.
pub(crate) fn settle(plan: &Plan, rows: Vec<Row>) -> Vec<Row> {
    if !plan.subjects.iter().any(|subject| subject.kind.is_claim()) {
        return rows;
    }
    let mut by_subject: Vec<Vec<Row>> = plan.subjects.iter().map(|_| Vec::new()).collect();
    plan.jobs.iter().zip(rows).for_each(|(job, row)| by_subject[job.subject].push(row));
    let places: FxHashMap<CheckId, usize> =
        plan.subjects.iter().enumerate().filter_map(|(place, subject)| Some((subject.written?, place))).collect();
    let ledger = LazyCell::new(|| Ledger::read(&plan.project.root).and_then(Ledger::whole));
    let mut commands = FxHashMap::default();
    let settled = |(subject, own): (&crate::plan::Subject, &Vec<Row>)| {
        let claim = &plan.program[subject.written.filter(|_| subject.kind.is_claim())?];
        let body = claim.function.map(|_| Support { kind: "body", name: String::new(), rows: own.clone() });
        // Nothing shows that a proved check says what a claim's words do.
        let best = if body.is_some() { Basis::Proved } else { Basis::Tested };
        let as_evidence = |row: &Row| Row { basis: row.basis.min(Some(best)), ..row.clone() };
        let evidence = claim.evidence.iter().map(|evidence| match evidence {
            Evidence::Test(check) => Support {
                kind: "test",
                name: plan.program[*check].name.to_string(),
                rows: by_subject[places[check]].iter().map(as_evidence).collect(),
            },
            Evidence::Command(line) => {
                let folder = plan.project.folder(claim.span);
                let row = commands.entry((folder, line)).or_insert_with(|| command::run(plan, folder, line));
                on_model("command", line, row.clone())
            }
            Evidence::Review(subject) => {
                on_model("review", subject, review::status(plan.project, &ledger, claim.span.file, subject))
            }
            Evidence::Proof => on_model("proof", "", proof(plan, own)),
        });
        let supports: Vec<_> = body.into_iter().chain(evidence).collect();
        if supports.is_empty() {
            let notes = own[0].notes.iter().cloned().chain(claim.because.as_deref().map(String::from)).collect();
            return Some(vec![Row { notes, ..own[0].clone() }]);
        }
        Some(combine(&own[0], &supports))
    };
    let claims: Vec<_> = plan.subjects.iter().zip(&by_subject).map(settled).collect();
    claims.into_iter().zip(by_subject).flat_map(|(claim, own)| claim.unwrap_or(own)).collect()
}

/// Evidence that is of no one implementation stands with the model.
fn on_model(kind: &'static str, name: &str, row: Row) -> Support {
    Support { kind, name: name.into(), rows: vec![Row { target: MODEL.into(), ..row }] }
}

/// `own` are the rows of the claim's body.
fn proof(plan: &Plan, own: &[Row]) -> Row {
    let body = own.iter().find(|row| row.target == MODEL).cloned().unwrap_or_default();
    if body.basis == Some(Basis::Proved) || body.status.is_red() {
        return body;
    }
    let mut row = Row { notes: body.notes, ..Row::default() };
    let advice = if plan.options.proves { "it is not proved" } else { "run `troth prove`" };
    row.ends(Status::Unverified, format!("testing is not enough: {advice}"));
    row
}

/// On each target a claim is as good as the worst of its supports there.
fn combine(claim: &Row, supports: &[Support]) -> Vec<Row> {
    let mut targets = Vec::new();
    for row in supports.iter().flat_map(|support| &support.rows) {
        if !targets.contains(&(&row.target, row.origin)) {
            targets.push((&row.target, row.origin));
        }
    }
    let on_target = |(target, origin)| {
        let found = supports.iter().filter_map(|support| {
            Some((support, support.rows.iter().find(|row| (&row.target, row.origin) == (target, origin))?))
        });
        let found: Vec<_> = found.collect();
        let (support, worst) = found.iter().rev().max_by_key(|(_, row)| (row.status, std::cmp::Reverse(row.basis)))?;
        let verification = found.iter().map(|(support, row)| Verification {
            kind: support.kind.into(),
            name: support.name.clone(),
            status: row.status,
            basis: row.basis,
        });
        let assumes = found.iter().flat_map(|(_, row)| row.assumes.clone()).collect();
        let mut row = Row { verification: verification.collect(), assumes, ..(*worst).clone() };
        if support.kind != "body" {
            let Row { id, kind, name, file, line, .. } = claim.clone();
            let message = (row.status != Status::Pass).then(|| {
                let cause = row.message.as_deref().unwrap_or_default();
                match support.name.as_str() {
                    "" => format!("it needs a {}, and {cause}", support.kind),
                    name => format!("it rests on {} \"{name}\": {cause}", support.kind),
                }
            });
            row = Row { id, kind, name, file, line, message, test: None, ..row };
        }
        Some(row)
    };
    targets.into_iter().filter_map(on_target).collect()
}

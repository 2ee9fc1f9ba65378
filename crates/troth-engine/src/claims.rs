//! Gives each claim that points at evidence the status of that evidence.

use rustc_hash::FxHashMap;
use troth_evidence::{Row, Status, Verification};
use troth_sema::program::{CheckId, Evidence};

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
    let settled = |(subject, own): (&crate::plan::Subject, &Vec<Row>)| {
        let claim = &plan.program[subject.written.filter(|_| subject.kind.is_claim())?];
        let body = claim.function.map(|_| Support { kind: "body", name: String::new(), rows: own.clone() });
        let evidence = claim.evidence.iter().map(|evidence| match evidence {
            Evidence::Test(check) => Support {
                kind: "test",
                name: plan.program[*check].name.to_string(),
                rows: by_subject[places[check]].clone(),
            },
            Evidence::Command(command) => pending("command", command, &own[0]),
            Evidence::Review(subject) => pending("review", subject, &own[0]),
            Evidence::Proof => pending("proof", "", &own[0]),
        });
        let supports: Vec<_> = body.into_iter().chain(evidence).collect();
        (!supports.is_empty()).then(|| combine(&own[0], &supports))
    };
    let claims: Vec<_> = plan.subjects.iter().zip(&by_subject).map(settled).collect();
    claims.into_iter().zip(by_subject).flat_map(|(claim, own)| claim.unwrap_or(own)).collect()
}

fn pending(kind: &'static str, name: &str, claim: &Row) -> Support {
    let row = Row { target: claim.target.clone(), origin: claim.origin, ..Row::default() };
    Support { kind, name: name.into(), rows: vec![row] }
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
        let mut row = Row { verification: verification.collect(), ..(*worst).clone() };
        if support.kind != "body" {
            let Row { id, kind, name, file, line, .. } = claim.clone();
            let message = (row.status != Status::Pass).then(|| {
                let cause = row.message.as_deref().unwrap_or("nothing has been recorded");
                format!("it rests on {} \"{}\": {cause}", support.kind, support.name)
            });
            row = Row { id, kind, name, file, line, message, test: None, ..row };
        }
        Some(row)
    };
    targets.into_iter().filter_map(on_target).collect()
}

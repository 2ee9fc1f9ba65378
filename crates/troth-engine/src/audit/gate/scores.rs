//! The rules that ask for a least mutation score, MC/DC and coverage.

use troth_evidence::policy::Policy;
use troth_evidence::strength::percentage;
use troth_evidence::{Diagnostic, Report};

use super::{Breaches, Gate};
use crate::{Audit, Options, Targets};

pub(super) fn mutation(gate: &Gate, policy: &Policy, _: &Report) -> Breaches {
    reaches(gate, "the mutation score", policy.mutation, |audit| audit.mutate(true, &|_| ()).score)
}

pub(super) fn mcdc(gate: &Gate, policy: &Policy, _: &Report) -> Breaches {
    reaches(gate, "MC/DC", policy.mcdc, |audit| {
        let mcdc = audit.mcdc(false);
        // With no decision, none is left to show.
        percentage(mcdc.shown, mcdc.total).or(Some(100.0))
    })
}

pub(super) fn coverage(gate: &Gate, policy: &Policy, report: &Report) -> Breaches {
    reaches(gate, "coverage", policy.coverage, |audit| audit.coverage(report).overall)
}

/// What was proved did not run, so the checks run again on the model, with probes. `read` is told if any was red.
pub(super) fn surveying<T>(gate: &Gate, read: impl FnOnce(&Audit, bool) -> T) -> T {
    let plan = &gate.audit.plan;
    let options = Options { surveys: true, proves: false, targets: Targets::None, ..plan.options.clone() };
    let audit = Audit::new(plan.project, &options);
    read(&audit, audit.run(&|_| ()).checks.iter().any(|row| row.status.is_red()))
}

fn reaches(gate: &Gate, name: &str, least: Option<f64>, measure: impl FnOnce(&Audit) -> Option<f64>) -> Breaches {
    let Some(least) = least.filter(|least| *least == 0.0 || (1.0..=100.0).contains(least)) else {
        let error = Diagnostic::error("invalid-config", format!("under [policy], {name} must be from 0 to 100"));
        return Err(error.with_help("it is a percentage, such as 90, and not a fraction"));
    };
    Ok(match surveying(gate, |audit, is_red| (!is_red).then(|| measure(audit))) {
        None => vec![format!("{name} cannot be measured while `troth test` fails")],
        Some(None) => vec![format!("{name} must be {least}%, and there is nothing to measure")],
        Some(Some(score)) if score < least => vec![format!("{name} must be {least}%, and is {score}%")],
        Some(Some(_)) => Vec::new(),
    })
}

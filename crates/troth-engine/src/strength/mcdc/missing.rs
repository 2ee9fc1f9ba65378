//! The inputs that would complete a condition's pair.

use troth_evidence::strength::{Independence, Missing, Sample, Site};
use troth_library::Value;
use troth_runtime::{Flavor, Machine, Watchlist};
use troth_solver::Search;

use super::deciding;
use crate::explain::excerpt;
use crate::plan::Plan;
use crate::strength::chart::Decision;
use crate::strength::hunt::{Ending, Hunter};

/// For each value with which the condition has not decided the outcome. With no machine, nothing is looked for.
pub(super) fn explain<'p>(
    plan: &'p Plan<'p>,
    machine: Option<&mut Machine<'p>>,
    decision: &Decision,
    condition: usize,
    lacking: impl Iterator<Item = bool>,
) -> (Independence, Vec<Missing>) {
    let mut hunter = machine.and_then(|machine| Hunter::of(plan, machine, decision.function));
    let mut status = Independence::Missing;
    let missing = lacking.map(|value| {
        let nothing = Missing { value, input: None, test: None, reason: None };
        let Some(hunter) = &mut hunter else { return nothing };
        match find(plan, hunter, decision, condition, value) {
            Search::Found(arguments) => {
                let span = decision.formula.conditions[condition].span;
                let Site { line, column, .. } = plan.project.site(span);
                let title = format!("{} is {value} at {line}:{column}", excerpt(plan.project, span));
                match hunter.sample(&arguments, &title) {
                    Ok(Sample { arguments, test }) => Missing { input: Some(arguments), test: Some(test), ..nothing },
                    Err(reason) => Missing { reason: Some(reason), ..nothing },
                }
            }
            Search::Impossible if hunter.function == decision.function => {
                status = Independence::Impossible;
                Missing { reason: Some("no input lets it decide so".into()), ..nothing }
            }
            Search::Impossible => Missing {
                reason: Some(format!("no input of `{}` lets it decide so", plan.name_of(hunter.function))),
                ..nothing
            },
            Search::Unknown(reason) => Missing { reason: Some(reason), ..nothing },
        }
    });
    let missing = missing.collect();
    (status, missing)
}

fn find(
    plan: &Plan,
    hunter: &mut Hunter,
    Decision { formula, .. }: &Decision,
    condition: usize,
    value: bool,
) -> Search {
    let (mut watchlist, function) = (Watchlist::default(), hunter.function);
    let first = watchlist.decision(formula.expr, formula.conditions.iter().copied());
    let mut watching = plan.machine().watching(&watchlist);
    let entry = watching.function(function, Flavor::default().watched());
    let decides = |_: &mut Machine, arguments: &[Value]| {
        watching.sightings().turns = vec![Default::default()];
        watching.forget_constants();
        let ending = Ending::from(watching.evaluate(entry, arguments));
        let ways = formula.ways(&watching.sightings().turns, first);
        (ending != Ending::Unseen).then(|| deciding(&ways, condition, value).next().is_some())
    };
    hunter.find(decides, |solver| solver.find_input(plan.program, function, &formula.demands(condition, value)))
}

//! MC/DC: has each condition been seen to change its decision's outcome?

mod missing;

use troth_evidence::strength::{Condition, Decision, Evaluation, Independence, Mcdc, Pair};
use troth_sema::program::{Expr, ExprKind, Program};

use super::formula::Way;
use crate::Audit;
use crate::explain::excerpt;
use crate::plan::Plan;
use crate::run::on_all_cores;

/// How many ways on each side are looked through for a pair that needs no masking.
const CANDIDATES: usize = 64;

impl Audit<'_> {
    /// For a run in which no check failed. `finds_inputs` looks for those that the missing pairs need.
    pub fn mcdc(&self, finds_inputs: bool) -> Mcdc {
        let plan = &self.plan;
        let seen = plan.surveyed().decisions();
        let decisions = on_all_cores(
            plan.options,
            seen.len(),
            || plan.machine(),
            |machine, index| {
                let (decision, ways) = (&plan.surveyed().chart.decisions[seen[index].0], &seen[index].1);
                let (function, formula) = (decision.function, &decision.formula);
                let texts: Vec<_> = formula.conditions.iter().map(|expr| excerpt(plan.project, expr.span)).collect();
                let mut judge = |(index, text): (usize, &String)| {
                    let is_coupled = texts.iter().filter(|other| *other == text).count() > 1;
                    let nature = is_constant(plan.program, formula.conditions[index])
                        .then_some("constant")
                        .or(is_coupled.then_some("coupled"));
                    let pair = pair(plan, ways, index);
                    let (status, missing) = match nature {
                        _ if pair.is_some() => (Independence::Shown, Vec::new()),
                        Some("constant") => (Independence::Impossible, Vec::new()),
                        _ => {
                            let lacking = [true, false]
                                .into_iter()
                                .filter(|&value| deciding(ways, index, value).next().is_none());
                            missing::explain(plan, finds_inputs.then_some(machine), decision, index, lacking)
                        }
                    };
                    Condition { text: text.clone(), status, nature, pair, missing }
                };
                Decision {
                    function: plan.name_of(function),
                    site: plan.project.site(formula.expr.span),
                    text: excerpt(plan.project, formula.expr.span),
                    conditions: texts.iter().enumerate().map(&mut judge).collect(),
                }
            },
        );
        let conditions = || decisions.iter().flat_map(|decision| &decision.conditions);
        Mcdc {
            shown: conditions().filter(|condition| condition.status == Independence::Shown).count(),
            shown_by_examples: conditions()
                .filter_map(|condition| condition.pair.as_ref())
                .filter(|pair| pair.by_examples)
                .count(),
            impossible: conditions().filter(|condition| condition.status == Independence::Impossible).count(),
            total: conditions().count(),
            decisions,
        }
    }
}

fn is_constant(program: &Program, condition: &Expr) -> bool {
    let mut varies = false;
    condition.walk(&mut |expr| {
        varies |= match expr.kind {
            ExprKind::Call { function, .. } => program.uses_state(function) || program.asks(function),
            _ => matches!(expr.kind, ExprKind::Local(_) | ExprKind::State { .. }),
        }
    });
    !varies
}

fn deciding(ways: &[Way], condition: usize, value: bool) -> impl Iterator<Item = &Way> + Clone {
    ways.iter().filter(move |way| way.values[condition] == Some(value) && way.deciders.contains(&condition))
}

/// A pair of written examples is best, and then one that needs no masking.
fn pair(plan: &Plan, ways: &[Way], condition: usize) -> Option<Pair> {
    let [with, without] = [true, false].map(|value| deciding(ways, condition, value).take(CANDIDATES));
    let pairs = with.flat_map(|a| without.clone().map(move |b| (a, b)));
    let rank = |(a, b): (&Way, &Way)| {
        let differences = a.values.iter().zip(&b.values).filter(|(a, b)| a.is_some() && b.is_some() && a != b).count();
        (!a.is_of_an_example() || !b.is_of_an_example(), differences > 1)
    };
    let (a, b) = pairs.min_by_key(|&pair| rank(pair))?;
    let (is_generated, is_masked) = rank((a, b));
    let letter = |value: &Option<bool>| value.map_or('-', |truth| if truth { 'T' } else { 'F' });
    let evaluation = |way: &Way| Evaluation {
        vector: way.values.iter().map(letter).collect(),
        outcome: way.outcome,
        check: plan.subjects[way.subject()].name.to_string(),
    };
    Some(Pair {
        kind: if is_masked { "masking" } else { "unique-cause" },
        by_examples: !is_generated,
        when_true: evaluation(a),
        when_false: evaluation(b),
    })
}

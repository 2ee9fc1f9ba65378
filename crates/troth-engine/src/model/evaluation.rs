//! Holds an evaluation's metrics to its bars, whether its body measured them or `--results` gave them.

use std::collections::BTreeMap;

use troth_ai::metric::{Sample, meets};
use troth_evidence::{Basis, Metric, Origin, Row, Status, WorstRow};
use troth_sema::program::{Bar, Evaluation};

/// How many of a metric's worst rows are reported.
const WORST: usize = 5;

/// Metrics from outside, by name. `None` is a `null`.
pub(crate) type Fed = BTreeMap<String, Option<f64>>;

fn graded(bar: &Bar, value: Option<f64>) -> Metric {
    let (name, text) = (bar.metric.to_string(), format!("{} {}", bar.comparison.symbol(), bar.value));
    Metric {
        name,
        bar: Some(text),
        value,
        met: Some(value.is_some_and(|value| meets(bar, value))),
        ..Metric::default()
    }
}

pub(crate) fn declare(evaluation: &Evaluation, row: &mut Row) {
    row.metrics = evaluation.bars.iter().map(|bar| Metric { met: None, ..graded(bar, None) }).collect();
    let dataset = evaluation.dataset.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
    row.ends(Status::Unverified, format!("it awaits results{dataset}; give them with `--results`"));
}

pub(crate) fn grade_fed(evaluation: &Evaluation, fed: &Fed, row: &mut Row) {
    row.metrics = evaluation.bars.iter().map(|bar| graded(bar, fed.get(&*bar.metric).copied().flatten())).collect();
    (row.origin, row.message) = (Origin::Fed, None);
    match misses(&row.metrics) {
        Some(message) => row.ends(Status::Fail, message),
        None => row.passes(Basis::Assumed),
    }
    row.basis = Some(Basis::Assumed);
}

/// `describe` gives a row of the dataset by its index, with the mean of its own measures.
pub(crate) fn grade(
    evaluation: &Evaluation,
    samples: &BTreeMap<String, Sample>,
    mut describe: impl FnMut(usize, f64) -> WorstRow,
    row: &mut Row,
) {
    let none = Sample::default();
    let measured = |sample: &Sample, metric| Metric { interval: sample.interval(), measures: sample.count(), ..metric };
    for bar in &evaluation.bars {
        let sample = samples.get(&*bar.metric).unwrap_or(&none);
        let worst = sample.worst(bar).into_iter().take(WORST).map(|(index, value)| describe(index, value)).collect();
        let metric = row.metrics.push_mut(measured(sample, Metric { worst, ..graded(bar, sample.mean()) }));
        if metric.met == Some(true) && metric.interval.is_some_and(|ends| !ends.iter().all(|&end| meets(bar, end))) {
            row.notes.push(format!("{} meets its bar, but part of its 95% interval does not", bar.metric));
        }
    }
    let unbarred = samples.iter().filter(|(name, _)| evaluation.bars.iter().all(|bar| bar.metric != name.as_str()));
    row.metrics.extend(unbarred.map(|(name, sample)| {
        measured(sample, Metric { name: name.clone(), value: sample.mean(), ..Metric::default() })
    }));
    let has_failed = row.metrics.iter().any(|metric| metric.met == Some(false) && metric.measures > 0);
    match misses(&row.metrics) {
        Some(message) => row.ends(if has_failed { Status::Fail } else { Status::Inconclusive }, message),
        None => row.passes(Basis::Tested),
    }
}

fn misses(metrics: &[Metric]) -> Option<String> {
    let miss = |Metric { name, bar, value, .. }: &Metric| {
        let found = value.map_or("has no value".into(), |value| format!("is {value}"));
        format!("{name} {found}, and must be {}", bar.as_deref().unwrap_or_default())
    };
    metrics.iter().filter(|metric| metric.met == Some(false)).map(miss).reduce(|all, next| format!("{all}\n{next}"))
}

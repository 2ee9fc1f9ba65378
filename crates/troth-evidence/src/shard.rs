//! One run in parts, and the parts put together again.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::digest::Digests;
use crate::strength::Mutation;
use crate::{Diagnostic, Report, Row};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Shard { index, count });
        shard.filter(|it| (1..=it.count).contains(&it.index)).ok_or("write K/N, with K from 1 to N, as in `2/4`")
    }
}

/// What a shard's report says of its place in the whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    #[serde(flatten)]
    pub shard: Shard,
    /// A digest of each thing that all shards must have in common.
    pub run: BTreeMap<String, String>,
    /// The code that this shard loaded, which may be more or less than another did.
    #[serde(default)]
    pub code: Digests,
    /// How many checks the whole run has.
    pub checks: usize,
    /// For each row, which of those it is of.
    pub places: Vec<usize>,
}

fn refusal(message: String) -> Diagnostic {
    Diagnostic::error("invalid-shards", message)
}

/// The report that one machine would have made. Each shard's comes with its file's name.
pub fn merge(reports: Vec<(String, Report)>) -> Result<Report, Diagnostic> {
    let parts = whole_set(&reports)?;
    let mut reports: Vec<_> = parts.into_iter().zip(reports).map(|(part, (_, report))| (part, report)).collect();
    reports.sort_by_key(|(part, _)| part.shard.index);
    let mut by_place = BTreeMap::<usize, Vec<Row>>::new();
    for (part, report) in &mut reports {
        part.places
            .iter()
            .zip(report.checks.drain(..))
            .for_each(|(&place, row)| add(by_place.entry(place).or_default(), row));
    }
    if by_place.len() != reports[0].0.checks {
        return Err(refusal(format!("the shards hold {} of the run's {} checks", by_place.len(), reports[0].0.checks)));
    }
    let reports: Vec<_> = reports.into_iter().map(|(_, report)| report).collect();
    let mut merged = Report::new(by_place.into_values().flatten().collect(), Vec::new());
    merged.specs = reports[0].specs.clone();
    for report in &reports {
        extend_distinct(&mut merged.diagnostics, &report.diagnostics);
        extend_distinct(&mut merged.notes, &report.notes);
    }
    merged.strict = reports.iter().any(|report| report.strict);
    // Each shard measures all of the coverage, and they differ at most in how often a line ran.
    let is_shared = |key: &str| {
        key == "coverage" || reports.iter().all(|report| report.sections.get(key) == reports[0].sections.get(key))
    };
    merged.sections.extend(reports[0].sections.clone().into_iter().filter(|(key, _)| key != "shard" && is_shared(key)));
    let mut usage = crate::Usage::default();
    reports.iter().filter_map(Report::usage).for_each(|share| usage += share);
    if usage.calls > 0 {
        merged.add_section("usage", &usage);
    }
    if let Some(scores) = reports.iter().map(Report::mutation).collect::<Option<Vec<_>>>() {
        let mut mutants: Vec<_> = scores.into_iter().flat_map(|score| score.mutants).collect();
        mutants.sort_by_cached_key(|it| {
            let file = merged.specs.keys().position(|spec| *spec == it.site.file);
            (file, it.site.clone(), it.original.len(), it.replacement.clone())
        });
        merged.add_section("mutation", &Mutation::of(mutants));
    }
    Ok(merged)
}

fn whole_set(reports: &[(String, Report)]) -> Result<Vec<Part>, Diagnostic> {
    let mut parts: Vec<Part> = Vec::new();
    for (name, report) in reports {
        let part =
            report.part().filter(|part| part.places.len() == report.checks.len()).ok_or_else(|| {
                match report.diagnostics.iter().find(|found| found.severity == "error") {
                    Some(error) => refusal(format!("the run in `{name}` did not start: {}", error.message)),
                    None => refusal(format!("`{name}` is not a shard")).with_help("make it with `--shard K/N --json`"),
                }
            })?;
        let first = parts.first().unwrap_or(&part);
        let unlike = part.run.keys().chain(first.run.keys()).find(|&what| first.run.get(what) != part.run.get(what));
        let unlike =
            unlike.map(String::as_str).or((first.shard.count != part.shard.count).then_some("counts of shards"));
        if let Some(what) = unlike {
            return Err(refusal(format!("`{}` and `{name}` are of different runs: their {what} differ", reports[0].0)));
        }
        let differs =
            |earlier: &Part| part.code.iter().any(|(file, now)| earlier.code.get(file).is_some_and(|then| then != now));
        if let Some(earlier) = parts.iter().position(differs) {
            let earlier = &reports[earlier].0;
            return Err(refusal(format!(
                "`{earlier}` and `{name}` are of different runs: their implementations differ"
            )));
        }
        if let Some(earlier) = parts.iter().position(|earlier| earlier.shard.index == part.shard.index) {
            return Err(refusal(format!("`{}` and `{name}` are both shard {}", reports[earlier].0, part.shard.index)));
        }
        parts.push(part);
    }
    let count = parts.first().map_or(1, |part| part.shard.count);
    match (1..=count).find(|&index| parts.iter().all(|part| part.shard.index != index)) {
        Some(missing) => Err(refusal(format!("shard {missing}/{count} is missing"))),
        None => Ok(parts),
    }
}

/// A check that several shards ran has the worst of its results, and all of their fuzzing.
fn add(rows: &mut Vec<Row>, mut row: Row) {
    let Some(known) = rows.iter_mut().find(|known| (&known.target, known.origin) == (&row.target, row.origin)) else {
        return rows.push(row);
    };
    if row.status > known.status {
        std::mem::swap(known, &mut row);
    }
    if let (Some(all), Some(more)) = (&mut known.fuzzing, row.fuzzing) {
        (all.runs, all.held) = (all.runs + more.runs, all.held + more.held);
        (all.crashes, all.timeouts) = (all.crashes + more.crashes, all.timeouts + more.timeouts);
        (all.edges, all.corpus) = (all.edges.max(more.edges), all.corpus.max(more.corpus));
        let others = std::mem::take(&mut row.also);
        for failure in [row].into_iter().chain(others).filter(|other| other.status.is_red()) {
            let is_known =
                [&*known].into_iter().chain(&known.also).any(|it| it.counterexample == failure.counterexample);
            known.also.extend((!is_known).then_some(Row { fuzzing: None, ..failure }));
        }
    }
}

fn extend_distinct<T: Clone + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    let new: Vec<_> = more.iter().filter(|item| !all.contains(item)).cloned().collect();
    all.extend(new);
}

use serde_json::json;
use troth_evidence::Status::*;
use troth_evidence::shard::{self, Shard};
use troth_evidence::strength::Mutation;
use troth_evidence::{Diagnostic, Exit, Fuzzing, Report, Row, Usage};

use crate::row;

/// One of two shards of a run of two checks.
fn part(index: u32, rows: &[(usize, Row)]) -> Report {
    let (places, rows): (Vec<_>, _) = rows.iter().cloned().unzip();
    let mut report = Report::new(rows, Vec::new());
    let run = json!({"specs": "1"});
    report.add_section("shard", &json!({"index": index, "count": 2, "run": run, "code": {"a.py": "1", index.to_string(): "1"}, "checks": 2, "places": places}));
    report
}

fn halves() -> [Report; 2] {
    [part(1, &[(1, row("b", Unverified))]), part(2, &[(0, row("a", Pass))])]
}

fn merge(reports: &[Report]) -> Result<Report, Diagnostic> {
    shard::merge(reports.iter().zip(["x", "y", "z"]).map(|(report, name)| (name.into(), report.clone())).collect())
}

#[test]
fn a_shard_is_one_of_its_count() {
    assert_eq!(
        ["1/1", "2/2", "0/2", "3/2", "1"].map(|text| text.parse::<Shard>().is_ok()),
        [true, true, false, false, false]
    );
}

#[test]
fn rows_come_back_in_order_with_what_the_shards_share() {
    let [mut first, mut second] = halves();
    for (report, own) in [(&mut first, 1), (&mut second, 2)] {
        report.notes = vec!["both".into(), own.to_string()];
        ["own", "coverage"].iter().for_each(|key| report.add_section(key, &own));
        report.add_section("same", &0);
        report.add_section("usage", &Usage { calls: own, ..Usage::default() });
    }
    let merged = merge(&[second.strict_if(true), first]).unwrap();
    assert_eq!(merged.checks.iter().map(|row| &row.id).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(merged.notes, ["both", "1", "2"]);
    assert_eq!(merged.sections.keys().collect::<Vec<_>>(), ["coverage", "same", "usage"]);
    assert_eq!((merged.usage().unwrap().calls, merged.exit()), (3, Exit::Red));
    assert!(merge(&halves()).unwrap().sections.is_empty());
}

#[test]
fn mutants_come_back_in_the_order_of_their_specs() {
    let mut parts = halves();
    for (report, file) in parts.iter_mut().zip(["second", "first"]) {
        let mutant = json!({
            "function": "f", "file": file, "line": 1, "column": 1, "original": "", "replacement": "", "status": "killed",
        });
        report.specs = [("first".into(), json!("")), ("second".into(), json!(""))].into_iter().collect();
        report.add_section("mutation", &Mutation::of(vec![serde_json::from_value(mutant).unwrap()]));
    }
    let mutation = merge(&parts).unwrap().mutation().unwrap();
    assert_eq!((mutation.killed, mutation.mutants[0].site.file.as_str()), (2, "first"));
}

#[test]
fn anything_but_a_whole_set_is_refused() {
    let [first, second] = halves();
    let edited = |key: &str, value| {
        let mut report = second.clone();
        report.sections["shard"][key] = value;
        vec![first.clone(), report]
    };
    let beside = |diagnostic| vec![first.clone(), Report::new(Vec::new(), vec![diagnostic])];
    for (reports, words) in [
        (vec![first.clone()], "shard 2/2 is missing"),
        (vec![first.clone(), second.clone(), second.clone()], "`y` and `z` are both shard 2"),
        (edited("run", json!({"specs": "2"})), "their specs differ"),
        (edited("run", json!({})), "their specs differ"),
        (edited("code", json!({"a.py": "2"})), "their implementations differ"),
        (edited("count", json!(3)), "their counts of shards differ"),
        (edited("places", json!([1])), "the shards hold 1 of the run's 2 checks"),
        (edited("places", json!([])), "`y` is not a shard"),
        (beside(Diagnostic::warning("code", "why")), "`y` is not a shard"),
        (beside(Diagnostic::error("code", "why")), "the run in `y` did not start: why"),
    ] {
        let message = merge(&reports).unwrap_err().message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_check_that_both_fuzzed_has_the_worst_result_and_each_failure_once() {
    let fuzzed = |status, n: Option<u64>| Row {
        counterexample: n.map(|n| Box::new([("n".into(), n.into())].into_iter().collect())),
        fuzzing: Some(Fuzzing { runs: 3, held: 3, crashes: 3, timeouts: 3, edges: 3, corpus: 3, seconds: 1.0 }),
        ..row("a", status)
    };
    let other = Row { target: "go".into(), ..row("a", Pass) };
    for (first, second, worst, also) in [
        (fuzzed(Pass, None), fuzzed(Fail, Some(1)), 1, &[][..]),
        (fuzzed(Fail, Some(1)), fuzzed(Pass, None), 1, &[]),
        (fuzzed(Fail, Some(1)), fuzzed(Fail, Some(1)), 1, &[]),
        (fuzzed(Fail, Some(1)), Row { also: vec![fuzzed(Fail, Some(3))], ..fuzzed(Fail, Some(2)) }, 1, &[2, 3]),
    ] {
        let parts = [part(1, &[(0, first), (0, other.clone())]), part(2, &[(0, second), (1, row("b", Pass))])];
        let [merged, ..] = <[Row; 3]>::try_from(merge(&parts).unwrap().checks).unwrap();
        let input = |row: &Row| row.counterexample.as_ref().unwrap()["n"].as_u64().unwrap();
        assert_eq!((merged.status, input(&merged)), (Fail, worst));
        assert_eq!(merged.also.iter().map(input).collect::<Vec<_>>(), also);
        assert!(merged.also.iter().all(|row| row.fuzzing.is_none()));
        let Fuzzing { runs, held, crashes, timeouts, edges, corpus, .. } = merged.fuzzing.unwrap();
        assert_eq!([runs, held, crashes, timeouts, edges, corpus], [6, 6, 6, 6, 3, 3]);
    }
}

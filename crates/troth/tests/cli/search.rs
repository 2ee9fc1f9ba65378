//! Seeds, threads and saved failures.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::Folder;

const CHALLENGES: &str = include_str!("../specs/search/challenges.troth");

#[test]
fn each_shrinking_challenge_has_one_answer_for_every_seed() {
    let answers = |seed: u64| {
        let run = Folder::with(&[("a.troth", CHALLENGES)]).troth(&format!("test --seed {seed}"));
        run.rows().iter().map(|row| (row["name"].to_string(), row["counterexample"].clone())).collect::<Vec<_>>()
    };
    // The test of that spec holds the default seed to the listed answers.
    let listed = answers(424_242);
    let mut misses: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for seed in 1..=100 {
        for (name, answer) in answers(seed).into_iter().filter(|answer| !listed.contains(answer)) {
            misses.entry(name).or_default().push(format!("seed {seed}: {answer}"));
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn the_report_is_the_same_at_any_thread_count() {
    let spec = r#"
property "rare" (a: Int in 0..=1_000_000, b: Int in 0..=1_000_000) { assert (a * 31 + b * 17) % 20_011 != 7_778 }
property "choosy" (items: List[Int]) { assume items.len() % 3 == 1; assert not items.is_empty() }"#;
    let report = |jobs| Folder::with(&[("a.troth", spec)]).troth(&format!("test --cases 300000 --jobs {jobs}")).report;
    let alone = report(1);
    assert_eq!((&alone["summary"]["failed"], &alone["summary"]["tested"]), (&json!(1), &json!(1)));
    assert!(alone["checks"][1]["cases"].as_u64() >= Some(300_000));
    [2, 7].into_iter().for_each(|jobs| assert_eq!(report(jobs), alone));
}

const NEEDLE: &str = "property \"needle\" (n: Int in 0..=9_999) { assert n * 7 % 10_007 != 1_234 }";

#[test]
fn a_saved_failure_is_a_value_so_it_survives_a_wider_range() {
    let folder = Folder::with(&[("a.troth", NEEDLE)]);
    let found = folder.troth("test").exits(1).rows()[0]["counterexample"].clone();
    assert_eq!(folder.read(".troth/.gitignore"), "*\n");
    folder.replace("a.troth", "0..=9_999", "0..=999_999_999_999");
    folder.troth("test --cases 1").exits(1).has(json!({"counterexample": found, "notes": {"any": "~saved"}}));
    folder.replace("a.troth", "0..=999_999_999_999", "0..=9");
    folder.troth("test").exits(0);
}

#[test]
fn the_first_format_of_saved_failures_opens_and_a_damaged_one_is_harmless() {
    let folder = Folder::with(&[("a.troth", &NEEDLE.replace("9_999", "999_999_999_999"))]);
    let name = ".troth/failures/needle-96d750bb.json";
    folder.write(name, r#"{"format": "troth-failures/1", "inputs": [{"n": "text"}, {"n": 4465}]}"#);
    folder.troth("test --cases 1").exits(1);
    folder.write(name, "{\"format\": \"troth-fai");
    folder.troth("test --cases 1").exits(0);
}

#[test]
fn long_runs_of_plain_words_give_the_same_report_natively_and_interpreted() {
    let spec = r#"
property "late" (a: Int in 0..=1_000_000, b: Bool, c: Int in -9..=9, d: Int in 0..=1_000_000, e: Date) {
  assume c != 3
  assert (a * 31 + d * 17) % 200_003 != 77_771 + c * c or not b
}
property "seldom applies" (a: Int in 0..=1_000_000, b: Int in 0..=1_000_000) { assert a % 97 == 5 implies [b].len() == 1 }"#;
    let report = |native: &str, jobs: u32| {
        let folder = Folder::with(&[("a.troth", spec), ("troth.toml", &format!("[limits]\nnative = '{native}'"))]);
        folder
            .troth(&format!("test --cases 5000000 --jobs {jobs}"))
            .has(json!({"name": "late", "status": "FAIL"}))
            .report
    };
    let interpreted = report("never", 1);
    assert!(interpreted["checks"][0]["cases"].as_u64() > Some(40_000), "it must fail among the tabled cases");
    assert!(interpreted["checks"][1]["notes"][0].as_str().unwrap().starts_with("only "));
    assert_eq!([report("always", 1), report("hot", 3)], [interpreted.clone(), interpreted]);
}

#[test]
fn two_texts_of_one_form_are_drawn_with_a_late_difference() {
    let spec = r#"const PART = "[0-9]{1,3}"
type Dotted = String where it.matches("${PART}(\\.${PART}){5}")
property "five parts decide" (a: Dotted, b: Dotted) { assert a.split(".").take(5) == b.split(".").take(5) implies a == b }"#;
    (1..=5).for_each(|seed| {
        _ = Folder::with(&[("a.troth", spec)]).troth(&format!("test --seed {seed}")).has(json!({"status": "FAIL"}))
    });
}

#[test]
fn one_slow_call_within_the_limit_fails_nothing() {
    let spec = "fn same(n: Int in 0..=99) -> Int { n }\nimpl same { python \"a.py:same\" }";
    let code = "import time\ndef same(n):\n    time.sleep(0.5 if n == 50 else 0)\n    return n";
    let folder = Folder::with(&[("a.troth", spec), ("a.py", code), ("troth.toml", "targets.python.call_seconds = 60")]);
    folder.troth("test --pattern conformance").exits(0).has(json!({"status": "PASS", "cases": 100}));
}

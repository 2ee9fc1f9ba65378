//! `troth fuzz`.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::Folder;

/// The search ends at the first failure, so its time limit is never the reason that a test passes.
const UNTIL_FOUND: &str = "fuzz --fail-fast --duration 10m";

#[test]
fn what_sampling_cannot_reach_is_found_shrunk_and_replayed() {
    let needles = [
        (
            "input: Bytes",
            "input.len() > 5 and input[2] + input[3] * 256 + input[4] * 65_536 + input[5] * 16_777_216 == 0x1badcafe",
            json!([0, 0, 254, 202, 173, 27]),
        ),
        (
            "input: String",
            r#"input.split(":").len() == 3 and input.split(":")[1] == "op" + "en" and input.ends_with("se" + "same")"#,
            json!(":open:sesame"),
        ),
        (
            "input: List[Int in 0..=999_999]",
            "input.len() == 3 and input[0] == 31 * 4099 and input[1] - input[0] == 77 * 13 and input[2] == input[1] * 2",
            json!([127_069, 128_070, 256_140]),
        ),
    ];
    for (parameter, needle, smallest) in needles {
        let folder = Folder::with(&[(
            "a.troth",
            &format!("fuzz \"needle\" ({parameter}) {{ if {needle} {{ fail(\"found\") }} }}"),
        )]);
        folder.troth("test").exits(0);
        for command in [UNTIL_FOUND, "test"] {
            folder.troth(command).exits(1).has(json!({"counterexample": {"input": smallest}}));
        }
    }
}

#[test]
fn failures_are_told_apart_and_a_runaway_is_one_of_them() {
    let spec = "fuzz \"three ways\" (input: Bytes) {
  if input.len() == 1 { let _ = input[1] }
  if input.len() == 2 { let _ = 1 / input[0] }
  while input.len() == 3 { }
}";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[limits]\nsteps = 3_000_000")]);
    let (mut inputs, started) = (Vec::new(), Instant::now());
    while inputs.len() < 3 && started.elapsed() < Duration::from_secs(600) {
        let row = folder.troth("fuzz --duration 500ms").exits(1).rows()[0].clone();
        let all = [&row].into_iter().chain(row["also"].as_array().into_iter().flatten());
        inputs = all.map(|row| row["counterexample"]["input"].clone()).collect();
    }
    assert_eq!(inputs, [json!([0]), json!([0, 0]), json!([0, 0, 0])]);
}

#[test]
fn the_corpus_survives_being_stopped_and_reaches_real_code() {
    let spec = "fn kind(code: Bytes) -> Int {
  if code.len() > 3 and code[0] * 16_777_216 + code[1] * 65_536 + code[2] * 256 + code[3] == 0x50 * 0x1010101 { 2 } else { 1 }
}
impl kind { python \"a.py:kind\" }";
    let folder = Folder::with(&[("a.troth", spec), ("a.py", "def kind(code): return 1")]);
    // A solver would find it too.
    folder.write("troth.toml", "[solver]\nlimit = 1");
    folder.troth("test").exits(0);
    let mut fuzzing = folder.command("fuzz --duration 10m").stdout(Stdio::null()).spawn().unwrap();
    let has_found_it = || {
        let files = folder.path().join(".troth/corpus").read_dir().into_iter().flatten().flatten();
        let files = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "json"));
        files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).any(|text| text.contains("[80,80,80,80"))
    };
    while !has_found_it() && fuzzing.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(100));
    }
    fuzzing.kill().unwrap();
    fuzzing.wait().unwrap();
    let found =
        json!({"kind": "conformance", "counterexample": {"code": [80, 80, 80, 80]}, "notes": {"any": "~fuzzing"}});
    folder.troth("test").exits(1).has(found);
}

#[test]
fn refinements_hold_of_every_input_and_a_clean_search_is_only_tested() {
    let spec = r#"
enum Shape { Dot, Line(Int in 1..=9, Decimal in 0..=5 where it.places() <= 1) }
property "bounds" (
  low: Int in 3..=900, high: Int in low..=999, code: String where it.matches("[a-c]{2,9}"), raw: Bytes where it.len() in 2..=6,
  shapes: Map[Int in 0..=5, Shape] where it.len() >= 2, order: List[Float in 0.0..=1.0] where it.is_sorted(),
) {
  assert low in 3..=high and code.matches("[a-c]{2,9}") and raw.len() in 2..=6 and order.is_sorted()
  assert shapes.len() >= 2 and shapes.values().all(|shape| match shape { Dot => true, Line(n, x) => n > 0 and x <= 5 })
}
property "plain" (n: Int in 5..=99_999, text: String where it.len() in 2..=4, items: List[Int in 1..=3] where it.len() <= 3) {
  assert n >= 5 and text.len() in 2..=4 and items.len() <= 3 and 0 not in items
}"#;
    let run = Folder::with(&[("a.troth", spec)]).troth("fuzz --duration 1s").exits(0);
    assert!(run.rows().iter().all(|row| row["basis"] == "tested" && row["fuzzing"].is_object()));
    Folder::with(&[("a.troth", spec)]).troth("fuzz --duration soon").exits(2);
}

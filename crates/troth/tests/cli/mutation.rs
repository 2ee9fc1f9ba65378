//! `--mutate`.

use serde_json::{Value as Json, json};

use crate::support::{Folder, Run};

const GRADE: &str = r#"
const TOP = 90
decision grade(score: Int in 0..=100) -> String {
  rule a when score >= TOP => "A"
  default => "B"
}
test "a top score" { assert grade(99) == "A" }
"#;

fn mutants(run: &Run, status: &str) -> Vec<Json> {
    let all = run.report["mutation"]["mutants"].as_array().unwrap();
    all.iter().filter(|mutant| mutant["status"] == status).cloned().collect()
}

#[test]
fn the_offered_tests_kill_every_survivor() {
    let folder = Folder::with(&[("a.troth", GRADE)]);
    let constant = json!({"function": "TOP", "replacement": "91", "status": "survived"});
    let boundary = json!({"line": 4, "replacement": ">", "killing_input": {"score": 90}});
    let run = folder.troth("test --mutate --strict").exits(1);
    let run = run.reports(json!({"mutation": {"mutants": {"any": constant}}}));
    let run = run.reports(json!({"mutation": {"mutants": {"any": boundary}}}));
    let tests: Vec<_> =
        mutants(&run, "survived").iter().map(|mutant| mutant["test"].as_str().unwrap().to_owned()).collect();
    folder.write("a.troth", GRADE.to_owned() + &tests.join("\n"));
    folder.troth("test --mutate --strict").exits(0).reports(json!({"mutation": {"survived": 0, "score": 100.0}}));
}

/// The compiled mutant and the source that is shown for it must be one program.
#[test]
fn each_mutant_has_the_fate_of_its_source() {
    let spec = include_str!("../specs/strength/operators.troth");
    let settings = ("troth.toml", "[limits]\nsteps = 100_000");
    let run = Folder::with(&[("a.troth", spec), settings]).troth("test --mutate --no-killing-inputs");
    let all = run.report["mutation"]["mutants"].as_array().unwrap();
    assert!(all.len() > 100 && ["survived", "killed", "timed_out"].iter().all(|fate| !mutants(&run, fate).is_empty()));
    for mutant in all {
        let [line, column] = ["line", "column"].map(|key| mutant[key].as_u64().unwrap() as usize - 1);
        let start = spec.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column;
        let rest = spec[start..].strip_prefix(mutant["original"].as_str().unwrap()).unwrap();
        let edited = format!("{}{}{rest}", &spec[..start], mutant["replacement"].as_str().unwrap());
        let edited = Folder::with(&[("a.troth", &edited), settings]).troth("test");
        // A test may name a rule that the mutant removes.
        let names_the_rule = edited.exit == 2 && mutant["original"].as_str().unwrap().starts_with("rule");
        assert!(
            names_the_rule || edited.exit == i32::from(mutant["status"] != "survived"),
            "{mutant:#}\n{}",
            edited.report
        );
    }
}

#[test]
fn the_solver_finds_a_needle_and_shows_an_equivalent() {
    let spec = "
type Amount = Int in 0..=1_000_000_000
fn is_over(a: Amount, b: Amount) -> Bool { a * 3 + b * 7 > 987_654_321 }
fn larger(a: Amount, b: Amount) -> Int { if a > b { a } else { b } }
test \"both ways\" { assert is_over(1_000_000_000, 0) and not is_over(0, 0) and larger(1, 2) == 2 }";
    let run = Folder::with(&[("a.troth", spec)]).troth("test --mutate");
    let of = |function| json!({"function": function, "original": ">", "replacement": ">="});
    let needle = mutants(&run, "survived").into_iter().find(|mutant| crate::support::matches(&of("is_over"), mutant));
    let input = |name: &str| needle.as_ref().unwrap()["killing_input"][name].as_i64().unwrap();
    assert_eq!(input("a") * 3 + input("b") * 7, 987_654_321);
    assert!(mutants(&run, "equivalent").iter().any(|mutant| crate::support::matches(&of("larger"), mutant)));
}

#[test]
fn checks_that_come_from_the_model_kill_nothing() {
    let spec = "fn double(n: Int in 0..=9) -> Int { n * 2 }\nimpl double { python \"a.py:double\" }";
    let folder = Folder::with(&[("a.troth", spec), ("a.py", "def double(n): return n * 2")]);
    folder.troth("test --mutate --structural").exits(0).reports(json!({"mutation": {"killed": 0, "score": 0.0}}));
    folder.replace("a.troth", "Int {", "Int ensures result == n + n {");
    folder.troth("test --mutate --strict").exits(0).reports(json!({"mutation": {"score": 100.0}}));
}

#[test]
fn a_change_in_place_is_seen_through_a_caller() {
    let spec = "fn bump(var n: Int) { n += 1 }\nfn next(n: Int in 0..=9) -> Int { var m = n; bump(m); m }
test \"it grows\" { assert next(1) > 1 }";
    let survivor = json!({"function": "bump", "replacement": "2", "status": "survived", "test": "~next(0) == 1"});
    Folder::with(&[("a.troth", spec)])
        .troth("test --mutate")
        .reports(json!({"mutation": {"mutants": {"any": survivor}}}));
}

#[test]
fn a_dismissal_needs_a_reason_and_names_its_mutant() {
    let dismissed = |comment: &str| {
        let folder =
            Folder::with(&[("a.troth", &GRADE.replace("const TOP = 90", &format!("const TOP = 90 {comment}")))]);
        mutants(&folder.troth("test --mutate"), "dismissed").len()
    };
    assert_eq!(dismissed("// dismiss mutant `91`:"), 0);
    assert_eq!(dismissed("// dismiss mutant `91`: the board may move it"), 1);
    assert_eq!(dismissed("// dismiss mutant: the board may move it"), 0);
}

#[test]
fn there_is_no_score_while_a_check_fails() {
    let folder = Folder::with(&[("a.troth", &GRADE.replace("== \"A\"", "== \"B\""))]);
    for (command, key) in [("test --mutate", "mutation"), ("mcdc", "mcdc")] {
        assert!(folder.troth(command).exits(1).report.get(key).is_none());
    }
}

#[test]
fn the_gate_can_ask_for_scores() {
    let folder =
        Folder::with(&[("a.troth", GRADE), ("troth.toml", "[policy]\nmutation = 90\nmcdc = 100\ncoverage = 100")]);
    let ruling = |rule, status| json!({"policy": {"any": {"rule": rule, "status": status}}});
    let run = folder.troth("gate").exits(1);
    run.reports(ruling("mutation", "FAIL")).reports(ruling("mcdc", "FAIL")).reports(ruling("coverage", "PASS"));
    let claim = "guarantee \"A from 90\" (n: Int in 0..=100) { grade(n) == if n > 89 { \"A\" } else { \"B\" } }";
    folder.write("a.troth", GRADE.to_owned() + claim);
    folder.troth("gate").exits(0);
}

#[test]
fn the_offered_steps_kill_the_survivors_in_an_action() {
    let spec = r#"
type Purse { id: Bool, coins: Int in 0..=9 }
store Purses: Purse by id
event Spent { coins: Int }
action spend(id: Bool, coins: Int in 1..=9) -> Int reads Purses updates Purses emits Spent {
  if Purses[id].coins < coins { reject 402 }
  Purses.update(Purse { id, coins: Purses[id].coins - coins })
  emit Spent { coins }
  coins * 2
}
test "too few" { given Purses { id: true, coins: 1 }; assert status(spend(true, 5)) != 200 }
"#;
    let folder = Folder::with(&[("a.troth", spec)]);
    let survivors = mutants(&folder.troth("test --mutate").exits(0), "survived");
    assert!(survivors.iter().any(|mutant| mutant["replacement"] == "reject 403"));
    let tests: Vec<_> = survivors.iter().map(|mutant| mutant["test"].as_str().unwrap()).collect();
    let offered = folder.troth("mcdc").report["mcdc"]["decisions"][0]["conditions"][0]["missing"][0]["test"].clone();
    folder.write("a.troth", spec.to_owned() + offered.as_str().unwrap());
    folder.troth("mcdc --strict").exits(0);
    folder.write("a.troth", spec.to_owned() + &tests.join("\n"));
    folder.troth("test --mutate --strict").exits(0).reports(json!({"mutation": {"survived": 0}}));
}

#[test]
fn a_mutant_that_grows_without_end_stops_at_the_memory_limit() {
    let spec = r#"fn padded() -> Int {
  var text = "a"
  var turns = 0
  while turns < 3 { text = text + text; turns += 1 }
  text.len()
}
test "eight" { assert padded() == 8 }"#;
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[limits]\nmemory_mb = 1")]);
    let runaway = json!({"original": "1", "replacement": "0", "status": "timed_out"});
    folder.troth("test --mutate").exits(0).reports(json!({"mutation": {"mutants": {"any": runaway}}}));
}

#[test]
fn mutation_leaves_no_solver_running() {
    let spec =
        "fn larger(a: Int, b: Int) -> Int { if a > b { a } else { b } }\ntest \"t\" { assert larger(1, 2) == 2 }";
    Folder::with(&[("a.troth", spec), ("troth.toml", "[solver]\npath = \"z3\"")]).shell(
        r#"printf '#!/bin/sh\necho $$ >> "$0.ids"\nexec z3 "$@"\n' > z3; chmod +x z3
        $TROTH test --mutate; test -s z3.ids
        for id in $(cat z3.ids); do test ! -e /proc/$id; done"#,
    );
}

#[test]
fn the_gate_finds_no_score_in_nothing_or_in_a_failing_run() {
    let breach = |why: &str| json!({"policy": {"any": {"rule": "mutation", "breaches": [why]}}});
    let folder = Folder::with(&[("a.troth", "test \"t\" { assert true }"), ("troth.toml", "[policy]\nmutation = 0")]);
    folder.troth("gate").exits(1).reports(breach("~nothing to measure"));
    folder.write("a.troth", GRADE.replace("== \"A\"", "== \"B\""));
    folder.troth("gate").exits(1).reports(breach("~cannot be measured"));
    folder.write("a.troth", format!("{GRADE}never \"unchecked\""));
    folder.write("troth.toml", "[policy]\ncoverage = 100");
    folder.troth("gate").exits(1).reports(json!({"policy": {"any": {"rule": "coverage", "status": "FAIL"}}}));
    for least in ["-1", "101", "nan"] {
        folder.write("troth.toml", format!("[policy]\ncoverage = {least}"));
        folder.troth("gate").exits(2);
    }
}

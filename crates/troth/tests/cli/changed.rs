//! `--changed`.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::support::{Folder, Run};

const FILES: [(&str, &str); 6] = [
    (
        "rates.troth",
        "pub const BASE = 20\npub type Small = Int in 0..=9\npub type Box { size: Int in 1..=5 }\npub fn rate(n: Small) -> Int { BASE + n * 2 }\npub fn same[T](items: List[T]) -> Bool { items.len() > 1 }",
    ),
    (
        "tax.troth",
        r#"use rates.{rate, Small, Box, same}
fn tax(n: Small) -> Int ensures result < 39 { rate(n) + 0 }
fn pick(n: Int) -> Int { if n > 3 { 7 } else { 8 } }
test "tax" { assert tax(1) == 22 }
test "pick" { assert [4, 3].map(pick) == [7, 8] and same([1, 2]) }
property "boxes" (box: Box) { assert box.size < 6 }
fixture five { let five = 5 }
test "fixture" using five { assert five == 5 }
guarantee "taxed" verify by test "tax""#,
    ),
    (
        "code.troth",
        r#"fn fee(n: Int in 0..=3) -> Int { n + 10 }
fn cap(n: Int in 0..=3) -> Int { 50 }
impl fee { python "fee.py:fee" }
impl cap { python "cap.py:cap" }"#,
    ),
    ("fee.py", "def fee(n):\n    from base import BASE\n    return n + BASE * 1"),
    ("base.py", "BASE = 10"),
    ("cap.py", "def cap(n):\n    return 50"),
];

fn committed() -> Folder {
    let folder = Folder::with(&FILES);
    folder.shell("git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm start");
    folder
}

fn results(run: &Run) -> BTreeMap<String, Json> {
    let result =
        |row: &Json| (format!("{} {}", row["id"], row["target"]), json!([row["status"], row["counterexample"]]));
    run.rows().iter().map(result).collect()
}

/// For every file and every number in it, with that number changed.
#[test]
fn no_check_whose_result_changes_is_dropped() {
    let folder = committed();
    let before = results(&folder.troth("test").exits(0));
    let mut noticed = 0;
    for (name, text) in FILES {
        for (at, digit) in text.match_indices(|letter: char| letter.is_ascii_digit()) {
            let other = (digit.parse::<u8>().unwrap() + 1) % 10;
            folder.write(name, format!("{}{other}{}", &text[..at], &text[at + 1..]));
            let [selected, all] = ["test --changed", "test"].map(|command| results(&folder.troth(command)));
            assert!(selected.len() < before.len());
            for (check, result) in all.iter().filter(|(check, result)| before.get(*check) != Some(result)) {
                assert_eq!(selected.get(check), Some(result), "{check}, with byte {at} of {name} changed");
                noticed += 1;
            }
            folder.shell("rm -f .troth/red.json .troth/failures/*");
        }
        folder.write(name, text);
    }
    assert!(noticed > 20);
}

#[test]
fn it_says_why_and_selects_nothing_else() {
    let folder = committed();
    folder.replace("tax.troth", "fn pick", "// Layout changes nothing.\n\nfn  pick");
    folder.troth("test --changed").exits(3);
    folder.write("base.py", "BASE = 11");
    folder.write("new.troth", "test \"new\" { assert true }");
    let run = folder.troth("test --changed").exits(1).lacks(json!({"name": "cap"})).lacks(json!({"name": "tax"}));
    run.has(json!({"name": "fee", "selected_because": "`base.py` changed"}))
        .has(json!({"selected_because": "it is new"}));
    folder.shell("git add -A && git -c user.name=A -c user.email=a@example.com commit -qm more");
    folder.troth("test --changed").exits(1).has(json!({"name": "fee", "selected_because": "it failed last time"}));
    folder.troth("test --changed HEAD~1..HEAD").has(json!({"name": "new"}));
    for range in ["nowhere", "HEAD..nowhere"] {
        folder.troth(&format!("test --changed {range}")).exits(2);
    }
}

#[test]
fn it_narrows_mutation_and_coverage() {
    let folder = committed();
    folder.replace("tax.troth", "n > 3", "n >= 4");
    let run = folder
        .troth("test --changed --mutate --coverage")
        .exits(0)
        .reports(json!({"coverage": {"lines": {"total": 1}}}));
    let mutants = run.report["mutation"]["mutants"].as_array().unwrap();
    assert!(!mutants.is_empty() && mutants.iter().all(|mutant| mutant["function"] == "pick"));
}

#[test]
fn a_change_that_shows_in_no_body_or_loaded_file_still_selects_its_checks() {
    let bound = "fn f(n: Int in 0..=9) -> Int { 1 }\nimpl f { python \"lib/a.py:f\" }";
    let checked = "fn ok(n: Int) -> Bool { n >= 0 }\ntype R { n: Int where ok(it) }\nfn g(n: Int in 0..=9) -> R\nimpl g { python \"lib/a.py:g\" }";
    let code = "def f(n):\n    from rates import ONE\n    return ONE\ndef g(n): return {'n': n}";
    let wrapped = "def f(n):\n    from pk import (\n        rates,\n    )\n    return rates.ONE";
    for (spec, code, change) in [
        (checked, code, "sed -i 's/>= 0/>= 5/' a.troth"),
        ("scenario \"s\" {\n  then \"two\"\n}", code, "sed -i 's/.*two.*/&\\n  never \"two\"/' a.troth"),
        ("fuzz \"p\" (n: Int) { let _ = n }", code, "sed -i s/fuzz/property/ a.troth"),
        (bound, wrapped, "echo ONE = 2 > real/pk/rates.py"),
        (bound, code, "ln -sfn other lib"),
    ] {
        let folder = Folder::with(&[("a.troth", spec), ("real/a.py", code), ("other/a.py", "def f(n): return 2")]);
        folder.shell("mkdir real/pk; echo ONE = 1 | tee real/rates.py real/pk/rates.py; ln -s real lib");
        folder.commit_as("ada");
        folder.troth("test").exits(0);
        folder.shell(change);
        folder.troth("test --changed").exits(1);
    }
}

#[test]
fn a_run_on_other_targets_does_not_forget_a_failure() {
    let folder = Folder::with(&FILES);
    folder.write(
        "cap.troth",
        "fn top() -> Int { 50 }\nimpl top { python \"top.py:top\" }\ntest \"t\" { assert top() == 50 }",
    );
    folder.write("top.py", "def top(): return 51");
    folder.commit_as("ada");
    folder.troth("test").exits(1);
    folder.troth("test --mode semantic").exits(0);
    folder.troth("test --changed").has(json!({"name": "t", "status": "FAIL"}));
}

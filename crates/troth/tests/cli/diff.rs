//! `troth diff`.

use serde_json::{Value as Json, json};

use crate::lending::{self, SPEC};
use crate::support::{Folder, Run, matches};

/// The changes must be just these, in order.
#[track_caller]
fn assert_changes(run: Run, expected: Json) {
    let (found, expected) = (run.report["changes"].as_array().unwrap(), expected.as_array().unwrap());
    assert!(
        found.len() == expected.len() && expected.iter().zip(found).all(|(a, b)| matches(a, b)),
        "{:#}",
        run.report
    );
}

fn edited(old: &str, new: &str) -> Folder {
    let folder = Folder::with(&[("a.troth", old)]);
    folder.commit_as("ada");
    folder.write("a.troth", new);
    folder
}

#[track_caller]
fn diff(old: &str, new: &str, exit: i32, expected: Json) {
    assert_changes(edited(old, new).troth("diff HEAD").exits(exit), expected);
}

#[test]
fn a_rewording_is_told_from_a_change_of_meaning() {
    diff(SPEC, &format!("// a comment\n{SPEC}"), 0, json!([]));
    diff(
        SPEC,
        &SPEC.replace("score < 600", "not (score > 599)"),
        0,
        json!([{"name": "offer", "change": "equivalent"}]),
    );
    let moved = json!([{"change": "behaviour", "counterexample": {"income": 0, "debt": 0, "score": 600}, "message": "~gives 2"}]);
    diff(SPEC, &SPEC.replace("score < 600", "score <= 600"), 1, moved);
    diff(
        SPEC,
        &SPEC.replace("300..=850", "300..=851"),
        1,
        json!([{"change": "behaviour", "counterexample": {"score": 851}}]),
    );
}

#[test]
fn a_change_is_followed_through_constants_and_callers() {
    let old = "const FEE = 5\nfn fee(n: Int in 0..=99) -> Int { min(n, FEE) }\nfn zero(n: Int in 0..=99) -> Int { fee(n) * 0 }";
    let expected = json!([
        {"name": "FEE", "change": "behaviour"},
        {"name": "fee", "change": "behaviour", "counterexample": {"n": 6}},
        {"name": "zero", "change": "equivalent"},
    ]);
    diff(old, &old.replace("= 5", "= 6"), 1, expected);
}

#[test]
fn what_the_solver_cannot_compare_is_run() {
    let old = "fn shout(text: String) -> String { text.to_upper() }";
    diff(old, &old.replace("text.to_upper()", "text.to_lower()"), 1, json!([{"change": "behaviour"}]));
    let folder = edited(old, &old.replace("text.to_upper()", "text.to_upper().to_upper()"));
    assert_changes(folder.troth("diff HEAD").exits(0), json!([{"change": "unknown"}]));
    folder.troth("diff HEAD --strict").exits(1);
    let old = "enum Tier { Plain, Gold }\nfn best() -> Tier { Gold }";
    diff(old, "enum Tier { Gold, Plain }\nfn best() -> Tier { Plain }", 1, json!([{"change": "behaviour"}]));

    let folder = edited("fn f(n: Int in 0..=99) -> Int { n * 2 }", "fn f(n: Int in 0..=99) -> Int { n + n }");
    let run = Run::of(folder.command("diff HEAD").env("TROTH_Z3", "/nowhere"));
    assert_changes(run, json!([{"change": "equivalent", "message": "~every input"}]));
}

#[test]
fn ids_survive_renames_and_moves() {
    let folder = edited(
        "fn f() -> Int id \"F\" { 1 }\nfn gone() -> Int { 2 }\nnever \"leaks\" id \"N\"",
        "fn fresh() -> Int { 3 }",
    );
    folder.write("sub/b.troth", "fn g() -> Int id \"F\" { 1 }\nnever \"leaks\" id \"N\"");
    let expected = json!([
        {"name": "fresh", "change": "added"},
        {"name": "g", "change": "equivalent", "file": "sub/b.troth"},
        {"name": "gone", "change": "removed", "file": "a.troth"},
    ]);
    assert_changes(folder.troth("diff HEAD").exits(0), expected);
    folder.shell("rm -r a.troth sub");
    folder
        .troth("diff HEAD --strict")
        .exits(1)
        .reports(json!({"changes": {"any": {"name": "leaks", "change": "removed"}}}));
}

#[test]
fn claims_that_still_pass_can_be_weakened() {
    let weakened = |counterexample| json!([{"id": "N-1", "change": "weakened", "counterexample": counterexample}]);
    diff(SPEC, &SPEC.replace("300..=599", "300..=598"), 1, weakened(json!({"score": 599})));
    diff(SPEC, &SPEC.replace("score) > 0", "score) > 1"), 1, weakened(json!({})));
    diff(SPEC, &SPEC.replace("score) > 0", "score) >= 1"), 0, json!([{"change": "equivalent"}]));
    diff(SPEC, &SPEC.replace("score) > 0", "score) != 0"), 0, json!([{"change": "strengthened"}]));
    let old = "fn f(n: Int in 0..=9) -> Int ensures result >= 0 { n }";
    diff(old, &old.replace("ensures result >= 0", ""), 1, json!([{"change": "equivalent"}, {"change": "weakened"}]));
}

#[test]
fn lost_evidence_is_reported() {
    let lost = |message| json!([{"change": "lost_evidence", "message": message}]);
    let old = "test \"t\" { assert true }\nguarantee \"g\" verify by test \"t\" verify by review \"r\"";
    diff(old, &old.replace("verify by test \"t\"", ""), 1, lost("~verify by test"));
    diff("guarantee \"g\" { true }", "guarantee \"g\"", 1, lost("~body"));
    diff(SPEC, SPEC.split("impl").next().unwrap(), 1, lost("~python"));
    diff("never \"total >= 0\"", "never \"total <= 0\"", 0, json!([{"change": "unknown"}]));
}

#[test]
fn a_bad_revision_or_no_git_is_an_error() {
    let folder = lending::project();
    let refused = |run: Run, code: &str| run.exits(2).reports(json!({"diagnostics": {"any": {"code": code}}}));
    refused(folder.troth("diff HEAD"), "git");
    folder.write("broken.troth", "fn (");
    folder.commit_as("ada");
    folder.shell("rm broken.troth");
    refused(folder.troth("diff nowhere"), "unknown-revision");
    refused(Run::of(folder.command("diff HEAD").env("PATH", "/nowhere")), "missing-tool");
    folder.troth("diff HEAD").exits(2).reports(json!({"diagnostics": {"any": {"file": "HEAD:broken.troth"}}}));
    folder.shell(
        "mkdir sub; cd sub; $TROTH diff HEAD ../offers.troth; [ \"$(git status --porcelain)\" = ' D broken.troth' ]",
    );
}

#[test]
fn a_scenario_that_loses_an_outcome_in_words_is_weaker() {
    let new = "scenario \"s\" {\n  then \"it holds\" { assert true }\n}";
    diff(&new.replace("\n}", "\n  never \"the bank is called\"\n}"), new, 1, json!([{"change": "weakened"}]));
}

#[test]
fn a_claim_that_no_longer_forbids_a_fault_is_weaker() {
    let old = "fn share(n: Int) -> Int { 100 / n }\nguarantee \"g\" (n: Int in 1..=9) { not faults(share(n)) }";
    diff(old, &old.replace("not faults(share(n))", "n > 0"), 1, json!([{"change": "weakened"}]));
}

#[test]
fn functions_of_one_name_in_two_specs_are_told_apart() {
    let claim = |body: &str| {
        format!("use legacy.{{fee as was}}\nuse fresh.{{fee as now}}\nguarantee \"g\" (n: Int in 0..=9) {{ {body} }}")
    };
    let (fee, old) = ("pub fn fee(n: Int) -> Int { n / 10 }", claim("now(n) <= was(n)"));
    let folder = Folder::with(&[("a.troth", &old), ("legacy.troth", fee), ("fresh.troth", fee)]);
    folder.commit_as("ada");
    for body in ["n >= 0", "was(n) <= now(n)"] {
        folder.write("a.troth", claim(body));
        assert_changes(folder.troth("diff HEAD").exits(1), json!([{"change": "weakened"}]));
    }
    folder.shell("mv legacy.troth retired.troth");
    folder.write("a.troth", old.replace("legacy", "retired"));
    assert_changes(folder.troth("diff HEAD").exits(0), json!([]));
}

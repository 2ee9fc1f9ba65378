//! `troth prove` and `troth trust`, and the solver's part in `troth test`.

use serde_json::json;

use crate::lending::{self, SPEC};
use crate::support::{Folder, Run};

fn without_solver(folder: &Folder, arguments: &str) -> Run {
    Run::of(folder.command(arguments).env("PATH", "/nowhere").env_remove("TROTH_Z3"))
}

#[test]
fn a_claim_is_proved_of_the_model_and_tested_of_the_code() {
    let folder = lending::project();
    (folder.troth("prove").exits(0))
        .has(json!({"id": "N-1", "target": "model", "basis": "proved", "cases": 0}))
        .has(json!({"id": "N-1", "target": "python", "basis": "tested"}))
        .has(json!({"kind": "decision", "target": "model", "basis": "proved"}))
        .lacks(json!({"target": "python", "basis": "proved"}))
        .reports(json!({"proof": {"path": ".troth/proof.json", "status": "COMPLETE"}}));
    folder.troth("prove").reports(json!({"solver": {"queries": 0}}));
}

#[test]
fn the_summary_lists_what_is_unverified() {
    let folder = lending::project();
    folder.append("offers.troth", "never \"scores reach the logs\"\n");
    let text = folder.text("prove");
    for part in ["proof-", "sha256:", "1 of 2 verified, 1 proved", "never scores-reach-the-logs: scores reach", "DRAFT"]
    {
        assert!(text.contains(part), "{part}\n{text}");
    }
    folder.troth("prove --strict").exits(1);
    folder.troth("prove --pattern N-1").exits(0).reports(json!({"proof": {"status": "DRAFT"}}));
    folder.troth("prove --pattern nothing --out none.json").exits(3);
    assert!(!folder.path().join("none.json").exists());
    folder.troth("prove --propertes").exits(2);
}

#[test]
fn boundaries_find_a_drift_that_sampling_misses() {
    let folder = lending::project();
    folder.replace("offers.py", "> income * SHARE", "> income * SHARE - (income > 12345)");
    let drift = json!({"kind": "conformance", "status": "FAIL", "notes": {"any": "~the solver chose"}});
    Run::of(folder.command("test").env("TROTH_Z3", "/nowhere"))
        .exits(0)
        .reports(json!({"notes": {"any": "~no z3 at"}}));
    folder.troth("test").exits(1).has(drift.clone());
    folder.shell("rm -r .troth/failures");
    folder.troth("prove --pattern conformance").exits(1).has(drift).reports(json!({"solver": {"queries": 0}}));
}

#[test]
fn code_is_run_on_the_input_that_breaks_the_model() {
    let folder = lending::project();
    folder.append(
        "offers.troth",
        "never \"n\" (a: Cents, b: Cents) { a * 3 - b * 7 == 1_234_567 and offer(a, b, 700) > 0 }",
    );
    folder.troth("prove").exits(1).has(json!({"name": "n", "target": "python", "status": "FAIL"}));
}

#[test]
fn a_claim_about_code_with_no_model_rests_on_its_contract() {
    let spec = "fn half(n: Int in 0..=1_000_000) -> Int ensures result <= n\nimpl half { python \"half.py:half\" }
        guarantee \"follows\" (n: Int in 0..=1_000_000) { half(n) <= 1_000_000 }
        guarantee \"does not\" (n: Int in 0..=1_000_000) { half(n) >= 0 }";
    let folder = Folder::with(&[("half.troth", spec), ("half.py", "def half(n):\n    return n // 2\n")]);
    (folder.troth("prove --strict").exits(0))
        .has(json!({"name": "follows", "target": "model", "basis": "assumed"}))
        .has(json!({"name": "does not", "target": "model", "status": "NOT_APPLICABLE"}))
        .has(json!({"name": "does not", "target": "python", "basis": "tested"}));
}

#[test]
fn verdicts_do_not_depend_on_threads() {
    let rows = |jobs| {
        let folder =
            Folder::with(&[("d.troth", include_str!("../specs/proofs/decisions.troth")), ("offers.troth", SPEC)]);
        folder.troth(&format!("prove --mode semantic --jobs {jobs}")).exits(1).rows().to_vec()
    };
    assert_eq!(rows(1), rows(4));
}

#[test]
fn with_no_solver_small_domains_are_still_proved() {
    let spec =
        "guarantee \"small\" (n: Int in 0..=99) { n < 100 }\nguarantee \"large\" (n: Int in 0..=99_999) { n >= 0 }
        decision whole(n: Int in 0..=99_999) -> Int { rule a when n > 5 => 1, default => 0 }
        decision dead(n: Int in 0..=99_999) -> Int { rule a when n > 5 => 1, rule b when n > 9 => 2, default => 0 }";
    (without_solver(&Folder::with(&[("a.troth", spec)]), "prove").exits(0))
        .has(json!({"name": "small", "basis": "proved"}))
        .has(json!({"name": "large", "basis": "tested"}))
        .has(json!({"name": "whole", "basis": "proved"}))
        .has(json!({"name": "dead", "status": "UNVERIFIED"}))
        .reports(json!({"notes": {"any": "~pip install z3-solver"}}));
}

#[test]
fn a_solver_that_dies_or_lies_about_a_failure_proves_nothing() {
    let spec = "guarantee \"g\" (a: Int in 0..=99_999, b: Int in 0..=99_999) { a < b or b <= a + a }";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[solver]\npath = \"z3\"\n")]);
    folder.shell("printf '#!/bin/sh\\nexit 9\\n' > z3; chmod +x z3");
    (folder.troth("prove").exits(0).has(json!({"basis": "tested", "notes": {"any": "~stopped"}})))
        .reports(json!({"diagnostics": {"any": {"code": "broken-solver"}}}));
    let liar = "#!/bin/sh\nwhile read -r line; do case $line in
        *check-sat*) echo sat;; *get-value*) echo '((v0 1) (v1 2))';; *echo*) echo end-of-reply;; esac; done\n";
    folder.write("z3", liar);
    folder.troth("prove").exits(0).has(json!({"basis": "tested", "notes": {"any": "~does not hold"}}));
}

#[test]
fn testing_a_model_alone_never_looks_for_the_solver() {
    let run = Run::of(lending::project().command("test --mode semantic").env("TROTH_Z3", "/nowhere")).exits(0);
    assert!(run.report["notes"].is_null() && run.report["solver"].is_null());
}

#[test]
fn saved_queries_run_in_z3() {
    let folder = Folder::with(&[(
        "a.troth",
        "guarantee \"g\" (a: Int in 0..=99_999, b: Int in 0..=99_999) { a < b or b <= a + a }",
    )]);
    folder.troth("prove --save-queries no/such/folder").exits(2);
    folder.troth("prove --save-queries a.troth").exits(2);
    folder.shell("$TROTH prove --save-queries q.smt2; [ \"$(z3 q.smt2)\" = unsat ]");
}

#[test]
fn commands_have_a_time_limit_and_stay_out_of_semantic_runs() {
    let spec = "guarantee \"g\" verify by command \"touch ran; sleep 60 & echo $! > child; wait\"";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[evidence]\ncommand_seconds = 1\n")]);
    folder.troth("test --mode semantic").exits(0).has(json!({"status": "UNVERIFIED"}));
    assert!(!folder.path().join("ran").exists());
    folder.troth("test").exits(1).has(json!({"status": "INCONCLUSIVE", "message": "~within 1 s"}));
    folder.shell("! ps -o stat= -p $(cat child) | grep -q '^[RS]'");
}

#[test]
fn trust_says_where_each_proof_ends() {
    let folder = lending::project();
    folder.append(
        "offers.troth",
        "fn unused() -> Int { 1 }\nguarantee \"audited\" verify by review \"audit\"\nnever \"open\"\n",
    );
    folder.troth("approve offers.troth --by Ada").exits(0);
    let offer = json!({
        "name": "offer",
        "proved": {"any": {"kind": "never", "target": "model"}},
        "tested": {"any": {"kind": "conformance", "target": "python"}},
        "assumed": {"any": "~offers.py:offer"},
    });
    (folder.troth("trust").exits(0))
        .reports(json!({"trust": {"functions": {"any": offer}, "assumptions": {"any": "~z3"}}}))
        .reports(json!({"trust": {"functions": {"any": {"name": "unused", "proved": [], "tested": []}}}}))
        .reports(json!({"trust": {"claims": {"any": {"name": "audited", "assumed": ["the review \"audit\" by Ada"]}}}}))
        .reports(json!({"trust": {"claims": {"any": {"name": "open", "open": {"any": {"status": "UNVERIFIED"}}}}}}));
    folder
        .troth("test --trust-report")
        .reports(json!({"trust": {"functions": {"any": {"name": "offer", "proved": []}}}}));
    assert!(folder.text("trust").contains("no check reaches it"));
}

#[test]
fn reports_in_utf_16_are_read() {
    let line = "iconv -t UTF-16 failed.txt > $TROTH_JUNIT";
    let spec = format!("guarantee \"g\" verify by command \"{line}\"");
    let folder = Folder::with(&[("a.troth", &spec), ("failed.txt", "<testsuite tests='1' failures='1'/>")]);
    folder.shell("($TROTH test --json || true) | iconv -t UTF-16 > report.json");
    folder.troth("report report.json").exits(1).has(json!({"status": "FAIL"}));
}

#[test]
fn a_row_counts_its_boundary_cases_if_it_had_any() {
    let spec = "fn f(n: Int in 0..=999_999) -> Bool { n * 3 > 700 }\nimpl f { python \"a.py:f\" }";
    let folder = Folder::with(&[("a.troth", spec), ("a.py", "def f(n): return n * 3 > 700")]);
    let count = || folder.troth("test --pattern conformance").exits(0).rows()[0]["boundary_cases"].as_u64();
    assert!(count() > Some(0));
    folder.write("troth.toml", "solver.path = 'none'");
    assert_eq!(count(), None);
}

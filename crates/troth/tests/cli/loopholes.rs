//! Changes that must not slip past a build, a record, a diff or the gate.

use serde_json::json;

use crate::support::Folder;

const COMMIT: &str = "git add -A && git -c user.name=Ann -c user.email=ann@example.com commit -qm change";

fn committed(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.shell(&format!("git init -q && {COMMIT}"));
    folder
}

#[track_caller]
fn is_breached(folder: &Folder, rule: &str) {
    folder.troth("gate --base HEAD").exits(1).reports(json!({"policy": {"any": {"rule": rule, "status": "FAIL"}}}));
}

#[test]
fn a_setting_that_a_build_inherits_is_part_of_the_code() {
    let folder = committed(&[
        ("a.troth", "fn days(n: Int in 0..=1) -> Int { 30 }\nimpl days { typescript \"a.ts:days\" }"),
        ("a.ts", "import { DAYS } from '@days';\nexport const days = (_: number) => DAYS;"),
        ("thirty.ts", "export const DAYS = 30;"),
        ("other.ts", "export const DAYS = 31;"),
        ("tsconfig.json", r#"{"extends": "./base"}"#),
        ("base.json", r#"{"compilerOptions": {"baseUrl": ".", "paths": {"@days": ["thirty.ts"]}}}"#),
    ]);
    folder.troth("prove").exits(0);
    folder.replace("base.json", "thirty", "other");
    folder.troth("verify").exits(1).reports(json!({"proof": {"status": "STALE"}}));
    folder.troth("test --changed").exits(1);
}

#[test]
fn what_a_late_import_loads_is_a_change() {
    let folder = committed(&[
        ("a.troth", "fn fee(n: Int in 0..=1) -> Int { 5 }\nimpl fee { python \"a.py:fee\" }"),
        ("a.py", "def fee(n):\n    import rates\n    return rates.FEE"),
        ("rates.py", "from base import FEE"),
        ("base.py", "FEE = 5"),
    ]);
    folder.write("base.py", "FEE = 6");
    folder.troth("test --changed").exits(1);
}

#[test]
fn a_removed_check_is_a_change_to_what_it_reached() {
    let folder = committed(&[("a.troth", "fn f(n: Int in 0..=9) -> Int { n + 1 }\ntest \"f\" { assert f(1) == 2 }")]);
    folder.replace("a.troth", "test \"f\" { assert f(1) == 2 }", "test \"other\" { assert true }");
    folder.troth("test --changed --mutate --strict").exits(1).reports(json!({"mutation": {"score": 0.0}}));
}

#[test]
fn a_diff_sees_looser_bindings_and_results_and_floats_that_are_no_number() {
    let spec = "pub fn f(x: Float) -> Bool { not (x > 1.0) }
fn g(n: Int in 0..=9) -> Decimal in 0..=100 { n }
impl g { python \"a.py:g\" }";
    let folder = committed(&[("a.troth", spec)]);
    for (old, new, change) in [
        ("not (x > 1.0)", "x <= 1.0", "behaviour"),
        (" in 0..=100", "", "weakened"),
        (":g\"", ":g\" within 0.9", "weakened"),
    ] {
        folder.write("a.troth", spec.replace(old, new));
        folder.troth("diff HEAD").exits(1).reports(json!({"changes": {"any": {"change": change}}}));
    }
}

#[test]
fn the_gate_wants_a_changed_function_to_have_run() {
    let spec = "fn rare(n: Int) -> Int { 1 }\nfn f(n: Int) -> Int { if n > 100 { rare(n) } else { 0 } }\ntest \"t\" { assert f(1) == 0 }";
    let folder = committed(&[("a.troth", spec), ("troth.toml", "[policy]\nchanges_checked = true")]);
    folder.replace("a.troth", "{ 1 }", "{ 2 }");
    is_breached(&folder, "changes_checked");
    folder.replace("a.troth", "f(1) == 0", "f(101) == 2");
    folder.troth("gate --base HEAD").exits(0);
}

#[test]
fn the_gate_sees_a_missing_review_a_hidden_spec_and_too_few_cases() {
    let spec = "fn f(n: Int in 0..=999_999) -> Int { n }
impl f { python \"a.py:f\" }
test \"t\" { assert f(1) == 1 }
guarantee \"g\" verify by test \"t\" verify by review \"legal\"";
    let folder =
        committed(&[("a.troth", spec), ("a.py", "def f(n): return n"), ("troth.toml", "[policy]\nbasis = \"tested\"")]);
    is_breached(&folder, "basis");
    folder.write("a.py", "def f(n): return 0 if n % 7 == 3 else n");
    folder.write("troth.toml", "[test]\ncases = 1");
    is_breached(&folder, "no_failures");
    folder.write(".gitignore", "a.troth");
    is_breached(&folder, "no_failures");
}

#[test]
fn a_claim_that_rests_on_evidence_is_not_evidence() {
    let spec = "test \"t\" { assert false }\nguarantee \"inner\" verify by test \"t\" { true }\nguarantee \"outer\" verify by test \"inner\"";
    Folder::with(&[("a.troth", spec)]).troth("test --pattern outer").exits(2);
}

#[test]
fn a_returned_error_is_the_variant_that_it_names() {
    let spec = "enum Refusal { TooFew, Banned }
fn f(n: Int in 0..=1) -> Result[Int, Refusal] { Err(TooFew) }
impl f { typescript \"a.ts:f\" }";
    let folder = Folder::with(&[
        ("a.troth", spec),
        ("a.ts", "export const f = (_: number) => ({ ok: false, error: 'too_few' });"),
    ]);
    folder.troth("test").exits(0);
    folder.replace("a.ts", "too_few", "Banned");
    folder.troth("test").exits(1);
}

#[test]
fn a_change_cannot_blunt_the_solver() {
    let spec = "type Big = Int in 0..=1_000_000_000\nnever \"needle\" (a: Big, b: Big) { a > b and a < b }";
    for setting in ["limit = 1", "path = \"nowhere\""] {
        let folder = committed(&[("a.troth", spec), ("troth.toml", "")]);
        folder.replace("a.troth", "a > b and a < b", "a * 5 + b * 11 == 4_858_024_694 and a - b == 576_543_214");
        folder.write("troth.toml", format!("[solver]\n{setting}"));
        is_breached(&folder, "no_failures");
    }
}

#[test]
fn the_gate_does_not_pass_when_the_solver_dies() {
    let spec = "never \"needle\" (a: Int in 0..=999_999, b: Int in 0..=999_999) { a * 5 + b * 11 == 4_858_024 }";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[solver]\npath = \"z3\"")]);
    folder.shell("printf '#!/bin/sh\\nkill -9 $$\\n' > z3; chmod +x z3");
    folder.troth("gate").exits(1);
}

#[test]
fn a_change_cannot_hide_a_spec_in_a_project_of_its_own() {
    let folder =
        committed(&[("a.troth", "test \"a\" { assert true }"), ("inner/b.troth", "test \"b\" { assert true }")]);
    folder.replace("inner/b.troth", "true", "false");
    folder.write("inner/troth.toml", "");
    is_breached(&folder, "no_failures");
}

#[test]
fn a_proof_does_not_check_a_function_on_a_path_that_it_never_takes() {
    let spec = "fn surcharge(n: Int) -> Int { 5 }
fn price(n: Int in 0..=9_000_000) -> Int { if n > 2_000_000 { n + surcharge(n) } else { n } }
guarantee \"small orders\" (n: Int in 0..=1_000_000) { price(n) == n }";
    let folder = committed(&[("a.troth", spec), ("troth.toml", "policy.changes_checked = true")]);
    folder.replace("a.troth", "{ 5 }", "{ -500 }");
    is_breached(&folder, "changes_checked");
    folder.append("a.troth", "\nguarantee \"large orders\" (n: Int in 3_000_000..=4_000_000) { price(n) < n }");
    folder.troth("gate --base HEAD").exits(0);
}

#[test]
fn words_are_not_proved_by_whatever_proof_they_name() {
    let spec = "property \"p\" (b: Bool) { assert b or not b }\nguarantee \"no money is lost\" verify by test \"p\"";
    is_breached(&committed(&[("a.troth", spec), ("troth.toml", "policy.basis = 'proved'")]), "basis");
}

#[test]
fn an_approval_is_of_the_fills_too() {
    let spec = "fn f(n: Int in 0..=9) -> Int { @(\"Give it back\") }\ntest \"t\" { assert f(1) == 1 }";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "policy.approved = true")]);
    folder
        .shell(&format!("$TROTH generate --command 'echo n'; $TROTH approve a.troth --by Ann; git init -q; {COMMIT}"));
    folder.troth("gate --base HEAD").exits(0);
    folder.shell("sed -i 's/^n$/1/' a.fills/f/f.fill");
    is_breached(&folder, "approved");
    folder.write("b.troth", "test \"b\" { assert true }");
    folder.troth("approve . --by Ann").exits(0);
    folder.shell("sed -i 's/^1$/n + 0/' a.fills/f/f.fill");
    folder.troth("gate").exits(1).reports(json!({"policy": {"any": {"breaches": ["~a.troth has changed"]}}}));
}

#[test]
fn no_record_is_made_of_an_input_that_was_saved_during_the_run() {
    let spec = "guarantee \"g\" verify by command \"sleep 0.05; echo more >> data.txt\"";
    let folder = Folder::with(&[("a.troth", spec), ("data.txt", ""), ("troth.toml", "evidence.inputs = ['data.txt']")]);
    folder.troth("prove").exits(2).reports(json!({"diagnostics": [{"code": "moving-source"}]}));
}

#[test]
fn options_that_could_do_nothing_are_refused() {
    let folder = Folder::with(&[("a.troth", "test \"t\" { assert true }"), ("troth.toml", "policy.mutation = 0.9")]);
    for command in ["test --target http", "test --junit same --sarif ./same", "gate"] {
        folder.troth(command).exits(2);
    }
}

#[test]
fn the_gate_judges_only_the_specs_that_it_is_given() {
    let folder = committed(&[
        ("a.troth", "use lib.{used}\ntest \"t\" { assert used() == 1 }"),
        ("lib.troth", "pub fn used() -> Int { 1 }\npub fn unused() -> Int { 2 }"),
        ("hidden.troth", "test \"h\" { assert true }"),
        ("troth.toml", "policy.changes_checked = true"),
    ]);
    folder.replace("lib.troth", "2", "3");
    folder.write(".gitignore", "hidden.troth");
    for (paths, exit) in [("a.troth", 0), ("a.troth hidden.troth", 0), ("a.troth lib.troth", 1), (".", 1)] {
        folder.troth(&format!("gate --base HEAD {paths}")).exits(exit);
    }
}

#[test]
fn the_gate_wants_more_of_a_changed_model_than_that_its_code_agrees() {
    let spec = "fn f(n: Int in 0..=9) -> Int { 1 }\nimpl f { python \"a.py:f\" }\n";
    let folder = committed(&[
        ("a.troth", spec),
        ("a.py", "def f(n): return 1"),
        ("troth.toml", "policy.changes_checked = true"),
    ]);
    folder.shell("sed -i s/1/2/ a.troth a.py");
    is_breached(&folder, "changes_checked");
    // The comparison has run it, so a check need only reach it.
    folder.append("a.troth", "test \"t\" { assert true or f(0) == 2 }");
    folder.troth("gate --base HEAD").exits(0);
}

//! Approvals, the ledger and the gate.

use serde_json::json;

use crate::lending;
use crate::support::Folder;

const REVIEWED: &str =
    "use rates.{RATE}\nguarantee \"g\" verify by review \"finance\"\nguarantee \"h\" verify by review \"legal\"\n";

fn reviewed() -> Folder {
    let folder = Folder::with(&[("a.troth", REVIEWED), ("rates.troth", "pub const RATE = 5\n")]);
    folder.commit_as("ada");
    folder
}

fn governed(policy: &str) -> Folder {
    let folder = lending::project();
    folder.write("troth.toml", format!("[test]\ncases = 50\n[policy]\n{policy}\n"));
    folder.commit_as("ada");
    folder
}

#[track_caller]
fn breaches(folder: &Folder, flags: &str, rule: &str, breach: &str) {
    let ruling = json!({"rule": rule, "status": "FAIL", "breaches": {"any": breach}});
    folder.troth(&format!("gate {flags}")).exits(1).reports(json!({"policy": {"any": ruling}}));
}

#[test]
fn a_review_is_assumed_until_the_spec_or_its_imports_change() {
    let folder = reviewed();
    folder.troth("approve a.troth --review financ").exits(2);
    folder.troth("approve a.troth --review finance").exits(0);
    (folder.troth("prove a.troth --out a.proof.json").exits(0))
        .has(json!({"name": "g", "basis": "assumed", "assumes": {"any": "~ada <ada@example.com>"}}))
        .has(json!({"name": "h", "status": "UNVERIFIED"}));
    folder.troth("approve a.troth").exits(0);
    folder.troth("test --strict").exits(0);
    folder
        .troth("verify a.proof.json")
        .exits(1)
        .reports(json!({"proof": {"status": "STALE", "reasons": {"any": "~legal"}}}));
    folder.replace("rates.troth", "5", "6");
    folder.troth("test").exits(1).has(json!({"name": "g", "status": "STALE", "message": "~troth approve a.troth"}));
}

#[test]
fn branches_merge_cleanly_and_the_next_entry_joins_them() {
    let folder = reviewed();
    folder.troth("ledger").exits(3);
    folder.shell("git branch other; $TROTH approve a.troth");
    folder.commit_as("ada");
    folder.shell("git switch -q other; $TROTH prove --out a.proof.json; $TROTH prove --out a.proof.json");
    folder.commit_as("bob");
    folder.shell("git -c commit.gpgsign=false merge -q --no-edit main; $TROTH approve rates.troth");
    let run = folder.troth("ledger").exits(0);
    let entries = run.report["ledger"]["entries"].as_array().unwrap();
    assert_eq!(entries.iter().map(|entry| entry["parents"].as_array().unwrap().len()).collect::<Vec<_>>(), [0, 0, 2]);
}

#[test]
fn an_edited_or_removed_entry_shows() {
    let folder = reviewed();
    let entry =
        |spec| folder.troth(&format!("approve {spec}")).report["approvals"][0]["entry"].as_str().unwrap().to_owned();
    let [first, last] = ["a.troth", "rates.troth"].map(|spec| format!("troth-ledger/{}.json", entry(spec)));
    folder.commit_as("ada");
    let damaged = |script: String, damage: &str| {
        folder.shell(&format!("git checkout -q troth-ledger; {script}"));
        folder.troth("ledger").exits(1).reports(json!({"ledger": {"status": "INVALID", "damage": {"any": damage}}}));
    };
    damaged(format!("rm {last}"), "~was removed");
    damaged(format!("rm {first}"), "~was removed");
    damaged(format!("git show HEAD:{first} | head -c 50 > {first}"), "~not a whole entry");
    damaged(format!("git show HEAD:{first} | sed s/ada/eve/ > {first}"), "~was edited");
    folder.troth("test").exits(1).has(json!({"status": "BLOCKED"}));
    folder.troth("approve a.troth").exits(2);
    folder.replace(&first, "troth-ledger/1", "troth-ledger/2");
    folder.troth("ledger").exits(2).reports(json!({"diagnostics": {"any": {"code": "newer-format"}}}));
}

#[test]
fn the_gate_holds_claims_and_targets_to_the_policy() {
    let folder = governed("basis = \"proved\"\nno_unverified = true\ntargets = [\"python\"]");
    folder.troth("gate").exits(0);
    folder.append("offers.troth", "never \"x\"\nguarantee \"y\" verify by command \"true\"\n");
    breaches(&folder, "", "no_unverified", "~never \"x\"");
    breaches(&folder, "", "basis", "guarantee \"y\" must be proved, and is only tested");
    folder.write("troth.toml", "[policy]\ntargets = [\"go\"]");
    breaches(&folder, "", "targets", "`offer` is not bound to go code");
    breaches(&folder, "--base main", "no_unverified", "~by the base's policy");
    folder.troth("gate --base nowhere").exits(2);
    for misspelt in ["aproved = true", "basis = \"prooved\"", "targets = [\"pyton\"]"] {
        folder.write("troth.toml", format!("[policy]\n{misspelt}"));
        folder.troth("gate").exits(2);
    }
    folder.write("troth.toml", "");
    folder.replace("scores.py", "600", "601");
    breaches(&folder, "", "no_failures", "~conformance");
    Folder::with(&[]).troth("gate").exits(3);
}

#[test]
fn a_changed_function_needs_a_check() {
    let folder = governed("changes_checked = true");
    folder.append("offers.troth", "fn old(n: Int in 0..=9) -> Int { n * 2 }\nfn same(n: Int in 0..=9) -> Int\n");
    folder.append("offers.troth", "impl same { python \"offers.py:same\" }\n");
    folder.append("offers.py", "def same(n):\n    return n\n");
    folder.commit_as("ada");
    folder.replace("offers.troth", "n * 2", "n + n");
    folder.troth("gate --base main").exits(0);
    breaches(&folder, "", "changes_checked", "~`old` changed");
    folder.replace("offers.troth", "n + n", "n * 3");
    folder.append("limits.py", "OTHER = 1\n");
    breaches(&folder, "--base main", "changes_checked", "~`old` changed");
    breaches(
        &folder,
        "--base main",
        "changes_checked",
        "~python code changed, and no passing check reaches its `same`",
    );
    folder.append("offers.troth", "test \"t\" { assert old(same(1)) == 3 }\n");
    folder.troth("gate --base main").exits(0);
}

#[test]
fn the_approver_wrote_neither_the_change_nor_its_checks() {
    let folder = governed("independent_approver = true");
    breaches(&folder, "", "approved", "offers.troth is not approved");
    folder.shell("git switch -qc change");
    folder.append("limits.py", "OTHER = 1\n");
    folder.commit_as("bob");
    folder.shell("git -c commit.gpgsign=false commit -q --amend -m change -m 'Co-authored-by: Cy <CY@example.com>'");
    for person in ["ada", "bob", "cy"] {
        folder.troth(&format!("approve offers.troth --by '{person} <{person}@example.com>'")).exits(0);
        breaches(&folder, "--base main", "approved", &format!("~{person}@example.com> wrote the change or its checks"));
    }
    folder.troth("approve offers.troth --by dee@example.com").exits(0);
    folder.commit_as("dee");
    folder.troth("gate --base main").exits(0);
    folder.append("offers.troth", "\n");
    breaches(&folder, "--base main", "approved", "offers.troth has changed since it was approved");
}

#[test]
fn a_change_cannot_add_its_own_signer() {
    let folder = governed("signed_approvals = true");
    folder.troth("gate").exits(2);
    folder.make_keys(&["dee", "eve"]);
    folder.append("troth.toml", "[evidence]\nallowed_signers = \"signers\"\n");
    folder.commit_as("ada");
    folder.troth("approve offers.troth --by dee@example.com").exits(0);
    folder.troth("approve offers.troth --by dee@example.com --sign keys/eve").exits(0);
    folder.append("signers", &format!("eve@example.com {}", folder.read("keys/eve.pub")));
    breaches(&folder, "--base main", "approved", "~not signed by an allowed signer");
    folder.shell("git config user.signingkey keys/dee; $TROTH approve offers.troth --sign");
    folder.troth("gate --base main").exits(0);
}

#[test]
fn one_review_or_a_damaged_ledger_approves_no_spec() {
    let folder = reviewed();
    folder.write("troth.toml", "[policy]\napproved = true");
    folder.shell("$TROTH approve rates.troth; $TROTH approve a.troth --review finance");
    breaches(&folder, "", "approved", "a.troth is not approved");
    folder.troth("approve a.troth").exits(0);
    folder.commit_as("ada");
    folder.troth("gate").exits(0);
    folder.shell("rm $(grep -l finance troth-ledger/*)");
    breaches(&folder, "", "approved", "~was removed");
}

#[test]
fn an_uncommitted_change_has_an_author_and_a_shallow_clone_has_none() {
    let folder = governed("independent_approver = true");
    folder.shell("git config user.email dee@example.com; $TROTH approve offers.troth");
    folder.troth("gate --base main").exits(0);
    folder.append("limits.py", "OTHER = 1\n");
    breaches(&folder, "--base main", "approved", "~dee@example.com> wrote the change");
    folder.commit_as("dee");
    folder.shell("git clone -q --depth 1 \"file://$PWD\" shallow; cd shallow; $TROTH gate 2>&1 | grep 'is shallow'");
}

#[test]
fn a_review_caps_the_basis_and_a_target_needs_a_binding() {
    let spec = "fn f(n: Int in 0..=1) -> Int { n }\nimpl f { python \"a.py:f\" }
guarantee \"g\" (n: Int in 0..=1) verify by review \"legal\" { f(n) == n }";
    let folder =
        Folder::with(&[("a.troth", spec), ("a.py", "def f(n): return n"), ("troth.toml", "policy.basis = \"tested\"")]);
    folder.troth("approve a.troth --by Ada").exits(0);
    breaches(&folder, "", "basis", "~is only assumed");
    folder.write("a.troth", "test \"t\" { assert true }");
    folder.write("troth.toml", "policy.targets = [\"go\"]");
    breaches(&folder, "", "targets", "no function is bound to go code");
}

#[test]
fn a_changed_action_needs_a_check() {
    let spec =
        "event Paid { coins: Int }\naction pay(coins: Int in 0..=3) emits Paid { emit Paid { coins: coins + 1 } }\n";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "[policy]\nchanges_checked = true")]);
    folder.commit_as("ada");
    folder.replace("a.troth", "+ 1", "+ 2");
    breaches(&folder, "--base main", "changes_checked", "~`pay` changed");
    folder.append("a.troth", "test \"t\" { pay(1); assert emitted(Paid) == [Paid { coins: 3 }] }");
    folder.troth("gate --base main").exits(0);
}

#[test]
fn a_move_leaves_neither_the_policy_nor_the_authors_behind() {
    let spec = "fn f() -> Int { 1 }\ntest \"t\" { assert f() > 0 }\n// Ada wrote the check.\n";
    let folder = Folder::with(&[("old/a.troth", spec), ("old/troth.toml", "policy.independent_approver = true")]);
    folder.commit_as("ada");
    folder.shell("git switch -qc change");
    folder.replace("old/a.troth", "{ 1 }", "{ 2 }");
    folder.commit_as("bob");
    folder.shell("git mv old new; git mv new/a.troth new/b.troth; : > new/troth.toml");
    folder.commit_as("ada");
    breaches(&folder, "new --base main", "approved", "~is not approved (by the base's policy)");
    folder.troth("approve new --by bob@example.com").exits(0);
    breaches(&folder, "new --base main", "approved", "~bob@example.com wrote the change");
    folder.troth("approve new --by dee@example.com").exits(0);
    folder.troth("gate new --base main").exits(0);
}

#[test]
fn a_review_that_is_not_signed_off_is_no_second_breach_and_a_broken_base_is_named() {
    let folder = reviewed();
    folder.write("troth.toml", "policy.approved = true");
    let ruling = json!({"rule": "approved", "breaches": ["a.troth is not approved"]});
    folder.troth("gate a.troth").exits(1).reports(json!({"policy": {"any": ruling}}));
    folder.write("troth.toml", "typo = 1");
    folder.commit_as("ada");
    folder.write("troth.toml", "");
    folder.troth("gate --base main").exits(2).reports(json!({"diagnostics": [{"file": "main:troth.toml"}]}));
}

#[test]
fn the_gate_keeps_a_count_of_cases_that_is_just_enough() {
    let spec = "property \"p\" (a: Int, b: Int, text: String) { assert a == a and b != 7777 or text == text }";
    let folder = Folder::with(&[("a.troth", spec), ("troth.toml", "test.cases = 1000\nsolver.path = 'none'")]);
    folder.troth("gate").has(json!({"name": "p", "cases": 1000}));
}

#[test]
fn the_gate_scores_the_model_whatever_the_code_does() {
    let spec = "fn f() -> Int { 1 }\nimpl f { python \"a.py:f\" }\ntest \"t\" { assert f() == 1 }";
    let folder =
        Folder::with(&[("a.troth", spec), ("a.py", "def f(): return 2"), ("troth.toml", "policy.mutation = 100")]);
    folder.troth("gate").exits(1).reports(json!({"policy": {"any": {"rule": "mutation", "status": "PASS"}}}));
}

//! Full disks, closed pipes, and two runs at once.

use serde_json::json;

use crate::support::Folder;

const SPEC: &str = "fn twice(n: Int in 0..=99) -> Int { 2*n }\ntest \"four\" { assert twice(2) == 4 }\n";

#[test]
fn a_full_disk_is_an_error_and_spoils_no_file() {
    let folder = Folder::with(&[("a.troth", SPEC)]);
    folder.troth("prove --out proof.json").exits(0);
    let proof = folder.read("proof.json");
    for command in ["prove --seed 1 --out proof.json", "fmt"] {
        folder.shell(&format!("trap '' XFSZ; ulimit -f 0; $TROTH {command} 2>&1 | grep 'cannot write'"));
    }
    assert_eq!([folder.read("a.troth"), folder.read("proof.json")], [SPEC, &proof]);
    folder.shell("! ls -A | grep '^.troth-'");
    folder.troth("verify proof.json").exits(0);
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let tests: String = (0..5000).map(|n| format!("test \"case {n}\" {{ assert {n} > 0 }}\n")).collect();
    Folder::with(&[("a.troth", &tests)]).shell("$TROTH test --json 2>&1 | true; test ${PIPESTATUS[0]} = 1");
}

#[test]
fn runs_at_once_leave_whole_records_and_a_whole_ledger() {
    let folder = Folder::with(&[("a.troth", SPEC)]);
    let start = |n| folder.command(&format!("prove --seed {n} --out {n}.json")).spawn().unwrap();
    assert!([1, 2, 3, 4].map(start).iter_mut().all(|run| run.wait().unwrap().success()));
    (1..=4).for_each(|n| _ = folder.troth(&format!("verify {n}.json")).exits(0));
    let ledger = folder.troth("ledger").exits(0).reports(json!({"diagnostics": []})).report.to_string();
    assert!((1..=4).all(|n| ledger.contains(&format!("{n}.json"))));
}

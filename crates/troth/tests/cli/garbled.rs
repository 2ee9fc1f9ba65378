//! Each kind of file that Troth reads, damaged a little: there is always a report, and never a crash.

use troth_testkit::garblings;

use crate::support::{Folder, Run, repository};

/// Gives `expect` each run, and whether its file says something else than it did.
fn garble(folder: &Folder, file: &str, command: &str, expect: impl Fn(&Run, bool) -> bool) {
    let (text, json) = (folder.read(file), |text: &str| serde_json::from_str::<serde_json::Value>(text).ok());
    assert!(folder.troth(command).exit < 2);
    for garbled in garblings(&text) {
        folder.write(file, &garbled);
        let output = folder.command(command).arg("--json").output().unwrap();
        let run = output.status.code().zip(serde_json::from_slice(&output.stdout).ok());
        let run = run.map(|(exit, report)| Run { exit, report });
        let is_right = run.is_some_and(|run| run.exit <= 3 && expect(&run, json(&garbled) != json(&text)));
        assert!(is_right, "`troth {command}` gives {output:?} when {file} is:\n{garbled}");
    }
    folder.write(file, text);
}

fn copy_of(folder: &str) -> Folder {
    Folder::copy_of(&repository().join(folder))
}

#[test]
fn specs_in_the_other_formats() {
    let folder = copy_of("crates/troth/tests/samples");
    for file in ["parcels.thunder", "desk.test.tl", "shapes.nano", "shelf.mvl", "hire.carrot"] {
        garble(&folder, file, &format!("test {file} --cases 10"), |_, _| true);
        garble(&folder, file, &format!("convert {file}"), |_, _| true);
    }
}

#[test]
fn settings_datasets_and_snapshots() {
    let folder = copy_of("examples/triage");
    for file in ["troth.toml", "tickets.csv", "triage.snapshots.json"] {
        garble(&folder, file, "test", |_, _| true);
    }
}

#[test]
fn reports_and_results() {
    let spec = "fn half(n: Int in 0..=9) -> Int { n / 2 }\ntest \"four\" { assert half(4) == 2 }";
    let folder = Folder::with(&[("a.troth", spec), ("results.json", r#"{"python": {"four": 2}}"#)]);
    garble(&folder, "results.json", "test --results results.json", |_, _| true);
    folder.shell("$TROTH test --mutate --coverage --shard 1/1 --json > report.json");
    for command in ["report report.json --html a.html --junit a.xml --sarif a.sarif", "merge report.json"] {
        garble(&folder, "report.json", command, |_, _| true);
    }
}

#[test]
fn a_ledger_entry_that_says_anything_else_is_damage() {
    let folder = copy_of("crates/troth/tests/stored");
    for entry in folder.path().join("troth-ledger").read_dir().unwrap() {
        let file = entry.unwrap().path();
        garble(&folder, file.to_str().unwrap(), "ledger", |run, differs| (run.exit != 0) == differs);
    }
}

#[test]
fn a_signed_record_that_says_anything_else_is_not_valid() {
    let folder = Folder::with(&[("a.troth", "test \"t\" { assert 1 < 2 }")]);
    folder.shell("ssh-keygen -qt ed25519 -N '' -f key; $TROTH prove --out proof.json --sign key");
    folder.troth("verify proof.json").exits(0);
    garble(&folder, "proof.json", "verify proof.json", |run, differs| run.exit != 0 || !differs);
}
